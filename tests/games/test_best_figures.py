"""Published figures of best play and of equilibria, and how near `search` comes to them."""

import functools

import pytest

import fairgame as fg
from kit import RULE_FILES

load = functools.cache(fg.load)  # so that a game is solved once, for `solve` and for `simulate`
ONE_DIE = {"players": 2, "dice": 1}
SEAT1 = {"win.seat1": 1}
# Each has a game, its options, the weights of the metrics that add up to the figure, and the figure.
OPEN = {
    "pig": ("pig", {}, SEAT1, 0.530592725274),
    "best reply in pig": ("pig", {"play": ["best", "hold_at"]}, SEAT1, 0.587367621237),
    "piglet": (RULE_FILES / "piglet.py", {}, SEAT1, 4 / 7),
    "tic-tac-toe": ("tic_tac_toe", {}, {"draw": 1}, 1),
    "chance tic-tac-toe": ("chance_tic_tac_toe", {}, {"win.seat1": 1, "win.seat2": -1}, 17 / 630),
}
SECRET = {
    "kuhn poker": ("kuhn_poker", {}, {"score.seat1": 1}, -1 / 18),
    "liar's dice": ("liars_dice", {"variant": "classic", "rules": ONE_DIE}, SEAT1, 4 / 9),
    "sixes wild": ("liars_dice", {"variant": "classic", "rules": ONE_DIE | {"wild_face": 6}}, SEAT1, 251 / 516),
    # With one die each no house rule comes into play before the game is over.
    "house rules": ("liars_dice", {"rules": ONE_DIE}, SEAT1, 4 / 9),
    # Guessing evenly is an equilibrium. A runner then needs 2, 3 or 4 turns, with chances 1/3, 1/2 and 1/6, so the
    # runners tie in 7/18 of games, and seat 1 wins those and half of the rest.
    "chosen traps": (
        "pyramid_dash",
        {"variant": ["chosen_traps", "first_home"], "rules": {"widths": (3, 2), "traps": (1, 1)}},
        SEAT1,
        25 / 36,
    ),
}


@pytest.mark.parametrize("name", OPEN | SECRET)
@pytest.mark.slow
def test_best_reaches_the_figure_solved_and_simulated(name):
    path, options, weights, figure = (OPEN | SECRET)[name]
    game, options = load(path), {"play": "best", "metric": list(weights)} | options
    solved = fg.solve(game, **options)
    miss = abs(sum(weight * solved.metrics["value"][key] for key, weight in weights.items()) - figure)
    assert miss <= (min(1e-4, solved.to_dict()["exploitability"] + 1e-12) if name in SECRET else 1e-9)
    for key, (value, low, high) in fg.simulate(game, n=50_000, **options).metrics.iterrows():
        assert abs(value - solved.metrics["value"][key]) <= high - low < 0.03, key


def test_house_rules_that_can_pass_dice_for_ever_are_refused_with_the_reason():
    with pytest.raises(fg.BeyondSolver, match=r"no bound on its length.*search"):
        fg.solve(load("liars_dice"), rules={"players": 2, "dice": 2, "sides": 2}, play="best")


def test_clever_traps_beat_a_habit_and_nothing_else():
    def margin(*play):
        options = {"variant": ["chosen_traps", "equal_turns"], "rules": {"widths": (3, 2), "traps": (1, 1)}}
        wins = fg.solve(load("pyramid_dash"), play=play, **options).metrics["value"]
        return wins["win.seat1"] - wins["win.seat2"]

    assert margin("best", "evenly") == pytest.approx(0, abs=1e-9)
    # One who always tries the left springs both traps, and takes 4 turns. That ties 1 game in 6, and loses the rest.
    assert margin("best", "leftward(tries=1)") == pytest.approx(5 / 6, abs=1e-9)
    assert margin("ambush", "leftward(tries=1)") == pytest.approx(5 / 6, abs=1e-9)


def test_search_hardly_ever_loses_tic_tac_toe_to_best():
    run = fg.simulate(load("tic_tac_toe"), n=200, play=["search(n=10000)", "best"], rotate=True)
    assert run.metrics["value"]["win.player2"] <= 1 / 200


@pytest.mark.slow
def test_search_gains_with_its_budget_in_pig():
    few, some, many = (
        fg.simulate(
            load("pig"), n=games, rules={"goal": 20}, play=[f"search(n={n})", "hold_at"], rotate=True
        ).metrics.loc["win.player1"]
        for n, games in ((2, 4000), (20, 4000), (1000, 2000))
    )
    assert few["high"] < some["low"] and some["high"] < many["low"]
