"""Opens a spreadsheet, a Parquet file or a DataFrame as columns under headers."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fairgame.errors import InputError
from fairgame.files import spreadsheets
from fairgame.files.spreadsheets import Grid, cell_text, column_letter
from fairgame.files.text import UTF_8
from fairgame.logs import cells, headers

START = 200_000  # bytes, from which a large file's layout is told


@dataclass(frozen=True, eq=False)
class Column:
    """One column. Its `values` are a list of texts, or a pandas Series."""

    header: str
    place: int
    values: Any
    file: str
    rows: Sequence[int]
    decimal: str | None = "."

    @property
    def label(self) -> str:
        """What the column is called in a message and in an option."""
        return self.header or column_letter(self.place)

    @cached_property
    def coded(self) -> tuple[NDArray[np.int64], list[str]]:
        """Each cell as a place among the distinct texts."""
        if isinstance(self.values, list):
            places = {text: place for place, text in enumerate(dict.fromkeys(self.values))}
            return np.array([places[text] for text in self.values], dtype=np.int64), list(places)
        try:
            codes, distinct = self.values.factorize()
        except (TypeError, NotImplementedError):  # cells that are lists
            codes, distinct = self.values.map(_joined).factorize()
        return np.where(codes < 0, len(distinct), codes), [*map(cell_text, distinct.tolist()), ""]

    @cached_property
    def texts(self) -> list[str]:
        if isinstance(self.values, list):
            return self.values
        codes, distinct = self.coded
        return [distinct[code] for code in codes.tolist()]

    @cached_property
    def filled(self) -> list[str]:
        """The cells that say something."""
        return [text for text in self.texts if cells.folded(text)]

    @property
    def is_numeric(self) -> bool:
        """Whether the source itself holds the column as numbers."""
        return not isinstance(self.values, list) and self.values.dtype.kind in "biuf"

    def where(self, place: int) -> str:
        return f'{self.file}, row {self.rows[place]}, column "{self.label}"'

    def numbers(self, lenient: bool = False) -> NDArray[np.float64]:
        """Return the cells as numbers, with NaN for none. If `lenient`, other text is NaN too, and no error."""
        if self.is_numeric:
            reals = self.values.to_numpy(dtype=float, na_value=np.nan)
            if np.isinf(reals).any():
                raise InputError(f"{self.where(int(np.isinf(reals).argmax()))}: a number must be finite.")
            return reals
        codes, distinct = self.coded
        texts = [{"true": "1", "false": "0"}.get(text, text) for text in map(cells.summed, distinct)]
        texts = ["" if text in cells.OUT or (lenient and not spreadsheets.is_number(text)) else text for text in texts]
        read = spreadsheets.read_numbers(texts, lambda code: self.where(int((codes == code).argmax())), self.decimal)
        return np.array(read, dtype=float)[codes]


@dataclass(frozen=True)
class Source:
    """Columns of one length. `rows` numbers them as a spreadsheet does, and `aside` has rows that are no plays."""

    name: str
    columns: Sequence[Column]
    rows: Sequence[int]
    aside: dict[str, list[int]] = field(default_factory=dict)
    notes: Sequence[str] = ()


def frame_source(frame: Any, name: str, first_row: int = 1) -> Source:
    """Return the columns of a DataFrame, and of its index if that has a name."""
    if any(level is not None and level not in frame.columns for level in frame.index.names):
        frame = frame.reset_index()
    rows = range(first_row, first_row + len(frame))
    labels = ["" if str(label).startswith("Unnamed: ") else cell_text(label) for label in frame.columns]
    return Source(name, [Column(label, at, frame.iloc[:, at], name, rows) for at, label in enumerate(labels)], rows)


def file_source(path: Path, sheet: str | None = None) -> Source:
    """Return the columns of a file, whose kind is told from its bytes."""
    start = spreadsheets.read_bytes(path, START)
    if start.startswith(b"PAR1"):
        return _parquet(path)
    if len(start) == START and not start.startswith(spreadsheets.WORKBOOKS) and (quick := _quickly(path, start)):
        return quick
    grids = spreadsheets.read_grids(path)
    grid = _sheet(grids, sheet)
    others = ", ".join(f'"{other.sheet}"' for other in grids if other is not grid)
    notes = [f'Only the sheet "{grid.sheet}" was read, and not {others}. To read another, use --sheet.'] * bool(others)
    return _grid_source(grid, notes)


def _sheet(grids: Sequence[Grid], wanted: str | None) -> Grid:
    if wanted is None:
        return max(grids, key=lambda grid: (min(max(map(headers.merit, grid.rows[:50])), 2), len(grid.rows)))
    if found := [grid for grid in grids if cells.folded(grid.sheet) == cells.folded(wanted)]:
        return found[0]
    names = ", ".join(f'"{grid.sheet}"' for grid in grids if grid.sheet)
    raise InputError(f'{grids[0].file} has no sheet "{wanted}". ' + (f"It has {names}." if names else "It is text."))


def _grid_source(grid: Grid, notes: Sequence[str]) -> Source:
    place = grid.header_place(headers.merit)
    # A row of data can look like a header too ("Player 1", "won"), but only the header above it is one.
    place = next((at for at in range(place) if _is_header(grid.rows[at], grid.rows[place])), place)
    if _has_two_levels(grid, place):
        place += 1
    header = _under_seats(grid.rows[place - 1], grid.rows[place]) if _has_two_levels(grid, place - 1) else None
    aside = {"above the header": list(grid.numbers[: place - bool(header)])}
    body, repeated = grid.below(place), tuple(map(cells.folded, grid.rows[place]))
    kept = []
    for number, row in zip(body.numbers, body.rows, strict=True):
        first = next(filter(None, row)).casefold().rstrip(":")
        if first in cells.SUMMARIES:
            aside.setdefault("a total or an average", []).append(number)
        elif cells.folded(row[0]) == repeated[0] and tuple(map(cells.folded, row)) == repeated:
            aside.setdefault("the header again", []).append(number)
        else:
            kept.append((number, row))
    rows = [number for number, _ in kept]
    columns = [
        Column(name, at, [row[at] for _, row in kept], grid.file, rows, grid.decimal)
        for at, name in enumerate(header or grid.rows[place])
    ]
    return Source(grid.file, columns, rows, aside, notes)


def _is_header(row: Sequence[str], rival: Sequence[str]) -> bool:
    return headers.merit(row) >= 2 and sum(map(bool, row)) >= sum(map(bool, rival))


def _has_two_levels(grid: Grid, place: int) -> bool:
    """Say whether a row names seats, each over several columns of the next row."""
    if not 0 <= place < len(grid.rows) - 1:
        return False
    seats = [one for one in map(headers.meaning, grid.rows[place]) if one and one.seat is not None]
    below = [one for one in map(headers.meaning, grid.rows[place + 1]) if one and one.seat is None]
    return len(seats) > 1 and len(below) - len(set(below)) >= len(set(seats)) - 1 > 0 and "" in grid.rows[place]


def _under_seats(above: Sequence[str], below: Sequence[str]) -> list[str]:
    owner, joined = "", []
    for upper, lower in zip(above, below, strict=True):
        owner = upper or owner
        joined.append(f"{owner} {lower}" if lower and below.count(lower) > 1 else lower or upper)
    return joined


def _parquet(path: Path) -> Source:
    from pyarrow import ArrowException, parquet

    try:
        with path.open("rb") as file:
            return frame_source(parquet.read_table(file).to_pandas(), path.name)
    except (ArrowException, OSError) as error:
        raise InputError(f"{path.name} cannot be read as Parquet: {str(error).splitlines()[0]}") from None


def _quickly(path: Path, start: bytes) -> Source | None:
    """Return a simulator's rows by Arrow's reader, or None if the file is anything less regular."""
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


def _joined(value: object) -> str:
    return " & ".join(map(cell_text, value)) if isinstance(value, list | np.ndarray) else cell_text(value)
