"""Writes a file whole or not at all."""

import codecs
import os
import threading
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from fairgame.authoring.errors import InputError

_drafts: set[Path] = set()
_drafting = threading.RLock()


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a path to write to, which takes the place of `path` only if all went well."""
    draft = path.with_name(f".{path.name}.{uuid.uuid4().hex[:8]}.tmp")
    try:
        if path.is_dir():
            raise InputError(f'Cannot write "{path}": it is a folder.')
        path.parent.mkdir(parents=True, exist_ok=True)
        with _drafting:
            _drafts.add(draft)
            draft.touch()
        yield draft
        with draft.open("rb+") as written:
            os.fsync(written.fileno())
        draft.replace(path)
    except OSError as error:
        cause = "a file is in the way" if isinstance(error, FileExistsError) else error.strerror or str(error)
        raise InputError(f'Cannot write "{path}": {cause}.') from error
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


def text_of(data: bytes, errors: str = "strict") -> str:
    """Return the text of a file in UTF-8, or in the UTF-16 that some editors and shells write, without its mark."""
    return data.decode("utf-16" if data[:2] in (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE) else "utf-8-sig", errors)


def write_text(path: Path, text: str) -> None:
    """Write UTF-8 text atomically."""
    with replacing(path) as draft:
        draft.write_text(text, encoding="utf-8", newline="\n")
