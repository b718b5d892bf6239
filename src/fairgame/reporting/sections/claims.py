"""Words which of a study's claims hold, and which of its targets are met."""

from collections import Counter

from fairgame.authoring import values
from fairgame.questions.claims import Judged, Trial
from fairgame.questions.reviews import Review
from fairgame.reporting import numbers, phrases
from fairgame.reporting.document import Block, Cell, Details, Paragraph, Section, Table, Tone
from fairgame.reporting.phrases import Remark, differences, is_chance, listed

TONES: dict[str, Tone] = {"holds": "good", "fails": "bad", "undecided": "warning"}


def remarks(review: Review) -> list[Remark]:
    tallies = [_tally(kind, [one for one in review.claims if one.kind == kind]) for kind in ("target", "claim")]
    verdicts = {one.verdict for one in review.claims}
    missed = any(one.kind == "target" and one.verdict == "fails" for one in review.claims)
    tone: Tone = "bad" if missed else "good" if verdicts == {"holds"} else "warning"
    return [Remark(" ".join(filter(None, tallies)), tone, rank=2 if missed else 4)] if verdicts else []


def section(review: Review) -> Section:
    blocks: list[Block] = []
    for kind in ("target", "claim"):
        if judged := [one for one in review.claims if one.kind == kind]:
            rows = [_row(review, one) for one in judged]
            blocks += [Table([kind.capitalize(), "Found", "Verdict"], rows, _tally(kind, judged), "lrr")]
            blocks += [_trials(one) for one in judged if len(one.trials) > 1]
    if any(one.verdict == "undecided" for one in review.claims):
        text = "Undecided means that the interval lies across a limit, or that there is no such number."
        blocks += [Paragraph(f"{text} More games (-n) may settle it.", "quiet")]
    found = {finding.code for finding in review.findings}
    if broken := [code for code in review.forbidden if code in found]:
        blocks += [Paragraph(f"The study forbids {listed(broken)}, which this report found.", "bad")]
    elif review.forbidden:
        blocks += [Paragraph(f"The study forbids {listed(review.forbidden)}. This report found none of that.", "quiet")]
    return Section("Claims and targets", blocks)


def _tally(kind: str, judged: list[Judged]) -> str:
    counts: Counter[str] = Counter(one.verdict for one in judged)
    verbs = {"holds": ("holds", "hold"), "fails": ("fails", "fail"), "undecided": ("is undecided", "are undecided")}
    if len(counts) == 1:
        verb = verbs[judged[0].verdict][len(judged) > 1]
        return (
            f"The {kind} {verb}."
            if len(judged) == 1
            else f"{'Both' if len(judged) == 2 else f'All {len(judged)}'} {kind}s {verb}."
        )
    parts = [f"{counts[verdict]} {verbs[verdict][counts[verdict] > 1]}" for verdict in verbs if verdict in counts]
    return f"Of {len(judged)} {kind}s, {listed(parts)}." if judged else ""


def _row(review: Review, judged: Judged) -> list[Cell]:
    statement, trials = judged.statement, judged.trials
    trial = next(one for one in trials if one.verdict == judged.verdict)
    where = differences(trial.case.match, review.evidence.match) if not statement.over else ""
    over = [f"for {rule} = {_typed(given)}" for rule, given in statement.over.items()]
    asked = f"{statement.metric} {_limits(judged, is_chance(trial.evidence, trial.reading.metric))}"
    conditions = ", ".join([*[f"with {where}"] * bool(where), *_set_on(judged), *over])
    name = (
        Cell(statement.says, ", ".join(filter(None, [asked, conditions])))
        if statement.says
        else Cell(asked, conditions)
    )
    found, note = _found(trial), ""
    if len(trials) > 1:
        count = sum(one.verdict == judged.verdict for one in trials)
        note = f"in {count} of {len(trials)} cases"
        found = Cell(found.text, "; ".join(filter(None, [found.note, f"for {_case(trial)}"])))
    return [name, found, Cell(judged.verdict, note, TONES[judged.verdict])]


def _set_on(judged: Judged) -> list[str]:
    statement = judged.statement
    if not statement.over:
        return []
    rules = [f"{name}={_typed(one)}" for name, one in statement.rules.items()]
    parts = [*statement.variant, *rules, *[f'play "{", ".join(statement.play)}"'] * bool(statement.play)]
    return [f"with {', '.join(parts)}"] * bool(parts)


def _limits(judged: Judged, share: bool) -> str:
    least, most = (None if end is None else numbers.number(end, share, 4) for end in judged.statement.limits)
    if least is None or most is None:
        return f"at most {most}" if least is None else f"at least {least}"
    return f"equal to {least}" if least == most else f"from {least} to {most}"


def _found(trial: Trial) -> Cell:
    return phrases.cell(trial.evidence, trial.reading.metric, digits=4)


def _case(trial: Trial) -> str:
    label = [trial.reading.metric.key] * (len(trial.case.metrics) > 1)
    return ", ".join([*label, *(f"{rule}={_typed(one)}" for rule, one in trial.case.over)])


def _trials(judged: Judged) -> Details:
    rows = [
        [Cell(_case(trial)), _found(trial), Cell(trial.verdict, tone=TONES[trial.verdict])] for trial in judged.trials
    ]
    return Details(
        f"Each case of: {judged.statement.says or judged.statement.metric}", [Table(["Case", "Found", "Verdict"], rows)]
    )


def _typed(given: object) -> str:
    return values.typed(tuple(given) if isinstance(given, list) else given)
