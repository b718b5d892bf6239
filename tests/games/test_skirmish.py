"""Skirmish against games worked out by hand, and the two flaws that it is there to show."""

import pytest

import fairgame as fg

HEADER = "name,faction,copies,cost,attack,shot,guard,income\n"


def metrics(**options):
    return fg.simulate("skirmish", threads=1, **options).metrics


def test_a_card_for_each_faction_plays_out_as_by_hand(tmp_path):
    """Ember deals 7 a round, but 2 to Stone. Gale deals 5 to anybody. Tide can pay its 9 in round 3, and deals 30."""
    rows = "A,ember,1,4,7,0,0,0\nB,stone,1,4,0,0,5,0\nC,tide,1,9,30,0,0,0\nD,gale,1,4,0,5,0,0\n"
    (tmp_path / "few.csv").write_text(HEADER + rows)
    games = fg.simulate("skirmish", n=400, rules={"cards": tmp_path / "few.csv"}).games
    played = {
        (row["faction.seat1"], row["faction.seat2"], row["win.seat1"], row["turns"]) for _, row in games.iterrows()
    }
    assert len(played) == 16
    assert played >= {
        ("ember", "stone", 1, 20),
        ("stone", "gale", 0, 8),
        ("ember", "gale", 1, 6),
        ("tide", "ember", 1, 6),  # both fall, and -1 is more life than -10
        ("stone", "stone", 0.5, 20),
    }


def test_the_ogre_tops_the_lifts_and_gale_alone_is_weak():
    found = metrics(n=10_000)
    lifts = found.filter(like="].lift", axis=0).sort_values("value")
    assert lifts.index[-1] == "event.played[ogre].lift" and lifts["low"].iloc[-1] > 2 * lifts["high"].iloc[-2]
    factions = found.filter(regex=r"^win\.faction\[\w+\]$", axis=0)
    assert list(factions.index[factions["low"] < 0.49]) == ["win.faction[gale]"]
    assert factions["high"].min() < 0.45


@pytest.mark.parametrize("play", ["thrifty", "lavish"])
def test_a_barred_card_is_never_played(play):
    found = metrics(n=500, play=f"{play}(without=ogre)")["value"]
    assert found["event.played[ogre].ever"] == 0 < found["event.played[knight].ever"]
