"""Formats a command for pasting: into a shell, or into Python for a game that has no file to name."""

import json
import os
import re
import shlex
from collections.abc import Sequence

KEYWORD_BY_OPTION = {"set": "rules"}  # where the Python keyword is not the name of the option


def shell_quote(token: str) -> str:
    """Return one argument of a command, quoted for this system's shell."""
    if os.name != "nt":
        return shlex.quote(token)
    return token if re.fullmatch(r"[\w.:=/\\-]+", token) else '"' + token.replace('"', '""') + '"'


def python_call(name: str, game: str, options: Sequence[str]) -> str:
    """Return the Python call for the command `name` with these `options`, on the game in the variable `game`."""
    arguments: dict[str, list[str]] = {}
    tokens = list(options)
    while tokens:
        option = tokens.pop(0).lstrip("-").replace("-", "_")
        is_switch = not tokens or tokens[0].startswith("--") or tokens[0] == "-n"
        literal = "True" if is_switch else _python_literal(tokens.pop(0))
        arguments.setdefault(KEYWORD_BY_OPTION.get(option, option), []).append(literal)
    keywords = [
        f"{keyword}={literals[0]}" if len(literals) == 1 else f"{keyword}=[{', '.join(literals)}]"
        for keyword, literals in arguments.items()
    ]
    return f"fg.{name}({', '.join([game, *keywords])})"


def _python_literal(token: str) -> str:
    return str(int(token)) if token.isascii() and token.isdigit() else json.dumps(token, ensure_ascii=False)
