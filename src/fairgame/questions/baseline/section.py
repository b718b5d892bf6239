"""The part of a report on drift from a study's baseline. It is shown in the section on claims."""

from typing import Any

from fairgame.documents.change_tables import change_record
from fairgame.evaluation.allowance import Allowances
from fairgame.questions.baseline.baseline_file import baseline_path, read_baseline
from fairgame.questions.baseline.drift import Drift, match_drift
from fairgame.questions.review import ReportSection, Review


def ask(review: Review, _allowances: Allowances) -> Drift | None:
    """Compare the report's evidence with the study's baseline in a single look. Return None if there is no baseline."""
    subject = review.subject
    baseline = read_baseline(baseline_path(subject.path)) if subject.path else None
    if baseline is None:
        return None
    drift, _ = match_drift(
        baseline, review.evidence, [review.evidence.run.n], usual_games=0, tolerance=subject.tolerance
    )
    return drift


def record(review: Review) -> dict[str, Any]:
    drift = review.answer(ask)
    return {"changes": {one.key: change_record(one) for one in drift.changes} if drift else None}


SECTION = ReportSection(ask, record=record)
