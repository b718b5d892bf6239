"""Infers how many played, and how the seats are numbered, where a log leaves that open."""

from collections import Counter
from collections.abc import Iterable

from fairgame.errors import InputError
from fairgame.logs.plays import ReadOptions, ReadReport


def pick_players(counts: Counter[int], options: ReadOptions, file: str) -> int:
    """Return the number of players that was asked for, or else the most common; of two as common, the larger."""
    if options.players is not None and options.players not in counts:
        has = ", ".join(f"{games:,} of {players}" for players, games in sorted(counts.items()))
        raise InputError(f"{file} has no game of {options.players} players. It has {has}.")
    return options.players or max(counts, key=lambda players: (counts[players], players))


def other_players(players: int) -> str:
    """Return the reason for skipping the games that have this number of players."""
    noun = "player" if players == 1 else "players"
    return f"{players} {noun}; see them with --players {players}"


def seats_from_winners(
    winning_seats: Iterable[int], stated: int | None, column: str, options: ReadOptions, report: ReadReport
) -> int:
    """Return the number of seats in a log that names only the seat that won. If it has to be guessed, report that."""
    seen = set(winning_seats)
    if known := stated or options.players or options.likely_players:
        return known
    if 0 in seen:
        raise InputError(
            f'{report.file}: the column "{column}" is ambiguous, since 0 may be the first seat or no winner. '
            f"Say how many played with --players {max(seen) + 1} or --players {max(max(seen), 1)}."
        )
    seats = max([2, *seen])
    report.assumptions.append(
        f'The log does not say how many played, so {seats} is assumed from "{column}". '
        "A last seat that never won would be missed: if there were more, use --players."
    )
    return seats


def counts_from_zero(winning_seats: Iterable[int], seats: int, column: str, report: ReadReport) -> bool:
    """Return whether a column of winning seats calls the first seat 0. If not, 0 is a game with no winner."""
    seen = set(winning_seats)
    if 0 in seen:
        assumption = "seats count from 0, so 0 is seat 1" if seats not in seen else "0 is a game with no winner"
        report.assumptions.append(f'In "{column}", it is assumed that {assumption}.')
    return 0 in seen and seats not in seen
