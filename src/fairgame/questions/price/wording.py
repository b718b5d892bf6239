"""Words, charts and records the prices of cards."""

from collections.abc import Sequence
from typing import Any

from fairgame.documents import numbers
from fairgame.documents.charts import bar_chart
from fairgame.documents.document import (
    Bar,
    Bars,
    Block,
    Cell,
    Chart,
    Details,
    Heading,
    Paragraph,
    Point,
    Scatter,
    Table,
    Tone,
)
from fairgame.documents.payoff_text import measure, unit
from fairgame.documents.phrases import Remark, join_list, simulated_cell
from fairgame.questions.price.pairs import Pair
from fairgame.questions.price.pricing import Pricing
from fairgame.stats.intervals import Estimate

TONES: dict[str, Tone] = {"strong": "bad", "weak": "warning", "fine": "plain", "undecided": "quiet"}
MAX_NAMED, MAX_BARS, MAX_ROWS = 8, 24, 40
MIN_LEAK = 0.02


def card_remarks(pricing: Pricing) -> list[Remark]:
    """Return a remark for each finding: the worst card in full, and the names of the others."""
    remarks = []
    for finding in pricing.findings:
        strong = finding.code == "card_too_strong"
        worst, *others = pricing.with_verdict("strong" if strong else "weak")
        text = f"{card_headline(pricing, worst)} {_card_facts(pricing, worst)}"
        if others:
            text += f" Also too {'strong' if strong else 'weak'}: {_names(pricing, others)}."
        remarks.append(Remark(text, "bad" if strong else "warning", finding=finding))
    return remarks


def card_headline(pricing: Pricing, card: int) -> str:
    """Return what is wrong with a card, and the cost that would mend it."""
    one, cards = pricing.priced[card], pricing.cards
    if one.fair_cost is None:
        return f'"{cards.names[card]}" is too {one.verdict}.'
    fault = "cheap" if one.verdict == "strong" else "dear"
    return (
        f'"{cards.names[card]}" is too {fault} at {cards.cost(card):g}. At {one.fair_cost} it would be like the others.'
    )


def price_blocks(pricing: Pricing, folded: bool) -> list[Block]:
    """Return the verdicts, the chart, the cards, the pairs and the plans. On a page, the tables are `folded` away."""
    off = [*pricing.with_verdict("strong"), *pricing.with_verdict("weak")]
    blocks: list[Block] = [remark.paragraph for remark in card_remarks(pricing)] or [
        Paragraph(all_clear(pricing), "good" if not pricing.unconfirmed else "note")
    ]
    blocks.append(price_chart(pricing))
    by_worth = sorted(range(len(pricing.cards)), key=lambda card: -(pricing.priced[card].worth.value or 0.0))
    order = list(dict.fromkeys([*off, *pricing.unconfirmed, *by_worth]))
    doubts, method = ([Paragraph(text, "quiet") for text in texts] for texts in (left_out(pricing), _method(pricing)))
    if folded:
        return [*blocks, Details(f"All {len(order)} cards", [_table(pricing, order), *doubts, *method])]
    blocks.append(_table(pricing, order[:MAX_ROWS]))
    if order[MAX_ROWS:]:
        blocks.append(
            Paragraph(f"--json has the other {len(order) - MAX_ROWS} cards, and so has .table in Python.", "quiet")
        )
        blocks.append(Details("The other cards", [_table(pricing, order[MAX_ROWS:])]))
    pairs = [Paragraph(_pair_sentence(pricing, pair)) for pair in pricing.pairs]
    blocks += [
        *doubts,
        Heading("Combinations"),
        *(pairs or [Paragraph("No two cards were shown to be worth more together than apart.")]),
    ]
    return [*blocks, Heading("Plans"), *plan_blocks(pricing), *method]


def all_clear(pricing: Pricing) -> str:
    fine = len(pricing.with_verdict("fine"))
    return f"No card was shown to be too strong or too weak, and {fine} of {len(pricing.cards)} are known to be fine."


def plan_blocks(pricing: Pricing) -> list[Block]:
    share = not pricing.match.for_score
    if len(pricing.plans) > 1:
        rows: list[list[Cell | str]] = [
            [
                _marks(plan.marks) or "little of anything",
                numbers.number(plan.share, True, 2),
                simulated_cell(plan.result, share),
            ]
            for plan in pricing.plans
        ]
        columns = ["Takes more of (so many a game)", "Seats", "Wins" if share else "Mean score"]
        caption = "A plan's result is not its cause: a seat that is ahead can afford what the others cannot"
        return [Paragraph(f"Good players' games fall into {len(rows)} plans."), Table(columns, rows, caption)]
    if marks := pricing.plans[0].marks:
        return [
            Paragraph(f"One plan is all that good players follow. Nearly every seat takes {_marks(marks)}.", "warning")
        ]
    return [Paragraph("Good players take what comes: their games fall into no separate plans, and share no fixed one.")]


def price_chart(pricing: Pricing) -> Chart:
    """Return worth against cost with the outliers named, or with no costs a bar for each card."""
    cards, scale = pricing.cards, 1 if pricing.match.for_score else 100
    off = [(verdict, found) for verdict in ("strong", "weak") if (found := pricing.with_verdict(verdict))]
    title = ", and ".join(_all_too(pricing, verdict, found) for verdict, found in off)
    title, axis = (
        title or "No card is known to be off",
        f"Worth, in {'score' if pricing.match.for_score else 'points of win'}",
    )
    if not cards.cost_columns:
        order = sorted(range(len(cards)), key=lambda card: -(pricing.priced[card].worth.value or 0.0))[:MAX_BARS]
        bars = [
            Bar(
                cards.names[card],
                one.worth.times(scale),
                None,
                _worth_cell(pricing, one.worth).text,
                "bad" if one.verdict == "strong" else "plain",
            )
            for card in order
            for one in [pricing.priced[card]]
        ]
        return bar_chart(title, Bars(bars, axis, share=False))
    strong, weak = pricing.with_verdict("strong"), pricing.with_verdict("weak")
    named = [*strong[: max(MAX_NAMED // 2, MAX_NAMED - len(weak))], *weak][:MAX_NAMED]
    points = [
        Point(
            cards.cost(card),
            one.worth.times(scale),
            cards.names[card] if card in named else "",
            TONES[one.verdict],
            one.fair_cost if card in named else None,
        )
        for card, one in enumerate(pricing.priced)
    ]
    key = {"bad": "Too strong", "warning": "Too weak", "plain": "Fine", "quiet": "Undecided"}
    description = " ".join(card_headline(pricing, card) for card in named) or all_clear(pricing)
    return Chart(
        title,
        description,
        Scatter(points, "Cost" if len(cards.cost_columns) == 1 else "Total cost", axis, key, "Fair cost"),
    )


def _all_too(pricing: Pricing, verdict: str, cards: Sequence[int]) -> str:
    if len(cards) == 1:
        return f"{_names(pricing, cards)} is too {verdict}"
    return f"{_names(pricing, cards[:1])} and {numbers.count(len(cards) - 1, 'other')} are too {verdict}"


def left_out(pricing: Pricing) -> list[str]:
    """Return sentences on the suspects that were not confirmed, on other doubts, and on bars that leaked."""
    sentences = []
    for side, word in ((1, "strong"), (-1, "weak")):
        suspects = [card for card in pricing.unconfirmed if pricing.priced[card].suspect == side]
        if tested := [card for card in suspects if pricing.priced[card].tested]:
            why = "a bar on fresh games did not confirm it" if side > 0 else "a lower cost was not shown to help"
            sentences.append(f"Unconfirmed: {_names(pricing, tested)} looked {word}, but {why}.")
        if others := [card for card in suspects if card not in tested]:
            has_costs = side > 0 or any(map(pricing.cards.cost, others))
            cure = "price --card NAME tests one" if has_costs else "there is no cost to lower"
            sentences.append(f"Unconfirmed: {_names(pricing, others)} looked {word}, with no experiment: {cure}.")
    unpriced = [card for card in pricing.with_verdict("strong") if pricing.priced[card].fair_cost is None]
    for card in [card for card in unpriced if pricing.priced[card].highest_tried][:MAX_NAMED]:
        sentences.append(
            f"{_names(pricing, [card])} has no fair cost: even at {pricing.priced[card].highest_tried} it came little"
            " nearer to the others. Try changing what it does."
        )
    off_curve = [card for card in (*unpriced, *pricing.unconfirmed) if pricing.priced[card].norm.curve_cost is not None]
    for card in off_curve[:MAX_NAMED]:
        sentences.append(
            f"Check the cost of {_names(pricing, [card])}: it is {pricing.cards.cost(card):g}, where its other columns"
            f" suggest {pricing.priced[card].norm.curve_cost}."
        )
    if staples := pricing.staples:
        sentences.append(
            f"Undecided: nearly every seat that can takes {_names(pricing, staples)}, and loses much if it may not."
            " That is no fault in a card that the game is built around."
        )
    if displaced := [card for card, one in enumerate(pricing.priced) if one.hangs_on_others]:
        sentences.append(
            f"Undecided: {_names(pricing, displaced)} looked fine, but not once the others' costs were changed."
        )
    if leaky := [card for card, one in enumerate(pricing.priced) if one.leak > MIN_LEAK]:
        most = numbers.number(max(pricing.priced[card].leak for card in leaky), True, 2)
        sentences.append(
            f"The bars on {_names(pricing, leaky)} leak: up to {most} of the seats that wanted one got it for want of"
            " another option. Those worths are too small."
        )
    return sentences


def price_record(pricing: Pricing) -> dict[str, Any]:
    """Return the keys of the JSON."""
    cards, decision = pricing.cards, pricing.match.game.decisions[pricing.cards.moves[0].decision]
    by_finding = {remark.finding: remark.text for remark in card_remarks(pricing)}
    return {
        "sheet": cards.rule,
        "decision": decision.name,
        "by": cards.kind_column or None,
        "cost_columns": cards.cost_columns,
        "measure": measure(pricing.match),
        "exact": pricing.is_exact,
        "n": pricing.games,
        "trained_players": pricing.players if pricing.match.needs_training else 0,
        "cards": {
            cards.keys[card]: {
                "name": cards.names[card],
                "kind": cards.kinds[card] or None,
                "taken": one.taken,
                "use": one.use,
                "worth": one.worth,
                "verdict": one.verdict,
                "cost": _whole(cards.cost(card)) if cards.cost_columns else None,
                "fair_cost": one.fair_cost,
                "tested": one.tested,
                "leak": one.leak,
            }
            for card, one in enumerate(pricing.priced)
        },
        "pairs": [
            {
                "cards": [cards.keys[card] for card in pair.cards],
                "without_each": pair.without_each,
                "without_both": pair.without_both,
                "extra": pair.extra,
            }
            for pair in pricing.pairs
        ],
        "plans": [{"takes": dict(plan.marks), "share": plan.share, "result": plan.result} for plan in pricing.plans],
        "unconfirmed": [cards.keys[card] for card in pricing.unconfirmed],
        "findings": [
            {
                "code": one.code,
                "text": by_finding[one],
                "cards": [
                    cards.keys[card] for card in pricing.with_verdict("strong" if "strong" in one.code else "weak")
                ],
            }
            for one in pricing.findings
        ],
    }


def _whole(number: float) -> float:
    return int(number) if number.is_integer() else number


def _names(pricing: Pricing, cards: Sequence[int]) -> str:
    return join_list([f'"{pricing.cards.names[card]}"' for card in cards], most=MAX_NAMED)


def _marks(marks: Sequence[tuple[str, float]]) -> str:
    return join_list([f"{name} ({numbers.number(times, digits=2)})" for name, times in marks])


def _held_against(pricing: Pricing, card: int) -> str:
    cards = pricing.cards
    if cards.kind_column and pricing.priced[card].norm.of_own_kind:
        return f'another card of {cards.kind_column.replace("_", " ")} "{cards.kinds[card]}"'
    return "another card"


def _card_facts(pricing: Pricing, card: int) -> str:
    one, others = pricing.priced[card], _held_against(pricing, card)
    if one.verdict == "strong":
        usual = _amount(pricing, Estimate(*[one.norm.usual_worth] * 3), digits=1)
        others += " with like numbers" if one.norm.by_columns else ""
        return f"A seat loses {_amount(pricing, one.worth)} without it, and typically {usual} without {others}."
    use, usual = (numbers.number(round(share, 3), True, 2) for share in (one.use.value or 0.0, one.norm.usual_use))
    return f"{use} of seats take it in a game, where {usual} take {others}."


def _amount(pricing: Pricing, worth: Estimate, digits: int = 2) -> str:
    if pricing.match.for_score:
        return f"{numbers.number(worth.value, digits=digits)} in score"
    return f"{numbers.number(round(100 * (worth.value or 0.0), 1), digits=digits + 1)} points of win"


def _worth_cell(pricing: Pricing, worth: Estimate) -> Cell:
    shown = worth if pricing.match.for_score else worth.times(100)
    return Cell(numbers.exact(shown, digits=3)) if pricing.is_exact else simulated_cell(shown, False)


def _pair_sentence(pricing: Pricing, pair: Pair) -> str:
    one, other = (_amount(pricing, loss) for loss in pair.without_each)
    return (
        f"{_names(pricing, pair.cards)} are worth {_amount(pricing, pair.extra)} more together than apart. A seat loses"
        f" {one} without the first, {other} without the second,"
        f" and only {_amount(pricing, pair.without_both)} without both."
    )


def _table(pricing: Pricing, order: Sequence[int]) -> Table:
    cards = pricing.cards
    priced = [pricing.priced[card] for card in order]
    columns: dict[str, list[Cell]] = {"Card": [Cell(cards.names[card]) for card in order]}
    if cards.kind_column:
        columns[cards.kind_column.replace("_", " ").capitalize()] = [Cell(cards.kinds[card]) for card in order]
    columns["Verdict"] = [Cell(one.verdict, tone=TONES[one.verdict]) for one in priced]
    align = "l" * len(columns)
    if cards.cost_columns:
        columns["Cost"] = [Cell(f"{cards.cost(card):g}") for card in order]
        columns["Fair cost"] = [Cell("" if one.fair_cost is None else str(one.fair_cost)) for one in priced]
    columns["Taken"] = [
        Cell("never offered") if one.taken.value is None else simulated_cell(one.taken, True) for one in priced
    ]
    columns["Worth"] = [_worth_cell(pricing, one.worth) for one in priced]
    caption = (
        f"Taken: by the seats that could, in a game. Worth: what a seat loses without it, in {unit(pricing.match)}"
    )
    return Table(list(columns), list(zip(*columns.values(), strict=True)), caption, align, sortable=True)


def _method(pricing: Pricing) -> list[str]:
    match, cards = pricing.match, pricing.cards
    who = f"{pricing.players} separately trained players" if match.needs_training else f'"{match.players[0]}"'
    decision = match.game.decisions[cards.moves[0].decision].name
    kind = f"those of its own {cards.kind_column.replace('_', ' ')}" if cards.kind_column else "all the others"
    text = f'From {numbers.count(pricing.games, "game")} of {who}, with cards barred at random in "{decision}".'
    if pricing.is_exact:
        text += " The worths are exact, under best play."
    text += f" Each card is held against {kind}; --by names another column."
    if any(not one.norm.of_own_kind for one in pricing.priced):
        text += " A card of a tiny or unused kind is held against all, and is strong only if few win without it."
    return [text]
