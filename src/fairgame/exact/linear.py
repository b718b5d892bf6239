"""Solves a Markov chain's equations, one component at a time.

Gauss and Seidel's sweeps settle most components, and SciPy the slow ones. Nothing rests on their having settled: the
error bounds come from the residuals.
"""

import itertools
from collections.abc import Callable
from typing import Any

import numpy as np

from fairgame.arrays import Bools, Float64s, Int32s
from fairgame.engine.kernels import Kernel
from fairgame.engine.runtime.primitives import prefetch
from fairgame.errors import BeyondSolver
from fairgame.exact.aitken import Moves, leap, leap_values, room_for_moves
from fairgame.exact.graph import START, Edges, spans
from fairgame.exact.scc import AHEAD, Components, look_ahead

ROUNDING = 2.0**-52
SWEEPS = 200
RARE_SWEEPS = 64  # up to here, sweeps go on for nodes that are too rare to matter to the error
BATCH_NODES = 50_000  # between two looks at Ctrl-C
ALWAYS_FACTORED, MOST_FACTORED = 3000, 300_000


def backward(
    edges: Edges, parts: Components, gains: Float64s, values: Float64s, followed: Bools, near: float = ROUNDING
) -> float:
    """Solve `value = gain + the mean value of the targets of followed edges`, given those in closed components.

    Sweeps stop when values move by this `near` a part. Return the largest residual, with an allowance for rounding.
    """
    moves = room_for_moves(parts)
    for part, last in batches(parts):
        while (part := _sweep_back(edges, parts, gains, values, followed, moves, near, part, last)) < last:
            nodes = parts.order[parts.first[part] : parts.first[part + 1]]
            solver = _solver(edges, parts, nodes, followed, transposed=False)
            for _ in range(2):
                left = np.empty(len(nodes))
                _residuals(edges, nodes, gains, values, followed, left)
                values[nodes] += solver(left)
            part += 1
    open_nodes = np.flatnonzero(~parts.closed_nodes).astype(np.int32)
    return _residuals(edges, open_nodes, gains, values, followed, np.empty(len(open_nodes)))


def forward(edges: Edges, parts: Components) -> tuple[Float64s, float]:
    """Return the mean number of visits to each node, or of entries if it is in a closed component.

    With them comes the chance that they leave unaccounted for, with an allowance for rounding.
    """
    visits, mass = np.zeros(len(parts.order)), np.zeros(len(parts.order))
    mass[START] = 1.0
    followed, moves = np.ones(len(edges.chance), bool), room_for_moves(parts)
    for last, end in reversed(batches(parts)):
        part = end - 1
        while (part := _sweep_forth(edges, parts, mass, visits, moves, part, last)) >= last:
            nodes = parts.order[parts.first[part] : parts.first[part + 1]]
            solver = _solver(edges, parts, nodes, followed, transposed=True)
            for _ in range(2):
                _pass_on(edges, nodes, solver(mass[nodes]), mass, visits)
            part -= 1
    mass[:] = 0.0
    return np.maximum(visits, 0, out=visits), _unaccounted(edges, parts, visits, mass)


@Kernel
def means(edges: Edges, by_label: Float64s, by_target: Float64s, out: Float64s) -> None:
    """Set each node's mean, over its edges, of a number for the label times a number for the target."""
    for node in range(len(out)):
        total = 0.0
        for edge in range(edges.first[node], edges.first[node + 1]):
            label = edges.label[edge]
            total += edges.chance[label] * by_label[label] * by_target[edges.target[edge]]
        out[node] = total


@Kernel
def flows(edges: Edges, visits: Float64s, out: Float64s, lost: Float64s) -> None:
    """Add up how often each label's edges are left from, with Kahan's compensation."""
    for node in range(len(visits)):
        for edge in range(edges.first[node], edges.first[node + 1]):
            label = edges.label[edge]
            more = visits[node] - lost[label]
            total = out[label] + more
            out[label], lost[label] = total, (total - out[label]) - more


def batches(parts: Components) -> list[tuple[int, int]]:
    """Split the components into runs that a kernel gets through quickly."""
    ends = np.searchsorted(parts.first, np.arange(0, len(parts.order), BATCH_NODES))
    return list(itertools.pairwise(sorted({*ends.tolist(), len(parts.closed)})))


@Kernel
def _sweep_back(
    edges: Edges,
    parts: Components,
    gains: Float64s,
    values: Float64s,
    followed: Bools,
    moves: Moves,
    near: float,
    first: int,
    last: int,
) -> int:
    """Return the first component that does not settle, or `last`."""
    for part in range(first, last):
        start, end, sweeps, leapt = parts.first[part], parts.first[part + 1], 0, 0
        moving = not parts.closed[part]
        while moving:
            moving, sweeps = False, sweeps + 1
            if sweeps > SWEEPS:
                return part
            for place in range(start, end):
                node = parts.order[place]
                if sweeps == 1:
                    look_ahead(edges, parts, values, place, 1)
                    prefetch(gains, parts.order[min(place + AHEAD, len(gains) - 1)])
                total, leaving, size = gains[node], 0.0, abs(gains[node])
                for edge in range(edges.first[node], edges.first[node + 1]):
                    label, target = edges.label[edge], edges.target[edge]
                    if target != node or not followed[label]:
                        more = edges.chance[label] * values[target] if followed[label] else 0.0
                        total, leaving, size = total + more, leaving + edges.chance[label], size + abs(more)
                value = total / leaving
                moves.last[place - start] = move = value - values[node]
                moving |= end - start > 1 and abs(move) * leaving > 2 * near * size
                values[node] = value
            if moving and leap_values(parts, part, values, moves, sweeps - leapt):
                leapt = sweeps
    return last


@Kernel
def _residuals(edges: Edges, nodes: Int32s, gains: Float64s, values: Float64s, followed: Bools, out: Float64s) -> float:
    """Differences of values are summed, so that chances which add up to a hair under 1 leak nothing."""
    worst = 0.0
    for place in range(len(nodes)):
        node = nodes[place]
        total, size = gains[node], abs(gains[node])
        for edge in range(edges.first[node], edges.first[node + 1]):
            label = edges.label[edge]
            more = edges.chance[label] * ((values[edges.target[edge]] if followed[label] else 0.0) - values[node])
            total, size = total + more, size + abs(more)
        out[place] = total
        worst = max(worst, abs(total) + 8 * ROUNDING * size)
    return worst


@Kernel
def _sweep_forth(
    edges: Edges, parts: Components, mass: Float64s, visits: Float64s, moves: Moves, first: int, last: int
) -> int:
    """Push the mass on from component `first` down to `last`. Return the first that does not empty, or `last - 1`."""
    for part in range(first, last - 1, -1):
        start, end, entered, leapt = parts.first[part], parts.first[part + 1], 0.0, 0
        for sweeps in range(1, SWEEPS + 1):
            moved, rough = 0.0, False
            for place in range(end - 1, start - 1, -1):
                node = parts.order[place]
                if sweeps == 1:
                    look_ahead(edges, parts, mass, place, -1)
                    prefetch(visits, parts.order[max(place - AHEAD, 0)])
                here, mass[node] = mass[node], 0.0
                moves.last[place - start], moved = here, moved + abs(here)
                if parts.closed[part]:
                    visits[node] += here
                elif here:
                    visits[node] += _push(edges, node, here, mass)
                    rough |= abs(here) > 64 * ROUNDING * abs(visits[node])
            entered = max(entered, moved)
            if end - start == 1 or (moved <= entered * ROUNDING and not (rough and sweeps < RARE_SWEEPS)):
                break
            if sweeps == SWEEPS:
                return part
            if times := leap(moves, end - start, sweeps - leapt):
                leapt = sweeps
                for place in range(end - 1, start - 1, -1):
                    node, lent = parts.order[place], times * moves.last[place - start]
                    mass[node] -= lent
                    visits[node] += _push(edges, node, lent, mass)
    return last - 1


def _push(edges: Edges, node: int, here: float, mass: Float64s) -> float:
    leaving = 0.0
    for edge in range(edges.first[node], edges.first[node + 1]):
        leaving += edges.chance[edges.label[edge]] if edges.target[edge] != node else 0.0
    times = here / leaving
    for edge in range(edges.first[node], edges.first[node + 1]):
        if edges.target[edge] != node:
            mass[edges.target[edge]] += times * edges.chance[edges.label[edge]]
    return times


def _send(edges: Edges, node: int, times: float, mass: Float64s) -> float:
    sent = 0.0
    for edge in range(edges.first[node], edges.first[node + 1]):
        if edges.target[edge] != node:
            mass[edges.target[edge]] += times * edges.chance[edges.label[edge]]
            sent += times * edges.chance[edges.label[edge]]
    mass[node] -= sent
    return sent


@Kernel
def _pass_on(edges: Edges, nodes: Int32s, times: Float64s, mass: Float64s, visits: Float64s) -> None:
    for place in range(len(nodes)):
        visits[nodes[place]] += times[place]
        _send(edges, nodes[place], times[place], mass)


@Kernel
def _unaccounted(edges: Edges, parts: Components, visits: Float64s, mass: Float64s) -> float:
    mass[START], sent, left = 1.0, 0.0, 0.0
    for node in range(len(visits)):
        if parts.closed[parts.of_node[node]]:
            mass[node] -= visits[node]
        else:
            sent += _send(edges, node, visits[node], mass)
    for node in range(len(visits)):
        left += abs(mass[node])
    return left + 4 * ROUNDING * sent


def _solver(
    edges: Edges, parts: Components, nodes: Int32s, followed: Bools, transposed: bool
) -> Callable[[Float64s], Float64s]:
    from scipy.sparse import linalg

    matrix = _matrix(edges, parts, nodes, followed)
    matrix = (matrix.T if transposed else matrix).tocsc()
    factors: list[Any] = []

    def solved(right: Float64s) -> Float64s:
        if len(nodes) > ALWAYS_FACTORED and not factors:
            scale = np.abs(right).max() or 1.0
            answer, failed = linalg.bicgstab(matrix, right / scale, rtol=1e-10, maxiter=2000)
            if not failed:
                return answer * scale
        try:
            if len(nodes) <= MOST_FACTORED:
                factors[:] = factors or [linalg.splu(matrix)]
                return factors[0].solve(right)
        except (RuntimeError, MemoryError):
            pass
        raise BeyondSolver(f"Play circles among {len(nodes):,} states for too long to be solved exactly. Simulate it.")

    return solved


def _matrix(edges: Edges, parts: Components, nodes: Int32s, followed: Bools) -> Any:
    from scipy import sparse

    size, (chosen, counts) = len(nodes), spans(edges.first, nodes)
    rows = np.repeat(np.arange(size), counts)
    target, label = edges.target[chosen], edges.label[chosen]
    leaves = (target != nodes[rows]) | ~followed[label]
    inside = leaves & followed[label] & (parts.of_node[target] == parts.of_node[nodes[0]])
    by_number = np.argsort(nodes)
    columns = by_number[np.searchsorted(nodes, target[inside], sorter=by_number)]
    between = sparse.csr_array((edges.chance[label[inside]], (rows[inside], columns)), (size, size))
    return sparse.diags_array(np.bincount(rows, edges.chance[label] * leaves, size)) - between
