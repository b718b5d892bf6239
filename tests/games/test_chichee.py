"""Chichee's rules, with scripted dice. An activity asks: success? a point of skill? and then insight, or panic?"""

import pytest

import fairgame as fg
from fairgame.games import chichee
from fairgame.games.chichee import Action
from fairgame.testing import Scene


def act(choices, dice=(), **state):
    return Scene("chichee", **state).step(dice=list(dice), choices=choices.split())


@pytest.mark.parametrize(("action", "skill"), [("explore", 0), ("build", 1), ("swim", 2), ("fly", 3)])
def test_a_success_cheers_tires_and_trains_its_own_skill(action, skill):
    s = act(action, [True, True, True]).state
    assert list(s.skill) == [int(one in (skill, 4)) for one in range(5)]
    assert (s.happiness, s.hunger, s.tiredness, s.health) == (6, 1, 1, 10)


def test_a_failure_frustrates_and_a_panic_also_hurts_and_tires():
    failed, panicked = (act("swim", [False, False, panic]).state for panic in (False, True))
    assert (failed.happiness, failed.tiredness, failed.health) == (4, 1, 10)
    assert (panicked.happiness, panicked.tiredness, panicked.health) == (4, 2, 9)


def test_success_rises_with_skill_happiness_loyalty_and_the_tool():
    scene = Scene("chichee", skill=[5, 0, 0, 0, 0], happiness=10, loyalty=2, tool=[1, 0, 0, 0])
    chances = [chichee.success_chance(scene.state, scene.rules, which) for which in (0, 1)]
    assert chances == pytest.approx([0.2 + 0.1 + 0.2 + 0.03 + 0.2, 0.2 + 0.2 + 0.03])


def test_a_fling_teaches_flying_and_angers_the_pet():
    s = act("fling", [True]).state
    assert (s.skill[3], s.happiness, s.loyalty) == (1, 4, 4)


def test_a_worn_out_pet_must_rest():
    s = act("", tiredness=10, health=4).state
    assert (s.tiredness, s.health) == (0, 5)


def test_a_starving_pet_is_inactive_until_it_is_fed():
    scene = act("mini_game", hunger=10)
    assert [set(options) for options in scene.offered] == [{Action.REST, Action.MINI_GAME}]
    s = scene.step(choices=["feed"]).state
    assert (s.hunger, s.coins, s.loyalty) == (0, 1, 6)


def test_coins_buy_tools_and_toys():
    tooled, played = act("buy spade", coins=7).state, act("buy toy", coins=7).state
    assert (list(tooled.tool), tooled.coins) == ([0, 1, 0, 0], 1)
    assert (played.happiness, played.coins) == (10, 4)


def test_the_third_talent_wins_even_on_the_last_turn_but_not_at_no_health():
    state = {"skill": [10, 10, 9, 0, 0], "turn": 199, "health": 1}
    assert list(act("swim", [False, True, False], **state).winners) == [0]
    for dice in ([False, True, True], [False, False, False]):
        scene = act("swim", dice, **state)
        assert scene.over and not scene.winners and scene.noted("unconscious") == dice[2]


def test_meters_and_skills_stay_in_range():
    for s in Scene("chichee", play="random", seed=1).steps():
        meters = [s.health, s.hunger, s.tiredness, s.happiness, s.loyalty, *s.skill]
        assert min(meters) >= 0 and max(meters) <= 10 and s.coins >= 0


def test_best_play_for_one_turn_matches_a_hand_calculation():
    """A success always teaches, and a failure does one time in five. A fling would be surer, so it is made useless."""
    rules = {"turns": 1, "talents": 1, "mastery": 1, "fling": 0}
    success = 0.35 + (0.2 + 0.15) * 2 / 3
    found = fg.solve("chichee", variant="short", rules=rules, play="best")
    assert found.metrics.value["win"] == pytest.approx(success + (1 - success) * 0.2)
