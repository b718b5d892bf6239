"""The competitive rules of Bright Night, with the dice and the choices scripted."""

import pytest

import fairgame as fg
from fairgame.testing import Scene

GAME = fg.load("bright_night")
BASE = Scene(GAME)
UP, RIGHT, DOWN, LEFT, STOP = range(5)


def sky(*stars, **fields):
    star = [int(block in stars) for block in range(81)]
    return Scene(BASE, rules={"stars": len(stars)}, star=star, **fields)


def test_the_players_start_clockwise_and_no_star_is_in_a_corner():
    assert list(Scene(BASE, rules={"first_corner": 1}).state.at) == [8, 80, 72, 0]
    s = Scene(BASE, rules={"stars": 77}).state
    assert list(s.at) == [0, 8, 80, 72] and list(s.pieces) == [15] * 4
    assert s.star.sum() == 77 and not s.star[s.at].any()


def test_a_block_costs_one_piece_once_and_you_may_double_back():
    scene = sky(40).turn(dice=[4], choices=["right", "right", "left", "right"])
    assert (scene.state.at[0], scene.state.pieces[0], scene.state.lit.sum(), scene.seat) == (2, 13, 2, 1)


def test_you_take_at_least_one_step_and_may_then_stop():
    scene = sky(40).turn(dice=[6], choices=["down", "stop"])
    assert [list(options) for options in scene.offered] == [[RIGHT, DOWN], [UP, RIGHT, DOWN, STOP]]


def test_a_star_gives_seven_and_the_roll_and_the_move_goes_on():
    scene = sky(1, 40).turn(dice=[3], choices=["right", "right", "stop"])
    assert (scene.state.pieces[0], scene.state.star[1], scene.over) == (15 - 2 + 7 + 3, 0, False)


def test_a_player_hemmed_in_by_others_passes():
    scene = sky(40, at=[0, 1, 9, 72]).turn(dice=[5], choices=[])
    assert (scene.state.at[0], scene.state.pieces[0], scene.seat) == (0, 15, 1)


def test_with_no_pieces_only_lit_blocks_are_open_so_not_a_star():
    scene = sky(1, pieces=[0, 5, 5, 5])
    scene.state.lit[9] = 1
    assert scene.turn(dice=[1], choices=[]).state.at[0] == 9


@pytest.mark.parametrize(("rival", "winners"), [(21, [0]), (22, [0, 2]), (23, [2])])
def test_the_last_star_ends_the_game_and_most_pieces_win(rival, winners):
    scene = sky(1, pieces=[15, 1, rival, 1]).turn(dice=[1], choices=["right"])
    assert list(scene.winners) == winners and scene.noted("first_star_wins") == (0 in winners)


def test_the_game_locks_when_the_last_piece_is_spent():
    scene = sky(40, pieces=[1, 0, 0, 0]).turn(dice=[1], choices=["right"])
    for _ in range(12):
        scene.turn()
    assert scene.noted("locked") == 1 and not scene.over and scene.state.lit.sum() == 1


@pytest.mark.parametrize("play", [*GAME.strategies, "random"])
def test_pieces_come_only_from_stars_and_players_never_meet(play):
    scene = Scene(BASE, play=play, seed=2)
    total, stars = 60, 9
    for s in scene.steps():
        gain, taken = s.pieces.sum() + s.lit.sum() - total, stars - s.star.sum()
        assert 8 <= gain <= 13 if taken else gain == 0
        assert len(set(s.at)) == 4 and s.at.min() >= 0 and s.at.max() < 81 and s.pieces.min() >= 0
        total, stars = total + gain, stars - taken
    assert stars == 0
