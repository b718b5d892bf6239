"""Shows a card with its cost and its other numbers, wherever a label names a row of a sheet."""

from collections.abc import Iterable

from fairgame.authoring import values
from fairgame.authoring.label_keys import LabelIndex
from fairgame.authoring.rules import Rules
from fairgame.authoring.sheets import Sheet, columns_of, contents_of, cost_columns, row_index, sheets_of
from fairgame.documents.document import Table


def card_tables(rules: Rules, labels: Iterable[str]) -> list[Table]:
    """Return a table of the cards that some labels name, for each sheet. A column of nothing but 0 is left out."""
    tables, labels = [], list(dict.fromkeys(labels))
    for sheet in sheets_of(rules).values():
        rows = (
            []
            if contents_of(sheet).is_numbered
            else [row for one in labels if (row := row_index(sheet).find(one)) is not None]
        )
        columns = {
            heading: cells for heading, cells in _columns(sheet).items() if any(_is_shown(cells[row]) for row in rows)
        }
        if columns:
            body = [[sheet.names[row], *(_text(cells[row]) for cells in columns.values())] for row in rows]
            tables.append(Table(["Card", *columns], body))
    return tables


def _columns(sheet: Sheet) -> dict[str, tuple[object, ...]]:
    """Return a sheet's columns by their headings: the costs, and then the others as the file has them."""
    headings, columns = contents_of(sheet).headings, columns_of(sheet)
    by_key = dict(zip(LabelIndex(headings).keys, headings, strict=True))
    return {by_key[key]: columns[key] for key in (*cost_columns(sheet), *by_key) if key in columns}


def _is_shown(cell: object) -> bool:
    return type(cell) not in (int, float, bool) or bool(cell)


def _text(cell: object) -> str:
    if not _is_shown(cell):
        return ""
    return "yes" if cell is True else f"{cell:g}" if isinstance(cell, float) else values.to_text(cell)
