"""Small loops that stand in for built-in functions, where Numba's own are missing, unchecked or slow to compile."""

import operator
from typing import Any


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
    for place, item in enumerate(items):
        if item == wanted:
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


def member(value: int, members: Any) -> int:
    assert find(members, value) >= 0
    return value


def member_between(value: int, first: int, last: int) -> int:
    assert first <= value <= last
    return value


def look_up(keys: Any, values: Any, key: Any, otherwise: Any) -> Any:
    place = find(keys, key)
    return values[place] if place >= 0 else otherwise


def holds(wanted: Any, items: Any) -> bool:
    return find(items, wanted) >= 0


def contained(wanted: Any, items: Any) -> bool:
    return operator.contains(items, wanted)


def same_items(a: Any, b: Any) -> bool:
    return len(a) == len(b) and all(one == other for one, other in zip(a, b, strict=False))


def sorted_by(pairs: Any, reverse: bool = False) -> Any:
    """Return the items of (key, item) pairs, in the order of their keys."""
    for last in range(1, len(pairs)):
        pair, place = pairs[last], last
        while place > 0 and (pairs[place - 1][0] < pair[0] if reverse else pair[0] < pairs[place - 1][0]):
            pairs[place] = pairs[place - 1]
            place -= 1
        pairs[place] = pair
    return [pair[1] for pair in pairs]


def refill(target: Any, items: Any) -> None:
    target[:] = items


def shuffle_items(table: Any, items: Any) -> None:
    """Draw as `table.shuffle` does, for a list of things other than numbers."""
    for last in range(len(items) - 1, 0, -1):
        other = table.pick(last + 1)
        items[last], items[other] = items[other], items[last]


def shuffle_numbers(table: Any, items: Any) -> None:
    table.shuffle(items)


def mean(items: Any) -> float:
    result, count = 0.0, 0
    for item in items:
        result, count = result + item, count + 1
    return result / count


def length(items: Any) -> int:
    return len(items)


def listed(items: Any) -> Any:
    return list(items)
