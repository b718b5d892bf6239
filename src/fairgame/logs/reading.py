"""Reads a log of any kind: detects its format and layout, and calls the reader for that."""

import os
import re
from typing import Any

from fairgame.errors import InputError
from fairgame.files import spreadsheets
from fairgame.files.atomic import expand_path
from fairgame.logs import bgg, bgstats
from fairgame.logs.assembly import assemble
from fairgame.logs.duels import read_duel_results
from fairgame.logs.json_columns import json_source
from fairgame.logs.json_plays import find_plays, parse_json
from fairgame.logs.log_layout import LogLayout, holds_titles, infer_layout
from fairgame.logs.long_format import read_long_format
from fairgame.logs.opponents import confirm_opponents
from fairgame.logs.plausibility import check_reading
from fairgame.logs.plays import Plays, ReadOptions, ReadReport, SkippedRows
from fairgame.logs.sides import find_sides
from fairgame.logs.simulated import is_simulated, read_simulated
from fairgame.logs.sources import Source, file_source, frame_source
from fairgame.logs.wide_format import read_wide_format


def read_plays(log: Any, options: ReadOptions) -> Plays:
    """Return the plays of a file or of a DataFrame."""
    if hasattr(log, "iloc") and hasattr(log, "columns"):
        return _from_columns(frame_source(log, "The DataFrame"), options)
    if not isinstance(log, str | os.PathLike):
        raise InputError(f"A log is the path of a file or a pandas DataFrame, and not a {type(log).__name__}.")
    path = expand_path(log)
    # The start of a file may end inside a character, so it is matched as bytes, less byte order marks and padding.
    start = spreadsheets.read_bytes(path, 400).translate(None, b"\xef\xbb\xbf\xfe\xff\x00")
    report = ReadReport(path.name)
    if re.match(rb"\s*<(?:\?xml|!--|!DOCTYPE plays|plays\b)", start):
        return assemble(bgg.read_export(spreadsheets.read_bytes(path), options, report), options, report)
    if not re.match(rb'[\s[]*\{\s*["}]', start):
        return _from_columns(file_source(path, options.sheet), options)
    content = parse_json(spreadsheets.read_bytes(path), path.name)
    if bgstats.is_export(content):
        return assemble(bgstats.read_export(content, options, report), options, report)
    plays, notes = find_plays(content, options.sheet, path.name)
    return _from_columns(*json_source(plays, options, path.name, notes))


def _from_columns(source: Source, options: ReadOptions) -> Plays:
    """Read a tabular log, as a simulator's rows, in long format or in wide format."""
    if not source.rows:
        raise InputError(f"{source.name} has no plays under its header. Give it a row for each play.")
    report = ReadReport(source.name, notes=list(source.notes))
    report.skipped += [SkippedRows(reason, rows) for reason, rows in source.skipped.items() if rows]
    if not options.columns and options.title is None and is_simulated(source):
        return read_simulated(source, options, report)
    layout = infer_layout(source, options)
    find_sides(layout, report)
    confirm_opponents(layout, report)
    read_duel_results(layout)
    read = read_long_format if _is_long_format(layout) else read_wide_format
    records = read(layout, options, report)
    check_reading(layout, records, report)
    return assemble(records, options, report)


def _is_long_format(layout: LogLayout) -> bool:
    """Return whether a log is in long format, with one row a player, and not in wide format, with one row a game."""
    if layout.sides:
        return False
    if layout.one("opponent"):
        return True
    seated = [meaning for meaning in layout.meanings.values() if meaning.seat is not None]
    if layout.rows_in_seat_order or (layout.one("seat") and not any(meaning.chosen for meaning in seated)):
        return True
    if len(seated) > 1:  # next to one name and one total, "Score 1" and "Score 2" are rounds, not seats
        has_player_result = layout.one("name") and any(map(layout.one, ("score", "rank", "won", "position")))
        return bool(has_player_result) and not any(meaning.chosen or meaning.kind == "name" for meaning in seated)
    if layout.one("winner") or layout.one("first_won"):
        game_column = layout.one("game") or layout.one("date")
        repeats = game_column is not None and len(set(game_column.filled)) <= len(game_column.texts) / 1.5
        return repeats and any(map(layout.one, ("name", "position", "role")))
    if any(map(layout.one, ("name", "position", "rank", "first"))):
        return True
    game_column = layout.one("game")  # without one, a result beside no player is the whole table's
    if layout.one("won") or layout.one("result"):
        return (
            game_column is not None
            and len(set(game_column.filled)) < len(game_column.texts)
            and not holds_titles(game_column)
        )
    return any(map(layout.one, ("score", "role")))
