"""Maps each method of `table` and `ask` to the runtime functions that implement it.

A method may have several overloads, and runs the first whose annotations accept its arguments. The compiler decides
that from the arguments' types, and the interpreter from their values.
"""

from collections.abc import Callable
from typing import Any, NewType

from fairgame.authoring.state import Floats, Ints
from fairgame.engine.runtime import chance, choices, dice, notes, offers, roles, turns
from fairgame.engine.runtime.frame import Frame, Source

MutableInts = NewType("Deck", Ints)  # type: ignore[misc]  # ints that the call modifies in place
MutableNumbers = NewType("Pile", Ints)  # type: ignore[misc]  # ints or floats that the call reorders in place
NO_ROW: Any = ()  # the default of a row that may be left out, or be None


def table_pick(t: Frame, n: int) -> int:
    return chance.uniform(t, Source.TABLE, n)


def table_pick_weighted(t: Frame, weights: Ints) -> int:
    return chance.weighted(t, Source.TABLE, weights)


def table_times_in(t: Frame, k: int, n: int) -> bool:
    return chance.times_in(t, Source.TABLE, k, n)


def table_likely(t: Frame, p: float) -> bool:
    return chance.bernoulli(t, Source.TABLE, p)


def table_draw(t: Frame, counts: MutableInts) -> int:
    return chance.draw(t, counts)


def table_deal(t: Frame, source: MutableInts, target: MutableInts, n: int = 1, reshuffle: MutableInts = NO_ROW) -> int:
    return chance.deal(t, source, target, n, reshuffle)


def table_shuffle_ints(t: Frame, array: MutableInts) -> None:
    chance.shuffle_ints(t, array)


def table_shuffle(t: Frame, array: MutableNumbers) -> None:
    chance.shuffle(t, array)


def table_end_ints(t: Frame, scores: Ints) -> None:
    turns.end_with_scores(t, scores)


def table_end_floats(t: Frame, scores: Floats) -> None:
    turns.end_with_scores(t, scores)


def table_end_with_tiebreaks(
    t: Frame, scores: Floats, tiebreak: Floats, second: Floats = NO_ROW, third: Floats = NO_ROW, fourth: Floats = NO_ROW
) -> None:
    turns.end_with_scores(t, scores)
    turns.break_ties(t, tiebreak)
    if len(second):
        turns.break_ties(t, second)
    if len(third):
        turns.break_ties(t, third)
    if len(fourth):
        turns.break_ties(t, fourth)


def ask_pick(t: Frame, n: int) -> int:
    return chance.uniform(t, Source.PLAYER, n)


def ask_pick_weighted(t: Frame, weights: Ints) -> int:
    return chance.weighted(t, Source.PLAYER, weights)


def ask_times_in(t: Frame, k: int, n: int) -> bool:
    return chance.times_in(t, Source.PLAYER, k, n)


def ask_likely(t: Frame, p: float) -> bool:
    return chance.bernoulli(t, Source.PLAYER, p)


CALLS: dict[str, dict[str, tuple[Callable[..., Any], ...]]] = {
    "table": {
        "roll": (chance.roll,),
        "dice": (dice.even_dice, dice.weighted_dice),
        "pick": (table_pick, table_pick_weighted),
        "draw": (table_draw,),
        "deal": (table_deal,),
        "chance": (table_times_in, table_likely),
        "shuffle": (table_shuffle_ints, table_shuffle),
        "choose": (choices.choose, choices.choose_among),
        "offer": (offers.offer,),
        "choose_offered": (choices.choose_offered,),
        "note": (notes.note,),
        "assign": (roles.assign,),
        "end_turn": (turns.end_turn,),
        "eliminate": (turns.eliminate,),
        "playing": (turns.playing,),
        "win": (turns.win,),
        "end": (turns.end, table_end_ints, table_end_floats, table_end_with_tiebreaks),
        "score": (turns.score,),
    },
    "ask": {
        "about": (choices.about,),
        "legal": (offers.legal,),
        "random": (choices.random_legal,),
        "pick": (ask_pick, ask_pick_weighted),
        "chance": (ask_times_in, ask_likely),
    },
}
ALLOCATING = CALLS["table"]["dice"]  # these return a new array, which the caller must release
SEAT_FIELD = {"table": "seat", "ask": "asked"}  # the frame field behind `table.seat` and `ask.seat`


def symbol_of(function: Callable[..., Any]) -> str:
    """Return the name under which the compiled runtime exports a function."""
    return f"runtime.{function.__name__}"
