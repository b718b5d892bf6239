"""The network, its gradient and the optimiser, against plain NumPy and finite differences."""

import math

import numpy as np
import pytest

import kit
from fairgame.engine.runtime.rows import WIDTH
from fairgame.learning import gradients, optimiser
from fairgame.learning.games import prepare_games, seat_choosers
from fairgame.learning.gradients import Choice, Learner, choose_and_record, empty_tape, play_batch
from fairgame.learning.problem import problem_of
from fairgame.players.network.forward import exponential
from fairgame.players.network.observation import HIDDEN_BIAS, HIDDEN_ROWS, VALUE_ROWS
from fairgame.players.network.policy import aligned_rows

SCALE, ENTROPY = 1.3, 0.2


@pytest.fixture(scope="module")
def problem():
    return problem_of(kit.match(kit.RULE_FILES / "stall.py"))


@pytest.fixture(scope="module")
def learner(problem):
    """A network of random weights that has played one batch."""
    rows = problem.design.basis.shape[0]
    table = aligned_rows(rows)
    table[1:] = np.random.default_rng(0).normal(0, 0.15, (rows - 1, WIDTH))
    games = prepare_games(problem.match, problem.max_turns)
    tape = empty_tape(problem.design.encoding, problem.match.seats, games.frame.max_options)
    found = Learner(problem.design.encoding, table, tape, aligned_rows(rows), np.zeros(rows, np.uint8))
    choosers = seat_choosers(games, [(choose_and_record, found)])
    assert play_batch(games, found, problem.reward, choosers.address, 1, 0, 40, SCALE, ENTROPY, 0.5) == -1
    return found


def forward(learner, table, index):
    """Return the log chances and the values of one recorded choice."""
    tape, each = learner.tape, 1 + learner.encoding.link_rows.shape[1]
    (first_row, first_option), (end_row, end_option) = tape.choices[index : index + 2, :2]
    first = np.maximum(table[tape.rows[first_row:end_row]].sum(axis=0), 0)
    last = first + np.maximum(table[HIDDEN_BIAS] + first @ table[HIDDEN_ROWS : HIDDEN_ROWS + WIDTH], 0)
    logits = table[tape.heads[first_option * each : end_option * each]].reshape(-1, each, WIDTH).sum(axis=1) @ last
    return logits - np.log(np.exp(logits).sum()), table[VALUE_ROWS : VALUE_ROWS + tape.values.shape[1]] @ last


def gain(learner, table):
    """Return what training climbs, with the advantages and the errors of value held still."""
    tape, total = learner.tape, 0.0
    for index in range(tape.size[0]):
        logs, values = forward(learner, table, index)
        total += SCALE * (tape.errors[index, 0] * logs[tape.choices[index, Choice.TAKEN]] + tape.errors[index] @ values)
        total += ENTROPY * (gradients.BARRIER * logs.mean() - np.exp(logs) @ logs)
    return total


def test_the_forward_pass_is_that_of_numpy(learner):
    tape = learner.tape
    assert tape.size[0] == 45
    for index in range(45):
        logs, values = forward(learner, learner.table.astype(float), index)
        first, end = tape.choices[index : index + 2, Choice.FIRST_OPTION]
        assert tape.chances[first:end] == pytest.approx(np.exp(logs), abs=1e-5)
        assert tape.values[index] == pytest.approx(values, abs=1e-5)


def test_the_gradient_is_that_of_finite_differences(learner):
    table, random = learner.table.astype(float), np.random.default_rng(1)
    assert not learner.slope[learner.touched == 0].any()
    for row in np.flatnonzero(learner.touched)[::3]:
        step = np.zeros_like(table)
        step[row] = random.normal(0, 1e-7, WIDTH)
        slope = (gain(learner, table + step) - gain(learner, table - step)) / 2e-7
        assert (learner.slope * step).sum() / 1e-7 == pytest.approx(slope, rel=1e-3, abs=1e-3)


def test_a_step_is_that_of_adam(problem):
    basis, random = problem.design.basis, np.random.default_rng(2)
    rows = basis.shape[0]
    weights = random.normal(size=(basis.shape[1], WIDTH)).astype(np.float32)
    state, table, slopes = optimiser.new_optimiser(problem.design, weights), aligned_rows(rows), aligned_rows(2 * rows)
    mean = square = 0.0
    for _ in range(2):
        slopes[:] = random.normal(size=slopes.shape)
        gradient = basis.T @ (slopes[:rows] + slopes[rows:]).astype(float)
        mean = optimiser.MOMENTUM * mean + (1 - optimiser.MOMENTUM) * gradient
        square = optimiser.SQUARE_DECAY * square + (1 - optimiser.SQUARE_DECAY) * gradient**2
        weights = 0.9 * weights + 0.01 * mean / (np.sqrt(square) + optimiser.EPSILON)
        optimiser.gather(state, slopes, np.ones((2, rows), np.uint8))
        optimiser.climb(state, table, 0.01, 0.9)
        assert not slopes.any()
    np.testing.assert_allclose(state.weights, weights, atol=1e-4)
    np.testing.assert_allclose(table, basis @ weights, atol=1e-3)


@pytest.mark.parametrize("own_values_only", [0, 1])
def test_advantages_worked_by_hand(problem, own_values_only):
    tape, decay = empty_tape(problem.design.encoding, 2, 3), gradients.LAMBDA
    tape.size[0] = 3
    tape.choices[:3, Choice.SEAT] = 0, 1, 0
    tape.values[:3] = [[0.1, -0.1], [-0.3, 0.2], [0.5, -0.5]]  # the chooser's own first
    tape.by_seat[0] = 1, -1
    gradients.estimate_advantages(tape, 0, 2, own_values_only)
    if own_values_only:
        wanted = [0.4 + decay * 0.5, -0.7, 0.5]
    else:
        wanted = [0.1 + decay * (0.3 + decay * 0.5), -0.2 + decay * -0.5, 0.5]
    assert tape.errors[:3, 0] == pytest.approx(wanted, abs=1e-6)


def test_the_exponential_has_six_digits():
    for x in np.linspace(-200, 0, 1001):
        assert exponential(x) == pytest.approx(math.exp(x), rel=1e-6)
