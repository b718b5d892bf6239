"""Scripts and command lines that were written against the release still work."""

import inspect
import json

import pytest

import fairgame as fg
from release import observations as seen

POSITIONAL = ("POSITIONAL_ONLY", "POSITIONAL_OR_KEYWORD", "VAR_POSITIONAL")
NAMES, RESULTS, FLAGS, COMMANDS = (
    json.loads((seen.RECORDED / f"{name}.json").read_text(encoding="utf-8"))
    for name in ("names", "results", "flags", "commands")
)


@pytest.fixture
def inputs(tmp_path, monkeypatch):
    seen.copy_inputs(tmp_path)
    monkeypatch.chdir(tmp_path)


def assert_takes_the_same_calls(released, now, where):
    """Each parameter keeps its kind and default, and any position. A new one is optional, and displaces none."""
    names = {name for name, _, _ in released}
    assert sorted(one for one in now if one[0] in names) == sorted(released), where
    positional = [one for one in released if one[1] in POSITIONAL]
    assert now[: len(positional)] == positional, where
    required = [name for name, kind, default in now if default is None and not kind.startswith("VAR_")]
    assert set(required) <= names, where


def assert_keeps(released, now, where):
    for key, old in released.items():
        assert key in now, f"{where} has lost {key}"
        if isinstance(old, dict):
            assert_keeps(old, now[key], f"{where}.{key}")
        elif key == "parameters":
            assert_takes_the_same_calls(old, now[key], where)
        else:
            assert [one for one in now[key] if one in old] == old, f"{where}.{key}"


@pytest.mark.parametrize(("module", "name"), [(module, name) for module in NAMES for name in NAMES[module]])
def test_a_public_name_keeps_its_parameters_and_members(module, name):
    assert (name in seen.MODULES[module].__all__) == (name != "list")  # a star import keeps Python's own list
    assert_keeps(NAMES[module][name], seen.public_name(module, name), name)


@pytest.mark.parametrize("call", RESULTS)
def test_a_result_keeps_its_attributes_methods_and_columns(call, inputs):
    assert_keeps(RESULTS[call], seen.result(call), call)


@pytest.mark.parametrize("command", FLAGS)
def test_a_command_keeps_its_flags(command):
    assert inspect.isfunction(getattr(fg, command))
    assert FLAGS[command].items() - seen.flags(command).items() == set()


@pytest.mark.parametrize("line", COMMANDS)
def test_a_command_keeps_its_status_and_the_keys_of_its_json(line, inputs):
    released, now = COMMANDS[line], seen.printed_json(line)
    assert (now["status"], now["subject"]) == (released["status"], released["subject"])
    assert sorted(set(released["keys"]) - set(now["keys"])) == []


@pytest.mark.parametrize(
    "changed",
    [
        lambda game, *, n=1: None,
        lambda game, *, n=2, seed=0: None,
        lambda game, n=1, *, seed=0: None,
        lambda source, *, n=1, seed=0: None,
        lambda game, *, n=1, seed=0, new: None,
        lambda new=None, game=None, *, n=1, seed=0: None,
    ],
    ids=["removed", "default", "kind", "renamed", "required", "displaced"],
)
def test_a_changed_signature_is_noticed_and_an_added_option_is_not(changed):
    released = seen.parameters(lambda game, *, n=1, seed=0: None)
    assert_takes_the_same_calls(released, seen.parameters(lambda game, *, n=1, new=None, seed=0: None), "added")
    with pytest.raises(AssertionError):
        assert_takes_the_same_calls(released, seen.parameters(changed), "changed")


def test_the_order_of_parameters_counts_only_where_they_have_a_position():
    released = seen.parameters(lambda game, over, *, n=1, seed=0: None)
    assert_takes_the_same_calls(released, seen.parameters(lambda game, over, *, seed=0, n=1: None), "keywords")
    with pytest.raises(AssertionError):
        assert_takes_the_same_calls(released, seen.parameters(lambda over, game, *, n=1, seed=0: None), "positions")
