"""Defines what the `best` players maximise: they form one side, or two sides whose results have a constant sum."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from fairgame.arrays import Float64s, Int64s
from fairgame.engine.runtime.game_loop import Row
from fairgame.errors import BeyondSolver
from fairgame.exact.graph import EdgeLabels, Effect
from fairgame.players.kinds import BEST, SEARCH
from fairgame.players.match import Match
from fairgame.simulation.runner import Runner
from fairgame.simulation.runs import with_interpreter_fallback
from fairgame.simulation.samples import win_shares

TRIAL_GAMES = 100  # random games that are played to refuse a match before it is explored
TOLERANCE = 1e-9  # results this close are equal


@dataclass(frozen=True)
class Sides:
    """The `best` players as two sides. The first maximises its total, and the second, if any, minimises that."""

    first: tuple[int, ...]  # players
    second: tuple[int, ...]
    totals: Float64s  # the first side's, for each ending
    endless: float  # the first side's total in a game that never ends
    constant_sum: float  # both sides' totals together
    endless_is_constant_sum: bool  # a game that never ends has that sum too

    def signs(self, players: int) -> Int64s:
        """Return for each player 1 on the first side, -1 on the second, and 0 on neither."""
        signs = np.zeros(players, np.int64)
        signs[list(self.first)] = 1
        signs[list(self.second)] = -1
        return signs

    def player_result(self, total: Float64s, sign: NDArray[np.int8]) -> Float64s:
        """Return a player's result, from the first side's total and the sign of the player's side."""
        return np.where(sign < 0, (self.constant_sum - total) / max(len(self.second), 1), total / len(self.first))


def seat_payoffs(match: Match, winners: Int64s, scores: Float64s) -> Float64s:
    """Return each seat's payoff, in a row for each ending. Rivals share a game that nobody wins."""
    if match.for_score:
        return np.broadcast_to(scores.mean(axis=1, keepdims=True), scores.shape) if match.has_no_rivals else scores
    if match.has_no_rivals:
        return np.broadcast_to((winners[:, None] != 0).astype(float), scores.shape)
    return np.where(winners[:, None] == 0, 1 / match.seats, win_shares(winners, match.seats))


def best_play_error(match: Match, reason: str, kind: type[BeyondSolver] = BeyondSolver) -> BeyondSolver:
    """Return the error that refuses `best` for this reason, and suggests `search`."""
    searching = match.with_players({BEST: SEARCH}).command("simulate")
    return kind(f"{reason} For strong play, use search: {searching}")


def check_sides_early(match: Match) -> None:
    """Raise `BeyondSolver` before exploring, if the seats or a few random games show that best play is undefined."""
    best_players = sum(player.kind.needs_solution for player in match.players)
    if best_players > 1 and match.layout.secrets and (best_players > 2 or match.game.cooperative):
        raise _secrets_error(match)
    if best_players > 1 and match.engine.build:
        max_turns = min(match.game.max_turns, 1000)
        rows = with_interpreter_fallback(
            lambda: Runner(match.with_random_players, 0, max_turns=max_turns).rows(0, TRIAL_GAMES)
        )
        rows = rows[rows[:, Row.FINISHED] == 1]
        scores = rows.view(np.float64)[:, Row.RECORD : Row.RECORD + match.seats]
        _group_into_sides(
            match, rows[:, Row.WINNERS], scores, rows[:, Row.ROTATION]
        )  # raises if there are no valid sides


def sides_of(match: Match, labels: EdgeLabels) -> Sides:
    """Return the sides, with a total for each label that ends the game, or raise `BeyondSolver`."""
    endings = labels.effects[labels.effect[labels.flag(Effect.OVER)]]
    scores = endings.view(np.float64)[:, Effect.RECORD : Effect.RECORD + match.seats]
    sides = _group_into_sides(match, endings[:, Effect.WINNERS], scores, endings[:, Effect.ROTATION])
    if match.layout.secrets and max(len(sides.first), len(sides.second)) > 1:
        raise _secrets_error(match)
    return sides


def not_constant_sum_error(match: Match) -> BeyondSolver:
    """Return the error for two sides whose results do not have a constant sum."""
    results = "scores" if match.for_score else "shares of the win"
    return best_play_error(
        match,
        f"The {results} of the best players in {match.game.name} do not always add up to the same, so no one way to"
        " play is best: it depends on whether they help each other.",
    )


def _secrets_error(match: Match) -> BeyondSolver:
    return best_play_error(
        match, f"{match.game.name} has secrets, so best works for one seat, or for two that are rivals."
    )


def _group_into_sides(match: Match, winners: Int64s, scores: Float64s, rotations: Int64s) -> Sides:
    """Group the `best` players whose results agree in all these endings.

    Raise `BeyondSolver` unless they form one side, or two with a constant sum.
    """
    seats = match.seats
    together = match.has_no_rivals
    by_seat = seat_payoffs(match, winners, scores)
    players = [index for index, player in enumerate(match.players) if player.kind.needs_solution]
    results = {player: by_seat[np.arange(len(rotations)), (player + rotations) % seats] for player in players}
    groups: list[list[int]] = []
    for player in players:
        allies = [group for group in groups if np.allclose(results[group[0]], results[player], rtol=0, atol=TOLERANCE)]
        if allies and (together or len(players) > 2 or not _is_constant(results[player])):
            allies[0].append(player)
        else:
            groups.append([player])
    if len(groups) > 2:
        raise best_play_error(
            match,
            f"With {len(players)} rivals in {match.game.name} no one way to play is best: it depends on who sides"
            " with whom. best can take one seat against fixed strategies.",
        )
    first, second = (*groups, [])[:2]
    totals, combined = (np.sum([results[player] for player in group], axis=0) for group in (first, players))
    if second and not _is_constant(combined):
        raise not_constant_sum_error(match)
    endless_result = 0.0 if together else 1 / seats
    constant_sum = float(combined[0]) if len(combined) else endless_result * len(players)
    if match.for_score:
        endless_result = constant_sum / len(players) if second else float(totals.min(initial=0.0)) / len(first)
    fits = not second or abs(endless_result * len(players) - constant_sum) <= TOLERANCE * max(abs(constant_sum), 1)
    return Sides(
        first=tuple(first),
        second=tuple(second),
        totals=totals,
        endless=endless_result * len(first),
        constant_sum=constant_sum,
        endless_is_constant_sum=fits,
    )


def _is_constant(numbers: Float64s) -> bool:
    return not len(numbers) or bool(np.ptp(numbers) <= TOLERANCE * max(np.abs(numbers).max(), 1))
