"""Each seat gets a private card and makes a move. The second may see the first's. A table of scores decides."""

import fairgame as fg


class Rules(fg.Rules):
    players: int = fg.rule(2)
    deals: tuple[int, ...] = fg.rule((1, 1, 1, 1))
    scores: tuple[int, ...] = fg.rule((0,) * 16)
    open_move: bool = fg.rule(True)


class State(fg.State):
    card: fg.Ints = fg.per_seat(private=True)
    move: fg.Ints = fg.per_seat(private=True)
    shown: int = 0


game = fg.Game("Bluff", Rules, State, plays_for="score")
MOVE = game.decision("move", options=2)


@game.setup
def deal(s, rules, table):
    s.card[0], s.card[1] = divmod(table.pick(rules.deals), 2)


@game.step
def step(s, rules, table):
    s.move[0] = table.choose(MOVE, seat=0)
    s.shown = s.move[0] * rules.open_move
    s.move[1] = table.choose(MOVE, seat=1)
    score = rules.scores[8 * s.card[0] + 4 * s.card[1] + 2 * s.move[0] + s.move[1]]
    table.end((score, -score))
