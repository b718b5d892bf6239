"""Proves that a simulated game which was stopped unfinished could never have ended."""

from fairgame.engine.runtime.game_loop import Row
from fairgame.errors import BeyondSolver
from fairgame.exact.budget import Budget
from fairgame.exact.explorer import Explorer
from fairgame.exact.graph_builder import Count
from fairgame.players.match import Match
from fairgame.simulation.runner import Runner
from fairgame.simulation.runs import with_interpreter_fallback

BUDGET = Budget(states=300_000, branches=5_000_000)  # for one proof


def is_locked_up(match: Match, seed: int, game: int) -> bool:
    """Return whether no ending can be reached from the last state of a numbered game. False means not proved."""

    def replay() -> tuple[Runner, bool]:
        runner = Runner(match, seed)
        return runner, bool(runner.rows(game, 1)[0, Row.FINISHED])

    runner, finished = with_interpreter_fallback(replay)
    if finished:
        return False
    explorer = Explorer(match, BUDGET)
    for index in range(match.layout.position_size):
        explorer.frame.position[index] = runner.frame.position[index]
    try:
        explorer.start([runner.frame.rotation])
        explorer.run(should_stop=lambda: bool(explorer.counts[Count.ENDINGS]))
    except BeyondSolver:
        return False
    return not explorer.counts[Count.ENDINGS]
