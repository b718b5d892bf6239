"""The values that compiled code takes from outside a function, in forms that it can hold."""

import hashlib
from dataclasses import dataclass
from enum import Enum
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fairgame.authoring.game import Game
from fairgame.authoring.parts import Decision, Event
from fairgame.authoring.values import LARGEST
from fairgame.native.runtime.frame import DECISIONS, EVENTS

SHORT = 8  # longer tuples of numbers are held as arrays


@dataclass(frozen=True, eq=False)
class Frozen:
    """A constant array. One that stands for a tuple or a list refuses the operators that would mean something else."""

    array: NDArray[Any]
    is_tuple: bool

    def __repr__(self) -> str:
        digest = hashlib.sha256(self.array.tobytes()).hexdigest()
        return f"Frozen({self.array.dtype}, {self.array.shape}, {self.is_tuple}, {digest})"


def handle(value: object, game: Game | None) -> int | None:
    """Return the number that stands for a decision or an event of this game."""
    for base, parts in ((DECISIONS, game.decisions), (EVENTS, game.events)) if game else ():
        for part in parts:
            if value is part or (isinstance(part, Decision) and part.enum is not None and value is part.enum):
                return base + part.index
    return None


def constant(value: Any, game: Game | None) -> Any:
    """Return a number, a tuple or a `Frozen` for a value. Raise TypeError if there is none."""
    if isinstance(value, Enum | np.generic):
        value = value.item() if isinstance(value, np.generic) else value.value if isinstance(value, int) else value
    if isinstance(value, Decision | Event | type) and (number := handle(value, game)):
        return number
    if (
        value is None
        or isinstance(value, bool | float)
        or (isinstance(value, int) and -LARGEST - 1 <= value <= LARGEST)
    ):
        return value
    if isinstance(value, np.ndarray):
        return _frozen(value, is_tuple=False)
    if not isinstance(value, tuple | list | range):
        raise TypeError(value)
    items = [constant(item, game) for item in value]
    if hasattr(value, "_make"):
        return value._make(items)
    if all(isinstance(item, int | float) for item in items):
        short = 0 < len(items) <= SHORT and len(set(map(type, items))) == 1
        return tuple(items) if short else as_array(items)
    if is_ragged(value):
        return tuple(as_array([constant(item, game) for item in row]) for row in list[Any](value))
    return tuple(items)


def as_array(items: list[Any]) -> Frozen:
    """Return numbers, or rows of them, as a constant that is indexed in one step."""
    return _frozen(np.array(items) if items else np.zeros(0, np.int64), is_tuple=True)


def is_ragged(value: Any) -> bool:
    """Say whether a value is rows of numbers, not all of one length."""
    return is_table(value) and len(set(map(len, value))) > 1


def is_table(value: Any) -> bool:
    """Say whether a value is rows of numbers."""
    return type(value) in (tuple, list) and bool(value) and all(map(is_flat, value))


def is_flat(value: Any) -> bool:
    """Say whether a value is a plain sequence of numbers."""
    return type(value) in (tuple, list, range) and all(isinstance(item, int | float | np.number) for item in value)


def _frozen(array: NDArray[Any], is_tuple: bool) -> Frozen:
    kinds = {"b": np.bool_, "i": np.int64, "u": np.int64, "f": np.float64}
    if array.dtype.kind not in kinds or not array.ndim or (array.dtype.kind == "u" and array.max(initial=0) > LARGEST):
        raise TypeError(array)
    return Frozen(np.ascontiguousarray(array, kinds[array.dtype.kind]), is_tuple)
