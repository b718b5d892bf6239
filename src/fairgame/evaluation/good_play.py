"""The best play available: `best`, or else the stronger of `learned` and the rule file's strategies."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from fairgame.engine.layout import SeatConfig
from fairgame.errors import InputError
from fairgame.evaluation.allowance import Allowance
from fairgame.evaluation.evaluator import Evaluator
from fairgame.evaluation.gains import estimate_of, mean_payoffs
from fairgame.evaluation.strong_play import BestPlayResult, all_best
from fairgame.learning.trainer import trained_player
from fairgame.players.kinds import LEARNED, RANDOM
from fairgame.players.match import Match
from fairgame.simulation.self_check import verify
from fairgame.stats import intervals
from fairgame.stats.intervals import Estimate

if TYPE_CHECKING:
    from fairgame.learning.trainer import TrainedPlayer

# A play is beaten soundly by one that gains this part of an even share, or with no rivals this part of all games.
SOUND_SHARE, SOUND_CHANCE = 0.2, 0.1
SOUND_SCORE = 0.5  # the same, in standard deviations of a score
TRAINING_SECONDS = 20.0  # for one player at an effort of 1
BEATEN_BY = 0.1  # a part of the usual payoff


@dataclass(frozen=True)
class Contest:
    """The learned player's payoff among copies of a `play`, and what one more copy would get in its place."""

    play: str
    result: Estimate
    usual: Estimate
    at_random: bool = False  # whether that play takes any option with equal chance

    @property
    def gain(self) -> Estimate:
        return intervals.difference(self.result, self.usual)


@dataclass(frozen=True)
class GoodPlay:
    """A `match` with the best play available in every seat.

    Where `best` is out of reach, `contests` has how the learned player fared, or `refusal` says why there is none.
    """

    match: Match
    contests: tuple[Contest, ...] = ()
    refusal: str = ""

    @property
    def is_best(self) -> bool:
        return self.match.needs_solution

    def contest(self, play: str) -> Contest | None:
        return next((one for one in self.contests if one.play == play), None)


def find_good_play(evaluator: Evaluator, match: Match, best: BestPlayResult, allowance: Allowance) -> GoodPlay:
    """Return the best play available. `learned` counts as the stronger only if it is shown to beat every strategy."""
    if best.solution:
        return GoodPlay(all_best(match))
    default = match.replace(play=next(iter(match.game.strategies), RANDOM), rotate=False)
    try:
        learned = all_learned(evaluator, match)
        found = tuple(contests(evaluator, learned, allowance))
    except InputError as refusal:  # the game cannot be learned, or its rules break under other play
        return GoodPlay(default, refusal=str(refusal))
    play = strongest_strategy(found, str(default.players[0]))
    return GoodPlay(default.replace(play=play) if play else learned, found)


def strongest_strategy(found: Sequence[Contest], default: str) -> str | None:
    """Return the play that the learned player does worst against, or None if it is shown to beat them all.

    The `default` stays unless it is known to be an easier rival.
    """
    hardest = found[0].gain
    if (hardest.low or 0.0) > 0:
        return None
    as_hard = [one.play for one in found if (one.gain.low or 0.0) <= min(hardest.high or 0.0, 0.0)]
    return default if default in as_hard else found[0].play


def all_learned(evaluator: Evaluator, match: Match) -> Match:
    """Return a match with `learned` in every seat, trained with the effort of the settings."""
    learned = match.replace(play=LEARNED, rotate=False)
    if not learned.needs_training:
        raise InputError(f'{match.game.name} has a strategy of its own called "{LEARNED}". Rename it.')
    return learned.retrained(evaluator.settings.effort)


def is_sound(match: Match, gain: Estimate, score_deviation: float) -> bool:
    """Say whether a player that gains so much at a table of another play is known to beat it soundly."""
    if match.for_score:
        return (gain.low or 0.0) > SOUND_SCORE * score_deviation
    return (gain.low or 0.0) > (SOUND_CHANCE if match.has_no_rivals else SOUND_SHARE / match.seats)


def player_of(match: Match) -> "TrainedPlayer":
    """Return the first learned player of a match."""
    return trained_player(match, *_first_learner(match).arguments)


def seconds_to_train(match: Match) -> float:
    """Return about how long one more player like a match's takes to train."""
    effort, _ = _first_learner(match).arguments
    return TRAINING_SECONDS * effort


def _first_learner(match: Match) -> SeatConfig:
    return next(match.seat_configs[seat] for seat, one in enumerate(match.players) if one.kind.needs_training)


def contests(evaluator: Evaluator, match: Match, allowance: Allowance) -> list[Contest]:
    """Measure a match's learned player against `random` and each strategy that compiles, the hardest first."""
    from fairgame.learning.habits import payoffs_against

    plays = [play for play in (*match.game.strategies, RANDOM) if verify(match.replace(play=play))]
    found = []
    for play in plays:
        table, player = match.replace(play=play), player_of(match)
        games = min(whole_rounds(evaluator, one, allowance.part(1 / len(plays))) for one in (match, table))
        results = payoffs_against(player, player.policy, table.seat_configs[0], evaluator.settings.seed, games)
        usual = usual_payoff(evaluator, table, games)
        found.append(Contest(play, estimate_of(match, results), usual, table.players[0].kind.uniform))
    return sorted(found, key=lambda contest: contest.gain.value or 0.0)


def whole_rounds(evaluator: Evaluator, match: Match, allowance: Allowance) -> int:
    """Return the games that an allowance buys, so rounded that a player has each seat equally often."""
    return -(-evaluator.games_for(match, allowance) // match.seats) * match.seats


def usual_payoff(evaluator: Evaluator, table: Match, games: int) -> Estimate:
    """Return the mean payoff of a seat when all play alike. Between rivals for the win, that is an even share."""
    if not (table.for_score or table.has_no_rivals):
        return Estimate(*[1 / table.seats] * 3)
    return estimate_of(table, mean_payoffs(evaluator.run(table, games)._replace(replicates=1)))


def is_beaten(contest: Contest) -> bool:
    """Say whether the learned player is known to get clearly less than a copy of its rivals would."""
    return (contest.gain.high or 0.0) < -BEATEN_BY * abs(contest.usual.value or 0.0)
