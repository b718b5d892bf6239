"""Parses the cells of one column of a sheet as numbers, flags or enum members."""

import re
import unicodedata
from collections.abc import Callable, Sequence
from enum import IntEnum
from typing import Any

from fairgame.authoring import values
from fairgame.errors import InputError
from fairgame.files.spreadsheets import is_number, read_numbers

BOOL_WORDS = {"yes": True, "y": True, "true": True, "no": False, "n": False, "false": False}
SHOWN_DIGITS = 15  # a spreadsheet shows no more
ROUND_DIGITS = 12  # a number that is shown with so few digits has only rounding error in the rest
# An amount whose sign of currency, such as `$`, `R$` or `€`, has been replaced by `¤`.
_AMOUNT = re.compile(r"(?P<sign>[-+\u2212\u2013]?)\s*[A-Z]{0,3}¤\s*(?P<after>[^¤]+)|(?P<before>[^¤]+?)\s*¤")
_FULL_WIDTH = {ord(sign) + 0xFEE0: sign for sign in "0123456789.,+-%"}  # as East Asian keyboards type them

Locate = Callable[[int], str]  # names the cell of a row, for an error


def is_figure(cell: str) -> bool:
    """Say whether a cell is a number or an amount of money."""
    return is_number(_plain_number(cell))


def read_figures(cells: Sequence[str], locate: Locate, decimal: str | None) -> list[Any]:
    """Return the numbers of a column as a spreadsheet shows them, with None for an empty cell."""
    first_by_currency: dict[str, str] = {}
    for row, cell in enumerate(cells):
        if (currency := _currency(cell)) and is_figure(cell):
            first_by_currency.setdefault(currency, cell)
            if len(first_by_currency) > 1:
                both = " and ".join(f'"{amount}"' for amount in first_by_currency.values())
                raise InputError(f"{locate(row)}: {both} are in different currencies. Use one throughout.")
    plain = [_plain_number(cell) for cell in cells]
    # Digits are read as an int, since a float would round a large one.
    return [
        int(text) if text.isascii() and text.isdigit() else _as_shown(number)
        for text, number in zip(plain, read_numbers(plain, locate, decimal), strict=True)
    ]


def infer_kind(cells: Sequence[str], empty: object) -> type | None:
    """Return float or bool if at least half the filled cells are of that kind, and otherwise None."""
    filled = [cell for cell in cells if cell]
    if not filled:
        return bool if isinstance(empty, bool) or str(empty).lower() in BOOL_WORDS else float
    if 2 * sum(map(is_figure, filled)) >= len(filled):
        return float
    return bool if 2 * sum(cell.lower() in BOOL_WORDS for cell in filled) >= len(filled) else None


def parse_cells(
    cells: Sequence[str], kind: type, declared: bool, empty: object, locate: Locate, decimal: str | None
) -> tuple[Any, ...]:
    """Return a column's values, with `empty` for an empty cell. Unless it was `declared`, whole numbers are ints."""
    parsed: list[Any] = list(cells)
    if kind is bool:
        parsed = [BOOL_WORDS.get(cell.lower(), cell) for cell in cells]
    elif kind in (int, float):
        parsed = read_figures(cells, locate, decimal)
    if "" in cells and empty is not None:
        filler = _read_empty(kind, empty, f"{locate(cells.index(''))}: the cell is empty, and empty= for this column")
        parsed = [value if cell else filler for cell, value in zip(cells, parsed, strict=True)]
    if kind is float and not declared and all(not number or _is_int64(number) for number in parsed):
        kind = int
    return tuple(
        values.read(kind, value, f"{locate(row)}: the cell") if cells[row] or empty is not None else None
        for row, value in enumerate(parsed)
    )


def empty_cell_reason(where: str, column: str, kind: type) -> str:
    """Return why a game cannot read a column that has an empty cell, and what to do about it."""
    needed, example = "a number", "0"
    if kind is bool:
        needed, example = "yes or no", "False"
    elif issubclass(kind, IntEnum):
        needed, example = "a value", f"{kind.__name__}.{next(iter(kind.__members__), '')}"
    return (
        f"{where}: the cell is empty, and needs {needed}. Fill it in, or tell fg.sheet what an empty cell means:"
        f' empty={{"{column}": {example}}}.'
    )


def _read_empty(kind: type, empty: object, what: str) -> Any:
    if kind is bool:
        return values.read(bool, BOOL_WORDS.get(str(empty).lower(), empty), what)
    if issubclass(kind, IntEnum):
        return values.read(kind, empty, what)
    return values.read_number(int(empty) if isinstance(empty, bool) else empty, what)


def _is_int64(number: float) -> bool:
    return number % 1 == 0 and abs(number) <= values.MAX_INT64


def _as_shown(number: float | None) -> float | None:
    """Return a number without the rounding error of a formula: 7 for 7.000000000000001."""
    if number is None or number % 1 == 0:
        return number
    shown = float(f"{number:.{SHOWN_DIGITS}g}")
    return shown if shown == float(f"{number:.{ROUND_DIGITS}g}") else number


def _currency(cell: str) -> str:
    return "".join(sign for sign in cell if unicodedata.category(sign) == "Sc")


def _plain_number(cell: str) -> str:
    """Return the number of an amount like `$3`, `-£3`, `3 €` or the negative `($3)`, or else the cell."""
    cell = cell.translate(_FULL_WIDTH)
    if len(currency := _currency(cell)) != 1:
        return cell
    text = cell.replace(currency, "¤")
    in_brackets = text.startswith("(") and text.endswith(")")
    if not (amount := _AMOUNT.fullmatch(text[1:-1] if in_brackets else text)):
        return cell
    number = amount["before"] or amount["sign"] + amount["after"]
    if in_brackets:
        number = f"-{number}"
    return number if is_number(number) else cell
