"""Trails: which outcomes lead from one node to the next inside a step whose loops the solver has merged.

The script of such a node holds resume points, which a real game never writes. Trails translate both ways.
"""

from typing import NamedTuple

import numpy as np

from fairgame.arrays import Int32s, Int64s
from fairgame.engine.runtime.frame import Frame
from fairgame.players.intern_table import InternTable, empty_intern_table, look_up


class Trails(NamedTuple):
    """A trail's key is the node that it leaves, and then its outcomes. `target` has the node that it reaches."""

    keys: InternTable
    target: Int32s


class Backtracker:
    """Finds a real script for any node, by the trails on which the nodes were first reached."""

    def __init__(self, trails: Trails) -> None:
        self._keys = trails.keys
        self._reached, self._first = np.unique(trails.target[: trails.keys.size[0]], return_index=True)

    def script_to(self, node: int) -> tuple[int, list[int]]:
        """Return the last node on the way back that no trail reaches, and the outcomes that lead on from it."""
        script: list[int] = []
        while (place := self._reached.searchsorted(node)) < len(self._reached) and self._reached[place] == node:
            start, end = self._keys.starts[self._first[place] :][:2]
            node, *outcomes = self._keys.data[start:end].tolist()
            script[:0] = outcomes
        return node, script


def no_trails() -> Trails:
    return Trails(empty_intern_table(), np.zeros(0, np.int32))


def follow(trails: Trails, node: int, frame: Frame, buffer: Int64s) -> int:
    """Return the node to which a frame's script leads from the node at the start of its step, or -1."""
    buffer[0], length = node, 1
    for entry in range(frame.calls):
        buffer[length] = frame.canonical[entry]
        length += 1
        trail = look_up(trails.keys, buffer, length)
        if trail >= 0:
            buffer[0], length = trails.target[trail], 1
    return int(buffer[0]) if length == 1 else -1
