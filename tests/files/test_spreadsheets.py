"""A sheet gives the same cells however it was saved, and a number is read rightly or refused."""

import pytest

from fairgame import InputError
from fairgame.files.spreadsheets import column_letter, read_grids, read_numbers

ROWS = [("name", "cost", "note"), ("Grün", "1,5", "a; b"), ("Imp", "2", "")]


def saved(tmp_path, data):
    (tmp_path / "sheet.txt").write_bytes(data)
    return read_grids(tmp_path / "sheet.txt")[0]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252"])
@pytest.mark.parametrize(("delimiter", "end"), [(",", "\n"), (";", "\r\n"), ("\t", "\r"), ("|", "\n")])
def test_every_saving_gives_the_same_cells(tmp_path, encoding, delimiter, end):
    lines = [delimiter.join(f'"{cell}"' if delimiter in cell else cell for cell in row) for row in ROWS]
    grid = saved(tmp_path, end.join(["Cards, second draft", "", *lines[:2], delimiter * 2, lines[2]]).encode(encoding))
    place = grid.header_index(lambda row: "cost" in row)
    assert [grid.rows[place], *grid.below(place).rows] == ROWS
    assert grid.below(place).row_numbers == [4, 6]


def test_a_sep_line_names_the_delimiter(tmp_path):
    assert saved(tmp_path, b"sep=:\r\na:b\r\n1,5:2,5\r\n").rows == [("a", "b"), ("1,5", "2,5")]


@pytest.mark.parametrize(
    ("data", "words"),
    [(b"", "empty"), (b"PK\x03\x04x", "workbook"), (b"\x89PNG\x01", "neither"), (b'a,b,c\n1,2,"x\n3,4,y\n', "row 2")],
)
def test_a_broken_file_is_named(tmp_path, data, words):
    with pytest.raises(InputError, match=words):
        saved(tmp_path, data)


@pytest.mark.parametrize(
    ("cells", "numbers"),
    [
        (["1,5", "", "1.234"], [1.5, None, 1234]),
        (["1.5", "1,234"], [1.5, 1234]),
        (["1 234,5", "\u22122", "0,125", "50%"], [1234.5, -2, 0.125, 0.5]),
    ],
)
def test_a_column_has_one_decimal_mark(cells, numbers):
    assert read_numbers(cells, str) == numbers


@pytest.mark.parametrize(
    ("cells", "words"),
    [(["3", "1,234"], "1: .*ambiguous"), (["1.5", "2,5"], "different"), (["x"], "not a number"), (["1e999"], "not a")],
)
def test_a_doubtful_number_is_refused(cells, words):
    with pytest.raises(InputError, match=words):
        read_numbers(cells, str, ".")


def test_columns_have_a_spreadsheets_letters():
    assert [column_letter(place) for place in (0, 25, 26, 701, 702)] == ["A", "Z", "AA", "ZZ", "AAA"]
