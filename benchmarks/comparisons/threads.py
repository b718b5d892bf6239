"""All cores against one, by the clock on the wall: games, reports and training. The aims are for two cores."""

import statistics
import tempfile
import time

import numpy as np

from benchmarks.measuring import Disagreement, Ratio, Unavailable, fairgame_side, race, rounds_at, run_command
from benchmarks.training import timed_training
from fairgame.concurrency import cores


def measure(scale: float) -> dict[str, Ratio]:
    if cores() < 2:
        raise Unavailable("This machine has one core.")
    games = int(4_000_000 * scale)
    two, one = (fairgame_side("pig", games, time.perf_counter, play="random", threads=threads) for threads in (2, 1))
    return {
        "random Pig": race(two, one, {"win.seat1": 0.0, "turns": 0.0}, least=1.8),  # the answers must be identical
        **{f"a report on {game}": _report(game, scale) for game in ("pig", "pyramid_dash", "tidewater")},
        "training in tidewater": _training(scale),
    }


def _report(game: str, scale: float) -> Ratio:
    """The first report compiles and trains, which is left out on both sides."""
    with tempfile.TemporaryDirectory() as folder:
        words = "report", game, "--out", folder
        run_command(*words)
        runs = [(run_command(*words), run_command(*words, "--threads", 1)) for _ in range(rounds_at(scale))]
    if any(together.answer != alone.answer for together, alone in runs):
        raise Disagreement(f"the report on {game} depends on the threads")
    quick, slow = (statistics.median(one.seconds for one in side) for side in zip(*runs, strict=True))
    return Ratio(slow / quick, f"{quick:.1f} s against {slow:.1f} s; the same JSON", least=1.7)


def _training(scale: float) -> Ratio:
    (quick, weights), (slow, alone) = (timed_training("tidewater", scale, 0, threads) for threads in (2, 1))
    if not np.array_equal(weights, alone):
        raise Disagreement("the player depends on the threads")
    return Ratio(slow / quick, f"{quick:.1f} s against {slow:.1f} s; the same weights", least=1.7)
