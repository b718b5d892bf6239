"""Command lines: what they print, where, and with which status."""

import inspect
import json
import shlex
from pathlib import Path

import pytest

import fairgame as fg
from fairgame.cli.main import main
from fairgame.cli.parsing import declared_commands, parse
from kit import pasted, small

ODD_NAME = '<b>$x_1$ [red] & "co"'


@pytest.fixture
def run(capsys):
    def run(line, *more):
        status = main([*shlex.split(line), *map(str, more)])
        return status, *capsys.readouterr()

    return run


@pytest.mark.parametrize(
    ("line", "said"),
    [
        ("simulate pig --set players=99", "from 1 to 6, not 99"),
        ("simulate pig --set gaol=50", 'pig.py has no rule "gaol". Did you mean "goal"?'),
        ("simulate pig --set goal", "rule=value"),
        ("simulate pig --set goal=many", "takes a number"),
        ("simulate pig goal=50", "--set goal=50"),
        ("simulate pig --play 'hold_at(ponts=3)'", 'Did you mean "points"?'),
        ("simulate pig --play 'hold_at(points=__import__(1))'", "takes a number"),
        ("simulate pig --play random --play random --play random", "3 plays were given for 2 seats"),
        ("simulate pig -n 0", "at least 1"),
        ("simulate pig -n -3", "at least 1"),
        ("simulate pig -n", "expected one argument"),
        ("simulate pig --threads 0", "at least 1"),
        ("simulate pig --seed x", "whole number"),
        ("simulate pig --variant quik", 'Did you mean "quick"?'),
        ("simulate pig --metric win.seat3", 'no metric "win.seat3"'),
        ("simulate pig --varaint quick", 'Did you mean "--variant"?'),
        ("simulate --varaint quick pig", 'Did you mean "--variant"?'),
        ("simulate pig --players 3", "--set players=VALUE"),
        ("sweep pig --over goal=4-20", "write 4..20"),
        ("simulate skirmish --set imp.cost=2", "write cards[imp].cost"),
        ("simulate skirmish --metric win.faction", '"win.faction[*]"'),
        ("simulate pgi", 'Did you mean "pig"?'),
        ("simulate missing.py", "no file"),
        ("simulate", "GAME"),
        ("simulat pig", 'Did you mean "simulate"?'),
        ("--json simulate pig", "command comes first"),
        ("solve pyramid_dash --set traps[7]=3", "Row H has no safe space"),
        ("solve pyramid_dash --set finish=fair", "as_written, first_home, equal_turns"),
    ],
)
def test_bad_input_gets_status_2_and_one_line(run, line, said):
    status, out, err = run(line)
    assert (status, out) == (2, "")
    assert said in err and err.count("\n") == 1


def test_the_command_prints_what_the_function_returns(run):
    status, out, err = run("simulate pig --variant quick --set sides=8 --play random -n 2k --seed 3 --json")
    expected = fg.simulate("pig", rules={"goal": 50, "sides": 8}, play="random", n=2000, seed=3)
    assert (status, err) == (0, "")
    assert json.loads(out) == expected.to_dict()


def test_a_game_beyond_the_solver_gets_status_3(run):
    status, out, err = run("solve pig --states 50")
    assert (status, out) == (3, "") and "--states" in err


def test_a_fault_of_ours_gets_status_4_and_no_traceback(run, monkeypatch):
    monkeypatch.setattr("fairgame.questions.simulate.command.sample", lambda *_: 1 / 0)
    status, out, err = run("simulate pig -n 10")
    assert (status, out) == (4, "")
    assert "fault in fairgame" in err and "ZeroDivisionError" in err and "Traceback" not in err


@pytest.mark.parametrize("name", declared_commands())
def test_help_has_examples_that_can_be_read(run, name):
    command = declared_commands()[name]
    status, out, _ = run(name, "--help")
    assert status == 0 and command.examples
    for example in command.examples:
        assert f"fairgame {example}" in out
        assert parse(shlex.split(example)).name == name
    assert command.answers in run("")[1]


@pytest.mark.parametrize("name", declared_commands())
def test_every_option_is_one_of_the_function_of_that_name(name):
    keywords = {one.keyword for one in declared_commands()[name].options}
    assert keywords <= set(inspect.signature(getattr(fg, name)).parameters)


@pytest.mark.parametrize("line", ["list", "simulate -n 10", "solve", "replay"])
def test_a_name_appears_as_typed(run, line):
    status, out, _ = run(line, small("table.win(table.pick(2))", name=ODD_NAME))
    assert status == 0 and ODD_NAME in out and "\x1b" not in out


def test_list_shows_the_games_and_the_parts_of_one(run):
    assert {"pig", "pyramid_dash"} <= {game["name"] for game in json.loads(run("list --json")[1])["games"]}
    out = run("list pig")[1]
    assert all(part in out for part in ("goal", "quick", "hold_at(points=20)", "roll, hold", "bust"))
    assert "assumed: The board was never published" in run("list pyramid_dash")[1]
    assert json.loads(run("list pyramid_dash --variant first_home --json")[1])["rules"]["finish"] == "first_home"


@pytest.mark.filterwarnings("default::fairgame.SlowGameWarning")
def test_prints_and_warnings_stay_out_of_the_json(run):
    game = small("seen = {'a': 1, 2: 'b'}\nprint('stepping', seen)\ntable.win(0)", parts="print('loading')")
    status, out, err = run("simulate -n 3 --json", game)
    assert status == 0 and json.loads(out)["n"] == 3
    assert "loading" in err and "stepping" in err and "Warning: game.py, line" in err


def test_an_error_in_one_game_of_100000_gives_a_command_that_replays_it(run):
    step = "s.cells[3 if table.roll(rules.odds) == 1 else 0] += 1\ntable.win(0)"
    game = small(step, state="cells: fg.Ints = fg.array(3)", rules="odds: int = 2")
    status, out, err = run("simulate -n 2M --seed 4 --set odds=100000", game)
    assert (status, out) == (2, "") and "game.py, line" in err and "s.cells[3 if" in err
    command = err.partition("To watch that game: ")[2]
    assert int(command.split()[-1]) > 1000
    status, out, again = run("", *pasted(command))
    assert (status, again) == (2, err)
    assert "rolls 1 (d100000)" in out


def test_a_report_goes_to_a_folder_of_its_name_and_says_so(run, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    game = small("table.win(1)", name=ODD_NAME)
    status, out, _ = run("report -n 100", game)
    assert status == 0 and ODD_NAME in out and "Seat 1 can never win" in out
    assert str(Path("reports/game/index.html")) in out
    assert json.loads(run("report -n 100 --json", game)[1]) == json.loads(Path("reports/game/report.json").read_bytes())
