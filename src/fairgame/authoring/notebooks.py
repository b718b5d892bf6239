"""Follows the games of a notebook from cell to cell, to tell which edits are meant for which game.

A game follows every edit, with two exceptions. Once its variable names a newer game, it stays as it was when a cell
last mentioned it. And a name that its own cell defined keeps its value when another game's cell defines it too.
"""

import copy
import itertools
import linecache
import re
import symtable
import weakref
from contextlib import suppress
from dataclasses import dataclass, field
from types import FrameType
from typing import TYPE_CHECKING, Any

from fairgame.authoring.blame import loaded_files
from fairgame.authoring.freezing import Freezer, Names
from fairgame.authoring.parts import Decision, Event, Role, part_key
from fairgame.errors import RuleFileError
from fairgame.notebook_cells import can_run_again, cell_name, shell, source_name

if TYPE_CHECKING:
    from fairgame.authoring.game import Game

_serials = itertools.count()


@dataclass
class History:
    """What is known of a game that was made in a cell."""

    cell: str
    names: Names  # the notebook's
    own: set[str]  # those that its cell defines
    serial: int = field(default_factory=lambda: next(_serials))
    variable: str = ""
    values: Names = field(default_factory=dict)  # of `own`, after the latest cell
    pinned: Names = field(default_factory=dict)
    last: "Game | None" = None
    needed: Names = field(default_factory=dict)  # functions that other cells gave to the game which this one replaces


_histories: "weakref.WeakKeyDictionary[Game, History]" = weakref.WeakKeyDictionary()


def follow(game: "Game", maker: FrameType) -> None:
    """Start to follow a new game, if a cell made it."""
    cell = maker.f_code.co_filename
    if cell_name(cell) is None:
        return
    if _after_cell not in shell().events.callbacks["post_run_cell"]:
        shell().events.register("post_run_cell", _after_cell)
    new = History(cell, maker.f_globals, _defined_by(cell) if maker.f_locals is maker.f_globals else set())
    for other, old in list(_histories.items()):
        old.pinned = {name: old.values[name] for name in new.own & old.values.keys()} | old.pinned
        if other.name == game.name and old.variable in new.own and old.names.get(old.variable) is other:
            played = [*other.functions.values(), *(one.function for one in list(other.strategies.values())[:1])]
            new.needed = old.needed | {one.__name__: one for one in played if one.__code__.co_filename != old.cell}
    _histories[game] = new


def as_it_stands(game: "Game") -> "Game":
    """Return a copy of a game that no later edit changes."""
    history = _histories.get(game)
    if history and history.last and _is_replaced(history):
        made = _copied(history.last, None)
    else:
        made = _copied(game, history)
        if history:
            history.last = made
    for loose in made.loose:
        if not loose.holds:
            raise RuleFileError(
                f'This version of {game.name} is out of date: {loose.method} reads "{loose.name}", which has been'
                " defined again. To hold two versions at once, save each as a rule file."
            )
    if made.path is None:
        names = history.names if history else getattr(shell(), "user_ns", {})
        made.typed_as = _variable(game, names) or made.typed_as
    return made


def _copied(game: "Game", history: History | None) -> "Game":
    freeze = Freezer(history.names, history.pinned) if history else Freezer()
    parts: list[Decision | Event | Role] = [*game.decisions, *game.events, *game.roles]
    for part in parts:
        if game.places[part_key(part)][0] in loaded_files:
            freeze.share(part)
    made = copy.copy(game)
    for name in ("rules", "state", "functions", "decisions", "events", "roles", "strategies", "formulas"):
        setattr(made, name, freeze(getattr(game, name)))
    made.variants, made.places, made.loose = dict(game.variants), dict(game.places), game.loose or freeze.loose
    if game.path and any(file not in loaded_files and can_run_again(file) for file, _ in game.places.values()):
        # A cell has added to it, so its file no longer tells the whole game.
        made.path, made.sources, made.typed_as = None, {}, "game"
    if history:
        _refuse_leftovers(game, history, freeze)
    return made


def _refuse_leftovers(game: "Game", history: History, freeze: Freezer) -> None:
    """Raise if a cell has to be run again for the game to be what the notebook shows."""
    names, cell = history.names | history.pinned, source_name(history.cell)
    for cls in freeze.classes:
        now: Any = names.get(cls.__qualname__)
        is_namesake = isinstance(now, type) and (now.__module__, now.__qualname__) == (cls.__module__, cls.__qualname__)
        if is_namesake and not (issubclass(now, cls) or issubclass(cls, now)):
            raise RuleFileError(
                f"The class {cls.__name__} was defined again, and {game.name} still has the old one. Run the cells that"
                f" use it again, then the one with fg.Game ({cell}) and those that add to the game. If the new class"
                " is for another game, give it another name."
            )
    for part in freeze.parts:
        if part not in (*game.decisions, *game.events, *game.roles):
            raise RuleFileError(
                f'{game.name} uses the {type(part).__name__.lower()} "{part.name}" of an earlier version or another'
                " game. Run the cell that declares it again, and any that keep it in a constant."
            )
    has = {one.__name__ for one in (*game.functions.values(), *(one.function for one in game.strategies.values()))}
    history.needed = {name: one for name, one in history.needed.items() if name not in has and names.get(name) is one}
    if history.needed:
        lost = [f"{name} ({source_name(one.__code__.co_filename)})" for name, one in history.needed.items()]
        raise RuleFileError(
            f"{cell} made {game.name} anew, so run again the cells that add to it. It lacks {', '.join(lost)}."
            f" To do without, run: del {', '.join(history.needed)}"
        )


def _after_cell(result: Any) -> None:
    if not (result and result.success):
        return
    words = set(re.findall(r"\w+", result.info.raw_cell or ""))
    for game, history in list(_histories.items()):
        history.variable = history.variable or _variable(game, history.names)
        history.values = {name: history.names[name] for name in history.own & history.names.keys()}
        history.values.pop(history.variable, None)
        if history.variable in words and history.names.get(history.variable) is game:
            with suppress(Exception):  # the next question about the game meets it again
                history.last = _copied(game, history)


def _is_replaced(history: History) -> bool:
    now = history.names.get(history.variable)
    return any(game is now and other.serial > history.serial for game, other in list(_histories.items()))


def _variable(game: "Game", names: Names) -> str:
    return next((name for name, value in list(names.items()) if value is game and not name.startswith("_")), "")


def _defined_by(cell: str) -> set[str]:
    with suppress(SyntaxError):
        symbols = symtable.symtable("".join(linecache.getlines(cell)), cell, "exec").get_symbols()
        return {symbol.get_name() for symbol in symbols if symbol.is_assigned()}
    return set()
