"""Measures a learned player: against each strategy, along its training, and against a rival trained to beat it."""

from dataclasses import dataclass

from fairgame.arrays import Float64s
from fairgame.evaluation.allowance import Allowance, Allowances
from fairgame.evaluation.evaluator import Evaluator
from fairgame.evaluation.gains import mean_payoffs
from fairgame.learning.habits import payoffs_against
from fairgame.learning.trainer import TrainedPlayer, policy_of, trained_rival
from fairgame.players.kinds import RANDOM
from fairgame.players.match import Match
from fairgame.simulation.self_check import verify
from fairgame.stats import intervals
from fairgame.stats.intervals import Estimate, Moments


@dataclass(frozen=True)
class Contest:
    """The learned player's payoff among copies of a `play`, and what one more copy would get in its place."""

    play: str
    result: Estimate
    usual: Estimate

    @property
    def gain(self) -> Estimate:
        return intervals.difference(self.result, self.usual)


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
    plays = [*match.game.strategies, RANDOM]
    too_slow = [play for play in plays if not verify(match.replace(play=play))]
    each = allowances["against"].part(1 / (len(plays) + 1))
    contests = [_contest(evaluator, match, player, play, each) for play in plays if play not in too_slow]
    contests.sort(key=lambda contest: contest.gain.value or 0.0)
    hardest = match.replace(play=contests[0].play).seat_configs[0]
    games = whole_rounds(evaluator, match, allowances["curve"].part(1 / len(player.checkpoints)))
    curve = []
    for checkpoint in player.checkpoints[:-1]:
        policy = policy_of(player.problem, checkpoint.weights)
        results = payoffs_against(player, policy, hardest, evaluator.settings.seed, games)
        curve.append((checkpoint.games, estimate_of(match, results)))
    curve.append((player.checkpoints[-1].games, contests[0].result))
    rival = None if match.has_no_rivals else _rival(evaluator, match, player, each)
    return Strength(tuple(contests), tuple(curve), rival, tuple(too_slow))


def whole_rounds(evaluator: Evaluator, match: Match, allowance: Allowance) -> int:
    """Return the games that an allowance buys, so rounded that a player has each seat equally often."""
    return -(-evaluator.games_for(match, allowance) // match.seats) * match.seats


def estimate_of(match: Match, payoffs: Float64s) -> Estimate:
    if match.for_score:
        return intervals.mean(Moments.of(payoffs))
    return intervals.bounded_mean(Moments.of(payoffs, share=True))


def _contest(evaluator: Evaluator, match: Match, player: TrainedPlayer, play: str, allowance: Allowance) -> Contest:
    table = match.replace(play=play)
    games = min(whole_rounds(evaluator, one, allowance) for one in (match, table))
    results = payoffs_against(player, player.policy, table.seat_configs[0], evaluator.settings.seed, games)
    return Contest(play, estimate_of(match, results), _usual(evaluator, table, games))


def _rival(evaluator: Evaluator, match: Match, player: TrainedPlayer, allowance: Allowance) -> Contest:
    games = whole_rounds(evaluator, match, allowance)
    results = payoffs_against(player, trained_rival(player), player.policy, evaluator.settings.seed, games)
    return Contest("rival", estimate_of(match, results), _usual(evaluator, match, games))


def _usual(evaluator: Evaluator, table: Match, games: int) -> Estimate:
    """Return the mean payoff of a seat when all play alike. Between rivals for the win, that is an even share."""
    if not (table.for_score or table.has_no_rivals):
        return Estimate(*[1 / table.seats] * 3)
    return estimate_of(table, mean_payoffs(evaluator.run(table, games)))
