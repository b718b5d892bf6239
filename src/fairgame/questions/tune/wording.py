"""Words what a search of rule values found."""

from collections import Counter

from fairgame.authoring import values
from fairgame.documents import numbers, phrases
from fairgame.documents.charts import bar, bar_chart
from fairgame.documents.document import Bars, Block, Cell, Chart, Document, Paragraph, Section, Table
from fairgame.documents.phrases import TONES, listed
from fairgame.questions.sweep.goals import Mark
from fairgame.questions.sweep.parameters import count_spots
from fairgame.questions.sweep.wording import measure_cell, named, pin_notes, problem_notes
from fairgame.questions.tune.tuner import Candidate, Tuning

MOST_ROWS = 40
METHODS = {
    "grid": "from the smallest change up",
    "optuna": "chosen by Optuna and then by turning one rule at a time",
    "random": "chosen at random and then by turning one rule at a time",
}


def tuning_document(tuning: Tuning) -> Document:
    """Return the answer, each target today and then, and how far the search went."""
    problems = [(one.values, one.problem) for one in tuning.tried if one.problem]
    notes = [*_confirmation(tuning), Paragraph(_search(tuning), "quiet"), *problem_notes(problems)]
    if unchecked := tuning.goals.unchecked:
        text = f"The study also forbids {listed(unchecked)}, which tune does not look for. Run `fairgame check`."
        notes.append(Paragraph(text, "warning"))
    answer = [*_answer(tuning), *pin_notes(tuning.goals.pins)]
    parts = answer, [*_chart(tuning), *_targets(tuning)], notes
    return Document(f"{tuning.match.game.name}: tuning", [Section("", blocks) for blocks in parts])


def _changes(tuning: Tuning) -> list[str]:
    return [
        f"{dial.key} from {values.to_text(dial.today)} to {values.to_text(tuning.best.values[dial.key])}"
        for dial in tuning.dials
        if tuning.best.values[dial.key] != dial.today
    ]


def _answer(tuning: Tuning) -> list[Block]:
    best, changes = tuning.best, listed(_changes(tuning), most=len(tuning.dials))
    assert best.match is not None and best.card is not None
    own_play = any(one.statement.play for one in tuning.goals.targets)
    play, command = "" if own_play else phrases.under_play(best.match), best.match.command("report")
    if not tuning.chosen:
        scope = (
            "None of these values" if len(tuning.tried) == count_spots(tuning.dials) else "No values that were tried"
        )
        verb = "could be shown to meet" if tuning.undecided else "meets" if scope.startswith("None") else "meet"
        advice = (
            "More games (-n or --effort) may settle it." if tuning.undecided else "Try wider ranges or other rules."
        )
        text = f"{scope} {verb} the targets{play}. The nearest is {named(best.values)}. {advice}"
        said: list[Block] = [Paragraph(text, "warning" if tuning.undecided else "bad", command)]
    elif changes:
        said = [Paragraph(f"To meet the targets{play}, change {changes}.", "good", command)]
    else:
        said = [Paragraph(f"Today's rules already meet the targets{play}. Change nothing.", "good")]
    outside = any(dial.today not in dial.values for dial in tuning.dials)
    if outside and tuning.today.verdict == "holds":
        said.append(Paragraph("Today's rules, which are not among the values given, meet the targets.", "note"))
    for code, verdict in best.card.forbidden:
        found = "has" if verdict == "fails" else "may have"
        said.append(Paragraph(f"The nearest {found} {code}, which the study forbids.", TONES[verdict]))
    return said


def _name(mark: Mark) -> Cell:
    statement = mark.statement
    rules = statement.rules | dict(mark.over)
    setting = [*statement.variant, named(rules), *(f'"{play}"' for play in statement.play)]
    return Cell(mark.measure.reading.metric.key, ", ".join(filter(None, setting)))


def _wanted(mark: Mark) -> str:
    return numbers.limits(*mark.statement.limits, mark.measure.share)


def _marks(candidate: Candidate) -> dict[tuple[int, Cell], Mark]:
    return {(mark.target, _name(mark)): mark for mark in (candidate.card.marks if candidate.card else ())}


def _targets(tuning: Tuning) -> list[Block]:
    before, marks = _marks(tuning.today), list(_marks(tuning.best).items())
    if len(marks) > MOST_ROWS:
        marks.sort(key=lambda one: -one[1].excess)
    rows = [
        [
            key[1],
            Cell(_wanted(mark)),
            measure_cell(before[key].measure if key in before else None),
            measure_cell(mark.measure),
            Cell(mark.verdict, tone=TONES[mark.verdict]),
        ]
        for key, mark in marks[:MOST_ROWS]
    ]
    caption = f"The {MOST_ROWS} worst of {len(marks):,} cases" * (len(marks) > MOST_ROWS)
    return [Table(["Target", "Wanted", "Today", _title(tuning), "Verdict"], rows, caption)] * bool(rows)


def _title(tuning: Tuning) -> str:
    return "Chosen" if tuning.chosen else "Nearest"


def _chart(tuning: Tuning) -> list[Chart]:
    """Draw the target that today's rules miss by most, before and after."""
    before, after = _marks(tuning.today), _marks(tuning.best)
    if not after:
        return []
    key = max(after, key=lambda key: before.get(key, after[key]).excess)
    share, bars = after[key].measure.share, []
    for label, mark in (("Today", before.get(key)), (_title(tuning), after[key])):
        if mark:
            estimate, exact = mark.measure.reading.estimate, mark.measure.reading.exact
            bars.append(
                bar(label, None if exact else estimate, estimate if exact else None, share, TONES[mark.verdict])
            )
    least, most = after[key].statement.limits
    band, line = (None, most if least is None else least) if least is None or most is None else ((least, most), None)
    title = f"{key[1].text} is {bars[-1].text} at {named(tuning.best.values)}"
    return [bar_chart(title, Bars(bars, f"Wanted: {_wanted(after[key])}", share, line, band, "Limit"))]


def _confirmation(tuning: Tuning) -> list[Block]:
    best = tuning.best
    measures = [mark.measure for mark in _marks(best).values()] or list(best.measures.values())
    games = [one.n for one in measures if one.n]
    if not games:
        return [Paragraph(f"The {_title(tuning).lower()} values were solved exactly.", "quiet")]
    done = "Confirmed" if tuning.chosen else "Measured again"
    text = f"{done} on {numbers.count(min(games), 'fresh game')} (seed {best.seed}). A range is a 95% interval."
    return [Paragraph(text, "quiet")]


def _search(tuning: Tuning) -> str:
    size, counts = count_spots(tuning.dials), Counter(one.verdict for one in tuning.tried)
    whole = f"{size:,}" if size < 10**15 else "a vast number of"
    text = f"Tried {len(tuning.tried):,} of {whole} sets of values, {METHODS[tuning.method]}."
    if counts["undecided"]:
        text += f" {counts['undecided']:,} came too close to a limit to call."
    if tuning.method != "grid":
        text += f" A longer search (--effort) may find {'a smaller change' if tuning.chosen else 'better'}."
    return text + " With Optuna it searches better: pip install optuna." * (tuning.method == "random")
