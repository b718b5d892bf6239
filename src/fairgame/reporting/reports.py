"""Puts the sections of a report in order, under its verdict."""

from collections.abc import Mapping

from fairgame.questions.findings import CODES
from fairgame.questions.reviews import Review
from fairgame.reporting.document import Block, Details, Document, Link, Section
from fairgame.reporting.phrases import Remark
from fairgame.reporting.sections import checks, claims, events, lengths, seats, setting, variants

SECTIONS = (setting, seats, lengths, events, checks, variants, claims)
MOST_REMARKS = 6


def remarks(review: Review) -> list[Remark]:
    """Return what every section has to say for the verdict, worst first."""

    def order(remark: Remark) -> tuple[int, int]:
        return (0, CODES.index(remark.finding.code)) if remark.finding and not remark.rank else (1, remark.rank)

    return sorted((remark for module in SECTIONS for remark in module.remarks(review)), key=order)


def verdict(review: Review) -> list[Block]:
    """Return the few sentences that a report opens with."""
    said = [remark for remark in remarks(review) if remark.in_verdict]
    blocks: list[Block] = [remark.paragraph for remark in said[:MOST_REMARKS]]
    rest = [remark.paragraph for remark in said[MOST_REMARKS:] if remark.tone in ("bad", "warning")]
    return blocks + [Details(f"{len(rest)} more to look at", rest)] * bool(rest)


def report_document(review: Review) -> Document:
    """Return a whole report."""
    game = review.evidence.match.game
    sections = [Section("The verdict", verdict(review)), *(module.section(review) for module in SECTIONS)]
    return Document(game.name, sections, game.doc)


def index_document(reviews: Mapping[str, Review]) -> Document:
    """Return the way into several reports, which are given by the names of their folders."""
    sections = []
    for name, review in reviews.items():
        title = review.evidence.match.game.name
        twins = sum(other.evidence.match.game.name == title for other in reviews.values()) > 1
        link = Link("Read the report", f"{name}/index.html")
        sections.append(Section(f"{title} ({name})" if twins else title, [*verdict(review)[:3], link]))
    return Document("Reports", sections)
