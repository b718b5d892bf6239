"""Text, tables, charts and JSON for card lifts and the experiments that test them."""

from collections.abc import Sequence
from typing import Any

from fairgame.authoring import values
from fairgame.documents import numbers, phrases
from fairgame.documents.charts import bar_chart
from fairgame.documents.document import Bar, Bars, Block, Cell, Chart, Details, Heading, Paragraph, Table
from fairgame.documents.phrases import Remark, play_clause
from fairgame.evaluation.evidence import Evidence
from fairgame.questions.cards.lift import Card, Deck, experiments

DEFAULT_SHOWN = 8  # cards at each end of a deck
MAX_TESTED = 10  # outliers on each side whose experiments are in the JSON
MAX_CHARTS = 4  # further decks get no chart
LIFT_EXPLANATION = (
    "Lift is the share of the win of the seats for which it happened, less that of the other seats, in games of like"
    " length and in the same role. It is an association, not a cause: a card that only the leader can afford has a"
    " high lift too."
)


def card_remarks(evidence: Evidence, decks: Sequence[Deck]) -> list[Remark]:
    """Return a remark on the card that stands out most, if any does."""
    tops = [(deck, card) for side in (1, -1) for deck in decks for card in deck.outliers(side)[:1]]
    if not tops:
        return []
    deck, card = max(tops, key=lambda top: (top[1].side, abs((top[1].lift.value or 0) - top[0].typical)))
    typical = f", where {_format_median(deck)} is typical" if deck.typical else ""
    text = (
        f"{phrases.slot_name(card.slot)} goes with {'winning' if card.side > 0 else 'losing'} most clearly"
        f"{play_clause(evidence.match)}: its lift is {numbers.lift(card.lift)} points"
        f"{typical}. That is an association, not a cause."
    )
    tests = card_experiments(evidence, card)
    if tests:
        return [Remark(f"{text} To test it:", "note", tests[0].command, rank=2)]
    return [Remark(text, "note", rank=2)]


def card_blocks(evidence: Evidence, decks: Sequence[Deck], shown: int, folded: bool) -> list[Block]:
    """Return the `shown` cards at each end of each deck. On a page, a table of them all is `folded` away."""
    blocks: list[Block] = [Paragraph(LIFT_EXPLANATION)] if decks else []
    for index, deck in enumerate(decks):
        event, ends = deck.event, _extreme_cards(deck, shown)
        blocks += [Heading(f"{event.name}: {event.doc}" if event.doc else event.name)]
        blocks += [_chart(deck, ends)] if ends and index < MAX_CHARTS else []
        blocks += [Paragraph(_summary(deck))]
        if folded:
            blocks += [Details(f"All {len(deck.cards):,}, by lift", [_table(evidence, deck.cards)])]
        else:
            few = len(deck.cards) <= 2 * shown or not ends
            caption = "" if few else f"The highest and lowest of {len(deck.cards):,}. --top shows more."
            blocks += [_table(evidence, deck.cards[: 2 * shown] if few else ends, caption)]
        tested = [card for side in (1, -1) for card in deck.outliers(side)[:1]]
        if not tested and not folded:
            tested = ends[:1]
        blocks += [test for card in tested for test in card_experiments(evidence, card)]
    labels = numbers.count(sum(len(deck.cards) for deck in decks), "label")
    note = f"The ranges of lift are widened to hold for all {labels} at once, 19 times in 20."
    return [*blocks, Paragraph(note, "quiet")] if decks else blocks


def card_experiments(evidence: Evidence, card: Card) -> list[Paragraph]:
    """Return the experiments on a card, each with its command."""
    match = evidence.match
    found = experiments(match, card)
    tests = []
    kind = "score" if match.for_score and evidence.scored else "win"
    if found.barred and match.has_no_rivals:
        key = "score.seat1" if kind == "score" else "win"
        text = f'To see whether "{card.name}" is the cause, let seat 1 play without it.'
        text += f" With it, {key} is {phrases.value(evidence.reading(key))}."
        tests.append(Paragraph(text, command=found.barred.command("simulate", "--metric", key)))
    elif found.barred:
        text = f'To see whether "{card.name}" is the cause, let player 1 play without it, and compare the players.'
        keys = [word for player in (1, 2) for word in ("--metric", f"{kind}.player{player}")]
        tests.append(Paragraph(text, command=found.barred.command("simulate", *keys)))
    if found.change:
        cell, value = found.change
        text = f'To see what changing the {cell.rpartition(".")[2]} of "{card.name}" does:'
        tests.append(Paragraph(text, command=match.command("compare", "--to", f"{cell}={values.to_text(value)}")))
    return tests


def _format_median(deck: Deck) -> str:
    """Format the median lift in percentage points, with a sign unless it is 0."""
    return f"{round(deck.typical * 100) + 0:+}".replace("+0", "0")


def _extreme_cards(deck: Deck, shown: int) -> list[Card]:
    """Return the cards at each end. Outliers come first, since the extremes of a large deck are its rarest cards."""
    known = [card for card in deck.cards if card.lift.value is not None]
    chosen = {
        card.slot
        for side in (1, -1)
        for card in [*deck.outliers(side), *(one for one in known[::side] if one.side != side)][:shown]
    }
    return [card for card in known if card.slot in chosen or len(known) <= 2 * shown]


def _summary(deck: Deck) -> str:
    if deck.cards[0].lift.value is None:
        return "No label has a lift: like games had no seats both with it and without."
    basis = f"the median lift of {_format_median(deck)}" if deck.typical else "no lift"
    margin = numbers.points(deck.tolerance)
    parts = [
        f"{word} it, clearest first: " + phrases.join_list([f'"{card.name}"' for card in cards]) + "."
        for word, side in (("Above", 1), ("Below", -1))
        if (cards := deck.outliers(side))
    ]
    count = sum(card.side != 0 for card in deck.cards)
    text = f"{count or 'None':} of {len(deck.cards):,} {'are' if count > 1 else 'is'} known to be over {margin}"
    return " ".join([f"{text} from {basis}.", *parts])


def _chart(deck: Deck, cards: Sequence[Card]) -> Chart:
    bars = [
        Bar(
            card.name,
            card.lift.times(100),
            None,
            numbers.lift(card.lift).value,
            "bad" if card.side else "plain",
        )
        for card in cards
    ]
    tops = [
        f'"{card.name}" goes with {word}'
        for word, side in (("winning", 1), ("losing", -1))
        for card in deck.outliers(side)[:1]
    ]
    axis = "Lift, in points"
    if len(cards) < len(deck.cards):
        axis += f": the highest and lowest of {len(deck.cards):,}"
    band = (deck.typical - deck.tolerance) * 100, (deck.typical + deck.tolerance) * 100
    drawing = Bars(bars, axis, False, deck.typical * 100, band, "Typical" if deck.typical else "No lift")
    return bar_chart(", and ".join(tops) or "No label is known to stand out", drawing)


def _table(evidence: Evidence, cards: Sequence[Card], caption: str = "") -> Table:
    rows: list[list[Cell | str]] = [
        [
            card.name,
            phrases.cell(evidence, f"{card.slot.key}.ever"),
            phrases.cell(evidence, f"{card.slot.key}.per_game"),
            Cell((lift := numbers.lift(card.lift)).value, lift.range, "bad" if card.side else "plain"),
        ]
        for card in cards
    ]
    return Table(["Label", "Games with it", "Mean in a game", "Lift, in points"], rows, caption)


def cards_record(evidence: Evidence, decks: Sequence[Deck]) -> dict[str, Any]:
    """Return the JSON of each deck, by event name."""
    return {deck.event.name: _deck_record(evidence, deck) for deck in decks}


def _deck_record(evidence: Evidence, deck: Deck) -> dict[str, Any]:
    tested = {card.slot for side in (1, -1) for card in deck.outliers(side)[:MAX_TESTED]}
    labels = [
        {
            "label": card.name,
            "ever": evidence.reading(f"{card.slot.key}.ever").estimate,
            "per_game": evidence.reading(f"{card.slot.key}.per_game").estimate,
            "lift": card.lift,
            "outlier": {1: "high", -1: "low"}.get(card.side),
            "experiments": [one.command for one in card_experiments(evidence, card)] if card.slot in tested else [],
        }
        for card in deck.cards
    ]
    return {"typical": deck.typical, "tolerance": deck.tolerance, "labels": labels}
