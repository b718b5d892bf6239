"""Writes the words of a command so that it can be pasted into a shell."""

import os
import re
import shlex


def quoted(word: str) -> str:
    """Return a word of a command as this system's shell must be given it."""
    if os.name != "nt":
        return shlex.quote(word)
    return word if re.fullmatch(r"[\w.:=/\\-]+", word) else '"' + word.replace('"', '""') + '"'
