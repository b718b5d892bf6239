"""Stand-ins for the built-ins on sequences that Numba lacks, leaves unchecked or compiles slowly."""

import operator
from typing import Any

from fairgame.engine.runtime.primitives import unsigned_less, wrapping_add

SMALL_INT = 2**31  # no array is long enough for smaller numbers to overflow a sum


def sum_of(items: Any) -> Any:
    result = 0
    for item in items:
        result += item
    return result


def sum_of_ints(items: Any) -> int:
    """Like `sum_of`, but with one test for overflow after the loop, so that it can be vectorised."""
    result = bits = 0
    for item in items:
        result = wrapping_add(result, item)
        bits |= wrapping_add(item, SMALL_INT)
    return result if unsigned_less(bits, 2 * SMALL_INT) else sum_of(items)


def max_of(items: Any) -> Any:
    seen = False
    for item in items:
        if not seen:
            seen, result = True, item
        elif item > result:
            result = item
    assert seen
    return result


def min_of(items: Any) -> Any:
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
    """Return the index of the first item equal to `wanted`, or -1."""
    for position, item in enumerate(items):
        if item == wanted:
            return position
    return -1


def index(items: Any, wanted: Any) -> int:
    position = find(items, wanted)
    assert position >= 0
    return position


def count_distinct(items: Any) -> int:
    """`len(set(items))`, without building the set."""
    found = 0
    for position in range(len(items)):
        found += find(items, items[position]) == position
    return found


def sort(items: Any, reverse: bool = False) -> None:
    """Sort in place. Insertion sort is stable, and the quickest for something as short as a hand of cards."""
    for last in range(1, len(items)):
        item = items[last]
        position = last
        while position > 0 and (items[position - 1] < item if reverse else item < items[position - 1]):
            items[position] = items[position - 1]
            position -= 1
        items[position] = item


def sorted_list(items: Any, reverse: bool = False) -> Any:
    result = [item for item in items]  # noqa: C416  # Numba has no list() of every sequence
    sort(result, reverse)
    return result


def reversed_range(start: int, stop: int, step: int) -> range:
    """`reversed(range(start, stop, step))`."""
    return range(start + (len(range(start, stop, step)) - 1) * step, start - step, -step)


def checked_member(value: int, members: Any) -> int:
    """Return a value, after checking that it is among an enum's members."""
    assert find(members, value) >= 0
    return value


def checked_in_range(value: int, first: int, last: int) -> int:
    assert first <= value <= last
    return value


def dict_get(keys: Any, values: Any, key: Any, default: Any) -> Any:
    """`dict.get`, for a constant dict that is held as parallel keys and values."""
    position = find(keys, key)
    return values[position] if position >= 0 else default


def contains_by_search(wanted: Any, items: Any) -> bool:
    """`wanted in items`, by linear search."""
    return find(items, wanted) >= 0


def contains_by_operator(wanted: Any, items: Any) -> bool:
    """`wanted in items`, by Numba's own implementation."""
    return operator.contains(items, wanted)


def same_items(a: Any, b: Any) -> bool:
    return len(a) == len(b) and all(one == other for one, other in zip(a, b, strict=False))


def sorted_by(pairs: Any, reverse: bool = False) -> Any:
    """Return the items of (key, item) pairs, in the order of their keys."""
    for last in range(1, len(pairs)):
        pair = pairs[last]
        position = last
        while position > 0 and (pairs[position - 1][0] < pair[0] if reverse else pair[0] < pairs[position - 1][0]):
            pairs[position] = pairs[position - 1]
            position -= 1
        pairs[position] = pair
    return [pair[1] for pair in pairs]


def replace_contents(target: Any, items: Any) -> None:
    target[:] = items


def assign_slice(target: Any, where: Any, items: Any) -> None:
    """`target[where] = items`, for a list. Numba's version reads `items` as it writes, and the two may be one list."""
    operator.setitem(target, where, list(items))


def assign_slice_of_containers(target: Any, where: Any, items: Any) -> None:
    """The same for a list of containers, where Numba would free those that it moves to make room."""
    replaced = len(target[where])
    assert len(items) <= replaced or replaced == len(target)
    assign_slice(target, where, items)


def shuffle_items(table: Any, items: Any) -> None:
    """Shuffle a list of non-numbers (Fisher-Yates), with the same random draws as `table.shuffle`."""
    for last in range(len(items) - 1, 0, -1):
        other = table.pick(last + 1)
        items[last], items[other] = items[other], items[last]


def shuffle_flags(table: Any, items: Any) -> None:
    """Shuffle a list of bools as whole numbers, so that the solver sees which are alike."""
    numbers = [int(item) for item in items]
    table.shuffle(numbers)
    for index in range(len(items)):
        items[index] = numbers[index] != 0


def shuffle_numbers(table: Any, items: Any) -> None:
    table.shuffle(items)


def mean(items: Any) -> float:
    result, count = 0.0, 0
    for item in items:
        result = result + item
        count += 1
    return result / count


def length(items: Any) -> int:
    return len(items)


def to_list(items: Any) -> Any:
    return list(items)


def unchanged(items: Any) -> Any:
    return items
