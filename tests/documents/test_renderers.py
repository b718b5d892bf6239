"""Text stays text in every rendering."""

import html
import io
import re
from xml.etree import ElementTree

import pytest
from markdown_it import MarkdownIt

from fairgame.documents.document import Bar, Bars, Cell, Chart, Document, Heading, Paragraph, Section, Table
from fairgame.documents.renderers import pages, svg, terminal
from fairgame.documents.renderers.figures import figure
from fairgame.documents.renderers.markdown import markdown
from fairgame.stats.intervals import Estimate

TEXTS = ['<b>$x_1$ [red] & "co"', "1. *a* _b_ `c` | d", r"# $\frac{ &amp; ~~e~~", "- 龍 ![f](g)"]


def chart(text, value=0.5):
    return Chart(text, text, Bars([Bar(text, Estimate(value, 0.4, 0.6), 0.5, "50%")], text))


def document(text):
    blocks = [Heading(text), Paragraph(text), Paragraph(text, "bad"), Table([text], [[Cell(text)]])]
    return Document(text, [Section(text, blocks)])


@pytest.mark.parametrize("text", TEXTS)
def test_text_appears_as_typed(text):
    shown = terminal.laid_out(document(text))
    assert shown.count(text) == 7
    from_markdown = MarkdownIt().enable(["table", "strikethrough"]).render(markdown(document(text)))
    for page in (pages.fragment(document(text)), from_markdown):
        assert [html.unescape(part) for part in re.split("<[^>]*>", page)].count(text) == 7
    drawn = ElementTree.fromstring(svg.standalone(chart(text)))
    assert [one.text for one in drawn.iterfind(".//{*}text")].count(text) == 3
    assert drawn.get("aria-label").startswith(text)


def test_a_figure_draws_without_pyplot_or_maths():
    made = figure(chart(TEXTS[2]))
    made.savefig(picture := io.BytesIO(), format="png")
    assert picture.getvalue().startswith(b"\x89PNG") and made.canvas.manager is None


def test_a_stamp_follows_the_data_but_not_their_last_bits():
    stamps = [svg.stamp(chart("a", value)) for value in (0.5, 0.5 + 1e-15, 0.51)]
    assert stamps[0] == stamps[1] != stamps[2]
    assert svg.standalone(chart("a")) == svg.standalone(chart("a"))
