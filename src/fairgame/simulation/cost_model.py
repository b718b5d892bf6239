"""Tries a few games before a run: to check machine code against the interpreter, and to learn what a game costs."""

import contextlib
import io
import math
import weakref
from collections import Counter
from typing import NamedTuple

import numpy as np

from fairgame.engine.runtime.frame import Mode
from fairgame.engine.runtime.games import Row
from fairgame.engine.status import Guard, NeedsInterpreter
from fairgame.players.kinds.base import StepCosts
from fairgame.players.match import Match
from fairgame.simulation.runner import Runner

# Work is counted in nodes of the syntax tree that are run, so that it is the same on every machine.
WORK_A_SECOND = 4e9  # on one core of today, roughly
INTERPRETED = 600  # times slower
TURN_WORK = 20
NARROW_ROW, WIDE_WORK = 200, 24  # words of a row past these leave a core's cache, and each costs this much to count
CHECKED_TURNS, CHECKED_WORK, CHECKED_GAMES = 40, 15_000, 4
MOST_KNOWN = 200


class Costs(NamedTuple):
    """The work of a turn and of a game in machine code, and the turns and the choices of a game."""

    turn: float
    game: float
    turns: float
    choices: float


_costs: "weakref.WeakKeyDictionary[Match, Costs]" = weakref.WeakKeyDictionary()
_known: dict[object, Costs] = {}


def game_cost(match: Match) -> float:
    """Return the work of one game. It is taken from the first games of seed 0, so that no seed changes it."""
    costs = _costs_of(match)
    step = 2 * costs.game / max(costs.choices, costs.turns) + 12 * match.layout.position_size
    step_costs = StepCosts(step_work=step, turn_work=costs.turn, turns_per_game=costs.turns)
    choosing = (
        sum(player.choice_cost(match.layout, step_costs) for player in match.players) * costs.choices / match.seats
    )
    return (costs.game + choosing) * (1 if match.engine.build else INTERPRETED)


def turn_cost(match: Match) -> float:
    """Return the work of one turn in machine code."""
    return _costs_of(match).turn


def _costs_of(match: Match) -> Costs:
    trial = match.with_random_players
    trial.engine.warn_if_stuck()
    if trial not in _costs:
        try:
            _costs[trial] = _remembered(trial)
        except NeedsInterpreter:
            _costs[trial] = _measured(trial)
    if not trial.engine.build:
        match.engine.build, match.engine.obstacle = None, trial.engine.obstacle
    return _costs[trial]


def affordable(match: Match, work: float, most: int, least: int = 100) -> int:
    """Return how many games that much work buys, as a round number between `least` and `most`."""
    games = work / game_cost(match)
    power = 10 ** math.floor(math.log10(max(games, 1)))
    return int(min(max(max(step * power for step in (1, 2, 5) if step == 1 or step * power <= games), least), most))


def _remembered(match: Match) -> Costs:
    """Measure, unless this process has done so for the same source, machine code and plan."""
    build, sources = match.engine.build, tuple(match.game.sources.values())
    if not (build and sources):
        return _measured(match)
    key = sources, build.digest, match.layout.frame(match.seat_configs, Mode.PLAIN, match.rotate).plan.tobytes()
    if key not in _known:
        if len(_known) >= MOST_KNOWN:
            _known.clear()
        _known[key] = _measured(match)
    return _known[key]


def _measured(match: Match) -> Costs:
    code, turns = match.program.instrumented, min(CHECKED_TURNS, match.game.max_turns)
    plain, fast = (Runner(match, 0, interpret, turns) for interpret in (True, False))
    before, played, calls = code.work, 0, Counter[str]()
    match.engine.interpreter(plain.frame, lambda call, *_: calls.update([call] * (plain.frame.choices > 1)))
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
        lengths = Runner(match, 0).rows(0, count)[:, Row.TURNS]
    length, choices = max(float(lengths.mean()), 1), (calls["choose"] + calls["choose_offered"]) / played
    row = 2 * match.layout.row_width + WIDE_WORK * max(match.layout.row_width - NARROW_ROW, 0)
    return Costs(turn, turn * length + row + match.layout.cell_count, length, choices * length)
