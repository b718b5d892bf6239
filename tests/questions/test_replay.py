"""`fg.replay` tells the very games that `fg.simulate` played."""

import pytest

import fairgame as fg
from kit import small

OPTIONS = {"variant": "ante", "rules": {"players": 3}, "play": ["always", "never", "sharp"], "rotate": True, "seed": 9}


@pytest.fixture(scope="module")
def games():
    return fg.simulate("prince_pawn_con", n=2000, **OPTIONS).games


@pytest.mark.parametrize("number", [0, 1, 1997])
def test_a_replay_is_that_row_of_the_run(games, number):
    told, row = fg.replay("prince_pawn_con", game=number, **OPTIONS).to_dict(), games.loc[number]
    assert (told["number"], told["turns"], told["winners"]) == (number, row["turns"], [row["winner"]])
    assert told["scores"] == [row[f"score.seat{seat}"] for seat in (1, 2, 3)]
    assert told["seating"] == [row[f"player.seat{seat}"] for seat in (1, 2, 3)]


def test_where_finds_the_first_game_or_the_shortest(games):
    meeting = games[(games["turns"] > 20) & (games["winner"] == 2)]
    found = [
        fg.replay("prince_pawn_con", where="turns > 20 and winner = 2", shortest=shortest, n=2000, **OPTIONS).game
        for shortest in (False, True)
    ]
    assert found == [meeting.index[0], meeting["turns"].idxmin()]
    assert found[0] != found[1]


@pytest.mark.parametrize(
    ("options", "status", "said"),
    [
        ({"where": "turns < 0"}, 3, "None of 100 games"),
        ({"where": "trns > 3"}, 2, 'Did you mean "turns"'),
        ({"where": "print(1)"}, 2, "Cannot read the condition"),
        ({"where": "turns > 3", "game": 0}, 2, "one or the other"),
        ({"game": -1}, 2, "at least 0"),
    ],
)
def test_a_search_that_cannot_succeed_says_why(options, status, said):
    with pytest.raises(fg.FairgameError, match=said) as raised:
        fg.replay("pig", n=100, **options)
    assert raised.value.status == status


def test_a_story_names_choices_changes_and_the_result():
    step = """
        s.coins[1] += table.roll(1) + table.choose(SIDE, 1)
        table.note(PAID, 2.5)
        table.note(PAID, False)
        table.end((4, 4, 1))
    """
    parts = "SIDE = game.decision('side', labels=['left'])\nPAID = game.event('paid')"
    told = str(fg.replay(small(step, state="coins: fg.Ints = fg.per_seat()", players=3, parts=parts)))
    assert "rolls 1 (d1); seat 2 chooses left (side); notes paid 2.5; the game ends" in told
    assert "coins[seat 2] 0 -> 1" in told
    assert "Seats 1 and 2 share the win after 1 turn. Scores by seat: 4, 4, 1." in told


def test_the_middle_of_an_endless_story_is_left_to_the_json():
    told = fg.replay(small("table.end_turn()", options="max_turns=1500"))
    assert "500 more steps" in str(told) and "still going after 1,500 turns" in str(told)
    assert told.to_dict()["steps"][-1]["turn"] == 1500
