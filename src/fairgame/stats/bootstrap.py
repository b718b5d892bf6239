"""A bootstrap test of whether a small sample has the same source as a large one, whatever the distribution."""

import numpy as np
from numpy.typing import NDArray

DRAWS = 20_000
BATCH = 2_000  # resamples that are drawn at once, to bound the memory


def bootstrap_p_value(small: NDArray[np.float64], large: NDArray[np.float64], draws: int = DRAWS) -> float:
    """Return the two-sided p-value of the mean of `small`, among resamples of its size from both samples pooled."""
    pool = np.concatenate([small, large])
    random = np.random.default_rng(0)
    means = np.concatenate([random.choice(pool, (BATCH, len(small))).mean(axis=1) for _ in range(draws // BATCH)])
    slack = 1e-9 * (1 + abs(small.mean()))
    tail_count = min((means <= small.mean() + slack).sum(), (means >= small.mean() - slack).sum())
    return min(2 * (int(tail_count) + 1) / (len(means) + 1), 1.0)
