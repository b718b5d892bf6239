"""Estimates the work of playing a match, from the trial games of `self_check`.

Work is counted in nodes of the rule file's syntax tree that are run. So an estimate, and any number of games that is
derived from it, is the same on every machine and for every seed.
"""

import math

from fairgame.players.kinds.base import StepCosts
from fairgame.players.match import Match
from fairgame.simulation.self_check import trial_of

WORK_PER_SECOND = 4e9  # roughly, on one present-day core
INTERPRETER_SLOWDOWN = 600  # how many times slower the interpreter is than machine code
CELL_WORK = 2  # of tallying one cell of a game's row
CACHED_ROW_WIDTH = 200  # the cells of a row beyond these do not stay in a core's cache
UNCACHED_CELL_WORK = 24  # the extra work for each of those
SNAPSHOT_CELL_WORK = 12  # of saving and restoring one cell of the position, when a step halts


def game_cost(match: Match) -> float:
    """Return the work of one game: the rules, tallying its row, and the choices of players that halt the step."""
    trial, layout = trial_of(match), match.layout
    row_work = CELL_WORK * layout.row_width + UNCACHED_CELL_WORK * max(layout.row_width - CACHED_ROW_WIDTH, 0)
    game_work = trial.turn_work * trial.turns_per_game + row_work + layout.cell_count
    choices = trial.choices_per_turn * trial.turns_per_game
    # A step that halts runs twice: up to the choice, and again with the answer.
    step_work = 2 * game_work / max(choices, trial.turns_per_game) + SNAPSHOT_CELL_WORK * layout.position_size
    costs = StepCosts(
        step_work=step_work,
        turn_work=trial.turn_work,
        turns_per_game=trial.turns_per_game,
        choices_per_turn=trial.choices_per_turn,
    )
    choice_work = sum(player.choice_cost(layout, costs) for player in match.players) * choices / match.seats
    return (game_work + choice_work) * (1 if match.engine.build else INTERPRETER_SLOWDOWN)


def turn_cost(match: Match) -> float:
    """Return the work of one turn in machine code."""
    return trial_of(match).turn_work


def affordable_games(match: Match, work: float, most: int, least: int = 100) -> int:
    """Return how many games that much work buys, rounded down to 1, 2 or 5 times a power of ten, within the bounds."""
    games = work / game_cost(match)
    power = 10 ** math.floor(math.log10(max(games, 1)))
    rounded = max(digit * power for digit in (1, 2, 5) if digit == 1 or digit * power <= games)
    return int(min(max(rounded, least), most))
