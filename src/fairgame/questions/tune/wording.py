"""Builds the document of a tuning: the values found, each target before and after, and the extent of the search."""

from collections import Counter

from fairgame.authoring import values
from fairgame.documents import numbers, phrases
from fairgame.documents.charts import bar, bar_chart
from fairgame.documents.document import Bars, Block, Cell, Chart, Document, Paragraph, Section, Table
from fairgame.documents.phrases import TONES, join_list, trained_players_note
from fairgame.questions.sweep.goals import TargetScore
from fairgame.questions.sweep.parameters import grid_size
from fairgame.questions.sweep.wording import measure_cell, pin_notes, problem_notes, values_text
from fairgame.questions.tune.tuner import Candidate, Tuning

MAX_ROWS = 40
METHODS = {
    "grid": "from the smallest change up",
    "optuna": "chosen by Optuna and then by turning one rule at a time",
    "random": "chosen at random and then by turning one rule at a time",
}


def tuning_document(tuning: Tuning) -> Document:
    """Return the answer, each target today and then, and how far the search went."""
    problems = [(one.values, one.problem) for one in tuning.tried if one.problem]
    notes = [*_confirmation(tuning), Paragraph(_search_note(tuning), "quiet"), *problem_notes(problems)]
    if unchecked := tuning.goals.unchecked:
        text = f"The study also forbids {join_list(unchecked)}, which tune does not look for. Run `fairgame check`."
        notes.append(Paragraph(text, "warning"))
    answer = [*_answer(tuning), *trained_players_note(tuning.match), *pin_notes(tuning.goals.pins)]
    parts = answer, [*_chart(tuning), *_target_table(tuning)], notes
    return Document(f"{tuning.match.game.name}: tuning", [Section("", blocks) for blocks in parts])


def _changes(tuning: Tuning) -> list[str]:
    return [
        f"{one.key} from {values.to_text(one.current)} to {values.to_text(tuning.best.values[one.key])}"
        for one in tuning.parameters
        if tuning.best.values[one.key] != one.current
    ]


def _answer(tuning: Tuning) -> list[Block]:
    """Return the paragraphs that say what to change, or that no values meet the targets."""
    best = tuning.best
    changes = join_list(_changes(tuning), most=len(tuning.parameters))
    assert best.match is not None and best.scorecard is not None
    own_play = any(one.statement.play for one in tuning.goals.targets)
    play = "" if own_play else phrases.play_clause(best.match)
    command = best.match.command("report")
    if not tuning.chosen:
        scope = (
            "None of these values" if len(tuning.tried) == grid_size(tuning.parameters) else "No values that were tried"
        )
        verb = "could be shown to meet" if tuning.undecided else "meets" if scope.startswith("None") else "meet"
        advice = (
            "More games (-n or --effort) may settle it." if tuning.undecided else "Try wider ranges or other rules."
        )
        text = f"{scope} {verb} the targets{play}. The nearest is {values_text(best.values)}. {advice}"
        paragraphs: list[Block] = [Paragraph(text, "warning" if tuning.undecided else "bad", command)]
    elif changes:
        paragraphs = [Paragraph(f"To meet the targets{play}, change {changes}.", "good", command)]
    else:
        paragraphs = [Paragraph(f"Today's rules already meet the targets{play}. Change nothing.", "good")]
    outside = any(parameter.current not in parameter.values for parameter in tuning.parameters)
    if outside and tuning.current.verdict == "holds":
        paragraphs.append(Paragraph("Today's rules, which are not among the values given, meet the targets.", "note"))
    for code, verdict in best.scorecard.forbidden:
        found = "has" if verdict == "fails" else "may have"
        paragraphs.append(Paragraph(f"The nearest {found} {code}, which the study forbids.", TONES[verdict]))
    return paragraphs


def _case_cell(score: TargetScore) -> Cell:
    statement = score.statement
    rules = statement.rules | dict(score.over)
    setting = [*statement.variant, values_text(rules), *(f'"{play}"' for play in statement.play)]
    return Cell(score.measure.reading.metric.key, ", ".join(filter(None, setting)))


def _range_text(score: TargetScore) -> str:
    return numbers.limits(*score.statement.limits, score.measure.share)


def _scores_by_case(candidate: Candidate) -> dict[tuple[int, Cell], TargetScore]:
    """Return a candidate's scores, keyed by the target's number and the cell that names the case."""
    return {
        (score.target, _case_cell(score)): score
        for score in (candidate.scorecard.scores if candidate.scorecard else ())
    }


def _target_table(tuning: Tuning) -> list[Block]:
    before = _scores_by_case(tuning.current)
    scores = list(_scores_by_case(tuning.best).items())
    if len(scores) > MAX_ROWS:
        scores.sort(key=lambda one: -one[1].excess)
    rows = [
        [
            key[1],
            Cell(_range_text(score)),
            measure_cell(before[key].measure if key in before else None),
            measure_cell(score.measure),
            Cell(score.verdict, tone=TONES[score.verdict]),
        ]
        for key, score in scores[:MAX_ROWS]
    ]
    caption = f"The {MAX_ROWS} worst of {len(scores):,} cases" if len(scores) > MAX_ROWS else ""
    return [Table(["Target", "Wanted", "Today", _best_label(tuning), "Verdict"], rows, caption)] if rows else []


def _best_label(tuning: Tuning) -> str:
    return "Chosen" if tuning.chosen else "Nearest"


def _chart(tuning: Tuning) -> list[Chart]:
    """Draw the target that today's rules miss by most, before and after."""
    before, after = _scores_by_case(tuning.current), _scores_by_case(tuning.best)
    if not after:
        return []
    key = max(after, key=lambda key: before.get(key, after[key]).excess)
    share = after[key].measure.share
    bars = []
    for label, score in (("Today", before.get(key)), (_best_label(tuning), after[key])):
        if score:
            estimate, exact = score.measure.reading.estimate, score.measure.reading.exact
            bars.append(
                bar(label, None if exact else estimate, estimate if exact else None, share, TONES[score.verdict])
            )
    minimum, maximum = after[key].statement.limits
    band = line = None
    if minimum is not None and maximum is not None:
        band = (minimum, maximum)
    else:
        line = maximum if minimum is None else minimum
    title = f"{key[1].text} is {bars[-1].text} at {values_text(tuning.best.values)}"
    return [bar_chart(title, Bars(bars, f"Wanted: {_range_text(after[key])}", share, line, band, "Limit"))]


def _confirmation(tuning: Tuning) -> list[Block]:
    best = tuning.best
    measures = [score.measure for score in _scores_by_case(best).values()] or list(best.measures.values())
    games = [one.n for one in measures if one.n]
    if not games:
        return [Paragraph(f"The {_best_label(tuning).lower()} values were solved exactly.", "quiet")]
    done = "Confirmed" if tuning.chosen else "Measured again"
    text = f"{done} on {numbers.count(min(games), 'fresh game')} (seed {best.seed}). A range is a 95% interval."
    return [Paragraph(text, "quiet")]


def _search_note(tuning: Tuning) -> str:
    size = grid_size(tuning.parameters)
    counts = Counter(one.verdict for one in tuning.tried)
    whole = f"{size:,}" if size < 10**15 else "a vast number of"
    text = f"Tried {len(tuning.tried):,} of {whole} sets of values, {METHODS[tuning.method]}."
    if counts["undecided"]:
        text += f" {counts['undecided']:,} came too close to a limit to call."
    if tuning.method != "grid":
        text += f" A longer search (--effort) may find {'a smaller change' if tuning.chosen else 'better'}."
    if tuning.method == "random":
        text += " With Optuna it searches better: pip install optuna."
    return text
