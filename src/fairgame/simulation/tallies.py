"""Sums rows of games into all that the metrics need. The size of a tally does not depend on the number of games."""

from collections.abc import Sequence
from enum import IntEnum
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from fairgame.arrays import Float64s
from fairgame.engine.kernels import Kernel
from fairgame.engine.runtime.frame import SEATS
from fairgame.engine.runtime.games import Row
from fairgame.engine.runtime.primitives import attempt_with, spare
from fairgame.engine.runtime.simd import LANES, counts_at, flags_at, in_each_lane, lanes_at, larger_lanes, put_lanes
from fairgame.simulation.lifts import NO_STRATA, Lifts, Strata, add_lifts
from fairgame.simulation.role_sums import RoleSum, add_roles
from fairgame.simulation.runner import Deal, Rows
from fairgame.stats.histograms import Histogram

TILE_WORDS, FEWEST_IN_TILE = 3000, 16  # a tile of rows stays in the nearest cache while it is played and summed
MOST_ASIDE = 250_000
LOWEST, DENSE = -256, 2048  # whole values from LOWEST are counted in place, and others are set aside


class Sum(IntEnum):
    """What is summed for each slot. X is a game's sum of values, less the pivot's, and N its number of notes."""

    X = 0
    XX = 1
    N = 2
    NN = 3
    XN = 4
    EVER = 5
    TRIED = 6


class Peak(IntEnum):
    """What is maximised for each slot and each score."""

    MOST = 0
    MINUS_LEAST = 1
    EXCESS = 2  # of the sum of values over the number of notes, which hits and misses never have


class Column(IntEnum):
    """The histograms. Those of the scores follow, and then those of the watched slots."""

    WINNERS = 0
    WINNING_PLAYERS = 1
    TURNS = 2
    SCORES = 3


class Sums(NamedTuple):
    """The arrays that the kernel adds to."""

    slots: Float64s
    slot_peaks: Float64s
    scores: Float64s  # products of the scores less the pivot's, each with each, and in a last row the plain sums
    score_peaks: Float64s
    scored: NDArray[np.int64]
    dense: NDArray[np.int64]
    roles: Float64s  # a row for each role cell


class Overflow(NamedTuple):
    """The values that are not counted in place, in a row for each histogram, and how many each has."""

    values: Float64s
    counts: NDArray[np.int64]


class TallyPlan(NamedTuple):
    """What to sum. Sums are taken round a pivot game, so that large values keep the digits of their variance."""

    seats: int
    rotate: int
    watched: NDArray[np.int64]  # the slots that get a histogram
    pivot: Float64s  # a row
    label_counts: NDArray[np.int64]  # by role
    lifts: int
    tile: int  # games

    @property
    def score_count(self) -> int:
        """A score for each seat, and under rotation one for each player after them."""
        return self.seats * (1 + self.rotate)


def plan_for(
    seats: int, rotate: bool, watched: Sequence[int], pivot: Rows, label_counts: Sequence[int] = (), lifts: bool = False
) -> TallyPlan:
    counts = np.array(label_counts, np.int64)
    slots, tile = np.array(watched, np.int64), max(TILE_WORDS // len(pivot), FEWEST_IN_TILE)
    return TallyPlan(seats, int(rotate), slots, pivot.view(np.float64).copy(), counts, int(lifts), tile)


class Tally:
    """The sums of some games. Tallies that are merged in the same order give the same bits."""

    def __init__(self, plan: TallyPlan) -> None:
        self.plan, self.n = plan, 0
        slots, scores = (
            (len(plan.pivot) - Row.RECORD - plan.seats * (1 + len(plan.label_counts))) // 3,
            plan.score_count,
        )
        self.lifts = Lifts(plan.seats, slots, plan.label_counts) if plan.lifts and slots else None
        self.histograms = [Histogram()] * (Column.SCORES + scores + len(plan.watched))
        self.sums = Sums(
            np.zeros((len(Sum), slots)),
            np.full((len(Peak), slots), -np.inf),
            np.zeros((scores + 1, scores)),
            np.full((len(Peak), scores), -np.inf),
            np.zeros(1, np.int64),
            np.zeros((len(self.histograms), DENSE), np.int64),
            np.zeros((plan.label_counts @ (1 + plan.label_counts + plan.seats), len(RoleSum))),
        )

    def add(self, rows: Rows) -> None:
        """Count some games."""
        done = 0
        while done < len(rows):
            done += self._count(rows[done:], len(rows) - done, Deal())

    def play(self, deal: Deal, games: int) -> int:
        """Play games and count them, a tile at a time, which is faster. Return how many: 0 if one went wrong."""
        return self._count(np.empty((self.plan.tile, len(self.plan.pivot)), np.int64), games, deal)

    def _count(self, rows: Rows, games: int, deal: Deal) -> int:
        games = min(games, max(MOST_ASIDE // len(self.histograms), self.plan.tile))
        aside = Overflow(np.empty((len(self.histograms), games)), np.zeros(len(self.histograms), np.int64))
        if self.lifts:
            self.lifts.make_room(self.plan.tile * self.plan.seats)
        strata = self.lifts.strata if self.lifts else NO_STRATA
        done = _add_tiles(rows, rows.view(np.float64), games, deal, self.plan, self.sums, strata, aside)
        self.n += done
        for column in np.flatnonzero(aside.counts).tolist():
            self._extend(column, Histogram.of(aside.values[column, : aside.counts[column]]))
        return done

    def merge(self, other: "Tally") -> None:
        """Count another tally's games."""
        self.n += other.n
        if self.lifts and other.lifts:
            self.lifts.merge(other.lifts)
        for name, mine, theirs in zip(Sums._fields, self.sums, other.sums, strict=True):
            (np.maximum if name.endswith("peaks") else np.add)(mine, theirs, out=mine)
        for column, histogram in enumerate(other.histograms):
            self._extend(column, histogram)

    def histogram(self, column: int) -> Histogram:
        counts = self.sums.dense[column]
        seen = np.flatnonzero(counts)
        return Histogram((seen + LOWEST).astype(float), counts[seen].astype(float)).plus(
            self.histograms[column], may_round=False
        )

    def _extend(self, column: int, more: Histogram) -> None:
        self.histograms[column] = self.histograms[column].plus(more, may_round=column >= Column.SCORES)


@Kernel
def _add_tiles(
    rows: Rows, reals: Float64s, games: int, deal: Deal, plan: TallyPlan, sums: Sums, strata: Strata, aside: Overflow
) -> int:
    """Return how many games were counted before the lifts ran out of room, or a game went wrong."""
    slots, tables = sums.slots.shape[1], len(strata.tables)
    for done in range(0, games, plan.tile):
        count, at = min(plan.tile, games - done), 0 if deal.address else done
        if tables and strata.used[0] + count * plan.seats > tables:
            return done
        if deal.address and attempt_with(
            deal.address, deal.core, deal.plan, deal.area, deal.seed, deal.first + done, count, rows.ctypes.data
        ):
            return done
        tile = rows[at : at + count]
        _add_outcomes(tile, reals[at : at + count], plan, sums, aside.values, aside.counts)
        for slot in range(0, slots, LANES):
            _add_slots(tile, slot, plan, sums.slots, sums.slot_peaks)
        add_roles(tile, plan.seats, plan.label_counts, sums.roles)
        if tables:
            add_lifts(tile, plan.seats, slots, strata)
    return games


def _add_outcomes(rows: Rows, reals: Float64s, plan: TallyPlan, sums: Sums, aside: Float64s, counts: Rows) -> None:
    seats, dense, scores = plan.seats, sums.dense, spare(plan.pivot, 2 * SEATS)[: sums.scores.shape[1]]
    first_sum = Row.RECORD + seats
    for game in range(len(rows)):
        for place in range(len(plan.watched)):
            column = Column.SCORES + len(scores) + place
            _count(dense, aside, counts, column, reals[game, first_sum + plan.watched[place]])
        if rows[game, Row.FINISHED]:
            winners, shift = rows[game, Row.WINNERS], rows[game, Row.SHIFT]
            _count_whole(dense, aside, counts, Column.WINNERS, winners)
            _count_whole(dense, aside, counts, Column.TURNS, rows[game, Row.TURNS])
            if plan.rotate:
                players = (winners >> shift) | ((winners & ((1 << shift) - 1)) << (seats - shift))
                _count_whole(dense, aside, counts, Column.WINNING_PLAYERS, players)
            if rows[game, Row.SCORED]:
                sums.scored[0] += 1
                for place in range(len(scores)):
                    scores[place] = reals[game, Row.RECORD + (place if place < seats else (place + shift) % seats)]
                    _count(dense, aside, counts, Column.SCORES + place, scores[place])
                _add_scores(scores, plan.pivot[Row.RECORD], sums.scores, sums.score_peaks)


def _count(dense: Rows, aside: Float64s, counts: Rows, column: int, value: float) -> None:
    if LOWEST <= value < LOWEST + DENSE and value == int(value):
        dense[column, int(value) - LOWEST] += 1
    else:
        aside[column, counts[column]] = value
        counts[column] += 1


def _count_whole(dense: Rows, aside: Float64s, counts: Rows, column: int, value: int) -> None:
    if value < LOWEST + DENSE:
        dense[column, value - LOWEST] += 1
    else:
        _count(dense, aside, counts, column, float(value))


def _add_scores(scores: Float64s, pivot: float, sums: Float64s, peaks: Float64s) -> None:
    for one in range(len(scores)):
        peaks[Peak.MOST, one] = _larger(peaks[Peak.MOST, one], scores[one])
        peaks[Peak.MINUS_LEAST, one] = _larger(peaks[Peak.MINUS_LEAST, one], -scores[one])
        sums[len(scores), one] += scores[one] - pivot
        for other in range(len(scores)):
            sums[one, other] += (scores[one] - pivot) * (scores[other] - pivot)


def _add_slots(rows: Rows, slot: int, plan: TallyPlan, sums: Float64s, peaks: Float64s) -> None:
    """Add some games to the sums of four slots, which stay in registers meanwhile."""
    slots = sums.shape[1]
    at, left = Row.RECORD + plan.seats + slot, slots - slot
    x, xx, xn = (
        lanes_at(sums, Sum.X, slot, left),
        lanes_at(sums, Sum.XX, slot, left),
        lanes_at(sums, Sum.XN, slot, left),
    )
    n, nn = lanes_at(sums, Sum.N, slot, left), lanes_at(sums, Sum.NN, slot, left)
    ever, tried = lanes_at(sums, Sum.EVER, slot, left), lanes_at(sums, Sum.TRIED, slot, left)
    most, minus_least = lanes_at(peaks, Peak.MOST, slot, left), lanes_at(peaks, Peak.MINUS_LEAST, slot, left)
    excess, pivot = lanes_at(peaks, Peak.EXCESS, slot, left), lanes_at(plan.pivot, 0, at, left)
    for game in range(len(rows)):
        value, notes = lanes_at(rows, game, at, left), counts_at(rows, game, at + slots, left)
        offset = value - pivot
        x, xx, xn, n, nn = x + offset, xx + offset * offset, xn + offset * notes, n + notes, nn + notes * notes
        ever = ever + flags_at(rows, game, at + 2 * slots, left, -1)
        tried = tried + flags_at(rows, game, at + slots, left, -1)
        most, minus_least = larger_lanes(most, value), larger_lanes(minus_least, in_each_lane(0.0) - value)
        excess = larger_lanes(excess, value - notes)
    for place, lanes in enumerate((x, xx, n, nn, xn, ever, tried)):  # in the order of Sum
        put_lanes(sums, place, slot, left, lanes)
    for place, lanes in enumerate((most, minus_least, excess)):
        put_lanes(peaks, place, slot, left, lanes)


def _larger(a: float, b: float) -> float:
    return a if a > b else b
