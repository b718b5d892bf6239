"""A rule that is a spreadsheet: a named row for each card or piece, and a column for each of its numbers."""

import hashlib
import re
import sys
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from enum import IntEnum
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

from fairgame.authoring import values
from fairgame.authoring.parts import snake_case
from fairgame.authoring.rules import Rule
from fairgame.authoring.sheet_files import Contents, read_sheet
from fairgame.errors import InputError, RuleFileError, suggest
from fairgame.files.atomic import path_of


class Column(tuple[Any, ...]):
    """A column's values, by row."""

    __slots__ = ()

    def sum(self) -> Any:
        return sum(self)

    def min(self) -> Any:
        return min(self)

    def max(self) -> Any:
        return max(self)


class NoColumn(RuleFileError, AttributeError):
    """A column that a game cannot read."""


class Difference(NamedTuple):
    """A cell that two sheets do not share. With no column, a whole row is on one side only."""

    row: str
    column: str
    before: Any
    after: Any


class Sheet:
    """`sheet.cost[i]` is row `i` of a column, `sheet.names` has the rows' names, and `len(sheet)` counts them.

    Every other attribute starts with an underscore, so that a column may have any name.
    """

    def __init__(self, contents: Contents, edits: Mapping[tuple[int, str], Any] | None = None) -> None:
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
            raise NoColumn(contents.notes[name])
        raise NoColumn(f'{contents.file} has no column "{name}".{suggest(name, ["names", *contents.columns])}')

    def __setattr__(self, name: str, value: object) -> None:
        raise RuleFileError(
            "A sheet is read-only. To change a value in a game, copy its column to a field of the state."
        )

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Sheet) and self._digest == other._digest

    def __hash__(self) -> int:
        return hash(self._digest)

    def __repr__(self) -> str:
        """The file, and the cells that were set apart from it."""
        edits = ", ".join(f"{cell}={values.typed(value)}" for cell, value in self._edited().items())
        return self._contents.file + f" with {edits}" * bool(edits)

    def __reduce__(self) -> tuple[Any, ...]:
        return Sheet, (self._contents, self._edits)

    def _plain(self) -> dict[str, Any]:
        edited = {cell: values.plain(value) for cell, value in self._edited().items()}
        return {"file": self._contents.file, "rows": len(self), "digest": self._digest[:16], "set": edited}

    def _edited(self) -> dict[str, Any]:
        return {f"[{snake_case(self.names[row])}].{name}": value for (row, name), value in self._edits.items()}

    @cached_property
    def _digest(self) -> str:
        return hashlib.sha256(repr((self.names, list(columns_of(self).items()))).encode()).hexdigest()


def columns_of(sheet: Sheet) -> dict[str, Column]:
    """Return the columns that a game can read, in the order of their names."""
    return {name: vars(sheet)[name] for name in sheet._contents.columns}


def stray_fractions(sheet: Sheet) -> Iterator[str]:
    """Say of each column that a few cells turn into floats which cell does so first."""
    for name, cells in columns_of(sheet).items():
        rows = [row for row, cell in enumerate(cells) if isinstance(cell, float) and cell % 1]
        if rows and 3 * len(rows) <= len(cells):
            yield (
                f'In {sheet._contents.file}, every cell of "{name}" is a float, because "{sheet.names[rows[0]]}" has'
                f" {cells[rows[0]]:g}."
            )


def usual_key(key: str) -> str:
    """Return the one spelling of a rule's key, so that `cards[Fire Drake].Cost` is `cards[fire_drake].cost`."""
    if found := re.fullmatch(r"(\w+)\s*\[(.+)\]\s*\.(.+)", key.strip(), re.DOTALL):
        return f"{found[1]}[{snake_case(found[2])}].{snake_case(found[3])}"
    return key.strip()


def rows_of(sheet: Sheet) -> dict[str, dict[str, Any]]:
    """Return each row's cells as JSON holds them, by its name in a key."""
    columns = columns_of(sheet).items()
    return {
        snake_case(name): {column: values.plain(cells[row]) for column, cells in columns}
        for row, name in enumerate(sheet.names)
    }


def detached(sheet: Sheet) -> Sheet:
    """Return a sheet that can be sent without its file or its rule file. Its rule reads the enums back."""
    columns = {name: tuple(map(values.plain, cells)) for name, cells in columns_of(sheet).items()}
    return Sheet(sheet._contents._replace(columns=columns))


def source(sheet: Sheet) -> tuple[str, dict[str, Any]]:
    """Return a sheet's file, and the cells that were set apart from it, by keys like `[imp].cost`."""
    return sheet._contents.file, sheet._edited()


def differences(before: Sheet, after: Sheet) -> Iterator[Difference]:
    """Yield the cells that differ. Rows are matched by name, so their order does not count."""
    old, new = ({snake_case(name): row for row, name in enumerate(one.names)} for one in (before, after))
    for key in old | new:
        if key not in old or key not in new:
            name = before.names[old[key]] if key in old else after.names[new[key]]
            yield Difference(name, "", "there" if key in old else None, "there" if key in new else None)
            continue
        for column in columns_of(before) | columns_of(after):
            cells = [
                columns_of(one).get(column, [None] * len(one))[rows[key]] for one, rows in ((before, old), (after, new))
            ]
            if values.plain(cells[0]) != values.plain(cells[1]):  # two rule files may number an enum differently
                yield Difference(after.names[new[key]], column, *cells)


@dataclass(frozen=True)
class SheetRule(Rule):
    """A sheet as declared. It is read anew for each set of rules, so an edit is never missed."""

    file: str = ""
    folder: Path = Path()
    key: str = "name"
    kinds: Mapping[str, type] = field(default_factory=dict)

    def named(self, name: str, _annotation: object) -> Rule:
        return replace(self, name=name, kind=Sheet, default=self.start())

    def start(self) -> Sheet:
        return Sheet(read_sheet(self.folder / self.file, self.key, self.kinds))

    def read(self, value: object) -> Sheet:
        """Return a sheet, or that of a file in the working folder or else beside the rule file."""
        if isinstance(value, Sheet):
            return self._with_enums(value)
        path = path_of(str(value).strip().replace("\\", "/"))
        if not path.suffix or path.suffix[1:].isdigit():
            cell = f"{self.name}[{snake_case(self.default.names[0])}].{next(iter(columns_of(self.default)), 'cost')}"
            raise InputError(f'The rule "{self.name}" is a sheet. Give it a file, or set one cell, like {cell}.')
        beside = not path.exists() and (self.folder / path).exists()
        return Sheet(read_sheet(self.folder / path if beside else path, self.key, self.kinds))

    def _with_enums(self, held: Sheet) -> Sheet:
        columns = dict(held._contents.columns)
        for name, kind in self.kinds.items():
            if name in columns and not isinstance(columns[name][0], kind) and issubclass(kind, IntEnum):
                columns[name] = tuple(values.read(kind, cell, f'The column "{name}"') for cell in columns[name])
        same = all(cells is held._contents.columns[name] for name, cells in columns.items())
        return held if same else Sheet(held._contents._replace(columns=columns), held._edits)

    def part(self, held: Sheet, place: str) -> Any:
        row, column = self._cell(held, place)
        return columns_of(held)[column][row]

    def with_part(self, held: Sheet, place: str, value: object) -> Sheet:
        row, column = self._cell(held, place)
        what, kind = f"The cell {self.name}[{place}", type(held._contents.columns[column][row])
        if kind is int and self.kinds.get(column) is not int and values.read_number(value, what) % 1:
            kind = float
        return Sheet(held._contents, held._edits | {(row, column): values.read(kind, value, what)})

    def _cell(self, held: Sheet, place: str) -> tuple[int, str]:
        if not (found := re.fullmatch(r"(.+)\]\s*\.(.+)", place, re.DOTALL)):
            raise InputError(f"Name a cell by its row and its column, like {self.name}[ROW].COLUMN.")
        rows, row, column = [snake_case(name) for name in held.names], snake_case(found[1]), snake_case(found[2])
        if row not in rows:
            raise InputError(f'{held._contents.file} has no row "{found[1]}".{suggest(row, rows)}')
        if column not in columns_of(held):
            hint = suggest(column, columns_of(held))
            raise InputError(
                held._contents.notes.get(column, f'{held._contents.file} has no column "{found[2]}".{hint}')
            )
        return rows.index(row), column


def sheet(
    file: str | Path,
    doc: str = "",
    *,
    key: str = "name",
    kinds: Mapping[str, type] | None = None,
    assumed: str | None = None,
) -> Any:
    """Declare a rule that is a CSV or xlsx file beside the rule file.

    `key` is the column of the rows' names. `kinds` gives a column an IntEnum, or holds it to int, float or bool.
    """
    for column, kind in (kinds or {}).items():
        if not (isinstance(kind, type) and (kind in (int, float, bool) or issubclass(kind, IntEnum))):
            raise RuleFileError(f'The kind of the column "{column}" must be an IntEnum, int, float or bool.')
    caller = sys._getframe(1).f_globals.get("__file__")
    folder = Path(caller).resolve().parent if caller else Path.cwd()
    known = {snake_case(column): kind for column, kind in (kinds or {}).items()}
    return SheetRule(None, doc, assumed=assumed, file=str(file), folder=folder, key=key, kinds=known)
