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
from fairgame.questions.list.wording import bundled_games_document, game_document
from fairgame.questions.options import AnyGame, SharedOptions, with_shared_options
from fairgame.questions.result import Result, match_record
from fairgame.questions.subject import read_subject


@dataclass(frozen=True, repr=False, eq=False)
class GameListResult(Result):
    """The games that come with fairgame, by name."""

    games: Mapping[str, Game]

    def data(self) -> dict[str, Any]:
        games = [{"name": name, "title": game.name, "doc": game.doc} for name, game in self.games.items()]
        return {"game": None, "rules": None, "play": None, "games": games}

    def document(self) -> Document:
        return bundled_games_document(self.games)


@dataclass(frozen=True, repr=False, eq=False)
class GameContentsResult(Result):
    """A game's rules, variants, strategies, decisions, roles and events."""

    _match: Match

    def data(self) -> dict[str, Any]:
        match, game = self._match, self._match.game
        return {
            **match_record(match),
            "doc": game.doc,
            "rule_details": {
                name: {"doc": rule.doc, "min": rule.min, "max": rule.max, "assumed": rule.assumed}
                for name, rule in game.rules.__rules__.items()
            },
            "variants": {
                name: {
                    "doc": variant.doc,
                    "changes": {key: values.to_json(value) for key, value in variant.changes.items()},
                }
                for name, variant in game.variants.items()
            },
            "strategies": {
                name: {
                    "doc": strategy.doc,
                    "parameters": {key: values.to_json(p.default) for key, p in strategy.tunable.items()},
                }
                for name, strategy in game.strategies.items()
            },
            "decisions": {decision.name: match.layout.option_names[decision.index] for decision in game.decisions},
            "roles": {
                role.name: {"doc": role.doc, "labels": match.catalogue.role_labels[role.index].names}
                for role in game.roles
            },
            "sheets": {
                name: {"rows": sheet.names, "columns": tuple(columns_of(sheet))}
                for name, sheet in rule_values(match.rules).items()
                if isinstance(sheet, Sheet)
            },
            "events": {
                event.name: {"doc": event.doc, "labels": match.catalogue.labels[event.index].names}
                for event in game.events
            },
        }

    def document(self) -> Document:
        return game_document(self._match)


@with_shared_options(COMMAND)
def list(game: AnyGame | None = None, **options: Unpack[SharedOptions]) -> GameListResult | GameContentsResult:
    """Return the bundled games, or what one game has under these rules."""
    if game is None:
        return GameListResult({name: load(name) for name in bundled_names()})
    return GameContentsResult(read_subject(game, options).match)
