"""Imagines worlds that agree with all that a seat knows at a choice, for a search in a game with secrets.

The start of the step is dealt again by the rule file's `redeal`, and the step is played again with fresh chance. A
world is kept if the seat would have seen in it just what it saw. Where that is rare, worlds come from a Metropolis walk
that draws one outcome again at a time. The true secrets serve only to work out what the seat saw.
"""

from enum import IntEnum
from typing import NamedTuple

import numpy as np

from fairgame.arrays import Int64s
from fairgame.engine.runtime.choices import legal, nth_legal
from fairgame.engine.runtime.frame import CORE, Frame, Source
from fairgame.engine.runtime.games import clear_scratch, is_over
from fairgame.engine.runtime.primitives import Failed
from fairgame.engine.runtime.scripts import MOST_CALLS, reseed
from fairgame.engine.runtime.streams import below, next_word
from fairgame.engine.runtime.views import sees
from fairgame.players.stepping import Calls, Entry, Mark, Snapshot, answer, empty_snapshot, halts, restore, save

HEAD = len(CORE) - CORE["begun"]  # the words of a position before the state
REDEAL_SEED = MOST_CALLS - 1
FAR = 1 << 40
FRESH_TRIES, FRESH_FAILURES, WALK_MOVES, CLIMB_MOVES, CLIMBS = 40, 8, 12, 4000, 10


class Fact(IntEnum):
    """What the seat knows of this step, and how the imagining goes."""

    SEAT = 0
    MEMORY = 1
    OWN_CHOICES = 2
    FAILURES = 3  # playouts in a row for which no fresh world would do
    KEPT = 4  # the seed of the last world that agreed, or 0
    ENTRIES = 5  # the most entries that the script of a world has had


class Determinizer(NamedTuple):
    """`world` keeps a script, and `playout` plays on from it at random, in the same memory."""

    world: Frame
    playout: Frame
    origin: Snapshot  # of the step that the world is in
    masked: Snapshot  # the start of the real step, as the seat sees it
    own: Int64s  # the seat's earlier choices in the real step
    facts: Int64s


def imagination(world: Frame, playout: Frame) -> Determinizer:
    own, facts = np.zeros(MOST_CALLS, np.int64), np.zeros(len(Fact), np.int64)
    return Determinizer(world, playout, empty_snapshot(world), empty_snapshot(world), own, facts)


def retrace(t: Frame, origin: Snapshot, mind: Determinizer) -> None:
    """Put the world at the start of the real step, with its script. What strategies drew to choose by is left out."""
    w, length = mind.world, 0
    restore(w, origin)
    for seat in range(w.players if w.remembers else 0):
        w.info_state_hash[seat] = 0
    save(w, mind.origin)
    for entry in range(t.calls):
        w.script[length] = t.script[entry]
        length += t.sources[entry] != Source.PLAYER
    w.scripted = w.calls = length


def take_stock(t: Frame, origin: Snapshot, mind: Determinizer, calls: Calls) -> None:
    """Work out what the seat that is asked knows of the real step."""
    w, facts, seat = mind.world, mind.facts, t.asked
    retrace(t, origin, mind)
    halts(w, calls, Entry.IMAGINED_STEP)
    facts[:] = 0
    facts[Fact.SEAT], facts[Fact.MEMORY] = seat, w.info_state_hash[seat]
    for entry in range(t.calls):
        if t.sources[entry] == Source.CHOICE + seat:
            mind.own[facts[Fact.OWN_CHOICES]] = t.script[entry]
            facts[Fact.OWN_CHOICES] += 1
    for index in range(w.position_size):
        shown = (
            index < HEAD or sees(w, seat, index - HEAD) or not origin.position[0]
        )  # before the setup nothing is secret
        mind.masked.position[index] = mind.origin.position[index] if shown else 0


def imagine(t: Frame, mind: Determinizer, calls: Calls) -> bool:
    """Leave the world halted at the seat's choice, or say that none was found."""
    w, facts = mind.world, mind.facts
    found = False
    for _ in range(FRESH_TRIES if facts[Fact.FAILURES] < FRESH_FAILURES else 0):
        w.reseeded = next_word(w, Source.PLAYER) | 1
        if found := _distance(t, mind, calls) == 0:
            break
    facts[Fact.FAILURES] = 0 if found else facts[Fact.FAILURES] + 1
    if not found and facts[Fact.KEPT]:
        w.reseeded = facts[Fact.KEPT]
        found = _walk(t, mind, calls, 0, WALK_MOVES)
    for _ in range(CLIMBS):
        if not found:
            w.reseeded = next_word(w, Source.PLAYER) | 1
            found = _walk(t, mind, calls, FAR, CLIMB_MOVES)
    facts[Fact.KEPT], w.reseeded = w.reseeded, 0
    w.table_stream = next_word(w, Source.PLAYER)
    return found


def put_away(mind: Determinizer) -> None:
    """Clear the seeds, so that no choice depends on those that this thread made before."""
    for entry in range(min(mind.facts[Fact.ENTRIES] + 1, MOST_CALLS)):
        mind.world.seeds[entry] = 0
    mind.world.seeds[REDEAL_SEED] = 0


def _walk(t: Frame, mind: Determinizer, calls: Calls, distance: int, moves: int) -> bool:
    """Draw single outcomes again, and keep each change that takes the world no further from what was seen."""
    w, climbing, entries = mind.world, distance > 0, mind.facts[Fact.ENTRIES]
    for _ in range(moves):
        first, second = _any_seed(w, entries), _any_seed(w, entries)
        second = second if below(w, Source.PLAYER, 3) == 0 else first  # two at once can keep a sum
        was, was_second = w.seeds[first], w.seeds[second]
        w.seeds[first], w.seeds[second] = next_word(w, Source.PLAYER), next_word(w, Source.PLAYER)
        if (now := _distance(t, mind, calls)) > distance:
            w.seeds[first], w.seeds[second] = was, was_second
        distance = min(distance, now)
        if climbing and not distance:
            break
    return _distance(t, mind, calls) == 0


def _any_seed(w: Frame, entries: int) -> int:
    entry = below(w, Source.PLAYER, entries + 1)
    return REDEAL_SEED if entry == entries else entry


def _distance(t: Frame, mind: Determinizer, calls: Calls) -> int:
    """Play the world of the present seeds up to the seat's choice. Return how much of what the seat sees is wrong."""
    w, facts, seat, made = mind.world, mind.facts, mind.facts[Fact.SEAT], 0
    _redeal(mind, calls)
    reseed(w, 0)
    while halts(w, calls, Entry.IMAGINED_STEP):
        facts[Fact.ENTRIES] = max(facts[Fact.ENTRIES], w.calls)
        if w.asked != seat:
            answer(w, mind.origin, nth_legal(w, below(w, Source.TABLE, w.choices)))
        elif made == facts[Fact.OWN_CHOICES]:
            return _unlike(t, w, seat) + (w.info_state_hash[seat] != facts[Fact.MEMORY])
        elif legal(w, mind.own[made]):
            answer(w, mind.origin, mind.own[made])
            made += 1
        else:
            break
    facts[Fact.ENTRIES] = max(facts[Fact.ENTRIES], min(w.calls, MOST_CALLS - 1))
    return FAR


def _unlike(t: Frame, w: Frame, seat: int) -> int:
    wrong = 0
    for word in range(w.scalar_count + w.cell_count):
        wrong += sees(w, seat, word) and w.scalars[word] != t.scalars[word]
    return wrong


def _redeal(mind: Determinizer, calls: Calls) -> None:
    w, seat = mind.world, mind.facts[Fact.SEAT]
    restore(w, mind.masked)
    if w.begun and calls.fast[Entry.REDEAL]:
        w.asked = seat
        reseed(w, REDEAL_SEED)
        halts(mind.playout, calls, Entry.REDEAL)
        for index in range(w.position_size):
            shown = index < HEAD or sees(w, seat, index - HEAD)
            if is_over(w) or (shown and w.position[index] != mind.masked.position[index]):
                calls.marks[Mark.CHANGED] = index + 1
                raise Failed(0)
        clear_scratch(w)
    save(w, mind.origin)
