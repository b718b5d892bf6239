"""`State` and the declarations of its fields: everything that changes during a game."""

import math
import numbers
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from enum import IntEnum
from typing import Any, ClassVar, Protocol

import numpy as np
from numpy.typing import NDArray

from fairgame.authoring import values
from fairgame.authoring.parts import read_labels
from fairgame.authoring.rules import Rules, declared_fields
from fairgame.errors import RuleFileError

MAX_CELLS = 1_000_000  # in one array


class Ints(Protocol):
    """An array of integers in the state. It behaves like a small NumPy array."""

    def __getitem__(self, index: Any) -> Any: ...
    def __setitem__(self, index: Any, value: Any) -> None: ...
    def __len__(self) -> int: ...
    def __iter__(self) -> Iterator[Any]: ...
    def sum(self) -> int: ...
    def min(self) -> int: ...
    def max(self) -> int: ...


class Floats(Protocol):
    """An array of floats in the state."""

    def __getitem__(self, index: Any) -> Any: ...
    def __setitem__(self, index: Any, value: Any) -> None: ...
    def __len__(self) -> int: ...
    def __iter__(self) -> Iterator[Any]: ...
    def sum(self) -> float: ...
    def min(self) -> float: ...
    def max(self) -> float: ...


@dataclass(frozen=True)
class Field:
    """The declaration of one field of the state. For an array, `kind` is the type of its cells."""

    start: Any
    size: Any = ()
    is_array: bool = False
    per_seat: bool = False
    hidden: bool = False  # no seat sees it
    private: bool = False  # each seat sees only its own row
    scratch: bool = False  # returns to its start after every step
    name: str = ""
    kind: type = int
    labels: Any = None  # names for the cells of a row
    holds: Any = None  # names for the values in the cells

    def initial_value(self, rules: Rules) -> NDArray[Any]:
        """Return the field's value at the start of a game, as an array of the field's shape."""
        start = self.start(rules) if callable(self.start) else self.start
        dtype = np.float64 if self.kind is float else np.int64
        if not self.is_array:
            return np.array(values.read(self.kind, start, f'The field "{self.name}"'), dtype)
        shape = self._shape(rules)
        try:
            start_array = np.asarray(start)
            cells = np.broadcast_to(start_array.astype(dtype), shape)
        except (ValueError, TypeError, OverflowError):
            size = " by ".join(map(str, shape))
            raise RuleFileError(
                f'"{self.name}" has {size} cells, so it cannot start as {start!r}.'
                " Give one value, or one for each cell."
            ) from None
        if self.kind is int and np.any(cells != start_array):
            raise RuleFileError(f'"{self.name}" holds whole numbers, so it cannot start as {start!r}. Use fg.Floats.')
        return cells

    def cell_labels(self, rules: Rules) -> tuple[str, ...]:
        """Return the label of each cell of a row, if they have labels."""
        labels, shape = read_labels(self.labels, rules, self.name), self._shape(rules)
        if self.labels is not None and self.per_seat and len(shape) == 1:
            raise RuleFileError(f'"{self.name}" has one cell a seat, so it takes no labels. holds= names its values.')
        if self.labels is not None and labels.first + len(labels.names) != shape[-1]:
            raise RuleFileError(f'A row of "{self.name}" has {shape[-1]} cells, so it needs as many labels, from 0.')
        return (*map(str, range(labels.first)), *labels.names)

    def value_names(self, rules: Rules) -> dict[int, str]:
        """Return the name of each value that has one."""
        holds = self.holds(rules) if callable(self.holds) and not isinstance(self.holds, type) else self.holds
        if isinstance(holds, type) and issubclass(holds, IntEnum):
            return {int(member): member.name.lower() for member in holds}
        if holds is not None and (isinstance(holds, str) or not isinstance(holds, Iterable)):
            raise RuleFileError(
                f'holds= of "{self.name}" must be an IntEnum, names from 0, or a dict of names by value.'
            )
        pairs = holds.items() if isinstance(holds, Mapping) else enumerate(() if holds is None else holds)
        return {number: str(values.to_json(name)) for number, name in pairs}

    def _shape(self, rules: Rules) -> tuple[int, ...]:
        size = self.size(rules) if callable(self.size) else self.size
        axes = size if isinstance(size, tuple | list) else [size]
        sizes = [axis(rules) if callable(axis) else axis for axis in axes]
        shape = (rules.players, *sizes) if self.per_seat else tuple(sizes)
        if not shape or not all(isinstance(length, numbers.Integral) and int(length) >= 0 for length in shape):
            raise RuleFileError(f'The size of "{self.name}" must be a whole number from 0 up, not {size!r}.')
        if math.prod(shape) > MAX_CELLS:
            raise RuleFileError(f'"{self.name}" has {math.prod(shape):,} cells. The most is {MAX_CELLS:,}.')
        if self.private and shape[0] != rules.players:
            raise RuleFileError(f'"{self.name}" is private, so it needs a row for each seat. Use fg.per_seat.')
        return tuple(map(int, shape))


def array(
    size: Any,
    *,
    start: Any = 0,
    hidden: bool = False,
    private: bool = False,
    scratch: bool = False,
    labels: Any = None,
    holds: Any = None,
) -> Any:
    """Declare an array. `size` is a number or a tuple, and it or `start` may be a function of the rules.

    In `play` and `replay`, `labels` names the cells of a row, as in a deck of counts, and `holds` the values in them.
    """
    return Field(
        start,
        size,
        is_array=True,
        hidden=hidden,
        private=private and not hidden,
        scratch=scratch,
        labels=labels,
        holds=holds,
    )


def per_seat(
    size: Any = (),
    *,
    start: Any = 0,
    hidden: bool = False,
    private: bool = False,
    scratch: bool = False,
    labels: Any = None,
    holds: Any = None,
) -> Any:
    """Declare a number for each seat, or a row of `size` numbers. A seat sees only its own part of a private one."""
    cells = array(size, start=start, hidden=hidden, private=private, scratch=scratch, labels=labels, holds=holds)
    return replace(cells, per_seat=True)


def hidden(start: Any = 0, *, holds: Any = None) -> Any:
    """Declare a single value that no seat sees. In `play` and `replay`, `holds` names its values."""
    return Field(start, hidden=True, holds=holds)


class State:
    """The base of a game's state."""

    __slots__ = ()
    __fields__: ClassVar[dict[str, Field]] = {}

    def __init_subclass__(cls) -> None:
        own_fields = {name: _bind_field(name, *declaration) for name, declaration in declared_fields(cls).items()}
        cls.__fields__ = cls.__fields__ | own_fields


def _bind_field(name: str, annotation: object, value: Any) -> Field:
    """Return the field that a class body declares, with its name and its inferred type."""
    field = value if isinstance(value, Field) else Field(value)
    if field.is_array:
        return replace(field, name=name, kind=float if "float" in str(annotation).lower() else int)
    kind = values.infer_kind(annotation, 0 if callable(field.start) else field.start)
    if kind is None:
        raise RuleFileError(
            f'The field "{name}" must be an int, a float, a bool or an IntEnum, not {value!r}.'
            " For several numbers use fg.array or fg.per_seat; for nobody, -1."
        )
    if kind is int and isinstance(field.start, float) and not field.start.is_integer():
        raise RuleFileError(f'The field "{name}" is an int, so it cannot start as {field.start}. Make it a float.')
    return replace(field, name=name, kind=kind)
