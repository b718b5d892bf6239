"""Cinder Court, an invented deck builder: buy servants, money and titles at a court under a volcano.

A turn has one action and one buy, and cards give more. After your actions you lay down the rest of your hand, which
pays its coins, and you shop. Soot takes a coin away. A little change may be saved for the next turn. Once the
volcano wakes, it burns one unsold crown after every round. The game ends with the round in which the last crown goes,
so nobody can stall it, and the most points win, then the most coins.

The sheet says what an action does when it is played:

    coins, cards, actions, buys   you get so many more
    trash                         you may remove so many cards in your hand from the game
    junk, discard                 each rival takes so much soot, then discards so many cards of their choice
    guard                         until your next turn, so many of those blows miss you

`start` is the copies in each first deck, and `copies` is the size of the pile for each player at the table.
"""

from enum import IntEnum

import fairgame as fg


class Kind(IntEnum):
    MONEY = 0
    ACTION = 1
    TITLE = 2
    CROWN = 3  # a title whose pile is the clock
    JUNK = 4


class Rules(fg.Rules):
    players: int = fg.rule(2, "People at the table", min=2, max=4)
    hand: int = fg.rule(5, "Cards drawn for each turn", min=1)
    least_hand: int = fg.rule(3, "No attack takes a hand below this", min=0)
    purse: int = fg.rule(2, "Unspent coins that may be saved for the next turn", min=0)
    head_start: int = fg.rule(2, "Coins that every seat but the first starts with", min=0)
    eruption: int = fg.rule(17, "A crown burns after this round, and after each later one", min=1)
    cards: fg.Sheet = fg.sheet("cinder_court.csv", "Every pile", key="name", kinds={"kind": Kind})


def piles(rules: Rules) -> int:
    return len(rules.cards)


def card_names(rules: Rules) -> tuple[str, ...]:
    return rules.cards.names


def cards_or_pass(rules: Rules) -> tuple[str, ...]:
    return (*rules.cards.names, "Pass")


class State(fg.State):
    supply: fg.Ints = fg.array(piles, labels=card_names)  # this and the next five count the copies of each card
    owned: fg.Ints = fg.per_seat(piles, labels=card_names)  # the sum of the next four
    deck: fg.Ints = fg.per_seat(piles, hidden=True, labels=card_names)
    hand: fg.Ints = fg.per_seat(piles, private=True, labels=card_names)
    laid: fg.Ints = fg.per_seat(piles, labels=card_names)  # on the table until the turn ends
    discards: fg.Ints = fg.per_seat(piles, labels=card_names)  # face up
    held: fg.Ints = fg.per_seat()  # anybody may count a hand
    points: fg.Ints = fg.per_seat()
    coins: fg.Ints = fg.per_seat()
    guard: fg.Ints = fg.per_seat()
    to_discard: fg.Ints = fg.per_seat()
    to_trash: int = 0
    actions: int = 1
    buys: int = 1
    shopping: bool = False
    round: int = 1


game = fg.Game("Cinder Court", Rules, State)
game.variant("no_purse", "Unspent coins are lost", purse=0)

PLAY = game.decision("play", labels=cards_or_pass)
BUY = game.decision("buy", labels=cards_or_pass)
TRASH = game.decision("trash", labels=cards_or_pass)
DISCARD = game.decision("discard", labels=card_names)

BOUGHT = game.event("bought", "A card is bought", labels=card_names)
TRASHED = game.event("trashed", "A card is removed from the game")
BLOCKED = game.event("blocked", "A guard stops a blow")
BURNT = game.event("burnt", "The volcano burns a crown")


@game.setup
def setup(s: State, rules: Rules, table: fg.Table) -> None:
    cards = rules.cards
    for card in range(len(cards)):
        s.supply[card] = cards.copies[card] * rules.players
    for seat in range(rules.players):
        for card in range(len(cards)):
            s.owned[seat][card] = s.deck[seat][card] = cards.start[card]
            s.points[seat] += cards.start[card] * cards.points[card]
        s.coins[seat] = rules.head_start if seat > 0 else 0
        draw(s, table, seat, rules.hand)


@game.step
def step(s: State, rules: Rules, table: fg.Table) -> None:
    """Make one choice. An action is settled in full before the next is played."""
    if s.to_discard.sum() > 0:
        discard(s, table, next(seat for seat in range(rules.players) if s.to_discard[seat] > 0))
    elif s.to_trash > 0:
        trash(s, rules.cards, table)
    elif s.shopping:
        buy(s, rules, table)
    else:
        play(s, rules, table)


def play(s: State, rules: Rules, table: fg.Table) -> None:
    me, cards = table.seat, rules.cards
    table.offer(len(cards))
    card = table.choose(PLAY, among=s.hand[me] * (cards.kind == Kind.ACTION) * s.actions)
    if card == len(cards):
        lay_down(s, cards, me)
        return
    take_from_hand(s, me, card)
    s.laid[me][card] += 1
    s.coins[me] += cards.coins[card]
    s.actions += cards.actions[card] - 1
    s.buys += cards.buys[card]
    s.guard[me] += cards.guard[card]
    s.to_trash = cards.trash[card]
    draw(s, table, me, cards.cards[card])
    for later in range(1, rules.players):
        attack(s, rules, table, (me + later) % rules.players, card)


def attack(s: State, rules: Rules, table: fg.Table, rival: int, card: int) -> None:
    cards = rules.cards
    for _ in range(cards.junk[card]):
        if s.supply[cards.row("soot")] > 0 and not blocks(s, table, rival):
            gain(s, cards, rival, cards.row("soot"))
    for _ in range(cards.discard[card]):
        if s.held[rival] - s.to_discard[rival] > rules.least_hand and not blocks(s, table, rival):
            s.to_discard[rival] += 1


def blocks(s: State, table: fg.Table, seat: int) -> bool:
    """Use up a point of guard, if the seat has one."""
    guarded = bool(s.guard[seat] > 0)
    table.note(BLOCKED, guarded, seat=seat)
    if guarded:
        s.guard[seat] -= 1
    return guarded


def discard(s: State, table: fg.Table, seat: int) -> None:
    card = table.choose(DISCARD, among=s.hand[seat], seat=seat)
    take_from_hand(s, seat, card)
    s.discards[seat][card] += 1
    s.to_discard[seat] -= 1


def trash(s: State, cards: fg.Sheet, table: fg.Table) -> None:
    me = table.seat
    table.offer(len(cards))
    card = table.choose(TRASH, among=s.hand[me])
    if card == len(cards):
        s.to_trash = 0
        return
    take_from_hand(s, me, card)
    s.owned[me][card] -= 1
    s.points[me] -= cards.points[card]
    s.to_trash -= 1
    table.note(TRASHED)


def lay_down(s: State, cards: fg.Sheet, seat: int) -> None:
    """Show the rest of the hand. Every card but an action pays its coins, and nobody goes into debt."""
    for card in range(len(cards)):
        if cards.kind[card] != Kind.ACTION:
            s.coins[seat] += s.hand[seat][card] * cards.coins[card]
        s.laid[seat][card] += s.hand[seat][card]
        s.hand[seat][card] = 0
    s.coins[seat] = max(s.coins[seat], 0)
    s.held[seat] = 0
    s.shopping = True


def buy(s: State, rules: Rules, table: fg.Table) -> None:
    me, cards = table.seat, rules.cards
    table.offer(len(cards))
    card = table.choose(BUY, among=s.supply * (cards.cost <= s.coins[me]) * (cards.kind != Kind.JUNK))
    if card < len(cards):
        s.coins[me] -= cards.cost[card]
        s.buys -= 1
        gain(s, cards, me, card)
        table.note(BOUGHT, label=card)
    if card == len(cards) or s.buys == 0:
        finish_turn(s, rules, table)


def finish_turn(s: State, rules: Rules, table: fg.Table) -> None:
    me = table.seat
    for card in range(len(rules.cards)):
        s.discards[me][card] += s.laid[me][card]
        s.laid[me][card] = 0
    draw(s, table, me, rules.hand)
    s.coins[me] = min(s.coins[me], rules.purse)
    s.actions, s.buys, s.shopping = 1, 1, False
    s.guard[(me + 1) % rules.players] = 0  # a guard lasts until its owner's next turn
    if me == rules.players - 1:
        finish_round(s, rules, table)
    table.end_turn()


def finish_round(s: State, rules: Rules, table: fg.Table) -> None:
    crown = rules.cards.row("ember crown")
    if s.round >= rules.eruption and s.supply[crown] > 0:
        s.supply[crown] -= 1
        table.note(BURNT)
    if s.supply[crown] == 0:
        table.end(s.points, s.coins)
    s.round += 1


def gain(s: State, cards: fg.Sheet, seat: int, card: int) -> None:
    s.supply[card] -= 1
    s.owned[seat][card] += 1
    s.discards[seat][card] += 1
    s.points[seat] += cards.points[card]


def take_from_hand(s: State, seat: int, card: int) -> None:
    s.hand[seat][card] -= 1
    s.held[seat] -= 1


def draw(s: State, table: fg.Table, seat: int, count: int) -> None:
    s.held[seat] += table.deal(s.deck[seat], s.hand[seat], count, reshuffle=s.discards[seat])


@game.redeal
def redeal(s: State, rules: Rules, table: fg.Table, seat: int) -> None:
    """What a seat owns and does not show is in its deck or its hand."""
    for other in range(rules.players):
        for card in range(len(rules.cards)):
            shown = s.laid[other][card] + s.discards[other][card]
            s.deck[other][card] = s.owned[other][card] - shown - s.hand[other][card]
        if other != seat:
            table.deal(s.deck[other], s.hand[other], s.held[other])


@game.strategy
def courtier(
    s: State,
    rules: Rules,
    ask: fg.Ask,
    kilns: int = 1,
    imps: int = 0,
    earners: int = 4,
    dancers: int = 4,
    drawers: int = 2,
    late: int = 4,
) -> int:
    """Buy crowns, money and a few actions, and lesser titles in the last `late` rounds or so.

    The others cap its cards that: trash two, give soot, pay and draw, force a discard, draw three.
    """
    if not ask.about(BUY):
        return from_hand(s, rules.cards, ask)
    cards, mine = rules.cards, s.owned[ask.seat]
    for card in range(len(cards)):
        kilns -= mine[card] if cards.trash[card] >= 2 else 0
        imps -= mine[card] if cards.junk[card] > 0 else 0
        drawers -= mine[card] if cards.cards[card] >= 3 else 0
        dancers -= mine[card] if cards.discard[card] > 0 else 0
        earners -= mine[card] if cards.coins[card] >= 2 and cards.cards[card] > 0 else 0
    crowns = s.supply[cards.row("ember crown")]
    rounds_left = min(2 * crowns // rules.players, (max(rules.eruption - s.round, 0) + crowns + 1) // 2)
    choice, most = len(cards), 0.0
    for card in range(len(cards)):
        merit = 0.0  # roughly the coins that the card adds to a hand
        if cards.kind[card] == Kind.CROWN:
            merit = 100.0 + cards.points[card]
        elif cards.kind[card] == Kind.TITLE and rounds_left <= late + 2 * cards.coins[card]:
            merit = 50.0 + cards.points[card]
        elif cards.kind[card] == Kind.MONEY and cards.coins[card] > 1:
            merit = float(cards.coins[card])
        elif cards.junk[card] > 0 and imps > 0 and s.round <= 8:
            merit = 3.8
        elif cards.trash[card] >= 2 and kilns > 0 and s.round <= 6:
            merit = 3.6
        elif cards.coins[card] >= 2 and cards.cards[card] > 0 and earners > 0:
            merit = 3.4
        elif cards.discard[card] > 0 and dancers > 0:
            merit = 3.0
        elif cards.cards[card] >= 3 and drawers > 0:
            merit = 4.2
        if ask.legal(card) and merit > most:
            choice, most = card, merit
    return choice


@game.strategy
def miser(s: State, rules: Rules, ask: fg.Ask, late: int = 4, pet: int = -1, pets: int = 2) -> int:
    """Buy only money and titles. With `pet`, as in `miser(pet=kiln)`, first buy so many `pets` of that card."""
    if pet >= 0 and ask.about(BUY) and ask.legal(pet) and s.owned[ask.seat][pet] < pets:
        return pet
    return courtier(s, rules, ask, 0, 0, 0, 0, 0, late)


def from_hand(s: State, cards: fg.Sheet, ask: fg.Ask) -> int:
    """Play what gives an action back, then the dearest. Discard what pays least. Trash soot, and spare small change."""
    income = sum(s.owned[ask.seat][card] * cards.coins[card] for card in range(len(cards)))
    choice, most = len(cards), 0
    for card in range(len(cards)):
        if not ask.legal(card):
            continue
        if ask.about(PLAY):
            merit = 100 * cards.actions[card] + cards.cost[card] + 1
        elif ask.about(DISCARD):
            merit = 100 - cards.coins[card] - cards.cards[card]
        elif cards.kind[card] == Kind.JUNK:
            merit = 3
        elif cards.kind[card] == Kind.TITLE:
            merit = 2 if s.round <= 8 and cards.coins[card] == 0 else 0
        else:
            merit = 1 if cards.kind[card] == Kind.MONEY and cards.coins[card] == 1 and income > 12 else 0
        if merit > most:
            choice, most = card, merit
    return choice
