"""Caches compiled code on disk, keyed by a hash of its source and of the toolchain."""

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
from fairgame.files.atomic import atomic_path
from fairgame.files.cache_folder import cache_folder

MAX_BYTES = 500_000_000  # above this total, the least recently used files are evicted
NAME_LENGTH = 40  # hex digits in a file's name
# A file holds a SHA-256 checksum of the rest, this header, the bitcode and the machine code.
CHECKSUM_SIZE = 32
HEADER = struct.Struct("<Q?")  # the length of the bitcode, and `Code.needs_numba`
_compile_lock = threading.RLock()


def cached(key: str, make: Callable[[], Code]) -> Code:
    """Return the cached code for a key. If there is no valid copy, call `make` and store its result."""
    with _compile_lock:
        if code := load_cached(key):
            return code
        code = make()
        if path := _path(key):
            body = HEADER.pack(len(code.bitcode), code.needs_numba) + code.bitcode + code.machine_code
            with suppress(InputError, OSError):  # a failed write only means compiling again next time
                with atomic_path(path) as temporary:
                    temporary.write_bytes(hashlib.sha256(body).digest() + body)
                _evict(path.parent)
        return code


def load_cached(key: str) -> Code | None:
    """Return the cached code for a key, or None if it is missing or corrupt."""
    if not (path := _path(key)):
        return None
    try:
        data = path.read_bytes()
    except OSError:
        return None
    body = data[CHECKSUM_SIZE:]
    if hashlib.sha256(body).digest() != data[:CHECKSUM_SIZE]:
        return None
    with suppress(OSError):
        os.utime(path)  # marks it as recently used
    bitcode_size, needs_numba = HEADER.unpack_from(body)
    return Code(body[HEADER.size :][:bitcode_size], body[HEADER.size + bitcode_size :], needs_numba)


def _path(key: str) -> Path | None:
    """Return the file for a key, or None if there is no cache folder."""
    folder = cache_folder()
    if not folder:
        return None
    full_key = f"{_toolchain_fingerprint()} {key}".encode(errors="backslashreplace")
    return folder / f"{hashlib.sha256(full_key).hexdigest()[:NAME_LENGTH]}.code"


@functools.cache
def _toolchain_fingerprint() -> str:
    """Describe everything else that compiled code depends on: this package's source, the libraries and the CPU."""
    digest = hashlib.sha256()
    for source in sorted(Path(__file__).parent.rglob("*.py")):
        digest.update(source.read_bytes())
    versions = [importlib.metadata.version(name) for name in ("numba", "llvmlite")]
    return f"{digest.hexdigest()} {versions} {np.__version__} {sys.version} {host()}"


def _evict(folder: Path) -> None:
    """Evict the least recently used files. Other processes may be reading, writing and removing files meanwhile."""
    entries = []
    for entry in folder.glob("[0-9a-f]" * NAME_LENGTH + ".code"):
        with suppress(OSError):
            entries.append((entry.stat(), entry))
    total = 0
    for stat, entry in sorted(entries, key=lambda pair: -pair[0].st_mtime):
        total += stat.st_size
        if total > MAX_BYTES:
            with suppress(OSError):
                entry.unlink()
