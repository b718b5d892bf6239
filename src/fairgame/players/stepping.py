"""Runs a game's step up to an open choice, and resumes it by replay.

A step cannot be suspended. It halts at the choice; the answer is appended to its script (the outcomes of chance and the
choices so far); and it runs again from a snapshot of its start.
"""

from enum import IntEnum
from typing import NamedTuple

import numpy as np

from fairgame.arrays import Int64s
from fairgame.engine.runtime.frame import Frame
from fairgame.engine.runtime.game_loop import clear_results, clear_scratch
from fairgame.engine.runtime.primitives import StatusError, try_call


class Entry(IntEnum):
    """The entry points of the game's code that the driver's kernels call."""

    STEP = 0  # a step of the real game
    SIMULATED_STEP = 1  # a step of the world that a search plays in
    ROLLOUT = 2  # play on to the end of the game
    ADVICE = 3  # ask the rollout policy for its choice
    REDEAL = 4


class Signal(IntEnum):
    """The cells of `Dispatch.signals`, through which a running kernel and Python communicate."""

    CALL_COUNT = 0  # calls of entry points in this game
    INTERPRETED_CALL = 1  # the number of the call that must go to the interpreter, to explain a failure
    STOP = 2  # set by another thread, to cancel
    STATUS = 3  # of the call that failed
    GAME = 4  # the number of the game being played
    REDEAL_CHANGED = 5  # 1 + the cell of the position that `redeal` changed though the seat sees it, or 0
    SAMPLING_FAILURES = 6  # choices for which a search could sample no world that agrees with what its seat saw


class Dispatch(NamedTuple):
    """The addresses of the entry points, by `Entry`, and the signals."""

    compiled: Int64s  # machine code where there is any, else the interpreter
    interpreted: Int64s
    signals: Int64s


class Snapshot(NamedTuple):
    """A copy of a frame between two steps."""

    position: Int64s
    record: Int64s


def empty_snapshot(frame: Frame) -> Snapshot:
    return Snapshot(np.zeros(frame.position_size, np.int64), np.zeros(frame.record_size, np.int64))


def run_entry(frame: Frame, dispatch: Dispatch, entry: int) -> bool:
    """Call an entry point, and return whether it halted at an open choice. Raise `StatusError` on a fault or a stop."""
    signals = dispatch.signals
    signals[Signal.CALL_COUNT] += 1
    frame.halt = 0
    interpret = signals[Signal.CALL_COUNT] == signals[Signal.INTERPRETED_CALL]
    status = try_call(dispatch.interpreted[entry] if interpret else dispatch.compiled[entry], frame)
    if (status and not frame.halt) or signals[Signal.STOP]:
        signals[Signal.STATUS] = status
        raise StatusError(status)
    return frame.halt != 0


def save(frame: Frame, snapshot: Snapshot) -> None:
    """Copy the start of a step into the snapshot, and begin that step with an empty script."""
    frame.scripted = 0
    for index in range(frame.position_size):
        snapshot.position[index] = frame.position[index]
    for index in range(frame.record_size):
        snapshot.record[index] = frame.record[index]


def restore(frame: Frame, snapshot: Snapshot) -> None:
    """Put the frame back at the start of a step, and keep its script."""
    clear_results(frame)
    for index in range(frame.position_size):
        frame.position[index] = snapshot.position[index]
    for index in range(frame.record_size):
        frame.record[index] = snapshot.record[index]
    clear_scratch(frame)


def answer(frame: Frame, snapshot: Snapshot, option: int) -> None:
    """Append a choice to the script of a halted step, and put the frame back at the step's start."""
    frame.script[frame.calls] = option
    frame.scripted = frame.calls + 1
    restore(frame, snapshot)
