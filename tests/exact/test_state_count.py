"""A few games show that a match has far too many states, and never say so of one that fits."""

import numpy as np
import pytest
from scipy import stats

from fairgame import BeyondSolver
from fairgame.exact import explorer
from fairgame.exact.budget import Budget
from fairgame.exact.solution import solve
from fairgame.exact.state_count import SAFETY_FACTOR, UNSEEN_MEETINGS, has_far_more_states, least_states
from kit import match, small

WALK = "s.path = 4 * s.path + {step}\ns.laps += 1\nif s.laps == {laps}:\n    table.win(s.path % 2)\ntable.end_turn()"
STATE = "path: int = 0\nlaps: int = 0"
MOVE = "MOVE = game.decision('move', options=4)\n@game.strategy\ndef first(s, rules, ask):\n    return 0"


def test_the_bound_counts_each_state_once_a_game():
    states, games = np.array([1, 2, 3, 3, 1, 4, 5]) << 20, np.array([0, 0, 0, 0, 1, 1, 1], np.int32)
    assert least_states(states, games) == pytest.approx(5 + 4**2 / (2 * (1 + UNSEEN_MEETINGS * 3)))


def test_games_that_never_part_once_they_meet_are_rarely_taken_for_too_many():
    """With n games on m such tracks, n^2 / 2m pairs meet on average. Few meetings make the bound high."""
    mean = np.linspace(1, 400, 4000)
    assert stats.poisson.cdf(mean / SAFETY_FACTOR - UNSEEN_MEETINGS, mean).max() < 1e-6
    tracks, length = 5000, 50
    for games in (100, 300, 1000, 3000):
        for seed in range(10):
            taken = np.random.default_rng(seed).integers(tracks, size=games)
            states = (taken[:, None] * length + np.arange(length)).ravel() << 20
            assert (
                least_states(states, np.arange(games, dtype=np.int32).repeat(length)) < SAFETY_FACTOR * tracks * length
            )


def test_a_hopeless_game_is_refused_early_and_one_that_just_fits_is_solved(monkeypatch):
    explored = []
    refusal = explorer.too_many_states
    monkeypatch.setattr(
        explorer, "too_many_states", lambda *given: explored.append(given[1].size[0]) or refusal(*given)
    )
    with pytest.raises(BeyondSolver, match=r"more than 5,000,000 states.*path"):
        solve(match(small(WALK.format(step="table.pick(4)", laps=25), state=STATE)))
    assert explored[0] < 1_000_000
    states = 1 + sum(4**lap for lap in range(10))  # before the setup, and then after each lap but the last
    fits = match(small(WALK.format(step="table.pick(4)", laps=10), state=STATE))
    assert solve(fits, Budget(states=states)).states == states


def test_only_the_options_that_the_solver_would_try_are_counted():
    game = small(WALK.format(step="table.choose(MOVE)", laps=25), state=STATE, parts=MOVE)
    assert has_far_more_states(match(game, play="best"), 1_000_000)
    assert not has_far_more_states(match(game, play="first"), 1_000_000)
    short = small(WALK.format(step="table.choose(MOVE)", laps=18), state=STATE, parts=MOVE)
    assert not has_far_more_states(match(short, play=["best", "first"]), 1_000_000)  # it has under 2 * 4^9
