"""A set of files changes as one, whatever stops the run, and a killed run leaves nothing that the next cannot mend."""

import errno
import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from fairgame.errors import InputError
from fairgame.files.atomic import atomic_path, write_text, write_together
from fairgame.files.staging import recover

OLD = {"page.html": "old page", "game/data.json": "old data"}
NEW = {"page.html": "new page", "chart.svg": "new chart", "game/data.json": "new data"}
# Writes NEW, and sends itself a signal just before a given call of a function of `os`.
STOPPED_RUN = f"""
import itertools, os, signal, sys
from pathlib import Path
from fairgame.cli.interrupts import exit_on_interrupt
from fairgame.files.atomic import write_together

root, name, at, how = sys.argv[1:]
real, calls = getattr(os, name), itertools.count()

def stopping(*args):
    if next(calls) == int(at):
        os._exit(9) if how == "kill" else signal.raise_signal(signal.SIGINT)
    return real(*args)

setattr(os, name, stopping)
with exit_on_interrupt():
    write_together(Path(root), {{Path(root, name): text for name, text in {NEW}.items()}})
"""
STOPS = [("fsync", 1, OLD), ("replace", 1, NEW), ("replace", 2, NEW)]


@pytest.fixture
def root(tmp_path):
    (tmp_path / "game").mkdir()
    for name, text in OLD.items():
        (tmp_path / name).write_text(text)
    return tmp_path


def contents(root):
    assert not list(root.glob(".fairgame-*"))
    return {path.relative_to(root).as_posix(): path.read_text() for path in root.rglob("*") if path.is_file()}


def write_new_set(root):
    write_together(root, {root / name: text for name, text in NEW.items()})


def raise_at(monkeypatch, name, at, error):
    real, calls = getattr(os, name), []

    def failing(*args):
        calls.append(args)
        if len(calls) == at + 1:
            raise error
        return real(*args)

    monkeypatch.setattr(os, name, failing)


def stopped_run(root, name, at, how):
    command = [sys.executable, "-c", STOPPED_RUN, str(root), name, str(at), how]
    return subprocess.run(command, capture_output=True, timeout=60, check=False).returncode


def test_all_files_change(root):
    write_new_set(root)
    assert contents(root) == NEW


@pytest.mark.parametrize("at", range(len(NEW)))
@pytest.mark.parametrize("name", ["fsync", "replace"])
def test_an_error_at_any_file_changes_none(root, monkeypatch, name, at):
    raise_at(monkeypatch, name, at, OSError(errno.ENOSPC, "No space left on device"))
    with pytest.raises(InputError, match="No space left"):
        write_new_set(root)
    assert contents(root) == OLD


@pytest.mark.parametrize(("name", "at", "expected"), STOPS)
def test_a_keyboard_interrupt_leaves_one_whole_set(root, monkeypatch, name, at, expected):
    raise_at(monkeypatch, name, at, KeyboardInterrupt())
    with pytest.raises(KeyboardInterrupt):
        write_new_set(root)
    assert contents(root) == expected


@pytest.mark.parametrize(("name", "at", "expected"), STOPS)
def test_ctrl_c_in_a_command_leaves_one_whole_set(root, name, at, expected):
    assert stopped_run(root, name, at, "interrupt") == 128 + signal.SIGINT
    assert contents(root) == expected


@pytest.mark.parametrize(("name", "at", "expected"), STOPS)
def test_the_next_write_puts_a_killed_run_right(root, name, at, expected):
    assert stopped_run(root, name, at, "kill") == 9
    write_text(root / "other.txt", "other")
    assert contents(root) == expected | {"other.txt": "other"}


def test_a_file_that_was_edited_after_the_kill_is_kept(root):
    assert stopped_run(root, "replace", 1, "kill") == 9
    (root / "game/data.json").write_text("mine")
    recover(root)
    assert contents(root) == NEW | {"game/data.json": "mine"}


def test_a_run_that_is_still_going_is_left_alone(root):
    with atomic_path(root / "rows.csv") as temporary:
        temporary.write_text("rows")
        assert stopped_run(root, "fsync", -1, "kill") == 0
        recover(root)
    assert contents(root) == NEW | {"rows.csv": "rows"}


def test_a_users_files_with_similar_names_are_left_alone(root):
    names = [".page.html.tmp", ".fairgame-notes.tmp/old/a", f".fairgame-{'a' * 16}.tmp", f".fairgame-{'b' * 16}.tmp/a"]
    for name in names:
        Path(root, name).parent.mkdir(parents=True, exist_ok=True)
        Path(root, name).write_text("mine")
        os.utime(Path(root, name).parent, (0, 0))
    write_new_set(root)
    assert [Path(root, name).read_text() for name in names] == ["mine"] * len(names)
