"""Power analysis: how many trials it takes to reach a verdict, and how much a few trials can vary."""

import math
from collections.abc import Callable, Sequence

import numpy as np
from scipy import special

from fairgame.stats.intervals import DEFAULT_ALPHA

POWER = 0.8  # the chance that the advised number of trials gives a verdict
MAX_TRIALS = 10**9  # where more would be needed, the functions return None


def trials_to_pass(chance: float, limit: float, alpha: float = DEFAULT_ALPHA) -> int | None:
    """Return how many trials put a share's exact interval wholly beyond `limit`, if its true value is `chance`."""
    if chance < limit:
        chance, limit = 1 - chance, 1 - limit
    if chance == limit or limit <= 0:
        return None

    def power(n: int) -> float:
        hits = _first_true(lambda hits: _binomial_tail(hits, n, limit) < alpha / 2, n)
        return 0.0 if hits is None else _binomial_tail(hits, n, chance)

    # The power of an exact test is a sawtooth in n, so require it of the next few sizes too.
    return _first_true(lambda n: all(power(n + more) >= POWER for more in range(4)), MAX_TRIALS)


def trials_to_pass_mean(distance: float, deviation: float, alpha: float = DEFAULT_ALPHA) -> int | None:
    """Return how many trials put Student's t interval wholly beyond a limit that is `distance` from the true mean."""

    def enough(n: int) -> bool:
        t_sum = special.stdtrit(n, 1 - alpha / 2) + special.stdtrit(n, POWER)
        return bool(t_sum * deviation < distance * math.sqrt(n + 1))

    degrees_of_freedom = _first_true(enough, MAX_TRIALS)
    return None if degrees_of_freedom is None else degrees_of_freedom + 1


def trials_to_clear(margins: Sequence[float], deviations: Sequence[float], alpha: float = DEFAULT_ALPHA) -> int | None:
    """Return how many trials put several intervals all inside their limits, each a margin from its true mean.

    This uses the normal approximation, and a union bound on the chance that any interval fails.
    """
    if min(margins) <= 0:
        return None
    effect_sizes = np.array(margins) / np.maximum(deviations, 1e-12)
    z = -special.ndtri(alpha / 2)
    return _first_true(lambda n: bool(special.ndtr(z - effect_sizes * math.sqrt(n)).sum() <= 1 - POWER), MAX_TRIALS)


def binomial_range(chance: float, n: int, alpha: float = DEFAULT_ALPHA) -> tuple[int, int]:
    """Return the central `1 - alpha` range of the number of hits in `n` trials."""
    tails = [_binomial_tail(hits, n, chance) for hits in range(1, n + 1)]
    return sum(tail > 1 - alpha / 2 for tail in tails), sum(tail > alpha / 2 for tail in tails)


def _binomial_tail(hits: int, n: int, chance: float) -> float:
    """Return the binomial probability of at least `hits` successes in `n` trials."""
    return float(special.betainc(hits, n - hits + 1, min(max(chance, 0.0), 1.0))) if hits <= n else 0.0


def _first_true(holds: Callable[[int], bool], maximum: int) -> int | None:
    """Return the smallest integer from 1 to `maximum` at which a monotone predicate holds, or None."""
    low, high = 1, maximum
    if not holds(high):
        return None
    while low < high:
        middle = (low + high) // 2
        if holds(middle):
            high = middle
        else:
            low = middle + 1
    return low
