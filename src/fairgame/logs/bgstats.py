"""Reads the JSON export of the BG Stats app."""

import json
from collections.abc import Mapping
from typing import Any

from fairgame.errors import InputError
from fairgame.files import spreadsheets
from fairgame.files.spreadsheets import cell_text
from fairgame.files.text import decode
from fairgame.logs import cell_parsing
from fairgame.logs.assembly import IGNORED, TOGETHER
from fairgame.logs.game_record import GameRecord, PlayerEntry
from fairgame.logs.plays import ReadOptions, ReadReport

# The fields that are read, with their meanings as the read report lists them.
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
JsonObject = Mapping[str, Any]


def parse_json(data: bytes, file: str) -> Any:
    """Return what a JSON file holds."""
    if (decoded := decode(data)) is None:
        raise InputError(f"{file} cannot be read as JSON: it is not text.")
    try:
        return json.loads(decoded.text)
    except (ValueError, RecursionError) as error:
        raise InputError(f"{file} cannot be read as JSON: {error}.") from None


def read_export(export: Any, options: ReadOptions, report: ReadReport) -> list[GameRecord]:
    """Return every play of an export. Plays are numbered from 1, in the file's order."""
    if not isinstance(export, dict) or not isinstance(export.get("plays"), list):
        raise InputError(
            f'{report.file} is JSON, but no export of BG Stats: it has no list of "plays".'
            " Export your plays from the app, or save them as CSV."
        )
    role = "role"
    for kind, field in options.columns:
        if field.casefold() != "role":
            raise InputError("An export's fields are fixed. --column can only rename its role: --column faction=role.")
        role = kind
    report.layout = "an export of BG Stats"
    report.unit = "play"
    report.columns += FIELDS
    try:
        games = {game.get("id"): game for game in export.get("games") or ()}
        people = {person.get("id"): person for person in export.get("players") or ()}
        records = [
            _parse_play(number, play, games.get(play.get("gameRefId"), {}), people, role)
            for number, play in enumerate(export["plays"], 1)
        ]
    except (AttributeError, TypeError):
        raise InputError(f"{report.file} is not laid out as BG Stats exports it. Export it again.") from None
    for record in records:
        record.lowest_wins |= options.lowest_wins
    return records


def _parse_play(
    number: int, play: JsonObject, game: JsonObject, people: Mapping[Any, JsonObject], role: str
) -> GameRecord:
    """Convert one play of the export to a record. `role` is the name to file the players' roles under."""
    players = play.get("playerScores") or []
    entries = [
        PlayerEntry(
            seat=cell_parsing.parse_ordinal(cell_text(player.get("startPosition"))),
            name=cell_text(people.get(player.get("playerRefId"), {}).get("name")),
            won=_is_true(player.get("winner")) or None,
            rank=_number(player.get("rank")) or None,
            score=None if _is_true(game.get("noPoints")) else _number(player.get("score")),
            roles={role: cell_text(player.get("role"))},
        )
        for player in players
    ]
    _correct_seats(entries, [_is_true(player.get("startPlayer")) for player in players])
    cooperative = _is_true(game.get("cooperative"))
    record = GameRecord([number], entries, cell_text(game.get("name")) or f"Game {play.get('gameRefId')}")
    if cooperative:
        record.mode = TOGETHER
    elif _is_true(play.get("usesTeams")):
        record.mode = "played in teams"
    record.lowest_wins = not _is_true(game.get("highestWins", True))
    lengths = {"rounds": _number(play.get("rounds")), "minutes": _number(play.get("durationMin"))}
    record.lengths = {kind: length for kind, length in lengths.items() if length}
    if cooperative or len(entries) == 1:  # with no opponent, a play that has no winner is a loss
        won = any(entry.won for entry in entries)
        for entry in entries:
            entry.won = won
    unparsed_scores = [cell_text(player.get("score")) for player in players if _number(player.get("score")) is None]
    if bad_score := next(
        (text for text in unparsed_scores if cell_parsing.normalize(text) not in ("", *cell_parsing.DROPPED_OUT)), ""
    ):
        record.fault = f'the score "{bad_score}" is no number and no sum'
    if _is_true(play.get("ignored")):
        record.fault = IGNORED
    return record


def _correct_seats(entries: list[PlayerEntry], is_start_player: list[bool]) -> None:
    """Correct the seats of a play in place, and drop them if they are inconsistent.

    People use `startPosition` for free text or a place on the board too, so `startPlayer` overrules it.
    """
    if {entry.seat for entry in entries} == set(range(len(entries))):  # counted from 0
        for entry in entries:
            entry.seat = (entry.seat or 0) + 1
    seats = [entry.seat for entry in entries if entry.seat]
    starter = entries[is_start_player.index(True)] if is_start_player.count(True) == 1 else None
    consistent = len(set(seats)) == len(seats) and max(seats, default=0) <= len(entries)
    consistent &= starter is None or starter.seat == 1 or (not starter.seat and 1 not in seats)
    for entry in entries:
        if entry is starter:
            entry.seat = 1
        elif not consistent or not entry.seat:
            entry.seat = None


def _is_true(value: object) -> bool:
    return bool(cell_parsing.parse_flag(cell_text(value)))


def _number(value: object) -> float | None:
    """Return a field as a number, with a sum such as `3+4` evaluated, or None if it is no number."""
    text = cell_parsing.evaluate_sum(cell_text(value).replace(",", "."))
    try:
        return spreadsheets.read_numbers([text], str, ".")[0]
    except InputError:
        return None
