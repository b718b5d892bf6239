"""Makes the standard streams behave alike on every system: their encoding, and their error at a closed pipe."""

import errno
import io
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout, suppress
from typing import Any, TextIO, cast


@contextmanager
def portable_streams() -> Iterator[None]:
    """While this is open, a closed pipe on standard output raises `BrokenPipeError`.

    Files and pipes carry UTF-8 from here on, unless `PYTHONIOENCODING` is set. Windows would give them its code page.
    """
    for stream in (sys.stdin, sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper) and not stream.closed:
            keeps_encoding = stream.isatty() or os.environ.get("PYTHONIOENCODING")
            with suppress(io.UnsupportedOperation):  # the caller has begun to read it
                stream.reconfigure(encoding=None if keeps_encoding else "utf-8", errors="backslashreplace")
    with redirect_stdout(sys.stdout and cast(TextIO, _Output(sys.stdout))):
        yield


def discard_stdout() -> None:
    """Keep Python from complaining when it flushes standard output at exit."""
    with suppress(OSError, ValueError):
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


class _Output:
    """Wraps a stream. Windows reports a closed pipe as `EINVAL`, which only here cannot also mean a bad file name."""

    def __init__(self, stream: TextIO) -> None:
        self._stream = stream

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)

    def write(self, text: str) -> int:
        with _einval_as_broken_pipe():
            return self._stream.write(text)

    def flush(self) -> None:
        with _einval_as_broken_pipe():
            self._stream.flush()


@contextmanager
def _einval_as_broken_pipe() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        if error.errno == errno.EINVAL:
            raise BrokenPipeError(errno.EPIPE, os.strerror(errno.EPIPE)) from error
        raise
