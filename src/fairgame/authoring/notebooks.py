"""Tracks the games of a notebook from cell to cell, to tell which edits are meant for which game.

A game follows every edit, with two exceptions. Once its variable names a newer game, it stays as it was when a cell
last mentioned it. And a name that its own cell defined keeps its value when another game's cell defines it too.
"""

import itertools
import linecache
import re
import symtable
from contextlib import suppress
from dataclasses import dataclass, field
from types import FrameType
from typing import Any, TypeVar, cast
from weakref import WeakKeyDictionary

from fairgame.authoring.definition import GameDefinition, Namespace
from fairgame.authoring.snapshot import Snapshotter
from fairgame.errors import RuleFileError
from fairgame.notebook_cells import cell_name, ipython_shell, source_name

G = TypeVar("G", bound=GameDefinition)
_serials = itertools.count()


@dataclass
class GameHistory:
    """What is known of a game that was created in a cell."""

    cell: str  # the file name of that cell's code
    namespace: Namespace  # the notebook's globals
    cell_names: set[str]  # the globals that the cell assigns
    serial: int = field(default_factory=lambda: next(_serials))  # higher for a newer game
    variable: str = ""  # the global that first held the game
    cell_values: Namespace = field(default_factory=dict)  # of `cell_names`, after the latest cell that ran
    overrides: Namespace = field(default_factory=dict)  # their earlier values, where another game's cell rebound them
    last_snapshot: GameDefinition | None = None
    # Functions that other cells added to the game which this one replaces, and that this one has yet to be given.
    missing_functions: Namespace = field(default_factory=dict)


_histories: WeakKeyDictionary[GameDefinition, GameHistory] = WeakKeyDictionary()


def track_game(game: GameDefinition, caller: FrameType) -> None:
    """Start to track a new game, if the frame that created it is a notebook cell's."""
    cell = caller.f_code.co_filename
    if cell_name(cell) is None:
        return
    if _after_cell not in ipython_shell().events.callbacks["post_run_cell"]:
        ipython_shell().events.register("post_run_cell", _after_cell)
    is_top_level = caller.f_locals is caller.f_globals
    new = GameHistory(cell, namespace=caller.f_globals, cell_names=_assigned_names(cell) if is_top_level else set())
    for older_game, old in list(_histories.items()):
        rebound = new.cell_names & old.cell_values.keys()
        old.overrides = {name: old.cell_values[name] for name in rebound} | old.overrides
        takes_its_variable = old.variable in new.cell_names and old.namespace.get(old.variable) is older_game
        if takes_its_variable and older_game.name == game.name:
            new.missing_functions = old.missing_functions | _added_by_other_cells(older_game, old.cell)
    _histories[game] = new


def current_snapshot(game: G) -> G:
    """Return a copy of a game, from a notebook or not, with the edits so far that are meant for it."""
    history = _histories.get(game)
    if history is None:
        snapshot = Snapshotter().snapshot(game)
    elif history.last_snapshot and _is_replaced(history):
        snapshot = Snapshotter().snapshot(cast(G, history.last_snapshot))
    else:
        snapshot = history.last_snapshot = _checked_snapshot(game, history)
    for binding in snapshot.loose:
        if not binding.holds:
            raise RuleFileError(
                f'This version of {game.name} is out of date: {binding.method} reads "{binding.name}", which has been'
                " defined again. To hold two versions at once, save each as a rule file."
            )
    if snapshot.path is None:
        namespace = history.namespace if history else getattr(ipython_shell(), "user_ns", {})
        snapshot.typed_as = _variable_holding(game, namespace) or snapshot.typed_as
    return snapshot


def _checked_snapshot(game: G, history: GameHistory) -> G:
    """Return a snapshot, or raise if a cell has to be run again for the game to be what the notebook shows."""
    snapshotter = Snapshotter(history.namespace, history.overrides)
    snapshot = snapshotter.snapshot(game)
    namespace = history.namespace | history.overrides
    cell = source_name(history.cell)
    for cls in snapshotter.seen_classes:
        if _is_redefined(cls, namespace):
            raise RuleFileError(
                f"The class {cls.__name__} was defined again, and {game.name} still has the old one. Run the cells that"
                f" use it again, then the one with fg.Game ({cell}) and those that add to the game. If the new class"
                " is for another game, give it another name."
            )
    for part in snapshotter.seen_parts:
        if part not in (*game.decisions, *game.events, *game.roles):
            raise RuleFileError(
                f'{game.name} uses the {type(part).__name__.lower()} "{part.name}" of an earlier version or another'
                " game. Run the cell that declares it again, and any that keep it in a constant."
            )
    functions = [*game.functions.values(), *(strategy.function for strategy in game.strategies.values())]
    added = {function.__name__ for function in functions}
    missing: Namespace = {
        name: function
        for name, function in history.missing_functions.items()
        if name not in added and namespace.get(name) is function
    }
    history.missing_functions = missing
    if missing:
        described = [f"{name} ({source_name(function.__code__.co_filename)})" for name, function in missing.items()]
        raise RuleFileError(
            f"{cell} made {game.name} anew, so run again the cells that add to it. It lacks {', '.join(described)}."
            f" To do without, run: del {', '.join(missing)}"
        )
    return snapshot


def _after_cell(result: Any) -> None:
    """IPython's `post_run_cell` hook: update every history, and take a snapshot of each game that the cell mentions."""
    if not (result and result.success):
        return
    identifiers = set(re.findall(r"\w+", result.info.raw_cell or ""))
    for game, history in list(_histories.items()):
        history.variable = history.variable or _variable_holding(game, history.namespace)
        history.cell_values = {name: history.namespace[name] for name in history.cell_names & history.namespace.keys()}
        history.cell_values.pop(history.variable, None)
        if history.variable in identifiers and history.namespace.get(history.variable) is game:
            with suppress(Exception):  # the next question about the game raises it again
                history.last_snapshot = _checked_snapshot(game, history)


def _added_by_other_cells(game: GameDefinition, cell: str) -> Namespace:
    """Return by name the game's functions and default strategy, less those that `cell` defined."""
    default_strategy = [strategy.function for strategy in game.strategies.values()][:1]
    functions = [*game.functions.values(), *default_strategy]
    return {function.__name__: function for function in functions if function.__code__.co_filename != cell}


def _is_redefined(cls: type, namespace: Namespace) -> bool:
    """Say whether the name of a class is now bound to an unrelated class of the same name."""
    current = namespace.get(cls.__qualname__)
    return (
        isinstance(current, type)
        and (current.__module__, current.__qualname__) == (cls.__module__, cls.__qualname__)
        and not (issubclass(current, cls) or issubclass(cls, current))
    )


def _is_replaced(history: GameHistory) -> bool:
    """Say whether a game's variable now holds a newer game."""
    current = history.namespace.get(history.variable)
    return any(game is current and other.serial > history.serial for game, other in list(_histories.items()))


def _variable_holding(game: GameDefinition, namespace: Namespace) -> str:
    """Return the first public global that holds a game, or an empty string."""
    return next((name for name, value in list(namespace.items()) if value is game and not name.startswith("_")), "")


def _assigned_names(cell: str) -> set[str]:
    with suppress(SyntaxError):
        symbols = symtable.symtable("".join(linecache.getlines(cell)), cell, "exec").get_symbols()
        return {symbol.get_name() for symbol in symbols if symbol.is_assigned()}
    return set()
