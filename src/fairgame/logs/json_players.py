"""Finds the players of a play in JSON, and gathers the fields of each."""

import re
from collections.abc import Sequence
from typing import Any

from fairgame.files.spreadsheets import cell_text
from fairgame.logs.cell_parsing import normalize, parse_ordinal
from fairgame.logs.headers import normalize_header
from fairgame.logs.json_fields import field_text, is_plain, kind_of, leaves, per_player_header, ungroup
from fairgame.logs.json_plays import JsonObject

PLAYER_ID = "player id"
# Patterns for the normalized key of a collection of players, and of teams.
_PLAYERS = re.compile(
    "(?:player|participant|seat|competitor|contestant|member|user|agent|opponent|standing|result|ranking|placement)s|"
    "(?:player|final)(?:scores|results|stats|data|list|standings)|scores|scoreboard|entries|lineup|people|spieler"
)
_TEAMS = re.compile("teams|sides")


def player_keys(plays: Sequence[JsonObject]) -> list[str]:
    """Return the keys under which plays have their players, or things by player. Empty if a row a play will do."""
    found: dict[str, None] = {}
    for play in plays:
        if is_one_player(play):
            continue
        keys = [key for key, value in play.items() if _is_named_for_players(key, value)]
        keys = keys or [key for key, value in play.items() if _looks_like_players(value)][:1] or _sides(play)
        found |= dict.fromkeys(keys)
    return list(found)


def is_one_player(fields: JsonObject) -> bool:
    """Return whether an object is a row about one player, so that what it nests is that player's and no table."""
    kinds = {kind_of(key) for key, value in fields.items() if is_plain(value)}
    lists_players = any(
        (kind_of(key) == "players" and not is_plain(value)) or (isinstance(value, list) and _looks_like_players(value))
        for key, value in fields.items()
    )
    return bool(kinds & {"name", "seat"} and kinds & {"won", "result", "rank", "score"}) and not lists_players


def _is_named_for_players(key: str, value: Any) -> bool:
    word = normalize_header(key)
    is_named = bool(_PLAYERS.fullmatch(word) or _TEAMS.fullmatch(word))
    if isinstance(value, list):
        return is_named and bool(value) and all(isinstance(one, dict) for one in value)
    if not isinstance(value, dict) or not value or any(kind_of(inner) in ("name", "score") for inner in value):
        return False
    return is_named or (bool(per_player_header(key)) and len(value) > 1 and all(map(is_plain, value.values())))


def _looks_like_players(value: Any) -> bool:
    """Return whether a collection under an unknown key has objects with a result, and not moves, whose names repeat."""
    items = list(value.values()) if isinstance(value, dict) else value
    if not isinstance(items, list) or len(items) < 2 or not all(isinstance(item, dict) for item in items):
        return False
    players = [_player_fields(item) for item in items]
    names = [name for player in players if (name := player_field(player, "name") or player_field(player, "seat"))]
    has_result = any(
        player_field(player, kind) for player in players for kind in ("won", "winner", "rank", "score", "result")
    )
    return has_result and len(set(names)) == len(names) and (bool(names) or isinstance(value, dict))


def _sides(play: JsonObject) -> list[str]:
    """Return the keys of the players of a play such as `{"white": {"name": ...}, "black": {"name": ...}}`."""
    objects = {key: value for key, value in play.items() if isinstance(value, dict) and kind_of(key) != "seated"}
    people = {key: value for key, value in objects.items() if kind_of(key) in ("", "winner") and value}
    sides = [key for key, value in people.items() if sum(set(value) == set(other) for other in people.values()) > 1]
    known = {"white", "black", "home", "away", "winner", "loser", "attacker", "defender"}
    has_results = all(any(kind_of(field) in ("score", "won", "rank", "role") for field in play[key]) for key in sides)
    return sides if has_results or {key.casefold() for key in sides} <= known else []


def _player_fields(player: JsonObject) -> dict[str, str]:
    """Return a player's fields by header. Its id is the player's, and not the play's."""
    fields = {}
    for key, value in leaves(ungroup(player)):
        header = PLAYER_ID if normalize_header(key) in ("id", "playerid", "userid", "uid") else key
        if isinstance(value, list) and kind_of(per_player_header(key)) == "role":
            header = per_player_header(key)
        fields[header] = field_text(key, value)
    return fields


def player_field(player: dict[str, str], kind: str) -> str:
    """Return a player's first field of a kind, or "". A name comes before an id."""
    found = [text for header, text in player.items() if kind_of(header) == kind and header != PLAYER_ID and text]
    return found[0] if found else player.get(PLAYER_ID, "") if kind == "name" else ""


def players_of(play: JsonObject, keys: Sequence[str]) -> list[dict[str, str]]:
    """Return the fields of each player of a play, joined from all the collections that describe them."""
    present = [key for key in keys if play.get(key)]
    if present and set(present) <= set(_sides(play)) and not any(_is_named_for_players(k, play[k]) for k in present):
        return _collection("players", {key: play[key] for key in present})
    parts = [_collection(key, play[key]) for key in present]
    if not parts:
        return []
    parts = [part for part in parts if not _repeats_names(part)] or parts[:1]  # scores by round are no players
    parts.sort(key=lambda part: -max(map(len, part), default=0))
    players = parts[0]
    for part in parts[1:]:
        _join(players, part)
    return players


def _repeats_names(players: Sequence[dict[str, str]]) -> bool:
    names = [
        player.get(PLAYER_ID) or player_field(player, "seat") or player_field(player, "name") for player in players
    ]
    return len(set(filter(None, names))) < sum(map(bool, names))


def _collection(key: str, value: Any) -> list[dict[str, str]]:
    """Return the players in one list or mapping. A team's fields go to each of its members."""
    if is_plain(value):
        return []
    header = per_player_header(key) or key
    players = []
    for label, item in value.items() if isinstance(value, dict) else ((None, item) for item in value):
        if isinstance(item, list) and _TEAMS.fullmatch(normalize_header(key)):
            item = {"players": item}
        members = (
            [inner for inner in item if _PLAYERS.fullmatch(normalize_header(inner))] if isinstance(item, dict) else []
        )
        if members and _TEAMS.fullmatch(normalize_header(key)):
            team = _player_fields({inner: one for inner, one in item.items() if inner not in members})
            name = label or player_field(team, "name")
            team = {inner: text for inner, text in team.items() if kind_of(inner) != "name"}
            players += [{"team": name} | team | one for one in _collection(members[0], item[members[0]])]
            continue
        fields = _player_fields(item) if isinstance(item, dict) else {header: field_text(key, item)}
        if label is not None:
            if kind_of(header) in ("seat", "position") and is_plain(item) and parse_ordinal(fields[header]) is None:
                fields = {"player": fields[header]}
            elif kind_of(header) == "name" and is_plain(item) and _label_header(label, fields) == PLAYER_ID:
                fields = fields if label.isdecimal() else {"value": fields[header]}  # of a name: --column says what
            fields = {_label_header(label, fields): cell_text(label)} | fields
        players.append(fields)
    return players


def _label_header(label: str, fields: dict[str, str]) -> str:
    """Return what the key of a player in a mapping is: a name, unless the player has one."""
    if label.casefold() in ("winner", "loser"):
        return "outcome"
    if label.casefold() in ("white", "black") and (player_field(fields, "name") or not player_field(fields, "role")):
        return "side"
    if not player_field(fields, "name"):
        return "player"
    if parse_ordinal(label) is not None and not label.isdecimal() and not player_field(fields, "seat"):
        return "seat"
    return "key" if PLAYER_ID in fields else PLAYER_ID


def _join(players: list[dict[str, str]], more: Sequence[dict[str, str]]) -> None:
    """Add to each player the fields of the entry with the same name, id or side. Anybody new is another player."""

    def handles(player: dict[str, str]) -> set[str]:
        return {normalize(text) for key, text in player.items() if kind_of(key) == "name" or key in ("side", "key")} - {
            ""
        }

    for position, entry in enumerate(more):
        same = [player for player in players if handles(player) & handles(entry)]
        same = same or [
            one
            for one in players
            if player_field(entry, "seat") and player_field(one, "seat") == player_field(entry, "seat")
        ]
        if not same and not handles(entry) and len(more) == len(players):
            same = [players[position]]
        if same:
            known = handles(same[0])
            for key, text in entry.items():
                is_known_name = kind_of(key) == "name" and normalize(text) in known
                if not is_known_name and same[0].setdefault(key, text) != text:
                    same[0][f"{key} (again)"] = text  # a rival column, which the reader asks about
        else:
            players.append(dict(entry))
