"""Reads a spreadsheet, however it was saved, as a grid of text cells; and reads a column of them as numbers."""

import csv
import io
import itertools
import math
import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from fairgame.errors import InputError, suggest
from fairgame.files.text import decode

LARGEST = 500_000_000  # bytes
DELIMITERS = "\t;,|"  # of two that fit as well, the first is taken: a comma may be a decimal mark
TOP_ROWS = 50  # among which the header is
WORKBOOKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_UNSEEN = dict.fromkeys(map(ord, "\ufeff\u200b\u200e\u200f\x1a"))
_SPELLED = {
    ".": re.compile(r"[-+]?(?:(?:\d+|[1-9]\d{0,2}(?:,\d{3})+)(?:\.\d*)?|\.\d+)(?:[eE][-+]?\d+)?%?"),
    ",": re.compile(r"[-+]?(?:(?:\d+|[1-9]\d{0,2}(?:\.\d{3})+)(?:,\d+)?|,\d+)(?:[eE][-+]?\d+)?%?"),
}
_GAPS = re.compile(r"(?<=\d)[\s'\u2019](?=\d{3}(?!\d))|\s(?=%)")

Row = tuple[str, ...]


@dataclass(frozen=True)
class Grid:
    """The rows of one sheet that are not blank, all of one width. `numbers` has each row's number in a spreadsheet."""

    file: str
    rows: Sequence[Row]
    numbers: Sequence[int]
    sheet: str = ""  # of a workbook
    delimiter: str = ""  # of a text file
    encoding: str = ""
    widths: Mapping[int, int] = field(default_factory=dict)  # of a text file's rows as they were typed, by number

    @property
    def decimal(self) -> str | None:
        """The decimal mark of a number like 1.234, where the kind of file leaves no doubt of it."""
        return "." if self.delimiter in ("", ",") else None

    def header_place(self, merit: Callable[[Row], float] = lambda row: 0) -> int:
        """Return which row is the header: the first of most `merit`, or with none, the first that is no title."""
        top = self.rows[:TOP_ROWS]
        filled = [sum(map(bool, row)) for row in top]
        usual = sorted(filled)[len(filled) // 2]
        wide = [place for place, count in enumerate(filled) if count >= min(usual, 2) and 2 * count > usual]
        return max(wide, key=lambda place: merit(top[place]))

    def below(self, place: int) -> "Grid":
        """Return the rows after one."""
        return replace(self, rows=self.rows[place + 1 :], numbers=self.numbers[place + 1 :])

    def column(self, place: int) -> list[str]:
        return [row[place] for row in self.rows]


def read_grids(path: Path) -> list[Grid]:
    """Return each sheet that has something in it. The kind of file is told from its bytes, and not from its name."""
    data = read_bytes(path)
    grids = _workbook(path.name, data) if data.startswith(WORKBOOKS) else [text_grid(path.name, data)]
    if not any(grid.rows for grid in grids):
        raise InputError(f"{path.name} is empty. Check that it was saved.")
    return [grid for grid in grids if grid.rows]


def read_bytes(path: Path, most: int | None = None) -> bytes:
    """Return a file, or only its start."""
    try:
        if path.is_dir():
            raise InputError(f'"{path}" is a folder. Name a file in it.')
        if not path.exists():
            beside = [str(other) for other in itertools.islice(path.parent.glob(f"*{path.suffix}"), 1000)]
            raise InputError(f'There is no file "{path}".{suggest(str(path), sorted(beside))}')
        if most is None and path.stat().st_size > LARGEST:
            raise InputError(
                f"{path.name} is over {LARGEST // 10**6} MB, which is too large for a spreadsheet."
                " Save only the sheet that you need."
            )
        with path.open("rb") as file:
            return file.read(most)
    except OSError as error:
        raise InputError(f'Cannot read "{path}": {error.strerror}.') from None


def text_grid(file: str, data: bytes) -> Grid:
    """Return the cells of delimited text."""
    decoded = decode(data)
    if decoded is None or re.search("[\x00-\x08]", decoded.text):
        raise InputError(f"{file} is neither text nor a workbook. Save it as CSV or xlsx.")
    text, encoding = decoded
    stated = re.match(r'(?i)"?sep=([^\r\n])"?[,;\t]*(?:\r\n?|\n)', text)
    text = text[stated.end() :] if stated else text
    delimiter = stated[1] if stated else max(DELIMITERS, key=lambda one: _fit(text[:100_000], one))
    rows: list[list[str]] = []
    try:
        rows.extend(_split(text, delimiter))
    except csv.Error:
        raise InputError(
            f"{file}, row {len(rows) + 1}: a quote opens and is never closed. Close it, or take it out."
        ) from None
    for number, row in enumerate(rows if '"' in text else (), 1):
        if any(_swallowed(cell, delimiter, len(rows[number - 2])) for cell in row if "\n" in cell or "\r" in cell):
            raise InputError(f"{file}, row {number}: a quote is left open, and takes in the rows below. Close it.")
    delimiter = delimiter if any(len(row) > 1 for row in rows) else "\n"
    return replace(_grid(file, rows), delimiter=delimiter, encoding=encoding, widths=dict(enumerate(map(len, rows), 1)))


def cell_text(value: object) -> str:
    """Return a value as a cell shows it, with no spaces round it."""
    if isinstance(value, float):
        return "" if math.isnan(value) else str(int(value)) if value.is_integer() else repr(float(value))
    text = "" if value is None else str(value)
    return (text if text.isascii() and "\x1a" not in text else _tidied(text)).strip()


def column_letter(place: int) -> str:
    """Return what a spreadsheet calls a column."""
    return (column_letter(place // 26 - 1) if place >= 26 else "") + chr(ord("A") + place % 26)


def read_numbers(cells: Sequence[str], where: Callable[[int], str], decimal: str | None = None) -> list[float | None]:
    """Return the numbers of a column, with None for an empty cell. `where` names the cell at a place, for an error.

    One decimal mark holds for the whole column. If its cells fit both, as 1.234 does, a `decimal` point settles it.
    """
    plain = {cell: _plain(cell) for cell in dict.fromkeys(cells) if cell}
    marks, witness = ".,", ""
    for cell, text in plain.items():
        fitting = "".join(mark for mark in ".," if _SPELLED[mark].fullmatch(text))
        if not fitting or not math.isfinite(_number(text, fitting[0])):
            raise InputError(
                f'{where(cells.index(cell))}: "{cell}" is not a number. Put one there, such as 0 for none.'
            )
        if len(fitting) == 1:
            if fitting not in marks:
                both = f'"{cell}" and "{witness}" above it have different decimal marks'
                raise InputError(f"{where(cells.index(cell))}: {both}. Use one throughout.")
            marks, witness = fitting, witness or cell
    for cell, text in plain.items() if len(marks) > 1 else ():
        if "," in text or ("." in text and decimal != "."):
            small, large = sorted((_number(text, mark) for mark in marks), key=abs)
            fix = f"Write {large:g} with no separator, or the decimal with a fourth digit, as in {cell}0"
            raise InputError(f'{where(cells.index(cell))}: "{cell}" is ambiguous: {small:g} or {large:g}? {fix}.')
    numbers = {cell: _number(text, marks[0]) for cell, text in plain.items()}
    return [numbers.get(cell) for cell in cells]


def is_number(cell: str) -> bool:
    """Say whether a cell is a number, with either decimal mark."""
    return any(pattern.fullmatch(_plain(cell)) for pattern in _SPELLED.values())


def _plain(cell: str) -> str:
    return _GAPS.sub("", re.sub("^[\u2212\u2013]", "-", cell.removeprefix("'")))


def _number(text: str, mark: str) -> float:
    digits = text.replace("," if mark == "." else ".", "").replace(",", ".")
    return float(digits.removesuffix("%")) / (100 if text.endswith("%") else 1)


def _tidied(text: str) -> str:
    return unicodedata.normalize("NFC", text.translate(_UNSEEN).replace("\xa0", " "))


def _split(text: str, delimiter: str) -> Iterator[list[str]]:
    return csv.reader(io.StringIO(text, newline=""), delimiter=delimiter, skipinitialspace=delimiter != " ")


def _fit(start: str, delimiter: str) -> tuple[int, int]:
    """Return how many rows a delimiter splits, and how many of them it splits alike."""
    widths = Counter(len(row) for row in _split(start, delimiter) if len(row) > 1)
    return widths.total(), max(widths.values(), default=0)


def _swallowed(cell: str, delimiter: str, width: int) -> bool:
    """Say whether the later lines of a cell look like whole rows."""
    return width > 2 and any(line.count(delimiter) == width - 1 for line in cell.splitlines()[1:])


def _grid(file: str, rows: Iterable[Sequence[object]]) -> Grid:
    texts = {number: tuple(map(cell_text, row)) for number, row in enumerate(rows, 1)}
    filled = {number: row for number, row in texts.items() if any(row)}
    width = max(map(len, filled.values()), default=0)
    return Grid(file, [row + ("",) * (width - len(row)) for row in filled.values()], list(filled))


def _workbook(file: str, data: bytes) -> list[Grid]:
    import python_calamine as calamine

    try:
        book = calamine.CalamineWorkbook.from_filelike(io.BytesIO(data))
        sheets = {name: book.get_sheet_by_name(name).to_python(skip_empty_area=False) for name in book.sheet_names}
    except (calamine.CalamineError, OSError) as error:
        raise InputError(f"{file} cannot be read as a workbook ({error}). Save it again as xlsx or CSV.") from None
    return [replace(_grid(file, rows), sheet=name) for name, rows in sheets.items()]
