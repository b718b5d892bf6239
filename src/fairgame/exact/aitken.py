"""Cuts sweeps short, by Aitken's method.

Where each sweep of a component moves its nodes by the same share of what the one before did, all later moves add up to
a geometric series, and can be made at once. That holds from the third sweep if every cycle passes through one node.
"""

from typing import NamedTuple

import numpy as np

from fairgame.arrays import Float64s
from fairgame.exact.scc import Components

SLOWEST = 0.999  # past this share, a leap would magnify rounding too much
MISFIT = 0.1  # a leap is made only if it leaves at most this much of the next move
TINY = 1e-250  # sums of squares lose digits below this


class Moves(NamedTuple):
    """What the last two sweeps did to each node of a component, in the component's order."""

    last: Float64s
    before: Float64s


def room_for_moves(parts: Components) -> Moves:
    return Moves(*np.zeros((2, int(np.diff(parts.first).max()))))


def leap(moves: Moves, count: int, sweeps: int) -> float:
    """Return how many times the last moves are still to come, or 0 if that is not clear. Call it after every sweep.

    `sweeps` are those since the component was begun, or since the last leap.
    """
    old = both = new = 0.0
    for index in range(count):
        last, before = moves.last[index], moves.before[index]
        old, both, new = old + before * before, both + before * last, new + last * last
        moves.before[index] = last
    if sweeps < 2 or not TINY < both < SLOWEST * old:
        return 0.0
    share = both / old
    slack = MISFIT * (1 - share)
    return share / (1 - share) if new - share * both < slack * slack * new else 0.0


def leap_values(parts: Components, part: int, values: Float64s, moves: Moves, sweeps: int) -> bool:
    """Move a component's values to where its sweeps are heading, if that is clear. Say whether it was."""
    start, count = parts.first[part], parts.first[part + 1] - parts.first[part]
    times = leap(moves, count, sweeps)
    for index in range(count if times else 0):
        values[parts.order[start + index]] += times * moves.last[index]
    return times > 0
