"""All that is known about one match: games that were played and, if it was within reach, its solution."""

import copy
import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import TypeVar

from fairgame.authoring.metrics import Metric
from fairgame.errors import BeyondSolver
from fairgame.exact.solution import Solution
from fairgame.simulation.runs import Run, sampled
from fairgame.simulation.samples import Sample
from fairgame.simulation.tallies import Sum
from fairgame.stats.decisions import Standing, standing
from fairgame.stats.intervals import USUAL, Estimate

T = TypeVar("T")
PASS = 0.1  # the work of one pass over a solved game, as a part of the work of exploring it
SLACK = 1e-9  # an exact value this near to a limit is on it


@dataclass(frozen=True)
class Reading:
    """The best estimate of a metric: exact if it can be, and else simulated."""

    metric: Metric
    estimate: Estimate
    exact: bool

    @property
    def value(self) -> float:
        """The value, or 0 if there is none."""
        return self.estimate.value or 0.0

    def standing(self, least: float | None, most: float | None) -> Standing:
        """Say whether the metric lies in a range. An exact value on an end of it is inside."""
        return exact_standing(self.estimate, least, most) if self.exact else standing(self.estimate, least, most)


def exact_standing(estimate: Estimate, least: float | None, most: float | None) -> Standing:
    """Say whether a solved value lies in a range, where rounding must not decide."""
    value, low, high = estimate
    if value is not None and low is not None and high is not None and high - low <= 2 * SLACK * max(abs(value), 1):
        slack = high - low + SLACK * abs(value)
        ends = (None if least is None else least - slack), (None if most is None else most + slack)
        return standing(Estimate(value, value, value), *ends)
    return standing(estimate, least, most)


class Evidence:
    """A sample of a match and perhaps its solution. `work` is for exact values that each need a pass."""

    def __init__(
        self, run: Run, solution: Solution | None = None, wanted: Sequence[Metric] = (), work: float = math.inf
    ) -> None:
        self.run, self.match, self.solution = run, run.match, solution
        self.sample = sampled(run, wanted)
        self.scored = self.sample.scored or bool(solution and solution.scored)
        self.usual = self.match.catalogue.usual(self.scored)
        self._watching = dict.fromkeys(self.sample.tally.plan.watched.tolist(), self.sample)
        self._lifted = self.sample if self.sample.tally.lifts else None
        self._exact: dict[str, Estimate | None] = {}
        labelled = [one for one in self.usual if one.kind == "ever" and "[" in one.key and one not in wanted]
        if solution and len(labelled) * solution.work * PASS > work:
            self._exact = {metric.key: None for metric in labelled}

    def grow(self, games: int) -> None:
        """Play on until there are that many games."""
        if games > self.run.n:
            tally = copy.deepcopy(self.sample.tally)  # whoever holds the smaller sample may still read it
            watched = [Metric("", "per_game", slot, "sd") for slot in tally.plan.watched.tolist()]
            watched += [Metric("", "lift")] * bool(tally.lifts)
            more = self.run._replace(first=self.run.first + self.run.n, n=games - self.run.n)
            tally.merge(sampled(more, watched).tally)
            self.take(Sample(tally))

    def take(self, sample: Sample) -> None:
        """Use another number of games of the same run."""
        self.sample, self.run = sample, self.run._replace(n=sample.n)
        self.scored = self.scored or sample.scored
        self.usual = self.match.catalogue.usual(self.scored)
        self._watching = dict.fromkeys(sample.tally.plan.watched.tolist(), sample)
        self._lifted = sample if sample.tally.lifts else None

    def metric(self, key: Metric | str) -> Metric:
        return self.match.catalogue.find(key) if isinstance(key, str) else key

    def simulated(self, key: Metric | str, alpha: float = USUAL) -> Estimate:
        """Return a metric from the games that were played."""
        metric = self.metric(key)
        if metric.kind.startswith("score") and not self.scored:
            return Estimate()
        if metric.kind == "lift":  # it costs extra, so unless it was wanted the same games are played again
            self._lifted = self._lifted or sampled(self.run, [metric])
            return self._lifted.estimate(metric, alpha)
        if metric.kind != "per_game" or not metric.spread:
            return self.sample.estimate(metric, alpha)
        if metric.index not in self._watching:  # its spread was not counted, so the same games are played again
            self._watching[metric.index] = sampled(self.run, [metric])
        return self._watching[metric.index].estimate(metric, alpha)

    def exact(self, key: Metric | str) -> Estimate | None:
        """Return a metric from the solution, or None if that is out of reach."""
        metric = self.metric(key)
        if metric.key not in self._exact:
            unscored = metric.kind.startswith("score") and not self.scored
            self._exact[metric.key] = self.solved(
                lambda solution: Estimate() if unscored else solution.estimate(metric)
            )
        return self._exact[metric.key]

    def solved(self, ask: Callable[[Solution], T]) -> T | None:
        """Ask the solution something. Return None if there is none, or if this question is beyond it."""
        try:
            return ask(self.solution) if self.solution else None
        except BeyondSolver:
            return None

    def reading(self, key: Metric | str, alpha: float = USUAL) -> Reading:
        """Return the best estimate of a metric."""
        metric = self.metric(key)
        if (exact := self.exact(metric)) is None:
            return Reading(metric, self.simulated(metric, alpha), exact=False)
        return Reading(metric, exact, exact=True)

    def fraction(self, key: Metric | str) -> Fraction | None:
        """Return a metric as a fraction, if rational arithmetic gives one."""
        return self.solved(lambda solution: solution.fraction(self.metric(key))) if self.exact(key) else None

    def is_a_try(self, slot: int) -> bool:
        """Say whether a slot's notes look like hits and misses, so that its rate is a chance."""
        n, rate, _, least, most = self.sample.moments(self.metric(f"{self.match.catalogue.slots[slot].key}.rate"))
        total, notes = self.sample.tally.sums.slots[[Sum.X, Sum.N], slot].tolist()
        whole = next(index for index in range(slot, -1, -1) if self.match.catalogue.slots[index].label is None)
        if whole != slot and (not notes or rate == 1):
            return self.is_a_try(whole)
        return n > 0 and (least, most) == (0, 1) and rate < 1 and total == round(total)

    def seen(self, key: Metric | str) -> bool:
        """Say whether a simulated game counted toward a share."""
        return self.sample.moments(self.metric(key)).mean > 0

    def impossible(self, key: Metric | str) -> bool:
        """Say whether it is proved that no game counts toward a share."""
        return not self.seen(key) and bool(self.solved(lambda solution: solution.impossible(self.metric(key))))

    def happens(self, key: Metric | str) -> bool:
        """Say whether some game is known to count toward a share."""
        if self.seen(key) or self.impossible(key):
            return self.seen(key)
        metric = self.metric(key)
        exact = self.exact(metric) or (metric.kind == "ever" and self.exact(metric.key[: -len("ever")] + "per_game"))
        if exact and metric.kind == "unfinished":  # it is what the endings leave over, so rounding gives it a value
            return (exact.low or 0) > 0
        return bool(exact and exact.value)
