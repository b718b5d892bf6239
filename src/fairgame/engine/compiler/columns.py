"""The Numba type of a sheet's column, and the operators for which it is an array. `authoring.columns` has the rules."""

import operator
from typing import Any

from numba import types
from numba.core import cgutils, datamodel
from numba.core.datamodel import models

from fairgame.engine.compiler.array_values import I64
from fairgame.engine.compiler.coercions import COMPARISONS, is_array
from fairgame.engine.compiler.numba_types import INTEGRAL, SCALAR_TYPES, TupleArray, TypedValue

PLAN_ITEM_BYTES = 8


class ColumnArray(TupleArray):
    """A column of numbers or flags. It is a tuple, until `as_array` says otherwise."""

    def copy(self, dtype: Any = None, ndim: Any = None, layout: Any = None, readonly: Any = None) -> Any:
        """Derive the type of a slice or a copy. A slice of a column is still a column."""
        ty = super().copy(dtype, ndim, layout, readonly)
        return ColumnArray(ty.dtype, ty.layout) if isinstance(ty, TupleArray) else ty

    def unify(self, context: Any, other: Any) -> Any:
        if isinstance(other, ColumnArray) and other.dtype == self.dtype:
            return ColumnArray(self.dtype, "A")
        return super().unify(context, other)


datamodel.register_default(ColumnArray)(models.ArrayModel)


def column_type(kind: type) -> ColumnArray:
    """Return the type of a column of ints, floats or bools. A bool is the low byte of an item, so they have gaps."""
    return ColumnArray(SCALAR_TYPES[kind], "A" if kind is bool else "C")


def with_plan_stride(lower: Any, ty: ColumnArray, array: Any) -> Any:
    """Return a column that steps from one item of the plan to the next, whatever the size of its own items."""
    struct = lower.context.make_array(ty)(lower.context, lower.builder, array)
    struct.strides = cgutils.pack_array(lower.builder, [I64(PLAN_ITEM_BYTES)])
    return struct._getvalue()


def has_cells(ty: Any) -> bool:
    """Say whether a function such as `abs` is applied to each cell of a value."""
    return is_array(ty) or isinstance(ty, ColumnArray)


def as_array(operand: TypedValue) -> TypedValue:
    """Return a column as a read-only array, and anything else unchanged."""
    if not isinstance(operand.ty, ColumnArray):
        return operand
    return TypedValue(types.Array(operand.ty.dtype, 1, operand.ty.layout, readonly=True), operand.value)


def works_by_cell(operation: Any, left: Any, right: Any) -> bool:
    """Say whether a binary operator between a column and a number or another column is applied to each cell."""
    if not isinstance(left, ColumnArray):
        return isinstance(right, ColumnArray) and works_by_cell(operation, right, left)
    if operation in (operator.is_, operator.is_not, operator.contains):
        return False
    if isinstance(right, ColumnArray):
        return operation is not operator.add and operation not in COMPARISONS
    return isinstance(right, types.Float) or (isinstance(right, INTEGRAL) and operation is not operator.mul)
