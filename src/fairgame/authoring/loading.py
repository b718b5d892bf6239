"""Loads a game by running its rule file, and the modules beside it, from their current source.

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

from fairgame.authoring.error_locations import PACKAGE_FOLDER, SOURCE_ATTRIBUTE, loaded_files, located_error
from fairgame.authoring.game import Game
from fairgame.authoring.notebooks import current_snapshot
from fairgame.authoring.parts import doc_summary
from fairgame.errors import InputError, RuleFileError, suggest
from fairgame.files.atomic import expand_path
from fairgame.files.text import decode_python

BUNDLED_FOLDER = PACKAGE_FOLDER / "games"
_load_ids = itertools.count()


def bundled_names() -> list[str]:
    """Return the names of the games that come with fairgame."""
    return sorted(path.stem for path in BUNDLED_FOLDER.glob("*.py") if not path.stem.startswith("_"))


def load(game: Game | str | os.PathLike[str]) -> Game:
    """Return the game of a bundled name or of a path to a rule file. Given a game, return a snapshot of it."""
    if isinstance(game, Game):
        return _require_step(current_snapshot(game), game.name)
    path = _find_rule_file(os.fspath(game))
    importer = LocalImporter(path.parent)
    try:
        module = importer.run(path, path.stem)
    except (Exception, SystemExit) as error:
        raise located_error(error, str(path)) from error
    defined = vars(module).get("game")
    if not isinstance(defined, Game):
        raise RuleFileError(f'{path.name} has no `game`. Add a line like: game = fg.Game("My game", Rules, State)')
    defined.path = path
    defined.typed_as = os.fspath(game)
    defined.doc = doc_summary(module)
    defined.sources = importer.sources
    return _require_step(defined, path.name)


def _require_step(game: Game, name: str) -> Game:
    if "step" not in game.functions:
        raise RuleFileError(f"{name} has no step. Put @game.step above a function step(s, rules, table).")
    return game


def _find_rule_file(name: str) -> Path:
    if name in bundled_names():
        return BUNDLED_FOLDER / f"{name}.py"
    path = expand_path(name)
    if path.suffix.lower() == ".py":
        if not path.is_file():
            neighbours = [str(other) for other in path.parent.glob("*.py")]
            raise InputError(f'There is no file "{name}".{suggest(name, neighbours)}')
        return path.resolve()
    known = [*bundled_names(), *(str(other) for other in path.parent.glob("*.py"))]
    raise InputError(f'"{name}" is neither a bundled game nor a rule file ending in .py.{suggest(name, known)}')


class LocalImporter:
    """Imports the modules of one load: the rule file, and those in its folder that it imports."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.prefix = f"fairgame_load_{next(_load_ids)}_"
        self.modules: dict[str, ModuleType] = {}
        self.sources: dict[Path, bytes] = {}

    def run(self, file: Path, name: str) -> ModuleType:
        """Run a file as the module of that name."""
        module = self.modules[name] = ModuleType(self.prefix + name)
        if file.is_dir():  # a namespace package
            return module
        self.sources[file] = file.read_bytes()
        text = _decode_source(file, self.sources[file])
        loaded_files.add(str(file))
        # An entry with no modification time is never refreshed, so errors quote the text that ran.
        linecache.cache[str(file)] = (len(text), None, text.splitlines(keepends=True), str(file))
        package = name if file.stem == "__init__" else name.rpartition(".")[0]
        attributes = {"__file__": str(file), "__package__": package, SOURCE_ATTRIBUTE: text}
        vars(module).update(attributes, __builtins__=vars(builtins) | {"__import__": self._import})
        sys.modules[module.__name__] = module  # dataclasses look their module up here
        exec(compile(text, str(file), "exec", dont_inherit=True), vars(module))
        return module

    def _import(
        self, name: str, scope: Any = None, local_scope: Any = None, fromlist: Sequence[str] | None = (), level: int = 0
    ) -> ModuleType:
        """The `__import__` of the loaded modules. Local modules are imported here, and all others by Python."""
        if level:
            package = scope["__package__"].split(".")
            name = ".".join(filter(None, [*package[: len(package) - level + 1], name]))
        elif not self._is_local(name.partition(".")[0]):
            return builtins.__import__(name, scope, local_scope, fromlist or (), 0)
        module = self._import_module(name)
        for member in fromlist or ():
            submodule = f"{name}.{member}".lstrip(".")
            if not hasattr(module, member) and self._find_module(submodule):
                self._import_module(submodule)
        return module if fromlist else self.modules[name.partition(".")[0]]

    def _is_local(self, name: str) -> bool:
        """Say whether a top-level module is in the folder. A bare directory yields to an installed package."""
        file = None if name == "fairgame" else self._find_module(name)
        return file is not None and (file.is_file() or importlib.util.find_spec(name) is None)

    def _find_module(self, name: str) -> Path | None:
        """Return the file or directory of a dotted name, in Python's order. The empty name is the folder itself."""
        base = self.folder.joinpath(*name.split("."))
        if name:
            for file in (base / "__init__.py", base.with_name(f"{base.name}.py")):
                if file.is_file():
                    return file
        return base if base.is_dir() else None

    def _import_module(self, name: str) -> ModuleType:
        """Return a local module, after running it and its parents if this load has not done so yet."""
        if name not in self.modules:
            parent_name, _, child_name = name.rpartition(".")
            parent = self._import_module(parent_name) if name else None
            if (file := self._find_module(name)) is None:
                raise ModuleNotFoundError(f"No module named {name!r}")
            module = self.modules.get(name) or self.run(file, name)
            if parent:
                setattr(parent, child_name, module)
        return self.modules[name]


def _decode_source(file: Path, data: bytes) -> str:
    try:
        return decode_python(data)
    except (SyntaxError, UnicodeDecodeError):
        raise InputError(f"{file.name} is not in UTF-8. Save it again with the encoding UTF-8.") from None
