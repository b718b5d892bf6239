"""Reads the JSON export of the BG Stats app."""

from collections.abc import Mapping, Sequence
from typing import Any

from fairgame.errors import InputError
from fairgame.files.spreadsheets import cell_text
from fairgame.logs import app_exports
from fairgame.logs.app_exports import ExportOptions, is_true, parse_number
from fairgame.logs.assembly import IGNORED, TOGETHER, variant_title
from fairgame.logs.cell_parsing import normalize
from fairgame.logs.game_record import GameRecord, PlayerEntry
from fairgame.logs.plays import TEAM_ROLE, ReadOptions, ReadReport

# The fields that are read, with their meanings as the read report lists them.
FIELDS = (
    ("gameRefId", "the title"),
    ("board", "the variant"),
    ("scoringSetting", "whether the play is scored unlike its game"),
    ("playerRefId", "the player's name"),
    ("startPosition", "the seat"),
    ("startPlayer", "seat 1, where there is no startPosition"),
    ("winner", "whether the player won"),
    ("rank", "the finishing place, where nobody is marked as winner"),
    ("score", "the score"),
    ("role", "the player's role"),
    ("teamRole", "the team's role"),
    ("rounds", "the length in rounds"),
    ("durationMin", "the length in minutes"),
)
# Whether the lowest score wins, by `scoringSetting`. We know of no specification of these codes, so marked winners
# overrule them, and their use is reported.
LOWEST_WINS = {"1": False, "2": True}
JsonObject = Mapping[str, Any]


def is_export(content: Any) -> bool:
    """Return whether some JSON is laid out as BG Stats exports it."""
    if not isinstance(content, dict) or not isinstance(plays := content.get("plays"), list):
        return False
    return not plays or any(isinstance(play, dict) and play.keys() & {"gameRefId", "playerScores"} for play in plays)


def read_export(export: JsonObject, options: ReadOptions, report: ReadReport) -> list[GameRecord]:
    """Return every play of an export. Plays are numbered from 1, in the file's order."""
    chosen = app_exports.export_options(options, {"role": "role", "teamRole": TEAM_ROLE})
    report.layout = "an export of BG Stats"
    report.unit = "play"
    report.columns += FIELDS
    records = []
    scored_alike: dict[tuple[Any, str], list[GameRecord]] = {}
    try:
        games = {game.get("id"): game for game in export.get("games") or ()}
        people = {person.get("id"): person for person in export.get("players") or ()}
        for number, play in enumerate(export["plays"], 1):
            records.append(_parse_play(number, play, games.get(play.get("gameRefId"), {}), people, chosen))
            setting = cell_text(play.get("scoringSetting") or "")
            scored_alike.setdefault((play.get("gameRefId"), "" if setting == "0" else setting), []).append(records[-1])
    except (AttributeError, TypeError):
        raise InputError(f"{report.file} is not laid out as BG Stats exports it. Export it again.") from None
    for (game, setting), group in scored_alike.items():
        _apply_scoring(group, games.get(game, {}), setting, options.lowest_wins)
    for record in records:
        if record.variant and normalize(variant_title(record.title, record.variant)) == normalize(options.title or ""):
            record.title = variant_title(record.title, record.variant)
    return records


def _parse_play(
    number: int, play: JsonObject, game: JsonObject, people: Mapping[Any, JsonObject], options: ExportOptions
) -> GameRecord:
    """Convert one play of the export to a record, with its winners as they are marked."""
    players = play.get("playerScores") or []
    entries = [
        PlayerEntry(
            name=cell_text(people.get(player.get("playerRefId"), {}).get("name")),
            won=is_true(player.get("winner")) or None,
            rank=parse_number(player.get("rank")) or None,
            roles=options.roles_of(player),
        )
        for player in players
    ]
    starters = [index for index, player in enumerate(players) if is_true(player.get("startPlayer"))]
    app_exports.assign_seats(entries, [one.get("startPosition") for one in players], starters, options.in_seat_order)
    record = GameRecord([number], entries, cell_text(game.get("name")) or f"Game {play.get('gameRefId')}")
    record.variant = cell_text(play.get("board"))
    record.mode = "played in teams" if is_true(play.get("usesTeams")) else ""
    lengths = {"rounds": parse_number(play.get("rounds")), "minutes": parse_number(play.get("durationMin"))}
    record.lengths = {kind: length for kind, length in lengths.items() if length}
    record.fault = IGNORED if is_true(play.get("ignored")) else ""
    app_exports.set_scores(record, [player.get("score") for player in players])
    return record


def _apply_scoring(records: Sequence[GameRecord], game: JsonObject, setting: str, lowest_asked: bool) -> None:
    """Settle how the plays of one game and one `scoringSetting` are won. With no setting, the game's rule holds."""
    cooperative = is_true(game.get("cooperative"))
    lowest_wins = not is_true(game.get("highestWins", True))
    doubt = ""
    if setting:
        shown = app_exports.marks_show_cooperation(records)
        if shown is False or (shown and setting not in LOWEST_WINS):  # else all may have tied
            cooperative = shown
        if (lowest_marked := _marks_show_lowest_wins(records)) is not None:
            lowest_wins = lowest_marked
        elif setting not in LOWEST_WINS:
            doubt = f"no result: no winner is marked, and its scoringSetting of {setting} is not known"
        else:
            lowest_wins = LOWEST_WINS[setting]
    for record in records:
        record.lowest_wins = lowest_wins or lowest_asked
        if cooperative:
            record.mode = TOGETHER
        if cooperative or len(record.entries) == 1:
            app_exports.share_result(record)
        elif doubt and not lowest_asked and not any(entry.won or entry.rank for entry in record.entries):
            record.fault = record.fault or doubt
        if is_true(game.get("noPoints")) and not (setting and any(entry.score for entry in record.entries)):
            for entry in record.entries:
                entry.score = None


def _marks_show_lowest_wins(records: Sequence[GameRecord]) -> bool | None:
    """Return whether the marked winners all have the lowest score or all the highest, or None if neither holds."""
    ends = set()
    for record in records:
        scores = {entry.score for entry in record.entries if entry.score is not None}
        winning = {entry.score for entry in record.entries if entry.won}
        if len(scores) > 1 and winning:
            ends.add(True if winning == {min(scores)} else False if winning == {max(scores)} else None)
    return ends.pop() if len(ends) == 1 else None
