"""Puts the sections of a report in order, under its verdict."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from fairgame.questions.findings import CODES
from fairgame.questions.reviews import Review
from fairgame.reporting.document import Block, Details, Document, Link, Section
from fairgame.reporting.phrases import Remark, capital
from fairgame.reporting.sections import (
    cards,
    checks,
    claims,
    drama,
    events,
    lengths,
    outlook,
    roles,
    seats,
    setting,
    skill,
    strategy,
    variants,
)

SECTIONS = (setting, seats, roles, cards, lengths, events, checks, strategy, skill, drama, variants, claims, outlook)
MOST_REMARKS = 6
FILES = {".html": "The report", ".json": "Its data", ".md": "Its summary", ".svg": "The summary's chart"}


def remarks(review: Review) -> list[Remark]:
    """Return what every section has to say for the verdict, worst first."""

    def order(remark: Remark) -> tuple[int, int]:
        return (0, CODES.index(remark.finding.code)) if remark.finding and not remark.rank else (1, remark.rank)

    return sorted((remark for module in SECTIONS for remark in module.remarks(review)), key=order)


def verdict(review: Review) -> list[Block]:
    """Return the few sentences that a report opens with."""
    said = [remark for remark in remarks(review) if remark.in_verdict]
    blocks = setting.caveats(review.evidence.match)
    room = MOST_REMARKS - len(blocks)
    blocks += [remark.paragraph for remark in said[:room]]
    rest = [remark.paragraph for remark in said[room:] if remark.tone in ("bad", "warning")]
    return blocks + [Details(f"{len(rest)} more to look at", rest)] * bool(rest)


def report_document(review: Review) -> Document:
    """Return a whole report."""
    game = review.evidence.match.game
    sections = [Section("The verdict", verdict(review)), *(module.section(review) for module in SECTIONS)]
    return Document(game.name, sections, capital(game.doc.removeprefix(f"{game.name}: ")))


def brief_document(review: Review, paths: Sequence[Path]) -> Document:
    """Return a report's verdict, and where the rest of it is."""
    links = [Link(FILES[path.suffix], str(path)) for path in paths]
    unfolded = [
        inner for block in verdict(review) for inner in (block.blocks if isinstance(block, Details) else [block])
    ]
    return Document(review.evidence.match.game.name, [Section("", unfolded), Section("", links)])


def index_document(reports: Mapping[str, tuple[Review, str]], index: str = "") -> Document:
    """Return the way into several reports. Each comes by name, with the path of its page if it has one."""
    titles = [review.evidence.match.game.name for review, _ in reports.values()]
    sections = [
        Section(
            title + f" ({name})" * (titles.count(title) > 1),
            [*verdict(review)[:3], *[Link("The report", path)] * bool(path)],
        )
        for title, (name, (review, path)) in zip(titles, reports.items(), strict=True)
    ]
    return Document("Reports", [*sections, Section("", [Link("All reports", index)] * bool(index))])
