"""Turns a chart into SVG: to go inside a page, or to be a file of its own."""

import dataclasses
import hashlib
import html
import io
import re
import warnings
from typing import Any

from fairgame.documents.document import Chart
from fairgame.documents.renderers.figures import COLOURS, WIDE, figure, styled

MARK = "<!-- fairgame chart, format 1"
FONTS = "system-ui, -apple-system, 'Segoe UI', Roboto, Helvetica, Arial, sans-serif"
NAMES = {colour: name for name, colour in COLOURS.items()}
NOT_XML = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f]")


def inline(chart: Chart, width: int, salt: str) -> str:
    """Return a chart in the colours of the page round it. `salt` keeps its ids apart from those of other charts."""

    def recoloured(tag: re.Match[str]) -> str:
        return re.sub(r"#[0-9a-f]{6}\b", lambda hue: f"var(--{NAMES[hue[0]]})" if hue[0] in NAMES else hue[0], tag[0])

    drawn = re.sub(r"<[^>]+>", recoloured, _drawn(chart, width, salt, alone=False))
    return re.sub(r' (?:width|height)="[\d.]+pt"', "", drawn, count=2)


def standalone(chart: Chart) -> str:
    """Return the text of an SVG file, whose first line is the chart's `stamp`."""
    return f"{stamp(chart)}\n{_drawn(chart, WIDE, 'fairgame', alone=True)}"


def stamp(chart: Chart) -> str:
    """Return a line that changes with what a chart shows, and not with the Matplotlib that draws it."""
    return f"{MARK}, data {hashlib.sha256(repr(_rounded(dataclasses.astuple(chart))).encode()).hexdigest()[:16]} -->"


def _rounded(value: Any) -> Any:
    if isinstance(value, list | tuple):
        return [_rounded(item) for item in value]
    return f"{round(value, 8) + 0.0:.5g}" if isinstance(value, float) else str(value)


def _drawn(chart: Chart, width: int, salt: str, alone: bool) -> str:
    buffer = io.StringIO()
    with styled({"svg.hashsalt": salt}), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph|Matplotlib currently does not support")  # the browser sets the text
        nothing = dict.fromkeys(("Creator", "Date", "Format", "Type"))
        figure(chart, width, titled=alone).savefig(buffer, format="svg", metadata=nothing, transparent=not alone)
    text = buffer.getvalue()
    text = re.sub(r"<style.*?</style>", "", text[text.index("<svg") :], count=1, flags=re.DOTALL)
    text = re.sub(r'<g id="[^"]*"', "<g", text)
    text = re.sub(r"(<text [^>]*?(?:font-family: |px ))'DejaVu Sans'[^;\"]*", lambda found: found[1] + FONTS, text)
    label = html.escape(f"{chart.title.rstrip('.')}. {chart.description}")
    text = text.replace("<svg", f'<svg role="img" aria-label="{label}" stroke-linejoin="round"', 1)
    return NOT_XML.sub("\N{REPLACEMENT CHARACTER}", re.sub(r"\s*\n\s*", "\n", text))
