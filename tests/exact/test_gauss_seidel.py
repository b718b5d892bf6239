"""The iterative solver, against matrix inverses and closed forms."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from fairgame.exact import gauss_seidel
from fairgame.exact.graph import START, Edges
from fairgame.exact.scc import LARGE_COMPONENT, find_components, in_sweep_order


def edges_of(transitions):
    """Each edge has a label of its own. Node 0 is the end, and node 1 the start."""
    rows, targets = np.nonzero(transitions)
    first = np.searchsorted(rows, np.arange(len(transitions) + 1))
    return Edges(*(one.astype(np.int32) for one in (first, targets, np.arange(len(rows)))), transitions[rows, targets])


def steps_and_visits(transitions):
    edges, steps = edges_of(transitions), np.zeros(len(transitions))
    sccs = find_components(edges)
    residual = gauss_seidel.solve_values(
        edges, sccs, np.ones(len(transitions)), steps, np.ones(len(edges.chance), bool)
    )
    visits, mass_error = gauss_seidel.solve_visits(edges, sccs)
    assert max(residual, mass_error) < 1e-11
    return steps[START:], visits[START:]


@settings(max_examples=60)
@given(st.integers(0, 2**32), st.integers(3, 40), st.sampled_from([0.02, 0.1, 0.5]), st.sampled_from([0.01, 0.3]))
def test_sweeps_match_the_inverse_of_the_matrix(seed, size, density, ending):
    rng = np.random.default_rng(seed)
    transitions = rng.random((size, size)) * (rng.random((size, size)) < density) + np.eye(size, k=1)
    transitions[:, 0], transitions[:, START] = ending, rng.random(size)
    transitions /= transitions.sum(axis=1, keepdims=True)
    transitions[0] = 0
    fundamental = np.linalg.inv(np.eye(size - 1) - transitions[1:, 1:])
    steps, visits = steps_and_visits(transitions)
    assert steps == pytest.approx(fundamental.sum(axis=1), rel=1e-10)
    assert visits == pytest.approx(fundamental[0], abs=1e-10)


def test_a_large_component_in_sweep_order_matches_the_inverse():
    size, rng = LARGE_COMPONENT + 100, np.random.default_rng(0)
    transitions = np.eye(size, k=1)
    transitions[np.arange(size), rng.integers(START, size, size)] += 1
    transitions[:, 0], transitions[-1, START] = 0.2, 1
    transitions /= transitions.sum(axis=1, keepdims=True)
    transitions[0] = 0
    edges = edges_of(transitions)
    sccs = in_sweep_order(find_components(edges))
    assert sccs.order.tolist() == [0, *range(size - 1, 0, -1)]
    visits = np.linalg.solve(np.eye(size - 1) - transitions[1:, 1:].T, np.arange(size - 1) == 0)
    assert gauss_seidel.solve_visits(edges, sccs)[0][START:] == pytest.approx(visits, abs=1e-12)


def test_cycles_through_one_node_settle_in_a_few_sweeps(monkeypatch):
    monkeypatch.setattr(
        gauss_seidel, "component_solver", None
    )  # plain sweeps would need 3,600, and give way to it after 200
    transitions = np.eye(6, k=1)
    transitions[0], transitions[5, :2] = 0, (0.01, 0.99)
    steps, visits = steps_and_visits(transitions)
    assert steps == pytest.approx([500, 499, 498, 497, 496], rel=1e-12)
    assert visits == pytest.approx([100] * 5, rel=1e-12)


def test_a_rare_cycle_beside_a_common_one_keeps_its_digits():
    transitions = np.zeros((5, 5))
    transitions[1, 2], transitions[2, [0, 1, 3]], transitions[3, 4], transitions[4, [1, 3]] = (
        1,
        (0.75, 0.25, 3e-30),
        1,
        (0.5, 0.5),
    )
    assert steps_and_visits(transitions)[1] == pytest.approx([4 / 3, 4 / 3, 8e-30, 8e-30], rel=1e-9, abs=0)
