"""Solves the equations of one strongly connected component with SciPy, where Gauss-Seidel sweeps are too slow."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any

import numpy as np

from fairgame.arrays import Bools, Float64s, Int32s
from fairgame.concurrency import exclusively
from fairgame.errors import BeyondSolver
from fairgame.exact.graph import Edges, concat_ranges
from fairgame.exact.scc import Components

MAX_DIRECT_NODES = 3000  # a larger component tries BiCGSTAB before an LU factorisation
MAX_LU_NODES = 300_000  # a larger one is never factorised


def component_solver(
    edges: Edges, sccs: Components, nodes: Int32s, followed: Bools, transposed: bool
) -> Callable[[Float64s], Float64s]:
    """Return a function that solves `(I - P) x = b`, or its transpose, for the nodes of one component.

    `P` has the probabilities of the followed edges among them. The function raises `BeyondSolver` if it fails.
    """
    with exclusively("import"):
        from scipy.sparse import linalg

    matrix = _system_matrix(edges, sccs, nodes, followed)
    matrix = (matrix.T if transposed else matrix).tocsc()
    lu: Any = None

    def solve(right_side: Float64s) -> Float64s:
        nonlocal lu
        if len(nodes) > MAX_DIRECT_NODES and lu is None:
            scale = np.abs(right_side).max() or 1.0
            answer, failed = linalg.bicgstab(matrix, right_side / scale, rtol=1e-10, maxiter=2000)
            if not failed:
                return answer * scale
        if len(nodes) <= MAX_LU_NODES:
            with suppress(RuntimeError, MemoryError):
                if lu is None:
                    lu = linalg.splu(matrix)
                return lu.solve(right_side)
        raise BeyondSolver(f"Play circles among {len(nodes):,} states for too long to be solved exactly. Simulate it.")

    return solve


def _system_matrix(edges: Edges, sccs: Components, nodes: Int32s, followed: Bools) -> Any:
    """Return `I - P`. The diagonal is summed from the edges that leave each node, which avoids cancellation."""
    from scipy import sparse

    size = len(nodes)
    chosen, counts = concat_ranges(edges.first, nodes)
    rows = np.repeat(np.arange(size), counts)
    target, label = edges.target[chosen], edges.label[chosen]
    leaves = (target != nodes[rows]) | ~followed[label]
    inside = leaves & followed[label] & (sccs.of_node[target] == sccs.of_node[nodes[0]])
    by_number = np.argsort(nodes)
    columns = by_number[np.searchsorted(nodes, target[inside], sorter=by_number)]
    off_diagonal = sparse.csr_array((edges.chance[label[inside]], (rows[inside], columns)), (size, size))
    return sparse.diags_array(np.bincount(rows, np.where(leaves, edges.chance[label], 0.0), size)) - off_diagonal
