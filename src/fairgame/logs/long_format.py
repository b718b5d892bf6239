"""Parses a log in long format, with one row a player, into records."""

from collections.abc import Sequence
from itertools import zip_longest

from fairgame.errors import InputError
from fairgame.logs import cell_parsing
from fairgame.logs.cell_parsing import normalize, parse_flag, parse_ordinal
from fairgame.logs.duels import read_results_on_both_rows
from fairgame.logs.game_facts import GameFacts, first_text, optional_numbers
from fairgame.logs.game_record import GameRecord, PlayerEntry, UnusableGame, mark_winners, mark_won, parse_rank
from fairgame.logs.grouping import RowGroups, group_rows, numbers_the_players
from fairgame.logs.log_layout import LENGTHS, ROW_ORDER, SAMPLE_SIZE, LogLayout, is_flag, is_ordinal, mostly
from fairgame.logs.opponents import Opponents, read_own_results
from fairgame.logs.plays import ReadOptions, ReadReport
from fairgame.logs.sources import Column

# If position 1 wins at least this share of games, a "position" column may be the finishing place and not the seat.
SUSPICIOUS_WIN_SHARE = 0.7


def read_long_format(layout: LogLayout, options: ReadOptions, report: ReadReport) -> list[GameRecord]:
    """Group the rows into games, resolve the layout's ambiguous columns, and return a record for each game."""
    report.layout = "a row a player"
    layout.meanings = {column: meaning for column, meaning in layout.meanings.items() if meaning.seat is None}
    if layout.one("opponent"):
        read_own_results(layout)
    games = group_rows(layout, report)
    read_results_on_both_rows(layout, games)
    _resolve_results(layout, games)
    for kind in ("name", "rank", "won", "winner", "score", "first", "players"):
        layout.keep_one(kind)
    _resolve_seats(layout, games, report)
    _resolve_lengths(layout, games, report)
    layout.require_result()
    layout.describe(report)
    if not _has_seats(layout):
        report.assumptions.append(
            "No column gives the seat. Name one with --column seat=NAME; or if each game's rows are in the order of "
            f"play, use --column seat={ROW_ORDER}."
        )
    reader = _GameParser(layout, games, options, report)
    return [reader.record(indices) for indices in games]


def _has_seats(layout: LogLayout) -> bool:
    return bool(layout.one("seat") or layout.one("first") or layout.rows_in_seat_order)


def _varies(column: Column, games: RowGroups) -> bool:
    """Return whether, in most games, a column differs between the rows of the game."""
    distinct = [len({normalize(column.texts[index]) for index in indices} - {""}) for indices in games[:SAMPLE_SIZE]]
    return sum(count > 1 for count in distinct) > sum(map(bool, distinct)) / 2


def _resolve_results(layout: LogLayout, games: RowGroups) -> None:
    """Decide from the cells whether each column of results is a yes or no, the winner's name, or a finishing place."""
    for column in (*layout.all("winner"), *layout.all("won"), *layout.all("result")):
        meaning = layout.meanings[column]
        flags = mostly(column, is_flag, 0.9)
        if flags and meaning.kind == "winner" and mostly(column, is_ordinal, 1):  # 0 and 1 may be seats
            flags = any(len({column.texts[index] for index in indices}) > 1 for indices in games) or len(games[0]) == 1
        if flags and layout.one("opponent") and meaning.kind == "won":
            continue
        if flags or not _varies(column, games):
            layout.read_as(column, "won" if flags else "winner")
        elif meaning.kind == "result" and numbers_the_players(column, games, ties=True):
            layout.read_as(column, None if layout.one("rank") else "rank")
        elif not meaning.chosen:
            layout.read_as(column, None)
    for column in layout.all("score"):
        if len(layout.all("score")) > 1 and not _varies(column, games):
            layout.read_as(column, None)


def _resolve_seats(layout: LogLayout, games: RowGroups, report: ReadReport) -> None:
    """Decide which column, if any, is the seat. Raises InputError if a "position" could be seat or finishing place."""
    layout.keep_one("seat")
    for column in (*layout.all("turns"), *layout.all("first")):  # "Turn" and "Start"
        if not layout.one("seat") and numbers_the_players(column, games) and not mostly(column, is_flag, 1):
            layout.read_as(column, "seat")
    for column in layout.all("position"):
        if layout.one("seat") or layout.rows_in_seat_order:
            decided = layout.one("rank") or layout.one("won") or layout.one("winner")
            if not decided and layout.one("score") and not _predicts_winner(layout, column, games):
                raise _ambiguity_error(
                    layout, column, "may be the finish, but it does not go with the scores", "ignore"
                )
            layout.read_as(column, None if decided else "rank")
        elif not any(map(layout.one, ("rank", "won", "winner", "score"))):
            raise _ambiguity_error(layout, column, "may be the seat or the finishing place, and the other is missing")
        elif _predicts_winner(layout, column, games) or not numbers_the_players(column, games):
            raise _ambiguity_error(layout, column, "may be the seat or the finishing place")
        else:
            layout.read_as(column, "seat")
            report.notes.append(f'"{column.label}" is taken for the seat, since it does not follow the results.')
    if not _has_seats(layout):
        _use_player_numbers_as_seats(layout, games, report)


def _use_player_numbers_as_seats(layout: LogLayout, games: RowGroups, report: ReadReport) -> None:
    """Read a "Player" column as the seat if it numbers the players within each game."""
    people = [column for column in layout.source.columns if column.header.casefold().startswith(("player", "spieler"))]
    for column in people:
        meaning = layout.meanings.get(column)
        if meaning and meaning.kind == "name" and not meaning.chosen and numbers_the_players(column, games):
            layout.read_as(column, "seat")
            other = f"If it tells people apart, use {layout.option('name', column)}."
            report.assumptions.append(
                f'"{column.label}" numbers the players of each game, so it is taken for the seat. {other}'
            )
            break


def _ambiguity_error(layout: LogLayout, column: Column, why: str, other: str = "seat") -> InputError:
    return InputError(
        f'{layout.source.name}: the column "{column.label}" is ambiguous. It {why}. '
        f"Say which with {layout.option(other, column)} or {layout.option('rank', column)}."
    )


def _predicts_winner(layout: LogLayout, position: Column, games: RowGroups) -> bool:
    """Return whether position 1 is suspiciously often the winner's, or that of the highest or the lowest score."""
    score, rank, won, winner, name = map(layout.one, ("score", "rank", "won", "winner", "name"))
    firsts = [(index, indices) for indices in games for index in indices if parse_ordinal(position.texts[index]) == 1]
    hits = [0]
    if score:
        points = [amount or 0.0 for amount in optional_numbers(score)]
        hits += [
            sum(points[index] == best(points[other] for other in indices) for index, indices in firsts)
            for best in (min, max)
        ]
    if rank:  # then the finish has a column of its own
        return False
    if won:
        hits.append(sum(bool(parse_flag(won.texts[index])) for index, _ in firsts))
    if winner and name:
        hits.append(
            sum(normalize(name.texts[index]) in normalize(first_text(winner, indices)) for index, indices in firsts)
        )
    return max(hits) >= SUSPICIOUS_WIN_SHARE * len(firsts)


def _resolve_lengths(layout: LogLayout, games: RowGroups, report: ReadReport) -> None:
    """Drop columns of game length that differ within a game."""
    for kind in LENGTHS:
        for column in layout.all(kind):
            if any(len({column.texts[index] for index in indices} - {""}) > 1 for indices in games):
                layout.read_as(column, None)
                report.notes.append(f'"{column.label}" differs within a game, so it is not read as its length.')
        layout.keep_one(kind)


class _GameParser:
    """Parses the rows of one game at a time, once the layout is resolved."""

    def __init__(self, layout: LogLayout, games: RowGroups, options: ReadOptions, report: ReadReport) -> None:
        self.by_row = layout.rows_in_seat_order
        self.facts = GameFacts(layout, options, report)
        self.seat = layout.one("seat")
        self.name = layout.one("name")
        self.rank = layout.one("rank")
        self.first = layout.one("first")
        self.won = layout.one("won")
        self.winner = layout.one("winner")
        self.scores = optional_numbers(score) if (score := layout.one("score")) else None
        self.roles = {layout.meanings[column].name: column for column in reversed(layout.all("role"))}
        self.from_zero = bool(self.seat and _seats_count_from_zero(self.seat, games))
        if self.seat and self.from_zero:
            report.notes.append(f'"{self.seat.label}" counts from 0, so its 0 is seat 1.')
        # Some people log only their own seat and result.
        self.one_row_a_game = all(len(indices) == 1 for indices in games)
        self.default_players = (options.players or options.likely_players) if self.one_row_a_game else None
        self.opponents = Opponents(layout) if layout.one("opponent") else None
        self.asked_players = options.players
        self.strays = layout.strays
        if self.one_row_a_game and not (self.default_players or self.facts.players or self.opponents):
            if self.seat or self.first:
                raise InputError(
                    f"{report.file} has one row for each game, and does not say how many played. Use --players."
                )
            report.assumptions.append(
                f"Each row is taken for a solo play. If it is one player's of several, use --players. "
                f"{layout.game_hint()}"
            )

    def record(self, indices: Sequence[int]) -> GameRecord:
        """Parse the rows of one game. If they are unusable, the record's `fault` says why."""
        record = self.facts.record(indices)
        try:
            if self.seat and indices[0] in self.strays:
                raise UnusableGame(f'"{self.seat.label}" is blank, and nothing else says which rows are one game')
            record.entries = [self._parse_entry(position, index) for position, index in enumerate(indices, 1)]
            rivals = self.opponents.entries(indices[0]) if self.opponents and len(indices) == 1 else []
            if self.won:
                mark_won(record, [self.won.texts[index] for index in indices], self.won.label)
            if self.opponents and len(indices) == 2 and all(entry.won for entry in record.entries):
                raise UnusableGame("both players claim the win")
            record.entries += rivals
            if self.first and not any(entry.seat for entry in record.entries):
                self._seat_first_player(record.entries, self.first, indices)
            if self.winner and not any(entry.won for entry in record.entries):
                mark_winners(record, first_text(self.winner, indices), self.winner.label, self.from_zero)
            stated = self.facts.stated_players(indices) or self._unstated_players(record, bool(rivals))
            if (self.one_row_a_game or self.opponents) and len(indices) == 1 and stated > 1:
                self._add_opponents(record, stated, indices[0])
            if stated != len(record.entries):
                raise UnusableGame(f"{stated} players are stated, and {len(indices)} have a row")
        except UnusableGame as error:
            record.fault = str(error)
        return record

    def _unstated_players(self, record: GameRecord, has_rivals: bool) -> int:
        """Return the size of a game's table, where no column gives it."""
        if has_rivals:
            return max(len(record.entries), self.asked_players or 0) if self.one_row_a_game else len(record.entries)
        if self.opponents and len(record.entries) == 1 and not self.default_players:
            raise UnusableGame("no result, since there is no opponent")
        return self.default_players or len(record.entries)

    def _parse_entry(self, position: int, index: int) -> PlayerEntry:
        entry = PlayerEntry(position if self.by_row else None, self.name.texts[index] if self.name else "")
        if self.seat and normalize(text := self.seat.texts[index]):
            if (seat := parse_ordinal(text)) is None:
                raise UnusableGame(f'"{self.seat.label}" has "{text}", which is no seat')
            entry.seat = seat + 1 if self.from_zero else (seat or None)
        entry.rank = parse_rank(self.rank.texts[index], self.rank.label) if self.rank else None
        entry.score = self.scores[index] if self.scores else None
        entry.roles = {name: column.texts[index] for name, column in self.roles.items()}
        return entry

    def _seat_first_player(self, entries: Sequence[PlayerEntry], first: Column, indices: Sequence[int]) -> None:
        """Give seat 1 to the entry that the column of first players flags or names."""
        starter = normalize(first_text(first, indices))
        flags = [parse_flag(first.texts[index]) for index in indices]
        for entry, flag in zip_longest(entries, flags):
            if flag or (starter and starter == normalize(entry.name)):
                entry.seat = 1

    def _add_opponents(self, record: GameRecord, players: int, index: int) -> None:
        """Fill the table of a game that has only one player's row. If that player lost, one of the others won."""
        own, *rivals = record.entries
        if self.first and not own.seat and players == 2 and parse_flag(self.first.texts[index]) is False:
            own.seat = 2
        if len(rivals) == players - 1 and (
            any(rival.won is not None for rival in rivals) or (own.won is None and rivals[0].score is not None)
        ):
            return  # the winner's name or the scores decide
        if own.won is None and own.rank is None and record.finished:
            raise UnusableGame("no result")
        drawn = bool(self.won and normalize(self.won.texts[index]) in cell_parsing.DRAWN - {"loss", "lost"})
        own.won = own.rank == 1 if own.won is None else own.won
        if players > 2 or len(rivals) != 1:  # it is not known which of them won, so none keeps a name
            rivals = [PlayerEntry() for _ in range(players - 1)]
        for rival in rivals:
            rival.won = not own.won and not drawn and rival is rivals[0]
        record.entries = [own, *rivals]


def _seats_count_from_zero(seat: Column, games: RowGroups) -> bool:
    """Return whether most games number their seats from 0."""
    orders = [[parse_ordinal(seat.texts[index]) for index in indices] for indices in games]
    if all(len(order) == 1 for order in orders):
        return [0] in orders
    return sum(order.count(0) == 1 and len(order) not in order for order in orders) > sum(map(any, orders)) / 2
