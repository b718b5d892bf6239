"""Tic-tac-toe."""

import fairgame as fg

EMPTY = -1
LINES = ((0, 1, 2), (3, 4, 5), (6, 7, 8), (0, 3, 6), (1, 4, 7), (2, 5, 8), (0, 4, 8), (2, 4, 6))


class Rules(fg.Rules):
    players: int = fg.rule(2, "Noughts and crosses", min=2, max=2)


class State(fg.State):
    board: fg.Ints = fg.array(9, start=EMPTY)


game = fg.Game("Tic-tac-toe", Rules, State)
SQUARE = game.decision("square", options=9)


@game.step
def step(s, rules, table):
    me = table.seat
    for square in range(9):
        table.offer(square, s.board[square] == EMPTY)
    s.board[table.choose_offered(SQUARE)] = me
    if any(s.board[a] == s.board[b] == s.board[c] == me for a, b, c in LINES):
        table.win(me)
    elif s.board.min() != EMPTY:
        table.end()
    table.end_turn()
