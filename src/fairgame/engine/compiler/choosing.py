"""The names that rewriting brings into a function where only the types can say which stand-in is meant."""

from collections.abc import Callable, Sequence
from typing import Any

from numba import types

from fairgame.engine.compiler.coercions import is_array
from fairgame.engine.compiler.kinds import WHOLE, Target, Value
from fairgame.engine.translation import grids, numbers, sequences


class Chosen(Target):
    """A call of the stand-in that `choose` returns for the types of its arguments, if there is one."""

    def __init__(self, choose: Callable[..., Any], compiled: Callable[[Any], Target]) -> None:
        self.choose, self.compiled = choose, compiled

    def returns(self, given: Sequence[Any], named: dict[str, Any]) -> Any:
        function = self.choose(*given)
        return function and self.compiled(function).returns(given, named)

    def emit(self, lower: Any, given: list[Value], named: dict[str, Value]) -> Any:
        return self.compiled(self.choose(*(one.kind for one in given))).emit(lower, given, named)


def _is_row(kind: Any) -> bool:
    return getattr(kind, "ndim", 1) == 1


def _holds(item: Any, items: Any) -> Any:
    searched = isinstance(items, types.Array | types.List | types.UniTuple) and _is_row(items)
    return sequences.holds if searched else sequences.contained


def _shuffle(table: Any, items: Any) -> Any:
    things = isinstance(items, types.List) and items.dtype not in (types.int64, types.float64)
    return sequences.shuffle_items if things else sequences.shuffle_numbers


def _dot(a: Any, b: Any) -> Any:
    return grids.dot if _is_row(a) and _is_row(b) else None


CHOICES: dict[str, Callable[..., Any]] = {
    "_holds": _holds,
    "_shuffle": _shuffle,
    "_dot": _dot,
    "_abs": lambda given: grids.sizes if is_array(given) else numbers.size,
    "_round": lambda number, digits: numbers.rounded_whole if isinstance(number, WHOLE) else numbers.rounded,
    "_clip": lambda given, low, high: grids.clipped if is_array(given) else numbers.clipped,
    "_array": lambda items: grids.copied if is_array(items) else grids.from_items,
    "_row_list": lambda items: sequences.listed if _is_row(items) else None,
    "_pattern_length": lambda items: None if is_array(items) else sequences.length,
}
