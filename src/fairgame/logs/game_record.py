"""The record of one logged game, and the rules that determine its seats and winners."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from fairgame.logs import cell_parsing
from fairgame.logs.cell_parsing import names_in, normalize, parse_flag, parse_ordinal, seats_in
from fairgame.logs.plays import MAX_SEATS


class UnusableGame(Exception):
    """One game cannot be read. The message is the reason, by which skipped games are grouped, so it names no row."""


@dataclass(slots=True)
class PlayerEntry:
    """One player of one game. Seats count from 1."""

    seat: int | None = None
    name: str = ""
    won: bool | None = None
    rank: float | None = None
    score: float | None = None
    roles: dict[str, str] = field(default_factory=dict)


@dataclass(slots=True)
class GameRecord:
    """One game. `mode` marks team or co-operative play. A `fault` is the reason to leave it out of every figure."""

    rows: list[int]
    entries: list[PlayerEntry] = field(default_factory=list)
    title: str = ""
    mode: str = ""
    variant: str = ""
    lengths: dict[str, float] = field(default_factory=dict)
    finished: bool = True
    lowest_wins: bool = False
    fault: str = ""


def entries_named_in(cell: str, entries: Sequence[PlayerEntry], from_zero: bool = False) -> list[PlayerEntry] | None:
    """Return the entries that a cell names, by name, else by role, else by seat; or None if it names none.

    `entries` are in the log's order.
    """
    labelings = [[normalize(entry.name) for entry in entries]]
    labelings += [[normalize(entry.roles.get(role, "")) for entry in entries] for role in entries[0].roles]
    for known in labelings:
        if any(known) and (found := names_in(cell, known)):
            return [entry for entry, name in zip(entries, known, strict=True) if name in found]
    offset = 1 if from_zero else 0
    seats = {seat + offset for seat in seats_in(cell) or ()}
    if seats and seats <= {entry.seat for entry in entries}:
        return [entry for entry in entries if entry.seat in seats]
    return None


def mark_winners(record: GameRecord, cell: str, column: str, from_zero: bool = False) -> None:
    """Set each entry's `won` from a cell that names the winners, or says that the game was drawn or unfinished."""
    if not (text := normalize(cell)):
        return
    winners = entries_named_in(cell, record.entries, from_zero)
    if winners is None and text in cell_parsing.UNFINISHED:
        record.finished = False
    elif winners is None and text in ("tie", "tied") and len(record.entries) > 2:
        return  # it does not say who tied, so leave that to the scores
    elif winners is None and text not in cell_parsing.DRAWN and parse_ordinal(cell) != 0:
        raise UnusableGame(f'"{column}" has "{cell}", which is none of its players or seats')
    for entry in record.entries:
        entry.won = any(entry is winner for winner in winners or ())


def mark_won(record: GameRecord, texts: Sequence[str], column: str) -> None:
    """Set each entry's `won` from its own yes-or-no cell. Those who tie share the win, unless all do."""
    tied = [normalize(text) in cell_parsing.TIED for text in texts]
    if len(texts) > 1 and {normalize(text) for text in texts} == {"t"}:  # "T" for all is a tie, and otherwise true
        tied = [True] * len(texts)
    ties_win = not all(tied) and not any(map(parse_flag, texts))
    for entry, text, tie in zip(record.entries, texts, tied, strict=True):
        entry.won = ties_win if tie else parse_flag(text)
        if entry.won is None and normalize(text) and normalize(text) not in cell_parsing.DROPPED_OUT:
            raise UnusableGame(f'"{column}" has "{text}", which is not yes or no')
    record.finished &= not all(normalize(text) in cell_parsing.UNFINISHED for text in texts)


def parse_rank(cell: str, column: str) -> float | None:
    """Parse a finishing place, or return None for an empty cell. A player who dropped out ranks behind all others."""
    if (rank := parse_ordinal(cell)) is not None or not (text := normalize(cell)):
        return rank
    if text in cell_parsing.DROPPED_OUT:
        return MAX_SEATS + 1
    if text[:-2].isdecimal() and text[-2:] in (".5", ",5"):  # a tie, as the mean of two places
        return int(text[:-2]) + 0.5
    if parse_flag(cell):
        return 1
    raise UnusableGame(f'"{column}" has "{cell}", which is no finishing place')


def complete_seats(entries: Sequence[PlayerEntry]) -> None:
    """Raise UnusableGame if the seats conflict. If exactly one player has no seat, give them the free one."""
    if not 0 < len(entries) <= MAX_SEATS:
        raise UnusableGame(f"more than {MAX_SEATS} players" if entries else "no players")
    taken = [entry.seat for entry in entries if entry.seat is not None]
    free = set(range(1, len(entries) + 1)) - set(taken)
    if len(free) + len(taken) != len(entries):
        raise UnusableGame(f"{len(entries)} players with the seats {', '.join(map(str, sorted(taken)))}")
    if len(free) == 1:
        next(entry for entry in entries if entry.seat is None).seat = free.pop()


def decide_winners(record: GameRecord) -> tuple[list[bool], str]:
    """Return whether each entry won, and the evidence used: "winner", else "rank", else "score"."""
    entries = record.entries
    if not record.finished or any(entry.won for entry in entries) or all(entry.won is False for entry in entries):
        return [bool(entry.won) and record.finished for entry in entries], "winner"
    ranks = [entry.rank for entry in entries if entry.rank is not None]
    if ranks and (min(ranks) <= 1 or (len(ranks) == len(entries) and ranks.count(min(ranks)) >= 2 * min(ranks) - 1)):
        return _draw_if_all_win([entry.rank == min(ranks) for entry in entries]), "rank"
    if ranks:
        raise UnusableGame("nobody in first place")
    if len(entries) > 1 and (best := has_best_score(record)):
        return _draw_if_all_win(best), "score"
    has_scores = any(entry.score is not None for entry in entries)
    raise UnusableGame(
        "no winner, and too few scores to tell" if has_scores else 'no result (for a draw, write "draw")'
    )


def has_best_score(record: GameRecord) -> list[bool] | None:
    """Return whether each entry has the best score, or None if any score is missing."""
    scores = [entry.score for entry in record.entries if entry.score is not None]
    best = (min if record.lowest_wins else max)(scores, default=None)
    return [score == best for score in scores] if len(scores) == len(record.entries) else None


def _draw_if_all_win(winners: list[bool]) -> list[bool]:
    """Return the winners, or none if all of several players tie, which is a draw."""
    return [False] * len(winners) if len(winners) > 1 and all(winners) else winners
