"""Finds a folder for what can be made again, even where the home folder is read-only or missing."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import platformdirs

from fairgame.files.atomic import path_of

NO_HOME = (KeyError, RuntimeError)  # what libraries raise for a user who has none


def cache_folder() -> Path | None:
    """Return `FAIRGAME_CACHE` or the user's cache folder, or else a private temporary one."""
    for place in (_usual, _spare):
        with suppress(OSError, *NO_HOME):
            if (path := place()) and os.access(path, os.W_OK):
                return path
    return None


@contextmanager
def lending_to_matplotlib() -> Iterator[None]:
    """Import Matplotlib in here. With no folder to write to, it and fontconfig warn, and list every font each run."""
    folder = None if _is_home_writable() else cache_folder()
    lent = {"MPLCONFIGDIR": str(folder / "matplotlib"), "XDG_CACHE_HOME": str(folder)} if folder else {}
    lent = {name: path for name, path in lent.items() if not os.environ.get(name)}
    os.environ.update(lent)
    try:
        yield
    finally:
        for name in lent:
            del os.environ[name]


def _usual() -> Path:
    path = path_of(os.environ.get("FAIRGAME_CACHE") or platformdirs.user_cache_dir("fairgame"))
    path.mkdir(mode=0o700, parents=True, exist_ok=True)
    return path.absolute()


def _spare() -> Path | None:
    """Machine code is run from it, so one that another user has made will not do."""
    user = os.getuid() if hasattr(os, "getuid") else 0
    path = Path(tempfile.gettempdir()) / f"fairgame-{user}"
    path.mkdir(mode=0o700, exist_ok=True)
    return path if path.lstat().st_uid == user else None


def _is_home_writable() -> bool:
    try:
        return os.access(Path.home(), os.W_OK)
    except NO_HOME:
        return False
