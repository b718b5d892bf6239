"""`Evidence`: the simulated games of one match and, if the solver could reach it, its exact solution."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import TypeVar

from fairgame.authoring.metrics import Metric
from fairgame.errors import BeyondSolver
from fairgame.exact.solution import Solution
from fairgame.players.match import Match
from fairgame.simulation.runs import Run
from fairgame.simulation.samples import Sample
from fairgame.simulation.tallies import Sum
from fairgame.stats.intervals import DEFAULT_ALPHA, Estimate
from fairgame.stats.verdicts import IntervalStatus, classify_interval

T = TypeVar("T")
PASS_COST_RATIO = 0.1  # the cost of one pass over a solved game, relative to the cost of exploring it
ROUNDING_TOLERANCE = 1e-9  # the relative distance within which an exact value counts as equal to a limit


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

    def standing(self, least: float | None, most: float | None) -> IntervalStatus:
        """Classify the metric as inside a range, outside it or undecided. An exact value on a limit is inside."""
        if self.exact:
            return classify_exact(self.estimate, least, most)
        return classify_interval(self.estimate, least, most)


def classify_exact(estimate: Estimate, least: float | None, most: float | None) -> IntervalStatus:
    """Classify a solved value against a range, allowing for rounding error at the limits."""
    value, low, high = estimate
    if (
        value is not None
        and low is not None
        and high is not None
        and high - low <= 2 * ROUNDING_TOLERANCE * max(abs(value), 1)
    ):
        slack = high - low + ROUNDING_TOLERANCE * abs(value)
        ends = (None if least is None else least - slack), (None if most is None else most + slack)
        return classify_interval(Estimate(value, value, value), *ends)
    return classify_interval(estimate, least, most)


@dataclass(frozen=True)
class Plan:
    """What the evaluator decided for a match: the games to play, any solution, and the seconds spent `solving`."""

    run: Run
    solution: Solution | None
    solving: float


class Evidence:
    """The games that were played of a match, and perhaps its solution. Reading it starts no games.

    `wanted` are the metrics that it was gathered for. Other exact values that each need a pass over the solution
    are given only if all of them together fit in `reading_work`.
    """

    def __init__(
        self,
        run: Run,
        sample: Sample,
        solution: Solution | None = None,
        wanted: Sequence[Metric] = (),
        reading_work: float = math.inf,
    ) -> None:
        self.run = run
        self.match = run.match
        self.sample = sample
        self.solution = solution
        self.wanted = tuple(wanted)
        self.alpha = DEFAULT_ALPHA  # the error rate of its verdicts, which is less if it is one look of several
        self._reading_work = reading_work
        self.scored = sample.scored or bool(solution and solution.scored)
        self.default_metrics = self.match.catalogue.default_metrics(self.scored)
        self._exact: dict[str, Estimate | None] = {}
        labelled = [one for one in self.default_metrics if one.kind == "ever" and "[" in one.key and one not in wanted]
        if solution and len(labelled) * solution.work * PASS_COST_RATIO > reading_work:
            self._exact = {metric.key: None for metric in labelled}

    def with_sample(self, sample: Sample, wanted: Sequence[Metric] | None = None) -> "Evidence":
        """Return this evidence with another sample of the same run."""
        wanted = self.wanted if wanted is None else wanted
        evidence = Evidence(self.run._replace(n=sample.n), sample, self.solution, wanted, self._reading_work)
        evidence.alpha = self.alpha
        return evidence

    def as_one_player(self) -> "Evidence":
        """Return this evidence as it would be if one trained player had played all its games."""
        evidence = self.with_sample(Sample(self.sample.tally))
        evidence.run = evidence.run._replace(replicates=1)
        return evidence

    def counts(self, metric: Metric) -> bool:
        """Return whether the sample tallied what a metric needs. Lifts and spreads of events must be requested."""
        if metric.kind == "lift":
            return self.sample.tally.lifts is not None
        return metric.kind != "per_game" or not metric.spread or metric.index in self.sample.tally.plan.watched

    def metric(self, key: Metric | str) -> Metric:
        """Return the metric with a key. A `Metric` is returned as it is."""
        return self.match.catalogue.find(key) if isinstance(key, str) else key

    def simulated(self, key: Metric | str, alpha: float = DEFAULT_ALPHA) -> Estimate:
        """Return a metric from the games that were played."""
        metric = self.metric(key)
        assert self.counts(metric), f"{metric.key} was not among the metrics of the evaluation"
        if metric.kind.startswith("score") and not self.scored:
            return Estimate()
        return self.sample.estimate(metric, alpha)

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
        """Return `ask(solution)`, or None if there is no solution or `ask` raises `BeyondSolver`."""
        try:
            return ask(self.solution) if self.solution else None
        except BeyondSolver:
            return None

    def reading(self, key: Metric | str, alpha: float = DEFAULT_ALPHA) -> Reading:
        """Return the best estimate of a metric."""
        metric = self.metric(key)
        if (exact := self.exact(metric)) is None:
            return Reading(metric, self.simulated(metric, alpha), exact=False)
        return Reading(metric, exact, exact=True)

    def fraction(self, key: Metric | str) -> Fraction | None:
        """Return a metric as a fraction, if rational arithmetic gives one."""
        return self.solved(lambda solution: solution.fraction(self.metric(key))) if self.exact(key) else None

    def is_bernoulli(self, slot: int) -> bool:
        """Return whether an event slot records only successes and failures, so that its rate is a probability."""
        n, rate, _, least, most = self.sample.moments(self.metric(f"{self.match.catalogue.slots[slot].key}.rate"))
        total, notes = self.sample.tally.sums.slots[[Sum.X, Sum.N], slot].tolist()
        unlabelled = next(index for index in range(slot, -1, -1) if self.match.catalogue.slots[index].label is None)
        if unlabelled != slot and (not notes or rate == 1):
            return self.is_bernoulli(unlabelled)
        return n > 0 and (least, most) == (0, 1) and rate < 1 and total == round(total)

    def seen(self, key: Metric | str) -> bool:
        """Return whether the outcome that a share measures occurred in a simulated game."""
        return self.sample.moments(self.metric(key)).mean > 0

    def impossible(self, key: Metric | str) -> bool:
        """Return whether the solution proves that the outcome of a share never occurs."""
        return not self.seen(key) and bool(self.solved(lambda solution: solution.impossible(self.metric(key))))

    def happens(self, key: Metric | str) -> bool:
        """Return whether the outcome of a share is known to occur, from the games or from the solution."""
        if self.seen(key):
            return True
        if self.impossible(key):
            return False
        metric = self.metric(key)
        exact = self.exact(metric) or (
            metric.kind == "ever" and self.exact(metric.key.removesuffix("ever") + "per_game")
        )
        if exact and metric.kind == "unfinished":  # computed as a remainder, so rounding can make it nonzero
            return (exact.low or 0) > 0
        return bool(exact and exact.value)


def lift_request(match: Match) -> list[Metric]:
    """Return a metric that makes an evaluation count every lift, if the match has any."""
    return [metric for metric in match.catalogue.default_metrics(scored=False, lifts=True) if metric.kind == "lift"][:1]
