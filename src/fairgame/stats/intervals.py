"""Confidence intervals for shares, means, ratios and gaps that keep their coverage for rare events too."""

import itertools
import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import special

from fairgame.arrays import Float64s

DEFAULT_ALPHA = 0.05  # the default significance level, which gives 95% intervals
SMALL_SAMPLE = 200  # below this size, the intervals of a mean and a deviation allow for more of a tail than was seen
TINY_SAMPLE = 30  # below this size they can still fall well short of their level, and documents say so
MEAN_TAIL_FACTOR = 1.3  # fitted by simulation: see docs/statistics.md


class Estimate(NamedTuple):
    """A value and its confidence interval. None stands for a value that does not exist, or an unbounded side."""

    value: float | None = None
    low: float | None = None
    high: float | None = None

    def times(self, factor: float) -> "Estimate":
        """Return the estimate multiplied by a positive factor."""
        return Estimate(*(None if number is None else number * factor for number in self))


class Moments(NamedTuple):
    """A sample's size, mean, variance and range. `variance` is of one observation, without Bessel's correction."""

    n: float
    mean: float
    variance: float
    minimum: float
    maximum: float

    @staticmethod
    def of(values: Float64s, share: bool = False) -> "Moments":
        """Summarise some values. With `share`, the range is 0 to 1, whatever was observed."""
        if not len(values):
            return Moments(0, 0.0, 0.0, 0.0, 1.0)
        bounds = (0.0, 1.0) if share else (float(values.min()), float(values.max()))
        return Moments(len(values), float(values.mean()), float(values.var()), *bounds)


def share(hits: float, n: float, alpha: float = DEFAULT_ALPHA) -> Estimate:
    """Return a binomial proportion, with the exact Clopper-Pearson interval. The counts need not be integers."""
    if n <= 0:
        return Estimate()
    if min(hits, n - hits) > 1e9:  # the beta quantile loses accuracy here, and the normal approximation is as good
        half_width = -special.ndtri(alpha / 2) * math.sqrt(hits * (n - hits) / n**3)
        return Estimate(hits / n, float(hits / n - half_width), float(hits / n + half_width))
    low = special.betaincinv(hits, n - hits + 1, alpha / 2) if hits > 0 else 0.0
    high = special.betainccinv(hits + 1, n - hits, alpha / 2) if hits < n else 1.0
    return Estimate(hits / n, float(low), float(high))


def bounded_mean(sample: Moments, alpha: float = DEFAULT_ALPHA) -> Estimate:
    """Return the mean of values that are bounded by the sample's range, with the Korn-Graubard interval.

    That is the Clopper-Pearson interval at the effective sample size: the number of trials that would give the same
    variance. It is widened to allow for outcomes that are too rare to have been seen.
    """
    n, mean, variance, minimum, maximum = sample
    if n <= 0:
        return Estimate()
    unseen = -math.expm1(math.log(alpha / 2) / n)
    low, high = mean - (mean - minimum) * unseen, mean + (maximum - mean) * unseen
    max_variance = (mean - minimum) * (maximum - mean)
    if max_variance > 0 and variance > max_variance * 1e-12:
        effective_n = n * max_variance / variance
        _, below, above = share(effective_n * (mean - minimum) / (maximum - minimum), effective_n, alpha)
        assert below is not None and above is not None
        low, high = min(low, minimum + below * (maximum - minimum)), max(high, minimum + above * (maximum - minimum))
    return Estimate(mean, low, high)


def mean(sample: Moments, alpha: float = DEFAULT_ALPHA) -> Estimate:
    """Return the mean of values with no known bounds, with Student's t interval widened on the side of a long tail."""
    n, value, variance, minimum, maximum = sample
    if n < 2:
        return Estimate(value if n else None)
    if minimum == maximum:  # a constant sample: assume that an unseen value would differ by 1 at most
        lower_bound = minimum if minimum == 0 else minimum - 1
        return bounded_mean(Moments(n, value, variance, lower_bound, maximum + 1), alpha)
    _, low, high = bounded_mean(sample, alpha)
    assert low is not None and high is not None
    half_width = float(-special.stdtrit(n - 1, alpha / 2)) * math.sqrt(variance / (n - 1))
    shift = MEAN_TAIL_FACTOR * unseen_tail_weight(n, alpha) * tail_excess(sample)
    low = min(low, value - half_width) + min(shift, 0.0)
    high = max(high, value + half_width) + max(shift, 0.0)
    return Estimate(value, max(low, 0.0 if minimum >= 0 else -math.inf), high)


def tail_excess(sample: Moments) -> float:
    """Return how much further a sample reaches above its mean than below it. It is negative for a long lower tail."""
    return (sample.maximum - sample.mean) - (sample.mean - sample.minimum)


def unseen_tail_weight(n: float, alpha: float) -> float:
    """Return the weight to give the part of a long tail that a small sample has probably missed.

    It has the order z² / n of the skewness term in the Cornish-Fisher expansion, and fades to 0 at `SMALL_SAMPLE`.
    """
    return float(special.ndtri(alpha / 2)) ** 2 / n * max(1 - n / SMALL_SAMPLE, 0.0)


def ratio(sample: Moments, alpha: float = DEFAULT_ALPHA) -> Estimate:
    """Return a ratio of two sums over `n` independent units. `variance` is that of one unit, by the delta method."""
    if sample.n < 2:
        return bounded_mean(sample, alpha)
    widening = float(special.stdtrit(sample.n - 1, alpha / 2) / special.ndtri(alpha / 2)) ** 2
    return bounded_mean(sample._replace(variance=sample.variance * widening * sample.n / (sample.n - 1)), alpha)


def difference(first: Estimate, second: Estimate, correlation: float = 0.0) -> Estimate:
    """Return `first - second`, with Newcombe's interval (MOVER), which recovers each variance from its interval."""
    a, a_low, a_high = first
    b, b_low, b_high = second
    if a is None or b is None:
        return Estimate()
    if a_low is None or a_high is None or b_low is None or b_high is None:
        return Estimate(a - b)

    def margin(first_margin: float, second_margin: float) -> float:
        return math.sqrt(max(first_margin**2 + second_margin**2 - 2 * correlation * first_margin * second_margin, 0.0))

    return Estimate(a - b, a - b - margin(a - a_low, b_high - b), a - b + margin(a_high - a, b - b_low))


def largest_gap(
    n: float, means: Sequence[float], covariance: NDArray[np.float64], alpha: float = DEFAULT_ALPHA
) -> Estimate:
    """Return the largest share minus the smallest, from simultaneous (Bonferroni) intervals for all pairs."""
    if len(means) < 2:
        return Estimate(0.0, 0.0, 0.0)
    pair_alpha = alpha / math.comb(len(means), 2)
    shares = [bounded_mean(Moments(n, mean, covariance[i, i], 0.0, 1.0), pair_alpha) for i, mean in enumerate(means)]
    lows = [0.0]
    highs = []
    for i, j in itertools.permutations(range(len(means)), 2):
        scale = math.sqrt(covariance[i, i] * covariance[j, j])
        _, low, high = difference(shares[i], shares[j], min(covariance[i, j] / scale, 0.0) if scale > 0 else 0.0)
        lows.append(low or 0.0)
        highs.append(high or 0.0)
    return Estimate(max(means) - min(means), max(lows), min(max(highs), 1.0))


def unseen_event_bound(n: float, alpha: float = DEFAULT_ALPHA) -> float:
    """Return the upper bound on the probability of an event that `n` trials never showed: about 3 / `n` at 95%."""
    return -math.expm1(math.log(alpha) / n)


def over_replicates(estimates: Sequence[Estimate], alpha: float = DEFAULT_ALPHA) -> Estimate:
    """Return the mean of independent estimates whose true values differ, such as those of separately trained players.

    This is Student's interval from their spread. A few values may agree by luck, so it is never narrower than their
    own intervals, which are at the same `alpha`, allow.
    """
    if any(one.value is None for one in estimates):
        return Estimate()
    values, lows, highs = np.array(estimates, float).T
    count, value = len(values), float(values.mean())
    if np.isnan([lows, highs]).any():
        return Estimate(value)
    spread = float(special.stdtrit(count - 1, 1 - alpha / 2) * values.std(ddof=1)) / math.sqrt(count)
    below, above = (max(spread, float(np.linalg.norm(ends - values)) / count) for ends in (lows, highs))
    return Estimate(value, value - below, value + above)


def with_spread(whole: Moments, parts: Sequence[Moments]) -> Moments:
    """Return the moments of a sample whose `parts` have different true means, at its effective size.

    That is the size at which the usual 95% interval is as wide as Student's interval from the parts' means (Korn and
    Graubard's adjustment for few clusters), and never more than the true size.
    """
    means = np.array([part.mean for part in parts if part.n])
    if len(means) < 2 or not whole.variance or not np.ptp(means):
        return whole
    widening = float(special.stdtrit(len(means) - 1, DEFAULT_ALPHA / 2) / special.ndtri(DEFAULT_ALPHA / 2))
    squared_error = widening**2 * float(means.var(ddof=1)) / len(means)
    return whole._replace(n=min(whole.n, max(whole.variance / squared_error, 2.0)))
