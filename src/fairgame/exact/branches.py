"""Expands nodes: runs every branch of each node's step, and lists the results.

A branch is one script: one sequence of chance outcomes and choices within a step. All progress is kept in the frame and
the `Expander`, so expanding can stop after any branch and resume later. Unless loops are merged, it only reads the
graph, so several threads can expand nodes at once.
"""

import math
from enum import IntEnum
from typing import NamedTuple

import numpy as np

from fairgame.arrays import Float64s, Int32s, Int64s
from fairgame.engine.runtime.frame import Frame, Halt
from fairgame.engine.runtime.game_loop import clear_results, clear_scratch, is_over
from fairgame.engine.runtime.notes import total_labels
from fairgame.engine.runtime.primitives import try_call
from fairgame.engine.runtime.scripts import next_script
from fairgame.exact.branch_list import UNNUMBERED, Cell, Head, append, clear, effect_place, is_full
from fairgame.exact.graph import Effect
from fairgame.exact.graph_builder import MAX_EXACT_INT, Count, GraphBuilder
from fairgame.players.intern_table import intern_key, look_up
from fairgame.players.state_keys import KeyBuffer, empty_key_buffer, pack, unpack

LIKELY_EFFECTS = 1024  # a power of 2
CACHE_LINE = 16  # int64s, on any processor


class SoFar(IntEnum):
    """The indices of `Expander.so_far`."""

    BRANCHES = 0
    CUTS = 1


class Expander(NamedTuple):
    """One thread's progress within a node."""

    so_far: Int64s  # indexed by `SoFar`
    covered: Float64s  # one number: the total probability of the node's branches so far
    origin: Int64s  # the position at the start of the node's step
    key: KeyBuffer  # scratch
    likely_effects: Int32s  # by a branch's number within its node: the index in the list of its effect at the last node


def new_expander(position_size: int) -> Expander:
    """Return an expander whose arrays share no line of the processor's cache with another's."""

    def int64s(size: int) -> Int64s:
        return np.zeros(size + 2 * CACHE_LINE, np.int64)[CACHE_LINE:-CACHE_LINE]

    return Expander(
        so_far=int64s(len(SoFar)),
        covered=int64s(1).view(np.float64),
        origin=int64s(position_size),
        key=empty_key_buffer(position_size),
        likely_effects=np.zeros(LIKELY_EFFECTS, np.int32),
    )


def expand(
    t: Frame, expander: Expander, builder: GraphBuilder, branches: Int64s, node: int, end: int, most: int
) -> tuple[int, int]:
    """Fill a list with at `most` so many branches of the nodes from `node` up to `end`.

    Return the first node that is not finished, and 0 or the status of a branch that failed.
    """
    clear(branches)
    longest_key = len(expander.key.int64s)
    while node < end and branches[Head.BRANCHES] < most and not is_full(branches, longest_key, builder.effect_size):
        if not expander.so_far[SoFar.BRANCHES]:
            _begin_node(t, expander, builder, node)
        _rewind(t, expander)
        status = try_call(t.advance_at, t)
        if status and not t.halt:
            return node, status
        record = _list_branch(t, expander, builder, branches, node)
        node += _next_branch(t, expander, branches, record)
    return node, 0


def _begin_node(t: Frame, expander: Expander, builder: GraphBuilder, node: int) -> None:
    """Load a node into the frame, and save its position for `_rewind`."""
    unpack(t, builder.nodes, node)
    for index in range(t.position_size):
        expander.origin[index] = t.position[index]
    expander.covered[0] = 0.0
    expander.so_far[SoFar.CUTS] = 0


def _rewind(t: Frame, expander: Expander) -> None:
    """Put the frame back at the start of the current node's step."""
    _restore_position(t, expander)
    clear_scratch(t)
    clear_results(t)
    t.halt = Halt.NONE
    t.opened = 0
    t.branch_probability = 1.0


def _restore_position(t: Frame, expander: Expander) -> None:
    for index in range(t.position_size):
        t.position[index] = expander.origin[index]


def _list_branch(t: Frame, expander: Expander, builder: GraphBuilder, branches: Int64s, node: int) -> int:
    """List the branch that has just run, with its target, effect and probability. Return where its record is."""
    key_length = 0  # an empty key stands for `END`
    if t.merges and (t.halt == Halt.CHOICE or t.halt == Halt.PAUSE):
        key_length = _add_inner_node(t, expander, builder, node)
    elif t.halt == Halt.CHOICE:
        _restore_position(t, expander)
        key_length = pack(t, t.script, t.calls, expander.key)
    elif not t.halt and not is_over(t):
        key_length = pack(t, t.script, 0, expander.key)
    numerator, denominator = _branch_chance(t)
    # Unless loops are merged, the notes before an open choice are made again after it, when the step is replayed.
    effect = int(Head.NO_EFFECT)
    if t.halt != Halt.CHOICE or t.merges:
        effect = _list_effect(t, expander, branches, builder.effect_size)
    expander.covered[0] += t.branch_probability
    expander.so_far[SoFar.BRANCHES] += 1
    expander.so_far[SoFar.CUTS] += t.halt == Halt.NEGLIGIBLE
    branches[Head.CUTS] += t.halt == Halt.NEGLIGIBLE
    return append(branches, expander.key.int64s, key_length, effect, numerator, denominator)


def _add_inner_node(t: Frame, expander: Expander, builder: GraphBuilder, parent: int) -> int:
    """Add the node at which a merging frame has halted, with its trail, and return the length of its key.

    A new node after too many laps is not added: the branch is cut, and the length is 0.
    """
    laps = 0 if t.halt == Halt.CHOICE else t.lapped + (builder.laps[parent] if t.settled else 0)
    length = _pack_inner_node(t, expander)
    node = look_up(builder.nodes, expander.key.int64s, length)
    if node < 0 and laps > builder.counts[Count.MAX_LAPS]:
        t.halt = Halt.NEGLIGIBLE
        return 0
    if node >= 0 and not builder.counts[Count.KEEPS_TRAILS]:
        return length
    if node < 0:
        node = intern_key(builder.nodes, expander.key.int64s, length)
        builder.laps[node] = laps
    trail = expander.key.int64s
    trail[0] = parent
    for entry in range(t.settled, t.calls):
        trail[1 + entry - t.settled] = t.script[entry]
    builder.trails.target[intern_key(builder.trails.keys, trail, 1 + t.calls - t.settled)] = node
    return _pack_inner_node(t, expander)  # again, since the trail has taken its buffer


def _pack_inner_node(t: Frame, expander: Expander) -> int:
    """Pack the start of the step, and its script with the latest resume point in place of that loop's entries."""
    _restore_position(t, expander)
    if not t.resume_end:
        return pack(t, t.script, t.calls, expander.key)
    for entry in range(t.resume_start):
        t.resume[entry] = t.script[entry]
    return pack(t, t.resume, t.resume_end, expander.key)


def _list_effect(t: Frame, expander: Expander, branches: Int64s, size: int) -> int:
    """Return the place of the step's effect in a list. It is added unless this branch had it at the last node."""
    if t.halt == Halt.NEGLIGIBLE:
        clear_results(t)
    elif t.halt:  # the step's result comes with its last edge, and only the notes with this one
        t.won = t.ended = t.winners = t.scored = 0
        for seat in range(t.players):
            t.record[seat] = 0
    total_labels(t)
    for slot in range(t.slot_count):
        t.hits[slot] = int(t.hits[slot] != 0)
    count = branches[Head.EFFECTS]
    if not t.halt and not is_over(t):
        cache_slot = expander.so_far[SoFar.BRANCHES] & (LIKELY_EFFECTS - 1)
        place = effect_place(branches, min(expander.likely_effects[cache_slot], count - 1), size)
        if count and _has_effect(t, branches[place + 1 :]):
            return place
        expander.likely_effects[cache_slot] = count
    place = effect_place(branches, count, size)
    branches[Head.EFFECTS] = count + 1
    branches[place] = UNNUMBERED
    _write_effect(t, branches[place + 1 :])
    return place


def _has_effect(t: Frame, effect: Int64s) -> bool:
    """Return whether a step that came to its end, but not to the game's, had this effect."""
    for index in range(t.players, t.record_size):  # the scores come first, and are 0 until the end
        if effect[Effect.RECORD + index] != t.record[index]:
            return False
    return bool(
        effect[Effect.TURN] == t.turn_ended and not effect[Effect.OVER] | effect[Effect.CUT] | effect[Effect.PAUSED]
    )


def _write_effect(t: Frame, effect: Int64s) -> None:
    effect[Effect.TURN] = t.turn_ended and not t.halt
    effect[Effect.CUT] = t.halt == Halt.NEGLIGIBLE
    effect[Effect.PAUSED] = t.halt == Halt.PAUSE
    effect[Effect.OVER] = is_over(t)
    effect[Effect.WINNERS] = t.winners
    effect[Effect.SCORED] = t.scored
    effect[Effect.ROTATION] = t.rotation if is_over(t) else 0
    for index in range(t.record_size):
        effect[Effect.RECORD + index] = t.record[index]
    for index in range(t.role_count * t.players):
        effect[Effect.RECORD + t.record_size + index] = t.roles[index] if is_over(t) else 0


def _branch_chance(t: Frame) -> tuple[float, float]:
    """Return the branch's probability as an exact numerator and denominator, or else as a float and 0."""
    numerator = 1.0
    denominator = 1.0
    integral = True
    for entry in range(t.settled, t.calls):
        if integral and denominator < MAX_EXACT_INT <= denominator * t.totals[entry]:
            common = math.gcd(int(numerator), int(denominator))
            numerator, denominator = numerator / common, denominator / common
        numerator *= t.shares[entry]
        denominator *= t.totals[entry]
        integral &= t.shares[entry] == math.floor(t.shares[entry])
    return (numerator, denominator) if integral and denominator < MAX_EXACT_INT else (t.branch_probability, 0.0)


def _next_branch(t: Frame, expander: Expander, branches: Int64s, record: int) -> bool:
    """Advance to the next script, and mark a record that ends an action or a node. Return whether it ends a node."""
    option = t.script[t.settled] if t.opened else 0
    has_next = next_script(t)
    if not has_next or (t.opened and t.scripted == t.settled + 1):
        branches[record + Cell.OPTION] = option
    if not has_next:
        branches[record + Cell.OPENED] = t.opened
        branches[record + Cell.INFO_STATE] = t.open_info_state if t.opened else 0
        expander.so_far[SoFar.BRANCHES] = 0
    return not has_next
