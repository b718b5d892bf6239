"""An equilibrium is given only if its linear program was solved."""

import numpy as np
import pytest
from scipy import optimize

from fairgame.errors import BeyondSolver
from fairgame.stats.matrix_games import nash_equilibrium

ROCK_PAPER_SCISSORS = np.array([[0.0, -1, 1], [1, 0, -1], [-1, 1, 0]])


@pytest.mark.parametrize("errors", [None, np.full((3, 3), 0.01)])
@pytest.mark.parametrize("last_point", [None, np.array([1.0, 0, 0])])
def test_a_program_that_stops_early_gives_no_mix(monkeypatch, errors, last_point):
    stopped = optimize.OptimizeResult(x=last_point, status=1, success=False, message="Iteration limit reached.")
    monkeypatch.setattr(optimize, "linprog", lambda *_, **__: stopped)
    with pytest.raises(BeyondSolver, match=r"among 3 choices.*Iteration limit"):
        nash_equilibrium(ROCK_PAPER_SCISSORS, errors)


def test_an_infeasible_program_gives_no_mix():
    with pytest.raises(BeyondSolver, match="infeasible"):
        nash_equilibrium(np.ones((2, 2)))  # every choice gains against every mix
