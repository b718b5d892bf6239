"""Compares two sets of rules under good play: with several separately trained players, paired across the sides."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from fairgame.authoring.label_keys import snake_case
from fairgame.authoring.metrics import Metric
from fairgame.authoring.sheets import cell_differences, sheets_of
from fairgame.evaluation.allowance import Allowances
from fairgame.evaluation.evaluator import Evaluator
from fairgame.evaluation.good_play import Contest, all_learned, contests, player_of, strongest_strategy
from fairgame.evaluation.strong_play import all_best, solve_best
from fairgame.learning.habits import Phase, Pick, count_picks
from fairgame.learning.problem import inherit, problem_of
from fairgame.players.match import Match
from fairgame.questions.compare.comparison import Comparison, PairedSides, compare
from fairgame.simulation.cost_model import game_cost
from fairgame.stats.equivalence import Change, Contrast, sequential_test
from fairgame.stats.intervals import DEFAULT_ALPHA
from fairgame.stats.replicates import pool_contrasts
from fairgame.stats.verdicts import classify_interval

PLAYERS = (3, 6)  # at the first look, and at a second if that seems to show a change
WATCHED_GAMES = 1000
MIN_USE = 0.05  # times a game
MIN_SHIFT, MIN_RATIO = 0.25, 1.5  # for a pick to have shifted: in times a game, and as a multiple


@dataclass(frozen=True)
class Shift:
    """How many times a game the learned players take a pick, `before` and `after` the change."""

    pick: Pick
    before: float
    after: float


@dataclass(frozen=True)
class GoodComparison:
    """A comparison under good play.

    `contests` has the learned player's result among copies of the analysed play, on each side.
    """

    comparison: Comparison
    contests: tuple[Contest, ...] = ()
    shifts: tuple[Shift, ...] = ()


def compare_good_play(
    evaluator: Evaluator, analysed: Comparison, allowances: Allowances, requested: Sequence[Sequence[Metric]]
) -> GoodComparison:
    """Repeat a comparison with `best`, or else with `learned` if it beats the strategies on either side."""
    if all(solve_best(evaluator, one).solution for one in (analysed.before, analysed.after)):
        before, after = all_best(analysed.before), all_best(analysed.after)
        return GoodComparison(compare(evaluator, before, after, allowances, analysed.tolerance, requested))
    sides = [all_learned(evaluator, one) for one in (analysed.before, analysed.after)]
    found = [contests(evaluator, one, allowances["contests"]) for one in _with_parent(sides)]
    usual = tuple(one for side in found for one in side if one.play == str(analysed.before.players[0]))
    play, after_change = (strongest_strategy(side, str(analysed.before.players[0])) for side in found)
    if play and after_change and play in {one.play for one in found[1]}:
        before, after = (one.replace(play=play) for one in sides)
        if before.seat_configs == analysed.before.seat_configs:
            return GoodComparison(analysed, usual)
        return GoodComparison(compare(evaluator, before, after, allowances, analysed.tolerance, requested), usual)
    comparison = compare_trained(evaluator, sides[0], sides[1], allowances, analysed.tolerance, requested)
    return GoodComparison(comparison, usual, find_shifts(evaluator, sides))


def compare_trained(
    evaluator: Evaluator,
    before: Match,
    after: Match,
    allowances: Allowances,
    tolerance: float,
    requested: Sequence[Sequence[Metric]],
) -> Comparison:
    """Compare two matches that have learned players. Each of several pairs of players has games of its own."""
    settings, sides = evaluator.settings, _with_parent([before, after])
    replicates: list[list[Contrast]] = []
    played = []

    def look(players: int) -> list[Contrast]:
        for number in range(len(replicates), players):
            own = Evaluator(replace(settings, seed=(settings.seed + number) % 2**64, replicates=1))
            matches = [one.replicate(number) for one in sides]
            first_looks = own.first_looks(list(zip(matches, requested, strict=True)), allowances["trained"])
            played.append(own.games_for(max(matches, key=game_cost), allowances["trained"]))
            replicates.append(PairedSides(first_looks, requested).look(played[-1]))
        return pool_contrasts(replicates)

    changes = sequential_test(look, PLAYERS, DEFAULT_ALPHA, tolerance, lambda change, _: _seems_changed(change))
    return Comparison(before, after, tuple(changes), sum(played), settings.seed, tolerance, {}, len(replicates))


def find_shifts(evaluator: Evaluator, sides: Sequence[Match]) -> tuple[Shift, ...]:
    """Return the picks that each of the first players takes much more or much less often after the change."""
    settings = evaluator.settings
    rates: list[dict[Pick, np.ndarray]] = []
    for side in _with_parent(sides):
        players = [player_of(side.replicate(number)) for number in range(PLAYERS[0])]
        counts = [count_picks(player, 1, settings.seed, WATCHED_GAMES) for player in players]
        taken = np.array([one.taken[Phase.EARLY :].sum(axis=0) for one in counts]) / WATCHED_GAMES
        rates.append(dict(zip(counts[0].picks, taken.T, strict=True)))
    shifts = []
    for pick in filter(rates[1].__contains__, rates[0]):
        low, high = sorted((rates[0][pick], rates[1][pick]), key=np.mean)
        if (high - low).min() >= MIN_SHIFT and high.mean() >= MIN_RATIO * low.mean():
            shifts.append(Shift(pick, float(rates[0][pick].mean()), float(rates[1][pick].mean())))
    return tuple(sorted(shifts, key=lambda one: (one.after < one.before, -abs(one.after - one.before))))


def _with_parent(sides: Sequence[Match]) -> Sequence[Match]:
    """Return the sides with players that train on from those of the first, if their shapes allow it.

    The first side gets the same further training, or that training is what would be measured.
    """
    if (
        all(one.needs_training for one in sides)
        and inherit(problem_of(sides[1]), problem_of(sides[0]))
        and not _changes_an_unused_card(*sides)
    ):
        return [one.trained_on_from(sides[0]) for one in sides]
    return sides


def _changes_an_unused_card(before: Match, after: Match) -> bool:
    """Say whether a card differs that the first player hardly takes. One that trained on might never try it again."""
    old, new = sheets_of(before.rules), sheets_of(after.rules)
    changed = {cell.row for name in old.keys() & new.keys() for cell in cell_differences(old[name], new[name])}
    if not changed:
        return False
    counts = count_picks(player_of(before), 1, 0, WATCHED_GAMES)
    taken = counts.taken[Phase.EARLY :].sum(axis=0) / WATCHED_GAMES
    used = {snake_case(pick.name) for pick, times in zip(counts.picks, taken, strict=True) if times >= MIN_USE}
    return bool({snake_case(row) for row in changed} & {snake_case(pick.name) for pick in counts.picks} - used)


def _seems_changed(change: Change) -> bool:
    """Say whether more players may well show an undecided metric to have changed."""
    if change.key.startswith("win.seat") and abs(change.difference.value or 0.0) > 2 * change.tolerance:
        return True
    return classify_interval(change.difference, -change.tolerance, change.tolerance) == "outside"
