"""Finds where a game's cards are: in its sheets, in the cells of its state, and among the options of its decisions."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from fairgame.arrays import Float64s, Int64s
from fairgame.authoring.label_keys import snake_case
from fairgame.authoring.rules import rule_values
from fairgame.authoring.sheets import Sheet, columns_of
from fairgame.authoring.state import Field
from fairgame.engine.layout import Layout

MIN_UNNAMED_CARDS = 12  # in a smaller sheet, a field with as many values may well be a count
MIN_UPPER_HALF = 0.2  # the share of a field's values, other than its lowest, that must be in the upper half
COST_WORDS = {"cost", "price", "needs", "need", "pay"}


@dataclass(frozen=True, eq=False)
class Cards:
    """The rows of one sheet, with its columns of numbers."""

    rule: str
    names: tuple[str, ...]
    row_by_name: Mapping[str, int]
    columns: tuple[str, ...]
    numbers: Float64s  # by row and column

    def rows_named(self, names: Sequence[str]) -> Int64s | None:
        """Return the row that each name stands for, or -1. None if the names are not mostly those of these cards."""
        rows = np.array([self.row_by_name.get(_comparable(name), -1) for name in names], np.int64)
        return rows if np.count_nonzero(rows >= 0) >= max(len(names) / 2, 2) else None

    def cost_column(self, label: str) -> int | None:
        """Return the column that says how much of a resource a card costs, going by the words of its header."""
        words = set(snake_case(label).split("_"))
        named = (set(header.split("_")) for header in self.columns)
        return next((index for index, own in enumerate(named) if own - COST_WORDS == words), None)


def cards_of(layout: Layout) -> list[Cards]:
    """Return each sheet of the rules."""
    found = []
    for rule, sheet in rule_values(layout.rules).items():
        if isinstance(sheet, Sheet):
            columns = {name: cells for name, cells in columns_of(sheet).items() if not isinstance(cells[0], str)}
            numbers = np.array([list(cells) for cells in columns.values()], float).reshape(-1, len(sheet)).T
            rows = {_comparable(name): row for row, name in enumerate(sheet.names)}
            found.append(Cards(rule, tuple(sheet.names), rows, tuple(columns), numbers))
    return found


def find_named(sheets: Sequence[Cards], names: Sequence[str]) -> tuple[Cards, Int64s] | None:
    """Return the sheet whose rows some labels name, and the row of each label."""
    return next(((cards, rows) for cards in sheets if (rows := cards.rows_named(names)) is not None), None)


def find_held(layout: Layout, sheets: Sequence[Cards], field: Field, seen: Int64s) -> tuple[Cards, int, Int64s] | None:
    """If a field's values stand for cards, return their sheet, the lowest value, and the row of each value from there.

    That goes by the field's `holds`. Without any, the values that were `seen` must range over a sheet's rows, and
    not thin out as a count does.
    """
    least, most = int(seen.min()), int(seen.max())
    if names := field.value_names(layout.rules):
        low = min(*names, least)
        values = range(low, max(*names, most) + 1)
        named = (
            find_named(sheets, [names.get(value, "") for value in values]) if len(values) <= 2 * len(names) else None
        )
        return named and (named[0], low, named[1])
    if field.labels is not None or np.count_nonzero(seen > most / 2) < MIN_UPPER_HALF * np.count_nonzero(seen > least):
        return None
    for cards in sheets:
        count = len(cards.numbers)
        if field.kind is int and count >= MIN_UNNAMED_CARDS and least in (-1, 0) and count - 1 <= most <= count:
            first = most - (count - 1)  # the value of the first row
            return cards, least, np.maximum(np.arange(least, most + 1) - first, -1)
    return None


def _comparable(name: str) -> str:
    return " ".join(name.casefold().replace("_", " ").split())
