"""The report's section on luck and skill."""

from fairgame.documents import numbers
from fairgame.documents.document import Section
from fairgame.documents.phrases import Remark, ScoreRow
from fairgame.evaluation.allowance import Allowances
from fairgame.evaluation.evidence import Evidence
from fairgame.players.match import Match
from fairgame.questions.claims.section import claims_evidence
from fairgame.questions.review import ReportSection, Review
from fairgame.questions.skill.ladder import Skill, measure_skill
from fairgame.questions.skill.wording import blocks, left_out, seats_by_level, skill_record, summary

OBVIOUS_SKILL = 0.9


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


def scorecard(review: Review) -> list[ScoreRow]:
    """Return what better play gains, unless that is only the news that it nearly always beats random play."""
    skill = review.answer(ask)
    if skill.verdict == "no_skill":
        return [ScoreRow("luck", "problem", "The choices make next to no difference.")]
    if skill.verdict != "skill" or not (skill.top and (top := skill.top.against) and (low := skill.rungs[0].against)):
        return []
    if (top.skill.value or 0.0) > OBVIOUS_SKILL:
        return []
    ours, theirs = (numbers.short(one.result, not one.games, not skill.by_score) for one in (top, low))
    if skill.by_score and not skill.match.has_no_rivals:
        text = f"Among beginners who choose at random, a good player scores {ours}, and not {theirs}."
    elif skill.match.has_no_rivals:
        text = f"Good play {'scores' if skill.by_score else 'wins'} {ours}, where choosing at random gets {theirs}."
    else:
        text = f"Among beginners who choose at random, a good player takes {ours} of the wins, and not {theirs}."
    return [ScoreRow("luck", None, text)]


def section(review: Review) -> Section:
    return Section("Luck and skill", blocks(review.answer(ask)) if review.match.has_choices else [])


def gathered(review: Review) -> list[Evidence]:
    return [rung.table for rung in review.answer(ask).rungs if rung.table]


SECTION = ReportSection(
    ask,
    section,
    remarks,
    record=lambda review: {"skill": skill_record(review.answer(ask))},
    left_out=lambda review: left_out(review.answer(ask)),
    gathered=gathered,
    scorecard=scorecard,
    topic="luck",
)
