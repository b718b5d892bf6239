"""Looks for the findings that a study forbids, and asks only the questions that can find them."""

from collections.abc import Callable, Collection, Sequence

from fairgame.questions.agreement.checks import cross_check, formula_values
from fairgame.questions.fairness.events import count_events
from fairgame.questions.fairness.lengths import measure_lengths
from fairgame.questions.fairness.roles import judge_roles
from fairgame.questions.fairness.seats import judge_seats
from fairgame.questions.findings import CODES, Finding
from fairgame.questions.gathering.evidence import Evidence
from fairgame.questions.gathering.inquiries import Inquiry
from fairgame.questions.luck.drama import watch_best
from fairgame.questions.luck.skill import climb
from fairgame.questions.reviews import review
from fairgame.questions.strategy.reviews import study_strategy

Question = Callable[[Inquiry, Evidence], Sequence[Finding]]
QUESTIONS: dict[tuple[str, ...], Question] = {
    ("seat_cannot_win", "seat_advantage"): lambda asking, main: judge_seats(main, asking.settings.fair_within).findings,
    ("role_advantage",): lambda asking, main: judge_roles(main, asking.settings.fair_within, matchups=False).findings,
    ("unfinished_games",): lambda _, main: measure_lengths(main).findings,
    ("event_never_happens",): lambda _, main: count_events(main).findings,
    ("exact_mismatch", "formula_mismatch"): lambda asking, main: (
        cross_check(asking, formula_values(main.match)).findings
    ),
    ("dominant_strategy", "option_never_best"): lambda *both: getattr(study_strategy(*both), "findings", ()),
    ("no_skill",): lambda asking, _: climb(asking).findings,
    ("runaway_leader",): lambda asking, _: (
        watch_best(asking, None if asking.strongest.solution else climb(asking)).findings
    ),
}


def find_forbidden(inquiry: Inquiry, main: Evidence, codes: Collection[str]) -> tuple[Finding, ...]:
    """Return the findings that have these codes, worst first. A code with no question here takes a whole review."""
    if set(codes) <= {code for served in QUESTIONS for code in served}:
        asked = [ask for served, ask in QUESTIONS.items() if set(served) & set(codes)]
        found = [finding for ask in asked for finding in ask(inquiry, main)]
    else:
        found = review(inquiry.match, inquiry.settings).findings
    return tuple(sorted((one for one in found if one.code in codes), key=lambda one: CODES.index(one.code)))
