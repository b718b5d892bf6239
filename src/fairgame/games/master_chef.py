"""Be the Master Chef: collect and trade ingredients and recipes, cook dishes, and master three cultures."""

from enum import IntEnum
from typing import Any

import numpy as np

import fairgame as fg

from ._chef_dishes import COLUMNS, Culture, Ingredient, Secondary, check_dishes, secondary_rows, spoken

INGREDIENTS = len(Ingredient) - 1  # cards are numbered: the ingredients, then a recipe for each row of the sheet
RED, BLUE = -1, 0
BOARD = (RED, 1, BLUE, 2, 3, BLUE, 1, RED, 2, BLUE, 3, 1, 2, BLUE, 3) * 2


class Phase(IntEnum):
    TRADE = 0
    ROLL = 1
    COOK = 2


class Rules(fg.Rules):
    players: int = fg.rule(4, "People at the table", min=2, max=6)
    goal: int = fg.rule(3, "Cultures to master", min=1, max=len(Culture))
    dishes: fg.Sheet = fg.sheet(
        "master_chef.csv",
        "What each dish needs",
        key="dish",
        kinds=COLUMNS,
        assumed="Never published. Dishes never run out, and several players may master a culture",
    )
    board: tuple[int, ...] = fg.rule(
        BOARD, "The loop: -1 is red, 0 is blue, and a green block shows its number", min=RED, assumed="Never published"
    )
    ingredient_copies: int = fg.rule(
        6, "Cards of each ingredient", min=0, assumed="Spent cards are shuffled back, and an empty pile gives nothing"
    )
    recipe_copies: int = fg.rule(
        2,
        "Cards of each recipe",
        min=0,
        assumed="Every dish has a recipe. Mastering is automatic, and hands in the primary recipes that you still hold",
    )
    first_recipes: int = fg.rule(0, "Recipes that each player starts with", min=0, assumed="None was stated")
    first_ingredients: int = fg.rule(0, "Ingredients that each player starts with", min=0, assumed="None was stated")
    trading: bool = fg.rule(
        True,
        "You may offer one trade before you roll",
        assumed="One ingredient or recipe for another, and the other player may refuse. Dishes are not traded",
    )
    hand_limit: int = fg.rule(0, "After a turn, discard down to so many ingredients; 0 is no limit", min=0)

    def check(self) -> None:
        if not self.board:
            raise fg.RuleError("The board needs at least one block.")
        check_dishes(self.dishes)


def ingredient_names(rules: Rules) -> list[str]:
    return [spoken(one) for one in Ingredient][:INGREDIENTS]


def card_names(rules: Rules) -> list[str]:
    return [*ingredient_names(rules), *(f"{name} recipe" for name in rules.dishes.names)]


def full_piles(rules: Rules) -> list[int]:
    return [rules.ingredient_copies] * INGREDIENTS + [rules.recipe_copies] * len(rules.dishes)


class State(fg.State):
    block: fg.Ints = fg.per_seat()
    hand: fg.Ints = fg.per_seat(lambda rules: len(card_names(rules)), labels=card_names)  # how many of each card
    pile: fg.Ints = fg.array(lambda rules: len(card_names(rules)), start=full_piles, labels=card_names)  # both piles
    cooked: fg.Ints = fg.per_seat(lambda rules: len(rules.dishes))
    mastered: fg.Ints = fg.per_seat(len(Culture), labels=Culture)
    phase: Phase = Phase.TRADE
    row_of: fg.Ints = fg.array(len(Secondary), start=lambda rules: secondary_rows(rules.dishes))  # never changes
    deal: fg.Ints = fg.array(4, scratch=True)  # the trade on offer


PROPOSER, OTHER, TAKEN, GIVEN = 0, 1, 2, 3

game = fg.Game("Be the Master Chef", Rules, State, max_turns=2000)
game.variant("no_trading", "Nobody trades", trading=False)
game.variant("well_stocked", "Six of each recipe, and at most 30 ingredients in hand", recipe_copies=6, hand_limit=30)

PARTNER = game.decision("partner", labels=lambda rules: [*(f"seat {n + 1}" for n in range(rules.players)), "nobody"])
TAKE = game.decision("take", labels=lambda rules: [*card_names(rules), "nothing"])
GIVE = game.decision("give", labels=card_names)
COOK = game.decision("cook", labels=lambda rules: [*rules.dishes.names, "nothing"])
DISCARD = game.decision("discard", labels=ingredient_names)

MASTERED = game.event("mastered", "A culture is mastered", labels=Culture)
SHORT = game.event(
    "short_of", "A cook leaves the supermarket lacking this for a recipe in hand", labels=ingredient_names
)
TRADE = game.event("trade", "An offer is accepted", when=lambda rules: rules.trading)
NO_INGREDIENT = game.event("no_ingredient", "An ingredient is due and the pile is empty")
NO_RECIPE = game.event("no_recipe", "A recipe is due and the pile has none that the player may keep")


@game.decision
class Answer(IntEnum):
    REFUSE = 0
    ACCEPT = 1


@game.decision
class Shop(IntEnum):
    INGREDIENTS = 0
    RECIPE = 1


@game.setup
def setup(s: State, rules: Rules, table: fg.Table) -> None:
    for seat in range(rules.players):
        draw_ingredients(s, table, seat, rules.first_ingredients)
        for _ in range(rules.first_recipes):
            draw_recipe(s, rules, table, seat)


@game.step
def step(s: State, rules: Rules, table: fg.Table) -> None:
    if s.phase == Phase.TRADE and rules.trading:
        trade(s, rules, table)
        s.phase = Phase.ROLL
    elif cook(s, rules, table) if s.phase == Phase.COOK else roll(s, rules, table):
        s.phase = Phase.COOK
    else:
        discard(s, rules, table)
        s.phase = Phase.TRADE
        table.end_turn()


def trade(s: State, rules: Rules, table: fg.Table) -> None:
    me, cards = table.seat, len(s.pile)
    if not holds_a_card(s, me):
        return
    for seat in range(rules.players):
        table.offer(seat, seat != me and holds_a_card(s, seat))
    table.offer(rules.players)
    if (other := table.choose_offered(PARTNER)) == rules.players:
        return
    s.deal[PROPOSER], s.deal[OTHER] = me, other
    offer_hand(s, table, other, cards)
    table.offer(cards)
    taken = s.deal[TAKEN] = table.choose_offered(TAKE)
    if taken == cards:
        return
    offer_hand(s, table, me, cards)
    given = s.deal[GIVEN] = table.choose_offered(GIVE)
    accepted = table.choose(Answer, seat=other) == Answer.ACCEPT
    table.note(TRADE, accepted)
    if accepted:
        s.hand[other][taken] -= 1
        s.hand[me][taken] += 1
        s.hand[me][given] -= 1
        s.hand[other][given] += 1


def holds_a_card(s: State, seat: int) -> bool:
    return any(count > 0 for count in s.hand[seat])


def offer_hand(s: State, table: fg.Table, seat: int, cards: int) -> None:
    for card in range(cards):
        table.offer(card, s.hand[seat][card] > 0)


def roll(s: State, rules: Rules, table: fg.Table) -> bool:
    """Move and draw, and say whether this is the supermarket."""
    me = table.seat
    s.block[me] = (s.block[me] + table.roll(6)) % len(rules.board)
    shows = rules.board[s.block[me]]
    if shows == BLUE or (shows == RED and table.choose(Shop) == Shop.RECIPE):
        draw_recipe(s, rules, table, me)
    else:
        draw_ingredients(s, table, me, 2 if shows == RED else shows)
    return shows == RED


def draw_ingredients(s: State, table: fg.Table, seat: int, count: int) -> None:
    left = s.pile[:INGREDIENTS].sum()
    for drawn in range(count):
        table.note(NO_INGREDIENT, drawn >= left, seat=seat)
        if drawn < left:
            s.hand[seat][table.draw(s.pile[:INGREDIENTS])] += 1


def draw_recipe(s: State, rules: Rules, table: fg.Table, seat: int) -> None:
    """Draw among the recipes that may be kept, which is the same as drawing again until one may."""
    fresh = np.zeros(len(rules.dishes), np.int64)
    for dish in range(len(rules.dishes)):
        if not s.hand[seat][INGREDIENTS + dish] and not s.mastered[seat][rules.dishes.culture[dish]]:
            fresh[dish] = s.pile[INGREDIENTS + dish]
    is_empty = fresh.sum() == 0
    table.note(NO_RECIPE, is_empty, seat=seat)
    if not is_empty:
        card = INGREDIENTS + table.pick(fresh)
        s.pile[card] -= 1
        s.hand[seat][card] += 1


def cook(s: State, rules: Rules, table: fg.Table) -> bool:
    """Exchange cards for one dish, and say whether the turn goes on."""
    me, dishes = table.seat, rules.dishes
    for dish in range(len(dishes)):
        table.offer(dish, can_cook(s, dishes, me, dish))
    table.offer(len(dishes))
    if (dish := table.choose_offered(COOK)) == len(dishes):
        note_shortages(s, rules, table)
        return False
    for card in (dishes.ingredient_1[dish], dishes.ingredient_2[dish]):
        if card != Ingredient.NONE:
            put_back(s, me, card)
    for part in (dishes.part_1[dish], dishes.part_2[dish]):
        if part != Secondary.NONE:
            s.cooked[me][s.row_of[part]] -= 1
    s.cooked[me][dish] += 1
    if dishes.primary[dish]:
        master_if_complete(s, rules, table, dishes.culture[dish])
    if s.mastered[me].sum() < rules.goal:
        return True
    table.win(me)
    return False


def can_cook(s: State, dishes: fg.Sheet, seat: int, dish: int) -> bool:
    if not s.hand[seat][INGREDIENTS + dish]:
        return False
    one, two = dishes.ingredient_1[dish], dishes.ingredient_2[dish]
    for card in (one, two):
        if card != Ingredient.NONE and s.hand[seat][card] < (2 if one == two else 1):
            return False
    one, two = dishes.part_1[dish], dishes.part_2[dish]
    for part in (one, two):
        if part != Secondary.NONE and s.cooked[seat][s.row_of[part]] < (2 if one == two else 1):
            return False
    return True


def master_if_complete(s: State, rules: Rules, table: fg.Table, culture: int) -> None:
    me, dishes = table.seat, rules.dishes
    for dish in range(len(dishes)):
        if dishes.primary[dish] and dishes.culture[dish] == culture and not s.cooked[me][dish]:
            return
    for dish in range(len(dishes)):
        if dishes.primary[dish] and dishes.culture[dish] == culture:
            s.cooked[me][dish] -= 1
            if s.hand[me][INGREDIENTS + dish]:
                put_back(s, me, INGREDIENTS + dish)
    table.note(MASTERED, not s.mastered[me][culture], culture)
    s.mastered[me][culture] = 1


def put_back(s: State, seat: int, card: int) -> None:
    s.hand[seat][card] -= 1
    s.pile[card] += 1


def discard(s: State, rules: Rules, table: fg.Table) -> None:
    if rules.hand_limit:
        for _ in range(s.hand[table.seat][:INGREDIENTS].sum() - rules.hand_limit):
            offer_hand(s, table, table.seat, INGREDIENTS)
            put_back(s, table.seat, table.choose_offered(DISCARD))


def note_shortages(s: State, rules: Rules, table: fg.Table) -> None:
    me, dishes = table.seat, rules.dishes
    todo = still_to_cook(s, dishes, me)
    for dish in range(len(dishes)):
        if todo[dish] > 0 and s.hand[me][INGREDIENTS + dish]:
            for card in (dishes.ingredient_1[dish], dishes.ingredient_2[dish]):
                if card != Ingredient.NONE and not s.hand[me][card]:
                    table.note(SHORT, label=card)


def still_to_cook(s: State, dishes: fg.Sheet, seat: int) -> Any:
    """Return how many more of each dish it would take to master every culture."""
    todo = np.zeros(len(dishes), np.int64)
    for dish in range(len(dishes)):
        if not dishes.primary[dish]:
            todo[dish] -= s.cooked[seat][dish]
        elif not s.cooked[seat][dish] and not s.mastered[seat][dishes.culture[dish]]:
            todo[dish] = 1
            for part in (dishes.part_1[dish], dishes.part_2[dish]):
                if part != Secondary.NONE:
                    todo[s.row_of[part]] += 1
    return todo


@game.strategy
def trader(s: State, rules: Rules, ask: fg.Ask, margin: int = 0) -> int:
    """Work on the nearest cultures, ask any player for what they need, and accept a trade that loses nothing."""
    me = ask.seat
    if ask.about(PARTNER):
        other = (me + 1 + ask.pick(rules.players - 1)) % rules.players
        return other if ask.legal(other) else rules.players
    if ask.about(Shop):
        return Shop.RECIPE if s.pile[INGREDIENTS:].sum() > 0 else Shop.INGREDIENTS
    if ask.about(COOK):
        return next_dish(s, rules.dishes, ask)
    mine = wants(s, rules, me)
    if ask.about(Answer):
        profit = worth(mine, s.deal[GIVEN], s.hand[me][s.deal[GIVEN]] + 1)
        profit -= worth(mine, s.deal[TAKEN], s.hand[me][s.deal[TAKEN]])
        return Answer.ACCEPT if profit >= margin else Answer.REFUSE
    if ask.about(DISCARD):
        return best_card(s, ask, mine, mine, me, me)
    other = s.deal[OTHER]
    theirs = wants(s, rules, other)
    if ask.about(TAKE):
        return best_card(s, ask, theirs, mine, other, me)
    return best_card(s, ask, mine, theirs, me, other)


@game.strategy
def haggler(s: State, rules: Rules, ask: fg.Ask) -> int:
    """Play as the trader does, but accept only a trade that gains something."""
    return trader(s, rules, ask, 1)


@game.strategy
def hoarder(s: State, rules: Rules, ask: fg.Ask) -> int:
    """Play as the trader does, but refuse every offer."""
    return Answer.REFUSE if ask.about(Answer) else trader(s, rules, ask, 0)


def next_dish(s: State, dishes: fg.Sheet, ask: fg.Ask) -> int:
    """Cook what is needed, for the nearest culture first."""
    todo = still_to_cook(s, dishes, ask.seat)
    near, choice = nearness(s, dishes, ask.seat, todo), len(dishes)
    for dish in range(len(dishes)):
        is_wanted = todo[dish] > 0 and ask.legal(dish)
        if is_wanted and (choice == len(dishes) or near[dishes.culture[dish]] > near[dishes.culture[choice]]):
            choice = dish
    return choice


def nearness(s: State, dishes: fg.Sheet, seat: int, todo: Any) -> Any:
    """Return a merit for each culture, which falls with every dish to cook and every recipe to find."""
    near = np.full(len(Culture), 3 * len(dishes))
    for dish in range(len(dishes)):
        if todo[dish] > 0:
            near[dishes.culture[dish]] -= todo[dish] + (0 if s.hand[seat][INGREDIENTS + dish] else 1)
    return near


def wants(s: State, rules: Rules, seat: int) -> Any:
    """Return, for each card, how many a seat can use and what each is worth to it."""
    dishes = rules.dishes
    todo = still_to_cook(s, dishes, seat)
    near, wanted = nearness(s, dishes, seat, todo), np.zeros((2, len(s.pile)), np.int64)
    merit, to_go = np.zeros(len(Culture), np.int64), rules.goal - s.mastered[seat].sum()
    for culture in range(len(Culture)):
        nearer = sum(1 for one in range(len(Culture)) if near[one] > near[culture] and not s.mastered[seat][one])
        merit[culture] = 2 * len(Culture) - nearer if nearer < to_go else 1
    for dish in range(len(dishes)):
        if todo[dish] > 0:
            value = merit[dishes.culture[dish]]
            wanted[0, INGREDIENTS + dish], wanted[1, INGREDIENTS + dish] = 1, 2 * value
            for card in (dishes.ingredient_1[dish], dishes.ingredient_2[dish]):
                if card != Ingredient.NONE and s.hand[seat][INGREDIENTS + dish] and (value > 1 or not wanted[0, card]):
                    wanted[0, card] += todo[dish]
                    wanted[1, card] = max(wanted[1, card], value)
    return wanted


def worth(wanted: Any, card: int, copy: int) -> int:
    """Return what the first, second... copy of a card is worth."""
    return int(wanted[1, card]) if copy <= wanted[0, card] else 0


def best_card(s: State, ask: fg.Ask, givers: Any, takers: Any, giver: int, taker: int) -> int:
    """Return the card whose move does the most good, where one's own loss counts double. Chance settles a tie."""
    cards, is_mine = len(s.pile), giver == ask.seat
    choice, most, ties = cards, 0, 0
    for card in range(cards):
        if s.hand[giver][card] and ask.legal(card):
            gain = worth(takers, card, s.hand[taker][card] + 1) if taker != giver else 0
            good = gain - worth(givers, card, s.hand[giver][card]) * (2 if is_mine else 1)
            if good > most or (is_mine and ties == 0):
                choice, most, ties = card, good, 1
            elif good == most and ties:
                ties += 1
                choice = card if ask.chance(1, ties) else choice
    return choice
