"""Flattens plays in JSON into columns, so that they are read and checked like any table.

Players that are objects, or the keys of a mapping, become a row each. Lists of plain values, such as
`"scores": [9, 4]`, become a column for each seat.
"""

import re
from collections.abc import Sequence
from dataclasses import replace

from fairgame.errors import InputError
from fairgame.files.spreadsheets import cell_text
from fairgame.logs.cell_parsing import parse_flag, parse_ordinal
from fairgame.logs.headers import normalize_header
from fairgame.logs.json_fields import PERSONAL, field_text, kind_of, leaves, per_player_header, ungroup
from fairgame.logs.json_players import PLAYER_ID, is_one_player, player_field, player_keys, players_of
from fairgame.logs.json_plays import JsonObject
from fairgame.logs.log_layout import holds_titles
from fairgame.logs.plays import ReadOptions
from fairgame.logs.sources import Column, Source, frame_source

PLAY_NUMBER = "place in the file"  # the header of the column that says which play a row came from


def json_source(
    plays: Sequence[JsonObject], options: ReadOptions, file: str, notes: Sequence[str]
) -> tuple[Source, ReadOptions]:
    """Return the plays as columns, and the options with what the nesting shows of them added."""
    named = {normalize_header(header) for _, header in options.columns}
    plays = [ungroup(play) for play in plays]
    keys = player_keys(plays)
    if not keys:
        import pandas as pd

        frame = pd.DataFrame([_wide_row(play, named) for play in plays])
        return replace(frame_source(frame, file), notes=notes), options
    rows: list[dict[str, str]] = []
    numbers: list[int] = []
    tables = [players_of(play, keys) for play in plays]
    personal = {header for players in tables for player in players for header in player}
    for number, (play, players) in enumerate(zip(plays, tables, strict=True), 1):
        facts = _facts({key: value for key, value in play.items() if key not in keys}, players, personal)
        _name_by_id(facts, players, f"{file}, play {number}")
        rows += [{PLAY_NUMBER: str(number)} | facts | player for player in players or [{}]]
        numbers += [number] * max(len(players), 1)
    order = sorted(dict.fromkeys(header for row in rows for header in row), key=lambda header: header == PLAYER_ID)
    columns = [
        Column(header, place, [row.get(header, "") for row in rows], file, numbers)
        for place, header in enumerate(order)
    ]
    known = [] if any(kind in ("game", "id") for kind, _ in options.columns) else [("game", PLAY_NUMBER)]
    if not any(kind == "title" for kind, _ in options.columns) and "title" not in map(kind_of, order):
        titles = [one.header for one in columns if normalize_header(one.header) == "game" and holds_titles(one)]
        known += [("title", header) for header in titles[:1] if normalize_header(header) not in named]
    source = Source(file, columns, numbers, notes=[*notes, "A row has the number of the play that it came from."])
    return source, replace(options, columns=[*known, *options.columns])


def _wide_row(play: JsonObject, named: set[str]) -> JsonObject:
    """Return a play as one row. A list with a value for each seat is spread, unless --column names it whole."""
    row = {}
    flat = dict(leaves(play))
    spreads = not is_one_player(play) and not any(
        isinstance(value, list) and normalize_header(key) in named and kind_of(key) != "winner"
        for key, value in flat.items()
    )
    for key, value in flat.items():
        if not isinstance(value, list):
            row[key] = value
        elif spreads and (header := per_player_header(key)):
            names = next((one for other, one in flat.items() if kind_of(other) == "players"), None)
            if kind_of(header) == "rank" and isinstance(names, list) and all(name in value for name in names):
                if all(isinstance(name, str) for name in names):
                    value = [value.index(name) + 1 for name in names]  # names, from first place to last
            elif kind_of(header) in ("seat", "position") and any(
                parse_ordinal(cell_text(one)) is None for one in value
            ):
                header = "player"  # names, in the order of play
            header = "name" if kind_of(header) == "name" else header
            row |= {f"player {seat} {header}": one for seat, one in enumerate(value, 1)}
        else:
            row[key] = field_text(key, value)
    return row


def _facts(fields: JsonObject, players: list[dict[str, str]], personal: set[str]) -> dict[str, str]:
    """Return the fields of the play as a whole. A list with a value for each player goes to the players instead.

    A play's own `name` or `rank` is not a player's, so it gets a header that says so.
    """
    facts = {}
    for key, value in leaves(fields):
        header = per_player_header(key)
        if isinstance(value, list) and header:
            texts = [cell_text(one) for one in value]
            names = [player_field(player, "name") for player in players]
            if kind_of(header) == "name" and set(names) <= set(texts):  # the others have no score, but they played
                players += [{"player": text} for text in texts if text not in names]
                players.sort(key=lambda player: texts.index(player_field(player, "name")))
                continue
            if kind_of(header) in ("seat", "position", "rank") and sorted(names) == sorted(texts):  # names, in order
                texts = [str(texts.index(name) + 1) for name in names]
            if len(texts) == len(players):
                for player, text in zip(players, texts, strict=True):
                    player.setdefault(header, text)
                continue
        is_table_result = kind_of(key) == "won" and parse_flag(cell_text(value)) is not None
        is_personal = key in personal or (kind_of(key) in (*PERSONAL, "seated") and not is_table_result)
        facts[f"match.{key}" if is_personal else key] = field_text(key, value)
    return facts


def _name_by_id(facts: dict[str, str], players: Sequence[dict[str, str]], where: str) -> None:
    """Put names in place of players' ids in the fields that say who won and who went first."""
    names = {player[PLAYER_ID]: player_field(player, "name") for player in players if player.get(PLAYER_ID)}
    seated = {player_field(player, "seat"): player_field(player, "name") for player in players}
    for header, text in facts.items():
        word = normalize_header(header)
        ids = text.split(" & ")
        if kind_of(header) not in ("winner", "first") or not set(ids) <= set(names) or re.search("seat|index", word):
            continue
        if not word.endswith("id") and any(seated.get(one, names[one]) != names[one] for one in ids):
            raise InputError(
                f"{where}: \"{header}\" is {text}, which is one player's id and another's seat. "
                f'Rename it "{header}_id" or "{header}_seat".'
            )
        facts[header] = " & ".join(names[one] for one in ids)
