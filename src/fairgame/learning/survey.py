"""Surveys random play before training: which values each number of the view takes, and what games come to."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from fairgame.arrays import Float64s, Int64s
from fairgame.engine.kernels import Kernel
from fairgame.engine.runtime.choices import random_legal
from fairgame.engine.runtime.frame import Frame
from fairgame.engine.runtime.game_loop import is_over
from fairgame.engine.runtime.primitives import logical_shift_right
from fairgame.engine.runtime.rng import mix64
from fairgame.learning.cards import cards_of
from fairgame.learning.games import GameFailed, Games, play_one, prepare_games, seat_choosers, write_payoffs
from fairgame.learning.view import lay_out_view
from fairgame.players.match import Match
from fairgame.players.network.observation import Extra, View, read_view

SURVEY_SEED = 0x5EED5EED5EED
SAMPLED_VIEWS = 1024
MIN_GAMES, MAX_GAMES = 16, 4000
ENOUGH_CHOICES, MAX_CHOICES = 60_000, 1_000_000
PAYOFF, SCORE_LEAD, TURNS, FINISHED = range(4)  # the columns of a game's results


@dataclass(frozen=True, eq=False)
class Survey:
    """A sample of views, followed by the least and the most of each number, and the `results` of each game.

    `sheets` has the numbers of each sheet as they were surveyed.
    """

    numbers: Int64s
    results: Float64s
    choices_per_game: float
    sheets: dict[str, Float64s]


class Reservoir(NamedTuple):
    """An even sample of the views so far (Vitter's algorithm R), with the extremes of all in its last two rows."""

    reader: View
    views: Int64s
    current: Int64s
    seen: Int64s  # one count


def survey_game(match: Match) -> Survey:
    """Play some games at random, and return what they showed."""
    view, _ = lay_out_view(match.layout)
    size = view.size + Extra.END
    reservoir = Reservoir(
        view, np.zeros((SAMPLED_VIEWS + 2, size), np.int64), np.zeros(size, np.int64), np.zeros(1, np.int64)
    )
    reservoir.views[-2:] = [[np.iinfo(np.int64).max], [np.iinfo(np.int64).min]]
    games = prepare_games(match, match.game.max_turns, fast=False)
    seat_choosers(games, [(_sample_and_choose, reservoir)])
    results = np.zeros((MAX_GAMES, 4))
    played = _play(games, reservoir, results, np.zeros(match.seats))
    if played < 0:
        raise GameFailed(games.frame, SURVEY_SEED, ~played)
    seen = int(reservoir.seen[0])
    numbers = (
        np.vstack([reservoir.views[: min(seen, SAMPLED_VIEWS)], reservoir.views[-2:]]) if seen else reservoir.views[:1]
    )
    sheets = {cards.rule: cards.numbers for cards in cards_of(match.layout)}
    return Survey(numbers, results[:played], seen / played, sheets)


def score_lead(t: Frame, seat: int, no_rivals: int) -> float:
    """Return a seat's score less the best of its rivals', or with no rivals the score itself."""
    best = -1e300
    for other in range(t.players):
        if other != seat:
            best = max(best, t.scores[other])
    return t.scores[seat] if no_rivals else t.scores[seat] - best


@Kernel
def _sample_and_choose(t: Frame, reservoir: Reservoir) -> None:
    current, views, seen = reservoir.current, reservoir.views, reservoir.seen[0]
    read_view(t, reservoir.reader, current)
    row = seen if seen < SAMPLED_VIEWS else logical_shift_right(mix64(seen), 1) % (seen + 1)
    least, most = views[SAMPLED_VIEWS], views[SAMPLED_VIEWS + 1]
    for place in range(len(current)):
        least[place] = min(least[place], current[place])
    for place in range(len(current)):
        most[place] = max(most[place], current[place])
    for place in range(len(current) if row < SAMPLED_VIEWS else 0):
        views[row, place] = current[place]
    reservoir.seen[0] = seen + 1
    t.advice = random_legal(t)


@Kernel
def _play(games: Games, reservoir: Reservoir, results: Float64s, payoffs: Float64s) -> int:
    """Return the number of games played, or the complement of the number of one that failed."""
    t, game = games.frame, 0
    while game < MIN_GAMES or (game < MAX_GAMES and reservoir.seen[0] < ENOUGH_CHOICES):
        if game and reservoir.seen[0] > MAX_CHOICES:
            break
        if play_one(games, SURVEY_SEED, game):
            return ~game
        write_payoffs(games, payoffs)
        seat = game % t.players
        results[game, PAYOFF] = payoffs[seat]
        results[game, SCORE_LEAD] = score_lead(t, seat, games.no_rivals)
        results[game, TURNS] = t.turns
        results[game, FINISHED] = is_over(t)
        game += 1
    return game
