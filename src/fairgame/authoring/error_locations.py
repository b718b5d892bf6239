"""Turns an exception in a designer's code into an error that names their file and line."""

import sys
import sysconfig
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from fairgame.errors import FairgameError, RuleError, RuleFileError, at_line, suggest
from fairgame.notebook_cells import source_name

PACKAGE_FOLDER = Path(__file__).parents[1]
# Code from a file whose name starts with one of these is fairgame's, Python's or an installed package's.
LIBRARY_PREFIXES = tuple(
    {str(PACKAGE_FOLDER), *(sysconfig.get_path(name) for name in ("stdlib", "purelib", "platlib")), "<frozen"}
)
SOURCE_ATTRIBUTE = "__fairgame_source__"  # the attribute in which a loaded module keeps its source text
loaded_files: set[str] = set()  # every file that `load` has run, which includes bundled games inside the package


class LocatedError(RuleFileError):
    """An error in a designer's code whose message already says where it is."""


def is_user_code(file: str) -> bool:
    """Say whether a file is a designer's code, and not a library's or fairgame's."""
    return file in loaded_files or not file.startswith(LIBRARY_PREFIXES)


def located_error(error: BaseException, file: str | None = None, line: int = 0) -> RuleFileError:
    """Return an error located at the designer's innermost frame in the traceback, or else at `file` and `line`."""
    if isinstance(error, LocatedError):
        return error
    if isinstance(error, SyntaxError) and error.filename:
        return LocatedError(at_line(error.filename, error.lineno or 1, f"Python cannot read this: {error.msg}."))
    frames = [frame for frame in traceback.extract_tb(error.__traceback__) if is_user_code(frame.filename)]
    if frames:
        return LocatedError(at_line(frames[-1].filename, frames[-1].lineno or 1, _describe(error)))
    if file and line:
        return LocatedError(at_line(file, line, _describe(error)))
    return LocatedError(f"{source_name(file)}: {_describe(error)}" if file else _describe(error))


@contextmanager
def locating_errors(file: Path | None = None, passing: type[Exception] = RuleError) -> Iterator[None]:
    """Locate any exception from a designer's plain Python, such as a formula or `check`.

    An exception of the type `passing`, by default a refusal of rule values, propagates unchanged.
    """
    try:
        yield
    except Exception as error:
        if isinstance(error, passing) and not isinstance(error, RuleFileError):
            raise
        raise located_error(error, str(file) if file else None) from error


def _describe(error: BaseException) -> str:
    """Return an exception's message, reworded for a designer where the cause is a common one."""
    if isinstance(error, RecursionError):
        return (
            f"The calls here go deeper than Python's limit of {sys.getrecursionlimit():,}. Either this function calls"
            " itself without end, or it needs a loop in place of so deep a recursion."
        )
    if isinstance(error, FairgameError):
        return str(error)
    if isinstance(error, AttributeError) and str(error).startswith("There is no"):
        return str(error)
    if isinstance(error, AttributeError) and error.name and error.obj is not None:
        return f"{error}.{suggest(error.name, [name for name in dir(error.obj) if not name.startswith('_')])}"
    if isinstance(error, ValueError) and "read-only" in str(error):
        return "This array is read-only. Only the state may change during a game, and a strategy may only look at it."
    return f"{type(error).__name__}: {error}" if str(error) else type(error).__name__
