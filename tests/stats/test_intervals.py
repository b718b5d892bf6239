"""Intervals cover the truth as often as they say, and are not much wider than that needs."""

import math

import numpy as np
import pytest
from scipy import stats

import fairgame as fg
from fairgame.simulation.runner import Runner
from fairgame.simulation.samples import Sample
from fairgame.simulation.tallies import Tally, tally_plan
from fairgame.stats import intervals
from fairgame.stats.histograms import Histogram
from fairgame.stats.intervals import Moments
from kit import match, small

TRIALS, GAMES = 1000, 300
LEAST = 0.95 - 3 * math.sqrt(0.05 * 0.95 / TRIALS)

# Each turn the game ends with chance 1/4, so its length is geometric. The tries of one game share a coin, which makes
# them far from independent. All three seats are alike, and a game may be drawn or shared.
STEP = """
    if s.coin == 0:
        s.coin = table.roll(2)
    table.note(HIT, table.chance(1 if s.coin == 1 else 9, 10))
    table.note(RARE, table.chance(1, 10_000))
    table.note(LOOT, table.roll(6))
    if table.chance(1, 4):
        table.end((table.roll(3), table.roll(3), table.roll(3)))
    table.end_turn()
"""
EVENTS = "HIT, RARE, LOOT, NEVER = (game.event(name) for name in ('hit', 'rare', 'loot', 'never'))"
TRUTHS = {
    "win.seat1": 8 / 27,
    "draw": 1 / 9,
    "turns": 4,
    "turns.sd": math.sqrt(12),
    "score.seat2": 2,
    "event.hit.rate": 1 / 2,
    "event.loot.rate": 3.5,
    "event.loot.per_game": 14,
}
# These are at an edge, or take whole values, so their intervals must cover more often than they say.
CAUTIOUS = {
    "unfinished": 0,
    "seat_gap": 0,
    "turns.median": 3,
    "turns.p95": 11,
    "event.rare.rate": 1e-4,
    "event.rare.per_game": 4e-4,
    "event.rare.ever": 1 - 0.25 * 0.9999 / (1 - 0.75 * 0.9999),
    "event.never.per_game": 0,
}


def inside(estimate, truth):
    return (estimate.low is None or estimate.low <= truth) and (estimate.high is None or truth <= estimate.high)


@pytest.mark.parametrize("rate", [0, 1e-4, 0.5])
@pytest.mark.parametrize("n", [1, 30, 1000, 30_000, 1_000_000])
@pytest.mark.parametrize("method", [intervals.bounded_mean, intervals.ratio])
def test_a_share_is_covered_when_every_outcome_is_counted(method, n, rate):
    hits = np.arange(stats.binom.ppf(1e-6, n, rate), stats.binom.ppf(1 - 1e-6, n, rate) + 1)
    covered = [inside(method(Moments(n, k / n, k / n * (1 - k / n), 0, 1)), rate) for k in hits]
    coverage = stats.binom.pmf(hits, n, rate) @ covered
    assert coverage >= 0.95
    assert coverage < 0.965 or n * rate < 100


@pytest.fixture(scope="module")
def trials():
    played = match(small(STEP, state="coin: int = 0", players=3, parts=EVENTS))
    samples = []
    for seed in range(TRIALS):
        rows = Runner(played, seed).rows(0, GAMES)
        tally = Tally(tally_plan(played.seats, False, [], rows[0]))
        tally.add(rows)
        samples.append(Sample(tally))
    return played.catalogue, samples


@pytest.mark.parametrize("key", TRUTHS | CAUTIOUS)
def test_a_metric_is_covered_over_many_runs(trials, key):
    catalogue, samples = trials
    coverage = np.mean([inside(one.estimate(catalogue.find(key)), (TRUTHS | CAUTIOUS)[key]) for one in samples])
    assert LEAST <= coverage <= (1 if key in CAUTIOUS else 0.985)


def test_a_real_gap_between_seats_is_covered_and_seen():
    shares, n = np.array([0.4, 0.3, 0.2, 0.1]), 500
    gaps = [
        intervals.largest_gap(n, seen.tolist(), np.diag(seen) - np.outer(seen, seen))
        for seen in np.random.default_rng(0).multinomial(n, shares, TRIALS) / n
    ]
    assert np.mean([inside(gap, 0.3) for gap in gaps]) >= LEAST
    assert min(gap.low for gap in gaps) > 0.1


@pytest.mark.parametrize(
    ("distribution", "n"), [(stats.geom(0.1), 20), (stats.lognorm(0.9), 25), (stats.nbinom(0.3, 0.1), 30)]
)
@pytest.mark.parametrize("sign", [1, -1])
def test_a_small_skewed_sample_is_covered(distribution, n, sign):
    samples = sign * distribution.rvs((TRIALS, n), random_state=1).astype(float)
    assert np.mean([inside(intervals.mean(Moments.of(one)), sign * distribution.mean()) for one in samples]) >= LEAST
    assert np.mean([inside(Histogram.of(one).standard_deviation(), distribution.std()) for one in samples]) >= 0.88


def test_a_small_symmetric_sample_has_students_interval():
    values = np.array([11.0, 14, 15, 16, 19])
    assert intervals.mean(Moments.of(values))[1:] == pytest.approx(stats.ttest_1samp(values, 0).confidence_interval())


def test_a_large_skewed_sample_is_not_widened():
    sample = Moments.of(stats.geom(0.2).rvs(2000, random_state=1).astype(float))
    assert intervals.mean(sample).high == intervals.bounded_mean(sample).high


@pytest.mark.parametrize(("n", "warned"), [(29, True), (30, False)])
def test_few_games_come_with_a_caveat(tmp_path, n, warned):
    rows = tmp_path / "games.csv"
    results = fg.simulate("pig", n=n, out=rows), fg.playtests(rows)
    assert ["With fewer than 30 games" in repr(result) for result in results] == [warned, warned]
