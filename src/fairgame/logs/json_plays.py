"""Parses JSON or JSON Lines, and finds the plays in it, however they are wrapped."""

import json
import re
from collections.abc import Iterator
from typing import Any

from fairgame.errors import InputError
from fairgame.files.text import decode
from fairgame.logs import headers

JsonObject = dict[str, Any]
# Patterns for the normalized key of a list of plays.
_PLAYS = re.compile("(?:game|play|match|playtest|session|table|round|run|trial|event|tournament|log|record)e?s|history")
_SURELY_PLAYS = re.compile("(?:game|play|match|playtest)e?s")
_RESULTS = ("winner", "won", "result", "rank", "score", "first_won", "position")
_SPACE = re.compile(r"\s*")
MAX_DEPTH = 40


def parse_json(data: bytes, file: str) -> Any:
    """Return what a JSON file holds. Several values in a row, as in JSON Lines, are returned as a list."""
    if (decoded := decode(data)) is None:
        raise InputError(f"{file} cannot be read as JSON: it is not text.")
    text, decoder = decoded.text.rstrip(), json.JSONDecoder()
    values, end = [], 0
    try:
        while space := end < len(text) and _SPACE.match(text, end):
            value, end = decoder.raw_decode(text, space.end())
            values.append(value)
    except (ValueError, RecursionError) as error:
        raise InputError(f"{file} cannot be read as JSON: {error}.") from None
    level = values
    for _ in range(MAX_DEPTH):
        level = [child for value in level for child in _children(value) if isinstance(child, dict | list)]
    if level:
        raise InputError(f"{file} is nested more than {MAX_DEPTH} deep, which no log of plays is.")
    return values[0] if len(values) == 1 else values


def find_plays(content: Any, wanted: str | None, file: str) -> tuple[list[JsonObject], list[str]]:
    """Return the plays, and notes on where they were found. `wanted` is the key of their list, from --sheet."""
    if isinstance(content, list):
        return _unwrap(content, file), []
    lists = dict(_collections(content, ""))
    if wanted is not None:
        if wanted not in lists:
            raise InputError(f'{file} has no list "{wanted}". It has {_quoted(lists) or "none"}.')
        return _unwrap(lists[wanted], file), []
    likely = [path for path, items in lists.items() if _has_result(items[:50])] or list(lists)
    likely = [path for path in likely if _PLAYS.fullmatch(_last_word(path))] or likely
    if not likely:
        if _has_result(content):
            return [content], []
        raise InputError(
            f"{file} is JSON, but has no list of plays. Give it an object for each play, or export from BG Stats."
        )
    if len(likely) > 1:
        raise InputError(f"{file} has several lists that may be plays: {_quoted(likely)}. Pick one with --sheet.")
    path = likely[0]
    if _last_word(path) in ("players", "participants", "seats") and path in content:  # the file is one play
        return [content], []
    others = [other for other in lists if other != path]
    notes = [f'Only the list "{path}" was read, and not {_quoted(others)}. To read another, use --sheet.']
    return _unwrap(lists[path], file), notes if others else []


def _children(value: Any) -> Any:
    return value.values() if isinstance(value, dict) else value if isinstance(value, list) else ()


def _collections(value: JsonObject, path: str) -> Iterator[tuple[str, list[Any]]]:
    """Yield the path and the items of each outermost list of objects, or mapping from ids to objects."""
    items = list(value.values())
    if len(items) > 1 and all(isinstance(item, dict) for item in items) and _look_alike(items):
        yield path, items
        return
    for key, item in value.items():
        inner = f"{path}.{key}" if path else key
        if isinstance(item, dict):
            yield from _collections(item, inner)
        elif isinstance(item, list) and any(isinstance(one, dict | list) for one in item):
            yield inner, item


def _look_alike(objects: list[JsonObject]) -> bool:
    """Return whether objects have most of their keys in common, as records of one kind do."""
    common = set(objects[0]).intersection(*objects[1:])
    return 2 * len(common) > min(map(len, objects))


def _has_result(value: Any) -> bool:
    """Return whether any key, at any depth, names a result."""
    if isinstance(value, dict):
        meanings = (headers.meaning(key) or headers.meaning(key.removesuffix("s")) for key in value)
        if any(meaning and meaning.kind in _RESULTS for meaning in meanings):
            return True
    return any(map(_has_result, _children(value)))


def _unwrap(items: list[Any], file: str) -> list[JsonObject]:
    """Return the plays among some items. An item is a play, a bare list of its players, or an evening of plays."""
    plays = []
    for number, item in enumerate(items, 1):
        if isinstance(item, list) and all(isinstance(one, dict) for one in item):
            plays.append({"players": item})
        elif not isinstance(item, dict):
            raise InputError(f"{file}: item {number} of the list of plays is no object. Give it one for each play.")
        elif key := next((key for key, value in item.items() if _holds_plays(key, value)), None):
            shared = {name: value for name, value in item.items() if not isinstance(value, dict | list)}
            shared = {name: value for name, value in shared.items() if not _has_result({name: None})}
            plays += [shared | play for play in _unwrap(item[key], file)]
        else:
            plays.append(item)
    return plays


def _holds_plays(key: str, value: Any) -> bool:
    is_named = isinstance(value, list) and _SURELY_PLAYS.fullmatch(headers.normalize_header(key))
    return bool(is_named) and all(isinstance(one, dict) for one in value) and (not value or _has_result(value))


def _last_word(path: str) -> str:
    return headers.normalize_header(path.rpartition(".")[2])


def _quoted(names: Any) -> str:
    return ", ".join(f'"{name}"' for name in list(names)[:10])
