"""Lays out the numbers that a seat reads of the state, in groups: one row of one field each."""

from dataclasses import dataclass

import numpy as np

from fairgame.arrays import Int32s, Int64s
from fairgame.authoring.state import Field
from fairgame.engine.layout import Layout
from fairgame.engine.runtime.views import REMEMBERED_CHOICES
from fairgame.players.network.observation import View


@dataclass(frozen=True)
class Group:
    """Numbers of the view that come from one field, or from one seat's row of it."""

    field: Field
    places: range
    seat_offset: int | None  # whose row it is, counted from the seat that chooses; None if the field has no such rows
    earlier: bool = False  # they are what the seat saw before each value last changed

    @property
    def is_own(self) -> bool:
        return self.seat_offset == 0


def lay_out_view(layout: Layout, used: Int64s | None = None) -> tuple[View, list[Group]]:
    """Return the view of a game and its groups. Any numbers after the last group are the seat's remembered choices.

    The view reads only the numbers that are `used`, if those are given.
    """
    seats = layout.rules.players
    watched = {index: place for place, index in enumerate(layout.watched)}
    memories = len(layout.scalars) + layout.memory_offset + layout.memory_size * np.arange(seats)[:, None]
    columns: list[np.ndarray] = []  # each is by seat and number
    groups: list[Group] = []

    def add(field: Field, indices: np.ndarray, seat_offset: int | None, earlier: bool) -> None:
        start = groups[-1].places.stop if groups else 0
        groups.append(Group(field, range(start, start + indices.shape[1]), seat_offset, earlier))
        columns.append(indices)

    for name, field in layout.fields.items():
        if field.hidden or not layout.initial_values[name].size:
            continue
        for seat_offset, indices in _rows_seen(layout, field):
            add(field, indices, seat_offset, earlier=False)
            if name in layout.watched_fields:
                add(field, memories + len(watched) + np.vectorize(watched.get)(indices), seat_offset, earlier=True)
    if layout.memory_size:
        columns.append(memories + 2 * len(watched) + np.arange(REMEMBERED_CHOICES))
    sources = np.hstack([np.zeros((seats, 0)), *columns]).astype(np.int32)
    floats = [place for group in groups if group.field.kind is float for place in group.places]
    places = np.arange(sources.shape[1]) if used is None else used[used < sources.shape[1]]
    read_floats = np.intersect1d(floats, places).astype(np.int32)
    return View(sources.shape[1], _runs(places, sources[:, places]), read_floats, int(not layout.secrets)), groups


def _runs(places: Int64s, sources: Int32s) -> Int32s:
    """Return the stretches over which the places, and every seat's sources, go up by one."""
    table = np.vstack([places, sources])
    starts = np.flatnonzero((np.diff(table, prepend=-2) != 1).any(axis=0))
    runs = np.column_stack([places[starts], np.diff(starts, append=len(places)), sources[:, starts].T])
    return np.ascontiguousarray(runs, np.int32)


def _rows_seen(layout: Layout, field: Field) -> list[tuple[int | None, np.ndarray]]:
    """Return each row of a field that a seat sees, with the flat indices of that row for each seat that might look."""
    seats, shape = layout.rules.players, layout.initial_values[field.name].shape
    indices = np.array(layout.flat_indices(field.name))
    sized_by_seats = shape[:1] == (seats,) and _grows_with_seats(layout, field)
    if not (field.per_seat or field.private or sized_by_seats):
        return [(None, np.tile(indices, (seats, 1)))]
    by_seat = indices.reshape(seats, -1)
    return [(offset, np.roll(by_seat, -offset, axis=0)) for offset in range(1 if field.private else seats)]


def _grows_with_seats(layout: Layout, field: Field) -> bool:
    """Say whether an array has a row for each seat by design, and not by luck, as three decks have with three seats."""
    if not callable(field.size):
        return False
    more = object.__new__(type(layout.rules))  # which skips the check of the rules
    vars(more).update(vars(layout.rules), players=layout.rules.players + 1)
    try:
        return bool(np.ravel(field.size(more))[0] == more.players)
    except Exception:  # the rule file's function looks something up by the number of seats
        return True
