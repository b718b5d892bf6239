"""Chooses, by a variable's type, the function that saves it in a resume point (see `runtime.resumption`)."""

from collections.abc import Callable
from typing import Any

from numba import types

from fairgame.engine.compiler.numba_types import CalleeType, FrameType, NameType
from fairgame.engine.runtime import resumption

SCALARS = {
    types.boolean: resumption.carry_bool,
    types.int64: resumption.carry_int,
    types.float64: resumption.carry_float,
}
LISTS = {
    types.boolean: resumption.carry_bool_list,
    types.int64: resumption.carry_int_list,
    types.float64: resumption.carry_float_list,
}
ARRAYS = {  # by the type of a cell and the number of axes
    (types.boolean, 1): resumption.carry_ints,
    (types.int64, 1): resumption.carry_ints,
    (types.float64, 1): resumption.carry_floats,
    (types.boolean, 2): resumption.carry_grid,
    (types.int64, 2): resumption.carry_grid,
}
IMMUTABLE = (types.Number, types.Boolean, types.NoneType, types.RangeType, CalleeType, FrameType, NameType)


def _is_immutable(ty: Any) -> bool:
    if isinstance(ty, types.BaseTuple):
        return all(map(_is_immutable, ty))
    if isinstance(ty, types.Optional):
        return _is_immutable(ty.type)
    if isinstance(ty, types.Array):
        return not ty.mutable and not isinstance(ty.dtype, types.List)
    return isinstance(ty, IMMUTABLE)


def _in_place(ty: Any) -> Callable[..., Any]:
    if isinstance(ty, types.List):
        return LISTS.get(ty.dtype, resumption.cannot_carry)
    is_writable = isinstance(ty, types.Array) and ty.mutable
    return ARRAYS.get((ty.dtype, ty.ndim), resumption.cannot_carry) if is_writable else resumption.cannot_carry


CARRY_OVERLOADS: dict[str, Callable[..., Any]] = {
    # A container that is bound anew may have become an alias of another, which its cells would not show.
    "_carry_assigned": lambda t, ty, variable: SCALARS.get(ty, resumption.cannot_carry),
    "_carry_augmented": lambda t, ty, variable: SCALARS.get(ty) or _in_place(ty),
    "_carry_read": lambda t, ty, variable: resumption.carry_constant if _is_immutable(ty) else _in_place(ty),
    "_item": lambda items, index: (
        resumption.range_item if isinstance(items, types.RangeType) else resumption.sequence_item
    ),
}
