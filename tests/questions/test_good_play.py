"""Verdicts under good play in `report` and `check`, and `learned` in the other questions."""

import json

import pytest

import fairgame as fg
import kit

pytestmark = pytest.mark.slow
STALL = kit.RULE_FILES / "stall.py"
EFFORT = 0.03
LEARNED = f"learned(effort={EFFORT})"
GUESS = 'GUESS = game.decision("guess", options=2)\n@game.strategy\ndef heads(s, rules, ask):\n    return 0'


@pytest.fixture(scope="module")
def report():
    """With a rock of 12, the first seat takes it and is 8 points up. The bot takes only apples."""
    return fg.report(STALL, rules={"rock": 12}, effort=EFFORT)


def test_a_report_sees_what_the_bot_overlooks(report):
    record = report.to_dict()
    good = record["good_play"]
    assert record["seats"]["verdict"] != "unfair" and good["seats"]["verdict"] == "unfair"
    assert good["play"] == [LEARNED] * 3 and good["trained_players"] == 3
    wanted = fg.solve(STALL, play="apples", rules={"bonus": 8}).metrics["value"]["win.seat3"]
    assert good["metrics"]["win.seat1"]["value"] == pytest.approx(wanted, abs=0.03)
    assert "play_is_beatable" in [one.code for one in report.findings]
    assert (report.scorecard[0]["topic"], report.scorecard[0]["status"]) == ("seats", "problem")
    assert "Going first wins" in report.scorecard[0]["text"] and "Under good play: Seat 1" in kit.in_full(report)


def test_the_sections_of_a_report_use_it(report):
    record = report.to_dict()
    assert LEARNED in [rung["play"] for rung in record["skill"]["ladder"]]


def test_a_named_play_is_all_that_is_answered():
    assert fg.report(STALL, play="apples", effort=EFFORT).to_dict()["good_play"] is None


def test_a_strategy_that_is_as_good_stays_and_is_not_beatable():
    record = fg.report(STALL, effort=EFFORT).to_dict()
    assert record["good_play"]["play"] == ["apples"] * 3
    assert "play_is_beatable" not in [one["code"] for one in record["findings"]]


def test_best_is_the_good_play_where_it_is_in_reach():
    game = kit.small("table.win(table.choose(GUESS))", parts=GUESS.replace("return 0", "return 1"))
    record = fg.report(game).to_dict()
    assert record["good_play"]["play"] == ["best"] * 2 and record["good_play"]["metrics"]["win.seat1"]["value"] == 1
    assert [one["proved"] for one in record["findings"] if one["code"] == "play_is_beatable"] == [True]


def test_a_verdict_on_learned_rests_on_three_players():
    found = fg.report(STALL, play="learned", effort=EFFORT)
    evidence = found.review.evidence
    assert len(evidence.sample.parts) == 3 and evidence.solution is None
    assert [str(part.match.players[0]) for part in evidence.run.parts()][1] == f"learned(effort={EFFORT}, seed=1000)"


def test_check_guards_good_play(tmp_path):
    study = tmp_path / "stall.toml"
    head = f'game = "{STALL.as_posix()}"\neffort = {EFFORT}\n'
    study.write_text(head, encoding="utf-8")
    fg.check(study, update=True)
    blind = fg.check(study, rules={"rock": 12}).to_dict()
    assert blind["verdict"] == "pass" and "never use what was changed" in blind["warnings"][0]
    study.write_text(head + "good_play = true\n", encoding="utf-8")
    assert "no figures for good play" in fg.check(study).to_dict()["warnings"][0]
    fg.check(study, update=True)
    assert json.loads((tmp_path / "stall.baseline.json").read_text(encoding="utf-8"))["good_play_metrics"]
    assert fg.check(study).verdict == "pass"
    broken = fg.check(study, rules={"rock": 12}).to_dict()
    assert broken["verdict"] == "fail" and broken["good_play"]["changes"]["win.seat1"]["verdict"] == "changed"


def test_skill_drama_and_restrict_take_it():
    asked = {"play": "learned", "rules": {"rock": 12}, "effort": EFFORT}
    ladder = fg.skill(STALL, n=600, **asked).table
    assert ladder["result"][LEARNED] > ladder["result"]["apples"]
    assert fg.drama(STALL, n=30, **asked).chances.query("turn == 0")["seat1"].mean() > 0.7
    bars = fg.restrict(STALL, **asked).table.set_index("option")
    assert bars["verdict"]["rock"] == "needed"


@pytest.mark.parametrize("like", [LEARNED, "apples()"])
def test_search_follows_any_player(like):
    """One playout cannot overrule the player that it follows."""
    games = fg.simulate(STALL, rules={"rock": 12}, play=[f"search(n=1, like={like})", "apples", "apples"], n=400)
    assert (games.metrics["value"]["win.seat1"] > 0.7) == (like == LEARNED)


def test_search_follows_learned_in_a_game_with_secrets():
    games = fg.simulate("kuhn_poker", play=[f"search(n=20, like={LEARNED})", "random"], rotate=True, n=6000)
    assert games.metrics["low"]["score.player1"] > 0
