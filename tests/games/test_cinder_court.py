"""The rules of Cinder Court, against turns worked out by hand from its sheet."""

import numpy as np
import pytest

import fairgame as fg
from fairgame.testing import Scene

BASE = Scene("cinder_court")
NAMES = list(BASE.rules.cards.names)
CROWN, SOOT = NAMES.index("Ember Crown"), NAMES.index("Soot")
TALLOWS = ["Tallow"] * 5


def counts(cards):
    return np.array([cards.count(name) for name in NAMES])


def listed(row):
    return [name for name, count in zip(NAMES, row, strict=True) for _ in range(count)]


def dealt(*hands, deck=("Tallow",) * 10, **options):
    """Return a scene in which the seats hold these hands, each over the same deck."""
    scene = Scene(BASE, rules={"players": len(hands), "head_start": 0}, **options)
    s = scene.state
    for seat, hand in enumerate(hands):
        s.hand[seat], s.deck[seat], s.held[seat] = counts(hand), counts(deck), len(hand)
        s.owned[seat] = counts([*hand, *deck])
    return scene


def offered(scene):
    return [[*NAMES, "Pass"][option] for option in scene.offered[-1]]


def test_the_setup():
    s = Scene(BASE, rules={"players": 3}).state
    assert listed(s.owned[2]) == ["Tallow"] * 8 + ["Soot", "Hearth Right"]
    assert list(s.hand.sum(axis=1)) == list(s.deck.sum(axis=1)) == [5, 5, 5]
    assert list(s.points) == [2, 2, 2] and s.supply[CROWN] == 12 and list(s.coins) == [0, 2, 2]


def test_money_and_titles_pay_and_soot_costs_but_an_unplayed_action_gives_nothing():
    scene = dealt(["Amber", "Tallow", "Ash Barony", "Soot", "Kiln"], TALLOWS).step(choices=["Pass"])
    assert scene.state.coins[0] == 2 + 1 + 1 - 1
    scene.step(choices=["Hearth Right"])
    assert offered(scene) == ["Tallow", "Hearth Right", "Lamplighter", "Sweep", "Pass"]
    assert scene.seat == 1 and scene.state.points[0] == 4 and scene.state.discards[0].sum() == 6


def test_soot_makes_no_debt():
    assert dealt(["Soot"] * 5, TALLOWS).turn().state.coins[0] == 0


@pytest.mark.parametrize(("variant", "card", "saved"), [(None, "Amber", 1), (None, "Pass", 2), ("no_purse", "Pass", 0)])
def test_a_little_change_is_saved(variant, card, saved):
    assert dealt(TALLOWS, TALLOWS, variant=variant).turn(choices=[card]).state.coins[0] == saved


def test_an_action_needs_an_action_left():
    scene = dealt(["Bellows", "Kiln"], TALLOWS).step(choices=["Bellows"]).step()
    assert offered(scene) == ["Pass"] and scene.state.coins[0] == 1 + 2


def test_extra_actions_and_buys():
    """The three actions pay 1 + 1 + 2, and the two cards drawn and the two held pay 4. There are three buys."""
    scene = dealt(["Lamplighter", "Bellows", "Toll Keeper", "Tallow", "Tallow"], TALLOWS)
    scene.turn(choices=["Lamplighter", "Bellows", "Toll Keeper", "Amber", "Sweep", "Tallow"])
    assert scene.seat == 1 and scene.state.coins[0] == 0 and scene.state.owned[0].sum() == 18


def test_a_trashed_card_leaves_the_game_with_its_points():
    scene = dealt(["Kiln", "Soot", "Hearth Right", "Tallow"], TALLOWS)
    scene.turn(choices=["Kiln", "Soot", "Hearth Right", "Pass"])
    s = scene.state
    assert listed(s.owned[0]) == ["Tallow"] * 11 + ["Kiln"]
    assert s.points[0] == 0 and s.supply[SOOT] == 6 and scene.noted("trashed") == 2


def test_the_last_soot_goes_to_the_next_seat():
    scene = dealt(TALLOWS, ["Chimney Imp"], TALLOWS, seat=1)
    scene.state.supply[SOOT] = 1
    assert list(scene.step(choices=["Chimney Imp"]).state.discards[:, SOOT]) == [0, 0, 1]


def test_a_rival_chooses_what_to_discard_and_keeps_three_cards():
    scene = dealt(["Smoke Dancer"] * 3, ["Amber", "Amber", "Tallow", "Soot", "Kiln"])
    s = scene.turn(choices=["Smoke Dancer", "Soot", "Smoke Dancer", "Kiln", "Smoke Dancer", "Pass"]).state
    assert listed(s.hand[1]) == ["Tallow", "Amber", "Amber"] and listed(s.discards[1]) == ["Soot", "Kiln"]


def test_a_firewatch_stops_two_blows():
    scene = dealt(["Firewatch"], ["Smoke Dancer", "Smoke Dancer", "Chimney Imp"]).turn(choices=["Firewatch", "Pass"])
    s = scene.turn(choices=["Smoke Dancer", "Smoke Dancer", "Chimney Imp", "Pass"]).state
    assert scene.noted("blocked") == 2 and s.held[0] == 5 and s.owned[0][SOOT] == 1


def test_a_guard_lasts_until_its_owners_next_turn():
    scene = dealt(["Firewatch"], TALLOWS, TALLOWS).turn(choices=["Firewatch", "Pass"])
    assert [scene.turn(choices=["Pass"]).state.guard[0] for _ in range(2)] == [2, 0]


def test_the_discards_are_drawn_once_the_deck_is_empty_but_not_the_cards_in_play():
    scene = dealt(["Stargazer"], TALLOWS, deck=["Amber"])
    scene.state.discards[0] = counts(["Kiln"])
    assert listed(scene.step(choices=["Stargazer"]).state.hand[0]) == ["Amber", "Kiln"]


def test_the_round_of_the_last_crown_is_played_out():
    scene = dealt(["Fire Opal"] * 3, ["Fire Opal"] * 3)
    scene.state.supply[CROWN] = 1
    assert not scene.turn(choices=["Ember Crown"]).over
    scene.turn(choices=["Ash Barony"])
    assert scene.over and list(scene.scores) == [2 + 8, 2 + 4] and list(scene.winners) == [0]


def test_players_who_buy_nothing_cannot_stall():
    """Eight crowns burn, after rounds 17 to 24."""
    scene = Scene(BASE)
    while not scene.over:
        scene.turn(choices=["Pass"])
    assert scene.turns == 2 * 24 and scene.noted("burnt") == 8


def test_no_card_is_lost_and_a_redeal_keeps_them_all():
    scene = Scene(BASE, rules={"players": 3, "eruption": 1}, play="random", seed=1)
    for s in scene.steps():
        assert (s.deck + s.hand + s.laid + s.discards == s.owned).all() and (s.hand.sum(axis=1) == s.held).all()
        assert (s.owned @ np.array(scene.rules.cards.points) == s.points).all()
    own_hand = listed(scene.state.hand[1])
    s = scene.redeal(1).state
    assert (s.deck + s.hand + s.laid + s.discards == s.owned).all() and (s.hand.sum(axis=1) == s.held).all()
    assert listed(s.hand[1]) == own_hand and s.deck.min() >= 0


@pytest.mark.slow
@pytest.mark.parametrize(("better", "worse"), [("courtier", "miser"), ("miser", "random")])
def test_the_bots_are_in_order(better, worse):
    found = fg.simulate("cinder_court", n=400, play=[better, worse], rotate=True, threads=1).metrics
    assert found["low"]["win.player1"] > 0.7
