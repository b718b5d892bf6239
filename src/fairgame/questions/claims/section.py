"""The report's section on a study's claims and targets, and on changes since its baseline."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

from fairgame.authoring import values
from fairgame.authoring.metrics import Metric
from fairgame.documents import numbers, phrases
from fairgame.documents.document import Block, Cell, Details, Heading, Paragraph, Section, Table, Tone
from fairgame.documents.metric_names import metric_in_words
from fairgame.documents.phrases import TONES, Remark, ScoreRow, differences, is_chance, join_list
from fairgame.evaluation.allowance import Allowances
from fairgame.evaluation.evidence import Evidence
from fairgame.evaluation.statements import JudgedStatement, Trial
from fairgame.players.match import Match
from fairgame.questions.baseline.baseline_file import recorded_rules
from fairgame.questions.baseline.section import ask as ask_baseline
from fairgame.questions.baseline.wording import drift_blocks
from fairgame.questions.claims.judging import judge_claims
from fairgame.questions.review import ReportSection, Review

MAX_MISSES = 2  # targets that the verdict names


def ask(review: Review, allowances: Allowances) -> tuple[JudgedStatement, ...]:
    asked, ceiling = review.subject.statements, review.subject.command_allowances("report")["settling"]
    cases = sum(len(one.cases) for one in asked if one.kind == "target")
    return judge_claims(
        review.evaluator, asked, allowances["statements"], [review.evidence], ceiling.part(1 / max(cases, 1))
    )


def wanted(review: Review) -> list[Metric]:
    cases = [case for one in review.subject.statements for case in one.cases]
    return [metric for case in cases if case.match.identity == review.match.identity for metric in case.metrics]


def claims_evidence(review: Review) -> list[Evidence]:
    """Return the evidence behind the claims and targets. Other sections reuse it, so that their figures agree."""
    return [trial.evidence for judged in review.answer(ask) for trial in judged.trials]


def remarks(review: Review) -> list[Remark]:
    tallies = [
        summarise_verdicts(kind, [one for one in review.answer(ask) if one.kind == kind])
        for kind in ("target", "claim")
    ]
    verdicts = {one.verdict for one in review.answer(ask)}
    missed = [one for one in review.answer(ask) if one.kind == "target" and one.verdict == "fails"]
    tone: Tone = "bad" if missed else "good" if verdicts == {"holds"} else "warning"
    tallies[1:1] = [_describe_miss(one) for one in missed[:MAX_MISSES]]
    result = [Remark(" ".join(filter(None, tallies)), tone, rank=2 if missed else 4)] if verdicts else []
    drift = review.answer(ask_baseline)
    if drift and (moved := [one.key for one in drift.failing]):
        result += [Remark(f"Since the baseline, {join_list(moved, most=4)} moved.", "warning", rank=3)]
    return result


def scorecard(review: Review) -> list[ScoreRow]:
    """Return a row on the targets, and one each on claims that fail and on drift from the baseline."""
    targets, claims = ([one for one in review.answer(ask) if one.kind == kind] for kind in ("target", "claim"))
    rows = []
    if missed := [one for one in targets if one.verdict == "fails"]:
        rows.append(ScoreRow("targets", "problem", f"Missed: {_in_words(review, missed[0])}{_count_of(missed)}"))
    elif unsettled := [one for one in targets if one.verdict == "undecided"]:
        rows.append(ScoreRow("targets", "watch", f"Too close to call: {_in_words(review, unsettled[0])}"))
    elif targets:
        met = f"{'All ' + str(len(targets)) if targets[2:] else 'Both'} are met. One" if targets[1:] else "Met"
        rows.append(ScoreRow("targets", "fine", f"{met}: {_in_words(review, targets[0])}"))
    if wrong := [one for one in claims if one.verdict == "fails"]:
        text = f"Not so: {_in_words(review, wrong[0])}{_count_of(wrong)}"
        rows.append(ScoreRow("targets", "watch", text, title="Claims"))
    if (drift := review.answer(ask_baseline)) and drift.failing:
        moved = numbers.count(len(drift.failing), "figure")
        rows.append(ScoreRow("changes", "watch", f"{moved} moved since the baseline was saved."))
    return rows


def _count_of(failed: Sequence[JudgedStatement]) -> str:
    return f" {len(failed) - 1} more {'fails' if len(failed) == 2 else 'fail'} too." if failed[1:] else ""


def _in_words(review: Review, judged: JudgedStatement) -> str:
    """Say what a statement asks for and what was found, without its key."""
    trial, says = _worst_trial(judged), judged.statement.says.removesuffix(".")
    share, match = is_chance(trial.evidence, trial.reading.metric), trial.case.match
    found = f"{metric_in_words(match, trial.reading.metric)} is {phrases.rounded(trial.reading, share)}"
    setting = _setting_in_words(match, review.leading_evidence.match)
    if not says:
        return f"{found}{setting}, and should be {numbers.limits(*judged.statement.limits, share)}."
    if judged.verdict == "holds":
        return f'"{says}"{"" if judged.statement.over else setting}.'
    return f'"{says}". {phrases.capitalise_first(found)}{setting}.'


def _setting_in_words(match: Match, leading: Match) -> str:
    """Return a clause on how a statement's match differs from the scorecard's, with a space before it, or nothing."""
    variants = [name for name in match.variants if name not in leading.variants]
    parts = [f'the variant "{name.replace("_", " ")}"' for name in variants]
    parts += [f"{match.seats} players"] if match.seats != leading.seats else []
    parts += ["changed rules"] if any(key != "players" for key, _ in match.changes[len(leading.changes) :]) else []
    names = list(dict.fromkeys(player.name for player in match.players))
    if match.has_choices and len(names) == 1 and names != [leading.players[0].name]:
        parts.append(f'"{names[0]}" playing')
    return f" with {join_list(parts)}" if parts else ""


def section(review: Review) -> Section:
    match = review.evidence.match
    blocks = statements(review.answer(ask), match)
    if any(one.verdict == "undecided" for one in review.answer(ask)):
        text = "Undecided means that the interval lies across a limit, or that there is no such number."
        blocks += [Paragraph(f"{text} More games (-n) may settle it.", "quiet")]
    found = {finding.code for finding in review.findings} if review.subject.forbidden else set()
    if broken := [code for code in review.subject.forbidden if code in found]:
        blocks += [Paragraph(f"The study forbids {join_list(broken)}, which this report found.", "bad")]
    elif review.subject.forbidden:
        blocks += [
            Paragraph(
                f"The study forbids {join_list(review.subject.forbidden)}. This report found none of that.", "quiet"
            )
        ]
    if drift := review.answer(ask_baseline):
        play = [str(player) for player in match.players]
        blocks += [Heading("Changes since the baseline"), *drift_blocks(drift, recorded_rules(match), play)]
    return Section("Claims and targets", blocks)


def statements(asked: Sequence[JudgedStatement], analysed: Match, counted: bool = True) -> list[Block]:
    """Return a table of the targets and one of the claims, under a count of their verdicts if `counted`."""
    blocks: list[Block] = []
    for kind in ("target", "claim"):
        if judged := [one for one in asked if one.kind == kind]:
            rows = [_row(analysed, one) for one in judged]
            blocks += [
                Table(
                    [kind.capitalize(), "Found", "Verdict"],
                    rows,
                    summarise_verdicts(kind, judged) if counted else "",
                    "lrr",
                )
            ]
            blocks += [_case_details(one) for one in judged if len(one.trials) > 1]
    return blocks


def summarise_verdicts(kind: str, judged: list[JudgedStatement]) -> str:
    """Return a sentence that counts the verdicts on claims or targets, or "" if there are none."""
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
    return f"Of {len(judged)} {kind}s, {join_list(parts)}." if judged else ""


def _worst_trial(judged: JudgedStatement) -> Trial:
    """Return the case that decides a statement's verdict and lies furthest toward or beyond its limits."""
    return max(
        (one for one in judged.trials if one.verdict == judged.verdict),
        key=lambda one: round(judged.statement.excess(one.reading.value), 9),
    )


def _describe_miss(judged: JudgedStatement) -> str:
    statement, trial = judged.statement, _worst_trial(judged)
    wanted = numbers.limits(*statement.limits, is_chance(trial.evidence, trial.reading.metric))
    over = ", ".join(f"{rule}={values.to_text(one)}" for rule, one in trial.case.over)
    condition = f" with {over}" if over else ""
    found = f"{trial.reading.metric.key} is {_value_cell(trial).text}{condition}, and should be {wanted}"
    return f'For "{statement.says}", {found}.' if statement.says else f"{found}."


def _row(analysed: Match, judged: JudgedStatement) -> list[Cell]:
    statement, trials, trial = judged.statement, judged.trials, _worst_trial(judged)
    where = differences(trial.case.match, analysed) if not statement.over else ""
    over = [f"for {rule} = {values.to_text(given)}" for rule, given in statement.over.items()]
    asked = f"{statement.metric} {numbers.limits(*statement.limits, is_chance(trial.evidence, trial.reading.metric))}"
    changes = [f"with {where}"] if where else []
    conditions = ", ".join([*changes, *_fixed_conditions(judged), *over])
    name = (
        Cell(statement.says, ", ".join(filter(None, [asked, conditions])))
        if statement.says
        else Cell(asked, conditions)
    )
    found = _value_cell(trial)
    note = ""
    if len(trials) > 1:
        count = sum(one.verdict == judged.verdict for one in trials)
        note = f"in {count} of {len(trials)} cases"
        found = Cell(found.text, "; ".join(filter(None, [found.note, f"for {_case_label(trial)}"])))
    return [name, found, Cell(judged.verdict, note, TONES[judged.verdict])]


def _fixed_conditions(judged: JudgedStatement) -> list[str]:
    """Describe the fixed variants, rules and play of a statement that ranges over several rule values."""
    statement = judged.statement
    if not statement.over:
        return []
    rules = [f"{name}={values.to_text(one)}" for name, one in statement.rules.items()]
    parts = [*statement.variant, *rules]
    if statement.play:
        parts.append(f'play "{", ".join(statement.play)}"')
    return [f"with {', '.join(parts)}"] if parts else []


def _value_cell(trial: Trial) -> Cell:
    return phrases.cell(trial.evidence, trial.reading.metric, digits=4)


def _case_label(trial: Trial) -> str:
    label = [trial.reading.metric.key] if len(trial.case.metrics) > 1 else []
    return ", ".join([*label, *(f"{rule}={values.to_text(one)}" for rule, one in trial.case.over)])


def _case_details(judged: JudgedStatement) -> Details:
    rows = [
        [Cell(_case_label(trial)), _value_cell(trial), Cell(trial.verdict, tone=TONES[trial.verdict])]
        for trial in judged.trials
    ]
    return Details(
        f"Each case of: {judged.statement.says or judged.statement.metric}", [Table(["Case", "Found", "Verdict"], rows)]
    )


def judged_record(judged: JudgedStatement) -> dict[str, Any]:
    """Return the JSON of one claim or target."""
    statement = judged.statement
    cases = [
        {"metric": one.reading.metric.key, "over": dict(one.case.over), **one.reading.estimate._asdict()}
        | {"exact": one.reading.exact, "verdict": one.verdict}
        for one in judged.trials
    ]
    least, most = statement.limits
    return {
        "says": statement.says,
        "metric": statement.metric,
        "min": least,
        "max": most,
        "verdict": judged.verdict,
        "cases": cases,
    }


def record(review: Review) -> dict[str, Any]:
    return {
        "targets": [judged_record(one) for one in review.answer(ask) if one.kind == "target"],
        "claims": [judged_record(one) for one in review.answer(ask) if one.kind == "claim"],
    }


SECTION = ReportSection(
    ask=ask,
    section=section,
    remarks=remarks,
    record=record,
    wanted=wanted,
    gathered=claims_evidence,
    scorecard=scorecard,
    topic="targets",
)
