"""The report's section on the cards that go with winning."""

from typing import Any

from fairgame.documents.document import Details, Section
from fairgame.documents.phrases import Remark
from fairgame.evaluation.allowance import Allowances
from fairgame.questions.cards.lift import Deck, card_events, estimate_lifts
from fairgame.questions.cards.wording import DEFAULT_SHOWN, card_blocks, card_remarks, cards_record
from fairgame.questions.price.section import ask as ask_price
from fairgame.questions.review import ReportSection, Review


def ask(review: Review, _allowances: Allowances) -> tuple[Deck, ...]:
    return estimate_lifts(review.evidence, card_events(review.match), review.settings.fair_within)


def remarks(review: Review) -> list[Remark]:
    return [] if review.answer(ask_price) else card_remarks(review.evidence, review.answer(ask))


def section(review: Review) -> Section:
    decks = [deck for deck in review.answer(ask) if deck.cards[0].lift.value is not None]
    blocks = card_blocks(review.evidence, decks, DEFAULT_SHOWN, folded=True)
    if review.answer(ask_price) is not None and blocks:  # which measures cause, where this is only association
        return Section("", [Details("What goes with winning", blocks)])
    return Section("What goes with winning", blocks)


def record(review: Review) -> dict[str, Any]:
    return {"cards": cards_record(review.evidence, review.answer(ask))}


SECTION = ReportSection(ask=ask, section=section, remarks=remarks, record=record, topic="cards")
