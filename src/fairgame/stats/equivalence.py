"""Sequential equivalence tests: whether each metric has changed, stayed within its tolerance, or needs more games."""

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Literal, NamedTuple

from scipy import special

from fairgame.stats import intervals
from fairgame.stats.intervals import DEFAULT_ALPHA, Estimate, Moments
from fairgame.stats.verdicts import classify_interval, holm

DEFAULT_TOLERANCE = 0.01  # the default tolerance: one percentage point of a share
# The other tolerances are multiples of that one. At the default they come to these:
RARE_SHARE_FACTOR = 10  # a share below 10% may move by a tenth of itself
MEAN_FACTOR = 2  # a mean may move by 2% of itself, or of its standard deviation if that is larger
SOLVER_NOISE = 1e-9  # the rounding error of the solver's arithmetic, which differs between machines
SQRT_NOISE = 1e-5  # what that error becomes in a standard deviation that should be 0
Kind = Literal["share", "chance", "gap", "mean", "rate", "percentile", "sd", "extreme", "lift"]
Verdict = Literal["changed", "same", "undecided"]
# The interval of each kind of metric that can be computed from its moments alone.
INTERVAL_METHODS = {
    "share": intervals.bounded_mean,
    "chance": intervals.ratio,
    "rate": intervals.ratio,
    "mean": intervals.mean,
}
NO_SAMPLE = Moments(0, 0.0, 0.0, 0.0, 0.0)


@dataclass(frozen=True)
class Measure:
    """One metric, before or after a change. `sample` summarises the observations behind a mean or a spread."""

    kind: Kind
    estimate: Estimate
    sample: Moments = NO_SAMPLE
    games: int = 0  # 0 for an exact value
    stopped: Estimate | None = None  # an exact value for games cut at max_turns, if it is known
    unique: bool = True  # false where it depends on which of several best strategies was found
    rounding: float = 0.0  # the relative error that comes from storing the value rounded
    # The interval at a given alpha, for kinds with no entry in `INTERVAL_METHODS`, such as a percentile.
    interval_at: Callable[[float], Estimate] | None = field(default=None, compare=False)

    @property
    def exact(self) -> bool:
        return not self.games

    @property
    def value(self) -> float | None:
        return self.estimate.value

    @property
    def is_share(self) -> bool:
        return self.kind in ("share", "chance", "gap", "lift")

    def interval(self, alpha: float) -> Estimate:
        """Return the value with its confidence interval at level `1 - alpha`."""
        if not self.exact and self.kind in INTERVAL_METHODS:
            return INTERVAL_METHODS[self.kind](self.sample, alpha)
        return self.interval_at(alpha) if self.interval_at else self.estimate


class Contrast(NamedTuple):
    """A metric before and after a change. `correlation` is set for paired games; `parts` are a gap's shares.

    If it pools `replicates`, its difference is the mean of theirs.
    """

    key: str
    before: Measure | None
    after: Measure | None
    correlation: float | None = None
    parts: Sequence["Contrast"] = ()
    replicates: Sequence["Contrast"] = ()


@dataclass(frozen=True)
class Change:
    """The verdict on one metric. `difference` is after minus before."""

    key: str
    before: Measure | None
    after: Measure | None
    difference: Estimate
    tolerance: float
    verdict: Verdict
    unit: float = 0.0  # the default tolerance, of whichever side has the larger one

    @property
    def sides(self) -> list[Measure]:
        """The measures that exist: before, after, or both."""
        return [side for side in (self.before, self.after) if side]

    @property
    def size(self) -> float:
        """The difference in units of the default tolerance, so that changes of different kinds can be ranked."""
        return abs(self.difference.value or 0.0) / (self.unit or 1.0)

    @property
    def exact(self) -> bool:
        return all(side.exact for side in self.sides)

    @property
    def unique(self) -> bool:
        return all(side.unique for side in self.sides)

    @property
    def is_share(self) -> bool:
        return all(side.is_share for side in self.sides if side.value is not None)

    @property
    def unseen(self) -> bool:
        """Whether the metric is 0, or has no value, on both sides."""
        return not any(side.value for side in self.sides)

    @property
    def wants_games(self) -> bool:
        """Whether the verdict is undecided, and more games could decide it."""
        hopeless = self.exact or self.unseen or not self.unique or self.sides[0].kind == "extreme"
        return self.verdict == "undecided" and not hopeless


def look_sizes(min_games: int, max_games: int) -> list[int]:
    """Return the number of games at each interim look, doubling from at least `min_games` up to `max_games`."""
    sizes = [max_games]
    while sizes[0] // 2 >= max(min_games, 1):
        sizes.insert(0, sizes[0] // 2)
    return sizes


def sequential_test(
    look: Callable[[int], Sequence[Contrast]],
    sizes: Sequence[int],
    alpha: float,
    point: float = DEFAULT_TOLERANCE,
    worth: Callable[[Change, int], bool] = lambda change, games: True,
) -> list[Change]:
    """Run a group-sequential test, and return the changes at the last look.

    `look(games)` gives the contrasts at each of `sizes` in turn. It stops once no undecided metric is `worth` more
    games than those played. `alpha` is split evenly between the looks (Bonferroni).
    """
    for games in sizes:
        changes = judge_contrasts(look(games), alpha, point, len(sizes))
        if not any(change.wants_games and worth(change, games) for change in changes):
            break
    return changes


def judge_contrasts(
    contrasts: Sequence[Contrast], alpha: float, point: float = DEFAULT_TOLERANCE, looks: int = 1
) -> list[Change]:
    """Return the verdict on each contrast: those that changed first, and then by size.

    A metric has changed if it is significant by Holm's method and its own interval lies beyond the tolerance. If
    nothing differs, the chance that any is called changed is at most `alpha / looks`.
    """
    established = set(holm({item.key: partial(_differs, item) for item in contrasts}, alpha / looks))
    changes = [_judge_one(item, item.key in established, point, DEFAULT_ALPHA / looks) for item in contrasts]
    return sorted(changes, key=lambda item: (item.verdict != "changed", not item.unique, -round(item.size, 6)))


def tolerance(measure: Measure, point: float = DEFAULT_TOLERANCE) -> float:
    """Return how far a metric may move and still be the same. `point` is that for a share of 10% or more."""
    value = abs(measure.value or 0.0)
    if measure.is_share:
        return point if measure.kind in ("gap", "lift") else point * min(1.0, RARE_SHARE_FACTOR * value)
    return point * MEAN_FACTOR * max(value, math.sqrt(measure.sample.variance))


def difference(contrast: Contrast, alpha: float) -> Estimate:
    """Return after minus before, with a confidence interval at level `1 - alpha`."""
    _, before, after, correlation, parts, replicates = contrast
    if before is None or after is None:
        return Estimate()
    if replicates:
        estimate = intervals.over_replicates([difference(one, alpha) for one in replicates], alpha)
    elif before.kind == "lift":  # taken as unpaired, since no game has a lift of its own
        estimate = intervals.difference(after.interval(alpha), before.interval(alpha))
    elif before.kind not in INTERVAL_METHODS or (before.exact and after.exact):
        estimate = _subtract_intervals(
            _side_interval(after, before, alpha / 2), _side_interval(before, after, alpha / 2)
        )
    elif correlation is None:
        estimate = intervals.difference(_side_interval(after, before, alpha), _side_interval(before, after, alpha))
    else:
        estimate = _paired_difference(before, after, correlation, alpha)
    if parts and not (before.exact and after.exact):
        estimate = _bounded_by_parts(estimate, [difference(item, alpha / len(parts)) for item in parts])
    slack = sum(item.rounding * abs(item.value or 0.0) + SOLVER_NOISE for item in (before, after) if item.rounding)
    value, low, high = _widened(estimate, slack)
    if before.kind in ("share", "chance"):  # a probability can change by 1 at most
        low = None if low is None else max(low, -1.0)
        high = None if high is None else min(high, 1.0)
    return Estimate(value, low, high)


def _judge_one(contrast: Contrast, significant: bool, point: float, alpha: float) -> Change:
    """Return the verdict on one contrast. `significant` says whether Holm's method found any difference in it."""
    key, before, after = contrast[:3]
    if before is None or after is None:
        return Change(key, before, after, difference=Estimate(), tolerance=0.0, verdict="changed")
    delta = difference(contrast, alpha)
    allowed = tolerance(before, point)
    exact = before.exact and after.exact
    verdict: Verdict = "undecided"
    if delta.value is None:
        if significant:
            verdict = "changed"
        elif exact:
            verdict = "same"
    elif exact or before.kind != "extreme":
        margin = allowed + SOLVER_NOISE * max(abs(before.value or 0.0), 1.0)
        negligible = 1e-3 * allowed + SQRT_NOISE * max(abs(before.sample.mean), 1.0)
        if exact and delta.high is not None and delta.high - delta.value <= negligible:
            margin += delta.high - delta.value  # at the edge of the tolerance, rounding must not decide the verdict
            position = "inside" if abs(delta.value) <= margin else "outside"
        else:
            position = classify_interval(delta, -margin, margin)
        if position == "inside":
            verdict = "same"
        elif position == "outside" and significant:
            verdict = "changed"
    unit = max(tolerance(before), tolerance(after))
    return Change(key, before, after, difference=delta, tolerance=allowed, verdict=verdict, unit=unit)


def _differs(contrast: Contrast, alpha: float) -> bool:
    """Return whether the test of no difference rejects at level `alpha`."""
    _, before, after = contrast[:3]
    if before is None or after is None or (before.kind == "extreme" and not (before.exact and after.exact)):
        return False
    delta = difference(contrast, alpha)
    if delta.value is None and contrast.replicates:  # a rate that one trained player lacks may be only its habit
        return False
    if delta.value is not None:
        return classify_interval(delta, 0.0, 0.0) == "outside"
    if before.exact and after.exact:
        return (before.value is None) != (after.value is None)
    if before.exact or after.exact:  # it differs if simulation gives a value where the solver proved there is none
        solved, played = (before, after) if before.exact else (after, before)
        return solved.stopped == Estimate() and played.value is not None
    if (before.value is None) == (after.value is None):
        return False
    # Only one side has a value, so compare the shares of games that gave one.
    after_share, before_share = (intervals.share(side.sample.n, side.games, alpha) for side in (after, before))
    return classify_interval(intervals.difference(after_share, before_share), 0, 0) == "outside"


def _side_interval(own: Measure, other: Measure, alpha: float) -> Estimate:
    """Return one side's interval, widened for any large rare value that only the other side has seen."""
    if own.exact:
        return own.estimate if other.exact else own.stopped or Estimate()
    n, mean, variance, _, _ = own.sample
    if own.kind not in ("mean", "rate", "sd") or n < 2:
        return own.interval(alpha)
    minimum, maximum = _range(side.sample for side in (own, other))
    if own.kind == "sd":
        value, low, high = own.interval(alpha)
        unseen = intervals.unseen_event_bound(n, alpha / 2) * max(maximum - mean, mean - minimum) ** 2
        return Estimate(value, low, None if high is None and variance else math.sqrt((high or 0.0) ** 2 + unseen))
    _, low, high = INTERVAL_METHODS[own.kind](Moments(n, mean, variance, minimum, maximum), alpha)
    assert low is not None and high is not None
    half_width = float(-special.ndtri(alpha / 2)) * math.sqrt(other.sample.variance / n)
    return Estimate(mean, min(low, mean - half_width), max(high, mean + half_width))


def _paired_difference(before: Measure, after: Measure, correlation: float, alpha: float) -> Estimate:
    """Return the difference for games that were played on the same seeds."""
    value, low, high = estimate = intervals.difference(after.interval(alpha), before.interval(alpha), correlation)
    if value is None or low is None or high is None:
        return estimate
    minimum, maximum = _range(side.sample for side in (before, after))
    # Even if every pair of games agreed, leave room for a rare pair that would not.
    unseen = intervals.unseen_event_bound(min(before.sample.n, after.sample.n), alpha / 2) * (maximum - minimum)
    return Estimate(value, value - math.hypot(value - low, unseen), value + math.hypot(high - value, unseen))


def _range(samples: Iterable[Moments]) -> tuple[float, float]:
    """Return the minimum and the maximum over some samples."""
    ends = [end for sample in samples if sample.n for end in (sample.minimum, sample.maximum)]
    return min(ends), max(ends)


def _subtract_intervals(after: Estimate, before: Estimate) -> Estimate:
    """Subtract two intervals by interval arithmetic, which is conservative whatever their correlation."""

    def minus(first: float | None, second: float | None) -> float | None:
        return None if first is None or second is None else first - second

    if after.value is None or before.value is None:
        return Estimate()
    return Estimate(after.value - before.value, minus(after.low, before.high), minus(after.high, before.low))


def _bounded_by_parts(gap: Estimate, parts: Sequence[Estimate]) -> Estimate:
    """Narrow the interval for a change in a gap, which cannot exceed the spread of the changes in its shares."""
    value, low, high = gap
    if value is None or low is None or high is None or any(None in part for part in parts):
        return gap
    bound = max(part.high or 0.0 for part in parts) - min(part.low or 0.0 for part in parts)
    return Estimate(value, min(max(low, -bound), value), max(min(high, bound), value))


def _widened(estimate: Estimate, by: float) -> Estimate:
    value, low, high = estimate
    return Estimate(value, None if low is None else low - by, None if high is None else high + by)
