"""The numbers of plays that are advised do succeed 4 times in 5, and far fewer do not."""

import numpy as np
import pytest
from scipy import stats

from fairgame.stats import power

TRIALS = 4000


def ends(hits, n, alpha):
    return stats.beta.ppf(alpha / 2, hits + 1e-9, n - hits + 1), stats.beta.isf(alpha / 2, hits + 1, n - hits + 1e-9)


@pytest.mark.parametrize(("chance", "limit"), [(0.6, 0.525), (1 / 3, 0.2625), (0.1, 0.2375), (0.51, 0.5)])
def test_a_share_passes_a_limit(chance, limit):
    def succeeds(n):
        low, high = ends(np.random.default_rng(1).binomial(n, chance, TRIALS), n, 0.0125)
        return (low > limit if chance > limit else high < limit).mean()

    n = power.trials_to_pass(chance, limit, 0.0125)
    assert 0.78 < succeeds(n) < 0.87 and succeeds(n * 3 // 4) < 0.78


@pytest.mark.parametrize("seats", [2, 4])
def test_even_seats_are_cleared(seats):
    fair, tests = 1 / seats, 2 if seats == 2 else 2 * seats
    n = power.trials_to_clear([0.05 * fair] * tests, [(fair * (1 - fair)) ** 0.5] * tests)
    low, high = ends(np.random.default_rng(2).multinomial(n, [fair] * seats, TRIALS), n, 0.05)
    assert 0.77 < ((low >= 0.95 * fair) & (high <= 1.05 * fair)).all(axis=1).mean() < 0.86


def test_a_mean_needs_the_textbook_number():
    assert power.trials_to_pass_mean(0.5, 1.0) == 34  # a one-sample t test, at d = 0.5 and a power of 0.8


def test_usual_hits_are_binomial_quantiles():
    for chance in (0.02, 0.25, 0.5, 0.97):
        assert power.binomial_range(chance, 30) == stats.binom.interval(0.95, 30, chance)
