"""The input and output of reading a log: the options, the games as arrays, and a report of how it was read."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from fairgame.arrays import Float64s
from fairgame.authoring.label_keys import LabelIndex, label_keys, snake_case
from fairgame.concurrency import cached_property
from fairgame.logs.cell_parsing import normalize

MAX_SEATS = 64
LABEL_SEPARATOR = "\x1f"  # between the labels of a player who has several; nobody types it
TEAM_ROLE = "team_role"  # the role that a team has, rather than each of its players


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
    """A role as a categorical. `codes` is games by players by the most labels that one player has.

    Each code is an index into `labels`, or -1 for none. `credit` is what a label gets for a win: its player's "share",
    or the "whole" win for each player, or the whole win once for the "team".
    """

    codes: NDArray[np.int64]
    labels: tuple[str, ...]
    credit: Literal["share", "whole", "team"] = "share"

    @staticmethod
    def of(codes: NDArray[np.int64], texts: Sequence[str]) -> "LoggedRole":
        """Build a role from indices into `texts`, games by players. Labels that differ in case or spacing merge."""
        used = np.flatnonzero(np.bincount(codes.ravel(), minlength=len(texts))).tolist()
        parts = [
            (code, part.strip()) for code in used for part in texts[code].split(LABEL_SEPARATOR) if normalize(part)
        ]
        keys = label_keys(normalize(part) for _, part in parts)
        spellings = {key: part for key, (_, part) in zip(reversed(keys), reversed(parts), strict=True)}
        new_codes = {key: code for code, key in enumerate(sorted(spellings))}
        held: list[list[int]] = [[] for _ in texts]
        for key, (code, _) in zip(keys, parts, strict=True):
            held[code].append(new_codes[key])
        width = max([1, *map(len, held)])
        padded = np.array([one + [-1] * (width - len(one)) for one in held], dtype=np.int64)
        return LoggedRole(padded[codes], tuple(spellings[key] for key in new_codes))

    @property
    def keys(self) -> tuple[str, ...]:
        """Each label as it is spelled in a metric's key."""
        return self._index.keys

    def find(self, typed: str) -> int | None:
        """Return the index of the label that a text names or is the key of, or None."""
        return self._index.find(normalize(typed))

    def held_by(self, label: int) -> NDArray[np.bool_]:
        """Return whether each player of each game has a label."""
        return np.asarray((self.codes == label).any(axis=2))

    @cached_property
    def _index(self) -> LabelIndex:
        return LabelIndex([normalize(label) for label in self.labels])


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
    """Return the name of a role or an event as it is spelled in a metric's key."""
    normalized = normalize(text)
    if not normalized:
        return ""
    return snake_case(normalized) or normalized
