"""The Numba type and the LLVM code for the row vectors of `runtime.rows`."""

import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils, datamodel
from numba.core.datamodel import models
from numba.core.imputils import lower_builtin
from numba.core.typing.templates import ConcreteTemplate, infer_global, signature

from fairgame.engine.compiler.array_values import I64
from fairgame.engine.compiler.numba_types import Intrinsic, TypedValue
from fairgame.engine.runtime import rows
from fairgame.engine.runtime.rows import WIDTH

FLOATS = ir.VectorType(ir.FloatType(), WIDTH)
I32 = ir.IntType(32)


class RowType(types.Type):
    """`WIDTH` float32s in registers."""


ROW = RowType("row")


@datamodel.register_default(RowType)
class RowModel(models.PrimitiveModel):
    def __init__(self, manager: Any, ty: Any) -> None:
        super().__init__(manager, ty, FLOATS)


def _register_operator(operation: Any, instruction: str) -> None:
    infer_global(operation)(type(instruction, (ConcreteTemplate,), {"cases": [signature(ROW, ROW, ROW)]}))
    lower_builtin(operation, ROW, ROW)(
        lambda context, builder, sig, args: getattr(builder, instruction)(*args, flags=["contract"])
    )


_OPERATORS = {operator.add: "fadd", operator.sub: "fsub", operator.mul: "fmul", operator.truediv: "fdiv"}
for _operation, _instruction in _OPERATORS.items():
    _register_operator(_operation, _instruction)


def _fill(lower: Any, number: TypedValue) -> Any:
    first = lower.builder.insert_element(FLOATS(ir.Undefined), lower.cast(number, types.float32), I32(0))
    return lower.builder.shuffle_vector(first, first, ir.VectorType(I32, WIDTH)(None))


def _pointer(lower: Any, array: TypedValue, row: TypedValue) -> Any:
    assert array.ty.dtype == types.float32
    data = lower.context.make_array(array.ty)(lower.context, lower.builder, array.value).data
    start = lower.builder.gep(data, [lower.builder.mul(lower.cast(row, types.int64), I64(WIDTH))])
    return lower.builder.bitcast(start, FLOATS.as_pointer())


def _store(lower: Any, array: TypedValue, row: TypedValue, vector: TypedValue) -> None:
    lower.builder.store(vector.value, _pointer(lower, array, row), align=4)


def _is_positive(lower: Any, vector: TypedValue) -> Any:
    return lower.builder.fcmp_ordered(">", vector.value, FLOATS(None))


def _llvm_call(lower: Any, name: str, result: Any, args: list[Any], flags: tuple[str, ...] = ()) -> Any:
    ty = ir.FunctionType(result, [arg.type for arg in args])
    function = cgutils.get_or_insert_function(lower.module, ty, f"llvm.{name}.v{WIDTH}f32")
    return lower.builder.call(function, args, fastmath=flags)


def _sum(lower: Any, vector: TypedValue) -> Any:
    total = _llvm_call(lower, "vector.reduce.fadd", ir.FloatType(), [ir.FloatType()(-0.0), vector.value], ("reassoc",))
    return lower.builder.fpext(total, ir.DoubleType())


ROW_INTRINSICS: dict[Callable[..., Any], Intrinsic] = {
    rows.filled_row: Intrinsic(ROW, _fill),
    rows.load_row: Intrinsic(ROW, lambda lower, array, row: lower.builder.load(_pointer(lower, array, row), align=4)),
    rows.store_row: Intrinsic(types.none, _store),
    rows.where_positive: Intrinsic(
        ROW, lambda lower, test, vector: lower.builder.select(_is_positive(lower, test), vector.value, FLOATS(None))
    ),
    rows.positive_lanes: Intrinsic(
        types.int64, lambda lower, vector: lower.builder.bitcast(_is_positive(lower, vector), I64)
    ),
    rows.row_sum: Intrinsic(types.float64, _sum),
    rows.row_sqrt: Intrinsic(ROW, lambda lower, vector: _llvm_call(lower, "sqrt", FLOATS, [vector.value])),
}
