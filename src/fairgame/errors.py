"""The errors that a designer can meet, each with its exit status, and the shared parts of their messages."""

import difflib
import linecache
import traceback
from collections.abc import Iterable

from fairgame.notebook_cells import cell_name, source_name

MAX_CHOICES_SHOWN = 12


class FairgameError(Exception):
    """An error with a message for the designer."""

    status = 4  # the exit status; 4 is an internal error, which keeps its traceback

    def _render_traceback_(self) -> list[str]:
        """IPython shows this in place of a traceback: the message, at the line of the cell that led to it."""
        if self.status == FairgameError.status:
            return traceback.format_exception(self)
        cell_frames = [frame for frame in traceback.extract_tb(self.__traceback__) if cell_name(frame.filename)]
        has_location = ", line " in str(self).partition(": ")[0]
        if has_location or not cell_frames:
            return [str(self)]
        return [at_line(cell_frames[-1].filename, cell_frames[-1].lineno or 1, str(self))]


class InputError(FairgameError, ValueError):
    """An option, a value or a file that cannot be used."""

    status = 2


class RuleError(InputError):
    """Rule values that make no game. Raise it from `Rules.check`."""


class RuleFileError(InputError):
    """A mistake in a rule file."""


class BeyondSolver(FairgameError):
    """A question that has no exact answer within reach."""

    status = 3


class TooLarge(BeyondSolver):
    """A question that a larger budget might answer exactly."""


class CannotLearn(InputError):
    """A game that is too slow or too large for `learned`."""


class SlowGameWarning(UserWarning):
    """The game runs in the interpreter, because a line of it cannot run as machine code."""


def suggest(wrong: str, known: Iterable[str]) -> str:
    """Return a sentence to append to an error: the nearest known name, or else the choices."""
    names = {name.casefold(): name for name in known}
    if closest := difflib.get_close_matches(wrong.casefold(), names, n=1, cutoff=0.6):
        return f' Did you mean "{names[closest[0]]}"?'
    if not names:
        return ""
    shown = list(names.values())[:MAX_CHOICES_SHOWN]
    if len(names) > MAX_CHOICES_SHOWN:
        shown.append("...")
    return f" Choose from: {', '.join(shown)}."


def at_line(file: str, line: int, message: str) -> str:
    """Return a message with a file and line before it, and that line's source after it."""
    text = linecache.getline(file, line).strip()
    return f"{source_name(file)}, line {line}: {message}" + (f"\n    {text}" if text else "")
