"""A dice race: jog with one die, or gamble on a sprint with two."""

from enum import IntEnum

import fairgame as fg


# Numbers that you may want to change. Try one without editing this file: add --set track=30 to a command.
class Rules(fg.Rules):
    players: int = fg.rule(2, "People at the table", min=2, max=6)
    track: int = fg.rule(20, "Spaces to the finish", min=1)
    sprint_needs: int = fg.rule(8, "A sprint with a lower total goes nowhere", min=2, max=12)
    equal_turns: bool = fg.rule(True, "The last round is played to its end")


# All that changes during a game. Add a field for each thing that you would track on the table.
class State(fg.State):
    space: fg.Ints = fg.per_seat()  # a number for each seat, starting at 0


game = fg.Game("My Game", Rules, State)
game.variant("first_home", "The first over the line wins at once", equal_turns=False)  # --variant first_home
STUMBLE = game.event("stumble", "A sprint goes nowhere")  # the report counts each event


# What a player may choose. Number the options from 0.
@game.decision
class Pace(IntEnum):
    JOG = 0
    SPRINT = 1


# The rulebook. It runs again and again until the game ends. All dice and choices go through `table`.
@game.step
def step(s, rules, table):
    me = table.seat  # seats count from 0 here, and from 1 in results

    # On your turn, jog and move one die, or sprint and move two dice if their total is high enough.
    if table.choose(Pace) == Pace.JOG:
        s.space[me] += table.roll(6)
    else:
        total = table.roll(6) + table.roll(6)
        table.note(STUMBLE, total < rules.sprint_needs)
        if total >= rules.sprint_needs:
            s.space[me] += total

    # Once someone is home, finish the round. Whoever is furthest wins.
    last_in_round = me == rules.players - 1
    if max(s.space) >= rules.track and (last_in_round or not rules.equal_turns):
        table.end(s.space)
    table.end_turn()


# How the bots choose. Add more ways to play; the first is the default. Try --play "sprinter(until=10)".
@game.strategy
def sprinter(s, rules, ask, until=4):
    """Sprint until the finish is near, then jog."""
    return Pace.SPRINT if rules.track - s.space[ask.seat] > until else Pace.JOG
