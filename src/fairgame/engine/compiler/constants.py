"""Lays constants out in the read-only memory of compiled code."""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import from_dtype, types
from numba.core import cgutils

from fairgame.engine.compiler.kinds import NAME, NUMBERS, Items
from fairgame.engine.translation.constants import Frozen, Name, Rows


def constant_type(value: Any) -> Any:
    if isinstance(value, Frozen):
        return types.Array(from_dtype(value.array.dtype), value.array.ndim, "C", readonly=True)
    if isinstance(value, Rows):
        return Items(constant_type(value.sample))
    if isinstance(value, tuple):
        return types.BaseTuple.from_types([constant_type(item) for item in value], type(value))
    return NAME if isinstance(value, Name) else types.none if value is None else NUMBERS[type(value)]


def constant_value(lower: Any, kind: Any, value: Any) -> Any:
    held = cgutils.global_constant(lower.module, "constant", _data(lower, kind, value))
    return lower.context.data_model_manager[kind].load_from_data_pointer(lower.builder, held)


def _data(lower: Any, kind: Any, value: Any) -> Any:
    stored = lower.context.get_data_type(kind)
    if isinstance(value, Frozen):
        array: np.ndarray[Any, Any] = value.array
        cells = ir.Constant(ir.ArrayType(ir.IntType(8), array.nbytes), bytearray(array.tobytes()))
        return _array(lower, stored, cells, array.itemsize, array.shape, array.strides)
    if isinstance(value, Rows):
        item = lower.context.get_data_type(kind.dtype)
        cells = ir.ArrayType(item, len(value.items))([_data(lower, kind.dtype, one) for one in value.items])
        size = lower.context.get_abi_sizeof(item)
        return _array(lower, stored, cells, size, [len(value.items)], [size])
    if isinstance(value, tuple):
        return stored([_data(lower, *item) for item in zip(kind, value, strict=True)])
    return stored(value.number if isinstance(value, Name) else int(value) if isinstance(value, bool) else value)


def _array(lower: Any, stored: Any, cells: Any, size: int, shape: Any, strides: Any) -> Any:
    """A constant array is its own parent. That tells it, and its slices, from the arrays of the state."""
    start = cgutils.global_constant(lower.module, "cells", cells)
    start.align = 8
    owner, parent, word, _, data, axes, _ = stored.elements
    lengths, steps = (axes([word(number) for number in numbers]) for numbers in (shape, strides))
    count = word(int(np.prod(shape)))
    return stored([owner(None), start.bitcast(parent), count, word(size), start.bitcast(data), lengths, steps])
