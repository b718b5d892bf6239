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
from fairgame.players.intern_table import intern_key, look_up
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
        enqueue(builder, pack(t, t.script, 0, builder.key), no_effect, 1.0, float(len(rotations)))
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
    while not status and _has_work(builder, branch_limit) and has_room_for_queue(builder, t.remembers, t.merges):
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
    if t.merges and (t.halt == Halt.CHOICE or t.halt == Halt.PAUSE):
        key_length = _add_inner_node(t, builder)
    elif t.halt == Halt.CHOICE:
        for index in range(t.position_size):
            t.position[index] = builder.origin[index]
        key_length = pack(t, t.script, t.calls, builder.key)
    elif not t.halt and not is_over(t):
        key_length = pack(t, t.script, 0, builder.key)
    numerator, denominator = _branch_chance(t)
    # Unless loops are merged, the notes before an open choice are made again after it, when the step is replayed.
    effect = 0 if t.halt == Halt.CHOICE and not t.merges else _effect_id(t, builder)
    enqueue(builder, key_length, effect, numerator, denominator)
    builder.covered[0] += t.branch_probability
    builder.counts[Count.BRANCHES] += 1
    builder.counts[Count.NODE_BRANCHES] += 1
    builder.counts[Count.NODE_CUTS] += t.halt == Halt.NEGLIGIBLE
    builder.counts[Count.CUTS] += t.halt == Halt.NEGLIGIBLE
    builder.counts[Count.ENDINGS] += key_length == 0


def _add_inner_node(t: Frame, builder: GraphBuilder) -> int:
    """Add the node at which a merging frame has halted, with its trail, and return the length of its key.

    A new node after too many laps is not added: the branch is cut, and the length is 0.
    """
    parent, nodes = builder.counts[Count.NODE], builder.nodes
    laps = 0 if t.halt == Halt.CHOICE else t.lapped + (builder.laps[parent] if t.settled else 0)
    length = _pack_inner_node(t, builder)
    node = look_up(nodes, builder.key.int64s, length)
    if node < 0 and laps > builder.counts[Count.MAX_LAPS]:
        t.halt = Halt.NEGLIGIBLE
        return 0
    if node >= 0 and not builder.counts[Count.KEEPS_TRAILS]:
        return length
    if node < 0:
        node = intern_key(nodes, builder.key.int64s, length)
        builder.laps[node] = laps
    trail = builder.key.int64s
    trail[0] = parent
    for entry in range(t.settled, t.calls):
        trail[1 + entry - t.settled] = t.script[entry]
    builder.trails.target[intern_key(builder.trails.keys, trail, 1 + t.calls - t.settled)] = node
    return _pack_inner_node(t, builder)  # again, since the trail has taken its buffer


def _pack_inner_node(t: Frame, builder: GraphBuilder) -> int:
    """Pack the start of the step, and its script with the latest resume point in place of that loop's entries."""
    for index in range(t.position_size):
        t.position[index] = builder.origin[index]
    if not t.resume_end:
        return pack(t, t.script, t.calls, builder.key)
    for entry in range(t.resume_start):
        t.resume[entry] = t.script[entry]
    return pack(t, t.resume, t.resume_end, builder.key)


def _effect_id(t: Frame, builder: GraphBuilder) -> int:
    """Return the number of the step's effect, trying first the effect that the same branch had at an earlier node."""
    if t.halt == Halt.NEGLIGIBLE:
        clear_results(t)
    elif t.halt:  # the step's result comes with its last edge, and only the notes with this one
        t.won = t.ended = t.winners = t.scored = 0
        for seat in range(t.players):
            t.record[seat] = 0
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
    return intern_cached(builder.effects, builder.recent_effects, effect, len(effect))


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
