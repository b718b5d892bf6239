"""A graph in the making, and how the branches that have run are filed in it as edges.

Branches wait in a queue, since memory delivers the nodes that they lead to far sooner together than one by one.
"""

import math
from enum import IntEnum
from typing import NamedTuple

import numpy as np

from fairgame.arrays import Bools, Float64s, Int32s, Int64s
from fairgame.engine.runtime.primitives import as_word, prefetch, shifted_down, wide_product, wrapping_add
from fairgame.engine.runtime.streams import GOLDEN
from fairgame.exact.graph import END, Effect
from fairgame.players.intern_table import LOW_HALF, Pool, empty_pool, has_room, hash_of, number_of
from fairgame.players.state_keys import Key, empty_key

MERGED = 4096  # an action's branches are merged until there are this many different ones
FEW = 8  # the first of those are searched one by one, and have no slots
QUEUED = 128
RECENT_BITS = 10
WHOLE = 2.0**53


class Count(IntEnum):
    """Where the work stands."""

    NODE = 0  # the one being explored
    ACTIONS = 1
    EDGES = 2
    BRANCHES = 3
    PENDING = 4
    NODE_BRANCHES = 5
    NODE_CUTS = 6
    ENDINGS = 7
    QUEUED = 8
    FILED_ACTIONS = 9


class Queue(NamedTuple):
    """Branch `k` leads to the node whose key is `words[starts[k]:starts[k + 1]]`, or to the end if that is empty."""

    words: Int64s
    starts: Int32s
    hints: Int64s  # where in the nodes' arrays its key is likely to be
    effect: Int32s
    above: Float64s
    below: Float64s
    closes: Bools  # it is the last of its action


class Pending(NamedTuple):
    """The merged branches of the action in hand. `slots` needs no clearing, since `homes` points back to it."""

    keys: Int64s  # target and effect
    above: Float64s
    below: Float64s  # 0 if `above` is the chance itself
    homes: Int32s
    slots: Int32s


class Draft(NamedTuple):
    """The arrays of a `Graph`, with room to grow, and the explorer's workings."""

    nodes: Pool
    effects: Pool
    labels: Pool
    first_action: Int32s
    asked: Int32s
    first_edge: Int32s
    option: Int32s
    target: Int32s
    label: Int32s
    counts: Int64s
    covered: Float64s  # one number: the chance of the branches that the node has had
    knows: Int64s
    queue: Queue
    pending: Pending
    likely_effects: Int32s  # what the branch with each number did at the last node
    recent_effects: Int32s
    recent_labels: Int32s
    origin: Int64s
    key: Key
    effect: Int64s


def empty_draft(position_size: int, record_size: int) -> Draft:
    def numbers(size: int = 16) -> Int32s:
        return np.zeros(size, np.int32)

    pending = Pending(
        np.zeros(MERGED, np.int64), np.zeros(MERGED), np.zeros(MERGED), numbers(MERGED), numbers(4 * MERGED)
    )
    key = empty_key(position_size)
    queue = Queue(
        np.zeros(2 * len(key.words), np.int64),
        *(
            numbers(QUEUED + 1),
            np.zeros(QUEUED, np.int64),
            numbers(QUEUED),
            np.zeros(QUEUED),
            np.zeros(QUEUED),
            np.zeros(QUEUED, bool),
        ),
    )
    return Draft(
        *(empty_pool(), empty_pool(), empty_pool()),
        *(numbers(), numbers(), numbers(), numbers(), numbers(), numbers()),
        counts=np.zeros(len(Count), np.int64),
        covered=np.zeros(1),
        knows=np.zeros(0, np.int64),
        queue=queue,
        pending=pending,
        likely_effects=numbers(1 << RECENT_BITS),
        recent_effects=numbers(1 << RECENT_BITS),
        recent_labels=numbers(1 << RECENT_BITS),
        origin=np.zeros(position_size, np.int64),
        key=key,
        effect=np.zeros(Effect.RECORD + record_size, np.int64),
    )


def fits_a_queue(draft: Draft, remembers: int) -> bool:
    """Say whether there is room for all that a full queue can add."""
    counts, edges = draft.counts, draft.counts[Count.PENDING] + QUEUED
    return bool(
        has_room(draft.nodes, QUEUED, len(draft.queue.words))
        and has_room(draft.effects, QUEUED, QUEUED * len(draft.effect))
        and has_room(draft.labels, edges, 3 * edges)
        and counts[Count.NODE] + QUEUED < len(draft.asked)
        and (not remembers or counts[Count.NODE] + QUEUED <= len(draft.knows))
        and counts[Count.ACTIONS] + QUEUED < len(draft.option)
        and counts[Count.EDGES] + edges <= len(draft.target)
    )


def queue_is_full(draft: Draft) -> bool:
    queue, queued = draft.queue, draft.counts[Count.QUEUED]
    return bool(queued == QUEUED or queue.starts[queued] + len(draft.key.words) > len(queue.words))


def enqueue(draft: Draft, length: int, effect: int, above: float, below: float) -> None:
    """Add a branch to the node whose key is the first `length` words of the draft's."""
    queue, queued = draft.queue, draft.counts[Count.QUEUED]
    start = queue.starts[queued]
    for index in range(length):
        queue.words[start + index] = draft.key.words[index]
    queue.starts[queued + 1], queue.effect[queued], queue.closes[queued] = start + length, effect, False
    queue.above[queued], queue.below[queued] = above, below
    draft.counts[Count.QUEUED] = queued + 1


def close_action(draft: Draft, option: int) -> None:
    """Make the branch that was queued last the last of an action."""
    counts = draft.counts
    draft.queue.closes[counts[Count.QUEUED] - 1], draft.option[counts[Count.ACTIONS]] = True, option
    counts[Count.ACTIONS] += 1


def file_queue(draft: Draft) -> None:
    """Turn the queued branches into edges, and number the nodes that are new."""
    queue, counts, nodes = draft.queue, draft.counts, draft.nodes
    _fetch(nodes, queue, counts[Count.QUEUED])
    for at in range(counts[Count.QUEUED]):
        start, end = queue.starts[at], queue.starts[at + 1]
        target = number_of(nodes, queue.words[start:], end - start) if end > start else END
        _merge(draft, target, queue.effect[at], queue.above[at], queue.below[at])
        if queue.closes[at]:
            _flush(draft)
            counts[Count.FILED_ACTIONS] += 1
            draft.first_edge[counts[Count.FILED_ACTIONS]] = counts[Count.EDGES]
    counts[Count.QUEUED] = 0


def recalled(pool: Pool, recent: Int32s, key: Int64s, width: int) -> int:
    """Return `number_of` a key, in a pool whose entries have one width. A few keys keep coming, and need no hash."""
    sketch = 0
    for index in range(width):
        sketch = wrapping_add(wrapping_add(sketch, sketch), key[index] ^ shifted_down(key[index], 40))
    place = shifted_down(wide_product(sketch, GOLDEN)[1], 64 - RECENT_BITS)
    number, same = recent[place], 0
    if number < pool.size[0]:
        while same < width and pool.words[number * width + same] == key[same]:
            same += 1
    if same < width:
        number = recent[place] = number_of(pool, key, width)
    return int(number)


def _fetch(nodes: Pool, queue: Queue, count: int) -> None:
    """Bring into the cache what `number_of` will read: each key's slot, then its node's start, then its words."""
    hints, last = queue.hints, len(nodes.slots) - 1
    for at in range(count):
        start = queue.starts[at]
        hints[at] = hash_of(queue.words[start:], queue.starts[at + 1] - start)
        prefetch(nodes.slots, hints[at] & last)
    for at in range(count):
        slot = hints[at] & last
        while nodes.slots[slot] and nodes.slots[slot] >> 32 != hints[at]:
            slot = (slot + 1) & last
        hints[at] = max((nodes.slots[slot] & LOW_HALF) - 1, 0)
        prefetch(nodes.starts, hints[at])
    for at in range(count):
        prefetch(nodes.words, nodes.starts[hints[at]])


def _merge(draft: Draft, target: int, effect: int, above: float, below: float) -> None:
    if draft.counts[Count.PENDING] == MERGED:
        _flush(draft)
    pending, count, key = draft.pending, draft.counts[Count.PENDING], target << 32 | effect
    at = _place_of(pending, count, key)
    if at < count:
        above, below = _sum(pending.above[at], pending.below[at], above, below)
    pending.keys[at], pending.above[at], pending.below[at] = key, above, below
    draft.counts[Count.PENDING] = max(count, at + 1)


def _place_of(pending: Pending, count: int, key: int) -> int:
    """Return where a key is among those that are pending, or else give it the place after them."""
    for at in range(min(count, FEW)):
        if pending.keys[at] == key:
            return at
    if count < FEW:
        return count
    slot = shifted_down(wide_product(key, GOLDEN)[1], 32) & (4 * MERGED - 1)
    while FEW <= pending.slots[slot] < count and pending.homes[pending.slots[slot]] == slot:
        if pending.keys[pending.slots[slot]] == key:
            return int(pending.slots[slot])
        slot = (slot + 1) & (4 * MERGED - 1)
    pending.slots[slot], pending.homes[count] = count, slot
    return count


def _sum(a: float, over_a: float, b: float, over_b: float) -> tuple[float, float]:
    if over_a == over_b:
        return a + b, over_a
    if over_a and over_b:
        common = over_a / math.gcd(int(over_a), int(over_b)) * over_b
        if common < WHOLE:
            return a * (common / over_a) + b * (common / over_b), common
    return (a / over_a if over_a else a) + (b / over_b if over_b else b), 0.0


def _flush(draft: Draft) -> None:
    pending, counts, label = draft.pending, draft.counts, draft.key.words
    for at in range(counts[Count.PENDING]):
        label[0], label[1], label[2] = (
            as_word(pending.above[at]),
            as_word(pending.below[at]),
            pending.keys[at] & 0xFFFFFFFF,
        )
        edge = counts[Count.EDGES] + at
        draft.target[edge] = pending.keys[at] >> 32
        draft.label[edge] = recalled(draft.labels, draft.recent_labels, label, 3)
    counts[Count.EDGES] += counts[Count.PENDING]
    counts[Count.PENDING] = 0
