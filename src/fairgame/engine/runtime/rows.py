"""Rows of 64 float32s, the unit of a network's arithmetic. Only kernels use them, so they have no Python version.

A row stays in vector registers. Products may be fused and sums reordered, so the last bits can differ between kinds of
processor. The LLVM code is in `compiler.row_vectors`.
"""

from typing import Any, Protocol

from fairgame.engine.runtime.primitives import primitive

WIDTH = 64  # as many as an int64 has bits, which `positive_lanes` relies on


class RowVector(Protocol):
    """`WIDTH` float32s, with elementwise arithmetic."""

    def __add__(self, other: "RowVector") -> "RowVector": ...
    def __sub__(self, other: "RowVector") -> "RowVector": ...
    def __mul__(self, other: "RowVector") -> "RowVector": ...
    def __truediv__(self, other: "RowVector") -> "RowVector": ...


@primitive
def filled_row(number: float) -> RowVector:
    """Return a row with this number in every lane."""
    raise NotImplementedError


@primitive
def load_row(array: Any, row: int) -> RowVector:
    """Load the floats from `row * WIDTH` on, in a float32 array of any shape."""
    raise NotImplementedError


@primitive
def store_row(array: Any, row: int, vector: RowVector) -> None:
    """Store a row where `load_row` would read it."""
    raise NotImplementedError


@primitive
def where_positive(test: RowVector, vector: RowVector) -> RowVector:
    """Return `vector` in the lanes where `test` is above 0, and 0 in the others."""
    raise NotImplementedError


@primitive
def positive_lanes(vector: RowVector) -> int:
    """Return a bit for each lane that is above 0."""
    raise NotImplementedError


@primitive
def row_sum(vector: RowVector) -> float:
    """Return the sum of the lanes."""
    raise NotImplementedError


@primitive
def row_sqrt(vector: RowVector) -> RowVector:
    """Return the elementwise square root."""
    raise NotImplementedError
