"""The report's section on luck and skill."""

from fairgame.documents.document import Section
from fairgame.documents.phrases import Remark
from fairgame.evaluation.allowance import Allowances
from fairgame.evaluation.evidence import Evidence
from fairgame.players.match import Match
from fairgame.questions.claims.section import claims_evidence
from fairgame.questions.review import ReportSection, Review
from fairgame.questions.skill.ladder import Skill, measure_skill
from fairgame.questions.skill.wording import blocks, left_out, seats_by_level, skill_record, summary


def ask(review: Review, allowances: Allowances) -> Skill:
    known, further = [review.evidence, *claims_evidence(review)], []
    if review.learned and review.good_evidence:
        known.append(review.good_evidence)
        further.append(str(review.learned.players[0]))
    return measure_skill(review.evaluator, review.match, allowances, known, further=further)


def remarks(review: Review) -> list[Remark]:
    """Return the verdict's remarks: any finding, the seats at other levels of play, and the measured skill."""
    skill = review.answer(ask)
    match = review.match
    command = Match(match.program, match.variants, match.changes).command("skill")  # which takes no --play
    found = [Remark(summary(skill), "warning", command, finding) for finding in skill.findings]
    analysed = review.evidence.match
    already_reported = (
        str(analysed.players[0]) if analysed.symmetric and analysed.players[0].kind.from_rule_file else ""
    )
    if levels := seats_by_level(skill, already_reported):
        found += [Remark(levels, "note", command, rank=1)]
    if skill.verdict == "skill":
        found += [Remark(summary(skill), "note", command, rank=5)]
    return found


def section(review: Review) -> Section:
    return Section("Luck and skill", blocks(review.answer(ask)))


def gathered(review: Review) -> list[Evidence]:
    return [rung.table for rung in review.answer(ask).rungs if rung.table]


SECTION = ReportSection(
    ask,
    section,
    remarks,
    record=lambda review: {"skill": skill_record(review.answer(ask))},
    left_out=lambda review: left_out(review.answer(ask)),
    gathered=gathered,
)
