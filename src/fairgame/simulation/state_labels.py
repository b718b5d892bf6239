"""Names the cells of the state as a person would: by seat, by label, and by what they hold."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from enum import IntEnum
from typing import Any

import numpy as np

from fairgame.arrays import Int64s
from fairgame.authoring.blame import blaming
from fairgame.authoring.state import Field
from fairgame.engine.layout import Layout
from fairgame.engine.runtime.frame import CORE, Frame
from fairgame.engine.runtime.views import sees


@dataclass(frozen=True)
class Line:
    """Some cells side by side: a single field, or one row of an array. `places` names them, if it is an array."""

    name: str
    field: Field
    words: range  # counted from the first scalar through the cells
    places: tuple[str, ...] = ()
    names: Mapping[int, str] | None = None  # of the values

    @property
    def by_seat(self) -> bool:
        return self.field.per_seat and self.name == self.field.name

    @property
    def is_counts(self) -> bool:
        """Whether each cell is an amount of what its label names, as in a hand of cards."""
        return self.field.labels is not None and not self.names

    def value(self, state: Int64s, word: int) -> Any:
        """Return what a cell holds: a number, a flag, an enum's member or a name."""
        kind, number = self.field.kind, int(state[word])
        if kind is float:
            return float(state.view(np.float64)[word])
        return kind(number) if issubclass(kind, bool | IntEnum) else (self.names or {}).get(number, number)


@dataclass(frozen=True)
class CellChange:
    """What a step did to one cell."""

    line: Line
    word: int
    before: Any
    after: Any

    @property
    def place(self) -> str:
        return self.line.places[self.word - self.line.words.start] if self.line.places else ""

    @property
    def name(self) -> str:
        return f"{self.line.name}[{self.place}]" if self.line.places else self.line.name


@dataclass(frozen=True)
class Sight:
    """The cells of a line that a seat sees, by place."""

    line: Line
    values: dict[str, Any]


class Tabletop:
    """The state of one frame, line by line."""

    def __init__(self, layout: Layout, frame: Frame) -> None:
        self.frame, self.layout = frame, layout
        with blaming(layout.game.path):
            self.lines = [line for field in layout.fields.values() for line in _lines(layout, field)]
        self._live = frame.memory[len(CORE) :][: frame.scalar_count + frame.cell_count]
        self._owners = {word: line for line in self.lines for word in line.words}

    def state(self) -> Int64s:
        """Return a copy of the state's words."""
        return self._live.copy()

    def changes(self, before: Int64s) -> list[CellChange]:
        """Return how the state differs from an earlier one, in the order of its fields. Scratch fields are left out."""
        words = set(np.flatnonzero(before != self._live).tolist()) & self._owners.keys()
        lines = {id(self._owners[word]) for word in words}
        return [
            CellChange(line, word, line.value(before, word), line.value(self._live, word))
            for line in self.lines
            if id(line) in lines and not line.field.scratch
            for word in line.words
            if word in words
        ]

    def view(self, seat: int | None, untouched: bool = False) -> list[Sight]:
        """Return what a seat sees, or with None all there is. Scratch fields at their start are `untouched`."""
        sights = []
        for line in self.lines:
            idle = line.field.scratch and all(self._live[word] == self.frame.start[word] for word in line.words)
            if idle and not untouched:
                continue
            cells = zip(line.places or [""], line.words, strict=True)
            seen = [(place, word) for place, word in cells if seat is None or sees(self.frame, seat, word)]
            if seen:
                sights.append(Sight(line, {place: line.value(self._live, word) for place, word in seen}))
        return sights

    def label(self, cells: Any, index: int) -> str | int:
        """Return the label of one of some cells of the state, or its index if it has none."""
        if not (isinstance(cells, np.ndarray) and np.may_share_memory(cells, self._live)):
            return index
        word = (cells.ctypes.data + index * cells.strides[0] - self._live.ctypes.data) // self._live.itemsize
        line = self._owners[word]
        return line.places[word - line.words.start] if line.field.labels is not None else index


def _lines(layout: Layout, field: Field) -> Iterator[Line]:
    words, shape = layout.words_of(field.name), layout.first_values[field.name].shape
    if not field.is_array:
        yield Line(field.name, field, words, names=field.value_names(layout.rules))
    elif words:
        axes = [tuple(map(str, range(length))) for length in shape]
        if field.per_seat:
            axes[0] = tuple(f"seat {seat + 1}" for seat in range(shape[0]))
        axes[-1], names = field.place_names(layout.rules) or axes[-1], field.value_names(layout.rules)
        for number, row in enumerate(np.ndindex(shape[:-1])):
            name = field.name + "".join(f"[{axis[place]}]" for axis, place in zip(axes, row, strict=False))
            yield Line(name, field, words[number * shape[-1] :][: shape[-1]], axes[-1], names)
