"""Assembles a report's verdict and sections into documents and JSON."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from fairgame.documents.document import Block, Details, Document, Link, Section
from fairgame.documents.phrases import Remark, capitalise_first
from fairgame.questions import registry
from fairgame.questions.overview.section import caveats
from fairgame.questions.review import Review

MAX_REMARKS = 6  # paragraphs in the verdict; further warnings are folded away
FILE_LABELS = {".html": "The report", ".json": "Its data", ".md": "Its summary", ".svg": "The summary's chart"}


def remarks(review: Review) -> list[Remark]:
    """Return what every section has to say for the verdict, worst first."""

    def order(remark: Remark) -> tuple[int, int]:
        return (
            (0, registry.finding_codes().index(remark.finding.code))
            if remark.finding and not remark.rank
            else (1 if remark.rank >= 0 else -1, remark.rank)
        )

    return sorted((remark for part in review.sections.values() for remark in part.remarks(review)), key=order)


def verdict(review: Review) -> list[Block]:
    """Return the few sentences that a report opens with."""
    shown = [remark for remark in remarks(review) if remark.in_verdict]
    blocks = caveats(review.evidence.match)
    room = MAX_REMARKS - len(blocks)
    blocks += [remark.paragraph for remark in shown[:room]]
    rest = [remark.paragraph for remark in shown[room:] if remark.tone in ("bad", "warning")]
    return [*blocks, Details(f"{len(rest)} more to look at", rest)] if rest else blocks


def report_document(review: Review) -> Document:
    """Return a whole report."""
    game = review.evidence.match.game
    sections = [
        Section("The verdict", verdict(review)),
        *(part.section(review) for part in review.sections.values() if part.section),
    ]
    return Document(game.name, sections, capitalise_first(game.doc.removeprefix(f"{game.name}: ")))


def brief_document(review: Review, paths: Sequence[Path]) -> Document:
    """Return a report's verdict, and where the rest of it is."""
    links = [Link(FILE_LABELS[path.suffix], str(path)) for path in paths]
    unfolded = [
        inner for block in verdict(review) for inner in (block.blocks if isinstance(block, Details) else [block])
    ]
    return Document(review.evidence.match.game.name, [Section("", unfolded), Section("", links)])


def index_document(reports: Mapping[str, tuple[Review, str]], index: str = "") -> Document:
    """Return an index of several reports. `reports` maps each name to its review and its page's path, if any."""
    titles = [review.evidence.match.game.name for review, _ in reports.values()]
    sections = []
    for title, (name, (review, path)) in zip(titles, reports.items(), strict=True):
        blocks = verdict(review)[:3]
        if path:
            blocks.append(Link("The report", path))
        sections.append(Section(f"{title} ({name})" if titles.count(title) > 1 else title, blocks))
    sections.append(Section("", [Link("All reports", index)] if index else []))
    return Document("Reports", sections)


def report_record(review: Review) -> dict[str, Any]:
    """Return the keys of report.json that are a report's own."""
    record: dict[str, Any] = {}
    for part in review.sections.values():
        if part.record:
            record |= part.record(review)
    by_finding = {remark.finding: remark for remark in remarks(review)}
    findings = [
        {
            "code": one.code,
            "text": by_finding[one].text,
            "metrics": one.keys,
            "proved": one.proved,
            "command": by_finding[one].command or None,
        }
        for one in review.findings
    ]
    return record | {"findings": findings, "left_out": review.left_out}
