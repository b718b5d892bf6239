"""Keeps compiled code on disk, under a hash of all that went into it."""

import functools
import hashlib
import importlib.metadata
import os
import struct
import sys
import tempfile
import threading
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import numpy as np
import platformdirs

from fairgame.authoring.errors import InputError
from fairgame.authoring.files import replacing
from fairgame.native.linking import Code, host

MOST_BYTES = 500_000_000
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
    path = _path(description)
    try:
        data = path.read_bytes() if path else b""
    except OSError:
        return None
    body = data[32:]
    if hashlib.sha256(body).digest() != data[:32]:
        return None
    length, needs_numba = HEADER.unpack_from(body)
    return Code(body[HEADER.size :][:length], body[HEADER.size + length :], needs_numba)


def folder() -> Path | None:
    """Return the cache: `FAIRGAME_CACHE`, the user's cache folder, or a private temporary one if that is read-only."""
    user = os.getuid() if hasattr(os, "getuid") else 0
    usual = Path(os.environ.get("FAIRGAME_CACHE") or platformdirs.user_cache_dir("fairgame"))
    spare = Path(tempfile.gettempdir()) / f"fairgame-{user}"
    for path in (usual, spare):
        with suppress(OSError):
            path.mkdir(mode=0o700, parents=True, exist_ok=True)
            if os.access(path, os.W_OK) and (path is usual or path.lstat().st_uid == user):
                return path
    return None


def _path(description: str) -> Path | None:
    home = folder()
    return home / f"{hashlib.sha256(f'{_toolchain()} {description}'.encode()).hexdigest()[:40]}.code" if home else None


@functools.cache
def _toolchain() -> str:
    digest = hashlib.sha256()
    for source in sorted(Path(__file__).parent.rglob("*.py")):
        digest.update(source.read_bytes())
    versions = [importlib.metadata.version(name) for name in ("numba", "llvmlite")]
    return f"{digest.hexdigest()} {versions} {np.__version__} {sys.version} {host()}"


def _trim(home: Path) -> None:
    entries = sorted(((entry.stat(), entry) for entry in home.glob("*.code")), key=lambda one: -one[0].st_mtime)
    size = 0
    for facts, entry in entries:
        size += facts.st_size
        if size > MOST_BYTES:
            entry.unlink()
