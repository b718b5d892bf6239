"""Parses a command line into a `Request`, with suggestions for misspelled commands and options."""

import argparse
import glob
import os
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NoReturn

from fairgame.errors import InputError, suggest
from fairgame.files.atomic import expand_path
from fairgame.questions import registry
from fairgame.questions.options import SET, Command, Option, switch

DESCRIPTION = "Is this game fair? Write the rules once, then simulate them, solve them and read the report."
JSON_OPTION = switch("--json", "print one JSON object")


@dataclass(frozen=True)
class Request:
    """A parsed command line: the public function to call, its arguments, and whether to print JSON."""

    name: str
    subject: Any
    options: dict[str, Any]
    json: bool


class Parser(argparse.ArgumentParser):
    """An argument parser that raises `InputError`. It refuses abbreviations, which a new option could break."""

    def __init__(self, prog: str, description: str, examples: Sequence[str], **kwargs: Any) -> None:
        super().__init__(
            prog,
            description=description,
            epilog="examples:\n" + "\n".join(f"  fairgame {example}" for example in examples),
            formatter_class=argparse.RawDescriptionHelpFormatter,
            allow_abbrev=False,
            **kwargs,
        )

    def error(self, message: str) -> NoReturn:
        raise InputError(f"{message[0].upper()}{message[1:]}. See `{self.prog} --help`.")


def declared_commands() -> dict[str, Command]:
    """Return the declaration of each command, by name."""
    return {question.name: question.module().COMMAND for question in registry.commands()}


def parse(argv: Sequence[str]) -> Request:
    """Parse a command line. For help or the version, print it and raise `SystemExit`."""
    commands = declared_commands()
    name, *rest = argv or ["--help"]
    if name == "help":
        name, rest = (rest[0], ["--help"]) if rest else ("--help", [])
    if name in commands:
        return _parse_command(name, commands[name], rest)
    if name == "--version":
        _print_version()
        raise SystemExit(0)
    if name in ("-h", "--help"):
        _print_overview()
        raise SystemExit(0)
    if name.startswith("-"):
        raise InputError(f'The command comes first, before "{name}". Choose from: {", ".join(commands)}.')
    raise InputError(f'There is no command "{name}".{suggest(name, commands)}')


def _print_version() -> None:
    from importlib import metadata

    print("fairgame", metadata.version("fairgame"))


def _print_overview() -> None:
    commands = declared_commands()
    width = max(map(len, commands))
    lines = "\n".join(f"  {name:{width}}  {command.answers}" for name, command in commands.items())
    examples = ("list", "new my_game.py", "report my_game.py", "simulate --help")
    parser = Parser(
        "fairgame", f"{DESCRIPTION}\n\ncommands:\n{lines}", examples, usage="fairgame COMMAND [GAME] [options]"
    )
    parser.add_argument("--version", action="store_true", help="show the version and exit")
    parser.print_help()


def _parse_command(name: str, command: Command, argv: Sequence[str]) -> Request:
    """Parse the arguments that follow a command's name."""
    parser = Parser(f"fairgame {name}", command.answers, command.examples)
    parser.add_argument(
        "subject", metavar=command.operand.metavar, help=command.operand.help, nargs=command.operand.count
    )
    options = (*command.options, JSON_OPTION)
    for option in options:
        _add_option(parser, option)
    known, unknown = parser.parse_known_intermixed_args(argv)
    if flags := [word.partition("=")[0] for word in unknown if word.startswith("-")]:
        hint = suggest(flags[0], [option.flag for option in options])
        if flags[0].startswith("--") and SET in options:
            hint += f" If it is a rule, write --set {flags[0][2:].replace('-', '_')}=VALUE."
        raise InputError(f'{name} has no option "{flags[0]}".{hint}')
    if unknown:
        hint = f"To change a rule, write --set {unknown[0]}." if "=" in unknown[0] else "An option takes one value."
        raise InputError(f'{name} cannot use "{unknown[0]}". {hint} See `{parser.prog} --help`.')
    arguments = vars(known)
    subject = arguments.pop("subject")
    if isinstance(subject, list):
        subject = [path for word in subject for path in _expand_wildcards(word)]
    as_json = arguments.pop("json", False)
    return Request(name=name, subject=subject, options=arguments, json=as_json)


def _expand_wildcards(word: str) -> list[str]:
    """Return the files that `*` and `?` match, or else the word. The shells of Windows leave this to the program."""
    if os.path.lexists(word) or not {"*", "?"} & set(word):
        return [word]
    pattern = str(expand_path(word)).replace("[", "[[]")  # a bracket is part of a name
    return sorted(glob.glob(pattern)) or [word]  # noqa: PTH207


def _add_option(parser: Parser, option: Option) -> None:
    """Add an option, which is passed on to the public function only if it was typed."""
    kwargs: dict[str, Any] = {"action": "store_true"}
    if option.metavar:
        kwargs = {"action": "append" if option.repeats else "store", "metavar": option.metavar}
    default = option.if_not_typed or argparse.SUPPRESS
    parser.add_argument(
        option.flag, dest=option.keyword, help=option.help.replace("%", "%%"), default=default, **kwargs
    )
