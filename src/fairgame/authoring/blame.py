"""Turns an exception in a designer's code into an error that names their file and line."""

import sysconfig
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from fairgame.errors import FairgameError, RuleError, RuleFileError, at_line, suggest
from fairgame.notebook_cells import source_name

PACKAGE = Path(__file__).parents[1]
LIBRARIES = tuple({str(PACKAGE), *(sysconfig.get_path(name) for name in ("stdlib", "purelib", "platlib")), "<frozen"})
SOURCE = "__fairgame_source__"  # a loaded module keeps the text that it ran under this name
loaded_files: set[str] = set()


class Blamed(RuleFileError):
    """A mistake whose message already names its file."""


def is_designers(file: str) -> bool:
    """Say whether a file is a designer's own, as opposed to a library's or ours."""
    return file in loaded_files or not file.startswith(LIBRARIES)


def blamed(error: BaseException, file: str | None = None, line: int = 0) -> RuleFileError:
    """Return the error to show for an exception: at the designer's last line on its way, or else at the one given."""
    if isinstance(error, Blamed):
        return error
    if isinstance(error, SyntaxError) and error.filename:
        return Blamed(at_line(error.filename, error.lineno or 1, f"Python cannot read this: {error.msg}."))
    lines = [line for line in traceback.extract_tb(error.__traceback__) if is_designers(line.filename)]
    if lines:
        return Blamed(at_line(lines[-1].filename, lines[-1].lineno or 1, _plainly(error)))
    if file and line:
        return Blamed(at_line(file, line, _plainly(error)))
    return Blamed(f"{source_name(file)}: {_plainly(error)}" if file else _plainly(error))


@contextmanager
def blaming(file: Path | None = None, passing: type[Exception] = RuleError) -> Iterator[None]:
    """Run a designer's plain Python, such as a formula or `check`. A refusal of rule values passes unchanged."""
    try:
        yield
    except Exception as error:
        if isinstance(error, passing) and not isinstance(error, RuleFileError):
            raise
        raise blamed(error, str(file) if file else None) from error


def _plainly(error: BaseException) -> str:
    if isinstance(error, RecursionError):
        return "This function calls itself without end."
    if isinstance(error, FairgameError):
        return str(error)
    if isinstance(error, AttributeError) and str(error).startswith("There is no"):
        return str(error)
    if isinstance(error, AttributeError) and error.name and error.obj is not None:
        return f"{error}.{suggest(error.name, [name for name in dir(error.obj) if not name.startswith('_')])}"
    if isinstance(error, ValueError) and "read-only" in str(error):
        return "This array is read-only. Only the state may change during a game, and a strategy may only look at it."
    return f"{type(error).__name__}: {error}" if str(error) else type(error).__name__
