"""Solves the linear equations of a Markov chain by Gauss-Seidel sweeps, one strongly connected component at a time.

A component that converges too slowly goes to `sparse_solver`. Nothing relies on convergence: the error bounds come from
the residuals.
"""

import itertools

import numpy as np

from fairgame.arrays import Bools, Float64s, Int32s
from fairgame.engine.kernels import ShortLoopKernel
from fairgame.engine.runtime.primitives import prefetch
from fairgame.exact.aitken import Deltas, empty_deltas, extrapolate_values, extrapolation_factor
from fairgame.exact.graph import START, Edges
from fairgame.exact.scc import PREFETCH_DISTANCE, Components, prefetch_ahead
from fairgame.exact.sparse_solver import component_solver

EPSILON = 2.0**-52  # the relative spacing of floats
MAX_SWEEPS = 200  # of one component, before the sparse solver takes over
MAX_RARE_SWEEPS = 64  # up to here, sweeps continue for the digits of nodes that are too rare to affect the error bound
BATCH_NODES = 50_000  # in a kernel, between checks of Ctrl-C


def solve_values(
    edges: Edges, sccs: Components, rewards: Float64s, values: Float64s, followed: Bools, tolerance: float = EPSILON
) -> float:
    """Solve in place for `value = reward + the expected value of the next node`, and return the largest residual.

    Edges whose labels are not `followed` lead to a value of 0. The values in closed components are taken as given.
    Sweeps stop at a relative change of `tolerance`. The residual includes an allowance for rounding.
    """
    deltas = empty_deltas(sccs)
    for scc, end in batches(sccs):
        while (scc := _sweep_backward(edges, sccs, rewards, values, followed, deltas, tolerance, scc, end)) < end:
            nodes = sccs.order[sccs.first[scc] : sccs.first[scc + 1]]
            solve = component_solver(edges, sccs, nodes, followed, transposed=False)
            for _ in range(2):  # the second pass is iterative refinement
                residuals = np.empty(len(nodes))
                _residuals(edges, nodes, rewards, values, followed, residuals)
                values[nodes] += solve(residuals)
            scc += 1
    open_nodes = np.flatnonzero(~sccs.closed_nodes).astype(np.int32)
    return _residuals(edges, open_nodes, rewards, values, followed, np.empty(len(open_nodes)))


def solve_visits(edges: Edges, sccs: Components) -> tuple[Float64s, float]:
    """Return the expected visits to each node, and a bound on the probability that they fail to account for.

    For a node in a closed component, only entries from outside it count. The bound includes an allowance for rounding.
    """
    visits = np.zeros(len(sccs.order))
    mass = np.zeros(len(sccs.order))
    mass[START] = 1.0
    followed = np.ones(len(edges.chance), bool)
    deltas = empty_deltas(sccs)
    for start, end in reversed(batches(sccs)):
        scc = end - 1
        while (scc := _sweep_forward(edges, sccs, mass, visits, deltas, scc, start)) >= start:
            nodes = sccs.order[sccs.first[scc] : sccs.first[scc + 1]]
            solve = component_solver(edges, sccs, nodes, followed, transposed=True)
            for _ in range(2):  # the second pass is iterative refinement
                _apply_visits(edges, nodes, solve(mass[nodes]), mass, visits)
            scc -= 1
    mass[:] = 0.0
    return np.maximum(visits, 0, out=visits), _mass_imbalance(edges, sccs, visits, mass)


@ShortLoopKernel
def edge_means(edges: Edges, by_label: Float64s, by_target: Float64s, out: Float64s) -> None:
    """Set `out` to each node's expectation, over its edges, of `by_label[label] * by_target[target]`."""
    for node in range(len(out)):
        total = 0.0
        for edge in range(edges.first[node], edges.first[node + 1]):
            label = edges.label[edge]
            total += edges.chance[label] * by_label[label] * by_target[edges.target[edge]]
        out[node] = total


@ShortLoopKernel
def sum_visits_by_label(edges: Edges, visits: Float64s, out: Float64s, compensation: Float64s) -> None:
    """Add to `out`, for each label, the visits to the source of each of its edges. It uses Kahan summation."""
    for node in range(len(visits)):
        for edge in range(edges.first[node], edges.first[node + 1]):
            label = edges.label[edge]
            term = visits[node] - compensation[label]
            total = out[label] + term
            out[label], compensation[label] = total, (total - out[label]) - term


def batches(sccs: Components) -> list[tuple[int, int]]:
    """Split the components into ranges of about `BATCH_NODES` nodes, which a kernel finishes quickly."""
    ends = np.searchsorted(sccs.first, np.arange(0, len(sccs.order), BATCH_NODES))
    return list(itertools.pairwise(sorted({*ends.tolist(), len(sccs.closed)})))


@ShortLoopKernel
def _sweep_backward(
    edges: Edges,
    sccs: Components,
    rewards: Float64s,
    values: Float64s,
    followed: Bools,
    deltas: Deltas,
    tolerance: float,
    first: int,
    last: int,
) -> int:
    """Solve the components from `first` up to `last`. Return the first that does not converge, or `last`."""
    for scc in range(first, last):
        start = sccs.first[scc]
        end = sccs.first[scc + 1]
        sweeps = 0
        extrapolated_at = 0
        changed = not sccs.closed[scc]
        while changed:
            changed = False
            sweeps += 1
            if sweeps > MAX_SWEEPS:
                return scc
            for index in range(start, end):
                node = sccs.order[index]
                if sweeps == 1:
                    prefetch_ahead(edges, sccs, values, index, 1)
                    prefetch(rewards, sccs.order[min(index + PREFETCH_DISTANCE, len(rewards) - 1)])
                total = rewards[node]
                leaving = 0.0
                magnitude = abs(rewards[node])
                for edge in range(edges.first[node], edges.first[node + 1]):
                    label, target = edges.label[edge], edges.target[edge]
                    if target != node or not followed[label]:
                        term = edges.chance[label] * values[target] if followed[label] else 0.0
                        total += term
                        leaving += edges.chance[label]
                        magnitude += abs(term)
                value = total / leaving
                deltas.last[index - start] = delta = value - values[node]
                changed |= end - start > 1 and abs(delta) * leaving > 2 * tolerance * magnitude
                values[node] = value
            if changed and extrapolate_values(sccs, scc, values, deltas, sweeps - extrapolated_at):
                extrapolated_at = sweeps
    return last


@ShortLoopKernel
def _residuals(
    edges: Edges, nodes: Int32s, rewards: Float64s, values: Float64s, followed: Bools, out: Float64s
) -> float:
    """Set `out` to the residual of each node's equation, and return the largest, with an allowance for rounding.

    It sums differences of values, so that probabilities which add up to slightly under 1 leak nothing.
    """
    worst = 0.0
    for index in range(len(nodes)):
        node = nodes[index]
        total = rewards[node]
        magnitude = abs(rewards[node])
        for edge in range(edges.first[node], edges.first[node + 1]):
            label = edges.label[edge]
            term = edges.chance[label] * ((values[edges.target[edge]] if followed[label] else 0.0) - values[node])
            total += term
            magnitude += abs(term)
        out[index] = total
        worst = max(worst, abs(total) + 8 * EPSILON * magnitude)
    return worst


@ShortLoopKernel
def _sweep_forward(
    edges: Edges, sccs: Components, mass: Float64s, visits: Float64s, deltas: Deltas, first: int, last: int
) -> int:
    """Push mass through the components from `first` down to `last`, adding to `visits`.

    Return the first component that does not empty, or `last - 1`.
    """
    for scc in range(first, last - 1, -1):
        start = sccs.first[scc]
        end = sccs.first[scc + 1]
        entered = 0.0
        extrapolated_at = 0
        for sweeps in range(1, MAX_SWEEPS + 1):
            moved = 0.0
            imprecise = False
            for index in range(end - 1, start - 1, -1):
                node = sccs.order[index]
                if sweeps == 1:
                    prefetch_ahead(edges, sccs, mass, index, -1)
                    prefetch(visits, sccs.order[max(index - PREFETCH_DISTANCE, 0)])
                node_mass = mass[node]
                mass[node] = 0.0
                deltas.last[index - start] = node_mass
                moved += abs(node_mass)
                if sccs.closed[scc]:
                    visits[node] += node_mass
                elif node_mass:
                    visits[node] += _push(edges, node, node_mass, mass)
                    imprecise |= abs(node_mass) > 64 * EPSILON * abs(visits[node])
            entered = max(entered, moved)
            if end - start == 1 or (moved <= entered * EPSILON and not (imprecise and sweeps < MAX_RARE_SWEEPS)):
                break
            if sweeps == MAX_SWEEPS:
                return scc
            if factor := extrapolation_factor(deltas, end - start, sweeps - extrapolated_at):
                extrapolated_at = sweeps
                for index in range(end - 1, start - 1, -1):
                    node = sccs.order[index]
                    advance = factor * deltas.last[index - start]
                    mass[node] -= advance
                    visits[node] += _push(edges, node, advance, mass)
    return last - 1


def _push(edges: Edges, node: int, amount: float, mass: Float64s) -> float:
    """Pass an amount of mass from a node to its successors. Return the visits that this makes, self-loops included."""
    leaving = 0.0
    for edge in range(edges.first[node], edges.first[node + 1]):
        leaving += edges.chance[edges.label[edge]] if edges.target[edge] != node else 0.0
    visits = amount / leaving
    for edge in range(edges.first[node], edges.first[node + 1]):
        if edges.target[edge] != node:
            mass[edges.target[edge]] += visits * edges.chance[edges.label[edge]]
    return visits


def _send(edges: Edges, node: int, visits: float, mass: Float64s) -> float:
    """Move the mass that so many visits carry from a node to its successors, and return it."""
    sent = 0.0
    for edge in range(edges.first[node], edges.first[node + 1]):
        if edges.target[edge] != node:
            mass[edges.target[edge]] += visits * edges.chance[edges.label[edge]]
            sent += visits * edges.chance[edges.label[edge]]
    mass[node] -= sent
    return sent


@ShortLoopKernel
def _apply_visits(edges: Edges, nodes: Int32s, extra: Float64s, mass: Float64s, visits: Float64s) -> None:
    """Add the `extra` visits that the sparse solver found for some nodes, and move the mass that they carry."""
    for index in range(len(nodes)):
        visits[nodes[index]] += extra[index]
        _send(edges, nodes[index], extra[index], mass)


@ShortLoopKernel
def _mass_imbalance(edges: Edges, sccs: Components, visits: Float64s, mass: Float64s) -> float:
    """Return the summed gap between inflow and outflow at all nodes, with an allowance for rounding."""
    mass[START] = 1.0
    sent = 0.0
    imbalance = 0.0
    for node in range(len(visits)):
        if sccs.closed[sccs.of_node[node]]:
            mass[node] -= visits[node]
        else:
            sent += _send(edges, node, visits[node], mass)
    for node in range(len(visits)):
        imbalance += abs(mass[node])
    return imbalance + 4 * EPSILON * sent
