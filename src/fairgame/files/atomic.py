"""Writes files atomically, so that an error or Ctrl-C leaves none half written."""

import os
import threading
import uuid
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path

from fairgame.errors import InputError

_unfinished: set[Path] = set()  # the files being written, to remove if the process is interrupted
_unfinished_lock = threading.RLock()


def expand_path(given: str | os.PathLike[str]) -> Path:
    """Return a path with `~` expanded. Unlike `Path.expanduser`, this accepts a file named `~draft.py`."""
    return Path(os.path.expanduser(given))  # noqa: PTH111


@contextmanager
def atomic_path(path: Path) -> Iterator[Path]:
    """Yield a temporary path to write to, and rename it to `path` if the block ends without an error."""
    temporary = path.with_name(f".{path.name}.{uuid.uuid4().hex[:8]}.tmp")
    try:
        if path.is_dir():
            raise InputError(f'Cannot write "{path}": it is a folder. Give the name of a file.')
        path.parent.mkdir(parents=True, exist_ok=True)
        with _unfinished_lock:
            _unfinished.add(temporary)
            temporary.touch()
        yield temporary
        with temporary.open("rb+") as written:
            os.fsync(written.fileno())
        temporary.replace(path)
    except OSError as error:
        raise _write_error(path, error) from error
    finally:
        with suppress(OSError):
            temporary.unlink()
        _unfinished.discard(temporary)


def abandon_writes() -> None:
    """Remove the files being written, and block other threads from starting one. The process must then exit."""
    _unfinished_lock.acquire()
    for temporary in list(_unfinished):
        with suppress(OSError):
            temporary.unlink()


def write_text(path: Path, text: str) -> None:
    """Write UTF-8 text atomically."""
    with atomic_path(path) as temporary:
        temporary.write_text(text, encoding="utf-8", newline="\n")


def write_new(texts: Mapping[Path, str]) -> None:
    """Create all of these UTF-8 files or none of them, and never overwrite anything."""
    for path in texts:
        if os.path.lexists(path):
            raise _exists_error(path)
    created: list[Path] = []
    try:
        for path, text in texts.items():
            path.parent.mkdir(parents=True, exist_ok=True)
            with path.open("x", encoding="utf-8", newline="\n") as file:
                _unfinished.add(path)
                created.append(path)
                file.write(text)
    except BaseException as error:
        for written in created:
            with suppress(OSError):
                written.unlink()
        if not isinstance(error, OSError):
            raise
        raise (_exists_error(path) if os.path.lexists(path) else _write_error(path, error)) from error
    finally:
        _unfinished.difference_update(created)


def _exists_error(path: Path) -> InputError:
    return InputError(f'"{path}" is already there, so nothing was written. Choose another name, or move it away.')


def _write_error(path: Path, error: OSError) -> InputError:
    cause = "a file is in the way" if isinstance(error, FileExistsError) else error.strerror or str(error)
    cure = "Try another name or folder."
    if isinstance(error, PermissionError) and os.path.lexists(path):  # Windows locks a file that is open
        cure = "If it is open in another program, close it there. Or try another name or folder."
    return InputError(f'Cannot write "{path}": {cause}. {cure}')
