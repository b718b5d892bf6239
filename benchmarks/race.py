"""An invented race for four, in which some squares send you back. Nearly all its states lie on one cycle."""

import fairgame as fg


class Rules(fg.Rules):
    players: int = fg.rule(4, "People at the table", min=2, max=4)
    goal: int = fg.rule(18, "The square to reach or pass", min=1)
    every: int = fg.rule(7, "Each square that is a multiple of this sends you back", min=2)
    back: int = fg.rule(6, "By so many squares", min=1)


class State(fg.State):
    square: fg.Ints = fg.per_seat()


game = fg.Game("Race", Rules, State)
SENT_BACK = game.event("sent_back", "A pawn is sent back")


@game.step
def step(s: State, rules: Rules, table: fg.Table) -> None:
    square = s.square[table.seat] + table.roll(6)
    if square >= rules.goal:
        table.win(table.seat)
    elif square % rules.every == 0:
        table.note(SENT_BACK)
        square = max(square - rules.back, 0)
    s.square[table.seat] = square
    table.end_turn()
