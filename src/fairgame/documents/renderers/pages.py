"""Shows a document as HTML: a page that needs no other file, or a part of a notebook."""

import functools
import hashlib
import itertools
from typing import Any
from urllib.parse import quote

import jinja2
from markupsafe import Markup

from fairgame.documents.document import Block, Chart, Details, Document, Scorecard, Table

MARK = '<meta name="generator" content="fairgame, format 1">'


def page(document: Document) -> str:
    """Return a whole HTML file."""
    return _rendered(document, whole=True)


def fragment(document: Document) -> str:
    """Return HTML to go inside another page, as `_repr_html_` must."""
    return _rendered(document, whole=False)


def _rendered(document: Document, whole: bool) -> str:
    serial = itertools.count()

    def draw(chart: Chart, narrow: bool) -> Markup:
        from fairgame.documents.renderers import figures, svg

        salt = hashlib.sha256(f"{next(serial)} {chart}".encode()).hexdigest()
        return Markup(svg.inline(chart, figures.NARROW if narrow else figures.WIDE, salt))

    blocks = [inner for section in document.sections for block in section.blocks for inner in _unfolded(block)]
    return (
        _templates()
        .get_template("page.html")
        .render(
            document=document,
            whole=whole,
            draw=draw,
            mark=Markup(MARK),
            sorts=any(isinstance(block, Table) and block.sortable for block in blocks),
            has_scorecard=any(isinstance(block, Scorecard) for block in blocks),
        )
    )


def _unfolded(block: Block) -> list[Block]:
    return [inner for one in block.blocks for inner in _unfolded(one)] if isinstance(block, Details) else [block]


@functools.cache
def _templates() -> Any:
    templates = jinja2.Environment(
        loader=jinja2.PackageLoader("fairgame.documents.renderers"),
        autoescape=True,
        trim_blocks=True,
        lstrip_blocks=True,
        undefined=jinja2.StrictUndefined,
    )
    templates.filters |= {"kind": lambda block: type(block).__name__, "path": quote}
    return templates
