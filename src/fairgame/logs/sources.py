"""Opens a spreadsheet, a Parquet file or a DataFrame as a `Source`: columns under headers."""

import codecs
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fairgame.concurrency import cached_property
from fairgame.errors import InputError
from fairgame.files import spreadsheets
from fairgame.files.spreadsheets import Grid, cell_text, column_letter
from fairgame.files.text import UTF_8
from fairgame.logs import cell_parsing, headers, pgn

SNIFF_BYTES = 200_000  # how much of a file is inspected to detect its format


@dataclass(frozen=True, eq=False)
class Column:
    """One column. Its `values` are a list of texts, or a pandas Series."""

    header: str
    place: int  # the column's index in the source, from 0
    values: Any
    file: str
    rows: Sequence[int]  # each cell's row number, for messages
    decimal: str | None = "."  # the decimal mark, if it is known

    @property
    def label(self) -> str:
        """What the column is called in a message and in an option."""
        return self.header or column_letter(self.place)

    @cached_property
    def factorized(self) -> tuple[NDArray[np.int64], list[str]]:
        """The column factorized: each cell's code, and the distinct texts that the codes index."""
        if isinstance(self.values, list):
            code_of = {text: code for code, text in enumerate(dict.fromkeys(self.values))}
            return np.array([code_of[text] for text in self.values], dtype=np.int64), list(code_of)
        try:
            codes, distinct = self.values.factorize()
        except (TypeError, NotImplementedError):  # cells that are lists
            codes, distinct = self.values.map(_list_text).factorize()
        return np.where(codes < 0, len(distinct), codes), [*map(cell_text, distinct.tolist()), ""]

    @cached_property
    def texts(self) -> list[str]:
        if isinstance(self.values, list):
            return self.values
        codes, distinct = self.factorized
        return [distinct[code] for code in codes.tolist()]

    @cached_property
    def filled(self) -> list[str]:
        """The cells that are neither empty nor a marker of a missing value."""
        return [text for text in self.texts if cell_parsing.normalize(text)]

    @cached_property
    def players(self) -> list[str]:
        """The cells as normalized seats or names, with "" for none. A 0 is none where it is far commoner than 1."""
        texts = list(map(cell_parsing.normalize, self.texts))
        numbers = list(map(cell_parsing.parse_ordinal, texts))
        if numbers.count(0) > 1.5 * numbers.count(1) + 1:
            return ["" if number == 0 else text for text, number in zip(texts, numbers, strict=True)]
        return texts

    @property
    def repeats(self) -> bool:
        """Whether some text stands in two cells, or some cell is empty."""
        return len(set(self.filled)) < len(self.texts)

    @property
    def is_numeric(self) -> bool:
        """Whether the source itself holds the column as numbers."""
        return not isinstance(self.values, list) and self.values.dtype.kind in "biuf"

    def where(self, index: int) -> str:
        """Return the location of a cell, for an error message."""
        return f'{self.file}, row {self.rows[index]}, column "{self.label}"'

    def numbers(self, lenient: bool = False) -> NDArray[np.float64]:
        """Return the cells as floats, NaN where missing. Other text raises InputError, or is NaN if `lenient`."""
        if self.is_numeric:
            floats = self.values.to_numpy(dtype=float, na_value=np.nan)
            if np.isinf(floats).any():
                raise InputError(f"{self.where(int(np.isinf(floats).argmax()))}: a number must be finite.")
            return floats
        codes, distinct = self.factorized
        texts = [{"true": "1", "false": "0"}.get(text, text) for text in map(cell_parsing.evaluate_sum, distinct)]
        texts = [
            "" if text in cell_parsing.DROPPED_OUT or (lenient and not spreadsheets.is_number(text)) else text
            for text in texts
        ]
        parsed = spreadsheets.read_numbers(texts, lambda code: self.where(int((codes == code).argmax())), self.decimal)
        return np.array(parsed, dtype=float)[codes]


@dataclass(frozen=True)
class Source:
    """Columns of equal length. `rows` has a spreadsheet's row numbers, and `skipped` the other rows, by reason."""

    name: str
    columns: Sequence[Column]
    rows: Sequence[int]
    skipped: dict[str, list[int]] = field(default_factory=dict)
    notes: Sequence[str] = ()


def frame_source(frame: Any, name: str, first_row: int = 1) -> Source:
    """Return the columns of a DataFrame, and of its index if that has a name."""
    if any(level is not None and level not in frame.columns for level in frame.index.names):
        frame = frame.reset_index()
    rows = range(first_row, first_row + len(frame))
    labels = ["" if str(label).startswith("Unnamed: ") else cell_text(label) for label in frame.columns]
    columns = [
        Column(header=label, place=index, values=frame.iloc[:, index], file=name, rows=rows)
        for index, label in enumerate(labels)
    ]
    return Source(name, columns, rows)


def file_source(path: Path, sheet: str | None = None) -> Source:
    """Return the columns of a file. Its format is detected from its bytes, and not from its name."""
    start = spreadsheets.read_bytes(path, SNIFF_BYTES)
    if start.startswith(b"PAR1"):
        return _read_parquet(path)
    if pgn.START.match(start.removeprefix(codecs.BOM_UTF8)):
        return _grid_source(pgn.pgn_grid(path.name, spreadsheets.read_bytes(path)), [])
    if (
        len(start) == SNIFF_BYTES
        and not start.startswith(spreadsheets.WORKBOOK_SIGNATURES)
        and (source := _read_with_arrow(path, start))
    ):
        return source
    grids = spreadsheets.read_grids(path)
    grid = _pick_sheet(grids, sheet)
    others = ", ".join(f'"{other.sheet}"' for other in grids if other is not grid)
    notes = []
    if others:
        notes.append(f'Only the sheet "{grid.sheet}" was read, and not {others}. To read another, use --sheet.')
    return _grid_source(grid, notes)


def _pick_sheet(grids: Sequence[Grid], wanted: str | None) -> Grid:
    """Return the sheet that was asked for, or else the longest of those with the most plausible header."""
    if wanted is None:
        return max(grids, key=lambda grid: (min(max(map(headers.header_score, grid.rows[:50])), 2), len(grid.rows)))
    if found := [grid for grid in grids if cell_parsing.normalize(grid.sheet) == cell_parsing.normalize(wanted)]:
        return found[0]
    names = ", ".join(f'"{grid.sheet}"' for grid in grids if grid.sheet)
    raise InputError(f'{grids[0].file} has no sheet "{wanted}". ' + (f"It has {names}." if names else "It is text."))


def _grid_source(grid: Grid, notes: Sequence[str]) -> Source:
    """Find a grid's header, and return the columns below it, without summary rows and repeats of the header."""
    header_index = grid.header_index(headers.header_score)
    # A row of data can look like a header too ("Player 1", "won"), but only the header above it is one.
    header_index = next(
        (index for index in range(header_index) if _is_header(grid.rows[index], grid.rows[header_index])), header_index
    )
    if _has_two_levels(grid, header_index):
        header_index += 1
    header = (
        _flatten_header(grid.rows[header_index - 1], grid.rows[header_index])
        if _has_two_levels(grid, header_index - 1)
        else None
    )
    header_start = header_index - 1 if header else header_index
    skipped = {"above the header": list(grid.row_numbers[:header_start])}
    body = grid.below(header_index)
    header_cells = tuple(map(cell_parsing.normalize, grid.rows[header_index]))
    kept = []
    for number, row in zip(body.row_numbers, body.rows, strict=True):
        first = next(filter(None, row)).casefold().rstrip(":")
        if first in cell_parsing.SUMMARIES:
            skipped.setdefault("a total or an average", []).append(number)
        elif (
            cell_parsing.normalize(row[0]) == header_cells[0]
            and tuple(map(cell_parsing.normalize, row)) == header_cells
        ):
            skipped.setdefault("the header again", []).append(number)
        else:
            kept.append((number, row))
    rows = [number for number, _ in kept]
    columns = [
        Column(
            header=name,
            place=index,
            values=[row[index] for _, row in kept],
            file=grid.file,
            rows=rows,
            decimal=grid.decimal,
        )
        for index, name in enumerate(header or grid.rows[header_index])
    ]
    return Source(grid.file, columns, rows, skipped, notes)


def _is_header(row: Sequence[str], rival: Sequence[str]) -> bool:
    """Return whether a row is a plausible header, with at least as many filled cells as `rival`."""
    return headers.header_score(row) >= 2 and sum(map(bool, row)) >= sum(map(bool, rival))


def _has_two_levels(grid: Grid, index: int) -> bool:
    """Return whether a row is the top of a two-level header: it names seats, each over several columns of the next."""
    if not 0 <= index < len(grid.rows) - 1:
        return False
    seats = [meaning for meaning in map(headers.meaning, grid.rows[index]) if meaning and meaning.seat is not None]
    below = [meaning for meaning in map(headers.meaning, grid.rows[index + 1]) if meaning and meaning.seat is None]
    return len(seats) > 1 and len(below) - len(set(below)) >= len(set(seats)) - 1 > 0 and "" in grid.rows[index]


def _flatten_header(above: Sequence[str], below: Sequence[str]) -> list[str]:
    """Flatten a two-level header, so that "Player 1" over "Score" becomes "Player 1 Score"."""
    seat = ""
    joined = []
    for upper, lower in zip(above, below, strict=True):
        seat = upper or seat
        joined.append(f"{seat} {lower}" if lower and below.count(lower) > 1 else lower or upper)
    return joined


def _read_parquet(path: Path) -> Source:
    from pyarrow import ArrowException, parquet

    try:
        with path.open("rb") as file:
            return frame_source(parquet.read_table(file).to_pandas(), path.name)
    except (ArrowException, OSError) as error:
        raise InputError(f"{path.name} cannot be read as Parquet: {str(error).splitlines()[0]}") from None


def _read_with_arrow(path: Path, start: bytes) -> Source | None:
    """Read a large CSV file of a simulator's rows with Arrow, which is fast. Returns None for any other file."""
    from pyarrow import ArrowException, csv

    try:
        grid = spreadsheets.text_grid(path.name, start[: start.rfind(b"\n")])
        if grid.encoding not in UTF_8 or not grid.rows or not headers.has_simulated_columns(grid.rows[0]):
            return None
        with path.open("rb") as file:
            table = csv.read_csv(
                file,
                parse_options=csv.ParseOptions(delimiter=grid.delimiter),
                convert_options=csv.ConvertOptions(null_values=["", "NA", "NaN", "nan", "null"]),
            )
        return frame_source(table.to_pandas(), path.name, first_row=2)
    except (ArrowException, ValueError):
        return None


def _list_text(value: object) -> str:
    return " & ".join(map(cell_text, value)) if isinstance(value, list | np.ndarray) else cell_text(value)
