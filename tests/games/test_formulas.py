"""The formulas of the bundled games agree with simulation and with the solver."""

import pytest

import fairgame as fg
from fairgame.exact.budget import Budget
from fairgame.exact.solution import solve
from fairgame.simulation.runs import Run, sample
from games.bundled import VARIANTS, at_each_count, case, program, small

FORMULAS = {
    "chance_tic_tac_toe": ["odds_of_a_counted_guess", "odds_of_a_blind_guess"],
    "conquest": ["even_contests"],
    "dead_weight": ["odds_of_a_run"],
    ("dead_weight", "activation"): ["odds_of_a_run", "odds_of_an_item"],
    "elevator_action": ["odds_of_a_terrorist"],
    "kuhn_poker": ["honest_odds"],
    "liars_dice": ["odds_of_a_claim"],
    "lucky_star": ["odds_of_the_board"],
    "lucky_star_skill": ["odds_of_the_deal"],
    "pig": ["bust_odds"],
    "prince_pawn_con": ["odds_of_one_roll", "odds_with_rerolls"],
    "pyramid_dash": ["trap_odds", "winners"],
    ("pyramid_dash", "adjacent"): ["trap_odds"],
    "rivea": ["odds_of_the_first_attempt"],
}
# With the two points of a small board, the first point would win, and there would be no contest to count.
NEEDED = {("conquest", "all_but_one"): {"points": 3}}
BUDGET = Budget(states=1_000_000, branches=3_000_000)
SOLVABLE_WITH = {
    "chance_tic_tac_toe": {"tiles": (7, 1, 1)},
    ("conquest", "all_but_one"): {"die": 2},
    ("conquest", "chance_zones"): {"die": 2},
    "elevator_action": {"players": 2, "top": 22},
    "liars_dice": {"players": 2, "dice": 2, "sides": 3},
    ("pyramid_dash", "chosen_traps"): {"widths": (3, 2), "traps": (1, 1)},
    "rivea": {"levels": 2, "attempts": 3},
    ("rivea", "short"): {},
}
TOO_LARGE = {"dead_weight", "lucky_star", "lucky_star_skill"}


def entry(table, name, variant, default):
    """Return what a table has for this variant, or else for its game."""
    return table.get((name, variant), table.get(name, default))


def match_of(name, variant):
    return small(name).replace(variant, changes=entry(NEEDED, name, variant, {}))


def predicted(match, formula):
    """Return the match as a formula wants it played, and the formula's values by metric."""
    (found,) = (one for one in match.game.formulas if one.function.__name__ == formula)
    played = match.replace(play=found.play)
    values = found.function(played.rules)
    assert values, f"{formula} gives no figure"
    return played, {played.catalogue.find(key): float(value) for key, value in values.items()}


CASES = [(name, variant, one) for name, variant in VARIANTS for one in entry(FORMULAS, name, variant, [])]
SEATS = {name: [one.seats for one in at_each_count(small(name))] for name in {name for name, _, _ in CASES}}


def test_the_listed_formulas_are_those_that_give_figures():
    found = [
        (name, variant, formula.function.__name__)
        for name, variant in VARIANTS
        for formula in program(name).game.formulas
        if formula.function(match_of(name, variant).rules)
    ]
    assert found == CASES
    assert {key for name, variant, _ in CASES for key in (name, (name, variant))} >= FORMULAS.keys()


@pytest.mark.parametrize(
    ("name", "variant", "formula", "seats"),
    [case(*one, seats, slow=seats != small(one[0]).seats) for one in CASES for seats in SEATS[one[0]]],
)
def test_a_formula_agrees_with_simulation(name, variant, formula, seats):
    (match,) = (one for one in at_each_count(match_of(name, variant)) if one.seats == seats)
    played, values = predicted(match, formula)
    games = sample(Run(played, 3000, seed=seats, threads=1))
    for metric, value in values.items():
        _, low, high = games.estimate(metric, alpha=1e-6)
        assert low <= value <= high, metric.key


@pytest.mark.parametrize(("name", "variant", "formula"), [one for one in CASES if one[0] not in TOO_LARGE])
def test_a_formula_agrees_with_the_solver(name, variant, formula):
    match = match_of(name, variant).replace(changes=entry(SOLVABLE_WITH, name, variant, {}))
    played, values = predicted(match, formula)
    solution = solve(played, BUDGET)
    assert {metric: solution.estimate(metric).value for metric in values} == pytest.approx(values, abs=1e-9)


@pytest.mark.parametrize(
    ("name", "variant", "formula"), [case(*one, slow=one[1] is not None) for one in CASES if one[0] in TOO_LARGE]
)
def test_a_game_that_is_listed_as_too_large_is_so(name, variant, formula):
    """When the solver learns to solve one, take it off the list, and the test above checks its formula."""
    played, _ = predicted(match_of(name, variant), formula)
    with pytest.raises(fg.BeyondSolver, match="too large to solve exactly"):
        solve(played, BUDGET)
