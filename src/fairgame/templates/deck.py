"""A card game with secret hands: the highest card takes the trick, and the most tricks win."""

import fairgame as fg

CARDS = ("ten", "jack", "queen", "king", "ace")  # from low to high: in the code a ten is 0 and an ace is 4


# Numbers that you may want to change. Try one without editing this file: add --set hand_size=4 to a command.
class Rules(fg.Rules):
    players: int = fg.rule(2, "People at the table", min=2, max=4)
    copies: int = fg.rule(4, "How many of each card the deck has", min=4)
    hand_size: int = fg.rule(3, "Cards dealt to each player", min=1, max=5)


# All that changes during a game. A pile is a count of each card, so s.deck[4] is the number of aces left.
class State(fg.State):
    deck: fg.Ints = fg.array(len(CARDS), hidden=True, labels=CARDS)  # hidden: no seat sees it
    hand: fg.Ints = fg.per_seat(len(CARDS), private=True, labels=CARDS)  # private: each seat sees its own
    played: fg.Ints = fg.array(len(CARDS), labels=CARDS)
    trick: fg.Ints = fg.per_seat(start=-1, holds={-1: "none", **dict(enumerate(CARDS))})  # each seat's card
    tricks_won: fg.Ints = fg.per_seat()


game = fg.Game("My Game", Rules, State)
CARD = game.decision("card", options=len(CARDS), labels=CARDS)  # what a player may choose
TAKES = game.event("takes", "The card that takes a trick", labels=CARDS)  # the report counts each event


@game.setup  # runs once, first. Seats count from 0 here, and from 1 in results
def setup(s, rules, table):
    s.deck[:] = rules.copies
    for seat in range(rules.players):
        deal(s, table, seat, rules.hand_size)


def deal(s, table, seat, cards):
    for _ in range(cards):
        s.hand[seat, table.draw(s.deck)] += 1


@game.step  # the rulebook: it runs until the game ends. All chance and choices go through `table`
def step(s, rules, table):
    # On your turn, play a card from your hand, face up.
    me = table.seat
    for card in range(len(CARDS)):
        table.offer(card, when=s.hand[me, card] > 0)
    card = table.choose_offered(CARD)
    s.hand[me, card] -= 1
    s.played[card] += 1
    s.trick[me] = card
    next_seat = (me + 1) % rules.players

    # When all have played, the highest card takes the trick and leads. Of equal cards, the first played wins.
    if min(s.trick) >= 0:
        while s.trick[next_seat] < max(s.trick):
            next_seat = (next_seat + 1) % rules.players
        table.note(TAKES, label=s.trick[next_seat], seat=next_seat)
        s.tricks_won[next_seat] += 1
        s.trick[:] = -1
        if sum(s.tricks_won) == rules.hand_size:
            table.end(s.tricks_won)
    table.end_turn(next_seat)


@game.redeal  # guesses what `seat` cannot see, so that `--play search` can think ahead without cheating
def redeal(s, rules, table, seat):
    s.deck[:] = rules.copies - s.played - s.hand[seat]
    for other in range(rules.players):
        if other != seat:
            deal(s, table, other, rules.hand_size - sum(s.tricks_won) - int(s.trick[other] >= 0))


@game.strategy  # how the bots choose. Add more ways to play; the first is the default
def thrifty(s, rules, ask):
    """Play the lowest card that beats the trick so far, or else your lowest."""
    mine = [card for card in range(len(CARDS)) if ask.legal(card)]
    better = [card for card in mine if card > max(s.trick)]
    return better[0] if better else mine[0]
