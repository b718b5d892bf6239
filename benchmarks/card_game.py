"""Writes an invented card game of any size, in which one card is too strong and one faction too weak."""

import random
from pathlib import Path

STRONG, WEAK = "Card 7", "Clan 3"
RULES = """
import fairgame as fg


class Rules(fg.Rules):
    players: int = fg.rule(2, "Seats")
    cards: fg.Sheet = fg.sheet("cards.csv", "Every card")
    clans: fg.Sheet = fg.sheet("clans.csv", "Every faction")


class State(fg.State):
    points: fg.Ints = fg.per_seat()
    turns: int = 0


game = fg.Game("Many cards", Rules, State)
FACTION = game.role("faction", lambda rules: rules.clans.names)
PLAYED = game.event("played", "A card is played", labels=lambda rules: rules.cards.names)
CARD = game.decision("card", labels=lambda rules: rules.cards.names)


@game.setup
def deal(s, rules, table):
    for seat in range(rules.players):
        clan = table.pick(len(rules.clans))
        table.assign(FACTION, seat, clan)
        s.points[seat] = rules.clans.start[clan]


@game.step
def step(s, rules, table):
    for _ in range(3):
        table.offer(table.pick(len(rules.cards)))
    card = table.choose_offered(CARD)
    table.note(PLAYED, label=card)
    s.points[table.seat] += rules.cards.power[card] - rules.cards.cost[card] + table.roll(20)
    s.turns += 1
    if s.turns == 10 * rules.players:
        table.end(s.points)
    table.end_turn()
"""


def write(folder: Path, cards: int, factions: int) -> Path:
    """Write the rule file and its sheets, and return the rule file's path."""
    chance = random.Random(0)
    costs = {f"Card {number + 1}": chance.randint(1, 6) for number in range(cards)}
    rows = [f"{name},{cost},{cost + 25 * (name == STRONG)}" for name, cost in costs.items()]
    clans = [f"{name},{10 * (name != WEAK)}" for name in (f"Clan {number + 1}" for number in range(factions))]
    (folder / "cards.csv").write_text("\n".join(["name,cost,power", *rows]), encoding="utf-8")
    (folder / "clans.csv").write_text("\n".join(["name,start", *clans]), encoding="utf-8")
    (path := folder / "many_cards.py").write_text(RULES, encoding="utf-8")
    return path
