"""Lucky Star: roll along 100 blocks of arrows, cards and parties, and land exactly on the star."""

from enum import IntEnum

import fairgame as fg

from . import _lucky_board as board
from ._lucky_board import STAR, START, Party

NOBODY, SIDES = -1, 6
CARDS = ("forward", "send back", "roll twice", "swap")


class Rules(board.Board):
    copies: tuple[int, ...] = fg.rule(
        (6, 6, 6, 6),
        "Cards in the deck: go forward, send a player back, roll twice and choose, swap places",
        min=0,
        assumed="The 24 cards were never published. Hands are secret, and you may play one card before moving",
    )
    stride: int = fg.rule(3, "Blocks that a card moves a pawn", min=0, assumed="Never published")
    reach: int = fg.rule(10, "A swap is with a player within so many blocks", min=0, assumed="Never published")
    cards_return: bool = fg.rule(True, "A played card is shuffled back", assumed="Stated only for the skill version")
    exact_landing: bool = fg.rule(True, "A roll past the star is wasted", assumed="A reading of 'land on the star'")

    def check(self) -> None:
        super().check()
        if len(self.copies) != len(CARDS):
            raise fg.RuleError("copies takes four numbers, one for each kind of card.")


class State(board.Pawns):
    hand: fg.Ints = fg.per_seat(len(CARDS), private=True, labels=CARDS)  # how many of each card
    deck: fg.Ints = fg.array(len(CARDS), start=lambda rules: rules.copies, hidden=True, labels=CARDS)
    spent: fg.Ints = fg.array(len(CARDS), labels=CARDS)  # played cards that did not return
    rolls: fg.Ints = fg.array(2)  # two rolls that wait for a choice, or 0
    shown: fg.Ints = fg.array(1, scratch=True)  # the card being played


game = fg.Game("Lucky Star", Rules, State, max_turns=2000)
game.variant("teams", "Teams of two", team_size=2)

TARGET = game.decision("target", labels=board.seats)

PLAYED = game.event("played", "A card is played", labels=CARDS)
PARTY = game.event("party", "Which party it is", labels=Party)
ARROW = game.event("arrow", "An arrow carries a pawn", labels=("forward", "back"))
HIT = game.event("hit_the_star", "A move from within one roll of the star wins")
WASTED = game.event("wasted_roll", "A roll goes past the star", when=lambda rules: rules.exact_landing)


@game.decision
class Card(IntEnum):
    FORWARD = 0
    SEND_BACK = 1
    ROLL_TWICE = 2
    SWAP = 3
    NONE = 4


@game.decision
class Keep(IntEnum):
    FIRST_ROLL = 0
    SECOND_ROLL = 1


@game.step
def step(s: State, rules: Rules, table: fg.Table) -> None:
    if s.rolls[0]:
        roll = s.rolls[table.choose(Keep)]
        s.rolls[:] = 0
        move(s, rules, table, roll)
    elif play_a_card(s, rules, table) == Card.ROLL_TWICE:
        s.rolls[0] = table.roll(SIDES)
        s.rolls[1] = table.roll(SIDES)
    else:
        move(s, rules, table, table.roll(SIDES))


def play_a_card(s: State, rules: Rules, table: fg.Table) -> int:
    me = table.seat
    if s.held[me] == 0:
        return Card.NONE
    can_swap = any(can_target(s, rules, me, Card.SWAP, seat) for seat in range(rules.players))
    for kind in range(len(CARDS)):
        table.offer(kind, s.hand[me][kind] > 0 and (kind != Card.SWAP or can_swap))
    table.offer(Card.NONE)
    card = s.shown[0] = table.choose_offered(Card)
    if card == Card.NONE:
        return card
    table.note(PLAYED, label=card)
    s.hand[me][card] -= 1
    s.held[me] -= 1
    if rules.cards_return:
        s.deck[card] += 1
    else:
        s.spent[card] += 1

    if card == Card.FORWARD:
        board.push(s, me, rules.stride)
    elif card != Card.ROLL_TWICE:
        for seat in range(rules.players):
            table.offer(seat, can_target(s, rules, me, card, seat))
        target = table.choose_offered(TARGET)
        if card == Card.SWAP:
            board.swap(s, me, target)
        else:
            board.push(s, target, -rules.stride)
    return card


def can_target(s: State, rules: Rules, me: int, card: int, seat: int) -> bool:
    return seat != me and (card != Card.SWAP or abs(s.block[seat] - s.block[me]) <= rules.reach)


def move(s: State, rules: Rules, table: fg.Table, roll: int) -> None:
    me = table.seat
    block = s.block[me] + roll
    wasted = block > STAR and rules.exact_landing
    if s.block[me] + SIDES >= STAR:
        table.note(HIT, block >= STAR and not wasted)
    if wasted:
        table.note(WASTED)
    elif block >= STAR:
        s.block[me] = STAR
        board.win_with_partners(rules, table, me)
    else:
        land(s, rules, table, block)
    table.end_turn()


def land(s: State, rules: Rules, table: fg.Table, block: int) -> None:
    me = table.seat
    s.block[me] = board.after_arrow(rules, block)
    if s.block[me] != block:
        table.note(ARROW, label=0 if s.block[me] > block else 1)
    if board.is_black(rules, block):
        draw(s, table, me)
    if block in rules.party_blocks:
        party = board.hold_party(s, rules, table)
        for kind in range(len(Party)):
            table.note(PARTY, kind == party, kind)


def draw(s: State, table: fg.Table, seat: int) -> None:
    if s.deck.sum() > 0:
        s.hand[seat][table.draw(s.deck)] += 1
        s.held[seat] += 1


@game.redeal
def redeal(s: State, rules: Rules, table: fg.Table, seat: int) -> None:
    for card in range(len(CARDS)):
        s.deck[card] = rules.copies[card] - s.spent[card] - s.hand[seat][card]
    for other in range(rules.players):
        for _ in range(0 if other == seat else s.held[other]):
            s.hand[other][table.draw(s.deck)] += 1


@game.strategy
def planner(s: State, rules: Rules, ask: fg.Ask, patience: float = 4.0) -> int:
    """Look one roll ahead, and keep a card until it gains `patience` blocks."""
    me = ask.seat
    if ask.about(Keep):
        first, second = worth(rules, s.block[me], s.rolls[0]), worth(rules, s.block[me], s.rolls[1])
        return Keep.FIRST_ROLL if first >= second else Keep.SECOND_ROLL
    if ask.about(TARGET):
        return best_target(s, rules, me, s.shown[0])[0]
    choice, most = int(Card.NONE), patience
    for card in range(len(CARDS)):
        if ask.legal(card) and (blocks := gain(s, rules, me, card)) > most:
            choice, most = card, blocks
    return choice


@game.strategy
def eager(s: State, rules: Rules, ask: fg.Ask) -> int:
    """Play a card as soon as it gains anything."""
    return planner(s, rules, ask, 0.0)


@game.strategy
def no_cards(s: State, rules: Rules, ask: fg.Ask) -> int:
    """Only roll."""
    return Card.NONE


def worth(rules: Rules, block: int, roll: int) -> int:
    """Return how good a roll is, in blocks. The last six are alike, since each needs one exact roll."""
    if block + roll == STAR or (block + roll > STAR and not rules.exact_landing):
        return STAR + 50
    return min(board.after_arrow(rules, block + roll), STAR - SIDES)


def outlook(rules: Rules, block: int) -> float:
    block = min(max(block, START), STAR - 1)
    return sum(worth(rules, block, roll) for roll in range(1, SIDES + 1)) / SIDES


def gain(s: State, rules: Rules, me: int, card: int) -> float:
    here = s.block[me]
    if card == Card.FORWARD:
        return outlook(rules, here + rules.stride) - outlook(rules, here)
    if card == Card.ROLL_TWICE:
        better = 0
        for first in range(1, SIDES + 1):
            one = worth(rules, here, first)
            for second in range(1, first):
                better += abs(one - worth(rules, here, second))
        return better / SIDES**2
    return best_target(s, rules, me, card)[1]


def best_target(s: State, rules: Rules, me: int, card: int) -> tuple[int, float]:
    """Return whom to play a card on, and the gain. A rival's loss counts for less, the further it is behind."""
    target, most = NOBODY, 0.0
    for seat in range(rules.players):
        if can_target(s, rules, me, card, seat):
            now = outlook(rules, s.block[seat])
            loss = now - outlook(rules, s.block[me] if card == Card.SWAP else s.block[seat] - rules.stride)
            threat = -1.0 if board.are_partners(rules, me, seat) else 10 / (10 + s.block.max() - s.block[seat])
            blocks = loss * (threat + (1 if card == Card.SWAP else 0))
            if target == NOBODY or blocks > most:
                target, most = seat, blocks
    return target, most


@game.formula(play="no_cards")
def odds_of_the_board(rules: Rules) -> dict[str, float]:
    """From each of the last six blocks, just one face lands on the star."""
    return board.odds_of_parties(rules) | ({"event.hit_the_star.rate": 1 / SIDES} if rules.exact_landing else {})
