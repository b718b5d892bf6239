"""Says what the keys of a JSON object suggest, and flattens its nested fields."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import Any

from fairgame.files.spreadsheets import cell_text
from fairgame.logs import headers
from fairgame.logs.headers import PER_SEAT_KINDS, normalize_header
from fairgame.logs.json_plays import JsonObject
from fairgame.logs.plays import LABEL_SEPARATOR

# The normalized key of an object that only groups fields.
_GROUP = re.compile("stats|results?|outcome|info|meta(?:data)?|data|details|summary|final|end|setup|attributes")
PERSONAL = (*PER_SEAT_KINDS, "seat", "position")  # the kinds of column that are about one player


@lru_cache(maxsize=4096)
def kind_of(header: str) -> str:
    """Return the kind of column that a header suggests, or "". One that names a seat, like `player1`, is "seated"."""
    meaning = headers.meaning(header)
    return "" if meaning is None else meaning.kind if meaning.seat is None else "seated"


@lru_cache(maxsize=4096)
def per_player_header(key: str) -> str:
    """Return the header for one value of a collection with a value for each player: "score" for `scores`. Else ""."""
    if kind_of(key) in ("winner", "turns", "rounds", "minutes"):
        return ""
    singulars = (key.removesuffix("s"), key.removesuffix("es"), key)
    return next((header for header in singulars if kind_of(header) in (*PERSONAL, "result")), "")


def is_plain(value: Any) -> bool:
    return not isinstance(value, dict | list)


def ungroup(fields: JsonObject) -> JsonObject:
    """Lift the fields out of objects that only group them, as in `"result": {"winner": "Red"}`."""
    lifted: JsonObject = {}
    for key, value in fields.items():
        groups = isinstance(value, dict) and _GROUP.fullmatch(normalize_header(key))
        if groups and any(kind_of(inner) not in ("", "seated") or per_player_header(inner) for inner in value):
            lifted |= {f"{key}.{inner}" if inner in fields else inner: one for inner, one in ungroup(value).items()}
        else:
            lifted[key] = value
    return lifted


def leaves(fields: JsonObject, prefix: str = "") -> Iterator[tuple[str, Any]]:
    """Yield each plain value, or list of them, under its dotted path."""
    for key, value in fields.items():
        if isinstance(value, dict):
            yield from leaves(value, f"{prefix}{key}.")
        elif is_plain(value) or all(map(is_plain, value)):
            yield prefix + key, value


def field_text(header: str, value: Any) -> str:
    if not isinstance(value, list):
        return cell_text(value)
    return (LABEL_SEPARATOR if kind_of(per_player_header(header)) == "role" else " & ").join(map(cell_text, value))
