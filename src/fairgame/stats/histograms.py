"""How often each value came up, and the percentiles that follow."""

import math
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray
from scipy import special

from fairgame.stats.intervals import USUAL, Estimate, Moments

MOST_VALUES = 100_000
COARSE_BITS = 14


@dataclass(frozen=True)
class Histogram:
    """Distinct values in rising order, each with a count or a chance.

    Past 100,000 distinct values a `coarse` one keeps 14 bits of each, so that its size has a bound.
    """

    values: NDArray[np.float64] = field(default_factory=lambda: np.zeros(0))
    weights: NDArray[np.float64] = field(default_factory=lambda: np.zeros(0))
    coarse: bool = False

    @staticmethod
    def of(
        values: NDArray[np.float64], weights: NDArray[np.float64] | None = None, coarse: bool = False
    ) -> "Histogram":
        if coarse:
            fractions, exponents = np.frexp(values)
            values = np.ldexp(np.round(fractions * 2**COARSE_BITS), exponents - COARSE_BITS)
        distinct, places = np.unique(values, return_inverse=True)
        return Histogram(distinct.astype(float), np.bincount(places, weights, len(distinct)).astype(float), coarse)

    def plus(self, other: "Histogram", may_round: bool = True) -> "Histogram":
        if not len(other.values):
            return self
        values, weights = np.concatenate([self.values, other.values]), np.concatenate([self.weights, other.weights])
        whole = Histogram.of(values, weights, self.coarse or other.coarse)
        return Histogram.of(values, weights, coarse=True) if may_round and len(whole.values) > MOST_VALUES else whole

    @property
    def total(self) -> float:
        return float(self.weights.sum())

    def moments(self) -> Moments:
        if not self.total:
            return Moments(0, 0.0, 0.0, 0.0, 0.0)
        mean = math.fsum(self.values * self.weights) / self.total
        variance = math.fsum((self.values - mean) ** 2 * self.weights) / self.total
        return Moments(self.total, mean, variance, float(self.values[0]), float(self.values[-1]))

    def at(self, weight: float) -> float | None:
        """Return the least value at or below which that much weight lies."""
        place = int(np.searchsorted(np.cumsum(self.weights), weight * (1 - 1e-12)))
        return float(self.values[place]) if place < len(self.values) else None

    def quantile(self, q: float, alpha: float = USUAL) -> Estimate:
        """A percentile of a sample, between the order statistics that the binomial distribution gives."""
        n = round(self.total)
        if not n:
            return Estimate()
        below, above = _binomial_quantile(alpha / 2, n, q), _binomial_quantile(1 - alpha / 2, n, q) + 1
        low, high = self.at(below) if below >= 1 else None, self.at(above) if above <= n else None
        slack = 2.0**-COARSE_BITS * self.coarse
        return Estimate(self.at(q * n), low and low - abs(low) * slack, high and high + abs(high) * slack)

    def deviation(self, alpha: float = USUAL) -> Estimate:
        """The standard deviation of a sample, with Bonett's interval, which allows for long tails."""
        n, _, variance, _, _ = self.moments()
        if n < 2:
            return Estimate()
        value, z = math.sqrt(variance * n / (n - 1)), float(-special.ndtri(alpha / 2))
        if variance == 0 or n <= z + 1:
            return Estimate(value, 0.0, None)
        centre = self._trimmed_mean(0.5 / math.sqrt(max(n - 4, 2)))
        kurtosis = math.fsum((self.values - centre) ** 4 * self.weights) / n / variance**2
        scale = n / (n - z)
        half = z * scale * math.sqrt((kurtosis - (n - 3) / n) / (n - 1)) / 2
        return Estimate(
            value, value * min(math.sqrt(scale) / math.exp(half), 1), value * math.sqrt(scale) * math.exp(half)
        )

    def _trimmed_mean(self, share: float) -> float:
        kept = np.diff(np.clip(np.cumsum([0.0, *self.weights]) / self.total, share, 1 - share))
        return float(kept @ self.values / kept.sum())


def _binomial_quantile(chance: float, n: int, p: float) -> int:
    low, high = 0, n
    while low < high:
        middle = (low + high) // 2
        low, high = (low, middle) if special.betainc(n - middle, middle + 1, 1 - p) >= chance else (middle + 1, high)
    return low
