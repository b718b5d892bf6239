"""Stand-ins for the work on whole arrays that Numba lacks, leaves unchecked or is slow to compile."""

from typing import Any

import numpy as np

from fairgame.engine.runtime.primitives import spare


def fill(target: Any, value: Any) -> None:
    for place in range(len(target)):
        target[place] = value


def copy_into(target: Any, values: Any) -> None:
    assert len(values) == len(target)
    held = spare(target, len(target))  # the two may overlap
    for place, value in enumerate(values):
        held[place] = value
    for place in range(len(target)):
        target[place] = held[place]


def copy_rows(target: Any, rows: Any) -> None:
    assert len(rows) == len(target)
    held = np.empty(target.shape, target.dtype)
    for place, row in enumerate(rows):
        held[place] = row
    for place in range(len(target)):
        target[place] = held[place]


def fill_where(grid: Any, mask: Any, value: Any) -> None:
    assert grid.shape == mask.shape
    for row in range(len(grid)):
        for column in range(grid.shape[1]):
            if mask[row, column]:
                grid[row, column] = value


def cells_where(grid: Any, mask: Any) -> Any:
    assert grid.shape == mask.shape
    return grid.flatten()[mask.flatten()]


def sizes(array: Any) -> Any:
    return np.abs(array)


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


def check_places(places: Any, length: int) -> None:
    for place in places:
        assert 0 <= place < length


def copied(array: Any) -> Any:
    return array.copy()


def from_items(items: Any) -> Any:
    return np.asarray(list(items))


def dot(a: Any, b: Any) -> Any:
    assert len(a) == len(b)
    result = 0
    for place in range(len(a)):
        result += a[place] * b[place]
    return result


def diagonal(grid: Any) -> Any:
    return np.asarray([grid[place, place] for place in range(min(len(grid), grid.shape[1]))])


def trace(grid: Any) -> Any:
    return sum(grid[place, place] for place in range(min(len(grid), grid.shape[1])))


def along(grid: Any, axis: int, reduction: Any) -> Any:
    assert grid.ndim == 2 and -2 <= axis < 2
    if axis % 2:
        return np.asarray([reduction(grid[row, :]) for row in range(len(grid))])
    return np.asarray([reduction(grid[:, column]) for column in range(grid.shape[1])])


def clipped(array: Any, low: Any, high: Any) -> Any:
    return np.minimum(np.maximum(array, low), high)
