"""Reads what belongs to a game as a whole, in either layout: its title, its length and whether it ended."""

import math
from collections.abc import Sequence

from fairgame.logs.cell_parsing import normalize, parse_flag, parse_ordinal, split_list
from fairgame.logs.game_record import GameRecord, UnusableGame
from fairgame.logs.log_layout import LENGTHS, LogLayout
from fairgame.logs.plays import MAX_SEATS, ReadOptions, ReadReport
from fairgame.logs.sources import Column


class GameFacts:
    """Reads the game-level columns. A game is given as the indices of its rows in the source."""

    def __init__(self, layout: LogLayout, options: ReadOptions, report: ReadReport) -> None:
        self.rows = layout.source.rows
        self.lowest_wins = options.lowest_wins
        self.players = layout.one("players")
        self.finished = layout.one("finished")
        self.titles = forward_fill(title) if (title := layout.one("title")) else None
        self.lengths = {kind: _parse_lengths(column, report) for kind in LENGTHS if (column := layout.one(kind))}

    def record(self, indices: Sequence[int]) -> GameRecord:
        """Return a game's record, with no entries yet."""
        record = GameRecord([self.rows[index] for index in indices], lowest_wins=self.lowest_wins)
        record.title = self.titles[indices[0]] if self.titles else ""
        record.finished = not self.finished or parse_flag(first_text(self.finished, indices)) is not False
        for kind, lengths in self.lengths.items():
            if given := [length for index in indices if (length := lengths[index]) is not None]:
                record.lengths[kind] = given[0]
        return record

    def stated_players(self, indices: Sequence[int]) -> int | None:
        """Return how many played, if a column says: as a number, or as a list of names."""
        if not self.players or not (text := first_text(self.players, indices)):
            return None
        count = parse_ordinal(text.casefold().rstrip("players")) or len(split_list(text))
        if count > MAX_SEATS or (count == 1 and not text.startswith("1")):
            raise UnusableGame(f'"{self.players.label}" has "{text}", which is no number of players')
        return count


def first_text(column: Column, indices: Sequence[int]) -> str:
    """Return the first non-empty cell among some rows, or ""."""
    return next((column.texts[index] for index in indices if normalize(column.texts[index])), "")


def forward_fill(column: Column) -> list[str]:
    """Return a column's cells forward-filled: an empty cell repeats the one above, as merged cells do."""
    last = ""
    return [last := text or last for text in column.texts]


def optional_numbers(column: Column, lenient: bool = False) -> list[float | None]:
    """Return a column's cells as numbers, with None for missing ones."""
    return [None if math.isnan(number) else number for number in column.numbers(lenient).tolist()]


def _parse_lengths(column: Column, report: ReadReport) -> list[float | None]:
    """Return a column of game lengths. Cells that are no positive number become None, and are reported."""
    lengths = [length if length and length > 0 else None for length in optional_numbers(column, lenient=True)]
    parsed = zip(column.rows, column.texts, lengths, strict=True)
    if bad_rows := [row for row, text, length in parsed if length is None and normalize(text)]:
        report.assumptions.append(
            f'"{column.label}" is no length in {report.format_rows(bad_rows)}, so it is left out there.'
        )
    return lengths
