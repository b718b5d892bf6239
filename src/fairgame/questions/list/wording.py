"""The documents that list the bundled games, and the parts of one game."""

from collections.abc import Mapping, Sequence
from enum import IntEnum

from fairgame.authoring import values
from fairgame.authoring.game import Game
from fairgame.authoring.parts import Strategy
from fairgame.authoring.rules import Rule, rule_values
from fairgame.authoring.sheets import Sheet, columns_of, row_index
from fairgame.documents.document import Block, Cell, Document, Paragraph, Section, Table
from fairgame.players.match import Match

MAX_NAMES = 12  # shown in one cell
RANDOM_ROW = ("random", "Any legal option, evenly.")


def bundled_games_document(games: Mapping[str, Game]) -> Document:
    rows = [(name, _player_range(game), game.doc or game.name) for name, game in games.items()]
    more = Paragraph("To see the rules, variants, strategies and events of one:", command="fairgame list GAME")
    return Document("Bundled games", [_section("", ("Game", "Players", "About"), rows), Section("", [more])])


def game_document(match: Match) -> Document:
    """Return a table each of a game's rules, sheets, variants, strategies, decisions, roles and events."""
    game = match.game
    current = rule_values(match.rules)
    sheets = {name: value for name, value in current.items() if isinstance(value, Sheet)}
    rules = [
        (
            name,
            values.to_text(current[name]),
            "a file, or one cell" if name in sheets else _allowed_values(rule),
            Cell(rule.doc, f"assumed: {rule.assumed}" if rule.assumed else ""),
        )
        for name, rule in game.rules.__rules__.items()
    ]
    variants = [(name, _settings(variant.changes, " "), variant.doc) for name, variant in game.variants.items()]
    plays = [*((_signature(strategy), strategy.doc) for strategy in game.strategies.values()), RANDOM_ROW]
    strategies = [(Cell(call, "default" if place == 0 else ""), doc) for place, (call, doc) in enumerate(plays)]
    decisions = [
        (decision.name, _abbreviated(match.layout.option_names[decision.index])) for decision in game.decisions
    ]
    events = [(event.name, _abbreviated(match.catalogue.labels[event.index].keys), event.doc) for event in game.events]
    roles = [(role.name, _abbreviated(match.catalogue.role_labels[role.index].keys), role.doc) for role in game.roles]
    tables = [
        (
            f"{name}[ROW].COLUMN",
            _abbreviated(row_index(sheet).keys),
            _abbreviated(list(columns_of(sheet))),
        )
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


def _player_range(game: Game) -> str:
    rule = game.rules.__rules__.get("players")
    return (rule.bounds.removeprefix("from ") or str(rule.default)) if rule else "1"


def _allowed_values(rule: Rule) -> str:
    if issubclass(rule.kind, IntEnum):
        return _abbreviated([values.to_text(member) for member in rule.kind])
    if rule.kind is bool:
        return "true, false"
    return f"each {rule.bounds}" if rule.is_tuple and rule.bounds else rule.bounds


def _settings(changes: Mapping[str, object], between: str) -> str:
    return between.join(f"{name}={values.to_text(value)}" for name, value in changes.items())


def _signature(strategy: Strategy) -> str:
    """Return a strategy as it is written for --play, with the defaults of its parameters."""
    defaults = _settings({name: parameter.default for name, parameter in strategy.tunable.items()}, ", ")
    return f"{strategy.name}({defaults})" if defaults else strategy.name


def _abbreviated(names: Sequence[str]) -> str:
    """Join names with commas, leaving out the middle of a long list."""
    if len(names) <= MAX_NAMES:
        return ", ".join(names)
    return f"{', '.join(names[: MAX_NAMES - 1])}, ..., {names[-1]} ({len(names):,} in all)"
