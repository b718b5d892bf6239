"""Four fractions that one instruction works on. Only kernels use them, so these functions never run as Python.

Each lane is rounded as a single number would be, so results are the same on every processor.
"""

from typing import Any, Protocol

from fairgame.engine.runtime.primitives import primitive

LANES = 4


class Lanes(Protocol):
    def __add__(self, other: "Lanes") -> "Lanes": ...
    def __sub__(self, other: "Lanes") -> "Lanes": ...
    def __mul__(self, other: "Lanes") -> "Lanes": ...


@primitive
def in_each_lane(number: float) -> Lanes:
    raise NotImplementedError


@primitive
def lanes_at(grid: Any, row: int, column: int, count: int) -> Lanes:
    """Return `count` cells of a row as fractions, or the first four of them. Lanes past those are 0."""
    raise NotImplementedError


@primitive
def counts_at(grid: Any, row: int, column: int, count: int) -> Lanes:
    """Read whole numbers from 0 to 2 ** 52 as `lanes_at` reads fractions."""
    raise NotImplementedError


@primitive
def flags_at(grid: Any, row: int, column: int, count: int, bits: int) -> Lanes:
    """Read words as `lanes_at` does. A lane is 1 if its word has any of these bits, and else 0."""
    raise NotImplementedError


@primitive
def put_lanes(grid: Any, row: int, column: int, count: int, lanes: Lanes) -> None:
    raise NotImplementedError


@primitive
def larger_lanes(a: Lanes, b: Lanes) -> Lanes:
    raise NotImplementedError
