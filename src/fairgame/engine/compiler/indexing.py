"""Reads and stores the items of arrays, lists and tuples, each index guarded."""

import operator
from typing import Any

from numba import types
from numba.core import cgutils, ir
from numba.np.arrayobj import load_item, store_item

from fairgame.engine.compiler.arrays import as_row, cell_address, is_of_the_state, shape_of
from fairgame.engine.compiler.coercions import is_array, plain_index
from fairgame.engine.compiler.kinds import WHOLE, Value
from fairgame.engine.status import Guard
from fairgame.engine.translation import grids

SEQUENCES = (types.Array, types.List, types.BaseTuple)


def get_item(lower: Any, expr: Any) -> Value | None:
    """Return an item or a part of a sequence, or None where Numba's own code is to read it."""
    index = expr.index if expr.op == "getitem" else expr.index_var
    if index is None or not isinstance(lower.typeof(expr.value.name), SEQUENCES):
        return None
    items = lower.value(expr.value)
    if (places := _places(lower, items, index)) is not None:
        cell = load_item(lower.context, lower.builder, items.kind, cell_address(lower, items, places))
        return Value(items.kind.dtype, cell)
    if isinstance(items.kind, types.BaseTuple) and expr.op != "getitem":
        return None
    at = _plain(lower, index)
    if getattr(at.kind, "ndim", 1) == 2 and at.kind.dtype == types.boolean:
        return Value(types.Array(items.kind.dtype, 1, "C"), lower.call_own(grids.cells_where, items, at))
    return lower.operate(operator.getitem, items, at)


def set_item(lower: Any, inst: Any, index: Any) -> bool:
    """Guard a store into a sequence, and say whether it is done."""
    if not isinstance(lower.typeof(inst.target.name), types.Array | types.List):
        return False
    items, given = lower.value(inst.target), lower.value(inst.value)
    places, at = _places(lower, items, index), _plain(lower, index)
    _guard_kind(lower, items.kind.dtype, given)
    lower.refuse_narrowing(items.kind, given.kind)
    axes = at.kind if isinstance(at.kind, types.BaseTuple) else [at.kind]
    if not items.kind.mutable:
        lower.stop_if(cgutils.true_bit, Guard.READ_ONLY)
    elif places is not None:
        cell = lower.cast(given, items.kind.dtype)
        store_item(lower.context, lower.builder, items.kind, cell, cell_address(lower, items, places))
    elif getattr(at.kind, "ndim", 1) == 2 and at.kind.dtype == types.boolean:
        lower.call_own(grids.fill_where, items, at, given)
    elif isinstance(items.kind, types.List) or any(isinstance(axis, SEQUENCES) for axis in axes):
        lower.operate(operator.setitem, items, at, given)
    else:
        part = lower.operate(operator.getitem, items, at)
        store_all(lower, part, inst.value)
        lower.decref(*part)
    return True


def store_all(lower: Any, target: Value, variable: Any) -> None:
    """Store a number, a row or a grid in every cell of an array."""
    given = lower.value(variable)
    made_by = lower.func_ir._definitions.get(variable.name, [])
    if not target.kind.mutable:
        lower.stop_if(cgutils.true_bit, Guard.READ_ONLY)
    elif len(made_by) == 1 and _changed_in_place(made_by[0], variable) and given.kind == target.kind:
        pass  # `a[1:] += 1` has changed the cells already
    elif target.kind.ndim > _depth(given.kind):
        lower.call_own(grids.fill, target, given)
    else:
        lower.call_own(grids.copy_into if target.kind.ndim == 1 else grids.copy_rows, target, given)


def _changed_in_place(made_by: Any, variable: Any) -> bool:
    return getattr(made_by, "op", None) == "inplace_binop" and variable.is_temp


def _depth(kind: Any) -> int:
    """Return how many indices reach a number."""
    if is_array(kind):
        return int(kind.ndim)
    if isinstance(kind, SEQUENCES):
        return 1 + _depth(kind.dtype if hasattr(kind, "dtype") else next(iter(kind), None))
    return int(isinstance(kind, types.RangeType))


def _plain(lower: Any, index: Any) -> Value:
    given = lower.value(index)
    kind = plain_index(given.kind)
    if isinstance(given.kind, types.List):
        return Value(kind, as_row(lower, given, kind.dtype, in_place=False))
    return Value(kind, lower.cast(given, kind))


def _places(lower: Any, items: Value, index: Any) -> list[Any] | None:
    """Guard an index. Return its numbers if it names one cell of an array."""
    kind, given, builder = lower.typeof(index.name), lower.loadvar(index.name), lower.builder
    several = isinstance(kind, types.BaseTuple)
    axes = list(zip(kind, cgutils.unpack_tuple(builder, given), strict=True)) if several else [(kind, given)]
    if any(axis in (types.none, types.ellipsis) for axis, _ in axes):
        lower.refuse("an index has None or ... in it; give each axis a number or a slice")
    places = []
    written = _written_axes(lower, index, len(axes))
    for (axis, number), length, literal in zip(axes, shape_of(lower, items), written, strict=False):
        if isinstance(axis, types.Array | types.List):
            _guard_many(lower, Value(axis, number), length)
        elif isinstance(getattr(axis, "type", axis), WHOLE):
            place = lower.cast(Value(axis, number), types.int64)
            if literal or isinstance(items.kind, types.List):
                wraps = cgutils.is_neg_int(builder, place)
                if is_array(items.kind):
                    wraps = builder.and_(wraps, builder.not_(is_of_the_state(lower, items)))
                place = builder.select(wraps, builder.add(place, length), place)
            if not lower.owner.trusted:  # with no sign, a negative index is a huge one: one test serves both ends
                lower.stop_if(builder.icmp_unsigned(">=", place, length), Guard.INDEX)
            places.append(place)
    return places if isinstance(items.kind, types.Array) and len(places) == items.kind.ndim else None


def _written_axes(lower: Any, index: Any, count: int) -> list[bool]:
    """Say for each axis whether its index is a number that is written in the brackets, as in `sorted(dice)[-1]`."""
    made_by = lower.func_ir._definitions.get(index.name, []) if index.is_temp else []
    if len(made_by) == 1 and getattr(made_by[0], "op", None) == "build_tuple":
        return [_written_axes(lower, item, 1)[0] for item in made_by[0].items]
    return [len(made_by) == 1 and isinstance(made_by[0], ir.Const)] * count


def _guard_many(lower: Any, index: Value, length: Any) -> None:
    """Guard an array of places, or a mask."""
    if index.kind.dtype == types.boolean:
        lower.stop_if(lower.builder.icmp_signed("!=", shape_of(lower, index)[0], length), Guard.INDEX)
    else:
        lower.call_own(grids.check_places, index, Value(types.int64, length))


def _guard_kind(lower: Any, cell: Any, given: Value) -> None:
    kind = getattr(given.kind, "dtype", getattr(given.kind, "type", given.kind))
    if lower.owner.trusted or not isinstance(cell, types.Integer):
        return
    if isinstance(kind, types.Float):
        lower.stop_if(cgutils.true_bit, Guard.FRACTION)
    elif cell != types.int64 and isinstance(given.kind, types.Integer):
        wide = lower.cast(given, types.int64)
        kept = lower.cast(Value(cell, lower.cast(given, cell)), types.int64)
        lower.stop_if(lower.builder.icmp_signed("!=", wide, kept), Guard.OVERFLOW)
