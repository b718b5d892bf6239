"""A copy of a sheet differs only in the cells that were set. The cards are invented."""

import io
import zipfile

import openpyxl
import pytest

import fairgame as fg
import kit
from fairgame.authoring.sheet_copy import write_copy

LAYOUTS = [
    "Name,Cost,Note\nImp,{},=1+1\nOgre,{},\n",
    'My cards\r\n\r\nNote;COST;Name\r\n"two\r\nlines; ""5""";"{}";Imp\r\n7,5; {} €;Ogre\r\nÉpée;;',
    "sep=|\nName|Cost\n\nImp|{}\nOgre|{}",
    "Name\tCost\r007 Café\t1\rImp\t{}\rOgre\t{}\r",
]


def copied(tmp_path, name, data):
    """Return the bytes of a sheet's copy with two new costs, after reading it back."""
    game = kit.small("table.end()", rules=f'cards: fg.Sheet = fg.sheet("{name}")')
    game.with_name(name).write_bytes(data)
    rules = kit.match(game, interpret=True, **{"cards[imp].cost": 12, "cards[ogre].cost": 0}).rules
    write_copy(rules.cards, tmp_path / name)
    assert game.with_name(name).read_bytes() == data
    assert kit.match(game, interpret=True, cards=tmp_path / name).rules.cards == rules.cards
    return (tmp_path / name).read_bytes()


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize(
    ("mark", "encoding"), [("", "utf-8"), ("", "cp1252"), ("\ufeff", "utf-8"), ("\ufeff", "utf-16-be")]
)
def test_text_keeps_every_other_byte(tmp_path, layout, mark, encoding):
    before, after = ((mark + layout.format(*costs)).encode(encoding) for costs in ((3, 45), (12, 0)))
    assert copied(tmp_path, "cards.csv", before) == after


def test_a_workbook_keeps_its_other_tabs_its_styles_and_its_text(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["Notes", "=1+1"])
    tab = book.create_sheet("Cards")
    for row in (["My cards"], [], ["Name", "Cost", "Note"], ["Imp", 3, "<b>&"], ["Ogre", "45", "007"]):
        tab.append(row)
    tab["B4"].font = openpyxl.styles.Font(bold=True)
    book.save(saved := io.BytesIO())
    data = copied(tmp_path, "cards.xlsx", saved.getvalue())
    again = openpyxl.load_workbook(io.BytesIO(data))
    assert (
        list(again["Cards"].values)[3:] == [("Imp", 12, "<b>&"), ("Ogre", "0", "007")]
        and again["Cards"]["B4"].font.bold
    )
    first_tabs = {zipfile.ZipFile(io.BytesIO(one)).read("xl/worksheets/sheet1.xml") for one in (data, saved.getvalue())}
    assert len(first_tabs) == 1


def test_a_file_that_is_there_is_kept(tmp_path):
    (tmp_path / "mine.csv").write_text("mine", encoding="utf-8")
    with pytest.raises(fg.InputError, match="never overwritten"):
        write_copy(fg.load("skirmish").rules().cards, tmp_path / "mine.csv")
