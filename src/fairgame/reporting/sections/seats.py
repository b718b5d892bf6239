"""Words the verdict on seats, for the rules analysed and for each number of players."""

from dataclasses import replace

from fairgame.authoring.rules import MOST_PLAYERS
from fairgame.questions.fairness.seats import SeatResult, Seats
from fairgame.questions.findings import Finding
from fairgame.questions.gathering.evidence import Evidence
from fairgame.questions.reviews import Review
from fairgame.reporting import numbers, phrases
from fairgame.reporting.charts import bar, bar_chart
from fairgame.reporting.document import Bars, Block, Cell, Chart, Details, Heading, Paragraph, Section, Table, Tone
from fairgame.reporting.outlines import headline, side_by_side
from fairgame.reporting.phrases import STANDINGS, TONES, Remark, capital, under_play, value

SIZES = ((0.4, "a large"), (0.15, "a clear"), (0, "a small"))  # by a seat's `least_bias`


def remarks(review: Review) -> list[Remark]:
    evidence, seats = review.evidence, review.seats
    said = [
        Remark(
            _worded(evidence, seats, finding) + _dealt(evidence, seats),
            "bad",
            phrases.replay(evidence, finding.example),
            finding,
        )
        for finding in seats.findings
    ]
    said[1:] = [replace(remark, in_verdict=False) for remark in said[1:]]  # one who cannot win is behind, of course
    hopeless = not evidence.scored and not evidence.happens("win")
    outcome = _outcome(review) + _dealt(evidence, seats)
    said = said or [Remark(outcome, TONES.get(seats.verdict, "warning" if hopeless else "note"), rank=1)]
    unfair = [one.evidence.match for one in review.counts.outlines if one.seats.verdict == "unfair"]
    if unfair and seats.verdict == "fair":
        counts = phrases.listed(sorted(one.seats for one in unfair), "or", MOST_PLAYERS)
        said += [Remark(f"With {counts} players the seats are unfair.", "warning", unfair[0].command("report"), rank=2)]
    if evidence.match.rotate and not evidence.match.symmetric and seats.judged:
        kind, unit = ("score", "on average") if seats.by_score else ("win", "of games")
        results = [
            f'"{player}" {kind}s ' + value(evidence.reading(f"{kind}.player{place}"))
            for place, player in enumerate(evidence.match.players, 1)
        ]
        said += [Remark(f"Taking each seat in turn, {phrases.listed(results)} {unit}.", "note", rank=1)]
    return said


def section(review: Review) -> Section:
    evidence, seats = review.evidence, review.seats
    blocks: list[Block] = [chart(evidence, seats)]
    if seats.judged:
        basis = "the mean of all seats" if seats.by_score else "an even share of the wins"
        scale = "it or of a score's standard deviation, whichever is more" if seats.by_score else "it"
        within = numbers.number(review.settings.fair_within, share=True)
        text = f"A seat counts as fair {_band(seats)}. That is {basis}, give or take {within} of {scale}"
        blocks += [Paragraph(f"{text}. To change that, use --fair-within.", "quiet")]
    figures = "The figures" + f", with the {seats.evened} as it is dealt" * bool(seats.evened)
    blocks += [Details(figures, [_figures(evidence, seats)]), *_players(evidence, seats), *_counts(review)]
    return Section("Seats" if seats.judged else "Results", blocks)


def chart(evidence: Evidence, seats: Seats) -> Chart:
    """Return the chart of how games end: by seat, or by score."""
    rows: list[tuple[str, str, Tone]] = [
        (f"Seat {seat.number}", seat.reading.metric.key, "bad" if seat.standing == "outside" else "plain")
        for seat in seats.seats
    ]
    if not seats.by_score:
        rows = [("Won", "win", "plain")] if seats.verdict in ("solo", "cooperative") else rows
        ends = {"draw": "Drawn", "loss": "Lost"}[key := evidence.match.catalogue.draw_key], "Unfinished"
        rows += [
            (name, key, "quiet") for name, key in zip(ends, (key, "unfinished"), strict=True) if evidence.happens(key)
        ]
    bars = [
        bar(name, evidence.simulated(key), evidence.exact(key), not seats.by_score, tone) for name, key, tone in rows
    ]
    if seats.evened:
        bars[: len(seats.seats)] = [
            bar(name, seat.reading.estimate, None, not seats.by_score, tone)
            for seat, (name, _, tone) in zip(seats.seats, rows, strict=False)
        ]
    axis = f"{'Mean score in' if seats.by_score else 'Share of all games of'} {evidence.match.game.name}"
    axis += f", with the {seats.evened} evened out" * bool(seats.evened)
    if not seats.judged:
        return bar_chart(_unjudged(evidence, seats), Bars(bars, axis, not seats.by_score))
    band = seats.fair - seats.tolerance, seats.fair + seats.tolerance
    title = {"fair": "The seats are fair"}.get(seats.verdict, headline(seats)) + under_play(evidence.match)
    return bar_chart(title, Bars(bars, axis, not seats.by_score, seats.fair, band))


def _worded(evidence: Evidence, seats: Seats, finding: Finding) -> str:
    play = under_play(evidence.match)
    if finding.code == "seat_cannot_win":
        drawn = f" {value(evidence.reading('draw'))} of games are drawn." * evidence.happens("draw")
        proof = "(proved)" if finding.proved else f"(no win {phrases.rarer_than(evidence)})"
        return f"{headline(seats)}{play} {proof}.{drawn}"
    ahead = bool(seats.outside(1))
    outliers = seats.outside(1 if ahead else -1)
    seat = (max if ahead else min)(outliers, key=lambda one: round(one.reading.value, 10))
    other = seats.worst if ahead else seats.best
    mixed = not evidence.match.symmetric and not evidence.match.rotate and bool(play)
    caveat = " The seats play differently, so this may be the play and not the seat: add --rotate to tell." * mixed
    verb, unit = ("scores", "on average") if seats.by_score else ("wins", "of games")
    return (
        f"Seat {seat.number} has {_size(seat)} {'advantage' if ahead else 'disadvantage'}{play}: it {verb} "
        f"{value(seat.reading)} {unit}, and seat {other.number} {verb} {value(other.reading)}. "
        f"Fair would be {_band(seats)}.{caveat}"
    )


def _dealt(evidence: Evidence, seats: Seats) -> str:
    """Say how a role that favours some seats bears on the verdict."""
    if seats.tied:
        return f" The {seats.tied} goes with the seat, so the two cannot be told apart."
    if not seats.evened:
        return ""
    best = max((evidence.reading(seat.reading.metric) for seat in seats.seats), key=lambda one: one.value)
    return (
        f" That is with the {seats.evened} evened out among the seats. As it is dealt, seat {best.metric.index + 1} "
        f"{'scores' if seats.by_score else 'wins'} {value(best)}."
    )


def _size(seat: SeatResult) -> str:
    return next(word for least, word in SIZES if seat.least_bias >= least)


def _band(seats: Seats) -> str:
    ends = [seats.fair - seats.tolerance, seats.fair + seats.tolerance]
    digits = next(
        (digits for digits in range(3, 9) if len({numbers.number(end, digits=digits) for end in ends}) > 1), 3
    )
    return "from " + " to ".join(numbers.number(end, not seats.by_score, digits) for end in ends)


def _outcome(review: Review) -> str:
    evidence, seats = review.evidence, review.seats
    if not seats.judged:
        return _unjudged(evidence, seats) + "."
    verb, unit = ("scores", "on average") if seats.by_score else ("wins", "of games")
    best, worst = value(seats.best.reading), value(seats.worst.reading)
    spread = f"seat {seats.best.number} {verb} {best} {unit}, and seat {seats.worst.number} {verb} {worst}"
    if best == worst:
        spread = f"each {verb} {best} {unit}"
    elif len(seats.seats) > 2:
        spread = spread.replace(f"seat {seats.best.number} ", f"the best, seat {seats.best.number}, ", 1)
        spread = spread.replace(f"and seat {seats.worst.number} ", f"and the worst, seat {seats.worst.number}, ", 1)
    drawn = f" {value(evidence.reading('draw'))} of games are drawn." * (
        evidence.happens("draw") and not seats.by_score
    )
    if seats.verdict == "fair":
        return f"The seats are fair{under_play(evidence.match)}: {spread}.{drawn}"
    games = numbers.count(evidence.sample.n, "game")
    return f"{games} cannot tell whether the seats are fair{under_play(evidence.match)}: {spread}. Play more with -n."


def _unjudged(evidence: Evidence, seats: Seats) -> str:
    play = under_play(evidence.match)
    if seats.by_score and seats.seats[0].reading.estimate.value is not None:
        whose = "The" if seats.verdict == "solo" else "Seat 1's"
        return f"{whose} mean score is {value(seats.seats[0].reading)}{play}"
    if evidence.impossible("win"):
        return f"Nobody can ever win{play} (proved)"
    if not evidence.happens("win"):
        return f"Nobody won{play} (no win {phrases.rarer_than(evidence)})"
    winning = "The player wins" if seats.verdict == "solo" else "The players win"
    return f"{winning} {value(evidence.reading('win'))} of games{play}"


def _figures(evidence: Evidence, seats: Seats) -> Table:
    def row(name: str, key: str, verdict: Cell) -> list[Cell | str]:
        share, exact = evidence.metric(key).is_share, evidence.exact(key)
        solved = [numbers.exact(exact, share, evidence.fraction(key)) if exact else ""] * bool(evidence.solution)
        return [name, *solved, phrases.simulated_cell(evidence.simulated(key), share), *[verdict] * seats.judged]

    rows = [
        row(
            f"Seat {seat.number} {'scores' if seats.by_score else 'wins'}",
            seat.reading.metric.key,
            STANDINGS[seat.standing],
        )
        for seat in seats.seats
    ]
    other = "win" if seats.by_score else "score"
    if seats.by_score or evidence.scored:
        rows += [row(f"Seat {seat.number} {other}s", f"{other}.seat{seat.number}", Cell("")) for seat in seats.seats]
    rows += [row(capital(key), key, Cell("")) for key in (evidence.match.catalogue.draw_key, "unfinished")]
    return Table(["", *["Exact"] * bool(evidence.solution), "Simulated", *["Verdict"] * seats.judged], rows)


def _players(evidence: Evidence, seats: Seats) -> list[Block]:
    if not evidence.match.rotate or evidence.match.symmetric:
        return []
    kind = "score" if seats.by_score else "win"
    rows: list[list[Cell | str]] = [
        [f"Player {place}: {player}", phrases.cell(evidence, f"{kind}.player{place}")]
        for place, player in enumerate(evidence.match.players, 1)
    ]
    return [Table(["Taking each seat in turn", "Mean score" if seats.by_score else "Wins"], rows)]


def _counts(review: Review) -> list[Block]:
    found, main = review.counts, review.evidence
    rows = sorted(
        [(main, review.seats), *((one.evidence, one.seats) for one in found.outlines)],
        key=lambda row: row[0].match.seats,
    )
    blocks: list[Block] = []
    if found.outlines:
        names = [f"{evidence.match.seats} players" + " (analysed)" * (evidence is main) for evidence, _ in rows]
        fair = [evidence.match.seats for evidence, seats in rows if seats.verdict == "fair"]
        unfair = [evidence.match.seats for evidence, seats in rows if seats.verdict == "unfair"]
        parts = [
            f"{word} with {phrases.listed(counts, 'or', MOST_PLAYERS)} players"
            for word, counts in (("fair", fair), ("unfair", unfair))
            if counts
        ]
        blocks += [Paragraph(f"The seats are {', and '.join(parts)}{under_play(main.match)}.")] * bool(parts)
        blocks += [side_by_side("Players", [(Cell(name), *row) for name, row in zip(names, rows, strict=True)])]
        charts = [
            block
            for evidence, seats in rows
            if evidence is not main
            for block in (Heading(f"{evidence.match.seats} players"), chart(evidence, seats))
        ]
        blocks += [Details("A chart for each number of players", charts)]
    blocks += [
        Paragraph(f"With {one.name} players it could not be played. {one.problem}", "quiet") for one in found.refused
    ]
    return [Heading("With other numbers of players"), *blocks] if blocks else []
