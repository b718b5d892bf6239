"""Each seat's chance to win at evenly spaced moments of some games, and its estimate by rollouts."""

import threading
from contextlib import closing
from dataclasses import dataclass
from functools import partial

import numpy as np

from fairgame.arrays import Float64s, Int64s
from fairgame.concurrency import cores
from fairgame.players.rollouts import GAME_INTERVALS, RolloutCounts, RolloutDriver
from fairgame.simulation.cost_model import WORK_PER_SECOND, game_cost
from fairgame.simulation.progress import progress
from fairgame.simulation.runs import GENERAL_SLOWDOWN, Run
from fairgame.simulation.threads import in_order

TARGET_JOBS = 64  # in a run, so that threads share it evenly


@dataclass(frozen=True)
class WinChances:
    """The win chances along the games that finished, out of the number `played`.

    The arrays are by game, moment and outcome: that a seat is among the winners and, last, that nobody is. `first` and
    `second` come from independent halves of the `playouts`, so that noise can be told from real swings. With 0
    playouts the chances are exact, and the two are equal.
    """

    played: int
    turns: Int64s  # the length of each game
    first: Float64s
    second: Float64s
    playouts: int = 0

    @property
    def chances(self) -> Float64s:
        """The estimate from all the playouts."""
        return (self.first + self.second) / 2 if self.playouts else self.first


def estimate_win_chances(run: Run, playouts: int) -> WinChances:
    """Play a run's games, and estimate the win chances at each of their moments from that many rollouts."""
    half = max(playouts // 2, 1)
    counts = [one for part in run.parts() for one in _count_wins(part, half)]
    turns = np.concatenate([part.turns for part in counts])
    finished = turns > 0
    chances = np.concatenate([part.wins for part in counts])[finished] / half
    return WinChances(run.n, turns[finished], first=chances[:, :, 0], second=chances[:, :, 1], playouts=2 * half)


def _count_wins(run: Run, half: int) -> list[RolloutCounts]:
    """Return the counts of a run's games in order, with twice `half` rollouts at each moment."""
    match = run.match
    job_size = max(run.n // TARGET_JOBS, 1)
    starts = range(0, run.n, job_size)
    seconds = game_cost(match) * run.n * half * GAME_INTERVALS / 2 * GENERAL_SLOWDOWN / WORK_PER_SECOND
    match.engine.warn_if_slow()
    build = match.engine.build
    threads = min(run.threads or cores(), len(starts)) if build else 1
    drivers = [RolloutDriver(match) for _ in range(threads)]
    if build:
        for driver in drivers:
            driver.specialise(only_if_ready=seconds < build.seconds_to_specialise)

    def count_wins(driver: RolloutDriver, first: int, _stop: threading.Event) -> RolloutCounts:
        return driver.count_wins(run.seed, run.first + first, min(job_size, run.n - first), half)

    counts: list[RolloutCounts] = []
    workers = [partial(count_wins, driver) for driver in drivers]
    with progress(f"Watching {match.game.name}", run.n) as update:
        try:
            with closing(in_order(starts, workers, lambda: update(job_size * len(counts)))) as results:
                counts.extend(results)
        finally:
            for driver in drivers:
                driver.stop()
    return counts
