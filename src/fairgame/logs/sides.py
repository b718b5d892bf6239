"""Finds the columns of a wide log that are headed by a side, such as White and Black, and makes them per-seat."""

import re
from collections.abc import Sequence

from fairgame.errors import InputError
from fairgame.logs import cell_parsing, headers
from fairgame.logs.cell_parsing import normalize, parse_duel, parse_flag, seats_in
from fairgame.logs.headers import ColumnMeaning, header_words
from fairgame.logs.log_layout import LogLayout, is_amount, mostly
from fairgame.logs.plays import ReadReport
from fairgame.logs.sources import Column

# Each pair is in the order in which a result such as 1-0 names its sides.
COLOURS = (("white", "black"), ("weiss", "schwarz"), ("blancs", "noirs"), ("blancas", "negras"))
WINNER_AND_LOSER = (("winner", "loser"), ("winning", "losing"))
IN_ORDER = (*COLOURS, ("sente", "gote"), ("home", "away"))
PAIRS = (*IN_ORDER, ("corp", "runner"), ("attacker", "defender"), ("axis", "allies"), *WINNER_AND_LOSER)
OTHER_COLOURS = {"red", "green", "blue", "yellow", "purple", "orange", "rot", "blau", "gelb"}
NAME_WORDS = {"player", "players", "user", "username", "name", "id", "team", "engine", "bot", "agent", "handle"}
_GO_RESULT = re.compile(r"([bw])\+.*")


def find_sides(layout: LogLayout, report: ReadReport) -> None:
    """If the log has columns for each side, number the sides in their order of play, and read the winner as one."""
    has_own_result = layout.one("name") and any(map(layout.one, ("score", "rank", "won", "position")))
    if layout.one("seat") or layout.rows_in_seat_order or has_own_result:
        return
    seated = [meaning for meaning in layout.meanings.values() if meaning.seat is not None]
    sides = _known_pair(layout) or _sides_that_win(layout)
    if seated and not (sides and all(meaning.chosen for meaning in seated)):
        _seat_the_colours(layout, report)
        return
    if not sides:
        return
    if sides in WINNER_AND_LOSER:
        if not seated:
            _read_winner_and_loser(layout, sides)
        return
    columns = {side: _columns_of(layout, side) for side in sides}
    if seated and not all(any(layout.is_chosen(column) for column in columns[side]) for side in sides):
        _seat_the_colours(layout, report)
        return
    order = _order_of_play(layout, columns, report)
    for seat, side in enumerate(order, 1):
        layout.sides[seat] = side
        for column, meaning in columns[side].items():
            if not layout.is_chosen(column):
                layout.meanings[column] = ColumnMeaning(meaning.kind, seat, meaning.name)
    layout.result_order = tuple(order.index(side) + 1 for side in sides)
    _rewrite_winners(layout, sides)


def _seat_the_colours(layout: LogLayout, report: ReadReport) -> None:
    """Read winners that are White or Black, beside two columns of players that do not say which is which."""
    names = layout.seated("name")
    if layout.seats() != {1, 2} or len(names) != 2 or layout.seated("role") or layout.one("first"):
        return
    people = {normalize(text) for column in names.values() for text in column.filled}
    for pair in COLOURS:
        named = [one for one in layout.result_columns() if _names_sides(one, pair)]
        if any(people.isdisjoint(map(normalize, one.filled)) and not mostly(one, parse_flag, 1) for one in named):
            layout.sides = dict(enumerate(pair, 1))
            report.assumptions.append(
                f'"{names[1].label}" is taken to play {pair[0].capitalize()}, and to move first. '
                f"If it is the other, use {layout.option('name', names[2], names[1])}."
            )
            _rewrite_winners(layout, pair)
            return


def _rewrite_winners(layout: LogLayout, sides: Sequence[str]) -> None:
    """Replace each winning side by its seat."""
    for column in layout.result_columns():
        if _names_sides(column, sides):
            seats = {side: f"seat {seat}" for seat, side in layout.sides.items()}
            layout.rewrite(column, [seats.get(_side_in(text, sides), text) for text in column.texts], "winner")


def _known_pair(layout: LogLayout) -> tuple[str, ...]:
    """Return the well-known pair of sides that heads columns of the log, or that its winners are."""
    if any(OTHER_COLOURS & set(header_words(column.header)) for column in layout.source.columns):
        return ()
    for pair in PAIRS:
        if all(_columns_of(layout, side) for side in pair):
            return pair
    if any(map(layout.one, ("name", "role", "rank", "position", "opponent"))) or (
        (first := layout.one("first")) and not layout.is_chosen(first)
    ):
        return ()
    return next((pair for pair in COLOURS if any(_names_sides(one, pair) for one in layout.result_columns())), ())


def _sides_that_win(layout: LogLayout) -> tuple[str, ...]:
    """Return the sides of a log whose winners are in its headers, as Shadow is in "Shadow player".

    A header that is a winner and no more may be a person's name, so it is a side only if an option points at one.
    """
    winners = {_without_verb(text) for column in layout.result_columns() for text in set(column.filled)}
    parts = {}  # each header's side, and its other words
    for column in layout.source.columns:
        words = header_words(column.header)
        rest = [word for word in words if word in NAME_WORDS or re.fullmatch(f"score|points|{headers.ROLES}", word)]
        if column.filled and (side := " ".join(word for word in words if word not in rest)):
            parts[column] = (side, tuple(rest))
    given = [column for column in parts if layout.chosen.get(column) in ("first", "name")]
    shared = {rest for side, rest in parts.values() if side in winners and rest}
    named = [
        side
        for column, (side, rest) in parts.items()
        if rest in shared or (given and side in winners) or layout.chosen.get(column) == "name"
    ]
    named += [parts[column][0] for column in given if winners.isdisjoint(map(normalize, column.filled))]
    sides = tuple(side for side in dict.fromkeys(named) if _columns_of(layout, side))
    wins = len(sides) > 1 and any(_names_sides(column, sides) for column in layout.result_columns())
    return sides if wins else ()


def _columns_of(layout: LogLayout, side: str) -> dict[Column, ColumnMeaning]:
    """Return the columns that hold a side's player, score, result or roles: one of each, and a name before an id."""
    found: dict[ColumnMeaning, Column] = {}
    for column in sorted(layout.source.columns, key=lambda column: "id" in header_words(column.header)):
        words = header_words(column.header)
        if not set(side.split()) <= set(words) or not column.filled or column in layout.all("ignore"):
            continue
        rest = [word for word in words if word not in side.split()]
        meaning = ColumnMeaning("name") if set(rest) <= NAME_WORDS else headers.meaning(" ".join(rest))
        if (meaning and meaning.kind in ("name", "role", "won", "result")) or (
            meaning and meaning.kind == "score" and mostly(column, is_amount)
        ):
            found.setdefault(meaning, column)
    return {column: meaning for meaning, column in found.items()}


def _order_of_play(layout: LogLayout, columns: dict[str, dict[Column, ColumnMeaning]], report: ReadReport) -> list[str]:
    """Return the sides in their order of play. Where that is not known, the layout is marked as out of order."""
    sides = list(columns)
    chosen = {
        side: seat
        for side in sides
        for column in columns[side]
        if layout.is_chosen(column) and (seat := layout.meanings[column].seat)
    }
    if len(chosen) == len(sides):
        return sorted(sides, key=chosen.__getitem__)
    if first := layout.one("first"):
        starter = next((side for side in sides if first in columns[side]), None)
        if starter is None:
            return sides  # the column says who started each game
        layout.read_as(first, None)
        layout.chosen.pop(first, None)
        if len(sides) > 2:
            layout.in_order = False
            layout.starter = 1
        return sorted(sides, key=lambda side: side != starter)
    leading = {side: min(columns[side], key=lambda column: column.place) for side in sides if columns[side]}
    options = {side: layout.option("first", column) for side, column in leading.items()}
    if tuple(sides) not in IN_ORDER:
        layout.in_order = False
        report.assumptions.append(f"No column says who went first. If one side always does, use {options[sides[0]]}.")
        return sides
    listed_in_reverse = len(leading) == 2 and leading[sides[1]].place < leading[sides[0]].place
    is_chess = any(mostly(column, parse_duel) for column in layout.result_columns())
    if tuple(sides) in COLOURS and _is_go(layout):
        sides.reverse()
    elif tuple(sides) in COLOURS and listed_in_reverse and not is_chess:
        raise InputError(
            f"{report.file}: either side may move first, as in chess or in go. "
            f"Say which with {options[sides[0]]} or {options[sides[1]]}."
        )
    other = f" If not, use {options[sides[1]]}." if sides[1] in options else ""
    report.assumptions.append(f"{sides[0].capitalize()} is taken to move first, as seat 1.{other}")
    return sides


def _is_go(layout: LogLayout) -> bool:
    """Return whether a log has a komi, or results such as B+R. In go, Black moves first."""
    return any("komi" in header_words(column.header) for column in layout.source.columns) or any(
        mostly(column, lambda text: _GO_RESULT.fullmatch(normalize(text))) for column in layout.result_columns()
    )


def _read_winner_and_loser(layout: LogLayout, sides: Sequence[str]) -> None:
    """Read columns of winners and of losers as two players, whose seats only a column of first players can give."""
    columns = [_columns_of(layout, side) for side in sides]
    if (
        any(mostly(column, seats_in) and column not in columns[0] for column in layout.result_columns())
        or any(mostly(column, lambda text: len(cell_parsing.split_list(text)) > 1) for column in columns[1])
        or any(set(column.filled) != {"2"} for column in layout.all("players"))
        or not all(any(meaning.kind in ("name", "role") for meaning in found.values()) for found in columns)
        or ((game := layout.one("game")) and game.repeats and layout.one("name"))
    ):
        return
    winner = min(columns[0], key=lambda column: columns[0][column].kind != "name")
    for column in layout.result_columns():
        layout.read_as(column, None)
    for seat, found in enumerate(columns, 1):
        layout.meanings |= {column: ColumnMeaning(one.kind, seat, one.name) for column, one in found.items()}
    no_winner = cell_parsing.DRAWN | cell_parsing.UNFINISHED | {""}
    layout.add_derived(winner, [text if normalize(text) in no_winner else "seat 1" for text in winner.texts], "winner")
    layout.in_order = False


def _names_sides(column: Column, sides: Sequence[str]) -> bool:
    """Return whether the cells that name a winner nearly all name a side. W beside L is a win, and not White."""
    texts = [text for text in map(normalize, column.filled) if text not in cell_parsing.DRAWN | cell_parsing.UNFINISHED]
    return bool(texts) and "l" not in texts and sum(bool(_side_in(text, sides)) for text in texts) >= 0.8 * len(texts)


def _side_in(cell: str, sides: Sequence[str]) -> str:
    """Return the side that a cell such as `white`, `White wins`, `W` or `W+3.5` names, or ""."""
    text = _without_verb(cell)
    text = go[1] if (go := _GO_RESULT.fullmatch(text)) else text
    named = [side for side in sides if text in (side, side[0])]
    return named[0] if len(named) == 1 else ""


def _without_verb(cell: str) -> str:
    return re.sub(r"[ -](?:wins?|won|victory)\b.*", "", normalize(cell).replace("_", " "))
