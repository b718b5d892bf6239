"""Resume points: how the solver pauses a step at the head of a loop, and later goes on from there.

After five dice of a loop, all that matters is the running total. So the loop's head saves all that the loop may have
changed, as a resume point: a negative marker and a row of numbers. In a node's script that stands in place of the
loop's own entries. Branches that save the same point are one node, and a replay jumps straight to it.

Saving and loading are the same calls in the same order, which `translation.loop_merging` inserts. Each `carry`
function returns its value when saving, and the saved one when loading. Only machine code runs them.
"""

from typing import Any

from fairgame.engine.runtime.frame import Frame, Merging
from fairgame.engine.runtime.offers import offer_block_count
from fairgame.engine.runtime.primitives import bits_to_float, float_to_bits
from fairgame.engine.runtime.scripts import MAX_SCRIPT_LENGTH

MAX_RESUME_LENGTH = MAX_SCRIPT_LENGTH // 2  # a point that would end later is not saved
ENTRY_BITS = 16  # of a loop's ticket, which hold the entry at which it began


def begin_step(t: Frame) -> None:
    t.loops = t.resume_end = t.lapped = 0
    for index in range(_state_size(t)):
        t.origin[index] = t.position[index]


def begin_loop(t: Frame) -> int:
    """Return a ticket for one run of a loop: its serial number in the step, and the entry at which it begins."""
    t.loops += 1
    return t.loops << ENTRY_BITS | t.calls


def at_head(t: Frame, ticket: int, site: int, is_open_ended: bool) -> bool:
    """Return whether the loop is to load or save its values now. It saves them once this branch has been through it."""
    marker, start = -(ticket >> ENTRY_BITS), ticket & ((1 << ENTRY_BITS) - 1)
    if t.calls == start and start < t.settled and t.script[start] == marker:
        t.loading = 1
        t.calls += 1
        return True
    if t.calls <= start or t.calls <= t.settled or start >= MAX_RESUME_LENGTH:
        return False
    t.loading = 0
    t.site = site
    t.lapped |= is_open_ended
    t.resume[start] = marker
    t.resume_start, t.resume_end = start, start + 1
    return True


def carry_int(t: Frame, value: int, _variable: int) -> int:
    return _carry(t, value)


def carry_bool(t: Frame, value: bool, _variable: int) -> bool:
    return _carry(t, int(value)) != 0


def carry_float(t: Frame, value: float, _variable: int) -> float:
    return bits_to_float(_carry(t, float_to_bits(value)))


def carry_ints(t: Frame, items: Any, _variable: int) -> Any:
    """Carry the cells of an array in place, as the next three do for other containers."""
    for index in range(len(items)):
        items[index] = _carry(t, int(items[index]))
    return items


def carry_floats(t: Frame, items: Any, variable: int) -> Any:
    for index in range(len(items)):
        items[index] = carry_float(t, items[index], variable)
    return items


def carry_grid(t: Frame, rows: Any, variable: int) -> Any:
    for index in range(len(rows)):
        carry_ints(t, rows[index], variable)
    return rows


def carry_int_list(t: Frame, items: Any, variable: int) -> Any:
    _carry_length(t, items)
    return carry_ints(t, items, variable)


def carry_bool_list(t: Frame, items: Any, variable: int) -> Any:
    _carry_length(t, items)
    for index in range(len(items)):
        items[index] = carry_bool(t, items[index], variable)
    return items


def carry_float_list(t: Frame, items: Any, variable: int) -> Any:
    _carry_length(t, items)
    return carry_floats(t, items, variable)


def carry_constant(_t: Frame, value: Any, _variable: int) -> Any:
    """For a value that the loop cannot change."""
    return value


def cannot_carry(t: Frame, value: Any, variable: int) -> Any:
    """For a value that does not pack into numbers. The branch goes on unmerged, which is slow and never wrong."""
    t.resume_end = 0
    t.obstacle = 1 + variable
    return value


def carry_laps(t: Frame, laps: int) -> int:
    """Carry the laps of a `while` loop, which tell its nodes apart only if it is to be unrolled."""
    return _carry(t, laps) if t.merges == Merging.UNROLLED else laps


def carry_frame(t: Frame) -> None:
    """Carry the table, and the cells of the state that the step has changed."""
    flags = _carry(t, t.turn_ended | t.won << 1 | t.ended << 2 | t.scored << 3 | int(t.offered != 0) << 4)
    t.turn_ended, t.won, t.ended, t.scored = flags & 1, flags >> 1 & 1, flags >> 2 & 1, flags >> 3 & 1
    t.winners = _carry(t, t.winners) if flags else 0
    t.offered = _carry(t, t.offered) if flags else 0
    for seat in range(t.players if t.scored else 0):
        t.scores[seat] = carry_float(t, t.scores[seat], 0)
    for block in range(offer_block_count(t)):
        t.offers[block] = _carry(t, t.offers[block]) if t.offered else 0
    if t.loading:
        for index in range(_state_size(t)):
            t.position[index] = t.origin[index]
        for _ in range(_carry(t, 0)):
            index = _carry(t, 0)
            t.position[index] = _carry(t, 0)
        return
    changed = 0
    for index in range(_state_size(t)):
        changed += t.position[index] != t.origin[index]
    _carry(t, changed)
    for index in range(_state_size(t)):
        if t.position[index] != t.origin[index]:
            _carry(t, index)
            _carry(t, t.position[index])


def range_item(items: Any, index: int) -> int:
    return items.start + index * items.step


def sequence_item(items: Any, index: int) -> Any:
    return items[index]


def _carry(t: Frame, number: int) -> int:
    if t.loading:
        t.calls += 1
        return t.script[t.calls - 1]
    if 0 < t.resume_end < MAX_RESUME_LENGTH:
        t.resume[t.resume_end] = number
        t.resume_end += 1
    else:
        t.resume_end = 0
    return number


def _carry_length(t: Frame, items: Any) -> None:
    length = _carry(t, len(items))
    while len(items) > length:
        items.pop()
    while len(items) < length:
        items.append(False)


def _state_size(t: Frame) -> int:
    """Return the size of a position together with the scratch cells, which follow it."""
    return t.position_size + t.cell_count - t.position_cells
