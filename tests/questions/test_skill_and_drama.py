"""Skill and drama, on games whose answers can be worked out by hand."""

import itertools
import json
import math

import numpy as np
import pytest

import fairgame as fg
import kit
from fairgame.exact.sample_paths import sample_win_chances
from fairgame.exact.solution import solve
from fairgame.questions.drama.drama_metrics import Drama
from fairgame.questions.drama.swings import measure_swings
from fairgame.simulation.runs import Run
from fairgame.simulation.win_chances import WinChances, estimate_win_chances
from kit import match, small

# A coin gives one of two seats a point, 13 times. The first point counts `first` times, and the choice does nothing.
RACE = small(
    """
    if rules.asks:
        table.choose(SIDE)
    s.lead += (2 * table.pick(2) - 1) * (rules.first if s.tosses == 0 else 1)
    s.tosses += 1
    if rules.clutter:
        s.clutter = table.roll(1_000_000_000)
    if s.tosses == 13:
        table.win(0 if s.lead > 0 else 1)
    table.end_turn()
    """,
    state="lead: int = 0\ntosses: int = 0\nclutter: int = 0",
    rules="first: int = fg.rule(1, 'Points')\nasks: bool = fg.rule(False, 'Choice')\n"
    "clutter: bool = fg.rule(False, 'Too many states to solve')",
    parts="SIDE = game.decision('side', options=2)",
)
# Each seat picks a coin that pays 1 time in 4 or 3 times in 4.
COINS = """
    s.points[table.seat] = table.chance(1 + 2 * table.choose(COIN), 4)
    if table.seat == rules.players - 1:
        {ending}
    table.end_turn()
"""


def coins(ending, players, options=""):
    parts = "COIN = game.decision('coin', options=2)"
    step = COINS.format(ending=ending)
    return small(step, state="points: fg.Ints = fg.per_seat()", players=players, options=options, parts=parts)


def chance_to_win(lead, tosses_left):
    return sum(math.comb(tosses_left, k) for k in range(tosses_left + 1) if lead + 2 * k > tosses_left) / 2**tosses_left


def race_by_hand():
    """Return the mean lead changes, comebacks and progress over all 8,192 races."""
    chance = {(lead, done): chance_to_win(lead, 13 - done) for lead in range(-13, 14) for done in range(14)}
    rows = []
    for tosses in itertools.product((-1, 1), repeat=13):
        path = [chance[lead, done] for done, lead in enumerate(itertools.accumulate(tosses, initial=0))]
        leaders = [one > 0.5 for one in path if abs(2 * one - 1) >= 0.1]
        winner = path if path[-1] else [1 - one for one in path]
        rows.append([sum(a != b for a, b in itertools.pairwise(leaders)), min(winner) <= 0.25, abs(2 * path[3] - 1)])
    return dict(zip(("lead_changes", "comebacks", "progress_at_quarter"), np.mean(rows, axis=0), strict=True))


def codes(result):
    return [one["code"] for one in result.to_dict()["findings"]]


def test_exact_chances_give_the_figures_of_all_races():
    watched = fg.drama(RACE, n=40_000)
    for key, truth in race_by_hand().items():
        assert watched.table.value[key] == pytest.approx(truth, abs=0.012)
    assert watched.to_dict()["playouts"] == 0 and codes(watched) == []
    assert set(watched.chances.query("turn == 1").seat1.round(6)) == {round(chance_to_win(x, 12), 6) for x in (-1, 1)}


def test_playouts_agree_with_them_on_any_number_of_threads():
    race = match(RACE)
    one, two = (estimate_win_chances(Run(race, 600, 3, threads), 1100) for threads in (1, 2))
    assert np.array_equal(one.first, two.first) and np.array_equal(one.second, two.second)
    found = Drama(race, one, measure_swings(one, no_rivals=False)).metrics
    for key, truth in race_by_hand().items():
        assert found[key].low - 0.02 <= truth <= found[key].high + 0.02


def test_the_interpreter_watches_the_same_games():
    fast, slow = (estimate_win_chances(Run(match(RACE, interpret=interpret), 2), 6) for interpret in (False, True))
    assert np.array_equal(fast.first, slow.first) and 0 < fast.first[:, 0, 0].mean() < 1


@pytest.mark.parametrize("playouts", [100, 1100])
def test_noise_is_no_drama(playouts):
    """Four seats are level until the last moment."""
    rng = np.random.default_rng(0)
    halves = rng.multinomial(playouts // 2, [0.25] * 4 + [0], (2, 2000, 41)) / (playouts // 2)
    halves[:, :, -1] = np.eye(5)[rng.integers(4, size=2000)]
    swings = measure_swings(WinChances(2000, np.full(2000, 40), *halves, playouts), no_rivals=False)
    assert swings.lead_changes.mean() < 0.01 and swings.comeback.mean() < 0.01 and (swings.decided == 1).all()
    assert abs(swings.progress().value) < 0.005


@pytest.mark.parametrize("clutter", [False, True])
@pytest.mark.slow
def test_a_report_finds_a_snowball_and_choices_that_do_not_matter(clutter):
    found = fg.report(RACE, rules={"first": 7, "asks": True, "clutter": clutter}, play="random").to_dict()
    findings = {one["code"]: one for one in found["findings"]}
    assert set(findings) == {"runaway_leader", "no_skill"} | findings.keys() & {"dominant_strategy"}
    assert findings["no_skill"]["proved"] is not clutter and ("estimate" in findings["no_skill"]["text"]) is clutter
    assert "--play" not in findings["no_skill"]["command"]
    assert bool(found["drama"]["playouts"]) is clutter and "estimate" in findings["runaway_leader"]["text"]


def test_a_game_that_its_setup_settles_has_no_runaway_and_no_choices():
    step = "s.turns += 1\nif s.turns == 8:\n    table.win(s.lucky)\ntable.end_turn()"
    setup = "@game.setup\ndef setup(s, rules, table):\n    s.lucky = table.pick(2)"
    game = small(step, state="lucky: int = fg.hidden(0)\nturns: int = 0", parts=setup)
    watched, ladder = fg.drama(game), fg.skill(game)
    assert watched.table.value["certain_from_start"] == 1 and codes(watched) == []
    assert ladder.verdict == "no_choices" and codes(ladder) == [] and ladder.table.empty


def test_games_that_never_finish_are_counted():
    step = (
        "if s.fate == 0:\n    s.fate = table.roll(2)\nif s.fate == 1:\n    table.win(table.pick(2))\ntable.end_turn()"
    )
    stuck = match(small(step, state="fate: int = 0", options="max_turns=20"))
    for courses in (sample_win_chances(solve(stuck), 1000, 0), estimate_win_chances(Run(stuck, 1000), 100)):
        assert courses.played == 1000 and 440 < len(courses.turns) < 560
        assert courses.chances[:, 0].mean(axis=0) == pytest.approx([0.25, 0.25, 0.5], abs=0.01)


def test_a_choice_in_the_setup_comes_before_the_start():
    setup = "SIDE = game.decision('side', options=2)\n@game.setup\ndef setup(s, rules, table):\n"
    setup += "    s.odds = table.roll(2)\n    s.odds += table.choose(SIDE)"
    game = small("table.win(0 if table.chance(s.odds, 4) else 1)", state="odds: int = 0", parts=setup)
    assert set(fg.drama(game).chances.query("turn == 0").seat1) == {0.5, 0.75}


def test_tic_tac_toe_is_a_draw_between_good_players_only():
    found = fg.skill("tic_tac_toe", effort=0.2)
    ladder = {rung["play"]: rung for rung in found.to_dict()["ladder"]}
    assert ladder["random"]["metrics"]["win.seat1"]["value"] == pytest.approx(737 / 1260)
    assert ladder["best"]["metrics"]["draw"]["value"] == 1 and found.verdict == "skill"
    text = " ".join(repr(found).split())
    assert "random players the game favours seat 1" in text and "(best play) the game is always a draw" in text
    assert found.plot().axes and "<table" in found._repr_html_() and json.loads(found.to_json())


@pytest.mark.parametrize(
    ("ending", "players", "options", "random", "best", "skill"),
    [
        ("table.end(s.points)", 2, "", 1 / 2, 5 / 8, 1 / 4),
        ("table.end(s.points)", 3, "", 1 / 3, 11 / 24, 3 / 16),
        ("table.win(0) if s.points.min() else table.end()", 2, "cooperative=True", 1 / 4, 9 / 16, 5 / 12),
        ("table.end(s.points)", 1, "plays_for='score'", 1 / 2, 3 / 4, 1 / 2),
    ],
)
def test_the_ladder_of_coins(ending, players, options, random, best, skill):
    table = fg.skill(coins(ending, players, options), effort=0.2).table
    assert table.result[["random", "best"]].tolist() == pytest.approx([random, best])
    assert table.skill["best"] == pytest.approx(skill, abs=0.02)
    assert table.result_low["search(n=100)"] - 0.01 <= best <= table.result_high["search(n=100)"] + 0.01


def test_pig_is_sound_and_a_small_budget_finds_nothing():
    rules = {"goal": 30}
    assert fg.skill("pig", rules=rules, effort=0.5).verdict == "skill"
    assert codes(fg.drama("pig", rules=rules)) == []
    starved = fg.skill("pig", effort=0.001)
    assert codes(starved) == [] and "search(n=1000)" in starved.to_dict()["left_out"][0]
    with pytest.raises(fg.BeyondSolver, match="--effort"):
        fg.drama("pig", play="search")


def test_a_fault_that_only_other_play_meets_comes_with_a_game_to_watch():
    parts = "SIDE = game.decision('side', options=2)\n@game.strategy\ndef safe(s, rules, ask):\n    return 0"
    game = small("table.win(table.pick(2) + 5 * table.choose(SIDE))", parts=parts)
    with pytest.raises(fg.RuleFileError, match=r"(?s)no seat 5.*--play random"):
        fg.skill(game)


def test_search_can_be_watched():
    watched = fg.drama(coins("table.end(s.points)", 2), play="search(n=50)", n=100, effort=0.2)
    start = watched.chances.query("turn == 0")[["seat1", "seat2", "nobody"]].mean()
    assert start.tolist() == pytest.approx([3 / 16, 3 / 16, 5 / 8], abs=0.02)


def test_each_seat_keeps_its_own_play_in_playouts(monkeypatch):
    kit.without_solver(monkeypatch, "drama")
    game = kit.small(
        "if s.begun:\n    table.win(table.choose(SEAT))\ns.begun = True\ntable.end_turn()",
        state="begun: bool = False",
        parts='SEAT = game.decision("seat", 2)\n'
        "@game.strategy\ndef names(s, rules, ask, seat: int = 0):\n    return seat",
    )
    chances = fg.drama(game, play=["names(seat=0)", "names(seat=1)"], n=4).chances
    assert set(chances["seat2"]) == {1.0}  # seat 2 makes the only choice
