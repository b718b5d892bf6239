"""Reads the file of a sheet: finds its tab, its header and its column of names, and parses the other columns."""

import hashlib
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from fairgame.authoring.label_keys import LabelIndex, snake_case
from fairgame.authoring.sheet_cells import Locate, empty_cell_reason, infer_kind, is_figure, parse_cells
from fairgame.authoring.sheet_rows import card_rows, numbered_names
from fairgame.errors import InputError, suggest
from fairgame.files.spreadsheets import Grid, Row, column_letter, is_number, read_bytes, read_grids
from fairgame.files.xlsx_cells import UNCALCULATED, with_unreported_cells

MAX_ROWS = 20_000
CACHE_SIZE = 16  # parsed files
NAME_WORDS = {"name", "names", "title", "card"}  # a column of texts with one of these in its heading has names
_cache: dict[object, "SheetContents"] = {}


class SheetOptions(NamedTuple):
    """How to read a sheet's file. `kinds` and `empty_by_column` pair a column, as it was typed, with its setting."""

    key: str | None
    needs_key: bool  # or else a file with no names at all has its rows numbered
    kinds: tuple[tuple[str, type], ...] = ()
    empty: object = None
    empty_by_column: tuple[tuple[str, object], ...] = ()
    tab: str | None = None
    cost: tuple[str, ...] | None = None  # None for a column named so, if there is one


class SheetSource(NamedTuple):
    """Where a sheet's cells lie in its file, for a copy with some of them changed."""

    data: bytes
    tab: str
    delimiter: str
    row_numbers: tuple[int, ...]  # from 1
    texts: tuple[Row, ...]  # of each row's cells


class SheetContents(NamedTuple):
    """A parsed file. `columns` has the key of each heading, and `notes` says why any other is unreadable."""

    file: str
    names: tuple[str, ...]
    columns: Mapping[str, tuple[Any, ...]]
    notes: Mapping[str, str]
    headings: tuple[str, ...] = ()
    is_numbered: bool = False  # whether the names are the rows' numbers
    cost_columns: tuple[str, ...] = ()
    source: SheetSource | None = None


def read_sheet(path: Path, options: SheetOptions) -> SheetContents:
    """Return the current contents of a file."""
    data = read_bytes(path)
    cache_key = path.name, hashlib.sha256(data).digest(), options, repr(options)  # 0 and False are equal
    if cache_key not in _cache:
        if len(_cache) >= CACHE_SIZE:
            _cache.clear()
        header, body = _find_table(path, options)
        key = _key_column(header, options)
        body = card_rows(header, with_unreported_cells(body, data, unmerged=key), key)
        contents = _parse_table(header, body, key, options)
        source = SheetSource(data, body.sheet, body.delimiter, tuple(body.row_numbers), tuple(body.rows))
        _cache[cache_key] = contents._replace(cost_columns=_cost_columns(contents, options.cost), source=source)
    return _cache[cache_key]


def number_column(contents: SheetContents, typed: str, option: str) -> str:
    """Return the key of the column of numbers that an option names, or raise `InputError`."""
    headings = LabelIndex(contents.headings)
    if headings.find(typed) is None:
        hint = suggest(snake_case(typed), contents.columns)
        raise InputError(f'{contents.file} has no column "{typed}", which {option} names.{hint}')
    if (key := headings.key_of(typed)) not in contents.columns:
        raise InputError(contents.notes.get(key, f'{option} cannot be the column "{typed}".'))
    if type(contents.columns[key][0]) not in (int, float):
        raise InputError(f'{contents.file}: the column "{typed}", which {option} names, must hold numbers.')
    return key


def _cost_columns(contents: SheetContents, declared: tuple[str, ...] | None) -> tuple[str, ...]:
    if declared is None:
        return ("cost",) if type(contents.columns.get("cost", ("",))[0]) in (int, float) else ()
    return tuple(dict.fromkeys(number_column(contents, column, "cost=") for column in declared))


def _key_column(header: Row, options: SheetOptions) -> int | None:
    return None if options.key is None else LabelIndex(header).find(options.key)


def _find_table(path: Path, options: SheetOptions) -> tuple[Row, Grid]:
    """Return the header and the rows under it."""

    def has_key(row: Row) -> bool:
        return _key_column(row, options) is not None

    grids = _named_tab(read_grids(path), options.tab)
    keyed = [grid for grid in grids if has_key(grid.rows[grid.header_index(has_key)])]
    if not keyed and options.key is not None and options.needs_key:
        headings = [heading for grid in grids for heading in grid.rows[grid.header_index()] if heading]
        hint = suggest(options.key, headings)
        raise InputError(f'{path.name} has no column "{options.key}" to name its rows by (key=).{hint}')
    grid = _only_tab(path, keyed or grids)
    usual_width = sorted(map(_filled_cells, grid.rows))[len(grid.rows) // 2]
    index = grid.header_index(has_key if keyed else lambda row: min(_filled_cells(row), usual_width))
    header = grid.rows[index]
    if not keyed and all(map(is_figure, filter(None, header))):
        raise InputError(f"{path.name} starts with a row of numbers. Add a row of headings above it.")
    _check_no_shifted_rows(grid.below(index), headings=grid.widths.get(grid.row_numbers[index], len(header)))
    return header, grid.below(index)


def _filled_cells(row: Row) -> int:
    return sum(map(bool, row))


def _named_tab(grids: list[Grid], tab: str | None) -> list[Grid]:
    """Return the tab that `tab=` names, or else all. A text file has no tabs, and may stand in for any."""
    if tab is None or not grids[0].sheet:
        return grids
    tabs = [grid.sheet for grid in grids]
    index = tabs.index(tab) if tab in tabs else LabelIndex(tabs).find(tab)
    if index is None:
        raise InputError(f'{grids[0].file} has no tab "{tab}" with anything on it (tab=).{suggest(tab, tabs)}')
    return [grids[index]]


def _only_tab(path: Path, grids: list[Grid]) -> Grid:
    """Return the only tab, or else the one that is named like the file, or else the only one that is not hidden."""
    named = [grid for grid in grids if snake_case(grid.sheet) == snake_case(path.stem)]
    choices = named or [grid for grid in grids if not grid.hidden] or grids
    if len(choices) > 1:
        tabs = ", ".join(f'"{grid.sheet}"' for grid in choices)
        raise InputError(
            f'{path.name} has tables on the tabs {tabs}. Give fg.sheet one, as in tab="{choices[0].sheet}".'
        )
    return choices[0]


def _check_no_shifted_rows(grid: Grid, headings: int) -> None:
    """Raise for a number just past the last heading, which means that cells have shifted. Text there is a remark."""
    for number, row in zip(grid.row_numbers, grid.rows, strict=True):
        if len(row) > headings and is_number(row[headings]):
            raise InputError(
                f"{grid.file}, row {number}: it has {grid.widths[number]} cells, and there are {headings} headings."
                " Take out the extra cell, or add a heading. A cell with a comma in it needs quotes."
            )


def _parse_table(header: Row, grid: Grid, key: int | None, options: SheetOptions) -> SheetContents:
    """Return the contents of the rows under a header. A fault in a column waits in `notes` until a game reads it."""
    if not 0 < len(grid.rows) <= MAX_ROWS:
        raise InputError(f"{grid.file} has {len(grid.rows):,} rows under its header, and may have 1 to {MAX_ROWS:,}.")
    headings = LabelIndex(header)
    kinds = _by_column(options.kinds, "kinds", headings, grid.file)
    empties = _by_column(options.empty_by_column, "empty", headings, grid.file)
    if key is None and options.key is not None:
        _check_no_names(header, grid, declared=[name in kinds for name in headings.keys])
    columns = {}
    notes = {}
    for name in sorted(set(headings.keys) - {"", "names"}):
        first, *repeats = [index for index, other in enumerate(headings.keys) if other == name]
        cells, locate = grid.column(first), _locator(grid, header[first])
        empty = empties.get(name, options.empty)
        if repeats:
            letters = f"{column_letter(first)} and {column_letter(repeats[0])}"
            notes[name] = f'{grid.file}: columns {letters} are both headed "{header[repeats[0]]}". Rename one.'
            if key in repeats:
                raise InputError(notes[name])
        elif first == key and not all(map(is_number, cells)):
            notes[name] = f'{grid.file}: "{header[first]}" is the column of names. Read it as .names.'
        elif kind := kinds.get(name) or infer_kind(cells, empty):
            _check_calculated(cells, locate)
            decimal = None if first in grid.text_columns else grid.decimal  # a text like 1.200 may be from any locale
            try:
                parsed = parse_cells(cells, kind, name in kinds, empty, locate, decimal)
            except InputError as error:
                if name in kinds:
                    raise
                notes[name] = f"{error} Until then a game cannot read this column."
                continue
            if None in parsed:
                notes[name] = empty_cell_reason(locate(parsed.index(None)), name, kind)
            else:
                columns[name] = parsed
        else:
            notes[name] = _text_reason(cells, locate)
    if key is None:
        names = tuple(map(str, range(len(grid.rows))))
    else:
        names = _row_names(grid.column(key), _locator(grid, header[key]))
    return SheetContents(grid.file, names, columns, notes, headings=header, is_numbered=key is None)


def _locator(grid: Grid, heading: str) -> Locate:
    return lambda row: f'{grid.file}, row {grid.row_numbers[row]}, column "{heading}"'


def _by_column(settings: Sequence[tuple[str, Any]], option: str, headings: LabelIndex, file: str) -> dict[str, Any]:
    """Return an option's settings by the keys of their columns."""
    for column, _ in settings:
        if headings.find(column) is None:
            hint = suggest(snake_case(column), filter(None, headings.keys))
            raise InputError(f'{file} has no column "{column}", which {option}= names.{hint}')
    return {headings.key_of(column): setting for column, setting in settings}


def _check_no_names(header: Row, grid: Grid, declared: Sequence[bool]) -> None:
    """Raise if a column seems to have names: its heading says so, or it comes first and its texts all differ."""
    for place, index in enumerate(index for index, heading in enumerate(header) if heading):
        cells = grid.column(index)
        if declared[index] or infer_kind(cells, None):
            continue
        is_distinct = len(set(cells) - {""}) == len(cells)
        words = snake_case(header[index]).split("_")
        if words[-1] in NAME_WORDS or (place == 0 and is_distinct):
            raise InputError(
                f'{grid.file} has no column "name" to name its rows by. Give fg.sheet key="{header[index]}", or'
                " key=None to have them numbered."
            )


def _check_calculated(cells: list[str], locate: Locate) -> None:
    if UNCALCULATED in cells:
        raise InputError(_text_reason(cells, locate))


def _row_names(cells: list[str], locate: Locate) -> tuple[str, ...]:
    _check_calculated(cells, locate)
    for row, name in enumerate(cells):
        if not snake_case(name):
            raise InputError(
                f"{locate(row)}: the cell is empty, and every row needs a name. With key=None, rows are numbered."
            )
    return numbered_names(cells)


def _text_reason(cells: list[str], locate: Locate) -> str:
    if UNCALCULATED in cells:
        where = locate(cells.index(UNCALCULATED))
        return f"{where}: the formula has no saved value. Open the file in a spreadsheet and save it."
    row = next(row for row, cell in enumerate(cells) if cell and not is_figure(cell))
    return (
        f'{locate(row)}: "{cells[row]}" is not a number, so a game cannot read this column. Fill it with numbers or'
        " with yes and no, or give it an IntEnum in kinds=."
    )
