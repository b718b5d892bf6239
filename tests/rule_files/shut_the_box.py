"""Shut the Box with nine tiles and two dice throughout. Best play shuts it 7.14% of the time."""

import fairgame as fg


class Rules(fg.Rules):
    players: int = fg.rule(1, "Seats")


class State(fg.State):
    shut: fg.Ints = fg.array(9)


game = fg.Game("Shut the Box", Rules, State)
SETS = tuple(m for m in range(1, 512) if sum(t + 1 for t in range(9) if m >> t & 1) <= 12)
SUMS = tuple(sum(t + 1 for t in range(9) if m >> t & 1) for m in SETS)
TILES = game.decision("tiles", options=len(SETS))


@game.step
def step(s, rules, table):
    total = table.roll(6) + table.roll(6)
    shut = 0
    for t in range(9):
        shut |= s.shut[t] << t
    for k in range(len(SETS)):
        table.offer(k, SUMS[k] == total and SETS[k] & shut == 0)
    k = table.choose_offered(TILES, otherwise=-1)
    if k < 0:
        table.end()
        return
    for t in range(9):
        s.shut[t] |= SETS[k] >> t & 1
    if shut | SETS[k] == 511:
        table.win(0)
    table.end_turn()
