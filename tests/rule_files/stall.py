"""An invented game for three: each turn, take one thing from a stall and add a die to what it is worth."""

from enum import IntEnum

import fairgame as fg


class Rules(fg.Rules):
    players: int = fg.rule(3, "Seats")
    rock: int = fg.rule(0, "Points for the rock, of which there is one")
    bonus: int = fg.rule(0, "Points that the last seat starts with")
    paint: int = fg.rule(0, "Changes nothing")


class State(fg.State):
    points: fg.Ints = fg.per_seat()
    rock_gone: bool = False
    turn: int = 0


game = fg.Game("Stall", Rules, State)


@game.decision
class Take(IntEnum):
    APPLE = 0
    PEAR = 1
    ROCK = 2


@game.setup
def setup(s, rules, table):
    s.points[rules.players - 1] = rules.bonus


@game.step
def step(s, rules, table):
    table.offer(Take.APPLE)
    table.offer(Take.PEAR)
    table.offer(Take.ROCK, not s.rock_gone)
    taken = table.choose_offered(Take)
    s.rock_gone |= taken == Take.ROCK
    s.points[table.seat] += (4, 2, rules.rock)[taken] + table.roll(10)
    s.turn += 1
    if s.turn == 3 * rules.players:
        table.end(s.points)
    table.end_turn()


@game.strategy
def apples(s, rules, ask):
    return Take.APPLE
