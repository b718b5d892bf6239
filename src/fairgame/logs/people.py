"""Finds the columns of a wide log that are headed by people, and hold what each scored or what each played."""

import re
from collections import Counter
from collections.abc import Sequence

from fairgame.errors import InputError
from fairgame.logs import cell_parsing, headers
from fairgame.logs.cell_parsing import normalize, split_list
from fairgame.logs.headers import ColumnMeaning, normalize_header
from fairgame.logs.log_layout import LogLayout, is_amount, mostly
from fairgame.logs.sources import Column

_NO_PERSON = re.compile(r"notes?|comments?|remarks?|location|venue|where|event|format|map|wincon(?:dition)?|time|")


def find_people(layout: LogLayout) -> None:
    """Give each person's column a number, and record their names. Such columns are not in the order of play."""
    if layout.sides:
        return
    if layout.seats():
        _name_chosen_columns(layout)
        return
    for kind, columns in (("score", _score_columns(layout)), ("role", _role_columns(layout))):
        if columns:
            role = _role_name(layout) if kind == "role" else ""
            layout.meanings |= {column: ColumnMeaning(kind, seat, role) for seat, column in enumerate(columns, 1)}
            layout.people = {seat: column.header for seat, column in enumerate(columns, 1)}
            layout.in_order = False
            return


def _named(layout: LogLayout) -> set[str]:
    """Return the names in the columns of winners and of first players."""
    columns = (*layout.result_columns(), *layout.all("first"))
    return {normalize(part) for column in columns for text in set(column.filled) for part in (text, *split_list(text))}


def _name_chosen_columns(layout: LogLayout) -> None:
    """Take the user's columns for people, and not for seats, if winners are their headers or many rows have gaps."""
    columns = {meaning.seat: column for column, meaning in layout.meanings.items() if meaning.seat is not None}
    if layout.seated("name") or layout.seated("won") or any(headers.meaning(one.header) for one in columns.values()):
        return
    present = [[bool(normalize(text)) for text in columns[seat].texts] for seat in sorted(columns)]
    gaps = sum(list(row) != sorted(row, reverse=True) for row in zip(*present, strict=True))
    words = {normalize(column.header) for column in columns.values() if not is_amount(column.header)}
    if words & _named(layout) or gaps > len(layout.source.rows) / 5:
        layout.people = {seat: column.header for seat, column in columns.items()}
        layout.in_order = False


def _score_columns(layout: LogLayout) -> list[Column]:
    """Return the columns of numbers whose headers also occur as winners or as first players."""
    names = _named(layout)
    numeric = [column for column in layout.unread() if mostly(column, is_amount)]
    people = [column for column in numeric if normalize(column.header) in names and not is_amount(column.header)]
    if len(people) < 2:
        return []
    nearby = [column for column in numeric if people[0].place - 1 <= column.place <= people[-1].place + 1]
    if others := [column for column in nearby if column not in people]:
        raise _never_won_error(layout, others[0], "score", nearby)
    return people


def _role_columns(layout: LogLayout) -> list[Column]:
    """Return the columns of labels among which most winners are found, as a cell of its row or as a header."""
    winner = layout.one("winner") or layout.one("result")
    if winner is None or layout.one("name"):
        return []
    candidates = [
        column
        for column in layout.unread()
        if column.filled and not mostly(column, is_amount) and not _NO_PERSON.fullmatch(normalize_header(column.header))
    ]
    no_winner = cell_parsing.DRAWN | cell_parsing.UNFINISHED | {""}
    holders = [
        [one for one in candidates if (cell := normalize(one.texts[index])) and text in (cell, normalize(one.header))]
        for index, text in enumerate(map(normalize, winner.texts))
        if text not in no_winner
    ]
    people = [column for column in candidates if any(column in found for found in holders)]
    if not people or sum(map(bool, holders)) <= len(holders) / 2:
        return []
    block = _adjoining(people, candidates)
    if len(block) < 2:
        return []
    labels = {normalize(text) for column in people for text in column.filled}
    people = [column for column in block if column in people or labels & set(map(normalize, column.filled))]
    if people != block and not _evenness(block) >= 0.8 > _evenness(people):
        raise _never_won_error(layout, next(one for one in block if one not in people), "role", block)
    return block


def _adjoining(people: Sequence[Column], candidates: Sequence[Column]) -> list[Column]:
    """Return the people's columns, with the candidates that lie between them or in an unbroken run beside them."""
    places = {column.place for column in candidates}
    first, last = people[0].place, people[-1].place
    while first - 1 in places:
        first -= 1
    while last + 1 in places:
        last += 1
    return [column for column in candidates if first <= column.place <= last]


def _evenness(columns: Sequence[Column]) -> float:
    """Return the share of the rows that have the commonest number of players, if these are the players' columns."""
    rows = zip(*(column.texts for column in columns), strict=True)
    sizes = Counter(sum(bool(normalize(text)) for text in row) for row in rows)
    return max(sizes.values()) / sizes.total()


def _role_name(layout: LogLayout) -> str:
    """Return what the labels are called: "deck" if the winner's header is "Winning deck", and otherwise "role"."""
    words = [word for column in layout.result_columns() for word in headers.header_words(column.header)]
    return next((word for word in words if re.fullmatch(headers.ROLES, word)), "role")


def _never_won_error(layout: LogLayout, column: Column, kind: str, everyone: Sequence[Column]) -> InputError:
    return InputError(
        f'{layout.source.name}: "{column.label}" may be a player who never won, or something else. If it is no '
        f"player, add {layout.option('ignore', column)}. Else name them all: {layout.option(kind, *everyone)}."
    )
