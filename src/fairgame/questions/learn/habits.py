"""Finds a learned player's habits: how it opens, what it takes when, and where it gains by parting from a strategy."""

from dataclasses import dataclass

import numpy as np

from fairgame.evaluation.allowance import Allowance
from fairgame.evaluation.evaluator import Evaluator
from fairgame.evaluation.good_play import whole_rounds
from fairgame.learning.habits import Parting, Phase, Pick, PickCounts, count_picks
from fairgame.learning.trainer import TrainedPlayer
from fairgame.players.match import Match
from fairgame.simulation.self_check import trial_of
from fairgame.stats import intervals
from fairgame.stats.intervals import DEFAULT_ALPHA, Estimate, Moments

WATCHED_GAMES = 4000
MIN_CHANCES = 200  # times that a pick must have been legal, to say anything of it
MIN_OPENING = 0.1  # the share of games in which an opening is worth naming
SELDOM = 0.005  # a pick that is taken at a smaller share of its chances counts as never taken
# For a pick to be early or late: its rate then, and how many times that is of its rate at the other end.
MIN_RATE, MIN_RATIO = 0.1, 2.0
MAX_PARTINGS = 10


@dataclass(frozen=True)
class Timing:
    """How often a pick is taken when it is legal, in the first and in the last third of a typical game."""

    pick: Pick
    early: float
    late: float


@dataclass(frozen=True)
class Departure:
    """What a strategy gains by taking a `pick` wherever the learned player would, most often `instead_of` another."""

    pick: Pick
    instead_of: Pick
    times: float  # a game
    gain: Estimate


@dataclass(frozen=True)
class Habits:
    """`departures` are from the play that is named as `strategy`, and only those that are known to gain."""

    openings: tuple[tuple[Pick, float], ...]
    early: tuple[Timing, ...]
    late: tuple[Timing, ...]
    never: tuple[Pick, ...]
    strategy: str | None
    departures: tuple[Departure, ...]


def find_habits(
    evaluator: Evaluator, match: Match, player: TrainedPlayer, strategy: str | None, allowance: Allowance
) -> Habits:
    """Return the habits of a player. `match` has it in every seat."""
    games = whole_rounds(evaluator, match, allowance.part(1 / (MAX_PARTINGS + 2)))
    turns = max(round(trial_of(match).turns_per_game), 1)
    counts = count_picks(player, turns, evaluator.settings.seed, min(games, WATCHED_GAMES))
    timings = _timings(counts)
    early = [one for one in timings if one.early >= max(MIN_RATE, MIN_RATIO * one.late)]
    late = [one for one in timings if one.late >= max(MIN_RATE, MIN_RATIO * one.early)]
    legal, taken = counts.legal[Phase.EARLY :].sum(axis=0), counts.taken[Phase.EARLY :].sum(axis=0)
    never = [
        place
        for place in np.argsort(-legal, kind="stable")
        if taken[place] < SELDOM * legal[place] and legal[place] >= MIN_CHANCES
    ]
    return Habits(
        openings=_openings(counts),
        early=tuple(sorted(early, key=lambda one: one.late - one.early)),
        late=tuple(sorted(late, key=lambda one: one.early - one.late)),
        never=tuple(counts.picks[place] for place in never),
        strategy=strategy,
        departures=_departures(evaluator, match.replace(play=strategy), player, games) if strategy else (),
    )


def _openings(counts: PickCounts) -> tuple[tuple[Pick, float], ...]:
    shares = counts.taken[Phase.OPENING] / max(counts.taken[Phase.OPENING].sum(), 1)
    commonest = np.argsort(-shares, kind="stable")
    return tuple((counts.picks[place], float(shares[place])) for place in commonest if shares[place] >= MIN_OPENING)


def _timings(counts: PickCounts) -> list[Timing]:
    ends = [Phase.EARLY, Phase.LATE]
    known = np.flatnonzero(counts.legal[ends].min(axis=0) >= MIN_CHANCES)
    return [
        Timing(counts.picks[place], *(counts.taken[ends, place] / counts.legal[ends, place]).tolist())
        for place in known
    ]


def _departures(evaluator: Evaluator, table: Match, player: TrainedPlayer, games: int) -> tuple[Departure, ...]:
    """Try each of the commonest differences alone, on the same seeds as the strategy. They share an error rate."""
    parting, seed = Parting(player, table.seat_configs[0]), evaluator.settings.seed
    usual, parted = parting.play((), seed, games)
    times = parted.sum(axis=1)
    tried = [place for place in np.argsort(-times, kind="stable")[:MAX_PARTINGS].tolist() if times[place]]
    found = []
    for place in tried:
        gain = intervals.mean(Moments.of(parting.play([place], seed, games)[0] - usual), DEFAULT_ALPHA / len(tried))
        if (gain.low or 0.0) > 0:
            instead_of = parting.picks[int(parted[place].argmax())]
            found.append(Departure(parting.picks[place], instead_of, float(times[place] / games), gain))
    return tuple(sorted(found, key=lambda departure: -(departure.gain.value or 0.0)))
