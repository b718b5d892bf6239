"""Accumulates rows of games into the sufficient statistics of every metric: sums, extremes and histograms.

The size of a tally does not depend on the number of games. A "slot" is one counter of the rule file's events: an event
as a whole, or one of its labels. After its scores a row has three cells for each slot, in three blocks: the sum of
the noted values, the number of notes, and a bit mask of the seats that noted a value other than 0.
"""

from collections.abc import Sequence
from enum import IntEnum
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from fairgame.arrays import Float64s, Int64s
from fairgame.engine.kernels import Kernel
from fairgame.engine.runtime.frame import SEAT_RADIX
from fairgame.engine.runtime.game_loop import Row
from fairgame.engine.runtime.primitives import stack_buffer, try_call_with
from fairgame.engine.runtime.simd import (
    LANES,
    broadcast_lanes,
    load_counts,
    load_flags,
    load_lanes,
    max_lanes,
    store_lanes,
)
from fairgame.simulation.lifts import NO_STRATA, Lifts, Strata, add_lifts
from fairgame.simulation.role_sums import RoleSum, add_roles
from fairgame.simulation.runner import NativeCall, Rows
from fairgame.stats.histograms import Histogram

TILE_CELLS = 3000  # a tile of rows of this size stays in the L1 cache while it is played and summed
MIN_TILE_GAMES = 16
MAX_OVERFLOW_CELLS = 250_000
# A histogram counts so many integers from LOWEST in a dense array. Other values go to the overflow.
DENSE_MIN = -256
DENSE_BINS = 2048


class Sum(IntEnum):
    """The rows of `Sums.slots`. X is a game's sum of values less the pivot game's, and N is its number of notes."""

    X = 0
    XX = 1
    N = 2
    NN = 3
    XN = 4
    EVER = 5  # games in which a value other than 0 was noted
    TRIED = 6  # games with any note


class Peak(IntEnum):
    """The rows of the arrays of maxima. A minimum is kept negated, so that all of them merge by `np.maximum`."""

    MAX = 0
    NEGATED_MIN = 1
    EXCESS = 2  # of the sum of values over the number of notes; never positive if the values are only 0 and 1


class Column(IntEnum):
    """The index of each histogram. There is one for each score from `SCORES`, and then one for each watched slot."""

    WINNERS = 0  # bit masks of seats
    WINNING_PLAYERS = 1  # bit masks of players, under rotation
    TURNS = 2
    SCORES = 3


class Sums(NamedTuple):
    """The arrays that the kernel adds to."""

    slots: Float64s  # by `Sum` and slot
    slot_peaks: Float64s  # by `Peak` and slot
    scores: Float64s  # cross products of the scores less the pivot's, and in a last row their plain sums
    score_peaks: Float64s  # by `Peak` and score
    scored: NDArray[np.int64]  # a single cell: the finished games that have scores
    dense: NDArray[np.int64]  # by `Column` and value
    roles: Float64s  # by role cell and `RoleSum`


class Overflow(NamedTuple):
    """The values that fit no dense bin, in a row for each histogram, and how many each row has."""

    values: Float64s
    counts: NDArray[np.int64]


class TallyPlan(NamedTuple):
    """What to tally. Values are shifted by those of a pivot game, so that a variance suffers no cancellation."""

    seats: int
    rotate: int
    watched: NDArray[np.int64]  # the slots that get a histogram
    pivot: Float64s  # that game's row
    label_counts: NDArray[np.int64]  # by role
    lifts: int  # whether to count lifts
    tile: int  # games in a tile

    @property
    def score_count(self) -> int:
        """The number of scores: one for each seat and then, under rotation, one for each player."""
        return 2 * self.seats if self.rotate else self.seats


def tally_plan(
    seats: int, rotate: bool, watched: Sequence[int], pivot: Rows, label_counts: Sequence[int] = (), lifts: bool = False
) -> TallyPlan:
    """Return the plan of a tally. `pivot` is the row of any one game."""
    return TallyPlan(
        seats=seats,
        rotate=int(rotate),
        watched=np.array(watched, np.int64),
        pivot=pivot.view(np.float64).copy(),
        label_counts=np.array(label_counts, np.int64),
        lifts=int(lifts),
        tile=max(TILE_CELLS // len(pivot), MIN_TILE_GAMES),
    )


class Tally:
    """The statistics of `n` games. Tallies that are merged in the same order give bit-identical results."""

    def __init__(self, plan: TallyPlan) -> None:
        self.plan = plan
        self.n = 0
        slots = (len(plan.pivot) - Row.RECORD - plan.seats * (1 + len(plan.label_counts))) // 3
        scores = plan.score_count
        role_cells = plan.label_counts @ (1 + plan.label_counts + plan.seats)
        self.lifts = Lifts(plan.seats, slots, plan.label_counts) if plan.lifts and slots else None
        self.sparse = [Histogram()] * (Column.SCORES + scores + len(plan.watched))  # what overflowed, by `Column`
        self.sums = Sums(
            slots=np.zeros((len(Sum), slots)),
            slot_peaks=np.full((len(Peak), slots), -np.inf),
            scores=np.zeros((scores + 1, scores)),
            score_peaks=np.full((len(Peak), scores), -np.inf),
            scored=np.zeros(1, np.int64),
            dense=np.zeros((len(self.sparse), DENSE_BINS), np.int64),
            roles=np.zeros((role_cells, len(RoleSum))),
        )

    def add(self, rows: Rows) -> None:
        """Add the games in these rows."""
        done = 0
        while done < len(rows):
            done += self._add_some(rows[done:], len(rows) - done, NativeCall())

    def play(self, call: NativeCall, games: int) -> int:
        """Play up to that many games and add them a tile at a time, which is faster than making all the rows first.

        Return how many were added. That is 0 if a game in the first tile fails.
        """
        return self._add_some(np.empty((self.plan.tile, len(self.plan.pivot)), np.int64), games, call)

    def merge(self, other: "Tally") -> None:
        """Add the games of another tally with the same plan."""
        self.n += other.n
        if self.lifts and other.lifts:
            self.lifts.merge(other.lifts)
        for name, mine, theirs in zip(Sums._fields, self.sums, other.sums, strict=True):
            combine = np.maximum if name.endswith("peaks") else np.add
            combine(mine, theirs, out=mine)
        for column, histogram in enumerate(other.sparse):
            self._add_sparse(column, histogram)

    def histogram(self, column: int) -> Histogram:
        """Return the whole histogram of a `Column`."""
        counts = self.sums.dense[column]
        seen = np.flatnonzero(counts)
        dense = Histogram((seen + DENSE_MIN).astype(float), counts[seen].astype(float))
        return dense.merged(self.sparse[column], may_round=False)

    def _add_some(self, rows: Rows, games: int, call: NativeCall) -> int:
        """Add as many of the games as one call of the kernel has room for, and return how many."""
        columns = len(self.sparse)
        games = min(games, max(MAX_OVERFLOW_CELLS // columns, self.plan.tile))
        overflow = Overflow(np.empty((columns, games)), np.zeros(columns, np.int64))
        if self.lifts:
            self.lifts.make_room(self.plan.tile * self.plan.seats)
        strata = self.lifts.strata if self.lifts else NO_STRATA
        done = _add_tiles(rows, rows.view(np.float64), games, call, self.plan, self.sums, strata, overflow)
        self.n += done
        for column in np.flatnonzero(overflow.counts).tolist():
            self._add_sparse(column, Histogram.of(overflow.values[column, : overflow.counts[column]]))
        return done

    def _add_sparse(self, column: int, more: Histogram) -> None:
        self.sparse[column] = self.sparse[column].merged(more, may_round=column >= Column.SCORES)


@Kernel
def _add_tiles(
    rows: Rows,
    floats: Float64s,
    games: int,
    call: NativeCall,
    plan: TallyPlan,
    sums: Sums,
    strata: Strata,
    overflow: Overflow,
) -> int:
    """Add games a tile at a time. Return how many were added before the lifts ran out of room or a game failed.

    `floats` is `rows` viewed as floats. With a `call`, each tile is first played into the start of `rows`.
    """
    slots = sums.slots.shape[1]
    tables = len(strata.tables)
    for done in range(0, games, plan.tile):
        count = min(plan.tile, games - done)
        start = 0 if call.address else done
        if tables and strata.used[0] + count * plan.seats > tables:
            return done
        if call.address and try_call_with(
            call.address, call.core, call.plan, call.area, call.seed, call.first + done, count, rows.ctypes.data
        ):
            return done
        tile = rows[start : start + count]
        _add_outcomes(tile, floats[start : start + count], plan, sums, overflow.values, overflow.counts)
        for slot in range(0, slots, LANES):
            _add_slots(tile, slot, plan, sums.slots, sums.slot_peaks)
        add_roles(tile, plan.seats, plan.label_counts, sums.roles)
        if tables:
            add_lifts(tile, plan.seats, slots, strata)
    return games


def _add_outcomes(
    rows: Rows, floats: Float64s, plan: TallyPlan, sums: Sums, overflow: Float64s, counts: Int64s
) -> None:
    """Add the watched slots of every game, and the winners, length and scores of those that finished."""
    seats, dense = plan.seats, sums.dense
    scores = stack_buffer(plan.pivot, 2 * SEAT_RADIX)[: sums.scores.shape[1]]
    first_slot = Row.RECORD + seats
    for game in range(len(rows)):
        for index in range(len(plan.watched)):
            column = Column.SCORES + len(scores) + index
            _count_float(dense, overflow, counts, column, floats[game, first_slot + plan.watched[index]])
        if rows[game, Row.FINISHED]:
            winners, shift = rows[game, Row.WINNERS], rows[game, Row.ROTATION]
            _count_natural(dense, overflow, counts, Column.WINNERS, winners)
            _count_natural(dense, overflow, counts, Column.TURNS, rows[game, Row.TURNS])
            if plan.rotate:  # rotate the mask of seats back, into one of players
                players = (winners >> shift) | ((winners & ((1 << shift) - 1)) << (seats - shift))
                _count_natural(dense, overflow, counts, Column.WINNING_PLAYERS, players)
            if rows[game, Row.SCORED]:
                sums.scored[0] += 1
                for index in range(len(scores)):
                    seat = index if index < seats else (index + shift) % seats
                    scores[index] = floats[game, Row.RECORD + seat]
                    _count_float(dense, overflow, counts, Column.SCORES + index, scores[index])
                _add_scores(scores, plan.pivot[Row.RECORD], sums.scores, sums.score_peaks)


def _count_float(dense: Int64s, overflow: Float64s, counts: Int64s, column: int, value: float) -> None:
    """Count a value in a histogram: in its dense bin if it has one, and else in the overflow."""
    if DENSE_MIN <= value < DENSE_MIN + DENSE_BINS and value == int(value):
        dense[column, int(value) - DENSE_MIN] += 1
    else:
        overflow[column, counts[column]] = value
        counts[column] += 1


def _count_natural(dense: Int64s, overflow: Float64s, counts: Int64s, column: int, value: int) -> None:
    """Count an integer that is not negative, which takes fewer tests."""
    if value < DENSE_MIN + DENSE_BINS:
        dense[column, value - DENSE_MIN] += 1
    else:
        _count_float(dense, overflow, counts, column, float(value))


def _add_scores(scores: Float64s, pivot: float, sums: Float64s, peaks: Float64s) -> None:
    for one in range(len(scores)):
        peaks[Peak.MAX, one] = _larger(peaks[Peak.MAX, one], scores[one])
        peaks[Peak.NEGATED_MIN, one] = _larger(peaks[Peak.NEGATED_MIN, one], -scores[one])
        sums[len(scores), one] += scores[one] - pivot
        for other in range(len(scores)):
            sums[one, other] += (scores[one] - pivot) * (scores[other] - pivot)


def _add_slots(rows: Rows, slot: int, plan: TallyPlan, sums: Float64s, peaks: Float64s) -> None:
    """Add some games to the sums of the `LANES` slots from `slot`, which stay in SIMD registers meanwhile."""
    slots = sums.shape[1]
    column = Row.RECORD + plan.seats + slot
    left = slots - slot
    x = load_lanes(sums, Sum.X, slot, left)
    xx = load_lanes(sums, Sum.XX, slot, left)
    n = load_lanes(sums, Sum.N, slot, left)
    nn = load_lanes(sums, Sum.NN, slot, left)
    xn = load_lanes(sums, Sum.XN, slot, left)
    ever = load_lanes(sums, Sum.EVER, slot, left)
    tried = load_lanes(sums, Sum.TRIED, slot, left)
    maximum = load_lanes(peaks, Peak.MAX, slot, left)
    negated_min = load_lanes(peaks, Peak.NEGATED_MIN, slot, left)
    excess = load_lanes(peaks, Peak.EXCESS, slot, left)
    pivot = load_lanes(plan.pivot, 0, column, left)
    for game in range(len(rows)):
        value = load_lanes(rows, game, column, left)
        notes = load_counts(rows, game, column + slots, left)
        shifted = value - pivot
        x = x + shifted
        xx = xx + shifted * shifted
        n = n + notes
        nn = nn + notes * notes
        xn = xn + shifted * notes
        ever = ever + load_flags(rows, game, column + 2 * slots, left, -1)
        tried = tried + load_flags(rows, game, column + slots, left, -1)
        maximum = max_lanes(maximum, value)
        negated_min = max_lanes(negated_min, broadcast_lanes(0.0) - value)
        excess = max_lanes(excess, value - notes)
    for row, lanes in enumerate((x, xx, n, nn, xn, ever, tried)):  # in the order of Sum
        store_lanes(sums, row, slot, left, lanes)
    for row, lanes in enumerate((maximum, negated_min, excess)):  # in the order of Peak
        store_lanes(peaks, row, slot, left, lanes)


def _larger(a: float, b: float) -> float:
    return a if a > b else b
