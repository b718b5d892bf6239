"""Reads plays in the XML of BoardGameGeek's API."""

from collections.abc import Sequence
from xml.etree.ElementTree import Element, TreeBuilder
from xml.parsers import expat

from fairgame.errors import InputError
from fairgame.files.spreadsheets import cell_text
from fairgame.files.text import decode
from fairgame.logs import app_exports
from fairgame.logs.app_exports import ExportOptions, is_true, parse_number
from fairgame.logs.assembly import IGNORED, TOGETHER
from fairgame.logs.game_record import GameRecord, PlayerEntry
from fairgame.logs.plays import ReadOptions, ReadReport

# The attributes that are read, with their meanings as the read report lists them.
FIELDS = (
    ("item", "the title"),
    ("name", "the player's name"),
    ("startposition", "the seat"),
    ("win", "whether the player won"),
    ("score", "the score"),
    ("color", "the player's role"),
    ("length", "the length in minutes"),
    ("incomplete", "whether the game was left unfinished"),
)


def read_export(data: bytes, options: ReadOptions, report: ReadReport) -> list[GameRecord]:
    """Return every play of the file. Plays are numbered from 1, in the file's order."""
    root = _parse_xml(data, report.file)
    plays = [play for page in root.iter("plays") for play in page.findall("play")]
    if not plays or all(play.find("item") is None for play in plays):
        raise InputError(
            f"{report.file} is XML, but has no plays as BoardGameGeek lists them: <plays>, with a <play> and its "
            "<item> for each. Save other logs as CSV, JSON or a workbook."
        )
    chosen = app_exports.export_options(options, {"color": "color"})
    report.layout = "plays from BoardGameGeek"
    report.unit = "play"
    report.columns += FIELDS
    records = [_parse_play(number, play, chosen) for number, play in enumerate(plays, 1)]
    by_title: dict[str, list[GameRecord]] = {}
    for record in records:
        record.lowest_wins = options.lowest_wins
        by_title.setdefault(record.title, []).append(record)
    for group in by_title.values():
        _settle_unopposed_plays(group)
    if (total := parse_number(root.get("total")) or 0) > len(plays):
        report.assumptions.append(
            f"The file has {len(plays):,} of {total:,.0f} plays, since BoardGameGeek gives them a page at a time. "
            "Put every page's <play> elements into one <plays>."
        )
    if repeated := [number for number, play in enumerate(plays, 1) if (parse_number(play.get("quantity")) or 1) > 1]:
        report.notes.append(f"The quantity is over 1 in {report.format_rows(repeated)}. One result counts once.")
    return records


def _parse_xml(data: bytes, file: str) -> Element:
    """Return the root element. A DOCTYPE is refused, as only there can entities or outside files be declared."""

    def refuse_doctype(*_: object) -> None:
        raise InputError(f"{file} has a DOCTYPE, which BoardGameGeek's plays never have. Take it out.")

    if (decoded := decode(data)) is None:
        raise InputError(f"{file} cannot be read as XML: it is not text.")
    builder = TreeBuilder()
    parser = expat.ParserCreate()
    parser.StartDoctypeDeclHandler = refuse_doctype
    parser.StartElementHandler = builder.start
    parser.EndElementHandler = builder.end
    try:
        parser.Parse(decoded.text.lstrip(), True)
    except expat.ExpatError as error:
        raise InputError(f"{file} cannot be read as XML: {error}.") from None
    return builder.close()


def _parse_play(number: int, play: Element, options: ExportOptions) -> GameRecord:
    """Convert one play to a record, with its winners as they are marked."""
    players = play.findall("players/player")
    entries = [
        PlayerEntry(
            name=cell_text(player.get("name") or player.get("username")),
            won=is_true(player.get("win")) or None,
            roles=options.roles_of(dict(player.attrib)),
        )
        for player in players
    ]
    app_exports.assign_seats(entries, [player.get("startposition") for player in players], (), options.in_seat_order)
    item = play.find("item")
    record = GameRecord([number], entries, "" if item is None else cell_text(item.get("name")))
    record.finished = not is_true(play.get("incomplete"))
    if minutes := parse_number(play.get("length")):
        record.lengths["minutes"] = minutes
    if is_true(play.get("nowinstats")):
        record.fault = IGNORED
    elif not entries:
        record.fault = "no result: its players are not listed"
    app_exports.set_scores(record, [player.get("score") for player in players])
    if not any(entry.score for entry in entries):  # some apps write 0 where no score was kept
        for entry in entries:
            entry.score = None
    return record


def _settle_unopposed_plays(records: Sequence[GameRecord]) -> None:
    """Find the solo and co-operative plays of one title, in which no marked winner means a loss.

    The file does not say that a game is co-operative. It is taken to be if its players only ever win together.
    """
    cooperative = app_exports.marks_show_cooperation(records)
    marks_wins = any(entry.won for record in records for entry in record.entries)
    for record in records:
        if cooperative:
            record.mode = TOGETHER
        if cooperative or (marks_wins and len(record.entries) == 1):
            app_exports.share_result(record)
