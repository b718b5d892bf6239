"""The Nash equilibrium of a symmetric zero-sum matrix game, and the cycles in which choice beats which."""

from typing import NamedTuple

import numpy as np
from scipy import special

from fairgame.arrays import Float64s
from fairgame.concurrency import exclusively
from fairgame.errors import BeyondSolver
from fairgame.stats.intervals import DEFAULT_ALPHA, Estimate

BOOTSTRAP_DRAWS = 120
NEGLIGIBLE = 1e-6  # a probability or a payoff below this counts as 0
LP_TOLERANCE = 1e-10  # how much a choice may gain against an equilibrium, to allow for rounding


class MixedStrategy(NamedTuple):
    """A mixed strategy in equilibrium.

    `shares` are the probabilities of the choices, `costs` what each loses against the mix, and `unpicked` the indices
    of the choices that are known to be in no equilibrium.
    """

    shares: tuple[Estimate, ...]
    costs: tuple[float, ...]
    unpicked: tuple[int, ...]


def nash_equilibrium(payoffs: Float64s, errors: Float64s | None = None) -> MixedStrategy:
    """Return the equilibrium of an antisymmetric matrix of what each row gains against each column.

    Given the payoffs' standard `errors`, the intervals come from a parametric bootstrap. Without them the payoffs are
    exact, and the intervals span all equilibria.
    """
    count = len(payoffs)
    if errors is None:
        mixes = np.array([_equilibrium(payoffs, objective) for objective in np.vstack([np.eye(count), -np.eye(count)])])
        mix, lows, highs = mixes.mean(axis=0), mixes.min(axis=0), mixes.max(axis=0)
        unpicked = highs < NEGLIGIBLE
    else:
        noise = np.triu(np.random.default_rng(0).standard_normal((BOOTSTRAP_DRAWS, count, count)) * errors, 1)
        resampled = payoffs + noise - noise.transpose(0, 2, 1)
        mix = _equilibrium(payoffs)
        mixes = np.array([_equilibrium(item) for item in resampled])
        lows, highs = np.quantile(mixes, [DEFAULT_ALPHA / 2, 1 - DEFAULT_ALPHA / 2], axis=0)
        losses = -np.einsum("dij,dj->di", resampled, mixes)
        min_losses = np.minimum(losses.mean(axis=0), -payoffs @ mix) + special.ndtri(
            DEFAULT_ALPHA / 2 / count
        ) * losses.std(axis=0)
        unpicked = (mixes.max(axis=0) < NEGLIGIBLE) & (min_losses > 0)
    # Adding 0.0 turns -0.0 into 0.0.
    estimates = np.round([mix, np.minimum(lows, mix), np.maximum(highs, mix)], 6) + 0.0
    costs = np.round(np.maximum(-payoffs @ mix, 0), 8) + 0.0
    return MixedStrategy(
        shares=tuple(Estimate(*item) for item in estimates.T.tolist()),
        costs=tuple(costs.tolist()),
        unpicked=tuple(np.flatnonzero(unpicked).tolist()),
    )


def find_cycles(margins: Float64s, limit: int) -> list[tuple[int, ...]]:
    """Return up to `limit` cycles of three, by their weakest margin; or if there are none, one shortest cycle.

    A row beats the columns in which its margin is positive.
    """
    with exclusively("import"):
        from scipy.sparse.csgraph import shortest_path

    weakest = np.minimum(np.minimum(margins[:, :, None], margins[None, :, :]), margins.T[:, None, :])
    triangles = [tuple(cycle) for cycle in np.argwhere(weakest > 0).tolist() if cycle[0] == min(cycle)]
    if triangles:
        return sorted(triangles, key=lambda cycle: -round(float(weakest[cycle]), 9))[:limit]
    distances, predecessors = shortest_path(
        np.ascontiguousarray(margins > 0, float), unweighted=True, return_predecessors=True
    )
    cycle_lengths = np.where(margins.T > 0, distances, np.inf)
    if not np.isfinite(cycle_lengths).any():
        return []
    start, end = divmod(int(cycle_lengths.argmin()), len(cycle_lengths))
    path = [end]
    while path[0] != start:
        path.insert(0, int(predecessors[start, path[0]]))
    return [tuple(path)]


def _equilibrium(payoffs: Float64s, objective: Float64s | None = None) -> Float64s:
    """Return a mix against which no choice gains, by linear programming. Of several, it minimises `objective`."""
    with exclusively("import"):
        from scipy.optimize import linprog

    count = len(payoffs)
    scaled = np.round(payoffs, 10) / max(float(np.abs(payoffs).max()), NEGLIGIBLE)
    objective = np.zeros(count) if objective is None else objective
    result = linprog(
        objective,
        A_ub=scaled,
        b_ub=np.full(count, LP_TOLERANCE),
        A_eq=np.ones((1, count)),
        b_eq=[1.0],
        options={"presolve": False},
    )
    if not result.success:
        raise BeyondSolver(
            f"No equilibrium was found among {count} choices, because the linear program failed: {result.message}"
        )
    return np.maximum(result.x, 0)
