"""Encodes the status that machine code returns when a guard fails: the guard, the file and the line.

A guard is a run-time check. It stops machine code wherever Python would raise or give a different result.
"""

from enum import IntEnum


class Guard(IntEnum):
    """Which check failed. Numba's own errors count as `OTHER`, and have no line."""

    OTHER = 1
    RAISED = 2
    INDEX = 3
    FLOAT_AS_INT = 4
    OVERFLOW = 5
    READ_ONLY = 6
    VALUE = 7
    DIFFERS = 8  # not a check in machine code: a trial game came out differently in the interpreter


class NeedsInterpreter(Exception):
    """Machine code failed in a game that the interpreter can play. The caller must restart its work there."""


REASONS = {
    Guard.OTHER: "machine code cannot finish what it does",
    Guard.RAISED: "it passes a limit of machine code, such as a negative power of a whole number or very deep calls",
    Guard.INDEX: "an index is negative or out of range",
    Guard.FLOAT_AS_INT: (
        "a value that can be a float is stored among whole numbers; use int(), or start a list with 0.0"
    ),
    Guard.OVERFLOW: "a number needs more than 64 bits",
    Guard.READ_ONLY: "it writes to something read-only",
    Guard.VALUE: "a value is of another kind than machine code expects",
    Guard.DIFFERS: "machine code played a game differently from Python; look for mixed int and float values",
}
# From its low end, a status holds the guard, the line and the file's number.
GUARD_BITS, LINE_BITS, FILE_BITS = 4, 18, 8
GUARD_MASK = (1 << GUARD_BITS) - 1
MAX_LINE = (1 << LINE_BITS) - 1
MAX_FILE = (1 << FILE_BITS) - 1


def pack(guard: int, file: int, line: int) -> int:
    """Return the status for a failed guard. `file` is an index into `Program.files`."""
    return min(file, MAX_FILE) << (GUARD_BITS + LINE_BITS) | min(line, MAX_LINE) << GUARD_BITS | guard


def unpack(status: int) -> tuple[Guard, int, int]:
    """Return the guard, the file's number and the line. The line is 0 if it is not known."""
    if status <= 0:
        return Guard.OTHER, 0, 0
    return Guard(status & GUARD_MASK), status >> (GUARD_BITS + LINE_BITS), (status >> GUARD_BITS) & MAX_LINE
