"""Sheets as designers keep them: gaps, tabs, totals, money, and names that repeat or have signs. Invented data."""

import pickle

import openpyxl
import pytest

import fairgame as fg
from fairgame.authoring.sheets import CellDifference, cell_differences, portable_sheet
from kit import match, small


@pytest.fixture
def rules(tmp_path):
    """Return a function that makes the rules of a sheet, from text or from a workbook."""

    def make(saved, **options):
        path = tmp_path / ("cards.csv" if isinstance(saved, str) else "cards.xlsx")
        if isinstance(saved, str):
            path.write_text(saved, encoding="utf-8")
        else:
            saved.save(path)
        return type("Rules", (fg.Rules,), {"cards": fg.sheet(path, **options)})

    return make


def workbook(**tabs):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in tabs.items():
        tab = book.create_sheet(name)
        for row in rows:
            tab.append(row)
    return book


GAPS = "Name,Cost,Shield,Copies,Flies\nScout,1,,2,yes\nGuard,2,1,,\nLord,4,3,,no\n"


def test_an_empty_cell_is_an_error_only_in_a_column_that_is_read(rules):
    cards = rules(GAPS).cards
    assert (len(cards), cards.cost.sum()) == (3, 7)
    with pytest.raises(fg.InputError, match=r'row 2, column "Shield": the cell is empty.*empty=\{"shield": 0\}'):
        cards.shield.sum()
    assert rules("Name,Cost,Power,Note,Note\nA,1,X,a,b\nB,2,3,c,d\n").cards.cost == (1, 2)


def test_what_an_empty_cell_means(rules):
    cards = rules(GAPS, empty=0).cards
    assert (cards.shield, cards.copies, cards.flies) == ((0, 1, 3), (2, 0, 0), (True, False, False))
    cards = rules(GAPS, empty={"Copies": 1, "flies": "yes"}).cards
    assert (cards.copies, cards.flies, hasattr(cards, "shield")) == ((2, 1, 1), (True, True, False), False)
    with pytest.raises(fg.InputError, match=r'no column "copy", which empty= names. Did you mean "copies"'):
        rules(GAPS, empty={"copy": 1})


@pytest.mark.parametrize("options", [{}, {"key": None}])
def test_rows_without_names_are_numbered(rules, options):
    cards = rules("Level,Gem,Points\n1,ruby,0\n1,ruby,1\n2,onyx,2\n", **options).cards
    assert (cards.names, cards.points) == (("0", "1", "2"), (0, 1, 2))
    assert rules("My deck,,\n\nA;B;C\n1;2;3\n".replace(",", ";"), **options)(**{"cards[0].b": 5}).cards.b == (5,)


def test_names_under_another_heading_are_asked_about(rules):
    with pytest.raises(fg.InputError, match=r'key="Hero", or key=None'):
        rules("Hero,Cost\nAsh,1\nBo,2\n")
    with pytest.raises(fg.InputError, match=r'no column "name"'):
        rules("Level,Cost\n1,1\n", key="name")


def test_a_repeated_name_gets_a_number(rules):
    made = rules("Name,Cost\nImp,1\nImp 2,2\nIMP,3\nImp+,4\nImp+,5\n")
    assert made.cards.names[:4] == ("Imp", "Imp 2", "IMP 3", "Imp+")
    assert made(**{"cards[imp_3].cost": 9, f"cards[{made.cards.names[4]}].cost": 8}).cards.cost == (1, 2, 9, 4, 8)


def test_rows_and_columns_that_differ_in_a_sign(rules):
    made = rules("Name,Cost,# Wins,% Wins\nImp,$1,12,40\nImp+,$4,18,60\n", kinds={"% Wins": float})
    assert (made.cards.cost, made.cards.number_wins, made.cards.percent_wins) == ((1, 4), (12, 18), (40.0, 60.0))
    changed = made(**{"cards[Imp+].# Wins": 7}).cards
    assert repr(changed) == "cards.csv with [imp_plus].number_wins=7"
    assert list(cell_differences(made.cards, changed)) == [CellDifference("Imp+", "number_wins", 18, 7)]
    with pytest.raises(fg.InputError, match=r'no row "Imp\+\+"'):
        made(**{"cards[Imp++].cost": 1})


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["$3", "-$2", "($4)", "$1,200.00", "5"], (3, -2, -4, 1200, 5)),
        (["3 €", "2,50€", "1.200,00 €"], (3, 2.5, 1200)),
        (["\uff11\uff12", "\uff10\uff0e\uff15"], (12, 0.5)),
        (["7.000000000000001", "2.9999999999999996"], (7, 3)),
        (["0.30000000000000004", "0.3333333333333333"], (0.3, 1 / 3)),
    ],
)
def test_numbers_as_a_spreadsheet_shows_them(rules, cells, expected):
    cost = rules("Name\tCost\n" + "".join(f"Card {row}\t{cell}\n" for row, cell in enumerate(cells))).cards.cost
    assert cost == expected
    assert isinstance(cost[0], int) == all(number % 1 == 0 for number in expected)


def test_two_currencies_are_refused(rules):
    with pytest.raises(fg.InputError, match="different currencies"):
        rules("Name,Cost\nA,$1\nB,50¢\n").cards.cost.sum()


def test_a_workbooks_errors_and_merged_cells_are_not_empty(rules):
    rows = [["Name", "Cost", "Ratio", "Tier"], ["A", 7.000000000000001, "#DIV/0!", 2], ["B", None, 0.5, None]]
    book = workbook(Deck=rows)
    book["Deck"].merge_cells("D2:D3")
    cards = rules(book, empty=0).cards
    assert (cards.cost, type(cards.cost[0]), cards.tier) == ((7, 0), int, (2, 2))
    with pytest.raises(fg.InputError, match=r'row 2, column "Ratio": "#DIV/0!"'):
        cards.ratio.sum()


def test_a_workbooks_text_does_not_settle_the_decimal_mark(rules):
    cards = rules(workbook(Deck=[["Name", "Gold", "Odds"], [None, "coins", None], ["A", "1.200", 1.125]])).cards
    assert cards.odds == (1.125,)
    with pytest.raises(fg.InputError, match="ambiguous"):
        cards.gold.sum()


def test_tabs(rules):
    book = workbook(Heroes=[["Name", "Cost"], ["A", 1], ["B", 2]], Foes=[["Name", "Cost"], ["C", 5]])
    with pytest.raises(fg.InputError, match='tab="Heroes"'):
        rules(book)
    with pytest.raises(fg.InputError, match='Did you mean "Heroes"'):
        rules(book, tab="Heros")
    assert rules(book, tab="Heroes").cards.cost == (1, 2)
    book["Foes"].sheet_state = "hidden"
    assert (rules(book).cards.cost, rules(book, tab="foes").cards.cost) == ((1, 2), (5,))


@pytest.mark.parametrize(
    "rows",
    [
        "A,1,2\nB,4,2\nC,2,5\nTotal,7,9",
        "A,1,2\nB,4,2\nC,2,5\n\n,7,\nAverage,2.3,3",
        "Grand total:,7,9\nA,1,2\nB,4,2\nC,2,5",
        "A,1,2\nB,4,2\nSubtotal,5,4\nName,Cost,Copies\nC,2,5\nSubtotal,2,5\nSumme,7,9",
        "A,1,2\nB,4,2\nC,2,5\n---,,",
        "A,1,2\nB,4,2\nC,2,5\nTOTAL,,40",
        "A,1,2\nB,4,2\nC,2,5\n\nDraft of May,,",
    ],
)
@pytest.mark.parametrize("options", [{}, {"key": None, "empty": 0}])
def test_totals_and_notes_are_no_cards(rules, rows, options):
    assert rules(f"Name,Cost,Copies\n{rows}\n", **options).cards.cost == (1, 4, 2)


def test_a_card_may_be_named_like_a_total(rules):
    assert rules("Name,Cost\nA,1\nB,2\nTotal War,3\n").cards.cost == (1, 2, 3)
    assert rules("Cost,Shield\n1,1\n2,1\n3,\n", empty=0).cards.cost == (1, 2, 3)
    with pytest.warns(UserWarning, match="row 4 is named like a row of totals"):
        assert rules("Name,Cost\nA,1\nB,2\nTotal,9\n").cards.cost == (1, 2, 9)


def test_a_lone_name_is_a_card_and_a_doubt_is_told(rules):
    assert rules("Name,Bonus\nA,1\nB,2\n\nOld Rat,\n", empty=0).cards.bonus == (1, 2, 0)
    with pytest.warns(UserWarning, match='row 2 has nothing but "Beasts"'):
        assert len(rules("Name,Cost,Power\nBeasts,,\nA,1,2\nB,2,2\n", empty=0).cards) == 3


def test_another_file_is_read_with_the_same_options_and_travels(rules, tmp_path):
    made = rules(workbook(Old=[["Cost"], [9]], New=[["Cost", "Gem"], [1, 2]]), key=None, tab="New", empty=3)
    (tmp_path / "other.csv").write_text("Name,Cost,Gem\nA,,1\nB,2,\n")
    other = made(cards=tmp_path / "other.csv").cards
    assert (other.names, other.cost, other.gem) == (("0", "1"), (3, 2), (1, 3))
    assert made(cards=pickle.loads(pickle.dumps(portable_sheet(other)))).cards == other


PARTS = """
PICK = game.decision("pick", labels=lambda rules: rules.cards.names)
PLAYED = game.event("played", labels=lambda rules: rules.cards.names)
SIDE = game.role("side", lambda rules: rules.cards.names)
"""
STEP = """
    card = table.choose(PICK)
    table.note(PLAYED, label=card)
    table.assign(SIDE, 0, card)
    table.end((rules.cards.cost[card],))"""


def test_a_sign_counts_from_the_sheet_to_the_metrics():
    from fairgame.simulation.conditions import find_game
    from fairgame.simulation.runs import Run

    path = small(STEP, players=1, rules="cards: fg.Sheet = fg.sheet('cards.csv')", parts=PARTS)
    path.with_name("cards.csv").write_text("Name,Cost\nImp,1\nImp+,2\nImp++,6\n")
    metrics = ["event.played[Imp+].per_game", "event.played[imp].per_game", "score.seat1"]
    solved = fg.solve(path, play="random(without='Imp+')", rules="cards[Imp++].cost=9", metric=metrics).metrics.value
    assert solved.to_dict() == {"event.played[imp_plus].per_game": 0, metrics[1]: 0.5, "score.seat1": 5}
    run = Run(match(path), n=50)
    first = find_game(run, "score.seat1 == 2")
    assert first is not None
    assert find_game(run, "side.seat1 == 'Imp+'") == find_game(run, "event.played[Imp+] > 0") == first
