"""Seed Swap against its rules, with scores worked by hand."""

import fairgame as fg
from fairgame.testing import Scene

CARDS = fg.load("seed_swap").rules().cards


def counts(**held):
    return [held.get(name.lower(), 0) for name in CARDS.names]


def test_hands_go_left_and_then_right():
    hands = [counts(radish=2), counts(daisy=2), counts(pea=2)]
    first = Scene("seed_swap", rules={"hand": 2}, hand=hands).turn().turn().turn()
    assert first.state.hand.tolist() == [counts(pea=1), counts(radish=1), counts(daisy=1)]
    second = Scene("seed_swap", rules={"hand": 2}, hand=hands, picks=2).turn().turn().turn()
    assert second.state.hand.tolist() == [counts(daisy=1), counts(pea=1), counts(radish=1)]


def test_sets_likes_and_prizes():
    scene = Scene(
        "seed_swap",
        rules={"players": 2, "hand": 1, "seasons": 1},
        hand=[counts(carrot=1), counts(marigold=1)],
        garden=[counts(carrot=2, potato=3), counts(radish=2)],
        beds=[[5, 0, 0, 0], [2, 0, 0, 0]],
    ).play()
    # A pair of carrots, three potatoes and the roots' prize; two radishes, a marigold for each, and the blooms' prize.
    assert scene.scores == [6 + 11 + 3, 4 + 2 + 3]


def test_variety_breaks_a_tie():
    scene = Scene(
        "seed_swap",
        rules={"players": 2, "hand": 1, "seasons": 1, "prize": 0},
        hand=[counts(radish=1), counts(daisy=1)],
        garden=[counts(radish=1), counts(pea=1)],
    ).play()
    assert (scene.scores, scene.winners) == ([4, 4], [1])


def test_no_card_is_lost_even_in_a_redeal():
    scene = Scene("seed_swap", seed=3)
    for _ in range(10):
        s = scene.turn().redeal(seat=scene.seat).state
        assert s.deck.sum() + s.hand.sum() + s.garden.sum() + (s.kept >= 0).sum() == CARDS.copies.sum()
