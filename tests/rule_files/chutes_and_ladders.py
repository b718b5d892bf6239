"""Chutes and Ladders, on the board that Althoen, King and Schilling (1993) analysed."""

import fairgame as fg

LADDERS = {1: 38, 4: 14, 9: 31, 21: 42, 28: 84, 36: 44, 51: 67, 71: 91, 80: 100}
CHUTES = {16: 6, 47: 26, 49: 11, 56: 53, 62: 19, 64: 60, 87: 24, 93: 73, 95: 75, 98: 78}
LEADS_TO = tuple((LADDERS | CHUTES).get(square, square) for square in range(101))


class Rules(fg.Rules):
    players: int = fg.rule(2, "Children at the table", min=1, max=4)


class State(fg.State):
    square: fg.Ints = fg.per_seat()


game = fg.Game("Chutes and Ladders", Rules, State)


@game.step
def step(s, rules, table):
    me = table.seat
    landing = s.square[me] + table.roll(6)
    if landing <= 100:
        s.square[me] = LEADS_TO[landing]
    if s.square[me] == 100:
        table.win(me)
    table.end_turn()
