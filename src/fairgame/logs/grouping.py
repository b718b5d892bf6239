"""Groups the rows of a log in long format, with one row a player, into games."""

from collections.abc import Sequence

from fairgame.errors import InputError
from fairgame.logs.cell_parsing import normalize, parse_ordinal
from fairgame.logs.game_facts import forward_fill
from fairgame.logs.log_layout import SAMPLE_SIZE, LogLayout, holds_titles
from fairgame.logs.plays import ReadReport
from fairgame.logs.sources import Column

RowGroups = list[list[int]]  # for each game, the indices of its rows in the source


def group_rows(layout: LogLayout, report: ReadReport) -> RowGroups:
    """Return the rows of each game.

    Rows are grouped by the game's id; failing that, by id and date; failing that, a new game starts wherever a seat or
    a name would repeat.
    """
    player_column = layout.one("seat") or layout.one("name") or layout.one("position")
    for column in layout.all("game"):
        if layout.meanings[column].chosen:
            continue
        if (
            holds_titles(column)
            and player_column
            and _repeats_players(_group_by([column], len(column.texts)), player_column)
        ):
            layout.read_as(column, None if layout.one("title") else "title")
        elif len(layout.all("game")) > 1 and len(set(column.filled)) == len(column.texts):
            layout.read_as(column, None)  # it numbers the rows
    id_columns = layout.all("game")
    date_columns = layout.all("date")[:1]
    row_count = len(layout.source.rows)
    keys = [*layout.all("title")[:1], *id_columns]
    games = _group_by(keys, row_count)
    if (
        id_columns
        and len(games) == row_count
        and player_column
        and _is_plausible_grouping(runs := _split_at_repeats([list(range(row_count))], player_column), player_column)
    ):
        chosen = layout.meanings[id_columns[0]].chosen or layout.one("players")
        if not chosen and len({len(run) for run in runs}) == 1 and len(runs) > 2:  # it numbers the rows
            layout.read_as(id_columns[0], None)
            return group_rows(layout, report)
    if id_columns and not (player_column and _repeats_players(games, player_column)):
        return games
    if not player_column:
        if date_columns:
            assumption = f'Rows with the same "{date_columns[0].label}" are taken to be the players of one game.'
            report.assumptions.append(f"{assumption} If they are not, number the games, and use --column game=NAME.")
            return _group_by([*keys, *date_columns], row_count)
        raise InputError(f"{report.file}: no column says which rows are one game. Name it with --column game=NAME.")
    games = _group_by([*keys, *date_columns], row_count)
    if (id_columns or date_columns) and not any(_repeats_players([game], player_column) for game in games):
        for column in date_columns:
            layout.read_as(column, "game")
        return games
    runs = _split_at_repeats(games, player_column)
    if not _is_plausible_grouping(runs, player_column) and len({len(run) for run in runs}) > 1:
        raise InputError(
            f'{report.file}: it is not clear which rows are one game, since "{player_column.label}" repeats unevenly. '
            "Give each game a number of its own, and name that column with --column game=NAME."
        )
    report.assumptions.append(
        f'No column numbers each game, so a game is taken to end where "{player_column.label}" would repeat. '
        "If one does, name it with --column game=NAME."
    )
    return runs


def numbers_the_players(column: Column, games: RowGroups, ties: bool = False) -> bool:
    """Return whether a column numbers the players, from 0 or 1, in at least 80% of the games with several rows."""
    orders = [
        [parse_ordinal(column.texts[index]) for index in indices] for indices in games[:SAMPLE_SIZE] if len(indices) > 1
    ]
    numbered_games = 0
    for order in orders:
        known = [number for number in order if number is not None]
        if len(known) == len(order) and min(known) <= 1 and max(known) < min(known) + len(known):
            distinct = len(set(known)) == len(known)
            if ties or distinct:
                numbered_games += 1
    return numbered_games > 0 and numbered_games >= 0.8 * len(orders)


def _is_plausible_grouping(games: RowGroups, player_column: Column) -> bool:
    """Return whether a grouping is plausible: the column numbers each game's players, and few games have one row."""
    return numbers_the_players(player_column, games) and sum(len(game) == 1 for game in games) <= len(games) / 10


def _group_by(columns: Sequence[Column], row_count: int) -> RowGroups:
    """Group the rows by their forward-filled values in some columns."""
    keys = (
        zip(*(map(normalize, forward_fill(column)) for column in columns), strict=True) if columns else [()] * row_count
    )
    games: dict[tuple[str, ...], list[int]] = {}
    for index, key in enumerate(keys):
        games.setdefault(key, []).append(index)
    return list(games.values())


def _repeats_players(games: RowGroups, player_column: Column) -> bool:
    """Return whether over a fifth of the rows repeat a seat or a name within their game."""
    players_by_game = [
        [player for index in game if (player := normalize(player_column.texts[index]))] for game in games
    ]
    repeats = sum(len(players) - len(set(players)) for players in players_by_game)
    return repeats > sum(map(len, players_by_game)) / 5


def _split_at_repeats(games: RowGroups, player_column: Column) -> RowGroups:
    """Split each group of rows wherever a seat or a name would repeat."""
    runs: RowGroups = []
    for game in games:
        seen: set[str] = set()
        for index in game:
            player = normalize(player_column.texts[index])
            if not seen or (player and player in seen):
                runs.append([])
                seen = set()
            seen.add(player)
            runs[-1].append(index)
    return sorted(runs)
