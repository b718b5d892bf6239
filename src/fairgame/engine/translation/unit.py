"""A compilation unit: the translated functions and constants that are compiled together and cached under one key."""

import ast
import hashlib
import re
from collections import Counter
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


class Summary(NamedTuple):
    """A hash of one function's own code and constants, and the names of the functions that it refers to."""

    digest: str
    functions: tuple[str, ...]


class Unit:
    """Some exported functions, with all the functions and constants that they need, under unique names."""

    def __init__(
        self, game: Game | None = None, files: list[str] | None = None, merges: bool = False, profiled: bool = False
    ) -> None:
        self.game = game
        self.functions: dict[str, TranslatedFunction] = {}
        self.names: dict[FunctionType, str] = {}
        self._stems = Counter[str]()
        self._summaries: dict[str, Summary] = {}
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
        stem = stem.strip("<>")
        name = f"{stem}__{self._stems[stem]}"  # so an edit of one function leaves the others' names alone
        self._stems[stem] += 1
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
        for name, function in self.functions.items():
            place = (self.files.index(function.file), function.tree.lineno) if function.file in self.files else ()
            digest.update(f"{self._summary(name).digest} {place}".encode())
        return digest.hexdigest()

    def fingerprint_of(self, name: str) -> str:
        """Describe a function and all that it refers to. Where in its file a function starts is no part of this."""
        reached = {name: None}
        waiting = [name]
        while waiting:
            others = [other for other in self._summary(waiting.pop()).functions if other not in reached]
            reached |= dict.fromkeys(others)
            waiting += others
        return " ".join(self._summary(one).digest for one in reached)

    def _summary(self, name: str) -> Summary:
        if name not in self._summaries:
            function, functions, parts = self.functions[name], [], []
            for index, part in enumerate(re.split(r"(?<=Name\(id=')(\w+)", ast.dump(function.tree))):
                parts.append(stable_repr(self.constants[part]) if index % 2 and part in self.constants else part)
                if index % 2 and part in self.functions:
                    functions.append(part)
            nodes = ast.walk(function.tree) if function.file in self.files else ()
            lines = [node.lineno - function.tree.lineno if hasattr(node, "lineno") else None for node in nodes]
            text = repr((parts, lines, function.trusted, self.profiled and name in self.exports.values()))
            self._summaries[name] = Summary(hashlib.sha256(text.encode()).hexdigest(), (*dict.fromkeys(functions),))
        return self._summaries[name]


def stable_repr(value: Any) -> str:
    """Return a text that identifies a constant, and is the same in every process."""
    if isinstance(value, ConstantSequence):
        return f"{value.kind}{stable_repr((value.sample, *value.items))}"
    if isinstance(value, tuple):
        return f"{stable_repr(type(value))}({', '.join(map(stable_repr, tuple.__iter__(value)))})"
    if isinstance(value, type) and hasattr(value, "_fields"):
        return f"{value.__name__}{value._fields}{sorted(abilities(value))}{getattr(value, '_always_true', '')}"
    if callable(value) or isinstance(value, ModuleType):
        return f"{getattr(value, '__module__', '')}.{getattr(value, '__name__', value)}"
    return repr(value)
