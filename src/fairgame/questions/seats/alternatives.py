"""Judges the seats of some other matches than the one analysed, and finds which conclusions flip."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Literal

from fairgame.authoring.metrics import EventCounter
from fairgame.errors import BeyondSolver, InputError
from fairgame.evaluation.batch import Batch
from fairgame.evaluation.evaluator import OverBudget
from fairgame.evaluation.evidence import Evidence
from fairgame.players.match import Match
from fairgame.questions.events.event_counts import happens
from fairgame.questions.seats.fairness import Seats, judge_seats

Flip = Literal["turns_fair", "turns_unfair", "other_seat", "all_can_win", "cannot_win", "ends", "may_not_end"]


@dataclass(frozen=True)
class Outline:
    """Another match in brief, and how its conclusions differ from those of the match analysed."""

    name: str
    evidence: Evidence
    seats: Seats
    flips: tuple[Flip, ...] = ()
    woken: tuple[EventCounter, ...] = ()  # events that happen only here
    silenced: tuple[EventCounter, ...] = ()  # events that are proved not to happen here


@dataclass(frozen=True)
class Refusal:
    """A match that could not be played, and why."""

    name: str
    problem: str


@dataclass(frozen=True)
class Alternatives:
    """Some matches side by side, and those that could not be played or did not fit the budget."""

    outlines: tuple[Outline, ...] = ()
    refused: tuple[Refusal, ...] = ()
    left_out: tuple[str, ...] = ()


def outline_all(batch: Batch, makers: Mapping[str, Callable[[], Match]], main: Evidence) -> Alternatives:
    """Make and outline each of some matches, by name, as far as the rules and the batch's allowance permit."""
    within = batch.evaluator.settings.fair_within
    main_seats = judge_seats(main, within)
    outlines, refused, left_out = [], [], []
    for place, (name, make) in enumerate(makers.items()):
        try:
            other = batch.evaluate(make(), among=len(makers) - place)
        except OverBudget:
            left_out.append(name)
        except (InputError, BeyondSolver) as error:
            refused.append(Refusal(name, str(error)))
        else:
            outlines.append(_outline(name, main, main_seats, other, judge_seats(other, within)))
    return Alternatives(tuple(outlines), tuple(refused), tuple(left_out))


def _outline(name: str, main: Evidence, ours: Seats, other: Evidence, theirs: Seats) -> Outline:
    wholes = [slot for slot in main.match.catalogue.slots if slot.label is None]
    woken = [slot for slot in wholes if not happens(main, slot) and happens(other, slot)]
    silenced = [slot for slot in wholes if happens(main, slot) and other.impossible(f"{slot.key}.ever")]
    return Outline(name, other, theirs, _flips(main, ours, other, theirs), tuple(woken), tuple(silenced))


def _flips(main: Evidence, ours: Seats, other: Evidence, theirs: Seats) -> tuple[Flip, ...]:
    hopeless = [[seat.number for seat in seats.seats if seat.never_wins] for seats in (ours, theirs)]
    favoured = [{seat.number for seat in seats.outside(1)} for seats in (ours, theirs)]
    all_win = theirs.judged and not theirs.by_score and all(other.happens(one.reading.metric) for one in theirs.seats)
    flips: dict[Flip, bool] = {
        "turns_fair": (ours.verdict, theirs.verdict) == ("unfair", "fair"),
        "turns_unfair": (ours.verdict, theirs.verdict) == ("fair", "unfair"),
        "other_seat": all(favoured) and not favoured[0] & favoured[1],
        "all_can_win": bool(hopeless[0]) and all_win,
        "cannot_win": bool(hopeless[1]) and hopeless[1] != hopeless[0],
        "ends": main.happens("unfinished") and not other.happens("unfinished"),
        "may_not_end": not main.happens("unfinished") and other.happens("unfinished"),
    }
    return tuple(flip for flip, flipped in flips.items() if flipped)
