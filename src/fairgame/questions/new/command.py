"""`new`: writes a rule file, a study and tests to start from."""

import json
import os
import re
import sys
from dataclasses import dataclass
from importlib.machinery import PathFinder
from pathlib import Path
from typing import Any

from fairgame.authoring.command_text import shell_quote
from fairgame.authoring.error_locations import PACKAGE_FOLDER
from fairgame.authoring.loading import bundled_names
from fairgame.documents.document import Block, Document, Paragraph, Section, Table
from fairgame.errors import InputError, suggest
from fairgame.files.atomic import expand_path, write_new
from fairgame.questions.result import Result

TEMPLATES = ("race", "deck", "push", "factions", "market")
ALIASES = {"push_your_luck": "push"}
PLACEHOLDERS = re.compile(r'"My Game"|"my_game\.(py|csv)"')  # in a template, for the game's name and its files
FILES = {
    "rule_file": "The rules. Edit this first",
    "study": "What you want of the game",
    "tests": "Tests of the rules",
    "sheet": "The cards",
}
STEPS = {
    "play": "Play it against a bot:",
    "report": "See whether it is fair:",
    "check": "Check the study's targets:",
    "price": "See what each card should cost:",
    "pytest": "Test the rules (this needs pytest):",
}


@dataclass(frozen=True, repr=False, eq=False)
class NewResult(Result):
    """The files of a new game, and the commands to try on them."""

    name: str
    template: str
    rule_file: Path
    study: Path
    tests: Path
    sheet: Path | None = None

    @property
    def _files(self) -> dict[str, str]:
        return {kind: str(path) for kind in FILES if (path := getattr(self, kind))}

    @property
    def commands(self) -> dict[str, str]:
        pytest = f"pytest {_shell_path(self.tests)}"
        if re.search(r"\[|::", str(self.tests.parent)):  # in a path, pytest takes these for the name of a test
            pytest = f"cd {_shell_path(self.tests.parent)} && pytest {shell_quote(self.tests.name)}"
        return {
            "play": f"fairgame play {_shell_path(self.rule_file)}",
            "report": f"fairgame report {_shell_path(self.study)}",
            "check": f"fairgame check {_shell_path(self.study)}",
            **({"price": f"fairgame price {_shell_path(self.rule_file)}"} if self.sheet else {}),
            "pytest": pytest,
        }

    def data(self) -> dict[str, Any]:
        about = {"game": self.name, "rules": None, "play": None, "template": self.template}
        return {**about, "files": self._files, "commands": self.commands}

    def document(self) -> Document:
        files = Table(("File", "Holds"), [(path, FILES[kind]) for kind, path in self._files.items()], align="ll")
        steps: list[Block] = [Paragraph(STEPS[step], command=line) for step, line in self.commands.items()]
        if self.rule_file.stem in bundled_names():
            steps.append(Paragraph(f'Keep the ".py" in commands: "{self.rule_file.stem}" alone is a bundled game.'))
        others = ", ".join(name for name in TEMPLATES if name != self.template)
        about = f"Written from the template {self.template}. --template also takes {others}."
        return Document(self.name, [Section("", [files]), Section("Next", steps)], about)


def new(file: str | os.PathLike[str], *, template: str = "race") -> NewResult:
    """Write a working rule file, with a study and tests beside it. If one of them exists, nothing is written."""
    template, rule_file = _read_template(template), _read_rule_path(file)
    study = rule_file.with_suffix(".toml")
    tests = rule_file.with_name("test_" + re.sub(r"[.\[\]:]", "_", rule_file.stem) + ".py")  # pytest trips on these
    name = " ".join(word[0].upper() + word[1:] for word in re.findall(r"[^\s_-]+", rule_file.stem))
    sheet = rule_file.with_suffix(".csv")
    replacements = {'"My Game"': name, '"my_game.py"': rule_file.name, '"my_game.csv"': sheet.name}

    def filled(source: str) -> str:
        text = (PACKAGE_FOLDER / "templates" / source).read_text(encoding="utf-8")
        # Printable text in JSON's quotes means the same in Python and in TOML.
        return PLACEHOLDERS.sub(lambda placeholder: json.dumps(replacements[placeholder[0]], ensure_ascii=False), text)

    sources = {rule_file: f"{template}.py", study: f"{template}.toml", tests: f"test_{template}.py"}
    if (PACKAGE_FOLDER / "templates" / f"{template}.csv").exists():
        sources[sheet] = f"{template}.csv"
    write_new({path: filled(source) for path, source in sources.items()})
    return NewResult(name, template, rule_file, study, tests, sheet if sheet in sources else None)


def _read_template(given: object) -> str:
    """Return the template that a name or an alias stands for, or raise `InputError`."""
    name = re.sub(r"[ -]", "_", str(given).lower())
    if (name := ALIASES.get(name, name)) not in TEMPLATES:
        raise InputError(f'There is no template "{given}".{suggest(name, TEMPLATES)}')
    return name


def _read_rule_path(given: object) -> Path:
    """Return the path of the rule file to write, adding .py if needed, or raise `InputError` for a bad name."""
    if not isinstance(given, str | os.PathLike):
        raise InputError(f'new takes the name of a file to write, like "my_game.py", and not {given!r}.')
    typed = os.fsdecode(given)
    path = expand_path(typed)
    if not typed.isprintable():
        raise InputError(f"The name {typed!a} has a character that cannot be shown. Try a name like my_game.py.")
    if typed.endswith(("/", os.sep)) or path.name in ("", ".."):
        raise InputError(f'"{typed}" names no file. Add one, as in: fairgame new {_shell_path(path / "my_game.py")}')
    if "\\" in path.name:
        raise InputError(f'A study cannot name the file "{path.name}", as it has a \\. Write folders with /.')
    if not path.name[0].isalnum():
        raise InputError(f'The name "{path.name}" must start with a letter or a digit, like my_game.py.')
    if path.suffix.lower() != ".py":
        if path.suffix[1:].isalpha():
            better = _shell_path(path.with_suffix(".py"))
            raise InputError(f'A rule file ends in .py, and not in "{path.suffix}". Try: fairgame new {better}')
        path = path.with_name(f"{path.name}.py")
    if _shadows_module(path.stem):
        raise InputError(
            f'Python has its own use for the name "{path.stem}", and a file called {path.name} would get in its way. '
            f"Try: fairgame new {_shell_path(path.with_name(f'{path.stem}_game.py'))}"
        )
    return path


def _shadows_module(name: str) -> bool:
    """Say whether a file of this name would be imported in place of something else, as pytest looks beside it first."""
    if name in {"fairgame", "pytest", "conftest", *sys.stdlib_module_names}:
        return True
    installed = [folder for folder in sys.path if folder.endswith(("site-packages", "dist-packages"))]
    return name.isidentifier() and PathFinder.find_spec(name, installed) is not None


def _shell_path(path: Path) -> str:
    """Quote a path for the shell, so that it cannot be read as a flag or an @file."""
    return shell_quote(f".{os.sep}{path}" if str(path).startswith(("-", "@")) else str(path))
