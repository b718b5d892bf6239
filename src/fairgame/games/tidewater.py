"""Tidewater, an invented game: gather goods, build a harbour town that makes more of them, and race for points.

On your turn, build one card from the market or gather one kind of good. After every round the tide turns. The flood
brings in timber and reed, the ebb lays bare clay and salt, and each works produces when its good comes in.

The costs were set by a rule of thumb, about 2 goods for each point and a price for each effect, and some are wrong.
"""

from enum import IntEnum

import fairgame as fg

TIERS = 3


class Good(IntEnum):
    TIMBER = 0
    REED = 1
    CLAY = 2
    SALT = 3


class Effect(IntEnum):
    """What a card does with its good, by its amount."""

    WORKS = 0  # produces that much whenever the good comes in
    CRAFT = 1  # every later card costs that much less of the good
    BOAT = 2  # gathering the good gives that much more
    CHARTER = 3  # that many points for each card of the good in your town, this one and later ones too
    LANDMARK = 4  # nothing but its points


GOODS = len(Good)
COLUMNS = {"effect": Effect, "good": Good} | dict.fromkeys(
    ("tier", "timber", "reed", "clay", "salt", "points", "amount"), int
)


class Rules(fg.Rules):
    players: int = fg.rule(3, "People at the table", min=2, max=4)
    goal: int = fg.rule(30, "Points that make this round the last", min=1)
    rounds: int = fg.rule(30, "The game ends after this many rounds at most", min=1)
    row: int = fg.rule(4, "Cards of each tier in the market", min=1)
    haul: int = fg.rule(3, "Goods for gathering, and one more if the good is in", min=0)
    storage: int = fg.rule(10, "The most that you may keep of each good", min=1)
    first_goods: int = fg.rule(1, "How much of each good everybody starts with", min=0)
    head_start: tuple[int, ...] = fg.rule((0, 1, 2, 3), "Extra goods for each seat, each of another kind", min=0, max=4)
    sweep: bool = fg.rule(True, "Each flood swaps one card of each tier in the market")
    cards: fg.Sheet = fg.sheet(
        "tidewater.csv", "Every card", key="name", kinds=COLUMNS, cost=("timber", "reed", "clay", "salt")
    )

    def check(self) -> None:
        if len(self.head_start) < self.players:
            raise fg.RuleError(f"head_start needs a number for each of the {self.players} seats.")
        for name, tier in zip(self.cards.names, self.cards.tier, strict=True):
            if not 1 <= tier <= TIERS:
                raise fg.RuleError(f"The tier of {name} is {tier}, and tiers run from 1 to {TIERS}.")


def card_names(rules: Rules) -> tuple[str, ...]:
    return rules.cards.names


class State(fg.State):
    goods: fg.Ints = fg.per_seat(GOODS, labels=Good)
    production: fg.Ints = fg.per_seat(GOODS, labels=Good)  # this and the next four are sums over the town
    discount: fg.Ints = fg.per_seat(GOODS, labels=Good)
    boats: fg.Ints = fg.per_seat(GOODS, labels=Good)
    charters: fg.Ints = fg.per_seat(GOODS, labels=Good)
    buildings: fg.Ints = fg.per_seat(GOODS, labels=Good)
    points: fg.Ints = fg.per_seat()
    town: fg.Ints = fg.per_seat(lambda rules: len(rules.cards), labels=card_names)
    market: fg.Ints = fg.array(lambda rules: len(rules.cards), labels=card_names)
    deck: fg.Ints = fg.array(lambda rules: (TIERS, len(rules.cards)), labels=card_names)  # counts, a row for each tier
    round: int = 1


game = fg.Game("Tidewater", Rules, State)
game.variant("short", "A race to 15 points", goal=15)
game.variant("still_water", "The flood leaves the market alone", sweep=False)

CARD = game.decision("card", labels=lambda rules: (*rules.cards.names, "Gather"))
GATHER = game.decision("gather", labels=Good)

BUILT = game.event("built", "A card joins a town", labels=card_names)
SPOILED = game.event("spoiled", "Goods are lost for lack of storage", labels=Good)


@game.setup
def setup(s: State, rules: Rules, table: fg.Table) -> None:
    for card in range(len(rules.cards)):
        s.deck[rules.cards.tier[card] - 1][card] = 1
    for tier in range(TIERS):
        table.deal(s.deck[tier], s.market, rules.row)
    for seat in range(rules.players):
        for good in range(GOODS):
            extra = 1 if good < rules.head_start[seat] else 0
            s.goods[seat][good] = min(rules.first_goods + extra, rules.storage)


@game.step
def step(s: State, rules: Rules, table: fg.Table) -> None:
    """Build a card from the market, or gather one kind of good."""
    me, cards = table.seat, rules.cards
    table.offer(len(cards))
    card = table.choose(CARD, among=[s.market[one] > 0 and can_pay(s, cards, me, one) for one in range(len(cards))])
    if card < len(cards):
        build(s, cards, me, card)
        table.note(BUILT, label=card)
        table.deal(s.deck[cards.tier[card] - 1], s.market)
    else:
        good = table.choose(GATHER)
        store(s, rules, table, me, good, haul(s, rules, me, good))
    if me == rules.players - 1:
        end_round(s, rules, table)
    table.end_turn()


def price(s: State, cards: fg.Sheet, seat: int, card: int, good: int) -> int:
    """Return how much of one good a card costs this seat."""
    return int(max(0, cards.costs[card][good] - s.discount[seat][good]))


def can_pay(s: State, cards: fg.Sheet, seat: int, card: int) -> bool:
    return all(price(s, cards, seat, card, good) <= s.goods[seat][good] for good in range(GOODS))


def points_for(s: State, cards: fg.Sheet, seat: int, card: int) -> int:
    """Return what building a card scores at once: its own points, and those from charters."""
    good = cards.good[card]
    points = cards.points[card] + s.charters[seat][good]
    if cards.effect[card] == Effect.CHARTER:
        points += cards.amount[card] * (s.buildings[seat][good] + 1)
    return int(points)


def build(s: State, cards: fg.Sheet, seat: int, card: int) -> None:
    for good in range(GOODS):
        s.goods[seat][good] -= price(s, cards, seat, card, good)
    s.points[seat] += points_for(s, cards, seat, card)
    s.market[card] = 0
    s.town[seat][card] = 1
    effect, kind, amount = cards.effect[card], cards.good[card], cards.amount[card]
    s.buildings[seat][kind] += 1
    if effect == Effect.WORKS:
        s.production[seat][kind] += amount
    elif effect == Effect.CRAFT:
        s.discount[seat][kind] += amount
    elif effect == Effect.BOAT:
        s.boats[seat][kind] += amount
    elif effect == Effect.CHARTER:
        s.charters[seat][kind] += amount


def is_flood(s: State) -> bool:
    return s.round % 2 == 1


def is_in(s: State, good: int) -> bool:
    return is_flood(s) == (good in (Good.TIMBER, Good.REED))


def haul(s: State, rules: Rules, seat: int, good: int) -> int:
    return int(rules.haul + s.boats[seat][good] + (1 if is_in(s, good) else 0))


def store(s: State, rules: Rules, table: fg.Table, seat: int, good: int, count: int) -> None:
    kept = min(count, rules.storage - s.goods[seat][good])
    s.goods[seat][good] += kept
    if kept < count:
        table.note(SPOILED, count - kept, label=good, seat=seat)


def end_round(s: State, rules: Rules, table: fg.Table) -> None:
    """Everybody has had as many turns. The most points win, and then the most goods; or else the tide turns."""
    if s.points.max() >= rules.goal or s.round == rules.rounds:
        table.end(s.points, [goods.sum() for goods in s.goods])
        return
    s.round += 1
    for seat in range(rules.players):
        for good in range(GOODS):
            if is_in(s, good):
                store(s, rules, table, seat, good, s.production[seat][good])
    if rules.sweep and is_flood(s):
        for tier in range(TIERS):
            sweep(s, rules.cards, table, tier)


def sweep(s: State, cards: fg.Sheet, table: fg.Table, tier: int) -> None:
    """Replace a random card of this tier, and then put it back in its deck. With an empty deck, the row stays."""
    if s.deck[tier].sum() == 0:
        return
    place = table.pick(sum(s.market[card] for card in range(len(cards)) if cards.tier[card] == tier + 1))
    for card in range(len(cards)):
        if s.market[card] and cards.tier[card] == tier + 1:
            if place == 0:
                table.deal(s.deck[tier], s.market)
                s.market[card], s.deck[tier][card] = 0, 1
                return
            place -= 1


@game.strategy
def planner(
    s: State,
    rules: Rules,
    ask: fg.Ask,
    works: float = 3.2,
    crafts: float = 3.4,
    boats: float = 0.5,
    thrift: float = 0.27,
    haste: float = 0.38,
) -> int:
    """Aim for the card that is worth most for the turns and goods it takes. Engines are worth less near the end."""
    me, cards = ask.seat, rules.cards
    ahead = max(0.0, min(1 - s.points.max() / rules.goal, 1 - s.round / rules.rounds))  # the share of the game to come
    target, most = len(cards), 0.0
    for card in range(len(cards)):
        if not s.market[card]:
            continue
        effect, engine = cards.effect[card], 0.0
        if effect == Effect.WORKS:
            engine = works
        elif effect == Effect.CRAFT:
            engine = crafts
        elif effect == Effect.BOAT:
            engine = boats
        elif effect == Effect.CHARTER:
            engine = 2.0  # later cards of its good
        worth = points_for(s, cards, me, card) + engine * cards.amount[card] * ahead
        wait = sum(turns_short(s, rules, me, card, good) for good in range(GOODS))
        spent = sum(price(s, cards, me, card, good) for good in range(GOODS))
        merit = worth / (1 + haste * wait + thrift * spent * ahead)
        if merit > most and (ahead > 0 or wait == 0):
            target, most = card, merit
    if ask.about(CARD):
        return target if ask.legal(target) else len(cards)
    choice, need = 0, -1.0
    for good in range(GOODS):
        room = min(haul(s, rules, me, good), rules.storage - s.goods[me][good])
        short = turns_short(s, rules, me, target, good) if target < len(cards) else 0.0
        if short + 0.1 * room > need:
            choice, need = good, short + 0.1 * room
    return choice


def turns_short(s: State, rules: Rules, seat: int, card: int, good: int) -> float:
    """Return roughly how many turns it takes to get what a card lacks of one good. Works produce every other turn."""
    lacking = price(s, rules.cards, seat, card, good) - s.goods[seat][good]
    if lacking <= 0:
        return 0.0
    return float(0.5 + lacking / max(1.0, haul(s, rules, seat, good) + s.production[seat][good] / 2))


@game.strategy
def spender(s: State, rules: Rules, ask: fg.Ask) -> int:
    """Build the dearest card that you can pay for, and otherwise gather the good that you have least of."""
    cards = rules.cards
    if ask.about(GATHER):
        return int(s.goods[ask.seat].argmin())
    choice, most = len(cards), -1
    for card in range(len(cards)):
        if ask.legal(card) and cards.costs[card].sum() > most:
            choice, most = card, cards.costs[card].sum()
    return choice
