"""Reads a log that has a row a player."""

from collections.abc import Sequence

from fairgame.errors import InputError
from fairgame.logs import cells
from fairgame.logs.cells import folded
from fairgame.logs.columns import LENGTHS, ROW_ORDER, LogLayout, is_flag, is_ordinal, mostly
from fairgame.logs.game_facts import GameFacts, amounts, first_text
from fairgame.logs.grouping import Games, group_rows, is_an_order
from fairgame.logs.plays import Account, Wishes
from fairgame.logs.records import Entry, Record, Unusable, mark_winners, mark_won, read_rank
from fairgame.logs.sources import Column

SUSPECT = 0.7  # a position that is first for the winner in this share of games may well be the finish


def read_by_player(layout: LogLayout, wishes: Wishes, account: Account) -> list[Record]:
    """Return a record for each group of rows."""
    account.layout = "a row a player"
    layout.meanings = {column: one for column, one in layout.meanings.items() if one.seat is None}
    games = group_rows(layout, account)
    _settle_results(layout, games)
    for kind in ("name", "rank", "won", "winner", "score", "first", "players"):
        layout.keep_one(kind)
    _settle_seats(layout, games, account)
    _settle_lengths(layout, games, account)
    layout.need_a_result()
    layout.describe(account)
    if not (layout.one("seat") or layout.one("first") or layout.seats_by_row):
        account.doubts.append(
            "No column gives the seat. Name one with --column seat=NAME; or if each game's rows are in the order of "
            f"play, use --column seat={ROW_ORDER}."
        )
    reader = _Reader(layout, games, wishes, account)
    return [reader.record(places) for places in games]


def _varies(column: Column, games: Games) -> bool:
    """Say whether the rows of a game mostly differ in a column."""
    distinct = [len({folded(column.texts[at]) for at in places} - {""}) for places in games[:2000]]
    return sum(count > 1 for count in distinct) > sum(map(bool, distinct)) / 2


def _settle_results(layout: LogLayout, games: Games) -> None:
    for column in (*layout.all("winner"), *layout.all("won"), *layout.all("result")):
        meaning = layout.meanings[column]
        flags = mostly(column, is_flag, 0.9)
        if flags and meaning.kind == "winner" and mostly(column, is_ordinal, 1):  # 0 and 1 may be seats
            flags = any(len({column.texts[at] for at in places}) > 1 for places in games) or len(games[0]) == 1
        if flags or not _varies(column, games):
            layout.read_as(column, "won" if flags else "winner")
        elif meaning.kind == "result" and is_an_order(column, games, ties=True):
            layout.read_as(column, None if layout.one("rank") else "rank")
        elif not meaning.chosen:
            layout.read_as(column, None)
    for column in layout.all("score"):
        if len(layout.all("score")) > 1 and not _varies(column, games):
            layout.read_as(column, None)


def _settle_seats(layout: LogLayout, games: Games, account: Account) -> None:
    layout.keep_one("seat")
    for column in (*layout.all("turns"), *layout.all("first")):  # "Turn" and "Start"
        if not layout.one("seat") and is_an_order(column, games) and not mostly(column, is_flag, 1):
            layout.read_as(column, "seat")
    for column in layout.all("position"):
        if layout.one("seat") or layout.seats_by_row:
            decided = layout.one("rank") or layout.one("won") or layout.one("winner")
            if not decided and layout.one("score") and not _goes_with_winning(layout, column, games):
                raise _ambiguous(layout, column, "may be the finish, but it does not go with the scores", "ignore")
            layout.read_as(column, None if decided else "rank")
        elif not any(map(layout.one, ("rank", "won", "winner", "score"))):
            raise _ambiguous(layout, column, "may be the seat or the finishing place, and the other is missing")
        elif _goes_with_winning(layout, column, games) or not is_an_order(column, games):
            raise _ambiguous(layout, column, "may be the seat or the finishing place")
        else:
            layout.read_as(column, "seat")
            account.notes.append(f'"{column.label}" is taken for the seat, since it does not follow the results.')
    people = [column for column in layout.source.columns if column.header.casefold().startswith(("player", "spieler"))]
    for column in people if not (layout.one("seat") or layout.one("first") or layout.seats_by_row) else ():
        meaning = layout.meanings.get(column)
        if meaning and meaning.kind == "name" and not meaning.chosen and is_an_order(column, games):
            layout.read_as(column, "seat")
            other = f"If it tells people apart, use {layout.option('name', column)}."
            account.doubts.append(
                f'"{column.label}" numbers the players of each game, so it is taken for the seat. {other}'
            )
            break


def _ambiguous(layout: LogLayout, column: Column, why: str, other: str = "seat") -> InputError:
    return InputError(
        f'{layout.source.name}: the column "{column.label}" is ambiguous. It {why}. '
        f"Say which with {layout.option(other, column)} or {layout.option('rank', column)}."
    )


def _goes_with_winning(layout: LogLayout, position: Column, games: Games) -> bool:
    """Say whether position 1 is suspiciously often the winner's, or that of the highest or the lowest score."""
    score, rank, won, winner, name = map(layout.one, ("score", "rank", "won", "winner", "name"))
    firsts = [(at, places) for places in games for at in places if cells.ordinal(position.texts[at]) == 1]
    hits = [0]
    if score:
        points = [amount or 0.0 for amount in amounts(score)]
        hits += [sum(points[at] == end(points[one] for one in places) for at, places in firsts) for end in (min, max)]
    if rank:  # then the finish has a column of its own
        return False
    if won:
        hits.append(sum(bool(cells.flag(won.texts[at])) for at, _ in firsts))
    if winner and name:
        hits.append(sum(folded(name.texts[at]) in folded(first_text(winner, places)) for at, places in firsts))
    return max(hits) >= SUSPECT * len(firsts)


def _settle_lengths(layout: LogLayout, games: Games, account: Account) -> None:
    for kind in LENGTHS:
        for column in layout.all(kind):
            if any(len({column.texts[at] for at in places} - {""}) > 1 for places in games):
                layout.read_as(column, None)
                account.notes.append(f'"{column.label}" differs within a game, so it is not read as its length.')
        layout.keep_one(kind)


class _Reader:
    def __init__(self, layout: LogLayout, games: Games, wishes: Wishes, account: Account) -> None:
        self.by_row, self.facts = layout.seats_by_row, GameFacts(layout, wishes, account)
        self.seat, self.name, self.rank, self.first = map(layout.one, ("seat", "name", "rank", "first"))
        self.won, self.winner = layout.one("won"), layout.one("winner")
        self.scores = amounts(score) if (score := layout.one("score")) else None
        self.roles = {layout.meanings[column].name: column for column in reversed(layout.all("role"))}
        self.from_zero = bool(self.seat and _count_from_zero(self.seat, games))
        if self.seat and self.from_zero:
            account.notes.append(f'"{self.seat.label}" counts from 0, so its 0 is seat 1.')
        # Some people log only their own seat and result.
        self.alone = all(len(places) == 1 for places in games)
        self.usual = (wishes.players or wishes.likely_players) if self.alone else None
        if self.alone and not (self.usual or self.facts.players) and (self.seat or self.first):
            raise InputError(
                f"{account.file} has one row for each game, and does not say how many played. Use --players."
            )

    def record(self, places: Sequence[int]) -> Record:
        record = self.facts.record(places)
        try:
            record.entries = [self._entry(place, at) for place, at in enumerate(places, 1)]
            if self.first and not any(entry.seat for entry in record.entries):
                self._start(record.entries, self.first, places)
            if self.won:
                mark_won(record, [self.won.texts[at] for at in places], self.won.label)
            if self.winner and not any(entry.won for entry in record.entries):
                mark_winners(record, first_text(self.winner, places), self.winner.label, self.from_zero)
            stated = self.facts.stated_players(places) or self.usual or len(places)
            if self.alone and stated > 1:
                self._add_rivals(record, stated, places[0])
            if stated != len(record.entries):
                raise Unusable(f"{stated} players are stated, and {len(places)} have a row")
        except Unusable as why:
            record.fault = str(why)
        return record

    def _entry(self, place: int, at: int) -> Entry:
        entry = Entry(place if self.by_row else None, self.name.texts[at] if self.name else "")
        if self.seat and folded(text := self.seat.texts[at]):
            if (seat := cells.ordinal(text)) is None:
                raise Unusable(f'"{self.seat.label}" has "{text}", which is no seat')
            entry.seat = seat + self.from_zero or None
        entry.rank = read_rank(self.rank.texts[at], self.rank.label) if self.rank else None
        entry.score = self.scores[at] if self.scores else None
        entry.roles = {name: column.texts[at] for name, column in self.roles.items()}
        return entry

    def _start(self, entries: Sequence[Entry], first: Column, places: Sequence[int]) -> None:
        named = folded(first_text(first, places))
        for entry, at in zip(entries, places, strict=True):
            if cells.flag(first.texts[at]) or (named and named == folded(entry.name)):
                entry.seat = 1

    def _add_rivals(self, record: Record, players: int, at: int) -> None:
        own = record.entries[0]
        if own.won is None and own.rank is None:
            raise Unusable("no result")
        drawn = bool(self.won and folded(self.won.texts[at]) in cells.DRAWN - {"loss", "lost"})
        own.won = own.rank == 1 if own.won is None else own.won
        rivals = [Entry(won=not own.won and not drawn and place == 0) for place in range(players - 1)]
        if self.first and not own.seat and players == 2 and cells.flag(self.first.texts[at]) is False:
            own.seat = 2
        record.entries += rivals


def _count_from_zero(seat: Column, games: Games) -> bool:
    orders = [[cells.ordinal(seat.texts[at]) for at in places] for places in games]
    if all(len(order) == 1 for order in orders):
        return [0] in orders
    return sum(order.count(0) == 1 and len(order) not in order for order in orders) > sum(map(any, orders)) / 2
