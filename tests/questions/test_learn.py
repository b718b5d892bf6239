"""`learn`, and `compare` under good play."""

import pytest

import fairgame as fg
import kit

pytestmark = pytest.mark.slow
STALL = kit.RULE_FILES / "stall.py"
EFFORT = 0.03


def test_learn_finds_what_the_bot_overlooks():
    found = fg.learn(STALL, rules={"rock": 12}, effort=EFFORT)
    record = found.to_dict()
    assert record["against"]["apples"]["low"] > 0.6 and record["against"]["random"]["low"] > 0.5
    first, *_, last = record["curve"]
    assert first["games"] < last["games"] and last["value"] == record["against"][last["against"]]["value"]
    habits = record["habits"]
    assert habits["openings"][0]["option"] == habits["departures"][0]["option"] == "rock"
    assert habits["departures"][0]["instead_of"] == "apple"
    assert [one["option"] for one in habits["never"]] == ["pear"]
    assert record["rival"]["high"] < 0.4
    assert "stronger than every other play" in repr(found) and found.plot().axes


def test_compare_finds_a_change_that_the_bot_never_touches():
    found = fg.compare(STALL, to="rock=12", effort=EFFORT)
    record = found.to_dict()
    assert record["untouched"] and record["changes"]["win.seat1"]["value"] == 0
    good = record["good_play"]
    assert good["trained_players"] >= 3 and good["changes"]["win.seat1"]["verdict"] == "changed"
    assert good["shifts"][0]["option"] == "rock" and good["shifts"][0]["after"] > 0.95
    text = " ".join(repr(found).split())
    assert text.index("Under good play the game has changed") < text.index("never touches what was changed")


def test_a_fault_that_only_other_play_meets_does_not_spoil_a_comparison():
    game = kit.small(
        "s.points[table.choose(MOVE) * 7] += rules.gain\ntable.win(table.pick(3))",
        state="points: fg.Ints = fg.per_seat()",
        players=3,
        rules="gain: int = fg.rule(1, 'Points')",
        parts='MOVE = game.decision("move", options=2)\n@game.strategy\ndef safe(s, rules, ask):\n    return 0',
    )
    found = fg.compare(game, to="gain=2", effort=EFFORT)
    assert found.changes["verdict"]["win.seat1"] == "same"
    assert "no answer under good play" in found.sentences[-1]


def test_a_rule_that_does_nothing_changes_nothing():
    changes = fg.compare(STALL, to="paint=1", play="learned(seed=5)", effort=EFFORT).changes
    assert "changed" not in set(changes["verdict"])


def test_a_change_in_a_share_is_found_at_its_true_size():
    exact = fg.compare(STALL, to="bonus=1", play="apples").to_dict()  # which is close to the best play
    wanted = exact["changes"]["win.seat3"]["value"]
    assert exact["good_play"] is None and 0.04 < wanted < 0.07
    found = fg.compare(STALL, to="bonus=1", play="learned", effort=EFFORT).changes.loc["win.seat3"]
    assert found["verdict"] == "changed" and found["low"] < wanted < found["high"]


def test_other_shapes_are_trained_afresh():
    record = fg.compare(STALL, to="players=4", play="learned", effort=EFFORT, metric="win.seat1").to_dict()
    assert record["changes"]["win.seat1"]["after"] == pytest.approx(0.25, abs=0.03)


def test_the_figures_of_one_player_say_so():
    assert "describe one trained player" in repr(fg.simulate(STALL, play=f"learned(effort={EFFORT})", n=100))
    assert "trained player" not in repr(fg.simulate(STALL, n=100))


def test_a_sweep_learns_each_point():
    shares = fg.sweep(STALL, over="rock=0,12", play=f"learned(effort={EFFORT})").to_dict()["points"]
    without, with_rock = (point["metrics"]["win.seat1"]["value"] for point in shares)
    assert without == pytest.approx(1 / 3, abs=0.02) and with_rock > 0.7


def test_a_cluster_is_sent_the_same_player():
    asked = {"play": f"learned(effort={EFFORT})", "rules": {"rock": 5}, "n": 2000, "threads": 1}
    assert fg.simulate(STALL, cluster="local", **asked).to_dict() == fg.simulate(STALL, **asked).to_dict()
