"""Holds the rule file to the rulebook. Run these with pytest, and add a test for each rule that you write."""

from pathlib import Path

from fairgame.testing import Scene

GAME = Path(__file__).with_name("my_game.py")
COIN, PEARL, SHARK = range(3)


# A Scene is a game that you steer: set the state, then give the choices and what is drawn. Seats count from 0.
def test_surfacing_banks_the_haul():
    scene = Scene(GAME).turn(choices=["draw", "draw", "draw", "surface"], dice=[COIN, SHARK, PEARL])
    assert list(scene.state.banked) == [4, 0]
    assert scene.seat == 1


def test_the_second_shark_takes_only_the_haul():
    scene = Scene(GAME, banked=[5, 0]).turn(choices=["draw", "draw", "draw"], dice=[PEARL, SHARK, SHARK])
    assert list(scene.state.banked) == [5, 0]
    assert list(scene.state.bag) == [4, 2, 3]
    assert scene.noted("bitten") == 1


def test_after_the_last_dive_the_most_points_win():
    scene = Scene(GAME, banked=[6, 4], haul=3, dives_done=5, seat=1).turn(choices=["surface"])
    assert scene.winners == [1]


# With no dice given, the seed decides. Use that for what must hold after every step of any game.
def test_banked_points_are_never_lost():
    before = [0, 0]
    for s in Scene(GAME, play="random", seed=1).steps():
        assert all(s.banked >= before)
        before = list(s.banked)
