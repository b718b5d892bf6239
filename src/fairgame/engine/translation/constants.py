"""The values that compiled code takes from outside a function, in forms that it can hold."""

import collections
import dataclasses
import functools
import hashlib
from contextlib import suppress
from dataclasses import dataclass
from enum import Enum
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fairgame.authoring.game import Game
from fairgame.authoring.parts import Decision, Event, Role
from fairgame.authoring.values import LARGEST
from fairgame.engine.runtime.frame import DECISIONS, EVENTS, ROLES

SHORT = 8  # longer tuples of numbers are held as rows
WIDEST = {"b": np.bool_, "i": np.int64, "u": np.int64, "f": np.float64}


@dataclass(frozen=True, eq=False)
class Frozen:
    """A constant NumPy array."""

    array: NDArray[Any]

    def __repr__(self) -> str:
        return f"Frozen({self.array.dtype}, {self.array.shape}, {hashlib.sha256(self.array.tobytes()).hexdigest()})"


@dataclass(frozen=True)
class Rows:
    """Constants of one kind, side by side in memory. `sample` shows their kind, even when there are none."""

    items: tuple[Any, ...]
    sample: Any


@dataclass(frozen=True)
class Name:
    """A text, or a member of an enum that is no number. Machine code can only tell it from others, by its hash."""

    text: str

    @property
    def number(self) -> int:
        return int.from_bytes(hashlib.sha256(self.text.encode(errors="surrogatepass")).digest()[:8], signed=True)


def handle(value: object, game: Game | None) -> int | None:
    """Return the number that stands for a decision, an event or a role of this game."""
    for base, parts in ((DECISIONS, game.decisions), (EVENTS, game.events), (ROLES, game.roles)) if game else ():
        for part in parts:
            if value is part or (isinstance(part, Decision) and part.enum is not None and value is part.enum):
                return base + part.index
    return None


def constant(value: Any, game: Game | None) -> Any:
    """Return a number, a tuple, or one of the classes above for a value. Raise TypeError if there is none."""
    try:
        return _alike([value], game)[0]
    except RecursionError:  # it contains itself
        raise TypeError(type(value)) from None


def as_rows(items: Any, game: Game | None) -> Rows:
    """Return a sequence as a constant that is indexed in one step."""
    return _rows([items], game)[0]


def is_flat(value: Any) -> bool:
    """Say whether a value is a plain sequence of numbers."""
    return type(value) in (tuple, list, range) and all(isinstance(item, int | float | np.number) for item in value)


def key_field(key: str) -> str:
    """Return the field under which a record keeps a dict's item."""
    return f"key_{key.encode(errors='surrogatepass').hex()}"


def widened(array: NDArray[Any]) -> NDArray[Any]:
    """Return an array in the 64 bits that all arithmetic has, if it holds numbers that fit."""
    fits = array.dtype.kind in WIDEST and not (array.dtype.kind == "u" and array.max(initial=0) > LARGEST)
    return array.astype(WIDEST[array.dtype.kind]) if fits else array


def _alike(given: list[Any], game: Game | None) -> list[Any]:
    """Return the constants of values that one variable may hold, so all of one kind."""
    values = [_single(value, game) for value in given]
    for kind, fitting in ((bool, bool), (int, int), (float, int | float)):
        if all(isinstance(value, fitting) for value in values):
            return [kind(value) for value in values]
    if all(isinstance(value, Name) for value in values) or all(value is None for value in values):
        return values
    if all(isinstance(value, np.ndarray) for value in values):
        return _arrays([widened(value) for value in values])
    fields = [_fields(value) for value in values]
    if fields[0] and all(list(one) == list(fields[0]) for one in fields):
        return _records(values[0], fields, game)
    if not all(type(value) in (tuple, list, range) for value in values):
        raise TypeError(type(values[0]))
    same_length = len(set(map(len, values))) == 1
    if not (same_length and 0 < len(values[0]) <= SHORT and all(map(is_flat, values))):
        with suppress(TypeError):
            return _rows(values, game)
    if not same_length:
        raise TypeError(type(values[0]))
    return list(zip(*(_alike(list(column), game) for column in zip(*values, strict=True)), strict=True))


def _single(value: Any, game: Game | None) -> Any:
    if isinstance(value, np.generic):
        value = value.item()
    if isinstance(value, int) and not -LARGEST - 1 <= value <= LARGEST:
        raise TypeError(int)
    if isinstance(value, str):
        return Name(str.__str__(value))
    if isinstance(value, Enum) and not isinstance(value, int | float):
        return Name(f"\0{type(value).__qualname__}.{value.name}")
    return (isinstance(value, Decision | Event | Role | type) and handle(value, game)) or value


def _rows(values: list[Any], game: Game | None) -> list[Rows]:
    pooled = _alike([item for value in values for item in value], game)
    items = iter(pooled)
    return [Rows(tuple(next(items) for _ in value), pooled[0] if pooled else 0) for value in values]


def _arrays(arrays: list[NDArray[Any]]) -> list[Frozen]:
    first = arrays[0]
    alike = all((array.dtype, array.ndim) == (first.dtype, first.ndim) for array in arrays)
    if not (alike and first.ndim and first.dtype.type in WIDEST.values()):
        raise TypeError(np.ndarray)
    return [Frozen(np.ascontiguousarray(array)) for array in arrays]


def _fields(value: Any) -> dict[str, Any]:
    if isinstance(value, tuple) and hasattr(value, "_asdict"):
        return value._asdict()
    if dataclasses.is_dataclass(value) and not isinstance(value, type | Decision | Event | Role | Name):
        return {field.name: getattr(value, field.name) for field in dataclasses.fields(value) if field.name[0] != "_"}
    if isinstance(value, dict) and all(type(key) is str for key in value):
        return {key_field(key): value[key] for key in sorted(value)}
    return {}


def _records(first: Any, fields: list[dict[str, Any]], game: Game | None) -> list[Any]:
    """A field that machine code cannot hold is left out, so that only a game that reads it is slow."""
    columns = {}
    for name in fields[0]:
        with suppress(TypeError):
            columns[name] = _alike([one[name] for one in fields], game)
    whole = isinstance(first, tuple) and len(columns) == len(fields[0])
    if not columns or (isinstance(first, tuple) and not whole and len(fields) == 1):
        raise TypeError(type(first))
    record = type(first) if whole else _record(tuple(columns))
    return [record._make(row) for row in zip(*columns.values(), strict=True)]


@functools.cache
def _record(fields: tuple[str, ...]) -> Any:
    return collections.namedtuple("record", fields)
