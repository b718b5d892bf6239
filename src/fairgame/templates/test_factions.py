"""Holds the rule file to the rulebook. Run these with pytest, and add a test for each rule that you write."""

from pathlib import Path

from fairgame.testing import Scene

GAME = Path(__file__).with_name("my_game.py")
KNIGHTS, ROGUES, TROLLS = range(3)


# A Scene is a game that you steer: set the state, then give the dice and the choices. Seats count from 0.
def test_each_faction_has_its_health_and_the_second_seat_a_bonus():
    scene = Scene(GAME, setup_dice=[ROGUES, KNIGHTS])
    assert list(scene.state.health) == [12, 16 + 2]


def test_a_strike_does_one_die_of_damage():
    scene = Scene(GAME, faction=[ROGUES, TROLLS], health=[10, 10]).turn(choices=["strike"], dice=[8])
    assert list(scene.state.health) == [10, 2]


def test_a_swing_misses_or_counts_double():
    scene = Scene(GAME, health=[10, 10])
    scene.turn(choices=["swing"], dice=[True])  # `table.chance` gives True or False, and here True is a miss
    scene.turn(choices=["swing"], dice=[False, 3])
    assert list(scene.state.health) == [4, 10]
    assert scene.noted("miss") == 1


def test_taking_the_last_health_wins():
    assert Scene(GAME, health=[10, 2]).turn(choices=["strike"], dice=[2]).winners == [0]


# With no dice given, the seed decides. Use that for what must hold in any game.
def test_the_winner_is_still_standing():
    for seed in range(10):
        scene = Scene(GAME, play="random", seed=seed).play()
        assert scene.state.health[scene.winners[0]] > 0
