"""Plays a few trial games before a run, to meet faults in the rules and to check machine code against the interpreter.

The trial is the first games of seed 0, with `random` in each seat that halts the step, so no seed or search changes it.
What it measures on the way is the input of `cost_model`. Then `engine.branch_check` compares the rarer branches.
What the rule file prints is hidden, since the user did not ask for these games.
"""

import weakref
from collections import Counter
from typing import Any, NamedTuple

import numpy as np

from fairgame.concurrency import RecentResults, exclusively, silenced
from fairgame.engine.branch_check import branches_agree
from fairgame.engine.runtime.frame import Mode
from fairgame.engine.runtime.game_loop import Row
from fairgame.engine.status import Guard, NeedsInterpreter
from fairgame.players.match import Match
from fairgame.simulation.runner import Runner

# Interpreting is slow, so the comparison stops at this many games, each cut off at this many turns, or sooner once it
# has taken this much work.
MAX_COMPARED_GAMES = 4
MAX_COMPARED_TURNS = 40
MAX_COMPARED_WORK = 15_000
# The mean length comes from as many whole games as this work would buy if each ran to the turn limit, within bounds.
LENGTH_WORK = 1e8
MIN_LENGTH_GAMES, MAX_LENGTH_GAMES = 4, 200
TURN_OVERHEAD = 20  # the runtime's own work in each turn
MAX_CACHED = 200


class Trial(NamedTuple):
    """What the trial games measured. Work is in the units of `cost_model`."""

    turn_work: float
    turns_per_game: float
    choices_per_turn: float  # those with more than one legal option


_by_match: "weakref.WeakKeyDictionary[Match, Trial]" = weakref.WeakKeyDictionary()
_by_code = RecentResults[Trial](MAX_CACHED)


def verify(match: Match) -> bool:
    """Check a match before it is played or solved, and return whether it runs in machine code.

    A fault in the rules raises `RuleFileError`, with a game to watch. If machine code and the interpreter disagree,
    the match uses the interpreter from then on. The games are played only once, so calling this again is cheap.
    """
    trial_of(match)
    return match.engine.build is not None


def trial_of(match: Match) -> Trial:
    """Return the measurements of a match's trial games, which are played and checked on first use."""
    cheap = match.with_random_players
    cheap.engine.warn_if_stuck()
    with exclusively("trial", cheap):
        if cheap not in _by_match:
            try:
                trial = _cached_trial(cheap)
                _check_branches(cheap, trial)
                _by_match[cheap] = trial
            except NeedsInterpreter:
                _by_match[cheap] = _play_trial(cheap)
    if not cheap.engine.build:  # the same code would fail the real players too
        match.engine.build = None
        match.engine.obstacle = cheap.engine.obstacle
    return _by_match[cheap]


def _cached_trial(match: Match) -> Trial:
    """Play the trial, unless this process has done so for the same source, machine code and plan."""
    build = match.engine.build
    sources = tuple(match.game.sources.values())
    if not (build and sources):
        return _play_trial(match)
    plan = match.layout.frame(match.seat_configs, Mode.PLAIN, match.rotate).plan.tobytes()
    key = sources, build.digest, plan, match.needs_training and match.identity
    return _by_code.get(key, lambda: _play_trial(match))


def _play_trial(match: Match) -> Trial:
    """Play the trial games. Raise `NeedsInterpreter` if machine code plays one differently from the interpreter."""
    max_turns = min(MAX_COMPARED_TURNS, match.game.max_turns)
    interpreted = Runner(match, seed=0, interpret=True, max_turns=max_turns)
    compiled = Runner(match, seed=0, max_turns=max_turns)
    calls = _count_table_calls(interpreted)
    counters = match.program.instrumented.counters
    work_before = counters.work
    turns = 0
    for game in range(MAX_COMPARED_GAMES):
        with silenced():
            rows = interpreted.rows(game, 1)
        turns += max(int(rows[0, Row.TURNS]), 1)
        if compiled.address and not np.array_equal(rows, compiled.rows(game, 1)):
            match.engine.fall_back_to_interpreter(Guard.DIFFERS)
            raise NeedsInterpreter
        if counters.work - work_before > MAX_COMPARED_WORK:
            break
    turn_work = (counters.work - work_before) / turns + TURN_OVERHEAD
    games = 1
    if compiled.address:
        games = int(np.clip(LENGTH_WORK / turn_work / match.game.max_turns, MIN_LENGTH_GAMES, MAX_LENGTH_GAMES))
    with silenced():
        lengths = Runner(match, seed=0).rows(0, games)[:, Row.TURNS]
    return Trial(
        turn_work=turn_work,
        turns_per_game=max(float(lengths.mean()), 1),
        choices_per_turn=(calls["choose"] + calls["choose_offered"]) / turns,
    )


def _check_branches(match: Match, trial: Trial) -> None:
    """Raise `NeedsInterpreter` if machine code differs from the interpreter in a branch that many games reach."""
    game_work = trial.turn_work * trial.turns_per_game + match.layout.cell_count + match.layout.row_width
    with silenced():
        agree = branches_agree(match.engine, match.rotate, game_work)
    if not agree:
        match.engine.fall_back_to_interpreter(Guard.DIFFERS)
        raise NeedsInterpreter


def _count_table_calls(runner: Runner) -> Counter[str]:
    """Return a live count, by name, of the table calls after which the latest choice had several legal options."""
    calls = Counter[str]()

    def count(call: str, *_: Any) -> None:
        if runner.frame.choices > 1:
            calls[call] += 1

    runner.match.engine.interpreter(runner.frame, count)  # the frame keeps it, and the runner plays with it
    return calls
