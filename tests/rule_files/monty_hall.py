"""The host opens a door with a goat, all in one step."""

import fairgame as fg


class State(fg.State):
    car: int = fg.hidden(0)
    picked: int = -1
    opened: int = -1


game = fg.Game("Monty Hall", fg.Rules, State)
DOOR = game.decision("door", options=3)


@game.setup
def hide(s, rules, table):
    s.car = table.pick(3)


@game.step
def step(s, rules, table):
    s.picked = table.choose(DOOR)
    s.opened = table.pick([int(door != s.car and door != s.picked) for door in range(3)])
    for door in range(3):
        table.offer(door, door != s.opened)
    if table.choose_offered(DOOR) == s.car:
        table.win(0)
    else:
        table.end()


@game.redeal
def redeal(s, rules, table, seat):
    s.car = table.pick(3)
