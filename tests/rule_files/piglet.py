"""Piglet: Pig with a coin. A head scores 1, and a tail loses the turn's points."""

import fairgame as fg


class Rules(fg.Rules):
    players: int = fg.rule(2, "People at the table")
    goal: int = fg.rule(2, "Points that win")


class State(fg.State):
    banked: fg.Ints = fg.per_seat()
    heads: int = 0


game = fg.Game("Piglet", Rules, State)
MOVE = game.decision("move", labels=("flip", "hold"))


@game.step
def step(s, rules, table):
    me = table.seat
    if table.choose(MOVE) == 1:
        s.banked[me] += s.heads
    elif table.chance(1, 2):
        s.heads += 1
        if s.banked[me] + s.heads >= rules.goal:
            table.win(me)
        return
    s.heads = 0
    table.end_turn()
