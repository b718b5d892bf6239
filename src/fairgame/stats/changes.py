"""Decides whether metrics have changed, stayed the same, or need more games."""

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Literal, NamedTuple

from scipy import special

from fairgame.stats import intervals
from fairgame.stats.decisions import holm, standing
from fairgame.stats.intervals import USUAL, Estimate, Moments

POINT = 0.01  # the usual tolerance
RARE_PART, MEAN_PART = 10, 2  # at one point, a small share may move by a tenth and a mean by 2%
NOISE = 1e-9  # of a solver's arithmetic, which differs between machines
ROOT_NOISE = 1e-5  # what that becomes in the square root of a variance of 0
Kind = Literal["share", "chance", "gap", "mean", "rate", "percentile", "sd", "extreme", "lift"]
Verdict = Literal["changed", "same", "undecided"]
METHODS = {"share": intervals.bounded_mean, "chance": intervals.ratio, "rate": intervals.ratio, "mean": intervals.mean}
NO_SAMPLE = Moments(0, 0.0, 0.0, 0.0, 0.0)


@dataclass(frozen=True)
class Measure:
    """One metric on one side of a change. `sample` is what it is a mean or a spread of."""

    kind: Kind
    estimate: Estimate
    sample: Moments = NO_SAMPLE
    games: int = 0  # 0 for an exact value
    stopped: Estimate | None = None  # an exact value for games cut at max_turns, if it is known
    unique: bool = True  # false where it depends on which of several best strategies was found
    rounding: float = 0.0  # as a part of the value
    at: Callable[[float], Estimate] | None = field(default=None, compare=False)  # a spread's or a lift's interval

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
        if not self.exact and self.kind in METHODS:
            return METHODS[self.kind](self.sample, alpha)
        return self.at(alpha) if self.at else self.estimate


class Contrast(NamedTuple):
    """A metric before and after. `correlation` is given for paired games, and `parts` are the shares behind a gap."""

    key: str
    before: Measure | None
    after: Measure | None
    correlation: float | None = None
    parts: Sequence["Contrast"] = ()


@dataclass(frozen=True)
class Change:
    """After less before. `size` is that in tolerances, by which changes of different kinds can be ranked."""

    key: str
    before: Measure | None
    after: Measure | None
    difference: Estimate
    tolerance: float
    verdict: Verdict
    unit: float = 0.0  # the usual tolerance of the larger side

    @property
    def sides(self) -> list[Measure]:
        return [one for one in (self.before, self.after) if one]

    @property
    def size(self) -> float:
        return abs(self.difference.value or 0.0) / (self.unit or 1.0)

    @property
    def exact(self) -> bool:
        return all(one.exact for one in self.sides)

    @property
    def unique(self) -> bool:
        return all(one.unique for one in self.sides)

    @property
    def is_share(self) -> bool:
        return all(one.is_share for one in self.sides if one.value is not None)

    @property
    def unseen(self) -> bool:
        """Whether it is 0, or has no value, on both sides."""
        return not any(one.value for one in self.sides)

    @property
    def wants_games(self) -> bool:
        hopeless = self.exact or self.unseen or not self.unique or self.sides[0].kind == "extreme"
        return self.verdict == "undecided" and not hopeless


def doublings(first: int, most: int) -> list[int]:
    """Return the number of games at each look: `most`, and its halves down to about `first`."""
    sizes = [most]
    while sizes[0] // 2 >= max(first, 1):
        sizes.insert(0, sizes[0] // 2)
    return sizes


def settle(
    look: Callable[[int], Sequence[Contrast]],
    sizes: Sequence[int],
    alpha: float,
    point: float = POINT,
    worth: Callable[[Change, int], bool] = lambda change, games: True,
) -> list[Change]:
    """Look at ever more games while an undecided metric is `worth` more than those played. Looks share `alpha`."""
    for games in sizes:
        changes = judge(look(games), alpha, point, len(sizes))
        if not any(change.wants_games and worth(change, games) for change in changes):
            break
    return changes


def judge(contrasts: Sequence[Contrast], alpha: float, point: float = POINT, looks: int = 1) -> list[Change]:
    """Return the changes, largest first. Where nothing differs, any is called changed with chance `alpha / looks`.

    A change must be established by Holm's method, and its own interval must lie beyond the tolerance.
    """
    established = set(holm({one.key: partial(_differs, one) for one in contrasts}, alpha / looks))
    changes = [_change(one, one.key in established, point, USUAL / looks) for one in contrasts]
    return sorted(changes, key=lambda one: (one.verdict != "changed", not one.unique, -round(one.size, 6)))


def tolerance(measure: Measure, point: float = POINT) -> float:
    """Return how far a metric may move. All tolerances grow in step with `point`, which is that of a common share."""
    value = abs(measure.value or 0.0)
    if measure.is_share:
        return point if measure.kind in ("gap", "lift") else point * min(1.0, RARE_PART * value)
    return point * MEAN_PART * max(value, math.sqrt(measure.sample.variance))


def difference(contrast: Contrast, alpha: float) -> Estimate:
    """Return after less before, with an interval that misses with chance `alpha`."""
    _, before, after, correlation, parts = contrast
    if before is None or after is None:
        return Estimate()
    if before.kind == "lift":  # taken as unpaired, since no game has a lift of its own
        found = intervals.difference(after.interval(alpha), before.interval(alpha))
    elif before.kind not in METHODS or (before.exact and after.exact):
        found = _apart(_side(after, before, alpha / 2), _side(before, after, alpha / 2))
    elif correlation is None:
        found = intervals.difference(_side(after, before, alpha), _side(before, after, alpha))
    else:
        found = _paired(before, after, correlation, alpha)
    if parts and not (before.exact and after.exact):
        found = _within_parts(found, [difference(one, alpha / len(parts)) for one in parts])
    slack = sum(one.rounding * abs(one.value or 0.0) + NOISE * bool(one.rounding) for one in (before, after))
    value, low, high = _widened(found, slack)
    if before.kind in ("share", "chance"):  # which can move by the whole of it at most
        low, high = low and max(low, -1.0), high and min(high, 1.0)
    return Estimate(value, low, high)


def _change(contrast: Contrast, established: bool, point: float, alpha: float) -> Change:
    key, before, after = contrast[:3]
    if before is None or after is None:
        return Change(key, before, after, Estimate(), 0.0, "changed")
    found, allowed = difference(contrast, alpha), tolerance(before, point)
    exact = before.exact and after.exact
    verdict: Verdict = "undecided"
    if found.value is None:
        verdict = "changed" if established else "same" if exact else "undecided"
    elif exact or before.kind != "extreme":
        reach = allowed + NOISE * max(abs(before.value or 0.0), 1.0)
        slight = 1e-3 * allowed + ROOT_NOISE * max(abs(before.sample.mean), 1.0)
        if exact and found.high is not None and found.high - found.value <= slight:
            reach += found.high - found.value  # so near the end of the tolerance, rounding must not decide
            stands = "inside" if abs(found.value) <= reach else "outside"
        else:
            stands = standing(found, -reach, reach)
        verdict = "same" if stands == "inside" else "changed" if stands == "outside" and established else "undecided"
    return Change(key, before, after, found, allowed, verdict, max(tolerance(before), tolerance(after)))


def _differs(contrast: Contrast, alpha: float) -> bool:
    _, before, after = contrast[:3]
    if before is None or after is None or (before.kind == "extreme" and not (before.exact and after.exact)):
        return False
    found = difference(contrast, alpha)
    if found.value is not None:
        return standing(found, 0.0, 0.0) == "outside"
    if before.exact and after.exact:
        return (before.value is None) != (after.value is None)
    if before.exact or after.exact:  # games show what was proved not to exist
        solved, played = (before, after) if before.exact else (after, before)
        return solved.stopped == Estimate() and played.value is not None
    now, then = (intervals.share(one.sample.n, one.games, alpha) for one in (after, before))  # the games with a value
    return (before.value is None) != (after.value is None) and standing(
        intervals.difference(now, then), 0, 0
    ) == "outside"


def _side(own: Measure, other: Measure, alpha: float) -> Estimate:
    """Return one side's interval, with room for any large rare value that only the other side has met."""
    if own.exact:
        return own.estimate if other.exact else own.stopped or Estimate()
    n, mean, variance, _, _ = own.sample
    if own.kind not in ("mean", "rate", "sd") or n < 2:
        return own.interval(alpha)
    least, most = _range(one.sample for one in (own, other))
    if own.kind == "sd":
        value, low, high = own.interval(alpha)
        unseen = intervals.never_seen(n, alpha / 2) * max(most - mean, mean - least) ** 2
        return Estimate(value, low, None if high is None and variance else math.sqrt((high or 0.0) ** 2 + unseen))
    _, low, high = METHODS[own.kind](own.sample._replace(least=least, most=most), alpha)
    assert low is not None and high is not None
    half = float(-special.ndtri(alpha / 2)) * math.sqrt(other.sample.variance / n)
    return Estimate(mean, min(low, mean - half), max(high, mean + half))


def _paired(before: Measure, after: Measure, correlation: float, alpha: float) -> Estimate:
    value, low, high = found = intervals.difference(after.interval(alpha), before.interval(alpha), correlation)
    if value is None or low is None or high is None:
        return found
    least, most = _range(one.sample for one in (before, after))
    # Games that all went alike on both sides still leave room for a rare one that would not.
    unseen = intervals.never_seen(min(before.sample.n, after.sample.n), alpha / 2) * (most - least)
    return Estimate(value, value - math.hypot(value - low, unseen), value + math.hypot(high - value, unseen))


def _range(samples: Iterable[Moments]) -> tuple[float, float]:
    ends = [end for sample in samples if sample.n for end in (sample.least, sample.most)]
    return min(ends), max(ends)


def _apart(after: Estimate, before: Estimate) -> Estimate:
    def less(one: float | None, other: float | None) -> float | None:
        return None if one is None or other is None else one - other

    if after.value is None or before.value is None:
        return Estimate()
    return Estimate(after.value - before.value, less(after.low, before.high), less(after.high, before.low))


def _within_parts(gap: Estimate, parts: Sequence[Estimate]) -> Estimate:
    """A gap moves no further than the share that rose most and the one that fell most move apart."""
    value, low, high = gap
    if value is None or low is None or high is None or any(None in part for part in parts):
        return gap
    reach = max(part.high or 0.0 for part in parts) - min(part.low or 0.0 for part in parts)
    return Estimate(value, min(max(low, -reach), value), max(min(high, reach), value))


def _widened(estimate: Estimate, by: float) -> Estimate:
    value, low, high = estimate
    return Estimate(value, None if low is None else low - by, None if high is None else high + by)
