"""Counts events."""

import math

from fairgame.engine.runtime.frame import EVENTS, UNSET, Frame
from fairgame.engine.runtime.primitives import is_below
from fairgame.engine.runtime.turns import checked_seat
from fairgame.errors import RuleFileError


def note(t: Frame, event: int, value: float = 1.0, label: int = 0, seat: int = UNSET) -> None:
    index = event - EVENTS
    if not is_below(index, t.event_count):
        raise RuleFileError("table.note needs an event, as game.event() returned it.")
    if not math.isfinite(value):
        raise RuleFileError(f"A noted value must be a finite number, not {value}.")
    first, count = t.first_label[index], t.label_count[index]
    if not is_below(label - first, max(count, 1)):
        known = f"labels {first} to {first + count - 1}" if count else "no labels"
        raise RuleFileError(f"This event has {known}, so it cannot be noted with label {label}. Check its labels=.")
    slot = t.first_slot[index] + (1 + label - first if count else 0)
    t.sums[slot] += value
    t.counts[slot] += 1
    t.hits[slot] |= int(value != 0.0) << (t.seat if seat == UNSET else checked_seat(t, seat))


def total_labels(t: Frame) -> None:
    """Add each label's notes to the slot of its event as a whole."""
    for event in range(t.event_count):
        whole = t.first_slot[event]
        for slot in range(whole + 1, whole + 1 + t.label_count[event]):
            t.sums[whole] += t.sums[slot]
            t.counts[whole] += t.counts[slot]
            t.hits[whole] |= t.hits[slot]
