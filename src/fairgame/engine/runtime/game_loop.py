"""The game loop: runs the setup and the steps, and writes one row of results for each game."""

from enum import IntEnum

from fairgame.engine.runtime.bars import Fate, has_bars, last_chooser
from fairgame.engine.runtime.frame import Frame, Halt, Int64s, Mode
from fairgame.engine.runtime.notes import total_labels
from fairgame.engine.runtime.offers import clear_offers
from fairgame.engine.runtime.primitives import copy_int64s, run_setup, run_step, try_step
from fairgame.engine.runtime.resumption import begin_step
from fairgame.engine.runtime.rng import start_streams
from fairgame.engine.runtime.turns import all_seats, pass_to_next_seat
from fairgame.engine.runtime.views import remember_step, watch_step
from fairgame.errors import RuleFileError

MAX_STEPS_PER_TURN = 100_000  # in one turn; more means that the rules never end it
MAX_PEEKED_STEPS = 8


class Row(IntEnum):
    """The first columns of a game's row. The frame's `record` starts at `RECORD`, and its `roles` follow that."""

    FINISHED = 0
    TURNS = 1
    WINNERS = 2
    SCORED = 3
    ROTATION = 4
    RECORD = 5


def reset(t: Frame) -> None:
    """Restore the initial state, as it is before the setup."""
    t.begun = t.seat = t.out = t.turns = 0
    for scalar in range(t.scalar_count):
        t.scalars[scalar] = t.start[scalar]
    _restore_cells(t, 0)
    clear_results(t)


def begin(t: Frame, seed: int, game: int) -> None:
    """Seed and reset the frame for game number `game`. The setup has yet to run."""
    start_streams(t, seed, game)
    t.rotation = game % t.players if t.rotate else 0
    reset(t)


def clear_results(t: Frame) -> None:
    """Clear the notes, the offers and the game's result."""
    t.won = t.ended = t.winners = t.scored = 0
    clear_offers(t)
    for index in range(t.record_size):
        t.record[index] = 0


def clear_scratch(t: Frame) -> None:
    _restore_cells(t, t.position_cells)


def is_over(t: Frame) -> bool:
    return t.won | t.ended != 0


def advance(t: Frame) -> None:
    """Run the setup or one step. Afterwards `turn_ended` says whether that completed a turn."""
    if t.begun:
        _step(t)
    else:
        _setup(t)


def play_game(t: Frame, seed: int, game: int) -> None:
    """Play one game to its end, or to the turn limit."""
    begin(t, seed, game)
    _setup(t)
    play_on(t)


def play_on(t: Frame) -> None:
    """Play from the current position to the end of the game, or to the turn limit."""
    steps = 0
    while is_running(t):
        _step(t)
        steps = count_step(t, steps)


def is_running(t: Frame) -> bool:
    """Return whether the game has neither ended nor reached the turn limit."""
    return not is_over(t) and t.turns < t.max_turns


def count_step(t: Frame, steps: int) -> int:
    """Count the step that has just run. Return the number of steps in the current turn, which was `steps`."""
    t.turns += t.turn_ended
    if steps == MAX_STEPS_PER_TURN:
        raise RuleFileError(f"A turn is still going after {MAX_STEPS_PER_TURN:,} steps. Is table.end_turn() missing?")
    return 0 if t.turn_ended else steps + 1


def play_games(t: Frame, seed: int, first: int, count: int, rows: Int64s) -> None:
    """Play `count` games, numbered from `first`, and write a row for each."""
    width = Row.RECORD + t.record_size + t.role_count * t.players
    for index in range(count):
        play_game(t, seed, first + index)
        write_row(t, rows, index * width)


def write_row(t: Frame, rows: Int64s, offset: int) -> None:
    """Write the result of the game into the flat array `rows`, starting at `offset`."""
    total_labels(t)
    # Loading several fields before storing any lets LLVM use vector moves, although `rows` might alias the frame.
    rows[offset + Row.FINISHED], rows[offset + Row.TURNS] = int(is_over(t)), t.turns
    rows[offset + Row.WINNERS], rows[offset + Row.SCORED], rows[offset + Row.ROTATION] = t.winners, t.scored, t.rotation
    copy_int64s(rows, offset + Row.RECORD, t.record, t.record_size)
    copy_int64s(rows, offset + Row.RECORD + t.record_size, t.roles, t.role_count * t.players)


def _restore_cells(t: Frame, first: int) -> None:
    for cell in range(first, t.cell_count):
        t.cells[cell] = t.start[t.scalar_count + cell]


def _setup(t: Frame) -> None:
    _before_step(t)
    run_setup(t)
    _after_step(t)
    t.begun = 1
    t.turn_ended = 0


def _step(t: Frame) -> None:
    _before_step(t)
    if t.rewinds:
        _step_within_bars(t)
    else:
        run_step(t)
        _end_step(t)


def _end_step(t: Frame) -> None:
    _after_step(t)
    t.turn_ended |= t.won | t.ended


def _step_within_bars(t: Frame) -> None:
    """Run the step, and again from its start for as long as its last choice leads to a leak (see `bars`)."""
    _save(t, 0)
    while not try_step(t) or _ends_before_a_leak(t):
        t.fates[t.calls - 1] = Fate.ABANDONED
        t.replayed, t.calls = t.calls, 0
        _restore(t, 0)


def _ends_before_a_leak(t: Frame) -> bool:
    """End the step, and say whether the rest of the turn comes to a leak before any chance or choice."""
    _end_step(t)
    if t.turn_ended or last_chooser(t) < 0 or not has_bars(t, last_chooser(t)):
        return False
    _save(t, 1)
    streams = t.table_stream, t.player_stream
    t.peeking = 1
    for _ in range(MAX_PEEKED_STEPS):
        if t.turn_ended or not try_step(t):
            break
        _end_step(t)
    leaks = t.halt == Halt.LEAK
    t.table_stream, t.player_stream = streams
    _restore(t, 1)
    return leaks


def _save(t: Frame, copy: int) -> None:
    start = copy * (t.position_size + t.record_size)
    copy_int64s(t.saved, start, t.position, t.position_size)
    copy_int64s(t.saved, start + t.position_size, t.record, t.record_size)


def _restore(t: Frame, copy: int) -> None:
    start = copy * (t.position_size + t.record_size)
    clear_results(t)
    for index in range(t.position_size):
        t.position[index] = t.saved[start + index]
    for index in range(t.record_size):
        t.record[index] = t.saved[start + t.position_size + index]
    clear_scratch(t)
    t.turn_ended = t.halt = t.peeking = 0


def _before_step(t: Frame) -> None:
    t.turn_ended = 0
    if t.mode != Mode.PLAIN:
        t.calls = 0
    if t.rewinds:
        t.replayed = t.peeking = t.halt = 0
    if t.merges:
        begin_step(t)


def _after_step(t: Frame) -> None:
    """Check that the step left the table consistent, and get ready for the next one."""
    if t.offered:
        raise RuleFileError(
            "An option was offered, but no table.choose_offered followed in that step. Offer only when you will ask."
        )
    if not is_over(t):
        if t.scored:
            raise RuleFileError("table.score records a final score, so table.win or table.end must be in that step.")
        if t.out == all_seats(t):
            raise RuleFileError("Every seat is eliminated, but the game goes on. Call table.win or table.end.")
        if t.out and t.turn_ended and (t.out >> t.seat) & 1:
            pass_to_next_seat(t)
    clear_scratch(t)
    if t.remembers:
        remember_step(t)
    if t.memory_size:
        watch_step(t)
