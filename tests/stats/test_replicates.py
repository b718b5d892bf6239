"""Intervals over separately trained players."""

import numpy as np
import pytest

from fairgame.stats import intervals
from fairgame.stats.equivalence import Contrast, Measure, judge_contrasts
from fairgame.stats.intervals import Estimate, Moments
from fairgame.stats.replicates import pool_contrasts


def test_students_interval_worked_by_hand():
    found = intervals.over_replicates([Estimate(x, x, x) for x in (1.0, 2.0, 3.0)])
    assert found == pytest.approx((2, 2 - 4.3027 / 3**0.5, 2 + 4.3027 / 3**0.5), abs=1e-3)


def test_values_that_agree_keep_their_own_error():
    assert intervals.over_replicates([Estimate(5.0, 3.0, 9.0)] * 4) == pytest.approx((5, 4, 7))


@pytest.mark.parametrize("spread", [0.002, 0.007, 0.03])
def test_it_covers_the_mean_of_all_players(spread):
    random = np.random.default_rng(0)
    wins = random.binomial(20_000, random.normal(0.5, spread, (1000, 3)))
    found = [intervals.over_replicates([intervals.share(one, 20_000) for one in three]) for three in wins]
    assert np.mean([low < 0.5 < high for _, low, high in found]) > 0.935


@pytest.mark.parametrize("spread", [0.0, 0.007, 0.03])
def test_the_effective_size_covers_the_mean_of_all_players(spread):
    random = np.random.default_rng(1)
    covered = []
    for shares in random.binomial(20_000, random.normal(0.5, spread, (1000, 3))) / 20_000:
        parts = [Moments(20_000, share, share * (1 - share), 0.0, 1.0) for share in shares]
        whole = Moments(60_000, shares.mean(), shares.mean() * (1 - shares.mean()), 0.0, 1.0)
        _, low, high = intervals.bounded_mean(intervals.with_spread(whole, parts))
        covered.append(low < 0.5 < high)
    assert np.mean(covered) > 0.935


def test_a_rate_that_one_player_lacks_is_no_change():
    def rate(tries):
        sample = Moments(tries, 1.0, 0.0, 0.0, 1.0)
        return Measure("chance", Estimate(1.0, 0.99, 1.0) if tries else Estimate(), sample, games=5000)

    contrasts = pool_contrasts([[Contrast("event.rare.rate", rate(tries), rate(500))] for tries in (0, 500, 500)])
    assert [one.verdict for one in judge_contrasts(contrasts, 0.05)] == ["undecided"]
