"""Finds the cards to price: the rows of a sheet that a decision offers, with their costs and their kinds."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from fairgame.arrays import Float64s
from fairgame.authoring import values
from fairgame.authoring.label_keys import LabelIndex, snake_case
from fairgame.authoring.sheet_reader import number_column
from fairgame.authoring.sheets import Sheet, columns_of, contents_of, cost_columns, row_index, sheets_of
from fairgame.concurrency import cached_property
from fairgame.errors import InputError, suggest
from fairgame.evaluation.evaluator import Evaluator
from fairgame.evaluation.marked_games import marked_games
from fairgame.evaluation.moves import Move
from fairgame.players.kinds import RANDOM
from fairgame.players.match import Match

MIN_CARDS, MAX_CARDS = 3, 800
KIND_COLUMNS = ("kind", "type", "card_type", "tier", "level", "class", "category", "age", "era", "faction")
COPIES_COLUMNS = ("copies", "count", "quantity", "qty")
SURVEY_GAMES = 200
NO_CARDS = (
    "{game} has no cards to price. Put them in a spreadsheet, with cards = fg.sheet(...) among the rules, and let a"
    ' seat choose them: game.decision("buy", labels=lambda rules: (*rules.cards.names, "Pass")).'
    " `fairgame new FILE --template market` writes an example."
)


@dataclass(frozen=True, eq=False)
class CardSet:
    """Some `rows` of a sheet, and the move that takes each. A card is a place in these, and in `kinds`."""

    rule: str
    sheet: Sheet
    rows: tuple[int, ...]
    moves: tuple[Move, ...]
    cost_columns: tuple[str, ...]
    kind_column: str  # or "" if all the cards are of one kind
    kinds: tuple[str, ...]

    def __len__(self) -> int:
        return len(self.rows)

    @cached_property
    def names(self) -> list[str]:
        return [self.sheet.names[row] for row in self.rows]

    @cached_property
    def keys(self) -> list[str]:
        return [row_index(self.sheet).keys[row] for row in self.rows]

    @cached_property
    def costs(self) -> Float64s:
        """By card and cost column."""
        return self.numbers(self.cost_columns)

    @cached_property
    def copies(self) -> Float64s:
        """How many there are of each card, if a column says so."""
        columns = columns_of(self.sheet)
        named = [name for name in COPIES_COLUMNS if name in columns and type(columns[name][0]) is int]
        return np.maximum(self.numbers(named[:1])[:, 0], 1) if named else np.ones(len(self))

    @cached_property
    def twins(self) -> list[list[int]]:
        """For each card, those with just the same cells. None has any if the sheet says nothing of what cards do."""
        columns = columns_of(self.sheet)
        cells = [
            (kind, *(cells[row] for cells in columns.values())) for row, kind in zip(self.rows, self.kinds, strict=True)
        ]
        if not columns.keys() - {*self.cost_columns, *COPIES_COLUMNS, self.kind_column}:
            return [[card] for card in range(len(self))]
        return [[other for other in range(len(self)) if cells[other] == own] for own in cells]

    def numbers(self, columns: Sequence[str]) -> Float64s:
        """Return some columns, by card."""
        every = columns_of(self.sheet)
        return np.array([[every[name][row] for name in columns] for row in self.rows], float)

    def cost(self, card: int) -> float:
        return float(self.costs[card].sum())

    def find(self, name: str) -> int:
        """Return the card that a user named, or raise `InputError`."""
        if (card := LabelIndex(self.names).find(name)) is None:
            raise InputError(f'There is no card "{name}" to price.{suggest(snake_case(name), self.keys)}')
        return card

    def split(self, card: int, total: int) -> list[int]:
        """Return whole costs with this total, as nearly in a card's own proportions as can be (largest remainders)."""
        weights = np.maximum(self.costs[card], 0)
        exact = total * weights / weights.sum() if weights.any() else total * np.eye(len(weights))[0]
        whole = np.floor(exact + 1e-9).astype(int)
        whole[np.argsort(whole - exact, kind="stable")[: total - whole.sum()]] += 1
        return list(whole.tolist())

    def changes(self, card: int, total: int) -> list[tuple[str, object]]:
        """Return the rule changes that give a card a new total cost."""
        cells = zip(self.cost_columns, self.costs[card], self.split(card, total), strict=True)
        return [(f"{self.rule}[{self.keys[card]}].{column}", new) for column, old, new in cells if new != old]


def offers_of(match: Match) -> dict[tuple[str, int], dict[int, int]]:
    """Return, for each sheet and each decision that has most of its rows among its options, each row's option."""
    found = {}
    for rule, sheet in sheets_of(match.rules).items():
        for decision, names in enumerate(match.layout.option_names):
            if names[-1] == str(len(names) - 1):  # its options are only numbered
                options = {row: row for row in range(len(sheet))} if 0 <= len(names) - len(sheet) <= 1 else {}
            else:
                rows = map(row_index(sheet).find, names)
                options = {row: option for option, row in enumerate(rows) if row is not None}
            if len(options) >= max(MIN_CARDS, min(len(sheet), len(names)) / 2):
                found[rule, decision] = options
    return found


def find_cards(
    evaluator: Evaluator, match: Match, sheet: str = "", decision: str = "", cost: Sequence[str] = (), by: str = ""
) -> CardSet:
    """Return the cards of a match. Each of the other arguments is found if it is not given."""
    offers, sheets = offers_of(match), sheets_of(match.rules)
    decisions = [snake_case(one.name) for one in match.game.decisions]
    if sheet and sheet not in sheets:
        raise InputError(f'{match.game.name} has no sheet "{sheet}".{suggest(sheet, sheets)}')
    if decision and snake_case(decision) not in decisions:
        raise InputError(f'{match.game.name} has no decision "{decision}".{suggest(decision, decisions)}')
    offers = {
        (rule, index): options
        for (rule, index), options in offers.items()
        if sheet in ("", rule) and snake_case(decision) in ("", decisions[index])
    }
    if not offers:
        raise InputError(NO_CARDS.format(game=match.game.name))
    rule, index = _widest(evaluator, match, offers)
    rows, contents = tuple(sorted(offers[rule, index])), contents_of(sheets[rule])
    if len(rows) > MAX_CARDS:
        raise InputError(f"{contents.file} has {len(rows):,} cards, and price takes {MAX_CARDS} at most.")
    costs = tuple(dict.fromkeys(number_column(contents, one, "--cost") for one in cost)) or cost_columns(sheets[rule])
    kind_column, kinds = _kinds(sheets[rule], by)
    moves = tuple(Move(index, offers[rule, index][row]) for row in rows)
    return CardSet(rule, sheets[rule], rows, moves, costs, kind_column, tuple(kinds[row] for row in rows))


def _widest(evaluator: Evaluator, match: Match, offers: dict[tuple[str, int], dict[int, int]]) -> tuple[str, int]:
    """Return the sheet and the decision that offer a seat most cards. One that plays them offers only those it got."""
    if len(offers) == 1:
        return next(iter(offers))
    moves = [Move(index, option) for (_, index), options in offers.items() for option in options.values()]
    run = evaluator.run(match.replace(play=RANDOM), SURVEY_GAMES)._replace(seed=0)
    offered = sum(chunk.offered.sum(axis=(0, 1)) for chunk in marked_games(run, moves))
    totals = np.add.reduceat(offered, np.cumsum([0, *map(len, offers.values())])[:-1])
    return list(offers)[int(totals.argmax())]


def _kinds(sheet: Sheet, by: str) -> tuple[str, list[str]]:
    """Return the column of kinds, and each row's kind."""
    contents, columns = contents_of(sheet), columns_of(sheet)
    headings = LabelIndex(contents.headings)
    if by and headings.find(by) is None:
        raise InputError(f'{contents.file} has no column "{by}" (--by).{suggest(snake_case(by), headings.keys)}')
    place = next((place for name in ([by] if by else KIND_COLUMNS) if (place := headings.find(name)) is not None), None)
    if place is None or not contents.source:
        return "", [""] * len(sheet)
    key = headings.keys[place]
    if key in columns:
        return key, [values.to_text(cell) for cell in columns[key]]
    return key, [cells[place].casefold() for cells in contents.source.texts]
