"""Small loops that stand in for built-in functions, where Numba's own are missing, unchecked or slow to compile."""

from typing import Any

from fairgame.native.runtime.primitives import spare


def total(items: Any) -> Any:
    result = 0
    for item in items:
        result += item
    return result


def largest(items: Any) -> Any:
    seen = False
    for item in items:
        if not seen:
            seen, result = True, item
        elif item > result:
            result = item
    assert seen
    return result


def smallest(items: Any) -> Any:
    seen = False
    for item in items:
        if not seen:
            seen, result = True, item
        elif item < result:
            result = item
    assert seen
    return result


def any_true(items: Any) -> bool:
    found = False
    for item in items:
        found |= bool(item)
    return found


def all_true(items: Any) -> bool:
    found = True
    for item in items:
        found &= bool(item)
    return found


def count(items: Any, wanted: Any) -> int:
    found = 0
    for item in items:
        found += item == wanted
    return found


def find(items: Any, wanted: Any) -> int:
    """Return the first place of an item, or -1."""
    for place in range(len(items)):
        if items[place] == wanted:
            return place
    return -1


def index(items: Any, wanted: Any) -> int:
    place = find(items, wanted)
    assert place >= 0
    return place


def distinct(items: Any) -> int:
    found = 0
    for place in range(len(items)):
        found += find(items, items[place]) == place
    return found


def sort(items: Any, reverse: bool = False) -> None:
    """Sort by insertion, which is stable, and the quickest way for a hand of cards."""
    for last in range(1, len(items)):
        item, place = items[last], last
        while place > 0 and (items[place - 1] < item if reverse else item < items[place - 1]):
            items[place] = items[place - 1]
            place -= 1
        items[place] = item


def in_order(items: Any, reverse: bool = False) -> Any:
    result = [item for item in items]  # noqa: C416  # Numba has no list() of every sequence
    sort(result, reverse)
    return result


def backwards(start: int, stop: int, step: int) -> range:
    return range(start + (len(range(start, stop, step)) - 1) * step, start - step, -step)


def from_end(items: Any, places: int) -> Any:
    return items[len(items) - places]


def member(value: int, members: Any) -> int:
    assert find(members, value) >= 0
    return value


def member_between(value: int, first: int, last: int) -> int:
    assert first <= value <= last
    return value


def look_up(keys: Any, values: Any, key: Any, otherwise: Any) -> Any:
    place = find(keys, key)
    return values[place] if place >= 0 else otherwise


def row_of(cells: Any, starts: Any, row: int) -> Any:
    return cells[starts[row] : starts[row + 1]]


def fill(target: Any, value: Any) -> None:
    for place in range(len(target)):
        target[place] = value


def copy_into(target: Any, values: Any) -> None:
    assert len(values) == len(target)
    held = spare(target, len(target))  # the two may overlap
    for place in range(len(target)):
        held[place] = values[place]
    for place in range(len(target)):
        target[place] = held[place]


def add_to_each(target: Any, value: Any) -> None:
    for place in range(len(target)):
        target[place] += value


def take_from_each(target: Any, value: Any) -> None:
    for place in range(len(target)):
        target[place] -= value


def multiply_each(target: Any, value: Any) -> None:
    for place in range(len(target)):
        target[place] *= value


def update_each(target: Any, operation: Any, value: Any) -> None:
    target[:] = operation(target, value)


def power(base: int, exponent: int) -> int:
    assert exponent >= 0
    result = 1
    while exponent:
        if exponent & 1:
            result *= base
        exponent >>= 1
        if exponent:
            base *= base
    return result
