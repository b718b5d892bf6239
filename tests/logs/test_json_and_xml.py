"""Invented plays give the same figures in any nesting of JSON, and in the exports of BoardGameGeek and BG Stats."""

import json

import pytest

import fairgame as fg
from fairgame.errors import InputError

# Each play's (name, score) in the order of play. Ada wins 3, Ben 1 and Cat 1; the seats win 2, 2 and 1.
TABLES = [
    [("Ada", 30), ("Ben", 21), ("Cat", 12)],
    [("Ben", 14), ("Cat", 15), ("Ada", 26)],
    [("Cat", 17), ("Ada", 28), ("Ben", 19)],
    [("Ben", 33), ("Ada", 20), ("Cat", 11)],
    [("Ada", 10), ("Cat", 25), ("Ben", 24)],
]


def read(tmp_path, content, **options):
    (tmp_path / "log").write_text(content if isinstance(content, str) else json.dumps(content), encoding="utf-8")
    return fg.playtests(tmp_path / "log", **options)


def winner(table):
    return max(table, key=lambda player: player[1])[0]


def objects(table):
    players = [{"name": name, "seat": seat, "won": name == winner(table)} for seat, (name, _) in enumerate(table, 1)]
    return players[::-1]


def by_id(table):
    ids = {"Ada": 71, "Ben": 72, "Cat": 73}
    players = [{"id": ids[name], "user": {"name": name}, "seat": seat} for seat, (name, _) in enumerate(table)]
    return {"participants": players, "result": {"winner_id": ids[winner(table)]}}


SHAPES = {
    "objects": lambda table: {"players": objects(table), "rank": 1, "name": "Friday"},
    "bare list": objects,
    "unknown key": lambda table: {"moves": [{"player": "Ada", "points": 1}] * 4, "folk": objects(table)},
    "mapping": lambda table: {"players": {n: {"seat": s, "stats": {"vp": p}} for s, (n, p) in enumerate(table, 1)}},
    "by seat": lambda table: {"players": {f"p{s}": {"name": n, "score": p} for s, (n, p) in enumerate(table, 1)}},
    "numbered": lambda table: {f"player{s}": {"name": n, "score": p} for s, (n, p) in enumerate(table, 1)},
    "parallel lists": lambda table: {"players": [n for n, _ in table], "scores": [p for _, p in table]},
    "names and winner": lambda table: {"players": [n for n, _ in table], "winner": winner(table)},
    "scores by name": lambda table: {"scores": dict(sorted(table)), "turn_order": [n for n, _ in table]},
    "joined": lambda table: {
        "players": [{"name": n, "seat": s} for s, (n, _) in enumerate(table, 1)],
        "scores": dict(sorted(table)),
    },
    "ids": by_id,
    "ranking": lambda table: {
        "players": [n for n, _ in table],
        "ranking": [n for n, _ in sorted(table, key=lambda player: -player[1])],
    },
    "scores by round": lambda table: {
        "players": [{"name": n, "seat": s, "points": p} for s, (n, p) in enumerate(table, 1)],
        "scores": [{"player": "Cat", "round": number, "points": 99, "bonus": 0} for number in (1, 2)],
    },
    "named play": lambda table: {"name": "Final", "rank": 2, "results": objects(table)},
}
WRAPPERS = {
    "lines": lambda plays: "\n".join(map(json.dumps, plays)) + "\n",
    "key": lambda plays: {"version": 2, "players": [{"name": "Ada", "wins": 3}], "plays": plays},
    "deep": lambda plays: {"meta": {"page": 1}, "data": {"items": plays}},
    "by id": lambda plays: {"matches": {f"m{number}": play for number, play in enumerate(plays)}},
    "evenings": lambda plays: [{"date": "May 1", "games": plays[:2]}, {"date": "May 2", "games": plays[2:]}],
}


def holds_the_five_plays(result):
    value = result.metrics["value"]
    assert (result.n, result.to_dict()["players"]) == (5, 3)
    assert [value[f"win.seat{seat}"] * 5 for seat in (1, 2, 3)] == pytest.approx([2, 2, 1])
    assert [value[f"win.name[{name}]"] * 5 for name in ("ada", "ben", "cat")] == pytest.approx([3, 1, 1])


@pytest.mark.parametrize("shape", SHAPES)
def test_any_shape_of_play(tmp_path, shape):
    holds_the_five_plays(read(tmp_path, [SHAPES[shape](table) for table in TABLES]))


@pytest.mark.parametrize("wrapper", WRAPPERS)
def test_any_wrapper(tmp_path, wrapper):
    holds_the_five_plays(read(tmp_path, WRAPPERS[wrapper]([{"players": objects(table)} for table in TABLES])))


def test_the_order_of_objects_is_no_seat_until_the_user_says_so(tmp_path):
    plays = [{"id": 9, "players": [{"name": n, "loot": p} for n, p in table]} for table in TABLES]
    assert read(tmp_path, plays, column={"score": "loot"}).verdict is None
    holds_the_five_plays(read(tmp_path, plays, column={"score": "loot", "seat": "rows"}))


def test_rows_of_players_keep_what_they_nest(tmp_path):
    rows = [
        {"game": game, **player, "scores": {"coins": 3, "cards": 4}}
        for game, table in enumerate(TABLES)
        for player in objects(table)
    ]
    holds_the_five_plays(read(tmp_path, rows))


def test_titles_are_not_pooled(tmp_path):
    plays = [{"game": "Kites", "players": objects(table)} for table in TABLES]
    holds_the_five_plays(read(tmp_path, [*plays, {"game": "Moths", "players": objects(TABLES[0])}]))


def test_teams_are_not_taken_for_players(tmp_path):
    teams = [
        {"name": "Sun", "won": True, "players": ["Ada", "Ben"]},
        {"name": "Moon", "won": False, "players": ["Cat", "Dan"]},
    ]
    result = read(tmp_path, [{"teams": teams}] * 3)
    assert (result.n, result.to_dict()["players"], result.metrics["value"]["win.name[ben]"]) == (3, 4, 0.5)


def test_a_winner_and_a_loser(tmp_path):
    duels = [("Elf", "Orc"), ("Elf", "Imp"), ("Orc", "Elf")]
    result = read(tmp_path, [{"winner": {"deck": won}, "loser": {"deck": lost}} for won, lost in duels])
    assert result.metrics["value"]["win.deck[elf]"] == pytest.approx(2 / 3)


def test_of_two_lists_of_plays_the_user_picks_one(tmp_path):
    plays = [{"players": objects(table)} for table in TABLES]
    with pytest.raises(InputError, match=r'"spring", "autumn".*--sheet'):
        read(tmp_path, {"spring": plays[:2], "autumn": plays})
    holds_the_five_plays(read(tmp_path, {"spring": plays[:2], "autumn": plays}, sheet="autumn"))


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ('{"winner": 1}\n{"winner": ', "line 2"),
        ('{"colour": "red"}', "no list of plays"),
        ('[{"winner": 1}, 7]', "item 2"),
        ('{"a":' * 60 + "1" + "}" * 60, "nested more than"),
        ([{"winner": 1, "players": [{"id": 2, "seat": 1}, {"id": 1, "seat": 2}]}], "id and another's seat"),
        ('<?xml version="1.0"?><!DOCTYPE plays [<!ENTITY a "b">]><plays>&a;</plays>', "DOCTYPE"),
        ([{"players": [{"name": "A", "score": 1}, {"name": "B", "score": 2}], "scores": {"A": 9, "B": 0}}], "both"),
        ("<plays><play>", "cannot be read as XML"),
        ('<?xml version="1.0"?><items/>', "no plays as BoardGameGeek"),
    ],
)
def test_refusals(tmp_path, content, message):
    with pytest.raises(InputError, match=message):
        read(tmp_path, content)


def bgg_play(players, flags=""):
    listed = "".join("<player " + " ".join(f'{k}="{v}"' for k, v in one.items()) + "/>" for one in players)
    return f'<play {flags}><item name="Kites &amp; Co"/><players>{listed}</players></play>'


def test_board_game_geek_with_winners(tmp_path):
    plays = [
        bgg_play({"name": one["name"], "startposition": one["seat"], "win": int(one["won"])} for one in objects(table))
        for table in TABLES
    ]
    holds_the_five_plays(read(tmp_path, f'<?xml version="1.0" encoding="utf-8"?>\n<plays>{"".join(plays)}</plays>'))


def test_board_game_geek_with_scores_and_plays_to_leave_out(tmp_path):
    seated = [
        [{"username": n, "score": p, "win": 0, "color": n, "startposition": ""} for n, p in one] for one in TABLES
    ]
    plays = [*map(bgg_play, seated), bgg_play(seated[0], 'nowinstats="1"'), bgg_play([])]
    result = read(tmp_path, f'<plays total="250">{"".join(plays)}</plays>', column={"seat": "rows", "deck": "color"})
    holds_the_five_plays(result)
    assert result.metrics["value"]["win.deck[ada]"] == 0.6
    assert any("7 of 250 plays" in note for note in result.to_dict()["notes"])


def test_board_game_geek_counts_the_losses_of_a_cooperative_game(tmp_path):
    plays = [bgg_play([{"name": "Ada", "win": won}, {"name": "Ben", "win": won}]) for won in (1, 0, 0, 0)]
    assert read(tmp_path, f"<plays>{''.join(plays)}</plays>").metrics["value"]["loss"] == 0.75


def export(plays, **game):
    return {"games": [{"id": 1, "name": "Kites", **game}], "plays": [{"gameRefId": 1, **play} for play in plays]}


def duel(first, second, **play):
    return {"playerScores": [{"startPlayer": True, **first}, second], **play}


def test_several_roles_of_one_player_each_count(tmp_path):
    both = "Elf\N{FULLWIDTH SOLIDUS}Mage"
    plays = [
        duel({"role": both, "winner": True}, {"role": "Orc"}),
        duel({"role": "Elf"}, {"role": "Orc", "winner": True}),
    ]
    metrics = read(tmp_path, export(plays), metric=["win.role[*]", "win.role[elf].vs[mage]"]).to_dict()["metrics"]
    assert [one["value"] for one in metrics.values()] == [0.5, 1, 0.5, None]


def test_a_plays_scoring_overrules_its_games(tmp_path):
    low, high = {"score": "3"}, {"score": "8"}
    plays = [duel(low, high, scoringSetting=2), duel(high, low, scoringSetting=0), duel(high, low, scoringSetting=9)]
    result = read(tmp_path, export(plays, highestWins=True))
    assert (result.n, result.metrics["value"]["win.seat1"]) == (2, 1)
    assert "scoringSetting of 9" in result.to_dict()["set_aside"][0]["reason"]


def test_marked_winners_show_what_a_scoring_setting_means(tmp_path):
    won = {"winner": True}
    rivals = read(tmp_path, export([duel(won, {}, scoringSetting=1)] * 2, cooperative=True))
    assert rivals.metrics["value"]["win.seat1"] == 1
    partners = read(tmp_path, export([duel(won, won, scoringSetting=4), duel({}, {}, scoringSetting=4)]))
    assert (partners.verdict, partners.metrics["value"]["loss"]) == ("cooperative", 0.5)


def test_a_teams_role_wins_once_a_play_whatever_its_size(tmp_path):
    def play(fox_wins):
        hens = [{"teamRole": "Hens", "winner": not fox_wins}] * 3
        return {"usesTeams": True, "playerScores": [{"teamRole": "Fox", "winner": fox_wins}, *hens]}

    result = read(tmp_path, export([play(True), play(False)] * 40))
    assert list(result.metrics["value"][["win.team_role[fox]", "win.team_role[hens]"]]) == [0.5, 0.5]
    assert not any("more than luck" in sentence for sentence in result.to_dict()["sentences"])


def test_boards_are_pooled_with_a_warning_that_says_how_to_pick_one(tmp_path):
    content = export([duel({"winner": True}, {}, board="Coast"), *[duel({}, {"winner": True}, board="Hills")] * 2])
    assert any('--title "Kites / Coast"' in note for note in read(tmp_path, content).to_dict()["notes"])
    assert read(tmp_path, content, title="Kites / Coast").metrics["value"]["win.seat1"] == 1
