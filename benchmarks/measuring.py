"""What the comparisons share: timing two sides in turn, checking that they agree, and the ratio."""

import importlib
import json
import math
import os
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, NamedTuple

import fairgame as fg

ROUNDS = 3
MOST_ERRORS = 4.5  # standard errors by which two right answers may differ
# A process starts with its parent's peak, so a small process stands between this large one and the command.
LAUNCHER = """
import resource, subprocess, sys, time
begun = time.perf_counter()
subprocess.run(sys.argv[1:], check=True)
print(time.perf_counter() - begun, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""
UNITS_A_MEGABYTE = 1024**2 if sys.platform == "darwin" else 1024


class Unavailable(Exception):
    """This machine lacks something that a comparison needs."""


class Disagreement(Exception):
    """The two sides gave different answers, so their speeds mean nothing."""


@dataclass(frozen=True)
class Ratio:
    """A measured ratio, and the range that is aimed at."""

    value: float
    details: str
    least: float = 0.0
    most: float = math.inf

    @property
    def reached(self) -> bool:
        return self.least <= self.value <= self.most

    def __str__(self) -> str:
        if not self.least and math.isinf(self.most):
            return f"{self.value:.3g} times"
        aim = f"at least {self.least:g}" if self.least else f"at most {self.most:g}"
        return f"{self.value:.2f} times ({aim}: {'reached' if self.reached else 'MISSED'})"


@dataclass(frozen=True)
class Timing:
    """How long some games took, and the mean of each metric that was counted in them."""

    games: int
    seconds: float
    means: dict[str, float]


Side = Callable[[int], Timing]  # plays the games of a seed


def fairgame_side(game: str, games: int, clock: Callable[[], float] = time.process_time, **options: object) -> Side:
    """Return a side that times a whole call of `fg.simulate`, once it has been compiled."""

    def play(seed: int) -> Timing:
        begun = clock()
        metrics = fg.simulate(game, n=games, seed=seed, **options).to_dict()["metrics"]
        return Timing(games, clock() - begun, {key: metric["value"] for key, metric in metrics.items()})

    play(0)
    return play


def race(ours: Side, theirs: Side, deviations: dict[str, float], least: float, unit: str = "games") -> Ratio:
    """Time two sides in turn, so that a machine's changing speed touches both. `deviations` are those of one game."""
    rounds = [(ours(seed), theirs(seed)) for seed in range(1, ROUNDS + 1)]
    sides = list(zip(*rounds, strict=True))
    agreed = []
    for key, deviation in deviations.items():
        one, other = (statistics.fmean(timing.means[key] for timing in side) for side in sides)
        error = deviation * math.sqrt(sum(1 / sum(timing.games for timing in side) for side in sides))
        if abs(one - other) > MOST_ERRORS * error:
            raise Disagreement(f"{key} is {one:.5g} against {other:.5g}")
        agreed.append(f"{key} {one:.4g} and {other:.4g}")
    fast, slow = (statistics.median(timing.games / timing.seconds for timing in side) for side in sides)
    return Ratio(fast / slow, f"{fast:,.0f} against {slow:,.0f} {unit} a second; {', '.join(agreed)}", least)


def peer(module: str) -> Any:
    try:
        return importlib.import_module(module)
    except ImportError:
        raise Unavailable(f"{module} is not installed. `make bench` installs it.") from None


def seconds_of(work: Callable[[], object]) -> float:
    """Return the processor time that some work takes."""
    begun = time.process_time()
    work()
    return time.process_time() - begun


class Outcome(NamedTuple):
    """A whole command's time by the clock on the wall, its peak memory, and its JSON."""

    seconds: float
    megabytes: float
    answer: dict[str, Any]


def run_command(*words: object, **environment: object) -> Outcome:
    """Run a command of fairgame in a process of its own."""
    if os.name != "posix":
        raise Unavailable("This system does not report peak memory.")
    command = [sys.executable, "-c", LAUNCHER, sys.executable, "-m", "fairgame", *map(str, words), "--json"]
    environment["PYTHONDONTWRITEBYTECODE"] = ""  # an installed package has its bytecode
    variables = os.environ | {name: str(value) for name, value in environment.items()}
    printed, _, last = subprocess.check_output(command, env=variables, text=True).rstrip().rpartition("\n")
    seconds, peak = map(float, last.split())
    return Outcome(seconds, peak / UNITS_A_MEGABYTE, json.loads(printed))


def peak_megabytes(*words: object) -> float:
    return run_command(*words).megabytes


def wall_seconds(work: Callable[[], object]) -> float:
    begun = time.perf_counter()
    work()
    return time.perf_counter() - begun


def rounds_at(scale: float) -> int:
    """Return how often to repeat a measurement that cannot be made smaller."""
    return max(round(ROUNDS * min(scale, 1)), 1)


def deviations(game: str, keys: list[str], **options: object) -> dict[str, float]:
    """Return the standard deviation of some metrics over single games."""
    games = fg.simulate(game, n=20_000, **options).games
    return {key: float(games[key.removesuffix(".per_game")].std()) for key in keys}


@contextmanager
def one_core() -> Iterator[None]:
    """Keep this process and its children on one core, where the system allows it."""
    if not hasattr(os, "sched_setaffinity"):
        yield
        return
    allowed = os.sched_getaffinity(0)
    os.sched_setaffinity(0, {max(allowed)})
    try:
        yield
    finally:
        os.sched_setaffinity(0, allowed)
