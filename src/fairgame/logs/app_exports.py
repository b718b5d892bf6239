"""What the exports of BG Stats and BoardGameGeek share: options, seats, scores and results as people enter them."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

from fairgame.errors import InputError
from fairgame.files import spreadsheets
from fairgame.files.spreadsheets import cell_text
from fairgame.logs import cell_parsing
from fairgame.logs.game_record import GameRecord, PlayerEntry
from fairgame.logs.plays import LABEL_SEPARATOR, ReadOptions, label_key


@dataclass(frozen=True)
class ExportOptions:
    """What --column may say of an export. `roles` has the name for each field of roles that is read."""

    roles: dict[str, str]
    in_seat_order: bool

    def roles_of(self, player: dict[str, object]) -> dict[str, str]:
        """Return a player's roles. BG Stats joins several with a fullwidth slash, also when it posts a play."""
        return {
            name: cell_text(player.get(field)).replace("\N{FULLWIDTH SOLIDUS}", LABEL_SEPARATOR)
            for field, name in self.roles.items()
        }


def export_options(options: ReadOptions, roles: dict[str, str]) -> ExportOptions:
    """Read the --column options for an export whose fields of roles have these default names."""
    roles, in_seat_order = dict(roles), False
    fields = {field.casefold(): field for field in roles}
    for kind, field in options.columns:
        if (kind, field.casefold()) == ("seat", "rows"):
            in_seat_order = True
        elif field.casefold() not in fields or kind in ("seat", "name", "score", "rank", "won", "winner", "title"):
            first = next(iter(fields.values()))
            raise InputError(
                f"An export's fields are fixed. --column can only rename its role (faction={first}), leave it out "
                f"(ignore={first}), or say that the players are listed in the order of play (seat=rows)."
            )
        elif kind == "ignore":
            roles.pop(fields[field.casefold()], None)
        else:
            roles[fields[field.casefold()]] = label_key(kind)
    return ExportOptions(roles, in_seat_order)


def assign_seats(
    entries: Sequence[PlayerEntry], positions: Sequence[object], starters: Collection[int], in_seat_order: bool
) -> None:
    """Set the seats of a play from its start positions, unless they are inconsistent.

    People use the start position for free text or a place on the board too, so a marked start player overrules it.
    `starters` are indices into `entries`.
    """
    seats = [cell_parsing.parse_ordinal(cell_text(position)) for position in positions]
    if in_seat_order:
        seats = list(range(1, len(entries) + 1))
    elif set(seats) == set(range(len(entries))):  # counted from 0
        seats = [(seat or 0) + 1 for seat in seats]
    known = [seat for seat in seats if seat]
    starter = next(iter(starters)) if len(starters) == 1 else None
    consistent = len(set(known)) == len(known) and max(known, default=0) <= len(entries)
    consistent &= starter is None or seats[starter] == 1 or (not seats[starter] and 1 not in known)
    for index, (entry, seat) in enumerate(zip(entries, seats, strict=True)):
        entry.seat = 1 if index == starter else seat if consistent and seat else None


def set_scores(record: GameRecord, scores: Sequence[object]) -> None:
    """Set each entry's score. One that is no number makes the play faulty."""
    for entry, score in zip(record.entries, scores, strict=True):
        entry.score = parse_number(score)
        text = cell_text(score)
        if entry.score is None and cell_parsing.normalize(text) not in ("", *cell_parsing.DROPPED_OUT):
            record.fault = record.fault or f'the score "{text}" is no number and no sum'


def share_result(record: GameRecord) -> None:
    """Give all the players of a play with no opponent one result. If nobody is marked as winner, they lost."""
    won = any(entry.won for entry in record.entries)
    for entry in record.entries:
        entry.won = won


def marks_show_cooperation(records: Sequence[GameRecord]) -> bool | None:
    """Return whether plays are co-operative, going by who is marked as winner, or None if that does not show."""
    marks = [{bool(entry.won) for entry in record.entries} for record in records if len(record.entries) > 1]
    if {True, False} in marks:
        return False
    return True if {True} in marks else None


def is_true(value: object) -> bool:
    return bool(cell_parsing.parse_flag(cell_text(value)))


def parse_number(value: object) -> float | None:
    """Return a field as a number, with a sum such as `3+4` evaluated, or None if it is no number."""
    text = cell_parsing.evaluate_sum(cell_text(value).replace(",", "."))
    try:
        return spreadsheets.read_numbers([text], str, ".")[0]
    except InputError:
        return None
