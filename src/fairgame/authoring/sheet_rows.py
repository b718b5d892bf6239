"""Tells the rows of a sheet that are cards from its totals and footnotes, and gives each a name of its own."""

import itertools
import math
import statistics
import warnings
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

from fairgame.authoring.label_keys import label_keys, snake_case
from fairgame.authoring.sheet_cells import is_figure, read_figures
from fairgame.errors import InputError
from fairgame.files.spreadsheets import Grid, Row

TOTAL_WORDS = {
    *("total", "totals", "subtotal", "subtotals", "summe", "gesamt", "totaal", "totale", "totaux", "razem"),
    *("итого", "всего", "合計", "合计", "总计", "합계"),
}
SUMMARY_WORDS = TOTAL_WORDS | {"sum", "sums", "somme", "suma", "summa", "average", "averages", "avg", "mean"}
QUALIFIERS = {"grand", "sub", "overall", "deck", "set", "card", "cards", "all", "of", "in", "the", "per"}
ROUNDING = 0.051  # of a mean that is shown with one decimal
MIN_ROWS_FOR_A_PATTERN = 3  # with fewer rows above it, a card may well be their sum
MAX_WORDS_IN_A_NAME = 2  # a lone text that is no longer may be a card with empty cells
MAX_SUMMARY_ROWS = 200  # more rows than this without a name are no totals

Figures = list[list[float | None]]  # by row and column


def card_rows(header: Row, grid: Grid, key: int | None) -> Grid:
    """Return the rows under a header without its repeats, footnotes and totals. `key` is the column of names."""
    grid = _only(grid, [row for row, cells in enumerate(grid.rows) if cells != header])
    if key is not None and any(is_figure(cell) for cells in grid.rows for cell in cells):
        # With neither a name nor a number, a row has units or remarks.
        grid = _only(grid, [row for row, cells in enumerate(grid.rows) if cells[key] or any(map(is_figure, cells))])
    grid = _only(grid, range(len(grid.rows) - _count_footnotes(grid)))
    totals = _total_rows(header, grid, key) if len(grid.rows) > 1 else set()
    grid = _only(grid, [row for row in range(len(grid.rows)) if row not in totals])
    _warn_of_subheading(grid)
    return grid


def numbered_names(names: Sequence[str]) -> tuple[str, ...]:
    """Return names that all differ: a second `Imp` is `Imp 2`, unless that is taken."""
    taken = set(map(snake_case, names))
    numbers: dict[str, itertools.count[int]] = {}
    result = []
    for name, key in zip(names, label_keys(names), strict=True):
        if key in numbers:
            result.append(next(one for n in numbers[key] if snake_case(one := f"{name} {n}") not in taken))
        else:
            numbers[key] = itertools.count(2)
            result.append(name)
    return tuple(result)


def _only(grid: Grid, rows: Sequence[int]) -> Grid:
    return replace(grid, rows=[grid.rows[row] for row in rows], row_numbers=[grid.row_numbers[row] for row in rows])


def _count_footnotes(grid: Grid) -> int:
    """Return how many of the last rows are notes: lone sentences or dashes, or lone phrases after a blank row."""
    end = len(grid.rows)
    while end and sum(map(bool, grid.rows[end - 1])) == 1 and not is_figure("".join(grid.rows[end - 1])):
        end -= 1
    if not any(is_figure(cell) for cells in grid.rows[:end] for cell in cells):
        return 0  # in a list of names, a lone text is a name
    is_unbroken = grid.row_numbers[end - 1] - grid.row_numbers[0] == end - 1
    for row in range(end, len(grid.rows)):
        text = "".join(grid.rows[row])
        is_apart = is_unbroken and grid.row_numbers[row] > grid.row_numbers[row - 1] + 1
        is_sentence = text[0] in "#*" or text[-1] == "." or ":" in text.split()[0]
        if (len(text.split()) > MAX_WORDS_IN_A_NAME and (is_apart or is_sentence)) or not text.strip("-=_`"):
            return len(grid.rows) - row
    return 0


def _total_rows(header: Row, grid: Grid, key: int | None) -> set[int]:
    """Return the rows that sum up the others. It takes both a label, or the lack of a name, and figures that agree."""
    last = len(grid.rows) - 1
    labels = [_label_words(cells, key) for cells in grid.rows]
    allowed = SUMMARY_WORDS | QUALIFIERS | {word for heading in header for word in snake_case(heading).split("_")}
    suspects = {row for row, words in enumerate(labels) if words & SUMMARY_WORDS and words <= allowed}
    if key is not None:
        suspects |= {row for row, words in enumerate(labels) if not words and not grid.rows[row][key]}
    else:
        suspects |= _unlabelled_at_end(grid, labels, suspects)
    cards = [row for row in range(last + 1) if row not in suspects]
    if not cards or len(suspects) > MAX_SUMMARY_ROWS:
        return set()
    figures = _figures(grid)
    always_filled = [
        column for column in range(len(header)) if all(grid.rows[row][column] for row in cards if row != last)
    ]
    has_gap = not all(grid.rows[last][column] for column in always_filled)
    totals = set()
    for above, row in itertools.pairwise([-1, *sorted(suspects)]):
        has_evidence = bool(labels[row]) or key is not None
        groups = [cards, range(above + 1, row)] if has_evidence else [cards]  # a subtotal starts after the one before
        agreeing = max(_share_agreeing(figures, row, group, sums_only=not labels[row]) for group in groups)
        if agreeing >= (0.5 if has_evidence else 1) or (row == last and has_gap and labels[row] & TOTAL_WORDS):
            totals.add(row)
        elif labels[row] & TOTAL_WORDS:
            _warn_of_doubt(grid, row, "is named like a row of totals, but its numbers are not the sums of the others")
    is_telling = len(cards) > MIN_ROWS_FOR_A_PATTERN and (has_gap or sum(map(bool, figures[last])) > 1)
    if last not in suspects and is_telling and _share_agreeing(figures, last, cards[:-1], sums_only=True) == 1:
        _warn_of_doubt(grid, last, 'has the sums of the rows above, but is not named "Total"')
    return totals


def _unlabelled_at_end(grid: Grid, labels: Sequence[set[str]], summaries: set[int]) -> set[int]:
    """Return the last row before any summaries, if it has no text and stands out: by that, or after a blank row."""
    row = max(set(range(len(labels))) - summaries, default=0)
    if row < 2 or labels[row]:
        return set()
    steps = [after - before for before, after in itertools.pairwise(grid.row_numbers[: row + 1])]
    return {row} if all(labels[:row]) or steps[-1] > max(steps[:-1]) else set()


def _label_words(cells: Row, key: int | None) -> set[str]:
    """Return the words of a row's name, or of its first text if it has no name."""
    named = key is not None and cells[key]
    label = named or next((cell for cell in cells if cell and not is_figure(cell)), "")
    return set(snake_case(label).split("_")) - {""}


def _figures(grid: Grid) -> Figures:
    columns = []
    for index in range(len(grid.rows[0])):
        numbers: list[float | None] = [None] * len(grid.rows)
        with suppress(InputError):  # it is reported when the column is parsed
            numbers = read_figures([cell if is_figure(cell) else "" for cell in grid.column(index)], str, grid.decimal)
        columns.append(numbers)
    return list(map(list, zip(*columns, strict=True)))


def _share_agreeing(figures: Figures, row: int, group: Sequence[int], sums_only: bool) -> float:
    """Return the share of a row's numbers, other than 0, that are the sum, the mean or the count of a group of rows."""
    agrees = []
    for column, figure in enumerate(figures[row]):
        if figure and group:
            numbers = [number for other in group if (number := figures[other][column]) is not None]
            is_mean = bool(numbers) and abs(figure - statistics.fmean(numbers)) < ROUNDING
            is_sum = math.isclose(figure, sum(numbers), rel_tol=1e-3)
            agrees.append(is_sum or (not sums_only and (is_mean or figure == len(group))))
    return statistics.fmean(agrees) if agrees else 0.0


def _warn_of_subheading(grid: Grid) -> None:
    """Warn of the first row that has a lone text, where all fuller rows have numbers in the same two columns."""
    lone = [row for row, cells in enumerate(grid.rows) if sum(map(bool, cells)) == 1 and not is_figure("".join(cells))]
    fuller = [cells for cells in grid.rows if sum(map(bool, cells)) > 1]
    if lone and len(fuller) > len(lone) and sum(all(map(is_figure, cells)) for cells in zip(*fuller, strict=True)) > 1:
        _warn_of_doubt(grid, lone[0], f'has nothing but "{"".join(grid.rows[lone[0]])}", as a heading or a note would')


def _warn_of_doubt(grid: Grid, row: int, doubt: str) -> None:
    message = (
        f"{grid.file}, row {grid.row_numbers[row]} {doubt}. It is read like any other row. If that is wrong, delete it."
    )
    warnings.warn(message, stacklevel=1)
