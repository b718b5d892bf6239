"""Reads what belongs to a game as a whole, in either layout: its title, its length and whether it ended."""

import math
from collections.abc import Sequence

from fairgame.logs import cells
from fairgame.logs.columns import LENGTHS, LogLayout
from fairgame.logs.plays import MOST_SEATS, Account, Wishes
from fairgame.logs.records import Record, Unusable
from fairgame.logs.sources import Column


class GameFacts:
    """Starts the record of a game from its rows, which are places in the source."""

    def __init__(self, layout: LogLayout, wishes: Wishes, account: Account) -> None:
        self.rows, self.lowest_wins = layout.source.rows, wishes.lowest_wins
        self.players, self.finished = layout.one("players"), layout.one("finished")
        self.titles = filled_down(title) if (title := layout.one("title")) else None
        self.lengths = {kind: _lengths(column, account) for kind in LENGTHS if (column := layout.one(kind))}

    def record(self, places: Sequence[int]) -> Record:
        record = Record([self.rows[at] for at in places], lowest_wins=self.lowest_wins)
        record.title = self.titles[places[0]] if self.titles else ""
        record.finished = not self.finished or cells.flag(first_text(self.finished, places)) is not False
        for kind, lengths in self.lengths.items():
            if given := [length for at in places if (length := lengths[at]) is not None]:
                record.lengths[kind] = given[0]
        return record

    def stated_players(self, places: Sequence[int]) -> int | None:
        """Return how many played, if a column says: as a number, or as a list of names."""
        if not self.players or not (text := first_text(self.players, places)):
            return None
        count = cells.ordinal(text.casefold().rstrip("players")) or len(cells.parts(text))
        if count > MOST_SEATS or (count == 1 and not text.startswith("1")):
            raise Unusable(f'"{self.players.label}" has "{text}", which is no number of players')
        return count


def first_text(column: Column, places: Sequence[int]) -> str:
    return next((column.texts[at] for at in places if cells.folded(column.texts[at])), "")


def filled_down(column: Column) -> list[str]:
    """Return a column in which an empty cell repeats the one above, as merged cells do."""
    last = ""
    return [last := text or last for text in column.texts]


def amounts(column: Column, lenient: bool = False) -> list[float | None]:
    return [None if math.isnan(number) else number for number in column.numbers(lenient).tolist()]


def _lengths(column: Column, account: Account) -> list[float | None]:
    lengths = [length if length and length > 0 else None for length in amounts(column, lenient=True)]
    read = zip(column.rows, column.texts, lengths, strict=True)
    if odd := [row for row, text, length in read if length is None and cells.folded(text)]:
        account.doubts.append(f'"{column.label}" is no length in {account.named(odd)}, so it is left out there.')
    return lengths
