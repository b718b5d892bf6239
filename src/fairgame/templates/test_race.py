"""Holds the rule file to the rulebook. Run these with pytest, and add a test for each rule that you write."""

from pathlib import Path

from fairgame.testing import Scene

GAME = Path(__file__).with_name("my_game.py")


# A Scene is a game that you steer: set the state, then give the dice and the choices. Seats count from 0.
def test_a_jog_moves_one_die():
    scene = Scene(GAME).turn(choices=["jog"], dice=[4])
    assert list(scene.state.space) == [4, 0]
    assert scene.seat == 1


def test_a_sprint_moves_on_8_and_not_on_7():
    scene = Scene(GAME).play(choices=["sprint", "sprint"], dice=[5, 3, 5, 2])
    assert list(scene.state.space) == [8, 0]
    assert scene.noted("stumble") == 1


def test_the_last_round_is_played_to_its_end():
    scene = Scene(GAME, space=[19, 18]).turn(choices=["jog"], dice=[1])
    assert not scene.over
    assert scene.turn(choices=["jog"], dice=[3]).winners == [1]


def test_in_the_variant_the_first_home_wins():
    assert Scene(GAME, variant="first_home", space=[19, 18]).turn(choices=["jog"], dice=[1]).winners == [0]


# With no dice given, the seed decides. Use that for what must hold after every step of any game.
def test_nobody_moves_backwards():
    before = [0, 0]
    for s in Scene(GAME, play="random", seed=1).steps():
        assert all(s.space >= before)
        before = list(s.space)
