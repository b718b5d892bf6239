"""Plays games in which each seat may be barred from some options, and marks what it is offered, wants and takes."""

import threading
from collections.abc import Callable, Generator
from contextlib import closing
from functools import partial
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from fairgame.arrays import Float64s, Int64s
from fairgame.concurrency import cores
from fairgame.engine.interpreter.interpreter import INTERPRETER_LOCK
from fairgame.engine.kernels import Kernel
from fairgame.engine.runtime.bars import Mark
from fairgame.engine.runtime.frame import Mode
from fairgame.engine.runtime.game_loop import play_games
from fairgame.engine.runtime.primitives import wrap_int64
from fairgame.errors import InputError
from fairgame.evaluation.moves import Move, all_moves
from fairgame.learning.games import Games, play_one, write_payoffs
from fairgame.simulation.progress import progress
from fairgame.simulation.runs import Run, worth_specialising
from fairgame.simulation.self_check import verify
from fairgame.simulation.threads import in_order

CHUNK_GAMES = 500
Bools = NDArray[np.bool_]
Bars = Callable[[int, int], Bools]  # of the first game and a count: what is barred, by game, seat and watched option


class MarkedGames(NamedTuple):
    """Consecutive games from number `first`. The arrays are by game and seat, and `marks` then by watched option."""

    first: int
    payoffs: Float64s
    marks: NDArray[np.int16]

    @property
    def barred(self) -> Bools:
        return self.marks & Mark.BARRED != 0

    @property
    def offered(self) -> Bools:
        return self.marks & Mark.OFFERED != 0

    @property
    def wanted(self) -> Bools:
        """Whether the seat chose the option at some time. Until then, a bar on it has changed nothing."""
        return self.marks & Mark.WANTED != 0

    @property
    def taken(self) -> NDArray[np.int16]:
        """How many times."""
        return self.marks // Mark.TAKEN


def marked_games(run: Run, moves: list[Move], bars: Bars | None = None) -> Generator[MarkedGames, None, None]:
    """Yield the games of a run's own match in order, watching some moves. No seat may halt the step."""
    match = run.match
    if not verify(match):
        raise InputError(f"{match.game.name} runs in the interpreter, which is too slow for this.")
    places = np.array([match.layout.first_option[move.decision] + move.option for move in moves], np.int64)
    starts = range(run.first, run.first + run.n, CHUNK_GAMES)
    threads = min(run.threads or cores(), len(starts))

    def play(games: Games, first: int, _stop: threading.Event) -> MarkedGames:
        count = min(CHUNK_GAMES, run.first + run.n - first)
        marks = np.zeros((count, match.seats, len(places)), np.int16)
        if bars:
            marks[:] = bars(first, count) * Mark.BARRED
        found = MarkedGames(first, np.zeros((count, match.seats)), marks)
        if (failed := _play(games, wrap_int64(run.seed), first, places, found.payoffs, marks)) >= 0:
            with INTERPRETER_LOCK, match.engine.interpreter(games.frame).explaining():
                play_games(games.frame, wrap_int64(run.seed), failed, 1, games.row.data)
            raise InputError(f"Some games of {match.game.name} cannot run as machine code, which this needs.")
        return found

    workers = [partial(play, _games(run, threads)) for _ in range(threads)]
    with (
        progress(f"Trying {match.game.name}", run.n) as update,
        closing(in_order(starts, workers, lambda: None)) as done,
    ):
        for chunk in done:
            update(chunk.first - run.first)
            yield chunk


def moves_by_use(run: Run) -> list[Move]:
    """Return the moves that a run's games offer, those that most seats choose first. Each is of a real decision."""
    moves = all_moves(run.match)
    offered, wanted = np.zeros((2, len(moves)))
    for chunk in marked_games(run, moves):
        offered += chunk.offered.sum(axis=(0, 1))
        wanted += chunk.wanted.sum(axis=(0, 1))
    return [moves[place] for place in np.lexsort((-offered, -wanted)) if offered[place]]


def _games(run: Run, threads: int) -> Games:
    match, build = run.match, run.match.engine.build
    assert build is not None
    frame = match.layout.frame(match.seat_configs, Mode.PLAIN, match.rotate, has_marks=True)
    address = build.specialised_address("play_games", frame, only_if_ready=not worth_specialising(run, threads))
    entry = np.array([address or build.general_address("play_games"), *frame.addresses])
    return Games(
        frame, entry, np.zeros(match.layout.row_width, np.int64), int(match.for_score), int(match.has_no_rivals)
    )


@Kernel
def _play(games: Games, seed: int, first: int, places: Int64s, payoffs: Float64s, marks: NDArray[np.int16]) -> int:
    """Play games under the bars in `marks`, and fill that in. Return -1, or the number of a game that failed."""
    t = games.frame
    options = t.first_option[t.decision_count]
    for index in range(len(payoffs)):
        for place in range(t.players * options):
            t.marks[place] = 0
        for seat in range(t.players):
            for watched in range(len(places)):
                t.marks[seat * options + places[watched]] = marks[index, seat, watched]
        if play_one(games, seed, first + index):
            return first + index
        write_payoffs(games, payoffs[index])
        for seat in range(t.players):
            for watched in range(len(places)):
                mark = t.marks[seat * options + places[watched]]
                marks[index, seat, watched] = min(mark // Mark.TAKEN, 4000) * Mark.TAKEN + mark % Mark.TAKEN
    return -1
