"""Intervals that keep their promise at the edges too: for shares, means, ratios and gaps."""

import itertools
import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import special

from fairgame.arrays import Float64s

USUAL = 0.05  # the chance that an interval misses


class Estimate(NamedTuple):
    """A value and its interval. None stands for a number that does not exist, or a side with no bound."""

    value: float | None = None
    low: float | None = None
    high: float | None = None

    def times(self, factor: float) -> "Estimate":
        """Return this in other units. The factor is above 0."""
        return Estimate(*(None if one is None else one * factor for one in self))


class Moments(NamedTuple):
    """A sample in brief. `variance` is that of one observation, without Bessel's correction."""

    n: float
    mean: float
    variance: float
    least: float
    most: float

    @staticmethod
    def of(values: Float64s, share: bool = False) -> "Moments":
        """Sum up some values. A share lies between 0 and 1, whatever was seen."""
        if not len(values):
            return Moments(0, 0.0, 0.0, 0.0, 1.0)
        ends = (0.0, 1.0) if share else (float(values.min()), float(values.max()))
        return Moments(len(values), float(values.mean()), float(values.var()), *ends)


def share(hits: float, n: float, alpha: float = USUAL) -> Estimate:
    """Clopper and Pearson's exact interval. The counts need not be whole."""
    if n <= 0:
        return Estimate()
    if min(hits, n - hits) > 1e9:  # the beta quantile loses accuracy, and the normal one has long been as good
        half = -special.ndtri(alpha / 2) * math.sqrt(hits * (n - hits) / n**3)
        return Estimate(hits / n, float(hits / n - half), float(hits / n + half))
    low = special.betaincinv(hits, n - hits + 1, alpha / 2) if hits > 0 else 0.0
    high = special.betainccinv(hits + 1, n - hits, alpha / 2) if hits < n else 1.0
    return Estimate(hits / n, float(low), float(high))


def bounded_mean(sample: Moments, alpha: float = USUAL) -> Estimate:
    """The mean of values that lie between `least` and `most`.

    This is Korn and Graubard's interval: the exact one for a share, at the number of trials that would give the same
    variance. It also leaves room for outcomes that are too rare to have been seen.
    """
    n, mean, variance, least, most = sample
    if n <= 0:
        return Estimate()
    unseen = -math.expm1(math.log(alpha / 2) / n)
    low, high = mean - (mean - least) * unseen, mean + (most - mean) * unseen
    spread = (mean - least) * (most - mean)
    if spread > 0 and variance > spread * 1e-12:
        trials = n * spread / variance
        _, below, above = share(trials * (mean - least) / (most - least), trials, alpha)
        assert below is not None and above is not None
        low, high = min(low, least + below * (most - least)), max(high, least + above * (most - least))
    return Estimate(mean, low, high)


def mean(sample: Moments, alpha: float = USUAL) -> Estimate:
    """The mean of values with no known bounds: Student's interval, widened on the side of a long tail."""
    n, value, variance, least, most = sample
    if n < 2:
        return Estimate(value if n else None)
    if least == most:  # a value that was never seen is taken to differ by 1 at most
        return bounded_mean(sample._replace(least=least - (least != 0), most=most + 1), alpha)
    _, low, high = bounded_mean(sample, alpha)
    assert low is not None and high is not None
    half = float(-special.stdtrit(n - 1, alpha / 2)) * math.sqrt(variance / (n - 1))
    return Estimate(value, max(min(low, value - half), 0.0 if least >= 0 else -math.inf), max(high, value + half))


def ratio(sample: Moments, alpha: float = USUAL) -> Estimate:
    """A ratio of two sums over `n` independent units. `variance` is that of one unit, by the delta method."""
    if sample.n < 2:
        return bounded_mean(sample, alpha)
    widening = float(special.stdtrit(sample.n - 1, alpha / 2) / special.ndtri(alpha / 2)) ** 2
    return bounded_mean(sample._replace(variance=sample.variance * widening * sample.n / (sample.n - 1)), alpha)


def difference(first: Estimate, second: Estimate, correlation: float = 0.0) -> Estimate:
    """The first less the second, by Newcombe's method of recovering each side's variance from its interval."""
    a, a_low, a_high = first
    b, b_low, b_high = second
    if a is None or b is None:
        return Estimate()
    if a_low is None or a_high is None or b_low is None or b_high is None:
        return Estimate(a - b)

    def reach(one: float, other: float) -> float:
        return math.sqrt(max(one**2 + other**2 - 2 * correlation * one * other, 0.0))

    return Estimate(a - b, a - b - reach(a - a_low, b_high - b), a - b + reach(a_high - a, b - b_low))


def largest_gap(n: float, means: Sequence[float], covariance: NDArray[np.float64], alpha: float = USUAL) -> Estimate:
    """The largest of some shares less the smallest, from intervals that hold for all ordered pairs at once."""
    if len(means) < 2:
        return Estimate(0.0, 0.0, 0.0)
    each = alpha / math.comb(len(means), 2)
    shares = [bounded_mean(Moments(n, mean, covariance[i, i], 0.0, 1.0), each) for i, mean in enumerate(means)]
    lows, highs = [0.0], []
    for i, j in itertools.permutations(range(len(means)), 2):
        scale = math.sqrt(covariance[i, i] * covariance[j, j])
        _, low, high = difference(shares[i], shares[j], min(covariance[i, j] / scale, 0.0) if scale > 0 else 0.0)
        lows.append(low or 0.0)
        highs.append(high or 0.0)
    return Estimate(max(means) - min(means), max(lows), min(max(highs), 1.0))


def never_seen(n: float, alpha: float = USUAL) -> float:
    """Return the chance below which something lies that `n` trials never showed: about 3 in `n`."""
    return -math.expm1(math.log(alpha) / n)
