"""Text, tables, charts and JSON for a seat verdict, shared by the sections that compare matches."""

from typing import Any

from fairgame.documents import numbers, phrases
from fairgame.documents.charts import bar, bar_chart
from fairgame.documents.document import Bars, Cell, Chart, Table, Tone
from fairgame.documents.phrases import TONES, capitalise_first, format_seats, play_clause, value
from fairgame.evaluation.evidence import Evidence
from fairgame.questions.seats.alternatives import Alternatives
from fairgame.questions.seats.fairness import SeatFairness


def headline(seats: SeatFairness) -> str:
    """Return the verdict in a few words."""
    if winless := [seat for seat in seats.seats if seat.never_wins]:
        never = "can never win" if all(seat.proved for seat in winless) else "never won"
        return f"{capitalise_first(format_seats([seat.number for seat in winless]))} {never}"
    if seats.verdict == "unfair":
        above = bool(seats.outside(1))
        named = [seat.number for seat in seats.outside(1 if above else -1)]
        return (
            f"{capitalise_first(format_seats(named))} {'is' if len(named) == 1 else 'are'}"
            f" {'ahead' if above else 'behind'}"
        )
    others = {"fair": "Fair", "undecided": "Too close to call", "solo": "One seat", "cooperative": "Co-operative"}
    return others.get(seats.verdict, "No game finished" if seats.by_score else "No winners")


def spread_of_seats(seats: SeatFairness, subject: str = "they") -> str:
    """Return a clause on the results of the best and the worst seat."""
    verb, unit = ("score", "") if seats.by_score else ("win", " of games")
    best, worst = phrases.rounded(seats.best.reading), phrases.rounded(seats.worst.reading)
    return f"each {verb}s {best}{unit}" if best == worst else f"{subject} {verb} from {worst} to {best}{unit}"


def match_comparison_table(heading: str, rows: list[tuple[Cell, Evidence, SeatFairness]]) -> Table:
    """Return a row for each of some matches: its verdict, how its games end, and their length."""
    columns: dict[str, list[Cell]] = {heading: [name for name, _, _ in rows]}
    if any(seats.judged for _, _, seats in rows):
        columns["Seats"] = [_verdict_cell(seats) for _, _, seats in rows]
    if any(seats.judged or seats.by_score for _, _, seats in rows):
        columns["By seat"] = [_seat_values_cell(seats) for _, _, seats in rows]
    if any(seats.verdict in ("solo", "cooperative") and evidence.happens("win") for _, evidence, seats in rows):
        columns["Won"] = [phrases.cell(evidence, "win") for _, evidence, _ in rows]
    for title, key in (("Drawn", "draw"), ("Unfinished", "unfinished")):
        applies = [key == "unfinished" or evidence.match.catalogue.draw_key == key for _, evidence, _ in rows]
        if any(own and row[1].happens(key) for own, row in zip(applies, rows, strict=True)):
            columns[title] = [
                phrases.cell(row[1], key) if own else Cell("") for own, row in zip(applies, rows, strict=True)
            ]
    columns["Turns"] = [phrases.cell(evidence, "turns") for _, evidence, _ in rows]
    align = "".join("l" if title in (heading, "Seats", "By seat") else "r" for title in columns)
    return Table(list(columns), list(zip(*columns.values(), strict=True)), align=align)


def _verdict_cell(seats: SeatFairness) -> Cell:
    return Cell(headline(seats), tone=TONES.get(seats.verdict, "quiet"))


def _seat_values_cell(seats: SeatFairness) -> Cell:
    """Return each seat's value, or for many seats the best and the worst, with the widest interval under them."""
    share = not seats.by_score
    shown = seats.seats if len(seats.seats) <= 4 else (seats.best, seats.worst)
    if not seats.judged and share:
        return Cell("")
    words = [numbers.short(one.reading.estimate, seats.exact, share) for one in shown]
    if len(shown) < len(seats.seats):
        words = [f"seat {seat.number}: {word}" for seat, word in zip(shown, words, strict=True)]
    notes = ["mean scores"] if seats.by_score else []
    if not seats.exact:
        notes.append(numbers.margin([one.reading.estimate for one in shown], share))
    return Cell(" / ".join(words), ", ".join(notes))


def metrics_record(evidence: Evidence, events: bool) -> dict[str, Any]:
    """Return the JSON of a match's simulated and exact metrics. `events` adds events, spreads and lifts."""
    metrics = [one for one in evidence.default_metrics if events or not (one.spread or one.key.startswith("event."))]
    exact = {metric.key: found for metric in metrics if (found := evidence.exact(metric)) is not None}
    metrics = evidence.match.catalogue.default_metrics(evidence.scored, lifts=True) if events else metrics
    return {
        "n": evidence.sample.n,
        "states": evidence.solution.states if evidence.solution else None,
        "simulated": {metric.key: evidence.simulated(metric) for metric in metrics},
        "exact": exact if evidence.solution else None,
    }


def seats_record(seats: SeatFairness) -> dict[str, Any]:
    """Return the JSON of a seat verdict."""
    band = {"fair": seats.fair, "tolerance": seats.tolerance} if seats.judged else {"fair": None, "tolerance": None}
    dealt = {"evened_for": seats.evened} if seats.evened else {"tied_to": seats.tied} if seats.tied else {}
    return {"verdict": seats.verdict, "judged_on": "score" if seats.by_score else "win", **band, **dealt}


def alternatives_record(found: Alternatives) -> dict[str, Any]:
    """Return the JSON of other matches by name, with the error for any that could not be played."""
    played = {
        one.name: {"seats": seats_record(one.seats), "flips": one.flips, **metrics_record(one.evidence, events=False)}
        for one in found.outlines
    }
    return played | {one.name: {"problem": one.problem} for one in found.refused}


def chart(evidence: Evidence, seats: SeatFairness, plain: bool = False) -> Chart:
    """Return the chart of how games end: by seat, or by score. A `plain` one does not name the play."""
    rows: list[tuple[str, str, Tone]] = [
        (f"Seat {seat.number}", seat.reading.metric.key, "bad" if seat.standing == "outside" else "plain")
        for seat in seats.seats
    ]
    if not seats.by_score:
        rows = [("Won", "win", "plain")] if seats.verdict in ("solo", "cooperative") else rows
        draw_key = evidence.match.catalogue.draw_key
        endings = [({"draw": "Drawn", "loss": "Lost"}[draw_key], draw_key), ("Unfinished", "unfinished")]
        rows += [(name, key, "quiet") for name, key in endings if evidence.happens(key)]
    bars = [
        bar(name, evidence.simulated(key), evidence.exact(key), not seats.by_score, tone) for name, key, tone in rows
    ]
    if seats.evened:
        bars[: len(seats.seats)] = [
            bar(name, seat.reading.estimate, None, not seats.by_score, tone)
            for seat, (name, _, tone) in zip(seats.seats, rows, strict=False)
        ]
    axis = f"{'Mean score in' if seats.by_score else 'Share of all games of'} {evidence.match.game.name}"
    if seats.evened:
        axis += f", with the {seats.evened} evened out"
    if not seats.judged:
        title = "How games end" if plain else unjudged_summary(evidence, seats)
        return bar_chart(title, Bars(bars, axis, not seats.by_score))
    band = seats.fair - seats.tolerance, seats.fair + seats.tolerance
    title = {"fair": "The seats are fair"}.get(seats.verdict, headline(seats))
    title += "" if plain else play_clause(evidence.match)
    return bar_chart(title, Bars(bars, axis, not seats.by_score, seats.fair, band))


def unjudged_summary(evidence: Evidence, seats: SeatFairness) -> str:
    """Summarise a match whose seats cannot be compared: solo, co-operative or without winners."""
    play = play_clause(evidence.match)
    if seats.by_score and seats.seats[0].reading.estimate.value is not None:
        whose = "The" if seats.verdict == "solo" else "Seat 1's"
        return f"{whose} mean score is {value(seats.seats[0].reading)}{play}"
    if evidence.impossible("win"):
        return f"Nobody can ever win{play} (proved)"
    if not evidence.happens("win"):
        return f"Nobody won{play} (no win {phrases.rarer_than(evidence)})"
    winning = "The player wins" if seats.verdict == "solo" else "The players win"
    return f"{winning} {value(evidence.reading('win'))} of games{play}"
