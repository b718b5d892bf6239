"""The equilibrium of a symmetric contest between choices, and the cycles in who beats whom."""

from typing import NamedTuple

import numpy as np
from scipy import special

from fairgame.arrays import Float64s
from fairgame.stats.intervals import USUAL, Estimate

REDRAWS = 120
NIL = 1e-6
SLACK = 1e-10


class Mix(NamedTuple):
    """How often each choice is made, what it loses against that mix, and the choices that are known to be in none."""

    shares: tuple[Estimate, ...]
    costs: tuple[float, ...]
    unpicked: tuple[int, ...]


def settle(edges: Float64s, errors: Float64s | None = None) -> Mix:
    """Return the equilibrium of a matrix of what each row gains against each column, where that column loses as much.

    With the standard `errors` of the edges, a range is that of redrawn matrices. Without, it spans all equilibria.
    """
    count = len(edges)
    if errors is None:
        mixes = np.array([_equilibrium(edges, aim) for aim in np.vstack([np.eye(count), -np.eye(count)])])
        mix, lows, highs = mixes.mean(axis=0), mixes.min(axis=0), mixes.max(axis=0)
        unpicked = highs < NIL
    else:
        noise = np.triu(np.random.default_rng(0).standard_normal((REDRAWS, count, count)) * errors, 1)
        redrawn = edges + noise - noise.transpose(0, 2, 1)
        mix, mixes = _equilibrium(edges), np.array([_equilibrium(one) for one in redrawn])
        lows, highs = np.quantile(mixes, [USUAL / 2, 1 - USUAL / 2], axis=0)
        losses = -np.einsum("dij,dj->di", redrawn, mixes)
        least = np.minimum(losses.mean(axis=0), -edges @ mix) + special.ndtri(USUAL / 2 / count) * losses.std(axis=0)
        unpicked = (mixes.max(axis=0) < NIL) & (least > 0)
    ends = np.round([mix, np.minimum(lows, mix), np.maximum(highs, mix)], 6) + 0.0
    costs = np.round(np.maximum(-edges @ mix, 0), 8) + 0.0
    return Mix(
        tuple(Estimate(*one) for one in ends.T.tolist()),
        tuple(costs.tolist()),
        tuple(np.flatnonzero(unpicked).tolist()),
    )


def cycles(margins: Float64s, most: int) -> list[tuple[int, ...]]:
    """Return the clearest cycles of three, or else one of the shortest. A row beats the columns where it is above 0."""
    from scipy.sparse.csgraph import shortest_path

    weakest = np.minimum(np.minimum(margins[:, :, None], margins[None, :, :]), margins.T[:, None, :])
    threes = [tuple(one) for one in np.argwhere(weakest > 0).tolist() if one[0] == min(one)]
    if threes:
        return sorted(threes, key=lambda one: -round(float(weakest[one]), 9))[:most]
    steps, before = shortest_path(np.ascontiguousarray(margins > 0, float), unweighted=True, return_predecessors=True)
    around = np.where(margins.T > 0, steps, np.inf)
    if not np.isfinite(around).any():
        return []
    start, end = divmod(int(around.argmin()), len(around))
    path = [end]
    while path[0] != start:
        path.insert(0, int(before[start, path[0]]))
    return [tuple(path)]


def _equilibrium(edges: Float64s, aim: Float64s | None = None) -> Float64s:
    """Return a mix against which no choice gains, and of those the least along `aim`."""
    from scipy.optimize import linprog

    count, scaled = len(edges), np.round(edges, 10) / max(float(np.abs(edges).max()), NIL)
    aim = np.zeros(count) if aim is None else aim
    found = linprog(aim, scaled, np.full(count, SLACK), np.ones((1, count)), [1.0], options={"presolve": False})
    return np.maximum(found.x, 0)
