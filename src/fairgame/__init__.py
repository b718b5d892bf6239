"""Is this game fair? Write the rules once, then simulate them, solve them and read the report."""

import importlib
import sys
from typing import TYPE_CHECKING

from fairgame.authoring.errors import BeyondSolver, FairgameError, InputError, RuleError, RuleFileError, SlowGameWarning
from fairgame.authoring.game import Game
from fairgame.authoring.loading import load
from fairgame.authoring.rules import Rules, rule
from fairgame.authoring.state import Floats, Ints, State, array, hidden, per_seat
from fairgame.authoring.table import Ask, Table

# The questions are imported when they are first used, so that a rule file or `--help` loads little.
_QUESTIONS = {
    "list": "listing",
    "replay": "replaying",
    "report": "reports",
    "simulate": "simulating",
    "solve": "solving",
}

if TYPE_CHECKING:
    from fairgame.api.listing import list as list
    from fairgame.api.replaying import replay
    from fairgame.api.reports import report
    from fairgame.api.simulating import simulate
    from fairgame.api.solving import solve
else:

    def __getattr__(name):
        if name not in _QUESTIONS:
            raise AttributeError(f"module 'fairgame' has no attribute '{name}'", name=name, obj=sys.modules[__name__])
        return getattr(importlib.import_module(f"fairgame.api.{_QUESTIONS[name]}"), name)

    def __dir__():
        return [*globals(), *_QUESTIONS]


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
    "SlowGameWarning",
    "State",
    "Table",
    "array",
    "hidden",
    "load",
    "per_seat",
    "replay",
    "report",
    "rule",
    "simulate",
    "solve",
]
