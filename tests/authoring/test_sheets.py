import openpyxl
import pytest

import fairgame as fg
from fairgame.authoring.sheets import CellDifference, cell_differences
from fairgame.engine import kernels
from kit import match, small

ROWS = [
    ["Name", "Cost", "Odds", "Flying", "Suit", "Story"],
    ["Imp", "1", "0.5", "yes", "fire", "Small; loud"],
    ["Fire Drake", "6", "0.25", "yes", "fire", ""],
    ["Grün Ogre", "4", "1", "no", "earth", "12"],
]
STEP = """
    card = table.pick(len(rules.cards))
    table.note(PLAYED, label=card)
    worth = value(rules.cards, card) + 100 * (rules.cards.names[card] == "Imp") + rules.cards.cost.sum()
    table.end((worth * rules.cards.odds[card],))"""
PARTS = """
PLAYED = game.event("played", labels=lambda rules: rules.cards.names)
game.variant("cheap", **{"cards[fire drake].cost": 5})
def value(cards, card):
    return cards.cost[card] + (10 if cards.flying[card] else 0) + 20 * (cards.suit[card] == Suit.EARTH)
"""
EXPECTED = (122 * 0.5 + 27 * 0.25 + 35) / 3


def text(rows, between=","):
    return "".join(between.join(f'"{cell}"' if between in cell else cell for cell in row) + "\n" for row in rows)


def game(saved=None, file="cards.csv", step=STEP):
    path = small(step, players=1, rules=f"cards: fg.Sheet = fg.sheet({file!r}, kinds={{'suit': Suit}})", parts=PARTS)
    path.write_text(path.read_text().replace("class Rules", "Suit = IntEnum('Suit', 'FIRE EARTH')\nclass Rules"))
    saved = text(ROWS) if saved is None else saved
    path.with_name(file).write_bytes(saved.encode() if isinstance(saved, str) else saved)
    return path


def score(path, **options):
    return fg.solve(path, metric="score.seat1", **options).metrics.value.iloc[0]


def replaced(row, column, cell):
    return text([[cell if (r, c) == (row, column) else old for c, old in enumerate(one)] for r, one in enumerate(ROWS)])


SAVED = {
    "clean": text(ROWS),
    "semicolons and decimal commas": text([[cell.replace("0.", "0,") for cell in row] for row in ROWS], ";"),
    "a BOM and CRLF": "\ufeff" + text(ROWS).replace("\n", "\r\n"),
    "Windows": text(ROWS).encode("cp1252"),
    "UTF-16 with tabs": text(ROWS, "\t").encode("utf-16"),
    "a title and blank rows": "My cards,,,,,\n,,,,,\n" + text(ROWS).replace("\n", "\n\n"),
    "letter case": text(
        [[cell.upper() for cell in ROWS[0]], *([row[0], *map(str.upper, row[1:])] for row in ROWS[1:])]
    ),
    "columns in another order": text([row[::-1] for row in ROWS]),
    "sorted": text([ROWS[0], *sorted(ROWS[1:])]),
    "percentages and a whole float": text(ROWS).replace("0.25", "25%").replace(",6,", ",6.0,"),
}


@pytest.mark.parametrize("saved", SAVED.values(), ids=SAVED)
def test_a_sheet_as_people_save_it_gives_the_same_game(saved):
    assert score(game(saved)) == pytest.approx(EXPECTED)
    assert match(game(saved)).layout.schema == match(game()).layout.schema


def test_a_workbook_with_formulas(tmp_path):
    import zipfile

    book = openpyxl.Workbook()
    book.active.append(["Read me first"])
    tab = book.create_sheet("Deck")
    for row in [["Cards"], [], *ROWS]:
        tab.append([float(cell) if cell[:1].isdigit() else cell for cell in row])
    tab["B5"] = "=B4+5"
    book.save(tmp_path / "raw.xlsx")
    with pytest.raises(fg.InputError, match=r'row 5, column "Cost".*formula'):
        fg.load(game((tmp_path / "raw.xlsx").read_bytes(), "cards.xlsx"))
    with zipfile.ZipFile(tmp_path / "raw.xlsx") as raw, zipfile.ZipFile(tmp_path / "saved.xlsx", "w") as saved:
        for name in raw.namelist():  # a spreadsheet stores the value beside the formula
            saved.writestr(name, raw.read(name).replace(b"</f><v />", b"</f><v>6</v>").replace(b"<v></v>", b"<v>6</v>"))
    assert score(game((tmp_path / "saved.xlsx").read_bytes(), "cards.xlsx")) == pytest.approx(EXPECTED)


@pytest.mark.parametrize(
    ("saved", "words"),
    [
        (replaced(2, 1, "tbd"), 'cards.csv, row 3, column "Cost": "tbd" is not a number'),
        (replaced(2, 1, ""), 'cards.csv, row 3, column "Cost": the cell is empty'),
        (replaced(1, 0, ""), 'row 2, column "Name".*needs a name'),
        (replaced(1, 3, "maybe"), 'row 2, column "Flying".*"maybe"'),
        (replaced(1, 4, "fier"), 'row 2, column "Suit".*"fier".*Did you mean "fire"'),
        (replaced(0, 5, "cost"), "columns B and F"),
        (replaced(0, 0, "Card"), 'no column "name"'),
        (replaced(0, 1, "Costs"), r'game.py, line \d+: cards.csv has no column "cost". Did you mean "costs"'),
        (replaced(1, 1, "?").replace(",6,", ",?,"), r'game.py, line \d+: cards.csv, row 2, column "Cost": "\?"'),
        (text(ROWS[:1]), "0 rows"),
    ],
)
def test_a_faulty_sheet_is_refused_with_its_place(saved, words):
    with pytest.raises(fg.InputError, match=words):
        score(game(saved))


def test_a_cell_is_a_rule_by_the_name_of_its_row():
    for saved in (SAVED["clean"], SAVED["sorted"]):
        path, cheaper = game(saved), EXPECTED - (0.5 + 0.25 + 1 + 0.25) / 3
        assert score(path, rules="cards[Fire_Drake].Cost=5") == score(path, variant="cheap") == pytest.approx(cheaper)
        assert score(path, rules={"cards[imp].flying": "no"}) == pytest.approx(EXPECTED - 5 / 3)
        assert score(path, rules={"cards[imp].suit": "EARTH"}) == pytest.approx(EXPECTED + 10 / 3)
    recorded = fg.solve(path, variant="cheap").to_dict()["rules"]["cards"]
    assert (recorded["file"], recorded["set"]) == ("cards.csv", {"[fire_drake].cost": 5})
    assert recorded["digest"] != fg.solve(path).to_dict()["rules"]["cards"]["digest"]


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ("cards[ipm].cost=1", 'Did you mean "imp"'),
        ("cards[imp].cots=1", 'Did you mean "cost"'),
        ("cards[imp].story=1", "cannot read this column"),
        ("cards[imp].cost=x", "takes a number"),
        ("cards[imp]=1", r"cards\[ROW\].COLUMN"),
        ("cards=3", "is a sheet"),
        ("cards=none.csv", "no file"),
    ],
)
def test_a_bad_change(change, words):
    with pytest.raises(fg.InputError, match=words):
        score(game(), rules=change)


def test_an_edit_is_seen_at_once_and_compiles_nothing(monkeypatch):
    loaded = fg.load(path := game())
    score(loaded)
    monkeypatch.setattr(kernels, "compile_now", None)
    path.with_name("cards.csv").write_text(replaced(3, 2, "0") + "Rat,1,0,no,fire,\n", encoding="utf-8")
    assert score(loaded) == score(path) == pytest.approx((123 * 0.5 + 28 * 0.25) / 4)


def test_another_file_and_the_cells_that_differ():
    path = game()
    path.with_name("old.csv").write_text(text([ROWS[0], ROWS[2], ["Imp", "2", *ROWS[1][2:]]]))
    now, old = match(path).rules.cards, match(path, cards="old.csv").rules.cards
    assert list(cell_differences(now, old)) == [
        CellDifference("Imp", "cost", 1, 2),
        CellDifference("Grün Ogre", "", "there", None),
    ]


def test_machine_code_and_the_interpreter_agree_on_a_sheet():
    from fairgame.simulation.runner import Runner

    played = match(game())
    assert played.engine.build
    assert (Runner(played, 0).rows(0, 20) == Runner(played, 0, interpret=True).rows(0, 20)).all()


def test_a_number_past_the_last_heading_is_a_slip_and_text_there_is_a_remark():
    lines = text(ROWS).splitlines()
    assert score(game("\n".join([*lines[:-1], lines[-1] + ",too cheap?"]))) == pytest.approx(EXPECTED)
    with pytest.raises(fg.InputError, match=rf"row {len(lines)}: it has \d+ cells, and there are \d+ headings"):
        score(game("\n".join([*lines[:-1], lines[-1] + ",6"])))


def test_the_cell_that_makes_a_column_floats_is_named():
    with pytest.raises(fg.RuleFileError, match=r'every cell of "cost" is a float, because ".+" has 2\.5'):
        score(game(step="table.roll(rules.cards.cost[0]); table.end()"), rules={f"cards[{ROWS[2][0]}].cost": 2.5})
