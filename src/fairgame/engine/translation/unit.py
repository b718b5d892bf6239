"""A closed set of translated functions and constants: what is compiled together, and cached under one key."""

import ast
import hashlib
from dataclasses import dataclass
from types import FunctionType, ModuleType
from typing import Any

from fairgame.authoring.blame import is_designers
from fairgame.authoring.game import Game

UNWRITTEN: Any = ast.parse("def unwritten(): pass").body[0]  # holds a name while its function is being translated


@dataclass
class Translated:
    """One function, ready for Numba. Our own are `trusted`, and get no guards."""

    tree: ast.FunctionDef
    file: str
    trusted: bool


class Unit:
    """The functions that some exported ones need, under names that are unique among them."""

    def __init__(self, game: Game | None = None, files: list[str] | None = None) -> None:
        self.game = game
        self.functions: dict[str, Translated] = {}
        self.names: dict[FunctionType, str] = {}
        self.constants: dict[str, Any] = {}
        self.exports: dict[str, str] = {}
        self.files = [] if files is None else files  # the designer's, as a status numbers them

    def fresh_name(self, stem: str) -> str:
        name = f"{stem.strip('<>')}__{len(self.functions)}"
        self.functions[name] = Translated(UNWRITTEN, "", True)
        return name

    def add(self, name: str, tree: ast.FunctionDef, file: str, trusted: bool) -> None:
        tree.name = name
        self.functions[name] = Translated(tree, file, trusted)
        if is_designers(file) and file not in self.files:
            self.files.append(file)

    def constant_name(self, value: Any) -> str:
        name = f"_constant{len(self.constants)}"
        self.constants[name] = value
        return name

    def fingerprint(self) -> str:
        """Return a hash of all that is compiled. It is taken from values, not from files, so it cannot be stale."""
        digest = hashlib.sha256(repr(self.exports).encode())
        for function in self.functions.values():
            digest.update(ast.dump(function.tree).encode())
            if function.file in self.files:
                lines = [getattr(node, "lineno", 0) for node in ast.walk(function.tree)]
                digest.update(repr((self.files.index(function.file), lines)).encode())
        for value in self.constants.values():
            digest.update(_described(value).encode())
        return digest.hexdigest()


def _described(value: Any) -> str:
    if isinstance(value, tuple):
        return f"{getattr(value, '_fields', '')}({', '.join(map(_described, value))})"
    if callable(value) or isinstance(value, ModuleType):
        return f"{getattr(value, '__module__', '')}.{getattr(value, '__name__', value)}{getattr(value, '_fields', '')}"
    return repr(value)
