"""Asks a report's questions about strategy, within one budget."""

from dataclasses import dataclass

from fairgame.questions.findings import Finding
from fairgame.questions.gathering.evidence import Evidence
from fairgame.questions.gathering.inquiries import BEST_PASSES, BEST_SECONDS, SOLVER_WORK, Inquiry, OverBudget
from fairgame.questions.strategy.choices import Advice, advise
from fairgame.questions.strategy.dominance import Dominance, judge_options
from fairgame.questions.strategy.experts import find_expert
from fairgame.questions.strategy.restrictions import Restrictions, restrict_best
from fairgame.questions.strategy.tournaments import Tournament, hold_tournament, usual_plays

SECONDS = 5.6  # with best play


@dataclass(frozen=True)
class StrategyReview:
    """All that a report says about the choices of a game."""

    tournament: Tournament
    advice: Advice
    restrictions: Restrictions
    dominance: Dominance

    @property
    def findings(self) -> tuple[Finding, ...]:
        return self.dominance.findings


def study_strategy(inquiry: Inquiry, main: Evidence) -> StrategyReview | None:
    """Return None for a game that has no choices. What earlier questions left over is kept for later ones."""
    if not inquiry.match.has_choices:
        return None
    strongest, effort, saved = inquiry.strongest, inquiry.settings.effort, inquiry.left
    spent = BEST_SECONDS * effort / BEST_PASSES * isinstance(strongest.refusal, OverBudget)
    spent = min(strongest.solution.work / SOLVER_WORK, BEST_SECONDS * effort) if strongest.solution else spent
    inquiry.left = SECONDS * effort - spent
    expert = find_expert(inquiry, inquiry.left * (0.5 if main.solution else 0.1))
    restrictions = restrict_best(inquiry, expert, inquiry.left * 0.45)
    for_later = inquiry.left * 0.5
    inquiry.left -= for_later
    dominance = judge_options(inquiry, expert, restrictions)
    inquiry.left = left = max(inquiry.left, 0) + for_later
    plays = usual_plays(inquiry.match)
    tournament = hold_tournament(inquiry, plays, left * 0.3, left * 0.75, expert, solving=bool(main.solution))
    inquiry.left = saved
    return StrategyReview(tournament, advise(expert), restrictions, dominance)
