"""Rivea's rules, with scripted dice. True is a wave that hits, and then a hit that the Gold Shield turns to gold."""

import pytest

import fairgame as fg
from fairgame.games import rivea
from fairgame.testing import Scene

HIT, MISS = True, False


def attempt(dice, choices=("go_on",), **state):
    return Scene("rivea", shopped=True, **state).step(dice=dice, choices=list(choices) if state.get("passed") else [])


@pytest.mark.parametrize(
    ("dice", "gold", "medal"),
    [([MISS] * 6, 9, "gold"), ([MISS] * 5 + [HIT], 7, "silver"), ([HIT] + [MISS] * 4 + [HIT], 6, "bronze")],
)
def test_a_pass_keeps_its_gold_and_the_medal_goes_by_hits(dice, gold, medal):
    scene = attempt(dice)
    assert (scene.state.passed, scene.state.gold, scene.noted(f"medal[{medal}]")) == (1, gold, 1)


@pytest.mark.parametrize("dice", [[HIT] * 3, [MISS] * 4 + [HIT] * 2], ids=["three hits", "under the quota"])
def test_a_failure_costs_an_attempt_and_pays_nothing(dice):
    s = attempt(dice).state
    assert (s.passed, s.gold, s.attempts) == (0, 0, 1)


def test_the_third_level_needs_a_shield_for_the_gold_medal():
    assert attempt([MISS] * 5, passed=2).noted("medal[silver]") == 1
    assert attempt([MISS] * 6, passed=2, rank=[1, 0, 0]).noted("medal[gold]") == 1


def test_a_boss_goes_on_until_there_is_enough_energy():
    s = attempt([HIT, HIT] + [MISS] * 6, passed=3).state
    assert (s.passed, s.gold) == (4, 0)


def test_the_bomb_clears_a_wave_and_the_gold_shield_turns_a_hit_to_gold():
    assert attempt([MISS] * 5, rank=[0, 0, 2]).state.gold == 9 + 2
    scene = attempt([HIT, True] + [MISS] * 5, rank=[0, 1, 0])
    assert (scene.state.gold, scene.noted("medal[gold]")) == (9 + 1, 1)


def test_hits_rise_by_level_and_fall_with_skill_and_the_slow_shield():
    scene = Scene("rivea", rules={"skill": 0.2}, rank=[2, 0, 0])
    assert rivea.hit_chance(scene.state, scene.rules, 5) == pytest.approx((0.45 + 0.425 - 0.2) * 0.76)


def test_one_upgrade_is_bought_at_the_price_of_its_rank():
    scene = Scene("rivea", gold=110, rank=[1, 2, 3]).step(choices=["slow_shield"])
    assert (scene.state.gold, list(scene.state.rank), scene.state.shopped) == (10, [2, 2, 3], True)
    assert [len(options) for options in scene.offered] == [2]


def test_a_replay_pays_by_its_chapter_and_passes_no_new_level():
    s = attempt([MISS] * 6, ["replay", "level 5"], passed=6).state
    assert (s.passed, s.gold) == (6, 18)


def test_the_last_attempt_wins_or_loses_the_game():
    won, lost = (attempt(dice, passed=11, attempts=99, rank=[1, 0, 0]) for dice in ([MISS] * 6, [HIT] * 3))
    assert won.over and list(won.winners) == [0]
    assert lost.over and not lost.winners and lost.noted("stuck[level_12]") == 1


def test_gold_is_never_owed_and_progress_is_never_lost():
    passed = 0
    for s in Scene("rivea", play="random", seed=3).steps():
        assert s.gold >= 0 and s.rank.max() <= 3 and passed <= s.passed <= min(passed + 1, s.attempts)
        passed = s.passed
    assert passed > 0


def test_best_play_with_no_attempt_to_spare_matches_a_hand_calculation():
    """A level passes unless its last wave hits, or both others do. Level 1 pays too little to buy anything."""
    rules = {"levels": 2, "attempts": 2, "wall_every": 9, "prices": (5,)}
    by_hand = (0.85 * (1 - 0.15**2)) * (0.6 * (1 - 0.4**2))
    found = fg.solve("rivea", variant="short", rules=rules, play="best")
    assert found.metrics.value["win"] == pytest.approx(by_hand)
