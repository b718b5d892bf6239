"""Speeds up iterative sweeps over a strongly connected component, by Aitken extrapolation.

If each sweep changes the nodes by a constant ratio of what the sweep before did, all later changes form a geometric
series and can be applied at once. That holds from the third sweep if every cycle passes through one node.
"""

from typing import NamedTuple

import numpy as np

from fairgame.arrays import Float64s
from fairgame.exact.scc import Components

MAX_RATIO = 0.999  # above this ratio, extrapolating would magnify rounding errors too much
MAX_MISFIT = 0.1  # extrapolate only if that leaves at most this share of the next change
UNDERFLOW = 1e-250  # sums of squares lose digits below this


class Deltas(NamedTuple):
    """How much the last two sweeps changed each node of a component, in the component's order."""

    last: Float64s
    previous: Float64s


def empty_deltas(sccs: Components) -> Deltas:
    """Return buffers that are long enough for the largest component."""
    size = int(np.diff(sccs.first).max())
    return Deltas(last=np.zeros(size), previous=np.zeros(size))


def extrapolation_factor(deltas: Deltas, count: int, sweeps: int) -> float:
    """Return the multiple of the last changes that is still to come, or 0 if they are not clearly geometric.

    Call it after every sweep, since it also copies `last` to `previous`. `count` is the size of the component, and
    `sweeps` the number of sweeps since it was begun or last extrapolated.
    """
    previous_square = dot = last_square = 0.0
    for index in range(count):
        last, previous = deltas.last[index], deltas.previous[index]
        previous_square += previous * previous
        dot += previous * last
        last_square += last * last
        deltas.previous[index] = last
    if sweeps < 2 or not UNDERFLOW < dot < MAX_RATIO * previous_square:
        return 0.0
    ratio = dot / previous_square  # the least-squares fit of `last = ratio * previous`
    tolerance = MAX_MISFIT * (1 - ratio)
    return ratio / (1 - ratio) if last_square - ratio * dot < tolerance * tolerance * last_square else 0.0


def extrapolate_values(sccs: Components, scc: int, values: Float64s, deltas: Deltas, sweeps: int) -> bool:
    """Move a component's values to the limit of its sweeps, if that is clear. Return whether they were moved."""
    start = sccs.first[scc]
    count = sccs.first[scc + 1] - sccs.first[scc]
    factor = extrapolation_factor(deltas, count, sweeps)
    if factor:
        for index in range(count):
            values[sccs.order[start + index]] += factor * deltas.last[index]
    return factor > 0
