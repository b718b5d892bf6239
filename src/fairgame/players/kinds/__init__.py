"""The kinds of player. Each declares what it needs, so that callers ask the kind and never test a player's name.

To add one, subclass `base.Kind` in a module of its own, and list it in `registry.BUILT_IN`.
"""

from fairgame.players.kinds.base import Kind
from fairgame.players.kinds.best import BEST
from fairgame.players.kinds.learned import LEARNED
from fairgame.players.kinds.random import RANDOM
from fairgame.players.kinds.search import DEFAULT_PLAYOUTS, SEARCH, search_with

__all__ = ["BEST", "DEFAULT_PLAYOUTS", "LEARNED", "RANDOM", "SEARCH", "Kind", "search_with"]
