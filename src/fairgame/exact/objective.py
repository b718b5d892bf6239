"""What the best players are after: one side that maximises, or two whose results have a constant sum."""

from dataclasses import dataclass

import numpy as np

from fairgame.arrays import Float64s, Int64s
from fairgame.engine.runtime.games import Row
from fairgame.errors import BeyondSolver
from fairgame.exact.graph import EdgeLabels, Effect
from fairgame.players.match import Match
from fairgame.simulation.runner import Runner
from fairgame.simulation.runs import retrying
from fairgame.simulation.samples import win_shares

TRIAL_GAMES, SAME = 100, 1e-9


@dataclass(frozen=True)
class Sides:
    """The first side maximises its total, and the second, which may be empty, minimises that."""

    first: tuple[int, ...]  # players
    second: tuple[int, ...]
    totals: Float64s  # the first side's, for each ending
    endless: float  # and for a game with no end
    whole: float  # both sides' together
    endless_fits: bool  # a game with no end has that sum too

    def signs(self, players: int) -> Int64s:
        return np.array([(one in self.first) - (one in self.second) for one in range(players)])

    def own(self, total: Float64s, sign: Int64s) -> Float64s:
        """Return a player's result, from the first side's total and the sign of the player's side."""
        return np.where(sign < 0, (self.whole - total) / max(len(self.second), 1), total / len(self.first))


def seat_results(match: Match, winners: Int64s, scores: Float64s) -> Float64s:
    """Return what each seat plays for, in a row for each of some endings. Rivals share a game that nobody wins."""
    if match.for_score:
        return np.broadcast_to(scores.mean(axis=1, keepdims=True), scores.shape) if match.together else scores
    if match.together:
        return np.broadcast_to((winners[:, None] != 0).astype(float), scores.shape)
    return np.where(winners[:, None] == 0, 1 / match.seats, win_shares(winners, match.seats))


def no_best(match: Match, reason: str, kind: type[BeyondSolver] = BeyondSolver) -> BeyondSolver:
    """Return the refusal of `best`."""
    searching = match.with_players({"best": "search"}).command("simulate")
    return kind(f"{reason} For strong play, use search: {searching}")


def try_sides(match: Match) -> None:
    """Refuse at once if a few random games show that best play has no meaning."""
    count = sum(player.is_open for player in match.players)
    if count > 1 and match.layout.secrets and (count > 2 or match.game.cooperative):
        raise _partners(match)
    if count > 1 and match.engine.build:
        rows = retrying(
            lambda: Runner(match.with_random_players, 0, max_turns=min(match.game.max_turns, 1000)).rows(0, TRIAL_GAMES)
        )
        rows = rows[rows[:, Row.FINISHED] == 1]
        scores = rows.view(np.float64)[:, Row.RECORD : Row.RECORD + match.seats]
        _sides(match, rows[:, Row.WINNERS], scores, rows[:, Row.SHIFT])


def sides_of(match: Match, labels: EdgeLabels) -> Sides:
    """Return the sides, with a total for each label that ends the game."""
    endings = labels.effects[labels.effect[labels.flag(Effect.OVER)]]
    scores = endings.view(np.float64)[:, Effect.RECORD : Effect.RECORD + match.seats]
    sides = _sides(match, endings[:, Effect.WINNERS], scores, endings[:, Effect.SHIFT])
    if match.layout.secrets and max(len(sides.first), len(sides.second)) > 1:
        raise _partners(match)
    return sides


def no_constant_sum(match: Match) -> BeyondSolver:
    results = "scores" if match.for_score else "shares of the win"
    return no_best(
        match,
        f"The {results} of the best players in {match.game.name} do not always add up to the same, so no one way to"
        " play is best: it depends on whether they help each other.",
    )


def _partners(match: Match) -> BeyondSolver:
    return no_best(match, f"{match.game.name} has secrets, so best works for one seat, or for two that are rivals.")


def _sides(match: Match, winners: Int64s, scores: Float64s, shifts: Int64s) -> Sides:
    seats, together, by_seat = match.seats, match.together, seat_results(match, winners, scores)
    players = [index for index, player in enumerate(match.players) if player.is_open]
    results = {one: by_seat[np.arange(len(shifts)), (one + shifts) % seats] for one in players}
    groups: list[list[int]] = []
    for one in players:
        alike = [group for group in groups if np.allclose(results[group[0]], results[one], rtol=0, atol=SAME)]
        if alike and (together or len(players) > 2 or not _is_constant(results[one])):
            alike[0].append(one)
        else:
            groups.append([one])
    if len(groups) > 2:
        raise no_best(
            match,
            f"With {len(players)} rivals in {match.game.name} no one way to play is best: it depends on who sides"
            " with whom. best can take one seat against fixed strategies.",
        )
    first, second = (*groups, [])[:2]
    totals, both = (np.sum([results[one] for one in group], axis=0) for group in (first, players))
    if second and not _is_constant(both):
        raise no_constant_sum(match)
    each = 0.0 if together else 1 / seats
    whole = float(both[0]) if len(both) else each * len(players)
    if match.for_score:
        each = whole / len(players) if second else float(totals.min(initial=0.0)) / len(first)
    fits = not second or abs(each * len(players) - whole) <= SAME * max(abs(whole), 1)
    return Sides(tuple(first), tuple(second), totals, each * len(first), whole, fits)


def _is_constant(numbers: Float64s) -> bool:
    return not len(numbers) or bool(np.ptp(numbers) <= SAME * max(np.abs(numbers).max(), 1))
