"""Draws a chart as a Matplotlib figure. Margins come from counting letters, so no machine's fonts change them."""

import io
import textwrap
import unicodedata
from collections.abc import Sequence
from typing import Any

import numpy as np

from fairgame.documents import numbers
from fairgame.documents.document import Bars, Chart, Columns, Grid, Lines, Point, Scatter
from fairgame.files.cache_folder import matplotlib_cache_environment
from fairgame.stats.intervals import Estimate

with matplotlib_cache_environment():
    import matplotlib.style
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure
    from matplotlib.ticker import FuncFormatter, MaxNLocator, NullLocator

# Hues are Okabe and Ito's, which colour-blind readers can tell apart. A page's style sheet swaps them by name.
COLOURS = {
    **{"ink": "#1d232a", "faint": "#5d6874", "grid": "#e2e6ea", "paper": "#ffffff", "band": "#d3eee3"},
    **{"plain": "#5aa9dc", "good": "#009e73", "warning": "#e69f00", "bad": "#e8833a", "quiet": "#b9c1c9"},
}
LINES = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9")
DASHES = ("-", "--", "-.", ":")
INK, FAINT = COLOURS["ink"], COLOURS["faint"]
STYLE: dict[Any, Any] = {
    **{"font.size": 10, "text.parse_math": False, "text.color": INK, "axes.labelcolor": FAINT, "axes.axisbelow": True},
    **{"xtick.color": FAINT, "ytick.color": FAINT, "xtick.major.size": 0, "ytick.major.size": 0},
    **{"axes.edgecolor": COLOURS["grid"], "grid.color": COLOURS["grid"], "axes.facecolor": "none"},
    **{"axes.spines.top": False, "axes.spines.right": False, "axes.spines.left": False, "svg.fonttype": "none"},
}
WIDE, NARROW = 520, 280  # in points, as are all lengths here
LETTER, LINE, ROW, PLOT = 6.0, 15, 26, 170
SCATTER_STRETCH = 1.4
MARKERS = {"bad": "^", "warning": "v"}
Key = list[tuple[Any, str]]


class Picture(Figure):
    """A figure that a notebook can show without pyplot."""

    def _repr_png_(self) -> tuple[bytes, dict[str, int]]:
        with styled():
            self.savefig(image := io.BytesIO(), format="png", dpi=192)
        return image.getvalue(), {"width": round(self.get_figwidth() * 96)}


def styled(*more: dict[Any, Any]) -> Any:
    """Return a context in which Matplotlib has our settings, and none of the user's."""
    return matplotlib.style.context(["default", STYLE, *more])


def figure(chart: Chart, width: int = WIDE, titled: bool = True) -> Figure:
    """Return a chart as a figure that belongs to no window."""
    drawing = chart.drawing
    title = textwrap.wrap(chart.title, int(width / LETTER / 1.35)) if titled else []
    with styled():
        made = Picture(dpi=110)
        axes = made.add_axes((0, 0, 1, 1))
        if isinstance(drawing, Bars):
            key, left, right = _bars(axes, drawing, width)
            height: float = ROW * max(len(drawing.bars), 1)
        elif isinstance(drawing, Grid):
            key, left, right, height = [], _grid(axes, drawing, width), 8, ROW * 1.3 * (len(drawing.rows) + 1)
        else:
            if isinstance(drawing, Scatter):
                key = _scatter(axes, drawing, width)
            else:
                key = _columns(axes, drawing) if isinstance(drawing, Columns) else _lines(axes, drawing)
            ticks = axes.yaxis.get_major_formatter().format_ticks(list(axes.get_yticks()))
            left, right, height = _length(ticks) + 8 + (LINE if axes.get_ylabel() else 0), 16, PLOT
            height *= SCATTER_STRETCH if isinstance(drawing, Scatter) else 1
        axes.xaxis.label.set_text(textwrap.fill(axes.get_xlabel(), int(width / LETTER), max_lines=2))
        across = max(int(width // (_length([label for _, label in key]) * 0.9 + 32)), 1)
        below = 24 + LINE * len(axes.get_xlabel().splitlines()) + LINE * -(-len(key) // across) + (4 if key else 0)
        above = 8 + (LINE + 2) * len(title) + (8 if title else 0) + (2 * LINE if isinstance(drawing, Columns) else 0)
        total = below + height + above
        made.set_size_inches(width / 72, total / 72)
        axes.set_position((left / width, below / total, 1 - (left + right) / width, height / total))
        axes.xaxis.set_label_coords(0.5, (below - 21) / total, made.transFigure)
        made.text(6 / width, 1 - 6 / total, "\n".join(title), va="top", size=12, weight="bold")
        if key:
            handles, labels = [handle for handle, _ in key], [label for _, label in key]
            spacing: dict[str, Any] = {"handlelength": 1.3, "handletextpad": 0.5, "columnspacing": 1.2}
            made.legend(
                handles, labels, loc="lower center", ncols=across, frameon=False, fontsize=9, borderaxespad=0, **spacing
            )
    return made


def _bars(axes: Axes, drawing: Bars, width: int) -> tuple[Key, float, float]:
    bars, rows = drawing.bars, np.arange(len(drawing.bars))
    values, lows, highs = _split([bar.estimate for bar in bars])
    exact = np.array([bar.exact for bar in bars], float)
    lengths = np.nan_to_num(np.where(np.isnan(values), exact, values))
    patches = axes.barh(rows, lengths, 0.62, color=[COLOURS.get(bar.tone, COLOURS["plain"]) for bar in bars], zorder=2)
    key: Key = []
    if np.isfinite(lows + highs).any():
        (line,) = axes.plot(*_strokes(lows, highs, rows, rows), color=INK, linewidth=1.4, zorder=4)
        key.append((line, "95% interval"))
    if np.isfinite(exact).any():
        style: dict[str, Any] = {"markersize": 5, "markerfacecolor": COLOURS["paper"], "clip_on": False}
        key.append((axes.plot(exact, rows, "D", color=INK, zorder=5, **style)[0], "Exact"))
    judged = [row for row, bar in enumerate(bars) if bar.tone != "quiet"] or [0]
    reach = [judged[0] - 0.5, judged[-1] + 0.5]
    if drawing.line is not None:
        (line,) = axes.plot([drawing.line] * 2, reach, "--", color=INK, linewidth=1, zorder=3)
        key.append((line, drawing.line_label))
    if drawing.band:
        key.append((axes.fill_betweenx(reach, *drawing.band, color=COLOURS["band"], linewidth=0), "Tolerance"))
        unfair = [patch for patch, bar in zip(patches, bars, strict=True) if bar.tone == "bad"]
        key += [(patch, "Outside it") for patch in unfair[:1]]
    texts = [bar.text for bar in bars]
    right = _length(texts) + 12
    labels = [_fitted(bar.label, (width - right) * 0.48) for bar in bars]
    beside: dict[str, Any] = {"xycoords": axes.get_yaxis_transform(), "textcoords": "offset points", "va": "center"}
    for row, (label, text) in enumerate(zip(labels, texts, strict=True)):
        axes.annotate(label, (0, row), (-7, 0), ha="right", linespacing=0.95, **beside)
        axes.annotate(text, (1, row), (right - 4, 0), ha="right", **beside)
    axes.set(yticks=[], ylim=(max(len(bars), 1) - 0.5, -0.5), xlabel=drawing.axis)
    if not np.nan_to_num([lengths, highs]).any():
        axes.set_xlim(0, 1)
    left = _length(labels) + 12
    _scale(axes.xaxis, drawing.share, max(int((width - left - right) / 55), 2))
    return key, left, right


def _grid(axes: Axes, drawing: Grid, width: int) -> float:
    rows = [_fitted(label, width * 0.3) for label in drawing.rows]
    left, offsets = _length(rows) + 12, np.array(drawing.values, float) - drawing.middle
    reach, room = np.abs(np.nan_to_num(offsets)).max() or 1.0, (width - left - 8) / len(drawing.columns)
    size = min(10, room / (2.2 if all(len(text) <= 2 for row in drawing.texts for text in row) else 4))
    for (row, column), offset in np.ndenumerate(np.nan_to_num(offsets)):
        hue = "quiet" if abs(offset) < reach * 1e-6 else "plain" if offset > 0 else "bad"
        shade = 0.15 + 0.55 * abs(offset) / reach
        axes.barh(row, 0.96, 0.92, column - 0.48, color=COLOURS[hue], alpha=shade, linewidth=0)
        axes.text(column, row, drawing.texts[row][column], ha="center", va="center", size=size)
    for row, label in enumerate(rows):
        axes.annotate(label, (-0.5, row), (-7, 0), textcoords="offset points", ha="right", va="center")
    for column, label in enumerate(drawing.columns):
        axes.text(column, -0.6, _fitted(label, room), ha="center", va="bottom", size=9)
    axes.set(xticks=[], yticks=[], xlim=(-0.5, len(drawing.columns) - 0.5), ylim=(len(rows) - 0.5, -1.5))
    axes.set_xlabel(drawing.axis)
    return left


def _columns(axes: Axes, drawing: Columns) -> Key:
    key: Key = []
    if len(drawing.simulated):
        key.append((axes.stairs(drawing.simulated, drawing.edges, fill=True, color=COLOURS["plain"]), "Simulated"))
    if len(drawing.exact):
        alone = not key
        drawn = axes.stairs(drawing.exact, drawing.edges, fill=alone, color=COLOURS["plain"] if alone else INK)
        key.append((drawn, "Exact"))
    start, end = (drawing.edges[0], drawing.edges[-1]) if len(drawing.edges) else (0, 1)
    for order, (label, place) in enumerate(drawing.marks):
        top, flipped = 1 + (1.9 - order % 2) * LINE / PLOT, place > (start + end) / 2
        where = axes.get_xaxis_transform()
        axes.plot([place] * 2, [0, top], ":", color=FAINT, linewidth=1, transform=where, clip_on=False)
        side: dict[str, Any] = {"xytext": (-4 if flipped else 4, 0), "ha": "right" if flipped else "left"}
        axes.annotate(label, (place, top), xycoords=where, textcoords="offset points", va="top", size=9, **side)
    axes.set(xlabel=drawing.axis, xlim=(start, end))
    _scale(axes.yaxis, True, 4)
    _scale(axes.xaxis, False, 6, whole=end - start >= 1)
    axes.xaxis.grid(False)
    return key


def _lines(axes: Axes, drawing: Lines) -> Key:
    key: Key = []
    for order, series in enumerate(drawing.series):
        values, lows, highs = _split(series.estimates)
        colour, dashes = LINES[order % len(LINES)], DASHES[order % len(DASHES)]
        axes.fill_between(series.x, lows, highs, color=colour, alpha=0.2, linewidth=0)
        (line,) = axes.plot(series.x, values, color=colour, linestyle=dashes, marker="o", markersize=3)
        key.append((line, textwrap.shorten(series.label, 40, placeholder="\N{HORIZONTAL ELLIPSIS}")))
    if drawing.line is not None:
        key.append((axes.axhline(drawing.line, color=INK, linestyle="--", linewidth=1), drawing.line_label))
    axes.set(xlabel=drawing.x_axis, ylabel=_fitted(drawing.axis, PLOT, lines=1))
    _scale(axes.yaxis, drawing.share, 5)
    if drawing.log_x:
        axes.set_xscale("log")
        axes.xaxis.set_minor_locator(NullLocator())
        axes.xaxis.set_major_formatter(FuncFormatter(lambda value, _: _short(value)))
    elif drawing.ticks:
        places = range(0, len(drawing.ticks), -(-len(drawing.ticks) // 8))
        axes.set_xticks(places, [_fitted(drawing.ticks[place], 440 / len(places), lines=1) for place in places])
        axes.set_xlim(-0.5, len(drawing.ticks) - 0.5)
    else:
        _scale(axes.xaxis, False, 6, whole=all(x == round(x) for series in drawing.series for x in series.x))
    axes.xaxis.grid(False)
    return [(handle, label) for handle, label in key if label]


def _scatter(axes: Axes, drawing: Scatter, width: int) -> Key:
    key: Key = []
    for tone, meaning in drawing.key.items():
        if own := [point for point in drawing.points if point.tone == tone]:
            style: dict[str, Any] = (
                {"markersize": 7, "zorder": 4} if tone in MARKERS else {"markersize": 4.5, "alpha": 0.8}
            )
            places = [point.x for point in own], [point.estimate.value or 0.0 for point in own]
            key.append((axes.plot(*places, MARKERS.get(tone, "o"), color=COLOURS[tone], **style)[0], meaning))
    named = [point for point in drawing.points if point.label]
    values, lows, highs = _split([point.estimate for point in named])
    xs, targets = np.array([(point.x, point.target) for point in named], float).reshape(-1, 2).T
    axes.plot(*_strokes(xs, xs, lows, highs), color=INK, linewidth=0.8, zorder=3)
    if np.isfinite(targets).any():
        axes.plot(*_strokes(xs, targets, values, values), ":", color=FAINT, linewidth=1, zorder=2)
        key.append((axes.plot(targets, values, "|", color=INK, markersize=8, zorder=5)[0], drawing.target_label))
    axes.margins(0.06, 0.14)
    axes.set(xlabel=drawing.x_axis, ylabel=_fitted(drawing.axis, PLOT * SCATTER_STRETCH, lines=1))
    _name_points(axes, named, width - 60, PLOT * SCATTER_STRETCH)
    _scale(axes.yaxis, False, 5)
    _scale(axes.xaxis, False, 8, whole=all(point.x == round(point.x) for point in drawing.points))
    axes.xaxis.grid(False)
    return key


def _name_points(axes: Axes, points: Sequence[Point], width: float, height: float) -> None:
    """Write each point's label in the nearest line above or below it that is free, with a thread to the point."""
    (left, right), (bottom, top) = axes.get_xlim(), axes.get_ylim()
    taken: list[tuple[float, float, float]] = []  # the ends of each label, and its height
    for point in points:
        value, label = point.estimate.value or 0.0, _fitted(point.label, width / 3, lines=1)
        x, y, length = (
            (point.x - left) / (right - left) * width,
            (value - bottom) / (top - bottom) * height,
            _length([label]) * 0.9,
        )
        start = min(max(x - length / 2, 0), width - length)
        lines = [
            y + side * step * 12 for step in range(1, 12) for side in ((-1, 1) if point.tone == "warning" else (1, -1))
        ]
        free = (
            line
            for line in lines
            if 4 < line < height - 4
            if not any(start < end and begin < start + length and abs(line - other) < 11 for begin, end, other in taken)
        )
        line = next(free, y)
        taken.append((start - 3, start + length + 3, line))
        thread = {"arrowstyle": "-", "color": FAINT, "linewidth": 0.5, "shrinkA": 0} if abs(line - y) > 13 else None
        place: dict[str, Any] = {"textcoords": "offset points", "ha": "center", "va": "center", "arrowprops": thread}
        axes.annotate(label, (point.x, value), (start + length / 2 - x, line - y), size=9, zorder=6, **place)


def _scale(axis: Any, share: bool, ticks: int, whole: bool = False) -> None:
    axis.set_major_locator(MaxNLocator(ticks, steps=[1, 2, 5, 10], integer=whole, min_n_ticks=1 if whole else 2))
    axis.set_major_formatter(FuncFormatter(lambda value, _: numbers.number(round(value, 12), share, 6)))
    axis.grid(True)


def _short(value: float) -> str:
    size, letter = next((pair for pair in ((1e9, "G"), (1e6, "M"), (1e3, "k")) if value >= pair[0]), (1, ""))
    return numbers.number(value / size) + letter


def _split(estimates: Sequence[Estimate]) -> Any:
    return np.array(estimates, float).reshape(-1, 3).T


def _strokes(*ends: Any) -> tuple[Any, Any]:
    """Return one broken line through many strokes, which draws far faster than a line for each."""
    gaps = np.full(len(ends[0]), np.nan)
    return np.column_stack([*ends[:2], gaps]).ravel(), np.column_stack([*ends[2:], gaps]).ravel()


def _length(texts: Sequence[str]) -> float:
    def letters(line: str) -> float:
        return sum(
            1.8 if unicodedata.east_asian_width(sign) in "WF" else 1.25 if sign.isupper() else 1 for sign in line
        )

    return LETTER * max((letters(line) for text in texts for line in text.splitlines()), default=0)


def _fitted(text: str, room: float, lines: int = 2) -> str:
    letters = max(int(room * len(text) / max(_length([text]), 1)), 4)
    wrapped = textwrap.wrap(text, letters)
    cut = "\N{HORIZONTAL ELLIPSIS}" if len(wrapped) > lines else ""
    return "\n".join(wrapped[:lines]) + cut
