"""Lists the cells in which the sheets of a comparison differ, beside the metrics of their rows."""

import re
from collections.abc import Callable, Sequence
from typing import Any

from fairgame.authoring import values
from fairgame.authoring.sheets import CellDifference, cell_differences, row_index
from fairgame.documents import numbers
from fairgame.documents.document import Block, Cell, Details, Paragraph, Table
from fairgame.questions.compare.comparison import Comparison
from fairgame.stats.equivalence import Change

MAX_ROWS = 30
COLUMNS = ["Row", "Column", "Before", "After", "Largest change in that row's metrics"]


def cell_records(comparison: Comparison) -> list[dict[str, Any]]:
    """Return a record for each cell. One with no column is a whole row, and `only` says which side has it."""
    changed = _changes_by_label(comparison.changes)
    return [
        {
            "rule": name,
            "row": cell.row,
            "column": cell.column or None,
            "before": values.to_json(cell.before) if cell.column else None,
            "after": values.to_json(cell.after) if cell.column else None,
            "only": "after" if cell.before is None else "before" if cell.after is None else None,
            "changed": [change.key for change in changed.get(row_index(sheets[1]).key_of(cell.row), [])],
        }
        for name, sheets in comparison.sheets.items()
        for cell in cell_differences(*sheets)
    ]


def cell_blocks(comparison: Comparison, describe: Callable[[Change], str]) -> list[Block]:
    """Return a table for each sheet that differs."""
    blocks: list[Block] = []
    changed = _changes_by_label(comparison.changes)
    for name, sheets in comparison.sheets.items():
        rows = [
            _difference_row(cell, changed.get(row_index(sheets[1]).key_of(cell.row), []), describe)
            for cell in cell_differences(*sheets)
        ]
        if not rows:
            blocks += [
                Paragraph(
                    f'The sheet "{name}" has the same cells on both sides. Its rows are in another order or spelling.'
                )
            ]
            continue
        caption = f'The sheet "{name}" has {numbers.count(len(rows), "difference")}.'
        if len(rows) > 1:
            caption += " Their effects are measured together."
        blocks += [Table(COLUMNS, rows[:MAX_ROWS], caption, "llrrl")]
        if rest := rows[MAX_ROWS:]:
            more = numbers.count(len(rest), "further difference")
            blocks += [Details(more, [Table(COLUMNS, rest, align="llrrl")]), Paragraph(f"--json has {more}.", "quiet")]
    return blocks


def _changes_by_label(changes: Sequence[Change]) -> dict[str, list[Change]]:
    """Return the metrics that changed, largest first, by the first label in their keys."""
    changed: dict[str, list[Change]] = {}
    for change in changes:
        if (
            change.verdict == "changed"
            and change.before
            and change.after
            and (label := re.search(r"\[(.+?)\]", change.key))
        ):
            changed.setdefault(label[1], []).append(change)
    return changed


def _difference_row(cell: CellDifference, changed: Sequence[Change], describe: Callable[[Change], str]) -> list[Cell]:
    if not cell.column:
        sides = ["absent" if side is None else "there" for side in (cell.before, cell.after)]
        return [Cell(cell.row), Cell("the whole row"), *map(Cell, sides), Cell("")]
    sides = ["absent" if side is None else values.to_text(side) for side in (cell.before, cell.after)]
    return [
        Cell(cell.row),
        Cell(cell.column),
        *map(Cell, sides),
        Cell(describe(changed[0]) if changed else "none found"),
    ]
