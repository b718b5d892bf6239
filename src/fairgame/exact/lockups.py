"""Proves that a simulated game which was stopped unfinished could never have ended."""

from fairgame.authoring.errors import BeyondSolver
from fairgame.bots.matches import Match
from fairgame.exact.budgets import Budget
from fairgame.exact.drafts import Count
from fairgame.exact.exploring import Explorer
from fairgame.native.runtime.games import Row
from fairgame.simulation.dealers import Dealer
from fairgame.simulation.runs import retrying

BUDGET = Budget(states=300_000, branches=5_000_000)


def is_locked_up(match: Match, seed: int, game: int) -> bool:
    """Say whether no ending can be reached from the last state of a numbered game. False means not proved."""

    def last_state() -> tuple[Dealer, bool]:
        dealer = Dealer(match, seed)
        return dealer, bool(dealer.rows(game, 1)[0, Row.FINISHED])

    dealer, finished = retrying(last_state)
    if finished:
        return False
    explorer = Explorer(match, BUDGET)
    for index in range(match.layout.position_size):
        explorer.frame.position[index] = dealer.frame.position[index]
    try:
        explorer.run([dealer.frame.shift], enough=lambda: bool(explorer.counts[Count.ENDINGS]))
    except BeyondSolver:
        return False
    return not explorer.counts[Count.ENDINGS]
