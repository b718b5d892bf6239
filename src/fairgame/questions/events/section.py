"""The report's section on how often each event happens."""

import itertools
from collections.abc import Sequence

from fairgame.authoring.metrics import EventCounter
from fairgame.documents import numbers, phrases
from fairgame.documents.charts import bar, bar_chart
from fairgame.documents.document import Bars, Block, Cell, Chart, Details, Heading, Paragraph, Section, Table
from fairgame.documents.metric_names import event_in_words
from fairgame.documents.phrases import Remark, ScoreRow, join_list, play_clause, slot_name
from fairgame.evaluation.allowance import Allowances
from fairgame.evaluation.evidence import Evidence
from fairgame.questions.cards.section import ask as ask_cards
from fairgame.questions.events.event_counts import Events, EventSummary, count_events
from fairgame.questions.price.section import ask as ask_price
from fairgame.questions.review import ReportSection, Review
from fairgame.questions.variants.section import ask as ask_variants

MAX_BARS = 16  # in one chart
MAX_CHARTS = 8
MAX_NEVER_NOTES = 20  # paragraphs on events that never happen
TITLES = {"ever": "Games with it", "per_game": "Mean in a game", "rate": "Chance on each try"}
AXES = {"ever": "Share of all games", "per_game": "Mean in a game", "rate": "Chance on each try"}


def ask(review: Review, _allowances: Allowances) -> Events:
    return count_events(review.evidence)


def remarks(review: Review) -> list[Remark]:
    evidence, findings = review.evidence, review.answer(ask).findings
    absent = [counted for counted in review.answer(ask).counted if counted.never]
    result = [
        Remark(
            _describe_absent(review, counted.never),
            "warning",
            phrases.replay(evidence, one.example),
            one,
            rank=4,
            in_verdict=len(absent) == 1,
        )
        for counted, one in zip(absent, findings, strict=True)
    ]
    if len(absent) > 1:
        slots = [slot for counted in absent for slot in counted.never]
        result.append(Remark(_describe_absent(review, slots), "warning", result[0].command, rank=4))
    return result


def scorecard(review: Review) -> list[ScoreRow]:
    """Return a row on the events that happen neither under the file's play nor under good play."""
    evidence = review.evidence
    absent = [slot for counted in review.answer(ask).counted for slot in counted.never]
    absent = [slot for slot in absent if not review.leading_evidence.happens(f"{slot.key}.ever")]
    if review.answer(ask_price):  # which has more to say of a card that nobody takes
        absent = [slot for slot in absent if slot.label is None]
    if not absent:
        return []
    proved = not evidence.match.has_choices and all(evidence.impossible(f"{slot.key}.ever") for slot in absent)
    events = itertools.groupby(absent, lambda slot: slot.event.name)
    names = join_list([event_in_words(*slots) for _, slots in events], most=3)
    return [ScoreRow("events", "watch", f"{'Impossible' if proved else 'Never seen'}: {names}.")]


def section(review: Review) -> Section:
    evidence, counted = review.evidence, review.answer(ask).counted
    if not counted:
        return Section("Events", [])
    names = [Cell(one.event.name, one.event.doc) for one in counted]
    blocks: list[Block] = [_table(evidence, "Event", names, [one.whole for one in counted])]
    blocks += [Paragraph(_describe_absent(review, one.never), "quiet") for one in counted if one.never == (one.whole,)][
        :MAX_NEVER_NOTES
    ]
    card_events = [deck.event for deck in review.answer(ask_cards) if deck.cards[0].lift.value is not None]
    card_events = [one.event for one in counted if one.event in card_events and one.kind != "rate"]
    for index, one in enumerate(one for one in counted if one.labels and one.never != (one.whole,)):
        if one.event in card_events:  # the section on cards has its figures
            blocks += [Paragraph(_describe_absent(review, one.never), "quiet")] if one.never else []
            continue
        table = _table(evidence, "Label", [Cell(slot.label or "") for slot in one.labels], one.labels)
        blocks += [Heading(f"{one.event.name}: {one.event.doc}" if one.event.doc else one.event.name)]
        blocks += [_chart(evidence, one)] if index < MAX_CHARTS else []
        blocks += [Paragraph(_describe_absent(review, one.never), "quiet")] if one.never else []
        blocks += [Details(f"The figures for {numbers.count(len(one.labels), 'label')}", [table])]
    return Section("Events", blocks)


def _describe_absent(review: Review, slots: Sequence[EventCounter]) -> str:
    """Say which events are impossible or were never seen, and in which variants they do happen."""
    evidence, play = review.evidence, play_clause(review.evidence.match)
    proved = [slot for slot in slots if evidence.impossible(f"{slot.key}.ever")]
    unseen = [slot for slot in slots if slot not in proved]
    sentences = []
    if proved:
        sentences += [f"{_event_names(proved)} can never happen{play} (proved)."]
    if unseen:
        verb = "was" if len(unseen) == 1 else "were"
        under = f",{play}" if play else ""
        sentences += [f"{_event_names(unseen)} {verb} never seen {phrases.rarer_than(evidence)}{under}."]
    by_variant = {
        one.name: [slot for slot in one.woken if slot in slots] for one in review.answer(ask_variants).outlines
    }
    if names := [name for name in by_variant if by_variant[name]]:
        subject = "It does" if len(slots) == 1 else "Some do"
        sentences += [f"{subject} happen in the variant{'s' if len(names) > 1 else ''} {join_list(names)}."]
    return " ".join(sentences)


def _event_names(slots: Sequence[EventCounter]) -> str:
    return f"The event{'s' if len(slots) > 1 else ''} {join_list([slot_name(slot) for slot in slots])}"


def _table(evidence: Evidence, heading: str, names: Sequence[Cell], slots: Sequence[EventCounter]) -> Table:
    pooled = {slot.event for slot in evidence.match.catalogue.slots if slot.label}  # a rate over all labels misleads
    shown = [slot.label is not None or slot.event not in pooled for slot in slots]
    rates = [evidence.metric(f"{slot.key}.rate") for slot in slots]
    tries = [own and phrases.is_chance(evidence, rate) for own, rate in zip(shown, rates, strict=True)]
    kinds = ["ever", "per_game", "rate"] if any(tries) else ["ever", "per_game"]
    rows = [
        [name, *(_cell(evidence, slot, kind) if kind != "rate" or tried else Cell("") for kind in kinds)]
        for name, slot, tried in zip(names, slots, tries, strict=True)
    ]
    return Table([heading, *(TITLES[kind] for kind in kinds)], rows)


def _cell(evidence: Evidence, slot: EventCounter, kind: str) -> Cell:
    if kind == "ever" and evidence.impossible(f"{slot.key}.ever"):
        return Cell("never", "proved", "warning")
    return phrases.cell(evidence, f"{slot.key}.{kind}")


def _chart(evidence: Evidence, counted: EventSummary) -> Chart:
    """Return a bar chart of an event's labels, or of the highest and lowest if there are many."""
    readings = {slot: evidence.reading(f"{slot.key}.{counted.kind}") for slot in counted.labels}
    known = [slot for slot in readings if readings[slot].estimate.value is not None] or list(readings)
    ranked = sorted(known, key=lambda slot: -round(readings[slot].value, 10))
    shown, axis, share = list(counted.labels), AXES[counted.kind], counted.kind != "per_game"
    if len(shown) > MAX_BARS:
        shown = ranked if len(ranked) <= MAX_BARS else ranked[: MAX_BARS // 2] + ranked[-MAX_BARS // 2 :]
        axis += f": the highest and lowest of {len(counted.labels):,} labels"
    top, bottom = readings[ranked[0]], readings[ranked[-1]]
    high, low = (numbers.short(one.estimate, one.exact, share) for one in (top, bottom))
    if len(ranked) == 1 or (top.exact and bottom.exact and high == low):
        title = f"{TITLES[counted.kind]}: {high} for {'every label' if len(ranked) > 1 else ranked[0].label}"
    elif counted.differ:
        title = f'{TITLES[counted.kind]}: from {low} for "{ranked[-1].label}" to {high} for "{ranked[0].label}"'
    else:
        title = f"{TITLES[counted.kind]}: these games cannot tell the labels apart"
    metrics = [(slot.label or "", readings[slot].metric) for slot in shown]
    bars = [bar(label, evidence.simulated(metric), evidence.exact(metric), share) for label, metric in metrics]
    return bar_chart(title, Bars(bars, axis, share))


SECTION = ReportSection(ask=ask, section=section, remarks=remarks, scorecard=scorecard, topic="events")
