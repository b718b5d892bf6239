"""The documents that list the bundled games, and the parts of one game."""

from collections.abc import Mapping, Sequence
from enum import IntEnum

from fairgame.authoring import values
from fairgame.authoring.game import Game
from fairgame.authoring.parts import Strategy, snake_case
from fairgame.authoring.rules import Rule, rule_values
from fairgame.authoring.sheets import Sheet, columns_of
from fairgame.documents.document import Block, Cell, Document, Paragraph, Section, Table
from fairgame.players.match import Match

MOST_NAMES = 12
RANDOM = ("random", "Any legal option, evenly.")


def shelf_document(games: Mapping[str, Game]) -> Document:
    rows = [(name, _seats(game), game.doc or game.name) for name, game in games.items()]
    more = Paragraph("To see the rules, variants, strategies and events of one:", command="fairgame list GAME")
    return Document("Bundled games", [_section("", ("Game", "Players", "About"), rows), Section("", [more])])


def game_document(match: Match) -> Document:
    game, held = match.game, rule_values(match.rules)
    sheets = {name: value for name, value in held.items() if isinstance(value, Sheet)}
    rules = [
        (
            name,
            values.to_text(held[name]),
            "a file, or one cell" if name in sheets else _allowed(rule),
            Cell(rule.doc, f"assumed: {rule.assumed}" * bool(rule.assumed)),
        )
        for name, rule in game.rules.__rules__.items()
    ]
    variants = [(name, _settings(one.changes, " "), one.doc) for name, one in game.variants.items()]
    plays = [*((_call(one), one.doc) for one in game.strategies.values()), RANDOM]
    strategies = [(Cell(call, "default" * (place == 0)), doc) for place, (call, doc) in enumerate(plays)]
    decisions = [(one.name, _some(match.layout.option_names[one.index])) for one in game.decisions]
    events = [(one.name, _some(match.catalogue.labels[one.index].keys), one.doc) for one in game.events]
    roles = [(one.name, _some(match.catalogue.role_labels[one.index].keys), one.doc) for one in game.roles]
    tables = [
        (f"{name}[ROW].COLUMN", _some([snake_case(row) for row in sheet.names]), _some(list(columns_of(sheet))))
        for name, sheet in sheets.items()
    ]
    sections = [
        _section("Rules, for --set", ("Rule", "Value", "Allowed", "Meaning"), rules),
        _section("Sheets, for --set", ("Cell", "Rows", "Columns"), tables),
        _section("Variants, for --variant", ("Variant", "Sets", "Meaning"), variants),
        _section("Strategies, for --play", ("Strategy", "Meaning"), strategies if decisions else []),
        _section("Decisions", ("Decision", "Options"), decisions),
        _section("Roles", ("Role", "Labels", "Meaning"), roles),
        _section("Events", ("Event", "Labels", "Meaning"), events),
    ]
    return Document(game.name, sections, game.doc)


def _section(title: str, columns: Sequence[str], rows: Sequence[Sequence[Cell | str]]) -> Section:
    blocks: list[Block] = [Table(columns, rows, align="l" * len(columns))] if rows else []
    return Section(title, blocks)


def _seats(game: Game) -> str:
    rule = game.rules.__rules__.get("players")
    return (rule.bounds.removeprefix("from ") or str(rule.default)) if rule else "1"


def _allowed(rule: Rule) -> str:
    if issubclass(rule.kind, IntEnum):
        return _some([values.to_text(member) for member in rule.kind])
    if rule.kind is bool:
        return "true, false"
    return f"each {rule.bounds}" if rule.is_tuple and rule.bounds else rule.bounds


def _settings(changes: Mapping[str, object], between: str) -> str:
    return between.join(f"{name}={values.to_text(value)}" for name, value in changes.items())


def _call(strategy: Strategy) -> str:
    defaults = _settings({name: one.default for name, one in strategy.tunable.items()}, ", ")
    return f"{strategy.name}({defaults})" if defaults else strategy.name


def _some(names: Sequence[str]) -> str:
    if len(names) <= MOST_NAMES:
        return ", ".join(names)
    return f"{', '.join(names[: MOST_NAMES - 1])}, ..., {names[-1]} ({len(names):,} in all)"
