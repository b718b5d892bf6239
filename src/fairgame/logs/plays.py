"""A log once it is read: its games as arrays, and an account of every column and of every row that was set aside."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from fairgame.arrays import Float64s
from fairgame.authoring.parts import snake_case
from fairgame.errors import InputError
from fairgame.logs.cells import folded

MOST_SEATS = 64


@dataclass(frozen=True)
class Wishes:
    """What the user said about a log. `columns` has pairs of a kind and a header."""

    columns: Sequence[tuple[str, str]] = ()
    players: int | None = None
    title: str | None = None
    sheet: str | None = None
    lowest_wins: bool = False
    likely_players: int | None = None  # those of the model, for a log that does not say
    likely_title: str = ""


class Aside(NamedTuple):
    """Rows that count toward nothing. A `fault` is something to mend in the log."""

    reason: str
    rows: Sequence[int]
    games: int = 0
    fault: bool = False


@dataclass
class Account:
    """How a log was read. A `doubt` is an assumption that would change the result if it were wrong."""

    file: str
    layout: str = ""
    unit: str = "row"
    columns: list[tuple[str, str]] = field(default_factory=list)
    unused: list[str] = field(default_factory=list)
    aside: list[Aside] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    doubts: list[str] = field(default_factory=list)

    def named(self, rows: Sequence[int], most: int = 5) -> str:
        """Return `rows 2, 5-8 and 12 more`."""
        runs: list[list[int]] = []
        for taken, row in enumerate(rows):
            if runs and row == runs[-1][1] + 1:
                runs[-1][1] = row
            elif len(runs) == most:
                return f"{self.named(rows[:taken], most)} and {len(rows) - taken:,} more"
            else:
                runs.append([row, row])
        spans = ", ".join(str(first) if first == last else f"{first}-{last}" for first, last in runs)
        return f"{self.unit}{'s' * (len(rows) > 1)} {spans}"


@dataclass(frozen=True)
class LoggedRole:
    """Which label each player of each game had: a place in `labels`, or -1."""

    codes: NDArray[np.int64]
    labels: tuple[str, ...]

    @staticmethod
    def of(codes: NDArray[np.int64], texts: Sequence[str]) -> "LoggedRole":
        """Return a role from places among texts, of which those that give the same key are one label."""
        keys = [label_key(text) for text in texts]
        used = np.flatnonzero(np.bincount(codes.ravel(), minlength=len(texts))).tolist()
        spelled = {keys[at]: texts[at] for at in reversed(used) if keys[at]}
        places = {key: place for place, key in enumerate(sorted(spelled))}
        return LoggedRole(np.array([places.get(key, -1) for key in keys])[codes], tuple(spelled[key] for key in places))


@dataclass(frozen=True)
class Plays:
    """Games of one title and one number of players. Arrays have a row a game, and NaN for what was not recorded.

    A player's place in a row is their seat where `seated` says so, and else means nothing.
    """

    wins: Float64s
    finished: NDArray[np.bool_]
    seated: NDArray[np.bool_]
    account: Account
    scores: Float64s | None = None
    lengths: Mapping[str, Float64s] = field(default_factory=dict)  # turns, rounds or minutes
    roles: Mapping[str, LoggedRole] = field(default_factory=dict)
    events: Mapping[str, Float64s] = field(default_factory=dict)
    title: str = ""
    cooperative: bool = False


def label_key(text: str) -> str:
    """Return a label as a metric's key has it."""
    return folded(text) and (snake_case(folded(text)) or folded(text))


def pick_players(counts: Counter[int], wishes: Wishes, file: str) -> int:
    """Return the number of players that was asked for, or else the most common; of two as common, the larger."""
    if wishes.players is not None and wishes.players not in counts:
        has = ", ".join(f"{games:,} of {players}" for players, games in sorted(counts.items()))
        raise InputError(f"{file} has no game of {wishes.players} players. It has {has}.")
    return wishes.players or max(counts, key=lambda players: (counts[players], players))


def other_players(players: int) -> str:
    return f"{players} player{'s' * (players != 1)}; see them with --players {players}"


def seats_from_winners(named: Iterable[int], stated: int | None, column: str, wishes: Wishes, account: Account) -> int:
    """Return the number of seats in a log that names only the seat that won."""
    seen = set(named)
    if known := stated or wishes.players or wishes.likely_players:
        return known
    if 0 in seen:
        raise InputError(
            f'{account.file}: the column "{column}" is ambiguous, since 0 may be the first seat or no winner. '
            f"Say how many played with --players {max(seen) + 1} or --players {max(max(seen), 1)}."
        )
    seats = max([2, *seen])
    account.doubts.append(
        f'The log does not say how many played, so {seats} is assumed from "{column}". '
        "A last seat that never won would be missed: if there were more, use --players."
    )
    return seats


def counts_from_zero(named: Iterable[int], seats: int, column: str, account: Account) -> bool:
    """Say whether a column of winning seats calls the first seat 0. If not, 0 is a game with no winner."""
    seen = set(named)
    if 0 in seen:
        said = "seats count from 0, so 0 is seat 1" if seats not in seen else "0 is a game with no winner"
        account.doubts.append(f'In "{column}", it is assumed that {said}.')
    return 0 in seen and seats not in seen
