"""How often check is wrong, through its own decisions, on games that are drawn from known chances."""

import os
from functools import cache
from types import SimpleNamespace

import numpy as np
import pytest

import kit
from fairgame.evaluation.measures import simulated
from fairgame.questions.baseline.baseline_file import Baseline, read_baseline, write_baseline
from fairgame.questions.baseline.drift import extend_looks, measure_drift
from fairgame.simulation.samples import Sample
from fairgame.simulation.tallies import DENSE_MIN, Column, Tally, tally_plan
from fairgame.stats.equivalence import DEFAULT_TOLERANCE, Contrast, Measure, judge_contrasts, look_sizes, tolerance
from fairgame.stats.intervals import Estimate, Moments

TRIALS = int(os.environ.get("FAIRGAME_TRIALS", 1))  # multiplies the trials, for the figures in the manual
LENGTHS = np.diff(1 - 0.5 ** (np.arange(201) / 12))  # the median lies on an edge, which is its hardest case
FAIR = np.array([0.001, 0.4995, 0.4995])  # a draw, seat 1 and seat 2
SHIFTED = FAIR + np.array([0, 0.02, -0.02])
SEATS = ("win.seat1", "win.seat2")
KEYS = (*SEATS, "draw", "seat_gap", "turns", "turns.median", "turns.sd", "turns.max")


@cache
def table():
    return kit.match(kit.small("table.win(0)"))


def dealer(random, chances, keys):
    """Return a function that plays on to a number of games, by drawing their counts at once."""
    match = table()
    tally = Tally(tally_plan(2, False, [], np.zeros(match.layout.row_width, np.int64)))

    def measured(games):
        more, tally.n = games - tally.n, games
        tally.sums.dense[Column.WINNERS, -DENSE_MIN : 3 - DENSE_MIN] += random.multinomial(more, chances)
        tally.sums.dense[Column.TURNS, 1 - DENSE_MIN : 201 - DENSE_MIN] += random.multinomial(
            more, LENGTHS / LENGTHS.sum()
        )
        evidence = SimpleNamespace(sample=Sample(tally), match=match)
        return {key: simulated(evidence, match.catalogue.find(key)) for key in keys}

    return measured


def failures(folder, trials, chances, games, point=DEFAULT_TOLERANCE, keys=KEYS):
    """Count the checks that fail. Each has a baseline of its own, which goes through its file."""
    random, path, failed = np.random.default_rng(1), folder / "a.baseline.json", 0
    sizes = extend_looks(look_sizes(games // 4, games), 4 * games)
    for _ in range(trials):
        write_baseline(path, Baseline("Drawn", {}, (), 0, dealer(random, FAIR, keys)(games)))
        found = measure_drift(read_baseline(path), dealer(random, chances, keys), sizes, games, point)
        failed += bool(found.failing)
    return failed


@pytest.fixture(autouse=True)
def without_waiting_for_the_disk(monkeypatch):
    monkeypatch.setattr(os, "fsync", lambda _: None)


@pytest.mark.parametrize(
    "trials, games, point, keys", [(200, 1_000_000, DEFAULT_TOLERANCE, KEYS), (2000, 2000, 0.0, SEATS)]
)
@pytest.mark.slow
def test_an_unchanged_game_passes(tmp_path, trials, games, point, keys):
    """With no tolerance, only the error rate protects it."""
    trials *= TRIALS
    failed = failures(tmp_path, trials, FAIR, games, point, keys)
    print(f"{failed} of {trials} failed")
    assert failed <= trials / 1000


@pytest.mark.parametrize("games", [1_000_000, 100_000])
def test_a_shift_of_two_points_is_caught(tmp_path, games):
    trials = 100 * TRIALS
    caught = failures(tmp_path, trials, SHIFTED, games)
    print(f"{caught} of {trials} caught")
    assert caught >= 0.99 * trials


@pytest.mark.parametrize(
    "kind, value, variance, expected",
    [("share", 0.5, 0, 0.01), ("share", 0.003, 0, 0.0003), ("mean", 20, 25, 0.4), ("mean", -0.1, 25, 0.1)],
)
def test_the_tolerances(kind, value, variance, expected):
    measure = Measure(kind, Estimate(value), Moments(1, value, variance, 0, 1))
    assert tolerance(measure) == pytest.approx(expected)
    assert tolerance(measure, 0.03) == pytest.approx(3 * expected)


@pytest.mark.parametrize(
    "before, after, verdict",
    [(0.5, 0.51, "same"), (0.5, 0.5101, "changed"), (1e-5, 0, "changed"), (None, 0.5, "changed"), (None, None, "same")],
)
def test_exact_values_decide_at_once(before, after, verdict):
    sides = (Measure("share", Estimate(one, one, one)) for one in (before, after))
    assert judge_contrasts([Contrast("win", *sides)], 0.05)[0].verdict == verdict
