"""Reads a log with a row for a player and their opponent, in which a game has one row, or one from each side."""

from collections import deque
from collections.abc import Sequence

from fairgame.errors import InputError
from fairgame.logs.cell_parsing import normalize, parse_duel, parse_flag, seats_in, split_list
from fairgame.logs.duels import DRAW, LOSS, WIN, holds_colours, outcomes
from fairgame.logs.game_facts import forward_fill, optional_numbers
from fairgame.logs.game_record import PlayerEntry
from fairgame.logs.headers import is_stage
from fairgame.logs.log_layout import LogLayout, mostly
from fairgame.logs.plays import ReadReport
from fairgame.logs.sources import Column

MIRRORED_SHARE = 0.75  # if so many of the rows have a mirror image, each game is taken to be logged by both players
OPPOSITE = {WIN: LOSS, LOSS: WIN, DRAW: DRAW}


def confirm_opponents(layout: LogLayout, report: ReadReport) -> None:
    """Leave the columns about an opponent unused, unless each row is one player's, against other players."""
    column = layout.one("opponent")
    if column and not layout.seats() and (layout.is_chosen(column) or _is_a_player(layout, column)):
        return
    if column and not layout.seats() and not layout.one("winner") and (layout.one("result") or layout.one("won")):
        report.assumptions.append(
            f'"{column.label}" is not read. If it names another player, use {layout.option("opponent", column)}.'
        )
    for kind in ("opponent", "opponent_role", "opponent_score"):
        for unused in layout.all(kind):
            layout.read_as(unused, None)


def _is_a_player(layout: LogLayout, column: Column) -> bool:
    """Return whether an opponent has a seat, unlike the villain of a co-operative game, and the row's result a side."""
    if layout.one("first_won"):
        return any(map(layout.is_chosen, layout.all("first_won"))) and any(map(holds_colours, layout.all("role")))
    if winner := layout.one("winner"):
        return bool(layout.one("seat") or (_own_column(layout, column) and not mostly(winner, seats_in)))
    alike = _own_column(layout, column) or layout.meanings[column].name or layout.one("opponent_score")
    return bool(alike or layout.one("seat") or layout.one("first"))


def read_own_results(layout: LogLayout) -> None:
    """Rewrite results such as `2-1` or 0.5 as the win, loss or draw of each row's own player."""
    colour = next((column for column in layout.all("role") if holds_colours(column)), None)
    for column in (*layout.result_columns(), *layout.all("score"), *layout.all("first_won")):
        kind, results = layout.meanings[column].kind, outcomes(column)
        paired = mostly(column, parse_duel)
        if kind == "first_won":
            if started := _started(layout, colour):
                own = [
                    text if first else OPPOSITE.get(text, text) for text, first in zip(results, started, strict=True)
                ]
                layout.rewrite(column, own, "won")
        elif paired and colour and not layout.is_chosen(column):
            raise InputError(
                f'{layout.source.name}: 1-0 in "{column.label}" may be a win for the row\'s player, or for White. '
                f"Say which with {layout.option('won', column)} or {layout.option('first_won', column)}."
            )
        elif kind == "score" and paired and layout.result_columns():
            layout.read_as(column, None)
        elif paired or (kind in ("won", "result") and _are_outcomes(results)):
            layout.rewrite(column, results, "won")


def _are_outcomes(results: Sequence[str]) -> bool:
    """Return whether most cells are a win, a loss or a draw. Beside a 2 or a 3, a 1 is a place or a point."""
    return not {"2", "3"} & set(results) and sum(result in OPPOSITE for result in results) > len(results) / 2


def _started(layout: LogLayout, colour: Column | None) -> list[bool]:
    """Return whether each row's player went first, or nothing if no column says."""
    if column := layout.one("seat") or layout.one("first"):
        return [bool(parse_flag(text)) for text in column.texts]
    return [normalize(text).startswith("w") for text in colour.texts] if colour else []


def pair_rows(layout: LogLayout, report: ReadReport) -> list[list[int]]:
    """Return the rows of each game: a row with its mirror image if most have one, and otherwise each row alone."""
    alone = [[index] for index in range(len(layout.source.rows))]
    other = layout.all("opponent")[0]
    own = _own_column(layout, other)
    if own is None or len(layout.all("opponent")) > 1:
        return alone
    stages = [column for column in layout.source.columns if is_stage(column.header)]
    ids = [column for column in layout.all("game") if layout.is_chosen(column) or column.repeats]
    dates = [column for column in layout.all("date") if column.repeats]
    keys = [forward_fill(column) for column in (*stages, *ids, *dates)]
    games: list[list[int]] = []
    waiting: dict[tuple[str, ...], deque[list[int]]] = {}
    for index in range(len(alone)):
        key = [normalize(texts[index]) for texts in keys]
        player, opponent = normalize(own.texts[index]), normalize(other.texts[index])
        if queue := waiting.get((*key, opponent, player)):
            queue.popleft().append(index)
        else:
            games.append([index])
            waiting.setdefault((*key, player, opponent), deque()).append(games[-1])
    mirrored = [game for game in games if len(game) == 2 and _agree(layout, *game)]
    rows_with_opponent = sum(normalize(text) != "bye" for text in other.filled)
    settle = "" if any(map(layout.is_chosen, ids)) else " If not, number the games, and use --column game=NAME."
    if mirrored and 2 * len(mirrored) >= MIRRORED_SHARE * rows_with_opponent:
        report.assumptions.append(f'Two rows that name each other in "{other.label}" are taken for one game.{settle}')
        return games
    if mirrored and keys:
        rows = report.format_rows(sorted(layout.source.rows[index] for game in mirrored for index in game))
        report.assumptions.append(f"Each row is taken for a game, though {rows} mirror each other.{settle}")
    return alone


def _agree(layout: LogLayout, one: int, other: int) -> bool:
    """Return whether two rows can be the two sides of one game."""
    if (seat := layout.one("seat")) and normalize(seat.texts[one]) and seat.texts[one] == seat.texts[other]:
        return False
    if won := layout.one("won"):
        return OPPOSITE.get(won.texts[one], won.texts[one]) == won.texts[other]
    if winner := layout.one("winner"):
        return normalize(winner.texts[one]) == normalize(winner.texts[other])
    score, against = layout.one("score"), layout.one("opponent_score")
    return not (score and against) or score.texts[one] == against.texts[other]


def _own_column(layout: LogLayout, opponent: Column) -> Column | None:
    """Return the column that says of a row's player what `opponent` says of the other: the name, or else a role."""
    labels = set(map(normalize, opponent.filled))
    columns = (*layout.all("name"), *layout.all("role"))
    shared = {column: len(labels & set(map(normalize, column.filled))) for column in columns}
    return max(shared, key=shared.__getitem__) if any(shared.values()) else layout.one("name")


class Opponents:
    """Makes entries for the players whom a row names as opponents."""

    def __init__(self, layout: LogLayout) -> None:
        self.columns = layout.all("opponent")
        own = _own_column(layout, self.columns[0])
        # What the opponent's cells are labels of, or "" if they are names.
        self.role = layout.meanings[self.columns[0]].name or (layout.meanings[own].name if own else "")
        self.roles = {layout.meanings[column].name: column for column in layout.all("opponent_role")}
        self.scores = optional_numbers(score) if (score := layout.one("opponent_score")) else None
        # "Lee, Ann" is one opponent, so a cell is a list only in a log that counts its players or says "Opponents".
        self.lists = bool(layout.one("players")) or normalize(self.columns[0].header).endswith("s")

    def labels(self, index: int) -> Sequence[str]:
        cells = [column.texts[index] for column in self.columns if normalize(column.texts[index])]
        return [part for cell in cells for part in split_list(cell)] if self.lists else cells

    def entries(self, index: int) -> list[PlayerEntry]:
        entries = [
            PlayerEntry(roles={self.role: label}) if self.role else PlayerEntry(name=label)
            for label in self.labels(index)
        ]
        if len(entries) == 1:
            entries[0].roles |= {name: column.texts[index] for name, column in self.roles.items()}
            entries[0].score = self.scores[index] if self.scores else None
        return entries
