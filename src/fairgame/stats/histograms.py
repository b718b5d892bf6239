"""A weighted histogram of distinct values, with its moments, quantiles and standard deviation."""

import math
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray
from scipy import special

from fairgame.stats.intervals import DEFAULT_ALPHA, Estimate, Moments, tail_excess, unseen_tail_weight

MAX_DISTINCT_VALUES = 100_000  # with more than this, a histogram becomes coarse
COARSE_BITS = 14  # the bits of mantissa that a coarse histogram keeps
VARIANCE_TAIL_FACTOR = 6  # fitted by simulation: see docs/statistics.md


@dataclass(frozen=True)
class Histogram:
    """Distinct values in ascending order, each with a count or a probability.

    A `coarse` histogram rounds its values to COARSE_BITS significant bits, which bounds its size.
    """

    values: NDArray[np.float64] = field(default_factory=lambda: np.zeros(0))
    weights: NDArray[np.float64] = field(default_factory=lambda: np.zeros(0))
    coarse: bool = False

    @staticmethod
    def of(
        values: NDArray[np.float64], weights: NDArray[np.float64] | None = None, coarse: bool = False
    ) -> "Histogram":
        """Build a histogram from values that may repeat. Each counts once, unless it has a weight."""
        if coarse:
            mantissas, exponents = np.frexp(values)
            values = np.ldexp(np.round(mantissas * 2**COARSE_BITS), exponents - COARSE_BITS)
        distinct, bins = np.unique(values, return_inverse=True)
        return Histogram(distinct.astype(float), np.bincount(bins, weights, len(distinct)).astype(float), coarse)

    def merged(self, other: "Histogram", may_round: bool = True) -> "Histogram":
        """Merge two histograms. If `may_round`, a result with too many distinct values becomes coarse."""
        if not len(other.values):
            return self
        values, weights = np.concatenate([self.values, other.values]), np.concatenate([self.weights, other.weights])
        merged = Histogram.of(values, weights, self.coarse or other.coarse)
        if may_round and len(merged.values) > MAX_DISTINCT_VALUES:
            return Histogram.of(values, weights, coarse=True)
        return merged

    @property
    def total(self) -> float:
        return float(self.weights.sum())

    def moments(self) -> Moments:
        if not self.total:
            return Moments(0, 0.0, 0.0, 0.0, 0.0)
        mean = math.fsum(self.values * self.weights) / self.total
        variance = math.fsum((self.values - mean) ** 2 * self.weights) / self.total
        return Moments(self.total, mean, variance, float(self.values[0]), float(self.values[-1]))

    def value_at_weight(self, weight: float) -> float | None:
        """Return the smallest value whose cumulative weight reaches `weight`, or None if none does."""
        index = int(np.searchsorted(np.cumsum(self.weights), weight * (1 - 1e-12)))
        return float(self.values[index]) if index < len(self.values) else None

    def quantile(self, q: float, alpha: float = DEFAULT_ALPHA) -> Estimate:
        """Return a sample quantile, with the distribution-free interval between two order statistics."""
        n = round(self.total)
        if not n:
            return Estimate()
        low_rank = _binomial_quantile(alpha / 2, n, q)
        high_rank = _binomial_quantile(1 - alpha / 2, n, q) + 1
        low = self.value_at_weight(low_rank) if low_rank >= 1 else None
        high = self.value_at_weight(high_rank) if high_rank <= n else None
        slack = 2.0**-COARSE_BITS if self.coarse else 0.0
        return Estimate(self.value_at_weight(q * n), low and low - abs(low) * slack, high and high + abs(high) * slack)

    def standard_deviation(self, alpha: float = DEFAULT_ALPHA) -> Estimate:
        """Return the sample standard deviation, with Bonett's interval, raised for a small and skewed sample."""
        sample = self.moments()
        n, variance = sample.n, sample.variance
        if n < 2:
            return Estimate()
        value = math.sqrt(variance * n / (n - 1))
        z = float(-special.ndtri(alpha / 2))
        if variance == 0 or n <= z + 1:
            return Estimate(value, 0.0, None)
        centre = self._trimmed_mean(0.5 / math.sqrt(max(n - 4, 2)))
        kurtosis = math.fsum((self.values - centre) ** 4 * self.weights) / n / variance**2
        scale = n / (n - z)
        half_width = z * scale * math.sqrt((kurtosis - (n - 3) / n) / (n - 1)) / 2
        unseen_variance = VARIANCE_TAIL_FACTOR * unseen_tail_weight(n, alpha) * tail_excess(sample) ** 2
        return Estimate(
            value,
            value * min(math.sqrt(scale) / math.exp(half_width), 1),
            math.hypot(value * math.sqrt(scale) * math.exp(half_width), math.sqrt(unseen_variance)),
        )

    def _trimmed_mean(self, share: float) -> float:
        """Return the mean with `share` of the weight cut from each tail."""
        kept = np.diff(np.clip(np.cumsum([0.0, *self.weights]) / self.total, share, 1 - share))
        return float(kept @ self.values / kept.sum())


def _binomial_quantile(level: float, n: int, p: float) -> int:
    """Return the smallest count at which the CDF of Binomial(n, p) reaches `level`, by bisection."""
    low, high = 0, n
    while low < high:
        middle = (low + high) // 2
        if special.betainc(n - middle, middle + 1, 1 - p) >= level:
            high = middle
        else:
            low = middle + 1
    return low
