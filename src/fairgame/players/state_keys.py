"""Packs a node of the game's graph into a compact key, and unpacks it.

A key holds the players' rotation, the position, and the script up to an open choice or a pause. Each number is a
zigzag varint (7 bits a byte), so that a small state fits in a single int64.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from fairgame.arrays import Int64s
from fairgame.engine.kernels import Kernel
from fairgame.engine.runtime.frame import Frame
from fairgame.engine.runtime.frame import Int64s as Script
from fairgame.engine.runtime.primitives import logical_shift_right, wrapping_add
from fairgame.engine.runtime.scripts import MAX_SCRIPT_LENGTH
from fairgame.players.intern_table import InternTable


class KeyBuffer(NamedTuple):
    """One buffer, viewed as int64s and as bytes."""

    int64s: Int64s
    bytes: NDArray[np.uint8]


def empty_key_buffer(position_size: int) -> KeyBuffer:
    """Return a buffer with room for any key. A varint takes at most 10 bytes, which is under two int64s."""
    buffer = np.zeros(2 * (position_size + MAX_SCRIPT_LENGTH) + 8, np.int64)
    return KeyBuffer(buffer, buffer.view(np.uint8))


def pack(frame: Frame, script: Script, calls: int, key: KeyBuffer) -> int:
    """Write the frame's position and the first `calls` entries of a script. Return the key's length in int64s."""
    offset = _write_varint(key, 0, frame.rotation + frame.players * calls)
    for index in range(frame.position_size):
        offset = _write_varint(key, offset, frame.position[index])
    for entry in range(calls):
        offset = _write_varint(key, offset, script[entry])
    for padding in range(7):
        key.bytes[offset + padding] = 0
    return (offset + 7) >> 3


def unpack(frame: Frame, nodes: InternTable, node: int) -> None:
    """Put a frame at the start of a node's step, with the script that leads to the node."""
    offset = 8 * int(nodes.starts[node])
    header, offset = _read_varint(nodes.data, offset)
    frame.rotation = header % frame.players
    frame.settled = frame.scripted = header // frame.players
    for index in range(frame.position_size):
        frame.position[index], offset = _read_varint(nodes.data, offset)
    for entry in range(frame.settled):
        frame.script[entry], offset = _read_varint(nodes.data, offset)


@Kernel
def read_positions(frame: Frame, nodes: InternTable, chosen: Int64s, positions: Int64s) -> None:
    """Fill a row of `positions` with the position of each chosen node."""
    for row in range(len(chosen)):
        unpack(frame, nodes, chosen[row])
        for index in range(frame.position_size):
            positions[row, index] = frame.position[index]


def _write_varint(key: KeyBuffer, offset: int, number: int) -> int:
    """Write a number at a byte offset, and return the offset after it."""
    zigzag = wrapping_add(number, number) ^ (number >> 63)
    while zigzag & -128:
        key.bytes[offset] = zigzag & 127 | 128
        zigzag = logical_shift_right(zigzag, 7)
        offset += 1
    key.bytes[offset] = zigzag
    return offset + 1


def _read_varint(data: Int64s, offset: int) -> tuple[int, int]:
    """Return the number at a byte offset, and the offset after it."""
    zigzag = shift = 0
    while True:
        byte = int(data[offset >> 3] >> 8 * (offset & 7))
        zigzag |= (byte & 127) << shift
        shift += 7
        offset += 1
        if not byte & 128:
            return logical_shift_right(zigzag, 1) ^ -(zigzag & 1), offset
