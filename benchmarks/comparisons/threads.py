"""Random Pig on two threads, against one, by the clock on the wall."""

import time

from benchmarks.measuring import Ratio, Unavailable, fairgame_side, race
from fairgame.concurrency import cores


def measure(scale: float) -> Ratio:
    if cores() < 2:
        raise Unavailable("This machine has one core.")
    games = int(4_000_000 * scale)
    two, one = (fairgame_side("pig", games, time.perf_counter, play="random", threads=threads) for threads in (2, 1))
    return race(two, one, {"win.seat1": 0.0, "turns": 0.0}, least=1.8)  # the answers must be identical
