"""Settles what each column of a log holds: by the user's word, else by its header and its cells."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from fairgame.errors import InputError, suggest
from fairgame.files import spreadsheets
from fairgame.logs import cells, headers
from fairgame.logs.headers import BY_SEAT, Meaning, squashed
from fairgame.logs.plays import Account, Wishes, label_key
from fairgame.logs.sources import Column, Source

READ_AS = {
    "game": "which game a row belongs to",
    "date": "the date",
    "title": "the title",
    "players": "the number of players",
    "seat": "the seat",
    "name": "the player's name",
    "first": "who went first",
    "first_won": "whether the first player won",
    "all_won": "whether the players won, alone or together",
    "winner": "who won",
    "won": "whether the player won",
    "rank": "the finishing place",
    "score": "the score",
    "turns": "the length in turns",
    "rounds": "the length in rounds",
    "minutes": "the length in minutes",
    "finished": "whether the game was finished",
}
LENGTHS = ("turns", "rounds", "minutes")
RESULTS = ("winner", "won", "rank", "score", "first_won", "all_won")
ALIASES = {"player": "name", "place": "rank", "finish": "rank", "win": "won", "points": "score", "id": "game"}
ROW_ORDER = "rows"  # as in --column seat=rows
SAMPLE = 2000  # cells, by which a column is judged


@dataclass
class LogLayout:
    """The columns of a log that have a meaning."""

    source: Source
    meanings: dict[Column, Meaning]
    seats_by_row: bool = False

    def all(self, kind: str) -> list[Column]:
        """Return the columns of a kind that belong to no one seat."""
        return [column for column, one in self.meanings.items() if one.kind == kind and one.seat is None]

    def one(self, kind: str) -> Column | None:
        return next(iter(self.all(kind)), None)

    def seated(self, kind: str) -> dict[int, Column]:
        return {one.seat: col for col, one in self.meanings.items() if one.kind == kind and one.seat is not None}

    def read_as(self, column: Column, kind: str | None) -> None:
        """Change what a column holds, or with no kind, leave it unused."""
        if kind:
            self.meanings[column] = replace(self.meanings[column], kind=kind)
        else:
            del self.meanings[column]

    def keep_one(self, kind: str) -> None:
        """Of several columns that could be one thing, keep the right one, or ask."""
        columns = self.all(kind)
        finals = [one for one in columns if kind == "score" and re.search("final|total|gesamt", squashed(one.header))]
        best = finals or columns
        matters = kind in ("seat", "rank", "won", "score", "turns")
        if matters and len({tuple(one.texts) for one in best}) > 1:
            raise InputError(
                f'{self.source.name}: both "{best[0].label}" and "{best[1].label}" could be {READ_AS[kind]}. '
                f"Say which with {self.option(kind, best[0])} or {self.option(kind, best[1])}."
            )
        for column in columns:
            if column is not best[0]:
                self.read_as(column, None)

    def option(self, kind: str, *columns: Column) -> str:
        """Return the option that says what some columns are, as it is typed."""
        labels = [other.label.casefold() for other in self.source.columns]
        names = [
            spreadsheets.column_letter(one.place) if labels.count(one.label.casefold()) > 1 else one.label
            for one in columns
        ]
        text = f"{kind}={','.join(names)}"
        return (
            f"--column {text}"
            if re.fullmatch(r"[\w=,.-]+", text)
            else "--column '{}'".format(text.replace("'", r"'\''"))
        )

    def need_a_result(self) -> None:
        if not any(one.kind in RESULTS for one in self.meanings.values()):
            named = ", ".join(f'"{column.label}"' for column in self.source.columns[:20] if column.header)
            raise InputError(
                f"{self.source.name}: no column says who won. It has {named or 'no header'}. Name one with "
                "--column winner=NAME, won=NAME, rank=NAME or score=NAME; or one for each seat, as in score=A,B,C."
            )

    def describe(self, account: Account) -> None:
        for column in self.source.columns:
            if (one := self.meanings.get(column)) and one.kind in (*READ_AS, "role"):
                read = READ_AS.get(one.kind, f"the player's {one.name}")
                account.columns.append((column.label, read if one.seat is None else f"{read}, for player {one.seat}"))
            elif column.header or column.filled:
                account.unused.append(column.label)
        for column in self.all("version"):
            if len(versions := set(map(cells.folded, column.filled))) > 1:
                pick = f"To see one, use {self.option('title', column)} with --title."
                account.doubts.append(f'The {len(versions)} values of "{column.label}" are pooled. {pick}')


def recognise(source: Source, wishes: Wishes) -> LogLayout:
    """Return what the headers and the user say, less the columns whose cells do not bear their header out."""
    said = zip(source.columns, headers.meanings([column.header for column in source.columns]), strict=True)
    guessed = {column: one for column, one in said if one and _bears_out(column, one)}
    layout = LogLayout(source, {})
    for kind, header in wishes.columns:
        if kind == "seat" and header.casefold() == ROW_ORDER:
            layout.seats_by_row = True
        else:
            layout.meanings |= _chosen(source, kind, header)
    taken = {(one.kind, one.name) for one in layout.meanings.values()} | (
        {("seat", "")} if layout.seats_by_row else set()
    )
    if told := {kind for kind, _ in taken} & {"winner", "won", "rank"}:
        taken |= {(kind, "") for kind in ("winner", "won", "result") if kind not in told}
    rest = {column: one for column, one in guessed.items() if (one.kind, one.name) not in taken}
    layout.meanings = rest | layout.meanings
    return layout


def mostly(column: Column, test: Callable[[str], object], share: float = 0.6) -> bool:
    """Say whether most of a column's cells, of those that say something, pass a test."""
    sample = column.filled[:SAMPLE]
    return bool(sample) and sum(bool(test(text)) for text in sample) >= share * len(sample)


def is_ordinal(cell: str) -> bool:
    return cells.ordinal(cell) is not None


def is_amount(cell: str) -> bool:
    return spreadsheets.is_number(cells.summed(cell))


def is_flag(cell: str) -> bool:
    return cells.flag(cell) is not None or cells.folded(cell) in cells.DRAWN | cells.OUT


def names_titles(column: Column) -> bool:
    """Say whether a column called Game has titles, and not numbers such as 12 or G12."""
    distinct = set(map(cells.folded, column.filled))
    words = {tuple(re.findall(r"[^\W\d_]{3,}", text)) for text in distinct if not re.fullmatch(r"[\da-f-]{6,}", text)}
    return len(words - {()}) > 1 or sum(not re.search(r"\d", text) for text in distinct) > len(distinct) / 2


def _bears_out(column: Column, meaning: Meaning) -> bool:
    if meaning.kind in ("seat", "position") and meaning.seat is None:
        return mostly(column, is_ordinal) and any(map(cells.ordinal, column.filled))
    if meaning.kind == "rank":
        return mostly(column, lambda cell: is_ordinal(cell) or is_amount(cell) or cells.folded(cell) in cells.OUT)
    if meaning.kind in ("score", *LENGTHS):
        return mostly(column, is_amount, 0.3)
    if meaning.kind == "players":
        return mostly(column, lambda cell: is_ordinal(cell.casefold().rstrip("players")) or len(cells.parts(cell)) > 1)
    if meaning.kind in ("finished", "first_won"):
        return mostly(column, lambda cell: cells.flag(cell) is not None, 1)
    return bool(column.filled) or meaning.seat is not None


def _chosen(source: Source, given: str, header: str) -> dict[Column, Meaning]:
    kind, _, seat = given.partition(".seat")
    kind, name = ALIASES.get(kind, kind), ""
    if re.fullmatch(headers.ROLES, kind):
        kind, name = "role", kind
    if kind not in (*READ_AS, "role", "ignore") or (seat and not (seat.isdecimal() and kind in BY_SEAT)):
        kinds = [*READ_AS, "role", "faction", "ignore"]
        raise InputError(f'--column cannot read a column as "{given}".{suggest(given, kinds)}')
    columns = _find(source, header)
    if len(columns) > 1 and kind not in (*BY_SEAT, "seat", "game", "ignore"):
        raise InputError(f'--column {given}= takes one column, and "{header}" is {len(columns)}.')
    by_seat = len(columns) > 1 and kind in (*BY_SEAT, "seat")
    name = label_key(columns[0].label) if name == "role" and not by_seat and not seat else name
    return {
        column: Meaning(kind, int(seat) if seat else place if by_seat else None, name, chosen=True)
        for place, column in enumerate(columns, 1)
    }


def _find(source: Source, header: str) -> list[Column]:
    """Return the column of a header or of a spreadsheet's letter, or those of several with commas between."""
    ways: Sequence[Callable[[Column], bool]] = (
        lambda column: column.header == header.strip(),
        lambda column: squashed(column.header) == squashed(header) != "" and "," not in header,
        lambda column: spreadsheets.column_letter(column.place) == header.strip().upper(),
    )
    for way in ways:
        if len(found := [column for column in source.columns if way(column)]) > 1:
            letters = " or ".join(spreadsheets.column_letter(column.place) for column in found)
            raise InputError(f'{source.name} has {len(found)} columns called "{header}". Give its letter: {letters}.')
        if found:
            return found
    if "," in header:
        return [column for part in header.split(",") for column in _find(source, part)]
    known = [column.label for column in source.columns]
    raise InputError(f'{source.name} has no column "{header}".{suggest(header, known)}')
