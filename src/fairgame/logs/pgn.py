"""Reads the tags of a PGN file, the chess world's format for games, as a table. The moves are not read."""

import re

from fairgame.files.spreadsheets import Grid
from fairgame.files.text import decode

START = re.compile(rb'\s*\[[A-Za-z]\w* +"[^\r\n]*"\]\s*[\r\n]')
_TAG = re.compile(r'\s*\[(\w+) +"(.*)"\]\s*')


def pgn_grid(file: str, data: bytes) -> Grid:
    """Return a header of tag names and a row for each game, numbered by the line on which the game starts."""
    decoded = decode(data)
    games: dict[int, dict[str, str]] = {}
    tags: dict[str, str] = {}
    for number, line in enumerate(decoded.text.splitlines() if decoded else (), 1):
        if tag := _TAG.fullmatch(line):
            if not tags or tag[1] in tags:
                tags = games[number] = {}
            tags[tag[1]] = re.sub(r"\\(.)", r"\1", tag[2]).strip()
        elif line.strip():
            tags = {}
    header = tuple(dict.fromkeys(name for game in games.values() for name in game))
    rows = [tuple(game.get(name, "") for name in header) for game in games.values()]
    return Grid(file, [header, *rows], [0, *games])
