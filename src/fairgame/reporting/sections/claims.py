"""Words which of a study's claims hold, and which of its targets are met."""

from collections import Counter
from collections.abc import Sequence

from fairgame.authoring import values
from fairgame.players.match import Match
from fairgame.questions.changes.baselines import recorded_rules
from fairgame.questions.reviews import Review
from fairgame.questions.studies.claims import Judged, Trial
from fairgame.reporting import numbers, phrases
from fairgame.reporting.changes import drift_blocks
from fairgame.reporting.document import Block, Cell, Details, Heading, Paragraph, Section, Table, Tone
from fairgame.reporting.phrases import TONES, Remark, differences, is_chance, listed

MOST_MISSES = 2  # targets that the verdict names


def remarks(review: Review) -> list[Remark]:
    tallies = [tally(kind, [one for one in review.claims if one.kind == kind]) for kind in ("target", "claim")]
    verdicts = {one.verdict for one in review.claims}
    missed = [one for one in review.claims if one.kind == "target" and one.verdict == "fails"]
    tone: Tone = "bad" if missed else "good" if verdicts == {"holds"} else "warning"
    tallies[1:1] = [_miss(one) for one in missed[:MOST_MISSES]]
    said = [Remark(" ".join(filter(None, tallies)), tone, rank=2 if missed else 4)] if verdicts else []
    if review.drift and (moved := [one.key for one in review.drift.failing]):
        said += [Remark(f"Since the baseline, {listed(moved, most=4)} moved.", "warning", rank=3)]
    return said


def section(review: Review) -> Section:
    match = review.evidence.match
    blocks = statements(review.claims, match)
    if any(one.verdict == "undecided" for one in review.claims):
        text = "Undecided means that the interval lies across a limit, or that there is no such number."
        blocks += [Paragraph(f"{text} More games (-n) may settle it.", "quiet")]
    found = {finding.code for finding in review.findings}
    if broken := [code for code in review.forbidden if code in found]:
        blocks += [Paragraph(f"The study forbids {listed(broken)}, which this report found.", "bad")]
    elif review.forbidden:
        blocks += [Paragraph(f"The study forbids {listed(review.forbidden)}. This report found none of that.", "quiet")]
    if review.drift:
        play = [str(player) for player in match.players]
        blocks += [Heading("Changes since the baseline"), *drift_blocks(review.drift, recorded_rules(match), play)]
    return Section("Claims and targets", blocks)


def statements(asked: Sequence[Judged], analysed: Match, counted: bool = True) -> list[Block]:
    """Return a table of the targets and one of the claims, under a count of their verdicts if `counted`."""
    blocks: list[Block] = []
    for kind in ("target", "claim"):
        if judged := [one for one in asked if one.kind == kind]:
            rows = [_row(analysed, one) for one in judged]
            blocks += [Table([kind.capitalize(), "Found", "Verdict"], rows, tally(kind, judged) * counted, "lrr")]
            blocks += [_trials(one) for one in judged if len(one.trials) > 1]
    return blocks


def tally(kind: str, judged: list[Judged]) -> str:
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


def _worst(judged: Judged) -> Trial:
    return max(
        (one for one in judged.trials if one.verdict == judged.verdict),
        key=lambda one: round(judged.statement.excess(one.reading.value), 9),
    )


def _miss(judged: Judged) -> str:
    statement, trial = judged.statement, _worst(judged)
    wanted = numbers.limits(*statement.limits, is_chance(trial.evidence, trial.reading.metric))
    over = ", ".join(f"{rule}={values.typed(one)}" for rule, one in trial.case.over)
    found = f"{trial.reading.metric.key} is {_found(trial).text}{f' with {over}' * bool(over)}, and should be {wanted}"
    return f'For "{statement.says}", {found}.' if statement.says else f"{found}."


def _row(analysed: Match, judged: Judged) -> list[Cell]:
    statement, trials, trial = judged.statement, judged.trials, _worst(judged)
    where = differences(trial.case.match, analysed) if not statement.over else ""
    over = [f"for {rule} = {values.typed(given)}" for rule, given in statement.over.items()]
    asked = f"{statement.metric} {numbers.limits(*statement.limits, is_chance(trial.evidence, trial.reading.metric))}"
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
    rules = [f"{name}={values.typed(one)}" for name, one in statement.rules.items()]
    parts = [*statement.variant, *rules, *[f'play "{", ".join(statement.play)}"'] * bool(statement.play)]
    return [f"with {', '.join(parts)}"] * bool(parts)


def _found(trial: Trial) -> Cell:
    return phrases.cell(trial.evidence, trial.reading.metric, digits=4)


def _case(trial: Trial) -> str:
    label = [trial.reading.metric.key] * (len(trial.case.metrics) > 1)
    return ", ".join([*label, *(f"{rule}={values.typed(one)}" for rule, one in trial.case.over)])


def _trials(judged: Judged) -> Details:
    rows = [
        [Cell(_case(trial)), _found(trial), Cell(trial.verdict, tone=TONES[trial.verdict])] for trial in judged.trials
    ]
    return Details(
        f"Each case of: {judged.statement.says or judged.statement.metric}", [Table(["Case", "Found", "Verdict"], rows)]
    )
