"""The entry point: runs a command, prints its result to stdout and errors to stderr, and returns the exit status."""

import atexit
import gc
import os
import sys
import traceback
import warnings
from collections.abc import Callable, Sequence
from contextlib import redirect_stdout, suppress
from pathlib import Path
from typing import TYPE_CHECKING

import fairgame
from fairgame.cli.interrupts import exit_on_interrupt
from fairgame.cli.parsing import parse
from fairgame.cli.streams import discard_stdout, portable_streams
from fairgame.errors import FairgameError, InputError

if TYPE_CHECKING:
    from fairgame.questions.result import Result

DEBUG = "FAIRGAME_DEBUG"  # the environment variable that turns on tracebacks
GC_THRESHOLD = 200_000  # new objects between collections. Numba makes millions, and frees few


def main(argv: Sequence[str] | None = None) -> int:
    """Run a command line, and return its exit status."""
    return guarded(lambda: _run(sys.argv[1:] if argv is None else argv))


def guarded(work: Callable[[], int]) -> int:
    """Return the exit status of some work. Its warnings and errors are printed plainly, with no traceback."""
    gc.set_threshold(GC_THRESHOLD)
    atexit.register(gc.freeze)  # or else Python would search all that compiling left, only to end the process
    with portable_streams(), exit_on_interrupt(), warnings.catch_warnings():
        warnings.showwarning = _show_warning
        try:
            return work()
        except BrokenPipeError:
            discard_stdout()
            return 0
        except Exception as error:
            if os.environ.get(DEBUG):
                traceback.print_exc()
            reported = _as_fairgame_error(error)
            _print_to_stderr(f"Error: {reported}")
            return reported.status


def _run(argv: Sequence[str]) -> int:
    try:
        request = parse(argv)
    except SystemExit:
        sys.stdout.flush()
        return 0
    with redirect_stdout(sys.stderr if request.json else sys.stdout):  # a rule file may print
        result: Result = getattr(fairgame, request.name)(request.subject, **request.options)
        text = result.to_json() + "\n" if request.json else result.text
    _write_stdout(_render(result) if text is None else text)
    if result.error:
        _print_to_stderr(f"Error: {result.error}")
    return result.status


def _render(result: "Result") -> str:
    from fairgame.documents.renderers.terminal import laid_out

    return laid_out(result.document(), sys.stdout)


def _write_stdout(text: str) -> None:
    try:
        sys.stdout.write(text)
        sys.stdout.flush()
    except OSError as error:
        discard_stdout()
        if not isinstance(error, BrokenPipeError):
            raise InputError(f"Cannot write the result: {error.strerror}.") from error


def _as_fairgame_error(error: Exception) -> FairgameError:
    """Return the error to show the user. An unexpected exception is reported as a bug in fairgame."""
    if isinstance(error, FairgameError):
        return error
    if isinstance(error, MemoryError):
        return InputError("The machine ran out of memory. Try fewer games, fewer states or a smaller game.")
    frame = traceback.extract_tb(error.__traceback__)[-1]
    summary = f"{type(error).__name__}: {error}".partition("\n")[0][:300]
    return FairgameError(
        f"This is a fault in fairgame, and not in your game: {summary} ({Path(frame.filename).name}:{frame.lineno}).\n"
        f"To report it, run the command again with {DEBUG}=1 set, which shows the details."
    )


def _show_warning(message: Warning | str, *_args: object, **_kwargs: object) -> None:
    _print_to_stderr(f"Warning: {message}")


def _print_to_stderr(text: str) -> None:
    with suppress(OSError):
        print(text, file=sys.stderr, flush=True)
