"""Leduc poker (Southey and others, 2005): six cards, two rounds of betting, and two raises in each."""

from enum import IntEnum

import fairgame as fg


class Rules(fg.Rules):
    players: int = fg.rule(2, "Seats")


class State(fg.State):
    deck: fg.Ints = fg.array(3, start=2, hidden=True)
    card: fg.Ints = fg.per_seat(private=True)
    board: int = 0
    pot: fg.Ints = fg.per_seat(start=1)
    raises: int = 0
    acted: int = 0


game = fg.Game("Leduc poker", Rules, State, plays_for="score")


@game.decision
class Act(IntEnum):
    FOLD = 0
    CALL = 1
    RAISE = 2


@game.setup
def setup(s, rules, table):
    for seat in range(2):
        s.card[seat] = 1 + table.draw(s.deck)


def pay(s, table, winner):
    won = s.pot[1 - winner]
    table.end((won, -won) if winner == 0 else (-won, won))


@game.step
def step(s, rules, table):
    me = table.seat
    table.offer(Act.FOLD, s.pot[me] < s.pot[1 - me])
    table.offer(Act.CALL)
    table.offer(Act.RAISE, s.raises < 2)
    act = table.choose_offered(Act)
    if act == Act.FOLD:
        pay(s, table, 1 - me)
        return
    s.pot[me] = s.pot[1 - me]
    s.acted += 1
    if act == Act.RAISE:
        s.pot[me] += 4 if s.board else 2
        s.raises += 1
    elif s.acted > 1:
        if s.board == 0:
            s.board = 1 + table.draw(s.deck)
            s.raises = s.acted = 0
            table.end_turn(0)
            return
        a = s.card[0] + 10 * (s.card[0] == s.board)
        b = s.card[1] + 10 * (s.card[1] == s.board)
        if a == b:
            table.end((0, 0))
        else:
            pay(s, table, 0 if a > b else 1)
        return
    table.end_turn()
