"""Reads a workbook or delimited text as grids of text cells, and parses a column of cells as numbers."""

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

MAX_BYTES = 500_000_000
DELIMITERS = "\t;,|"  # of two that fit as well, the first is taken: a comma may be a decimal mark
# Excel's convention: a first line such as `sep=;` names the delimiter.
SEP_LINE = re.compile(r'(?i)"?sep=([^\r\n])"?[,;\t]*(?:\r\n?|\n)')
MAX_HEADER_SEARCH_ROWS = 50  # the header is among the first so many
WORKBOOK_SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")  # magic numbers: zip (xlsx, ods) and OLE2 (xls)
# A table for `str.translate` that drops byte order marks, zero-width spaces, direction marks and DOS's end of file.
_INVISIBLE_CHARACTERS = dict.fromkeys(map(ord, "\ufeff\u200b\u200e\u200f\x1a"))
_NUMBER_BY_DECIMAL_MARK = {
    ".": re.compile(r"[-+]?(?:(?:\d+|[1-9]\d{0,2}(?:,\d{3})+)(?:\.\d*)?|\.\d+)(?:[eE][-+]?\d+)?%?"),
    ",": re.compile(r"[-+]?(?:(?:\d+|[1-9]\d{0,2}(?:\.\d{3})+)(?:,\d+)?|,\d+)(?:[eE][-+]?\d+)?%?"),
}
# A space or apostrophe between groups of three digits, or a space before a percent sign.
_DIGIT_GROUP_SPACES = re.compile(r"(?<=\d)[\s'\u2019](?=\d{3}(?!\d))|\s(?=%)")

Row = tuple[str, ...]


@dataclass(frozen=True)
class Grid:
    """The non-blank rows of one sheet, padded to one width. `row_numbers` has their row numbers in the file, from 1."""

    file: str
    rows: Sequence[Row]
    row_numbers: Sequence[int]
    sheet: str = ""  # of a workbook
    hidden: bool = field(default=False, kw_only=True)  # whether the workbook hides the sheet
    text_columns: frozenset[int] = field(default=frozenset(), kw_only=True)  # where a workbook stores cells as text
    delimiter: str = ""  # of a text file
    encoding: str = ""
    widths: Mapping[int, int] = field(default_factory=dict)  # of a text file's rows before padding, by row number

    @property
    def decimal(self) -> str | None:
        """The decimal mark to assume in a number like 1.234, or None if the kind of file does not settle it."""
        return "." if self.delimiter in ("", ",") else None

    def header_index(self, merit: Callable[[Row], float] = lambda row: 0) -> int:
        """Return the index of the header: the first row of highest `merit`, among those too full to be a title."""
        top = self.rows[:MAX_HEADER_SEARCH_ROWS]
        filled = [sum(map(bool, row)) for row in top]
        median = sorted(filled)[len(filled) // 2]
        wide = [index for index, count in enumerate(filled) if count >= min(median, 2) and 2 * count > median]
        return max(wide, key=lambda index: merit(top[index]))

    def below(self, index: int) -> "Grid":
        """Return the grid of the rows after the one at `index`."""
        return replace(self, rows=self.rows[index + 1 :], row_numbers=self.row_numbers[index + 1 :])

    def column(self, index: int) -> list[str]:
        return [row[index] for row in self.rows]


def read_grids(path: Path) -> list[Grid]:
    """Return each sheet that has something in it. The kind of file is told from its bytes, and not from its name."""
    data = read_bytes(path)
    grids = _workbook_grids(path.name, data) if data.startswith(WORKBOOK_SIGNATURES) else [text_grid(path.name, data)]
    if not any(grid.rows for grid in grids):
        raise InputError(f"{path.name} is empty. Check that it was saved.")
    return [grid for grid in grids if grid.rows]


def read_bytes(path: Path, most: int | None = None) -> bytes:
    """Return a file's bytes, or only the first `most` of them. A failure is raised as an `InputError`."""
    try:
        if path.is_dir():
            raise InputError(f'"{path}" is a folder. Name a file in it.')
        if not path.exists():
            neighbours = [str(other) for other in itertools.islice(path.parent.glob(f"*{path.suffix}"), 1000)]
            raise InputError(f'There is no file "{path}".{suggest(str(path), sorted(neighbours))}')
        if most is None and path.stat().st_size > MAX_BYTES:
            raise InputError(
                f"{path.name} is over {MAX_BYTES // 10**6} MB, which is too large for a spreadsheet."
                " Save only the sheet that you need."
            )
        with path.open("rb") as file:
            return file.read(most)
    except OSError as error:
        cure = " If it is open in another program, close it there." if isinstance(error, PermissionError) else ""
        raise InputError(f'Cannot read "{path}": {error.strerror}.{cure}') from None


def text_grid(file: str, data: bytes) -> Grid:
    """Return the cells of delimited text, after detecting its encoding and its delimiter."""
    decoded = decode(data)
    if decoded is None or re.search("[\x00-\x08]", decoded.text):
        raise InputError(f"{file} is neither text nor a workbook. Save it as CSV or xlsx.")
    text, encoding = decoded
    sep_line = SEP_LINE.match(text)
    if sep_line:
        delimiter = sep_line[1]
        text = text[sep_line.end() :]
    else:
        delimiter = max(DELIMITERS, key=lambda candidate: _delimiter_score(text[:100_000], candidate))
    rows: list[list[str]] = []
    try:
        rows.extend(_split_rows(text, delimiter))
    except csv.Error:
        raise InputError(
            f"{file}, row {len(rows) + 1}: a quote opens and is never closed. Close it, or take it out."
        ) from None
    if '"' in text:
        _check_quotes_closed(file, rows, delimiter)
    if not any(len(row) > 1 for row in rows):
        delimiter = "\n"  # a single column, which says nothing of the decimal mark
    return replace(
        _make_grid(file, rows), delimiter=delimiter, encoding=encoding, widths=dict(enumerate(map(len, rows), 1))
    )


def cell_text(value: object) -> str:
    """Return a value as a cell shows it, with no spaces round it."""
    if isinstance(value, float):
        if math.isnan(value):
            return ""
        return str(int(value)) if value.is_integer() else repr(float(value))
    text = "" if value is None else str(value)
    return (text if text.isascii() and "\x1a" not in text else _normalize_text(text)).strip()


def column_letter(index: int) -> str:
    """Return the spreadsheet name of a column: A for 0, and AA for 26."""
    return (column_letter(index // 26 - 1) if index >= 26 else "") + chr(ord("A") + index % 26)


def read_numbers(cells: Sequence[str], where: Callable[[int], str], decimal: str | None = None) -> list[float | None]:
    """Return the numbers of a column, with None for an empty cell. `where` names the cell at an index, for an error.

    One decimal mark holds for the whole column. Cells like 1.234 fit both, and need `decimal="."` to settle it.
    """
    normalized = {cell: _normalize_number(cell) for cell in dict.fromkeys(cells) if cell}
    marks = ".,"  # the decimal marks that fit every cell so far
    witness = ""  # the first cell that fitted only one
    for cell, text in normalized.items():
        fitting = "".join(mark for mark in ".," if _NUMBER_BY_DECIMAL_MARK[mark].fullmatch(text))
        if not fitting or not math.isfinite(_parse_number(text, fitting[0])):
            raise InputError(
                f'{where(cells.index(cell))}: "{cell}" is not a number. Put one there, such as 0 for none.'
            )
        if len(fitting) == 1:
            if fitting not in marks:
                both = f'"{cell}" and "{witness}" above it have different decimal marks'
                raise InputError(f"{where(cells.index(cell))}: {both}. Use one throughout.")
            marks = fitting
            witness = witness or cell
    if len(marks) > 1:
        for cell, text in normalized.items():
            if "," in text or ("." in text and decimal != "."):
                small, large = sorted((_parse_number(text, mark) for mark in marks), key=abs)
                fix = f"Write {large:g} with no separator, or the decimal with a fourth digit, as in {cell}0"
                raise InputError(f'{where(cells.index(cell))}: "{cell}" is ambiguous: {small:g} or {large:g}? {fix}.')
    numbers = {cell: _parse_number(text, marks[0]) for cell, text in normalized.items()}
    return [numbers.get(cell) for cell in cells]


def is_number(cell: str) -> bool:
    """Say whether a cell is a number, with either decimal mark."""
    return any(pattern.fullmatch(_normalize_number(cell)) for pattern in _NUMBER_BY_DECIMAL_MARK.values())


def _normalize_number(cell: str) -> str:
    """Drop a spreadsheet's leading apostrophe and the spaces between digit groups, and make a minus sign ASCII."""
    return _DIGIT_GROUP_SPACES.sub("", re.sub("^[\u2212\u2013]", "-", cell.removeprefix("'")))


def _parse_number(text: str, mark: str) -> float:
    digits = text.replace("," if mark == "." else ".", "").replace(",", ".")
    return float(digits.removesuffix("%")) / (100 if text.endswith("%") else 1)


def _normalize_text(text: str) -> str:
    return unicodedata.normalize("NFC", text.translate(_INVISIBLE_CHARACTERS).replace("\xa0", " "))


def _split_rows(text: str, delimiter: str) -> Iterator[list[str]]:
    return csv.reader(io.StringIO(text, newline=""), delimiter=delimiter, skipinitialspace=delimiter != " ")


def _delimiter_score(start: str, delimiter: str) -> tuple[int, int]:
    """Return how many rows a delimiter splits, and how many of those have the commonest width."""
    widths = Counter(len(row) for row in _split_rows(start, delimiter) if len(row) > 1)
    return widths.total(), max(widths.values(), default=0)


def _check_quotes_closed(file: str, rows: Sequence[Sequence[str]], delimiter: str) -> None:
    """Raise if a quoted cell runs on over what look like rows, each as wide as the row above."""
    for number, row in enumerate(rows, 1):
        if any(_contains_rows(cell, delimiter, len(rows[number - 2])) for cell in row if "\n" in cell or "\r" in cell):
            raise InputError(f"{file}, row {number}: a quote is left open, and takes in the rows below. Close it.")


def _contains_rows(cell: str, delimiter: str, width: int) -> bool:
    """Say whether the later lines of a cell look like whole rows."""
    return width > 2 and any(line.count(delimiter) == width - 1 for line in cell.splitlines()[1:])


def _make_grid(file: str, rows: Iterable[Sequence[object]]) -> Grid:
    texts = {number: tuple(map(cell_text, row)) for number, row in enumerate(rows, 1)}
    filled = {number: row for number, row in texts.items() if any(row)}
    width = max(map(len, filled.values()), default=0)
    return Grid(file, [row + ("",) * (width - len(row)) for row in filled.values()], list(filled))


def _workbook_grids(file: str, data: bytes) -> list[Grid]:
    import python_calamine as calamine

    try:
        book = calamine.CalamineWorkbook.from_filelike(io.BytesIO(data))
        sheets = {name: book.get_sheet_by_name(name).to_python(skip_empty_area=False) for name in book.sheet_names}
    except (calamine.CalamineError, OSError) as error:
        raise InputError(f"{file} cannot be read as a workbook ({error}). Save it again as xlsx or CSV.") from None
    hidden = {tab.name for tab in book.sheets_metadata if tab.visible != calamine.SheetVisibleEnum.Visible}
    return [replace(_make_grid(file, rows), sheet=name, hidden=name in hidden) for name, rows in sheets.items()]
