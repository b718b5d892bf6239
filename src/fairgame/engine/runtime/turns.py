"""Turn order, elimination, scores and the end of the game."""

import math

from fairgame.authoring.state import Floats
from fairgame.engine.runtime.frame import UNSET, Frame
from fairgame.engine.runtime.primitives import unsigned_less
from fairgame.errors import RuleFileError

WIN_AND_END_MESSAGE = "Both table.win and table.end were called in one step. Call one, and return."


def checked_seat(t: Frame, seat: int) -> int:
    """Return the seat, or raise if there is no such seat."""
    if not unsigned_less(seat, t.players):
        raise RuleFileError(f"There is no seat {seat}. In a rule file the seats are 0 to {t.players - 1}.")
    return seat


def all_seats(t: Frame) -> int:
    """Return the bitmask of all seats."""
    return (1 << t.players) - 1


def end_turn(t: Frame, seat: int = UNSET) -> None:
    """End the turn, and pass play to `seat`, or by default to the next seat."""
    if t.turn_ended:
        raise RuleFileError("table.end_turn was called twice in one step. Return after the first.")
    t.turn_ended = 1
    if seat == UNSET:
        pass_to_next_seat(t)
    elif playing(t, seat) or t.won or t.ended:
        t.seat = seat
    else:
        raise RuleFileError(
            f"table.end_turn({seat}) passes play to a seat that was eliminated. Check table.playing(seat) first."
        )


def pass_to_next_seat(t: Frame) -> None:
    """Pass play to the next seat that is not eliminated."""
    seat = t.seat + 1 if t.seat + 1 < t.players else 0
    if t.out and t.out != all_seats(t):
        while (t.out >> seat) & 1:
            seat = seat + 1 if seat + 1 < t.players else 0
    t.seat = seat


def eliminate(t: Frame, seat: int) -> None:
    t.out |= 1 << checked_seat(t, seat)


def playing(t: Frame, seat: int) -> bool:
    return (t.out >> checked_seat(t, seat)) & 1 == 0


def win(t: Frame, seat: int) -> None:
    """Add a seat to the winners. In a cooperative game every seat wins with it."""
    if t.ended:
        raise RuleFileError(WIN_AND_END_MESSAGE)
    t.won = 1
    t.winners |= 1 << checked_seat(t, seat)
    if t.cooperative:
        t.winners = all_seats(t)


def end(t: Frame) -> None:
    """End the game with no winner."""
    if t.won:
        raise RuleFileError(WIN_AND_END_MESSAGE)
    t.ended = 1
    t.winners = 0


def end_with_scores(t: Frame, scores: Floats) -> None:
    """End the game with these scores. The highest wins, but if several seats play and all tie, nobody does."""
    if len(scores) != t.players:
        raise RuleFileError(f"table.end needs a score for each of {t.players} seats, and was given {len(scores)}.")
    end(t)
    best = scores[0]
    for seat in range(t.players):
        score(t, seat, float(scores[seat]))
        best = scores[seat] if scores[seat] > best else best
    winners = 0
    for seat in range(t.players):
        winners |= int(scores[seat] == best) << seat
    _declare(t, winners)


def break_ties(t: Frame, tiebreak: Floats) -> None:
    """Keep, of the winners that `end_with_scores` found, those that are highest by a further number for each seat."""
    if len(tiebreak) != t.players:
        raise RuleFileError(f"A tie-break needs a number for each of {t.players} seats, and has {len(tiebreak)}.")
    tied, winners, best = t.winners if t.winners else all_seats(t), 0, 0.0
    for seat in range(t.players):
        if not math.isfinite(tiebreak[seat]):
            raise RuleFileError(f"A tie-break must be a finite number, not {tiebreak[seat]}.")
        if (tied >> seat) & 1 and (not winners or tiebreak[seat] >= best):
            winners = (winners if tiebreak[seat] == best else 0) | 1 << seat
            best = tiebreak[seat]
    _declare(t, winners)


def _declare(t: Frame, winners: int) -> None:
    if winners != all_seats(t) or t.players == 1:
        t.winners = all_seats(t) if t.cooperative else winners


def score(t: Frame, seat: int, points: float) -> None:
    if not math.isfinite(points):
        raise RuleFileError(f"A score must be a finite number, not {points}.")
    t.scores[checked_seat(t, seat)] = points
    t.scored = 1
