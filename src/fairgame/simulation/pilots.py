"""Tries a few games before a run: to check machine code against the interpreter, and to learn what a game costs."""

import contextlib
import io
import math
import weakref

import numpy as np

from fairgame.bots.matches import Match
from fairgame.native.runtime.games import Row
from fairgame.native.status import Guard
from fairgame.simulation.dealers import Dealer, NeedsInterpreter

# Work is counted in nodes of the syntax tree that are run, so that it is the same on every machine.
WORK_A_SECOND = 4e9  # on one core of today, roughly
INTERPRETED = 600  # times slower
TURN_WORK = 20
CHECKED_TURNS, CHECKED_WORK, CHECKED_GAMES = 40, 15_000, 4
_costs: "weakref.WeakKeyDictionary[Match, tuple[float, float]]" = weakref.WeakKeyDictionary()


def game_cost(match: Match) -> float:
    """Return the work of one game. It is taken from the first games of seed 0, so that no seed changes it."""
    return _costs_of(match)[1] * (1 if match.engine.build else INTERPRETED)


def turn_cost(match: Match) -> float:
    """Return the work of one turn in machine code."""
    return _costs_of(match)[0]


def _costs_of(match: Match) -> tuple[float, float]:
    if match not in _costs:
        try:
            _costs[match] = _measured(match)
        except NeedsInterpreter:
            _costs[match] = _measured(match)
    return _costs[match]


def affordable(match: Match, work: float, most: int, least: int = 100) -> int:
    """Return how many games that much work buys, as a round number between `least` and `most`."""
    games = work / game_cost(match)
    power = 10 ** math.floor(math.log10(max(games, 1)))
    return int(min(max(max(step * power for step in (1, 2, 5) if step == 1 or step * power <= games), least), most))


def _measured(match: Match) -> tuple[float, float]:
    code, turns = match.program.instrumented, min(CHECKED_TURNS, match.game.max_turns)
    plain, fast = (Dealer(match, 0, interpret, turns) for interpret in (True, False))
    before, played = code.work, 0
    for game in range(CHECKED_GAMES):
        with contextlib.redirect_stdout(io.StringIO()):
            rows = plain.rows(game, 1)
        played += max(int(rows[0, Row.TURNS]), 1)
        if fast.address and not np.array_equal(rows, fast.rows(game, 1)):
            match.engine.give_up(Guard.DIFFERS)
            raise NeedsInterpreter
        if code.work - before > CHECKED_WORK:
            break
    turn = (code.work - before) / played + TURN_WORK
    with contextlib.redirect_stdout(io.StringIO()):
        count = int(np.clip(1e8 / turn / match.game.max_turns, 4, 200)) if fast.address else 1
        lengths = Dealer(match, 0).rows(0, count)[:, Row.TURNS]
    return turn, turn * max(float(lengths.mean()), 1) + 2 * match.layout.row_width + match.layout.cell_count
