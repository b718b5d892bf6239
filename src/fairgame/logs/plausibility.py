"""Checks that the reading of a table makes sense, and warns of each column that speaks against it."""

from collections.abc import Sequence

from fairgame.logs import headers
from fairgame.logs.cell_parsing import normalize, parse_duel, seats_in
from fairgame.logs.duels import LOSS, WIN, outcomes
from fairgame.logs.game_facts import first_text
from fairgame.logs.game_record import GameRecord, PlayerEntry, entries_named_in, has_best_score
from fairgame.logs.log_layout import DESCRIPTIONS, LogLayout, is_amount, is_flag, mostly
from fairgame.logs.plays import ReadReport


def check_reading(layout: LogLayout, records: Sequence[GameRecord], report: ReadReport) -> None:
    """Set byes aside, and add a warning to the report for each doubt about the reading."""
    for record in records:
        if any(normalize(entry.name) == "bye" for entry in record.entries):
            record.fault = "no result, since it is a bye"
    games = [record for record in records if not record.fault and len(record.entries) > 1]
    report.assumptions += _unused_columns(layout)
    report.assumptions += filter(
        None, (check(layout, games) for check in (_ranks, _scores, _other_winners, _duel_results, _winners, _names))
    )


def _unused_columns(layout: LogLayout) -> list[str]:
    """Name the columns that the user chose in vain, and those whose cells belie a header that matters."""
    warnings = [
        f'"{column.label}" was given as {kind}, but a log with this layout has no use for that, so it is not read.'
        for column, kind in layout.chosen.items()
        if column not in layout.meanings
    ]
    for column, meaning in layout.misfits.items():
        if column not in layout.meanings and meaning.kind in ("seat", "rank", "score", "players", "first_won"):
            examples = ", ".join(f'"{text}"' for text in list(dict.fromkeys(column.filled))[:3])
            warning = f'"{column.label}" holds {examples}, so it is not read as {DESCRIPTIONS[meaning.kind]}.'
            if meaning.kind == "seat" and not mostly(column, is_amount):
                warning += f" To see the wins of each, use {layout.option('role', column)}."
            if not layout.one(meaning.kind):
                warnings.append(warning)
    return warnings


def _ranks(layout: LogLayout, games: Sequence[GameRecord]) -> str:
    """Doubt a column of places whose first is seldom the winner, or seldom has the highest or the lowest score."""
    columns = layout.all("rank") or list(layout.seated("rank").values())
    ranked = [(game.entries, first) for game in games if (first := [one for one in game.entries if one.rank == 1])]
    by_winner = [any(one.won for one in first) for entries, first in ranked if any(one.won for one in entries)]
    scored = [(entries, first[0]) for entries, first in ranked if all(one.score is not None for one in entries)]
    by_score = _count_best_scores(scored)
    if by_winner and sum(by_winner) < 0.7 * len(by_winner):
        evidence = f"the winner has 1 there in only {sum(by_winner):,} of {len(by_winner):,} games, and was believed"
    elif not by_winner and by_score < 0.7 * len(scored):
        evidence = f"its 1 has the best score in only {by_score:,} of {len(scored):,} games"
    else:
        return ""
    has_seats = layout.one("seat") or layout.seated("seat") or layout.rows_in_seat_order
    offer = "" if has_seats else f"If it is the order of play, use {layout.option('seat', *columns)}. "
    return (
        f'"{columns[0].label}" is read as the finishing place, but {evidence}. '
        f"{offer}To leave it out, use {layout.option('ignore', *columns)}."
    )


def _count_best_scores(picks: Sequence[tuple[Sequence[PlayerEntry], PlayerEntry]]) -> int:
    """Return in how many games the picked player has the highest score, or the lowest if that is more often so."""
    return max(
        sum(pick.score == best(one.score or 0 for one in entries) for entries, pick in picks) for best in (min, max)
    )


def _scores(layout: LogLayout, games: Sequence[GameRecord]) -> str:
    """Doubt the reading if the stated winner has the highest score in few games, and the lowest in few."""
    columns = layout.all("score") or list(layout.seated("score").values())
    decided = [game.entries for game in games if any(one.won for one in game.entries) and has_best_score(game)]
    winners = [(entries, next(one for one in entries if one.won)) for entries in decided]
    agreeing = _count_best_scores(winners)
    if len(decided) < 5 or agreeing >= 0.7 * len(decided):
        return ""
    return (
        f'The winner has the best score, in "{columns[0].label}", in only {agreeing:,} of {len(decided):,} games. '
        f"The winner was believed. If those are not the game's scores, use {layout.option('ignore', *columns)}."
    )


def _other_winners(layout: LogLayout, games: Sequence[GameRecord]) -> str:
    """Name a further column of winners that names other players than those who are taken to have won."""
    index_of = {row: index for index, row in enumerate(layout.source.rows)}
    for column in layout.source.columns:
        suggested = headers.meaning(column.header)
        if not suggested or suggested.kind != "winner" or layout.is_chosen(column):
            continue
        if column in layout.meanings and not layout.one("won"):
            continue
        against = []
        for game in games:
            cell = first_text(column, [index_of[row] for row in game.rows])
            named = None if is_flag(cell) or seats_in(cell) else entries_named_in(cell, game.entries)
            if named and any(one.won for one in game.entries) and not any(one.won for one in named):
                against.append(game.rows[0])
        if against:
            return (
                f'"{column.label}" names another winner in {len(against):,} of {len(games):,} games, first in row '
                f"{against[0]}. To believe it, use {layout.option('winner', column)}."
            )
    return ""


def _duel_results(layout: LogLayout, games: Sequence[GameRecord]) -> str:
    """Name an unused column of results such as 1-0 that speaks against the winners."""
    index_of = {row: index for index, row in enumerate(layout.source.rows)}
    first = layout.result_order[0] - 1 if layout.result_order else 0
    duels = [game for game in games if len(game.entries) == 2 and len(game.rows) == 1 and layout.seats()]
    for column in layout.unread():
        if not duels or not mostly(column, parse_duel):
            continue
        results = outcomes(column)
        against = [
            game.rows[0]
            for game in duels
            if (result := results[index_of[game.rows[0]]]) in (WIN, LOSS)
            and game.entries[first].won == (result == LOSS)
        ]
        if against and LOSS in results:  # with no loss, it gives the winner's points first
            return (
                f'"{column.label}" gives another winner in {len(against):,} of {len(duels):,} games, first in row '
                f"{against[0]}. To believe it, use {layout.option('winner', column)}."
            )
    return ""


def _winners(layout: LogLayout, games: Sequence[GameRecord]) -> str:
    """Doubt games of several rows if most have several winners as well as losers, with no teams to explain it."""
    if any(meaning.name in ("team", "side") for meaning in layout.meanings.values()):
        return ""
    winners = [
        (sum(bool(one.won) for one in game.entries) or sum(one.rank == 1 for one in game.entries), len(game.entries))
        for game in games
        if len(game.rows) > 1
    ]
    shared = [count for count, players in winners if 1 < count < players]
    if len(shared) <= len(games) / 2:
        return ""
    return (
        f"{len(shared):,} of {len(games):,} games have several winners. "
        f"Unless wins are shared that often, rows of different games were joined. {layout.game_hint()}"
    )


def _names(layout: LogLayout, games: Sequence[GameRecord]) -> str:
    """Doubt games of several rows if one person often has two of them."""
    column = layout.one("name")
    names = [[name for one in game.entries if (name := normalize(one.name))] for game in games if len(game.rows) > 1]
    twice = sum(len(set(table)) < len(table) for table in names)
    if column is None or twice <= len(games) / 5:
        return ""
    return (
        f'In {twice:,} of {len(games):,} games, "{column.label}" has the same name twice. '
        f"Unless one person took several seats, rows of different games were joined. {layout.game_hint()}"
    )
