"""Measures how often a barred player takes the option all the same, because it has no other."""

from fairgame.concurrency import silenced
from fairgame.simulation.cost_model import WORK_PER_SECOND, affordable_games
from fairgame.simulation.runner import Runner
from fairgame.simulation.runs import Run, with_interpreter_fallback
from fairgame.stats import intervals
from fairgame.stats.intervals import Estimate

MIN_GAMES, MAX_GAMES = 10, 2000
WORK = 0.1 * WORK_PER_SECOND


def measure_leak(run: Run, most: int = MAX_GAMES) -> Estimate | None:
    """Return the share of a run's first games in which a bar leaks, or None if no player is barred."""
    if not any(config.barred for config in run.match.seat_configs):
        return None
    return with_interpreter_fallback(
        lambda: _count(run, min(run.n, affordable_games(run.match, WORK, most, MIN_GAMES)))
    )


def _count(run: Run, games: int) -> Estimate:
    runner, leaky = Runner(run.match, run.seed), 0
    with silenced():  # these games have been played once already
        for game in range(games):
            runner.frame.leaks = 0
            runner.rows(run.first + game, 1)
            leaky += runner.frame.leaks > 0
    return intervals.share(leaky, games)
