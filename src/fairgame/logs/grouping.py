"""Finds which rows belong to one game, in a log that has a row a player."""

from collections.abc import Sequence

from fairgame.errors import InputError
from fairgame.logs import cells
from fairgame.logs.cells import folded
from fairgame.logs.columns import LogLayout, names_titles
from fairgame.logs.game_facts import filled_down
from fairgame.logs.plays import Account
from fairgame.logs.sources import Column

Games = list[list[int]]  # places in the source


def group_rows(layout: LogLayout, account: Account) -> Games:
    """Return the rows of each game: by its number, else by its date too, else by where a seat comes round again."""
    marker = layout.one("seat") or layout.one("name") or layout.one("position")
    for column in layout.all("game"):
        if layout.meanings[column].chosen:
            continue
        if names_titles(column) and marker and _clashes(_by([column], len(column.texts)), marker):
            layout.read_as(column, None if layout.one("title") else "title")
        elif len(layout.all("game")) > 1 and len(set(column.filled)) == len(column.texts):
            layout.read_as(column, None)  # it numbers the rows
    numbers, dates, rows = layout.all("game"), layout.all("date")[:1], len(layout.source.rows)
    keys = [*layout.all("title")[:1], *numbers]
    games = _by(keys, rows)
    if numbers and len(games) == rows and marker and _are_orders(runs := _runs([list(range(rows))], marker), marker):
        chosen = layout.meanings[numbers[0]].chosen or layout.one("players")
        if not chosen and len({len(run) for run in runs}) == 1 and len(runs) > 2:  # it numbers the rows
            layout.read_as(numbers[0], None)
            return group_rows(layout, account)
    if numbers and not (marker and _clashes(games, marker)):
        return games
    if not marker:
        if dates:
            same = f'Rows with the same "{dates[0].label}" are taken to be the players of one game.'
            account.doubts.append(f"{same} If they are not, number the games, and use --column game=NAME.")
            return _by([*keys, *dates], rows)
        raise InputError(f"{account.file}: no column says which rows are one game. Name it with --column game=NAME.")
    games = _by([*keys, *dates], rows)
    if (numbers or dates) and not any(_clashes([game], marker) for game in games):
        for column in dates:
            layout.read_as(column, "game")
        return games
    runs = _runs(games, marker)
    if not _are_orders(runs, marker) and len({len(run) for run in runs}) > 1:
        raise InputError(
            f'{account.file}: it is not clear which rows are one game, since "{marker.label}" repeats unevenly. '
            "Give each game a number of its own, and name that column with --column game=NAME."
        )
    account.doubts.append(
        f'No column numbers each game, so a game is taken to end where "{marker.label}" would repeat. '
        "If one does, name it with --column game=NAME."
    )
    return runs


def is_an_order(column: Column, games: Games, ties: bool = False) -> bool:
    """Say whether a column counts the players of nearly every game, from 0 or from 1."""
    orders = [[cells.ordinal(column.texts[at]) for at in places] for places in games[:2000] if len(places) > 1]
    good = 0
    for order in orders:
        known = [one for one in order if one is not None]
        if len(known) == len(order) and min(known) <= 1 and max(known) < min(known) + len(known):
            good += ties or len(set(known)) == len(known)
    return good > 0 and good >= 0.8 * len(orders)


def _are_orders(games: Games, marker: Column) -> bool:
    return is_an_order(marker, games) and sum(len(game) == 1 for game in games) <= len(games) / 10


def _by(columns: Sequence[Column], rows: int) -> Games:
    keys = zip(*(map(folded, filled_down(column)) for column in columns), strict=True) if columns else [()] * rows
    games: dict[tuple[str, ...], list[int]] = {}
    for place, key in enumerate(keys):
        games.setdefault(key, []).append(place)
    return list(games.values())


def _clashes(games: Games, marker: Column) -> bool:
    """Say whether many rows share a seat or a name with another row of their game."""
    marks = [[mark for at in game if (mark := folded(marker.texts[at]))] for game in games]
    repeats = sum(len(one) - len(set(one)) for one in marks)
    return repeats > sum(map(len, marks)) / 5


def _runs(games: Games, marker: Column) -> Games:
    runs: Games = []
    for game in games:
        seen: set[str] = set()
        for place in game:
            mark = folded(marker.texts[place])
            if not seen or (mark and mark in seen):
                runs.append([])
                seen = set()
            seen.add(mark)
            runs[-1].append(place)
    return sorted(runs)
