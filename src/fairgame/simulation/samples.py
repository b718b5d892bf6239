"""The metrics of a tally of games, each with an interval."""

from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from fairgame.arrays import Float64s
from fairgame.authoring.metrics import Metric
from fairgame.engine.runtime.games import Row
from fairgame.simulation.role_sums import role_moments
from fairgame.simulation.tallies import Column, Peak, Sum, Tally
from fairgame.stats import intervals
from fairgame.stats.histograms import Histogram
from fairgame.stats.intervals import USUAL, Estimate, Moments


def win_shares(winners: NDArray[np.int64], seats: int) -> Float64s:
    """Return each seat's share of the win, in a row for each set of winners."""
    among = (winners[:, None] >> np.arange(seats)) & 1
    return among / np.maximum(among.sum(axis=1, keepdims=True), 1)


class Sample:
    """Games that were played."""

    def __init__(self, tally: Tally) -> None:
        self.tally, self.n, self.seats = tally, tally.n, tally.plan.seats
        self.winners = tally.histogram(Column.WINNERS)
        self.lengths = tally.histogram(Column.TURNS)
        self.finished = self.winners.total
        self.scored = bool(tally.sums.scored[0])

    def estimate(self, metric: Metric, alpha: float = USUAL) -> Estimate:
        """Return a metric, with an interval that misses it with chance `alpha`."""
        if metric.spread:
            return spread(metric, self.histogram(metric), self.moments(metric), alpha)
        if metric.kind == "lift":
            assert self.tally.lifts is not None
            return self.tally.lifts.estimate(metric.index, self._win_correlation, alpha)
        if metric.kind == "win_role":
            return intervals.ratio(self.moments(metric), alpha)
        if metric.kind == "seat_gap":
            means, covariance = self._wins(Column.WINNERS)
            return intervals.largest_gap(self.n, means.tolist(), covariance, alpha)
        method = (
            intervals.ratio if metric.kind == "rate" else intervals.bounded_mean if metric.is_share else intervals.mean
        )
        return method(self.moments(metric), alpha)

    def moments(self, metric: Metric) -> Moments:
        """Return the sample behind a metric that is a mean, a share or a rate."""
        sums = self.tally.sums.slots
        match metric.kind:
            case "win_seat" | "win_player":
                means, covariance = self._wins(Column.WINNERS if metric.kind == "win_seat" else Column.WINNING_PLAYERS)
                return Moments(
                    self.n, float(means[metric.index]), float(covariance[metric.index, metric.index]), 0.0, 1.0
                )
            case "win" | "draw" | "unfinished":
                drawn = float(self.winners.weights[self.winners.values == 0].sum())
                counts = {"win": self.finished - drawn, "draw": drawn, "unfinished": self.n - self.finished}
                return self._share(counts[metric.kind])
            case "win_role":
                return role_moments(self.tally.sums.roles[metric.index])
            case "ever":
                return self._share(float(sums[Sum.EVER, metric.index]))
            case "turns":
                return self.lengths.moments()
            case "score" | "score_player":
                return self.score_of(np.eye(self.tally.plan.score_count)[self._score_place(metric)])
        return self._noted(metric.index, per_note=metric.kind == "rate")

    def score_of(self, weights: Float64s) -> Moments:
        """Return the sample of a weighted sum of the scores of finished games."""
        if not self.finished:
            return Moments(0, 0.0, 0.0, 0.0, 0.0)
        means, covariance, least, most = self._scores
        ends = np.sort([weights * least, weights * most], axis=0).sum(axis=1)
        variance = max(float(weights @ covariance @ weights), 0.0)
        return Moments(self.finished, float(weights @ means), variance, float(ends[0]), float(ends[1]))

    def histogram(self, metric: Metric) -> Histogram:
        """Return the values of turns, of a score, or of a watched slot."""
        plan = self.tally.plan
        if metric.kind == "turns":
            return self.lengths
        if metric.kind == "per_game":
            return self.tally.histogram(Column.SCORES + plan.score_count + plan.watched.tolist().index(metric.index))
        recorded = self.tally.histogram(Column.SCORES + self._score_place(metric))
        unscored = self.finished - recorded.total
        return recorded.plus(Histogram.of(np.zeros(1), np.array([unscored])), may_round=False) if unscored else recorded

    def _score_place(self, metric: Metric) -> int:
        return metric.index + self.seats * (metric.kind == "score_player")

    def _share(self, hits: float) -> Moments:
        return Moments(self.n, hits / self.n, hits / self.n * (1 - hits / self.n), 0.0, 1.0)

    def _wins(self, column: int) -> tuple[Float64s, Float64s]:
        winners = self.winners if column == Column.WINNERS else self.tally.histogram(column)
        shares = win_shares(winners.values.astype(np.int64), self.seats)
        weighted = shares * winners.weights[:, None]
        means = weighted.sum(axis=0) / self.n
        covariance = weighted.T @ shares / self.n - np.outer(means, means)
        np.fill_diagonal(covariance, np.maximum(covariance.diagonal(), 0))
        return means, covariance

    @cached_property
    def _win_correlation(self) -> float:
        covariance = self._wins(Column.WINNERS)[1]
        own = float(covariance.trace()) * (self.seats - 1)
        return float(covariance.sum() - covariance.trace()) / own if own > 0 else 0.0

    @cached_property
    def _scores(self) -> tuple[Float64s, Float64s, Float64s, Float64s]:
        sums, pivot = self.tally.sums, self.tally.plan.pivot[Row.RECORD]
        unscored = self.finished - sums.scored[0]  # each of these games has a score of 0 for all
        offsets = (sums.scores[-1] - unscored * pivot) / self.finished
        covariance = (sums.scores[:-1] + unscored * pivot**2) / self.finished - np.outer(offsets, offsets)
        peaks = np.maximum(sums.score_peaks, 0 if unscored else -np.inf)
        means = (sums.scores[-1] + sums.scored[0] * pivot) / self.finished
        return means, covariance, 0.0 - peaks[Peak.MINUS_LEAST], peaks[Peak.MOST]

    def _noted(self, slot: int, per_note: bool) -> Moments:
        x, xx, notes, nn, xn, _, tried = self.tally.sums.slots[:, slot].tolist()
        most, minus_least, excess = self.tally.sums.slot_peaks[:, slot].tolist()
        pivot, least = float(self.tally.plan.pivot[Row.RECORD + self.seats + slot]), 0.0 - minus_least
        total = x + self.n * pivot
        if not per_note:
            return Moments(self.n, total / self.n, max(xx / self.n - (x / self.n) ** 2, 0.0), least, most)
        if not notes:
            return Moments(0, 0.0, 0.0, 0.0, 0.0)
        rate = total / notes
        squares = xx + 2 * pivot * x + self.n * pivot**2 - 2 * rate * (xn + pivot * notes) + rate**2 * nn
        bounds = (0.0, 1.0) if excess <= 0 <= least else (min(least, 0.0, 2 * rate), max(most, 1.0, 2 * rate))
        return Moments(tried, rate, max(squares, 0.0) / notes**2 * tried, *bounds)


def spread(metric: Metric, values: Histogram, sample: Moments, alpha: float) -> Estimate:
    """Return the deviation, a percentile or an extreme of some values. `sample` has their ends, unrounded."""
    if not values.total:
        return Estimate()
    if metric.spread == "sd":
        return values.deviation(alpha)
    if metric.quantile not in (None, 0, 1):
        return values.quantile(metric.quantile or 0, alpha)
    least, most = sample.least, sample.most
    return Estimate(least, None, least) if metric.spread in ("min", "p0") else Estimate(most, most, None)
