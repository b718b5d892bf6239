"""How many trials it takes to show something, and what a few of them can look like."""

import math
from collections.abc import Callable, Sequence

import numpy as np
from scipy import special

from fairgame.stats.intervals import USUAL

POWER = 0.8  # the chance that so many trials do show it
MOST = 10**9


def trials_to_pass(chance: float, limit: float, alpha: float = USUAL) -> int | None:
    """Return how many trials put the exact interval of a share wholly beyond a limit, or None if too many."""
    if chance < limit:
        chance, limit = 1 - chance, 1 - limit
    if chance == limit or limit <= 0:
        return None

    def power(n: int) -> float:
        hits = _least(lambda hits: _at_least(hits, n, limit) < alpha / 2, n)
        return 0.0 if hits is None else _at_least(hits, n, chance)

    # Power rises with n like the teeth of a saw, so the next few must reach it too.
    return _least(lambda n: all(power(n + more) >= POWER for more in range(4)), MOST)


def trials_to_pass_mean(distance: float, deviation: float, alpha: float = USUAL) -> int | None:
    """Return how many trials put Student's interval wholly beyond a limit at some distance from the mean."""

    def enough(n: int) -> bool:
        reach = special.stdtrit(n, 1 - alpha / 2) + special.stdtrit(n, POWER)
        return bool(reach * deviation < distance * math.sqrt(n + 1))

    return None if (n := _least(enough, MOST)) is None else n + 1


def trials_to_clear(margins: Sequence[float], deviations: Sequence[float], alpha: float = USUAL) -> int | None:
    """Return how many trials put every one of some intervals short of a limit, each at a margin from its mean."""
    if min(margins) <= 0:
        return None
    scores = np.array(margins) / np.maximum(deviations, 1e-12)
    reach = -special.ndtri(alpha / 2)
    return _least(lambda n: bool(special.ndtr(reach - scores * math.sqrt(n)).sum() <= 1 - POWER), MOST)


def usual_hits(chance: float, n: int, alpha: float = USUAL) -> tuple[int, int]:
    """Return the fewest and the most hits in `n` trials, but for a chance of `alpha / 2` on each side."""
    tails = [_at_least(hits, n, chance) for hits in range(1, n + 1)]
    return sum(tail > 1 - alpha / 2 for tail in tails), sum(tail > alpha / 2 for tail in tails)


def _at_least(hits: int, n: int, chance: float) -> float:
    return float(special.betainc(hits, n - hits + 1, min(max(chance, 0.0), 1.0))) if hits <= n else 0.0


def _least(holds: Callable[[int], bool], most: int) -> int | None:
    """Return the least number from 1 up at which something holds that then keeps holding."""
    low, high = 1, most
    if not holds(high):
        return None
    while low < high:
        middle = (low + high) // 2
        low, high = (low, middle) if holds(middle) else (middle + 1, high)
    return low
