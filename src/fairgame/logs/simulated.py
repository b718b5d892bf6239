"""Reads a simulator's rows, with the columns of a simulation's `games` table. Vectorised, since there are many."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping

import numpy as np
from numpy.typing import NDArray

from fairgame.arrays import Float64s
from fairgame.authoring.label_keys import label_keys
from fairgame.errors import InputError
from fairgame.logs import cell_parsing, player_counts
from fairgame.logs.headers import has_simulated_columns
from fairgame.logs.plays import MAX_SEATS, LoggedRole, Plays, ReadOptions, ReadReport, SkippedRows, label_key
from fairgame.logs.sources import Column, Source

SHARE_TOLERANCE = 0.021  # the tolerance for rounded shares of a win, so that three of 0.33 count as a whole
DESCRIPTIONS = {
    "win": "each seat's share of the win",
    "score": "each seat's score",
    "player": "which play had the seat",
}


def is_simulated(source: Source) -> bool:
    """Return whether a source has a simulator's columns, one row a game, and only seat numbers as winners."""
    by_header = {column.header.lower(): column for column in source.columns}
    if not has_simulated_columns(list(by_header)):
        return False
    if "win.seat1" in by_header:
        return True
    games = by_header.get("game")
    if games and not (games.values.is_unique if games.is_numeric else _has_unique_texts(games)):
        return False
    return all(
        re.fullmatch(r"(-?\d+(\.0)?)?", cell_parsing.normalize(text)) for text in by_header["winner"].factorized[1]
    )


def read_simulated(source: Source, options: ReadOptions, report: ReadReport) -> Plays:
    """Return the games of the number of players that was asked for, or else of the most common."""
    by_header = {column.header.lower(): column for column in source.columns if column.header}
    if len(by_header) < sum(bool(column.header) for column in source.columns):
        duplicate = Counter(column.header.lower() for column in source.columns if column.header).most_common(1)[0][0]
        raise InputError(f'{source.name} has two columns called "{duplicate}". Rename or remove one.')
    groups = _per_seat_columns(by_header, source.name)
    finished = _finished(by_header.get("finished"), len(source.rows))
    scores = _matrix(groups["score"]) if "score" in groups else None
    if "win" in groups:
        wins, table_sizes = _wins_from_shares(groups["win"], finished)
    else:
        wins, table_sizes = _wins_from_winner(by_header, groups, scores, options, report)
    games_by_size = Counter({size: int(games) for size, games in enumerate(np.bincount(table_sizes)) if size and games})
    if not games_by_size:
        raise InputError(f"{source.name} has no game with a result. Check that its games can end.")
    seats = player_counts.pick_players(games_by_size, options, source.name)
    table_sizes = np.where((table_sizes == 0) & ~finished, seats, table_sizes)
    for size in sorted({0, *games_by_size} - {seats}):
        rows = [source.rows[index] for index in np.flatnonzero(table_sizes == size).tolist()]
        reason = player_counts.other_players(size) if size else "no result"
        if rows:
            report.skipped.append(SkippedRows(reason, rows, games=len(rows), fault=size == 0))
    kept = slice(None) if (table_sizes == seats).all() else table_sizes == seats
    events = {key: by_header[name].numbers()[kept] for name, key in _event_keys(by_header).items()}
    roles = {
        label_key(name): _encode_role(columns[:seats], kept)
        for name, columns in groups.items()
        if name not in ("win", "score") and len(columns) >= seats
    }
    _describe(source, groups, report)
    wins = np.where(finished[:, None], wins, 0.0)[kept, :seats]
    cooperative = seats > 1 and bool(wins.any()) and bool((wins == wins[:, :1]).all())
    lengths = {"turns": by_header["turns"].numbers()[kept]} if "turns" in by_header else {}
    scores = scores[kept, :seats] if scores is not None and scores.shape[1] >= seats else None
    return Plays(
        wins=wins,
        finished=finished[kept],
        seated=np.ones(wins.shape, bool),
        read_report=report,
        scores=scores,
        lengths=lengths,
        roles=roles,
        events=events,
        cooperative=cooperative,
    )


def _has_unique_texts(games: Column) -> bool:
    return len(set(games.texts)) == len(games.texts)


def _per_seat_columns(by_header: Mapping[str, Column], file: str) -> dict[str, list[Column]]:
    """Return the columns `NAME.seat1`, `NAME.seat2` and so on, by NAME and in seat order."""
    found: dict[str, dict[int, Column]] = {}
    for name, column in by_header.items():
        if (parts := re.fullmatch(r"([^.]+)\.seat(\d+)", name)) and parts[1] != "event":
            found.setdefault(parts[1], {})[int(parts[2])] = column
    for name, columns in found.items():
        if sorted(columns) != list(range(1, len(columns) + 1)) or len(columns) > MAX_SEATS:
            raise InputError(f'{file}: the columns "{name}.seatN" must count from 1 with no gap, up to {MAX_SEATS}.')
    return {name: [columns[seat] for seat in sorted(columns)] for name, columns in found.items()}


def _matrix(columns: list[Column]) -> Float64s:
    return np.array([column.numbers() for column in columns]).T


def _finished(column: Column | None, games: int) -> NDArray[np.bool_]:
    """Return whether each game finished. An empty cell or a missing column means that it did."""
    if column is None:
        return np.ones(games, bool)
    codes, texts = column.factorized
    flags = [cell_parsing.parse_flag(text) if text else True for text in texts]
    if None in flags:
        code = flags.index(None)
        raise InputError(f'{column.where(int((codes == code).argmax()))}: "{texts[code]}" is not true or false.')
    return np.array(flags, bool)[codes]


def _wins_from_shares(columns: list[Column], finished: NDArray[np.bool_]) -> tuple[Float64s, NDArray[np.int64]]:
    """Return each seat's share of each win, and each game's number of players, from the `win.seatN` columns.

    Rounded shares are made exact, and a 1 for each of several winners becomes an even split.
    """
    given = _matrix(columns)
    wins, known = np.nan_to_num(given), ~np.isnan(given)
    winners, total = (wins > 0).sum(axis=1), wins.sum(axis=1)
    whole = (abs(total - 1) <= SHARE_TOLERANCE) | (total == winners)
    if (wrong := ~whole | (wins < 0).any(axis=1) | (wins > 1).any(axis=1) | (~finished & (total > 0))).any():
        shares = "the shares of the win must add up to 1, or to 0 in a game that is drawn or not finished"
        raise InputError(f"{columns[0].where(int(wrong.argmax()))}: {shares}.")
    even = (wins > 0) / np.maximum(winners, 1)[:, None]
    wins = np.where(
        (abs(wins - even) <= SHARE_TOLERANCE).all(axis=1, keepdims=True) | (total > 1.5)[:, None], even, wins
    )
    return wins, np.where(known, np.arange(1, len(columns) + 1), 0).max(axis=1)


def _wins_from_winner(
    by_header: Mapping[str, Column],
    groups: Mapping[str, list[Column]],
    scores: Float64s | None,
    options: ReadOptions,
    report: ReadReport,
) -> tuple[Float64s, NDArray[np.int64]]:
    """Return each seat's share of each win, and each game's number of players, from the `winner` column."""
    column = by_header["winner"]
    given = column.numbers()
    winner = np.nan_to_num(given, nan=-1).astype(np.int64)
    seen = np.unique(winner).tolist()
    stated = np.nan_to_num(by_header["players"].numbers()).astype(np.int64).clip(0) if "players" in by_header else None
    widest = int(stated.max()) if stated is not None else max(map(len, groups.values()), default=None)
    seats = player_counts.seats_from_winners(seen, widest, column.label, options, report)
    if player_counts.counts_from_zero(seen, seats, column.label, report):
        winner[winner >= 0] += 1
    counts = np.full(len(winner), seats) if stated is None else stated
    if (wrong := (winner > np.minimum(np.where(counts, counts, seats), MAX_SEATS)) | (counts > MAX_SEATS)).any():
        index = int(wrong.argmax())
        raise InputError(f"{column.where(index)}: seat {winner[index]} cannot win a game of {counts[index]} players.")
    wins = (winner[:, None] == np.arange(1, seats + 1)).astype(float)
    if (empty := np.isnan(given)).any() and scores is not None and scores.shape[1] == seats:
        signed = -scores if options.lowest_wins else scores
        top = signed == signed.max(axis=1, keepdims=True)
        shared = empty & (top.sum(axis=1) > 1) & ~top.all(axis=1)
        wins[shared] = top[shared] / top[shared].sum(axis=1, keepdims=True)
        if shared.any():
            report.notes.append("With no winner, seats that tie for the best score share the win.")
    elif empty.any():
        report.assumptions.append(
            f'"{column.label}" is empty in {empty.sum():,} of the rows, which count as games that nobody won. '
            "To record a shared win, add the columns win.seat1, win.seat2 and so on."
        )
    return wins, counts


def _encode_role(columns: list[Column], kept: slice | NDArray[np.bool_]) -> LoggedRole:
    """Encode a role's per-seat columns, in the `kept` rows, as one categorical."""
    texts: list[str] = []
    codes = []
    for column in columns:
        codes.append(column.factorized[0][kept] + len(texts))
        texts += column.factorized[1]
    return LoggedRole.of(np.array(codes).T, texts)


def _event_keys(headers: Iterable[str]) -> dict[str, str]:
    """Return the metric's key for each header such as `event.Trap[A]`."""
    labels: dict[str, dict[str, str]] = {}  # by event, then by header
    keys = {}
    for header in headers:
        if header.startswith("event."):
            name, _, label = header.removeprefix("event.").partition("[")
            keys[header] = f"event.{label_key(name)}"
            if label:
                labels.setdefault(keys[header], {})[header] = cell_parsing.normalize(label.rstrip("]"))
    for of_event in labels.values():
        for header, key in zip(of_event, label_keys(of_event.values()), strict=True):
            keys[header] += f"[{key}]"
    return keys


def _describe(source: Source, groups: Mapping[str, list[Column]], report: ReadReport) -> None:
    """List the used and the unused columns in the report."""
    report.layout = "a row a game, as a simulator writes it"
    plain = {"game": "the game's number", "finished": "whether it ended", "turns": "its length in turns"}
    if "win" not in groups:
        plain |= {"winner": "the seat that won", "players": "the number of players"}
    grouped = {
        column: DESCRIPTIONS.get(name, f"each seat's {name}") for name, group in groups.items() for column in group
    }
    for column in source.columns:
        name = column.header.lower()
        if description := grouped.get(column) or plain.get(name):
            report.columns.append((column.label, description))
        elif name.startswith("event."):
            report.columns.append((column.label, "an event"))
        elif name:
            report.unused.append(column.label)
