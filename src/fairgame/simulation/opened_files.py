"""Records which of a game's files are opened while it loads, to send them to a cluster or to watch them."""

import contextlib
import functools
import os
import sys
from collections.abc import Iterator
from contextvars import ContextVar
from pathlib import Path
from typing import Any

from fairgame.authoring.error_locations import PACKAGE_FOLDER, is_user_code

_opened_files: ContextVar[set[Path] | None] = ContextVar("opened_files", default=None)


@contextlib.contextmanager
def recording_opened_files() -> Iterator[set[Path]]:
    """Yield a set that, once the block ends, holds the files that were opened in it and are a game's own."""
    _install_audit_hook()
    opened = set[Path]()
    token = _opened_files.set(opened)
    try:
        yield opened
    finally:
        _opened_files.reset(token)
    opened -= {path for path in opened if not path.is_file() or not _is_games_own(path)}


def _is_games_own(path: Path) -> bool:
    """Return whether a file is the designer's or a bundled game's, as opposed to a library's or the system's."""
    return path.is_relative_to(PACKAGE_FOLDER / "games") or (
        is_user_code(str(path)) and path.parts[1] not in ("proc", "sys", "etc")
    )


@functools.cache
def _install_audit_hook() -> None:
    """Record `open` events from now on. An audit hook cannot be removed, so this waits until it is needed."""

    def hook(event: str, arguments: tuple[Any, ...]) -> None:
        if (
            event == "open"
            and (opened := _opened_files.get()) is not None
            and isinstance(arguments[0], str | os.PathLike)
        ):
            opened.add(Path(arguments[0]).absolute())

    sys.addaudithook(hook)
