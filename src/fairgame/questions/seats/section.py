"""The report's section on seat fairness, and its remarks for the verdict."""

from dataclasses import replace
from typing import Any

from fairgame.authoring.rules import MAX_PLAYERS
from fairgame.documents import numbers, phrases
from fairgame.documents.document import Block, Cell, Details, Paragraph, Section, Table
from fairgame.documents.phrases import FAIRNESS_CELLS, TONES, Remark, capitalise_first, play_clause, value
from fairgame.evaluation.allowance import Allowances
from fairgame.evaluation.evidence import Evidence
from fairgame.evaluation.findings import Finding
from fairgame.questions.player_counts.section import ask as ask_player_counts
from fairgame.questions.player_counts.section import player_count_blocks
from fairgame.questions.review import ReportSection, Review
from fairgame.questions.seats.fairness import SeatFairness, SeatResult, judge_seats
from fairgame.questions.seats.wording import chart, headline, seats_record, unjudged_summary

BIAS_ADJECTIVES = ((0.4, "a large"), (0.15, "a clear"), (0, "a small"))  # the adjective for each minimum `least_bias`


def ask(review: Review, _allowances: Allowances) -> SeatFairness:
    return judge_seats(review.evidence, review.settings.fair_within)


def remarks(review: Review) -> list[Remark]:
    """Return the remarks on seats: findings or the outcome, unfair player counts, and results by player."""
    evidence, seats = review.evidence, review.answer(ask)
    result = [
        Remark(
            _describe_finding(evidence, seats, finding) + _role_caveat(evidence, seats),
            "bad",
            phrases.replay(evidence, finding.example),
            finding,
        )
        for finding in seats.findings
    ]
    result[1:] = [replace(remark, in_verdict=False) for remark in result[1:]]  # "cannot win" already implies "behind"
    no_winner = not evidence.scored and not evidence.happens("win")
    outcome = _describe_outcome(evidence, seats) + _role_caveat(evidence, seats)
    result = result or [Remark(outcome, TONES.get(seats.verdict, "warning" if no_winner else "note"), rank=1)]
    unfair = [one.evidence.match for one in review.answer(ask_player_counts).outlines if one.seats.verdict == "unfair"]
    if unfair and seats.verdict == "fair":
        counts = phrases.join_list(sorted(one.seats for one in unfair), "or", MAX_PLAYERS)
        result += [
            Remark(f"With {counts} players the seats are unfair.", "warning", unfair[0].command("report"), rank=2)
        ]
    if evidence.match.rotate and not evidence.match.symmetric and seats.judged:
        kind, unit = ("score", "on average") if seats.by_score else ("win", "of games")
        results = [
            f'"{player}" {kind}s ' + value(evidence.reading(f"{kind}.player{place}"))
            for place, player in enumerate(evidence.match.players, 1)
        ]
        result += [Remark(f"Taking each seat in turn, {phrases.join_list(results)} {unit}.", "note", rank=1)]
    return result


def section(review: Review) -> Section:
    evidence, seats = review.evidence, review.answer(ask)
    blocks: list[Block] = [chart(evidence, seats)]
    if seats.judged:
        basis = "the mean of all seats" if seats.by_score else "an even share of the wins"
        scale = "it or of a score's standard deviation, whichever is more" if seats.by_score else "it"
        within = numbers.number(review.settings.fair_within, share=True)
        text = f"A seat counts as fair {_fair_range(seats)}. That is {basis}, give or take {within} of {scale}"
        blocks += [Paragraph(f"{text}. To change that, use --fair-within.", "quiet")]
    figures = f"The figures, with the {seats.evened} as it is dealt" if seats.evened else "The figures"
    blocks += [
        Details(figures, [_seat_table(evidence, seats)]),
        *_player_table(evidence, seats),
        *player_count_blocks(review),
    ]
    return Section("Seats" if seats.judged else "Results", blocks)


def _describe_finding(evidence: Evidence, seats: SeatFairness, finding: Finding) -> str:
    play = play_clause(evidence.match)
    if finding.code == "seat_cannot_win":
        drawn = _draw_sentence(evidence)
        proof = "(proved)" if finding.proved else f"(no win {phrases.rarer_than(evidence)})"
        return f"{headline(seats)}{play} {proof}.{drawn}"
    ahead = bool(seats.outside(1))
    outliers = seats.outside(1 if ahead else -1)
    seat = (max if ahead else min)(outliers, key=lambda one: round(one.reading.value, 10))
    other = seats.worst if ahead else seats.best
    mixed = not evidence.match.symmetric and not evidence.match.rotate and bool(play)
    caveat = (
        " The seats play differently, so this may be the play and not the seat: add --rotate to tell." if mixed else ""
    )
    verb, unit = ("scores", "on average") if seats.by_score else ("wins", "of games")
    return (
        f"Seat {seat.number} has {_bias_adjective(seat)} {'advantage' if ahead else 'disadvantage'}{play}: it {verb} "
        f"{value(seat.reading)} {unit}, and seat {other.number} {verb} {value(other.reading)}. "
        f"Fair would be {_fair_range(seats)}.{caveat}"
    )


def _role_caveat(evidence: Evidence, seats: SeatFairness) -> str:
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


def _draw_sentence(evidence: Evidence) -> str:
    return f" {value(evidence.reading('draw'))} of games are drawn." if evidence.happens("draw") else ""


def _bias_adjective(seat: SeatResult) -> str:
    return next(word for least, word in BIAS_ADJECTIVES if seat.least_bias >= least)


def _fair_range(seats: SeatFairness) -> str:
    """Describe the fair range, with enough digits to tell its ends apart."""
    ends = [seats.fair - seats.tolerance, seats.fair + seats.tolerance]
    digits = next(
        (digits for digits in range(3, 9) if len({numbers.number(end, digits=digits) for end in ends}) > 1), 3
    )
    return "from " + " to ".join(numbers.number(end, not seats.by_score, digits) for end in ends)


def describe_seats(evidence: Evidence, seats: SeatFairness) -> str:
    """Return the verdict on seats in a sentence or two."""
    text = (
        _describe_finding(evidence, seats, seats.findings[0]) if seats.findings else _describe_outcome(evidence, seats)
    )
    return text + _role_caveat(evidence, seats)


def _describe_outcome(evidence: Evidence, seats: SeatFairness) -> str:
    """Describe the result when there is no finding: fair, undecided or not judged."""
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
    drawn = "" if seats.by_score else _draw_sentence(evidence)
    if seats.verdict == "fair":
        return f"The seats are fair{play_clause(evidence.match)}: {spread}.{drawn}"
    if evidence.match.needs_training:
        return f"Trained players differ too much to tell whether the seats are fair: {spread}."
    games = numbers.count(evidence.sample.n, "game")
    return f"{games} cannot tell whether the seats are fair{play_clause(evidence.match)}: {spread}. Play more with -n."


def _seat_table(evidence: Evidence, seats: SeatFairness) -> Table:
    def row(name: str, key: str, verdict: Cell) -> list[Cell | str]:
        share, exact = evidence.metric(key).is_share, evidence.exact(key)
        cells: list[Cell | str] = [name]
        if evidence.solution:
            cells.append(numbers.exact(exact, share, evidence.fraction(key)) if exact else "")
        cells.append(phrases.simulated_cell(evidence.simulated(key), share))
        if seats.judged:
            cells.append(verdict)
        return cells

    rows = [
        row(
            f"Seat {seat.number} {'scores' if seats.by_score else 'wins'}",
            seat.reading.metric.key,
            FAIRNESS_CELLS[seat.standing],
        )
        for seat in seats.seats
    ]
    other = "win" if seats.by_score else "score"
    if seats.by_score or evidence.scored:
        rows += [row(f"Seat {seat.number} {other}s", f"{other}.seat{seat.number}", Cell("")) for seat in seats.seats]
    rows += [row(capitalise_first(key), key, Cell("")) for key in (evidence.match.catalogue.draw_key, "unfinished")]
    columns = ["", "Exact", "Simulated"] if evidence.solution else ["", "Simulated"]
    if seats.judged:
        columns.append("Verdict")
    return Table(columns, rows)


def _player_table(evidence: Evidence, seats: SeatFairness) -> list[Block]:
    """Return a table of results by player, if different players rotate through the seats."""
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


SECTION = ReportSection(ask=ask, section=section, remarks=remarks, record=record, topic="seats")
