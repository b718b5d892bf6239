"""The report's section on lead changes and comebacks."""

from functools import partial

from fairgame.documents.document import Section
from fairgame.documents.phrases import Remark
from fairgame.evaluation.allowance import Allowances
from fairgame.questions.drama.drama_metrics import Drama, measure_drama_at_best
from fairgame.questions.drama.wording import blocks, drama_record, left_out, runaway_sentence
from fairgame.questions.review import ReportSection, Review
from fairgame.questions.seats.section import ask as ask_seats
from fairgame.questions.skill.section import ask as ask_skill


def ask(review: Review, allowances: Allowances) -> Drama:
    skill = partial(review.answer, ask_skill)
    allowance = allowances["trained" if review.learned else "games"]
    return measure_drama_at_best(review.evaluator, review.match, allowance, skill, known=[review.evidence])


def remarks(review: Review) -> list[Remark]:
    drama = review.answer(ask)
    return [
        Remark(runaway_sentence(drama), "warning", drama.match.command("drama"), finding) for finding in drama.findings
    ]


def section(review: Review) -> Section:
    """Return the section, which is empty if no game finished, or all were certain and no seats compete."""
    swings = review.answer(ask).swings
    dull = not swings or (swings.certain.all() and not _has_rivalry(review))
    return Section("Drama", [] if dull else blocks(review.answer(ask)))


def _has_rivalry(review: Review) -> bool:
    """Say whether the seats could be judged against each other at any level of play."""
    return review.answer(ask_seats).judged or any(
        rung.seats and rung.seats.judged for rung in review.answer(ask_skill).rungs
    )


SECTION = ReportSection(
    ask,
    section,
    remarks,
    record=lambda review: {"drama": drama_record(review.answer(ask))},
    left_out=lambda review: left_out(review.answer(ask)),
)
