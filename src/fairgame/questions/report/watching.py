"""`report --watch`: answers again whenever one of a game's files is saved.

Each answer runs in a process of its own (see `cli.watch_worker`), so that a later save can always stop it.
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NoReturn

from watchdog.events import FileSystemEvent, FileSystemEventHandler
from watchdog.observers import Observer

from fairgame.errors import InputError
from fairgame.files.atomic import expand_path
from fairgame.questions.options import AnyGame

POLL_SECONDS = 0.05
QUIET_SECONDS = 0.2  # after a save, in which the editor finishes
SAVES = ("modified", "created", "moved", "deleted")
SOURCE_SUFFIXES = (".py", ".toml", ".csv", ".tsv", ".txt", ".xlsx", ".xls", ".xlsm", ".ods")


class Saves(FileSystemEventHandler):
    """Notices when one of some files is saved. It watches their folders, since editors write and then rename."""

    def __init__(self) -> None:
        self.observer = Observer()
        self.files: set[Path] = set()
        self.any_source = True  # while the game does not load, it is not known which files it needs
        self.last_save = 0.0  # by `time.monotonic`, or 0 if each has been answered

    def follow(self, files: Sequence[Path]) -> None:
        for folder in {path.parent for path in files} - {path.parent for path in self.files}:
            if folder.is_dir():
                self.observer.schedule(self, str(folder))
        self.files = self.files | set(files)

    def on_any_event(self, event: FileSystemEvent) -> None:
        path = Path(os.fsdecode(event.dest_path or event.src_path))
        is_source = self.any_source and path.suffix.lower() in SOURCE_SUFFIXES and not path.name.startswith((".", "~"))
        if event.event_type in SAVES and (path in self.files or is_source):
            self.last_save = time.monotonic()

    def wait(self) -> None:
        while not self.last_save or time.monotonic() < self.last_save + QUIET_SECONDS:
            time.sleep(POLL_SECONDS)
        self.last_save = 0.0


def watch_and_report(given: Sequence[AnyGame], options: Mapping[str, Any], opens: bool) -> NoReturn:
    """Print a quick scorecard and then write the report, now and after every save, until interrupted."""
    if len(given) != 1 or not isinstance(given[0], str | os.PathLike):
        raise InputError("--watch follows one rule file or study. Give its path.")
    saves, game = Saves(), os.fspath(given[0])
    saves.follow([expand_path(game).resolve()])
    saves.observer.start()
    with tempfile.TemporaryDirectory() as folder:
        notes = Path(folder, "notes.json")
        try:
            while True:
                request = {"game": game, "options": options, "notes": str(notes)}
                status = _run_until_saved({**request, "stage": "quick"}, saves)
                saves.any_source = status != 0
                if status == 0:
                    saves.follow([Path(name) for name in json.loads(notes.read_text("utf-8"))["files"]])
                    opens &= _run_until_saved({**request, "stage": "full", "opens": opens}, saves) != 0
                if not saves.last_save:
                    print("\nWatching for a save. Ctrl-C stops.", flush=True)
                saves.wait()
        finally:
            saves.observer.stop()


def _run_until_saved(request: Mapping[str, Any], saves: Saves) -> int | None:
    """Run one stage of an answer, and return its exit status, or None if a save came first."""
    worker = [sys.executable, "-P", "-m", "fairgame.cli.watch_worker", json.dumps(request, default=str)]
    process = subprocess.Popen(worker, stdin=subprocess.DEVNULL)
    try:
        while (status := process.poll()) is None and not saves.last_save:
            time.sleep(POLL_SECONDS)
        return status
    finally:
        process.kill()
        process.wait()
