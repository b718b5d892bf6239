"""`Sheet` and `sheet`: a rule whose value is a spreadsheet, with a named row for each card or piece."""

import hashlib
import numbers
import re
import sys
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from enum import IntEnum
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from fairgame.authoring import values
from fairgame.authoring.columns import Column
from fairgame.authoring.label_keys import LabelIndex, label_keys, snake_case
from fairgame.authoring.rules import Rule, Rules, rule_values
from fairgame.authoring.sheet_reader import SheetContents, SheetOptions, read_sheet
from fairgame.concurrency import cached_property
from fairgame.errors import InputError, RuleFileError, suggest
from fairgame.files.atomic import expand_path


class DefaultKey(str):
    """The type of the default of `key=`, which tells it from the same text when a rule file gives that."""

    __slots__ = ()


DEFAULT_KEY = DefaultKey("name")


class MissingColumnError(RuleFileError, AttributeError):
    """A column that the sheet lacks, or that holds text which a game cannot read."""


class CellDifference(NamedTuple):
    """A cell that differs between two sheets. If `column` is empty, the whole row is in only one of them."""

    row: str
    column: str
    before: Any
    after: Any


class Sheet:
    """`sheet.cost[i]` is row `i` of a column, `sheet.names` has the rows' names, and `len(sheet)` counts them.

    `sheet.row(name)` is a row's number, and `sheet.costs[i][k]` is its `k`th cost column. A column of either name wins.
    Every other attribute starts with an underscore, so that a column may have any name.
    """

    def __init__(self, contents: SheetContents, edits: Mapping[tuple[int, str], Any] | None = None) -> None:
        columns = {name: list(cells) for name, cells in contents.columns.items()}
        for (row, name), value in (edits or {}).items():
            columns[name][row] = value
        for name, cells in columns.items():
            if any(isinstance(cell, float) for cell in cells):
                cells[:] = map(float, cells)
            vars(self)[name] = Column(cells)
        vars(self).update(names=contents.names, _contents=contents, _edits=dict(edits or {}))

    def __len__(self) -> int:
        return len(self._contents.names)

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        contents = self._contents
        if name in contents.notes:
            raise MissingColumnError(contents.notes[name])
        if name == "row":
            return self._row
        if name == "costs" and contents.cost_columns:
            return self._costs
        if name == "costs":
            raise MissingColumnError(f'{contents.file} has no costs. Name their columns, as in cost=("wood", "clay").')
        raise MissingColumnError(
            f'{contents.file} has no column "{name}".{suggest(name, ["names", *contents.columns])}'
        )

    def __setattr__(self, name: str, value: object) -> None:
        raise RuleFileError(
            "A sheet is read-only. To change a value in a game, copy its column to a field of the state."
        )

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Sheet) and self._digest == other._digest

    def __hash__(self) -> int:
        return hash(self._digest)

    def __repr__(self) -> str:
        """The file's name, and any cells that were overridden."""
        edits = ", ".join(f"{cell}={values.to_text(value)}" for cell, value in self._edits_by_key().items())
        return f"{self._contents.file} with {edits}" if edits else self._contents.file

    def __reduce__(self) -> tuple[Any, ...]:
        return Sheet, (self._contents, self._edits)

    def _row(self, name: str) -> int:
        if (row := self._rows.find(str(name))) is None:
            raise RuleFileError(
                f'{self._contents.file} has no row "{name}".{suggest(snake_case(str(name)), self._rows.keys)}'
            )
        return row

    @cached_property
    def _costs(self) -> np.ndarray:
        costs = np.array([tuple(vars(self)[name]) for name in self._contents.cost_columns]).T.copy()
        costs.flags.writeable = False
        return costs

    def _to_json(self) -> dict[str, Any]:
        edited = {cell: values.to_json(value) for cell, value in self._edits_by_key().items()}
        return {"file": self._contents.file, "rows": len(self), "digest": self._digest[:16], "set": edited}

    def _edits_by_key(self) -> dict[str, Any]:
        """Return the overridden cells by keys like `[imp].cost`."""
        return {f"[{self._rows.keys[row]}].{name}": value for (row, name), value in self._edits.items()}

    @cached_property
    def _rows(self) -> LabelIndex:
        return LabelIndex(self.names)

    @cached_property
    def _digest(self) -> str:
        return hashlib.sha256(repr((self.names, list(columns_of(self).items()))).encode()).hexdigest()


def columns_of(sheet: Sheet) -> dict[str, Column]:
    """Return the columns that a game can read, in the order of their names."""
    return {name: vars(sheet)[name] for name in sheet._contents.columns}


def cost_columns(sheet: Sheet) -> tuple[str, ...]:
    """Return the keys of the columns that say what a card costs."""
    return sheet._contents.cost_columns


def contents_of(sheet: Sheet) -> SheetContents:
    """Return a sheet as its file has it, without any cells that were set."""
    return sheet._contents


def edited_cells(sheet: Sheet) -> dict[tuple[int, str], Any]:
    """Return the cells that were set, by row and column."""
    return dict(sheet._edits)


def sheets_of(rules: Rules) -> dict[str, Sheet]:
    """Return each rule that is a sheet, by name."""
    return {name: value for name, value in rule_values(rules).items() if isinstance(value, Sheet)}


def row_spellings(sheet: Sheet) -> list[str]:
    """Return the likely ways to write each row's name: all the rows in one way, then all in the next."""
    return _spellings(sheet.names)


@lru_cache(maxsize=16)
def _spellings(names: tuple[str, ...]) -> list[str]:
    index = LabelIndex(names)
    ways = index.keys, [name.lower() for name in names], [name.title() for name in names], names
    return [
        text if text == name or index.find(text) == row else name
        for way in dict.fromkeys(map(tuple, ways))
        for row, (text, name) in enumerate(zip(way, names, strict=True))
    ]


def float_column_warnings(sheet: Sheet) -> Iterator[str]:
    """Yield a warning for each column that is of floats only because of a third or fewer of its cells."""
    for name, cells in columns_of(sheet).items():
        rows = [row for row, cell in enumerate(cells) if isinstance(cell, float) and cell % 1]
        if rows and 3 * len(rows) <= len(cells):
            yield (
                f'In {sheet._contents.file}, every cell of "{name}" is a float, because "{sheet.names[rows[0]]}" has'
                f" {cells[rows[0]]:g}."
            )


def row_index(sheet: Sheet) -> LabelIndex:
    """Return the keys of a sheet's rows, with the means to find one by its name."""
    return sheet._rows


def normalize_rule_key(rules: Rules, key: str) -> str:
    """Return the canonical form of a rule's key: `cards[Fire Drake].Cost` is `cards[fire_drake].cost`."""
    match = re.fullmatch(r"(\w+)\s*\[(.+)\]\s*\.(.+)", key.strip(), re.DOTALL)
    if match and isinstance(current := vars(rules).get(match[1]), Sheet):
        return f"{match[1]}[{current._rows.key_of(match[2])}].{_column_key(current, match[3])}"
    return key.strip()


def _column_key(sheet: Sheet, typed: str) -> str:
    return LabelIndex(sheet._contents.headings).key_of(typed)


def rows_of(sheet: Sheet) -> dict[str, dict[str, Any]]:
    """Return each row's cells in JSON form, by the row's key."""
    columns = columns_of(sheet).items()
    return {
        key: {column: values.to_json(cells[row]) for column, cells in columns}
        for row, key in enumerate(sheet._rows.keys)
    }


def portable_sheet(sheet: Sheet) -> Sheet:
    """Return a copy that can be pickled without the rule file. Enum members become names, which the rule reads back."""
    columns = {name: tuple(map(values.to_json, cells)) for name, cells in columns_of(sheet).items()}
    return Sheet(sheet._contents._replace(columns=columns, source=None))


def sheet_origin(sheet: Sheet) -> tuple[str, dict[str, Any]]:
    """Return the name of a sheet's file, and its overridden cells by keys like `[imp].cost`."""
    return sheet._contents.file, sheet._edits_by_key()


def cell_differences(before: Sheet, after: Sheet) -> Iterator[CellDifference]:
    """Yield the cells that differ. Rows are matched by name, so their order does not count."""
    old_keys, new_keys = before._rows.keys, after._rows.keys
    if old_keys + new_keys != tuple(map(snake_case, before.names + after.names)):
        # `Imp+` has one key when it is alone, and another beside `Imp`.
        shared = label_keys(before.names + after.names)
        old_keys, new_keys = shared[: len(before)], shared[len(before) :]
    old_rows, new_rows = ({key: row for row, key in enumerate(keys)} for keys in (old_keys, new_keys))
    old_columns, new_columns = columns_of(before), columns_of(after)
    for key in old_rows | new_rows:
        if key not in new_rows:
            yield CellDifference(before.names[old_rows[key]], column="", before="there", after=None)
        elif key not in old_rows:
            yield CellDifference(after.names[new_rows[key]], column="", before=None, after="there")
        else:
            for column in old_columns | new_columns:
                old = old_columns[column][old_rows[key]] if column in old_columns else None
                new = new_columns[column][new_rows[key]] if column in new_columns else None
                if values.to_json(old) != values.to_json(new):  # two rule files may number an enum differently
                    yield CellDifference(after.names[new_rows[key]], column, before=old, after=new)


@dataclass(frozen=True)
class SheetRule(Rule):
    """The declaration of a sheet. Its file is read again for each set of rules, so an edit is never missed."""

    file: str = ""
    folder: Path = Path()
    options: SheetOptions = SheetOptions(DEFAULT_KEY, needs_key=False)  # noqa: RUF009  # it is immutable

    def bind(self, name: str, _annotation: object) -> Rule:
        return replace(self, name=name, kind=Sheet, default=self.initial_value())

    def initial_value(self) -> Sheet:
        return Sheet(read_sheet(self.folder / self.file, self.options))

    def read(self, value: object) -> Sheet:
        """Return the sheet given, or read the file named: from the working folder, or else beside the rule file."""
        if isinstance(value, Sheet):
            return self._with_enums(value)
        path = expand_path(str(value).strip().replace("\\", "/"))
        if not path.suffix or path.suffix[1:].isdigit():
            cell = f"{self.name}[{self.default._rows.keys[0]}].{next(iter(columns_of(self.default)), 'cost')}"
            raise InputError(f'The rule "{self.name}" is a sheet. Give it a file, or set one cell, like {cell}.')
        if not path.exists() and (self.folder / path).exists():
            path = self.folder / path
        # Where the game's own file has names, the game may rely on them.
        return Sheet(read_sheet(path, self.options._replace(needs_key=not self.default._contents.is_numbered)))

    def _kinds(self, current: Sheet) -> dict[str, type]:
        return {_column_key(current, column): kind for column, kind in self.options.kinds}

    def _with_enums(self, current: Sheet) -> Sheet:
        """Return a sheet whose enum columns hold members of this rule's own enums."""
        columns = dict(current._contents.columns)
        for name, kind in self._kinds(current).items():
            if name in columns and not isinstance(columns[name][0], kind) and issubclass(kind, IntEnum):
                columns[name] = tuple(values.read(kind, cell, f'The column "{name}"') for cell in columns[name])
        unchanged = all(cells is current._contents.columns[name] for name, cells in columns.items())
        return current if unchanged else Sheet(current._contents._replace(columns=columns), current._edits)

    def get_item(self, current: Sheet, subscript: str) -> Any:
        row, column = self._parse_cell(current, subscript)
        return columns_of(current)[column][row]

    def with_item(self, current: Sheet, subscript: str, value: object) -> Sheet:
        row, column = self._parse_cell(current, subscript)
        what = f"The cell {self.name}[{subscript}"
        kind = type(current._contents.columns[column][row])
        if kind is int and self._kinds(current).get(column) is not int and values.read_number(value, what) % 1:
            kind = float
        return Sheet(current._contents, current._edits | {(row, column): values.read(kind, value, what)})

    def _parse_cell(self, current: Sheet, subscript: str) -> tuple[int, str]:
        """Return the row's index and the column's name, from a subscript like `imp].cost`."""
        if not (match := re.fullmatch(r"(.+)\]\s*\.(.+)", subscript, re.DOTALL)):
            raise InputError(f"Name a cell by its row and its column, like {self.name}[ROW].COLUMN.")
        row, column = current._rows.find(match[1]), _column_key(current, match[2])
        if row is None:
            hint = suggest(snake_case(match[1]), current._rows.keys)
            raise InputError(f'{current._contents.file} has no row "{match[1]}".{hint}')
        if column not in columns_of(current):
            hint = suggest(column, columns_of(current))
            raise InputError(
                current._contents.notes.get(column, f'{current._contents.file} has no column "{match[2]}".{hint}')
            )
        return row, column


def sheet(
    file: str | Path,
    doc: str = "",
    *,
    key: str | None = DEFAULT_KEY,
    kinds: Mapping[str, type] | None = None,
    assumed: str | None = None,
    empty: float | str | Mapping[str, float | str] | None = None,
    tab: str | None = None,
    cost: str | Sequence[str] | None = None,
) -> Any:
    """Declare a rule that is a CSV or xlsx file beside the rule file.

    `key` is the column of the rows' names, or None to number them from 0. `kinds` gives a column an IntEnum, or holds
    it to int, float or bool. `empty` is what an empty cell means, everywhere or by column. `tab` is a workbook's tab.
    `cost` names the columns that say what a card costs, by default one named "cost".
    """
    for column, kind in (kinds or {}).items():
        if not (isinstance(kind, type) and (kind in (int, float, bool) or issubclass(kind, IntEnum))):
            raise RuleFileError(f'The kind of the column "{column}" must be an IntEnum, int, float or bool.')
    caller = sys._getframe(1).f_globals.get("__file__")
    folder = Path(caller).resolve().parent if caller else Path.cwd()
    by_column = empty if isinstance(empty, Mapping) else {}
    for option, given in (("key", key), ("tab", tab)):
        if not isinstance(given, str | None):
            raise RuleFileError(f"{option}= of a sheet takes a name in quotes, not {given!r}.")
    for meaning in by_column.values() if isinstance(empty, Mapping) else [empty]:
        if not isinstance(meaning, numbers.Real | str | None):
            raise RuleFileError(f'empty= takes a value, or one for each column like {{"copies": 1}}, not {meaning!r}.')
    costs = (cost,) if isinstance(cost, str) else cost
    if costs is not None and not (isinstance(costs, tuple | list) and all(isinstance(one, str) for one in costs)):
        raise RuleFileError(f'cost= takes a column or several, like ("wood", "clay"), not {cost!r}.')
    options = SheetOptions(
        key=key,
        needs_key=key is not DEFAULT_KEY,
        kinds=tuple((str(column), kind) for column, kind in (kinds or {}).items()),
        empty=None if isinstance(empty, Mapping) else empty,
        empty_by_column=tuple((str(column), value) for column, value in by_column.items()),
        tab=tab,
        cost=None if costs is None else tuple(costs),
    )
    return SheetRule(default=None, doc=doc, assumed=assumed, file=str(file), folder=folder, options=options)
