"""Emits a rule file's constant arrays, tuples and names as read-only globals of compiled code."""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import from_dtype, types
from numba.core import cgutils

from fairgame.engine.compiler.numba_types import NAME, SCALAR_TYPES, TupleArray
from fairgame.engine.translation.constant_values import ConstantArray, ConstantSequence, HashedName


def constant_type(value: Any) -> Any:
    """Return the Numba type of a translated constant."""
    if isinstance(value, ConstantArray):
        return types.Array(from_dtype(value.array.dtype), value.array.ndim, "C", readonly=True)
    if isinstance(value, ConstantSequence):
        return TupleArray(constant_type(value.sample), kind=value.kind)
    if isinstance(value, tuple):
        return types.BaseTuple.from_types([constant_type(item) for item in value], type(value))
    if isinstance(value, HashedName):
        return NAME
    return types.none if value is None else SCALAR_TYPES[type(value)]


def constant_value(lower: Any, ty: Any, value: Any) -> Any:
    """Emit a constant as a global, and return its loaded value."""
    pointer = cgutils.global_constant(lower.module, "constant", _llvm_constant(lower, ty, value))
    return lower.context.data_model_manager[ty].load_from_data_pointer(lower.builder, pointer)


def _llvm_constant(lower: Any, ty: Any, value: Any) -> Any:
    """Return the LLVM constant that holds a value in memory."""
    data_type = lower.context.get_data_type(ty)
    if isinstance(value, ConstantArray):
        array: np.ndarray[Any, Any] = value.array
        elements = ir.Constant(ir.ArrayType(ir.IntType(8), array.nbytes), bytearray(array.tobytes()))
        return _array_constant(lower, data_type, elements, array.itemsize, array.shape, array.strides)
    if isinstance(value, ConstantSequence):
        item = lower.context.get_data_type(ty.dtype)
        elements = ir.ArrayType(item, len(value.items))([_llvm_constant(lower, ty.dtype, row) for row in value.items])
        itemsize = lower.context.get_abi_sizeof(item)
        return _array_constant(lower, data_type, elements, itemsize, [len(value.items)], [itemsize])
    if isinstance(value, tuple):
        return data_type([_llvm_constant(lower, *item) for item in zip(ty, value, strict=True)])
    if isinstance(value, HashedName):
        return data_type(value.number)
    return data_type(int(value) if isinstance(value, bool) else value)


def _array_constant(lower: Any, data_type: Any, elements: Any, itemsize: int, shape: Any, strides: Any) -> Any:
    """Return the struct of a constant array. It is its own parent, which tells it and its slices from state arrays."""
    start = cgutils.global_constant(lower.module, "cells", elements)
    start.align = 8
    meminfo, parent, intp, _, data, axes, _ = data_type.elements
    lengths, steps = (axes([intp(number) for number in numbers]) for numbers in (shape, strides))
    count = intp(int(np.prod(shape)))
    return data_type([meminfo(None), start.bitcast(parent), count, intp(itemsize), start.bitcast(data), lengths, steps])
