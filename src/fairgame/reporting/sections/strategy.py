"""Words the section on strategy: the tournament, the best choices, and restricted play."""

from fairgame.questions.gathering.inquiries import OverBudget
from fairgame.questions.reviews import Review
from fairgame.reporting.choices import choice_blocks, why_not
from fairgame.reporting.document import Block, Heading, Section
from fairgame.reporting.payoffs import moves_named
from fairgame.reporting.phrases import Remark, listed
from fairgame.reporting.restrictions import dominance_remarks, restriction_blocks
from fairgame.reporting.tournaments import tournament_blocks


def remarks(review: Review) -> list[Remark]:
    return dominance_remarks(review.evidence.match, review.strategy.dominance) if review.strategy else []


def section(review: Review) -> Section:
    found = review.strategy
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


def left_out(review: Review, more: str) -> list[str]:
    """Say what the budget did not cover. `more` is the option that raises it."""
    found, match, gaps = review.strategy, review.evidence.match, []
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
