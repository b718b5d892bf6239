"""Tic-tac-toe: take turns to mark a square, and get three in a row."""

import fairgame as fg

EMPTY = -1
SQUARES = ("top left", "top", "top right", "left", "centre", "right", "bottom left", "bottom", "bottom right")
LINES = ((0, 1, 2), (3, 4, 5), (6, 7, 8), (0, 3, 6), (1, 4, 7), (2, 5, 8), (0, 4, 8), (2, 4, 6))


class Rules(fg.Rules):
    players: int = fg.rule(2, "One plays crosses and one noughts", min=2, max=2)


class State(fg.State):
    board: fg.Ints = fg.array(9, start=EMPTY, labels=SQUARES, holds={EMPTY: ".", 0: "X", 1: "O"})  # whose mark


game = fg.Game("Tic-tac-toe", Rules, State)
SQUARE = game.decision("square", labels=SQUARES)


@game.step
def step(s: State, rules: Rules, table: fg.Table) -> None:
    me = table.seat
    for square in range(9):
        table.offer(square, s.board[square] == EMPTY)
    s.board[table.choose_offered(SQUARE)] = me
    if any(s.board[a] == s.board[b] == s.board[c] == me for a, b, c in LINES):
        table.win(me)
    elif s.board.min() != EMPTY:
        table.end()
    table.end_turn()


@game.strategy
def casual(s: State, rules: Rules, ask: fg.Ask) -> int:
    """Mark any free square, at random."""
    return ask.random()


@game.strategy
def blocker(s: State, rules: Rules, ask: fg.Ask) -> int:
    """Finish a line if you can, else block one, else mark any square."""
    for seat in (ask.seat, 1 - ask.seat):
        for a, b, c in LINES:
            for gap, one, two in ((a, b, c), (b, a, c), (c, a, b)):
                if ask.legal(gap) and s.board[one] == s.board[two] == seat:
                    return gap
    return ask.random()
