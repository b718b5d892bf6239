"""Reads the JSON export of the BG Stats app."""

import json
from collections.abc import Mapping
from typing import Any

from fairgame.errors import InputError
from fairgame.files import spreadsheets
from fairgame.files.spreadsheets import cell_text
from fairgame.files.text import decode
from fairgame.logs import cells
from fairgame.logs.assembly import IGNORED, TOGETHER
from fairgame.logs.plays import Account, Wishes
from fairgame.logs.records import Entry, Record

FIELDS = (
    ("gameRefId", "the title"),
    ("playerRefId", "the player's name"),
    ("startPosition", "the seat"),
    ("startPlayer", "seat 1, where there is no startPosition"),
    ("winner", "whether the player won"),
    ("rank", "the finishing place, where nobody is marked as winner"),
    ("score", "the score"),
    ("role", "the player's role"),
    ("rounds", "the length in rounds"),
    ("durationMin", "the length in minutes"),
)
Object = Mapping[str, Any]


def parsed(data: bytes, file: str) -> Any:
    """Return what a JSON file holds."""
    if (decoded := decode(data)) is None:
        raise InputError(f"{file} cannot be read as JSON: it is not text.")
    try:
        return json.loads(decoded.text)
    except (ValueError, RecursionError) as error:
        raise InputError(f"{file} cannot be read as JSON: {error}.") from None


def read_export(export: Any, wishes: Wishes, account: Account) -> list[Record]:
    """Return every play of an export. Plays are numbered from 1, in the file's order."""
    if not isinstance(export, dict) or not isinstance(export.get("plays"), list):
        raise InputError(
            f'{account.file} is JSON, but no export of BG Stats: it has no list of "plays".'
            " Export your plays from the app, or save them as CSV."
        )
    role = "role"
    for kind, field in wishes.columns:
        if field.casefold() != "role":
            raise InputError("An export's fields are fixed. --column can only rename its role: --column faction=role.")
        role = kind
    account.layout, account.unit = "an export of BG Stats", "play"
    account.columns += FIELDS
    try:
        games, people = ({one.get("id"): one for one in export.get(key) or ()} for key in ("games", "players"))
        records = [
            _record(number, play, games.get(play.get("gameRefId"), {}), people, role)
            for number, play in enumerate(export["plays"], 1)
        ]
    except (AttributeError, TypeError):
        raise InputError(f"{account.file} is not laid out as BG Stats exports it. Export it again.") from None
    for record in records:
        record.lowest_wins |= wishes.lowest_wins
    return records


def _record(number: int, play: Object, game: Object, people: Mapping[Any, Object], role: str) -> Record:
    scores = play.get("playerScores") or []
    entries = [
        Entry(
            cells.ordinal(cell_text(one.get("startPosition"))),
            cell_text(people.get(one.get("playerRefId"), {}).get("name")),
            _is(one.get("winner")) or None,
            _number(one.get("rank")) or None,
            None if _is(game.get("noPoints")) else _number(one.get("score")),
            {role: cell_text(one.get("role"))},
        )
        for one in scores
    ]
    _seat(entries, [_is(one.get("startPlayer")) for one in scores])
    together = _is(game.get("cooperative"))
    record = Record([number], entries, cell_text(game.get("name")) or f"Game {play.get('gameRefId')}")
    record.mode = TOGETHER if together else "played in teams" * _is(play.get("usesTeams"))
    record.lowest_wins = not _is(game.get("highestWins", True))
    lengths = {"rounds": _number(play.get("rounds")), "minutes": _number(play.get("durationMin"))}
    record.lengths = {kind: length for kind, length in lengths.items() if length}
    if together or len(entries) == 1:  # where no winner is a loss
        won = any(entry.won for entry in entries)
        for entry in entries:
            entry.won = won
    typed = [cell_text(one.get("score")) for one in scores if _number(one.get("score")) is None]
    if odd := next((text for text in typed if cells.folded(text) not in ("", *cells.OUT)), ""):
        record.fault = f'the score "{odd}" is no number and no sum'
    if _is(play.get("ignored")):
        record.fault = IGNORED
    return record


def _seat(entries: list[Entry], starts: list[bool]) -> None:
    """Mend the seats of a play. The position may be free text or a place on the board, and the start player is not."""
    if {entry.seat for entry in entries} == set(range(len(entries))):  # counted from 0
        for entry in entries:
            entry.seat = (entry.seat or 0) + 1
    seats = [entry.seat for entry in entries if entry.seat]
    starter = entries[starts.index(True)] if starts.count(True) == 1 else None
    sound = len(set(seats)) == len(seats) and max(seats, default=0) <= len(entries)
    sound &= starter is None or starter.seat == 1 or (not starter.seat and 1 not in seats)
    for entry in entries:
        entry.seat = 1 if entry is starter else (entry.seat or None) if sound else None


def _is(value: object) -> bool:
    return bool(cells.flag(cell_text(value)))


def _number(value: object) -> float | None:
    text = cells.summed(cell_text(value).replace(",", "."))
    try:
        return spreadsheets.read_numbers([text], str, ".")[0]
    except InputError:
        return None
