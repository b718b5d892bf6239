"""Tests whether a small sample could have come from the same source as a large one, whatever its shape."""

import numpy as np
from numpy.typing import NDArray

DRAWS = 20_000
BATCH = 2_000


def chance_of_mean(few: NDArray[np.float64], many: NDArray[np.float64], draws: int = DRAWS) -> float:
    """Return the two-sided p-value of the mean of `few`, among as many values drawn from both samples pooled."""
    pool, random = np.concatenate([few, many]), np.random.default_rng(0)
    means = np.concatenate([random.choice(pool, (BATCH, len(few))).mean(axis=1) for _ in range(draws // BATCH)])
    slack = 1e-9 * (1 + abs(few.mean()))
    beyond = min((means <= few.mean() + slack).sum(), (means >= few.mean() - slack).sum())
    return min(2 * (int(beyond) + 1) / (len(means) + 1), 1.0)
