"""Picks the games of one title and one number of players from a log's records, and accounts for the rest."""

from collections import Counter
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from fairgame.errors import InputError, suggest
from fairgame.logs import plays
from fairgame.logs.cells import folded
from fairgame.logs.plays import Account, Aside, LoggedRole, Plays, Wishes
from fairgame.logs.records import Entry, Record, Unusable, best_scores, decide, settle_seats

MOST_NAMES = 20  # with more people than this, each has too few games to say anything of
IGNORED = "marked as ignored"
TOGETHER = "played together"


class Decided(NamedTuple):
    record: Record
    winners: list[bool]
    told_by: str


def assemble(records: Sequence[Record], wishes: Wishes, account: Account) -> Plays:
    """Return the plays that were asked for, or else the most common kind."""
    records = _keep(records, lambda record: IGNORED * (record.fault == IGNORED), account)
    if not records:
        raise InputError(f"{account.file} has no plays. Give it a row for each play.")
    title = _title(records, wishes, account.file)
    records = _keep(records, lambda one: _other_title(one.title) * (folded(one.title) != folded(title)), account)
    decided = _decided(records, account)
    records = [game.record for game in decided.values()]
    seats = plays.pick_players(Counter(len(record.entries) for record in records), wishes, account.file)
    records = _keep(records, lambda one: plays.other_players(len(one.entries)) * (len(one.entries) != seats), account)
    mode = Counter(record.mode for record in records).most_common(1)[0][0]
    records = _keep(
        records, lambda one: f"{one.mode or 'each played alone'}, unlike most" * (one.mode != mode), account
    )
    games = [decided[id(record)] for record in records]
    _remark(games, account)
    return _arrays(games, title, account)


def _keep(
    records: Sequence[Record], why: Callable[[Record], str], account: Account, fault: bool = False
) -> list[Record]:
    groups: dict[str, list[Record]] = {}
    for record in records:
        groups.setdefault(why(record), []).append(record)
    for reason, group in groups.items():
        rows = sorted(row for record in group for row in record.rows)
        account.aside += [Aside(reason, rows, len(group), fault)] * bool(reason)
    return groups.get("", [])


def _title(records: Sequence[Record], wishes: Wishes, file: str) -> str:
    spelled = {folded(record.title): record.title for record in reversed(records)}
    if wishes.title is None:
        likely = folded(wishes.likely_title)
        common = Counter(folded(record.title) for record in records).most_common(1)[0][0]
        return spelled[likely if likely and likely in spelled else common]
    if not any(spelled):
        raise InputError(f"{file} has no column of titles for --title to pick from. Name one with --column title=NAME.")
    if folded(wishes.title) not in spelled:
        raise InputError(f'{file} has no plays of "{wishes.title}".{suggest(wishes.title, spelled.values())}')
    return spelled[folded(wishes.title)]


def _other_title(title: str) -> str:
    return f'another title, "{title}"; pick it with --title' if title else "no title"


def _decided(records: Sequence[Record], account: Account) -> dict[int, Decided]:
    games = {}
    for record in records:
        try:
            if not record.fault:
                settle_seats(record.entries)
                games[id(record)] = Decided(record, *decide(record))
        except Unusable as why:
            record.fault = str(why)
    _keep(records, lambda record: record.fault, account, fault=True)
    misread = sum(not record.fault.startswith("no result") for record in records if record.fault)
    if misread > len(games) or not games:  # then the rest may be misread too
        worst = max((one for one in account.aside if one.fault), key=lambda one: one.games)
        read = "; ".join(f'"{header}" as {kind}' for header, kind in account.columns[:12])
        raise InputError(
            f"{account.file}: {len(records) - len(games):,} of {len(records):,} games cannot be read. "
            f"{account.named(worst.rows).capitalize()}: {worst.reason}.\nIt was read as {account.layout}: {read}."
            + " If that is wrong, say what a column is, as in --column seat=NAME."
            * (account.unit == "row")
        )
    return games


def _remark(games: Sequence[Decided], account: Account) -> None:
    def rows(chosen: Sequence[Decided]) -> str:
        return account.named([game.record.rows[0] for game in chosen])

    by_score = [game for game in games if game.told_by == "score"]
    best = "lowest" if games[0].record.lowest_wins else "highest"
    if by_score:
        where = "" if len(by_score) == len(games) else f" in {rows(by_score)}"
        other = " If the lowest wins, use --lowest-wins." * (best == "highest")
        account.doubts.append(f"No winner is given{where}, so the {best} score wins, and a tie shares the win.{other}")
    tops = [(game, best_scores(game.record)) for game in games if any(game.winners)]
    if odd := [game for game, top in tops if top and not any(map(min, top, game.winners))]:
        account.notes.append(f"The winner does not have the {best} score in {rows(odd)}. The winner was believed.")
    if partly := [game for game in games if any(entry.seat is None for entry in game.record.entries)]:
        known = {entry.seat for game in games for entry in game.record.entries} - {None}
        if known == {1}:
            account.notes.append("Only the first player is recorded, so the other seats have no figures.")
        if known and (known != {1} or not all(any(one.seat for one in game.record.entries) for game in games)):
            counted = "A seat's figures are of the games in which it is known"
            account.doubts.append(f"Some seats are not recorded in {rows(partly)}. {counted}.")


def _in_seat_order(game: Decided) -> list[tuple[Entry, bool]]:
    pairs = list(zip(game.record.entries, game.winners, strict=True))
    seated = {entry.seat: (entry, won) for entry, won in pairs if entry.seat}
    rest = (pair for pair in pairs if not pair[0].seat)
    return [seated.get(seat) or next(rest) for seat in range(1, len(pairs) + 1)]


def _arrays(games: Sequence[Decided], title: str, account: Account) -> Plays:
    ordered = [_in_seat_order(game) for game in games]
    records, table = [game.record for game in games], [[entry for entry, _ in row] for row in ordered]
    won = np.array([[won for _, won in row] for row in ordered])
    scores = np.array([[entry.score for entry in row] for row in table], dtype=float)
    kinds = dict.fromkeys(kind for record in records for kind in record.lengths)
    names = dict.fromkeys(name for row in table for entry in row for name in entry.roles)
    roles = {name: _role([[entry.roles.get(name, "") for entry in row] for row in table]) for name in names}
    if len((people := _role([[entry.name for entry in row] for row in table])).labels) <= MOST_NAMES:
        roles["name"] = people
    alike = won.shape[1] > 1 and bool(won.any()) and bool((won == won[:, :1]).all())
    return Plays(
        won / np.maximum(won.sum(axis=1, keepdims=True), 1),
        np.array([record.finished for record in records]),
        np.array([[entry.seat is not None for entry in row] for row in table]),
        account,
        None if np.isnan(scores).all() else scores,
        {kind: np.array([record.lengths.get(kind) for record in records], dtype=float) for kind in kinds},
        {name: role for name, role in roles.items() if role.labels},
        title=title,
        cooperative=alike or records[0].mode == TOGETHER,
    )


def _role(texts: Sequence[Sequence[str]]) -> LoggedRole:
    places: dict[str, int] = {}
    codes = np.array([[places.setdefault(text, len(places)) for text in row] for row in texts])
    return LoggedRole.of(codes, list(places))
