"""Is this game fair? Write the rules once, then simulate them, solve them and read the report."""

from fairgame.authoring.errors import BeyondSolver, FairgameError, InputError, RuleError, RuleFileError, SlowGameWarning
from fairgame.authoring.game import Game
from fairgame.authoring.loading import load
from fairgame.authoring.rules import Rules, rule
from fairgame.authoring.state import Floats, Ints, State, array, hidden, per_seat
from fairgame.authoring.table import Ask, Table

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
    "rule",
]
