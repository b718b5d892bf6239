"""What must hold for every bundled game, in every variant and at every player count."""

import functools
import os
from pathlib import Path

import numpy as np
import pytest

import fairgame as fg
from fairgame.authoring.loading import bundled_names
from fairgame.bots.matches import Match
from fairgame.exact.budgets import Budget
from fairgame.exact.solutions import solve
from fairgame.native.engine import Program
from fairgame.simulation.dealers import Dealer
from fairgame.simulation.runs import Run, sample

REPLAYS = Path(__file__).parent / "replays"
QUICK = Budget(states=1_000_000, branches=3_000_000)


@functools.cache
def program(name):
    return Program(fg.load(name))


each_variant = pytest.mark.parametrize(
    ("name", "variant"), [(name, one) for name in bundled_names() for one in (None, *fg.load(name).variants)]
)


def at_each_count(match):
    rule = match.game.rules.__rules__.get("players")
    if rule is None:
        return [match]
    return [match.but(changes={"players": n}) for n in range(rule.min or rule.default, (rule.max or rule.default) + 1)]


def formulas(match):
    """Yield each formula's match and its values by metric."""
    for formula in match.game.formulas:
        played = match.but(play=formula.play)
        yield (
            played,
            {played.catalogue.find(key): float(value) for key, value in formula.function(played.rules).items()},
        )


@each_variant
def test_machine_code_plays_the_same_games_as_the_interpreter(name, variant):
    for match in at_each_count(Match(program(name)).but(variant)):
        for play in (*match.game.strategies, "random"):
            played = match.but(play=play)
            assert played.engine.build, played.engine.obstacle
            fast, plain = (Dealer(played, match.seats, interpret).rows(0, 3) for interpret in (False, True))
            np.testing.assert_array_equal(fast, plain)


@each_variant
def test_formulas_agree_with_simulation_at_every_player_count(name, variant):
    for match in at_each_count(Match(program(name)).but(variant)):
        for played, values in formulas(match):
            games = sample(Run(played, 3000, seed=match.seats, threads=1))
            for metric, value in values.items():
                _, low, high = games.estimate(metric, alpha=1e-6)
                assert low <= value <= high, (metric.key, match.seats)


@each_variant
def test_formulas_agree_with_the_solver(name, variant):
    for played, values in formulas(Match(program(name)).but(variant)):
        try:
            solution = solve(played, QUICK)
        except fg.BeyondSolver:
            pytest.skip("too large to solve in a test")
        assert {metric: solution.estimate(metric).value for metric in values} == pytest.approx(values, abs=1e-9)


@pytest.mark.parametrize("name", bundled_names())
def test_a_stored_replay_shows_any_change_of_rules(name):
    """After a change that is meant, run with UPDATE_REPLAYS=1 and read the diff."""
    turns = min(6, fg.simulate(name, n=200).games["turns"].max())
    replay = fg.replay(name, where=f"turns >= {turns}", shortest=True, n=200)
    told = "".join(f"{line.rstrip()}\n" for line in str(replay).splitlines())
    if os.environ.get("UPDATE_REPLAYS"):
        (REPLAYS / f"{name}.txt").write_text(told, encoding="utf-8")
    assert told == (REPLAYS / f"{name}.txt").read_text(encoding="utf-8")
