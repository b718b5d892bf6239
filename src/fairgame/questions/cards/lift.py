"""Estimates each card's lift in win share, and proposes experiments that would test for cause."""

import functools
import statistics
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import groupby

from fairgame.authoring.label_keys import LabelIndex, snake_case
from fairgame.authoring.metrics import EventCounter
from fairgame.authoring.parts import Decision, Event
from fairgame.authoring.sheets import columns_of, cost_columns, row_index, sheets_of
from fairgame.errors import InputError
from fairgame.evaluation.evidence import Evidence
from fairgame.players.match import Match
from fairgame.simulation.trace import TableCall, trace_game
from fairgame.stats.intervals import DEFAULT_ALPHA, Estimate

MIN_CARD_LABELS = 8  # an event with this many word-like labels is taken to be about cards
MIN_LABELS_FOR_MEDIAN = 5  # with fewer labels, lifts are compared with 0 instead of their median
# The openings of a few games are traced to learn which decision causes an event.
TRACED_GAMES = 4
TRACED_STEPS = 40
MIN_FOLLOW_SHARE = 0.8  # the share of an event's occurrences that must follow that decision
COST_WORDS = {
    "cost",
    "price",
    "mana",
    "energy",
}  # a column with one of these words in its name is a cost, if none is declared


@dataclass(frozen=True)
class Card:
    """One label of an event. `lift` is a simultaneous interval; `side` is 1 or -1 for an outlier, and else 0."""

    slot: EventCounter
    lift: Estimate
    side: int = 0

    @property
    def name(self) -> str:
        return self.slot.label or ""


@dataclass(frozen=True)
class Deck:
    """The labels of one event, highest lift first. An outlier is known to be over `tolerance` from `typical`."""

    event: Event
    cards: tuple[Card, ...]
    typical: float
    tolerance: float

    def outliers(self, side: int) -> list[Card]:
        """Return the outliers on one side, by how far out they are at the least."""
        beyond = [card for card in self.cards if card.side == side]
        return sorted(beyond, key=lambda card: -side * ((card.lift.low if side > 0 else card.lift.high) or 0.0))


@dataclass(frozen=True)
class Experiments:
    """Tests of cause: a match in which a player is `barred` from a card, and a `change` of one of its cells."""

    barred: Match | None
    change: tuple[str, float] | None


def card_events(match: Match) -> list[Event]:
    """Return the events whose labels look like cards: rows of a sheet, options of a decision, or many real names."""
    sheets = [{snake_case(name) for name in sheet.names} for sheet in sheets_of(match.rules).values()]
    options = [{snake_case(name) for name in names} for names in match.layout.option_names]
    found = []
    for event, labels in zip(match.game.events, match.catalogue.labels, strict=True):
        keys = set(map(snake_case, labels.names))
        named = sum(any(word.isalpha() and len(word) > 2 for word in key.split("_")) for key in keys) > len(keys) / 2
        named &= (
            len({key.split("_")[0] for key in keys}) > 1 or len(keys) > 3 * MIN_CARD_LABELS
        )  # unlike row A, row B, ...
        chosen = len(keys) > 2 and any(keys <= one for one in options)
        if keys and (any(keys <= one for one in sheets) or (named and (chosen or len(keys) >= MIN_CARD_LABELS))):
            found.append(event)
    return found


def estimate_lifts(evidence: Evidence, events: list[Event], within: float) -> tuple[Deck, ...]:
    """Return the lift of each label of some events, with Bonferroni-corrected intervals."""
    slots = [slot for slot in evidence.match.catalogue.slots if slot.event in events and slot.label is not None]
    tolerance = within * evidence.reading("win").value / evidence.match.seats
    decks = []
    for event, own in groupby(slots, lambda slot: slot.event):
        cards = [Card(slot, evidence.simulated(f"{slot.key}.lift", DEFAULT_ALPHA / len(slots))) for slot in own]
        lifts = [card.lift.value for card in cards if card.lift.value is not None]
        typical = statistics.median(lifts) if len(lifts) >= MIN_LABELS_FOR_MEDIAN else 0.0
        cards = [
            replace(card, side=_outlier_side(card.lift, typical - tolerance, typical + tolerance)) for card in cards
        ]
        cards.sort(key=lambda card: 2.0 if card.lift.value is None else -round(card.lift.value, 10))
        decks.append(Deck(event, tuple(cards), typical, tolerance))
    return tuple(decks)


def experiments(match: Match, card: Card) -> Experiments:
    """Return the experiments that the rules allow on a card."""
    return Experiments(
        _match_without_card(match, card.slot.event, card.name), _balancing_edit(match, card.name, strong=card.side >= 0)
    )


def _outlier_side(lift: Estimate, lower: float, upper: float) -> int:
    if lift.low is None or lift.high is None:
        return 0
    if lift.low > upper:
        return 1
    return -1 if lift.high < lower else 0


def _match_without_card(match: Match, event: Event, name: str) -> Match | None:
    """Return a match in which the first player may not choose a card, or None if no decision leads to it."""
    first = match.players[0]
    options = [LabelIndex(names) for names in match.layout.option_names]
    having = [one for one in match.game.decisions if options[one.index].find(name) is not None]
    if first.without or not having or not (decision := _decision_behind(match, event, having)):
        return None
    key = options[decision.index].key_of(name)
    barred = str(replace(first, without=f"{snake_case(decision.name)}.{key}" if len(having) > 1 else key))
    if match.has_no_rivals:
        return match.replace(play=[barred, *map(str, match.players[1:])])
    return match.replace(play=[barred, *[str(first)] * (match.seats - 1)], rotate=True)


def _decision_behind(match: Match, event: Event, decisions: list[Decision]) -> Decision | None:
    """Return the decision by which a seat brings about an event's labels. A card that is merely dealt has none."""
    notes = 0
    followed = Counter[str]()
    for calls in _trace_openings(match):
        chosen = set()
        for one in calls:
            if one.call == "choose":
                chosen.add((one.seat, one.subject, snake_case(str(one.result))))
            elif one.call == "note" and one.subject.startswith(f"{event.name}["):
                label = snake_case(one.subject[len(event.name) + 1 : -1])
                notes += 1
                followed.update(each.name for each in decisions if (one.seat, each.name, label) in chosen)
    likeliest = max(decisions, key=lambda one: followed[one.name])
    return (
        likeliest if followed[likeliest.name] >= MIN_FOLLOW_SHARE * notes and (notes or len(decisions) == 1) else None
    )


@functools.lru_cache(maxsize=1)
def _trace_openings(match: Match) -> list[list[TableCall]]:
    """Return all that happens in the first steps of a few games."""
    traces = [trace_game(match.with_random_players, 0, game, TRACED_STEPS) for game in range(TRACED_GAMES)]
    return [[one for step in game_trace.steps for one in step.happenings] for game_trace in traces]


def _balancing_edit(match: Match, card: str, strong: bool) -> tuple[str, float] | None:
    """Return an edit of a card's largest cost: up for a strong card, and down for a weak one. None if it has none."""
    for name, sheet in sheets_of(match.rules).items():
        rows, columns = row_index(sheet), columns_of(sheet)
        if (row := rows.find(card)) is None:
            continue
        numeric = [column for column, cells in columns.items() if type(cells[0]) in (int, float)]
        costs = cost_columns(sheet) or [column for column in numeric if COST_WORDS & set(column.split("_"))]
        for column in sorted(costs, key=lambda one: -columns[one][row]):
            current = columns[column][row]
            step = 1 if isinstance(current, int) else abs(current) / 5 or 0.1
            change = f"{name}[{rows.keys[row]}].{column}", round(current + (step if strong else -step), 6)
            if change[1] >= min(0, *columns[column]):
                with suppress(InputError):  # the rules may refuse it
                    match.replace(changes=[change])
                    return change
    return None
