"""Builds bar charts, the chart of outcomes by seat, and the histogram of game lengths."""

import math
from collections.abc import Mapping

import numpy as np

from fairgame.arrays import Float64s
from fairgame.documents import numbers
from fairgame.documents.document import Bar, Bars, Chart, Columns, Tone
from fairgame.stats.histograms import Histogram
from fairgame.stats.intervals import Estimate

MAX_COLUMNS = 70
LAST_QUANTILE = 0.995  # the chart of lengths leaves off the tail beyond this
OTHER_OUTCOMES = ("Draw", "Loss", "Unfinished")


def bar(label: str, simulated: Estimate | None, exact: Estimate | None, share: bool, tone: Tone = "plain") -> Bar:
    """Return a bar for a value that is simulated, exact or both."""
    text = numbers.exact(exact, share, digits=3) if exact else numbers.brief(simulated or Estimate(), share)
    return Bar(label, simulated or Estimate(), exact.value if exact else None, text, tone)


def bar_chart(title: str, drawing: Bars) -> Chart:
    """Return a bar chart whose description lists its values."""
    return Chart(title, "; ".join(f"{one.label}: {one.text}" for one in drawing.bars) + ".", drawing)


def seat_chart(title: str, simulated: Mapping[str, Estimate], exact: Mapping[str, Estimate]) -> Chart:
    """Return a bar chart of how games end, from estimates by metric key. Either mapping may be empty."""
    best = {**simulated, **exact}
    seats = [key for key in best if key.startswith("win.seat")]
    names = {key: f"Seat {key.removeprefix('win.seat')}" for key in seats} if "loss" not in best else {"win": "Win"}
    names |= {name.lower(): name for name in OTHER_OUTCOMES if best.get(name.lower(), Estimate()).value}
    bars = [
        bar(name, simulated.get(key), exact.get(key), True, "quiet" if name in OTHER_OUTCOMES else "plain")
        for key, name in names.items()
        if key in best
    ]
    fair = sum(best[key].value or 0 for key in seats) / len(seats) if seats and "loss" not in best else None
    return bar_chart(title, Bars(bars, "Share of all games", line=fair or None, line_label="Fair share"))


def column_shares(histogram: Histogram | None, edges: Float64s) -> list[float]:
    """Return the share of a histogram between each two edges, or nothing if there is none."""
    if histogram is None or not histogram.total:
        return []
    return list(map(float, np.histogram(histogram.values, edges, weights=histogram.weights)[0] / histogram.total))


def length_chart(title: str, simulated: Histogram | None, exact: Histogram | None = None) -> Chart:
    """Return a histogram of the lengths of finished games. Weights may be counts or probabilities."""
    histograms = [one if one is not None and one.total else None for one in (simulated, exact)]
    best = histograms[1] or histograms[0]
    if best is None:
        return Chart(title, "No game finished.", Columns([0.0, 1.0], axis="Turns"))
    first, median, p95, last = (best.value_at_weight(q * best.total) or 0.0 for q in (1e-4, 0.5, 0.95, LAST_QUANTILE))
    bin_width = math.ceil((last - first + 1) / MAX_COLUMNS)
    edges = np.arange(first - min(2, first // bin_width) * bin_width, last + 3 * bin_width + 1, bin_width) - 0.5
    shares = [column_shares(one, edges) for one in histograms]
    marks = [(f"Median {numbers.count(median)}", median)]
    if p95 > median:
        marks.append((f"95% by {numbers.count(p95)}", p95))
    axis = "Turns" if bin_width == 1 else f"Turns, {numbers.count(bin_width)} to a column"
    description = f"Half of the finished games are over by turn {median:,.0f}, and 95% by turn {p95:,.0f}."
    drawing = Columns(edges.tolist(), simulated=shares[0], exact=shares[1], axis=axis, marks=marks)
    return Chart(title, description, drawing)
