"""`new`, and the files that it writes."""

import json
import os
import runpy
import tomllib
from pathlib import Path

import pytest

import fairgame as fg
from fairgame.cli.main import main
from fairgame.questions.new.command import TEMPLATES
from kit import pasted


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def run_tests_of(start):
    tests = [test for name, test in runpy.run_path(str(start.tests.absolute())).items() if name.startswith("test_")]
    assert len(tests) >= 3
    for test in tests:
        test()


@pytest.mark.parametrize("template", TEMPLATES)
def test_a_template_compiles_and_passes_its_own_tests_and_study(template):
    start = fg.new("my_first_game.py", template=template)
    assert fg.load(start.rule_file).name == "My First Game"
    run_tests_of(start)
    assert fg.check(start.study).status == 0


def test_the_race_template_has_the_odds_of_two_dice():
    # 21 of the 36 rolls come to less than 8.
    metrics = fg.solve(fg.new("race").rule_file).metrics
    assert metrics.value["event.stumble.rate"] == pytest.approx(21 / 36)


@pytest.mark.parametrize("there", ["duel.py", "duel.toml", "test_duel.py"])
def test_nothing_is_written_if_one_file_is_there(there):
    Path(there).write_text("mine")
    with pytest.raises(fg.InputError, match=f'"{there}" is already there'):
        fg.new("duel.py")
    assert {path.name: path.read_text() for path in Path().iterdir()} == {there: "mine"}


@pytest.mark.skipif(os.name != "posix", reason="needs links")
def test_a_link_to_nowhere_is_not_written_through():
    Path("duel.toml").symlink_to("elsewhere")
    with pytest.raises(fg.InputError, match="already there"):
        fg.new("duel.py")
    assert [path.name for path in Path().iterdir()] == ["duel.toml"]


@pytest.mark.parametrize("name", ["mes jeux/été d'Anaïs.py", "v1.2 & co"])
def test_an_odd_name_stays_text_and_the_printed_commands_work(name, capsys):
    start = fg.new(name)
    assert tomllib.loads(start.study.read_text(encoding="utf-8"))["game"] == start.rule_file.name
    run_tests_of(start)
    assert main(pasted(start.commands["check"])) == 0


@pytest.mark.parametrize(
    ("words", "said"),
    [
        (["random.py"], "fairgame new random_game.py"),
        (["numpy.py"], "fairgame new numpy_game.py"),
        (["duel.toml"], "fairgame new duel.py"),
        (["games/"], "names no file"),
        (["_duel.py"], "start with a letter"),
        (["a\nb.py"], "cannot be shown"),
        (["duel.py", "--template", "faction"], 'Did you mean "factions"?'),
    ],
)
def test_a_bad_request_says_what_to_try_and_writes_nothing(words, said, capsys):
    assert main(["new", *words]) == 2
    assert said in capsys.readouterr().err
    assert not list(Path().iterdir())


def test_the_json_names_the_files(capsys):
    assert main(["new", "dive", "--template", "Push-your-luck", "--json"]) == 0
    said = json.loads(capsys.readouterr().out)
    assert said["template"] == "push"
    assert sorted(said["files"].values()) == sorted(path.name for path in Path().iterdir())
