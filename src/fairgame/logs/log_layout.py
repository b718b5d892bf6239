"""Infers what each column of a log holds: from the user's --column options, else from its header and its cells."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace

from fairgame.errors import InputError, suggest
from fairgame.files import spreadsheets
from fairgame.logs import cell_parsing, headers
from fairgame.logs.cell_parsing import evaluate_sum, normalize, parse_duel, parse_flag, parse_ordinal, split_list
from fairgame.logs.headers import PER_SEAT_KINDS, ColumnMeaning, normalize_header
from fairgame.logs.plays import ReadOptions, ReadReport, label_key
from fairgame.logs.sources import Column, Source

# Each kind of column, as the read report describes it.
DESCRIPTIONS = {
    "game": "which game a row belongs to",
    "date": "the date",
    "title": "the title",
    "players": "the number of players",
    "seat": "the seat",
    "name": "the player's name",
    "opponent": "the opponent",
    "opponent_score": "the opponent's score",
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
# Other names that --column accepts for a kind.
ALIASES = {"player": "name", "place": "rank", "finish": "rank", "win": "won", "points": "score", "id": "game"}
ROW_ORDER = "rows"  # as in --column seat=rows
SAMPLE_SIZE = 2000  # how many cells or games are inspected to infer what a column holds


@dataclass
class LogLayout:
    """The meaning of each column that is used. The readers refine it in place."""

    source: Source
    meanings: dict[Column, ColumnMeaning]
    rows_in_seat_order: bool = False  # each game's rows are in the order of play
    chosen: dict[Column, str] = field(default_factory=dict)  # the kinds that the user gave
    misfits: dict[Column, ColumnMeaning] = field(default_factory=dict)  # what a header suggests, and its cells belie
    strays: set[int] = field(default_factory=set)  # the rows of a long log that cannot be given to a game
    # The rest is about a wide log's players, each known by the number that their columns have as `seat`.
    in_order: bool = True  # whether those numbers can be the order of play
    starter: int | None = None  # the one who always goes first, if the others are not in order
    sides: dict[int, str] = field(default_factory=dict)
    people: dict[int, str] = field(default_factory=dict)  # the names that head their columns
    result_order: tuple[int, ...] = ()  # whose points come first and second in a result such as 1-0

    def all(self, kind: str) -> list[Column]:
        """Return the columns of a kind, other than per-seat ones."""
        return [column for column, meaning in self.meanings.items() if meaning.kind == kind and meaning.seat is None]

    def one(self, kind: str) -> Column | None:
        """Return the first column of a kind, other than per-seat ones, or None."""
        return next(iter(self.all(kind)), None)

    def seated(self, kind: str) -> dict[int, Column]:
        """Return the per-seat columns of a kind, by seat."""
        return {
            meaning.seat: column
            for column, meaning in self.meanings.items()
            if meaning.kind == kind and meaning.seat is not None
        }

    def seats(self) -> set[int]:
        """Return the numbers of the players who have columns of their own."""
        return {meaning.seat for meaning in self.meanings.values() if meaning.seat is not None}

    def result_columns(self) -> list[Column]:
        """Return the columns, other than per-seat ones, that may name a winner or hold a result."""
        return [*self.all("winner"), *self.all("result"), *self.all("won")]

    def unread(self) -> list[Column]:
        return [column for column in self.source.columns if column not in self.meanings]

    def is_chosen(self, column: Column) -> bool:
        return column in self.meanings and self.meanings[column].chosen

    def add_derived(self, column: Column, texts: list[str], kind: str) -> Column:
        """Read `texts`, which were worked out from a column, as one more column of that name. Returns it."""
        derived = replace(column, values=texts)
        self.meanings[derived] = ColumnMeaning(kind, chosen=self.is_chosen(column))
        return derived

    def rewrite(self, column: Column, texts: list[str], kind: str) -> None:
        """Read `texts` in place of a column's own cells."""
        derived = self.add_derived(column, texts, kind)
        for mapping in (self.meanings, self.chosen, self.misfits):
            mapping.pop(column, None)
        self.source = replace(self.source, columns=[derived if one is column else one for one in self.source.columns])

    def game_hint(self) -> str:
        """Return advice on telling games apart, which does not ask for an option that was given."""
        if given := [column.label for column, kind in self.chosen.items() if kind == "game"]:
            return f'Check that each game has a value of its own in "{given[0]}".'
        return "If a column tells the games apart, name it with --column game=NAME."

    def read_as(self, column: Column, kind: str | None) -> None:
        """Change what a column holds, or with no kind, leave it unused."""
        if kind:
            self.meanings[column] = replace(self.meanings[column], kind=kind)
        else:
            del self.meanings[column]

    def keep_one(self, kind: str) -> None:
        """Keep only the first column of a kind; of scores, prefer a final or total one.

        Raises InputError if the candidates differ and the choice would change the results.
        """
        columns = self.all(kind)
        finals = [
            candidate
            for candidate in columns
            if kind == "score" and re.search("final|total|gesamt", normalize_header(candidate.header))
        ]
        best = finals or columns
        affects_results = kind in ("seat", "rank", "won", "score", "turns")
        if affects_results and len({tuple(candidate.texts) for candidate in best}) > 1:
            raise InputError(
                f'{self.source.name}: both "{best[0].label}" and "{best[1].label}" could be {DESCRIPTIONS[kind]}. '
                f"Say which with {self.option(kind, best[0])} or {self.option(kind, best[1])}."
            )
        for column in columns:
            if column is not best[0]:
                self.read_as(column, None)

    def option(self, kind: str, *columns: Column) -> str:
        """Return the --column option, quoted for a shell, that reads these columns as `kind`."""
        labels = [other.label.casefold() for other in self.source.columns]
        names = [
            spreadsheets.column_letter(column.place) if labels.count(column.label.casefold()) > 1 else column.label
            for column in columns
        ]
        text = f"{kind}={','.join(names)}"
        if re.fullmatch(r"[\w=,.-]+", text):
            return f"--column {text}"
        escaped = text.replace("'", r"'\''")
        return f"--column '{escaped}'"

    def require_result(self) -> None:
        """Raise InputError unless some column can tell who won."""
        if any(meaning.kind in RESULTS for meaning in self.meanings.values()):
            return
        for column, kind in self.chosen.items():
            if kind in RESULTS:
                first = (
                    f" If it is the first player's, use {self.option('first_won', column)}." if kind == "won" else ""
                )
                raise InputError(
                    f'{self.source.name}: "{column.label}" was given as {DESCRIPTIONS[kind]}, but it does not tell '
                    f"the players of a game apart. Give a row for each player, or a column for each seat.{first}"
                )
        labels = ", ".join(f'"{column.label}"' for column in self.source.columns[:20] if column.header)
        numeric = [column for column in self.unread() if mostly(column, is_amount)]
        scores = self.option("score", *numeric).removeprefix("--column ") if 1 < len(numeric) <= 8 else "score=A,B,C"
        raise InputError(
            f"{self.source.name}: no column says who won. It has {labels or 'no header'}. Name one with "
            f"--column winner=NAME, won=NAME, rank=NAME or score=NAME; or one for each seat, as in {scores}."
        )

    def describe(self, report: ReadReport) -> None:
        """List the used and the unused columns in the report, and warn if several versions of the game are pooled."""
        for column in self.source.columns:
            if (meaning := self.meanings.get(column)) and meaning.kind in (*DESCRIPTIONS, "role", "opponent_role"):
                owner = "player" if meaning.kind == "role" else "opponent"
                description = DESCRIPTIONS.get(meaning.kind, f"the {owner}'s {meaning.name}")
                report.columns.append(
                    (column.label, description if meaning.seat is None else f"{description}, for player {meaning.seat}")
                )
            elif column.header or column.filled:
                report.unused.append(column.label)
        for column in self.all("version"):
            if len(versions := set(map(normalize, column.filled))) > 1:
                hint = f"To see one, use {self.option('title', column)} with --title."
                report.assumptions.append(f'The {len(versions)} values of "{column.label}" are pooled. {hint}')


def infer_layout(source: Source, options: ReadOptions) -> LogLayout:
    """Return a first layout: the user's choices, and for other columns the header's meaning if the cells fit it."""
    from_headers = zip(source.columns, headers.meanings([column.header for column in source.columns]), strict=True)
    suggested = {column: meaning for column, meaning in from_headers if meaning}
    guessed = {column: meaning for column, meaning in suggested.items() if _cells_fit(column, meaning)}
    misfits = {column: meaning for column, meaning in suggested.items() if column not in guessed and column.filled}
    layout = LogLayout(source, {}, misfits=misfits)
    for kind, header in options.columns:
        if kind == "seat" and header.casefold() == ROW_ORDER:
            layout.rows_in_seat_order = True
        else:
            layout.meanings |= _parse_column_option(source, kind, header)
    layout.chosen = {column: meaning.kind for column, meaning in layout.meanings.items()}
    taken = {(meaning.kind, meaning.name) for meaning in layout.meanings.values()}
    if layout.rows_in_seat_order:
        taken.add(("seat", ""))
    if chosen_results := {kind for kind, _ in taken} & {"winner", "won", "rank"}:
        taken |= {(kind, "") for kind in ("winner", "won", "result") if kind not in chosen_results}
    remaining = {column: meaning for column, meaning in guessed.items() if (meaning.kind, meaning.name) not in taken}
    layout.meanings = remaining | layout.meanings
    return layout


def mostly(column: Column, test: Callable[[str], object], share: float = 0.6) -> bool:
    """Return whether at least `share` of a sample of the column's non-empty cells pass a test."""
    sample = column.filled[:SAMPLE_SIZE]
    return bool(sample) and sum(bool(test(text)) for text in sample) >= share * len(sample)


def is_ordinal(cell: str) -> bool:
    return parse_ordinal(cell) is not None


def is_amount(cell: str) -> bool:
    return spreadsheets.is_number(evaluate_sum(cell))


def is_flag(cell: str) -> bool:
    return parse_flag(cell) is not None or normalize(cell) in cell_parsing.DRAWN | cell_parsing.DROPPED_OUT


def holds_titles(column: Column) -> bool:
    """Return whether a column called Game holds titles, and not ids such as 12 or G12."""
    distinct = set(map(normalize, column.filled))
    words = {tuple(re.findall(r"[^\W\d_]{3,}", text)) for text in distinct if not re.fullmatch(r"[\da-f-]{6,}", text)}
    return len(words - {()}) > 1 or sum(not re.search(r"\d", text) for text in distinct) > len(distinct) / 2


def _cells_fit(column: Column, meaning: ColumnMeaning) -> bool:
    """Return whether a column's cells are plausible for the meaning that its header suggests."""
    if meaning.kind in ("seat", "position") and meaning.seat is None:
        return mostly(column, is_ordinal) and any(map(parse_ordinal, column.filled))
    if meaning.kind == "rank":
        return mostly(
            column,
            lambda cell: is_ordinal(cell) or is_amount(cell) or normalize(cell) in cell_parsing.DROPPED_OUT,
        )
    if meaning.kind in ("score", "opponent_score", *LENGTHS):
        return mostly(column, is_amount, 0.3) or (meaning.kind == "score" and mostly(column, parse_duel))
    if meaning.kind == "players":
        return mostly(column, lambda cell: is_ordinal(cell.casefold().rstrip("players")) or len(split_list(cell)) > 1)
    if meaning.kind == "first_won":
        return mostly(column, is_flag, 0.9)
    if meaning.kind == "finished":
        return mostly(column, lambda cell: parse_flag(cell) is not None, 1)
    return bool(column.filled) or meaning.seat is not None


def _parse_column_option(source: Source, given: str, header: str) -> dict[Column, ColumnMeaning]:
    """Return the meanings that the option `--column given=header` assigns."""
    kind, _, seat = given.partition(".seat")
    kind, name = ALIASES.get(kind, kind), ""
    if re.fullmatch(headers.ROLES, kind):
        kind, name = "role", kind
    if kind not in (*DESCRIPTIONS, "role", "ignore") or (seat and not (seat.isdecimal() and kind in PER_SEAT_KINDS)):
        kinds = [*DESCRIPTIONS, "role", "faction", "ignore"]
        raise InputError(f'--column cannot read a column as "{given}".{suggest(given, kinds)}')
    columns = _find_columns(source, header)
    if len(columns) > 1 and kind not in (*PER_SEAT_KINDS, "seat", "game", "ignore"):
        raise InputError(f'--column {given}= takes one column, and "{header}" is {len(columns)}.')
    by_seat = len(columns) > 1 and kind in (*PER_SEAT_KINDS, "seat")
    name = label_key(columns[0].label) if name == "role" and not by_seat and not seat else name
    if seat:
        return dict.fromkeys(columns, ColumnMeaning(kind, int(seat), name, chosen=True))
    return {
        column: ColumnMeaning(kind, position if by_seat else None, name, chosen=True)
        for position, column in enumerate(columns, 1)
    }


def _find_columns(source: Source, header: str) -> list[Column]:
    """Return the columns that `header` names: a header, a spreadsheet's letter, or several of these with commas."""
    matchers: Sequence[Callable[[Column], bool]] = (
        lambda column: column.header == header.strip(),
        lambda column: normalize_header(column.header) == normalize_header(header) != "" and "," not in header,
        lambda column: spreadsheets.column_letter(column.place) == header.strip().upper(),
    )
    for matches in matchers:
        if len(found := [column for column in source.columns if matches(column)]) > 1:
            letters = " or ".join(spreadsheets.column_letter(column.place) for column in found)
            raise InputError(f'{source.name} has {len(found)} columns called "{header}". Give its letter: {letters}.')
        if found:
            return found
    if "," in header:
        return [column for part in header.split(",") for column in _find_columns(source, part)]
    known = [column.label for column in source.columns]
    raise InputError(f'{source.name} has no column "{header}".{suggest(header, known)}')
