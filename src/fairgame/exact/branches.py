"""The kernel that runs every branch of every node's step, and writes down the graph. It can stop at any branch."""

import math

from fairgame.arrays import Int64s
from fairgame.engine.kernels import Kernel
from fairgame.engine.runtime.frame import Frame, Halt
from fairgame.engine.runtime.games import clear_scratch, forget, is_over
from fairgame.engine.runtime.notes import total_labels
from fairgame.engine.runtime.primitives import attempt
from fairgame.engine.runtime.scripts import next_script
from fairgame.exact.graph import END, START, Effect
from fairgame.exact.graph_builder import (
    WHOLE,
    Count,
    Draft,
    close_action,
    enqueue,
    file_queue,
    fits_a_queue,
    queue_is_full,
    recalled,
)
from fairgame.players.intern_table import number_of
from fairgame.players.state_keys import pack, unpack


@Kernel
def plant(t: Frame, draft: Draft, shifts: Int64s) -> None:
    """Begin a graph. From its start an edge leads to the frame's position with each of these shifts."""
    for node in (END, START):
        draft.key.words[0] = -1 - node  # no position packs to a word whose last byte has its top bit set
        number_of(draft.nodes, draft.key.words, 1)
    nothing = number_of(draft.effects, draft.effect, len(draft.effect))
    for shift in shifts:
        file_queue(draft)
        t.rotation = shift
        enqueue(draft, pack(t, 0, draft.key), nothing, 1.0, float(len(shifts)))
    close_action(draft, 0)
    file_queue(draft)
    draft.counts[Count.NODE], draft.first_action[START + 1] = START + 1, 1


@Kernel
def run_branches(t: Frame, draft: Draft, most: int) -> int:
    """Go on until all is explored, room runs short or `most` branches have run. Return the status of one that fails."""
    counts, status = draft.counts, 0
    last = counts[Count.BRANCHES] + most
    while not status and _goes_on(draft, last) and fits_a_queue(draft, t.remembers):
        status = _fill_queue(t, draft, last)
        file_queue(draft)
    return status


def _goes_on(draft: Draft, last: int) -> bool:
    return bool(draft.counts[Count.BRANCHES] < last and draft.counts[Count.NODE] < draft.nodes.size[0])


def _fill_queue(t: Frame, draft: Draft, last: int) -> int:
    counts = draft.counts
    while _goes_on(draft, last) and not queue_is_full(draft):
        if not counts[Count.NODE_BRANCHES]:
            _open_node(t, draft)
        _rewind(t, draft)
        status = attempt(t.advance_at, t)
        if status and not t.halt:
            return status
        _add_branch(t, draft)
        _turn_script(t, draft)
    return 0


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


def _add_branch(t: Frame, draft: Draft) -> None:
    length = 0  # of the key of the node that it leads to
    if t.halt == Halt.CHOICE:
        for index in range(t.position_size):
            t.position[index] = draft.origin[index]
        length = pack(t, t.calls, draft.key)
    elif not t.halt and not is_over(t):
        length = pack(t, 0, draft.key)
    above, below = _chance(t)
    # The notes before an open choice are made again after it, when the step is replayed.
    enqueue(draft, length, 0 if t.halt == Halt.CHOICE else _effect(t, draft), above, below)
    draft.covered[0] += t.odds
    draft.counts[Count.BRANCHES] += 1
    draft.counts[Count.NODE_BRANCHES] += 1
    draft.counts[Count.NODE_CUTS] += t.halt == Halt.NEGLIGIBLE
    draft.counts[Count.ENDINGS] += length == 0


def _effect(t: Frame, draft: Draft) -> int:
    if t.halt:
        forget(t)
    total_labels(t)
    for slot in range(t.slot_count):
        t.hits[slot] = int(t.hits[slot] != 0)
    if t.halt or is_over(t):
        return _numbered_effect(t, draft)
    place = draft.counts[Count.NODE_BRANCHES] & (len(draft.likely_effects) - 1)
    if not _did_likewise(t, draft, draft.likely_effects[place]):
        draft.likely_effects[place] = _numbered_effect(t, draft)
    return int(draft.likely_effects[place])


def _did_likewise(t: Frame, draft: Draft, effect: int) -> bool:
    """Say whether a step had this effect. Both must be of a game that goes on."""
    words, start = draft.effects.words, effect * len(draft.effect)
    for word in range(t.players, t.record_size):  # the scores come first, and are 0 until the end
        if words[start + Effect.RECORD + word] != t.record[word]:
            return False
    return bool(words[start + Effect.TURN] == t.turn_ended)


def _numbered_effect(t: Frame, draft: Draft) -> int:
    effect = draft.effect
    effect[Effect.TURN], effect[Effect.CUT] = t.turn_ended and not t.halt, t.halt != 0
    effect[Effect.OVER], effect[Effect.WINNERS], effect[Effect.SCORED] = is_over(t), t.winners, t.scored
    effect[Effect.SHIFT] = t.rotation if is_over(t) else 0
    for word in range(t.record_size):
        effect[Effect.RECORD + word] = t.record[word]
    for word in range(t.role_count * t.players):
        effect[Effect.RECORD + t.record_size + word] = t.roles[word] if is_over(t) else 0
    return recalled(draft.effects, draft.recent_effects, effect, len(effect))


def _chance(t: Frame) -> tuple[float, float]:
    above, below, whole = 1.0, 1.0, True
    for entry in range(t.settled, t.calls):
        above, below = above * t.shares[entry], below * t.totals[entry]
        whole &= t.shares[entry] == math.floor(t.shares[entry])
    return (above, below) if whole and below < WHOLE else (t.odds, 0.0)


def _turn_script(t: Frame, draft: Draft) -> None:
    counts, option = draft.counts, t.script[t.settled] if t.opened else 0
    more = next_script(t)
    if not more or (t.opened and t.scripted == t.settled + 1):
        close_action(draft, option)
    if not more:
        draft.asked[counts[Count.NODE]] = t.opened
        if t.remembers:
            draft.knows[counts[Count.NODE]] = t.knows
        counts[Count.NODE] += 1
        counts[Count.NODE_BRANCHES] = 0
        draft.first_action[counts[Count.NODE]] = counts[Count.ACTIONS]
