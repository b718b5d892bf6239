"""The cost curve, on invented sheets whose costs follow a known formula."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from fairgame.questions.price.cost_curve import off_the_curve, ridge_fit

COLUMNS = np.array([(first, second) for first in range(4) for second in range(4)], float)
FEATURES = COLUMNS / COLUMNS.std(axis=0)
ADDED = 4 + COLUMNS @ (2, 1)
MULTIPLIED = np.round(3 * 1.6 ** COLUMNS.sum(axis=1))


@pytest.mark.parametrize("costs", [ADDED, MULTIPLIED, np.zeros(len(COLUMNS))])
def test_costs_that_follow_a_formula_are_on_the_curve(costs):
    assert off_the_curve(FEATURES, costs) == {}


@given(st.sampled_from([ADDED, MULTIPLIED]), st.permutations(range(len(COLUMNS))))
def test_a_halved_and_a_doubled_cost_do_not_hide_each_other(true, order):
    cheap, dear, *_ = order
    costs = true.copy()
    costs[cheap], costs[dear] = true[cheap] // 2, true[dear] * 2
    found = off_the_curve(FEATURES, costs)
    assert found == {card: pytest.approx(true[card], rel=0.15, abs=1) for card in (cheap, dear)}


def test_like_cards_that_are_all_dear_vouch_for_each_other():
    features = np.vstack([FEATURES, [(4.5, 4.5), (4.5, 4.6)]])
    assert off_the_curve(features, np.append(ADDED, (60, 60))) == {}
    assert list(off_the_curve(features, np.append(ADDED, (60, 19)))) == [16]


def test_too_few_cards_for_their_columns_have_no_curve():
    costs = ADDED * np.where(np.arange(len(ADDED)) == 3, 5, 1)
    assert off_the_curve(FEATURES[:6], costs[:6]) == off_the_curve(FEATURES[:, :0], costs) == {}
    assert list(off_the_curve(FEATURES[:8], costs[:8])) == [3]


def test_each_prediction_is_that_of_a_fit_without_the_card():
    targets, known = np.random.default_rng(0).normal(ADDED), np.arange(12)
    design, penalty = np.column_stack([np.ones(len(targets)), FEATURES]), np.sqrt(0.5) * np.eye(3)[1:]
    for card, predicted in enumerate(ridge_fit(FEATURES, targets, known, 0.5).predicted):
        others = known[known != card]
        weights = np.linalg.lstsq(np.vstack([design[others], penalty]), [*targets[others], 0, 0], rcond=None)[0]
        assert predicted == pytest.approx(design[card] @ weights)
