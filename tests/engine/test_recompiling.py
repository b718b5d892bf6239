"""After an edit, Numba compiles only the functions that changed and their callers, and the games are still right."""

import json
import subprocess
import sys

import pytest
from llvmlite import binding

import fairgame as fg
import kit
from fairgame.engine.compiler import assembly, unit_compiler
from fairgame.errors import SlowGameWarning

GAME = """\
import numpy as np

import fairgame as fg


class Rules(fg.Rules):
    players: int = 1
    times: int = 1


class State(fg.State):
    cells: fg.Ints = fg.array(2)


game = fg.Game("Edited", Rules, State)
BONUS = (100, 200)
# room


def first(s):
    return np.{first}(s.cells) + BONUS[s.cells[0] % 2]


def second(s):
    return np.{second}(s.cells)


def scaled(rules):
    return rules.times * rules.times % 7


def middle(s):
    return 10 * second(s)


@game.step
def step(s, rules, table):
    s.cells[0], s.cells[1] = 3, 5
    table.score(0, first(s) + middle(s) + scaled(rules))
    table.end()
"""
START = GAME.format(first="min", second="min")


@pytest.fixture
def play(tmp_path, monkeypatch):
    """Return a function that plays a text, and returns the score and the functions that Numba compiled for it."""
    fg.simulate(kit.written(START), n=2)  # so that the runtime is loaded
    monkeypatch.setenv("FAIRGAME_CACHE", str(tmp_path))
    lower, names = unit_compiler.lower_function, []

    def noting(function, *arguments):
        names.append(function.__name__.partition("__")[0])
        lower(function, *arguments)

    def play(text, **rules):
        names.clear()
        score = fg.simulate(kit.written(text), n=2, rules=rules).to_dict()["metrics"]["score.seat1"]["value"]
        return score, set(names) & {"first", "second", "scaled", "middle", "step"}

    monkeypatch.setattr(unit_compiler, "lower_function", noting)
    assert play(START) == (234, {"first", "second", "scaled", "middle", "step"})
    return play


def test_only_an_edited_function_and_its_callers_are_compiled_again(play):
    edited = GAME.format(first="min", second="max")
    assert play(edited) == (254, {"second", "middle", "step"})
    assert play(edited.replace("200", "300")) == (354, {"first", "step"})


def test_a_function_that_has_moved_is_kept_and_blames_its_new_line(play):
    moved = START.replace("# room", "# room\n" * 7)
    assert play(moved) == (234, set())
    line = (kit.HEAD + moved).splitlines().index("    return rules.times * rules.times % 7") + 1
    with pytest.warns(SlowGameWarning, match=f"line {line}: .* more than 64 bits"):
        assert play(moved, times=2**40)[0] == 233 + 2**80 % 7


def test_a_new_field_moves_the_state_under_every_function(play):
    assert play(START.replace("    cells:", "    spare: fg.Ints = fg.array(3)\n    cells:"))[0] == 234


def test_library_code_is_named_by_what_it_does_and_not_by_the_number_that_numba_gave_it():
    class Library:
        def __init__(self, number, result):
            self.symbol = f"_ZN5numba4implB2v{number}E"
            text = f'target triple = "x"\ndefine i64 @{self.symbol}() {{ ret i64 {result} }}'
            self._get_module_for_linking = lambda: binding.parse_assembly(text)

    one, renumbered, other = (assembly._library(each)[2][each.symbol] for each in map(Library, (1, 2, 1), (7, 7, 8)))
    assert one == renumbered != other


@pytest.mark.slow
def test_functions_from_two_processes_are_linked_together():
    for second, score in (("min", 234), ("max", 254)):
        path = kit.written(GAME.format(first="min", second=second).replace("Edited", "Edited twice"))
        command = [sys.executable, "-m", "fairgame", "simulate", path, "-n", "2", "--json"]
        done = subprocess.run(command, capture_output=True, text=True, check=True)
        assert (json.loads(done.stdout)["metrics"]["score.seat1"]["value"], done.stderr) == (score, "")
