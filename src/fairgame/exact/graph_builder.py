"""The growing arrays of a graph under construction, and the code that turns finished branches into its edges.

Branches come in lists, so that the hash lookups of their targets can be prefetched together, which is far quicker
than one at a time. Branches of one action with the same target and effect are then merged into one edge.
"""

import math
from enum import IntEnum
from typing import NamedTuple

import numpy as np

from fairgame.arrays import Float64s, Int32s, Int64s
from fairgame.engine.runtime.primitives import (
    bits_to_float,
    float_to_bits,
    logical_shift_right,
    prefetch,
    wide_product,
    wrapping_add,
)
from fairgame.engine.runtime.rng import GOLDEN_GAMMA
from fairgame.exact.branch_list import GOES_ON, MAX_BRANCHES, UNNUMBERED, Cell, Head, next_record
from fairgame.exact.graph import END
from fairgame.players.intern_table import SLOT_NUMBER_MASK, InternTable, empty_intern_table, has_room, intern_key
from fairgame.players.trails import Trails, no_trails

MAX_PENDING = 4096  # distinct edges of one action that are held for merging
LINEAR_SEARCH = 8  # the first pending edges are searched in turn, and have no hash slots
CACHE_BITS = 10  # of an index into the caches of recent effects and labels
MAX_EXACT_INT = 2.0**53  # a float holds every integer below this


class Count(IntEnum):
    """The indices of the counters in `GraphBuilder.counts`."""

    NODE = 0  # the node being expanded; all before it are done
    ACTIONS = 1  # whose edges are all written
    EDGES = 2
    BRANCHES = 3
    PENDING = 4  # entries of `PendingEdges`
    CUTS = 5  # branches that were cut as negligible
    ENDINGS = 6  # branches that lead to `END`
    LISTED_CELLS = 7  # that all the lists of branches took
    MAX_LAPS = 8  # of loops with no fixed end, after which a merging explorer makes no new node
    KEEPS_TRAILS = 9  # whether all trails are kept, and not just the first to each node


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
    """The arrays of a `Graph`, with room to grow."""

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
    info_state: Int64s
    laps: Int32s  # by node, if loops are merged: since its step began, or since the last open choice
    trails: Trails
    pending: PendingEdges
    recent_effects: Int32s  # this and the next are caches for `intern_cached`
    recent_labels: Int32s
    new_label: Int64s  # scratch
    effect_size: int


def empty_builder(effect_size: int) -> GraphBuilder:
    """Return a builder with no nodes."""

    def int32s(size: int = 16) -> Int32s:
        return np.zeros(size, np.int32)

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
        info_state=np.zeros(0, np.int64),
        laps=int32s(0),
        trails=no_trails(),
        pending=PendingEdges(
            keys=np.zeros(MAX_PENDING, np.int64),
            numerator=np.zeros(MAX_PENDING),
            denominator=np.zeros(MAX_PENDING),
            slot_of=int32s(MAX_PENDING),
            slots=int32s(4 * MAX_PENDING),
        ),
        recent_effects=int32s(1 << CACHE_BITS),
        recent_labels=int32s(1 << CACHE_BITS),
        new_label=np.zeros(3, np.int64),
        effect_size=effect_size,
    )


def has_room_for_list(builder: GraphBuilder, length: int, remembers: int) -> bool:
    """Return whether the arrays have room for all that a list of branches of this length can add."""
    counts = builder.counts
    edges = builder.counts[Count.PENDING] + MAX_BRANCHES
    return bool(
        has_room(builder.nodes, MAX_BRANCHES, length)
        and has_room(builder.effects, MAX_BRANCHES, length)
        and has_room(builder.labels, edges, 3 * edges)
        and counts[Count.NODE] + MAX_BRANCHES < len(builder.asked)
        and (not remembers or counts[Count.NODE] + MAX_BRANCHES <= len(builder.info_state))
        and counts[Count.ACTIONS] + MAX_BRANCHES < len(builder.option)
        and counts[Count.EDGES] + edges <= len(builder.target)
    )


def add_branches(builder: GraphBuilder, branches: Int64s) -> None:
    """Turn a list of branches into edges, and give numbers to the targets and the effects that are new."""
    counts = builder.counts
    _prefetch_targets(builder.nodes, branches)
    record = int(Head.RECORDS)
    for _ in range(branches[Head.BRANCHES]):
        key_length, effect = branches[record + Cell.KEY_LENGTH], branches[record + Cell.EFFECT]
        target = intern_key(builder.nodes, branches[record + Cell.KEY :], key_length) if key_length else END
        counts[Count.ENDINGS] += key_length == 0
        if branches[effect] == UNNUMBERED:
            row = branches[effect + 1 :]
            branches[effect] = intern_cached(builder.effects, builder.recent_effects, row, builder.effect_size)
        numerator, denominator = branches[record + Cell.NUMERATOR], branches[record + Cell.DENOMINATOR]
        _merge(builder, target, branches[effect], bits_to_float(numerator), bits_to_float(denominator))
        if branches[record + Cell.OPTION] != GOES_ON:
            _close_action(builder, branches[record + Cell.OPTION])
            if branches[record + Cell.OPENED] != GOES_ON:
                _close_node(builder, branches[record + Cell.OPENED], branches[record + Cell.INFO_STATE])
        record = next_record(branches, record)


def _close_action(builder: GraphBuilder, option: int) -> None:
    counts = builder.counts
    _write_edges(builder)
    builder.option[counts[Count.ACTIONS]] = option
    counts[Count.ACTIONS] += 1
    builder.first_edge[counts[Count.ACTIONS]] = counts[Count.EDGES]


def _close_node(builder: GraphBuilder, opened: int, info_state: int) -> None:
    counts = builder.counts
    builder.asked[counts[Count.NODE]] = opened
    if len(builder.info_state):
        builder.info_state[counts[Count.NODE]] = info_state
    counts[Count.NODE] += 1
    builder.first_action[counts[Count.NODE]] = counts[Count.ACTIONS]


def intern_cached(pool: InternTable, recent: Int32s, key: Int64s, width: int) -> int:
    """Return the number of a key, in a table whose entries all have one width.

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


def _prefetch_targets(nodes: InternTable, branches: Int64s) -> None:
    """Prefetch what `intern_key` will read: each key's hash slot, then its node's offset, then the stored key."""
    mask = len(nodes.slots) - 1
    record = int(Head.RECORDS)
    while record < branches[Head.END]:
        prefetch(nodes.slots, branches[record + Cell.HINT] & mask)
        record = next_record(branches, record)
    record = int(Head.RECORDS)
    while record < branches[Head.END]:
        key_hash = branches[record + Cell.HINT]
        slot = key_hash & mask
        while nodes.slots[slot] and nodes.slots[slot] >> 32 != key_hash:
            slot = (slot + 1) & mask
        branches[record + Cell.HINT] = max((nodes.slots[slot] & SLOT_NUMBER_MASK) - 1, 0)
        prefetch(nodes.starts, branches[record + Cell.HINT])
        record = next_record(branches, record)
    record = int(Head.RECORDS)
    while record < branches[Head.END]:
        prefetch(nodes.data, nodes.starts[branches[record + Cell.HINT]])
        record = next_record(branches, record)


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
    label = builder.new_label
    for index in range(counts[Count.PENDING]):
        label[0] = float_to_bits(pending.numerator[index])
        label[1] = float_to_bits(pending.denominator[index])
        label[2] = pending.keys[index] & 0xFFFFFFFF
        edge = counts[Count.EDGES] + index
        builder.target[edge] = pending.keys[index] >> 32
        builder.label[edge] = intern_cached(builder.labels, builder.recent_labels, label, 3)
    counts[Count.EDGES] += counts[Count.PENDING]
    counts[Count.PENDING] = 0
