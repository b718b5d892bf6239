from pathlib import Path

import numpy as np
import pytest

import fairgame as fg
from fairgame.cli.main import main
from fairgame.evaluation.evaluator import played
from fairgame.questions.roles.role_balance import judge_roles
from fairgame.questions.seats.fairness import judge_seats
from fairgame.simulation.runs import Run
from fairgame.stats.matrix_games import find_cycles, nash_equilibrium
from kit import match, pasted, small

# Each seat draws a faction by weights of its own. `odds` has seat 1's chance in each matchup, in percent.
RULES = """
odds: tuple[int, ...] = fg.rule((50,) * 16, "")
first: tuple[int, ...] = fg.rule((1, 1, 1, 1), "")
second: tuple[int, ...] = fg.rule((1, 1, 1, 1), "")"""
STEP = """
    one, other = table.pick(rules.first), table.pick(rules.second)
    table.assign(FACTION, 0, one)
    table.assign(FACTION, 1, other)
    table.win(0 if table.chance(rules.odds[4 * one + other], 100) else 1)"""
ROLE = "FACTION = game.role('faction', ('Rock', 'Paper', 'Scissors', '4 Leaf'))"
DUEL = fg.load(small(STEP, rules=RULES, parts=ROLE))
# In a cycle, each is picked in proportion to the edge between the other two: 30, 10 and 20.
CYCLE = (50, 30, 60, 70, 70, 50, 20, 70, 40, 80, 50, 70, 30, 30, 30, 50)
STRONG_ROCK = (50, 80, 50, 50, 20, 50, *[50] * 10)


def simulated(n=40_000, seed=0, **rules):
    return played(Run(match(DUEL, **rules), n, seed, threads=1))


def test_a_cycle_and_its_mix_are_found_exactly():
    found = fg.roles(DUEL, rules={"odds": CYCLE}, n=2000)
    faction = found.to_dict()["roles"]["faction"]
    assert faction["cycles"] == [["rock", "scissors", "paper"]] and faction["never_picked"] == ["4_leaf"]
    assert found.mix.value.tolist() == pytest.approx([3 / 6, 1 / 6, 2 / 6, 0], abs=1e-5)
    assert found.table.value.tolist() == pytest.approx([0.525, 0.525, 0.6, 0.35])
    assert found.table.verdict.tolist() == ["fair", "fair", "unfair", "unfair"]
    assert found.matchups.value["faction", "paper", "rock"] == pytest.approx(0.7)
    assert "rock-paper-scissors" in repr(found) and found.plot().axes


def test_the_example_of_a_finding_replays(capsys):
    (finding,) = fg.roles(DUEL, rules={"odds": CYCLE}, n=2000).findings
    assert finding.code == "role_advantage" and '"4 Leaf" is too weak' in finding.text
    assert main(pasted(finding.command)) == 0
    assert "is 4 Leaf (faction)" in capsys.readouterr().out


def test_conditions_compare_a_role_with_a_label_or_another_seat():
    games = fg.simulate(DUEL, n=200).games
    one, other = games["faction.seat1"], games["faction.seat2"]
    for where, met in [
        ("faction.seat1 == Paper and 'rock' = faction.seat2", (one == "paper") & (other == "rock")),
        ('faction.seat1 == faction.seat2 and faction.seat1 == "4 Leaf"', (one == other) & (one == "4_leaf")),
        ("faction.seat2 != rock and game > 9", (other != "rock") & (games.game > 9)),
    ]:
        assert fg.replay(DUEL, where=where, n=200).to_dict() == fg.replay(DUEL, game=int(met.idxmax())).to_dict()
    for where, message in [("faction.seat1 == rok", '"rock"'), ("faction.seat1 > 1", "holds a label")]:
        with pytest.raises(fg.InputError, match=message):
            fg.replay(DUEL, where=where, n=10)


def test_a_simulated_mix_covers_the_true_one():
    found = judge_roles(simulated(odds=CYCLE), 0.05).verdicts[0].matchups
    assert found.cycles == ((0, 2, 1),) and found.mix.unpicked == (3,)
    for share, truth in zip(found.mix.shares, [3 / 6, 1 / 6, 2 / 6, 0], strict=True):
        assert share.low <= truth <= share.high < share.low + 0.15


def test_noise_in_an_even_game_makes_no_finding_no_cycle_and_no_outcast():
    for seed in range(5):
        (cast,) = judge_roles(simulated(300, seed), 0.05).verdicts
        assert (cast.verdict, cast.dealing) == ("undecided", "even")
        assert not cast.matchups.cycles and not cast.matchups.mix.unpicked


def test_a_strong_role_in_one_seat_is_not_blamed_on_the_seat():
    evidence = simulated(odds=STRONG_ROCK, first=(4, 1, 0, 0), second=(1, 4, 0, 0))
    seats, (cast,) = judge_seats(evidence, 0.05), judge_roles(evidence, 0.05).verdicts
    assert evidence.simulated("win.seat1").value == pytest.approx(0.68, abs=0.01)
    assert (seats.verdict, seats.evened, cast.verdict) == ("fair", "faction", "unfair")


def test_a_strong_seat_is_not_blamed_on_its_usual_role():
    evidence = simulated(odds=(70,) * 16, first=(4, 1, 0, 0), second=(1, 4, 0, 0))
    seats, (cast,) = judge_seats(evidence, 0.05), judge_roles(evidence, 0.05).verdicts
    assert evidence.simulated("win.faction[rock]").value == pytest.approx(0.62, abs=0.01)
    assert (seats.verdict, cast.verdict) == ("unfair", "fair")
    assert seats.best.reading.value == pytest.approx(0.7, abs=0.015)


def test_the_interval_of_an_evened_seat_covers():
    rules = {"odds": STRONG_ROCK, "first": (4, 1, 0, 0), "second": (1, 4, 0, 0)}
    found = [judge_seats(simulated(1000, seed, **rules), 0.05).seats[0].reading.estimate for seed in range(40)]
    assert sum(one.low <= 0.5 <= one.high for one in found) >= 36


def test_a_role_that_is_tied_to_its_seat_cannot_be_told_from_it():
    report = fg.report(DUEL, rules={"odds": STRONG_ROCK, "first": (1, 0, 0, 0), "second": (0, 1, 0, 0)}, n=2000)
    told = {one.code: one.text for one in report.findings}
    assert all("cannot be told apart" in told[code] for code in ("seat_advantage", "role_advantage"))
    assert report.to_dict()["roles"]["faction"]["mix"] is None


HEROES = "HERO = game.role('hero', ('Knight', 'Thief', 'Bard'))"
DEAL = (
    "for seat in range(rules.players):\n    s.hero[seat] = table.pick(3)\n    table.assign(HERO, seat, s.hero[seat])\n"
)


@pytest.mark.parametrize(
    ("ending", "players", "options", "expected"),
    [
        ("table.win(0) if table.chance(1 + s.hero[0], 4) else table.end()", 1, "", [1 / 4, 2 / 4, 3 / 4]),
        (
            "table.win(0) if table.chance(s.hero.sum(), 4) else table.end()",
            2,
            "cooperative=True",
            [1 / 8, 2 / 8, 3 / 8],
        ),
        ("table.end([s.hero[at] + table.roll(3) for at in range(2)])", 2, "plays_for='score'", [2, 3, 4]),
    ],
    ids=["solo", "together", "for score"],
)
def test_games_without_a_duel_are_judged_against_the_mean(ending, players, options, expected):
    game = small(DEAL + ending, state="hero: fg.Ints = fg.per_seat()", parts=HEROES, players=players, options=options)
    found = fg.roles(game, n=30_000)
    assert found.table.value.tolist() == pytest.approx(expected, abs=0.03 if "score" in options else 1e-9)
    assert found.table.verdict.tolist() == ["unfair", "fair", "unfair"] and found.mix.empty
    assert main(pasted(found.findings[0].command)) == 0 and "Bard" in repr(found)


def test_more_seats_get_no_mix_but_a_leader():
    game = small(DEAL + "table.end(s.hero)", state="hero: fg.Ints = fg.per_seat()", parts=HEROES, players=3)
    text = repr(fg.roles(game, n=2000))
    assert '"Bard" leads every other' in text and '"Knight" trails' in text and "no mix is given" in text


def test_equal_choices_leave_the_mix_open():
    mix = nash_equilibrium(np.array([[0, 0, 0.1], [0, 0, 0.1], [-0.1, -0.1, 0]]))
    assert [(one.low, one.high) for one in mix.shares] == [(0, 1), (0, 1), (0, 0)]
    assert mix.unpicked == (2,) and mix.costs[2] == pytest.approx(0.1)


def test_a_longer_cycle_is_found_and_a_ladder_has_none():
    assert find_cycles(np.roll(np.eye(4), 1, axis=1), 3) == [(0, 1, 2, 3)]
    assert find_cycles(np.triu(np.ones((4, 4)), 1), 3) == []


def test_a_game_without_roles_is_told_how_to_declare_one():
    with pytest.raises(fg.InputError, match=r"no roles.*game\.role"):
        fg.roles("pig")


def test_an_unfair_role_is_worded_when_its_figures_are_numpy_scalars(capsys):
    rule_file = Path(__file__).parents[1] / "release" / "inputs" / "duel.py"
    assert main(["roles", str(rule_file), "--set", "die[0]=2", "-n", "200", "--effort", "0.05"]) == 0
    assert "Seats that had it" in capsys.readouterr().out
