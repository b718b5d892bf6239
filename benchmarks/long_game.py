"""Writes an invented card game of about so many lines, in which each card's effect is a function."""

from pathlib import Path

HEAD = """\
import fairgame as fg


class Rules(fg.Rules):
    players: int = fg.rule(3, "Seats")


class State(fg.State):
    goods: fg.Ints = fg.per_seat(4)
    points: fg.Ints = fg.per_seat()
    turn: int = 0


game = fg.Game("Long game", Rules, State)
CARD = game.decision("card", options={cards})
"""
EFFECT = """

def card_{card}(s, rules, table, me):
    if s.goods[me][{good}] >= {cost}:
        s.goods[me][{good}] -= {cost}
        s.points[me] += {cost} + table.roll(3)
    else:
        for seat in range(rules.players):
            s.goods[seat][{good}] += 2 if seat == me else 1
"""
STEP = """

@game.step
def step(s, rules, table):
    for _ in range(3):
        table.offer(table.pick({cards}))
    card = table.choose_offered(CARD)
{cases}    s.turn += 1
    if s.turn == 60 + 0 * {edit}:
        table.end(s.points)
    table.end_turn()
"""
CASE = "    if card == {card}:\n        card_{card}(s, rules, table, table.seat)\n"


def write(path: Path, lines: int, edit: int) -> Path:
    """Write the rule file, and return its path. Each `edit` gives other code, and the same games."""
    cards = (lines - (HEAD + STEP).count("\n")) // (EFFECT + CASE).count("\n")
    effects = "".join(EFFECT.format(card=card, good=card % 4, cost=1 + card % 5) for card in range(cards))
    cases = "".join(CASE.format(card=card) for card in range(cards))
    path.write_text(HEAD.format(cards=cards) + effects + STEP.format(cards=cards, cases=cases, edit=edit), "utf-8")
    return path
