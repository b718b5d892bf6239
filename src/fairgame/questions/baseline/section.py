"""The part of a report on what has moved since a study's baseline. It is shown in the section on claims."""

from typing import Any

from fairgame.documents.change_tables import change_record
from fairgame.evaluation.allowance import Allowances
from fairgame.questions.baseline.baseline_file import baseline_path, read_baseline
from fairgame.questions.baseline.drift import Drift, since
from fairgame.questions.review import ReportSection, Review


def ask(review: Review, _allowances: Allowances) -> Drift | None:
    subject = review.subject
    baseline = read_baseline(baseline_path(subject.path)) if subject.path else None
    if baseline is None:
        return None
    tolerance = subject.tolerance
    return since(baseline, review.evidence, [review.evidence.run.n], 0, tolerance)[0]


def record(review: Review) -> dict[str, Any]:
    drift = review.answer(ask)
    return {"changes": {one.key: change_record(one) for one in drift.changes} if drift else None}


SECTION = ReportSection(ask, record=record)
