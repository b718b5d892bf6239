"""The list of built-in kinds of player, and the look-up of a kind by name."""

from fairgame.authoring.game import Game
from fairgame.errors import InputError, suggest
from fairgame.players.kinds.base import Kind
from fairgame.players.kinds.best import Best
from fairgame.players.kinds.learned import Learned
from fairgame.players.kinds.random import Random
from fairgame.players.kinds.search import Search
from fairgame.players.kinds.strategy import RuleFileStrategy

BUILT_IN: list[Kind] = [
    Random(),
    Search(),
    Best(),
    Learned(),
]


def find_kind(game: Game, name: str) -> Kind:
    """Return the kind of player with that name. A rule file's own strategy wins over a built-in kind."""
    kinds = [*map(RuleFileStrategy, game.strategies), *BUILT_IN]
    for kind in kinds:
        if kind.name == name:
            return kind
    names = list(dict.fromkeys(kind.name for kind in kinds))
    raise InputError(f'{game.name} has no strategy "{name}".{suggest(name, names)}')
