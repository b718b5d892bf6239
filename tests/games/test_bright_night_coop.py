"""The co-operative rules of Bright Night, with the dice and the choices scripted."""

import pytest

import fairgame as fg
from fairgame.testing import Scene

GAME = fg.load("bright_night_coop")
BASE = Scene(GAME)
UP, RIGHT, DOWN, LEFT, STOP = range(5)


def sky(*stars, rules=None, **fields):
    return Scene(BASE, rules=rules, star=[int(block in stars) for block in range(81)], **fields)


def creep(scene, moves):
    for _ in range(moves):
        scene.turn(dice=[1])
    return scene


def test_light_normal_and_dark_blocks_cost_one_two_and_three():
    assert sky().turn(dice=[2], choices=["right", "right"]).state.pieces[0] == 15 - 2 - 1
    assert sky().turn(dice=[2], choices=["down", "down"]).state.pieces[0] == 15 - 2 - 3


def test_no_block_is_entered_twice_in_a_move():
    scene = sky().turn(dice=[6], choices=["right", "down", "left", "stop"])
    assert list(scene.offered[-1]) == [DOWN, STOP]


def test_your_blocks_of_the_last_round_are_closed_for_one_round():
    scene = creep(sky().turn(dice=[3], choices=["right", "down", "left"]), 3)
    assert list(scene.turn(dice=[1], choices=["up"]).offered[0]) == [UP, DOWN]  # not right, to block 10
    assert list(creep(scene, 3).turn(dice=[1]).offered[0]) == [RIGHT, DOWN]  # both were entered two rounds ago


def test_another_player_blocks_the_way_and_with_no_step_you_pass():
    scene = sky(at=[0, 1, 9, 72]).turn(dice=[3], choices=[])
    assert (scene.state.pieces[0], scene.seat) == (15, 1)


def test_running_out_on_a_star_does_not_count():
    scene = sky(1, pieces=[1, 9, 9, 9]).turn(dice=[4], choices=["right", "stop"])
    assert (scene.state.pieces[0], scene.state.at[0], scene.noted("first_out")) == (7 + 4, 1, 0)


def test_you_may_overspend_and_then_leave_the_map():
    scene = sky(pieces=[1, 9, 9, 9]).turn(dice=[6], choices=["right"])
    assert (scene.state.pieces[0], scene.state.at[0]) == (0, -1)
    assert creep(scene, 3).seat == 1


def test_without_overspending_a_dear_block_is_closed():
    assert sky(rules={"may_overspend": False}, pieces=[1, 9, 9, 9]).turn(dice=[6], choices=[]).state.at[0] == 0


@pytest.mark.parametrize(
    ("window", "pieces", "moves", "won"),
    [
        (1, [1, 1, 1, 1], 4, True),
        (1, [3, 1, 1, 1], 4, False),
        (1, [3, 3, 3, 1], 4, False),
        (2, [3, 3, 3, 1], 7, True),
        (2, [1, 3, 1, 3], 6, True),
        (2, [9, 1, 1, 1], 5, False),
    ],
)
def test_all_win_only_if_all_run_out_within_the_window(window, pieces, moves, won):
    scene = sky(rules={"window": window}, pieces=pieces, cost=[2] * 81)
    assert not creep(scene, moves - 1).over
    assert creep(scene, 1).over and list(scene.winners) == [0, 1, 2, 3] * won


@pytest.mark.parametrize("play", [*GAME.strategies, "random"])
def test_players_are_on_the_map_and_apart_while_they_have_pieces(play):
    scene = Scene(BASE, play=play, seed=5)
    for s in scene.steps():
        lit = [block for block, pieces in zip(s.at, s.pieces, strict=True) if pieces]
        assert len(set(lit)) == len(lit) == (s.at >= 0).sum() and s.pieces.min() >= 0
        assert all(0 <= block < 81 for block in lit) and s.star.sum() + scene.noted("star") == 9


def test_a_map_must_fit_the_grid():
    with pytest.raises(fg.RuleError, match="9 rows of 9 digits"):
        Scene(BASE, rules={"map": (111, 222, 333)})
