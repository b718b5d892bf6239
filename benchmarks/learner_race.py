"""Times two learners to one level of play, over three seeds. Only training is timed, and not judging it."""

import statistics
from collections.abc import Callable, Iterator, Sequence
from typing import Any

from benchmarks.measuring import Disagreement, Ratio, wall_seconds
from benchmarks.training import timed_training

SEEDS = (0, 1, 2)
EFFORTS = (0.02, 0.03, 0.05, 0.07, 0.1, 0.2, 0.4, 0.7, 1.0, 2.0)
MAX_SECONDS = 600
AIM = 30
Stage = tuple[Callable[[], object], Callable[[], float]]  # trains a little more, and judges the player exactly
Peer = Callable[[dict[str, Any], int], Stage]  # of settings and a seed


def our_seconds(game: object, judge: Callable[[str], float], goal: float) -> float:
    """Return the median time of the least effort whose player is judged at the goal or above."""

    def times(seed: int) -> Iterator[float]:
        for effort in EFFORTS:
            seconds, _ = timed_training(game, effort, seed)
            if judge(f"learned(effort={effort}, seed={seed})") >= goal:
                yield seconds
        raise Disagreement(f"learned does not reach {goal} from seed {seed}")

    return statistics.median(next(times(seed)) for seed in SEEDS)


def against(ours: float, peer: Peer, settings: Sequence[dict[str, Any]], goal: float, scale: float) -> Ratio:
    """Try each of the peer's settings on one seed. If any reaches the goal, the quickest gets the other seeds."""
    limit = MAX_SECONDS * scale
    tried = [_train(peer(one, SEEDS[0]), goal, limit) for one in settings]
    if (best := max(level for _, level in tried)) < goal:
        details = f"{ours:.1f} s against over {limit:.0f} s; the best of {len(tried)} settings was at {abs(best):.3f}"
        return Ratio(limit / ours, f"at least: {details}", least=AIM)
    quickest = min(range(len(tried)), key=lambda place: (tried[place][1] < goal, tried[place][0]))
    times = [tried[quickest][0], *(_train(peer(settings[quickest], seed), goal, limit)[0] for seed in SEEDS[1:])]
    theirs = statistics.median(times)
    return Ratio(theirs / ours, f"{ours:.1f} s against {theirs:.0f} s with {settings[quickest]}", least=AIM)


def _train(stage: Stage, goal: float, limit: float) -> tuple[float, float]:
    """Return the seconds of training, and the best level that was reached."""
    train, judge = stage
    seconds, best = 0.0, -float("inf")
    while seconds < limit and best < goal:
        seconds += wall_seconds(train)
        best = max(best, judge())
    return seconds, best
