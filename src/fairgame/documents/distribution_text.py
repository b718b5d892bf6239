"""Shows a distribution: a sentence, a chart, and a table of the chance of each value, at least it and at most it."""

import math

import numpy as np

from fairgame.documents import numbers
from fairgame.documents.charts import MAX_COLUMNS, column_shares
from fairgame.documents.document import Block, Cell, Chart, Columns, Paragraph, Section, Table
from fairgame.documents.phrases import simulated_cell
from fairgame.evaluation.distributions import Distribution
from fairgame.stats import intervals
from fairgame.stats.histograms import Histogram

MAX_ROWS = 60
HIDDEN_TAIL = 1e-4  # at each end of a chart, and of a table that is too long


def distribution_section(distribution: Distribution) -> Section:
    histogram, key = distribution.main, distribution.metric.key
    if not histogram.total:
        return Section(key, [Paragraph("No game finished.", "warning")])
    rows = _shown_rows(histogram)
    at_most, at_least = np.cumsum(histogram.weights), np.cumsum(histogram.weights[::-1])[::-1]

    def cell(weight: float) -> Cell:
        if distribution.simulated:
            return simulated_cell(intervals.share(weight, histogram.total), True)
        return Cell(numbers.number(min(round(weight / histogram.total, 12) or weight, 1.0), True, 4))

    table: list[list[Cell | str]] = [
        [f"{histogram.values[row]:,.10g}", *(cell(one[row]) for one in (histogram.weights, at_least, at_most))]
        for row in rows
    ]
    blocks: list[Block] = [
        Paragraph(f"{describe_spread(histogram)}."),
        distribution_chart(f"The chance of each value of {key}", key, distribution),
        Table(("Value", "Exactly", "At least", "At most"), table, align="r"),
    ]
    if len(rows) < len(histogram.values):
        text = f"The table has {len(rows)} of {numbers.count(len(histogram.values), 'value')}. The JSON has them all."
        blocks.append(Paragraph(text, "quiet"))
    if histogram.coarse:
        blocks.append(Paragraph("There are so many values that each is rounded to about four digits.", "quiet"))
    return Section(f"The distribution of {key}", blocks)


def describe_spread(histogram: Histogram, subject: str = "The mean is") -> str:
    """Return a clause with the mean, and the range that holds 19 games in 20."""
    low, high = (_quantile(histogram, share) for share in (0.025, 0.975))
    middle = f"lie from {low:,.6g} to {high:,.6g}" if low < high else f"give {low:,.6g}"
    return f"{subject} {numbers.number(histogram.moments().mean)}, and 19 games in 20 {middle}"


def distribution_chart(title: str, axis: str, distribution: Distribution) -> Chart:
    """Return columns of the simulated shares under a line of the exact ones, or whichever there are."""
    best = distribution.exact or distribution.main
    first, median, last = (_quantile(best, share) for share in (HIDDEN_TAIL, 0.5, 1 - HIDDEN_TAIL))
    if (best.values % 1 == 0).all():
        step: float = int(np.gcd.reduce(np.diff(best.values).astype(np.int64))) or 1
        width: float = step * math.ceil((last - first + step) / step / MAX_COLUMNS)
        edges = np.arange(first - width, last + 2 * width + step, width) - step / 2
    else:
        width = step = (last - first) / MAX_COLUMNS or 1.0
        edges = np.arange(first - 1.5 * width, last + 2 * width, width)
    drawing = Columns(
        edges.tolist(),
        simulated=column_shares(distribution.simulated, edges),
        exact=column_shares(distribution.exact, edges),
        axis=axis if width == step else f"{axis}, {width:,g} to a column",
        marks=[(f"Median {median:,.6g}", median)],
    )
    return Chart(title, f"{describe_spread(best)}.", drawing)


def _quantile(histogram: Histogram, share: float) -> float:
    return histogram.value_at_weight(share * histogram.total) or 0.0


def _shown_rows(histogram: Histogram) -> list[int]:
    """Return the places of the values to list: all, or else evenly spaced ones between the far tails."""
    if len(histogram.values) <= MAX_ROWS:
        return list(range(len(histogram.values)))
    first, last = histogram.values.searchsorted([_quantile(histogram, one) for one in (HIDDEN_TAIL, 1 - HIDDEN_TAIL)])
    return list(range(first, last + 1, math.ceil((last - first + 1) / MAX_ROWS)))
