"""The report's section on roles."""

from typing import Any

from fairgame.documents.document import Section
from fairgame.documents.phrases import Remark
from fairgame.evaluation.allowance import Allowances
from fairgame.questions.review import ReportSection, Review
from fairgame.questions.roles.role_balance import Roles, judge_roles
from fairgame.questions.roles.wording import role_blocks, role_remarks, roles_record


def ask(review: Review, _allowances: Allowances) -> Roles:
    return judge_roles(review.evidence, review.settings.fair_within)


def remarks(review: Review) -> list[Remark]:
    return role_remarks(review.evidence, review.answer(ask))


def section(review: Review) -> Section:
    return Section("Roles", role_blocks(review.evidence, review.answer(ask), folded=True))


def record(review: Review) -> dict[str, Any]:
    return {"roles": roles_record(review.answer(ask))}


SECTION = ReportSection(ask=ask, section=section, remarks=remarks, record=record, topic="roles")
