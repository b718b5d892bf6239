"""The input and output of reading a log: the options, the games as arrays, and a report of how it was read."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from fairgame.arrays import Float64s
from fairgame.authoring.label_keys import snake_case
from fairgame.logs.cell_parsing import normalize

MAX_SEATS = 64


@dataclass(frozen=True)
class ReadOptions:
    """The user's options for reading a log. `columns` has the (kind, header) pairs of --column."""

    columns: Sequence[tuple[str, str]] = ()
    players: int | None = None
    title: str | None = None
    sheet: str | None = None
    lowest_wins: bool = False
    likely_players: int | None = None  # those of the model, for a log that does not say
    likely_title: str = ""


class SkippedRows(NamedTuple):
    """Rows that are left out of every figure, for one reason. `fault` is true if that is an error in the log."""

    reason: str
    rows: Sequence[int]
    games: int = 0
    fault: bool = False


@dataclass
class ReadReport:
    """How a log was read: what each column was taken for, which rows were skipped, and what was assumed."""

    file: str
    layout: str = ""  # in words, such as "a row a game"
    unit: str = "row"  # what the numbers in `SkippedRows.rows` count: "row", or "play" in JSON
    columns: list[tuple[str, str]] = field(default_factory=list)  # each used header, and what it was read as
    unused: list[str] = field(default_factory=list)
    skipped: list[SkippedRows] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    assumptions: list[str] = field(default_factory=list)  # assumptions that would change the result if they were wrong

    def format_rows(self, rows: Sequence[int], max_runs: int = 5) -> str:
        """Format sorted row numbers for a message, as in `rows 2, 5-8 and 12 more`."""
        runs: list[list[int]] = []
        for taken, row in enumerate(rows):
            if runs and row == runs[-1][1] + 1:
                runs[-1][1] = row
            elif len(runs) == max_runs:
                return f"{self.format_rows(rows[:taken], max_runs)} and {len(rows) - taken:,} more"
            else:
                runs.append([row, row])
        spans = ", ".join(str(first) if first == last else f"{first}-{last}" for first, last in runs)
        unit = f"{self.unit}s" if len(rows) > 1 else self.unit
        return f"{unit} {spans}"


@dataclass(frozen=True)
class LoggedRole:
    """A role as a categorical: for each game and player, an index into `labels`, or -1 if none was recorded."""

    codes: NDArray[np.int64]
    labels: tuple[str, ...]

    @staticmethod
    def of(codes: NDArray[np.int64], texts: Sequence[str]) -> "LoggedRole":
        """Build a role from indices into `texts`. Unused texts are dropped, and those with one `label_key` merge."""
        keys = [label_key(text) for text in texts]
        used = np.flatnonzero(np.bincount(codes.ravel(), minlength=len(texts))).tolist()
        spellings = {keys[code]: texts[code] for code in reversed(used) if keys[code]}
        new_codes = {key: code for code, key in enumerate(sorted(spellings))}
        return LoggedRole(
            np.array([new_codes.get(key, -1) for key in keys])[codes], tuple(spellings[key] for key in new_codes)
        )


@dataclass(frozen=True)
class Plays:
    """Games of one title and one number of players. Arrays have one row a game, and NaN for what was not recorded.

    A player's column is their seat where `seated` is true, and is arbitrary elsewhere.
    """

    wins: Float64s  # each player's share of the win
    finished: NDArray[np.bool_]
    seated: NDArray[np.bool_]
    read_report: ReadReport
    scores: Float64s | None = None
    lengths: Mapping[str, Float64s] = field(default_factory=dict)  # turns, rounds or minutes
    roles: Mapping[str, LoggedRole] = field(default_factory=dict)
    events: Mapping[str, Float64s] = field(default_factory=dict)
    title: str = ""
    cooperative: bool = False


def label_key(text: str) -> str:
    """Return a label as it is spelled in a metric's key."""
    normalized = normalize(text)
    if not normalized:
        return ""
    return snake_case(normalized) or normalized
