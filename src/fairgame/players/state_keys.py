"""Packs a node of the graph into a key: the players' shift, the position, and the script up to an open choice.

Each number takes a byte for every 7 bits, so that a small state is a single word.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from fairgame.arrays import Int64s
from fairgame.engine.kernels import Kernel
from fairgame.engine.runtime.frame import Frame
from fairgame.engine.runtime.primitives import shifted_down, wrapping_add
from fairgame.engine.runtime.scripts import MOST_CALLS
from fairgame.players.intern_table import Pool


class Key(NamedTuple):
    """One buffer, seen as words and as bytes."""

    words: Int64s
    bytes: NDArray[np.uint8]


def empty_key(position_size: int) -> Key:
    words = np.zeros(2 * (position_size + MOST_CALLS) + 8, np.int64)
    return Key(words, words.view(np.uint8))


def pack(t: Frame, calls: int, key: Key) -> int:
    """Write the frame's position and the first entries of its script. Return how many words that takes."""
    at = _put(key, 0, t.rotation + t.players * calls)
    for index in range(t.position_size):
        at = _put(key, at, t.position[index])
    for entry in range(calls):
        at = _put(key, at, t.script[entry])
    while at & 7:
        key.bytes[at] = 0
        at += 1
    return at >> 3


def unpack(t: Frame, nodes: Pool, node: int) -> None:
    """Put a frame at the start of a node's step, with the script that leads to the node."""
    at = 8 * int(nodes.starts[node])
    head, at = _get(nodes.words, at)
    t.rotation = head % t.players
    t.settled = t.scripted = head // t.players
    for index in range(t.position_size):
        t.position[index], at = _get(nodes.words, at)
    for entry in range(t.settled):
        t.script[entry], at = _get(nodes.words, at)


@Kernel
def read_positions(t: Frame, nodes: Pool, chosen: Int64s, positions: Int64s) -> None:
    """Fill a row with the position of each chosen node."""
    for row in range(len(chosen)):
        unpack(t, nodes, chosen[row])
        for index in range(t.position_size):
            positions[row, index] = t.position[index]


def _put(key: Key, at: int, number: int) -> int:
    folded = wrapping_add(number, number) ^ (number >> 63)
    while folded & -128:
        key.bytes[at] = folded & 127 | 128
        folded, at = shifted_down(folded, 7), at + 1
    key.bytes[at] = folded
    return at + 1


def _get(words: Int64s, at: int) -> tuple[int, int]:
    folded = places = 0
    while True:
        byte = int(words[at >> 3] >> 8 * (at & 7))
        folded, places, at = folded | (byte & 127) << places, places + 7, at + 1
        if not byte & 128:
            return shifted_down(folded, 1) ^ -(folded & 1), at
