"""The report's section on lead changes and comebacks."""

from dataclasses import replace
from functools import partial

import numpy as np

from fairgame.documents import numbers
from fairgame.documents.document import Chart, Section
from fairgame.documents.phrases import Remark, ScoreRow
from fairgame.evaluation.allowance import Allowances
from fairgame.questions.drama.drama_metrics import Drama, measure_drama_at_best
from fairgame.questions.drama.wording import blocks, drama_record, left_out, runaway_sentence
from fairgame.questions.review import ReportSection, Review
from fairgame.questions.seats.section import ask as ask_seats
from fairgame.questions.skill.section import ask as ask_skill

FOREGONE, TO_THE_END = 0.15, 0.95  # parts of a game after which it is decided
MIN_TURNS = 4  # in a shorter game, when it is decided tells nothing


def ask(review: Review, allowances: Allowances) -> Drama:
    skill = partial(review.answer, ask_skill)
    allowance = allowances["trained" if review.learned else "games"]
    return measure_drama_at_best(review.evaluator, review.match, allowance, skill, known=[review.evidence])


def remarks(review: Review) -> list[Remark]:
    drama = review.answer(ask)
    return [
        Remark(runaway_sentence(drama), "warning", drama.match.command("drama"), finding) for finding in drama.findings
    ]


def scorecard(review: Review) -> list[ScoreRow]:
    drama = review.answer(ask)
    charts = [block for block in section(review).blocks if isinstance(block, Chart)]
    if not charts or not drama.paths or np.median(drama.paths.turns) < MIN_TURNS:
        return []
    if (drama.metrics["decided"].value or 0.0) < FOREGONE and drama.match.has_no_rivals:  # as the results show
        return []
    part = numbers.number(drama.metrics["decided"].value, True, 2)
    text = f"A game is typically decided {part} of the way through."
    if (drama.metrics["decided"].value or 0.0) >= TO_THE_END:
        text = "A game stays open until its last turns."
    chart = replace(charts[0], title="When games are decided: three examples")
    if drama.findings:
        return [ScoreRow("luck", "watch", f"The early leader runs away. {text}", chart)]
    return [ScoreRow("luck", None, text, chart)]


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
    scorecard=scorecard,
    topic="luck",
    record=lambda review: {"drama": drama_record(review.answer(ask))},
    left_out=lambda review: left_out(review.answer(ask)),
)
