"""The rules of Dead Weight, its scoring against brute force, and its lock-up."""

import functools

import numpy as np
import pytest

import fairgame as fg
from fairgame.games.dead_weight import hand_score, odds_of_a_run
from fairgame.testing import Scene

NO_DECK = [0] * 52


def card(name):
    return "chds".index(name[-1]) * 13 + "A23456789TJQK".index(name[0])


def hand(names):
    return np.bincount([card(name) for name in names.split()], minlength=52)


def scene(variant=None, players=3, rules=None, hands=None, **fields):
    if hands:
        rows = np.array([hand(names) for names in hands])
        fields = {"hand": rows, "cards": rows.sum(axis=1), "deck": NO_DECK, **fields}
    if "deck" in fields:
        fields["left"] = sum(fields["deck"])
    return Scene("dead_weight", variant=variant, rules={"players": players, **(rules or {})}, **fields)


def round_of(game, *runs, draws=None):
    """Play a round of runs, each a roll or a list of them. `draws` is how many cards must be drawn in it."""
    for seat, run in enumerate(runs):
        rolls = run if isinstance(run, list) else [run]
        is_caught = len(rolls) > 1 and rolls[-1] <= rolls[-2]
        deal = [...] * (1 + draws) if draws is not None and seat == len(runs) - 1 else []
        game.turn(dice=rolls + deal, choices=["again"] * (len(rolls) - 1) + ["stop"] * (not is_caught))
    return game.state


def test_an_equal_or_lower_roll_is_used_and_brings_a_zombie_in_place_of_cards():
    s = round_of(scene(), [4, 9, 15], [7, 7], [3, 8, 2], draws=3)
    assert (list(s.space), list(s.zombies), list(s.cards)) == ([15, 7, 2], [0, 1, 1], [3, 0, 0])


def test_cards_and_zombies_come_off_the_roll_and_no_move_goes_back():
    game = scene(hands=["2c 3c", "4c", ""], zombies=[3, 9, 0], space=[5, 5, 5])
    assert list(round_of(game, 12, 4, 6).space) == [12, 5, 11]


def test_a_run_is_a_turn_and_nobody_moves_before_all_have_run():
    game = scene().turn(dice=[18], choices=["stop"])
    assert (game.turns, game.seat, game.state.space.sum()) == (1, 1, 0)


@pytest.mark.parametrize(
    ("rolls", "cards"), [((9, 5, 2), [3, 2, 1]), ((9, 9, 2), [3, 3, 1]), ((9, 2, 2), [3, 1, 1]), ((4, 4, 4), [3, 3, 3])]
)
def test_the_highest_space_draws_most(rolls, cards):
    assert list(round_of(scene(), *rolls, draws=sum(cards)).cards) == cards


@pytest.mark.parametrize(("variant", "cards"), [(None, [1, 2, 3]), ("leader_draws", [3, 2, 1])])
def test_who_draws_most_on_the_way_home(variant, cards):
    s = round_of(scene(variant, homeward=True, space=[40, 40, 40]), 9, 5, 2, draws=6)
    assert (list(s.space), list(s.cards)) == ([31, 35, 38], cards)


def test_the_last_cards_go_in_a_random_order():
    game = scene(deck=hand("2c 3c")).turn([9], ["stop"]).turn([5], ["stop"])
    game.turn([2, [2, 1, 0], card("3c"), card("2c")], ["stop"])
    assert list(game.state.cards) == [0, 1, 1] and game.state.hand[2][card("3c")] == 1


def test_all_turn_back_when_one_reaches_the_end_which_nobody_passes():
    s = round_of(scene(space=[45, 20, 10], deck=NO_DECK), 19, 5, 2)
    assert list(s.space) == [50, 25, 12] and s.homeward


@pytest.mark.parametrize(("roll", "turns_back"), [(9, False), (10, True)])
def test_three_runners_turn_back_at_a_team_distance_of_100(roll, turns_back):
    game = scene("team_distance", space=[49, 20, 19], deck=NO_DECK)
    assert round_of(game, 20, 1, roll).homeward == turns_back


def test_the_best_hand_less_its_space_wins_when_somebody_is_home():
    game = scene(hands=["", "Ah 2s 3h 4h 5s 6h Kh", "9c Td"], homeward=True, space=[3, 30, 8])
    round_of(game, 10, 9, 3)
    assert list(game.scores) == [0, 42 - 28, -7] and list(game.winners) == [1]


def test_a_new_night_starts_afresh_and_scores_add_up():
    game = scene("long_game", 2, hands=["", "9c Tc"], homeward=True, space=[3, 8], zombies=[2, 1], points=[5, 5])
    s = round_of(game, 10, 5)
    assert list(s.points) == [5, 5 + 19 - 6] and s.night == 2 and not s.homeward and not game.over
    assert s.deck.sum() == s.left == 52 and s.hand.sum() == s.cards.sum() == s.zombies.sum() == s.space.sum() == 0


@pytest.mark.parametrize(
    ("name", "label", "zombies", "spaces"),
    [
        ("5c", "5 of clubs", [1, 0], [9, 10]),
        ("5h", "5 of hearts", [1, 1], [9, 9]),
        ("5d", "5 of diamonds", [2, 0], [11, 10]),
        ("5s", "5 of spades", [2, 0], [8, 7]),
    ],
)
def test_each_item(name, label, zombies, spaces):
    game = scene("items", 2, hands=[name, ""], zombies=[2, 0]).turn([..., 10], [label, "stop"]).turn([10], ["stop"])
    assert (list(game.state.zombies), list(game.state.space), game.state.hand.sum()) == (zombies, spaces, 0)


@pytest.mark.parametrize(("name", "highest"), [("Kc", 9), ("5c", 14), ("Tc", 19)])
def test_an_item_works_only_under_its_number_plus_10(name, highest):
    for roll, zombies in ((highest, 0), (highest + 1, 1)):
        game = scene("activation", 2, hands=[name, ""], zombies=[1, 0]).turn([..., roll, 10], [card(name), "stop"])
        assert (game.state.zombies[0], game.state.cards[0]) == (zombies, 0)


def test_runners_who_carry_20_are_stuck_unless_the_load_is_light():
    stuck = scene(players=2, zombies=[20, 20], deck=NO_DECK).turn([], []).turn([], [])
    assert list(stuck.state.space) == [0, 0] and not stuck.over
    assert list(round_of(scene("light_load", 2, zombies=[20, 20], deck=NO_DECK), 20, 12).space) == [8, 0]


@pytest.mark.parametrize(
    ("names", "score"),
    [("Ah 2s 3h 4h 5s 6h Kh", 42), ("Tc", 0), ("Tc Jd Qh", 10), ("9c Td Ah", 0), ("2c 3d 4h 4s Kc Qd", 13 + 2 + 3)],
)
def test_hands_scored_by_hand(names, score):
    assert hand_score(hand(names), 2) == score


@functools.cache
def best_in_sequences(numbers, faces):
    """Try every sequence that the lowest card could be in, and leaving it out."""
    if not numbers:
        return 0
    best = best_in_sequences(numbers[1:], faces)
    for first in range(1, numbers[0] + 1):
        for last in range(max(first + 2, numbers[0]), 11):
            others = sorted({one for one in numbers if numbers[0] < one <= last})
            for chosen in range(2 ** len(others)):
                used = [numbers[0], *(one for place, one in enumerate(others) if chosen >> place & 1)]
                if (wild := last - first + 1 - len(used)) <= faces:
                    rest = list(numbers)
                    for one in used:
                        rest.remove(one)
                    best = max(best, sum(used) + best_in_sequences(tuple(rest), faces - wild))
    return best


def test_scoring_matches_brute_force_on_random_hands():
    random = np.random.default_rng(0)
    for size in [*range(15)] * 12 + [17, 20]:
        cards = random.choice(52, size, replace=False).tolist()
        worth = {one: one % 13 + 1 for one in cards if one % 13 < 10}
        suits = sum(worth.get(one, 0) for one in cards if sum(other // 13 == one // 13 for other in cards) > 1)
        sequences = best_in_sequences(tuple(sorted(worth.values())), size - len(worth))
        assert hand_score(np.bincount(cards, minlength=52), 2) == suits + sequences, cards


@pytest.mark.parametrize("variant", [None, "items"])
def test_no_card_is_made_or_lost_and_nobody_leaves_the_track(variant):
    game = scene(variant, 6, play="random", seed=1)
    for s in game.steps():
        assert (s.deck + s.hand.sum(axis=0)).max() == 1 and list(s.hand.sum(axis=1)) == list(s.cards)
        assert s.left == s.deck.sum() == 52 - s.cards.sum() - game.noted("item")
        assert s.space.min() >= 0 and s.space.max() <= 50 and s.zombies.min() >= 0
    assert game.over


def test_the_odds_of_a_run():
    odds = odds_of_a_run(None)
    assert (round(odds["event.zombie.rate"], 4), round(odds["event.roll.rate"], 3)) == (0.1856, 13.392)


@pytest.mark.parametrize(
    ("players", "locks", "rounds"),
    [pytest.param(2, 0.771, 12.8, marks=pytest.mark.slow), (3, 0.271, 14.9), (4, 0.028, 12.8), (6, 0, 9.2)],
)
def test_lock_ups_and_rounds_agree_with_a_separate_simulator(players, locks, rounds):
    found = fg.simulate("dead_weight", n=10_000, rules={"players": players}).metrics["value"]
    assert found["unfinished"] == pytest.approx(locks, abs=0.014 if players < 4 else 0.005)
    assert found["turns"] / players == pytest.approx(rounds, abs=0.3)
