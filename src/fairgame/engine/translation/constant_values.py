"""Converts the globals that a game's functions read into constants that machine code can hold."""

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
from fairgame.authoring.values import MAX_INT64
from fairgame.engine.runtime.frame import DECISIONS, EVENTS, ROLES
from fairgame.engine.translation.known_classes import ITEMS, abilities, own_behaviour

MAX_TUPLE_LENGTH = 8  # longer tuples of numbers are held as `ConstantSequence`
# The dtype that machine code computes in, by NumPy's `dtype.kind`.
WIDE_DTYPES = {"b": np.bool_, "i": np.int64, "u": np.int64, "f": np.float64}


@dataclass(frozen=True, eq=False)
class ConstantArray:
    """A constant NumPy array. Its repr has a hash of the contents, for use in cache keys."""

    array: NDArray[Any]

    def __repr__(self) -> str:
        digest = hashlib.sha256(self.array.tobytes()).hexdigest()
        return f"{type(self).__name__}({self.array.dtype}, {self.array.shape}, {digest})"


@dataclass(frozen=True)
class ConstantSequence:
    """A constant sequence of items of one type, contiguous in memory. `sample` gives the type even if it is empty."""

    items: tuple[Any, ...]
    sample: Any
    kind: str = "tuple"  # or "list", "range" or "mixed". Python never finds sequences of two kinds equal


@dataclass(frozen=True)
class HashedName:
    """A string, or a member of a non-numeric enum. Machine code holds only its hash, so it can only test equality."""

    text: str

    @property
    def number(self) -> int:
        """The signed 64-bit hash that represents the text in machine code."""
        return int.from_bytes(hashlib.sha256(self.text.encode(errors="surrogatepass")).digest()[:8], signed=True)


def part_id(value: object, game: Game | None) -> int | None:
    """Return the integer that identifies a decision, an event or a role of this game, or None for any other value."""
    if game is None:
        return None
    for base, parts in ((DECISIONS, game.decisions), (EVENTS, game.events), (ROLES, game.roles)):
        for part in parts:
            if value is part or (isinstance(part, Decision) and part.enum is not None and value is part.enum):
                return base + part.index
    return None


def to_constant(value: Any, game: Game | None) -> Any:
    """Return a value as a number, None, a tuple or one of the classes above. Raise TypeError if it fits none."""
    try:
        return _unify([value], game)[0]
    except RecursionError:  # it contains itself
        raise TypeError(type(value)) from None


def as_rows(items: Any, game: Game | None) -> ConstantSequence:
    """Return an iterable as a `ConstantSequence`, which can be indexed in constant time."""
    return _unify_rows([items], game)[0]


def is_number_sequence(value: Any) -> bool:
    """Return whether a value is a tuple, list or range of numbers."""
    return type(value) in (tuple, list, range) and all(isinstance(item, int | float | np.number) for item in value)


def key_field(key: str) -> str:
    """Return the name of the record field that holds a dict's item. Hex makes any key a valid identifier."""
    return f"key_{key.encode(errors='surrogatepass').hex()}"


def widen(array: NDArray[Any]) -> NDArray[Any]:
    """Return a numeric array as int64, float64 or bool, the types of all arithmetic. Others are returned unchanged."""
    fits = array.dtype.kind in WIDE_DTYPES and not (array.dtype.kind == "u" and array.max(initial=0) > MAX_INT64)
    return array.astype(WIDE_DTYPES[array.dtype.kind]) if fits else array


def _unify(originals: list[Any], game: Game | None) -> list[Any]:
    """Convert values to constants of one common type, so that one variable can hold any of them.

    Raise TypeError if they have no common type.
    """
    values = [_convert_scalar(value, game) for value in originals]
    for number_type, accepted in ((bool, bool), (int, int), (float, int | float)):
        if all(isinstance(value, accepted) for value in values):
            return [number_type(value) for value in values]
    if all(isinstance(value, HashedName) for value in values) or all(value is None for value in values):
        return values
    if all(isinstance(value, np.ndarray) for value in values):
        return _unify_arrays([widen(value) for value in values])
    fields = [_record_fields(value) for value in values]
    if fields[0] and all(list(own_fields) == list(fields[0]) for own_fields in fields):
        return _unify_records(values, fields, game)
    if not all(type(value) in (tuple, list, range) for value in values):
        raise TypeError(type(values[0]))
    same_length = len(set(map(len, values))) == 1
    are_tuples = all(type(value) is tuple for value in values)
    are_short = same_length and 0 < len(values[0]) <= MAX_TUPLE_LENGTH and all(map(is_number_sequence, values))
    if not (are_short and (are_tuples or _mixes_floats(values))):
        with suppress(TypeError):
            return _unify_rows(values, game)
    if not same_length:
        raise TypeError(type(values[0]))
    rows = list(zip(*(_unify(list(column), game) for column in zip(*values, strict=True)), strict=True))
    if are_tuples:
        return rows
    record = _record_type(tuple(f"item{index}" for index in range(len(values[0]))), list, frozenset({ITEMS}))
    return [record._make(row) for row in rows]


def _mixes_floats(sequences: list[Any]) -> bool:
    """Return whether some of the numbers in these sequences are floats and some are not."""
    return len({isinstance(item, float | np.floating) for items in sequences for item in items}) > 1


def _convert_scalar(value: Any, game: Game | None) -> Any:
    """Convert a NumPy scalar, a string, an enum member or a part of the game. Leave containers as they are."""
    if isinstance(value, np.generic):
        value = value.item()
    if isinstance(value, int) and not -MAX_INT64 - 1 <= value <= MAX_INT64:
        raise TypeError(int)
    if isinstance(value, str):
        return HashedName(str.__str__(value))
    if isinstance(value, Enum) and not isinstance(value, int | float):
        return HashedName(f"\0{type(value).__qualname__}.{value.name}")
    if isinstance(value, Decision | Event | Role | type):
        return part_id(value, game) or value
    return value


def _unify_rows(values: list[Any], game: Game | None) -> list[ConstantSequence]:
    """Convert sequences, which may differ in length, to `ConstantSequence` with a common item type."""
    pooled = _unify([item for value in values for item in value], game)
    items = iter(pooled)
    kinds = {type(value).__name__ for value in values}
    kind = kinds.pop() if len(kinds) == 1 else "mixed"
    return [ConstantSequence(tuple(next(items) for _ in value), pooled[0] if pooled else 0, kind) for value in values]


def _unify_arrays(arrays: list[NDArray[Any]]) -> list[ConstantArray]:
    """Wrap arrays as constants. They must share a supported dtype and a number of dimensions."""
    first = arrays[0]
    same_type = all((array.dtype, array.ndim) == (first.dtype, first.ndim) for array in arrays)
    if not (same_type and first.ndim and first.dtype.type in WIDE_DTYPES.values()):
        raise TypeError(np.ndarray)
    return [ConstantArray(np.ascontiguousarray(array)) for array in arrays]


def _record_fields(value: Any) -> dict[str, Any]:
    """Return the fields of a named tuple, a dataclass or a dict with string keys. Other values have none."""
    if isinstance(value, tuple) and hasattr(value, "_asdict"):
        return {name: getattr(value, name) for name in value._fields}  # type: ignore[attr-defined]
    if dataclasses.is_dataclass(value) and not isinstance(value, type | Decision | Event | Role | HashedName):
        return {field.name: getattr(value, field.name) for field in dataclasses.fields(value) if field.name[0] != "_"}
    if isinstance(value, dict) and all(type(key) is str for key in value):
        return {key_field(key): value[key] for key in sorted(value)}
    return {}


def _unify_records(values: list[Any], fields: list[dict[str, Any]], game: Game | None) -> list[Any]:
    """Convert values that have the same fields to named tuples.

    A field that machine code cannot hold is left out, so that only a game that reads it falls back to the interpreter.
    """
    columns = {}
    for name in fields[0]:
        with suppress(TypeError):
            columns[name] = _unify([own_fields[name] for own_fields in fields], game)
    first: Any = type(values[0])
    classes = set(map(type, values))
    is_whole = len(columns) == len(fields[0])
    if not columns or (issubclass(first, tuple) and not is_whole and len(fields) == 1):
        raise TypeError(first)
    are_plain = not any(map(own_behaviour, classes))
    if is_whole and are_plain and all(issubclass(cls, tuple) for cls in classes):
        record = first
    else:
        can = abilities(first) if is_whole and len(classes) == 1 else frozenset()
        record = _record_type(tuple(columns), first, can, are_plain)
    return [record._make(row) for row in zip(*columns.values(), strict=True)]


@functools.cache
def _record_type(fields: tuple[str, ...], source: type, can: frozenset[str], always_true: bool = True) -> Any:
    """Return the named tuple that holds instances of `source`. `can` has the operations that it gets right."""
    members = {"__slots__": (), "_held_abilities": can, "_always_true": always_true}
    return type(source.__name__, (collections.namedtuple("record", fields),), members)
