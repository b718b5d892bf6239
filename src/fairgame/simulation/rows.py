"""A row a game, under the column names that people see: as arrays, as a DataFrame, or streamed to a file."""

from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fairgame.authoring.parts import snake_case
from fairgame.engine.runtime.games import Row
from fairgame.errors import InputError
from fairgame.files.atomic import replacing
from fairgame.players.match import Match
from fairgame.simulation.runner import Rows
from fairgame.simulation.runs import Chunk
from fairgame.simulation.samples import win_shares

FORMAT = {b"fairgame.rows": b"1"}
CSV_START = b"game,finished,winner,turns,win.seat1"


class ScoresAppeared(Exception):
    """A game has scores, after rows without them were written."""


def columns(match: Match, first: int, rows: Rows, scores: bool, labels: bool = False) -> dict[str, NDArray[Any]]:
    """Return the columns of some rows. A missing number is NaN."""
    reals, seats = rows.view(np.float64), range(match.seats)
    finished, shares = rows[:, Row.FINISHED] == 1, win_shares(rows[:, Row.WINNERS], match.seats)
    table: dict[str, NDArray[Any]] = {
        "game": np.arange(first, first + len(rows)),
        "finished": finished,
        "winner": np.where(shares.max(axis=1) == 1, shares.argmax(axis=1) + 1, np.nan),
        "turns": rows[:, Row.TURNS],
    }
    table |= {f"win.seat{seat + 1}": shares[:, seat] for seat in seats}
    if scores:
        table |= {f"score.seat{seat + 1}": np.where(finished, reals[:, Row.RECORD + seat], np.nan) for seat in seats}
    if match.rotate:
        table |= {f"player.seat{seat + 1}": (seat - rows[:, Row.SHIFT]) % match.seats + 1 for seat in seats}
    first_role = Row.RECORD + match.layout.record_size
    for role, named in zip(match.game.roles, match.catalogue.role_labels, strict=True):
        names = np.array([None, *named.keys], object)
        for seat in seats:
            table[f"{snake_case(role.name)}.seat{seat + 1}"] = names[
                rows[:, first_role + role.index * match.seats + seat]
            ]
    for index, slot in enumerate(match.catalogue.slots):
        if labels or slot.label is None:
            table[slot.key] = reals[:, Row.RECORD + match.seats + index]
    return table


def data_frame(match: Match, chunks: Iterable[Chunk], scores: bool) -> Any:
    """Return the games of some chunks as a DataFrame."""
    import pandas as pd

    parts = [pd.DataFrame(columns(match, first, rows, scores)) for first, _, rows in chunks if rows is not None]
    return pd.concat(parts, ignore_index=True).astype({"winner": "Int64"})


class RowWriter:
    """Appends chunks to a Parquet or CSV file. The first chunk decides whether it has columns of scores."""

    def __init__(self, match: Match, draft: Path, parquet: bool, scores: bool, stack: ExitStack) -> None:
        self.match, self.draft, self.parquet, self.scores, self.stack = match, draft, parquet, scores, stack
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
        table = pa.table(arrays | {"winner": arrays["winner"].cast(pa.int64())}, metadata=FORMAT)
        self.writer = self.writer or self.stack.enter_context(self._open(table.schema))
        self.writer.write_table(table)

    def _open(self, schema: Any) -> Any:
        from pyarrow import csv, parquet

        file = self.stack.enter_context(self.draft.open("wb"))
        if self.parquet:
            return parquet.ParquetWriter(file, schema)
        file.write(",".join(schema.names).encode() + b"\n")
        return csv.CSVWriter(file, schema, write_options=csv.WriteOptions(include_header=False))


@contextmanager
def writing_rows(match: Match, path: Path, scores: bool) -> Iterator[RowWriter]:
    """Yield a sink for chunks. The file appears only when it is whole, and replaces only rows that fairgame wrote."""
    if path.suffix.lower() not in (".csv", ".parquet"):
        raise InputError(f'Rows are written as .parquet or .csv, so "{path}" will not do.')
    parquet = path.suffix.lower() == ".parquet"
    if path.is_file() and path.stat().st_size and not _holds_our_rows(path, parquet):
        raise InputError(f'"{path}" exists, and fairgame did not write it. Choose another name, or move that file.')
    with replacing(path) as draft, ExitStack() as stack:
        yield RowWriter(match, draft, parquet, scores, stack)


def _holds_our_rows(path: Path, is_parquet: bool) -> bool:
    from pyarrow import ArrowException, parquet

    try:
        if is_parquet:
            return FORMAT.keys() <= (parquet.read_schema(path).metadata or {}).keys()
        with path.open("rb") as file:
            return file.read(len(CSV_START)) == CSV_START
    except (OSError, ArrowException):
        return False
