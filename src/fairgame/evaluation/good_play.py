"""Good play where `best` is out of reach: several separately trained players, unless a strategy is stronger."""

from dataclasses import dataclass, replace

from fairgame.arrays import Float64s
from fairgame.evaluation.allowance import Allowance
from fairgame.evaluation.evaluator import Evaluator
from fairgame.evaluation.gains import mean_payoffs
from fairgame.learning.habits import payoffs_against
from fairgame.learning.trainer import TrainedPlayer, trained_player
from fairgame.players.kinds import RANDOM
from fairgame.players.match import Match
from fairgame.players.player import Player
from fairgame.simulation.self_check import verify
from fairgame.stats import intervals
from fairgame.stats.intervals import Estimate, Moments

SEED_STEP = 1000  # between the players of one verdict, so that `seed=1` shares none of them with `seed=0`


@dataclass(frozen=True)
class Contest:
    """The learned player's payoff among copies of a `play`, and what one more copy would get in its place."""

    play: str
    result: Estimate
    usual: Estimate

    @property
    def gain(self) -> Estimate:
        return intervals.difference(self.result, self.usual)


def replicate(match: Match, number: int, effort: float) -> Match:
    """Return a match with the learned players of that number, counted from 0, trained with so much more effort."""

    def other(player: Player) -> Player:
        given = dict(player.arguments)
        arguments = {"effort": given["effort"] * effort, "seed": given["seed"] + SEED_STEP * number}
        return replace(player, arguments=tuple(arguments.items()), given=tuple(arguments))

    return match.replace(play=[str(other(one) if one.kind.needs_training else one) for one in match.players])


def player_of(match: Match) -> TrainedPlayer:
    """Return the first learned player of a match."""
    seat = next(seat for seat, one in enumerate(match.players) if one.kind.needs_training)
    return trained_player(match, *match.seat_configs[seat].arguments)


def contests(evaluator: Evaluator, match: Match, allowance: Allowance) -> list[Contest]:
    """Measure a match's learned player against `random` and each strategy that compiles, the hardest first."""
    plays = [play for play in (*match.game.strategies, RANDOM) if verify(match.replace(play=play))]
    found = []
    for play in plays:
        table, player = match.replace(play=play), player_of(match)
        games = min(whole_rounds(evaluator, one, allowance.part(1 / len(plays))) for one in (match, table))
        results = payoffs_against(player, player.policy, table.seat_configs[0], evaluator.settings.seed, games)
        found.append(Contest(play, estimate_of(match, results), usual_payoff(evaluator, table, games)))
    return sorted(found, key=lambda contest: contest.gain.value or 0.0)


def whole_rounds(evaluator: Evaluator, match: Match, allowance: Allowance) -> int:
    """Return the games that an allowance buys, so rounded that a player has each seat equally often."""
    return -(-evaluator.games_for(match, allowance) // match.seats) * match.seats


def estimate_of(match: Match, payoffs: Float64s) -> Estimate:
    """Return the mean of some payoffs."""
    if match.for_score:
        return intervals.mean(Moments.of(payoffs))
    return intervals.bounded_mean(Moments.of(payoffs, share=True))


def usual_payoff(evaluator: Evaluator, table: Match, games: int) -> Estimate:
    """Return the mean payoff of a seat when all play alike. Between rivals for the win, that is an even share."""
    if not (table.for_score or table.has_no_rivals):
        return Estimate(*[1 / table.seats] * 3)
    return estimate_of(table, mean_payoffs(evaluator.run(table, games)))
