"""The status that machine code returns when a guard stops it: which guard, in which file, on which line."""

from enum import IntEnum


class Guard(IntEnum):
    """Why machine code stopped. Numba's own errors are `OTHER`, and have no line."""

    OTHER = 1
    RAISED = 2
    INDEX = 3
    FRACTION = 4
    OVERFLOW = 5
    READ_ONLY = 6
    VALUE = 7
    DIFFERS = 8


class NeedsInterpreter(Exception):
    """Machine code stopped in a game that the interpreter can play. The work must start again there."""


REASONS = {
    Guard.OTHER: "machine code cannot finish what it does",
    Guard.RAISED: "it passes a limit of machine code, such as a negative power of a whole number or very deep calls",
    Guard.INDEX: "an index is negative or out of range",
    Guard.FRACTION: "a value that can be a float is stored among whole numbers; use int(), or start a list with 0.0",
    Guard.OVERFLOW: "a number needs more than 64 bits",
    Guard.READ_ONLY: "it writes to something read-only",
    Guard.VALUE: "a value is of another kind than machine code expects",
    Guard.DIFFERS: "machine code played a game differently from Python; look for mixed int and float values",
}
LAST_LINE, LAST_FILE = (1 << 18) - 1, (1 << 8) - 1


def pack(guard: Guard, file: int, line: int) -> int:
    return min(file, LAST_FILE) << 22 | min(line, LAST_LINE) << 4 | guard


def unpack(status: int) -> tuple[Guard, int, int]:
    """Return the guard, the file's number and the line. The line is 0 if it is not known."""
    return (Guard(status & 15), status >> 22, status >> 4 & LAST_LINE) if status > 0 else (Guard.OTHER, 0, 0)
