"""The labels of a log stay apart, and their wins and the fair band are those counted from the invented plays."""

import pandas as pd
import pytest

import fairgame as fg
from fairgame.errors import InputError
from fairgame.logs.plays import ReadOptions
from fairgame.logs.reading import read_plays
from fairgame.questions.playtests.log_metrics import Log


def log(*games):
    """Return a log with a row a player. Each game is a list of (hero, result) in the order of play."""
    rows = [(game, seat, *one) for game, table in enumerate(games, 1) for seat, one in enumerate(table, 1)]
    return pd.DataFrame(rows, columns=["Game", "Seat", "Hero", "Result"])


def duels(*pairs):
    return log(*([(winner, "win"), (loser, "loss")] for winner, loser in pairs))


def counts(result):
    """Return the cells of wins, such as "4 of 6", in the table of heroes."""
    section = next(one for one in result.document().sections if one.title == "By hero")
    return {row[0]: row[1].text for row in section.blocks[1].rows}


@pytest.mark.parametrize(
    ("strong", "weak"), [("Archer+", "Archer"), ("C#", "C++"), ("मीरा", "मोर"), ("ปู", "ปี"), ("Mk-1", "Mk.1")]
)
def test_labels_that_differ_in_a_sign_stay_apart(strong, weak):
    plays = duels((strong, weak), (strong, weak))
    assert counts(fg.playtests(plays)) == {strong: "2 of 2", weak: "0 of 2"}
    asked = fg.playtests(plays, metric=[f"win.hero[{strong}].vs[{weak}]", f"win.hero[{weak}]"])
    assert list(asked.metrics["value"]) == [1, 0]


def test_a_key_changes_only_where_two_would_collide():
    result = fg.playtests(duels(("Archer+", "Archer"), ("archer ", "Monk!")), metric="win.hero[*]")
    assert result.metrics["value"].to_dict() == {
        "win.hero[archer]": 0.5,
        "win.hero[archer_plus]": 1,
        "win.hero[monk]": 0,
    }


def test_a_label_is_held_against_the_same_label_of_a_model():
    table, model = (Log(read_plays(duels(pair), ReadOptions())) for pair in [("Imp+", "Orc"), ("Imp+", "Imp")])
    assert table.key_in(model, table.metric("win.hero[imp]")) == "win.hero[imp_plus]"
    assert model.key_in(table, model.metric("win.hero[imp]")) is None


def test_a_cooperative_win_is_whole_for_each_role():
    teams = [("Cook", "Pilot", "win")] * 3 + [("Cook", "Medic", "win")] + [("Cook", "Medic", "loss")] * 2
    result = fg.playtests(log(*([(one, outcome), (other, outcome)] for one, other, outcome in teams)))
    assert counts(result) == {"Cook": "4 of 6", "Pilot": "3 of 3", "Medic": "1 of 3"}


def test_a_cooperative_role_of_three_players_wins_as_often_as_its_tables():
    result = fg.playtests(log(*([(hero, end) for hero in ("Cook", "Cook", "Medic")] for end in ("win", "loss"))))
    assert list(result.metrics["value"][["win", "win.hero[cook]", "win.hero[medic]"]]) == [0.5, 0.5, 0.5]


def test_a_mirror_match_counts_both_seats():
    result = fg.playtests(duels(("Bat", "Bat"), ("Bat", "Cat"), ("Bat", "Cat"), ("Bat", "Cat"), ("Cat", "Bat")))
    assert counts(result) == {"Bat": "4 of 6", "Cat": "1 of 4"}
    crowd = log([("Bat", "win"), ("Bat", "loss"), ("Bat", "loss")], [("Bat", "win"), ("Cat", "win"), ("Elk", "loss")])
    assert counts(fg.playtests(crowd))["Bat"] == "1.5 of 4"


def test_the_fair_band_is_of_the_plays_whose_seats_are_known():
    plays = log(
        *[[("A", "win"), ("B", "loss")], [("A", "loss"), ("B", "win")]] * 10, *[[("A", "draw"), ("B", "draw")]] * 12
    )
    plays["Seat"] = plays["Seat"].where(plays["Result"] != "draw")
    assert "Fair would be from 47.5% to 52.5%" in fg.playtests(plays).to_dict()["sentences"][0]


def test_the_even_share_of_a_role_is_of_the_plays_that_record_it():
    even = [[("Bat", "win"), ("Cat", "loss")], [("Bat", "loss"), ("Cat", "win")]] * 40
    result = fg.playtests(log(*even, *[[("", "draw"), ("", "draw")]] * 120))
    assert not any("more than luck" in sentence for sentence in result.to_dict()["sentences"])
    assert result.to_dict()["seats"]["fair"] == pytest.approx(80 / 200 / 2)


def test_a_role_with_too_many_labels_is_named():
    plays = duels(*((f"a{number}", f"b{number}") for number in range(501)))
    assert any("hero: it has 1,002 labels" in sentence for sentence in fg.playtests(plays).to_dict()["sentences"])
    with pytest.raises(InputError, match="1,002 labels"):
        fg.playtests(plays, metric="win.hero[a1]")
