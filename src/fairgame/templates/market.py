"""Buy cards from a market for income and for points. The cards are in a spreadsheet, and are invented."""

import fairgame as fg


class Rules(fg.Rules):
    players: int = fg.rule(2, "People at the table", min=2, max=4)
    rounds: int = fg.rule(10, "Turns for each player", min=1)
    wage: int = fg.rule(2, "Coins for each turn, besides your income", min=0)
    on_offer: int = fg.rule(5, "Cards in the market", min=1)
    head_start: int = fg.rule(1, "Coins that every seat but the first starts with", min=0)
    # Each row is a card. `fairgame price` says what each should cost, beside the others of its kind.
    cards: fg.Sheet = fg.sheet("my_game.csv", "Every card", cost="cost")


def card_names(rules: Rules) -> tuple[str, ...]:
    return rules.cards.names


class State(fg.State):
    # A pile of cards is a count of each kind.
    deck: fg.Ints = fg.array(lambda rules: len(rules.cards), start=lambda rules: rules.cards.copies, labels=card_names)
    market: fg.Ints = fg.array(lambda rules: len(rules.cards), labels=card_names)
    coins: fg.Ints = fg.per_seat()
    income: fg.Ints = fg.per_seat()
    points: fg.Ints = fg.per_seat()
    turn: int = 0


game = fg.Game("My Game", Rules, State)
BUY = game.decision("buy", labels=lambda rules: (*rules.cards.names, "Save"))
BOUGHT = game.event("bought", "A card is bought", labels=card_names)


@game.setup
def setup(s: State, rules: Rules, table: fg.Table) -> None:
    table.deal(s.deck, s.market, rules.on_offer)
    for seat in range(1, rules.players):
        s.coins[seat] = rules.head_start


@game.step
def step(s: State, rules: Rules, table: fg.Table) -> None:
    """Earn your coins, and buy one card or save. The most points win, and then the most coins."""
    me, cards = table.seat, rules.cards
    s.coins[me] += rules.wage + s.income[me]
    table.offer(len(cards))  # to save
    card = table.choose(BUY, among=s.market * (cards.cost <= s.coins[me]))
    if card < len(cards):
        s.coins[me] -= cards.cost[card]
        s.income[me] += cards.income[card]
        s.points[me] += cards.points[card]
        s.market[card] -= 1
        table.deal(s.deck, s.market)
        table.note(BOUGHT, label=card)
    s.turn += 1
    if s.turn == rules.rounds * rules.players:
        table.end(s.points, s.coins)
    table.end_turn()


@game.strategy
def shopper(s: State, rules: Rules, ask: fg.Ask, pet: int = -1) -> int:
    """Buy the card that will pay most by the end, and a `pet` such as `shopper(pet=mill)` whenever you can."""
    cards, left = rules.cards, rules.rounds - 1 - s.turn // rules.players
    choice, most = len(cards), 0
    for card in range(len(cards)):
        merit = cards.points[card] + cards.income[card] * max(left - 1, 0) + (100 if card == pet else 0)
        if ask.legal(card) and merit > most:
            choice, most = card, merit
    return choice
