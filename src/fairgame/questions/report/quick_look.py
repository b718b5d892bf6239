"""The first answer of `report --watch` to a save: a quick scorecard, and what moved."""

import json
import time
from pathlib import Path
from typing import Any

from fairgame.documents import numbers
from fairgame.documents.document import Block, Document, Paragraph, Scorecard, Section
from fairgame.documents.metric_names import metric_in_words
from fairgame.documents.metric_tables import match_description
from fairgame.evaluation.evidence import Evidence
from fairgame.questions.good_play.scorecard import verdict_rows
from fairgame.questions.good_play.verdicts import Verdicts
from fairgame.questions.subject import read_subject
from fairgame.simulation.opened_files import recording_opened_files
from fairgame.stats import intervals
from fairgame.stats.intervals import Estimate

MAX_MOVES = 8
MOVING_KINDS = ("win_seat", "win_role", "draw", "unfinished", "turns", "score")
SURE = 2  # a figure has moved if its difference is so many times the margin of a 95% interval, since many are looked at


def quick_answer(game: str, options: dict[str, Any], notes: Path) -> Document:
    """Return a scorecard under the file's own play. `notes` keeps the game's files and figures for the next save."""
    with recording_opened_files() as opened:
        subject = read_subject(game, options)  # type: ignore[arg-type]
    evidence = subject.evaluator.evaluate(subject.match, (), subject.command_allowances("report")["quick"])
    rows = verdict_rows(Verdicts.of(evidence, subject.settings.fair_within))
    before = json.loads(notes.read_text("utf-8"))["figures"] if notes.exists() else None
    figures = {one.key: evidence.reading(one).estimate for one in evidence.default_metrics if one.kind in MOVING_KINDS}
    files = sorted(str(path.resolve()) for path in {*opened, *subject.match.game.sources})
    notes.write_text(json.dumps({"files": files, "figures": figures}), "utf-8")
    blocks: list[Block] = [Scorecard([row.line for row in rows])]
    if before is not None:
        moves = _moves(evidence, {key: Estimate(*one) for key, one in before.items()}, figures)
        blocks += [Paragraph(text, "warning") for text in moves[:MAX_MOVES]]
        blocks += [] if moves else [Paragraph("No win, score or length was seen to move since the last save.")]
    title = f"{subject.match.game.name}, a quick look at {time.strftime('%H:%M:%S')}"
    return Document(title, [Section("", blocks)], match_description(subject.match))


def _moves(evidence: Evidence, before: dict[str, Estimate], after: dict[str, Estimate]) -> list[str]:
    moves = []
    for key in after:
        metric = evidence.metric(key)
        if key not in before or metric.spread or None in (*before[key], *after[key]):
            continue
        change, low, high = (one or 0.0 for one in intervals.difference(after[key], before[key]))
        if abs(change) > SURE * (high - low) / 2 + 1e-9:
            old, new = (numbers.brief(one[key], metric.is_share) for one in (before, after))
            moves.append(f"Moved: {metric_in_words(evidence.match, metric)}, from {old} to {new}.")
    return moves
