"""Labels the cells of a game's state for people to read: by field, seat and label, with their values by name."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from enum import IntEnum
from typing import Any

import numpy as np

from fairgame.arrays import Int64s
from fairgame.authoring.error_locations import locating_errors
from fairgame.authoring.state import Field
from fairgame.engine.layout import Layout
from fairgame.engine.runtime.frame import CORE, Frame
from fairgame.engine.runtime.views import sees


@dataclass(frozen=True)
class Line:
    """Adjacent cells of the state that are shown together: a scalar field, or one row of an array."""

    name: str
    field: Field
    words: range  # the indices of its cells in the state, which has the scalars and then the arrays
    places: tuple[str, ...] = ()  # the name of each cell, if it is a row of an array
    names: Mapping[int, str] | None = None  # of the values, if the field names them

    @property
    def by_seat(self) -> bool:
        """Whether it has one cell for each seat."""
        return self.field.per_seat and self.name == self.field.name

    @property
    def is_counts(self) -> bool:
        """Whether each cell is an amount of what its label names, as in a hand of cards."""
        return self.field.labels is not None and not self.names

    def value(self, state: Int64s, cell: int) -> Any:
        """Return what a cell holds: a number, a bool, an enum's member or a name."""
        kind = self.field.kind
        number = int(state[cell])
        if kind is float:
            return float(state.view(np.float64)[cell])
        return kind(number) if issubclass(kind, bool | IntEnum) else (self.names or {}).get(number, number)


@dataclass(frozen=True)
class CellChange:
    """What a step did to one cell."""

    line: Line
    word: int  # the cell's index in the state
    before: Any
    after: Any

    @property
    def place(self) -> str:
        """The name of the cell within its line, or "" for a scalar."""
        return self.line.places[self.word - self.line.words.start] if self.line.places else ""

    @property
    def name(self) -> str:
        """The full name of the cell, like `score[seat 1]`."""
        return f"{self.line.name}[{self.place}]" if self.line.places else self.line.name


@dataclass(frozen=True)
class LineView:
    """The values of a line that a seat can see, by the names of their cells."""

    line: Line
    values: dict[str, Any]


class LabelledState:
    """Reads the live state of one frame as labelled lines."""

    def __init__(self, layout: Layout, frame: Frame) -> None:
        self.frame = frame
        self.layout = layout
        with locating_errors(layout.game.path):
            self.lines = [line for field in layout.fields.values() for line in _lines_of_field(layout, field)]
        self._cells = frame.memory[len(CORE) :][: frame.scalar_count + frame.cell_count]
        self._line_of = {cell: line for line in self.lines for cell in line.words}

    def state(self) -> Int64s:
        """Return a copy of the state, for a later call of `changes`."""
        return self._cells.copy()

    def changes(self, before: Int64s) -> list[CellChange]:
        """Return how the state differs from an earlier one, in the order of its fields. Scratch fields are left out."""
        changed = set(np.flatnonzero(before != self._cells).tolist()) & self._line_of.keys()
        changed_lines = {id(self._line_of[cell]) for cell in changed}
        return [
            CellChange(line, cell, line.value(before, cell), line.value(self._cells, cell))
            for line in self.lines
            if id(line) in changed_lines and not line.field.scratch
            for cell in line.words
            if cell in changed
        ]

    def view(self, seat: int | None, untouched: bool = False) -> list[LineView]:
        """Return what a seat sees, or the whole state for None.

        A scratch field that still has its starting value is left out, unless `untouched` is set.
        """
        sights = []
        for line in self.lines:
            unused = line.field.scratch and all(self._cells[cell] == self.frame.start[cell] for cell in line.words)
            if unused and not untouched:
                continue
            cells = zip(line.places or [""], line.words, strict=True)
            visible = [(place, cell) for place, cell in cells if seat is None or sees(self.frame, seat, cell)]
            if visible:
                sights.append(LineView(line, {place: line.value(self._cells, cell) for place, cell in visible}))
        return sights

    def label(self, cells: Any, index: int) -> str | int:
        """Return the label of `cells[index]` if `cells` is a labelled array of the state, and else the index."""
        if not (isinstance(cells, np.ndarray) and np.may_share_memory(cells, self._cells)):
            return index
        cell = (cells.ctypes.data + index * cells.strides[0] - self._cells.ctypes.data) // self._cells.itemsize
        line = self._line_of[cell]
        return line.places[cell - line.words.start] if line.field.labels is not None else index


def _lines_of_field(layout: Layout, field: Field) -> Iterator[Line]:
    """Yield one line for a scalar field, or one for each row along the last axis of an array."""
    indices = layout.flat_indices(field.name)
    shape = layout.initial_values[field.name].shape
    if not field.is_array:
        yield Line(field.name, field, indices, names=field.value_names(layout.rules))
    elif indices:
        axes = [tuple(map(str, range(length))) for length in shape]
        if field.per_seat:
            axes[0] = tuple(f"seat {seat + 1}" for seat in range(shape[0]))
        axes[-1] = field.cell_labels(layout.rules) or axes[-1]
        names = field.value_names(layout.rules)
        for number, row in enumerate(np.ndindex(shape[:-1])):
            name = field.name + "".join(f"[{axis[place]}]" for axis, place in zip(axes, row, strict=False))
            yield Line(name, field, indices[number * shape[-1] :][: shape[-1]], places=axes[-1], names=names)
