"""A hidden folder in which a run prepares files, and from which a later run can finish or clear its work.

    lock     locked while its run lives. The system releases it however the run ends
    new/     the files being written
    ready/   `new`, renamed once all are whole. From then on they are moved into place, by this run or the next
    old/     copies of the files that they replace

Paths under `new`, `ready` and `old` are relative to the folder that holds the staging folder.
"""

import os
import shutil
import sys
import time
import uuid
from contextlib import suppress
from pathlib import Path
from typing import BinaryIO

NAME_DIGITS = 16
NAME_PATTERN = f".fairgame-{'[0-9a-f]' * NAME_DIGITS}.tmp"
SETUP_SECONDS = 60  # for this long, a staging folder with no `old` may belong to a run that is about to lock it


class Staging:
    """One staging folder. `root` is the folder whose files it replaces."""

    def __init__(self, root: Path, name: str | None = None) -> None:
        self.root = root
        self.folder = root / (name or f".fairgame-{uuid.uuid4().hex[:NAME_DIGITS]}.tmp")
        self.new, self.ready, self.old = self.folder / "new", self.folder / "ready", self.folder / "old"
        self._lock_file: BinaryIO | None = None

    def create(self) -> None:
        self.folder.mkdir(parents=True)
        self._lock_file = (self.folder / "lock").open("wb")
        with suppress(OSError):  # where the file system has no locks, no other run can take this one either
            _lock(self._lock_file)
        self.old.mkdir()
        self.new.mkdir()

    def claim(self) -> bool:
        """Take over a folder whose run has ended. Return False if that run may still be going."""
        if not self.old.is_dir():
            is_bare = {path.name for path in self.folder.iterdir()} <= {"lock"}
            return is_bare and time.time() - self.folder.stat().st_mtime > SETUP_SECONDS
        self._lock_file = (self.folder / "lock").open("rb+")
        try:
            _lock(self._lock_file)
        except OSError:
            self._lock_file.close()
            return False
        return True

    def back_up(self, name: Path) -> None:
        """Copy the file that `name` will replace, if there is one."""
        if (self.root / name).exists():
            (self.old / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(self.root / name, self.old / name)

    def commit(self, names: list[Path]) -> None:
        """Move the new files into place. If one cannot be moved, put the old ones back."""
        self.new.rename(self.ready)
        try:
            for name in names:
                (self.ready / name).replace(self.root / name)
        except OSError:
            self.ready.rename(self.new)
            for name in names:
                if not (self.new / name).exists():
                    self._restore(name)
            raise

    def close(self) -> None:
        """Finish a commit that was cut short, and remove the folder. A file that was edited since is kept."""
        try:
            for waiting in [path for path in self.ready.rglob("*") if path.is_file()]:
                name = waiting.relative_to(self.ready)
                if _content(self.root / name) == _content(self.old / name):
                    waiting.replace(self.root / name)
            for part in (self.ready, self.new, self.old):
                if part.exists():
                    shutil.rmtree(part)
        finally:
            if self._lock_file:
                self._lock_file.close()
        (self.folder / "lock").unlink(missing_ok=True)
        self.folder.rmdir()

    def _restore(self, name: Path) -> None:
        if (self.old / name).exists():
            (self.old / name).replace(self.root / name)
        else:
            (self.root / name).unlink()


def recover(root: Path) -> None:
    """Finish or clear what killed runs left in a folder. What cannot be done now is left for a later run."""
    for folder in list(root.glob(NAME_PATTERN)):
        staging = Staging(root, folder.name)
        with suppress(OSError):
            if not folder.is_symlink() and staging.claim():
                staging.close()


def flush(path: Path) -> None:
    """Wait until a file is on the disk. Some file systems report only now that they are full."""
    with path.open("rb+") as written:
        os.fsync(written.fileno())


def _content(path: Path) -> bytes | None:
    return path.read_bytes() if path.exists() else None


def _lock(file: BinaryIO) -> None:
    """Lock a file until it is closed, or raise `OSError` if it is locked already."""
    if sys.platform == "win32":
        import msvcrt

        msvcrt.locking(file.fileno(), msvcrt.LK_NBLCK, 1)
    else:
        import fcntl

        fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
