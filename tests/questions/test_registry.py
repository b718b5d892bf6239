"""The registry alone decides which questions there are, and no question's answer depends on another's being asked."""

import ast
import json
import sys
import textwrap
from pathlib import Path

import pytest

import fairgame as fg
import kit
from fairgame import questions
from fairgame.cli.main import main
from fairgame.evaluation.allowance import BEST_PLAY_SECONDS
from fairgame.questions import registry
from fairgame.questions.result import to_strict_json
from fairgame.questions.review import Review
from fairgame.questions.subject import read_subject

RACE = kit.small(
    """
    pace = table.choose(PACE)
    s.place[table.seat] += table.roll(4) if pace == 0 else rules.leap * table.pick(2)
    table.note(MOVED, label=pace)
    if s.place[table.seat] >= rules.goal:
        table.win(table.seat)
    table.end_turn()""",
    state="place: fg.Ints = fg.per_seat()",
    rules="players: int = fg.rule(2, 'Seats', min=2, max=4)\n"
    "goal: int = fg.rule(9, 'Goal')\nleap: int = fg.rule(5, 'Leap')",
    parts="""
    PACE = game.decision("pace", options=2)
    MOVED = game.event("moved", labels=("walk", "leap"))
    game.variant("long", goal=14)
    game.variant("far", goal=150)
    @game.strategy
    def walker(s, rules, ask):
        return 0
    """,
)
STUDY = RACE.with_suffix(".toml")
STUDY.write_text(
    'game = "game.py"\nrules = { goal = 8 }\nn = 300\nseed = 5\n'
    '[[target]]\nmetric = "win.seat1"\nmin = 0.2\n[[claim]]\nmetric = "turns"\nmax = 50\nvariant = "long"\n'
)


def told(review, name):
    """Return all that one question adds to a report."""
    part = review.sections[name]
    record = to_strict_json(part.record(review)) if part.record else None
    return part.section and repr(part.section(review)), part.remarks(review), record, part.left_out(review)


@pytest.mark.parametrize("effort", [0.02, pytest.param(0.3, marks=pytest.mark.slow)])
def test_each_section_is_the_same_alone_as_in_a_report(effort):
    """At these efforts the allowances bind: some matches are solved, and others are not."""
    whole = Review(read_subject(STUDY, {"effort": effort})).complete()
    assert {bool(one.solution) for one in whole.gathered} == {True, False}
    for name in whole.sections:
        assert told(Review(read_subject(STUDY, {"effort": effort})), name) == told(whole, name), name


@pytest.mark.parametrize(
    "words",
    [
        ["list"],
        ["simulate"],
        ["solve"],
        ["replay"],
        ["play"],
        ["cards"],
        ["skill", "--effort", "0.02"],
        ["drama", "--effort", "0.2"],
        ["tournament", "--effort", "0.1"],
        ["choices"],
        ["restrict", "--effort", "0.1"],
        ["compare", "--to", "leap=4"],
        ["sweep", "--over", "leap=4,5"],
    ],
    ids=lambda words: words[0],
)
def test_a_command_takes_a_study(words, capsys):
    assert main([words[0], str(STUDY), *words[1:], "--json"]) == 0
    answer = json.loads(capsys.readouterr().out)
    assert answer["rules"]["goal"] == 8 and answer.get("seed", 5) == 5


def test_an_option_goes_over_the_study():
    own, typed = fg.simulate(STUDY), fg.simulate(STUDY, n=10, seed=0)
    assert (own.n, own.seed, typed.n, typed.seed) == (300, 5, 10, 0)


def test_a_function_refuses_a_shared_option_that_its_command_lacks():
    with pytest.raises(TypeError, match=r"solve\(\) got an unexpected keyword argument 'seed'"):
        fg.solve(RACE, seed=1)


def test_a_folder_and_a_line_add_a_question(tmp_path, monkeypatch, capsys):
    files = {
        "__init__": """
            from fairgame.questions.options import GAME, RULES, Command
            COMMAND = Command(answers="Are there ties?", operand=GAME, options=RULES, examples=("ties pig",))""",
        "section": """
            from types import SimpleNamespace
            from fairgame.documents.phrases import Remark
            from fairgame.evaluation.findings import Finding
            from fairgame.questions.review import ReportSection
            def ask(review, allowances):
                return SimpleNamespace(seconds=allowances["own"].seconds, findings=[Finding("many_ties")])
            SECTION = ReportSection(
                ask,
                remarks=lambda review: [Remark("Ties!", "bad", finding=review.answer(ask).findings[0])],
                record=lambda review: {"ties": review.answer(ask).seconds},
            )""",
    }
    (tmp_path / "ties").mkdir()
    for name, text in files.items():
        (tmp_path / "ties" / f"{name}.py").write_text(textwrap.dedent(text))
    line = registry.Question("ties", command={}, section={"own": registry.side(100.0)}, findings={"many_ties": 1})
    monkeypatch.setattr(registry, "QUESTIONS", (*registry.QUESTIONS, line))
    monkeypatch.setattr(questions, "__path__", [*questions.__path__, str(tmp_path)])
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    report = fg.report(STUDY, effort=0.02)
    assert report.to_dict()["ties"] == pytest.approx(2.0) and report.findings[0][:2] == ("many_ties", "Ties!")
    assert main(["--help"]) == 0 and "Are there ties?" in capsys.readouterr().out


def test_no_question_compares_anything_with_the_name_of_a_player():
    names = {"best", "search", "random", "BEST", "SEARCH", "RANDOM"}
    for path in Path(questions.__file__).parent.rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_text("utf-8"))):
            if isinstance(node, ast.Compare):
                words = {getattr(part, "value", None) for part in ast.walk(node) if isinstance(part, ast.Constant)}
                words |= {part.id for part in ast.walk(node) if isinstance(part, ast.Name)}
                about = {part.attr for part in ast.walk(node) if isinstance(part, ast.Attribute)}
                assert not (words & names and about & {"name", "play", "players"}), f"{path}:{node.lineno}"


def test_the_manual_has_every_allowance_of_a_report():
    page = (Path(__file__).parents[2] / "docs" / "statistics.md").read_text("utf-8")
    table = page.partition("## The budget")[2].partition("\n## ")[0]
    stated = [float(row.split("|")[2]) for row in table.splitlines() if row.startswith("| ") and row[-3].isdigit()]
    given = [registry.question("report").command, *(one.section for one in registry.sections())]
    totals = [sum(one.seconds for one in allowances.values()) for allowances in given if allowances]
    assert stated == pytest.approx([*totals, BEST_PLAY_SECONDS], abs=0.05)
