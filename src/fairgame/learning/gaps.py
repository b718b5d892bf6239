"""Features of what a seat lacks for each card on offer, where a sheet's cost columns match the labels of its goods."""

import itertools
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from fairgame.arrays import Int32s, Int64s
from fairgame.engine.layout import Layout
from fairgame.learning.basis import BasisBuilder
from fairgame.learning.cards import Cards, find_named
from fairgame.learning.domain import Domain
from fairgame.learning.survey import Survey
from fairgame.learning.view import Group
from fairgame.players.network.observation import MAX_GAP, MAX_GAP_ROWS, MAX_TOTAL_GAP, Extra

MAX_PURSES = 6  # of a seat's arrays with the labels of the goods. Every subset of them is tried
MIN_FIT = 0.2  # the correlation between the cards that seem affordable and the options that are legal


class Gaps(NamedTuple):
    """The arrays of `Encoding` whose names start with `gap_`."""

    slots: Int32s
    costs: Int32s
    holdings: Int32s


NO_GAPS = Gaps(np.zeros(0, np.int32), np.zeros((0, 0, 1), np.int32), np.zeros((0, 0), np.int32))


def find_gaps(
    layout: Layout, sheets: Sequence[Cards], groups: Sequence[Group], domains: Mapping[str, Domain], survey: Survey
) -> Gaps:
    """Return the market and the purses under which what is affordable best explains what was legal in the survey."""
    best, best_fit, views = NO_GAPS, MIN_FIT, survey.numbers[:-2]
    current = [group for group in groups if not group.earlier and not domains[group.field.name].shift]
    for cards in sheets:
        columns, purses = _purses(layout, cards, current)
        for group, rows in _markets(layout, cards, current, domains) if purses else ():
            count = MAX_GAP_ROWS // len(columns)
            slots = np.array(group.places[:count], np.int32)
            costs, surveyed = (
                np.where(rows[:count, :, None] >= 0, numbers[:, columns][rows[:count]], 0)
                for numbers in (cards.numbers, survey.sheets[cards.rule])
            )
            shown = np.clip(views[:, slots] - domains[group.field.name].low, 0, rows.shape[1] - 1)
            asked = surveyed[np.arange(len(slots)), shown]  # by view, slot and resource
            for size in range(1, len(purses) + 1):
                for chosen in itertools.combinations(purses, size):
                    means = views[:, np.array(chosen)].sum(axis=1)
                    affordable = ((asked <= means[:, None]).all(axis=2) & asked.any(axis=2)).sum(axis=1)
                    if (fit := _fit(affordable, views)) > best_fit:
                        with_total = np.dstack([costs, costs.sum(axis=2)]).astype(np.int32, order="C")
                        best, best_fit = Gaps(slots, with_total, np.array(chosen, np.int32)), fit
    return best


def add_gap_rows(basis: BasisBuilder, resources: int) -> int:
    """Add a row for each resource, gap in it and total gap. Nearer cards count for more in what the rows share."""
    first = basis.add_own_rows(resources * MAX_GAP * MAX_TOTAL_GAP, 0.25)
    gaps, totals = np.divmod(np.arange(MAX_GAP * MAX_TOTAL_GAP), MAX_TOTAL_GAP)
    nearness = np.column_stack([0.7**totals, 0.4**totals, 0.7**totals * gaps / 2])
    for resource in range(resources):
        basis.connect(first + resource * len(gaps), nearness)
    return first


def _purses(layout: Layout, cards: Cards, groups: Sequence[Group]) -> tuple[list[int], list[list[int]]]:
    """Return a sheet's cost columns, and the places of their goods in each of the seat's arrays that has them."""
    by_columns: dict[tuple[int, ...], list[list[int]]] = {}
    for group in groups:
        if group.is_own:
            columns = map(cards.cost_column, group.field.cell_labels(layout.rules))
            matched = {
                column: place for column, place in zip(columns, group.places, strict=False) if column is not None
            }
            if len(matched) > 1:
                by_columns.setdefault(tuple(matched), []).append(list(matched.values()))
    widest = max(by_columns, key=len, default=())
    return list(widest), by_columns.get(widest, [])[:MAX_PURSES]


def _markets(
    layout: Layout, cards: Cards, groups: Sequence[Group], domains: Mapping[str, Domain]
) -> Iterator[tuple[Group, Int64s]]:
    """Yield each group that may offer cards, with the sheet's row, or -1, for each of its cells and values."""
    for group in groups:
        domain, cells = domains[group.field.name], len(group.places)
        if group.seat_offset not in (None, 0) or not group.field.is_array:
            continue
        labels = group.field.cell_labels(layout.rules)
        if domain.cards and domain.cards[0] is cards:  # each cell holds a card
            yield group, np.tile(domain.cards[1], (cells, 1))
        elif len(labels) == cells and (named := find_named([cards], labels)):  # each cell counts one
            yield group, np.where(domain.low + np.arange(domain.size) > 0, named[1][:, None], -1)


def _fit(affordable: Int64s, views: Int64s) -> float:
    """Return the highest correlation, over the decisions, between a count of cards and the number of legal options."""
    decisions, options = (views[:, extra - Extra.END] for extra in (Extra.DECISION, Extra.OPTION_COUNT))
    pairs = [(affordable[decisions == one], options[decisions == one]) for one in np.unique(decisions)]
    fits = [np.corrcoef(*pair)[0, 1] for pair in pairs if len(pair[0]) >= 50 and pair[0].std() and pair[1].std()]
    return float(max(fits, default=0.0))
