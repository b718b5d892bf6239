"""Words the verdict on seats, for the rules analysed and for each number of players."""

from dataclasses import replace
from typing import Any

from fairgame.authoring.rules import MAX_PLAYERS
from fairgame.documents import numbers, phrases
from fairgame.documents.document import Block, Cell, Details, Paragraph, Section, Table
from fairgame.documents.phrases import STANDINGS, TONES, Remark, capital, under_play, value
from fairgame.evaluation.allowance import Allowances
from fairgame.evaluation.evidence import Evidence
from fairgame.evaluation.findings import Finding
from fairgame.questions.player_counts.section import ask as ask_player_counts
from fairgame.questions.player_counts.section import player_count_blocks
from fairgame.questions.review import ReportSection, Review
from fairgame.questions.seats.fairness import SeatResult, Seats, judge_seats
from fairgame.questions.seats.wording import chart, headline, seats_record, unjudged_summary

SIZES = ((0.4, "a large"), (0.15, "a clear"), (0, "a small"))  # by a seat's `least_bias`


def ask(review: Review, _allowances: Allowances) -> Seats:
    return judge_seats(review.evidence, review.settings.fair_within)


def remarks(review: Review) -> list[Remark]:
    evidence, seats = review.evidence, review.answer(ask)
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
    unfair = [one.evidence.match for one in review.answer(ask_player_counts).outlines if one.seats.verdict == "unfair"]
    if unfair and seats.verdict == "fair":
        counts = phrases.listed(sorted(one.seats for one in unfair), "or", MAX_PLAYERS)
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
    evidence, seats = review.evidence, review.answer(ask)
    blocks: list[Block] = [chart(evidence, seats)]
    if seats.judged:
        basis = "the mean of all seats" if seats.by_score else "an even share of the wins"
        scale = "it or of a score's standard deviation, whichever is more" if seats.by_score else "it"
        within = numbers.number(review.settings.fair_within, share=True)
        text = f"A seat counts as fair {_band(seats)}. That is {basis}, give or take {within} of {scale}"
        blocks += [Paragraph(f"{text}. To change that, use --fair-within.", "quiet")]
    figures = "The figures" + f", with the {seats.evened} as it is dealt" * bool(seats.evened)
    blocks += [Details(figures, [_figures(evidence, seats)]), *_players(evidence, seats), *player_count_blocks(review)]
    return Section("Seats" if seats.judged else "Results", blocks)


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
    evidence, seats = review.evidence, review.answer(ask)
    if not seats.judged:
        return unjudged_summary(evidence, seats) + "."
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


def record(review: Review) -> dict[str, Any]:
    return {"seats": seats_record(review.answer(ask))}


SECTION = ReportSection(ask, section, remarks, record)
