"""Runs a command: its result goes to standard output, all else to standard error, and its status to the shell."""

import io
import os
import sys
import traceback
import warnings
from collections.abc import Sequence
from contextlib import redirect_stdout, suppress
from pathlib import Path
from typing import TYPE_CHECKING

import fairgame
from fairgame.cli.interrupts import ending_at_once
from fairgame.cli.parsing import parse
from fairgame.errors import FairgameError, InputError

if TYPE_CHECKING:
    from fairgame.questions.result import Result

DEBUG = "FAIRGAME_DEBUG"


def main(words: Sequence[str] | None = None) -> int:
    """Run a command line, and return its exit status."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    with ending_at_once(), warnings.catch_warnings():
        warnings.showwarning = _warn
        try:
            return _run(sys.argv[1:] if words is None else words)
        except BrokenPipeError:
            _drop_output()
            return 0
        except Exception as error:
            if os.environ.get(DEBUG):
                traceback.print_exc()
            known = _explained(error)
            _tell(f"Error: {known}")
            return known.status


def _run(words: Sequence[str]) -> int:
    try:
        request = parse(words)
    except SystemExit:
        sys.stdout.flush()
        return 0
    with redirect_stdout(sys.stderr if request.json else sys.stdout):  # a rule file may print
        result: Result = getattr(fairgame, request.name)(request.subject, **request.options)
        text = result.to_json() + "\n" if request.json else result.text
    _write(_shown(result) if text is None else text)
    if result.error:
        _tell(f"Error: {result.error}")
    return result.status


def _shown(result: "Result") -> str:
    from fairgame.documents.renderers.terminal import laid_out

    return laid_out(result.document(), sys.stdout)


def _write(text: str) -> None:
    try:
        sys.stdout.write(text)
        sys.stdout.flush()
    except OSError as error:
        _drop_output()
        if not isinstance(error, BrokenPipeError):
            raise InputError(f"Cannot write the result: {error.strerror}.") from error


def _drop_output() -> None:
    """Keep Python from complaining when it flushes standard output at exit."""
    with suppress(OSError, ValueError):
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def _explained(error: Exception) -> FairgameError:
    if isinstance(error, FairgameError):
        return error
    if isinstance(error, MemoryError):
        return InputError("The machine ran out of memory. Try fewer games, fewer states or a smaller game.")
    last = traceback.extract_tb(error.__traceback__)[-1]
    summary = f"{type(error).__name__}: {error}".partition("\n")[0][:300]
    return FairgameError(
        f"This is a fault in fairgame, and not in your game: {summary} ({Path(last.filename).name}:{last.lineno}).\n"
        f"To report it, run the command again with {DEBUG}=1 set, which shows the details."
    )


def _warn(message: Warning | str, *_where: object, **_how: object) -> None:
    _tell(f"Warning: {message}")


def _tell(text: str) -> None:
    with suppress(OSError):
        print(text, file=sys.stderr, flush=True)
