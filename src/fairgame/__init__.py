"""Is this game fair? Write the rules once, then simulate them, solve them and read the report."""

import importlib
import sys
from typing import TYPE_CHECKING

# Each name is imported when it is first used, so that a command starts, and hears Ctrl-C, before NumPy has loaded.
_HOMES = {
    "api.cards": "cards roles",
    "api.checking": "check",
    "api.comparing": "compare",
    "api.listing": "list",
    "api.luck": "drama skill",
    "api.playing": "play",
    "api.playtesting": "playtests",
    "api.replaying": "replay",
    "api.reports": "report",
    "api.simulating": "simulate",
    "api.solving": "solve",
    "api.starting": "new",
    "api.strategy": "choices restrict tournament",
    "api.tuning": "sweep tune",
    "errors": "BeyondSolver FairgameError InputError RuleError RuleFileError SlowGameWarning",
    "authoring.game": "Game",
    "authoring.loading": "load",
    "authoring.rules": "Rules rule",
    "authoring.sheets": "Sheet sheet",
    "authoring.state": "Floats Ints State array hidden per_seat",
    "authoring.table": "Ask Table",
}
_NAMES = {name: home for home, names in _HOMES.items() for name in names.split()}

if TYPE_CHECKING:
    from fairgame.api.cards import cards, roles
    from fairgame.api.checking import check
    from fairgame.api.comparing import compare
    from fairgame.api.listing import list as list
    from fairgame.api.luck import drama, skill
    from fairgame.api.playing import play
    from fairgame.api.playtesting import playtests
    from fairgame.api.replaying import replay
    from fairgame.api.reports import report
    from fairgame.api.simulating import simulate
    from fairgame.api.solving import solve
    from fairgame.api.starting import new
    from fairgame.api.strategy import choices, restrict, tournament
    from fairgame.api.tuning import sweep, tune
    from fairgame.authoring.game import Game
    from fairgame.authoring.loading import load
    from fairgame.authoring.rules import Rules, rule
    from fairgame.authoring.sheets import Sheet, sheet
    from fairgame.authoring.state import Floats, Ints, State, array, hidden, per_seat
    from fairgame.authoring.table import Ask, Table
    from fairgame.errors import (
        BeyondSolver,
        FairgameError,
        InputError,
        RuleError,
        RuleFileError,
        SlowGameWarning,
    )
else:

    def __getattr__(name):
        if name not in _NAMES:
            raise AttributeError(f"module 'fairgame' has no attribute '{name}'", name=name, obj=sys.modules[__name__])
        return getattr(importlib.import_module(f"fairgame.{_NAMES[name]}"), name)

    def __dir__():
        return [*globals(), *_NAMES]


# `list` is left out, so that `from fairgame import *` keeps Python's own.
__all__ = [
    "Ask",
    "BeyondSolver",
    "FairgameError",
    "Floats",
    "Game",
    "InputError",
    "Ints",
    "RuleError",
    "RuleFileError",
    "Rules",
    "Sheet",
    "SlowGameWarning",
    "State",
    "Table",
    "array",
    "cards",
    "check",
    "choices",
    "compare",
    "drama",
    "hidden",
    "load",
    "new",
    "per_seat",
    "play",
    "playtests",
    "replay",
    "report",
    "restrict",
    "roles",
    "rule",
    "sheet",
    "simulate",
    "skill",
    "solve",
    "sweep",
    "tournament",
    "tune",
]
