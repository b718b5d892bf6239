"""The report's section on strategy: the tournament, the best choices, and restricted play."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from fairgame.concurrency import side_by_side
from fairgame.documents.document import Block, Heading, Section
from fairgame.documents.payoff_text import format_moves
from fairgame.documents.phrases import Remark, ScoreRow, join_list
from fairgame.evaluation.allowance import Allowances
from fairgame.evaluation.batch import Batch
from fairgame.evaluation.evaluator import OverBudget
from fairgame.evaluation.findings import Finding
from fairgame.evaluation.strong_play import solve_reply
from fairgame.questions.choices.advice import Advice, advise
from fairgame.questions.choices.wording import advice_record, choice_blocks, refusal_reason
from fairgame.questions.restrict.dominance import Dominance, judge_options
from fairgame.questions.restrict.restricted_play import Restrictions, restrict_best, restrict_play
from fairgame.questions.restrict.wording import dominance_remarks, restriction_blocks, restriction_record
from fairgame.questions.review import ReportSection, Review
from fairgame.questions.tournament.round_robin import Tournament, default_entrants, hold_tournament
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
    """Run the three analyses of strategy, or return None if the game has no choices."""
    evaluator, match, main = review.evaluator, review.match, review.evidence
    if not match.has_choices:
        return None
    expert = review.best_play
    if not expert.solution:
        expert = solve_reply(evaluator, match, allowances["reply"].part(1 if main.solution else UNSOLVED_REPLY_SHARE))

    def judge() -> tuple[Restrictions, Dominance]:
        if review.learned and not expert.solution:
            restrictions = restrict_play(evaluator, review.learned, allowances["bars"])
        else:
            restrictions = restrict_best(evaluator, match, expert, allowances["bars"], known=[main])
        batch = Batch(evaluator, allowances["dominance"], known=[main])
        return restrictions, judge_options(batch, match, expert, restrictions)

    tasks: list[Callable[[], Any]] = [
        judge,
        lambda: hold_tournament(evaluator, match, default_entrants(match), expert, allowances, known=[main]),
        lambda: advise(expert),
    ]
    (restrictions, dominance), tournament, advice = side_by_side(tasks)
    return StrategyReview(tournament, advice, restrictions, dominance)


def remarks(review: Review) -> list[Remark]:
    found = review.answer(ask)
    return dominance_remarks(review.evidence.match, found.dominance) if found else []


def scorecard(review: Review) -> list[ScoreRow]:
    """Return a row on options that leave nothing to decide."""
    if not (found := review.answer(ask)):
        return []
    dominance, rows = found.dominance, []
    surely = "" if dominance.basis in ("best", "equilibrium") else "It seems that "
    for finding in dominance.findings:
        is_dominant = finding.code == "dominant_strategy"
        moves = dominance.always if is_dominant else dominance.never
        verb = "is" if len(moves) == 1 else "are"
        fault = "best whenever legal, so there is nothing to decide" if is_dominant else "never the best choice"
        text = f"{surely}{format_moves(review.match, moves)} {verb} {fault}."
        rows.append(ScoreRow("plans", "problem" if is_dominant else "watch", text))
    return rows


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
        if part:
            blocks += [Heading(title), *part]
    return Section("Strategy", blocks)


def left_out(review: Review) -> list[str]:
    """Return a sentence for each analysis that its allowance cut short."""
    more = review.more_effort
    found = review.answer(ask)
    if found is None:
        return []
    match = review.evidence.match
    gaps = []
    if missed := found.tournament.left_out:
        gaps += [f"{join_list(missed, most=4)}, in the tournament. Try {more}, or: {match.command('tournament')}"]
    if refusal := found.advice.expert.refusal:
        suggestion = f" Try {more}." if isinstance(refusal, OverBudget) else ""
        gaps += [f"the best choices: {refusal_reason(found.advice)}.{suggestion}"]
    if moves := found.restrictions.left_out:
        gaps += [
            f"what a player loses without {format_moves(match, moves)}. Try {more}, or: {match.command('restrict')}"
        ]
    if found.dominance.unconfirmed:
        gaps += [f"whether an option is dead or dominant. One may be, and {more} may tell."]
    return gaps


def record(review: Review) -> dict[str, Any]:
    """Return the section's part of report.json."""
    if (found := review.answer(ask)) is None:
        return {"strategy": None}
    parts = {
        "tournament": tournament_record(found.tournament),
        "choices": advice_record(found.advice),
        "restrict": restriction_record(found.restrictions, found.dominance),
    }
    return {"strategy": parts}


SECTION = ReportSection(ask, section, remarks, record, left_out, scorecard=scorecard, topic="plans")
