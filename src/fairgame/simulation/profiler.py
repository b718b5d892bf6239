"""Finds the lines of a rule file on which its games spend their time, by sampling machine code as it runs."""

import threading
import time
from collections import Counter
from typing import NamedTuple

from fairgame.engine import status
from fairgame.engine.engine import Engine, Program
from fairgame.engine.runtime.game_loop import Row
from fairgame.errors import InputError
from fairgame.players.match import Match
from fairgame.simulation.runner import Runner
from fairgame.simulation.self_check import verify

SECONDS = 1.0  # of games
BLOCK_SECONDS = 0.05  # of each call of machine code, so that the time between calls does not show
SAMPLE_SECONDS = 0.0002
MAX_BLOCK_CELLS = 2_000_000


class Profile(NamedTuple):
    """The share of time on each file and line. The rest is fairgame's own, as for players that are no strategy."""

    match: Match
    shares: dict[tuple[str, int], float]
    games_a_second: float  # on one core, slowed by the sampling
    unfinished: float  # the share of all turns that were in games which hit the turn limit


def profile_lines(match: Match, seed: int) -> Profile:
    """Play a match for about a second, with `random` in the seats of `best` and `search`."""
    match = match.with_random_players
    program = Program(match.game, profiled=True)
    if not verify(match) or not (build := Engine(program, match.layout, match.seat_configs).build):
        raise InputError(
            f"{match.game.name} runs in the interpreter, and that is what takes the time. Change the line that the"
            " warning names, and then ask for the profile again."
        )
    runner, line, samples, done = Runner(match, seed), build.line, Counter[int](), threading.Event()
    runner.use_build(build)

    def sample() -> None:
        while not done.wait(SAMPLE_SECONDS):
            samples[line.value] += 1

    sampler = threading.Thread(target=sample, daemon=True)
    games, block, turns, wasted, started = 0, 1, 0, 0, time.perf_counter()
    sampler.start()
    try:
        while (now := time.perf_counter()) - started < SECONDS:
            rows = runner.rows(games, block)
            games += block
            turns += int(rows[:, Row.TURNS].sum())
            wasted += int(rows[rows[:, Row.FINISHED] == 0, Row.TURNS].sum())
            if time.perf_counter() - now < BLOCK_SECONDS and rows.size < MAX_BLOCK_CELLS:
                block *= 2
    finally:
        done.set()
    sampler.join()
    places = {status.unpack(packed)[1:]: count for packed, count in samples.most_common() if packed}
    shares = {(program.files[file], number): count / samples.total() for (file, number), count in places.items()}
    return Profile(match, shares, games / (now - started), wasted / max(turns, 1))
