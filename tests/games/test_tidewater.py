"""Tidewater's rules, on a small sheet, against values worked out by hand. Goods are timber, reed, clay and salt."""

import pytest

import fairgame as fg
from fairgame.testing import Scene

BASE = Scene("tidewater")
SHEET = """name,tier,timber,reed,clay,salt,points,effect,good,amount
Pit,1,2,1,0,0,0,works,clay,2
Joiner,1,0,0,1,0,1,craft,timber,3
Raft,1,0,0,0,1,0,boat,reed,2
Guild,2,0,2,0,0,0,charter,clay,2
Tower,3,5,0,0,4,7,landmark,clay,0
"""


@pytest.fixture
def scene(tmp_path):
    (tmp_path / "few.csv").write_text(SHEET)

    def make(rules=None, **state):
        rules = {"cards": tmp_path / "few.csv", "players": 2, "head_start": (0, 0)} | (rules or {})
        return Scene(BASE, rules=rules, **state)

    return make


def test_the_setup_deals_four_cards_of_each_tier_and_more_goods_to_later_seats():
    game = Scene(BASE, rules={"head_start": (0, 1, 3)})
    tiers = [tier for tier, shown in zip(game.rules.cards.tier, game.state.market, strict=True) if shown]
    assert sorted(tiers) == [1] * 4 + [2] * 4 + [3] * 4
    assert game.state.deck.sum(axis=1).tolist() == [36, 28, 16]
    assert game.state.goods.tolist() == [[1, 1, 1, 1], [2, 1, 1, 1], [2, 2, 2, 1]]


def test_only_cards_that_can_be_paid_for_are_offered(scene):
    game = scene(goods=[[2, 1, 0, 1], [0] * 4]).turn(choices=["pit"])
    assert len(game.offered[0]) == 3, "the Pit, the Raft, and gathering"
    assert game.state.goods[0].tolist() == [0, 0, 0, 1]
    assert game.state.market.tolist() == [0, 1, 1, 1, 1] and game.noted("built[pit]") == 1


def test_works_produce_only_when_their_good_comes_in(scene):
    game = scene(goods=[[2, 1, 0, 0], [0] * 4]).play(choices=["pit", "timber"])
    assert game.state.round == 2 and game.state.goods[0].tolist() == [0, 0, 2, 0]
    game.play(choices=["gather", "salt", "salt"])
    assert game.state.round == 3 and game.state.goods.tolist() == [[0, 0, 2, 4], [4, 0, 0, 4]]


def test_a_craft_lowers_a_cost_but_never_below_nothing(scene):
    game = scene(goods=[[2, 1, 1, 4], [0] * 4]).turn(choices=["joiner"])
    for card, left in (("pit", [2, 0, 0, 4]), ("tower", [0, 0, 0, 0])):
        game.seat = 0
        assert game.turn(choices=[card]).state.goods[0].tolist() == left
    assert game.state.points[0] == 1 + 7


def test_a_boat_adds_to_a_haul_and_storage_limits_it(scene):
    game = scene(goods=[[0, 6, 0, 1], [0] * 4]).turn(choices=["raft"])
    game.seat = 0
    assert game.turn(choices=["gather", "reed"]).state.goods[0].tolist() == [0, 10, 0, 0]
    assert game.noted("spoiled[reed]") == 6 + 3 + 1 + 2 - 10


def test_a_charter_scores_earlier_and_later_cards_of_its_good(scene):
    game = scene(goods=[[10] * 4, [0] * 4])
    for card, points in (("pit", 0), ("guild", 4), ("raft", 4), ("tower", 4 + 7 + 2)):
        game.seat = 0
        assert game.turn(choices=[card]).state.points[0] == points


def test_a_built_card_is_replaced_from_its_own_tier(scene):
    game = scene({"row": 1}, setup_dice=["raft", "guild", "tower"]).turn(choices=["raft"], dice=["pit"])
    assert game.state.market.tolist() == [1, 0, 0, 1, 1]


def test_the_flood_swaps_a_card_in_each_row_that_has_a_deck(scene):
    game = scene({"row": 2}, setup_dice=["pit", "raft", "guild", "tower"], round=2, seat=1)
    game.turn(choices=["gather", "salt"], dice=[1, "joiner"])
    assert game.state.market.tolist() == [1, 1, 0, 1, 1] and game.state.deck[0].tolist() == [0, 0, 1, 0, 0]


def test_the_round_is_finished_after_the_goal_is_reached(scene):
    game = scene(goods=[[9] * 4] * 2, points=[29, 25]).turn(choices=["joiner"])
    assert not game.over
    assert game.turn(choices=["tower"]).winners == [1] and list(game.scores) == [30, 32]


def test_the_game_ends_though_nobody_builds(scene):
    game = scene().play(choices=["gather", "salt"] * 60)
    assert game.over and game.turns == 60 and list(game.scores) == [0, 0]


def test_the_planner_gathers_what_the_best_card_lacks(scene):
    game = scene(play="planner(crafts=1.7)", goods=[[5, 0, 0, 1], [0] * 4], points=[20, 20]).turn()
    assert game.state.goods[0].tolist() == [5, 0, 0, 4]


@pytest.mark.parametrize(
    ("rules", "says"), [({"head_start": (0, 1)}, "3 seats"), ({"cards[joiner].tier": 4}, "Joiner")]
)
def test_rules_that_make_no_game_are_refused(rules, says):
    with pytest.raises(fg.RuleError, match=says):
        Scene(BASE, rules=rules)


def test_the_most_goods_break_a_tie(scene):
    game = scene(goods=[[1] * 4, [2] * 4], points=[30, 30]).play(choices=["gather", "salt"] * 2)
    assert game.winners == [1] and list(game.scores) == [30, 30]
