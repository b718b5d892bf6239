"""Craps: one bet on the pass line. A turn is one roll."""

import fairgame as fg


class State(fg.State):
    point: int = 0


game = fg.Game("Craps", fg.Rules, State)


@game.step
def step(s, rules, table):
    total = table.roll(6) + table.roll(6)
    if s.point == 0:
        if total in (7, 11):
            table.win(0)
        elif total in (2, 3, 12):
            table.end()
        else:
            s.point = total
    elif total == s.point:
        table.win(0)
    elif total == 7:
        table.end()
    table.end_turn()
