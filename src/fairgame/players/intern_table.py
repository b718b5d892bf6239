"""An intern table for kernels: it numbers distinct sequences of int64s from 0, in the order in which they are added.

It is a hash table with linear probing, kept at most two thirds full. Kernels cannot allocate, so a kernel tests
`has_room` before it adds, and Python grows the table with `with_room`.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from fairgame.arrays import Int32s, Int64s
from fairgame.engine.kernels import Kernel
from fairgame.engine.runtime.primitives import logical_shift_right, wide_product
from fairgame.engine.runtime.rng import GOLDEN_GAMMA, WYRAND_XOR

SLOT_NUMBER_MASK = (1 << 32) - 1  # masks the part of a slot that holds the entry's number


class InternTable(NamedTuple):
    """The arrays of an intern table. Entry `k` is `words[starts[k]:starts[k + 1]]`."""

    data: Int64s
    starts: Int32s
    slots: Int64s  # an entry's hash in the high half and 1 + its number in the low half, or 0 if empty
    size: Int64s  # a single cell, so that kernels can change it: the number of entries

    def entries(self, width: int) -> Int64s:
        """Return a row for each entry. All of them must have this width."""
        return self.data[: self.size[0] * width].reshape(-1, width)


def empty_intern_table() -> InternTable:
    return InternTable(
        data=np.empty(1024, np.int64),
        starts=np.zeros(1024, np.int32),
        slots=np.zeros(2048, np.int64),
        size=np.zeros(1, np.int64),
    )


def with_room(table: InternTable, entries: int, values: int) -> InternTable:
    """Return the table, grown if need be, with room for that many more entries and int64s."""
    size = int(table.size[0])
    slots = table.slots
    if 3 * (size + entries) > 2 * len(slots):
        slots = np.zeros(1 << (3 * (size + entries) // 2).bit_length(), np.int64)
        _rehash(table.slots, slots)
    used = int(table.starts[size])
    return InternTable(
        data=_grown(table.data, used + values),
        starts=_grown(table.starts, size + entries + 1),
        slots=slots,
        size=table.size,
    )


def has_room(table: InternTable, entries: int, values: int) -> bool:
    """Return whether that many more entries, with that many int64s in all, can be added."""
    size = table.size[0] + entries
    fits = size < len(table.starts) and table.starts[table.size[0]] + values <= len(table.data)
    return bool(fits and 3 * size <= 2 * len(table.slots))


def intern_key(table: InternTable, key: Int64s, length: int) -> int:
    """Return the number of `key[:length]`, which is added if it is new. There must be room."""
    key_hash = hash_of(key, length)
    slot = _find_slot(table, key_hash, key, length)
    if not table.slots[slot]:
        number = table.size[0]
        start = table.starts[number]
        for index in range(length):
            table.data[start + index] = key[index]
        table.starts[number + 1] = start + length
        table.size[0] = number + 1
        table.slots[slot] = key_hash << 32 | (number + 1)
    return int(table.slots[slot] & SLOT_NUMBER_MASK) - 1


def look_up(table: InternTable, key: Int64s, length: int) -> int:
    """Return the number of `key[:length]`, or -1 if it is not in the table."""
    return int(table.slots[_find_slot(table, hash_of(key, length), key, length)] & SLOT_NUMBER_MASK) - 1


def hash_of(key: Int64s, length: int) -> int:
    """Return a 31-bit hash of `key[:length]`, by folded multiplication."""
    state = length
    for index in range(length):
        high, low = wide_product(state ^ key[index] ^ WYRAND_XOR, GOLDEN_GAMMA)
        state = high ^ low
    return logical_shift_right(wide_product(state, GOLDEN_GAMMA)[1], 33)


def _find_slot(table: InternTable, key_hash: int, key: Int64s, length: int) -> int:
    """Return the slot that holds a key, or the empty one where it belongs."""
    mask = len(table.slots) - 1
    slot = key_hash & mask
    while table.slots[slot]:
        if table.slots[slot] >> 32 == key_hash:
            number = (table.slots[slot] & SLOT_NUMBER_MASK) - 1
            start = table.starts[number]
            same = table.starts[number + 1] - start == length
            if same:
                for index in range(length):
                    same &= table.data[start + index] == key[index]
            if same:
                break
        slot = (slot + 1) & mask
    return slot


def _grown(array: NDArray[Any], size: int) -> NDArray[Any]:
    """Return the array, or a longer copy if it is under that size. Pages that are never written take no memory."""
    if size <= len(array):
        return array
    longer = np.empty(2 * size, array.dtype)
    longer[: len(array)] = array
    return longer


@Kernel
def _rehash(old: Int64s, new: Int64s) -> None:
    mask = len(new) - 1
    for index in range(len(old)):
        if old[index]:
            slot = (old[index] >> 32) & mask
            while new[slot]:
                slot = (slot + 1) & mask
            new[slot] = old[index]
