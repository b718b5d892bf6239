"""Groups the rows of a log in long format, with one row a player, into games."""

from collections import Counter
from collections.abc import Sequence

from fairgame.errors import InputError
from fairgame.logs.cell_parsing import normalize, parse_flag, parse_ordinal
from fairgame.logs.game_facts import forward_fill
from fairgame.logs.headers import ColumnMeaning, is_stage
from fairgame.logs.log_layout import SAMPLE_SIZE, LogLayout, holds_titles
from fairgame.logs.opponents import pair_rows
from fairgame.logs.plays import ReadReport, SkippedRows
from fairgame.logs.sources import Column

RowGroups = list[list[int]]  # for each game, the indices of its rows in the source


def group_rows(layout: LogLayout, report: ReadReport) -> RowGroups:
    """Return the rows of each game, and report those that are about no player, such as a footnote."""
    games = _without_remarks(layout, _find_games(layout, report))
    kept = {index for game in games for index in game}
    if remarks := [row for index, row in enumerate(layout.source.rows) if index not in kept]:
        report.skipped.append(SkippedRows("nothing about a player", remarks))
    return games


def _without_remarks(layout: LogLayout, games: RowGroups) -> RowGroups:
    """Drop the rows that have a single filled cell, unless it says something of a player."""
    of_player = ("seat", "name", "role", "rank", "position", "score", "won", "result", "winner", "first", "opponent")
    own = [column.texts for kind in of_player for column in layout.all(kind)]
    cells = [column.texts for column in layout.source.columns]
    kept = [
        [index for index in game if any(one[index] for one in own) or sum(bool(one[index]) for one in cells) > 1]
        for game in games
    ]
    return list(filter(None, kept)) or games


def _find_games(layout: LogLayout, report: ReadReport) -> RowGroups:
    """Return the rows of each game.

    Rows are grouped by the game's id; failing that, by their opponents; failing that, by id and date; failing that, a
    new game starts wherever a seat or a name would repeat.
    """
    player_column = layout.one("seat") or layout.one("name") or layout.one("position")
    _resolve_ids(layout, player_column)
    id_columns = layout.all("game")
    row_count = len(layout.source.rows)
    keys = [*layout.all("title")[:1], *id_columns]
    if id_columns:
        keys += _stages(layout, keys, report)
    games = _group_by(keys, row_count)
    repeats = player_column is not None and _repeats_players(games, player_column)
    if layout.one("opponent") and (not id_columns or repeats or _mostly_single(games) or not player_column):
        return _group_with_opponents(layout, games if id_columns else [], report)
    if id_columns and len(games) == row_count and _numbers_the_rows(layout, player_column):
        layout.read_as(id_columns[0], None)
        return _find_games(layout, report)
    if id_columns and (not player_column or not repeats):
        return games
    if not id_columns and (found := _unheard_id(layout)):
        layout.meanings |= dict.fromkeys(found, ColumnMeaning("game"))
        labels = " and ".join(f'"{column.label}"' for column in found)
        report.assumptions.append(
            f"Rows with the same {labels} are taken to be the players of one game. "
            "If they are not, number the games, and use --column game=NAME."
        )
        return _group_by([*keys, *found], row_count)
    return _group_without_id(layout, keys, player_column, report)


def _resolve_ids(layout: LogLayout, player_column: Column | None) -> None:
    """Of the columns that look like a game's id, drop those that hold titles, or number the rows or the players."""
    row_count = len(layout.source.rows)
    for column in layout.all("game"):
        if layout.is_chosen(column):
            continue
        if holds_titles(column) and player_column and _repeats_players(_group_by([column], row_count), player_column):
            layout.read_as(column, None if layout.one("title") else "title")
        elif len(layout.all("game")) > 1 and not column.repeats:
            layout.read_as(column, None)
    ids = layout.all("game")
    if len(ids) < 2 or any(map(layout.is_chosen, ids)) or not _mostly_single(_group_by(ids, row_count)):
        return
    if sensible := [column for column in ids if _makes_games(layout, _group_by([column], row_count))]:
        together = [column for column in sensible if _is_contiguous(_group_by([column], row_count))] or sensible
        if len(together) > 1:
            raise _which_id_error(layout, together[0], together[1])
        for column in ids:
            if column is not together[0]:
                layout.read_as(column, None)
    elif not any(map(layout.one, ("players", "opponent", "seat", "first"))) and layout.one("rank"):
        raise _which_id_error(layout, ids[0], ids[1])


def _which_id_error(layout: LogLayout, one: Column, other: Column) -> InputError:
    return InputError(
        f'{layout.source.name}: either "{one.label}" or "{other.label}" could say which rows are one game. '
        f"Say which with {layout.option('game', one)} or {layout.option('game', other)}."
    )


def _stages(layout: LogLayout, keys: Sequence[Column], report: ReadReport) -> list[Column]:
    """Return the columns of rounds and dates that split most ids into several games, as tables are reused."""
    row_count = len(layout.source.rows)
    stages: list[Column] = []
    for column in [*(one for one in layout.unread() if is_stage(one.header)), *layout.all("date")[:1]]:
        coarse, fine = _group_by([*keys, *stages], row_count), _group_by([*keys, *stages, column], row_count)
        if len(fine) >= 1.3 * len(coarse) and sum(len(game) == 1 for game in fine) <= len(fine) / 5:
            stages.append(column)
            if column in layout.meanings:
                layout.read_as(column, "game")
            else:
                layout.meanings[column] = ColumnMeaning("game")
                report.assumptions.append(
                    f'Each "{column.label}" of a "{keys[-1].label}" is taken for a game of its own. '
                    f"If not, use {layout.option('ignore', column)}."
                )
    return stages


def _group_with_opponents(layout: LogLayout, by_id: RowGroups, report: ReadReport) -> RowGroups:
    """Group a log that names opponents: by id or by seats if those make games, and otherwise row against row."""
    if by_id and _makes_games(layout, by_id) and max(map(len, by_id)) == 2:
        return by_id
    if seat := layout.one("seat"):
        runs = _split_at_repeats([list(range(len(seat.texts)))], seat)
        if min(map(len, runs)) > 2 and _makes_games(layout, runs):
            return _group_without_id(layout, layout.all("game"), seat, report)
    return pair_rows(layout, report)


def _numbers_the_rows(layout: LogLayout, player_column: Column | None) -> bool:
    """Return whether an id that differs on every row is a row number. Raises InputError if it may or may not be."""
    column = layout.all("game")[0]
    if layout.is_chosen(column) or layout.one("players"):
        return False
    if player_column:
        runs = _split_at_repeats([list(range(len(column.texts)))], player_column)
        if _is_plausible_grouping(runs, player_column) and len({len(run) for run in runs}) == 1 and len(runs) > 2:
            return True
    if other := _unheard_id(layout):
        raise _which_id_error(layout, other[-1], column)
    return False


def _unheard_id(layout: LogLayout) -> list[Column]:
    """Return a column with an unknown header whose runs of equal cells make sense as games, or nothing.

    It may need the date or the round before it, as a pod's letter does. Of several, the finest grouping is taken.
    """
    if not any(map(layout.one, ("seat", "name", "rank", "won", "winner", "result"))):
        return []
    row_count = len(layout.source.rows)
    dates = layout.all("date")[:1]
    stages = [column for column in layout.unread() if is_stage(column.header)]
    by_date = _group_by(dates, row_count)
    best: list[Column] = []
    most = max(len(by_date), 2) if dates and _makes_games(layout, by_date) else 2
    for column in layout.unread():
        if len(column.filled) < row_count:
            continue
        for keys in ([column], [*dates, *(stage for stage in stages if stage is not column), column]):
            games = _group_by(keys, row_count)
            if len(games) > most and _is_contiguous(games) and _makes_games(layout, games):
                best, most = keys, len(games)
    return best


def _makes_games(layout: LogLayout, games: RowGroups) -> bool:
    """Return whether groups of rows look like games: several rows each, nobody twice, and usually one winner."""
    players = [column for kind in ("seat", "name") if (column := layout.one(kind))]
    if sum(len(game) == 1 for game in games) > len(games) / 5:
        return False
    if any(_repeats_players([game], column) for column in players for game in games[:SAMPLE_SIZE]):
        return False
    if rank := layout.one("rank"):
        wins = [parse_ordinal(text) == 1 for text in rank.texts]
    elif flags := [column for column in layout.result_columns() if any(map(parse_flag, column.texts))]:
        wins = [bool(parse_flag(text)) for text in flags[0].texts]
    else:
        return bool(players) or _is_contiguous(games)
    return sum(sum(wins[index] for index in game) == 1 for game in games) >= 0.7 * len(games)


def _mostly_single(games: RowGroups) -> bool:
    return sum(len(game) == 1 for game in games) > len(games) / 2


def _is_contiguous(games: RowGroups) -> bool:
    return all(game[-1] - game[0] < len(game) for game in games)


def _group_without_id(
    layout: LogLayout, keys: Sequence[Column], player_column: Column | None, report: ReadReport
) -> RowGroups:
    """Group rows that no id tells apart: by date, or else wherever a seat or a name would repeat."""
    dates = layout.all("date")[:1]
    games = _without_remarks(layout, _group_by([*keys, *dates], len(layout.source.rows)))
    if not player_column:
        if not dates:
            raise InputError(f"{report.file}: no column says which rows are one game. Name it with --column game=NAME.")
        assumption = f'Rows with the same "{dates[0].label}" are taken to be the players of one game.'
        report.assumptions.append(f"{assumption} If they are not, number the games, and use --column game=NAME.")
        return games
    ids = layout.all("game")
    if (ids or dates) and not any(_repeats_players([game], player_column) for game in games):
        for column in dates:
            layout.read_as(column, "game")
        return _detach_blank_seats(layout, games, report, bounded=True)
    runs = _split_at_descents(games, player_column) or _split_at_repeats(games, player_column)
    runs = _detach_blank_seats(layout, runs, report, bounded=False)
    placed = [run for run in runs if run[0] not in layout.strays]
    uneven = not _is_plausible_grouping(placed, player_column) and len({len(run) for run in placed}) != 1
    if ids and (uneven or _mostly_single(placed)) and any(map(layout.is_chosen, ids)):
        layout.strays.clear()
        return games  # the user's word stands, and games whose seats clash are set aside
    if uneven:
        raise InputError(
            f'{report.file}: it is not clear which rows are one game, since "{player_column.label}" repeats unevenly. '
            "Give each game a number of its own, and name that column with --column game=NAME."
        )
    start = f'"{ids[0].label}" does not tell the games apart' if ids else "No column numbers each game"
    report.assumptions.append(
        f'{start}, so a game is taken to end where "{player_column.label}" would repeat. {layout.game_hint()}'
    )
    return runs


def _split_at_descents(games: RowGroups, seats: Column) -> RowGroups | None:
    """Split rows wherever the seat does not rise, if the log has blank seats and lists each game in order.

    A blank first seat would put `_split_at_repeats` out of step for all the games after it.
    """
    if all(seats.players):
        return None
    runs: RowGroups = []
    for game in games:
        runs.append([])
        last = -1
        for index in game:
            if (seat := parse_ordinal(seats.players[index])) is not None:
                if seat <= last:
                    runs.append([])
                last = seat
            runs[-1].append(index)
    after_a_blank = {run[-1] + 1 for run in runs if not seats.players[run[-1]]}
    whole = [run for run in runs if run[0] not in after_a_blank and all(seats.players[index] for index in run)]
    return sorted(runs) if _is_plausible_grouping(whole, seats) else None


def _detach_blank_seats(layout: LogLayout, runs: RowGroups, report: ReadReport, bounded: bool) -> RowGroups:
    """Keep a row with no seat in a game only if that game has room for it, and mark the others as strays.

    `bounded` says that each run is all the rows of one date or id.
    """
    column = layout.one("seat")
    if column is None or all(seats := column.players):
        return runs
    sizes = Counter(len(run) for run in runs if all(seats[index] for index in run))
    if not sizes and (bounded or (len(runs) > 1 and len(set(map(len, runs))) == 1)):
        return runs  # the same seats are left blank throughout
    usual = max(sizes, key=sizes.__getitem__, default=0)
    lowest = min(parse_ordinal(seat) or 0 for seat in set(seats) if seat) if any(seats) else 1

    def room(run: list[int]) -> int:
        """Return how many more rows a run needs to reach its highest seat."""
        return max((parse_ordinal(seats[index]) or 0 for index in run), default=0) + 1 - lowest - len(run)

    games: RowGroups = []
    for run, following in zip(runs, [*runs[1:], []], strict=True):
        while not bounded and following and room(following) > 0 > room(run) and not seats[run[-1]]:
            following.insert(0, run.pop())
        seated = [index for index in run if seats[index]]
        blank = [index for index in run if not seats[index]]
        has_room = room(run) == 0 or (len(run) == usual and len(blank) == 1)
        if (
            not blank
            or has_room
            or (bounded and len(run) <= max(sizes) and (not seated or _makes_games(layout, [run])))
        ):
            games.append(run)
        elif len(blank) > 1 and len(seated) in sizes and room(seated) == 0:
            games += [seated, blank]
            layout.strays.update(blank)
        else:
            games.append(run)
            layout.strays.update(run)
    if layout.strays:
        rows = report.format_rows(sorted(layout.source.rows[index] for index in layout.strays))
        report.assumptions.append(
            f'"{column.label}" has blanks, so it is not clear which game has {rows}. They are set aside. '
            f"{layout.game_hint()}"
        )
    return sorted(filter(None, games))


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
    players_by_game = [[player for index in game if (player := player_column.players[index])] for game in games]
    repeats = sum(len(players) - len(set(players)) for players in players_by_game)
    return repeats > sum(map(len, players_by_game)) / 5


def _split_at_repeats(games: RowGroups, player_column: Column) -> RowGroups:
    """Split each group of rows wherever a seat or a name would repeat."""
    runs: RowGroups = []
    for game in games:
        seen: set[str] = set()
        for index in game:
            player = player_column.players[index]
            if not seen or (player and player in seen):
                runs.append([])
                seen = set()
            seen.add(player)
            runs[-1].append(index)
    return sorted(runs)
