"""An invented duel, small enough to solve at once, with something for every command to find."""

from enum import IntEnum

import fairgame as fg

FACTIONS = ("knights", "rogues")


class Rules(fg.Rules):
    players: int = fg.rule(2, "It is a duel", min=2, max=2)
    health: int = fg.rule(4, "What each side starts with", min=1)
    die: tuple[int, ...] = fg.rule((3, 3), "The sides of each faction's die", min=2)


class State(fg.State):
    faction: fg.Ints = fg.per_seat(holds=FACTIONS)
    health: fg.Ints = fg.per_seat()


game = fg.Game("Duel", Rules, State)
game.variant("long", "More health", health=6)
FACTION = game.role("faction", FACTIONS)
PLAYED = game.event("played", "The attack that is made", labels=("strike", "swing"))
MISS = game.event("miss", "A swing misses")


@game.decision
class Attack(IntEnum):
    STRIKE = 0
    SWING = 1


@game.setup
def setup(s, rules, table):
    for seat in range(rules.players):
        s.faction[seat] = table.pick(len(FACTIONS))
        table.assign(FACTION, seat, s.faction[seat])
        s.health[seat] = rules.health


@game.step
def step(s, rules, table):
    me, rival = table.seat, 1 - table.seat
    attack = table.choose(Attack)
    table.note(PLAYED, label=attack)
    if attack == Attack.STRIKE:
        s.health[rival] -= table.roll(rules.die[s.faction[me]])
    else:
        missed = table.chance(1, 2)
        table.note(MISS, missed)
        if not missed:
            s.health[rival] -= 3
    if s.health[rival] <= 0:
        table.win(me)
    table.end_turn()


@game.strategy
def daring(s, rules, ask, behind=1):
    """Swing when behind in health."""
    return Attack.SWING if s.health[1 - ask.seat] - s.health[ask.seat] >= behind else Attack.STRIKE


@game.formula()
def miss_odds(rules):
    """Half of all swings miss."""
    return {"event.miss.rate": 1 / 2}
