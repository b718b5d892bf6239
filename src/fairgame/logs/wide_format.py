"""Parses a log in wide format, with one row a game, into records."""

from fairgame.errors import InputError
from fairgame.logs import cell_parsing, player_counts
from fairgame.logs.assembly import TOGETHER
from fairgame.logs.cell_parsing import normalize, parse_flag, parse_ordinal, seats_in, split_list
from fairgame.logs.duels import DRAW, LOSS, WIN, outcomes
from fairgame.logs.game_facts import GameFacts, optional_numbers
from fairgame.logs.game_record import (
    GameRecord,
    PlayerEntry,
    UnusableGame,
    entries_named_in,
    mark_winners,
    mark_won,
    parse_rank,
)
from fairgame.logs.headers import PER_SEAT_KINDS, ColumnMeaning
from fairgame.logs.log_layout import LogLayout, holds_titles, is_amount, is_flag, mostly
from fairgame.logs.people import find_people
from fairgame.logs.plays import ReadOptions, ReadReport
from fairgame.logs.sources import Column


def read_wide_format(layout: LogLayout, options: ReadOptions, report: ReadReport) -> list[GameRecord]:
    """Resolve the layout's ambiguous columns, and return a record for each row."""
    report.layout = "a row a game"
    find_people(layout)
    _resolve_columns(layout)
    layout.require_result()
    layout.describe(report)
    if not layout.in_order and not layout.sides and not layout.one("first"):
        report.assumptions.append("No column gives the seat. If one says who went first, use --column first=NAME.")
    reader = _RowParser(layout, options, report)
    records = [reader.record(index) for index in range(len(layout.source.rows))]
    _mark_totals_row(records)
    return records


def _resolve_columns(layout: LogLayout) -> None:
    """Reinterpret columns whose headers are ambiguous by their cells, and drop those that wide format cannot use."""
    for column in layout.all("game"):
        repeats = len(set(map(normalize, column.filled))) < len(column.texts)
        if repeats and holds_titles(column) and not layout.one("title") and not layout.meanings[column].chosen:
            layout.read_as(column, "title")
    for column in (*layout.all("won"), *layout.all("result")):
        seated = any(meaning.seat is not None for meaning in layout.meanings.values())
        yes_or_no = mostly(column, _is_yes_or_no)
        if layout.one("winner") or layout.one("all_won") or (yes_or_no and seated):  # redundant, or of no known seat
            layout.read_as(column, None)
        else:
            layout.read_as(column, "all_won" if yes_or_no else "winner")
    _resolve_lone_seat(layout)
    _resolve_per_seat_columns(layout)
    winners = sorted(layout.all("winner"), key=lambda column: not mostly(column, seats_in))
    for column in winners[1:]:
        layout.read_as(column, None)
    for column, meaning in list(layout.meanings.items()):
        lists_players = meaning.kind == "name" and meaning.chosen
        if meaning.seat is None and meaning.kind in (*PER_SEAT_KINDS, "seat", "position") and not lists_players:
            layout.read_as(column, None)
    for kind in ("title", "players", "first", "turns", "rounds", "minutes"):
        layout.keep_one(kind)


def _is_yes_or_no(cell: str) -> bool:
    return parse_flag(cell) is not None and not seats_in(cell)


def _resolve_lone_seat(layout: LogLayout) -> None:
    """Drop per-seat columns if only one seat has any, since they do not show who else played.

    Those of seat 1 still say whether the first player won, or who went first, and are kept as that.
    """
    seated = {column: meaning for column, meaning in layout.meanings.items() if meaning.seat is not None}
    if len(layout.seats()) == 1 and not layout.sides:
        for column, meaning in seated.items():
            del layout.meanings[column]
            if meaning.seat == 1 and meaning.kind in ("won", "name"):
                layout.meanings[column] = ColumnMeaning("first_won" if meaning.kind == "won" else "first")


def _resolve_per_seat_columns(layout: LogLayout) -> None:
    """Decide what per-seat columns such as "P1" or "P1 result" hold. Raises InputError if that is ambiguous."""
    for column in layout.seated("result").values():
        layout.read_as(column, "won" if mostly(column, is_flag, 1) else "position")
    name_columns = layout.seated("name").values()
    bare = [column for column in name_columns if column.filled and not layout.meanings[column].chosen]
    has_ids = any(mostly(column, lambda text: text.startswith("seat ")) for column in layout.all("winner"))
    if bare and not has_ids and not layout.seated("score") and all(mostly(column, is_amount) for column in bare):
        values = {parse_ordinal(text) for column in bare for text in column.filled}
        could_be_places = values <= set(range(1, len(bare) + 1))
        for column in list(layout.seated("name").values()):
            if values <= {0, 1}:
                layout.read_as(column, "won")
            else:
                layout.read_as(column, "position" if could_be_places else "score")
    if unclear := list(layout.seated("position").values()):
        raise InputError(
            f'{layout.source.name}: "{unclear[0].label}" and its like are ambiguous: places, scores or seats? '
            f"Say which with {layout.option('rank', *unclear)}, or with score=, seat= or ignore= in its place."
        )
    seen: dict[tuple[str, str, int], Column] = {}
    for column, meaning in layout.meanings.items():
        if meaning.seat is None:
            continue
        other = seen.setdefault((meaning.kind, meaning.name, meaning.seat), column)
        if other is not column:
            raise InputError(
                f'{layout.source.name}: "{other.label}" and "{column.label}" could be the same thing. '
                f"Leave one out, as with {layout.option('ignore', column)}."
            )


class _RowParser:
    """Parses one row at a time, once the layout is resolved."""

    def __init__(self, layout: LogLayout, options: ReadOptions, report: ReadReport) -> None:
        self.layout = layout
        self.facts = GameFacts(layout, options, report)
        # Per-player columns, by the number in their headers.
        self.names = layout.seated("name")
        self.ranks = layout.seated("rank")
        self.won = layout.seated("won")
        self.seats = layout.seated("seat")
        self.scores = {seat: optional_numbers(column) for seat, column in layout.seated("score").items()}
        # Columns about the whole game.
        self.winner = layout.one("winner")
        self.first = layout.one("first")
        self.first_won = layout.one("first_won")
        self.first_results = outcomes(self.first_won) if self.first_won else []
        self.listed = layout.one("name")  # all the players in one cell
        self.player_columns: dict[int, list[Column]] = {seat: [] for seat in layout.sides}
        for column, meaning in sorted(layout.meanings.items(), key=lambda pair: pair[1].seat or 0):
            if meaning.seat is not None:
                self.player_columns.setdefault(meaning.seat, []).append(column)
        winner_cells = set(self.winner.filled) if self.winner else set()
        winning_seats = [seat for text in winner_cells for seat in seats_in(text) or ()]
        self.count = len(self.player_columns) or self._infer_player_count(winning_seats, options, report)
        label = self.winner.label if self.winner else ""
        self.from_zero = 0 in self.player_columns or player_counts.counts_from_zero(
            winning_seats, self.count, label, report
        )
        if self.first and layout.in_order and self.player_columns and self._starter_is_in_first_column(self.first):
            self.first = None
        if self.player_columns and layout.in_order and not (self.first or self.seats or layout.sides):
            report.notes.append("The players' columns are taken to be in the order of play.")

    def _starter_is_in_first_column(self, first: Column) -> bool:
        """Return whether the first player is always in the first column, which shows that the columns are seats."""
        column = self.names.get(min(self.player_columns))
        return bool(column and list(map(normalize, column.texts)) == list(map(normalize, first.texts)))

    def _infer_player_count(self, winning_seats: list[int], options: ReadOptions, report: ReadReport) -> int:
        """Infer the number of players in a log that has no per-player columns. Returns 0 if each row tells its own."""
        column = self.winner or self.first_won
        if (together := self.layout.one("all_won")) and not column:
            report.assumptions.append(f'"{together.label}" is taken for the result of a solo or co-operative game.')
            return options.players or options.likely_players or 1
        if self.listed or not column:
            return 0
        if self.winner and not self.first and not mostly(self.winner, seats_in, 0.3):
            option = self.layout.option("name", self.facts.players) if self.facts.players else "--column name=A,B,C"
            raise InputError(
                f'{report.file}: "{column.label}" has names, and no column says who sat where. Name the columns of '
                f"players in their order of play with {option}, or the first player's with --column first=NAME."
            )
        if self.winner and self.first and not winning_seats:
            _require_winners_among_starters(self.winner, self.first)
            report.notes.append("A loser is named only if they went first, so the wins by name are too high.")
        stated = self.facts.players.filled if self.facts.players else []
        max_stated = max((parse_ordinal(text) or len(split_list(text)) for text in set(stated)), default=None)
        people = {
            normalize(text) for source in (self.first, self.winner) if source for text in source.filled
        } - cell_parsing.DRAWN
        count_is_known = max_stated or options.players or options.likely_players
        if self.first and not winning_seats and len(people) > 2 and not count_is_known:
            raise InputError(f"{report.file} does not say how many played each game. Say so with --players.")
        return player_counts.seats_from_winners(winning_seats, max_stated, column.label, options, report)

    def record(self, index: int) -> GameRecord:
        """Parse a row. If it is unusable, the record's `fault` says why."""
        record = self.facts.record([index])
        try:
            record.entries = self._parse_entries(index)
            if self.won:
                texts = [self.won[seat].texts[index] if seat in self.won else "" for seat in self.player_columns]
                mark_won(record, texts[: len(record.entries)], next(iter(self.won.values())).label)
            if self.winner:
                self._mark_winners(record, self.winner, index)
            elif not self.first_won and (together := self.layout.one("all_won")):
                record.mode = TOGETHER
                mark_won(record, [together.texts[index]] * len(record.entries), together.label)
            self._assign_seats(record.entries, index)
            if self.first_won and not self.winner:
                _mark_first_player_result(record, self.first_results[index])
        except UnusableGame as error:
            record.fault = str(error)
        return record

    def _parse_entries(self, index: int) -> list[PlayerEntry]:
        """Return an entry for each player of a row, in the order of the columns."""
        stated = self.facts.stated_players([index])
        if self.listed:
            names = split_list(self.listed.texts[index])
            entries = [PlayerEntry(seat, name) for seat, name in enumerate(names, 1)]
        elif not self.player_columns:
            if self.facts.players and not stated:
                raise UnusableGame("no number of players")
            entries = [PlayerEntry(seat) for seat in range(1, (stated or self.count) + 1)]
        else:
            entries = [
                self._parse_entry(position, seat, index)
                for position, seat in enumerate(self._present_players(index, stated), 1)
            ]
        if not entries:
            raise UnusableGame("no result")
        if stated and stated != len(entries):
            raise UnusableGame(f"{stated} players are stated, and {len(entries)} are filled in")
        return entries

    def _present_players(self, index: int, stated: int | None) -> list[int]:
        """Return the numbers of the players who took part in a row's game, judged by which cells are filled."""
        if self.layout.sides and (len(self.layout.sides) == 2 or not all(self.player_columns.values())):
            named = [bool(normalize(column.texts[index])) for column in self.names.values()]
            if any(named) and not all(named):
                raise UnusableGame("no result, since one side has no player")
            return list(self.player_columns)
        telling_columns = {
            seat: [self.names[seat]] if self.names.keys() == self.player_columns.keys() else columns
            for seat, columns in self.player_columns.items()
        }
        present = [
            seat
            for seat, columns in telling_columns.items()
            if any(normalize(column.texts[index]) for column in columns)
        ]
        if self.won and len(self.won) == sum(map(len, self.player_columns.values())) and len(present) < 2:
            return list(self.player_columns)[:stated]  # only a winner's cell is marked
        if stated and all(seat in self.scores and not self.scores[seat][index] for seat in present[stated:]):
            present = present[:stated]  # an empty seat may have a score of 0
        if self.layout.in_order and not self.seats and present != list(self.player_columns)[: len(present)]:
            raise UnusableGame("an empty seat before a filled one")
        return present

    def _parse_entry(self, position: int, seat: int, index: int) -> PlayerEntry:
        entry = PlayerEntry(
            position, self.names[seat].texts[index] if seat in self.names else self.layout.people.get(seat, "")
        )
        entry.score = self.scores[seat][index] if seat in self.scores else None
        entry.rank = parse_rank(self.ranks[seat].texts[index], self.ranks[seat].label) if seat in self.ranks else None
        roles = [column for column in self.player_columns[seat] if self.layout.meanings[column].kind == "role"]
        entry.roles = {self.layout.meanings[column].name: column.texts[index] for column in roles}
        if side := self.layout.sides.get(seat):
            entry.roles.setdefault("side", side)
        return entry

    def _mark_winners(self, record: GameRecord, column: Column, index: int) -> None:
        """Mark the winners. If only the first player and the winner are named, give the entries those names."""
        text = column.texts[index]
        nameless = not self.player_columns and not self.listed and not seats_in(text)
        if self.first and nameless and normalize(text) not in ("", *cell_parsing.DRAWN, *cell_parsing.UNFINISHED):
            names = list(dict.fromkeys(map(normalize, [self.first.texts[index], *split_list(text)])))
            for entry, name in zip(record.entries, names, strict=False):
                entry.name = name
        mark_winners(record, text, column.label, self.from_zero)

    def _assign_seats(self, entries: list[PlayerEntry], index: int) -> None:
        """Assign seats from the columns of seats or first players, if the columns are not in the order of play."""
        if self.seats:
            for entry, seat in zip(entries, self._present_players(index, len(entries)), strict=True):
                entry.seat = parse_ordinal(self.seats[seat].texts[index]) if seat in self.seats else None
        elif self.layout.starter:
            for entry in entries:
                entry.seat = 1 if entry.roles["side"] == self.layout.sides[self.layout.starter] else None
        elif self.first or not self.layout.in_order:
            text = self.first.texts[index] if self.first else ""
            starters = entries_named_in(text, entries, self.from_zero) if normalize(text) else []
            if starters is None and not any(entry.name for entry in entries):
                return  # a person's name, beside results that are by seat
            if starters is None or len(starters) > 1:
                raise UnusableGame(f'the first player is "{text}", which is not one of its players')
            for entry in entries:
                entry.seat = 1 if starters and entry is starters[0] else None


def _require_winners_among_starters(winner: Column, first: Column) -> None:
    """Raise InputError if no winner ever went first, since the two columns then name different kinds of thing."""
    starters = set(map(normalize, first.filled))
    no_winner = cell_parsing.DRAWN | cell_parsing.UNFINISHED
    winners = [text for text in winner.filled if normalize(text) not in no_winner]
    named = {normalize(part) for text in set(winners) for part in (text, *split_list(text))}
    if starters and winners and not named & starters and len(named | starters) > 2:
        raise InputError(
            f'{winner.file}: no winner in "{winner.label}", such as "{winners[0]}", is ever in "{first.label}", which '
            f'has "{first.filled[0]}" and its like, so it is not known whether the first player won. Name the columns '
            "that hold the winner and the other players, in their order of play, with --column name=A,B."
        )


def _mark_first_player_result(record: GameRecord, outcome: str) -> None:
    """Record the first player's result. After a loss, the win goes to another entry, whose seat is unknown."""
    starter = next((entry for entry in record.entries if entry.seat == 1), None)
    record.finished &= normalize(outcome) not in cell_parsing.UNFINISHED
    if starter is None or outcome not in (WIN, LOSS, DRAW):
        return
    others = [entry for entry in record.entries if entry is not starter]
    starter.won = outcome == WIN
    for entry in others:
        entry.won = outcome == LOSS and entry is others[0]
        entry.seat = None
        if len(others) > 1:  # it is not known which of them won, so none is told apart
            entry.name, entry.roles = "", {}


def _mark_totals_row(records: list[GameRecord]) -> None:
    """Mark the last record as faulty if its scores are the sums of all those above it."""
    *above, last = records
    sums = [
        sum(record.entries[position].score or 0 for record in above if position < len(record.entries))
        for position in range(len(last.entries))
    ]
    if len(above) > 2 and any(sums) and sums == [entry.score for entry in last.entries]:
        last.fault = "the sums of the rows above"
