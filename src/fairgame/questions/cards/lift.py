"""Which cards go with winning, and which experiment would show whether they cause it?"""

import functools
import statistics
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import groupby

from fairgame.authoring.metrics import EventCounter
from fairgame.authoring.parts import Decision, Event, snake_case
from fairgame.authoring.rules import rule_values
from fairgame.authoring.sheets import Sheet, columns_of
from fairgame.errors import InputError
from fairgame.evaluation.evidence import Evidence
from fairgame.players.match import Match
from fairgame.simulation.trace import TableCall, trace_game
from fairgame.stats.intervals import DEFAULT_ALPHA, Estimate

MANY_LABELS = 8  # so many with real names are taken for cards
FEW_LABELS = 5  # fewer have no typical lift, and are held against 0
WATCHED_GAMES, WATCHED_STEPS, MOSTLY = 4, 40, 0.8
COSTS = {"cost", "price", "mana", "energy"}  # words in the name of a column


@dataclass(frozen=True)
class Card:
    """One label of an event. Its `lift` holds together with those of all others; `side` is 1 or -1 for an outlier."""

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
    sheets = [{snake_case(name) for name in sheet.names} for sheet in _sheets(match).values()]
    options = [{snake_case(name) for name in names} for names in match.layout.option_names]
    found = []
    for event, labels in zip(match.game.events, match.catalogue.labels, strict=True):
        keys = set(labels.keys)
        named = sum(any(word.isalpha() and len(word) > 2 for word in key.split("_")) for key in keys) > len(keys) / 2
        named &= len({key.split("_")[0] for key in keys}) > 1 or len(keys) > 3 * MANY_LABELS  # unlike row A, row B, ...
        chosen = len(keys) > 2 and any(keys <= one for one in options)
        if keys and (any(keys <= one for one in sheets) or (named and (chosen or len(keys) >= MANY_LABELS))):
            found.append(event)
    return found


def weigh_cards(evidence: Evidence, events: list[Event], within: float) -> tuple[Deck, ...]:
    """Return the lifts of the labels of some events. The intervals of all of them hold at once."""
    slots = [slot for slot in evidence.match.catalogue.slots if slot.event in events and slot.label is not None]
    tolerance, decks = within * evidence.reading("win").value / evidence.match.seats, []
    for event, own in groupby(slots, lambda slot: slot.event):
        cards = [Card(slot, evidence.simulated(f"{slot.key}.lift", DEFAULT_ALPHA / len(slots))) for slot in own]
        lifts = [card.lift.value for card in cards if card.lift.value is not None]
        typical = statistics.median(lifts) if len(lifts) >= FEW_LABELS else 0.0
        cards = [replace(card, side=_side(card.lift, typical - tolerance, typical + tolerance)) for card in cards]
        cards.sort(key=lambda card: 2.0 if card.lift.value is None else -round(card.lift.value, 10))
        decks.append(Deck(event, tuple(cards), typical, tolerance))
    return tuple(decks)


def experiments(match: Match, card: Card) -> Experiments:
    """Return the experiments that the rules allow on a card."""
    key = snake_case(card.name)
    return Experiments(_barred(match, card.slot.event, key), _change(match, key, strong=card.side >= 0))


def _side(lift: Estimate, least: float, most: float) -> int:
    return 0 if lift.low is None or lift.high is None else (lift.low > most) - (lift.high < least)


def _sheets(match: Match) -> dict[str, Sheet]:
    return {name: value for name, value in rule_values(match.rules).items() if isinstance(value, Sheet)}


def _barred(match: Match, event: Event, key: str) -> Match | None:
    first = match.players[0]
    having = [one for one in match.game.decisions if key in map(snake_case, match.layout.option_names[one.index])]
    if first.without or not having or not (decision := _decision_behind(match, event, having)):
        return None
    barred = str(replace(first, without=f"{snake_case(decision.name)}.{key}" if len(having) > 1 else key))
    if match.has_no_rivals:
        return match.replace(play=[barred, *map(str, match.players[1:])])
    return match.replace(play=[barred, *[str(first)] * (match.seats - 1)], rotate=True)


def _decision_behind(match: Match, event: Event, decisions: list[Decision]) -> Decision | None:
    """Return the decision by which a seat brings about an event's labels. A card that is merely dealt has none."""
    notes, followed = 0, Counter[str]()
    for happenings in _openings(match):
        chosen = set()
        for one in happenings:
            if one.call == "choose":
                chosen.add((one.seat, one.subject, snake_case(str(one.result))))
            elif one.call == "note" and one.subject.startswith(f"{event.name}["):
                label, notes = snake_case(one.subject[len(event.name) + 1 : -1]), notes + 1
                followed.update(each.name for each in decisions if (one.seat, each.name, label) in chosen)
    likeliest = max(decisions, key=lambda one: followed[one.name])
    return likeliest if followed[likeliest.name] >= MOSTLY * notes and (notes or len(decisions) == 1) else None


@functools.lru_cache(maxsize=1)
def _openings(match: Match) -> list[list[TableCall]]:
    """Return all that happens in the first steps of a few games."""
    stories = [trace_game(match.with_random_players, 0, game, WATCHED_STEPS) for game in range(WATCHED_GAMES)]
    return [[one for step in told.steps for one in step.happenings] for told in stories]


def _change(match: Match, key: str, strong: bool) -> tuple[str, float] | None:
    """Return a step of one cell toward the ordinary: of a cost if there is one, and else of the first number."""
    for name, sheet in _sheets(match).items():
        rows = [snake_case(one) for one in sheet.names]
        columns = {column: cells for column, cells in columns_of(sheet).items() if type(cells[0]) in (int, float)}
        for column in sorted(columns, key=lambda one: not COSTS & set(one.split("_"))) if key in rows else ():
            now, up = columns[column][rows.index(key)], strong == bool(COSTS & set(column.split("_")))
            step = 1 if isinstance(now, int) else abs(now) / 5 or 0.1
            change = f"{name}[{key}].{column}", round(now + (step if up else -step), 6)
            if change[1] >= min(0, *columns[column]):
                with suppress(InputError):  # the rules may refuse it
                    match.replace(changes=[change])
                    return change
    return None
