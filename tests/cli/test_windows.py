"""What Windows does differently. Other systems are made to do the same, so these run everywhere."""

import errno
import io
import os
from pathlib import Path

import pytest

from fairgame.cli.main import main
from fairgame.cli.parsing import parse
from fairgame.errors import InputError
from fairgame.files.atomic import write_text
from fairgame.files.spreadsheets import read_bytes


class Terminal(io.StringIO):
    def isatty(self):
        return True


class ClosedPipe(io.StringIO):
    def flush(self):
        raise OSError(errno.EINVAL, "Invalid argument")


@pytest.mark.parametrize("has_ansi", [True, False])
def test_only_a_console_with_ansi_gets_colour_codes(monkeypatch, has_ansi):
    monkeypatch.setattr("rich.console.detect_legacy_windows", lambda: not has_ansi)
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.delenv("NO_COLOR", raising=False)
    monkeypatch.setattr("sys.stdout", console := Terminal())
    assert main(["list"]) == 0
    assert "Bundled games" in console.getvalue() and ("\x1b" in console.getvalue()) == has_ansi


@pytest.mark.parametrize("words", [["list"], ["--help"], ["play", "pig"]])
def test_a_closed_pipe_that_is_called_an_invalid_argument_is_no_error(monkeypatch, words):
    monkeypatch.setattr("sys.stdout", ClosedPipe())
    monkeypatch.setattr("sys.stderr", errors := io.StringIO())
    assert (main(words), errors.getvalue()) == (0, "")


def test_another_invalid_argument_is_an_error(monkeypatch, capsys):
    monkeypatch.setattr("fairgame.cli.main.parse", lambda _: ClosedPipe().flush())
    assert main(["list"]) == 4 and "Invalid argument" in capsys.readouterr().err


def test_a_file_that_is_open_elsewhere_is_kept_and_the_error_says_to_close_it(tmp_path, monkeypatch):
    def refuse(*_):
        raise PermissionError(errno.EACCES, "Access is denied")

    if os.name != "nt":
        monkeypatch.setattr(Path, "replace", refuse)
    (path := tmp_path / "games.csv").write_text("old")
    with path.open(), pytest.raises(InputError, match="open in another program, close it"):
        write_text(path, "new")
    assert [(one, one.read_text()) for one in tmp_path.iterdir()] == [(path, "old")]


def test_a_spreadsheet_that_is_locked_against_reading_gets_the_same_hint(tmp_path, monkeypatch):
    def refuse(*_):
        raise PermissionError(errno.EACCES, "Permission denied")

    (path := tmp_path / "cards.xlsx").touch()
    monkeypatch.setattr(Path, "open", refuse)
    with pytest.raises(InputError, match="open in another program, close it"):
        read_bytes(path)


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("[old]/*.toml", ["[old]/a.toml", "[old]/bb.toml"]),
        ("[old]/?.toml", ["[old]/a.toml"]),
        ("[old]/*.json", ["[old]/*.json"]),
        ("[old]", ["[old]"]),
    ],
)
def test_wildcards_need_no_shell(tmp_path, monkeypatch, typed, meant):
    monkeypatch.chdir(tmp_path)
    Path("[old]").mkdir()
    for name in ("bb.toml", "a.toml", "a.py"):
        Path("[old]", name).touch()
    assert [Path(one) for one in parse(["check", typed]).subject] == [Path(one) for one in meant]
