"""The report's section on game length and unfinished games."""

from fairgame.documents import numbers, phrases
from fairgame.documents.charts import length_chart
from fairgame.documents.document import Block, Cell, Paragraph, Section, Table
from fairgame.documents.phrases import Remark, play_clause, value
from fairgame.evaluation.allowance import Allowances
from fairgame.evaluation.evidence import Evidence
from fairgame.questions.lengths.game_length import Lengths, measure_lengths
from fairgame.questions.review import ReportSection, Review

COLUMNS = {
    "Shortest": "turns.min",
    "Median": "turns.median",
    "Mean": "turns",
    "95% are over by": "turns.p95",
    "Longest": "turns.max",
}


def ask(review: Review, _allowances: Allowances) -> Lengths:
    return measure_lengths(review.evidence)


def remarks(review: Review) -> list[Remark]:
    evidence = review.evidence
    result = [
        Remark(_describe_unfinished(review), "bad", phrases.replay(evidence, one.example), one)
        for one in review.answer(ask).findings
    ]
    if review.answer(ask).median.estimate.value is not None:
        result.append(Remark(_describe_length(review) + ".", "note", rank=6))
    return result


def section(review: Review) -> Section:
    evidence, lengths = review.evidence, review.answer(ask)
    blocks: list[Block] = []
    if lengths.median.estimate.value is not None:
        if len((lengths.exact or lengths.simulated).values) > 1:
            blocks += [
                length_chart(_describe_length(review), lengths.simulated, lengths.exact),
                _quantile_table(evidence),
            ]
        else:
            blocks += [Paragraph(_describe_length(review) + ".")]
    if 0 < (lengths.short.value or 0) < 1 - 1e-9:
        share = (
            numbers.exact(lengths.short, True, digits=3)
            if lengths.exact
            else str(numbers.simulated(lengths.short, True))
        )
        odds = f", or {odds}," if (odds := numbers.odds(lengths.short)) else ""
        text = f"{share} of finished games{odds} end in fewer turns than there are seats."
        seen = bool((lengths.simulated.values < evidence.match.seats).any())
        condition = f"finished and turns < {evidence.match.seats}" if seen else ""
        blocks.append(Paragraph(text, command=phrases.replay(evidence, condition)))
    if lengths.findings:
        blocks += [remarks(review)[0].paragraph]
    elif lengths.ending == "always_ends":
        blocks += [Paragraph(f"The game cannot lock up{play_clause(evidence.match)} (proved).")]
    else:
        blocks += [Paragraph(f"No game was left unfinished (none {phrases.rarer_than(evidence)}).")]
    return Section("Length", blocks)


def _describe_length(review: Review) -> str:
    """Describe the median and 95th percentile of game length."""
    evidence, lengths = review.evidence, review.answer(ask)
    games = "finished games" if lengths.findings else "games"
    shortest, longest = evidence.reading("turns.min"), evidence.reading("turns.max")
    if shortest.estimate.value is not None and shortest.value == longest.value:
        turns = numbers.count(shortest.value, "turn")
        return f"All {games} last {turns}" if longest.exact else f"All {games} that were played lasted {turns}"
    if lengths.median.estimate == lengths.p95.estimate:
        return f"At least 95% of {games} are over by turn {value(lengths.p95)}"
    return f"Half of all {games} are over by turn {value(lengths.median)}, and 95% by turn {value(lengths.p95)}"


def _quantile_table(evidence: Evidence) -> Table:
    cells = [phrases.cell(evidence, key) for key in COLUMNS.values()]
    if (longest := evidence.reading("turns.max")).exact and longest.estimate.value is None:
        cells[-1] = Cell("no limit")
    for end, key in ((0, "turns.min"), (-1, "turns.max")):
        if not (reading := evidence.reading(key)).exact:
            cells[end] = Cell(numbers.number(reading.estimate.value), "of those played")
    return Table(["", *COLUMNS], [["Turns", *cells]])


def _describe_unfinished(review: Review) -> str:
    """Describe the unfinished games, and what is proved about them."""
    evidence, ending = review.evidence, review.answer(ask).ending
    play, reading = play_clause(evidence.match), evidence.reading("unfinished")
    limit = numbers.count(evidence.match.game.max_turns, "turn")
    if ending == "locks_up" and reading.exact:
        odds = f", {odds}," if (odds := numbers.odds(reading.estimate)) else ""
        return f"The game can lock up{play} (proved): {value(reading)} of games{odds} never end."
    going = f"{numbers.simulated(evidence.simulated('unfinished'), share=True)} of games were still going after {limit}"
    if ending == "locks_up":
        return f"The game can lock up{play}. {going}, and the first of them can never end (proved)."
    if ending == "ends_late":
        return f"{going}{play}. Every game would end at last (proved), so shorten the game or raise max_turns."
    return f"{going}{play}. They may be locked up, or only very long."


SECTION = ReportSection(ask=ask, section=section, remarks=remarks, topic="length")
