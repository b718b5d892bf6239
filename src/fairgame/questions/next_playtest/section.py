"""The report's section on what to expect of a playtest, and how many plays it needs."""

import math
from dataclasses import asdict
from typing import Any

from fairgame.documents import numbers, phrases
from fairgame.documents.document import Block, Paragraph, Section, Table
from fairgame.documents.phrases import join_list, play_clause
from fairgame.evaluation.allowance import Allowances
from fairgame.evaluation.evidence import Evidence
from fairgame.questions.next_playtest.sample_size import Outlook, SampleSizes, forecast_playtest
from fairgame.questions.review import ReportSection, Review
from fairgame.questions.seats.section import ask as ask_seats

MIN_MISS_CHANCE = 0.25  # an event is worth a warning if this share of playtests never show it


def ask(review: Review, _allowances: Allowances) -> Outlook:
    return forecast_playtest(review.evidence, review.answer(ask_seats))


def section(review: Review) -> Section:
    evidence, outlook = review.evidence, review.answer(ask)
    if outlook is None:
        return Section("", [])
    blocks = [
        *_expected_wins(review, outlook),
        *_expected_lengths(evidence, outlook.plays),
        *_rare_event_warning(evidence, outlook.plays),
    ]
    if outlook.needs and (
        text := _describe_sample_sizes(outlook.needs, review.answer(ask_seats).verdict, review.answer(ask_seats).exact)
    ):
        blocks.append(Paragraph(text))
    command = evidence.match.replace(rotate=False).command("playtests")
    if evidence.match.game.path:
        command = command.replace("playtests", "playtests plays.csv --game", 1)
    else:
        command = command.replace("(", '("plays.csv", game=', 1)
    advice = "Note each play's seats, winner and length, then hold the log against these rules."
    return Section("Your next playtest", [*blocks, Paragraph(advice, "quiet", command)])


def approximate_plays(plays: int) -> str:
    """Word a number of plays, rounded up to two digits."""
    step = 10 ** max(len(str(plays)) - 2, 0)
    return f"about {numbers.count(math.ceil(plays / step) * step)}"


def _expected_wins(review: Review, outlook: Outlook) -> list[Block]:
    plays, play = outlook.plays, play_clause(review.evidence.match)
    if not any(high for _, high in outlook.wins):
        return []
    if len(outlook.wins) == 1:
        low, high = outlook.wins[0]
        many = str(low) if low == high else f"from {low} to {high}"
        return [Paragraph(f"Of {plays} plays, expect {many} to be won{play}, 19 times in 20.")]
    lead = f"the seat that wins most is typically {numbers.count(outlook.lead, 'win')} ahead of the one that wins least"
    text = f"Over {plays} games{play}, {lead}."
    seats = review.answer(ask_seats)
    if seats.verdict == "fair" and not seats.by_score:
        text += " These seats are fair, so that is luck."
    elif seats.verdict == "unfair" and not seats.by_score and outlook.misleads >= 0.01:
        often = numbers.number(outlook.misleads, share=True, digits=1)
        text += f" The best seat is beaten or tied by another in about {often} of such playtests."
    rows = [[f"Seat {seat}", f"{low} to {high}" if high else "0"] for seat, (low, high) in enumerate(outlook.wins, 1)]
    return [Paragraph(text), Table(["", f"Wins in {plays} plays, 19 times in 20"], rows)]


def _expected_lengths(evidence: Evidence, plays: int) -> list[Block]:
    lengths = evidence.sample.lengths
    tail = 0.5 ** (1 / plays)  # the quantile at which the maximum of `plays` samples has its median
    if lengths.total < 10 * plays:
        return []
    short, long = (round(lengths.value_at_weight(share * lengths.total) or 0) for share in (1 - tail, tail))
    text = (
        f"The shortest of {plays} plays will take about"
        f" {numbers.count(short, 'turn')}, and the longest {approximate_plays(long)}."
    )
    return [Paragraph(text)] if short < long else []


def _rare_event_warning(evidence: Evidence, plays: int) -> list[Block]:
    whole = [slot for slot in evidence.match.catalogue.slots if slot.label is None]
    chances = {phrases.slot_name(slot): evidence.simulated(f"{slot.key}.ever").value or 0 for slot in whole}
    rare = [name for name, chance in chances.items() if chance and (1 - chance) ** plays >= MIN_MISS_CHANCE]
    text = f"{plays} plays may well never show {join_list(rare, 'or')}. To test that at the table, set it up."
    return [Paragraph(text)] if rare else []


def _describe_sample_sizes(needs: SampleSizes, verdict: str, exact: bool) -> str:
    clauses = []
    if needs.to_differ and (exact or verdict == "unfair"):
        side = "ahead" if needs.ahead else "behind"
        clauses.append(f"{approximate_plays(needs.to_differ)} plays to show that seat {needs.seat} is {side} at all")
    if needs.to_unfair and verdict == "unfair":
        clauses.append(f"{approximate_plays(needs.to_unfair)} to show that it is beyond the tolerance")
    if needs.to_fair and verdict == "fair":
        clauses.append(f"{approximate_plays(needs.to_fair)} plays to show that the seats are fair")
    return (
        f"At the table it would take {', and '.join(clauses)}. So many would show it 4 times in 5." if clauses else ""
    )


def record(review: Review) -> dict[str, Any]:
    return {"next_playtest": asdict(review.answer(ask))}


SECTION = ReportSection(ask=ask, section=section, record=record)
