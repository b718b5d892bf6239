"""Dead Weight: run out and back on a pushed d20, slowed by every card and zombie that you pick up."""

from enum import IntEnum

import numpy as np

import fairgame as fg

DIE = 20
SUITS = ("clubs", "hearts", "diamonds", "spades")
RANKS = ("ace", "2", "3", "4", "5", "6", "7", "8", "9", "10", "jack", "queen", "king")
CLUBS, HEARTS, DIAMONDS, SPADES = 0, 1, 2, 3
DECK = 52  # card 13 * suit + rank
NOTHING = DECK  # the choice to spend no card


class Rules(fg.Rules):
    players: int = fg.rule(4, "Runners", min=2, max=6)
    track: int = fg.rule(50, "The last space of the track", min=1)
    draws: tuple[int, ...] = fg.rule((3, 2, 1), "Cards for the highest space, those between, and the lowest", min=0)
    ties_draw_most: bool = fg.rule(
        True,
        "Runners who are all level draw as the highest",
        assumed="Not stated. Also assumed: ties draw alike, in a random order, in the last round too; no reshuffle",
    )
    least_move: int = fg.rule(
        0,
        "The shortest move",
        min=0,
        assumed="Not stated. Also assumed: rolls are compared before weight; a new zombie weighs from the next turn",
    )
    suit_size: int = fg.rule(
        2, "Cards that make a suit", min=1, assumed="From the example. A sequence is 3 or more, from 1 to 10"
    )
    leader_draws: bool = fg.rule(
        False, "On the way home, whoever is nearest home draws most", assumed="The rules say the highest space"
    )
    most_weight: int = fg.rule(0, "The most that weight takes off a roll, or 0 for no limit", min=0)
    nights: int = fg.rule(1, "Races whose scores add up", min=1, assumed="The long game has several: taken as 3")
    items: bool = fg.rule(False, "A card may be spent for the effect of its suit")
    item_spaces: int = fg.rule(
        3,
        "What a diamond adds to a move, and a spade takes off",
        min=0,
        assumed="Not stated. Also assumed: one item each a round, played openly in a random order before the runs",
    )
    activation: bool = fg.rule(False, "An item works only on a d20 roll under its number plus 10")
    team_distance: bool = fg.rule(False, "The group turns back when its spaces add up to a total")
    team_share: int = fg.rule(33, "That total, for each runner", min=1, assumed="Only 100 for three runners was stated")

    def check(self) -> None:
        if len(self.draws) != 3:
            raise fg.RuleError("draws needs three numbers: for the highest space, those between, and the lowest.")
        if self.activation and not self.items:
            raise fg.RuleError("activation is a rule about items. Set items=true too.")
        if self.team_distance and team_total(self) > self.players * self.track:
            raise fg.RuleError(f"The spaces can never add up to {team_total(self)}. Lower team_share or raise track.")


class State(fg.State):
    space: fg.Ints = fg.per_seat()
    zombies: fg.Ints = fg.per_seat()
    cards: fg.Ints = fg.per_seat()  # how many
    hand: fg.Ints = fg.per_seat(DECK)
    deck: fg.Ints = fg.array(DECK, start=1)
    left: int = DECK  # cards in the deck
    homeward: bool = False
    night: int = 1
    points: fg.Ints = fg.per_seat()
    boost: fg.Ints = fg.per_seat()  # what items do to this round's move
    roll: fg.Ints = fg.per_seat(private=True)  # the runs are at once, so each is secret until all have run
    caught: fg.Ints = fg.per_seat(private=True)


game = fg.Game("Dead Weight", Rules, State, max_turns=600)
game.variant("leader_draws", "On the way home, whoever is nearest home draws most", leader_draws=True)
game.variant("long_game", "Three nights, whose scores add up", nights=3)
game.variant("items", "Spend a card for the effect of its suit", items=True)
game.variant("activation", "Items, which work only on a roll", items=True, activation=True)
game.variant("team_distance", "Turn back when the spaces add up to a total", team_distance=True)
game.variant("light_load", "Weight takes at most 12 off a roll, so that nobody is ever stuck", most_weight=12)

SPEND = game.decision("spend", labels=[*(f"{rank} of {suit}" for suit in SUITS for rank in RANKS), "nothing"])
VICTIM = game.decision("victim", labels=lambda rules: [f"seat {seat + 1}" for seat in range(rules.players)])

ZOMBIE = game.event("zombie", "A run ends with a zombie")
ROLL = game.event("roll", "The roll that a run ends on")
EARLY_LEAD = game.event("early_lead", "A runner is on the highest space after the first round")
TURN_LEAD = game.event("turn_lead", "A runner is on the highest space when all turn back")
HOME = game.event("home", "A runner is home when the race ends")
EMPTY = game.event("deck_empty", "The last card is drawn")
SPENT = game.event("item", "A runner spends a card", labels=SUITS, when=lambda rules: rules.items)
WORKS = game.event("works", "An item works", labels=("face", *RANKS[:10]), when=lambda rules: rules.activation)


@game.decision
class Run(IntEnum):
    STOP = 0
    AGAIN = 1


@game.step
def step(s: State, rules: Rules, table: fg.Table) -> None:
    """A step is one roll, or the choice to stop."""
    me = table.seat
    goes_on = push_on(s, table, me) if s.roll[me] else set_off(s, rules, table, me)
    if not goes_on:
        if me == rules.players - 1:
            end_round(s, rules, table)
        table.end_turn()


def set_off(s: State, rules: Rules, table: fg.Table, me: int) -> bool:
    """Make the first roll. A runner who can neither move nor draw has nothing to roll for."""
    if rules.items and me == 0:
        for seat in random_order(rules, table):
            spend_a_card(s, rules, table, seat)
    if s.left > 0 or move(s, rules, me, DIE) > 0:
        s.roll[me] = table.roll(DIE)
    return s.roll[me] > 0


def push_on(s: State, table: fg.Table, me: int) -> bool:
    """Stop or roll again, and say whether the run goes on."""
    if table.choose(Run) == Run.AGAIN:
        before, s.roll[me] = s.roll[me], table.roll(DIE)
        if s.roll[me] > before:
            return True
        s.caught[me] = 1
    table.note(ZOMBIE, s.caught[me] == 1)
    table.note(ROLL, s.roll[me])
    return False


def move(s: State, rules: Rules, seat: int, roll: int) -> int:
    weight = s.cards[seat] + s.zombies[seat]
    if rules.most_weight:
        weight = min(weight, rules.most_weight)
    return max(roll - weight + s.boost[seat], rules.least_move)


def end_round(s: State, rules: Rules, table: fg.Table) -> None:
    """Everybody moves and draws. Then the runners may turn back, or the night may end."""
    is_first = not s.homeward and s.space.max() == 0
    for seat in range(rules.players):
        spaces = move(s, rules, seat, s.roll[seat]) if s.roll[seat] else 0
        s.space[seat] = max(s.space[seat] - spaces, 0) if s.homeward else min(s.space[seat] + spaces, rules.track)
        s.zombies[seat] += s.caught[seat]
    draw_cards(s, rules, table)
    for seat in range(rules.players):
        s.roll[seat], s.caught[seat], s.boost[seat] = 0, 0, 0
        if is_first:
            table.note(EARLY_LEAD, s.space[seat] == s.space.max(), seat=seat)
    if s.homeward and s.space.min() == 0:
        end_night(s, rules, table)
    elif not s.homeward and is_far_enough(s, rules):
        s.homeward = True
        for seat in range(rules.players):
            table.note(TURN_LEAD, s.space[seat] == s.space.max(), seat=seat)


def team_total(rules: Rules) -> int:
    return rules.players * rules.team_share + (1 if rules.players == 3 else 0)  # three need 100, and not 99


def is_far_enough(s: State, rules: Rules) -> bool:
    return s.space.sum() >= team_total(rules) if rules.team_distance else s.space.max() == rules.track


def random_order(rules: Rules, table: fg.Table) -> np.ndarray:
    seats = np.arange(rules.players)
    table.shuffle(seats)
    return seats


def draw_cards(s: State, rules: Rules, table: fg.Table) -> None:
    if s.left == 0:
        return
    for seat in random_order(rules, table):
        for _ in range(0 if s.caught[seat] else min(cards_due(s, rules, seat), s.left)):
            s.hand[seat][table.draw(s.deck)] = 1
            s.cards[seat] += 1
            s.left -= 1
    if s.left == 0:
        table.note(EMPTY)


def cards_due(s: State, rules: Rules, seat: int) -> int:
    front, back = s.space.max(), s.space.min()
    if rules.leader_draws and s.homeward:
        front, back = back, front
    if s.space[seat] == front and (front != back or rules.ties_draw_most):
        return rules.draws[0]
    return rules.draws[2] if s.space[seat] == back else rules.draws[1]


def end_night(s: State, rules: Rules, table: fg.Table) -> None:
    for seat in range(rules.players):
        s.points[seat] += hand_score(s.hand[seat], rules.suit_size) - s.space[seat]
        table.note(HOME, s.space[seat] == 0, seat=seat)
    if s.night == rules.nights:
        table.end(s.points)
        return
    s.night, s.homeward, s.left = s.night + 1, False, DECK
    s.deck[:] = 1
    for seat in range(rules.players):
        s.space[seat], s.zombies[seat], s.cards[seat] = 0, 0, 0
        s.hand[seat][:] = 0


def number(card: int) -> int:
    return card % 13 + 1 if card % 13 < 10 else 0


def hand_score(hand: fg.Ints, suit_size: int) -> int:
    """Return what a hand scores for its suits and for its best arrangement in sequences."""
    held, in_suits, in_all = np.zeros(11, np.int64), 0, 0  # held[0] counts the face cards
    for suit in range(4):
        size, worth = 0, 0
        for card in range(13 * suit, 13 * suit + 13):
            held[number(card)] += hand[card]
            size, worth = size + hand[card], worth + hand[card] * number(card)
        in_suits, in_all = in_suits + (worth if size >= suit_size else 0), in_all + worth
    return in_suits + in_all - left_over(held, held[1:].max(), 10, (0, 0, 0), held[0], in_all)


def left_over(held: np.ndarray, most: int, top: int, begun: tuple[int, int, int], faces: int, limit: int) -> int:
    """Return the smallest total of the cards up to `top` that can be left out of all sequences, capped at `limit`.

    Sequences are laid from 10 down. `begun` counts those that reach the number above `top` with one card, with two,
    and with enough. No number is needed in more sequences than `most`, the largest set of equal numbers.
    """
    ones, twos, whole = begun
    if top == 0:
        return 0 if ones + twos == 0 else limit
    for fewer in range(most + 1):
        laid = (held[top] - fewer) % (most + 1)  # the likeliest first, so that `limit` soon cuts the others short
        lost, wild = max(held[top] - laid, 0) * top, max(laid - held[top], 0)
        if laid >= ones + twos and wild <= faces and lost < limit:
            new = max(laid - ones - twos - whole, 0)
            limit = lost + left_over(held, most, top - 1, (new, ones, laid - new - ones), faces - wild, limit - lost)
    return limit


def spend_a_card(s: State, rules: Rules, table: fg.Table, me: int) -> None:
    if s.cards[me] == 0:
        return
    for card in range(DECK):
        table.offer(card, s.hand[me][card] == 1 and (card // 13 >= DIAMONDS or s.zombies[me] > 0))
    table.offer(NOTHING)
    card = table.choose_offered(SPEND, seat=me)
    if card == NOTHING:
        return
    suit, victim = card // 13, me
    s.hand[me][card], s.cards[me] = 0, s.cards[me] - 1
    table.note(SPENT, label=suit, seat=me)
    if suit in (HEARTS, SPADES):
        for seat in range(rules.players):
            table.offer(seat, seat != me)
        victim = table.choose_offered(VICTIM, seat=me)
    if rules.activation:
        works = table.roll(DIE) < number(card) + 10
        table.note(WORKS, works, number(card), seat=me)
        if not works:
            return
    if suit in (CLUBS, HEARTS):
        s.zombies[me] -= 1
        s.zombies[victim] += 1 if suit == HEARTS else 0
    else:
        s.boost[victim] += rules.item_spaces if suit == DIAMONDS else -rules.item_spaces


@game.redeal
def redeal(s: State, rules: Rules, table: fg.Table, seat: int) -> None:
    """Suppose that those who have run in this round rolled again up to 10."""
    for other in range(table.seat):
        if other != seat:
            s.roll[other], s.caught[other] = table.roll(DIE), 0
            while s.roll[other] <= 10 and not s.caught[other]:
                before, s.roll[other] = s.roll[other], table.roll(DIE)
                s.caught[other] = 1 if s.roll[other] <= before else 0


@game.strategy
def push_up_to(s: State, rules: Rules, ask: fg.Ask, limit: int = 10, spend: int = 2) -> int:
    """Roll again while the roll is at most `limit`. With items, spend the lowest card if it is at most `spend`."""
    if ask.about(Run):
        return Run.AGAIN if s.roll[ask.seat] <= limit else Run.STOP
    if ask.about(VICTIM):  # whoever has most cards, and any of those who tie
        start, victim = ask.pick(rules.players - 1), -1
        for later in range(rules.players - 1):
            seat = (ask.seat + 1 + (start + later) % (rules.players - 1)) % rules.players
            victim = seat if victim < 0 or s.cards[seat] > s.cards[victim] else victim
        return victim
    lowest = NOTHING
    for card in range(DECK):
        if ask.legal(card) and number(card) <= spend:
            lowest, spend = card, number(card) - 1
    return lowest


@game.strategy
def cards_first(s: State, rules: Rules, ask: fg.Ask, limit: int = 3, later: int = 10) -> int:
    """Push only up to `limit` while a zombie would cost cards, and up to `later` once the deck is empty."""
    return push_up_to(s, rules, ask, limit if s.left > 0 else later, -1)


@game.formula(play="push_up_to")
def odds_of_a_run(rules: Rules) -> dict[str, float]:
    """Work down from the limit of 10: what follows a roll is the mean of what follows the next."""
    zombie, ends_on = dict.fromkeys(range(1, DIE + 1), 0.0), {roll: float(roll) for roll in range(1, DIE + 1)}
    for roll in range(10, 0, -1):
        higher = range(roll + 1, DIE + 1)
        zombie[roll] = (roll + sum(zombie[one] for one in higher)) / DIE
        ends_on[roll] = (sum(range(roll + 1)) + sum(ends_on[one] for one in higher)) / DIE
    return {"event.zombie.rate": sum(zombie.values()) / DIE, "event.roll.rate": sum(ends_on.values()) / DIE}


@game.formula(play="random")
def odds_of_an_item(rules: Rules) -> dict[str, float]:
    """A roll under 10 is one of 9 faces."""
    odds = {f"event.works[{name}].rate": (worth + 9) / DIE for worth, name in enumerate(("face", *RANKS[:10]))}
    return odds if rules.activation else {}
