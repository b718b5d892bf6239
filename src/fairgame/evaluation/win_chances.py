"""Each seat's chance to win as games go on: exact along a solution, or else estimated by playouts."""

from collections.abc import Sequence
from contextlib import suppress

from fairgame.errors import BeyondSolver
from fairgame.evaluation.allowance import Allowance
from fairgame.evaluation.costs import CORES, seconds_to_play
from fairgame.evaluation.evaluator import Evaluator
from fairgame.evaluation.evidence import Evidence
from fairgame.exact.sample_paths import sample_win_chances
from fairgame.players.match import Match
from fairgame.players.rollouts import GAME_INTERVALS
from fairgame.simulation.cost_model import WORK_PER_SECOND, game_cost, turn_cost
from fairgame.simulation.runs import with_interpreter_fallback
from fairgame.simulation.win_chances import WinChances, estimate_win_chances

WALKED_STEPS = 1_500_000  # in all the games that are sampled from a solution
WALKED_GAMES = (100, 10_000)  # the fewest and the most, as are the next
PLAYOUTS = (100, 1100)
MIN_GAMES = 30
ENOUGH_GAMES = 200  # with so many, any further work goes to playouts
RESTORE_WORK = 150  # of starting a playout


def win_chances(
    evaluator: Evaluator, match: Match, allowance: Allowance, known: Sequence[Evidence] = (), n: int | None = None
) -> WinChances | None:
    """Return the win chances in `n` games, or in those that the allowance buys. None if it buys too few.

    `known` evidence about the match saves solving it again.
    """
    same = [evidence for evidence in known if evidence.match.identity == match.identity]
    solution = same[0].solution if same else evaluator.plan(match, (), allowance).solution
    if solution:
        with suppress(BeyondSolver):
            games = _clip(WALKED_STEPS / max(float(solution.chain.visits.sum()), 1.0), *WALKED_GAMES)
            return sample_win_chances(solution, n or games, evaluator.settings.seed)
    if not n and min_playout_seconds(match) > allowance.playing:
        return None
    return with_interpreter_fallback(lambda: _by_playouts(evaluator, match, allowance, n))


def min_playout_seconds(match: Match) -> float:
    """Return the seconds of the fewest games and playouts that give usable estimates."""
    return _seconds_a_playout(match) * PLAYOUTS[0] * MIN_GAMES


def _by_playouts(evaluator: Evaluator, match: Match, allowance: Allowance, n: int | None) -> WinChances:
    bought = allowance.playing / _seconds_a_playout(match)
    playouts = _clip(bought / (n or ENOUGH_GAMES), *PLAYOUTS)
    games = n or _clip(bought / playouts, MIN_GAMES, allowance.max_games)
    return estimate_win_chances(evaluator.run(match, games), playouts)


def _seconds_a_playout(match: Match) -> float:
    """Return the cost of one playout from every moment of a game. On average half of the game is left."""
    moments = min(game_cost(match.with_random_players) / turn_cost(match), GAME_INTERVALS) + 1
    return moments * (seconds_to_play(match, 1) / 2 + RESTORE_WORK / CORES / WORK_PER_SECOND)


def _clip(number: float, least: int, most: int) -> int:
    return int(min(max(number, least), most))
