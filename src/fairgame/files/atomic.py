"""Writes a file whole or not at all."""

import os
import threading
import uuid
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path

from fairgame.errors import InputError

_drafts: set[Path] = set()
_drafting = threading.RLock()


def path_of(given: str | os.PathLike[str]) -> Path:
    """Return the path that a user means. `~` is the home folder if there is one, and `~draft.py` is just a name."""
    return Path(os.path.expanduser(given))  # noqa: PTH111


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a path to write to, which takes the place of `path` only if all went well."""
    draft = path.with_name(f".{path.name}.{uuid.uuid4().hex[:8]}.tmp")
    try:
        if path.is_dir():
            raise InputError(f'Cannot write "{path}": it is a folder. Give the name of a file.')
        path.parent.mkdir(parents=True, exist_ok=True)
        with _drafting:
            _drafts.add(draft)
            draft.touch()
        yield draft
        with draft.open("rb+") as written:
            os.fsync(written.fileno())
        draft.replace(path)
    except OSError as error:
        raise _unwritable(path, error) from error
    finally:
        with suppress(OSError):
            draft.unlink()
        _drafts.discard(draft)


def abandon_drafts() -> None:
    """Remove the files that are being written, and let no other thread start one. The process must end after this."""
    _drafting.acquire()
    for draft in list(_drafts):
        with suppress(OSError):
            draft.unlink()


def write_text(path: Path, text: str) -> None:
    """Write UTF-8 text atomically."""
    with replacing(path) as draft:
        draft.write_text(text, encoding="utf-8", newline="\n")


def write_new(texts: Mapping[Path, str]) -> None:
    """Write all of some UTF-8 files or none, and never over anything that is there."""
    for path in texts:
        if os.path.lexists(path):
            raise _taken(path)
    ours: list[Path] = []
    try:
        for path, text in texts.items():
            path.parent.mkdir(parents=True, exist_ok=True)
            with path.open("x", encoding="utf-8", newline="\n") as file:
                _drafts.add(path)
                ours.append(path)
                file.write(text)
    except BaseException as error:
        for written in ours:
            with suppress(OSError):
                written.unlink()
        if not isinstance(error, OSError):
            raise
        raise (_taken(path) if os.path.lexists(path) else _unwritable(path, error)) from error
    finally:
        _drafts.difference_update(ours)


def _taken(path: Path) -> InputError:
    return InputError(f'"{path}" is already there, so nothing was written. Choose another name, or move it away.')


def _unwritable(path: Path, error: OSError) -> InputError:
    cause = "a file is in the way" if isinstance(error, FileExistsError) else error.strerror or str(error)
    return InputError(f'Cannot write "{path}": {cause}. Try another name or folder.')
