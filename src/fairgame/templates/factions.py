"""A duel between factions: trade blows until one side falls."""

from enum import IntEnum

import fairgame as fg

FACTIONS = ("knights", "rogues", "trolls")  # to add one, name it here and give it a number in both rules below


# Numbers that you may want to change. Try one without editing this file: add --set "health[2]=20" to a command.
class Rules(fg.Rules):
    players: int = fg.rule(2, "It is a duel", min=2, max=2)
    health: tuple[int, ...] = fg.rule((16, 12, 23), "What each faction starts with", min=1)
    die: tuple[int, ...] = fg.rule((6, 8, 4), "The sides of each faction's damage die", min=2)
    second_bonus: int = fg.rule(2, "Extra health for whoever strikes second", min=0)


# All that changes during a game. Add a field for each thing that you would track on the table.
class State(fg.State):
    faction: fg.Ints = fg.per_seat(holds=FACTIONS)  # a number for each seat, which `play` and `replay` show by name
    health: fg.Ints = fg.per_seat()


game = fg.Game("My Game", Rules, State)
FACTION = game.role("faction", FACTIONS)  # the report counts wins by faction, and shows which beats which
MISS = game.event("miss", "A wild swing misses")  # the report counts each event


# What a player may choose. Number the options from 0.
@game.decision
class Attack(IntEnum):
    STRIKE = 0
    SWING = 1


# Runs once, first. Each seat gets a faction at random. Seats count from 0 here, and from 1 in results.
@game.setup
def setup(s, rules, table):
    for seat in range(rules.players):
        s.faction[seat] = table.pick(len(FACTIONS))
        table.assign(FACTION, seat, s.faction[seat])
        s.health[seat] = rules.health[s.faction[seat]]
    s.health[1] += rules.second_bonus


# The rulebook. It runs again and again until the game ends. All dice and choices go through `table`.
@game.step
def step(s, rules, table):
    me, rival = table.seat, 1 - table.seat
    sides = rules.die[s.faction[me]]

    # On your turn, strike for one roll of your die, or swing wildly: half the time you miss, and else it counts double.
    if table.choose(Attack) == Attack.STRIKE:
        s.health[rival] -= table.roll(sides)
    else:
        missed = table.chance(1, 2)
        table.note(MISS, missed)
        if not missed:
            s.health[rival] -= 2 * table.roll(sides)

    # You win when your rival has no health left.
    if s.health[rival] <= 0:
        table.win(me)
    table.end_turn()


# How the bots choose. Add more ways to play; the first is the default. Try --play "daring(behind=8)".
@game.strategy
def daring(s, rules, ask, behind=4):
    """Swing wildly when well behind in health."""
    return Attack.SWING if s.health[1 - ask.seat] - s.health[ask.seat] >= behind else Attack.STRIKE
