"""Overloads: names in rewritten code whose implementation is chosen by the types of the arguments."""

from collections.abc import Callable, Sequence
from typing import Any

from numba import types

from fairgame.engine.compiler.coercions import is_array
from fairgame.engine.compiler.columns import has_cells
from fairgame.engine.compiler.numba_types import INTEGRAL, CallTarget, TypedValue
from fairgame.engine.translation import array_ops, number_ops, sequence_ops


class Overloaded(CallTarget):
    """A call of the function that `resolve` returns for the argument types. None means that they do not fit."""

    def __init__(self, resolve: Callable[..., Any], target_for: Callable[[Any], CallTarget]) -> None:
        self.resolve, self.target_for = resolve, target_for

    def result_type(self, arg_types: Sequence[Any], kwarg_types: dict[str, Any]) -> Any:
        function = self.resolve(*arg_types)
        return None if function is None else self.target_for(function).result_type(arg_types, kwarg_types)

    def emit(self, lower: Any, args: list[TypedValue], kwargs: dict[str, TypedValue]) -> Any:
        return self.target_for(self.resolve(*(arg.ty for arg in args))).emit(lower, args, kwargs)


def _is_1d(ty: Any) -> bool:
    return getattr(ty, "ndim", 1) == 1


def _resolve_contains(item: Any, items: Any) -> Any:
    is_sequence = isinstance(items, types.Array | types.List | types.UniTuple) and _is_1d(items)
    return sequence_ops.contains_by_search if is_sequence else sequence_ops.contains_by_operator


def _resolve_shuffle(table: Any, items: Any) -> Any:
    if isinstance(items, types.List) and items.dtype == types.boolean:
        return sequence_ops.shuffle_flags
    is_non_numeric_list = isinstance(items, types.List) and items.dtype not in (types.int64, types.float64)
    return sequence_ops.shuffle_items if is_non_numeric_list else sequence_ops.shuffle_numbers


def _resolve_total(cells: Any) -> Any:
    return sequence_ops.sum_of_ints if is_array(cells) and cells.dtype == types.int64 else sequence_ops.sum_of


def _resolve_dot(a: Any, b: Any) -> Any:
    return array_ops.dot if _is_1d(a) and _is_1d(b) else None


OVERLOADS: dict[str, Callable[..., Any]] = {
    "_holds": _resolve_contains,
    "_shuffle": _resolve_shuffle,
    "_total": _resolve_total,
    "_dot": _resolve_dot,
    "_abs": lambda operand: array_ops.absolute if has_cells(operand) else number_ops.absolute,
    "_round": lambda number, digits: number_ops.round_int if isinstance(number, INTEGRAL) else number_ops.round_float,
    "_clip": lambda operand, low, high: array_ops.clipped if has_cells(operand) else number_ops.clipped,
    "_array": lambda items: array_ops.copied if is_array(items) else array_ops.from_items,
    "_row_list": lambda items: sequence_ops.to_list if _is_1d(items) else None,
    "_not_list": lambda items: None if isinstance(items, types.List) else sequence_ops.unchanged,
    "_pattern_length": lambda items: None if is_array(items) else sequence_ops.length,
}
