"""A compilation unit: the translated functions and constants that are compiled together and cached under one key."""

import ast
import hashlib
from dataclasses import dataclass
from types import FunctionType, ModuleType
from typing import Any, NamedTuple

from fairgame.authoring.error_locations import is_user_code
from fairgame.authoring.game import Game
from fairgame.engine.translation.constant_values import ConstantSequence
from fairgame.engine.translation.known_classes import abilities

PLACEHOLDER: Any = ast.parse("def unwritten(): pass").body[0]  # reserves a name during translation


@dataclass
class TranslatedFunction:
    """One function, ready for Numba. fairgame's own functions are `trusted`, and get no guards."""

    tree: ast.FunctionDef
    file: str
    trusted: bool


class LoopSite(NamedTuple):
    """Where a loop is in the designer's files, and some of its variables in words."""

    file: str
    line: int
    names: tuple[str, ...]


class Unit:
    """Some exported functions, with all the functions and constants that they need, under unique names."""

    def __init__(
        self, game: Game | None = None, files: list[str] | None = None, merges: bool = False, profiled: bool = False
    ) -> None:
        self.game = game
        self.functions: dict[str, TranslatedFunction] = {}
        self.names: dict[FunctionType, str] = {}
        self.constants: dict[str, Any] = {}
        self.exports: dict[str, str] = {}  # function names, by exported symbol
        self.vetted: dict[int, Any] = {}  # the globals whose classes have been checked, by id
        self.merges = merges  # whether it is the solver's copy, whose loops get resume points
        self.loops: list[LoopSite] = []  # those loops, by site
        self.carried: list[LoopSite] = []  # each variable of each of them
        self.profiled = profiled  # whether its code keeps a note of the line that it is on
        self.has_flags = False  # whether any of its numbers may be an IntFlag
        self.files = [] if files is None else files  # the designer's files; a status code holds an index into these

    def fresh_name(self, stem: str) -> str:
        """Reserve and return a unique name for a function that `add` will supply."""
        name = f"{stem.strip('<>')}__{len(self.functions)}"
        self.functions[name] = TranslatedFunction(PLACEHOLDER, "", True)
        return name

    def add(self, name: str, tree: ast.FunctionDef, file: str, trusted: bool) -> None:
        """Store a translated function under a name from `fresh_name`."""
        tree.name = name
        self.functions[name] = TranslatedFunction(tree, file, trusted)
        if is_user_code(file) and file not in self.files:
            self.files.append(file)

    def constant_name(self, value: Any) -> str:
        """Store a constant, and return the name by which translated code refers to it."""
        name = f"_constant{len(self.constants)}"
        self.constants[name] = value
        return name

    def fingerprint(self) -> str:
        """Return the cache key. It hashes the trees and the constants, not the files, so it cannot go stale."""
        digest = hashlib.sha256(repr((self.exports, self.has_flags, self.profiled)).encode())
        for function in self.functions.values():
            digest.update(ast.dump(function.tree).encode())
            if function.file in self.files:
                lines = [getattr(node, "lineno", 0) for node in ast.walk(function.tree)]
                digest.update(repr((self.files.index(function.file), lines)).encode())
        for value in self.constants.values():
            digest.update(_stable_repr(value).encode())
        return digest.hexdigest()


def _stable_repr(value: Any) -> str:
    """Return a text that identifies a constant, and is the same in every process."""
    if isinstance(value, ConstantSequence):
        return f"{value.kind}{_stable_repr((value.sample, *value.items))}"
    if isinstance(value, tuple):
        return f"{_stable_repr(type(value))}({', '.join(map(_stable_repr, tuple.__iter__(value)))})"
    if isinstance(value, type) and hasattr(value, "_fields"):
        return f"{value.__name__}{value._fields}{sorted(abilities(value))}{getattr(value, '_always_true', '')}"
    if callable(value) or isinstance(value, ModuleType):
        return f"{getattr(value, '__module__', '')}.{getattr(value, '__name__', value)}"
    return repr(value)
