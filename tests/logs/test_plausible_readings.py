"""Invented logs as chess servers, tournaments, pods and forms keep them. The figures were counted from the rows."""

import pytest

from fairgame.errors import InputError
from fairgame.logs.plays import ReadOptions
from fairgame.logs.reading import read_plays


@pytest.fixture
def read(tmp_path):
    def read(text, players=None, **columns):
        (tmp_path / "log.csv").write_text(text.replace(" / ", "\n"), encoding="utf-8")
        return read_plays(tmp_path / "log.csv", ReadOptions(columns=list(columns.items()), players=players))

    return read


def seat_wins(plays):
    return list((plays.wins * plays.seated).sum(axis=0))


def record(plays, role, label):
    """Return the wins and the plays of a label."""
    held = plays.roles[role].held_by(plays.roles[role].labels.index(label))
    return plays.wins[held].sum(), held.sum()


def warnings(plays):
    return " ".join(plays.read_report.assumptions)


def duels(header, row, results):
    """Return four games, in which the starter wins, wins, loses and draws. `results` words a win, a loss and a draw."""
    win, loss, draw = results.split("|")
    games = [("Ann", "Bo", win), ("Cy", "Ann", win), ("Bo", "Cy", loss), ("Ann", "Cy", draw)]
    return "\n".join([header, *(row.format(a=a, b=b, r=r, g=g) for g, (a, b, r) in enumerate(games, 1))])


SIDES = duels("match,white_user,black_user,winner", "{g},{a},{b},{r}", "white|black|draw")
PGN = duels("", '[Event "Club"]\n[White "{a}"]\n[Black "{b}"]\n[Result "{r}"]\n\n1. e4 e5 {r}\n', "1-0|0-1|1/2-1/2")
DUELS = [
    (SIDES, {}),
    (SIDES, {"first": "white_user", "players": 2}),
    (SIDES, {"name": "white_user,black_user"}),
    (PGN, {}),
    (duels("id,turns,winner,white_id,white_rating,black_id", "x{g},30,{r},{a},1500,{b}", "white|black|draw"), {}),
    (duels("Date,White,Black,Result", "2026.02.01,{a},{b},{r}", "1-0|0-1|1/2-1/2"), {}),
    (duels("Black,BlackElo,Result,White,WhiteElo", "{b},1400,{r},{a},1500", "1-0|0-1|½-½"), {}),
    (duels("White,Black,Outcome", "{a},{b},{r}", "White wins|Black wins|Draw"), {}),
    (duels("White,Black,Winner", "{a},{b},{r}", "W|B|D"), {}),
    (duels("White,Black,Result", "{b},{a},{r}", "B+R|W+3.5|Draw"), {}),
    (duels("Black,White,Winner", "{a},{b},{r}", "black|white|draw"), {"first": "Black"}),
    (duels("Round,Bo.,Name,Rtg,Result,Name,Rtg", "1,{g},{a},1500,{r},{b},1400", "1 - 0|0 - 1|½ - ½"), {}),
    (duels("Home team,Away team,Score", "{a},{b},{r}", "3:1|0:2|2:2"), {}),
    (duels("Corp player,Runner player,Winner", "{b},{a},{r}", "Runner|Corp|Tie"), {"first": "Runner player"}),
    (duels("Free Folk player,Shadow player,Winner", "{a},{b},{r}", "Free Folk|Shadow|Tie"), {"first": "A"}),
    (duels("hunter,prey,winner", "{a},{b},{r}", "hunter|prey|draw"), {"first": "hunter", "players": 2}),
    (duels("hunter,prey,winner", "{b},{a},{r}", "prey|hunter|draw"), {"name": "prey,hunter"}),
    (duels("Player 1,Player 2,Winner", "{a},{b},{r}", "white|black|draw"), {}),
    (duels("Game,Player,Seat,Colour,Result", "{g},{b},2,black,{r} / {g},{a},1,white,{r}", "1-0|0-1|½-½"), {}),
    (duels("Table,Player 1,Player 2,Result", "{g},{a},{b},{r}", "2-1-0|0-2-0|1-1-1"), {}),
    (duels("Player 1,Player 2,Result", "{a},{b},{r}", "W|L|D"), {"first_won": "Result"}),
    (duels("White,Black,Result", "{a},{b},{r}", "1|0|0.5"), {"first_won": "Result"}),
    (duels("White,Black,Result", "{a},{b},{r}", "1|-1|0"), {"first_won": "Result"}),
    (duels("Player 1,Player 2,P1 won", "{a},{b},{r}", "yes|no|draw"), {}),
    (duels("P1,P2,Starter,First player won", "{b},{a},{a},{r}", "yes|no|D"), {}),
    (duels("Player,Opponent,Went first,Result", "{b},{a},no,{r}", "L|W|D"), {}),
    (duels("Player,Opponent,Seat,Result", "{a},{b},1,{r}", "Won 2-0|Lost 1-2|Draw 1-1"), {}),
    (duels("Player,Opponent,Seat,Score,Opp score", "{a},{b},1,5,{r}", "3|8|5"), {}),
]


@pytest.mark.parametrize(("text", "options"), DUELS, ids=range(len(DUELS)))
def test_a_duel_in_any_layout(read, text, options):
    plays = read(text, **options)
    assert (plays.wins.shape, seat_wins(plays), record(plays, "name", "Cy")) == ((4, 2), [2, 1], (2, 3))


@pytest.mark.parametrize(
    "text",
    [
        duels("Game,Winner", "{g},{r}", "white|black|draw"),
        duels("Date,Result", "May {g},{r}", "1-0|0-1|1/2-1/2"),
        duels("Date,First player won", "May {g},{r}", "W|L|D"),
        duels("White,Black,Result", "1{g},2{g},{r}", "1-0|0-1|1/2-1/2"),
        duels("Timestamp,How many players?,Did the first player win?", "May {g},2,{r}", "Yes|No|Draw"),
    ],
)
def test_a_duel_with_no_names(read, text):
    plays = read(text)
    assert (plays.wins.shape, seat_wins(plays)) == ((4, 2), [2, 1])


def test_sides_of_unknown_order_give_no_seats(read):
    plays = read(duels("Corp player,Runner player,Winner", "{a},{b},{r}", "Corp|Runner|Tie"))
    assert record(plays, "side", "corp") == (2, 4) and not plays.seated.any()
    assert "--column 'first=Corp player'" in warnings(plays)


def test_a_column_of_winners_and_one_of_losers(read):
    plays = read("Winner,Loser,Went first / Ann,Bo,Ann / Cy,Ann,Cy / Cy,Bo,Bo")
    assert (seat_wins(plays), record(plays, "name", "Bo")) == ([2, 1], (0, 2))


def test_byes_and_unfinished_games_are_no_wins(read):
    plays = read("White,Black,Result / Ann,Bo,0-1 / Cy,BYE,1-0 / Dee,,1-0 / Bo,Cy,* / Bo,Ann,1-0")
    assert (seat_wins(plays), list(plays.finished)) == ([1, 1], [True, False, True])


@pytest.mark.parametrize(
    "text",
    [
        "Round,Player,Opponent,Result / 1,Ann,Bo,W / 1,Bo,Ann,L / 1,Cy,Dee,D / 1,Dee,Cy,D / 2,Ann,Cy,L / 2,Cy,Ann,W",
        "player,opponent,result / Ann,Bo,2-0 / Ann,Cy,1-2 / Bo,Ann,0-2 / Cy,Dee,1-1 / Cy,Ann,2-1 / Dee,Cy,1-1",
        "ID,Name,Vs,Won / 1,Ann,Bo,1 / 2,Bo,Ann,0 / 3,Cy,Dee,0.5 / 4,Dee,Cy,0.5 / 5,Ann,Cy,0 / 6,Cy,Ann,1",
        "Game,Player,Opponent,Points / 1,Ann,Bo,9 / 1,Bo,Ann,2 / 2,Cy,Dee,4 / 2,Dee,Cy,4 / 3,Ann,Cy,1 / 3,Cy,Ann,7",
        "Date,Player,Opponent,Result / May 1,Ann,Bo,win / May 1,Cy,Dee,draw / May 1,Ann,Cy,loss",
        "Player,Opponent,Winner / Ann,Bo,Ann / Cy,Dee,draw / Ann,Cy,Cy",
    ],
)
def test_a_game_against_an_opponent_counts_once(read, text):
    plays = read(text)
    assert plays.wins.shape == (3, 2) and not plays.cooperative
    assert [record(plays, "name", name) for name in ("Ann", "Cy", "Dee")] == [(1, 2), (1, 2), (0, 1)]


def test_a_result_that_is_whites_is_turned_round_for_black(read):
    plays = read("Player,Opponent,Colour,Result / Ann,Bo,black,0-1 / Ann,Cy,white,1-0", first_won="Result")
    assert record(plays, "name", "Ann") == (2, 2)


def test_a_rematch_is_no_mirror_image(read):
    assert len(read("Player,Opponent,Result / Ann,Bo,W / Bo,Ann,W / Ann,Bo,L / Bo,Ann,L").wins) == 4


def test_the_opponents_deck_counts_too(read):
    plays = read("My deck,Opponent deck,On the play,Result / Ash,Elm,yes,W / Ash,Fir,no,W / Elm,Ash,no,L")
    assert (seat_wins(plays), record(plays, "deck", "Ash")) == ([2, 1], (3, 3))


def test_several_opponents_give_the_size_of_the_table(read):
    plays = read("Deck,Seat,Opponent 1,Opponent 2,Result / Ash,1,Elm,Fir,W / Ash,3,Elm,Oak,L / Ash,3,Fir,Oak,W")
    assert (plays.wins.shape, record(plays, "deck", "Ash"), seat_wins(plays)) == ((3, 3), (2, 3), [1, 0, 1])


POD = "day,winner,Ann,Bo,Cy,Dee / 1,Ash,Ash,Fir,,Elm / 2,Oak,,Fir,Oak,Elm / 3,Ash,Ash,,Oak,Elm / 4,Fir,Ash,Fir,Oak,"


@pytest.mark.parametrize(
    ("text", "options"),
    [
        (POD, {}),
        (POD, {"role": "Ann,Bo,Cy,Dee"}),
        ("Ann,Bo,Cy,Notes,Who won? / Ash,Fir,Elm,long,Ann / Elm,Oak,Fir,,Bo / Oak,Ash,Elm,,Bo / Fir,Ash,Oak,,Ann", {}),
    ],
)
def test_a_column_for_each_person_holds_their_deck(read, text, options):
    plays = read(text, **options)
    assert (plays.wins.shape, record(plays, "role", "Ash")) == ((4, 3), (2, 3))
    assert record(plays, "name", "Ann")[0] == 2 and not plays.seated.any()


def test_a_score_pad_whose_people_are_named_by_an_option(read):
    plays = read("Ann,Bo,Cy,Winner / 5,3,1,Ann / 2,4,1,Bo / 6,1,0,Ann", score="Ann,Bo,Cy")
    assert record(plays, "name", "Ann") == (2, 3) and not plays.seated.any()


def test_a_mistyped_winner_costs_one_game(read):
    plays = read(POD.replace("2,Oak", "2,Oka"))
    assert (plays.wins.shape, [one.rows for one in plays.read_report.skipped]) == ((3, 3), [[3]])


@pytest.mark.parametrize(
    ("header", "row"), [("Date,Game,Seat,Score", "May 1,{g},{k},{p}"), ("Day,Seat,Score", ",{k},{p}")]
)
def test_a_footnote_is_no_player(read, header, row):
    plays = read(by_player(header, row) + " / Kept by Ann")
    assert (seat_wins(plays), [one.rows for one in plays.read_report.skipped]) == ([1, 2, 3], [[20]])


FULL = " / Ann,1,1 / Bo,2,0 / Ann,1,0 / Bo,2,1"


@pytest.mark.parametrize(
    ("text", "wins", "aside"),
    [
        ("Player,Turn order,Win / Ann,1,1 / Bo,2,0 / Cy,,0 / Dee,,1" + FULL, [2, 1], [4, 5]),
        ("Player,Turn order,Win / Cy,?,0 / Dee,?,1" + FULL * 2, [2, 2], [2, 3]),
        ("Player,Turn order,Win" + FULL + " / Cy,,1 / Dee,2,0" + FULL, [3, 2], []),
        ("Player,Turn order,Win" + FULL + " / Cy,1,0 / Dee,,1" + FULL, [2, 3], []),
        (
            "Date,Player,Turn order,Win / 1,Ann,1,1 / 1,Bo,2,0 / 1,Cy,,1 / 1,Dee,,0 / 2,Ann,1,1 / 2,Bo,2,0",
            [2, 0],
            [4, 5],
        ),
    ],
)
def test_rows_with_no_seat_are_not_joined_to_a_full_table(read, text, wins, aside):
    plays = read(text)
    assert seat_wins(plays) == wins
    assert [row for one in plays.read_report.skipped for row in one.rows] == aside
    assert not aside or '"Turn order" has blanks' in warnings(plays)


@pytest.mark.parametrize(
    "text",
    [
        "ID,Match,Deck,Place / a,1,Ash,1 / b,1,Elm,2 / b,2,Elm,2 / c,2,Fir,1 / c,3,Fir,2 / a,3,Ash,1",
        "Game,No,Deck,Won / 1,7,Ash,yes / 1,8,Elm,no / 2,8,Elm,no / 2,9,Fir,yes / 3,9,Fir,no / 3,7,Ash,yes",
        "Game,Id,Deck,Score / 1,7,Ash,5 / 1,8,Elm,1 / 2,8,Elm,2 / 2,9,Fir,4 / 3,9,Fir,0 / 3,7,Ash,3",
        "Round,Table,Deck,Place / 1,1,Ash,1 / 1,1,Elm,2 / 1,2,Elm,2 / 1,2,Fir,1 / 2,1,Fir,2 / 2,1,Ash,1",
        "Date,Game,Deck,Place / Mon,1,Ash,1 / Mon,1,Elm,2 / Mon,2,Elm,2 / Mon,2,Fir,1 / Tue,1,Fir,2 / ,,Ash,1",
        "Date,Pod,Deck,Place / Mon,A,Ash,1 / Mon,A,Elm,2 / Mon,B,Elm,2 / Mon,B,Fir,1 / Tue,A,Fir,2 / Tue,A,Ash,1",
        "Lobby,Deck,Place / x,Ash,1 / x,Elm,2 / y,Elm,2 / y,Fir,1 / z,Fir,2 / z,Ash,1",
    ],
)
def test_the_columns_that_make_games_are_found(read, text):
    plays = read(text)
    assert (plays.wins.shape, record(plays, "deck", "Ash")) == ((3, 2), (2, 2))


@pytest.mark.parametrize("seats", ["0 0 1 2 0 0 0 0 0", "1 1 1 2 1 2 1 2 2"])
def test_a_given_id_is_believed_over_the_seats(read, seats):
    rows = ["a,Ann,1", "a,Bo,0", "b,Ann,0", "b,Bo,1", "c,Ann,1", "c,Bo,0", "d,Ann,1", "d,Bo,0", "d,Cy,0"]
    text = " / ".join(["key,name,won,seat", *map(",".join, zip(rows, seats.split(), strict=True))])
    plays = read(text, game="key")
    assert plays.wins.shape == (3 if seats[0] == "0" else 2, 2) and "game=" not in warnings(plays)


def by_player(header, row):
    """Return six games of three, of which the first row wins one, the second two and the third three."""
    names = ["Ann", "Bo", "Cy"]
    rows = [
        row.format(g=g, k=k + 1, n=names[k], w=names[best], p=9 if k == best else 3 + (g + k) % 3, c=colour, x=k == 1)
        for g, best in enumerate([0, 2, 2, 2, 1, 1], 1)
        for k, colour in enumerate(["red", "teal", "grey"])
    ]
    return "\n".join([header, *rows])


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (by_player("game,player,rank,winner", "{g},{n},{k},{w}"), "--column seat=rank"),
        (by_player("Game,Player,Place,Points", "{g},{n},{k},{p}"), "--column seat=Place"),
        (by_player("game,seat,score", "{g},{c},{p}"), '"seat" holds "red", "teal", "grey"'),
        (by_player("Game,Player,Won,Winner", "{g},{n},{x},{w}"), "--column winner=Winner"),
        (by_player("Game,Player,Won,Score", "{g},{n},{x},{p}"), "--column ignore=Score"),
        ("Game,Name,Won / 1,A,y / 1,B,n / 1,C,y / 1,D,n / 2,A,y / 2,B,n / 2,C,n / 2,D,y", "several winners"),
        ("White,Black,Result,Winner / Ann,Bo,1-0,Ann / Bo,Cy,1-0,Cy / Cy,Ann,0-1,Ann", '"Result" gives another winner'),
        ("Hero,Opponent,Result / Owl,Ogre,Win / Fox,Troll,Loss", "--column opponent=Opponent"),
        ("Game,Name,Won / 1,Ann,y / 2,Bo,n / 3,Ann,n", "solo play"),
    ],
)
def test_what_speaks_against_a_reading_is_named(read, text, words):
    assert words in warnings(read(text))


@pytest.mark.parametrize(
    "text",
    [
        "Players,Opponent,Winning seat / 3,Bot,1 / 3,Bot,2 / 3,Ann,1",
        "Players,Winning seat,Winning score,Losing score / 3,1,50,20 / 3,2,40,10 / 3,1,44,12",
        "Game,Name,Seat,Score,White,Black / 1,A,1,5,1,2 / 1,B,2,3,2,2 / 2,A,1,1,0,3 / 2,B,2,4,1,1 / 3,A,1,2, / 3,B,2,1",
        "P1,P2,P3,P1 won / A,B,C,yes / B,C,A,no / C,A,B,yes",
    ],
)
def test_a_word_in_a_header_does_not_make_a_duel(read, text):
    plays = read(text)
    assert (len(plays.wins), seat_wins(plays)[0]) == (3, 2)


def test_a_sound_log_has_no_warning(read):
    plays = read(by_player("game,player,rank,winner,score", "{g},{n},{k},{w},{p}"), seat="rank")
    assert (seat_wins(plays), warnings(plays)) == ([1, 2, 3], "")


@pytest.mark.parametrize(
    ("text", "options", "words"),
    [
        (duels("Black,White,Winner", "{a},{b},{r}", "black|white|draw"), {}, "first=White or --column first=Black"),
        (duels("P1,P2,Result", "{a},{b},{r}", "1|0|1"), {}, "first_won=Result or --column winner=Result"),
        (duels("P1,P2,Result", "{a},{b},{r}", "W|L|D"), {}, "first_won=Result or --column all_won=Result"),
        (duels("Player,Opponent,Colour,Result", "{a},{b},{r},1-0", "white|black|white"), {}, "--column won=Result"),
        (duels("Host,Winner", "{a},{r}", "north|south|draw"), {"first": "Host", "players": 2}, "is ever in"),
        ("Winner,Ann,Bo,Mood / Ash,Ash,Elm,glad / Elm,Ash,Elm,sad", {}, "--column ignore=Mood"),
        ("P1,P2,P3,Mine / A,B,C,yes / B,C,A,no", {"won": "Mine"}, "was given as .* --column first_won=Mine"),
        ("Date,Ann,Bo / May 1,4,5 / May 2,6,1", {}, "score=Ann,Bo"),
        ("ID,Lobby,Name,Won / 1,x,A,y / 2,x,B,n / 3,y,A,n / 4,y,B,y / 5,z,A,y / 6,z,B,n", {}, "--column game=Lobby"),
    ],
)
def test_two_readings_are_put_to_the_user(read, text, options, words):
    with pytest.raises(InputError, match=words):
        read(text, **options)
