"""Builds the document of a playtest log: its verdict, its tables, and how the file was read."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from fairgame.authoring.metrics import Metric
from fairgame.documents import numbers
from fairgame.documents.charts import bar, bar_chart
from fairgame.documents.document import Bars, Block, Cell, Document, Link, Paragraph, Section, Table
from fairgame.documents.metric_tables import MAX_BARS, match_description
from fairgame.documents.phrases import (
    FAIRNESS_CELLS,
    TONES,
    capitalise_first,
    few_games_caveat,
    join_list,
    play_clause,
    simulated_cell,
    value,
)
from fairgame.questions.next_playtest.section import approximate_plays
from fairgame.questions.playtests.analysis import Agreement, LoggedLabel, Playtest
from fairgame.questions.playtests.log_metrics import Log
from fairgame.questions.report.wording import FILE_LABELS
from fairgame.questions.seats.fairness import SeatFairness
from fairgame.questions.seats.wording import headline
from fairgame.stats.intervals import Estimate

MAX_SKIP_REASONS = 12  # reasons for which rows were set aside; JSON has them all
SHORT_LOG_PLAYS = 500  # with fewer, agreement with the model comes with a caveat


def playtest_document(playtest: Playtest, requested: Mapping[Metric, Estimate], paths: Sequence[Path]) -> Document:
    """Return the whole document. Metrics that were `requested` by key replace the usual tables."""
    log = playtest.log
    sections = [Section("Seats", _seat_blocks(log, playtest.seats))] if playtest.seats else []
    sections += [Section(f"By {name}", _role_blocks(log, name, labels)) for name, labels in playtest.roles.items()]
    others = [one for one in log.usual if one.kind not in ("win_seat", "win_role", "score") and _is_shown(log, one)]
    sections += [Section("Endings and length", [_table({metric: log.estimate(metric) for metric in others})])]
    if requested:
        seat_chart = sections[0].blocks[:1] if playtest.seats else []
        sections = [Section("", [_table(requested), *seat_chart])]
    sizes = [log.moments(one).n for one in [*log.usual, *requested] if not one.is_share]
    if caveat := few_games_caveat(min((size for size in sizes if size), default=0)):
        sections.append(Section("", caveat))
    if playtest.agreement:
        sections.append(Section("Against the model", _agreement_blocks(playtest.agreement)))
    links = Section("", [Link(FILE_LABELS[path.suffix], str(path)) for path in paths])
    whole = [
        Section("The verdict", verdict(playtest)),
        *sections,
        Section("How the log was read", _read_report_blocks(log)),
        links,
    ]
    size = f"{numbers.count(log.n, 'play')} of {numbers.count(log.seats, 'player')}, with 95% intervals."
    return Document(log.plays.title or log.name, whole, size)


def verdict(playtest: Playtest) -> list[Paragraph]:
    """Return the sentences that answer the question, and then whatever puts them in doubt."""
    log = playtest.log
    read_report = log.plays.read_report
    paragraphs = [_on_seats(log, playtest.seats), *_on_more_plays(playtest)]
    if log.draw_key == "draw":
        paragraphs += _on_roles(playtest)
    if playtest.agreement:
        paragraphs.append(_on_model(log, playtest.agreement))
    if skipped := [one for one in read_report.skipped if one.games]:
        faults = sum(one.games for one in skipped if one.fault)
        text = f"Set aside: {numbers.count(sum(one.games for one in skipped), 'play')}"
        if faults:
            text += f", of which {faults:,} could not be read"
        paragraphs.append(Paragraph(f"{text}. The last table says which, and why.", "warning" if faults else "note"))
    return paragraphs + [Paragraph(assumption, "warning") for assumption in log.warnings]


def _on_roles(playtest: Playtest) -> list[Paragraph]:
    """Return a paragraph for each role that has labels which win clearly more or less than an even share."""
    paragraphs = []
    for role, labels in playtest.roles.items():
        if outside := [f'"{one.name}" wins {value(one.reading)}' for one in labels if one.standing == "outside"]:
            fair = numbers.number(playtest.log.even_label_share(role), share=True)
            text = f"By {role}, {join_list(outside)}, against an even {fair}. That is more than luck."
            paragraphs.append(Paragraph(text, "note" if role == "name" else "bad"))
    return paragraphs


def _on_seats(log: Log, seats: SeatFairness | None) -> Paragraph:
    plays = numbers.count(log.n, "play")
    if log.draw_key == "loss":
        who = "The players" if log.seats > 1 else "The player"
        return Paragraph(f"{who} won {value(log.reading('win'))} of {plays}.", "note")
    if not seats or not seats.judged:
        why = "The log does not say who sat where"
        if seats:
            why = "Nobody won any play whose seats are known" if log.plays.wins.any() else "Nobody won any play"
        return Paragraph(f"{why}, so there is no verdict on seats.", "note")
    known = sorted(
        (one for one in seats.seats if one.reading.estimate.value is not None), key=lambda s: -s.reading.value
    )
    named = [one for one in known if one in (known[0], known[-1]) or one.standing == "outside"]
    figures = join_list(
        [f"seat {one.number} {'scored' if seats.by_score else 'won'} {value(one.reading)}" for one in named]
    )
    opening = {"fair": "The seats are fair", "unfair": f"The seats are unfair. {headline(seats)}"}.get(
        seats.verdict, f"The seats are undecided: {plays} cannot tell whether they are fair"
    )
    band = " to ".join(numbers.number(seats.fair + side * seats.tolerance, not seats.by_score) for side in (-1, 1))
    return Paragraph(f"{opening}. {capitalise_first(figures)}. Fair would be from {band}.", TONES[seats.verdict])


def _on_more_plays(playtest: Playtest) -> list[Paragraph]:
    """Return a paragraph on how many more plays would settle the seats, if they are undecided."""
    needs, n = playtest.needs, playtest.log.n
    if not needs or not playtest.seats or playtest.seats.verdict != "undecided":
        return []
    sentences = []
    if needs.to_unfair and needs.to_unfair > n:
        more = f"{approximate_plays(needs.to_unfair - n)} more plays would show it to be unfair"
        luck = "a gap in a short log is usually part luck, so expect to need more"
        sentences.append(
            f"If seat {needs.seat} is as far {'ahead' if needs.ahead else 'behind'} as it looks, {more}; {luck}."
        )
    if needs.if_even and needs.if_even > n:
        sentences.append(
            f"If the seats are even, {approximate_plays(needs.if_even - n)} more plays would show that they are fair."
        )
    elif needs.to_fair and needs.to_fair > n:
        sentences.append(
            f"If the seats are as they look,"
            f" {approximate_plays(needs.to_fair - n)} more plays would show them to be fair."
        )
    near = "A seat is so near the edge of the tolerance that more plays may not settle it. See --fair-within."
    return [Paragraph(" ".join(sentences) or near, "note")]


def _on_model(log: Log, agreement: Agreement) -> Paragraph:
    model = f"the model of {agreement.match.game.name}{play_clause(agreement.match)}"
    if not agreement.differing:
        caveat = (
            f" But {numbers.count(log.n, 'play')} can show only a large difference." if log.n < SHORT_LOG_PLAYS else ""
        )
        return Paragraph(f"The table agrees with {model}: no figure is further off than luck allows.{caveat}", "good")
    gaps = [
        f"{one.metric.key} is {numbers.brief(one.table, one.metric.is_share)} at the table against "
        + numbers.brief(one.model, one.metric.is_share)
        for one in agreement.differing
    ]
    why = "People may play otherwise than the model does (see --play), or by other rules."
    return Paragraph(f"The table disagrees with {model}: {join_list(gaps, most=4)}. {why}", "bad")


def _seat_blocks(log: Log, seats: SeatFairness) -> list[Block]:
    scored = log.has("score.seat1")
    share = not seats.by_score
    bars = [
        bar(f"Seat {one.number}", one.reading.estimate, None, share, "bad" if one.standing == "outside" else "plain")
        for one in seats.seats
        if one.reading.estimate.value is not None
    ]
    axis = f"{'Share of' if share else 'Mean score in'} {numbers.count(log.n, 'play')}"
    if log.draw_key == "loss":
        chart = bar_chart("How often the game was won", Bars([bar("Won", log.estimate("win"), None, True)], axis))
    else:
        titles = {"fair": "The seats are fair", "undecided": "Too few plays to tell whether the seats are fair"}
        band = (seats.fair - seats.tolerance, seats.fair + seats.tolerance) if seats.judged else None
        drawing = Bars(bars, axis, share, seats.fair if band else None, band)
        chart = bar_chart(titles.get(seats.verdict, headline(seats)), drawing)
    if log.plays.cooperative and not scored:
        return [chart]
    columns = [""] if log.plays.cooperative else ["", "Wins", "Share"]  # partners all win as often as the table
    if scored:
        columns.append("Mean score")
    if seats.judged:
        columns.append("Verdict")
    rows = []
    for one in seats.seats:
        row: list[Cell | str] = [f"Seat {one.number}"]
        if not log.plays.cooperative:
            row += _win_cells(log, log.metric(f"win.seat{one.number}"))
        if scored:
            row.append(simulated_cell(log.estimate(f"score.seat{one.number}"), False))
        if seats.judged:
            row.append(FAIRNESS_CELLS[one.standing])
        rows.append(row)
    return [chart, Table(columns, rows)]


def _win_cells(log: Log, metric: Metric) -> list[Cell]:
    won, tries = log.wins_and_tries(metric)
    wins = f"{won:,.2f}".rstrip("0").removesuffix(".")
    return [Cell(f"{wins} of {numbers.count(tries)}"), simulated_cell(log.estimate(metric), share=True)]


def _role_blocks(log: Log, name: str, labels: Sequence[LoggedLabel]) -> list[Block]:
    judged = log.draw_key == "draw" and name != "name"
    columns = [capitalise_first(name), "Wins", "Share"]
    rows: list[list[Cell | str]] = [[one.name, *_win_cells(log, one.reading.metric)] for one in labels]
    if judged:
        columns.append("Verdict")
        for row, label in zip(rows, labels, strict=True):
            row.append(FAIRNESS_CELLS[label.standing])
    bars = [bar(one.name, one.reading.estimate, None, True) for one in labels[:MAX_BARS]]
    axis = "Share of the win, in its plays" if log.roles[name].credit == "share" else "Plays won, of those it was in"
    fair = log.even_label_share(name)
    chart = bar_chart(f"Wins by {name}", Bars(bars, axis, line=fair, line_label="Even"))
    return [chart, Table(columns, rows)]


def _is_shown(log: Log, metric: Metric) -> bool:
    if metric.kind in ("draw", "unfinished"):
        return bool(log.reading(metric).value)
    return metric.spread in (None, "median")


def _table(estimates: Mapping[Metric, Estimate]) -> Table:
    rows: list[list[Cell | str]] = [
        [one.key, simulated_cell(estimate, one.is_share)] for one, estimate in estimates.items()
    ]
    return Table(("Metric", "Value"), rows, align="ll")


def _agreement_blocks(agreement: Agreement) -> list[Block]:
    rows: list[list[Cell | str]] = [
        [
            one.metric.key,
            *(simulated_cell(side, one.metric.is_share) for side in (one.table, one.model)),
            Cell("differs", tone="bad") if one.differs else Cell("within luck"),
        ]
        for one in agreement.pairs
    ]
    text = f"The model: {match_description(agreement.match)} {numbers.count(agreement.n, 'game')} were simulated."
    return [Table(["Metric", "Table", "Model", "Verdict"], rows), Paragraph(text, "quiet")]


def _read_report_blocks(log: Log) -> list[Block]:
    """Return the blocks that say how each column was read, and which rows were skipped."""
    read_report = log.plays.read_report
    grouped: dict[str, list[str]] = {}
    for header, read in read_report.columns:
        grouped.setdefault(read, []).append(header)
    rows = [(join_list(headers, most=12), read) for read, headers in grouped.items()]
    if read_report.unused:
        rows.append((join_list(read_report.unused, most=12), "not used"))
    blocks: list[Block] = [
        Paragraph(" ".join([f"{read_report.file} was read as {read_report.layout}.", *read_report.notes])),
        Table(("Column", "Read as"), rows, align="ll"),
    ]
    if read_report.unused:
        blocks.append(Paragraph("To use another column, say what it is, as in --column faction=NAME.", "quiet"))
    ranked = sorted(read_report.skipped, key=lambda one: (not one.fault, -one.games))
    skipped = [
        (read_report.format_rows(one.rows), numbers.count(one.games), one.reason) for one in ranked[:MAX_SKIP_REASONS]
    ]
    if rest := ranked[MAX_SKIP_REASONS:]:
        places = read_report.format_rows(sorted(row for one in rest for row in one.rows))
        skipped.append((places, numbers.count(sum(one.games for one in rest)), "other reasons, which --json lists"))
    if skipped:
        blocks.append(Table(("Set aside", "Plays", "Why"), skipped, align="lrl"))
    return blocks
