"""Writes files atomically, alone or as a set, so that an error, Ctrl-C or a kill leaves none half written."""

import os
import threading
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path

from fairgame.errors import InputError
from fairgame.files.staging import Staging, flush, recover

MAX_DESCRIPTORS = 8192  # in the C library of Windows

_unfinished: set[Path] = set()  # the files being written, to remove if the process is interrupted
_stagings: set[Staging] = set()  # likewise, the staging folders to close
_unfinished_lock = threading.RLock()


def expand_path(given: str | os.PathLike[str]) -> Path:
    """Return a path with `~` expanded. Unlike `Path.expanduser`, this accepts a file named `~draft.py`."""
    return Path(os.path.expanduser(given))  # noqa: PTH111


@contextmanager
def atomic_path(path: Path) -> Iterator[Path]:
    """Yield a temporary path to write to, and rename it to `path` if the block ends without an error."""
    try:
        _refuse_folder(path)
        with _staging(path.parent) as staging:
            temporary = staging.new / path.name
            temporary.touch()
            yield temporary
            flush(temporary)
            temporary.replace(path)
    except OSError as error:
        raise _write_error(path, error) from error


def write_together(root: Path, texts: Mapping[Path, str]) -> None:
    """Write all of these UTF-8 files, which are in or under `root`, or change none of them.

    No file system renames several files at once. If a kill falls between two renames, the next write in `root`, or
    `recover`, does the rest.
    """
    path = root
    try:
        with _staging(root) as staging:
            for path, text in texts.items():
                _refuse_folder(path)
                name = path.relative_to(root)
                for folder in (path.parent, (staging.new / name).parent):
                    folder.mkdir(parents=True, exist_ok=True)
                (staging.new / name).write_text(text, encoding="utf-8", newline="\n")
                flush(staging.new / name)
                staging.back_up(name)
            with _unfinished_lock:
                staging.commit([one.relative_to(root) for one in texts])
    except OSError as error:
        refused = next((one for one in texts if str(one) == error.filename2), path)
        raise _write_error(refused, error) from error


@contextmanager
def _staging(root: Path) -> Iterator[Staging]:
    """Yield a new staging folder in `root`, after dealing with those of killed runs."""
    staging = Staging(root)
    try:
        root.mkdir(parents=True, exist_ok=True)
        recover(root)
        with _unfinished_lock:
            _stagings.add(staging)
            staging.create()
        yield staging
    finally:
        with _unfinished_lock, suppress(OSError):
            staging.close()
        _stagings.discard(staging)


def abandon_writes() -> None:
    """Remove the files being written, and block other threads from starting one. The process must then exit.

    A set of files that is already being moved into place is completed.
    """
    _unfinished_lock.acquire()
    for staging in list(_stagings):
        with suppress(OSError):
            try:
                staging.close()
            except PermissionError:  # Windows cannot remove a file that is open
                _detach_writers(staging.new)
                staging.close()
    for temporary in list(_unfinished):
        with suppress(OSError):
            temporary.unlink()


def _detach_writers(folder: Path) -> None:
    """Point this process's descriptors of the files in a folder at the null device, which closes the files."""
    files = [path.stat() for path in folder.rglob("*")]
    null = os.open(os.devnull, os.O_WRONLY)
    for descriptor in range(3, MAX_DESCRIPTORS):
        with suppress(OSError):
            opened = os.fstat(descriptor)
            if any(os.path.samestat(opened, file) for file in files):
                os.dup2(null, descriptor)


def write_text(path: Path, text: str) -> None:
    """Write UTF-8 text atomically."""
    with atomic_path(path) as temporary:
        temporary.write_text(text, encoding="utf-8", newline="\n")


def write_new(texts: Mapping[Path, str | bytes]) -> None:
    """Create all of these files or none of them, with text in UTF-8, and never overwrite anything."""
    for path in texts:
        if os.path.lexists(path):
            raise _exists_error(path)
    created: list[Path] = []
    try:
        for path, text in texts.items():
            path.parent.mkdir(parents=True, exist_ok=True)
            with path.open("xb") as file:
                _unfinished.add(path)
                created.append(path)
                file.write(text.encode() if isinstance(text, str) else text)
    except BaseException as error:
        for written in created:
            with suppress(OSError):
                written.unlink()
        if not isinstance(error, OSError):
            raise
        raise (_exists_error(path) if os.path.lexists(path) else _write_error(path, error)) from error
    finally:
        _unfinished.difference_update(created)


def _refuse_folder(path: Path) -> None:
    if path.is_dir():
        raise InputError(f'Cannot write "{path}": it is a folder. Give the name of a file.')


def _exists_error(path: Path) -> InputError:
    return InputError(f'"{path}" is already there, so nothing was written. Choose another name, or move it away.')


def _write_error(path: Path, error: OSError) -> InputError:
    cause = "a file is in the way" if isinstance(error, FileExistsError) else error.strerror or str(error)
    cure = "Try another name or folder."
    if isinstance(error, PermissionError) and os.path.lexists(path):  # Windows locks a file that is open
        cure = "If it is open in another program, close it there. Or try another name or folder."
    return InputError(f'Cannot write "{path}": {cause}. {cure}')
