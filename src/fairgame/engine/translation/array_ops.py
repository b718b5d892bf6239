"""Stand-ins for the array operations that Numba lacks, leaves unchecked or compiles slowly."""

import math
from typing import Any

import numpy as np

from fairgame.engine.runtime.primitives import stack_buffer


def fill(target: Any, value: Any) -> None:
    for index in range(len(target)):
        target[index] = value


def copy_into(target: Any, values: Any) -> None:
    """`target[:] = values`, for a one-dimensional target."""
    assert len(values) == len(target)
    buffer = stack_buffer(target, len(target))  # the two may overlap
    for index, value in enumerate(values):
        buffer[index] = value
    for index in range(len(target)):
        target[index] = buffer[index]


def copy_rows(target: Any, rows: Any) -> None:
    """`target[:] = rows`, for a target of several dimensions. The two may overlap."""
    assert len(rows) == len(target)
    buffer = np.empty(target.shape, target.dtype)
    for index, row in enumerate(rows):
        buffer[index] = row
    for index in range(len(target)):
        target[index] = buffer[index]


def fill_where(grid: Any, mask: Any, value: Any) -> None:
    """`grid[mask] = value`, in two dimensions."""
    assert grid.shape == mask.shape
    for row in range(len(grid)):
        for column in range(grid.shape[1]):
            if mask[row, column]:
                grid[row, column] = value


def cells_where(grid: Any, mask: Any) -> Any:
    """`grid[mask]`, for a boolean mask of the same shape."""
    assert grid.shape == mask.shape
    return grid.flatten()[mask.flatten()]


def absolute(array: Any) -> Any:
    return np.abs(array)


def add_to_each(target: Any, value: Any) -> None:
    for index in range(len(target)):
        target[index] += value


def subtract_from_each(target: Any, value: Any) -> None:
    for index in range(len(target)):
        target[index] -= value


def multiply_each(target: Any, value: Any) -> None:
    for index in range(len(target)):
        target[index] *= value


def update_each(target: Any, operation: Any, value: Any) -> None:
    """An augmented assignment, such as `target //= value`, with any binary operator."""
    target[:] = operation(target, value)


def check_indices(indices: Any, length: int) -> None:
    """Check that every index in an index array is in range. A negative one is not."""
    for index in indices:
        assert 0 <= index < length


def copied(array: Any) -> Any:
    return array.copy()


def from_items(items: Any) -> Any:
    return np.asarray(list(items))


def dot(a: Any, b: Any) -> Any:
    assert len(a) == len(b)
    result = 0
    for index in range(len(a)):
        result += a[index] * b[index]
    return result


def diagonal(grid: Any) -> Any:
    return np.asarray([grid[index, index] for index in range(min(len(grid), grid.shape[1]))])


def trace(grid: Any) -> Any:
    return sum(grid[index, index] for index in range(min(len(grid), grid.shape[1])))


def reduce_axis(grid: Any, axis: int, reduction: Any) -> Any:
    """Apply a reduction to each column (axis 0) or each row (axis 1) of a two-dimensional array."""
    assert grid.ndim == 2 and -2 <= axis < 2
    if axis % 2:
        return np.asarray([reduction(grid[row, :]) for row in range(len(grid))])
    return np.asarray([reduction(grid[:, column]) for column in range(grid.shape[1])])


def clipped(array: Any, low: Any, high: Any) -> Any:
    return np.minimum(np.maximum(array, low), high)


def variance(items: Any) -> float:
    """`np.var`, with its sums in NumPy's order."""
    array = np.asarray(items)
    assert array.ndim == 1 or array.flags.c_contiguous
    values = array.flatten() + 0.0
    gaps = values - _pairwise_sum(values, 0, len(values)) / len(values)
    return _pairwise_sum(gaps * gaps, 0, len(gaps)) / len(gaps)


def deviation(items: Any) -> float:
    return math.sqrt(variance(items))


def _pairwise_sum(values: Any, start: int, count: int) -> float:
    """Add floats as NumPy does: by halves down to 128, and those in eight interleaved lanes."""
    assert count <= 8192  # NumPy may add more in several buffers
    if count > 128:
        half = count // 16 * 8
        return _pairwise_sum(values, start, half) + _pairwise_sum(values, start + half, count - half)
    lanes = np.zeros(8)
    whole = count // 8 * 8
    for index in range(whole):
        lanes[index % 8] += values[start + index]
    total = ((lanes[0] + lanes[1]) + (lanes[2] + lanes[3])) + ((lanes[4] + lanes[5]) + (lanes[6] + lanes[7]))
    for index in range(whole, count):
        total += values[start + index]
    return total
