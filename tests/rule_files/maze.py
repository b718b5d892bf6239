"""A game on any small graph. An option leads to one of three places; -1, -2 and -3 are the endings."""

import fairgame as fg


class Rules(fg.Rules):
    players: int = fg.rule(2)
    owners: tuple[int, ...] = fg.rule((0,))
    leads: tuple[int, ...] = fg.rule((-1, -1, -1, -2, -2, -2))


class State(fg.State):
    place: int = 0


game = fg.Game("Maze", Rules, State, max_turns=2000)
WAY = game.decision("way", options=2)


@game.step
def step(s, rules, table):
    way = table.choose(WAY, seat=rules.owners[s.place] % rules.players)
    s.place = rules.leads[6 * s.place + 3 * way + table.pick(3)]
    if s.place == -3 or s.place == -1 - rules.players:
        table.end()
    elif s.place < 0:
        table.win(-1 - s.place)
    table.end_turn()
