"""Skirmish, an invented game: two factions buy troops from secret hands, and clash after every round."""

from enum import IntEnum

import fairgame as fg


class Faction(IntEnum):
    EMBER = 0  # attacks
    STONE = 1  # guards
    TIDE = 2  # earns
    GALE = 3  # shoots
    HIRED = 4  # nobody plays this one: its cards are in every deck


FACTIONS = ("Ember", "Stone", "Tide", "Gale")


class Rules(fg.Rules):
    players: int = fg.rule(2, "It is a game for two", min=2, max=2)
    life: int = fg.rule(20, "The damage that ends the game", min=1)
    hand: int = fg.rule(4, "Cards in the first hand", min=0)
    wage: int = fg.rule(4, "Gold for each turn", min=0)
    rounds: int = fg.rule(10, "The game ends after this many rounds at most", min=1)
    cards: fg.Sheet = fg.sheet("skirmish.csv", "Every card", key="name", kinds={"faction": Faction, "copies": int})


def card_names(rules: Rules) -> tuple[str, ...]:
    return rules.cards.names


class State(fg.State):
    faction: fg.Ints = fg.per_seat(holds=FACTIONS)
    life: fg.Floats = fg.per_seat(start=lambda rules: rules.life)
    gold: fg.Floats = fg.per_seat()
    deck: fg.Ints = fg.per_seat(lambda rules: len(rules.cards), private=True, labels=card_names)  # counts
    hand: fg.Ints = fg.per_seat(lambda rules: len(rules.cards), private=True, labels=card_names)
    army: fg.Ints = fg.per_seat(lambda rules: len(rules.cards), labels=card_names)
    held: fg.Ints = fg.per_seat()  # anybody may count a hand
    attack: fg.Floats = fg.per_seat()  # this and the next three are sums over the army
    shot: fg.Floats = fg.per_seat()
    guard: fg.Floats = fg.per_seat()
    income: fg.Floats = fg.per_seat()
    round: int = 1


game = fg.Game("Skirmish", Rules, State)
game.variant("balanced", "A dearer Ogre and a cheaper Harpy", **{"cards[ogre].cost": 5, "cards[harpy].cost": 3})
FACTION = game.role("faction", FACTIONS)
PLAYED = game.event("played", "A card joins an army", labels=card_names)
CARD = game.decision("card", labels=lambda rules: (*rules.cards.names, "Pass"))


@game.setup
def setup(s: State, rules: Rules, table: fg.Table) -> None:
    """Each seat gets a faction at random, perhaps the same one, and draws a hand."""
    for seat in range(2):
        s.faction[seat] = table.pick(len(FACTIONS))
        table.assign(FACTION, seat, s.faction[seat])
        s.gold[seat] = rules.wage
        deal(s, rules, table, seat, rules.hand)


@game.step
def step(s: State, rules: Rules, table: fg.Table) -> None:
    """Buy cards from your hand, one at a time. When you pass, take your gold and draw a card."""
    me, cards = table.seat, rules.cards
    for card in range(len(cards)):
        table.offer(card, s.hand[me][card] > 0 and cards.cost[card] <= s.gold[me])
    table.offer(len(cards))
    card = table.choose_offered(CARD)
    if card < len(cards):
        buy(s, cards, me, card)
        table.note(PLAYED, label=card)
        return
    s.gold[me] += rules.wage + s.income[me]
    draw(s, table, me)
    if me == 1:
        clash(s, rules, table)
    table.end_turn()


def buy(s: State, cards: fg.Sheet, seat: int, card: int) -> None:
    s.hand[seat][card] -= 1
    s.held[seat] -= 1
    s.army[seat][card] += 1
    s.gold[seat] -= cards.cost[card]
    s.attack[seat] += cards.attack[card]
    s.shot[seat] += cards.shot[card]
    s.guard[seat] += cards.guard[card]
    s.income[seat] += cards.income[card]


def clash(s: State, rules: Rules, table: fg.Table) -> None:
    """Both armies strike at once. Guard stops attack, and nothing stops a shot. More life wins, and a tie shares."""
    for seat in range(2):
        s.life[1 - seat] -= max(0.0, s.attack[seat] - s.guard[1 - seat]) + s.shot[seat]
    if s.life.min() <= 0 or s.round == rules.rounds:
        for seat in range(2):
            if s.life[seat] == s.life.max():
                table.win(seat)
    s.round += 1


def deal(s: State, rules: Rules, table: fg.Table, seat: int, count: int) -> None:
    """A deck has its faction's cards and the hired ones, less those on the table."""
    for card in range(len(rules.cards)):
        if rules.cards.faction[card] in (s.faction[seat], Faction.HIRED):
            s.deck[seat][card] = rules.cards.copies[card] - s.army[seat][card]
    s.held[seat] = 0
    for _ in range(count):
        draw(s, table, seat)


def draw(s: State, table: fg.Table, seat: int) -> None:
    if s.deck[seat].sum() > 0:
        s.hand[seat][table.draw(s.deck[seat])] += 1
        s.held[seat] += 1


@game.redeal
def redeal(s: State, rules: Rules, table: fg.Table, seat: int) -> None:
    deal(s, rules, table, 1 - seat, s.held[1 - seat])


@game.strategy
def thrifty(s: State, rules: Rules, ask: fg.Ask) -> int:
    """Buy the card that gives the most for its cost. Income is worth less as the game goes on."""
    return favourite(s, rules.cards, ask, True)


@game.strategy
def lavish(s: State, rules: Rules, ask: fg.Ask) -> int:
    """Buy the dearest card that you can afford."""
    return favourite(s, rules.cards, ask, False)


def favourite(s: State, cards: fg.Sheet, ask: fg.Ask, by_value: bool) -> int:
    """Pass only with nothing to buy. Chance settles a tie, so that the order of the sheet's rows does not count."""
    choice, most, ties = len(cards), 0.0, 0
    for card in range(len(cards)):
        if ask.legal(card):
            worth = cards.attack[card] + cards.shot[card] + cards.guard[card] + cards.income[card] * (4 - s.round)
            merit = worth / max(cards.cost[card], 0.5) if by_value else float(cards.cost[card])
            if ties == 0 or merit > most:
                choice, most, ties = card, merit, 1
            elif merit == most:
                ties += 1
                choice = card if ask.chance(1, ties) else choice
    return choice
