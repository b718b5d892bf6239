"""Finds a writable cache folder, even where the home folder is read-only or missing."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import platformdirs

from fairgame.files.atomic import expand_path

NO_HOME_ERRORS = (KeyError, RuntimeError)  # what libraries raise for a user with no home folder


def cache_folder() -> Path | None:
    """Return `FAIRGAME_CACHE` or the user's cache folder, or else a private temporary one, or else None."""
    for make_folder in (_user_cache_folder, _temporary_cache_folder):
        with suppress(OSError, *NO_HOME_ERRORS):
            if (path := make_folder()) and os.access(path, os.W_OK):
                return path
    return None


@contextmanager
def matplotlib_cache_environment() -> Iterator[None]:
    """Point Matplotlib's and fontconfig's caches at our cache folder, if the home folder is not writable.

    Import Matplotlib inside this block. With nowhere to write, both warn, and list every font on every run.
    """
    folder = None if _is_home_writable() else cache_folder()
    overrides = {"MPLCONFIGDIR": str(folder / "matplotlib"), "XDG_CACHE_HOME": str(folder)} if folder else {}
    overrides = {name: path for name, path in overrides.items() if not os.environ.get(name)}
    os.environ.update(overrides)
    try:
        yield
    finally:
        for name in overrides:
            del os.environ[name]


def _user_cache_folder() -> Path:
    path = expand_path(os.environ.get("FAIRGAME_CACHE") or platformdirs.user_cache_dir("fairgame"))
    path.mkdir(mode=0o700, parents=True, exist_ok=True)
    return path.absolute()


def _temporary_cache_folder() -> Path | None:
    """Return this user's folder under the temporary one. Machine code is run from it, so another user's gives None."""
    user = os.getuid() if hasattr(os, "getuid") else 0
    path = Path(tempfile.gettempdir()) / f"fairgame-{user}"
    path.mkdir(mode=0o700, exist_ok=True)
    return path if path.lstat().st_uid == user else None


def _is_home_writable() -> bool:
    try:
        return os.access(Path.home(), os.W_OK)
    except NO_HOME_ERRORS:
        return False
