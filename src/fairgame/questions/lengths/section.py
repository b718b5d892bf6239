"""Words how long games are, and whether they end."""

from fairgame.documents import numbers, phrases
from fairgame.documents.charts import length_chart
from fairgame.documents.document import Block, Cell, Paragraph, Section, Table
from fairgame.documents.phrases import Remark, under_play, value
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
    said = [
        Remark(_unfinished(review), "bad", phrases.replay(evidence, one.example), one)
        for one in review.answer(ask).findings
    ]
    return said + [Remark(_typical(review) + ".", "note", rank=6)] * (
        review.answer(ask).median.estimate.value is not None
    )


def section(review: Review) -> Section:
    evidence, lengths = review.evidence, review.answer(ask)
    blocks: list[Block] = []
    if lengths.median.estimate.value is not None:
        if len((lengths.exact or lengths.simulated).values) > 1:
            blocks += [length_chart(_typical(review), lengths.simulated, lengths.exact), _spread(evidence)]
        else:
            blocks += [Paragraph(_typical(review) + ".")]
    if 0 < (lengths.short.value or 0) < 1 - 1e-9:
        share = (
            numbers.exact(lengths.short, True, digits=3)
            if lengths.exact
            else str(numbers.simulated(lengths.short, True))
        )
        odds = f", or {odds}," if (odds := numbers.odds(lengths.short)) else ""
        text = f"{share} of finished games{odds} end in fewer turns than there are seats."
        seen = bool((lengths.simulated.values < evidence.match.seats).any())
        blocks += [
            Paragraph(text, command=phrases.replay(evidence, f"finished and turns < {evidence.match.seats}" * seen))
        ]
    if lengths.findings:
        blocks += [remarks(review)[0].paragraph]
    elif lengths.ending == "always_ends":
        blocks += [Paragraph(f"The game cannot lock up{under_play(evidence.match)} (proved).")]
    else:
        blocks += [Paragraph(f"No game was left unfinished (none {phrases.rarer_than(evidence)}).")]
    return Section("Length", blocks)


def _typical(review: Review) -> str:
    evidence, lengths = review.evidence, review.answer(ask)
    games = "finished games" if lengths.findings else "games"
    least, most = evidence.reading("turns.min"), evidence.reading("turns.max")
    if least.estimate.value is not None and least.value == most.value:
        turns = numbers.count(least.value, "turn")
        return f"All {games} last {turns}" if most.exact else f"All {games} that were played lasted {turns}"
    if lengths.median.estimate == lengths.p95.estimate:
        return f"At least 95% of {games} are over by turn {value(lengths.p95)}"
    return f"Half of all {games} are over by turn {value(lengths.median)}, and 95% by turn {value(lengths.p95)}"


def _spread(evidence: Evidence) -> Table:
    cells = [phrases.cell(evidence, key) for key in COLUMNS.values()]
    if (most := evidence.reading("turns.max")).exact and most.estimate.value is None:
        cells[-1] = Cell("no limit")
    for end, key in ((0, "turns.min"), (-1, "turns.max")):
        if not (reading := evidence.reading(key)).exact:
            cells[end] = Cell(numbers.number(reading.estimate.value), "of those played")
    return Table(["", *COLUMNS], [["Turns", *cells]])


def _unfinished(review: Review) -> str:
    evidence, ending = review.evidence, review.answer(ask).ending
    play, reading = under_play(evidence.match), evidence.reading("unfinished")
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


SECTION = ReportSection(ask, section, remarks)
