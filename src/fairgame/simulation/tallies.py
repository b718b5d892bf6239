"""Sums rows of games into all that the metrics need. The size of a tally does not depend on the number of games."""

from collections.abc import Sequence
from enum import IntEnum
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from fairgame.native.kernels import Kernel
from fairgame.native.runtime.games import Row
from fairgame.simulation.dealers import Rows
from fairgame.simulation.lifts import Lifts
from fairgame.simulation.role_sums import RoleSum, add_roles
from fairgame.stats.histograms import Histogram

Reals = NDArray[np.float64]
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

    slots: Reals
    slot_peaks: Reals
    scores: Reals  # products of the scores less the pivot's, each with each, and in a last row the plain sums
    score_peaks: Reals
    scored: NDArray[np.int64]
    dense: NDArray[np.int64]
    roles: Reals  # a row for each role cell


class Plan(NamedTuple):
    """What to sum. Sums are taken round a pivot game, so that large values keep the digits of their variance."""

    seats: int
    rotate: int
    watched: NDArray[np.int64]  # the slots that get a histogram
    pivot: Reals  # a row
    label_counts: NDArray[np.int64]  # by role
    lifts: int

    @property
    def score_count(self) -> int:
        """A score for each seat, and under rotation one for each player after them."""
        return self.seats * (1 + self.rotate)


def plan_for(
    seats: int, rotate: bool, watched: Sequence[int], pivot: Rows, label_counts: Sequence[int] = (), lifts: bool = False
) -> Plan:
    counts = np.array(label_counts, np.int64)
    return Plan(seats, int(rotate), np.array(watched, np.int64), pivot.view(np.float64).copy(), counts, int(lifts))


class Tally:
    """The sums of some games. Tallies that are merged in the same order give the same bits."""

    def __init__(self, plan: Plan) -> None:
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
        aside = np.empty((len(self.histograms), len(rows)))
        counts = np.zeros(len(self.histograms), np.int64)
        _add(rows, rows.view(np.float64), self.plan, self.sums, aside, counts, np.empty(self.plan.score_count))
        self.n += len(rows)
        if len(self.sums.roles):
            add_roles(rows, self.plan.seats, self.plan.label_counts, self.sums.roles)
        if self.lifts:
            self.lifts.add(rows)
        for column in np.flatnonzero(counts).tolist():
            self._extend(column, Histogram.of(aside[column, : counts[column]]))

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
def _add(rows: Rows, reals: Reals, plan: Plan, sums: Sums, aside: Reals, counts: Rows, scores: Reals) -> None:
    seats, dense = plan.seats, sums.dense
    first_sum = Row.RECORD + seats
    for game in range(len(rows)):
        for place in range(len(plan.watched)):
            column = Column.SCORES + len(scores) + place
            _count(dense, aside, counts, column, reals[game, first_sum + plan.watched[place]])
        if rows[game, Row.FINISHED]:
            winners, shift = rows[game, Row.WINNERS], rows[game, Row.SHIFT]
            _count(dense, aside, counts, Column.WINNERS, float(winners))
            _count(dense, aside, counts, Column.TURNS, float(rows[game, Row.TURNS]))
            if plan.rotate:
                players = (winners >> shift) | ((winners & ((1 << shift) - 1)) << (seats - shift))
                _count(dense, aside, counts, Column.WINNING_PLAYERS, float(players))
            if rows[game, Row.SCORED]:
                sums.scored[0] += 1
                for place in range(len(scores)):
                    scores[place] = reals[game, Row.RECORD + (place if place < seats else (place + shift) % seats)]
                    _count(dense, aside, counts, Column.SCORES + place, scores[place])
                _add_scores(scores, plan.pivot[Row.RECORD], sums.scores, sums.score_peaks)
    for slot in range(sums.slots.shape[1]):
        _add_slot(rows, reals, first_sum + slot, plan.pivot[first_sum + slot], slot, sums.slots, sums.slot_peaks)


def _count(dense: Rows, aside: Reals, counts: Rows, column: int, value: float) -> None:
    if LOWEST <= value < LOWEST + DENSE and value == int(value):
        dense[column, int(value) - LOWEST] += 1
    else:
        aside[column, counts[column]] = value
        counts[column] += 1


def _add_scores(scores: Reals, pivot: float, sums: Reals, peaks: Reals) -> None:
    for one in range(len(scores)):
        peaks[Peak.MOST, one] = _larger(peaks[Peak.MOST, one], scores[one])
        peaks[Peak.MINUS_LEAST, one] = _larger(peaks[Peak.MINUS_LEAST, one], -scores[one])
        sums[len(scores), one] += scores[one] - pivot
        for other in range(len(scores)):
            sums[one, other] += (scores[one] - pivot) * (scores[other] - pivot)


def _add_slot(rows: Rows, reals: Reals, at: int, pivot: float, slot: int, sums: Reals, peaks: Reals) -> None:
    slots = sums.shape[1]
    x, xx, n, nn, xn = sums[Sum.X, slot], sums[Sum.XX, slot], sums[Sum.N, slot], sums[Sum.NN, slot], sums[Sum.XN, slot]
    most, minus_least, excess = peaks[Peak.MOST, slot], peaks[Peak.MINUS_LEAST, slot], peaks[Peak.EXCESS, slot]
    ever = tried = 0
    for game in range(len(rows)):
        value, notes = reals[game, at], reals[game, at + slots]
        x, xx, xn = x + (value - pivot), xx + (value - pivot) * (value - pivot), xn + (value - pivot) * notes
        n, nn = n + notes, nn + notes * notes
        ever, tried = ever + (rows[game, at + 2 * slots] != 0), tried + (notes > 0.0)
        most, minus_least, excess = _larger(most, value), _larger(minus_least, -value), _larger(excess, value - notes)
    sums[Sum.X, slot], sums[Sum.XX, slot], sums[Sum.N, slot], sums[Sum.NN, slot], sums[Sum.XN, slot] = x, xx, n, nn, xn
    peaks[Peak.MOST, slot], peaks[Peak.MINUS_LEAST, slot], peaks[Peak.EXCESS, slot] = most, minus_least, excess
    sums[Sum.EVER, slot] += ever
    sums[Sum.TRIED, slot] += tried


def _larger(a: float, b: float) -> float:
    return a if a > b else b
