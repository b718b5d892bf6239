"""Seed Swap, an invented game: keep one packet of seeds and pass the rest, to plant the garden that scores most.

Everybody picks at once. When the hands are empty, new ones are dealt, and they go round the other way. The sheet says
what a card scores at the end:

    points       for the card itself
    set, bonus   the bonus for each full set of so many of this card
    likes, each  so many points for each card of that bed in your garden

Whoever has most cards of a bed, alone, gets a prize. The most points win, and then the most different cards.
"""

from enum import IntEnum

import fairgame as fg


class Bed(IntEnum):
    ROOT = 0
    LEAF = 1
    BLOOM = 2
    FRUIT = 3


class Rules(fg.Rules):
    players: int = fg.rule(3, "People at the table", min=2, max=5)
    hand: int = fg.rule(7, "Cards in each new hand", min=1)
    seasons: int = fg.rule(2, "Hands that each player is dealt", min=1)
    prize: int = fg.rule(3, "Points for the most cards of a bed", min=0)
    cards: fg.Sheet = fg.sheet("seed_swap.csv", "Every kind of seed", key="name", kinds={"bed": Bed, "likes": Bed})

    def check(self) -> None:
        if self.players * self.hand * self.seasons > self.cards.copies.sum():
            raise fg.RuleError(f"The deck has {self.cards.copies.sum()} cards, which is too few for so many hands.")
        if self.cards.set.min() < 1:
            raise fg.RuleError("A set has one card or more.")


def kinds(rules: Rules) -> int:
    return len(rules.cards)


def card_names(rules: Rules) -> tuple[str, ...]:
    return rules.cards.names


class State(fg.State):
    deck: fg.Ints = fg.array(kinds, start=lambda rules: rules.cards.copies, hidden=True, labels=card_names)
    hand: fg.Ints = fg.per_seat(kinds, private=True, labels=card_names)
    kept: fg.Ints = fg.per_seat(start=-1, private=True)  # face down, until all have picked
    garden: fg.Ints = fg.per_seat(kinds, labels=card_names)
    beds: fg.Ints = fg.per_seat(len(Bed), labels=Bed)  # the cards of each bed in a garden
    picks: int = 0  # that everybody has made


game = fg.Game("Seed Swap", Rules, State)
game.variant("no_prizes", "Nothing for the most cards of a bed", prize=0)

KEEP = game.decision("keep", labels=card_names)
PLANTED = game.event("planted", "A card joins a garden", labels=card_names)
PRIZE = game.event("prize", "A bed's prize is won", labels=Bed)


@game.setup
def setup(s: State, rules: Rules, table: fg.Table) -> None:
    for seat in range(rules.players):
        table.deal(s.deck, s.hand[seat], rules.hand)


@game.step
def step(s: State, rules: Rules, table: fg.Table) -> None:
    me = table.seat
    s.kept[me] = table.choose(KEEP, among=s.hand[me])
    s.hand[me][s.kept[me]] -= 1
    if me == rules.players - 1:
        plant(s, rules, table)
        if s.picks == rules.hand * rules.seasons:
            finish(s, rules, table)
        elif s.picks % rules.hand == 0:
            setup(s, rules, table)
        else:
            pass_hands(s, rules)
    table.end_turn()


def plant(s: State, rules: Rules, table: fg.Table) -> None:
    for seat in range(rules.players):
        card, s.kept[seat] = s.kept[seat], -1
        s.garden[seat][card] += 1
        s.beds[seat][rules.cards.bed[card]] += 1
        table.note(PLANTED, label=card, seat=seat)
    s.picks += 1


def pass_hands(s: State, rules: Rules) -> None:
    """Swapping each pair of neighbours in turn moves every hand on by one seat."""
    for swap in range(rules.players - 1):
        seat = swap if s.picks // rules.hand % 2 else rules.players - 2 - swap
        for card in range(len(rules.cards)):
            s.hand[seat][card], s.hand[seat + 1][card] = s.hand[seat + 1][card], s.hand[seat][card]


def harvest(s: State, cards: fg.Sheet, seat: int) -> int:
    """Return what a garden's cards score."""
    total = 0
    for card in range(len(cards)):
        count = s.garden[seat][card]
        total += count * (cards.points[card] + cards.each[card] * s.beds[seat][cards.likes[card]])
        total += count // cards.set[card] * cards.bonus[card]
    return total


def finish(s: State, rules: Rules, table: fg.Table) -> None:
    points = [harvest(s, rules.cards, seat) for seat in range(rules.players)]
    for bed in range(len(Bed)):
        most = max(beds[bed] for beds in s.beds)
        leaders = [seat for seat in range(rules.players) if s.beds[seat][bed] == most]
        if len(leaders) == 1:
            points[leaders[0]] += rules.prize
            table.note(PRIZE, label=bed, seat=leaders[0])
    table.end(points, [sum(1 for count in garden if count) for garden in s.garden])


@game.redeal
def redeal(s: State, rules: Rules, table: fg.Table, seat: int) -> None:
    """Deal the other hands from all that the seat cannot see now. This forgets the hands that it has passed on."""
    for card in range(len(rules.cards)):
        seen = s.hand[seat][card] + (1 if s.kept[seat] == card else 0) + sum(garden[card] for garden in s.garden)
        s.deck[card] = rules.cards.copies[card] - seen
    for other in range(rules.players):
        if other != seat:
            table.deal(s.deck, s.hand[other], rules.hand - s.picks % rules.hand)
            s.kept[other] = table.draw(s.hand[other]) if other < table.seat else -1


@game.strategy
def gardener(s: State, rules: Rules, ask: fg.Ask, hope: float = 0.9, pet: int = -1) -> int:
    """Keep the card that adds most, with a part of each set that there is still time for. A `pet` comes first."""
    cards, me = rules.cards, ask.seat
    left = rules.hand * rules.seasons - s.picks - 1
    choice, most = -1, -1.0
    for card in range(len(cards)):
        if not ask.legal(card):
            continue
        missing = cards.set[card] - 1 - s.garden[me][card] % cards.set[card]  # after this one
        share = (hope * left / (left + 2 * missing)) ** missing / (missing + 1) if missing else 1.0
        liked = sum(
            s.garden[me][one] * cards.each[one] for one in range(len(cards)) if cards.likes[one] == cards.bed[card]
        )
        merit = cards.points[card] + share * cards.bonus[card] + liked + 0.1 * s.beds[me][cards.bed[card]]
        merit += cards.each[card] * (s.beds[me][cards.likes[card]] + left / len(Bed)) + (100 if card == pet else 0)
        if merit > most:
            choice, most = card, merit
    return choice
