import pytest

import fairgame as fg
from fairgame.testing import Scene, ScriptError
from kit import small


def test_a_turn_of_pig():
    scene = Scene("pig", banked=[10, 95]).turn(dice=[4, 6], choices=["roll", 0, "Hold"])
    assert (list(scene.state.banked), scene.seat, scene.turns, scene.over) == ([20, 95], 1, 1, False)
    scene.step(dice=[1])
    assert (scene.noted("bust"), scene.seat) == (1, 0)
    scene.seat = 1
    assert scene.play(dice=[2, 3]).winners == [1]
    with pytest.raises(ScriptError, match="is over"):
        scene.step()


def test_with_no_script_it_plays_the_first_game_of_the_seed():
    scene, row = Scene("pig", seed=4), fg.simulate("pig", seed=4, n=1).games.iloc[0]
    assert all(0 <= s.at_risk < 26 for s in scene.steps())
    assert (scene.turns, scene.winners[0] + 1, scene.noted("bust")) == (row.turns, row.winner, row["event.bust"])


CARDS = small(
    """
    table.shuffle(s.order)
    card = table.draw(s.deck)
    table.note(GOT, table.chance(1, 4), label=card)
    table.offer(card)
    table.offer(2)
    table.end((table.choose_offered(KEEP), table.pick((0, 1, 1))))""",
    state="deck: fg.Ints = fg.array(3, start=(1, 0, 2))\norder: fg.Ints = fg.array(3, start=(0, 1, 2))",
    parts="GOT = game.event('got', labels='abc')\nKEEP = game.decision('keep', labels='abc')",
)


def test_each_kind_of_chance_can_be_given():
    scene = Scene(CARDS).step(dice=[[2, 0, 1], 0, True, 2], choices=["a"])
    assert (list(scene.state.order), list(scene.state.deck), scene.scores) == ([2, 0, 1], [0, 0, 2], [0, 2])
    assert (scene.noted("got"), scene.noted("got[a]"), scene.noted("got[c]"), scene.offered) == (1, 1, 0, [[0, 2]])
    assert Scene(CARDS).step(dice=[..., 2, False, ...], choices=[]).scores[0] == 2


@pytest.mark.parametrize(
    ("dice", "choices", "words"),
    [
        ([..., 1], None, r"draw\(\[1, 0, 2\]\) cannot give 1"),
        ([[0, 0, 1]], None, "shuffle"),
        ([..., 0, 7], None, r"chance\(1, 4\) cannot give 7"),
        ([..., 0], None, "dice ran out at table.chance"),
        ([...] * 5, None, "did not ask for these dice"),
        ([..., 0, ..., ...], ["b"], "not a legal keep.*a, c"),
    ],
)
def test_a_script_that_does_not_fit_fails_the_test(dice, choices, words):
    with pytest.raises(ScriptError, match=words):
        Scene(CARDS).step(dice, choices)


def test_a_misspelled_field():
    with pytest.raises(AttributeError, match='Did you mean "banked"'):
        Scene("pig", bankd=[1, 2])


def test_a_scene_made_from_another_starts_afresh():
    first = Scene("pig", rules={"goal": 20}, banked=[10, 5])
    second = Scene(first, seed=4)
    assert (second.rules.goal, list(second.state.banked)) == (100, [0, 0])
    assert second.play().turns == Scene("pig", seed=4).play().turns
    assert list(first.state.banked) == [10, 5]


HANDS = """
deck: fg.Ints = fg.array(3, start=2, hidden=True, labels=("Jack", "Queen", "Red King"))
card: fg.Ints = fg.per_seat(private=True, holds=("Jack", "Queen", "Red King"))
"""
DRAW = """
s.card[table.seat] = table.draw(s.deck)
for option in range(s.card[table.seat] + 1):
    table.offer(option)
table.choose_offered(BID)
table.end_turn()
"""
BID = 'BID = game.decision("bid", labels=("7", "2+2", "pass"))\n'


def hands(redeal="s.card[1 - seat] = table.pick(3)"):
    return small(DRAW, state=HANDS, parts=f"{BID}@game.redeal\ndef redeal(s, rules, table, seat):\n    {redeal}")


def test_draws_and_values_go_by_their_names():
    scene = Scene(hands(), card=["queen", "Red King"])
    assert list(scene.state.card) == [1, 2]
    assert list(scene.turn(dice=["red king"]).state.deck) == [2, 2, 1]


@pytest.mark.parametrize(
    ("act", "words"),
    [
        (lambda game: Scene(game, players=3), 'Write rules={"players": 3}'),
        (lambda game: Scene(game, card=["queen", "kong"]), 'cannot hold "kong"'),
        (lambda game: Scene(game, card=[0, 1, 2]), '"card" needs 2 values'),
        (lambda game: Scene(game).turn(dice=["quen"]), 'Did you mean "Queen"'),
        (lambda game: Scene(game).turn(dice=["jack"], choices=["7"]), "taken unasked"),
        (lambda game: Scene(game).turn(dice=["queen"], choices=[7]), "put a label in quotes"),
    ],
)
def test_a_slip_in_a_test_says_what_to_write(act, words):
    with pytest.raises((fg.InputError, AssertionError), match=words):
        act(hands())


def test_a_redeal_gets_only_the_view_and_must_leave_it_alone():
    s = Scene(hands(), card=[1, 1]).redeal(0, dice=[2]).state
    assert (list(s.card), list(s.deck)) == ([1, 2], [0, 0, 0])
    with pytest.raises(AssertionError, match=r"changed card\[seat 2\]"):
        Scene(hands("s.card[:] = 2"), card=[1, 1]).redeal(1)
