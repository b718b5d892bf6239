"""Converts between the seconds of an allowance, and games or work for the solver."""

import math

from fairgame.exact.budget import Budget
from fairgame.exact.solution import Solution
from fairgame.players.match import Match
from fairgame.simulation.cost_model import WORK_PER_SECOND, affordable_games, game_cost

CORES = 2  # on which a second of an allowance is reckoned, whatever this machine has
SOLVER_WORK = WORK_PER_SECOND / 1.5  # in a second: less, since a large table of states does not fit a core's cache
BEST_PLAY_PASSES = 3  # finding best play costs this many times the work of exploring
SETUP_SECONDS = 0.03  # that any match costs


def seconds_to_play(match: Match, games: int) -> float:
    """Return the seconds that some games take."""
    return game_cost(match) * games / CORES / WORK_PER_SECOND


def seconds_to_solve(solution: Solution) -> float:
    """Return the seconds that a solution took."""
    return solution.work / SOLVER_WORK


def games_within(match: Match, seconds: float, min_games: int, max_games: int) -> int:
    """Return the round number of games that some seconds buy, kept between two limits."""
    return affordable_games(match, seconds * CORES * WORK_PER_SECOND, max_games, min_games)


def solver_budget(match: Match, seconds: float) -> Budget:
    """Return how much the solver may explore in some seconds. Infinite seconds give its own usual limits."""
    if math.isinf(seconds):
        return Budget()
    return Budget.of_work(seconds * SOLVER_WORK / (BEST_PLAY_PASSES if match.needs_solution else 1))
