"""Writes a command so that it can be pasted: into a shell, or into Python for a game that has no file to name."""

import json
import os
import re
import shlex
from collections.abc import Sequence

KEYWORDS = {"set": "rules"}
FLAGS = ("rotate", "shortest")


def quoted(word: str) -> str:
    """Return a word of a command as this system's shell must be given it."""
    if os.name != "nt":
        return shlex.quote(word)
    return word if re.fullmatch(r"[\w.:=/\\-]+", word) else '"' + word.replace('"', '""') + '"'


def python_call(name: str, game: str, options: Sequence[str]) -> str:
    """Return the call for a command's name, the variable that holds the game, and the words that would follow it."""
    given: dict[str, list[str]] = {}
    words = iter(options)
    for word in words:
        key = word.lstrip("-").replace("-", "_")
        given.setdefault(KEYWORDS.get(key, key), []).append("True" if key in FLAGS else _literal(next(words)))
    keywords = [f"{key}={each[0] if len(each) == 1 else '[' + ', '.join(each) + ']'}" for key, each in given.items()]
    return f"fg.{name}({', '.join([game, *keywords])})"


def _literal(word: str) -> str:
    return str(int(word)) if word.isascii() and word.isdigit() else json.dumps(word, ensure_ascii=False)
