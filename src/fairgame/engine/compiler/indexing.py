"""Lowers reading and storing the items of arrays, lists and tuples, with a guard on each index."""

import operator
from typing import Any

from numba import types
from numba.core import cgutils, ir
from numba.np.arrayobj import load_item, store_item

from fairgame.engine.compiler.array_values import as_1d_array, element_pointer, is_in_frame, row_of, shape_of
from fairgame.engine.compiler.coercions import coerced_index_type, is_array
from fairgame.engine.compiler.nested_lists import is_nested_list
from fairgame.engine.compiler.numba_types import INTEGRAL, TypedValue
from fairgame.engine.status import Guard
from fairgame.engine.translation import array_ops, sequence_ops

SEQUENCES = (types.Array, types.List, types.BaseTuple)


def get_item(lower: Any, expr: Any) -> TypedValue | None:
    """Return an item or a slice of a sequence, or None to leave the read to Numba's own lowering."""
    index = expr.index if expr.op == "getitem" else expr.index_var
    if index is None or not isinstance(lower.typeof(expr.value.name), SEQUENCES):
        return None
    items = lower.value(expr.value)
    indices = _guard_index(lower, items, index)
    if _is_element(items.ty, indices):
        element = load_item(lower.context, lower.builder, items.ty, element_pointer(lower, items, indices))
        return TypedValue(items.ty.dtype, element)
    if is_array(items.ty) and items.ty.ndim == 2 and isinstance(lower.typeof(index.name), types.Integer):
        return row_of(lower, items, indices[0])
    if isinstance(items.ty, types.BaseTuple) and expr.op != "getitem":
        return None
    key = _coerced_index(lower, index)
    if _is_2d_mask(key.ty):
        return TypedValue(types.Array(items.ty.dtype, 1, "C"), lower.call_support(array_ops.cells_where, items, key))
    return lower.call_numba(operator.getitem, items, key)


def set_item(lower: Any, inst: Any, index: Any) -> bool:
    """Lower a store into an array or a list. Return False for any other target, which is left to Numba."""
    if not isinstance(lower.typeof(inst.target.name), types.Array | types.List):
        return False
    items = lower.value(inst.target)
    value = lower.value(inst.value)
    indices = _guard_index(lower, items, index)
    key = _coerced_index(lower, index)
    _guard_stored_value(lower, items.ty.dtype, value)
    lower.refuse_narrowing(items.ty, value.ty)
    axes = key.ty if isinstance(key.ty, types.BaseTuple) else [key.ty]
    if not items.ty.mutable:
        lower.fail_if(cgutils.true_bit, Guard.READ_ONLY)
    elif _is_element(items.ty, indices):
        element = lower.cast(value, items.ty.dtype)
        store_item(lower.context, lower.builder, items.ty, element, element_pointer(lower, items, indices))
    elif _is_2d_mask(key.ty):
        lower.call_support(array_ops.fill_where, items, key, value)
    elif isinstance(items.ty, types.List) and isinstance(key.ty, types.SliceType):
        is_nested = is_nested_list(lower, items.ty)
        assign = sequence_ops.assign_slice_of_containers if is_nested else sequence_ops.assign_slice
        lower.call_support(assign, items, key, value)
    elif isinstance(items.ty, types.List) or any(isinstance(axis, SEQUENCES) for axis in axes):
        lower.call_numba(operator.setitem, items, key, value)
    else:
        view = lower.call_numba(operator.getitem, items, key)
        store_all(lower, view, inst.value)
        lower.decref(*view)
    return True


def store_all(lower: Any, target: TypedValue, variable: Any) -> None:
    """Assign a number or a sequence to a whole array, broadcasting as `target[:] = value` does."""
    value = lower.value(variable)
    definitions = lower.func_ir._definitions.get(variable.name, [])
    if not target.ty.mutable:
        lower.fail_if(cgutils.true_bit, Guard.READ_ONLY)
    elif len(definitions) == 1 and _changed_in_place(definitions[0], variable) and value.ty == target.ty:
        pass  # `a[1:] += 1` has already changed the elements
    elif target.ty.ndim > _depth(value.ty):
        lower.call_support(array_ops.fill, target, value)
    else:
        lower.call_support(array_ops.copy_into if target.ty.ndim == 1 else array_ops.copy_rows, target, value)


def _is_element(ty: Any, indices: list[Any]) -> bool:
    return isinstance(ty, types.Array) and len(indices) == ty.ndim


def _is_2d_mask(ty: Any) -> bool:
    return getattr(ty, "ndim", 1) == 2 and ty.dtype == types.boolean


def _changed_in_place(definition: Any, variable: Any) -> bool:
    """Return whether a variable is the temporary result of an augmented assignment."""
    return getattr(definition, "op", None) == "inplace_binop" and variable.is_temp


def _depth(ty: Any) -> int:
    """Return how many indices it takes to reach a number in a value of this type."""
    if is_array(ty):
        return int(ty.ndim)
    if isinstance(ty, SEQUENCES):
        return 1 + _depth(ty.dtype if hasattr(ty, "dtype") else next(iter(ty), None))
    return 1 if isinstance(ty, types.RangeType) else 0


def _coerced_index(lower: Any, index: Any) -> TypedValue:
    """Return an index converted to a type that Numba accepts."""
    value = lower.value(index)
    ty = coerced_index_type(value.ty)
    if isinstance(value.ty, types.List):
        return TypedValue(ty, as_1d_array(lower, value, ty.dtype, in_place=False))
    return TypedValue(ty, lower.cast(value, ty))


def _guard_index(lower: Any, items: TypedValue, index: Any) -> list[Any]:
    """Emit the guards for an index. Return the int64 of each axis that has a number.

    A negative index wraps round in a list, and where it is a literal, except in an array of the state. Anywhere else it
    fails the guard.
    """
    builder = lower.builder
    ty = lower.typeof(index.name)
    value = lower.loadvar(index.name)
    is_tuple = isinstance(ty, types.BaseTuple)
    axes = list(zip(ty, cgutils.unpack_tuple(builder, value), strict=True)) if is_tuple else [(ty, value)]
    if any(axis in (types.none, types.ellipsis) for axis, _ in axes):
        lower.refuse("an index has None or ... in it; give each axis a number or a slice")
    indices = []
    literals = _literal_axes(lower, index, len(axes))
    for (axis, number), length, literal in zip(axes, shape_of(lower, items), literals, strict=False):
        if isinstance(axis, types.Array | types.List):
            _guard_fancy_index(lower, TypedValue(axis, number), length)
        elif isinstance(getattr(axis, "type", axis), INTEGRAL):
            position = lower.cast(TypedValue(axis, number), types.int64)
            is_natural = isinstance(axis, types.IntegerLiteral) and axis.literal_value >= 0
            if (literal or isinstance(items.ty, types.List)) and not is_natural:
                wraps = cgutils.is_neg_int(builder, position)
                if is_array(items.ty):
                    wraps = builder.and_(wraps, builder.not_(is_in_frame(lower, items)))
                position = builder.select(wraps, builder.add(position, length), position)
            if not lower.unit_function.trusted:  # as unsigned, a negative index is huge, so one test covers both ends
                lower.fail_if(builder.icmp_unsigned(">=", position, length), Guard.INDEX)
            indices.append(position)
    return indices


def _literal_axes(lower: Any, index: Any, count: int) -> list[bool]:
    """Return, for each axis, whether its index is a literal in the brackets, as in `sorted(dice)[-1]`."""
    definitions = lower.func_ir._definitions.get(index.name, []) if index.is_temp else []
    if len(definitions) == 1 and getattr(definitions[0], "op", None) == "build_tuple":
        return [_literal_axes(lower, item, 1)[0] for item in definitions[0].items]
    return [len(definitions) == 1 and isinstance(definitions[0], ir.Const)] * count


def _guard_fancy_index(lower: Any, index: TypedValue, length: Any) -> None:
    """Guard an array of indices, or the length of a boolean mask."""
    if index.ty.dtype == types.boolean:
        lower.fail_if(lower.builder.icmp_signed("!=", shape_of(lower, index)[0], length), Guard.INDEX)
    else:
        lower.call_support(array_ops.check_indices, index, TypedValue(types.int64, length))


def _guard_stored_value(lower: Any, dtype: Any, value: TypedValue) -> None:
    """Guard a store into an integer array against a float, and against a value too large for its dtype."""
    ty = getattr(value.ty, "dtype", getattr(value.ty, "type", value.ty))
    if lower.unit_function.trusted or not isinstance(dtype, types.Integer):
        return
    if isinstance(ty, types.Float):
        lower.fail_if(cgutils.true_bit, Guard.FLOAT_AS_INT)
    elif dtype != types.int64 and isinstance(value.ty, types.Integer):
        wide = lower.cast(value, types.int64)
        round_trip = lower.cast(TypedValue(dtype, lower.cast(value, dtype)), types.int64)
        lower.fail_if(lower.builder.icmp_signed("!=", wide, round_trip), Guard.OVERFLOW)
