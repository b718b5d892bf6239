"""Games as they were written down, one at a time; and who won each."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from fairgame.logs import cells
from fairgame.logs.cells import folded
from fairgame.logs.plays import MOST_SEATS


class Unusable(Exception):
    """One game cannot be read. The message says why, in words that other such games share."""


@dataclass(slots=True)
class Entry:
    """One player of one game. Seats count from 1."""

    seat: int | None = None
    name: str = ""
    won: bool | None = None
    rank: float | None = None
    score: float | None = None
    roles: dict[str, str] = field(default_factory=dict)


@dataclass(slots=True)
class Record:
    """One game. `mode` sets apart plays in teams or together, and a `fault` keeps it out of every figure."""

    rows: list[int]
    entries: list[Entry] = field(default_factory=list)
    title: str = ""
    mode: str = ""
    lengths: dict[str, float] = field(default_factory=dict)
    finished: bool = True
    lowest_wins: bool = False
    fault: str = ""


def named_in(cell: str, entries: Sequence[Entry], from_zero: bool = False) -> list[Entry] | None:
    """Return the players whom a cell names: by name, else by role, else by seat. `entries` are in the log's order."""
    ways = [[folded(entry.name) for entry in entries]]
    ways += [[folded(entry.roles.get(role, "")) for entry in entries] for role in entries[0].roles]
    for known in ways:
        if any(known) and (found := cells.names_in(cell, known)):
            return [entry for entry, name in zip(entries, known, strict=True) if name in found]
    seats = {seat + from_zero for seat in cells.seats_in(cell) or ()}
    return [entry for entry in entries if entry.seat in seats] if seats <= {e.seat for e in entries} and seats else None


def mark_winners(record: Record, cell: str, column: str, from_zero: bool = False) -> None:
    """Take a game's result from a cell that names its winners."""
    if not (text := folded(cell)):
        return
    winners = named_in(cell, record.entries, from_zero)
    if winners is None and text in cells.UNFINISHED:
        record.finished = False
    elif winners is None and text in ("tie", "tied") and len(record.entries) > 2:
        return  # between whom? The scores may say
    elif winners is None and text not in cells.DRAWN and cells.ordinal(cell) != 0:
        raise Unusable(f'"{column}" has "{cell}", which is none of its players or seats')
    for entry in record.entries:
        entry.won = any(entry is winner for winner in winners or ())


def mark_won(record: Record, texts: Sequence[str], column: str) -> None:
    """Take a game's result from a yes or a no for each player. Those who tie share the win, unless all do."""
    tied = [folded(text) in ("tie", "tied", "draw", "drawn", "drew", "d") for text in texts]
    tied = [True] * len(texts) if len(texts) > 1 and {folded(text) for text in texts} == {"t"} else tied
    for entry, text, tie in zip(record.entries, texts, tied, strict=True):
        entry.won = (not all(tied) and not any(map(cells.flag, texts))) if tie else cells.flag(text)
        if entry.won is None and folded(text) and folded(text) not in cells.OUT:
            raise Unusable(f'"{column}" has "{text}", which is not yes or no')
    record.finished &= not all(folded(text) in cells.UNFINISHED for text in texts)


def read_rank(cell: str, column: str) -> float | None:
    """Return a finishing place. One who dropped out comes last."""
    if (rank := cells.ordinal(cell)) is not None or not (text := folded(cell)):
        return rank
    if text in cells.OUT:
        return MOST_SEATS + 1
    if text[:-2].isdecimal() and text[-2:] in (".5", ",5"):  # a tie, as the mean of two places
        return int(text[:-2]) + 0.5
    if cells.flag(cell):
        return 1
    raise Unusable(f'"{column}" has "{cell}", which is no finishing place')


def settle_seats(entries: Sequence[Entry]) -> None:
    """Check the seats of a game, and give the last one to the only player who has none."""
    if not 0 < len(entries) <= MOST_SEATS:
        raise Unusable(f"more than {MOST_SEATS} players" if entries else "no players")
    taken = [entry.seat for entry in entries if entry.seat is not None]
    free = set(range(1, len(entries) + 1)) - set(taken)
    if len(free) + len(taken) != len(entries):
        raise Unusable(f"{len(entries)} players with the seats {', '.join(map(str, sorted(taken)))}")
    if len(free) == 1:
        next(entry for entry in entries if entry.seat is None).seat = free.pop()


def decide(record: Record) -> tuple[list[bool], str]:
    """Return who won, and what told: `winner`, then `rank`, then `score`."""
    entries = record.entries
    if not record.finished or any(entry.won for entry in entries) or all(entry.won is False for entry in entries):
        return [bool(entry.won) and record.finished for entry in entries], "winner"
    ranks = [entry.rank for entry in entries if entry.rank is not None]
    if ranks and (min(ranks) <= 1 or (len(ranks) == len(entries) and ranks.count(min(ranks)) >= 2 * min(ranks) - 1)):
        return _unless_all([entry.rank == min(ranks) for entry in entries]), "rank"
    if ranks:
        raise Unusable("nobody in first place")
    if len(entries) > 1 and (best := best_scores(record)):
        return _unless_all(best), "score"
    some = any(entry.score is not None for entry in entries)
    raise Unusable("no winner, and too few scores to tell" if some else 'no result (for a draw, write "draw")')


def best_scores(record: Record) -> list[bool] | None:
    """Return who has the best score, if all have one."""
    scores = [entry.score for entry in record.entries if entry.score is not None]
    best = (min if record.lowest_wins else max)(scores, default=None)
    return [score == best for score in scores] if len(scores) == len(record.entries) else None


def _unless_all(winners: list[bool]) -> list[bool]:
    return [False] * len(winners) if len(winners) > 1 and all(winners) else winners
