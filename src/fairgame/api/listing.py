"""`list`: which games there are, and what one of them has."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from fairgame.api import options
from fairgame.api.options import AnyGame, Names, RuleChanges
from fairgame.api.results import Result, described
from fairgame.authoring import values
from fairgame.authoring.game import Game
from fairgame.authoring.loading import bundled_names, load
from fairgame.authoring.rules import rule_values
from fairgame.authoring.sheets import Sheet, columns_of
from fairgame.players.match import Match
from fairgame.players.player import Play
from fairgame.reporting.contents import game_document, shelf_document
from fairgame.reporting.document import Document


@dataclass(frozen=True, repr=False, eq=False)
class Shelf(Result):
    """The games that come with fairgame, by name."""

    games: Mapping[str, Game]

    def data(self) -> dict[str, Any]:
        games = [{"name": name, "title": game.name, "doc": game.doc} for name, game in self.games.items()]
        return {"game": None, "rules": None, "play": None, "games": games}

    def document(self) -> Document:
        return shelf_document(self.games)


@dataclass(frozen=True, repr=False, eq=False)
class Contents(Result):
    """A game's rules, variants, strategies, decisions, roles and events."""

    _match: Match

    def data(self) -> dict[str, Any]:
        match, game = self._match, self._match.game
        return {
            **described(match),
            "doc": game.doc,
            "rule_details": {
                name: {"doc": rule.doc, "min": rule.min, "max": rule.max, "assumed": rule.assumed}
                for name, rule in game.rules.__rules__.items()
            },
            "variants": {
                name: {"doc": one.doc, "changes": {key: values.plain(value) for key, value in one.changes.items()}}
                for name, one in game.variants.items()
            },
            "strategies": {
                name: {"doc": one.doc, "parameters": {key: values.plain(p.default) for key, p in one.tunable.items()}}
                for name, one in game.strategies.items()
            },
            "decisions": {one.name: match.layout.option_names[one.index] for one in game.decisions},
            "roles": {
                one.name: {"doc": one.doc, "labels": match.catalogue.role_labels[one.index].names} for one in game.roles
            },
            "sheets": {
                name: {"rows": sheet.names, "columns": tuple(columns_of(sheet))}
                for name, sheet in rule_values(match.rules).items()
                if isinstance(sheet, Sheet)
            },
            "events": {
                one.name: {"doc": one.doc, "labels": match.catalogue.labels[one.index].names} for one in game.events
            },
        }

    def document(self) -> Document:
        return game_document(self._match)


def list(
    game: AnyGame | None = None, *, variant: Names = None, rules: RuleChanges = None, play: Play = None
) -> Shelf | Contents:
    """Return the bundled games, or what one game has under these rules."""
    if game is None:
        return Shelf({name: load(name) for name in bundled_names()})
    return Contents(options.read_match(game, variant, rules, play))
