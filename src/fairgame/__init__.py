"""Is this game fair? Write the rules once, then simulate them, solve them and read the report."""

import importlib
import sys
from typing import TYPE_CHECKING

from fairgame.questions.registry import commands as _commands

# Each name is imported when it is first used, so that a command starts, and hears Ctrl-C, before NumPy has loaded.
_HOMES = {
    "errors": "BeyondSolver FairgameError InputError RuleError RuleFileError SlowGameWarning",
    "authoring.game": "Game",
    "authoring.loading": "load",
    "authoring.rules": "Rules rule",
    "authoring.sheets": "Sheet sheet",
    "authoring.state": "Floats Ints State array hidden per_seat",
    "authoring.table": "Ask Table",
    "questions.explore.widget": "explore",
}
_NAMES = {name: home for home, names in _HOMES.items() for name in names.split()}
_NAMES |= {question.name: f"questions.{question.name}.command" for question in _commands()}

if TYPE_CHECKING:  # for editors and type checkers alone
    from fairgame.authoring.game import Game as Game
    from fairgame.authoring.loading import load as load
    from fairgame.authoring.rules import Rules as Rules
    from fairgame.authoring.rules import rule as rule
    from fairgame.authoring.sheets import Sheet as Sheet
    from fairgame.authoring.sheets import sheet as sheet
    from fairgame.authoring.state import Floats as Floats
    from fairgame.authoring.state import Ints as Ints
    from fairgame.authoring.state import State as State
    from fairgame.authoring.state import array as array
    from fairgame.authoring.state import hidden as hidden
    from fairgame.authoring.state import per_seat as per_seat
    from fairgame.authoring.table import Ask as Ask
    from fairgame.authoring.table import Table as Table
    from fairgame.errors import BeyondSolver as BeyondSolver
    from fairgame.errors import FairgameError as FairgameError
    from fairgame.errors import InputError as InputError
    from fairgame.errors import RuleError as RuleError
    from fairgame.errors import RuleFileError as RuleFileError
    from fairgame.errors import SlowGameWarning as SlowGameWarning
    from fairgame.questions.cards.command import cards as cards
    from fairgame.questions.check.command import check as check
    from fairgame.questions.choices.command import choices as choices
    from fairgame.questions.compare.command import compare as compare
    from fairgame.questions.drama.command import drama as drama
    from fairgame.questions.explore.widget import explore as explore
    from fairgame.questions.learn.command import learn as learn
    from fairgame.questions.list.command import list as list
    from fairgame.questions.new.command import new as new
    from fairgame.questions.play.command import play as play
    from fairgame.questions.playtests.command import playtests as playtests
    from fairgame.questions.price.command import price as price
    from fairgame.questions.replay.command import replay as replay
    from fairgame.questions.report.command import report as report
    from fairgame.questions.restrict.command import restrict as restrict
    from fairgame.questions.roles.command import roles as roles
    from fairgame.questions.simulate.command import simulate as simulate
    from fairgame.questions.skill.command import skill as skill
    from fairgame.questions.solve.command import solve as solve
    from fairgame.questions.sweep.command import sweep as sweep
    from fairgame.questions.tournament.command import tournament as tournament
    from fairgame.questions.tune.command import tune as tune
else:

    def __getattr__(name):
        if name not in _NAMES:
            raise AttributeError(f"module 'fairgame' has no attribute '{name}'", name=name, obj=sys.modules[__name__])
        return getattr(importlib.import_module(f"fairgame.{_NAMES[name]}"), name)

    def __dir__():
        return [*globals(), *_NAMES]


# `list` is left out, so that `from fairgame import *` keeps Python's own.
__all__ = sorted(_NAMES.keys() - {"list"})
