"""Holds the rule file to the rulebook. Run these with pytest, and add a test for each rule that you write."""

from pathlib import Path

from fairgame.testing import Scene

GAME = Path(__file__).with_name("my_game.py")
MARKET = ["hen", "well", "cottage", "mill", "manor"]


# A Scene is a game that you steer. `setup_dice` and `dice` are the cards as they are dealt. Seats count from 0.
def test_a_card_is_paid_for_and_replaced():
    scene = Scene(GAME, setup_dice=MARKET, coins=[10, 0]).turn(choices=["mill"], dice=["inn"])
    cards, s = scene.rules.cards, scene.state
    assert s.coins[0] == 10 + scene.rules.wage - cards.cost[cards.row("mill")]
    assert (s.market[cards.row("mill")], s.market[cards.row("inn")]) == (0, 1)


def test_only_what_you_can_pay_for_is_offered():
    scene = Scene(GAME, setup_dice=MARKET).turn(choices=["save"])
    cards = scene.rules.cards
    assert all(cards.cost[card] <= scene.rules.wage for card in scene.offered[0] if card < len(cards))


def test_coins_break_a_tie():
    scene = Scene(GAME, rules={"rounds": 1}, setup_dice=MARKET).play(choices=["save", "save"])
    assert scene.winners == [1]


# With no dice given, the seed decides. Use that for what must hold after every step of any game.
def test_nobody_goes_into_debt():
    for s in Scene(GAME, rules={"players": 4}, play="random", seed=1).steps():
        assert s.coins.min() >= 0
