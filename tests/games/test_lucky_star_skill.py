"""The skill version of Lucky Star against its rule sheet."""

from itertools import islice

import numpy as np
import pytest

import fairgame as fg
from fairgame.testing import Scene

GAME = fg.load("lucky_star_skill")
BASE = Scene(GAME)
DECK = [16, 16, 8, 8]
DRAW_2, DRAW_3, HALVE, COPY = range(4)


def dealt(mine, next_hand=(0, 2, 0, 0), **options):
    hands = np.array([mine, next_hand, (0, 3, 0, 0), (0, 0, 0, 0)])
    return Scene(BASE, hand=hands, held=hands.sum(axis=1), deck=DECK - hands.sum(axis=0), **options)


def test_all_start_with_four_cards_and_move_as_many_as_they_hold():
    scene = Scene(BASE, block=[2, 1, 1, 1])
    assert list(scene.state.held) == [4] * 4
    assert scene.turn(dice=[], choices=["none"]).state.block[0] == 6


def test_draw_2_gains_one_card():
    s = dealt((1, 0, 0, 0)).turn(dice=[COPY, HALVE], choices=["draw 2"]).state
    assert list(s.hand[0]) == [0, 0, 1, 1] and s.block[0] == 3


def test_draw_3_then_discard_2():
    s = dealt((0, 1, 0, 0)).turn(dice=[DRAW_2, HALVE, COPY], choices=["draw 3", "halve", "copy"]).state
    assert list(s.hand[0]) == [1, 0, 0, 0] and s.block[0] == 2


def test_three_discards_draw_one():
    scene = dealt((0, 4, 1, 0)).turn(dice=[DRAW_2], choices=["halve", "draw 3", "draw 3", "draw 3", "no more"])
    assert list(scene.state.hand[0]) == [1, 1, 0, 0]


def test_copy_replaces_the_hand_and_never_names_a_partner():
    assert list(dealt((5, 0, 0, 1)).turn([HALVE] * 3, ["copy", "seat 3"]).state.hand[0]) == [0, 0, 3, 0]
    assert dealt((5, 0, 0, 1), variant="teams").turn([HALVE] * 2, ["copy", "seat 2"]).offered[1] == [1, 3]


@pytest.mark.parametrize(("back_at_once", "held"), [(False, 0), (True, 1)])
def test_with_an_empty_deck_a_card_draws_itself_only_if_it_is_back_at_once(back_at_once, held):
    scene = dealt((1, 0, 0, 0), (15, 13, 8, 8), rules={"back_at_once": back_at_once})
    assert scene.turn(choices=["draw 2"]).state.held[0] == held


def test_an_empty_hand_strands_a_player_unless_the_rule_is_mended():
    scene = dealt((0, 0, 1, 0), block=[14, 1, 1, 1]).turn(dice=[], choices=["halve"])
    assert scene.state.block[0] == 14 and scene.noted("stranded") == 1
    assert dealt((0, 0, 0, 0), rules={"least_hand": 1}).turn(dice=[COPY]).state.block[0] == 2


@pytest.mark.parametrize(("stop_on_star", "block"), [(True, 100), (False, 97)])
def test_the_star_turns_you_round(stop_on_star, block):
    s = dealt((4, 0, 0, 0), block=[99, 1, 1, 1], rules={"stop_on_star": stop_on_star}).turn([], ["none"]).state
    assert (s.block[0], s.homeward[0]) == (block, 1)


def test_arrows_hold_on_the_way_home():
    assert dealt((4, 0, 0, 0), block=[16, 1, 1, 1], homeward=[1, 0, 0, 0]).turn([], ["none"]).state.block[0] == 31


@pytest.mark.parametrize(("party", "after"), [(0, [23, 2, 99, 12]), (1, [28, 6, 95, 7]), (2, [25, 10, 98, 3])])
def test_a_party_follows_each_players_own_way(party, after):
    scene = dealt((4, 0, 0, 0), block=[29, 3, 98, 10], homeward=[1, 1, 0, 0])
    assert list(scene.turn([party], ["none"]).state.block) == after


def test_getting_home_wins_at_once_or_when_mended_at_the_end_of_the_round():
    nearly = {"block": [3, 2, 1, 1], "homeward": [1, 1, 0, 0]}
    assert dealt((4, 0, 0, 0), **nearly).turn([], ["none"]).winners == [0]
    scene = dealt((4, 0, 0, 0), rules={"finish_round": True}, **nearly).play()
    assert scene.winners == [0, 1] and scene.turns == 4


def test_when_mended_the_player_who_ends_a_round_begins_the_next():
    scene = Scene(BASE, variant="mended")
    assert [scene.turn().seat for _ in range(8)] == [1, 2, 3, 3, 0, 1, 2, 2]


@pytest.mark.parametrize("play", ["random", "navigator"])
def test_no_card_is_lost_and_nobody_leaves_the_board(play):
    for s in islice(Scene(BASE, play=play, seed=1).steps(), 150):
        assert list(s.deck + s.aside + s.hand.sum(axis=0)) == DECK
        assert list(s.held) == list(s.hand.sum(axis=1))
        assert s.block.min() >= 1 and s.block.max() <= 100
