"""The rules of Elevator Action, a turn at a time. The first die is the elevator card, and the others are doors."""

import pytest

import fairgame as fg
from fairgame.games.elevator_action import Door
from fairgame.testing import Scene

DOWN_1, DOWN_2, DOWN_3, DOWN_4 = range(4)


def scene(variant=None, **fields):
    return Scene("elevator_action", variant=variant, rules={"players": 3}, **fields)


def kit(game):
    return game.state.bullets[0], game.state.vests[0]


def test_the_start():
    game = scene()
    assert list(game.state.floor) == [50] * 3 and kit(game) == (3, 1)
    assert list(game.state.elevator) == [6, 9, 9, 6] and list(game.state.doors) == [14, 3, 3, 2, 2, 4, 4, 4, 4]


@pytest.mark.parametrize(
    ("door", "after"),
    [
        (Door.TERRORIST, (2, 1)),
        (Door.BULLET, (4, 1)),
        (Door.TWO_BULLETS, (5, 1)),
        (Door.VEST, (3, 2)),
        (Door.TWO_VESTS, (3, 3)),
        (Door.EMPTY, (3, 1)),
    ],
)
def test_a_turn_is_an_elevator_card_and_a_door(door, after):
    game = scene().turn([DOWN_3, door], ["stop"])
    assert (game.state.floor[0], kit(game), game.seat) == (47, after, 1)


@pytest.mark.parametrize(
    ("variant", "floor", "after"), [(None, 50, (0, 0)), ("respawn_kit", 50, (3, 1)), ("second_wind", 34, (3, 1))]
)
def test_a_vest_goes_after_the_bullets_and_then_death_ends_the_turn(variant, floor, after):
    game = scene(variant, floor=[30] * 3, bullets=[0] * 3).turn([DOWN_1, Door.TERRORIST, Door.TERRORIST], ["open"])
    assert (game.state.floor[0], kit(game), game.seat, game.noted("death[first]")) == (floor, after, 1, 1)


def test_three_doors_are_the_most():
    assert kit(scene().turn([DOWN_1, *[Door.BULLET] * 3], ["open", "open"])) == (6, 1)


def test_floor_20_wins_before_any_door():
    game = scene(floor=[23, 30, 30], deaths=[2, 1, 0]).turn([DOWN_3], [])
    assert list(game.winners) == [0]
    assert (game.noted("comeback"), game.noted("died"), game.noted("deaths")) == (1, 2, 3)
    assert not scene(floor=[24, 30, 30]).turn([DOWN_3, Door.EMPTY], ["stop"]).over


@pytest.mark.parametrize(("floor", "after"), [(40, 41), (49, 49)])
def test_back_ups_wait_for_the_next_turn_do_not_stack_and_stop_at_the_top(floor, after):
    game = scene(floor=[40, floor, 40]).turn([DOWN_1, Door.BACK_UP, Door.BACK_UP], ["seat 2", "open", "seat 2", "stop"])
    assert game.state.floor[1] == floor
    assert game.turn([DOWN_1, Door.EMPTY], ["stop"]).state.floor[1] == after and not game.state.backed_up.any()


@pytest.mark.parametrize(("door", "targets"), [(Door.BACK_UP, 3), (Door.EXTRA_DOORS, 2), (Door.FREEZE, 2)])
def test_only_a_back_up_may_be_played_on_yourself(door, targets):
    assert len(scene().turn([DOWN_1, door], ["seat 2", "stop"]).offered[0]) == targets


def test_a_frozen_player_draws_no_elevator_card_but_opens_a_door():
    s = scene().turn([DOWN_1, Door.FREEZE], ["seat 2", "stop"]).turn([Door.VEST], ["stop"]).state
    assert (s.floor[1], s.vests[1], s.frozen[1]) == (50, 2, 0)


def test_extra_doors_force_a_second_door():
    game = scene().turn([DOWN_1, Door.EXTRA_DOORS], ["seat 2", "stop"])
    s = game.turn([DOWN_1, Door.TERRORIST, Door.TERRORIST], ["stop"]).state
    assert (s.bullets[1], s.extra_doors[1]) == (1, 0)


def test_an_empty_deck_is_reshuffled():
    s = scene(elevator=[0] * 4, doors=[0] * 9).turn([DOWN_2, Door.EMPTY], ["stop"]).state
    assert list(s.elevator) == [6, 8, 9, 6] and list(s.doors) == [14, 3, 3, 2, 2, 4, 4, 4, 3]


@pytest.mark.parametrize("seed", range(5))
def test_nobody_leaves_the_building_or_owes_a_bullet(seed):
    game = scene(play="random", seed=seed)
    for s in game.steps():
        assert s.floor.max() <= 50 and (s.floor.min() > 20 or game.over)
        assert min(s.bullets.min(), s.vests.min(), s.doors.min(), s.elevator.min()) >= 0
    assert game.noted("death") == game.noted("deaths")


@pytest.mark.parametrize("rules", [{"top": 20}, {"elevator": (0, 0)}, {"attacks": (1, 1)}, {"head_start": (0, 1)}])
def test_rules_that_make_no_game_are_refused(rules):
    with pytest.raises(fg.RuleError):
        fg.simulate("elevator_action", n=1, rules=rules)
