"""The growing arrays of a graph under construction, and the code that turns finished branches into its edges.

Branches wait in a queue, so that the hash lookups of their targets can be prefetched together, which is far quicker
than one at a time. Branches of one action with the same target and effect are then merged into one edge.
"""

import math
from enum import IntEnum
from typing import NamedTuple

import numpy as np

from fairgame.arrays import Bools, Float64s, Int32s, Int64s
from fairgame.engine.runtime.primitives import float_to_bits, logical_shift_right, prefetch, wide_product, wrapping_add
from fairgame.engine.runtime.rng import GOLDEN_GAMMA
from fairgame.exact.graph import END, Effect
from fairgame.players.intern_table import (
    SLOT_NUMBER_MASK,
    InternTable,
    empty_intern_table,
    has_room,
    hash_of,
    intern_key,
)
from fairgame.players.state_keys import KeyBuffer, empty_key_buffer
from fairgame.players.trails import Trails, no_trails

MAX_PENDING = 4096  # distinct edges of one action that are held for merging
LINEAR_SEARCH = 8  # the first pending edges are searched in turn, and have no hash slots
QUEUE_SIZE = 128  # branches
CACHE_BITS = 10  # of an index into the caches of recent effects and labels
MAX_EXACT_INT = 2.0**53  # a float holds every integer below this


class Count(IntEnum):
    """The indices of the counters in `GraphBuilder.counts`."""

    NODE = 0  # the node being expanded; all before it are done
    ACTIONS = 1  # whose branches have all run
    EDGES = 2
    BRANCHES = 3
    PENDING = 4  # entries of `PendingEdges`
    NODE_BRANCHES = 5  # run at the current node
    CUTS = 6  # branches that were cut as negligible
    ENDINGS = 7  # branches that lead to `END`
    QUEUED = 8  # entries of `BranchQueue`
    WRITTEN_ACTIONS = 9  # whose edges are all written
    NODE_CUTS = 10  # at the current node
    MAX_LAPS = 11  # of loops with no fixed end, after which a merging explorer makes no new node
    KEEPS_TRAILS = 12  # whether all trails are kept, and not just the first to each node


class BranchQueue(NamedTuple):
    """Branches whose targets have not been looked up yet.

    The key of branch `k`'s target is `keys[starts[k]:starts[k + 1]]`. An empty key stands for `END`.
    """

    keys: Int64s
    starts: Int32s
    hints: Int64s  # scratch for prefetching: the key's hash, and then its likely node
    effect: Int32s
    numerator: Float64s
    denominator: Float64s
    ends_action: Bools


class PendingEdges(NamedTuple):
    """The merged branches of the current action, with a hash table over them.

    The table never needs clearing, since a slot counts only if its entry's `slot_of` points back to it.
    """

    keys: Int64s  # the target in the high 32 bits, and the effect in the low
    numerator: Float64s
    denominator: Float64s  # 0 if the numerator is the probability itself
    slot_of: Int32s
    slots: Int32s


class GraphBuilder(NamedTuple):
    """The arrays of a `Graph`, with room to grow, and the explorer's working state."""

    nodes: InternTable
    effects: InternTable
    labels: InternTable
    first_action: Int32s
    asked: Int32s
    first_edge: Int32s
    option: Int32s
    target: Int32s
    label: Int32s
    counts: Int64s  # indexed by `Count`
    covered: Float64s  # one number: the total probability of the current node's branches so far
    info_state: Int64s
    laps: Int32s  # by node, if loops are merged: since its step began, or since the last open choice
    trails: Trails
    queue: BranchQueue
    pending: PendingEdges
    likely_effects: Int32s  # by a branch's number within its node: its effect at the last node
    recent_effects: Int32s  # this and the next are caches for `intern_cached`
    recent_labels: Int32s
    origin: Int64s  # the position at the start of the current node's step
    key: KeyBuffer  # scratch for a node's key or a label
    effect: Int64s  # scratch for an effect


def empty_builder(position_size: int, record_size: int) -> GraphBuilder:
    """Return a builder with no nodes. `record_size` includes the cells of the roles."""

    def int32s(size: int = 16) -> Int32s:
        return np.zeros(size, np.int32)

    key = empty_key_buffer(position_size)
    return GraphBuilder(
        nodes=empty_intern_table(),
        effects=empty_intern_table(),
        labels=empty_intern_table(),
        first_action=int32s(),
        asked=int32s(),
        first_edge=int32s(),
        option=int32s(),
        target=int32s(),
        label=int32s(),
        counts=np.zeros(len(Count), np.int64),
        covered=np.zeros(1),
        info_state=np.zeros(0, np.int64),
        laps=int32s(0),
        trails=no_trails(),
        queue=BranchQueue(
            keys=np.zeros(2 * len(key.int64s), np.int64),
            starts=int32s(QUEUE_SIZE + 1),
            hints=np.zeros(QUEUE_SIZE, np.int64),
            effect=int32s(QUEUE_SIZE),
            numerator=np.zeros(QUEUE_SIZE),
            denominator=np.zeros(QUEUE_SIZE),
            ends_action=np.zeros(QUEUE_SIZE, bool),
        ),
        pending=PendingEdges(
            keys=np.zeros(MAX_PENDING, np.int64),
            numerator=np.zeros(MAX_PENDING),
            denominator=np.zeros(MAX_PENDING),
            slot_of=int32s(MAX_PENDING),
            slots=int32s(4 * MAX_PENDING),
        ),
        likely_effects=int32s(1 << CACHE_BITS),
        recent_effects=int32s(1 << CACHE_BITS),
        recent_labels=int32s(1 << CACHE_BITS),
        origin=np.zeros(position_size, np.int64),
        key=key,
        effect=np.zeros(Effect.RECORD + record_size, np.int64),
    )


def has_room_for_queue(builder: GraphBuilder, remembers: int, merges: int) -> bool:
    """Return whether the arrays have room for all that a full queue can add."""
    counts = builder.counts
    edges = builder.counts[Count.PENDING] + QUEUE_SIZE
    return bool(
        has_room(builder.nodes, QUEUE_SIZE, len(builder.queue.keys))
        and has_room(builder.effects, QUEUE_SIZE, QUEUE_SIZE * len(builder.effect))
        and has_room(builder.labels, edges, 3 * edges)
        and counts[Count.NODE] + QUEUE_SIZE < len(builder.asked)
        and (not remembers or counts[Count.NODE] + QUEUE_SIZE <= len(builder.info_state))
        and (not merges or _has_room_for_pauses(builder))
        and counts[Count.ACTIONS] + QUEUE_SIZE < len(builder.option)
        and counts[Count.EDGES] + edges <= len(builder.target)
    )


def _has_room_for_pauses(builder: GraphBuilder) -> bool:
    trails = builder.trails
    return bool(
        has_room(trails.keys, QUEUE_SIZE, QUEUE_SIZE * len(builder.key.int64s))
        and trails.keys.size[0] + QUEUE_SIZE <= len(trails.target)
        and builder.nodes.size[0] + QUEUE_SIZE <= len(builder.laps)
    )


def queue_is_full(builder: GraphBuilder) -> bool:
    queue = builder.queue
    queued = builder.counts[Count.QUEUED]
    return bool(queued == QUEUE_SIZE or queue.starts[queued] + len(builder.key.int64s) > len(queue.keys))


def enqueue(builder: GraphBuilder, key_length: int, effect: int, numerator: float, denominator: float) -> None:
    """Queue a branch. Its target's key is the first `key_length` elements of `builder.key`."""
    queue = builder.queue
    queued = builder.counts[Count.QUEUED]
    start = queue.starts[queued]
    for index in range(key_length):
        queue.keys[start + index] = builder.key.int64s[index]
    queue.starts[queued + 1] = start + key_length
    queue.effect[queued] = effect
    queue.ends_action[queued] = False
    queue.numerator[queued] = numerator
    queue.denominator[queued] = denominator
    builder.counts[Count.QUEUED] = queued + 1


def close_action(builder: GraphBuilder, option: int) -> None:
    """Mark the branch that was queued last as the last of the action for this option."""
    counts = builder.counts
    builder.queue.ends_action[counts[Count.QUEUED] - 1] = True
    builder.option[counts[Count.ACTIONS]] = option
    counts[Count.ACTIONS] += 1


def drain_queue(builder: GraphBuilder) -> None:
    """Turn the queued branches into edges, and give numbers to the targets that are new."""
    queue = builder.queue
    counts = builder.counts
    nodes = builder.nodes
    _prefetch_targets(nodes, queue, counts[Count.QUEUED])
    for index in range(counts[Count.QUEUED]):
        start, end = queue.starts[index], queue.starts[index + 1]
        target = intern_key(nodes, queue.keys[start:], end - start) if end > start else END
        _merge(builder, target, queue.effect[index], queue.numerator[index], queue.denominator[index])
        if queue.ends_action[index]:
            _write_edges(builder)
            counts[Count.WRITTEN_ACTIONS] += 1
            builder.first_edge[counts[Count.WRITTEN_ACTIONS]] = counts[Count.EDGES]
    counts[Count.QUEUED] = 0


def intern_cached(pool: InternTable, recent: Int32s, key: Int64s, width: int) -> int:
    """Return `number_of` a key, in a table whose entries all have one width.

    A few keys keep recurring, so a direct-mapped cache, `recent`, is tried before the full hash lookup.
    """
    cheap_hash = 0
    for index in range(width):
        cheap_hash = wrapping_add(
            wrapping_add(cheap_hash, cheap_hash), key[index] ^ logical_shift_right(key[index], 40)
        )
    slot = logical_shift_right(wide_product(cheap_hash, GOLDEN_GAMMA)[1], 64 - CACHE_BITS)
    number = recent[slot]
    matched = 0
    if number < pool.size[0]:
        while matched < width and pool.data[number * width + matched] == key[matched]:
            matched += 1
    if matched < width:
        number = recent[slot] = intern_key(pool, key, width)
    return int(number)


def _prefetch_targets(nodes: InternTable, queue: BranchQueue, count: int) -> None:
    """Prefetch what `number_of` will read: each key's hash slot, then its node's offset, then the stored key."""
    hints = queue.hints
    mask = len(nodes.slots) - 1
    for index in range(count):
        start = queue.starts[index]
        hints[index] = hash_of(queue.keys[start:], queue.starts[index + 1] - start)
        prefetch(nodes.slots, hints[index] & mask)
    for index in range(count):
        slot = hints[index] & mask
        while nodes.slots[slot] and nodes.slots[slot] >> 32 != hints[index]:
            slot = (slot + 1) & mask
        hints[index] = max((nodes.slots[slot] & SLOT_NUMBER_MASK) - 1, 0)
        prefetch(nodes.starts, hints[index])
    for index in range(count):
        prefetch(nodes.data, nodes.starts[hints[index]])


def _merge(builder: GraphBuilder, target: int, effect: int, numerator: float, denominator: float) -> None:
    """Add a branch's probability to the pending edge with its target and effect, or start such an edge."""
    if builder.counts[Count.PENDING] == MAX_PENDING:
        _write_edges(builder)
    pending = builder.pending
    count = builder.counts[Count.PENDING]
    key = target << 32 | effect
    index = _pending_index(pending, count, key)
    if index < count:
        numerator, denominator = _add_chances(
            pending.numerator[index], pending.denominator[index], numerator, denominator
        )
    pending.keys[index] = key
    pending.numerator[index] = numerator
    pending.denominator[index] = denominator
    builder.counts[Count.PENDING] = max(count, index + 1)


def _pending_index(pending: PendingEdges, count: int, key: int) -> int:
    """Return the index of a key among the `count` pending edges. A new key gets the index `count`."""
    for index in range(min(count, LINEAR_SEARCH)):
        if pending.keys[index] == key:
            return index
    if count < LINEAR_SEARCH:
        return count
    slot = logical_shift_right(wide_product(key, GOLDEN_GAMMA)[1], 32) & (4 * MAX_PENDING - 1)
    while LINEAR_SEARCH <= pending.slots[slot] < count and pending.slot_of[pending.slots[slot]] == slot:
        if pending.keys[pending.slots[slot]] == key:
            return int(pending.slots[slot])
        slot = (slot + 1) & (4 * MAX_PENDING - 1)
    pending.slots[slot] = count
    pending.slot_of[count] = slot
    return count


def _add_chances(a: float, a_denominator: float, b: float, b_denominator: float) -> tuple[float, float]:
    """Add two probabilities, exactly if the common denominator fits a float. A denominator of 0 marks a plain float."""
    if a_denominator == b_denominator:
        return a + b, a_denominator
    if a_denominator and b_denominator:
        common = a_denominator / math.gcd(int(a_denominator), int(b_denominator)) * b_denominator
        if common < MAX_EXACT_INT:
            return a * (common / a_denominator) + b * (common / b_denominator), common
    return (a / a_denominator if a_denominator else a) + (b / b_denominator if b_denominator else b), 0.0


def _write_edges(builder: GraphBuilder) -> None:
    """Append the pending edges to the graph, each with the label of its probability and effect."""
    pending = builder.pending
    counts = builder.counts
    label = builder.key.int64s
    for index in range(counts[Count.PENDING]):
        label[0] = float_to_bits(pending.numerator[index])
        label[1] = float_to_bits(pending.denominator[index])
        label[2] = pending.keys[index] & 0xFFFFFFFF
        edge = counts[Count.EDGES] + index
        builder.target[edge] = pending.keys[index] >> 32
        builder.label[edge] = intern_cached(builder.labels, builder.recent_labels, label, 3)
    counts[Count.EDGES] += counts[Count.PENDING]
    counts[Count.PENDING] = 0
