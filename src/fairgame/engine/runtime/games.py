"""Plays steps, and whole games."""

from enum import IntEnum

from fairgame.engine.runtime.choices import clear_offers
from fairgame.engine.runtime.frame import Frame, Int64s, Mode
from fairgame.engine.runtime.notes import total_labels
from fairgame.engine.runtime.primitives import copy_words, run_setup, run_step
from fairgame.engine.runtime.streams import start_streams
from fairgame.engine.runtime.turns import everyone, pass_on
from fairgame.engine.runtime.views import remember_step
from fairgame.errors import RuleFileError

MOST_STEPS = 100_000  # in one turn


class Row(IntEnum):
    """The words of a game's row. The frame's record follows them, and then its roles."""

    FINISHED = 0
    TURNS = 1
    WINNERS = 2
    SCORED = 3
    SHIFT = 4
    RECORD = 5


def reset(t: Frame) -> None:
    """Put the frame before the setup of a game."""
    t.begun = t.seat = t.out = t.turns = 0
    for scalar in range(t.scalar_count):
        t.scalars[scalar] = t.start[scalar]
    _restore_cells(t, 0)
    forget(t)


def begin(t: Frame, seed: int, game: int) -> None:
    """Put the frame before the setup of a numbered game."""
    start_streams(t, seed, game)
    t.rotation = game % t.players if t.rotate else 0
    reset(t)


def forget(t: Frame) -> None:
    """Clear all that was noted, offered and decided about the game's end."""
    t.won = t.ended = t.winners = t.scored = 0
    clear_offers(t)
    for word in range(t.record_size):
        t.record[word] = 0


def clear_scratch(t: Frame) -> None:
    _restore_cells(t, t.kept_cells)


def is_over(t: Frame) -> bool:
    return t.won | t.ended != 0


def advance(t: Frame) -> None:
    """Run the setup or one step. Afterwards `turn_ended` says whether that completed a turn."""
    if t.begun:
        _step(t)
    else:
        _setup(t)


def play_game(t: Frame, seed: int, game: int) -> None:
    """Play a game to its end, or until it has had all the turns that it may."""
    begin(t, seed, game)
    _setup(t)
    play_on(t)


def play_on(t: Frame) -> None:
    steps = 0
    while goes_on(t):
        _step(t)
        steps = counted(t, steps)


def goes_on(t: Frame) -> bool:
    return not is_over(t) and t.turns < t.max_turns


def counted(t: Frame, steps: int) -> int:
    """Count the step that has just run, and return how many steps the turn has had."""
    t.turns += t.turn_ended
    if steps == MOST_STEPS:
        raise RuleFileError(f"A turn is still going after {MOST_STEPS:,} steps. Is table.end_turn() missing?")
    return 0 if t.turn_ended else steps + 1


def play_games(t: Frame, seed: int, first: int, count: int, rows: Int64s) -> None:
    """Write a row for each game."""
    width = Row.RECORD + t.record_size + t.role_count * t.players
    for index in range(count):
        play_game(t, seed, first + index)
        write_row(t, rows, index * width)


def write_row(t: Frame, rows: Int64s, row: int) -> None:
    total_labels(t)
    rows[row + Row.FINISHED], rows[row + Row.TURNS] = int(is_over(t)), t.turns
    rows[row + Row.WINNERS], rows[row + Row.SCORED], rows[row + Row.SHIFT] = t.winners, t.scored, t.rotation
    copy_words(rows, row + Row.RECORD, t.record, t.record_size)
    copy_words(rows, row + Row.RECORD + t.record_size, t.roles, t.role_count * t.players)


def _restore_cells(t: Frame, first: int) -> None:
    for cell in range(first, t.cell_count):
        t.cells[cell] = t.start[t.scalar_count + cell]


def _setup(t: Frame) -> None:
    _open(t)
    run_setup(t)
    _close(t)
    t.begun, t.turn_ended = 1, 0


def _step(t: Frame) -> None:
    _open(t)
    run_step(t)
    _close(t)
    t.turn_ended |= t.won | t.ended


def _open(t: Frame) -> None:
    t.turn_ended = 0
    if t.mode != Mode.PLAIN:
        t.calls = 0


def _close(t: Frame) -> None:
    if t.offered:
        raise RuleFileError(
            "An option was offered, but no table.choose_offered followed in that step. Offer only when you will ask."
        )
    if not is_over(t):
        if t.scored:
            raise RuleFileError("table.score records a final score, so table.win or table.end must be in that step.")
        if t.out == everyone(t):
            raise RuleFileError("Every seat is eliminated, but the game goes on. Call table.win or table.end.")
        if t.out and t.turn_ended and (t.out >> t.seat) & 1:
            pass_on(t)
    clear_scratch(t)
    if t.remembers:
        remember_step(t)
