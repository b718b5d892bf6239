"""Turns a log's records into `Plays` of one title and one number of players, and reports what was skipped."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from fairgame.errors import InputError, suggest
from fairgame.logs import player_counts
from fairgame.logs.cell_parsing import normalize
from fairgame.logs.game_record import (
    GameRecord,
    PlayerEntry,
    UnusableGame,
    complete_seats,
    decide_winners,
    has_best_score,
)
from fairgame.logs.plays import TEAM_ROLE, LoggedRole, Plays, ReadOptions, ReadReport, SkippedRows

MAX_NAMES = 20  # with more people than this, each has too few games to say anything of
IGNORED = "marked as ignored"  # the `fault` of a play that its owner left out on purpose
TOGETHER = "played together"  # the `mode` of a co-operative play


class DecidedGame(NamedTuple):
    """A record, and whether each of its entries won."""

    record: GameRecord
    winners: list[bool]
    decided_by: str  # "winner", "rank" or "score"


def assemble(records: Sequence[GameRecord], options: ReadOptions, report: ReadReport) -> Plays:
    """Return the plays of the title and number of players in `options`, or else of the most common ones."""
    records = _filter_records(records, lambda record: IGNORED if record.fault == IGNORED else "", report)
    if not records:
        raise InputError(f"{report.file} has no plays. Give it a row for each play.")
    title = _pick_title(records, options, report.file)
    records = _filter_records(
        records, lambda one: _other_title(one.title) if normalize(one.title) != normalize(title) else "", report
    )
    decided = _decide_games(records, report)
    records = [game.record for game in decided.values()]
    seats = player_counts.pick_players(Counter(len(record.entries) for record in records), options, report.file)
    records = _filter_records(
        records, lambda one: player_counts.other_players(len(one.entries)) if len(one.entries) != seats else "", report
    )
    mode = Counter(record.mode for record in records).most_common(1)[0][0]
    records = _filter_records(
        records, lambda one: f"{one.mode or 'each played alone'}, unlike most" if one.mode != mode else "", report
    )
    games = [decided[id(record)] for record in records]
    _report_assumptions(games, report)
    _report_variants(records, report)
    return _to_plays(games, title, report)


def _filter_records(
    records: Sequence[GameRecord], skip_reason: Callable[[GameRecord], str], report: ReadReport
) -> list[GameRecord]:
    """Return the records for which `skip_reason` is empty, and report the others as skipped."""
    _report_skipped(records, skip_reason, report, fault=False)
    return [record for record in records if not skip_reason(record)]


def _report_skipped(
    records: Sequence[GameRecord], skip_reason: Callable[[GameRecord], str], report: ReadReport, fault: bool
) -> None:
    """Add one entry to the report for each distinct reason to skip a record."""
    groups: dict[str, list[GameRecord]] = {}
    for record in records:
        if reason := skip_reason(record):
            groups.setdefault(reason, []).append(record)
    for reason, group in groups.items():
        rows = sorted({row for record in group for row in record.rows})
        report.skipped.append(SkippedRows(reason, rows, games=len(group), fault=fault))


def _pick_title(records: Sequence[GameRecord], options: ReadOptions, file: str) -> str:
    """Return the title to analyse, as the log first spells it: the one asked for, the model's, or the most common."""
    spellings = {normalize(record.title): record.title for record in reversed(records)}
    if options.title is None:
        likely = normalize(options.likely_title)
        common = Counter(normalize(record.title) for record in records).most_common(1)[0][0]
        return spellings[likely if likely and likely in spellings else common]
    if not any(spellings):
        raise InputError(f"{file} has no column of titles for --title to pick from. Name one with --column title=NAME.")
    if normalize(options.title) not in spellings:
        raise InputError(f'{file} has no plays of "{options.title}".{suggest(options.title, spellings.values())}')
    return spellings[normalize(options.title)]


def _other_title(title: str) -> str:
    return f'another title, "{title}"; pick it with --title' if title else "no title"


def _decide_games(records: Sequence[GameRecord], report: ReadReport) -> dict[int, DecidedGame]:
    """Return the records whose seats and winners can be determined, by `id(record)`, and report the others.

    Raises InputError if none is usable, or if more are malformed than usable: the layout is then probably wrong.
    """
    games = {}
    for record in records:
        try:
            if not record.fault:
                complete_seats(record.entries)
                games[id(record)] = DecidedGame(record, *decide_winners(record))
        except UnusableGame as error:
            record.fault = str(error)
    _report_skipped(records, lambda record: record.fault, report, fault=True)
    misread = sum(not record.fault.startswith("no result") for record in records if record.fault)
    if misread > len(games) or not games:  # then the rest may be misread too
        worst = max((one for one in report.skipped if one.fault), key=lambda one: one.games)
        columns = "; ".join(f'"{header}" as {kind}' for header, kind in report.columns[:12])
        message = (
            f"{report.file}: {len(records) - len(games):,} of {len(records):,} games cannot be read. "
            f"{report.format_rows(worst.rows).capitalize()}: {worst.reason}.\n"
            f"It was read as {report.layout}: {columns}."
        )
        if report.unit == "row":
            message += " If that is wrong, say what a column is, with --column KIND=HEADER."
        raise InputError(message)
    return games


def _report_assumptions(games: Sequence[DecidedGame], report: ReadReport) -> None:
    """Report winners that were inferred from scores, winners without the best score, and unrecorded seats."""

    def rows(chosen: Sequence[DecidedGame]) -> str:
        return report.format_rows([game.record.rows[0] for game in chosen])

    for best, hint in (("highest", " If the lowest wins, use --lowest-wins."), ("lowest", "")):
        alike = [game for game in games if game.record.lowest_wins == (best == "lowest")]
        if by_score := [game for game in alike if game.decided_by == "score"]:
            where = "" if len(by_score) == len(games) else f" in {rows(by_score)}"
            report.assumptions.append(
                f"No winner is given{where}, so the {best} score wins, and a tie shares the win.{hint}"
            )
    with_best_scores = [(game, has_best_score(game.record)) for game in games if any(game.winners)]
    upsets = [
        game
        for game, has_best in with_best_scores
        if has_best and not any(top and won for top, won in zip(has_best, game.winners, strict=True))
    ]
    if upsets:
        best = "lowest" if upsets[0].record.lowest_wins else "highest"
        report.notes.append(f"The winner does not have the {best} score in {rows(upsets)}. The winner was believed.")
    if partly_seated := [game for game in games if any(entry.seat is None for entry in game.record.entries)]:
        known = {entry.seat for game in games for entry in game.record.entries} - {None}
        if known == {1}:
            report.notes.append("Only the first player is recorded, so the other seats have no figures.")
        if known and (known != {1} or not all(any(one.seat for one in game.record.entries) for game in games)):
            counted = "A seat's figures are of the games in which it is known"
            report.assumptions.append(f"Some seats are not recorded in {rows(partly_seated)}. {counted}.")


def _report_variants(records: Sequence[GameRecord], report: ReadReport) -> None:
    """Warn if plays of several variants are pooled."""
    variants = {normalize(record.variant): record.variant for record in reversed(records)}
    if len(variants) > 1:
        named = sorted(variant for key, variant in variants.items() if key)
        listed = ", ".join([*(f'"{variant}"' for variant in named[:8]), *(["..."] if named[8:] else [])])
        plain = " and plays with none" if "" in variants else ""
        report.assumptions.append(
            f"Plays of different variants are pooled: {listed}{plain}. "
            f'To see one, use --title "{variant_title(records[0].title, named[0])}".'
        )


def variant_title(title: str, variant: str) -> str:
    """Return what --title calls one variant of a game."""
    return f"{title} / {variant}"


def _in_seat_order(game: DecidedGame) -> list[tuple[PlayerEntry, bool]]:
    """Return (entry, won) for each seat. Entries with no seat fill the gaps, in the log's order."""
    pairs = list(zip(game.record.entries, game.winners, strict=True))
    seated = {entry.seat: (entry, won) for entry, won in pairs if entry.seat}
    unseated = (pair for pair in pairs if not pair[0].seat)
    return [seated.get(seat) or next(unseated) for seat in range(1, len(pairs) + 1)]


def _to_plays(games: Sequence[DecidedGame], title: str, report: ReadReport) -> Plays:
    """Pack the games into arrays with one row a game and one column a seat."""
    ordered = [_in_seat_order(game) for game in games]
    records = [game.record for game in games]
    table = [[entry for entry, _ in row] for row in ordered]
    won = np.array([[won for _, won in row] for row in ordered])
    scores = np.array([[entry.score for entry in row] for row in table], dtype=float)
    length_kinds = dict.fromkeys(kind for record in records for kind in record.lengths)
    role_names = dict.fromkeys(name for row in table for entry in row for name in entry.roles)
    roles = {name: _encode_role([[entry.roles.get(name, "") for entry in row] for row in table]) for name in role_names}
    people = _encode_role([[entry.name for entry in row] for row in table])
    if len(people.labels) <= MAX_NAMES:
        roles["name"] = people
    else:
        report.notes.append(f"With over {MAX_NAMES} names, there are no figures by name.")
    same_result_for_all = won.shape[1] > 1 and bool(won.any()) and bool((won == won[:, :1]).all())
    cooperative = same_result_for_all or records[0].mode == TOGETHER
    if cooperative:
        roles = {name: replace(role, credit="whole") for name, role in roles.items()}
    if TEAM_ROLE in roles:
        roles[TEAM_ROLE] = replace(roles[TEAM_ROLE], credit="team")
    return Plays(
        wins=won / np.maximum(won.sum(axis=1, keepdims=True), 1),
        finished=np.array([record.finished for record in records]),
        seated=np.array([[entry.seat is not None for entry in row] for row in table]),
        read_report=report,
        scores=None if np.isnan(scores).all() else scores,
        lengths={
            kind: np.array([record.lengths.get(kind) for record in records], dtype=float) for kind in length_kinds
        },
        roles={name: role for name, role in roles.items() if role.labels},
        title=title,
        cooperative=cooperative,
    )


def _encode_role(texts: Sequence[Sequence[str]]) -> LoggedRole:
    """Encode a table of labels, games by seats, as a categorical."""
    code_of: dict[str, int] = {}
    codes = np.array([[code_of.setdefault(text, len(code_of)) for text in row] for row in texts])
    return LoggedRole.of(codes, list(code_of))
