"""The Numba type and the LLVM code for the vectors of `runtime.simd`."""

import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils, datamodel
from numba.core.datamodel import models
from numba.core.imputils import lower_builtin
from numba.core.typing.templates import ConcreteTemplate, infer_global, signature

from fairgame.engine.compiler.array_values import I64, element_pointer
from fairgame.engine.compiler.numba_types import Intrinsic, TypedValue
from fairgame.engine.runtime import simd
from fairgame.engine.runtime.simd import LANES

FLOAT_VECTOR = ir.VectorType(ir.DoubleType(), LANES)
INT_VECTOR = ir.VectorType(I64, LANES)
I32 = ir.IntType(32)


class VectorType(types.Type):
    """Four floats in one register."""


VECTOR = VectorType("lanes")


@datamodel.register_default(VectorType)
class VectorModel(models.PrimitiveModel):
    def __init__(self, manager: Any, ty: Any) -> None:
        super().__init__(manager, ty, FLOAT_VECTOR)


def _register_operator(operation: Any, instruction: str) -> None:
    infer_global(operation)(type(instruction, (ConcreteTemplate,), {"cases": [signature(VECTOR, VECTOR, VECTOR)]}))
    lower_builtin(operation, VECTOR, VECTOR)(lambda context, builder, sig, args: getattr(builder, instruction)(*args))


for _operation, _instruction in {operator.add: "fadd", operator.sub: "fsub", operator.mul: "fmul"}.items():
    _register_operator(_operation, _instruction)


def _broadcast(lower: Any, scalar: TypedValue, ty: Any) -> Any:
    number = lower.cast(scalar, ty)
    first = lower.builder.insert_element(ir.VectorType(number.type, LANES)(ir.Undefined), number, I32(0))
    return lower.builder.shuffle_vector(first, first, ir.VectorType(I32, LANES)([0] * LANES))


def _masked_access(
    lower: Any, array: TypedValue, row: TypedValue, column: TypedValue, count: TypedValue, stored: Any = None
) -> Any:
    """Load the first `count` lanes, or store those of `stored`. No memory past them is touched."""
    indices = [lower.cast(index, types.int64) for index in (row, column)[-array.ty.ndim :]]
    pointer = element_pointer(lower, array, indices)
    mask = lower.builder.icmp_signed("<", INT_VECTOR(list(range(LANES))), _broadcast(lower, count, types.int64))
    args = [lower.builder.bitcast(pointer, FLOAT_VECTOR.as_pointer()), I32(8), mask]  # 8 is the alignment
    if stored is None:
        name, result, args = "load", FLOAT_VECTOR, [*args, FLOAT_VECTOR(None)]
    else:
        name, result, args = "store", ir.VoidType(), [stored, *args]
    ty = ir.FunctionType(result, [arg.type for arg in args])
    return lower.builder.call(cgutils.get_or_insert_function(lower.module, ty, f"llvm.masked.{name}.v4f64.p0"), args)


def _store(
    lower: Any, array: TypedValue, row: TypedValue, column: TypedValue, count: TypedValue, lanes: TypedValue
) -> None:
    _masked_access(lower, array, row, column, count, lanes.value)


def _load_flags(lower: Any, *args: TypedValue) -> Any:
    builder = lower.builder
    loaded = builder.bitcast(_masked_access(lower, *args[:4]), INT_VECTOR)
    bits = builder.and_(loaded, _broadcast(lower, args[4], types.int64))
    is_set = builder.icmp_signed("!=", bits, INT_VECTOR(None))
    return builder.select(is_set, FLOAT_VECTOR([1.0] * LANES), FLOAT_VECTOR(None))


def _load_counts(lower: Any, *args: TypedValue) -> Any:
    """Load ints as floats.

    AVX2 cannot convert int64s, so each is put in the mantissa of 2 ** 52, which is then subtracted.
    """
    builder = lower.builder
    bias = FLOAT_VECTOR([2.0**52] * LANES)
    bits = builder.or_(builder.bitcast(_masked_access(lower, *args), INT_VECTOR), builder.bitcast(bias, INT_VECTOR))
    return builder.fsub(builder.bitcast(bits, FLOAT_VECTOR), bias)


def _maximum(lower: Any, a: TypedValue, b: TypedValue) -> Any:
    return lower.builder.select(lower.builder.fcmp_ordered(">", a.value, b.value), a.value, b.value)


VECTOR_INTRINSICS: dict[Callable[..., Any], Intrinsic] = {
    simd.broadcast_lanes: Intrinsic(VECTOR, lambda lower, number: _broadcast(lower, number, types.float64)),
    simd.load_lanes: Intrinsic(VECTOR, _masked_access),
    simd.load_counts: Intrinsic(VECTOR, _load_counts),
    simd.load_flags: Intrinsic(VECTOR, _load_flags),
    simd.store_lanes: Intrinsic(types.none, _store),
    simd.max_lanes: Intrinsic(VECTOR, _maximum),
}
