import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from fairgame.exact import linear
from fairgame.exact.graph import START, Edges
from fairgame.exact.scc import components


def edges_of(moves):
    """Each edge has a label of its own. Node 0 is the end, and node 1 the start."""
    rows, targets = np.nonzero(moves)
    first = np.searchsorted(rows, np.arange(len(moves) + 1))
    return Edges(*(one.astype(np.int32) for one in (first, targets, np.arange(len(rows)))), moves[rows, targets])


def steps_and_visits(moves):
    edges, steps = edges_of(moves), np.zeros(len(moves))
    parts = components(edges)
    residual = linear.backward(edges, parts, np.ones(len(moves)), steps, np.ones(len(edges.chance), bool))
    visits, doubt = linear.forward(edges, parts)
    assert max(residual, doubt) < 1e-11
    return steps[START:], visits[START:]


@settings(max_examples=60)
@given(st.integers(0, 2**32), st.integers(3, 40), st.sampled_from([0.02, 0.1, 0.5]), st.sampled_from([0.01, 0.3]))
def test_sweeps_match_the_inverse_of_the_matrix(seed, size, density, ending):
    rng = np.random.default_rng(seed)
    moves = rng.random((size, size)) * (rng.random((size, size)) < density) + np.eye(size, k=1)
    moves[:, 0], moves[:, START] = ending, rng.random(size)
    moves /= moves.sum(axis=1, keepdims=True)
    moves[0] = 0
    passes = np.linalg.inv(np.eye(size - 1) - moves[1:, 1:])
    steps, visits = steps_and_visits(moves)
    assert steps == pytest.approx(passes.sum(axis=1), rel=1e-10)
    assert visits == pytest.approx(passes[0], abs=1e-10)


def test_cycles_through_one_node_settle_in_a_few_sweeps(monkeypatch):
    monkeypatch.setattr(linear, "_solver", None)  # plain sweeps would need 3,600, and give way to it after 200
    moves = np.eye(6, k=1)
    moves[0], moves[5, :2] = 0, (0.01, 0.99)
    steps, visits = steps_and_visits(moves)
    assert steps == pytest.approx([500, 499, 498, 497, 496], rel=1e-12)
    assert visits == pytest.approx([100] * 5, rel=1e-12)


def test_a_rare_cycle_beside_a_common_one_keeps_its_digits():
    moves = np.zeros((5, 5))
    moves[1, 2], moves[2, [0, 1, 3]], moves[3, 4], moves[4, [1, 3]] = 1, (0.75, 0.25, 3e-30), 1, (0.5, 0.5)
    assert steps_and_visits(moves)[1] == pytest.approx([4 / 3, 4 / 3, 8e-30, 8e-30], rel=1e-9, abs=0)
