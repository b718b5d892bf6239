"""Measures a learned player: against each strategy, along its training, and against a rival trained to beat it."""

from dataclasses import dataclass

from fairgame.evaluation.allowance import Allowance, Allowances
from fairgame.evaluation.evaluator import Evaluator
from fairgame.evaluation.gains import estimate_of
from fairgame.evaluation.good_play import Contest, contests, usual_payoff, whole_rounds
from fairgame.learning.habits import payoffs_against
from fairgame.learning.trainer import TrainedPlayer, policy_of, trained_rival
from fairgame.players.match import Match
from fairgame.stats.intervals import Estimate


@dataclass(frozen=True)
class Strength:
    """The `contests` from the hardest to the easiest. The `curve` has the result in the hardest, by games of training.

    `rival` is what a player trained only to beat this one gains over a copy of it. It is None if there are no rivals.
    """

    contests: tuple[Contest, ...]
    curve: tuple[tuple[int, Estimate], ...]
    rival: Contest | None
    too_slow: tuple[str, ...]  # the strategies that run in the interpreter


def measure_strength(evaluator: Evaluator, match: Match, player: TrainedPlayer, allowances: Allowances) -> Strength:
    """Measure a player. `match` has it in every seat."""
    found = contests(evaluator, match, allowances["against"])
    too_slow = [play for play in match.game.strategies if play not in {one.play for one in found}]
    hardest = match.replace(play=found[0].play).seat_configs[0]
    games = whole_rounds(evaluator, match, allowances["curve"].part(1 / len(player.checkpoints)))
    curve = []
    for checkpoint in player.checkpoints[:-1]:
        policy = policy_of(player.problem, checkpoint.weights)
        results = payoffs_against(player, policy, hardest, evaluator.settings.seed, games)
        curve.append((checkpoint.games, estimate_of(match, results)))
    curve.append((player.checkpoints[-1].games, found[0].result))
    rival = None if match.has_no_rivals else _rival(evaluator, match, player, allowances["rival"])
    return Strength(tuple(found), tuple(curve), rival, tuple(too_slow))


def _rival(evaluator: Evaluator, match: Match, player: TrainedPlayer, allowance: Allowance) -> Contest:
    games = whole_rounds(evaluator, match, allowance)
    results = payoffs_against(player, trained_rival(player), player.policy, evaluator.settings.seed, games)
    return Contest("rival", estimate_of(match, results), usual_payoff(evaluator, match, games))
