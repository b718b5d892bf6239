"""Reads the file of a sheet: finds its header, and tells columns of numbers from notes."""

import hashlib
from collections.abc import Callable, Mapping
from enum import IntEnum
from pathlib import Path
from typing import Any, NamedTuple

from fairgame.authoring import values
from fairgame.authoring.parts import snake_case
from fairgame.errors import InputError, suggest
from fairgame.files.spreadsheets import Grid, Row, column_letter, is_number, read_bytes, read_grids, read_numbers

MOST_ROWS, REMEMBERED = 20_000, 16
FLAGS = {"yes": True, "y": True, "true": True, "no": False, "n": False, "false": False}
_read: dict[object, "Contents"] = {}


class Contents(NamedTuple):
    """Columns go by their headings in snake case. `notes` says of each other column why a game cannot read it."""

    file: str
    names: tuple[str, ...]
    columns: Mapping[str, tuple[Any, ...]]
    notes: Mapping[str, str]


def read_sheet(path: Path, key: str, kinds: Mapping[str, type]) -> Contents:
    """Return what a file holds now."""
    mark = path.name, hashlib.sha256(read_bytes(path)).digest(), key, tuple(kinds.items())
    if mark not in _read:
        if len(_read) >= REMEMBERED:
            _read.clear()
        _read[mark] = _contents(*_table(path, key), snake_case(key), kinds)
    return _read[mark]


def _table(path: Path, key: str) -> tuple[Row, Grid]:
    """Return the header and the rows under it, from the one sheet of a workbook that has the key column."""

    def has_key(row: Row) -> bool:
        return snake_case(key) in map(snake_case, row)

    tables = [(grid, grid.header_place(has_key)) for grid in read_grids(path)]
    keyed = [(grid, place) for grid, place in tables if has_key(grid.rows[place])]
    if not keyed:
        headings = [heading for grid, place in tables for heading in grid.rows[place] if heading]
        raise InputError(f'{path.name} has no column "{key}" to name its rows by (key=).{suggest(key, headings)}')
    if len(keyed) > 1:
        named = [one for one in keyed if snake_case(one[0].sheet) == snake_case(path.stem)]
        if not named:
            tabs = ", ".join(f'"{grid.sheet}"' for grid, _ in keyed)
            raise InputError(f'{path.name} has a column "{key}" on the tabs {tabs}. Name the one to use "{path.stem}".')
        keyed = named
    grid, place = keyed[0]
    _refuse_extra_numbers(grid.below(place), grid.widths.get(grid.numbers[place], len(grid.rows[place])))
    return grid.rows[place], grid.below(place)


def _refuse_extra_numbers(grid: Grid, headings: int) -> None:
    """A number past the last heading means that a slip has moved the row's cells along. Text there is only a remark."""
    for number, row in zip(grid.numbers, grid.rows, strict=True):
        if len(row) > headings and is_number(row[headings]):
            raise InputError(
                f"{grid.file}, row {number}: it has {grid.widths[number]} cells, and there are {headings} headings."
                " Take out the extra cell, or add a heading. A cell with a comma in it needs quotes."
            )


def _contents(header: Row, grid: Grid, key: str, kinds: Mapping[str, type]) -> Contents:
    if not 0 < len(grid.rows) <= MOST_ROWS:
        raise InputError(f"{grid.file} has {len(grid.rows):,} rows under its header, and may have 1 to {MOST_ROWS:,}.")
    places: dict[str, int] = {}
    for place, heading in enumerate(header):
        if (name := snake_case(heading)) in places:
            letters = f"{column_letter(places[name])} and {column_letter(place)}"
            raise InputError(f'{grid.file}: columns {letters} are both headed "{heading}". Rename one.')
        places |= {name: place} if name else {}
    for name in kinds.keys() - places.keys():
        raise InputError(f'{grid.file} has no column "{name}", which kinds= names.{suggest(name, places)}')

    def where(name: str) -> Callable[[int], str]:
        return lambda row: f'{grid.file}, row {grid.numbers[row]}, column "{header[places[name]]}"'

    names, columns, notes = _names(grid, grid.column(places[key]), where(key)), {}, {}
    for name in sorted(places.keys() - {"names"}):
        cells = grid.column(places[name])
        if name == key and not all(map(is_number, cells)):
            notes[name] = f'{grid.file}: "{header[places[name]]}" is the column of names. Read it as .names.'
        elif kind := kinds.get(name) or _likely_kind(cells):
            columns[name] = _column(cells, kind, name in kinds, where(name), grid)
        else:
            notes[name] = _why_a_note(cells, where(name))
    return Contents(grid.file, names, columns, notes)


def _names(grid: Grid, cells: list[str], where: Callable[[int], str]) -> tuple[str, ...]:
    rows: dict[str, int] = {}
    for row, name in enumerate(cells):
        if not (key := snake_case(name)):
            raise InputError(f"{where(row)}: the cell is empty, and every row needs a name.")
        if key in rows:
            raise InputError(f'{where(row)}: "{name}" is the name of row {grid.numbers[rows[key]]} too. Rename one.')
        rows[key] = row
    return tuple(cells)


def _likely_kind(cells: list[str]) -> type | None:
    """A column is of numbers, or of yes and no, if at least half its cells are."""
    if 2 * sum(map(is_number, cells)) >= len(cells):
        return float
    return bool if 2 * sum(cell.lower() in FLAGS for cell in cells) >= len(cells) else None


def _column(cells: list[str], kind: type, declared: bool, where: Callable[[int], str], grid: Grid) -> tuple[Any, ...]:
    if "" in cells:
        formula = " If it is a formula, open the file in a spreadsheet and save it." * bool(grid.sheet)
        needed = "yes or no" if kind is bool else "a value" if issubclass(kind, IntEnum) else "a number, such as 0"
        raise InputError(f"{where(cells.index(''))}: the cell is empty, and needs {needed}.{formula}")
    given: list[Any] = [FLAGS.get(cell.lower(), cell) for cell in cells] if kind is bool else cells
    if kind in (int, float):
        numbers = read_numbers(cells, where, grid.decimal)
        # A float has too few digits for a large whole number.
        given = [
            int(cell) if cell.isascii() and cell.isdigit() else number
            for cell, number in zip(cells, numbers, strict=True)
        ]
        kind = (
            int if not declared and all(number % 1 == 0 and abs(number) <= values.LARGEST for number in given) else kind
        )
    return tuple(values.read(kind, value, f"{where(row)}: the cell") for row, value in enumerate(given))


def _why_a_note(cells: list[str], where: Callable[[int], str]) -> str:
    row = next(row for row, cell in enumerate(cells) if not is_number(cell))
    found = f'"{cells[row]}" is not a number' if cells[row] else "the cell is empty"
    return (
        f"{where(row)}: {found}, so a game cannot read this column. Fill it with numbers or with yes and no, or give"
        " it an IntEnum in kinds=."
    )
