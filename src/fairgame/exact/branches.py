"""The explorer's kernel: runs every branch of each node's step, breadth first, and records the results as edges.

A branch is one script: one sequence of chance outcomes and choices within a step. All progress is kept in the frame and
the `GraphBuilder`, so the kernel can stop after any branch and resume later.
"""

import math

from fairgame.arrays import Int64s
from fairgame.engine.kernels import Kernel
from fairgame.engine.runtime.frame import Frame, Halt
from fairgame.engine.runtime.game_loop import clear_results, clear_scratch, is_over
from fairgame.engine.runtime.notes import total_labels
from fairgame.engine.runtime.primitives import try_call
from fairgame.engine.runtime.scripts import next_script
from fairgame.exact.graph import END, START, Effect
from fairgame.exact.graph_builder import (
    MAX_EXACT_INT,
    Count,
    GraphBuilder,
    close_action,
    drain_queue,
    enqueue,
    has_room_for_queue,
    intern_cached,
    queue_is_full,
)
from fairgame.players.intern_table import intern_key
from fairgame.players.state_keys import pack, unpack


@Kernel
def add_start_node(t: Frame, builder: GraphBuilder, rotations: Int64s) -> None:
    """Create `END` and `START`, with an equally likely edge from `START` to the frame's position in each rotation."""
    for node in (END, START):
        builder.key.int64s[0] = -1 - node  # no position packs to an int64 whose last byte has its top bit set
        intern_key(builder.nodes, builder.key.int64s, 1)
    no_effect = intern_key(builder.effects, builder.effect, len(builder.effect))
    for rotation in rotations:
        drain_queue(builder)
        t.rotation = rotation
        enqueue(builder, pack(t, 0, builder.key), no_effect, 1.0, float(len(rotations)))
    close_action(builder, 0)
    drain_queue(builder)
    builder.counts[Count.NODE] = START + 1
    builder.first_action[START + 1] = 1


@Kernel
def run_branches(t: Frame, builder: GraphBuilder, max_branches: int) -> int:
    """Run branches until all nodes are expanded, an array needs to grow, or `max_branches` have run.

    Return 0, or the status of a branch that failed.
    """
    counts = builder.counts
    status = 0
    branch_limit = counts[Count.BRANCHES] + max_branches
    while not status and _has_work(builder, branch_limit) and has_room_for_queue(builder, t.remembers):
        status = _fill_queue(t, builder, branch_limit)
        drain_queue(builder)
    return status


def _has_work(builder: GraphBuilder, branch_limit: int) -> bool:
    return bool(builder.counts[Count.BRANCHES] < branch_limit and builder.counts[Count.NODE] < builder.nodes.size[0])


def _fill_queue(t: Frame, builder: GraphBuilder, branch_limit: int) -> int:
    """Run branches until the queue is full or the work is done. Return 0, or the status of a branch that failed."""
    counts = builder.counts
    while _has_work(builder, branch_limit) and not queue_is_full(builder):
        if not counts[Count.NODE_BRANCHES]:
            _begin_node(t, builder)
        _rewind(t, builder)
        status = try_call(t.advance_at, t)
        if status and not t.halt:
            return status
        _add_branch(t, builder)
        _next_branch(t, builder)
    return 0


def _begin_node(t: Frame, builder: GraphBuilder) -> None:
    """Load the next node into the frame, and save its position for `_rewind`."""
    unpack(t, builder.nodes, builder.counts[Count.NODE])
    for index in range(t.position_size):
        builder.origin[index] = t.position[index]
    builder.covered[0] = 0.0
    builder.counts[Count.NODE_CUTS] = 0


def _rewind(t: Frame, builder: GraphBuilder) -> None:
    """Put the frame back at the start of the current node's step."""
    for index in range(t.position_size):
        t.position[index] = builder.origin[index]
    clear_scratch(t)
    clear_results(t)
    t.halt = Halt.NONE
    t.opened = 0
    t.branch_probability = 1.0


def _add_branch(t: Frame, builder: GraphBuilder) -> None:
    """Queue the branch that has just run, with its target, effect and probability."""
    key_length = 0  # an empty key stands for `END`
    if t.halt == Halt.CHOICE:
        for index in range(t.position_size):
            t.position[index] = builder.origin[index]
        key_length = pack(t, t.calls, builder.key)
    elif not t.halt and not is_over(t):
        key_length = pack(t, 0, builder.key)
    numerator, denominator = _branch_chance(t)
    # The notes before an open choice are made again after it, when the step is replayed.
    enqueue(builder, key_length, 0 if t.halt == Halt.CHOICE else _effect_id(t, builder), numerator, denominator)
    builder.covered[0] += t.branch_probability
    builder.counts[Count.BRANCHES] += 1
    builder.counts[Count.NODE_BRANCHES] += 1
    builder.counts[Count.NODE_CUTS] += t.halt == Halt.NEGLIGIBLE
    builder.counts[Count.ENDINGS] += key_length == 0


def _effect_id(t: Frame, builder: GraphBuilder) -> int:
    """Return the number of the step's effect, trying first the effect that the same branch had at an earlier node."""
    if t.halt:
        clear_results(t)
    total_labels(t)
    for slot in range(t.slot_count):
        t.hits[slot] = int(t.hits[slot] != 0)
    if t.halt or is_over(t):
        return _intern_effect(t, builder)
    cache_slot = builder.counts[Count.NODE_BRANCHES] & (len(builder.likely_effects) - 1)
    if not _has_effect(t, builder, builder.likely_effects[cache_slot]):
        builder.likely_effects[cache_slot] = _intern_effect(t, builder)
    return int(builder.likely_effects[cache_slot])


def _has_effect(t: Frame, builder: GraphBuilder, effect: int) -> bool:
    """Return whether the step had this effect. Neither the step nor the effect may end the game."""
    stored = builder.effects.data
    start = effect * len(builder.effect)
    for index in range(t.players, t.record_size):  # the scores come first, and are 0 until the end
        if stored[start + Effect.RECORD + index] != t.record[index]:
            return False
    return bool(stored[start + Effect.TURN] == t.turn_ended)


def _intern_effect(t: Frame, builder: GraphBuilder) -> int:
    """Return the number of the step's effect, adding it to the table if it is new."""
    effect = builder.effect
    effect[Effect.TURN] = t.turn_ended and not t.halt
    effect[Effect.CUT] = t.halt != 0
    effect[Effect.OVER] = is_over(t)
    effect[Effect.WINNERS] = t.winners
    effect[Effect.SCORED] = t.scored
    effect[Effect.ROTATION] = t.rotation if is_over(t) else 0
    for index in range(t.record_size):
        effect[Effect.RECORD + index] = t.record[index]
    for index in range(t.role_count * t.players):
        effect[Effect.RECORD + t.record_size + index] = t.roles[index] if is_over(t) else 0
    return intern_cached(builder.effects, builder.recent_effects, effect, len(effect))


def _branch_chance(t: Frame) -> tuple[float, float]:
    """Return the branch's probability as an exact numerator and denominator, or else as a float and 0."""
    numerator = 1.0
    denominator = 1.0
    integral = True
    for entry in range(t.settled, t.calls):
        numerator *= t.shares[entry]
        denominator *= t.totals[entry]
        integral &= t.shares[entry] == math.floor(t.shares[entry])
    return (numerator, denominator) if integral and denominator < MAX_EXACT_INT else (t.branch_probability, 0.0)


def _next_branch(t: Frame, builder: GraphBuilder) -> None:
    """Advance to the next script, and close the current action and node if their branches are exhausted."""
    counts = builder.counts
    option = t.script[t.settled] if t.opened else 0
    has_next = next_script(t)
    if not has_next or (t.opened and t.scripted == t.settled + 1):
        close_action(builder, option)
    if not has_next:
        builder.asked[counts[Count.NODE]] = t.opened
        if t.remembers:
            builder.info_state[counts[Count.NODE]] = t.open_info_state
        counts[Count.NODE] += 1
        counts[Count.NODE_BRANCHES] = 0
        builder.first_action[counts[Count.NODE]] = counts[Count.ACTIONS]
