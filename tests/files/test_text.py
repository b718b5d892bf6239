"""Text comes back as it was written, in every encoding that a spreadsheet program or an editor saves. Invented data."""

import random

import pytest

from fairgame.files.text import UNICODE, UTF_8, decode, decode_python

ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252"]
WESTERN = ["Imp", "Fire Drake", "Grün", "Épée", "Señor", "Åsa", "Œuf", "Knight\u2019s", "5 €", "½", "Wait…", "é", ""]
WORLD = ["Дракон", "火の竜", "魔法师", "용사", "Δράκος", "Łódź", "🐉", "♠A", "→", "★★★", "Imp"]
TICKS = ["✓", "✗", "", "1"]


def tables(cells, count=60):
    rng = random.Random(1)
    for _ in range(count):
        delimiter, end, width = rng.choice(",;\t|"), rng.choice(["\n", "\r\n"]), rng.randint(1, 3)
        rows = [["name", "cost", "note", "won"][: width + 1]]
        rows += [[f"Ann{row}", *rng.choices(cells, k=width)] for row in range(rng.choice([1, 2, 5, 40, 400]))]
        yield end.join(map(delimiter.join, rows)) + rng.choice([end, ""])


def misread(texts, encoding):
    return [text for text in texts if (found := decode(text.encode(encoding))) is None or found.text != text]


@pytest.mark.parametrize("encoding", ENCODINGS)
def test_western_tables(encoding):
    assert misread(tables(WESTERN), encoding) == []


@pytest.mark.parametrize("encoding", ENCODINGS[:-1])
@pytest.mark.parametrize("cells", [WORLD, TICKS], ids=["world", "ticks"])
def test_other_scripts_and_symbols(cells, encoding):
    assert misread(tables(cells), encoding) == []


@pytest.mark.parametrize("encoding", ENCODINGS)
def test_very_short_files(encoding):
    assert misread(["", "a\n", "a,b\n1,2", "né\n1", "n\nZoë\n", "n;c\r\n5 €;7", "name\nCafé\n"], encoding) == []


@pytest.mark.parametrize("encoding", ["utf-16-le", "utf-16-be"])
def test_short_utf_16_without_a_byte_order_mark(encoding):
    assert misread(["魔法师;🐉;51\n", "火の竜;71\n", "火の竜\t74\n"], encoding) == []


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
@pytest.mark.parametrize("rows", [3_000, 2_000_000])  # by default the library reads only 200 kB
def test_the_only_accent_is_at_the_end_of_a_large_file(encoding, rows):
    text = "name,cost\n" + "Imp,3\n" * rows + "Knight\u2019s Café…,2\n"
    assert not misread([text], encoding)


def test_a_byte_that_cp1252_lacks_spoils_only_its_own_letter():
    assert decode(b"name,cost\nCaf\xe9,1\nGr\x81n,2\n").text.splitlines()[:2] == ["name,cost", "Café,1"]


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_a_short_file_may_end_with_the_mark_of_dos(encoding):
    assert misread(["name,cost\r\nCafé,1\r\n\x1a"], encoding) == []


def test_a_cell_declares_no_encoding():
    assert misread(["name,note\nCafé,coding: latin-1\n"], "utf-8") == []


@pytest.mark.parametrize(("encoding", "allowed"), [("cp1252", UNICODE), ("cp1252", UTF_8), ("utf-16", UTF_8)])
def test_an_encoding_that_is_not_allowed_gives_none(encoding, allowed):
    assert decode("name = 'Café'\n".encode(encoding), allowed) is None


@pytest.mark.parametrize(
    ("start", "encoding"), [("", "utf-8"), ("", "utf-8-sig"), ("", "utf-16"), ("# coding: cp1251\n", "cp1251")]
)
def test_python_source(start, encoding):
    assert decode_python(f"{start}name = 'Имп'\r\n".encode(encoding)) == f"{start}name = 'Имп'\n"


def test_python_source_in_an_undeclared_encoding_is_refused():
    with pytest.raises((SyntaxError, UnicodeDecodeError)):
        decode_python("name = 'Café'\n".encode("cp1252"))
