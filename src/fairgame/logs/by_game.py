"""Reads a log that has a row a game."""

from fairgame.errors import InputError
from fairgame.logs import cells, plays
from fairgame.logs.assembly import TOGETHER
from fairgame.logs.cells import folded
from fairgame.logs.columns import LogLayout, is_amount, is_flag, mostly, names_titles
from fairgame.logs.game_facts import GameFacts, amounts
from fairgame.logs.headers import BY_SEAT, Meaning
from fairgame.logs.plays import Account, Wishes
from fairgame.logs.records import Entry, Record, Unusable, mark_winners, mark_won, named_in, read_rank
from fairgame.logs.sources import Column


def read_by_game(layout: LogLayout, wishes: Wishes, account: Account) -> list[Record]:
    """Return a record for each row."""
    account.layout = "a row a game"
    in_order = not _people_as_headers(layout)
    _settle(layout)
    layout.need_a_result()
    layout.describe(account)
    reader = _Reader(layout, wishes, account, in_order)
    records = [reader.record(place) for place in range(len(layout.source.rows))]
    _mark_totals(records)
    return records


def _people_as_headers(layout: LogLayout) -> bool:
    """Find scores under people's names, which the column of winners or of first players uses too."""
    if any(one.seat is not None for one in layout.meanings.values()):
        return False
    naming = [column for kind in ("winner", "first") for column in layout.all(kind)]
    names = {folded(part) for column in naming for text in set(column.filled) for part in cells.parts(text)}
    free = [one for one in layout.source.columns if one not in layout.meanings and mostly(one, is_amount)]
    named = [one.place for one in free if folded(one.header) in names and not is_amount(one.header)]
    if len(named) < 2:
        return False
    if others := [one for one in free if one.place not in named and min(named) - 1 <= one.place <= max(named) + 1]:
        raise InputError(
            f'{layout.source.name}: "{others[0].label}" may be a player who never won, or something else. If it is no '
            f"player, add {layout.option('ignore', others[0])}. Else name all in their order round the table: "
            f"{layout.option('score', *(one for one in free if one.place in named or one in others))}."
        )
    people = [one for one in free if one.place in named]
    layout.meanings |= {column: Meaning("score", seat) for seat, column in enumerate(people, 1)}
    return True


def _settle(layout: LogLayout) -> None:
    for column in layout.all("game"):
        repeats = len(set(map(folded, column.filled))) < len(column.texts)
        if repeats and names_titles(column) and not layout.one("title") and not layout.meanings[column].chosen:
            layout.read_as(column, "title")
    for column in (*layout.all("won"), *layout.all("result")):
        seated = any(one.seat is not None for one in layout.meanings.values())
        yes_or_no = mostly(column, _is_yes_or_no)
        if layout.one("winner") or layout.one("all_won") or (yes_or_no and seated):  # yes for whom?
            layout.read_as(column, None)
        else:
            layout.read_as(column, "all_won" if yes_or_no else "winner")
    _settle_lone_seat(layout)
    _settle_seated(layout)
    winners = sorted(layout.all("winner"), key=lambda column: not mostly(column, cells.seats_in))
    for column in winners[1:]:
        layout.read_as(column, None)
    for column, one in list(layout.meanings.items()):
        lists = one.kind == "name" and one.chosen
        if one.seat is None and one.kind in (*BY_SEAT, "seat", "position") and not lists:
            layout.read_as(column, None)
    for kind in ("title", "players", "first", "turns", "rounds", "minutes"):
        layout.keep_one(kind)


def _is_yes_or_no(cell: str) -> bool:
    return cells.flag(cell) is not None and not cells.seats_in(cell)


def _settle_lone_seat(layout: LogLayout) -> None:
    """Columns for one seat alone do not show who else played. "P1 won" still says something."""
    seated = {column: one for column, one in layout.meanings.items() if one.seat is not None}
    if len({one.seat for one in seated.values()}) == 1:
        for column, one in seated.items():
            del layout.meanings[column]
            if one.seat == 1 and one.kind in ("won", "name"):
                layout.meanings[column] = Meaning("first_won" if one.kind == "won" else "first")


def _settle_seated(layout: LogLayout) -> None:
    for column in layout.seated("result").values():
        layout.read_as(column, "won" if mostly(column, is_flag, 1) else "position")
    bare = [one for one in layout.seated("name").values() if one.filled and not layout.meanings[one].chosen]
    if bare and not layout.seated("score") and all(mostly(column, is_amount) for column in bare):
        values = {cells.ordinal(text) for column in bare for text in column.filled}
        small = values <= set(range(1, len(bare) + 1))
        for column in list(layout.seated("name").values()):
            layout.read_as(column, "won" if values <= {0, 1} else "position" if small else "score")
    if unclear := list(layout.seated("position").values()):
        raise InputError(
            f'{layout.source.name}: "{unclear[0].label}" and its like are ambiguous: places, scores or seats? '
            f"Say which with {layout.option('rank', *unclear)}, or with score=, seat= or ignore= in its place."
        )
    seen: dict[tuple[str, str, int], Column] = {}
    for column, one in layout.meanings.items():
        if one.seat is not None and (other := seen.setdefault((one.kind, one.name, one.seat), column)) is not column:
            raise InputError(
                f'{layout.source.name}: "{other.label}" and "{column.label}" could be the same thing. '
                f"Leave one out, as with {layout.option('ignore', column)}."
            )


class _Reader:
    def __init__(self, layout: LogLayout, wishes: Wishes, account: Account, in_order: bool) -> None:
        self.layout, self.in_order, self.facts = layout, in_order, GameFacts(layout, wishes, account)
        self.names, self.ranks, self.won, self.seats = map(layout.seated, ("name", "rank", "won", "seat"))
        self.scores = {seat: amounts(column) for seat, column in layout.seated("score").items()}
        self.winner, self.first, self.first_won, self.listed = map(layout.one, ("winner", "first", "first_won", "name"))
        self.own: dict[int, list[Column]] = {}
        for column, one in sorted(layout.meanings.items(), key=lambda pair: pair[1].seat or 0):
            if one.seat is not None:
                self.own.setdefault(one.seat, []).append(column)
        self.people = {} if in_order else {seat: one.header for seat, one in layout.seated("score").items()}
        named = [seat for text in set(self.winner.filled) for seat in cells.seats_in(text) or ()] if self.winner else []
        self.count = len(self.own) or self._count(named, wishes, account)
        label = self.winner.label if self.winner else ""
        self.from_zero = 0 in self.own or plays.counts_from_zero(named, self.count, label, account)
        if self.first and in_order and self.own and self._first_is_first(self.first):
            self.first = None
        if self.own and in_order and not self.first and not self.seats:
            account.notes.append("The players' columns are taken to be in the order of play.")

    def _first_is_first(self, first: Column) -> bool:
        """Say whether the first player is always in the first column, which shows that columns are seats."""
        column = self.names.get(min(self.own))
        return bool(column and list(map(folded, column.texts)) == list(map(folded, first.texts)))

    def _count(self, named: list[int], wishes: Wishes, account: Account) -> int:
        column = self.winner or self.first_won
        if (together := self.layout.one("all_won")) and not column:
            account.doubts.append(f'"{together.label}" is taken for the result of a solo or co-operative game.')
            return wishes.players or wishes.likely_players or 1
        if self.listed or not column:
            return 0
        if self.winner and not self.first and not mostly(self.winner, cells.seats_in, 0.3):
            names = self.layout.option("name", self.facts.players) if self.facts.players else "--column name=A,B,C"
            raise InputError(
                f'{account.file}: "{column.label}" has names, and no column says who sat where. Name the columns of '
                f"players in their order of play with {names}, or the first player's with --column first=NAME."
            )
        stated = self.facts.players.filled if self.facts.players else []
        most = max((cells.ordinal(text) or len(cells.parts(text)) for text in set(stated)), default=None)
        people = {folded(text) for one in (self.first, self.winner) if one for text in one.filled} - cells.DRAWN
        if self.first and not named and len(people) > 2 and not (most or wishes.players or wishes.likely_players):
            raise InputError(f"{account.file} does not say how many played each game. Say so with --players.")
        return plays.seats_from_winners(named, most, column.label, wishes, account)

    def record(self, at: int) -> Record:
        record = self.facts.record([at])
        try:
            record.entries = self._entries(at)
            if self.won:
                texts = [self.won[seat].texts[at] if seat in self.won else "" for seat in self.own]
                mark_won(record, texts[: len(record.entries)], next(iter(self.won.values())).label)
            if self.winner:
                self._winners(record, self.winner, at)
            elif self.first_won and (won := cells.flag(self.first_won.texts[at])) is not None:
                self._first_or_another(record, won)
            elif together := self.layout.one("all_won"):
                record.mode = TOGETHER
                mark_won(record, [together.texts[at]] * len(record.entries), together.label)
            self._order(record.entries, at)
        except Unusable as why:
            record.fault = str(why)
        return record

    def _entries(self, at: int) -> list[Entry]:
        stated = self.facts.stated_players([at])
        if self.listed:
            names = cells.parts(self.listed.texts[at])
            entries = [Entry(seat, name) for seat, name in enumerate(names, 1)]
        elif not self.own:
            if self.facts.players and not stated:
                raise Unusable("no number of players")
            entries = [Entry(seat) for seat in range(1, (stated or self.count) + 1)]
        else:
            entries = [self._entry(place, seat, at) for place, seat in enumerate(self._present(at, stated), 1)]
        if not entries:
            raise Unusable("no result")
        if stated and stated != len(entries):
            raise Unusable(f"{stated} players are stated, and {len(entries)} are filled in")
        return entries

    def _present(self, at: int, stated: int | None) -> list[int]:
        own = {
            seat: [self.names[seat]] if self.names.keys() == self.own.keys() else one for seat, one in self.own.items()
        }
        present = [seat for seat, columns in own.items() if any(folded(column.texts[at]) for column in columns)]
        if self.won and len(self.won) == sum(map(len, self.own.values())) and len(present) < 2:
            return list(self.own)[:stated]  # only a winner's cell is marked
        if stated and all(seat in self.scores and not self.scores[seat][at] for seat in present[stated:]):
            present = present[:stated]  # an empty seat may have a score of 0
        if self.in_order and not self.seats and present != list(self.own)[: len(present)]:
            raise Unusable("an empty seat before a filled one")
        return present

    def _entry(self, place: int, seat: int, at: int) -> Entry:
        entry = Entry(place, self.names[seat].texts[at] if seat in self.names else self.people.get(seat, ""))
        entry.score = self.scores[seat][at] if seat in self.scores else None
        entry.rank = read_rank(self.ranks[seat].texts[at], self.ranks[seat].label) if seat in self.ranks else None
        roles = [column for column in self.own[seat] if self.layout.meanings[column].kind == "role"]
        entry.roles = {self.layout.meanings[column].name: column.texts[at] for column in roles}
        return entry

    def _winners(self, record: Record, column: Column, at: int) -> None:
        text = column.texts[at]
        nameless = not self.own and not self.listed and not cells.seats_in(text)
        if self.first and nameless and folded(text) not in ("", *cells.DRAWN, *cells.UNFINISHED):
            names = list(dict.fromkeys(map(folded, [self.first.texts[at], *cells.parts(text)])))
            for entry, name in zip(record.entries, names, strict=False):
                entry.name = name
        mark_winners(record, text, column.label, self.from_zero)

    def _first_or_another(self, record: Record, won: bool) -> None:
        for place, entry in enumerate(record.entries):
            entry.won = place == (0 if won else 1)
            entry.seat = None if place else 1

    def _order(self, entries: list[Entry], at: int) -> None:
        """Give the players their seats, where the order of the columns is not that of play."""
        if self.seats:
            for entry, seat in zip(entries, self._present(at, len(entries)), strict=True):
                entry.seat = cells.ordinal(self.seats[seat].texts[at]) if seat in self.seats else None
        elif self.first or not self.in_order:
            text = self.first.texts[at] if self.first else ""
            starters = named_in(text, entries, self.from_zero) if folded(text) else []
            if starters is None and not any(entry.name for entry in entries):
                return  # a person's name, beside results that are by seat
            if starters is None or len(starters) > 1:
                raise Unusable(f'the first player is "{text}", which is not one of its players')
            for entry in entries:
                entry.seat = 1 if starters and entry is starters[0] else None


def _mark_totals(records: list[Record]) -> None:
    """Find a last row that only adds up those above it."""
    *above, last = records
    sums = [
        sum(one.entries[at].score or 0 for one in above if at < len(one.entries)) for at in range(len(last.entries))
    ]
    if len(above) > 2 and any(sums) and sums == [entry.score for entry in last.entries]:
        last.fault = "the sums of the rows above"
