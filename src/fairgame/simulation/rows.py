"""Turns the raw rows of games into named columns: as arrays, as a DataFrame, or streamed to a CSV or Parquet file."""

from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fairgame.authoring.label_keys import snake_case
from fairgame.engine.runtime.game_loop import Row
from fairgame.errors import InputError
from fairgame.files.atomic import atomic_path
from fairgame.players.match import Match
from fairgame.simulation.runner import Rows
from fairgame.simulation.runs import Chunk
from fairgame.simulation.samples import win_shares

# These identify a file as ours, and so as one that may be replaced.
PARQUET_MARKER = {b"fairgame.rows": b"1"}
CSV_HEADER_START = b"game,finished,winner,turns,win.seat1"


class ScoresAppeared(Exception):
    """A game has scores, but the file was begun without columns for them. The caller starts again with `scores`."""


def columns(match: Match, first: int, rows: Rows, scores: bool, labels: bool = False) -> dict[str, NDArray[Any]]:
    """Return the named columns of the games from number `first`. A missing number is NaN.

    `scores` adds each seat's score, and `labels` adds each label of an event beside the event as a whole.
    """
    floats = rows.view(np.float64)
    seats = range(match.seats)
    finished = rows[:, Row.FINISHED] == 1
    shares = win_shares(rows[:, Row.WINNERS], match.seats)
    table: dict[str, NDArray[Any]] = {
        "game": np.arange(first, first + len(rows)),
        "finished": finished,
        "winner": np.where(shares.max(axis=1) == 1, shares.argmax(axis=1) + 1, np.nan),
        "turns": rows[:, Row.TURNS],
    }
    table |= {f"win.seat{seat + 1}": shares[:, seat] for seat in seats}
    if scores:
        table |= {f"score.seat{seat + 1}": np.where(finished, floats[:, Row.RECORD + seat], np.nan) for seat in seats}
    if match.rotate:
        table |= {f"player.seat{seat + 1}": (seat - rows[:, Row.ROTATION]) % match.seats + 1 for seat in seats}
    first_role = Row.RECORD + match.layout.record_size
    for role, named in zip(match.game.roles, match.catalogue.role_labels, strict=True):
        names = np.array([None, *named.keys], object)
        for seat in seats:
            column = first_role + role.index * match.seats + seat
            table[f"{snake_case(role.name)}.seat{seat + 1}"] = names[rows[:, column]]
    for index, slot in enumerate(match.catalogue.slots):
        if labels or slot.label is None:
            table[slot.key] = floats[:, Row.RECORD + match.seats + index]
    if match.layout.by_seat:
        start = Row.RECORD + match.seats + 3 * len(match.catalogue.slots)
        sums = floats[:, start:first_role].reshape(len(rows), -1, match.seats)
        for index, slot in enumerate(match.catalogue.slots):
            count = len(match.catalogue.labels[slot.event.index].names) if slot.label is None else 0
            total = sums[:, index : index + 1 + count].sum(axis=1)  # an event's labels follow its own slot
            table |= {f"{slot.key}.seat{seat + 1}": total[:, seat] for seat in seats}
    return table


def data_frame(match: Match, chunks: Iterable[Chunk], scores: bool) -> Any:
    """Return the games of some chunks as a DataFrame."""
    import pandas as pd

    parts = [pd.DataFrame(columns(match, first, rows, scores)) for first, _, rows in chunks if rows is not None]
    return pd.concat(parts, ignore_index=True).astype({"winner": "Int64"})


class RowWriter:
    """Appends chunks to a Parquet or CSV file. The first chunk decides whether it has columns of scores."""

    def __init__(self, match: Match, temporary: Path, parquet: bool, scores: bool, stack: ExitStack) -> None:
        self.match = match
        self.temporary = temporary
        self.parquet = parquet
        self.scores = scores
        self.stack = stack
        self.writer: Any = None

    def __call__(self, first: int, rows: Rows) -> None:
        import pyarrow as pa

        if rows[:, Row.SCORED].any() and not self.scores:
            if self.writer:
                raise ScoresAppeared
            self.scores = True
        arrays = {
            name: pa.array(one, pa.string() if one.dtype == object else None, from_pandas=True)
            for name, one in columns(self.match, first, rows, self.scores).items()
        }
        table = pa.table(arrays | {"winner": arrays["winner"].cast(pa.int64())}, metadata=PARQUET_MARKER)
        self.writer = self.writer or self.stack.enter_context(self._open(table.schema))
        self.writer.write_table(table)

    def _open(self, schema: Any) -> Any:
        from pyarrow import csv, parquet

        file = self.stack.enter_context(self.temporary.open("wb"))
        if self.parquet:
            return parquet.ParquetWriter(file, schema)
        file.write(",".join(schema.names).encode() + b"\n")
        return csv.CSVWriter(file, schema, write_options=csv.WriteOptions(include_header=False))


@contextmanager
def writing_rows(match: Match, path: Path, scores: bool) -> Iterator[RowWriter]:
    """Yield a sink for chunks. The file appears only once complete, and replaces only a file that fairgame wrote."""
    if path.suffix.lower() not in (".csv", ".parquet"):
        raise InputError(f'Rows are written as .parquet or .csv, so "{path}" will not do.')
    parquet = path.suffix.lower() == ".parquet"
    if path.is_file() and path.stat().st_size and not _is_rows_file(path, parquet):
        raise InputError(f'"{path}" exists, and fairgame did not write it. Choose another name, or move that file.')
    with atomic_path(path) as temporary, ExitStack() as stack:
        yield RowWriter(match, temporary, parquet, scores, stack)


def _is_rows_file(path: Path, is_parquet: bool) -> bool:
    """Return whether a file holds rows that fairgame wrote."""
    from pyarrow import ArrowException, parquet

    try:
        if is_parquet:
            return PARQUET_MARKER.keys() <= (parquet.read_schema(path).metadata or {}).keys()
        with path.open("rb") as file:
            return file.read(len(CSV_HEADER_START)) == CSV_HEADER_START
    except (OSError, ArrowException):
        return False
