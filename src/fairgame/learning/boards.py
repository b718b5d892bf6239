"""Features of a board as it looks from the seat's own pawn, so that what is learned on one square serves on all."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from fairgame.arrays import Float64s, Int32s, Int64s
from fairgame.engine.layout import Layout
from fairgame.learning.basis import BasisBuilder
from fairgame.learning.view import Group
from fairgame.players.network.observation import BOARD_VALUES, MAX_BOARD_CELLS

MIN_SQUARES = 16
MIN_VISITED = 0.4  # the share of the squares that a field must have been seen to name, to be a pawn
NEAR = 3  # each square within so many steps of the pawn has a feature of its own
DECAYS = (0.5, 0.75)  # of the features that all squares in one direction share, with each step
SCALE = 1.0


class Boards(NamedTuple):
    """The fields of `Encoding` whose names start with `board_`."""

    cells: Int32s
    pawn: int
    shifts: Int32s


def add_boards(basis: BasisBuilder, layout: Layout, groups: Sequence[Group], views: Int64s) -> Boards:
    """Add the rows of the shared arrays over whose squares one of the seat's own fields was seen to range."""
    boards = [group for group in groups if _may_be_board(group, views)]
    for squares in sorted({len(group.places) for group in boards}, reverse=True):
        if (pawn := _find_pawn(groups, views, squares)) is None:
            continue
        alike = [group for group in boards if len(group.places) == squares][: MAX_BOARD_CELLS // squares]
        height, width = _shape(layout.initial_values[alike[0].field.name].shape)
        rows, columns = np.divmod(np.arange(squares), width)
        codes = BOARD_VALUES * (rows * (2 * width - 1) + columns)  # the difference of two names their offset
        features = _offset_features(height, width)
        cells = []
        for group in alike:
            seen = views[:, group.places]
            low = int(seen.min())
            usual = int(np.bincount((seen - low).ravel()).argmax())
            marks = np.eye(BOARD_VALUES)[:, [one for one in range(int(seen.max()) - low + 1) if one != usual]]
            first = basis.add_rows(len(features) * BOARD_VALUES)
            basis.connect(
                first, SCALE / math.sqrt(max((seen - low != usual).mean() * squares / 8, 1)) * np.kron(features, marks)
            )
            cells += [
                (place, low, usual, first + codes[-1] + code) for place, code in zip(group.places, codes, strict=True)
            ]
        return Boards(np.array(cells, np.int32), pawn, codes.astype(np.int32))
    return Boards(np.zeros((0, 4), np.int32), 0, np.zeros(0, np.int32))


def _may_be_board(group: Group, views: Int64s) -> bool:
    if group.seat_offset is not None or group.earlier or not MIN_SQUARES <= len(group.places) <= MAX_BOARD_CELLS:
        return False
    seen = views[:, group.places]
    return group.field.kind is not float and bool(0 < np.ptp(seen) < BOARD_VALUES and np.ptp(seen, axis=0).any())


def _find_pawn(groups: Sequence[Group], views: Int64s, squares: int) -> int | None:
    """Return the place of the number that ranges most widely over so many squares, and never beyond them."""
    lone = [group for group in groups if len(group.places) == 1 and not group.earlier and group.field.kind is int]
    visited = {
        group.places.start: len(np.unique(seen))
        for group in sorted(lone, key=lambda group: not group.is_own)
        if group.seat_offset in (None, 0)
        if (seen := views[:, group.places.start]).min() >= -1 and 0.8 * squares <= seen.max() < squares
    }
    return max(
        (place for place in visited if visited[place] >= MIN_VISITED * squares), key=visited.__getitem__, default=None
    )


def _shape(shape: tuple[int, ...]) -> tuple[int, int]:
    """Return a board's height and width. A flat array is a square grid if it can be, and otherwise a track."""
    squares = math.prod(shape)
    if len(shape) > 1:
        return squares // shape[-1], shape[-1]
    side = math.isqrt(squares)
    return (side, side) if side * side == squares else (1, squares)


def _offset_features(height: int, width: int) -> Float64s:
    """Return the features of each offset from the pawn, row by row."""
    down, across = (axis.ravel() for axis in np.mgrid[1 - height : height, 1 - width : width])
    steps = abs(down) + abs(across)
    near = np.eye(len(steps))[:, steps <= (NEAR if height > 1 else 4 * NEAR)]
    directions = np.column_stack([down < 0, down > 0, across < 0, across > 0])
    return np.hstack([near, *(directions * decay ** (steps[:, None] - 1.0) for decay in DECAYS)])
