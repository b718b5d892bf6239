"""Lucky Star, the skill version: move as many blocks as you hold cards, to the star and back."""

from enum import IntEnum
from math import comb, sqrt
from typing import Any

import fairgame as fg

from . import _lucky_board as board
from ._lucky_board import STAR, START, Party

NOBODY = -1
CARDS = ("draw 2", "draw 3", "halve", "copy")


class Phase(IntEnum):
    PLAY = 0
    DISCARD_TWO = 1
    DISCARD_ANY = 2


class Rules(board.Board):
    copies: tuple[int, ...] = fg.rule(
        (16, 16, 8, 8),
        "Cards in the deck: draw 2; draw 3 and discard 2; discard any and draw half; copy an opponent's hand size",
        min=0,
    )
    first_hand: int = fg.rule(4, "Cards that each player starts with", min=0)
    may_pass: bool = fg.rule(
        True,
        "You need not play a card",
        assumed="Hands are secret, and you may play one card before moving",
    )
    back_at_once: bool = fg.rule(
        False, "Cards are shuffled back before the played card draws, and not after", assumed="The rules do not say"
    )
    stop_on_star: bool = fg.rule(
        True,
        "The move that reaches the star ends there",
        assumed="No exact landing is needed. Arrows hold both ways, and pawns that swap each keep their own way",
    )
    least_hand: int = fg.rule(0, "Before you move, draw until you hold so many cards", min=0)
    finish_round: bool = fg.rule(False, "The last round is played out, and all who get home in it share the win")
    lead_passes: bool = fg.rule(False, "Each round is begun by the player who ended the one before")

    def check(self) -> None:
        super().check()
        if len(self.copies) != len(CARDS):
            raise fg.RuleError("copies takes four numbers, one for each kind of card.")
        if self.players * self.first_hand > sum(self.copies):
            raise fg.RuleError(f"A deck of {sum(self.copies)} cards is too small for the first hands.")


class State(board.Pawns):
    hand: fg.Ints = fg.per_seat(len(CARDS), private=True, labels=CARDS)  # how many of each card
    deck: fg.Ints = fg.array(len(CARDS), start=lambda rules: rules.copies, hidden=True, labels=CARDS)
    aside: fg.Ints = fg.array(len(CARDS), labels=CARDS)  # played and discarded, face up, until the card has acted
    home: fg.Ints = fg.per_seat()
    lead: int = 0  # who began this round
    phase: Phase = Phase.PLAY
    discarded: int = 0  # so far, for the card being played


game = fg.Game("Lucky Star, the skill version", Rules, State, max_turns=1000)
game.variant("teams", "Teams of two", team_size=2)
game.variant(
    "mended",
    "Two decks, an empty hand draws a card, the lead passes back each round, and the last round is played out",
    copies=(32, 32, 16, 16),
    least_hand=1,
    lead_passes=True,
    finish_round=True,
)

DISCARD = game.decision("discard", labels=(*CARDS, "no more"))
OPPONENT = game.decision("opponent", labels=board.seats)

PLAYED = game.event("played", "A card is played", labels=CARDS)
PARTY = game.event("party", "Which party it is", labels=Party)
SLOW_START = game.event("slow_start", "A first hand has no Draw 2")
STRANDED = game.event("stranded", "A player has no card to move with", when=lambda rules: rules.least_hand == 0)
MOVED = game.event("moved", "Cards held for a move")
DRY = game.event("deck_empty", "A card is due and the deck has none")


@game.decision
class Card(IntEnum):
    DRAW_2 = 0
    DRAW_3 = 1  # then discard 2
    HALVE = 2  # discard any number, and draw half as many
    COPY = 3  # discard your hand, and draw as many as an opponent holds
    NONE = 4


@game.setup
def setup(s: State, rules: Rules, table: fg.Table) -> None:
    for seat in range(rules.players):
        draw(s, table, seat, rules.first_hand)
        table.note(SLOW_START, s.hand[seat][Card.DRAW_2] == 0, seat=seat)


@game.step
def step(s: State, rules: Rules, table: fg.Table) -> None:
    if s.phase == Phase.PLAY:
        play_a_card(s, rules, table)
    else:
        discard_one(s, rules, table)
    if s.phase == Phase.PLAY:
        for card in range(len(CARDS)):
            s.deck[card] += s.aside[card]
            s.aside[card] = 0
        move(s, rules, table)
        end_turn(s, rules, table)


def end_turn(s: State, rules: Rules, table: fg.Table) -> None:
    following = (table.seat + 1) % rules.players
    if following == s.lead or not rules.finish_round:
        for seat in range(rules.players):
            if s.home[seat]:
                board.win_with_partners(rules, table, seat)
    if following == s.lead and rules.lead_passes:
        following = s.lead = table.seat
    table.end_turn(following)


def play_a_card(s: State, rules: Rules, table: fg.Table) -> None:
    me = table.seat
    card = choose_from_hand(s, table, Card, rules.may_pass)
    if card == Card.NONE:
        return
    table.note(PLAYED, label=card)
    put_down(s, rules, me, card, 1)
    if card == Card.DRAW_2:
        draw(s, table, me, 2)
    elif card == Card.DRAW_3:
        draw(s, table, me, 3)
        s.phase = Phase.DISCARD_TWO
    elif card == Card.HALVE:
        s.phase = Phase.DISCARD_ANY
    else:
        for seat in range(rules.players):
            table.offer(seat, not board.are_partners(rules, me, seat))
        opponent = table.choose_offered(OPPONENT)
        for kind in range(len(CARDS)):
            put_down(s, rules, me, kind, s.hand[me][kind])
        draw(s, table, me, s.held[opponent])


def discard_one(s: State, rules: Rules, table: fg.Table) -> None:
    card = choose_from_hand(s, table, DISCARD, s.phase == Phase.DISCARD_ANY)
    if card != Card.NONE:
        put_down(s, rules, table.seat, card, 1)
        s.discarded += 1
    if card == Card.NONE or (s.phase == Phase.DISCARD_TWO and s.discarded == 2):
        if s.phase == Phase.DISCARD_ANY:
            draw(s, table, table.seat, s.discarded // 2)
        s.phase, s.discarded = Phase.PLAY, 0


def choose_from_hand(s: State, table: fg.Table, decision: Any, may_decline: bool) -> int:
    for card in range(len(CARDS)):
        table.offer(card, s.hand[table.seat][card] > 0)
    table.offer(Card.NONE, may_decline or s.held[table.seat] == 0)
    return int(table.choose_offered(decision))


def put_down(s: State, rules: Rules, seat: int, card: int, count: int) -> None:
    s.hand[seat][card] -= count
    s.held[seat] -= count
    if rules.back_at_once:
        s.deck[card] += count
    else:
        s.aside[card] += count


def draw(s: State, table: fg.Table, seat: int, count: int) -> None:
    for _ in range(count):
        is_empty = s.deck.sum() == 0
        table.note(DRY, is_empty, seat=seat)
        if not is_empty:
            s.hand[seat][table.draw(s.deck)] += 1
            s.held[seat] += 1


def move(s: State, rules: Rules, table: fg.Table) -> None:
    me = table.seat
    draw(s, table, me, rules.least_hand - s.held[me])
    table.note(STRANDED, s.held[me] == 0)
    table.note(MOVED, s.held[me])
    if s.held[me] == 0:
        return
    block, s.homeward[me] = walk(s, rules, me, s.held[me])
    s.block[me] = board.after_arrow(rules, block)
    if block == START:
        s.home[me] = 1
    if board.is_black(rules, block):
        draw(s, table, me, 1)
    if block in rules.party_blocks:
        party = board.hold_party(s, rules, table)
        for kind in range(len(Party)):
            table.note(PARTY, kind == party, kind)


def walk(s: State, rules: Rules, seat: int, blocks: int) -> tuple[int, int]:
    """Return where a move ends, before any arrow, and 1 if the pawn is then on its way home."""
    come = board.progress(s.block[seat], s.homeward[seat]) + blocks
    if come < STAR:
        return come, 0
    if rules.stop_on_star and not s.homeward[seat]:
        return STAR, 1
    return max(2 * STAR - come, START), 1


@game.redeal
def redeal(s: State, rules: Rules, table: fg.Table, seat: int) -> None:
    for card in range(len(CARDS)):
        s.deck[card] = rules.copies[card] - s.aside[card] - s.hand[seat][card]
    for other in range(rules.players):
        for _ in range(0 if other == seat else s.held[other]):
            s.hand[other][table.draw(s.deck)] += 1


@game.strategy
def navigator(s: State, rules: Rules, ask: fg.Ask, sight: float = 1.0) -> int:
    """Weigh a larger hand against where this move ends, to catch the good arrows and miss the bad."""
    me = ask.seat
    if ask.about(DISCARD):
        return least_useful(s, ask)
    if ask.about(OPPONENT):
        return best_to_copy(s, rules, me, sight)
    choice, most = NOBODY, 0.0
    for card in (Card.DRAW_2, Card.DRAW_3, Card.NONE, Card.COPY, Card.HALVE):  # the first of equals is played
        if ask.legal(card):
            merit = worth(s, rules, me, hand_after(s, rules, me, card, sight), sight)
            if choice == NOBODY or merit > most:
                choice, most = int(card), merit
    return choice


@game.strategy
def collector(s: State, rules: Rules, ask: fg.Ask) -> int:
    """Play for the largest hand, and never look at the board."""
    return navigator(s, rules, ask, 0.0)


def least_useful(s: State, ask: fg.Ask) -> int:
    """Discard no more than you must, and keep one Copy, and one Draw 3 to dig with."""
    hand = s.hand[ask.seat]
    if ask.legal(Card.NONE):
        return Card.NONE
    if hand[Card.HALVE]:
        return Card.HALVE
    if hand[Card.COPY] > 1:
        return Card.COPY
    if hand[Card.DRAW_3] > 1:
        return Card.DRAW_3
    return Card.COPY if hand[Card.COPY] else Card.DRAW_3 if hand[Card.DRAW_3] else Card.DRAW_2


def hand_after(s: State, rules: Rules, me: int, card: int, sight: float) -> int:
    held, back = s.held[me], 1 if rules.back_at_once else 0
    deck = sum(rules.copies) - s.held.sum()
    if card == Card.DRAW_2:
        return held - 1 + min(2, deck + back)
    if card == Card.DRAW_3:
        return max(held - 3 + min(3, deck + back), 0)
    if card == Card.COPY:
        return min(s.held[best_to_copy(s, rules, me, sight)], deck + (held if rules.back_at_once else 0))
    return held - 1 if card == Card.HALVE else held


def best_to_copy(s: State, rules: Rules, me: int, sight: float) -> int:
    opponent, most = NOBODY, 0.0
    for seat in range(rules.players):
        if not board.are_partners(rules, me, seat):
            merit = worth(s, rules, me, s.held[seat], sight)
            if opponent == NOBODY or merit > most:
                opponent, most = seat, merit
    return opponent


def worth(s: State, rules: Rules, me: int, cards: int, sight: float) -> float:
    """Score a move with that many cards. With `sight` at 1, the score is minus the estimated turns still to go."""
    if sight == 0 or cards == 0:
        return cards if cards else -1000.0
    block, homeward = walk(s, rules, me, cards)
    come = board.progress(block, homeward)
    come_by_arrow = board.progress(board.after_arrow(rules, block), homeward)
    left = max(2 * STAR - START - come - sight * (come_by_arrow - come), 0.0)
    speed = cards + (1 if board.is_black(rules, block) else 0)
    return speed - sqrt(speed * speed + 2 * left)  # for a hand that grows by a card a turn


@game.formula()
def odds_of_the_deal(rules: Rules) -> dict[str, float]:
    """A first hand with no Draw 2 comes wholly from the other cards."""
    deck, hand = sum(rules.copies), rules.first_hand
    return {"event.slow_start.rate": comb(deck - rules.copies[Card.DRAW_2], hand) / comb(deck, hand)}
