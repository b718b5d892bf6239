"""Assembles a report's scorecard and sections into documents and JSON."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from fairgame.documents import numbers
from fairgame.documents.document import Block, Chart, Details, Document, Link, Paragraph, Scorecard, Section
from fairgame.documents.phrases import Remark, ScoreRow, capitalise_first
from fairgame.questions import registry
from fairgame.questions.good_play.section import basis
from fairgame.questions.overview.section import caveats
from fairgame.questions.report.scorecard import example_blocks
from fairgame.questions.review import Review

INDEX_ROWS = 3  # of each scorecard, in an index of reports
FILE_LABELS = {".html": "The report", ".json": "Its data", ".md": "Its summary", ".svg": "The summary's chart"}


def remarks(review: Review) -> list[Remark]:
    """Return what every section has found, in full, worst first."""

    def order(remark: Remark) -> tuple[int, int]:
        return (
            (0, registry.finding_codes().index(remark.finding.code))
            if remark.finding and not remark.rank
            else (1 if remark.rank >= 0 else -1, remark.rank)
        )

    return sorted((remark for part in review.sections.values() for remark in part.remarks(review)), key=order)


def opening(review: Review, rows: Sequence[ScoreRow]) -> list[Block]:
    """Return any caveats, the scorecard and the line that says what it holds for."""
    scorecard = [Scorecard([row.line for row in rows])] if rows else []
    return [*caveats(review.evidence.match), *scorecard, Paragraph(basis(review), "quiet")]


def report_document(review: Review, rows: Sequence[ScoreRow]) -> Document:
    """Return a whole report: the scorecard, a section for each of its rows, and all the rest folded."""
    full = [(part.topic, part.section(review)) for part in review.sections.values() if part.section]
    lead = _lead_chart(rows)
    sections = [Section("", [*opening(review, rows), *lead])]
    for row in rows:
        shown: list[Block] = [row.chart] if row.chart and row.chart not in lead else [Paragraph(row.text)]
        folded = [block for topic, section in full if topic == row.topic for block in _folded(section)]
        full = [(topic, section) for topic, section in full if topic != row.topic]
        sections.append(Section(row.line.title, [*shown, *example_blocks(row), *folded]))
    found = Details("Every finding, with commands", [one.paragraph for one in remarks(review) if one.in_verdict])
    sections.append(Section("More", [found, *(block for _, section in full for block in _folded(section))]))
    return _titled(review, sections)


def summary_document(review: Review, rows: Sequence[ScoreRow]) -> Document:
    """Return what a Markdown summary holds: the scorecard and its chart."""
    run = review.leading_evidence.run
    games = Paragraph(f"From {numbers.count(run.n, 'game')} with seed {run.seed}.", "quiet")
    return _titled(review, [Section("The verdict", [*opening(review, rows), games, *_lead_chart(rows)])])


def brief_document(review: Review, rows: Sequence[ScoreRow], paths: Sequence[Path]) -> Document:
    """Return a report's scorecard, and where the rest of it is."""
    links = [Link(FILE_LABELS[path.suffix], str(path)) for path in paths]
    return Document(review.evidence.match.game.name, [Section("", opening(review, rows)), Section("", links)])


def index_document(reports: Mapping[str, tuple[str, Sequence[ScoreRow], str]], index: str = "") -> Document:
    """Return an index of several reports. `reports` maps each name to its title, its rows and any page's path."""
    titles = [title for title, _, _ in reports.values()]
    sections = []
    for name, (title, rows, path) in reports.items():
        blocks: list[Block] = [Scorecard([row.line for row in rows[:INDEX_ROWS]])] if rows else []
        blocks += [Link("The report", path)] if path else []
        sections.append(Section(f"{title} ({name})" if titles.count(title) > 1 else title, blocks))
    sections.append(Section("", [Link("All reports", index)] if index else []))
    return Document("Reports", sections)


def _lead_chart(rows: Sequence[ScoreRow]) -> list[Chart]:
    return [row.chart for row in rows if row.chart][:1]


def _folded(section: Section) -> Sequence[Block]:
    """Return a section as one folded block. One with no title has folded its own."""
    return (
        [Details(f"In full: {section.title.lower()}", section.blocks)]
        if section.title and section.blocks
        else section.blocks
    )


def _titled(review: Review, sections: Sequence[Section]) -> Document:
    game = review.evidence.match.game
    return Document(game.name, sections, capitalise_first(game.doc.removeprefix(f"{game.name}: ")))


def report_record(review: Review, rows: Sequence[ScoreRow]) -> dict[str, Any]:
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
    scorecard = [{"topic": row.topic, "status": row.status, "text": row.text} for row in rows]
    return record | {"scorecard": scorecard, "findings": findings, "left_out": review.left_out}
