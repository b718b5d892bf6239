"""Writes a command so that it can be pasted: into a shell, or into Python for a game that has no file to name."""

import json
import os
import re
import shlex
from collections.abc import Sequence

KEYWORDS = {"set": "rules"}


def quoted(word: str) -> str:
    """Return a word of a command as this system's shell must be given it."""
    if os.name != "nt":
        return shlex.quote(word)
    return word if re.fullmatch(r"[\w.:=/\\-]+", word) else '"' + word.replace('"', '""') + '"'


def python_call(name: str, game: str, options: Sequence[str]) -> str:
    """Return the call for a command's name, the variable that holds the game, and the words that would follow it."""
    given: dict[str, list[str]] = {}
    words = list(options)
    while words:
        key = words.pop(0).lstrip("-").replace("-", "_")
        is_switch = not words or words[0].startswith("--") or words[0] == "-n"
        given.setdefault(KEYWORDS.get(key, key), []).append("True" if is_switch else _literal(words.pop(0)))
    keywords = [f"{key}={each[0] if len(each) == 1 else '[' + ', '.join(each) + ']'}" for key, each in given.items()]
    return f"fg.{name}({', '.join([game, *keywords])})"


def _literal(word: str) -> str:
    return str(int(word)) if word.isascii() and word.isdigit() else json.dumps(word, ensure_ascii=False)
