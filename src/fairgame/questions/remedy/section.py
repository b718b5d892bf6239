"""The part of a report that looks for a remedy for unfair seats. It is told in the scorecard."""

from typing import Any

from fairgame.documents.document import Paragraph, Section
from fairgame.evaluation.allowance import Allowances
from fairgame.questions.remedy.search import Remedy, find_remedy
from fairgame.questions.review import ReportSection, Review
from fairgame.questions.seats.fairness import judge_seats
from fairgame.questions.seats.wording import seats_record, spread_of_seats


def ask(review: Review, allowances: Allowances) -> Remedy | None:
    """Look for a remedy under the scorecard's play. Trained players are slow, so the file's play screens for them."""
    leading, within = review.leading_evidence, review.settings.fair_within
    if (seats := judge_seats(leading, within)).verdict != "unfair" or not leading.match.symmetric:
        return None
    proxy = review.evidence if leading.match.needs_training else leading
    if proxy.match.needs_training or judge_seats(proxy, within).best.number != seats.best.number:
        return None
    return find_remedy(review.evaluator, leading, proxy, allowances, review.settled)


def remedy_sentence(remedy: Remedy) -> str:
    change, game = remedy.change, remedy.evidence.match.game
    if change.variant:
        what = f'the variant "{change.variant.replace("_", " ")}"'
    else:
        name = game.rules.__rules__[change.rule].doc.partition(". ")[0].removesuffix(".") or change.rule.replace(
            "_", " "
        )
        place = "" if change.item is None else f"number {change.item + 1} of "
        what = f'{place}"{name}" at {change.value} and not {change.old},'
    return f"With {what} they are fair: {spread_of_seats(remedy.seats)}."


def section(review: Review) -> Section:
    if not (remedy := review.answer(ask)):
        return Section("", [])
    basis = (
        "It was solved exactly." if remedy.seats.exact else "It was confirmed on games that had no part in finding it."
    )
    text = f"{remedy_sentence(remedy)} {basis}"
    return Section("A remedy", [Paragraph(text, "good", remedy.evidence.match.command("simulate"))])


def record(review: Review) -> dict[str, Any]:
    if not (remedy := review.answer(ask)):
        return {"remedy": None}
    change = remedy.change
    rules = {change.key: change.value} if change.rule else {}
    return {"remedy": {"variant": change.variant or None, "rules": rules, "seats": seats_record(remedy.seats)}}


SECTION = ReportSection(ask=ask, section=section, record=record, topic="seats")
