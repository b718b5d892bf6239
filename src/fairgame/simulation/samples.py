"""Estimates each metric from a tally of games, with a confidence interval."""

from collections.abc import Callable, Sequence

import numpy as np
from numpy.typing import NDArray

from fairgame.arrays import Float64s
from fairgame.authoring.metrics import Metric
from fairgame.concurrency import cached_property
from fairgame.engine.runtime.game_loop import Row
from fairgame.simulation.role_sums import role_moments
from fairgame.simulation.tallies import Column, Peak, Sum, Tally
from fairgame.stats import intervals
from fairgame.stats.histograms import Histogram
from fairgame.stats.intervals import DEFAULT_ALPHA, Estimate, Moments


def win_shares(winners: NDArray[np.int64], seats: int) -> Float64s:
    """Return each seat's share of the win, in a row for each bit mask of winners."""
    won = (winners[:, None] >> np.arange(seats)) & 1
    return won / np.maximum(won.sum(axis=1, keepdims=True), 1)


class Sample:
    """The estimates from `n` simulated games. Lengths and scores are over the `finished` ones."""

    def __init__(self, tally: Tally) -> None:
        self.tally = tally
        self.n = tally.n
        self.seats = tally.plan.seats
        self.winners = tally.histogram(Column.WINNERS)
        self.lengths = tally.histogram(Column.TURNS)
        self.finished = self.winners.total
        self.scored = bool(tally.sums.scored[0])

    @property
    def parts(self) -> Sequence["Sample"]:
        """The sample of each separately trained player."""
        return (self,)

    def pooled(self, moments_of: Callable[["Sample"], Moments]) -> Moments:
        """Return some moments of this sample, with a size that allows for how its `parts` differ."""
        return moments_of(self)

    def estimate(self, metric: Metric, alpha: float = DEFAULT_ALPHA) -> Estimate:
        """Return a metric's estimate, with a confidence interval at level `1 - alpha`."""
        if metric.spread:
            return spread_estimate(metric, self.histogram(metric), self.moments(metric), alpha)
        if metric.kind == "lift":
            assert self.tally.lifts is not None
            return self.tally.lifts.estimate(metric.index, self._win_correlation, alpha)
        if metric.kind in ("win_role", "rate"):
            return intervals.ratio(self.moments(metric), alpha)
        if metric.kind == "seat_gap":
            means, covariance = self._win_moments(Column.WINNERS)
            return intervals.largest_gap(min(self._seat_sizes()), means.tolist(), covariance, alpha)
        method = intervals.bounded_mean if metric.is_share else intervals.mean
        return method(self.moments(metric), alpha)

    def moments(self, metric: Metric) -> Moments:
        """Return the sample moments of a metric that is a mean, a share or a rate."""
        return self.pooled(lambda sample: sample._moments(metric))

    def _moments(self, metric: Metric) -> Moments:
        sums = self.tally.sums.slots
        match metric.kind:
            case "win_seat" | "win_player":
                means, covariance = self._win_moments(
                    Column.WINNERS if metric.kind == "win_seat" else Column.WINNING_PLAYERS
                )
                return Moments(
                    self.n, float(means[metric.index]), float(covariance[metric.index, metric.index]), 0.0, 1.0
                )
            case "win" | "draw" | "unfinished":
                drawn = float(self.winners.weights[self.winners.values == 0].sum())
                counts = {"win": self.finished - drawn, "draw": drawn, "unfinished": self.n - self.finished}
                return self._proportion(counts[metric.kind])
            case "win_role":
                return role_moments(self.tally.sums.roles[metric.index])
            case "ever":
                return self._proportion(float(sums[Sum.EVER, metric.index]))
            case "turns":
                return self.lengths.moments()
            case "score" | "score_player":
                return self._weighted_score_moments(np.eye(self.tally.plan.score_count)[self._score_index(metric)])
        return self._slot_moments(metric.index, per_note=metric.kind == "rate")

    def moments_given_a_win(self, metric: Metric) -> Moments:
        """Return the moments of a seat's share of the games that somebody won."""
        return self.pooled(lambda sample: sample._moments_given_a_win(metric))

    def _moments_given_a_win(self, metric: Metric) -> Moments:
        n, mean, variance, _, _ = self._moments(metric)
        if not (won := self._moments(Metric("win", "win")).mean):
            return Moments(0, 0.0, 0.0, 0.0, 1.0)
        spread = max((variance + mean**2) / won - (mean / won) ** 2, 0.0)
        return Moments(n * won, min(mean / won, 1.0), spread, 0.0, 1.0)

    def weighted_score_moments(self, weights: Float64s) -> Moments:
        """Return the sample moments of a weighted sum of the scores, over finished games."""
        return self.pooled(lambda sample: sample._weighted_score_moments(weights))

    def _weighted_score_moments(self, weights: Float64s) -> Moments:
        if not self.finished:
            return Moments(0, 0.0, 0.0, 0.0, 0.0)
        means, covariance, least, most = self._score_moments
        ends = np.sort([weights * least, weights * most], axis=0).sum(axis=1)
        variance = max(float(weights @ covariance @ weights), 0.0)
        return Moments(self.finished, float(weights @ means), variance, float(ends[0]), float(ends[1]))

    def histogram(self, metric: Metric) -> Histogram:
        """Return the histogram of the turns, of a score, or of a watched slot."""
        plan = self.tally.plan
        if metric.kind == "turns":
            return self.lengths
        if metric.kind == "per_game":
            return self.tally.histogram(Column.SCORES + plan.score_count + plan.watched.tolist().index(metric.index))
        recorded = self.tally.histogram(Column.SCORES + self._score_index(metric))
        unscored = self.finished - recorded.total
        return (
            recorded.merged(Histogram.of(np.zeros(1), np.array([unscored])), may_round=False) if unscored else recorded
        )

    def _seat_sizes(self) -> list[float]:
        """Return the effective number of games behind each seat's share of the win."""
        return [self.moments(Metric(f"win.seat{seat + 1}", "win_seat", seat)).n for seat in range(self.seats)]

    def _score_index(self, metric: Metric) -> int:
        """Return a score's index in the tally, where those of the players follow those of the seats."""
        return self.seats + metric.index if metric.kind == "score_player" else metric.index

    def _proportion(self, hits: float) -> Moments:
        return Moments(self.n, hits / self.n, hits / self.n * (1 - hits / self.n), 0.0, 1.0)

    def _win_moments(self, column: int) -> tuple[Float64s, Float64s]:
        """Return the means and the covariance matrix of the shares of the win, by seat or by player."""
        winners = self.winners if column == Column.WINNERS else self.tally.histogram(column)
        shares = win_shares(winners.values.astype(np.int64), self.seats)
        weighted = shares * winners.weights[:, None]
        means = weighted.sum(axis=0) / self.n
        covariance = weighted.T @ shares / self.n - np.outer(means, means)
        np.fill_diagonal(covariance, np.maximum(covariance.diagonal(), 0))
        return means, covariance

    @cached_property
    def _win_correlation(self) -> float:
        """The mean correlation between two seats' shares of the win in one game."""
        covariance = self._win_moments(Column.WINNERS)[1]
        own = float(covariance.trace()) * (self.seats - 1)
        return float(covariance.sum() - covariance.trace()) / own if own > 0 else 0.0

    @cached_property
    def _score_moments(self) -> tuple[Float64s, Float64s, Float64s, Float64s]:
        """The means, covariance matrix, minima and maxima of the scores."""
        sums = self.tally.sums
        pivot = self.tally.plan.pivot[Row.RECORD]
        unscored = self.finished - sums.scored[0]  # each of these games has a score of 0 for all
        offsets = (sums.scores[-1] - unscored * pivot) / self.finished
        covariance = (sums.scores[:-1] + unscored * pivot**2) / self.finished - np.outer(offsets, offsets)
        peaks = np.maximum(sums.score_peaks, 0 if unscored else -np.inf)
        means = (sums.scores[-1] + sums.scored[0] * pivot) / self.finished
        return means, covariance, 0.0 - peaks[Peak.NEGATED_MIN], peaks[Peak.MAX]

    def _slot_moments(self, slot: int, per_note: bool) -> Moments:
        """Return the moments of a slot's total in a game or, `per_note`, of its rate as a ratio estimator."""
        x, xx, notes, nn, xn, _, tried = self.tally.sums.slots[:, slot].tolist()
        most, negated_min, excess = self.tally.sums.slot_peaks[:, slot].tolist()
        least = 0.0 - negated_min  # a plain minus would give -0.0
        pivot = float(self.tally.plan.pivot[Row.RECORD + self.seats + slot])
        total = x + self.n * pivot
        if not per_note:
            return Moments(self.n, total / self.n, max(xx / self.n - (x / self.n) ** 2, 0.0), least, most)
        if not notes:
            return Moments(0, 0.0, 0.0, 0.0, 0.0)
        rate = total / notes
        squares = xx + 2 * pivot * x + self.n * pivot**2 - 2 * rate * (xn + pivot * notes) + rate**2 * nn
        is_proportion = excess <= 0 <= least
        bounds = (0.0, 1.0) if is_proportion else (min(least, 0.0, 2 * rate), max(most, 1.0, 2 * rate))
        return Moments(tried, rate, max(squares, 0.0) / notes**2 * tried, *bounds)


def spread_estimate(metric: Metric, values: Histogram, sample: Moments, alpha: float) -> Estimate:
    """Return the standard deviation, a percentile, the minimum or the maximum of some values.

    The extremes come from `sample`, since the histogram may have rounded them.
    """
    if not values.total:
        return Estimate()
    if metric.spread == "sd":
        return values.standard_deviation(alpha)
    if metric.quantile not in (None, 0, 1):
        return values.quantile(metric.quantile or 0, alpha)
    least, most = sample.minimum, sample.maximum
    return Estimate(least, None, least) if metric.spread in ("min", "p0") else Estimate(most, most, None)
