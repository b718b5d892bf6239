"""Deep-copies a game together with the globals and closures of its functions, so that no later edit reaches the copy.

A function in a notebook or a script looks up its helpers and constants on every call, and those names may be rebound.
"""

import copy
import dis
import functools
import inspect
from collections.abc import Iterator, Mapping
from contextlib import suppress
from enum import Enum
from types import CellType, CodeType, FunctionType, ModuleType
from typing import Any, TypeVar

import numpy as np

from fairgame.authoring.definition import GameDefinition, GlobalBinding, Namespace
from fairgame.authoring.error_locations import SOURCE_ATTRIBUTE, is_user_code, loaded_files
from fairgame.authoring.parts import Decision, Event, Formula, Parameter, Role, Strategy, part_key
from fairgame.authoring.rules import Rules
from fairgame.authoring.state import State
from fairgame.notebook_cells import is_interactive_source

G = TypeVar("G", bound=GameDefinition)
# Globals of these types are kept even if no function reads them, so that a misspelled name gets a suggestion.
CHEAP_TYPES = (int, float, type, ModuleType, FunctionType)
PART_TYPES = (Decision, Event, Formula, Parameter, Role, Strategy)
DEEP_COPIED_FIELDS = ("rules", "state", "functions", "decisions", "events", "roles", "strategies", "formulas")


class Snapshotter:
    """Takes one snapshot. `overrides` has values to use in place of the current ones in the globals `namespace`."""

    def __init__(self, namespace: Namespace | None = None, overrides: Mapping[str, Any] | None = None) -> None:
        self.namespace = namespace
        self.overrides = overrides or {}
        self.seen_classes: list[type] = []  # only the designer's
        self.seen_parts: list[Decision | Event | Role] = []
        self._bindings: list[GlobalBinding] = []
        self._memo: dict[int, tuple[Any, Any]] = {}  # (original, copy) by id; holding the original keeps its id taken
        self._copied_globals: dict[int, Namespace] = {}  # by the id of the original

    def snapshot(self, game: G) -> G:
        """Return a copy of a game that no later edit changes."""
        parts: list[Decision | Event | Role] = [*game.decisions, *game.events, *game.roles]
        for part in parts:
            file, _ = game.places[part_key(part)]
            if file in loaded_files:
                # A rule file's functions are not copied, and refer to this part by identity.
                self._memoize(part, part)
        clone = copy.copy(game)
        for name in DEEP_COPIED_FIELDS:
            setattr(clone, name, self._copy(getattr(game, name)))
        clone.variants = dict(game.variants)
        clone.places = dict(game.places)
        clone.loose = game.loose or self._bindings
        if game.path and any(
            file not in loaded_files and is_interactive_source(file) for file, _ in game.places.values()
        ):
            # A cell has added to the game, so its file no longer defines all of it.
            clone.path = None
            clone.sources = {}
            clone.typed_as = "game"
        return clone

    def _copy(self, value: Any) -> Any:
        if id(value) not in self._memo:
            self._memoize(value, value)  # ends the recursion for a value that contains itself
            self._memoize(value, self._copy_by_type(value))
        return self._memo[id(value)][1]

    def _memoize(self, value: Any, clone: Any) -> Any:
        self._memo[id(value)] = value, clone
        return clone

    def _copy_by_type(self, value: Any) -> Any:
        """Return a copy of a value, or the value itself if it is immutable or a library's."""
        cls = type(value)
        if isinstance(value, FunctionType):
            return self._copy_function(value) if _is_editable_function(value) else value
        if hasattr(cls, "cache_info") and _is_editable_function(wrapped := getattr(value, "__wrapped__", None)):
            # The new cache is memoized before its function is copied, since that function may call it.
            cached = self._memoize(value, functools.cache(lambda *args, **kwargs: cached.__wrapped__(*args, **kwargs)))
            return functools.update_wrapper(cached, self._copy(wrapped))
        if cls.__module__.startswith("numba.") and _is_editable_function(wrapped := getattr(value, "py_func", None)):
            return self._copy(wrapped)
        if isinstance(value, type):
            return self._copy_class(value)
        if isinstance(value, np.ndarray):
            return value.copy()
        if cls in (list, tuple, set):
            return cls(map(self._copy, value))
        if isinstance(value, dict):
            clone = self._memoize(value, copy.copy(value))
            dict.update(clone, {key: self._copy(item) for key, item in value.items()})
            return clone
        if cls is functools.partial:
            return functools.partial(self._copy(value.func), *self._copy(value.args), **self._copy(value.keywords))
        if isinstance(value, Decision | Event | Role):
            self.seen_parts.append(value)
        if not (isinstance(value, PART_TYPES) or _is_editable_class(cls)):
            return value
        self._visit(cls)
        if isinstance(value, tuple):
            return tuple.__new__(cls, map(self._copy, value))
        return value if isinstance(value, Enum | Rules) else self._copy_instance(value)

    def _visit(self, value: Any) -> None:
        """Record the classes and globals that a value depends on, where its copy is not needed."""
        self._copy(value)

    def _copy_instance(self, value: Any) -> Any:
        clone = self._memoize(value, copy.copy(value))
        for name in [*getattr(value, "__dict__", ()), *getattr(value, "__slots__", ())]:
            with suppress(AttributeError):  # an empty slot
                object.__setattr__(clone, name, self._copy(getattr(value, name)))
        return clone

    def _copy_function(self, function: FunctionType) -> FunctionType:
        """Return a function with the same code, and copies of its defaults, its closure and the globals it reads."""
        live_globals = function.__globals__ | dict(self._overrides_for(function))
        if id(function.__globals__) not in self._copied_globals:
            cheap = {
                name: value
                for name, value in live_globals.items()
                if isinstance(value, CHEAP_TYPES) or name.startswith("__")
            }
            # `__` and `___` are IPython's earlier results, which a snapshot should not keep alive.
            self._copied_globals[id(function.__globals__)] = cheap | {"__": None, "___": None}
        new_globals = self._copied_globals[id(function.__globals__)]
        old_cells = dict(zip(function.__code__.co_freevars, function.__closure__ or (), strict=True))
        new_cells = {name: cell if name == "__class__" else CellType() for name, cell in old_cells.items()}
        clone = FunctionType(function.__code__, new_globals, function.__name__, closure=tuple(new_cells.values()))
        self._memoize(function, clone)
        clone.__doc__ = function.__doc__
        clone.__qualname__ = function.__qualname__
        clone.__defaults__ = self._copy(function.__defaults__)
        clone.__kwdefaults__ = self._copy(function.__kwdefaults__)
        vars(clone).update(self._copy(vars(function)))
        for name in old_cells.keys() - {"__class__"}:
            with suppress(ValueError):  # an empty cell
                new_cells[name].cell_contents = self._copy(old_cells[name].cell_contents)
        used = set(_global_names(function.__code__))
        if used & {"globals", "eval"}:  # it may read any global
            new_globals.update(live_globals | new_globals)
        new_globals.update({name: self._copy(live_globals[name]) for name in sorted(used & live_globals.keys())})
        return clone

    def _copy_class(self, cls: type) -> type:
        """Return a subclass with copied methods for the rules or the state. Any other class is returned as it is."""
        if not _is_editable_class(cls):
            return cls
        editable_bases = [base for base in reversed(cls.__mro__) if _is_editable_class(base)]
        self.seen_classes += editable_bases
        members = {name: member for base in editable_bases for name, member in vars(base).items()}
        if not issubclass(cls, Rules | State):
            for member in members.values():
                self._record_bindings(getattr(member, "fget", None) or getattr(member, "__func__", member), set())
            return cls
        clone = self._memoize(cls, type(cls.__name__, (cls,), {"__module__": cls.__module__, "__doc__": cls.__doc__}))
        for name, member in members.items():
            if isinstance(member, property):
                setattr(clone, name, property(self._copy(member.fget), self._copy(member.fset)))
            elif isinstance(member, staticmethod | classmethod):
                setattr(clone, name, type(member)(self._copy(member.__func__)))
            elif _is_editable_function(member):
                setattr(clone, name, self._copy(member))
        if issubclass(cls, State):
            clone.__fields__ = {name: self._copy_instance(field) for name, field in cls.__fields__.items()}
        else:
            self._visit([rule.kind for rule in cls.__rules__.values()])
        return clone

    def _record_bindings(self, function: Any, seen: set[object]) -> None:
        """Record the globals that an uncopied method reads, directly or through the functions that it calls."""
        if not _is_editable_function(function) or function in seen:
            return
        if function.__code__.co_filename == "<string>":  # generated, as the methods of a dataclass are
            return
        seen.add(function)
        namespace = function.__globals__
        for name in set(_global_names(function.__code__)) & namespace.keys():
            value = self._overrides_for(function).get(name, namespace[name])
            self._bindings.append(GlobalBinding(method=function.__qualname__, names=namespace, name=name, value=value))
            self._record_bindings(value, seen)

    def _overrides_for(self, function: FunctionType) -> Mapping[str, Any]:
        return self.overrides if function.__globals__ is self.namespace else {}


def _is_editable_function(function: Any) -> bool:
    """Say whether a designer can rebind a function's globals. A rule file's are private to one load, so they cannot."""
    return (
        isinstance(function, FunctionType)
        and SOURCE_ATTRIBUTE not in function.__globals__
        and is_user_code(function.__code__.co_filename)
    )


def _is_editable_class(cls: type) -> bool:
    module = inspect.getmodule(cls)
    file = getattr(module, "__file__", None)
    return cls.__module__ == "__main__" or bool(file and SOURCE_ATTRIBUTE not in vars(module) and is_user_code(file))


def _global_names(code: CodeType) -> Iterator[str]:
    """Yield the globals that some code, or any code nested in it, loads."""
    for instruction in dis.get_instructions(code):
        if instruction.opname in ("LOAD_GLOBAL", "LOAD_NAME"):
            yield instruction.argval
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _global_names(constant)
