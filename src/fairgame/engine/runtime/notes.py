"""Implements `table.note`, which counts and sums the events of a game."""

import math

from fairgame.engine.runtime.frame import EVENTS, UNSET, Frame
from fairgame.engine.runtime.primitives import unsigned_less
from fairgame.engine.runtime.turns import checked_seat
from fairgame.errors import RuleFileError


def note(t: Frame, event: int, value: float = 1.0, label: int = 0, seat: int = UNSET) -> None:
    """Add a value to the slot of an event's label, or to the event's own slot if it has no labels."""
    index = event - EVENTS
    if not unsigned_less(index, t.event_count):
        raise RuleFileError("table.note needs an event, as game.event() returned it.")
    if not math.isfinite(value):
        raise RuleFileError(f"A noted value must be a finite number, not {value}.")
    first = t.first_label[index]
    count = t.label_count[index]
    if not unsigned_less(label - first, max(count, 1)):
        known = f"labels {first} to {first + count - 1}" if count else "no labels"
        raise RuleFileError(f"This event has {known}, so it cannot be noted with label {label}. Check its labels=.")
    slot = t.first_slot[index] + (1 + label - first if count else 0)
    t.sums[slot] += value
    t.counts[slot] += 1
    whose = t.seat if seat == UNSET else checked_seat(t, seat)
    t.hits[slot] |= int(value != 0.0) << whose
    if t.by_seat:
        t.seat_sums[slot * t.players + whose] += value


def total_labels(t: Frame) -> None:
    """Add the slots of each event's labels into the slot for that event's total."""
    for event in range(t.event_count):
        total = t.first_slot[event]
        for slot in range(total + 1, total + 1 + t.label_count[event]):
            t.sums[total] += t.sums[slot]
            t.counts[total] += t.counts[slot]
            t.hits[total] |= t.hits[slot]
