"""Measures how often the 95% intervals of a mean and of a standard deviation hold the truth in small samples."""

import numpy as np
from scipy import stats

from fairgame.stats import intervals
from fairgame.stats.histograms import Histogram
from fairgame.stats.intervals import Estimate, Moments

TRIALS = 2000
SIZES = (5, 10, 20, 30, 50, 100, 200)
DISTRIBUTIONS = {
    "Normal": stats.norm(50, 10),
    "Geometric, p = 0.2": stats.geom(0.2),
    "Lognormal, sigma = 0.5": stats.lognorm(0.5),
    "Lognormal, sigma = 1": stats.lognorm(1),
    "Rare counts: Poisson, mean 0.1": stats.poisson(0.1),
    "Rare bursts: negative binomial, r = p = 0.2": stats.nbinom(0.2, 0.2),
}


def coverage(estimates: list[Estimate], truth: float) -> float:
    """Return the share of the intervals that hold the truth. An open side holds everything."""
    return float(
        np.mean([(low is None or low <= truth) and (high is None or truth <= high) for _, low, high in estimates])
    )


def main() -> None:
    """Print a Markdown table of the coverage in percent, of the mean and then of the deviation."""
    print("| games |", " | ".join(map(str, SIZES)), "|")
    print("| --- " * (len(SIZES) + 1) + "|")
    for name, distribution in DISTRIBUTIONS.items():
        cells = []
        for n in SIZES:
            samples = distribution.rvs((TRIALS, n), random_state=n).astype(float)
            mean = coverage([intervals.mean(Moments.of(one)) for one in samples], distribution.mean())
            deviation = coverage([Histogram.of(one).standard_deviation() for one in samples], distribution.std())
            cells.append(f"{100 * mean:.0f} / {100 * deviation:.0f}")
        print(f"| {name} |", " | ".join(cells), "|")


if __name__ == "__main__":
    main()
