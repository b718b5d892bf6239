"""Reads results that are told from one of two players' point of view: `1-0`, `2-1`, `W`, or 1, 0.5 and 0."""

import re
from collections.abc import Sequence

from fairgame.errors import InputError
from fairgame.logs import cell_parsing
from fairgame.logs.cell_parsing import normalize, parse_duel, parse_flag
from fairgame.logs.headers import ColumnMeaning
from fairgame.logs.log_layout import LogLayout, mostly
from fairgame.logs.sources import Column

WIN, LOSS, DRAW = "win", "loss", "draw"
HALF = {"0.5", "0,5", ".5", "1/2", "1\u20442", "="}


def outcomes(column: Column) -> list[str]:
    """Return each cell as WIN, LOSS or DRAW, or as it is if it is none. Where -1 is a loss, 0 is a draw."""
    signed = "-1" in column.texts
    by_text = {text: _outcome(text, signed) for text in set(column.texts)}
    return [by_text[text] for text in column.texts]


def _outcome(cell: str, signed: bool) -> str:
    text = normalize(cell)
    if worded := re.fullmatch(r"([a-z]+)[ ,:(]+\d[\d :-]*\)?", text):  # "Won 2-1"
        text = worded[1]
    if pair := parse_duel(text):
        return DRAW if pair[0] == pair[1] else WIN if pair[0] > pair[1] else LOSS
    if text == "*":  # as PGN has it
        return "unfinished"
    if signed and text in ("-1", "0"):
        return LOSS if text == "-1" else DRAW
    if text in HALF or text in cell_parsing.TIED:
        return DRAW
    return cell if (won := parse_flag(text)) is None else WIN if won else LOSS


def holds_colours(column: Column) -> bool:
    return set(map(normalize, column.filled)) in ({"white", "black"}, {"w", "b"})


def read_results_on_both_rows(layout: LogLayout, games: Sequence[Sequence[int]]) -> None:
    """Read a result such as `1-0` in a log with two rows a game: each row's own if they differ, or else White's."""
    colour = next(filter(holds_colours, layout.all("role")), None)
    for column in layout.result_columns():
        if not mostly(column, parse_duel) or any(len(game) > 2 for game in games):
            continue
        results = outcomes(column)
        if any({results[index] for index in game} == {WIN, LOSS} for game in games):
            layout.rewrite(column, results, "won")
        elif colour:
            black, white = sorted(set(map(normalize, colour.filled)))
            layout.rewrite(column, [{WIN: white, LOSS: black}.get(text, text) for text in results], "winner")


def read_duel_results(layout: LogLayout) -> None:
    """In a log with a row for each game of two, turn a result that is the first player's into the winning seat.

    Raises InputError if such a column could as well be something else.
    """
    if layout.one("opponent"):
        return
    paired = [column for column in (*layout.result_columns(), *layout.all("score")) if mostly(column, parse_duel)]
    if paired and len(names := layout.all("name")) == 2:  # pairings: Name, Result, Name
        layout.meanings |= {column: ColumnMeaning("name", seat) for seat, column in enumerate(names, 1)}
    seats = sorted(layout.seats())
    if len(seats) > 2 and list(layout.seated("won")) == [1] and not _has_other_results(layout):
        column = layout.seated("won")[1]
        layout.rewrite(column, column.texts, "first_won")
    if len(seats) != 2 and (seats or any(map(layout.one, ("name", "seat", "role"))) or not paired):
        return
    order = layout.result_order or tuple(seats) or (1, 2)
    if not seats:
        layout.sides = layout.sides or {1: "", 2: ""}
    others = [column for column in layout.all("winner") if column not in paired]
    if paired and not others:
        _rewrite_as_winner(layout, paired[0], order)
    elif not paired and not others and not layout.seated("score") and not layout.seated("rank"):
        _read_one_sided_result(layout, seats)
    for column in paired:
        if column in layout.meanings:
            layout.read_as(column, None)


def _has_other_results(layout: LogLayout) -> bool:
    """Return whether anything but a per-seat yes or no tells who won, or the first column may not be the starter's."""
    return bool(layout.result_columns() or layout.seated("score") or layout.seated("rank") or layout.one("first"))


def _read_one_sided_result(layout: LogLayout, seats: list[int]) -> None:
    """Read a lone column such as "P1 won", and ask about a "Result" that does not say whose it is."""
    own = layout.seated("won") | layout.seated("result")
    if len(own) == 1:
        [(seat, column)] = own.items()
        _rewrite_as_winner(layout, column, (seat, sum(seats) - seat))
    if own or layout.one("first_won") or layout.one("all_won") or seats[0] == 0:
        return
    for column in (*layout.all("result"), *layout.all("won")):
        if sum(text in (WIN, LOSS, DRAW) for text in outcomes(column)) < len(column.filled):
            continue
        if layout.is_chosen(column):
            _rewrite_as_winner(layout, column, layout.result_order or tuple(seats))
            return
        numbers = mostly(column, str.isdecimal)
        other = "the seat that won" if numbers else "that of both together"
        raise InputError(
            f'{layout.source.name}: "{column.label}" may be the result of the first player, or {other}. Say which '
            f"with {layout.option('first_won', column)} or {layout.option('winner' if numbers else 'all_won', column)}."
        )


def _rewrite_as_winner(layout: LogLayout, column: Column, order: tuple[int, ...]) -> None:
    """Replace the results of the player `order[0]` against the player `order[1]` by the winning seat."""
    winners = {WIN: f"seat {order[0]}", LOSS: f"seat {order[1]}"}
    layout.rewrite(column, [winners.get(text, text) for text in outcomes(column)], "winner")
