"""The Numba type of `runtime.lanes`, and the LLVM code of its functions."""

import operator
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils, datamodel
from numba.core.datamodel import models
from numba.core.imputils import lower_builtin
from numba.core.typing.templates import ConcreteTemplate, infer_global, signature

from fairgame.engine.compiler.arrays import WORD, cell_address
from fairgame.engine.compiler.kinds import Primitive, Value
from fairgame.engine.runtime.simd import LANES

REALS, WORDS, PLACE = ir.VectorType(ir.DoubleType(), LANES), ir.VectorType(WORD, LANES), ir.IntType(32)


class LanesType(types.Type):
    """Four fractions in one register."""


KIND = LanesType("lanes")


@datamodel.register_default(LanesType)
class LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, kind: Any) -> None:
        super().__init__(manager, kind, REALS)


def _define(operation: Any, instruction: str) -> None:
    infer_global(operation)(type(instruction, (ConcreteTemplate,), {"cases": [signature(KIND, KIND, KIND)]}))
    lower_builtin(operation, KIND, KIND)(lambda context, builder, called, given: getattr(builder, instruction)(*given))


for _operation, _instruction in {operator.add: "fadd", operator.sub: "fsub", operator.mul: "fmul"}.items():
    _define(_operation, _instruction)


def _spread(lower: Any, given: Value, kind: Any) -> Any:
    number, places = lower.cast(given, kind), ir.VectorType(PLACE, LANES)
    first = lower.builder.insert_element(ir.VectorType(number.type, LANES)(ir.Undefined), number, PLACE(0))
    return lower.builder.shuffle_vector(first, first, places([0] * LANES))


def _masked(lower: Any, grid: Value, row: Value, column: Value, count: Value, stored: Any = None) -> Any:
    """Load or store the first `count` lanes, and touch no memory past them."""
    cell = cell_address(lower, grid, [lower.cast(place, types.int64) for place in (row, column)[-grid.kind.ndim :]])
    mask = lower.builder.icmp_signed("<", WORDS(list(range(LANES))), _spread(lower, count, types.int64))
    given = [lower.builder.bitcast(cell, REALS.as_pointer()), PLACE(8), mask]
    given = [stored, *given] if stored else [*given, REALS(None)]
    name, result = ("store", ir.VoidType()) if stored else ("load", REALS)
    kind = ir.FunctionType(result, [one.type for one in given])
    return lower.builder.call(cgutils.get_or_insert_function(lower.module, kind, f"llvm.masked.{name}.v4f64.p0"), given)


def _put(lower: Any, grid: Value, row: Value, column: Value, count: Value, lanes: Value) -> None:
    _masked(lower, grid, row, column, count, lanes.value)


def _flags(lower: Any, *given: Value) -> Any:
    builder = lower.builder
    words = builder.and_(builder.bitcast(_masked(lower, *given[:4]), WORDS), _spread(lower, given[4], types.int64))
    return builder.select(builder.icmp_signed("!=", words, WORDS(None)), REALS([1.0] * LANES), REALS(None))


def _counts(lower: Any, *given: Value) -> Any:
    """A count becomes the low digits of 2 ** 52, since AVX2 has no instruction that converts words."""
    builder, large = lower.builder, REALS([2.0**52] * LANES)
    words = builder.or_(builder.bitcast(_masked(lower, *given), WORDS), builder.bitcast(large, WORDS))
    return builder.fsub(builder.bitcast(words, REALS), large)


def _larger(lower: Any, a: Value, b: Value) -> Any:
    return lower.builder.select(lower.builder.fcmp_ordered(">", a.value, b.value), a.value, b.value)


LANE_PRIMITIVES = {
    "in_each_lane": Primitive(KIND, lambda lower, number: _spread(lower, number, types.float64)),
    "lanes_at": Primitive(KIND, _masked),
    "counts_at": Primitive(KIND, _counts),
    "flags_at": Primitive(KIND, _flags),
    "put_lanes": Primitive(types.none, _put),
    "larger_lanes": Primitive(KIND, _larger),
}
