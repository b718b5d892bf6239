"""Runs a rule file, and the modules beside it, from their source as it is now.

Python's own import would keep a helper module from an earlier load, and would trust bytecode whose source has the same
size and time. So each load has modules of its own, which `sys.modules` knows only under private names.
"""

import builtins
import importlib.util
import itertools
import linecache
import os
import sys
from collections.abc import Sequence
from pathlib import Path
from types import ModuleType
from typing import Any

from fairgame.authoring.blame import PACKAGE, SOURCE, blamed, loaded_files
from fairgame.authoring.game import Game
from fairgame.authoring.notebooks import as_it_stands
from fairgame.authoring.parts import first_line
from fairgame.errors import InputError, RuleFileError, suggest
from fairgame.files.atomic import path_of
from fairgame.files.text import decode_python

BUNDLED = PACKAGE / "games"
_loads = itertools.count()


def bundled_names() -> list[str]:
    """Return the names of the games that come with fairgame."""
    return sorted(path.stem for path in BUNDLED.glob("*.py") if not path.stem.startswith("_"))


def load(game: Game | str | os.PathLike[str]) -> Game:
    """Return the game of a bundled name, or of a path to a rule file. A game gives a copy that edits leave alone."""
    if isinstance(game, Game):
        return _complete(as_it_stands(game), game.name)
    path = _find(os.fspath(game))
    try:
        module = (folder := Folder(path.parent)).run(path, path.stem)
    except (Exception, SystemExit) as error:
        raise blamed(error, str(path)) from error
    found = vars(module).get("game")
    if not isinstance(found, Game):
        raise RuleFileError(f'{path.name} has no `game`. Add a line like: game = fg.Game("My game", Rules, State)')
    found.path, found.typed_as, found.doc = path, os.fspath(game), first_line(module)
    found.sources = folder.sources
    return _complete(found, path.name)


def _complete(game: Game, name: str) -> Game:
    if "step" not in game.functions:
        raise RuleFileError(f"{name} has no step. Put @game.step above a function step(s, rules, table).")
    return game


def _find(name: str) -> Path:
    if name in bundled_names():
        return BUNDLED / f"{name}.py"
    path = path_of(name)
    if path.suffix.lower() == ".py":
        if not path.is_file():
            beside = [str(other) for other in path.parent.glob("*.py")]
            raise InputError(f'There is no file "{name}".{suggest(name, beside)}')
        return path.resolve()
    known = [*bundled_names(), *(str(other) for other in path.parent.glob("*.py"))]
    raise InputError(f'"{name}" is neither a bundled game nor a rule file ending in .py.{suggest(name, known)}')


class Folder:
    """The modules of one load: the rule file, and those that it imports from beside itself."""

    def __init__(self, path: Path) -> None:
        self.path, self.prefix = path, f"fairgame_load_{next(_loads)}_"
        self.modules: dict[str, ModuleType] = {}
        self.sources: dict[Path, bytes] = {}

    def run(self, file: Path, name: str) -> ModuleType:
        """Run a file as the module of that name."""
        module = self.modules[name] = ModuleType(self.prefix + name)
        if file.is_dir():
            return module
        self.sources[file] = file.read_bytes()
        text = _decoded(file, self.sources[file])
        loaded_files.add(str(file))
        linecache.cache[str(file)] = (len(text), None, text.splitlines(keepends=True), str(file))
        package = name if file.stem == "__init__" else name.rpartition(".")[0]
        own = {"__file__": str(file), "__package__": package, SOURCE: text}
        vars(module).update(own, __builtins__=vars(builtins) | {"__import__": self._import})
        sys.modules[module.__name__] = module  # dataclasses look their module up here
        exec(compile(text, str(file), "exec", dont_inherit=True), vars(module))
        return module

    def _import(
        self, name: str, scope: Any = None, local: Any = None, names: Sequence[str] | None = (), level: int = 0
    ) -> ModuleType:
        if level:
            package = scope["__package__"].split(".")
            name = ".".join(filter(None, [*package[: len(package) - level + 1], name]))
        elif not self._is_beside(name.partition(".")[0]):
            return builtins.__import__(name, scope, local, names or (), 0)
        module = self._module(name)
        for member in names or ():
            inner = f"{name}.{member}".lstrip(".")
            if not hasattr(module, member) and self._file(inner):
                self._module(inner)
        return module if names else self.modules[name.partition(".")[0]]

    def _is_beside(self, name: str) -> bool:
        file = None if name == "fairgame" else self._file(name)
        return file is not None and (file.is_file() or importlib.util.find_spec(name) is None)

    def _file(self, name: str) -> Path | None:
        base = self.path.joinpath(*name.split("."))
        files = [base / "__init__.py", base.with_name(f"{base.name}.py"), base] if name else [base]
        return next((file for file in files if (file.is_dir() if file == base else file.is_file())), None)

    def _module(self, name: str) -> ModuleType:
        if name not in self.modules:
            outer, _, last = name.rpartition(".")
            parent = self._module(outer) if name else None
            if (file := self._file(name)) is None:
                raise ModuleNotFoundError(f"No module named {name!r}")
            module = self.modules.get(name) or self.run(file, name)
            if parent:
                setattr(parent, last, module)
        return self.modules[name]


def _decoded(file: Path, data: bytes) -> str:
    try:
        return decode_python(data)
    except (SyntaxError, UnicodeDecodeError):
        raise InputError(f"{file.name} is not in UTF-8. Save it again with the encoding UTF-8.") from None
