"""The course of some games: each seat's chance to win as they go on, here estimated by playouts."""

import threading
from contextlib import closing
from dataclasses import dataclass
from functools import partial

import numpy as np

from fairgame.arrays import Float64s, Int64s
from fairgame.players.rollouts import PARTS, Counts, Onlooker
from fairgame.simulation.cost_model import WORK_A_SECOND, game_cost
from fairgame.simulation.progress import progress
from fairgame.simulation.runs import GENERAL_SLOWDOWN, Run
from fairgame.simulation.threads import cores, in_order


@dataclass(frozen=True)
class Courses:
    """The finished games among those `played`.

    Chances are by game, moment and outcome: that a seat is among the winners, and last that nobody is. They come
    twice, from independent halves of the `playouts`. With 0 playouts they are exact, and the two are the same.
    """

    played: int
    turns: Int64s
    first: Float64s
    second: Float64s
    playouts: int = 0

    @property
    def chances(self) -> Float64s:
        return (self.first + self.second) / 2 if self.playouts else self.first


def played_out(run: Run, playouts: int) -> Courses:
    """Play a run's games, and play on from each of their moments so many times."""
    match, half, size = run.match, max(playouts // 2, 1), max(run.n // 64, 1)
    seconds = game_cost(match) * run.n * playouts * PARTS / 4 * GENERAL_SLOWDOWN / WORK_A_SECOND
    match.engine.warn_if_slow()
    build, starts = match.engine.build, range(0, run.n, size)
    onlookers = [Onlooker(match) for _ in range(min(run.threads or cores(), len(starts)) if build else 1)]
    for onlooker in onlookers if build else ():
        onlooker.specialise(only_if_ready=build is None or seconds < build.seconds_to_specialise)

    def watch(onlooker: Onlooker, first: int, _stop: threading.Event) -> Counts:
        return onlooker.watch(run.seed, run.first + first, min(size, run.n - first), half)

    seen: list[Counts] = []
    workers = [partial(watch, onlooker) for onlooker in onlookers]
    with progress(f"Watching {match.game.name}", run.n) as update:
        try:
            with closing(in_order(starts, workers, lambda: update(size * len(seen)))) as watched:
                seen.extend(watched)
        finally:
            for onlooker in onlookers:
                onlooker.stop()
    turns, wins = (np.concatenate(part) for part in zip(*seen, strict=True))
    chances = wins[turns > 0] / half
    return Courses(run.n, turns[turns > 0], chances[:, :, 0], chances[:, :, 1], 2 * half)
