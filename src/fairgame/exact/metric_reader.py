"""Computes metrics from a Markov chain, for games that are played to their end or stopped at `max_turns`."""

import math

import numpy as np

from fairgame.arrays import Bools, Float64s
from fairgame.authoring.metrics import Metric
from fairgame.concurrency import cached_property, exclusively
from fairgame.errors import BeyondSolver
from fairgame.exact.distributions import MAX_WORK, TAIL, SumDistribution, end_mask
from fairgame.exact.gauss_seidel import EPSILON
from fairgame.exact.graph import EdgeLabels, Effect
from fairgame.exact.markov_chain import Approx, MarkovChain
from fairgame.stats.histograms import Histogram

ENDING_KINDS = ("win_seat", "win_player", "win", "draw")  # the probabilities of ways to end


def label_values(labels: EdgeLabels, metric: Metric) -> Float64s:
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


def ratio(numerator: Approx, denominator: Approx) -> Approx:
    """Return the ratio, or raise `BeyondSolver` if the denominator may be 0."""
    if (quotient := numerator.divided_by(denominator)) is None:
        raise BeyondSolver("What this figure describes happens too rarely to work it out exactly.")
    return quotient


class MetricReader:
    """Computes the metrics of games that are played to their end."""

    def __init__(self, chain: MarkovChain) -> None:
        self.chain = chain
        self.labels = chain.labels
        self.ends_game = chain.labels.flag(Effect.OVER)
        self._distributions: dict[tuple[str, int], SumDistribution] = {}

    def value(self, metric: Metric) -> Approx | None:
        """Return a metric, or None if it does not exist, like the mean length of games that never end."""
        if metric.kind == "unfinished":
            return self._unfinished()
        if metric.kind == "seat_gap":
            wins = [self._terminal_mean(self.labels.wins(seat)) for seat in range(self.labels.seats)]
            best, worst = max(wins), min(wins)
            return Approx(best.value - worst.value, best.error + worst.error if len(wins) > 1 else 0.0)
        by_label = label_values(self.labels, metric)
        if metric.kind in ENDING_KINDS:
            return self._terminal_mean(by_label)
        if metric.kind == "ever":
            return self._hit_chance(by_label != 0)
        if metric.kind == "rate":
            return self._rate(by_label, self.labels.counts(metric.index))
        if metric.kind == "per_game":
            return self._event_spread(metric, by_label) if metric.spread else self._total(by_label)
        if not self.ends_game.any():
            return None
        return self._turns(metric) if metric.kind == "turns" else self._score(metric, by_label)

    def distribution(self, metric: Metric) -> SumDistribution:
        """Return the distribution of turns, or of an event's sum. It is kept, and computed only as far as is asked."""
        key = metric.kind, metric.index
        with exclusively(self, key):
            if key not in self._distributions:
                final, by_label = self.chain.sccs.closed_nodes, label_values(self.labels, metric)
                counted = end_mask(self.chain) if metric.kind == "turns" else final
                self._distributions[key] = SumDistribution(self.chain, by_label, final, counted)
        return self._distributions[key]

    @property
    def _flows(self) -> Float64s:
        return self.chain.flows

    def _terminal_mean(self, by_label: Float64s) -> Approx:
        """Return the expectation of a number that only endings carry. It is exact if every game ends with the same."""
        endings = by_label[self.ends_game]
        if len(endings) and endings.min() == endings.max() and not (self.chain.locks_up or self.chain.was_cut):
            return Approx(float(endings[0]))
        value, error = self.chain.terminal_mean(by_label)
        return Approx(value, max(error, self.chain.mass_error) if self.chain.was_cut else error)

    def _total(self, by_label: Float64s) -> Approx | None:
        return self.chain.expected_total(by_label)

    def _hit_chance(self, marked: Bools) -> Approx:
        return self.chain.hit_chance(marked)

    def _unfinished(self) -> Approx:
        return self.chain.unfinished() if self.ends_game.any() or self.chain.was_cut else Approx(1.0)

    def _rate(self, sums: Float64s, counts: Float64s) -> Approx | None:
        total = self._total(sums)
        notes = self._total(counts)
        return ratio(total, notes) if total and notes and counts.any() else None

    def _given_finished(self, total: Approx) -> Approx:
        """Turn an expectation over all games into one over the finished games."""
        return ratio(total, self._terminal_mean(self.ends_game.astype(float)))

    def _score(self, metric: Metric, scores: Float64s) -> Approx | None:
        mean = self._given_finished(self._terminal_mean(scores))
        if metric.spread == "sd":
            squares = np.where(self.ends_game, (scores - mean.value) ** 2, 0.0)
            return _sqrt(self._given_finished(self._terminal_mean(squares)))
        if not metric.spread:
            return mean
        return _from_histogram(metric, Histogram.of(scores[self.ends_game], self._flows[self.ends_game]))

    @cached_property
    def _turn_moments(self) -> tuple[Approx, ...]:
        return tuple(map(self._given_finished, self.chain.raw_moments(self.labels.turns, finished_only=True)))

    def _turns(self, metric: Metric) -> Approx | None:
        if metric.spread in (None, "sd"):
            return _standard_deviation(*self._turn_moments) if metric.spread else self._turn_moments[0]
        return self._order_statistic(metric, self.labels.turns, self._terminal_mean(self.ends_game.astype(float)).value)

    def _event_spread(self, metric: Metric, sums: Float64s) -> Approx | None:
        """Return the standard deviation, an extreme or a quantile of an event's sum in a game."""
        if sums[self.chain.endless_labels].any():
            return None
        if metric.spread == "sd":
            return _standard_deviation(*self.chain.raw_moments(sums, finished_only=False))
        return self._order_statistic(metric, sums, 1.0)

    def _order_statistic(self, metric: Metric, by_label: Float64s, total_chance: float) -> Approx | None:
        """Return an extreme or a quantile of a sum, among games that together have `total_chance`."""
        if sign := _extreme_sign(metric):
            if self.chain.was_cut and metric.kind != "turns":
                raise BeyondSolver("A loop of chance in a step was cut short, so the least and most are unknown.")
            largest = self.chain.max_total(sign * by_label, finished_only=metric.kind == "turns")
            return Approx(sign * largest + 0.0) if math.isfinite(largest) else None  # adding 0.0 turns -0.0 into 0.0
        wanted = total_chance * (metric.quantile or 0)
        quantile = (
            self.distribution(metric).run(chance=wanted, tail=TAIL * total_chance).histogram().value_at_weight(wanted)
        )
        if quantile is None:
            raise BeyondSolver("This percentile lies too far out to work it out exactly.")
        return Approx(quantile)


class TruncatedReader(MetricReader):
    """Computes the metrics of games that are stopped after `max_turns`, as simulated games are."""

    def __init__(self, chain: MarkovChain, max_turns: int) -> None:
        super().__init__(chain)
        self.max_turns = max_turns
        self.error = chain.mass_error + TAIL + 8 * EPSILON * max_turns

    @cached_property
    def _lengths(self) -> SumDistribution:
        return self._run_to_limit(None)

    @cached_property
    def _flows(self) -> Float64s:
        return self.chain.flows_of(self._lengths.visits)

    def _run_to_limit(self, barred: Bools | None) -> SumDistribution:
        """Return the distribution of turns up to `max_turns`, without the games that take a `barred` label."""
        if len(self.chain.edges.target) * self.max_turns > MAX_WORK and self.chain.locks_up:
            raise BeyondSolver(f"Following every game for {self.max_turns:,} turns would take too long.")
        end = end_mask(self.chain)
        lengths = SumDistribution(self.chain, self.labels.turns, end, end, barred).run(below=self.max_turns)
        lengths.count_arrivals(self.max_turns)
        return lengths

    def _terminal_mean(self, by_label: Float64s) -> Approx:
        return Approx(math.fsum(self._flows * by_label), float(np.abs(by_label).max()) * self.error)

    def _total(self, by_label: Float64s) -> Approx:
        value, error = self._terminal_mean(by_label)
        return Approx(value, error * max(self.chain.steps_bound, float(self._flows.sum())))

    def _hit_chance(self, marked: Bools) -> Approx:
        return Approx(math.fsum(self.chain.flows_of(self._run_to_limit(marked).visits)[marked]), self.error)

    def _unfinished(self) -> Approx:
        return Approx(1 - self._lengths.counted_chance, self.error)

    def _turns(self, metric: Metric) -> Approx | None:
        lengths = self._lengths.histogram()
        if not lengths.total:
            return None
        if metric.spread not in (None, "sd"):
            return _from_histogram(metric, lengths)
        _, mean, variance, _, longest = lengths.moments()
        error = self.error / lengths.total
        return _sqrt(Approx(variance, error * longest**2)) if metric.spread else Approx(mean, error * longest)

    def _score(self, metric: Metric, scores: Float64s) -> Approx | None:
        return super()._score(metric, scores) if self._lengths.counted_chance else None

    def _event_spread(self, metric: Metric, sums: Float64s) -> Approx | None:
        raise BeyondSolver("The spread of an event in games that are stopped early is not worked out exactly.")


def _extreme_sign(metric: Metric) -> int:
    """Return -1 if the metric is a minimum, 1 if it is a maximum, and else 0."""
    if metric.spread == "min" or metric.quantile == 0:
        return -1
    if metric.spread == "max" or metric.quantile == 1:
        return 1
    return 0


def _from_histogram(metric: Metric, histogram: Histogram) -> Approx | None:
    """Return the extreme or the quantile that a metric asks for."""
    if sign := _extreme_sign(metric):
        return Approx(float(histogram.values[-1 if sign > 0 else 0]))
    quantile = histogram.value_at_weight(histogram.total * (metric.quantile or 0))
    return None if quantile is None else Approx(quantile)


def _standard_deviation(mean: Approx, square: Approx) -> Approx:
    """Return the standard deviation, given the mean and the mean square."""
    error = square.error + (2 * abs(mean.value) + mean.error) * mean.error + 4 * EPSILON * square.value
    return _sqrt(Approx(square.value - mean.value**2, error))


def _sqrt(variance: Approx) -> Approx:
    """Return the square root of a variance. One that is within its error of 0 gives 0."""
    root = math.sqrt(variance.value) if variance.value > variance.error else 0.0
    low, high = (math.sqrt(max(variance.value + side * variance.error, 0)) for side in (-1, 1))
    return Approx(root, max(high - root, root - low))
