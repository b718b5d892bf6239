"""Reads a log of any kind: finds its layout, and hands it to the reader of that."""

import os
import re
from typing import Any

from fairgame.errors import InputError
from fairgame.files import spreadsheets
from fairgame.files.atomic import path_of
from fairgame.logs import bgstats
from fairgame.logs.assembly import assemble
from fairgame.logs.by_game import read_by_game
from fairgame.logs.by_player import read_by_player
from fairgame.logs.columns import LogLayout, names_titles, recognise
from fairgame.logs.plays import Account, Aside, Plays, Wishes
from fairgame.logs.simulated import is_simulated, read_simulated
from fairgame.logs.sources import Source, file_source, frame_source


def read_plays(log: Any, wishes: Wishes) -> Plays:
    """Return the plays of a file or of a DataFrame."""
    if hasattr(log, "iloc") and hasattr(log, "columns"):
        return _from_columns(frame_source(log, "The DataFrame"), wishes)
    if not isinstance(log, str | os.PathLike):
        raise InputError(f"A log is the path of a file or a pandas DataFrame, and not a {type(log).__name__}.")
    path = path_of(log)
    # The start of a file may end inside a character, so it is matched as bytes, less byte order marks and padding.
    start = spreadsheets.read_bytes(path, 400).translate(None, b"\xef\xbb\xbf\xfe\xff\x00")
    if not re.match(rb'\s*(?:\[\s*)?\{\s*["}]', start):
        return _from_columns(file_source(path, wishes.sheet), wishes)
    held = bgstats.parsed(spreadsheets.read_bytes(path), path.name)
    if isinstance(held, list) and all(isinstance(row, dict) for row in held):
        import pandas as pd

        return _from_columns(frame_source(pd.DataFrame(held), path.name), wishes)
    account = Account(path.name)
    return assemble(bgstats.read_export(held, wishes, account), wishes, account)


def _from_columns(source: Source, wishes: Wishes) -> Plays:
    if not source.rows:
        raise InputError(f"{source.name} has no plays under its header. Give it a row for each play.")
    account = Account(source.name, notes=list(source.notes))
    account.aside += [Aside(reason, rows) for reason, rows in source.aside.items() if rows]
    if not wishes.columns and wishes.title is None and is_simulated(source):
        return read_simulated(source, wishes, account)
    layout = recognise(source, wishes)
    read = read_by_player if _has_a_row_a_player(layout) else read_by_game
    return assemble(read(layout, wishes, account), wishes, account)


def _has_a_row_a_player(layout: LogLayout) -> bool:
    seated = [one for one in layout.meanings.values() if one.seat is not None]
    if layout.seats_by_row or (layout.one("seat") and not any(one.chosen for one in seated)):
        return True
    if len(seated) > 1:  # beside one name and one total, "Score 1" and "Score 2" are of rounds
        own = layout.one("name") and any(map(layout.one, ("score", "rank", "won", "position")))
        return bool(own) and not any(one.chosen or one.kind == "name" for one in seated)
    if layout.one("winner") or layout.one("first_won"):
        games = layout.one("game") or layout.one("date")
        repeats = games is not None and len(set(games.filled)) <= len(games.texts) / 1.5
        return repeats and any(map(layout.one, ("name", "position", "role")))
    if any(map(layout.one, ("name", "position", "rank", "first"))):
        return True
    games = layout.one("game")  # without one, a result beside no player is the whole table's
    if layout.one("won") or layout.one("result"):
        return games is not None and len(set(games.filled)) < len(games.texts) and not names_titles(games)
    return any(map(layout.one, ("score", "role")))
