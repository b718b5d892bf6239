"""SIMD vectors of four floats. Only kernels use them, so these functions have no Python version.

Each lane is rounded as a scalar would be, so results are the same on every CPU. The LLVM code is in `compiler.vectors`.
"""

from typing import Any, Protocol

from fairgame.engine.runtime.primitives import primitive

LANES = 4


class Lanes(Protocol):
    """A vector of `LANES` floats, with elementwise arithmetic."""

    def __add__(self, other: "Lanes") -> "Lanes": ...
    def __sub__(self, other: "Lanes") -> "Lanes": ...
    def __mul__(self, other: "Lanes") -> "Lanes": ...


@primitive
def broadcast_lanes(number: float) -> Lanes:
    """Broadcast a number to every lane."""
    raise NotImplementedError


@primitive
def load_lanes(array: Any, row: int, column: int, count: int) -> Lanes:
    """Load `count` floats, at most four, from `array[row, column:]`. Other lanes are 0. A 1-D array ignores `row`."""
    raise NotImplementedError


@primitive
def load_counts(array: Any, row: int, column: int, count: int) -> Lanes:
    """Load ints from 0 to 2 ** 52 as `load_lanes` loads floats, and convert them."""
    raise NotImplementedError


@primitive
def load_flags(array: Any, row: int, column: int, count: int, bits: int) -> Lanes:
    """Load int64s as `load_lanes` loads floats. A lane is 1 if its value has any of `bits` set, and otherwise 0."""
    raise NotImplementedError


@primitive
def store_lanes(array: Any, row: int, column: int, count: int, lanes: Lanes) -> None:
    """Store the first `count` lanes in `array[row, column:]`."""
    raise NotImplementedError


@primitive
def max_lanes(a: Lanes, b: Lanes) -> Lanes:
    """Return the elementwise maximum."""
    raise NotImplementedError
