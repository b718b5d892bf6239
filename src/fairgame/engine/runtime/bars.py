"""Bars, which keep a player from an option unless it has no other.

`without=` bars an option for good, and the player never sees it. An experiment instead sets `Mark.BARRED` game by game:
the player chooses as usual, and is asked again if it wants that option, which shows the games in which the bar matters.

A bar *leaks* when the barred option is the only one, as after a choice to buy. If neither chance nor another seat has
had a say since the seat's last choice, `game_loop` rewinds, and that choice is made again without that option.
The script keeps the abandoned choice, so the solver and search follow a rewind like any other part of a step.
"""

from enum import IntEnum

from fairgame.engine.runtime.frame import Frame, Halt, Source
from fairgame.engine.runtime.offers import legal, withdraw
from fairgame.engine.runtime.primitives import unsigned_less
from fairgame.engine.runtime.scripts import MAX_SCRIPT_LENGTH, halt


class Fate(IntEnum):
    """What became of a choice in the script."""

    OPEN = 0
    ABANDONED = 1  # it led to a leak
    FINAL = 2  # so did every other option


class Mark(IntEnum):
    """The bits of what a seat has done with an option in this game."""

    BARRED = 1
    OFFERED = 2
    WANTED = 4
    TAKEN = 8  # is added each time


def player_asked(t: Frame) -> int:
    """Return the player in the asked seat: `(asked - rotation) % players`, without a division."""
    return t.asked - t.rotation + (t.players if t.asked < t.rotation else 0)


def barred(t: Frame) -> int:
    """Return the option of this decision that the player may take only when forced to, or -1."""
    return t.barred[player_asked(t) * t.decision_count + t.decision] if t.any_barred else -1


def is_withheld(t: Frame, option: int) -> bool:
    """Say whether an option that a strategy returned may be illegal only because of a bar."""
    if not unsigned_less(option, t.options[t.decision]):
        return False
    return option == barred(t) or (t.withdrawn != 0 and not legal(t, option))


def take_back(t: Frame, option: int) -> None:
    """Withdraw an option that the seat has chosen."""
    withdraw(t, option)
    t.withdrawn = 1


def mark_offers(t: Frame) -> None:
    for option in range(t.options[t.decision]):
        t.marks[_place(t, option)] |= Mark.OFFERED * legal(t, option)


def mark_wanted(t: Frame, option: int) -> bool:
    """Mark an option as chosen, and return whether the experiment bars it."""
    t.marks[_place(t, option)] |= Mark.WANTED
    return t.marks[_place(t, option)] & Mark.BARRED != 0


def accept(t: Frame, option: int) -> None:
    """Let the seat take an option. If it is barred, halt for a rewind, or else count the leak."""
    is_barred = option == barred(t) or (t.has_marks != 0 and t.marks[_place(t, option)] & Mark.BARRED != 0)
    if is_barred and t.rewinds and t.begun and last_chooser(t) == t.asked:
        halt(t, Halt.LEAK)
    if not (t.rewinds and (t.peeking or t.calls <= t.replayed != 0)):  # which would count it twice
        t.leaks += is_barred
        if t.has_marks:
            t.marks[_place(t, option)] += Mark.TAKEN


def last_chooser(t: Frame) -> int:
    """Return the seat whose choice is the last entry of the script and may be made again, or -1."""
    entry = t.calls - 1
    if not 0 <= entry < MAX_SCRIPT_LENGTH - 2 or t.fates[entry] != Fate.OPEN:
        return -1
    return max(t.sources[entry] - Source.CHOICE, -1)


def has_bars(t: Frame, seat: int) -> bool:
    """Say whether a seat may be barred from some option."""
    player = (seat + t.players - t.rotation) % t.players
    found = t.has_marks != 0
    for decision in range(t.decision_count):
        found |= t.barred[player * t.decision_count + decision] >= 0
    return found


def _place(t: Frame, option: int) -> int:
    return t.asked * t.first_option[t.decision_count] + t.first_option[t.decision] + option
