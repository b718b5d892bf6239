"""Copies a game with all that its functions read from outside, so that no later edit reaches the copy.

A function in a notebook or a script looks its helpers and constants up each time, in names that may be bound again.
"""

import copy
import dis
import functools
import inspect
from collections.abc import Iterator, Mapping
from contextlib import suppress
from enum import Enum
from types import CellType, CodeType, FunctionType, ModuleType
from typing import Any, NamedTuple

import numpy as np

from fairgame.authoring.blame import SOURCE, is_designers
from fairgame.authoring.parts import Decision, Event, Formula, Parameter, Role, Strategy
from fairgame.authoring.rules import Rules
from fairgame.authoring.state import State

Names = dict[str, Any]
SMALL = (int, float, type, ModuleType, FunctionType)  # kept though unused, for a misspelled name to be matched with
PARTS = (Decision, Event, Formula, Parameter, Role, Strategy)


class Loose(NamedTuple):
    """A name that a method reads. Its class cannot be copied, so the copy holds only while the name keeps its value."""

    method: str
    names: Names
    name: str
    value: Any

    @property
    def holds(self) -> bool:
        now: Any = self.names.get(self.name)
        with suppress(Exception):  # not everything can be compared
            return now is self.value or bool(np.array_equal(now, self.value))
        return False


class Freezer:
    """Makes one copy. `pinned` has values to use in place of those that the names in `home` have now."""

    def __init__(self, home: Names | None = None, pinned: Mapping[str, Any] | None = None) -> None:
        self.home, self.pinned = home, pinned or {}
        self.classes: list[type] = []  # the designer's that were met
        self.parts: list[Decision | Event | Role] = []
        self.loose: list[Loose] = []
        self._copies: dict[int, tuple[Any, Any]] = {}
        self._scopes: dict[int, Names] = {}

    def __call__(self, value: Any) -> Any:
        if id(value) not in self._copies:
            self._keep(value, value)  # for a value that contains itself
            self._keep(value, self._copy(value))
        return self._copies[id(value)][1]

    def share(self, part: Any) -> None:
        """Let the copy have this very part. A rule file's functions are not copied, and know it by identity."""
        self._keep(part, part)

    def _keep(self, value: Any, made: Any) -> Any:
        self._copies[id(value)] = value, made
        return made

    def _copy(self, value: Any) -> Any:
        kind = type(value)
        if isinstance(value, FunctionType):
            return self._function(value) if _is_editable(value) else value
        if hasattr(kind, "cache_info") and _is_editable(inner := getattr(value, "__wrapped__", None)):
            later = self._keep(value, functools.cache(lambda *given, **named: later.__wrapped__(*given, **named)))
            return functools.update_wrapper(later, self(inner))
        if kind.__module__.startswith("numba.") and _is_editable(inner := getattr(value, "py_func", None)):
            return self(inner)
        if isinstance(value, type):
            return self._class(value)
        if isinstance(value, np.ndarray):
            return value.copy()
        if kind in (list, tuple, set):
            return kind(map(self, value))
        if isinstance(value, dict):
            made = self._keep(value, copy.copy(value))
            dict.update(made, {key: self(item) for key, item in value.items()})
            return made
        if kind is functools.partial:
            return functools.partial(self(value.func), *self(value.args), **self(value.keywords))
        if isinstance(value, Decision | Event | Role):
            self.parts.append(value)
        if not (isinstance(value, PARTS) or _is_editable_class(kind)):
            return value
        self(kind)
        if isinstance(value, tuple):
            return tuple.__new__(kind, map(self, value))
        return value if isinstance(value, Enum | Rules) else self._instance(value)

    def _instance(self, value: Any) -> Any:
        made = self._keep(value, copy.copy(value))
        for name in [*getattr(value, "__dict__", ()), *getattr(value, "__slots__", ())]:
            with suppress(AttributeError):  # an empty slot
                object.__setattr__(made, name, self(getattr(value, name)))
        return made

    def _function(self, function: FunctionType) -> FunctionType:
        live = function.__globals__ | dict(self.pinned if function.__globals__ is self.home else {})
        if id(function.__globals__) not in self._scopes:
            small = {name: value for name, value in live.items() if isinstance(value, SMALL) or name[:2] == "__"}
            self._scopes[id(function.__globals__)] = small | {"__": None, "___": None}  # IPython's earlier results
        scope, names = self._scopes[id(function.__globals__)], function.__code__.co_freevars
        old = dict(zip(names, function.__closure__ or (), strict=True))
        cells = {name: cell if name == "__class__" else CellType() for name, cell in old.items()}
        made = FunctionType(function.__code__, scope, function.__name__, None, tuple(cells.values()))
        self._keep(function, made)
        made.__doc__, made.__qualname__ = function.__doc__, function.__qualname__
        made.__defaults__, made.__kwdefaults__ = self(function.__defaults__), self(function.__kwdefaults__)
        vars(made).update(self(vars(function)))
        for name in old.keys() - {"__class__"}:
            with suppress(ValueError):  # an empty cell
                cells[name].cell_contents = self(old[name].cell_contents)
        used = set(_names(function.__code__))
        if used & {"globals", "eval"}:
            scope.update(live | scope)
        scope.update({name: self(live[name]) for name in sorted(used & live.keys())})
        return made

    def _class(self, cls: type) -> type:
        if not _is_editable_class(cls):
            return cls
        own = [base for base in reversed(cls.__mro__) if _is_editable_class(base)]
        self.classes += own
        members = {name: member for base in own for name, member in vars(base).items()}
        if not issubclass(cls, Rules | State):
            for member in members.values():
                self._note_loose(getattr(member, "fget", None) or getattr(member, "__func__", member), set())
            return cls
        made = self._keep(cls, type(cls.__name__, (cls,), {"__module__": cls.__module__, "__doc__": cls.__doc__}))
        for name, member in members.items():
            if isinstance(member, property):
                setattr(made, name, property(self(member.fget), self(member.fset)))
            elif isinstance(member, staticmethod | classmethod):
                setattr(made, name, type(member)(self(member.__func__)))
            elif _is_editable(member):
                setattr(made, name, self(member))
        if issubclass(cls, State):
            made.__fields__ = {name: self._instance(field) for name, field in cls.__fields__.items()}
        else:
            self([rule.kind for rule in cls.__rules__.values()])
        return made

    def _note_loose(self, function: Any, seen: set[object]) -> None:
        if not _is_editable(function) or function in seen or function.__code__.co_filename == "<string>":
            return
        seen.add(function)
        names = function.__globals__
        pinned = self.pinned if names is self.home else {}
        for name in set(_names(function.__code__)) & names.keys():
            value = pinned.get(name, names[name])
            self.loose.append(Loose(function.__qualname__, names, name, value))
            self._note_loose(value, seen)


def _is_editable(function: Any) -> bool:
    """A rule file's module belongs to one load, so nothing edits it."""
    return (
        isinstance(function, FunctionType)
        and SOURCE not in function.__globals__
        and is_designers(function.__code__.co_filename)
    )


def _is_editable_class(cls: type) -> bool:
    module = inspect.getmodule(cls)
    file = getattr(module, "__file__", None)
    return cls.__module__ == "__main__" or bool(file and SOURCE not in vars(module) and is_designers(file))


def _names(code: CodeType) -> Iterator[str]:
    yield from (one.argval for one in dis.get_instructions(code) if one.opname in ("LOAD_GLOBAL", "LOAD_NAME"))
    for inner in code.co_consts:
        if isinstance(inner, CodeType):
            yield from _names(inner)
