"""What changes with the number of players, or under each variant, and which conclusions flip?"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Literal

from fairgame.authoring.metrics import Slot
from fairgame.players.match import Match
from fairgame.questions.fairness.events import happens
from fairgame.questions.fairness.seats import Seats, judge_seats
from fairgame.questions.gathering.evidence import Evidence
from fairgame.questions.gathering.inquiries import Alternative, Inquiry

PLAYER_SECONDS, VARIANT_SECONDS = 1.5, 2.0
MOST_COUNTS = 9  # the nearest to the count analysed, at the usual effort
BEYOND = 2  # further players to try, where the rules name no most
Flip = Literal["turns_fair", "turns_unfair", "other_seat", "all_can_win", "cannot_win", "ends", "may_not_end"]


@dataclass(frozen=True)
class Outline:
    """Another match in brief, and how its conclusions differ from those of the match analysed."""

    name: str
    evidence: Evidence
    seats: Seats
    flips: tuple[Flip, ...] = ()
    woken: tuple[Slot, ...] = ()  # events that happen only here
    silenced: tuple[Slot, ...] = ()  # events that are proved not to happen here


@dataclass(frozen=True)
class Alternatives:
    """Some matches side by side, and those that could not be played or did not fit the budget."""

    outlines: tuple[Outline, ...] = ()
    refused: tuple[Alternative, ...] = ()
    left_out: tuple[str, ...] = ()


def other_counts(match: Match) -> list[int]:
    """Return the other numbers of players that the rules allow, nearest first. Rules without bounds allow none."""
    rule = match.game.rules.__rules__.get("players")
    if rule is None or (rule.min is None and rule.max is None):
        return []
    most = int(rule.max) if rule.max is not None else max(match.seats, rule.default) + BEYOND
    counts = [count for count in range(max(int(rule.min or 2), 2), min(most, 50) + 1) if count != match.seats]
    return sorted(counts, key=lambda count: (abs(count - match.seats), count))


def by_player_count(inquiry: Inquiry, main: Evidence, seats: Seats) -> Alternatives:
    """Outline the game for each number of players. That needs one play for all seats."""
    counts = other_counts(main.match) if main.match.symmetric else []
    tried = counts[: int(MOST_COUNTS * max(inquiry.settings.effort, 1))]
    inquiry.grant(PLAYER_SECONDS)
    makers = [(str(count), partial(main.match.replace, changes={"players": count})) for count in sorted(tried)]
    found = _outlined(inquiry, makers, main, seats)
    return Alternatives(found.outlines, found.refused, (*found.left_out, *map(str, sorted(counts[len(tried) :]))))


def by_variant(inquiry: Inquiry, main: Evidence, seats: Seats) -> Alternatives:
    """Outline each variant, laid over the rules analysed."""
    inquiry.grant(VARIANT_SECONDS)
    names = [name for name in main.match.game.variants if name not in main.match.variants]
    return _outlined(inquiry, [(name, partial(main.match.replace, name)) for name in names], main, seats)


def _outlined(
    inquiry: Inquiry, makers: Sequence[tuple[str, Callable[[], Match]]], main: Evidence, seats: Seats
) -> Alternatives:
    found, outlines = inquiry.alternatives(makers), []
    for one in found:
        if other := one.evidence:
            theirs = judge_seats(other, inquiry.settings.fair_within)
            wholes = [slot for slot in main.match.catalogue.slots if slot.label is None]
            woken = [slot for slot in wholes if not happens(main, slot) and happens(other, slot)]
            silenced = [slot for slot in wholes if happens(main, slot) and other.impossible(f"{slot.key}.ever")]
            flips = _flips(main, seats, other, theirs)
            outlines.append(Outline(one.name, other, theirs, flips, tuple(woken), tuple(silenced)))
    left_out = tuple(one.name for one in found if not one.evidence and not one.problem)
    return Alternatives(tuple(outlines), tuple(one for one in found if one.problem), left_out)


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
