"""Words the section on strategy: the tournament, the best choices, and restricted play."""

from dataclasses import dataclass
from typing import Any

from fairgame.documents.document import Block, Heading, Section
from fairgame.documents.payoff_text import moves_named
from fairgame.documents.phrases import Remark, listed
from fairgame.evaluation.allowance import Allowances
from fairgame.evaluation.batch import Batch
from fairgame.evaluation.evaluator import OverBudget
from fairgame.evaluation.findings import Finding
from fairgame.evaluation.strong_play import solve_reply
from fairgame.questions.choices.advice import Advice, advise
from fairgame.questions.choices.wording import advice_record, choice_blocks, why_not
from fairgame.questions.restrict.dominance import Dominance, judge_options
from fairgame.questions.restrict.restricted_play import Restrictions, restrict_best
from fairgame.questions.restrict.wording import dominance_remarks, restriction_blocks, restriction_record
from fairgame.questions.review import ReportSection, Review
from fairgame.questions.tournament.round_robin import Tournament, hold_tournament, usual_plays
from fairgame.questions.tournament.wording import tournament_blocks, tournament_record

UNSOLVED_REPLY_SHARE = 0.2  # of the allowance for a best reply, which has little hope if the fixed play is unsolved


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


def ask(review: Review, allowances: Allowances) -> StrategyReview | None:
    """Return None for a game that has no choices."""
    evaluator, match, main = review.evaluator, review.match, review.evidence
    if not match.has_choices:
        return None
    expert = review.best_play
    if not expert.solution:
        expert = solve_reply(evaluator, match, allowances["reply"].part(1 if main.solution else UNSOLVED_REPLY_SHARE))
    restrictions = restrict_best(evaluator, match, expert, allowances["bars"], known=[main])
    return StrategyReview(
        tournament=hold_tournament(evaluator, match, usual_plays(match), expert, allowances, known=[main]),
        advice=advise(expert),
        restrictions=restrictions,
        dominance=judge_options(Batch(evaluator, allowances["dominance"], known=[main]), match, expert, restrictions),
    )


def remarks(review: Review) -> list[Remark]:
    found = review.answer(ask)
    return dominance_remarks(review.evidence.match, found.dominance) if found else []


def section(review: Review) -> Section:
    found = review.answer(ask)
    if found is None:
        return Section("Strategy", [])
    parts = {
        "Which play does best": tournament_blocks(found.tournament, folded=True),
        "The best choices": choice_blocks(found.advice),
        "Playing without an option": restriction_blocks(found.restrictions, found.dominance, folded=True),
    }
    blocks: list[Block] = [remark.paragraph for remark in remarks(review)]
    for title, part in parts.items():
        blocks += [Heading(title), *part] if part else []
    return Section("Strategy", blocks)


def left_out(review: Review) -> list[str]:
    more = review.more_effort
    found, match, gaps = review.answer(ask), review.evidence.match, []
    if found is None:
        return []
    if missed := found.tournament.left_out:
        gaps += [f"{listed(missed, most=4)}, in the tournament. Try {more}, or: {match.command('tournament')}"]
    if refusal := found.advice.expert.refusal:
        gaps += [f"the best choices: {why_not(found.advice)}." + f" Try {more}." * isinstance(refusal, OverBudget)]
    if moves := found.restrictions.left_out:
        gaps += [
            f"what a player loses without {moves_named(match, moves)}. Try {more}, or: {match.command('restrict')}"
        ]
    if found.dominance.unconfirmed:
        gaps += [f"whether an option is dead or dominant. One may be, and {more} may tell."]
    return gaps


def record(review: Review) -> dict[str, Any]:
    if (found := review.answer(ask)) is None:
        return {"strategy": None}
    parts = {
        "tournament": tournament_record(found.tournament),
        "choices": advice_record(found.advice),
        "restrict": restriction_record(found.restrictions, found.dominance),
    }
    return {"strategy": parts}


SECTION = ReportSection(ask, section, remarks, record, left_out)
