"""Be the Master Chef against its rule sheet."""

import csv
from collections import Counter
from itertools import islice

import pytest

import fairgame as fg
from fairgame.testing import Scene

GAME = fg.load("master_chef")
BASE = Scene(GAME)
SHEET = GAME.path.with_suffix(".csv")
ROWS = list(csv.DictReader(SHEET.read_text(encoding="utf-8").splitlines()))
DISHES = [row["Dish"].lower() for row in ROWS]
INGREDIENTS = (
    "lettuce, cheese, tomato, oil, salt, water, flour, potato, milk, corn, rice, seaweed, fish, cucumber, shrimp, egg, "
    "sugar, onion, miso, black pepper, pepperoni, salad dressing, red beans, bamboo leaves, bok choy, peas, butter, "
    "indian seasoning, baking powder, rum, cherry, whipped cream"
)
CARDS = [*INGREDIENTS.split(", "), *DISHES]
JAPANESE, TO_MARKET = 1, 6  # a culture, and the roll from block 1 to a red one


def holding(*hands, cooked=(), variant="no_trading", **options):
    scene = Scene(BASE, variant=variant, block=[1] * 4, **options)
    for seat, hand in enumerate(hands):
        for card in hand:
            scene.state.hand[seat][CARDS.index(card)] += 1
            scene.state.pile[CARDS.index(card)] -= 1
    for dish in cooked:
        scene.state.cooked[0][DISHES.index(dish)] += 1
    return scene


def hand(scene, seat=0):
    return [card for card, count in zip(CARDS, scene.state.hand[seat], strict=True) for _ in range(count)]


def test_the_sheet_and_the_board_are_as_stated():
    secondary = [row for row in ROWS if row["Primary"] == "no"]
    assert list(Counter(row["Culture"] for row in secondary).values()) == [5, 3, 3, 3, 5, 5] and len(ROWS) == 42
    assert {row[f"Ingredient {n}"].lower() for row in ROWS for n in (1, 2)} == {*CARDS[:32], "none"}
    assert {row[f"Part {n}"] for row in ROWS for n in (1, 2)} == {*(row["Dish"].lower() for row in secondary), "none"}
    board = Scene(BASE).rules.board
    assert [block for block in board if block > 0] == [1, 2, 3] * 6 and board.count(0) == 8 and board.count(-1) == 4


def test_a_green_block_gives_what_it_shows_and_an_empty_pile_nothing():
    assert hand(holding().turn(dice=[2, 0, 1])) == ["lettuce", "cheese"]
    assert hand(holding(rules={"ingredient_copies": 0}).turn(dice=[2])) == []


def test_a_blue_block_never_gives_a_recipe_in_hand_or_of_a_mastered_culture():
    scene = holding([dish for dish, row in zip(DISHES, ROWS, strict=True) if row["Culture"] != "Japanese"])
    scene.state.mastered[0][JAPANESE] = 1
    assert scene.turn(dice=[1]).noted("no_recipe") == 1
    assert hand(holding().turn(dice=[1, DISHES.index("taco")])) == ["taco"]


def test_a_secondary_dish_goes_into_a_primary_one_on_the_same_visit():
    scene = holding(["tempura", "tempura shrimp", "shrimp"])
    drawn = [CARDS.index("flour"), CARDS.index("oil")]
    scene.turn(dice=[TO_MARKET, *drawn], choices=["ingredients", "tempura", "tempura shrimp"])
    assert hand(scene) == ["tempura shrimp", "tempura"] and list(scene.state.pile[:32]) == [6] * 32
    assert scene.state.cooked[0].sum() == scene.state.cooked[0][DISHES.index("tempura shrimp")] == 1


def test_nothing_is_cooked_without_its_recipe():
    assert holding(["flour", "oil"]).turn(dice=[TO_MARKET, 0, 0], choices=["ingredients"]).state.cooked.sum() == 0


@pytest.mark.parametrize(("mastered", "winners"), [(1, []), (2, [0])])
def test_three_primary_dishes_master_a_culture_and_three_cultures_win(mastered, winners):
    cards = ["sushi", "ramen", "tempura shrimp", "tempura", "shrimp"]
    scene = holding(cards, cooked=["sushi", "ramen", "tempura"])
    scene.state.mastered[0][2 : 2 + mastered] = 1
    scene.turn(dice=[TO_MARKET, 0, 0], choices=["ingredients", "tempura shrimp"])
    assert hand(scene) == ["lettuce", "lettuce", "tempura"] and scene.state.cooked.sum() == 0
    assert scene.noted("mastered[japanese]") == 1 and scene.winners == winners


@pytest.mark.parametrize(("answer", "hands"), [("accept", [["cake"], ["rum"]]), ("refuse", [["rum"], ["cake"]])])
def test_a_trade_is_one_for_one_and_may_be_refused(answer, hands):
    scene = holding(["rum"], ["cake"], variant=None).step(choices=["seat 2", "cake recipe", answer])
    assert [hand(scene, 0), hand(scene, 1)] == hands


def test_a_hand_limit_counts_only_ingredients():
    scene = holding(["rum", "cake"], rules={"hand_limit": 2}).turn(dice=[2, 0, 1], choices=["rum"])
    assert hand(scene) == ["lettuce", "cheese", "cake"]


def test_the_rows_of_the_sheet_may_be_sorted(tmp_path):
    header, *lines = SHEET.read_text(encoding="utf-8").splitlines()
    (tmp_path / "sorted.csv").write_text("\n".join([header, *sorted(lines)]), encoding="utf-8")
    rules = {"dishes": tmp_path / "sorted.csv", "first_recipes": 42, "first_ingredients": 192}
    scene = Scene(BASE, variant="no_trading", rules=rules, block=[1] * 4)
    scene.turn(dice=[TO_MARKET], choices=["ingredients", "cooked rice", "sticky rice", "nothing"])
    assert [name for name, n in zip(scene.rules.dishes.names, scene.state.cooked[0], strict=True) if n] == [
        "Sticky rice"
    ]


def test_a_dish_that_needs_nothing_is_refused():
    with pytest.raises(fg.RuleError, match="Poutine needs at least one ingredient"):
        Scene(BASE, rules={"dishes[poutine].ingredient_1": "none"})


def test_no_card_is_made_or_lost():
    rules = {"first_recipes": 15, "first_ingredients": 40, "hand_limit": 40}
    scene = Scene(BASE, play="random", rules=rules)
    for s in islice(scene.steps(), 200):
        assert list(s.pile + s.hand.sum(axis=0)) == [6] * 32 + [2] * 42
        assert min(s.pile.min(), s.hand.min(), s.cooked.min()) >= 0
    assert scene.state.cooked.sum() > 0 and scene.noted("trade") > 0
