"""Holds the rule file to the rulebook. Run these with pytest, and add a test for each rule that you write."""

from pathlib import Path

from fairgame.testing import Scene

GAME = Path(__file__).with_name("my_game.py")
TEN, JACK, QUEEN, KING, ACE = range(5)


# A Scene is a game that you steer. `setup_dice` are the cards as they are drawn. Seats count from 0.
def dealt(first, second):
    return Scene(GAME, setup_dice=first + second)


def test_the_higher_card_takes_the_trick_and_leads():
    scene = dealt([TEN, JACK, KING], [TEN, QUEEN, ACE]).play(choices=["jack", "queen"])
    assert list(scene.state.tricks_won) == [0, 1]
    assert scene.seat == 1


def test_of_equal_cards_the_first_played_wins():
    scene = dealt([TEN, JACK, KING], [TEN, QUEEN, ACE]).play(choices=["ten", "ten"])
    assert list(scene.state.tricks_won) == [1, 0]


def test_only_cards_in_the_hand_can_be_played():
    scene = dealt([TEN, TEN, KING], [TEN, QUEEN, ACE]).turn(choices=["king"])
    assert scene.offered == [[TEN, KING]]


def test_the_most_tricks_win():
    scene = dealt([ACE, ACE, ACE], [TEN, TEN, TEN]).play()
    assert scene.winners == [0]
    assert scene.scores == [3, 0]


# With no dice given, the seed decides. Use that for what must hold after every step of any game.
def test_no_card_is_lost():
    for s in Scene(GAME, rules={"players": 4}, play="random", seed=1).steps():
        assert s.deck.sum() + s.hand.sum() + s.played.sum() == 20


# A redeal that forgets a card makes `search` play badly, and nothing else would tell you.
def test_a_redeal_loses_no_card_either():
    scene = Scene(GAME, seed=1).turn().turn().turn()
    held = list(scene.state.hand.sum(axis=1))
    s = scene.redeal(seat=1).state
    assert list(s.deck + s.hand.sum(axis=0) + s.played) == [4, 4, 4, 4, 4]
    assert list(s.hand.sum(axis=1)) == held
