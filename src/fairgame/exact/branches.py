"""The kernel that runs every branch of every node's step, and writes down the graph. It can stop at any branch."""

import math
from enum import IntEnum
from typing import NamedTuple

import numpy as np

from fairgame.bots.pools import Numbers, Pool, Words, empty_pool, has_room, number_of
from fairgame.bots.positions import Key, empty_key, pack, unpack
from fairgame.exact.graphs import END, START, Effect, Reals
from fairgame.native.kernels import Kernel
from fairgame.native.runtime.frame import Frame, Halt
from fairgame.native.runtime.games import clear_scratch, forget, is_over
from fairgame.native.runtime.notes import total_labels
from fairgame.native.runtime.primitives import as_word, attempt, shifted_down, wide_product
from fairgame.native.runtime.scripts import next_script
from fairgame.native.runtime.streams import GOLDEN

MERGED = 4096  # an action's branches are merged until there are this many different ones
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


class Pending(NamedTuple):
    """The merged branches of the action in hand. `slots` needs no clearing, since `homes` points back to it."""

    keys: Words  # target and effect
    above: Reals
    below: Reals  # 0 if `above` is the chance itself
    homes: Numbers
    slots: Numbers


class Draft(NamedTuple):
    """A graph in the making."""

    nodes: Pool
    effects: Pool
    labels: Pool
    first_action: Numbers
    asked: Numbers
    first_edge: Numbers
    option: Numbers
    target: Numbers
    label: Numbers
    counts: Words
    covered: Reals  # one number: the chance of the branches that the node has had
    knows: Words
    pending: Pending
    origin: Words
    key: Key
    effect: Words


def empty_draft(position_size: int, record_size: int) -> Draft:
    def numbers(size: int = 16) -> Numbers:
        return np.zeros(size, np.int32)

    pending = Pending(
        np.zeros(MERGED, np.int64), np.zeros(MERGED), np.zeros(MERGED), numbers(MERGED), numbers(4 * MERGED)
    )
    return Draft(
        *(empty_pool(), empty_pool(), empty_pool()),
        *(numbers(), numbers(), numbers(), numbers(), numbers(), numbers()),
        counts=np.zeros(len(Count), np.int64),
        covered=np.zeros(1),
        knows=np.zeros(0, np.int64),
        pending=pending,
        origin=np.zeros(position_size, np.int64),
        key=empty_key(position_size),
        effect=np.zeros(Effect.RECORD + record_size, np.int64),
    )


@Kernel
def plant(t: Frame, draft: Draft, shifts: Words) -> None:
    """Begin a graph. From its start an edge leads to the frame's position with each of these shifts."""
    for node in (END, START):
        draft.key.words[0] = -1 - node  # no position packs to a word whose last byte has its top bit set
        number_of(draft.nodes, draft.key.words, 1)
    nothing = number_of(draft.effects, draft.effect, len(draft.effect))
    for shift in shifts:
        t.shift = shift
        _merge(draft, _node_at(t, draft, 0), nothing, 1.0, float(len(shifts)))
    _flush(draft)
    draft.counts[Count.NODE], draft.counts[Count.ACTIONS] = START + 1, 1
    draft.first_action[START + 1], draft.first_edge[1] = 1, draft.counts[Count.EDGES]


@Kernel
def run_branches(t: Frame, draft: Draft, most: int) -> int:
    """Go on until all is explored, room runs short or `most` branches have run. Return the status of one that fails."""
    counts = draft.counts
    for _ in range(most):
        if counts[Count.NODE] == draft.nodes.size[0] or not _has_room(t, draft):
            break
        if not counts[Count.NODE_BRANCHES]:
            _open_node(t, draft)
        _rewind(t, draft)
        status = attempt(t.advance_at, t)
        if status and not t.halt:
            return status
        _add_branch(t, draft)
        _turn_script(t, draft)
    return 0


def _has_room(t: Frame, draft: Draft) -> bool:
    counts, edges = draft.counts, draft.counts[Count.PENDING] + 1
    return bool(
        has_room(draft.nodes, 1, len(draft.key.words))
        and has_room(draft.effects, 1, len(draft.effect))
        and has_room(draft.labels, edges, 3 * edges)
        and counts[Count.NODE] + 1 < len(draft.asked)
        and (not t.remembers or counts[Count.NODE] < len(draft.knows))
        and counts[Count.ACTIONS] + 1 < len(draft.option)
        and counts[Count.EDGES] + edges <= len(draft.target)
    )


def _open_node(t: Frame, draft: Draft) -> None:
    unpack(t, draft.nodes, draft.counts[Count.NODE])
    for index in range(t.position_size):
        draft.origin[index] = t.position[index]
    draft.covered[0], draft.counts[Count.NODE_CUTS] = 0.0, 0


def _rewind(t: Frame, draft: Draft) -> None:
    for index in range(t.position_size):
        t.position[index] = draft.origin[index]
    clear_scratch(t)
    forget(t)
    t.halt, t.opened, t.odds = Halt.NONE, 0, 1.0


def _node_at(t: Frame, draft: Draft, calls: int) -> int:
    return number_of(draft.nodes, draft.key.words, pack(t, calls, draft.key))


def _add_branch(t: Frame, draft: Draft) -> None:
    target = END
    if t.halt == Halt.CHOICE:
        for index in range(t.position_size):
            t.position[index] = draft.origin[index]
        target = _node_at(t, draft, t.calls)
    elif not t.halt and not is_over(t):
        target = _node_at(t, draft, 0)
    above, below = _chance(t)
    # The notes before an open choice are made again after it, when the step is replayed.
    _merge(draft, target, 0 if t.halt == Halt.CHOICE else _effect(t, draft), above, below)
    draft.covered[0] += t.odds
    draft.counts[Count.BRANCHES] += 1
    draft.counts[Count.NODE_BRANCHES] += 1
    draft.counts[Count.NODE_CUTS] += t.halt == Halt.NEGLIGIBLE
    draft.counts[Count.ENDINGS] += target == END


def _effect(t: Frame, draft: Draft) -> int:
    effect = draft.effect
    if t.halt:
        forget(t)
    total_labels(t)
    for slot in range(t.slot_count):
        t.hits[slot] = int(t.hits[slot] != 0)
    effect[Effect.TURN], effect[Effect.CUT] = t.turn_ended and not t.halt, t.halt != 0
    effect[Effect.OVER], effect[Effect.WINNERS], effect[Effect.SCORED] = is_over(t), t.winners, t.scored
    effect[Effect.SHIFT] = t.shift if is_over(t) else 0
    for word in range(t.record_size):
        effect[Effect.RECORD + word] = t.record[word]
    for word in range(t.role_count * t.players):
        effect[Effect.RECORD + t.record_size + word] = t.roles[word] if is_over(t) else 0
    return number_of(draft.effects, effect, len(effect))


def _chance(t: Frame) -> tuple[float, float]:
    above, below, whole = 1.0, 1.0, True
    for entry in range(t.settled, t.calls):
        above, below = above * t.shares[entry], below * t.totals[entry]
        whole &= t.shares[entry] == math.floor(t.shares[entry])
    return (above, below) if whole and below < WHOLE else (t.odds, 0.0)


def _merge(draft: Draft, target: int, effect: int, above: float, below: float) -> None:
    if draft.counts[Count.PENDING] == MERGED:
        _flush(draft)
    pending, count, key = draft.pending, draft.counts[Count.PENDING], target << 32 | effect
    slot = shifted_down(wide_product(key, GOLDEN)[1], 32) & (4 * MERGED - 1)
    while pending.slots[slot] < count and pending.homes[pending.slots[slot]] == slot:
        at = pending.slots[slot]
        if pending.keys[at] == key:
            pending.above[at], pending.below[at] = _sum(pending.above[at], pending.below[at], above, below)
            return
        slot = (slot + 1) & (4 * MERGED - 1)
    pending.slots[slot], pending.homes[count], pending.keys[count] = count, slot, key
    pending.above[count], pending.below[count] = above, below
    draft.counts[Count.PENDING] = count + 1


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
        draft.target[edge], draft.label[edge] = pending.keys[at] >> 32, number_of(draft.labels, label, 3)
    counts[Count.EDGES] += counts[Count.PENDING]
    counts[Count.PENDING] = 0


def _turn_script(t: Frame, draft: Draft) -> None:
    counts, option = draft.counts, t.script[t.settled] if t.opened else 0
    more = next_script(t)
    if not more or (t.opened and t.scripted == t.settled + 1):
        _flush(draft)
        draft.option[counts[Count.ACTIONS]] = option
        counts[Count.ACTIONS] += 1
        draft.first_edge[counts[Count.ACTIONS]] = counts[Count.EDGES]
    if not more:
        draft.asked[counts[Count.NODE]] = t.opened
        if t.remembers:
            draft.knows[counts[Count.NODE]] = t.knows
        counts[Count.NODE] += 1
        counts[Count.NODE_BRANCHES] = 0
        draft.first_action[counts[Count.NODE]] = counts[Count.ACTIONS]
