"""Keeps compiled code on disk, under a hash of all that went into it."""

import functools
import hashlib
import importlib.metadata
import os
import struct
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import numpy as np

from fairgame.engine.linking import Code, host
from fairgame.errors import InputError
from fairgame.files.atomic import replacing
from fairgame.files.cache_folder import cache_folder

MOST_BYTES = 500_000_000
DIGITS = 40  # of a file's name
HEADER = struct.Struct("<Q?")
_compiling = threading.RLock()


def cached(description: str, make: Callable[[], Code]) -> Code:
    """Return the code that `description` determines. Make it only if no sound copy is on disk."""
    with _compiling:
        if code := stored(description):
            return code
        code = make()
        if path := _path(description):
            body = HEADER.pack(len(code.bitcode), code.needs_numba) + code.bitcode + code.machine_code
            with suppress(InputError, OSError):  # a full disk costs time, and nothing else
                with replacing(path) as draft:
                    draft.write_bytes(hashlib.sha256(body).digest() + body)
                _trim(path.parent)
        return code


def stored(description: str) -> Code | None:
    """Return the copy on disk, if there is one and it is whole."""
    if not (path := _path(description)):
        return None
    try:
        data = path.read_bytes()
    except OSError:
        return None
    body = data[32:]
    if hashlib.sha256(body).digest() != data[:32]:
        return None
    with suppress(OSError):
        os.utime(path)  # so that it is trimmed last
    length, needs_numba = HEADER.unpack_from(body)
    return Code(body[HEADER.size :][:length], body[HEADER.size + length :], needs_numba)


def _path(description: str) -> Path | None:
    home, key = cache_folder(), f"{_toolchain()} {description}".encode(errors="backslashreplace")
    return home / f"{hashlib.sha256(key).hexdigest()[:DIGITS]}.code" if home else None


@functools.cache
def _toolchain() -> str:
    digest = hashlib.sha256()
    for source in sorted(Path(__file__).parent.rglob("*.py")):
        digest.update(source.read_bytes())
    versions = [importlib.metadata.version(name) for name in ("numba", "llvmlite")]
    return f"{digest.hexdigest()} {versions} {np.__version__} {sys.version} {host()}"


def _trim(home: Path) -> None:
    """Remove the least recently used code. Other runs may be reading, writing and removing files meanwhile."""
    entries = []
    for entry in home.glob("[0-9a-f]" * DIGITS + ".code"):
        with suppress(OSError):
            entries.append((entry.stat(), entry))
    size = 0
    for facts, entry in sorted(entries, key=lambda one: -one[0].st_mtime):
        size += facts.st_size
        if size > MOST_BYTES:
            with suppress(OSError):
                entry.unlink()
