"""Caches compiled code, and the results of checking it, under a hash of the source and of the toolchain."""

import functools
import hashlib
import importlib.metadata
import os
import struct
import sys
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import numpy as np

from fairgame.authoring.error_locations import PACKAGE_FOLDER
from fairgame.concurrency import exclusively
from fairgame.engine.linking import Code, host
from fairgame.errors import InputError
from fairgame.files.atomic import atomic_path
from fairgame.files.cache_folder import cache_folder

MAX_BYTES = 500_000_000  # above this total, the least recently used files are evicted
NAME_LENGTH = 40  # hex digits in a file's name
CHECKSUM_SIZE = 32  # a file starts with a SHA-256 checksum of the rest
# Code is stored as this header, the bitcode, the machine code and the marked code.
HEADER = struct.Struct("<QQ?")  # where the first two end, counted from the header's end, and `Code.needs_numba`


def cached(key: str, make: Callable[[], Code]) -> Code:
    """Return the cached code for a key. If there is no valid copy, call `make` and store its result."""
    with exclusively("code", key):
        if code := load_cached(key):
            return code
        code = make()
        header = HEADER.pack(len(code.bitcode), len(code.bitcode) + len(code.machine_code), code.needs_numba)
        store_bytes(key, header + code.bitcode + code.machine_code + code.marked_code)
        return code


def load_cached(key: str) -> Code | None:
    """Return the cached code for a key, or None if it is missing or corrupt."""
    if not (body := load_bytes(key)):
        return None
    bitcode_end, code_end, needs_numba = HEADER.unpack_from(body)
    parts = body[HEADER.size :]
    return Code(parts[:bitcode_end], parts[bitcode_end:code_end], needs_numba, parts[code_end:])


def store_bytes(key: str, body: bytes) -> None:
    """Store bytes under a key, if the cache can be written."""
    if path := _path(key):
        with suppress(InputError, OSError):  # a failed write only means doing the work again next time
            with atomic_path(path) as temporary:
                temporary.write_bytes(hashlib.sha256(body).digest() + body)
            _evict(path.parent)


def load_bytes(key: str) -> bytes | None:
    """Return the bytes that are stored under a key, or None if they are missing or corrupt."""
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
    return body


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
    versions = [importlib.metadata.version(name) for name in ("numba", "llvmlite")]
    return f"{package_digest('engine/**/*.py')} {versions} {np.__version__} {sys.version} {host()}"


@functools.cache
def package_digest(*patterns: str) -> str:
    """Return a hash of those of fairgame's own files that match some patterns."""
    sources = [source.read_bytes() for pattern in patterns for source in sorted(PACKAGE_FOLDER.glob(pattern))]
    return hashlib.sha256(b"".join(sources)).hexdigest()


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
