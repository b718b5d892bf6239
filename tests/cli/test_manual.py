"""Every example in the manual of commands runs."""

import re
import shlex
from fractions import Fraction
from pathlib import Path

import pytest

from fairgame.cli.commands import COMMANDS
from fairgame.cli.main import main

MANUAL = (Path(__file__).parents[2] / "docs" / "commands.md").read_text(encoding="utf-8")


def blocks(language):
    return re.findall(rf"```{language}\n(.*?)```", MANUAL, re.DOTALL)


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize("line", "".join(blocks("sh")).splitlines())
def test_a_command(line, capsys):
    assert main(shlex.split(line)[1:]) == 0
    assert capsys.readouterr().out


def test_the_python():
    exec("".join(blocks("python")), scope := {})
    assert scope["exact"].fractions["turns"] == Fraction(324, 19) and Path("seats.png").exists()


def test_every_option_is_described():
    assert [one.flags for command in COMMANDS for one in command.options if f"`{one.flags[0]}" not in MANUAL] == []
