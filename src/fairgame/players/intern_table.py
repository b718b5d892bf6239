"""Numbers each distinct run of words, in the order of first sight: a hash table for kernels."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from fairgame.arrays import Int32s, Int64s
from fairgame.engine.kernels import Kernel
from fairgame.engine.runtime.primitives import shifted_down, wide_product
from fairgame.engine.runtime.streams import GOLDEN, SCRAMBLE

LOW_HALF = (1 << 32) - 1


class Pool(NamedTuple):
    """Entry `k` is `words[starts[k]:starts[k + 1]]`. A slot has 32 bits of an entry's hash, and its number plus 1."""

    words: Int64s
    starts: Int32s
    slots: Int64s
    size: Int64s  # one number: how many entries there are

    def entries(self, width: int) -> Int64s:
        """Return a row for each entry, if all have this width."""
        return self.words[: self.size[0] * width].reshape(-1, width)


def empty_pool() -> Pool:
    return Pool(np.empty(1024, np.int64), np.zeros(1024, np.int32), np.zeros(2048, np.int64), np.zeros(1, np.int64))


def at_least(array: NDArray[Any], size: int) -> NDArray[Any]:
    """Return the array, or a longer one with the same start. Pages that are never written take no memory."""
    if size <= len(array):
        return array
    longer = np.empty(2 * size, array.dtype)
    longer[: len(array)] = array
    return longer


def with_room(pool: Pool, entries: int, words: int) -> Pool:
    """Return the pool with room for that many more entries and words."""
    size, slots = int(pool.size[0]), pool.slots
    if 3 * (size + entries) > 2 * len(slots):
        slots = np.zeros(1 << (3 * (size + entries) // 2).bit_length(), np.int64)
        _move(pool.slots, slots)
    used = int(pool.starts[size])
    return Pool(at_least(pool.words, used + words), at_least(pool.starts, size + entries + 1), slots, pool.size)


def has_room(pool: Pool, entries: int, words: int) -> bool:
    size = pool.size[0] + entries
    fits = size < len(pool.starts) and pool.starts[pool.size[0]] + words <= len(pool.words)
    return bool(fits and 3 * size <= 2 * len(pool.slots))


def number_of(pool: Pool, key: Int64s, length: int) -> int:
    """Return the number of the first `length` words of a key, and add them if they are new."""
    mark = hash_of(key, length)
    slot = _slot(pool, mark, key, length)
    if not pool.slots[slot]:
        number = pool.size[0]
        start = pool.starts[number]
        for index in range(length):
            pool.words[start + index] = key[index]
        pool.starts[number + 1], pool.size[0] = start + length, number + 1
        pool.slots[slot] = mark << 32 | (number + 1)
    return int(pool.slots[slot] & LOW_HALF) - 1


def looked_up(pool: Pool, key: Int64s, length: int) -> int:
    """Return the number of a key, or -1."""
    return int(pool.slots[_slot(pool, hash_of(key, length), key, length)] & LOW_HALF) - 1


def hash_of(key: Int64s, length: int) -> int:
    mark = length
    for index in range(length):
        high, low = wide_product(mark ^ key[index] ^ SCRAMBLE, GOLDEN)
        mark = high ^ low
    return shifted_down(wide_product(mark, GOLDEN)[1], 33)


def _slot(pool: Pool, mark: int, key: Int64s, length: int) -> int:
    last = len(pool.slots) - 1
    slot = mark & last
    while pool.slots[slot]:
        if pool.slots[slot] >> 32 == mark:
            number = (pool.slots[slot] & LOW_HALF) - 1
            start = pool.starts[number]
            same = pool.starts[number + 1] - start == length
            for index in range(length if same else 0):
                same &= pool.words[start + index] == key[index]
            if same:
                break
        slot = (slot + 1) & last
    return slot


@Kernel
def _move(old: Int64s, new: Int64s) -> None:
    last = len(new) - 1
    for index in range(len(old)):
        if old[index]:
            slot = (old[index] >> 32) & last
            while new[slot]:
                slot = (slot + 1) & last
            new[slot] = old[index]
