"""`list`: which games there are, and what one of them has."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Unpack

from fairgame.authoring import values
from fairgame.authoring.game import Game
from fairgame.authoring.loading import bundled_names, load
from fairgame.authoring.rules import rule_values
from fairgame.authoring.sheets import Sheet, columns_of
from fairgame.documents.document import Document
from fairgame.players.match import Match
from fairgame.questions.list import COMMAND
from fairgame.questions.list.wording import game_document, shelf_document
from fairgame.questions.options import AnyGame, SharedOptions, with_shared_options
from fairgame.questions.result import Result, described
from fairgame.questions.subject import read_subject


@dataclass(frozen=True, repr=False, eq=False)
class GameList(Result):
    """The games that come with fairgame, by name."""

    games: Mapping[str, Game]

    def data(self) -> dict[str, Any]:
        games = [{"name": name, "title": game.name, "doc": game.doc} for name, game in self.games.items()]
        return {"game": None, "rules": None, "play": None, "games": games}

    def document(self) -> Document:
        return shelf_document(self.games)


@dataclass(frozen=True, repr=False, eq=False)
class GameContents(Result):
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
                name: {"doc": one.doc, "changes": {key: values.to_json(value) for key, value in one.changes.items()}}
                for name, one in game.variants.items()
            },
            "strategies": {
                name: {"doc": one.doc, "parameters": {key: values.to_json(p.default) for key, p in one.tunable.items()}}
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


@with_shared_options(COMMAND)
def list(game: AnyGame | None = None, **options: Unpack[SharedOptions]) -> GameList | GameContents:
    """Return the bundled games, or what one game has under these rules."""
    if game is None:
        return GameList({name: load(name) for name in bundled_names()})
    return GameContents(read_subject(game, options).match)
