"""Lists the cells in which the sheets of a comparison differ, beside the metrics of their rows."""

import re
from collections.abc import Callable, Sequence
from typing import Any

from fairgame.authoring import values
from fairgame.authoring.parts import snake_case
from fairgame.authoring.sheets import CellDifference, cell_differences
from fairgame.documents import numbers
from fairgame.documents.document import Block, Cell, Details, Paragraph, Table
from fairgame.questions.compare.comparison import Compared
from fairgame.stats.equivalence import Change

MOST_ROWS = 30
COLUMNS = ["Row", "Column", "Before", "After", "Largest change in that row's metrics"]


def cell_records(found: Compared) -> list[dict[str, Any]]:
    """Return a record for each cell. One with no column is a whole row, and `only` says which side has it."""
    moved = _moved_by_label(found.changes)
    return [
        {
            "rule": name,
            "row": one.row,
            "column": one.column or None,
            "before": values.to_json(one.before) if one.column else None,
            "after": values.to_json(one.after) if one.column else None,
            "only": "after" if one.before is None else "before" if one.after is None else None,
            "changed": [change.key for change in moved.get(snake_case(one.row), [])],
        }
        for name, sheets in found.sheets.items()
        for one in cell_differences(*sheets)
    ]


def cell_blocks(found: Compared, worded: Callable[[Change], str]) -> list[Block]:
    """Return a table for each sheet that differs."""
    blocks: list[Block] = []
    moved = _moved_by_label(found.changes)
    for name, sheets in found.sheets.items():
        rows = [_row(one, moved.get(snake_case(one.row), []), worded) for one in cell_differences(*sheets)]
        if not rows:
            blocks += [
                Paragraph(
                    f'The sheet "{name}" has the same cells on both sides. Its rows are in another order or spelling.'
                )
            ]
            continue
        caption = f'The sheet "{name}" has {numbers.count(len(rows), "difference")}.'
        caption += " Their effects are measured together." * (len(rows) > 1)
        blocks += [Table(COLUMNS, rows[:MOST_ROWS], caption, "llrrl")]
        if rest := rows[MOST_ROWS:]:
            more = numbers.count(len(rest), "further difference")
            blocks += [Details(more, [Table(COLUMNS, rest, align="llrrl")]), Paragraph(f"--json has {more}.", "quiet")]
    return blocks


def _moved_by_label(changes: Sequence[Change]) -> dict[str, list[Change]]:
    """Return the metrics that changed, largest first, by the first label in their keys."""
    moved: dict[str, list[Change]] = {}
    for one in changes:
        if one.verdict == "changed" and one.before and one.after and (label := re.search(r"\[(.+?)\]", one.key)):
            moved.setdefault(label[1], []).append(one)
    return moved


def _row(one: CellDifference, moved: Sequence[Change], worded: Callable[[Change], str]) -> list[Cell]:
    if not one.column:
        sides = ["absent" if side is None else "there" for side in (one.before, one.after)]
        return [Cell(one.row), Cell("the whole row"), *map(Cell, sides), Cell("")]
    sides = ["absent" if side is None else values.to_text(side) for side in (one.before, one.after)]
    return [Cell(one.row), Cell(one.column), *map(Cell, sides), Cell(worded(moved[0]) if moved else "none found")]
