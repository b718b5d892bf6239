"""The same four invented games in many layouts: seats 1, 2 and 3 win 2.5, 1 and 0.5 of them."""

import pytest

import fairgame as fg

ORDERS = [("Ann", "Bo", "Cy"), ("Bo", "Cy", "Ann"), ("Cy", "Ann", "Bo"), ("Ann", "Cy", "Bo")]
SCORES = [(9, 5, 3), (4, 8, 6), (7, 2, 7), (6, 1, 0)]


def read(tmp_path, text, **options):
    (tmp_path / "log.csv").write_text(text.replace(" / ", "\n"), encoding="utf-8")
    return fg.playtests(tmp_path / "log.csv", **options)


def by_player(header, row):
    lines = [header]
    for game, (names, scores) in enumerate(zip(ORDERS, SCORES, strict=True), 1):
        winners = " & ".join(name for name, score in zip(names, scores, strict=True) if score == max(scores))
        for seat, (name, score) in enumerate(zip(names, scores, strict=True), 1):
            rank = 1 + sum(other > score for other in scores)
            known = {"g": game, "s": seat, "z": seat - 1, "n": name, "p": score, "r": rank, "w": winners}
            known |= {"day": (game + 1) // 2, "nth": game % 2, "row": len(lines), "b": rank == 1, "i": int(rank == 1)}
            lines.append(row.format(x="x" * (rank == 1), wl="WL"[rank > 1], **known))
    return "\n".join(lines)


def by_game(header, row):
    return "\n".join([header, *(row.format(*scores, n=names) for names, scores in zip(ORDERS, SCORES, strict=True))])


LAYOUTS = [
    by_player("game_id,player,score,1,2,3,Notes", "{g},{s},{p},7,{z},{r},ok"),
    by_player("Match #,Seat,Won?", "G{g},{z},{x}"),
    by_player("Date,Game,Name,Starting position,Result", "May {day},Harbour,{n},{s},{wl}"),
    by_player("Date,Game,Turn order,Winner", "May {day},{nth},P{s},{b}"),
    by_player("id,game,seat,winner", "{row},{g},{s},{i}"),
    by_player("Game,Seat,Score", "{g},{s}.0E+00,{p}").replace("2", "\N{FULLWIDTH DIGIT TWO}", 1),
    by_player("#,Seat,Points", "{row},{s},{p}"),
    by_player("Play,Player,Seat,Winner", "{g},{n},{s},{w}"),
    by_player("Play,Player,Position,Rank", "{g},{n},{s},{r}"),
    by_player("Play,Player,Position,VP", "{g},{n},{s},{p}").replace("1,Ann,1,9\n1,Bo,2,5", "1,Bo,2,5\n1,Ann,1,9"),
    by_player("Play,Seat,Position,Place", "{g},{s},{r},Pub"),
    by_player("Play,Name,Turn,Score 1,Score 2,Total", "{g},{n},{s},1,{z},{p}"),
    by_player("Spiel;Spieler;Reihenfolge;Punkte", "{g};{n};{s}.;{p},5"),
    by_game("Player 1,Score,Player 2,Score,Player 3,Score", "{n[0]},{0},{n[1]},{1},{n[2]},{2}"),
    by_game("Player 1,,Player 2,,Player 3,\nName,VP,Name,VP,Name,VP", "{n[0]},{0},{n[1]},{1},{n[2]},{2}"),
    by_game("Seat 1,Seat 2,Seat 3,Seat 4", "{0},{1},{2},-"),
    by_game("score_p0,score_p1,score_p2", "{0},{1},{2}") + "\n26,16,16",
    by_game("First player score,Second player score,Third player score", "{0},{1},{2}"),
    by_game("Players,P1 pts,P2 pts,P3 pts,P4 pts", "3,{0},{1},{2},0"),
    "Game,Winner / Harbour,P1 / Harbour,Player 2 / Filler,2 / Harbour,1 and 3 / Harbour,first",
    "Players,Winner / 3,0 / 3,1 / 3,0+2 / 3,0",
    "P1 place,P2 place,P3 place / 1,2,3 / 3,1,DNF / T1,3,T1 / 1,2,2",
    "P1 faction,P2 faction,P3 faction,Winner / A,B,C,a / B,C,A,C / C,A,B,C/B / A,C,B,A",
    "Player A,Player B,Player C,Winner / Al,Al B,Cy,Al / Al,Al B,Cy,Al B. / Al,Al B,Cy,Cy + Al / Al,Al B,Cy,Al",
    "game,winner,score.seat1,score.seat2,score.seat3 / 0,1,9,5,3 / 1,2,4,8,6 / 2,,7,2,7 / 3,1,6,1,0",
    "win.seat1;win.seat2;win.seat3 / 1;0;0 / 0;1;0 / 0,5;0;0,5 / 1;0;0",
]


@pytest.mark.parametrize("text", LAYOUTS, ids=lambda text: text[:30])
def test_a_layout(tmp_path, text):
    chosen = {"seat": "Position"} if "Position,VP" in text else None  # the first seat wins suspiciously often
    result = read(tmp_path, text, column=chosen)
    assert result.n == 4
    assert [result.metrics["value"][f"win.seat{seat}"] * 4 for seat in (1, 2, 3)] == pytest.approx([2.5, 1, 0.5])


@pytest.mark.parametrize(
    "text",
    [
        "Ann,Bo,First player,Winner / 5,3,Ann,Ann / 2,4,Ann,Bo / 1,6,Bo,Bo / 3,3,Bo,draw",
        "Went first,Winner / Ann,Ann / Ann,Bo / Bo,Bo / Bo,draw",
        "Player 1,Player 2,Starter,Winner / Ann,Bo,Ann,Ann / Ann,Bo,Ann,Bo / Ann,Bo,Bo,Bo / Ann,Bo,Bo,tie",
        "Game,Players,Seat,Result / 1,2,1,win / 2,2,1,loss / 3,2,2,loss / 4,2,2,draw",
    ],
)
def test_who_started_gives_both_seats_of_two(tmp_path, text):
    assert list(read(tmp_path, text).metrics["value"][["win.seat1", "win.seat2", "draw"]]) == [0.5, 0.25, 0.25]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (by_player("Game,Player,Position,Score", "{g},{n},{r},{p}"), "--column seat=Position"),
        (by_player("Game,Seat,Score,Points", "{g},{s},{p},{r}"), "--column score=Points"),
        (by_player("Game,Seat,Turn order,Score", "{g},{s},{r},{p}"), "--column 'seat=Turn order'"),
        ("P1,P2,P3 / 1,2,3 / 2,1,3", "--column rank=P1,P2,P3"),
        ("Date,Winner / May 1,0 / May 2,1", "--players 2"),
        ("Date,Winner / May 1,Ann / May 2,Bo", "--column name="),
        ("P1 score,P2 score / 3,4 / 5,lots / 1,2", 'row 3, column "P2 score"'),
        ("P1 score;P2 score / 1.234;900 / 2.100;950", "ambiguous"),
        ("win.seat1,win.seat2 / 1,0 / 0.2,0.2", "row 3.*add up to 1"),
        ("Game,Seat,Score", "no plays"),
        ('{"plays": [1]}', "BG Stats"),
        ("P1 seat,P1 score / 1,2", "no column says who won"),
        ("a,b / 1,2", "no column says who won"),
    ],
)
def test_a_doubt_is_put_to_the_user(tmp_path, text, words):
    with pytest.raises(fg.InputError, match=words):
        read(tmp_path, text)


def test_every_row_counts_or_is_listed(tmp_path):
    text = "Log / P1,P2,Winner / A,B,A / A,B,C / A,B, / A,B,abandoned / A,B,B / Total,, / A,B,draw"
    result = read(tmp_path, text).to_dict()
    assert sorted(row for one in result["set_aside"] for row in one["rows"]) == [1, 4, 5, 8]
    assert [result["metrics"][key]["value"] for key in ("win.seat1", "win.seat2", "draw", "unfinished")] == [0.25] * 4


def test_the_lowest_score_may_win(tmp_path):
    assert read(tmp_path, by_game("A,B,C", "{0},{1},{2}"), column="score=A,B,C", lowest_wins=True).metrics["value"][
        "win.seat3"
    ] == pytest.approx(0.5)


def test_a_role_that_two_seats_have_counts_for_each(tmp_path):
    text = "winner,side.seat1,side.seat2,side.seat3 / 1,a,a,b / 3,a,b,b / 2,c,a,c"
    metrics = read(tmp_path, text, metric=["win.side[*]", "win.side[a].vs[b]"]).metrics["value"]
    assert list(metrics) == pytest.approx([2 / 4, 1 / 3, 0, 1 / 3])


def test_a_result_beside_no_player_is_the_whole_tables(tmp_path):
    result = read(tmp_path, "Date,Players,Result / May 1,3,Win / May 1,3,Loss / May 2,3,Loss / May 2,3,lost")
    assert (result.verdict, result.n, result.metrics["value"]["loss"]) == ("cooperative", 4, 0.75)


def test_the_first_seats_result_alone_is_enough(tmp_path):
    value = read(tmp_path, "Players,P1 won / 2,yes / 2,no / 2,yes / 2,yes").metrics["value"]
    assert list(value[["win.seat1", "win.seat2"]]) == [0.75, 0.25]
