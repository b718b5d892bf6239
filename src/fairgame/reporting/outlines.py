"""Words a match in brief, so that several can stand side by side."""

from fairgame.questions.fairness.seats import Seats
from fairgame.questions.gathering.evidence import Evidence
from fairgame.reporting import numbers, phrases
from fairgame.reporting.document import Cell, Table
from fairgame.reporting.phrases import TONES, capital, seats_named


def headline(seats: Seats) -> str:
    """Return the verdict in a few words."""
    if hopeless := [seat for seat in seats.seats if seat.never_wins]:
        never = "can never win" if all(seat.proved for seat in hopeless) else "never won"
        return f"{capital(seats_named([seat.number for seat in hopeless]))} {never}"
    if seats.verdict == "unfair":
        above = bool(seats.outside(1))
        named = [seat.number for seat in seats.outside(1 if above else -1)]
        return f"{capital(seats_named(named))} {'is' if len(named) == 1 else 'are'} {'ahead' if above else 'behind'}"
    others = {"fair": "Fair", "undecided": "Too close to call", "solo": "One seat", "cooperative": "Co-operative"}
    return others.get(seats.verdict, "No game finished" if seats.by_score else "No winners")


def side_by_side(heading: str, rows: list[tuple[Cell, Evidence, Seats]]) -> Table:
    """Return a row for each of some matches: its verdict, how its games end, and their length."""
    columns: dict[str, list[Cell]] = {heading: [name for name, _, _ in rows]}
    if any(seats.judged for _, _, seats in rows):
        columns["Seats"] = [_verdict(seats) for _, _, seats in rows]
    if any(seats.judged or seats.by_score for _, _, seats in rows):
        columns["By seat"] = [_by_seat(seats) for _, _, seats in rows]
    if any(seats.verdict in ("solo", "cooperative") and evidence.happens("win") for _, evidence, seats in rows):
        columns["Won"] = [phrases.cell(evidence, "win") for _, evidence, _ in rows]
    for title, key in (("Drawn", "draw"), ("Unfinished", "unfinished")):
        has = [key == "unfinished" or evidence.match.catalogue.draw_key == key for _, evidence, _ in rows]
        if any(own and row[1].happens(key) for own, row in zip(has, rows, strict=True)):
            columns[title] = [
                phrases.cell(row[1], key) if own else Cell("") for own, row in zip(has, rows, strict=True)
            ]
    columns["Turns"] = [phrases.cell(evidence, "turns") for _, evidence, _ in rows]
    align = "".join("l" if title in (heading, "Seats", "By seat") else "r" for title in columns)
    return Table(list(columns), list(zip(*columns.values(), strict=True)), align=align)


def _verdict(seats: Seats) -> Cell:
    return Cell(headline(seats), tone=TONES.get(seats.verdict, "quiet"))


def _by_seat(seats: Seats) -> Cell:
    """Return each seat's value, or for many seats the best and the worst, with the widest interval under them."""
    share, shown = not seats.by_score, seats.seats if len(seats.seats) <= 4 else (seats.best, seats.worst)
    if not seats.judged and share:
        return Cell("")
    words = [numbers.short(one.reading.estimate, seats.exact, share) for one in shown]
    if len(shown) < len(seats.seats):
        words = [f"seat {seat.number}: {word}" for seat, word in zip(shown, words, strict=True)]
    notes = ["mean scores"] * seats.by_score + [numbers.margin([one.reading.estimate for one in shown], share)] * (
        not seats.exact
    )
    return Cell(" / ".join(words), ", ".join(notes))
