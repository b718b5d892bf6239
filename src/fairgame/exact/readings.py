"""Reads the metrics off a chain: for games played to their end, or stopped at `max_turns` as simulated ones are."""

import math
from functools import cached_property

import numpy as np

from fairgame.arrays import Bools, Float64s
from fairgame.authoring.metrics import Metric
from fairgame.errors import BeyondSolver
from fairgame.exact.distributions import MOST_PASSES, TAIL, Levels, only_end
from fairgame.exact.graph import EdgeLabels, Effect
from fairgame.exact.linear import ROUNDING
from fairgame.exact.markov_chain import Chain, Near
from fairgame.stats.histograms import Histogram

ENDINGS = ("win_seat", "win_player", "win", "draw")


def by_label(labels: EdgeLabels, metric: Metric) -> Float64s:
    """Return what each label adds to the sum that a metric is about."""
    match metric.kind:
        case "win_seat" | "win_player":
            return labels.wins(metric.index, metric.kind == "win_player")
        case "score" | "score_player":
            return labels.scores(metric.index, metric.kind == "score_player")
        case "win":
            return labels.flag(Effect.WINNERS).astype(float)
        case "draw":
            return (labels.flag(Effect.OVER) & ~labels.flag(Effect.WINNERS)).astype(float)
        case "turns":
            return labels.turns
        case "ever":
            return labels.hits(metric.index).astype(float)
    return labels.sums(metric.index)


def ratio(above: Near, below: Near) -> Near:
    if (found := above.over(below)) is None:
        raise BeyondSolver("What this figure describes happens too rarely to work it out exactly.")
    return found


class Reader:
    """The metrics of games that are played to their end. None is a value that does not exist."""

    def __init__(self, chain: Chain) -> None:
        self.chain, self.labels = chain, chain.labels
        self.over = chain.labels.flag(Effect.OVER)
        self._levels: dict[tuple[str, int], Levels] = {}

    def value(self, metric: Metric) -> Near | None:
        if metric.kind == "unfinished":
            return self._unfinished()
        if metric.kind == "seat_gap":
            wins = [self._at_end(self.labels.wins(seat)) for seat in range(self.labels.seats)]
            return Near(max(wins).value - min(wins).value, (max(wins).error + min(wins).error) * (len(wins) > 1))
        numbers = by_label(self.labels, metric)
        if metric.kind in ENDINGS:
            return self._at_end(numbers)
        if metric.kind == "ever":
            return self._ever(numbers != 0)
        if metric.kind == "rate":
            return self._rate(numbers, self.labels.counts(metric.index))
        if metric.kind == "per_game":
            return self._noted_spread(metric, numbers) if metric.spread else self._total(numbers)
        if not self.over.any():
            return None
        return self._turns(metric) if metric.kind == "turns" else self._score(metric, numbers)

    def levels(self, metric: Metric) -> Levels:
        """Return the distribution of turns, or of an event's sum, as far as it has been worked out."""
        if (metric.kind, metric.index) not in self._levels:
            chain = self.chain
            counted = only_end(chain) if metric.kind == "turns" else chain.parts.closed_nodes
            numbers = by_label(self.labels, metric)
            self._levels[metric.kind, metric.index] = Levels(chain, numbers, chain.parts.closed_nodes, counted)
        return self._levels[metric.kind, metric.index]

    @property
    def _flows(self) -> Float64s:
        return self.chain.flows

    def _at_end(self, numbers: Float64s) -> Near:
        endings = numbers[self.over]
        if len(endings) and endings.min() == endings.max() and not (self.chain.locks_up or self.chain.was_cut):
            return Near(float(endings[0]))
        value, error = self.chain.at_end(numbers)
        return Near(value, max(error, self.chain.doubt * self.chain.was_cut))

    def _total(self, numbers: Float64s) -> Near | None:
        return self.chain.total(numbers)

    def _ever(self, marked: Bools) -> Near:
        return self.chain.ever(marked)

    def _unfinished(self) -> Near:
        return self.chain.unfinished() if self.over.any() or self.chain.was_cut else Near(1.0)

    def _rate(self, sums: Float64s, counts: Float64s) -> Near | None:
        total, notes = self._total(sums), self._total(counts)
        return ratio(total, notes) if total and notes and counts.any() else None

    def _of_finished(self, total: Near) -> Near:
        return ratio(total, self._at_end(self.over.astype(float)))

    def _score(self, metric: Metric, scores: Float64s) -> Near | None:
        mean = self._of_finished(self._at_end(scores))
        if metric.spread == "sd":
            return _root(self._of_finished(self._at_end((scores - mean.value) ** 2 * self.over)))
        if not metric.spread:
            return mean
        return _of_histogram(metric, Histogram.of(scores[self.over], self._flows[self.over]))

    @cached_property
    def _turn_powers(self) -> tuple[Near, ...]:
        return tuple(map(self._of_finished, self.chain.powers(self.labels.turns, finished_only=True)))

    def _turns(self, metric: Metric) -> Near | None:
        if metric.spread in (None, "sd"):
            return _deviation(*self._turn_powers) if metric.spread else self._turn_powers[0]
        return self._order_statistic(metric, self.labels.turns, self._at_end(self.over.astype(float)).value)

    def _noted_spread(self, metric: Metric, sums: Float64s) -> Near | None:
        if sums[self.chain.endless_labels].any():
            return None
        if metric.spread == "sd":
            return _deviation(*self.chain.powers(sums, finished_only=False))
        return self._order_statistic(metric, sums, 1.0)

    def _order_statistic(self, metric: Metric, numbers: Float64s, whole: float) -> Near | None:
        if sign := _extreme_sign(metric):
            if self.chain.was_cut and metric.kind != "turns":
                raise BeyondSolver("A loop of chance in a step was cut short, so the least and most are unknown.")
            most = self.chain.extreme(sign * numbers, finished_only=metric.kind == "turns")
            return Near(sign * most + 0.0) if math.isfinite(most) else None
        wanted = whole * (metric.quantile or 0)
        found = self.levels(metric).run(chance=wanted, tail=TAIL * whole).histogram().at(wanted)
        if found is None:
            raise BeyondSolver("This percentile lies too far out to work it out exactly.")
        return Near(found)


class StoppedReader(Reader):
    """The metrics of games that are stopped after `max_turns`."""

    def __init__(self, chain: Chain, max_turns: int) -> None:
        super().__init__(chain)
        self.max_turns = max_turns
        self.error = chain.doubt + TAIL + 8 * ROUNDING * max_turns

    @cached_property
    def _played(self) -> Levels:
        return self._stopped(None)

    @cached_property
    def _flows(self) -> Float64s:
        return self.chain.flows_of(self._played.visits)

    def _stopped(self, barred: Bools | None) -> Levels:
        if len(self.chain.edges.target) * self.max_turns > MOST_PASSES and self.chain.locks_up:
            raise BeyondSolver(f"Following every game for {self.max_turns:,} turns would take too long.")
        end = only_end(self.chain)
        levels = Levels(self.chain, self.labels.turns, end, end, barred).run(below=self.max_turns)
        levels.settled_at(self.max_turns)
        return levels

    def _at_end(self, numbers: Float64s) -> Near:
        return Near(math.fsum(self._flows * numbers), float(np.abs(numbers).max()) * self.error)

    def _total(self, numbers: Float64s) -> Near:
        value, error = self._at_end(numbers)
        return Near(value, error * max(self.chain.horizon, float(self._flows.sum())))

    def _ever(self, marked: Bools) -> Near:
        return Near(math.fsum(self.chain.flows_of(self._stopped(marked).visits)[marked]), self.error)

    def _unfinished(self) -> Near:
        return Near(1 - self._played.reached, self.error)

    def _turns(self, metric: Metric) -> Near | None:
        lengths = self._played.histogram()
        if not lengths.total:
            return None
        if metric.spread not in (None, "sd"):
            return _of_histogram(metric, lengths)
        _, mean, variance, _, longest = lengths.moments()
        error = self.error / lengths.total
        return _root(Near(variance, error * longest**2)) if metric.spread else Near(mean, error * longest)

    def _score(self, metric: Metric, scores: Float64s) -> Near | None:
        return super()._score(metric, scores) if self._played.reached else None

    def _noted_spread(self, metric: Metric, sums: Float64s) -> Near | None:
        raise BeyondSolver("The spread of an event in games that are stopped early is not worked out exactly.")


def _extreme_sign(metric: Metric) -> int:
    return -1 if metric.spread == "min" or metric.quantile == 0 else int(metric.spread == "max" or metric.quantile == 1)


def _of_histogram(metric: Metric, histogram: Histogram) -> Near | None:
    if sign := _extreme_sign(metric):
        return Near(float(histogram.values[-1 if sign > 0 else 0]))
    found = histogram.at(histogram.total * (metric.quantile or 0))
    return None if found is None else Near(found)


def _deviation(mean: Near, square: Near) -> Near:
    error = square.error + (2 * abs(mean.value) + mean.error) * mean.error + 4 * ROUNDING * square.value
    return _root(Near(square.value - mean.value**2, error))


def _root(variance: Near) -> Near:
    root = math.sqrt(variance.value) if variance.value > variance.error else 0.0
    low, high = (math.sqrt(max(variance.value + side * variance.error, 0)) for side in (-1, 1))
    return Near(root, max(high - root, root - low))
