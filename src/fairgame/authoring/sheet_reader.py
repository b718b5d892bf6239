"""Reads the file of a sheet: finds its header, and parses each column as numbers, flags or enum members."""

import hashlib
from collections.abc import Callable, Mapping
from enum import IntEnum
from pathlib import Path
from typing import Any, NamedTuple

from fairgame.authoring import values
from fairgame.authoring.label_keys import snake_case
from fairgame.errors import InputError, suggest
from fairgame.files.spreadsheets import Grid, Row, column_letter, is_number, read_bytes, read_grids, read_numbers

MAX_ROWS = 20_000
CACHE_SIZE = 16  # parsed files
BOOL_WORDS = {"yes": True, "y": True, "true": True, "no": False, "n": False, "false": False}
_cache: dict[object, "SheetContents"] = {}


class SheetContents(NamedTuple):
    """A parsed file. `columns` is keyed by heading in snake case, and `notes` says why any other is unreadable."""

    file: str
    names: tuple[str, ...]
    columns: Mapping[str, tuple[Any, ...]]
    notes: Mapping[str, str]


def read_sheet(path: Path, key: str, kinds: Mapping[str, type]) -> SheetContents:
    """Return the current contents of a file. `key` is the column of names, and `kinds` has any declared types."""
    cache_key = path.name, hashlib.sha256(read_bytes(path)).digest(), key, tuple(kinds.items())
    if cache_key not in _cache:
        if len(_cache) >= CACHE_SIZE:
            _cache.clear()
        header, body = _find_table(path, key)
        _cache[cache_key] = _parse_table(header, body, snake_case(key), kinds)
    return _cache[cache_key]


def _find_table(path: Path, key: str) -> tuple[Row, Grid]:
    """Return the header and the rows under it, from the one sheet of a workbook that has the key column."""

    def has_key(row: Row) -> bool:
        return snake_case(key) in map(snake_case, row)

    tables = [(grid, grid.header_index(has_key)) for grid in read_grids(path)]
    keyed = [(grid, index) for grid, index in tables if has_key(grid.rows[index])]
    if not keyed:
        headings = [heading for grid, index in tables for heading in grid.rows[index] if heading]
        raise InputError(f'{path.name} has no column "{key}" to name its rows by (key=).{suggest(key, headings)}')
    if len(keyed) > 1:
        named = [(grid, index) for grid, index in keyed if snake_case(grid.sheet) == snake_case(path.stem)]
        if not named:
            tabs = ", ".join(f'"{grid.sheet}"' for grid, _ in keyed)
            raise InputError(f'{path.name} has a column "{key}" on the tabs {tabs}. Name the one to use "{path.stem}".')
        keyed = named
    grid, index = keyed[0]
    _check_no_shifted_rows(grid.below(index), headings=grid.widths.get(grid.row_numbers[index], len(grid.rows[index])))
    return grid.rows[index], grid.below(index)


def _check_no_shifted_rows(grid: Grid, headings: int) -> None:
    """Raise for a number just past the last heading, which means that cells have shifted. Text there is a remark."""
    for number, row in zip(grid.row_numbers, grid.rows, strict=True):
        if len(row) > headings and is_number(row[headings]):
            raise InputError(
                f"{grid.file}, row {number}: it has {grid.widths[number]} cells, and there are {headings} headings."
                " Take out the extra cell, or add a heading. A cell with a comma in it needs quotes."
            )


def _parse_table(header: Row, grid: Grid, key: str, kinds: Mapping[str, type]) -> SheetContents:
    """Return the contents of the rows under a header. `key` is in snake case."""
    if not 0 < len(grid.rows) <= MAX_ROWS:
        raise InputError(f"{grid.file} has {len(grid.rows):,} rows under its header, and may have 1 to {MAX_ROWS:,}.")
    column_index: dict[str, int] = {}
    for index, heading in enumerate(header):
        if (name := snake_case(heading)) in column_index:
            letters = f"{column_letter(column_index[name])} and {column_letter(index)}"
            raise InputError(f'{grid.file}: columns {letters} are both headed "{heading}". Rename one.')
        if name:
            column_index[name] = index
    if unknown := sorted(kinds.keys() - column_index.keys()):
        name = unknown[0]
        raise InputError(f'{grid.file} has no column "{name}", which kinds= names.{suggest(name, column_index)}')

    def locate(name: str) -> Callable[[int], str]:
        """Return a function that names a row's cell in this column, for an error."""
        return lambda row: f'{grid.file}, row {grid.row_numbers[row]}, column "{header[column_index[name]]}"'

    names = _row_names(grid, grid.column(column_index[key]), locate(key))
    columns = {}
    notes = {}
    for name in sorted(column_index.keys() - {"names"}):
        cells = grid.column(column_index[name])
        if name == key and not all(map(is_number, cells)):
            notes[name] = f'{grid.file}: "{header[column_index[name]]}" is the column of names. Read it as .names.'
        elif kind := kinds.get(name) or _infer_kind(cells):
            columns[name] = _parse_column(cells, kind, name in kinds, locate(name), grid)
        else:
            notes[name] = _unreadable_reason(cells, locate(name))
    return SheetContents(file=grid.file, names=names, columns=columns, notes=notes)


def _row_names(grid: Grid, cells: list[str], locate: Callable[[int], str]) -> tuple[str, ...]:
    """Return the rows' names, or raise if one is empty or two are the same in snake case."""
    rows: dict[str, int] = {}
    for row, name in enumerate(cells):
        if not (key := snake_case(name)):
            raise InputError(f"{locate(row)}: the cell is empty, and every row needs a name.")
        if key in rows:
            raise InputError(
                f'{locate(row)}: "{name}" is the name of row {grid.row_numbers[rows[key]]} too. Rename one.'
            )
        rows[key] = row
    return tuple(cells)


def _infer_kind(cells: list[str]) -> type | None:
    """Return float or bool if at least half the cells are of that kind, and otherwise None."""
    if 2 * sum(map(is_number, cells)) >= len(cells):
        return float
    return bool if 2 * sum(cell.lower() in BOOL_WORDS for cell in cells) >= len(cells) else None


def _parse_column(
    cells: list[str], kind: type, declared: bool, locate: Callable[[int], str], grid: Grid
) -> tuple[Any, ...]:
    """Return a column's values. Unless its kind was `declared`, a column of whole numbers becomes ints."""
    if "" in cells:
        if kind is bool:
            needed = "yes or no"
        elif issubclass(kind, IntEnum):
            needed = "a value"
        else:
            needed = "a number, such as 0"
        hint = " If it is a formula, open the file in a spreadsheet and save it." if grid.sheet else ""
        raise InputError(f"{locate(cells.index(''))}: the cell is empty, and needs {needed}.{hint}")
    parsed: list[Any] = cells
    if kind is bool:
        parsed = [BOOL_WORDS.get(cell.lower(), cell) for cell in cells]
    elif kind in (int, float):
        numbers = read_numbers(cells, locate, grid.decimal)
        # Digits are read as an int, since a float would round a large one.
        parsed = [
            int(cell) if cell.isascii() and cell.isdigit() else number
            for cell, number in zip(cells, numbers, strict=True)
        ]
        if not declared and all(number % 1 == 0 and abs(number) <= values.MAX_INT64 for number in parsed):
            kind = int
    return tuple(values.read(kind, value, f"{locate(row)}: the cell") for row, value in enumerate(parsed))


def _unreadable_reason(cells: list[str], locate: Callable[[int], str]) -> str:
    row = next(row for row, cell in enumerate(cells) if not is_number(cell))
    found = f'"{cells[row]}" is not a number' if cells[row] else "the cell is empty"
    return (
        f"{locate(row)}: {found}, so a game cannot read this column. Fill it with numbers or with yes and no, or give"
        " it an IntEnum in kinds=."
    )
