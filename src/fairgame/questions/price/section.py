"""The report's section on cards: a screen of them all, with the worst two confirmed."""

from dataclasses import replace
from typing import Any

import numpy as np

from fairgame.documents import numbers
from fairgame.documents.document import Details, Section, Status
from fairgame.documents.phrases import Remark, ScoreRow, join_list
from fairgame.errors import InputError
from fairgame.evaluation.allowance import Allowances
from fairgame.evaluation.evaluator import Evaluator
from fairgame.evaluation.good_play import all_learned, is_beaten
from fairgame.evaluation.marked_games import marked_games
from fairgame.players.match import Match
from fairgame.questions.price import wording
from fairgame.questions.price.card_set import find_cards, offers_of
from fairgame.questions.price.lab import Lab
from fairgame.questions.price.pricing import Pricing, Request, price_cards
from fairgame.questions.review import ReportSection, Review

CONFIRMED = 2
EXAMPLE_GAMES = 100


def ask(review: Review, allowances: Allowances) -> Pricing | None:
    """Price the game's cards, or return None if it has none, or no good player."""
    if not offers_of(review.match):
        return None
    try:
        if not (match := _good_players(review)):
            return None
        lab = Lab(review.evaluator, match, find_cards(review.evaluator, match), allowances)
        best = review.best_play.solution if review.good_play else None
        return price_cards(lab, Request(most=CONFIRMED, pairs=False), best)
    except InputError:  # the game is too slow, too large or foregone, as `price` would say
        return None


def _good_players(review: Review) -> Match | None:
    """Return the match of `learned`, unless that is weak. A play that was asked for serves only if it is trained."""
    match, good = review.match, review.good_play
    if not good:
        return match if match.needs_training and match.symmetric and not match.is_open else None
    if good.refusal or (good.contests and is_beaten(good.contests[0])):
        return None
    return all_learned(review.evaluator, match)


def remarks(review: Review) -> list[Remark]:
    return wording.card_remarks(pricing) if (pricing := review.answer(ask)) else []


def scorecard(review: Review) -> list[ScoreRow]:
    """Return the row on cards, and one on plans if good players have only one."""
    if not (pricing := review.answer(ask)):
        return []
    strong, weak = pricing.with_verdict("strong"), pricing.with_verdict("weak")
    sentences = [wording.card_headline(pricing, cards[0]) for cards in (strong, weak) if cards]
    status: Status = "problem" if strong else "watch" if weak or pricing.unconfirmed else "fine"
    if more := len(strong[1:]) + len(weak[1:]) + len(pricing.unconfirmed):
        first = pricing.cards.names[[*strong[1:], *weak[1:], *pricing.unconfirmed][0]]
        others = f" and {numbers.count(more - 1, 'other card')}" if more > 1 else ""
        sentences.append(f'"{first}"{others} may be off{" too" if sentences else ", but that was not confirmed"}.')
    rows = [ScoreRow("cards", status, " ".join(sentences) or wording.all_clear(pricing), wording.price_chart(pricing))]
    if strong or weak:
        rows[0] = _with_example(rows[0], pricing, [*strong, *weak][0], review.evaluator)
    if len(pricing.plans) == 1 and (marks := pricing.plans[0].marks):
        taken = join_list([f'"{name}"' for name, _ in marks], most=4)
        rows.append(ScoreRow("plans", "watch", f"Good players all follow one plan, and take {taken}."))
    return rows


def _with_example(row: ScoreRow, pricing: Pricing, card: int, evaluator: Evaluator) -> ScoreRow:
    """Add a game in which the leading seat took a strong card most, or every seat passed over a weak one."""
    run, name = evaluator.run(pricing.match, EXAMPLE_GAMES)._replace(replicates=1), pricing.cards.names[card]
    (games,) = marked_games(run, [pricing.cards.moves[card]])
    taken, offered = games.taken[:, :, 0], games.offered[:, :, 0]
    if pricing.priced[card].verdict == "strong":
        leaders = games.payoffs.argmax(axis=1)
        own, payoffs = taken[np.arange(run.n), leaders], games.payoffs.max(axis=1)
        edge = np.where((own > 0) & (payoffs > games.payoffs.mean()), 1 + own - taken.mean(axis=1), 0)
        game = int(edge.argmax())
        times = "once" if own[game] == 1 else f"{own[game]} times"
        caption = f'Seat {leaders[game] + 1} takes "{name}" {times}, and does well.'
    else:
        edge = np.where(taken.any(axis=1), 0, offered.sum(axis=1))
        game, caption = int(edge.argmax()), f'"{name}" is there to be taken, and nobody takes it.'
    return replace(row, example=run, where=f"game == {game}", caption=caption) if edge[game] > 0 else row


def section(review: Review) -> Section:
    pricing = review.answer(ask)
    return Section(
        "Cards",
        [*wording.price_blocks(pricing, folded=True), Details("Plans", wording.plan_blocks(pricing))]
        if pricing
        else [],
    )


def left_out(review: Review) -> list[str]:
    pricing, match = review.answer(ask), review.match
    command = Match(match.program, match.variants, match.changes).command("price")
    if pricing and pricing.unconfirmed:
        return [f"experiments on {len(pricing.unconfirmed)} more cards that may be off. Try: {command}"]
    if not pricing and offers_of(review.match):
        return [f"the prices of the cards, which need a good player and an uncertain result. Try: {command}"]
    return []


def record(review: Review) -> dict[str, Any]:
    return {"price": wording.price_record(pricing) if (pricing := review.answer(ask)) else None}


SECTION = ReportSection(ask, section, remarks, record, left_out, scorecard=scorecard, topic="cards")
