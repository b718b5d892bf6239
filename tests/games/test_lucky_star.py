"""Lucky Star against its rule sheet."""

import numpy as np
import pytest

import fairgame as fg
from fairgame.testing import Scene

GAME = fg.load("lucky_star")
BASE = Scene(GAME)
ARROWS = {5: 18, 12: 31, 27: 9, 36: 55, 47: 29, 58: 76, 68: 44, 73: 88, 86: 61, 96: 78}
FORWARD, SEND_BACK, ROLL_TWICE, SWAP = range(4)


def holding(card, blocks, **options):
    scene = Scene(BASE, block=blocks, held=[1, 0, 0, 0], **options)
    scene.state.hand[0][card] = 1
    scene.state.deck[card] -= 1
    return scene


@pytest.mark.parametrize(("tail", "head"), ARROWS.items())
def test_an_arrow_carries_you(tail, head):
    assert Scene(BASE, block=[tail - 2, 1, 1, 1]).turn(dice=[2]).state.block[0] == head


def test_a_black_block_gives_a_card():
    s = Scene(BASE).turn(dice=[6, SWAP]).state
    assert list(s.hand[0]) == [0, 0, 0, 1] and list(s.deck) == [6, 6, 6, 5]


def test_a_roll_past_the_star_is_wasted_and_gives_no_second_card():
    scene = Scene(BASE, block=[98, 97, 1, 1]).turn(dice=[3])
    assert scene.state.block[0] == 98 and scene.state.held[0] == 0 and not scene.over
    assert scene.turn(dice=[3]).winners == [1]


@pytest.mark.parametrize(("party", "after"), [(0, [27, 99, 4, 12]), (1, [22, 95, 1, 7]), (2, [25, 2, 98, 10])])
def test_a_party_moves_everyone_but_never_by_an_arrow_or_onto_the_star(party, after):
    assert list(Scene(BASE, block=[24, 98, 2, 10]).turn(dice=[1, party]).state.block) == after


def test_a_card_sets_off_no_block_and_stops_short_of_the_star():
    assert holding(FORWARD, [2, 1, 1, 1]).turn(dice=[1], choices=["forward"]).state.block[0] == 6
    assert holding(FORWARD, [97, 1, 1, 1]).turn(dice=[2], choices=["forward"]).state.block[0] == 99


def test_a_player_is_sent_back_and_the_card_returns():
    s = holding(SEND_BACK, [1, 1, 30, 1]).turn(dice=[1], choices=["send back", "seat 3"]).state
    assert list(s.block) == [2, 1, 27, 1] and list(s.deck) == [6] * 4


def test_either_of_two_rolls_may_be_kept():
    scene = holding(ROLL_TWICE, [1] * 4).turn(dice=[5, 4], choices=["roll twice", "second roll"])
    assert scene.state.block[0] == 18 and scene.turns == 1


def test_a_swap_reaches_ten_blocks():
    assert list(holding(SWAP, [30, 41, 40, 19]).turn(dice=[1], choices=["swap"]).state.block) == [41, 41, 30, 19]
    assert holding(SWAP, [30, 41, 41, 19]).turn(dice=[1], choices=[]).state.held[0] == 1


@pytest.mark.parametrize(("players", "size", "winners"), [(4, 2, [0, 2]), (6, 2, [0, 3]), (6, 3, [0, 2, 4])])
def test_partners_sit_apart_and_share_the_win(players, size, winners):
    scene = Scene(BASE, rules={"players": players, "team_size": size}, block=[99] * players)
    assert scene.turn(dice=[1]).winners == winners


@pytest.mark.parametrize("cards_return", [True, False])
def test_no_card_is_lost_and_nobody_leaves_the_board(cards_return):
    for s in Scene(BASE, play="random", rules={"cards_return": cards_return}, seed=2).steps():
        assert list(s.deck + s.spent + s.hand.sum(axis=0)) == [6] * 4
        assert list(s.held) == list(s.hand.sum(axis=1))
        assert s.block.min() >= 1 and s.block.max() <= 100


def test_without_cards_and_parties_the_race_is_that_of_two_markov_chains():
    moves = np.zeros((101, 101))
    for block in range(1, 100):
        for end in range(block + 1, block + 7):
            moves[block, block if end > 100 else ARROWS.get(end, end)] += 1 / 6
    where, turns = np.eye(101)[1], 0.0
    for _ in range(1000):  # a turn is played if both pawns are still out
        out, where = where[:100].sum(), where @ moves
        turns += out * out + where[:100].sum() * out
    rules = {"players": 2, "party_blocks": ()}
    run = fg.simulate(GAME, n=10_000, play="no_cards", rules=rules)
    assert run.metrics.value["turns"] == pytest.approx(turns, rel=0.015)
