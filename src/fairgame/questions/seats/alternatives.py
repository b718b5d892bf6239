"""Compares seat fairness in other matches (variants, player counts) with that of the main match."""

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
from fairgame.questions.seats.fairness import SeatFairness, judge_seats

Flip = Literal["turns_fair", "turns_unfair", "other_seat", "all_can_win", "cannot_win", "ends", "may_not_end"]


@dataclass(frozen=True)
class Outline:
    """Another match's seat verdict, and the conclusions that differ from the main match's (`flips`)."""

    name: str
    evidence: Evidence
    seats: SeatFairness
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
    """Build and evaluate each named match. Those that are invalid or over budget are listed separately."""
    within = batch.evaluator.settings.fair_within
    main_seats = judge_seats(main, within)
    outlines, refused, left_out = [], [], []
    for index, (name, make) in enumerate(makers.items()):
        try:
            other = batch.evaluate(make(), among=len(makers) - index)
        except OverBudget:
            left_out.append(name)
        except (InputError, BeyondSolver) as error:
            refused.append(Refusal(name, str(error)))
        else:
            outlines.append(_compare_with_main(name, main, main_seats, other, judge_seats(other, within)))
    return Alternatives(tuple(outlines), tuple(refused), tuple(left_out))


def _compare_with_main(
    name: str, main: Evidence, main_seats: SeatFairness, other: Evidence, other_seats: SeatFairness
) -> Outline:
    totals = [slot for slot in main.match.catalogue.slots if slot.label is None]
    woken = [slot for slot in totals if not happens(main, slot) and happens(other, slot)]
    silenced = [slot for slot in totals if happens(main, slot) and other.impossible(f"{slot.key}.ever")]
    return Outline(
        name=name,
        evidence=other,
        seats=other_seats,
        flips=_changed_conclusions(main, main_seats, other, other_seats),
        woken=tuple(woken),
        silenced=tuple(silenced),
    )


def _changed_conclusions(
    main: Evidence, main_seats: SeatFairness, other: Evidence, other_seats: SeatFairness
) -> tuple[Flip, ...]:
    """Return the conclusions about seats and endings that differ between the main match and another."""
    winless = [[seat.number for seat in seats.seats if seat.never_wins] for seats in (main_seats, other_seats)]
    favoured = [{seat.number for seat in seats.outside(1)} for seats in (main_seats, other_seats)]
    all_win = (
        other_seats.judged
        and not other_seats.by_score
        and all(other.happens(one.reading.metric) for one in other_seats.seats)
    )
    flips: dict[Flip, bool] = {
        "turns_fair": (main_seats.verdict, other_seats.verdict) == ("unfair", "fair"),
        "turns_unfair": (main_seats.verdict, other_seats.verdict) == ("fair", "unfair"),
        "other_seat": all(favoured) and not favoured[0] & favoured[1],
        "all_can_win": bool(winless[0]) and all_win,
        "cannot_win": bool(winless[1]) and winless[1] != winless[0],
        "ends": main.happens("unfinished") and not other.happens("unfinished"),
        "may_not_end": not main.happens("unfinished") and other.happens("unfinished"),
    }
    return tuple(flip for flip, flipped in flips.items() if flipped)
