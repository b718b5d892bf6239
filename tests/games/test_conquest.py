"""The rules of Conquest, with the dice and the choices scripted."""

import numpy as np
import pytest

import fairgame as fg
from fairgame.testing import Scene

GAME = fg.load("conquest")
BASE = Scene(GAME)
B1, C1, A2, C3, FAR = 1, 2, 8, 18, 60
ZONE = 2


def board(owners, variant=None, rules=None, **fields):
    """Return a scene whose points are those squares, with those owners (-1 for nobody)."""
    scene = Scene(
        BASE, variant=variant, rules={"points": len(owners), "layout": tuple(owners), **(rules or {})}, **fields
    )
    for square, owner in owners.items():
        scene.state.owner[square] = owner
    scene.state.held[:] = [list(owners.values()).count(seat) for seat in range(scene.rules.players)]
    return scene


def every_end(start, roll, size, closed):
    """Grow every path a square at a time."""
    paths = [[divmod(start, size)]]
    for _ in range(roll):
        steps = [
            (path, (path[-1][0] + r, path[-1][1] + c)) for path in paths for r, c in ((0, 1), (1, 0), (0, -1), (-1, 0))
        ]
        paths = [
            [*path, (r, c)]
            for path, (r, c) in steps
            if 0 <= r < size and 0 <= c < size and (r, c) not in path and path[-1][0] * size + path[-1][1] not in closed
        ]
    return {path[-1][0] * size + path[-1][1] for path in paths}


@pytest.mark.parametrize("may_cross", [True, False])
@pytest.mark.parametrize("roll", range(1, 7))
def test_the_legal_squares_are_the_ends_of_every_path(roll, may_cross):
    random = np.random.default_rng(roll)
    for _ in range(6):
        points = random.choice([at for at in range(25) if at not in (0, 4, 20, 24)], 6, replace=False).tolist()
        pawns = random.integers(25, size=2).tolist()
        scene = board(
            dict(zip(points, (0, 0, 0, 1, -1, -1), strict=True)), rules={"size": 5, "may_cross": may_cross}, pawn=pawns
        )
        closed = set(points[:3] if may_cross else points + pawns) - {pawns[0]}
        ends = every_end(pawns[0], roll, 5, closed) - set(points[:3])
        scene.state.owner[points[3]] = -1  # so that no landing needs more dice
        scene.step(dice=[roll])
        assert set(scene.offered[0]) == ends if len(ends) > 1 else {scene.state.pawn[0]} == (ends or {pawns[0]})


def test_a_move_that_may_not_turn_goes_straight():
    scene = board({FAR: -1, C3: -1}, rules={"may_turn": False}).step(dice=[3])
    assert list(scene.offered[0]) == [3, 24]


def test_a_player_walled_in_by_their_own_points_passes():
    scene = board({B1: 0, A2: 0, FAR: 1}).turn(dice=[4])
    assert scene.state.pawn[0] == 0 and scene.seat == 1


def test_a_free_point_is_taken_by_landing_and_not_by_crossing():
    scene = board({B1: -1, C1: -1, FAR: -1}).turn(dice=[2], choices=["c1"])
    assert list(scene.state.owner[[B1, C1]]) == [-1, 0] and scene.noted("claim") == 1


def test_ties_are_rolled_again_and_the_last_point_wins():
    scene = board({C1: 1, FAR: 0}).turn(dice=[2, 4, 4, 5, 3], choices=["c1"])
    assert list(scene.winners) == [0] and scene.noted("attack") == 1


def beaten(variant=None):
    return board({C1: 1, C3: -1, FAR: -1}, variant).turn(dice=[2, 1, 6], choices=["c1"]).turn(dice=[1])


def test_a_beaten_attacker_may_try_once_more_without_moving():
    scene = beaten().turn(dice=[6, 1], choices=["contest"])
    assert (scene.state.owner[C1], scene.state.pawn[0], scene.noted("attack")) == (0, C1, 1)


def test_after_a_second_loss_you_must_move():
    scene = beaten().turn(dice=[1, 6], choices=["contest"]).turn(dice=[1]).turn(dice=[1], choices=["d1"])
    assert (scene.state.owner[C1], scene.state.pawn[0], scene.noted("attack")) == (1, 3, 0)


def test_moving_on_gives_up_the_second_try():
    scene = beaten().turn(dice=[1], choices=["move", "d1"])
    assert scene.state.lost[0] == -1 and scene.state.pawn[0] == 3


@pytest.mark.parametrize(("variant", "lost"), [(None, -1), ("defender_recontests", C1)])
def test_only_in_the_variant_may_a_beaten_owner_contest(variant, lost):
    scene = board({C1: 1, FAR: -1}, variant).turn(dice=[2, 6, 1], choices=["c1"])
    assert scene.state.lost[1] == lost
    if variant:
        assert scene.turn(dice=[6, 1], choices=["contest"]).state.owner[C1] == 1


def test_all_but_one_wins_in_that_variant():
    assert list(board({C1: -1, C3: 0, FAR: 1}, "all_but_one").turn(dice=[2], choices=["c1"]).winners) == [0]


def on_a_zone(*dice):
    scene = board({C3: 0, FAR: -1}, "chance_zones")
    scene.state.ground[scene.state.ground == ZONE] = 0
    scene.state.ground[B1] = ZONE
    return scene.step(dice=[1, *dice], choices=["b1"])


def test_each_effect_of_a_zone():
    assert on_a_zone(0).seat == 0
    rested = on_a_zone(1).turn(dice=[1]).turn(dice=[])
    assert rested.seat == 1 and rested.state.pawn[0] == B1
    assert on_a_zone(2, 1).state.pawn[0] == C1  # the second plain square, since b1 is a zone
    robbed = on_a_zone(3, 0).state
    assert (robbed.owner[C3], robbed.held[0]) == (-1, 0)


@pytest.mark.parametrize("variant", [None, *GAME.variants])
def test_nobody_leaves_the_board_and_no_point_is_made_or_lost(variant):
    scene = Scene(BASE, variant=variant, rules={"players": 3, "points": 3, "size": 5}, seed=3)
    for s in scene.steps():
        assert all(0 <= square < 25 for square in s.pawn)
        assert (s.ground == 1).sum() == 3 and not s.ground[[0, 4, 20, 24]].any()
        assert list(s.held) == [(s.owner[s.points] == seat).sum() for seat in range(3)]
        assert (s.owner >= 0).sum() == s.held.sum()
    assert scene.state.held[scene.winners[0]] == 3 - scene.rules.spare


@pytest.mark.parametrize(
    ("rules", "says"),
    [({"size": 3, "points": 6}, "do not fit"), ({"spare": 5}, "spare"), ({"layout": (0, 1, 2, 3, 4)}, "no corner")],
)
def test_rules_that_make_no_game_are_refused(rules, says):
    with pytest.raises(fg.RuleError, match=says):
        Scene(BASE, rules=rules)
