"""Runs a step up to an open choice. Once a bot has chosen, it is run again from its start with a longer script."""

from enum import IntEnum
from typing import NamedTuple

import numpy as np

from fairgame.arrays import Int64s
from fairgame.engine.runtime.frame import Frame
from fairgame.engine.runtime.games import clear_scratch, forget
from fairgame.engine.runtime.primitives import Failed, attempt


class Entry(IntEnum):
    """The game's code that bots call."""

    STEP = 0
    IMAGINED_STEP = 1
    PLAYOUT = 2
    ADVICE = 3
    REDEAL = 4


class Mark(IntEnum):
    """What a kernel and Python tell each other."""

    CALLS = 0  # made in this game
    SLOW_CALL = 1  # the one that the interpreter is to make
    STOP = 2
    STATUS = 3
    GAME = 4
    CHANGED = 5  # 1 + the word of the state that redeal should have left alone
    BLIND = 6  # choices for which search could imagine no world


class Calls(NamedTuple):
    """The address of each entry in machine code and in the interpreter, and the marks."""

    fast: Int64s
    slow: Int64s
    marks: Int64s


class Snapshot(NamedTuple):
    """A frame between steps."""

    position: Int64s
    record: Int64s


def empty_snapshot(t: Frame) -> Snapshot:
    return Snapshot(np.zeros(t.position_size, np.int64), np.zeros(t.record_size, np.int64))


def halts(t: Frame, calls: Calls, entry: int) -> bool:
    """Call an entry, and say whether it halted at an open choice."""
    marks = calls.marks
    marks[Mark.CALLS] += 1
    t.halt = 0
    status = attempt(calls.slow[entry] if marks[Mark.CALLS] == marks[Mark.SLOW_CALL] else calls.fast[entry], t)
    if (status and not t.halt) or marks[Mark.STOP]:
        marks[Mark.STATUS] = status
        raise Failed(status)
    return t.halt != 0


def save(t: Frame, snapshot: Snapshot) -> None:
    """Keep the start of a step, for which there is no script yet."""
    t.scripted = 0
    for index in range(t.position_size):
        snapshot.position[index] = t.position[index]
    for index in range(t.record_size):
        snapshot.record[index] = t.record[index]


def restore(t: Frame, snapshot: Snapshot) -> None:
    """Go back to the start of a step. The script stays."""
    forget(t)
    for index in range(t.position_size):
        t.position[index] = snapshot.position[index]
    for index in range(t.record_size):
        t.record[index] = snapshot.record[index]
    clear_scratch(t)


def answer(t: Frame, snapshot: Snapshot, option: int) -> None:
    """Add a choice to the script of a halted step, and go back to its start."""
    t.script[t.calls], t.scripted = option, t.calls + 1
    restore(t, snapshot)
