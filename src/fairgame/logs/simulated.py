"""Reads the rows of a simulator, which have the columns of `games`, a whole column at a time."""

import re
from collections import Counter
from collections.abc import Mapping

import numpy as np
from numpy.typing import NDArray

from fairgame.arrays import Float64s
from fairgame.errors import InputError
from fairgame.logs import cells, plays
from fairgame.logs.headers import has_simulated_columns
from fairgame.logs.plays import MOST_SEATS, Account, Aside, LoggedRole, Plays, Wishes, label_key
from fairgame.logs.sources import Column, Source

ROUNDING = 0.021  # three shares of 0.33 make a whole win
READ_AS = {"win": "each seat's share of the win", "score": "each seat's score", "player": "which play had the seat"}


def is_simulated(source: Source) -> bool:
    """Say whether a source has the columns of `games`, with nothing but a seat's number for a winner."""
    named = {column.header.lower(): column for column in source.columns}
    if not has_simulated_columns(list(named)):
        return False
    if "win.seat1" in named:
        return True
    games = named.get("game")
    if games and not (games.values.is_unique if games.is_numeric else _counts_games(games)):
        return False
    return all(re.fullmatch(r"(-?\d+(\.0)?)?", cells.folded(text)) for text in named["winner"].coded[1])


def read_simulated(source: Source, wishes: Wishes, account: Account) -> Plays:
    """Return the games of the number of players that was asked for, or else of the most common."""
    named = {column.header.lower(): column for column in source.columns if column.header}
    if len(named) < sum(bool(column.header) for column in source.columns):
        twice = Counter(column.header.lower() for column in source.columns if column.header).most_common(1)[0][0]
        raise InputError(f'{source.name} has two columns called "{twice}". Rename or remove one.')
    groups = _groups(named, source.name)
    finished = _finished(named.get("finished"), len(source.rows))
    scores = _matrix(groups["score"]) if "score" in groups else None
    if "win" in groups:
        wins, counts = _shares(groups["win"], finished)
    else:
        wins, counts = _winners(named, groups, scores, wishes, account)
    tally = Counter({size: int(games) for size, games in enumerate(np.bincount(counts)) if size and games})
    if not tally:
        raise InputError(f"{source.name} has no game with a result. Check that its games can end.")
    seats = plays.pick_players(tally, wishes, source.name)
    counts = np.where((counts == 0) & ~finished, seats, counts)
    for size in sorted({0, *tally} - {seats}):
        rows = [source.rows[at] for at in np.flatnonzero(counts == size).tolist()]
        reason = plays.other_players(size) if size else "no result"
        account.aside += [Aside(reason, rows, len(rows), not size)] * bool(rows)
    kept = slice(None) if (counts == seats).all() else counts == seats
    events = {_event_key(name): one.numbers()[kept] for name, one in named.items() if name.startswith("event.")}
    roles = {
        label_key(name): _role(columns[:seats], kept)
        for name, columns in groups.items()
        if name not in ("win", "score") and len(columns) >= seats
    }
    _describe(source, groups, account)
    wins = (wins * finished[:, None])[kept, :seats]
    together = seats > 1 and bool(wins.any()) and bool((wins == wins[:, :1]).all())
    lengths = {"turns": named["turns"].numbers()[kept]} if "turns" in named else {}
    scores = scores[kept, :seats] if scores is not None and scores.shape[1] >= seats else None
    return Plays(wins, finished[kept], np.ones(wins.shape, bool), account, scores, lengths, roles, events, "", together)


def _counts_games(games: Column) -> bool:
    return len(set(games.texts)) == len(games.texts)


def _groups(named: Mapping[str, Column], file: str) -> dict[str, list[Column]]:
    found: dict[str, dict[int, Column]] = {}
    for name, column in named.items():
        if (parts := re.fullmatch(r"([^.]+)\.seat(\d+)", name)) and parts[1] != "event":
            found.setdefault(parts[1], {})[int(parts[2])] = column
    for name, columns in found.items():
        if sorted(columns) != list(range(1, len(columns) + 1)) or len(columns) > MOST_SEATS:
            raise InputError(f'{file}: the columns "{name}.seatN" must count from 1 with no gap, up to {MOST_SEATS}.')
    return {name: [columns[seat] for seat in sorted(columns)] for name, columns in found.items()}


def _matrix(columns: list[Column]) -> Float64s:
    return np.array([column.numbers() for column in columns]).T


def _finished(column: Column | None, games: int) -> NDArray[np.bool_]:
    if column is None:
        return np.ones(games, bool)
    codes, texts = column.coded
    flags = [cells.flag(text) if text else True for text in texts]
    if None in flags:
        place = flags.index(None)
        raise InputError(f'{column.where(int((codes == place).argmax()))}: "{texts[place]}" is not true or false.')
    return np.array(flags, bool)[codes]


def _shares(columns: list[Column], finished: NDArray[np.bool_]) -> tuple[Float64s, NDArray[np.int64]]:
    given = _matrix(columns)
    wins, known = np.nan_to_num(given), ~np.isnan(given)
    winners, total = (wins > 0).sum(axis=1), wins.sum(axis=1)
    whole = (abs(total - 1) <= ROUNDING) | (total == winners)
    if (wrong := ~whole | (wins < 0).any(axis=1) | (wins > 1).any(axis=1) | (~finished & (total > 0))).any():
        shares = "the shares of the win must add up to 1, or to 0 in a game that is drawn or not finished"
        raise InputError(f"{columns[0].where(int(wrong.argmax()))}: {shares}.")
    even = (wins > 0) / np.maximum(winners, 1)[:, None]
    wins = np.where((abs(wins - even) <= ROUNDING).all(axis=1, keepdims=True) | (total > 1.5)[:, None], even, wins)
    return wins, (known * np.arange(1, len(columns) + 1)).max(axis=1)


def _winners(
    named: Mapping[str, Column],
    groups: Mapping[str, list[Column]],
    scores: Float64s | None,
    wishes: Wishes,
    account: Account,
) -> tuple[Float64s, NDArray[np.int64]]:
    column = named["winner"]
    winner = np.nan_to_num(given := column.numbers(), nan=-1).astype(np.int64)
    seen = np.unique(winner).tolist()
    stated = np.nan_to_num(named["players"].numbers()).astype(np.int64).clip(0) if "players" in named else None
    widest = int(stated.max()) if stated is not None else max(map(len, groups.values()), default=None)
    seats = plays.seats_from_winners(seen, widest, column.label, wishes, account)
    winner += plays.counts_from_zero(seen, seats, column.label, account) & (winner >= 0)
    counts = np.full(len(winner), seats) if stated is None else stated
    if (wrong := (winner > np.minimum(np.where(counts, counts, seats), MOST_SEATS)) | (counts > MOST_SEATS)).any():
        place = int(wrong.argmax())
        raise InputError(f"{column.where(place)}: seat {winner[place]} cannot win a game of {counts[place]} players.")
    wins = (winner[:, None] == np.arange(1, seats + 1)).astype(float)
    if (empty := np.isnan(given)).any() and scores is not None and scores.shape[1] == seats:
        signed = -scores if wishes.lowest_wins else scores
        top = signed == signed.max(axis=1, keepdims=True)
        shared = empty & (top.sum(axis=1) > 1) & ~top.all(axis=1)
        wins[shared] = top[shared] / top[shared].sum(axis=1, keepdims=True)
        account.notes += ["With no winner, seats that tie for the best score share the win."] * bool(shared.any())
    elif empty.any():
        account.doubts.append(
            f'"{column.label}" is empty in {empty.sum():,} of the rows, which count as games that nobody won. '
            "To record a shared win, add the columns win.seat1, win.seat2 and so on."
        )
    return wins, counts


def _role(columns: list[Column], kept: slice | NDArray[np.bool_]) -> LoggedRole:
    texts: list[str] = []
    codes = []
    for column in columns:
        codes.append(column.coded[0][kept] + len(texts))
        texts += column.coded[1]
    return LoggedRole.of(np.array(codes).T, texts)


def _event_key(header: str) -> str:
    name, _, label = header.removeprefix("event.").partition("[")
    return f"event.{label_key(name)}" + f"[{label_key(label.rstrip(']'))}]" * bool(label)


def _describe(source: Source, groups: Mapping[str, list[Column]], account: Account) -> None:
    account.layout = "a row a game, as a simulator writes it"
    plain = {"game": "the game's number", "finished": "whether it ended", "turns": "its length in turns"}
    plain |= {} if "win" in groups else {"winner": "the seat that won", "players": "the number of players"}
    grouped = {column: READ_AS.get(name, f"each seat's {name}") for name, group in groups.items() for column in group}
    for column in source.columns:
        name = column.header.lower()
        if read := grouped.get(column) or plain.get(name) or "an event" * name.startswith("event."):
            account.columns.append((column.label, read))
        elif name:
            account.unused.append(column.label)
