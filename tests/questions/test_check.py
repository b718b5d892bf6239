import errno
import json
import os
from dataclasses import replace
from pathlib import Path

import pytest

import fairgame as fg
import kit
from fairgame.cli.main import main
from fairgame.questions import registry
from fairgame.testing import assert_balanced

STEP = """
roll = table.roll(100)
table.note(HIGH, roll > 50)
if table.chance(1, 2):
    table.win(0 if roll <= rules.edge else 1)
table.end_turn()
"""
PARTS = "HIGH = game.event('high', 'A high roll')"
TARGET = '[[target]]\nmetric = "win.seat1"\nmax = {}\n'


def coin(step=STEP, parts=PARTS, **more):
    return kit.small(step, rules="edge: int = fg.rule(50, 'Rolls on which seat 1 wins')", parts=parts, **more)


@pytest.fixture
def study(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def write(text="", game=None, name="a.toml"):
        Path(name).write_text(f'game = "{Path(game or coin()).as_posix()}"\n{text}')
        return name

    return write


@pytest.fixture
def solving(monkeypatch):
    allowances = registry.question("check").command
    usual = dict(allowances)

    def allow(allowed):
        for purpose, allowance in usual.items():
            monkeypatch.setitem(allowances, purpose, allowance if allowed else replace(allowance, solving=0.0))

    return allow


def failed(found):
    return {row["metric"] for row in found.to_dict()["rows"] if row["verdict"] == "fail"}


def test_the_statuses(study, solving, capsys):
    assert main(["check", study(TARGET.format(0.5))]) == 0 and "no baseline" in capsys.readouterr().out
    assert main(["check", study(TARGET.format(0.49))]) == 1
    assert main(["check", study()]) == 2 and "nothing to check" in capsys.readouterr().err
    solving(False)
    assert main(["check", study("n = 100\n" + TARGET.format(0.5))]) == 3
    assert main(["check", study(TARGET.format(0.503))]) == 0  # 20,000 games cannot tell, so more are played


def test_a_target_holds_for_each_value(study):
    found = fg.check(study(TARGET.format(0.51) + 'over = { edge = "50..52" }'))
    assert list(found.table.verdict) == ["pass", "pass", "fail"] and "edge=52" in str(found)


def test_a_failing_claim_is_only_reported(study):
    found = fg.check(study(TARGET.format(0.6) + '[[claim]]\nsays = "Seat 1 *rules*"\nmetric = "win.seat1"\nmin = 0.9'))
    assert found.status == 0 and found.to_dict()["claims"][0]["verdict"] == "fails"
    assert r"Seat 1 \*rules\*" in found.to_markdown()


def test_forbid_asks_only_what_it_needs(study, monkeypatch):
    for costly in (
        "strategy.section.hold_tournament",
        "skill.section.measure_skill",
        "lengths.section.measure_lengths",
    ):
        monkeypatch.setattr(f"fairgame.questions.{costly}", None)
    name = study('forbid = ["seat_cannot_win"]')
    assert fg.check(name, rules={"edge": 90}).verdict == "pass"
    assert failed(fg.check(name, rules={"edge": 0})) == {"seat_cannot_win"}


@pytest.mark.parametrize("then", [True, False])
@pytest.mark.parametrize("now", [True, False])
def test_a_tidied_game_passes_and_a_shifted_one_fails(study, solving, then, now):
    """Games are cut at 3 turns, so one in 8 is unfinished when simulated, and none when solved."""
    solving(then)
    fg.check(study(game=coin(options="max_turns=3")), update=True)
    solving(now)
    name = study(game=coin("table.roll(7)" + STEP, options="max_turns=3"))
    assert fg.check(name).verdict == "pass"
    assert {"win.seat1", "win.seat2"} <= failed(fg.check(name, rules={"edge": 53}))


def test_a_rare_jackpot_that_games_miss_fails_nothing(study, solving):
    name = study("n = 2000", coin("table.end((1_000_000 if table.chance(1, 100_000) else table.roll(2), 0))"))
    fg.check(name, update=True)
    solving(False)
    assert fg.check(name).verdict == "pass"


def test_a_vanished_metric_fails_and_a_new_one_passes(study):
    plain = coin(STEP.replace("table.note(HIGH, roll > 50)", ""), parts="")
    fg.check(study(game=plain), update=True)
    found = fg.check(study())
    assert found.verdict == "pass" and "New, and not in the baseline: event.high" in str(found)
    fg.check(study(), update=True)
    assert failed(fg.check(study(game=plain))) == {f"event.high.{end}" for end in ("per_game", "ever", "rate")}


def test_under_best_only_what_it_maximises_can_fail(study):
    def gamble(otherwise, edge):
        step = f"""
        if table.choose(WAY) == 0:
            table.win(0 if table.chance({edge}, 100) else 1)
        else:
            {otherwise}
        """
        return study('play = "best"', coin(step, parts="WAY = game.decision('way', options=2)"))

    fg.check(gamble("table.end()", 40), update=True)
    tied = fg.check(gamble("table.win(1)", 50))
    assert tied.verdict == "pass" and tied.to_dict()["changes"]["draw"]["verdict"] == "changed"
    assert "result.seat1" in failed(fg.check(gamble("table.end()", 53)))


@pytest.mark.parametrize("n", [1, 5000])
def test_a_game_with_one_result(study, solving, n):
    solving(False)
    name = study(f"n = {n}", coin("table.win(0)"))
    fg.check(name, update=True)
    found = json.loads(fg.check(name).to_json(), parse_constant=pytest.fail)
    assert found["verdict"] == "pass" and found["changes"]["event.high.rate"]["value"] is None


def test_the_baseline_reads_well_and_is_stable(study):
    fg.check(name := study(), update=True)
    text = Path("a.baseline.json").read_text()
    metrics = json.loads(text)["metrics"]
    assert list(metrics) == sorted(metrics) and metrics["turns.sd"]["value"] == 1.41421
    assert '    "win.seat1": {"exact": true, "kind": "share", "value": 0.5},\n' in text
    Path("a.baseline.json").write_bytes(text.replace("\n", "\r\n").encode("utf-16"))
    assert fg.check(name).verdict == "pass"
    fg.check(name, update=True, threads=1)
    assert Path("a.baseline.json").read_text() == text


@pytest.mark.parametrize("fault", [OSError(errno.ENOSPC, "No space left on device"), KeyboardInterrupt()])
def test_a_failed_update_leaves_the_baseline_whole(study, monkeypatch, fault):
    fg.check(name := study(), update=True)
    old = Path("a.baseline.json").read_bytes()

    def broken(_):
        raise fault

    monkeypatch.setattr(os, "fsync", broken)
    with pytest.raises((fg.InputError, KeyboardInterrupt)):
        fg.check(name, update=True, rules={"edge": 60})
    assert Path("a.baseline.json").read_bytes() == old and len(list(Path().iterdir())) == 2


@pytest.mark.parametrize(
    "text, message, replaced",
    [
        ('{"my": "notes"}', "not a baseline that fairgame wrote", False),
        ('{"fairgame": "baseline", "format": 2}', "Upgrade", False),
        ('{"fairgame": "baseline",\n<<<<<<< ours', "merge conflict", True),
        ('{"fairgame": "baseline", "format": 1}', "damaged", True),
    ],
)
def test_other_files_in_the_place_of_a_baseline(study, text, message, replaced):
    Path("a.baseline.json").write_text(text)
    with pytest.raises(fg.InputError, match=message):
        fg.check(study())
    assert main(["check", study(), "--update"]) == (0 if replaced else 2)
    assert (Path("a.baseline.json").read_text() != text) == replaced


@pytest.mark.parametrize(
    "text, meant",
    [
        ("tolerence = 0.1", "tolerance"),
        ("rules = { egde = 1 }", "edge"),
        (TARGET.format(1).replace("at1", "ta1"), "win"),
    ],
)
def test_a_misspelling_is_refused(study, text, meant):
    with pytest.raises(fg.InputError, match=f'Did you mean "{meant}'):
        fg.check(study(text), update=True)


def test_several_studies_and_their_summary(study, capsys):
    study(TARGET.format(0.6))
    study(TARGET.format(0.4), name="b.toml")
    assert main(["check", ".", "--out", "out.md", "--markdown"]) == 1
    assert Path("out.md").read_text() == capsys.readouterr().out
    assert "1 of 2 studies pass; b.toml fails." in Path("out.md").read_text()
    assert main(["check", "a.toml", "--out", "out.md"]) == 0 and main(["check", "a.toml", "--out", "b.toml"]) == 2


def test_the_helper_for_tests(study):
    assert assert_balanced(study(TARGET.format(0.6))).verdict == "pass"
    with pytest.raises(AssertionError, match=r"win\.seat1 at most 40%"):
        assert_balanced(study(TARGET.format(0.4)))


def test_a_report_tells_the_changes_since_the_baseline(study):
    fg.check(study(), update=True)
    found = fg.report(study("rules = { edge = 60 }"), n=1000, effort=0.1)
    assert found.to_dict()["changes"]["win.seat1"]["value"] == pytest.approx(0.1)
    assert "edge from 50 to 60" in found._repr_html_()


def test_a_study_of_a_log(study):
    def logged(first, second, text):
        Path("plays.csv").write_text("players,winner,turns\n" + "2,1,10\n" * first + "2,2,12\n" * second)
        Path("log.toml").write_text(f'log = "plays.csv"\n{text}')
        return "log.toml"

    target = TARGET.format(0.6)
    assert [fg.check(logged(*wins, target)).status for wins in ((500, 500), (700, 300), (6, 4))] == [0, 1, 3]
    assert failed(fg.check(logged(700, 300, 'forbid = ["seat_advantage"]'))) == {"seat_advantage"}
    fg.check(logged(500, 500, ""), update=True)
    assert fg.check(logged(510, 490, "")).verdict == "pass"
    assert "win.seat1" in failed(found := fg.check(logged(700, 300, ""))) and "Seat 1 wins more" in str(found)
    with pytest.raises(fg.InputError, match='Did you mean "turns"'):
        fg.check(logged(5, 5, target.replace("win.seat1", "trns")))
    with pytest.raises(fg.InputError, match="cannot apply"):
        fg.check(logged(5, 5, target + 'over = { players = "2..3" }'))


def test_every_study_has_a_baseline():
    studies = list((Path(__file__).parents[2] / "analysis").glob("*.toml"))
    assert studies and [one.name for one in studies if not one.with_suffix(".baseline.json").exists()] == []
