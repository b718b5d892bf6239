"""Builds the document, the JSON record and the Markdown summary of a check."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from fairgame.documents import numbers
from fairgame.documents.change_tables import change_record, chart
from fairgame.documents.document import Block, Document, Heading, Paragraph, Section
from fairgame.documents.phrases import TONES, capitalise_first, join_list, play_clause, trained_players_note
from fairgame.documents.renderers.markdown import markdown
from fairgame.errors import InputError
from fairgame.evaluation.measures import fails_baseline
from fairgame.files.atomic import write_text
from fairgame.questions.baseline.baseline_file import Baseline, recorded_rules
from fairgame.questions.baseline.drift import Drift
from fairgame.questions.baseline.wording import drift_blocks
from fairgame.questions.check.study_check import CheckOutcome
from fairgame.questions.claims import section
from fairgame.questions.claims.section import judged_record

SUMMARY_MARKER = "<!-- fairgame check, format 1 -->"  # starts a summary, so that only our own files are overwritten
VERDICT_PHRASES = {"pass": "passes", "fail": "fails", "undecided": "is undecided"}
ROW_VERDICTS = {"holds": "pass", "fails": "fail", "undecided": "undecided"}


def outcome_section(name: str, outcome: CheckOutcome, baseline: Path, update_command: str) -> Section:
    """Return one study's section of a check. `update_command` saves its baseline."""
    match = outcome.match
    blocks: list[Block] = [Paragraph(_reasons(outcome), TONES[outcome.verdict]), *trained_players_note(match)]
    blocks += section.statements(outcome.targets, match, counted=False)
    blocks += [
        Paragraph(f"The {kind} {key} is undecided: {why}".replace("  ", " "), "warning")
        for kind, key, why in outcome.unsolved
    ]
    for finding in outcome.findings:
        about = f" in {join_list(finding.keys)}" if finding.keys else ""
        if finding.proved:
            about += " (proved)"
        seed_option = ["--seed", outcome.seed] if outcome.seed else []
        example = match.command("replay", "--where", finding.example, *seed_option)
        text = f"The study forbids {finding.code}, which was found{about}."
        blocks += [Paragraph(text, "bad", example if finding.example else "")]
    play = [str(player) for player in match.players]
    blocks += baseline_blocks(
        outcome.drift, outcome.new_baseline, recorded_rules(match), play, baseline, update_command
    )
    blocks += [Paragraph(text, "warning") for text in outcome.warnings]
    if good := outcome.good_play:
        blocks += [Heading("Under good play"), Paragraph(_reasons(good), TONES[good.verdict])]
        blocks += section.statements(good.targets, good.match, counted=False)
        if good.drift:
            play = [str(player) for player in good.match.players]
            blocks += drift_blocks(good.drift, recorded_rules(match), play, bool(good.new_baseline))
    if outcome.claims:
        not_holding = [one for one in outcome.claims if one.verdict != "holds"]
        text = section.summarise_verdicts("claim", list(outcome.claims))
        if not_holding:
            text += " A claim does not fail the check."
        blocks += [Heading("Claims"), Paragraph(text), *section.statements(not_holding, match, counted=False)]
    return Section(f"{name} {VERDICT_PHRASES[outcome.verdict]}", blocks)


def baseline_blocks(
    drift: Drift | None,
    new_baseline: Baseline | None,
    rules: dict[str, Any],
    play: Sequence[str],
    path: Path,
    update_command: str,
) -> list[Block]:
    """Return what moved since the baseline, and what was saved or how to save it."""
    blocks: list[Block] = []
    if drift:
        blocks += [Heading("Since the baseline"), *drift_blocks(drift, rules, play, bool(new_baseline))]
    if new_baseline:
        size = f"from {numbers.count(new_baseline.games, 'game')}" if new_baseline.games else "all exact"
        blocks += [
            Paragraph(f"Saved {path.as_posix()}: {numbers.count(len(new_baseline.measures), 'metric')}, {size}.")
        ]
    elif drift and drift.failing:
        blocks += [Paragraph("If that is what you meant, save a new baseline:", command=update_command)]
    elif not path.exists():
        blocks += [Paragraph("There is no baseline, so changes are not checked. To save one:", "quiet", update_command)]
    return blocks


def baseline_rows(drift: Drift | None, updated: bool) -> list[dict[str, Any]]:
    """Return a row for each metric that was compared with the baseline. None fails if the baseline was `updated`."""
    if drift is None:
        return []
    rows = []
    for change in drift.changes:
        verdict = "fail" if fails_baseline(change) and not updated else "pass"
        moved = "new" if change.before is None else "vanished" if change.after is None else change.verdict
        rows += [
            {"kind": "baseline", "metric": change.key, **change_record(change), "change": moved, "verdict": verdict}
        ]
    return rows


def drift_chart(drift: Drift | None) -> list[Block]:
    return chart(f"{drift.baseline.game}: changes since the baseline", drift.changes) if drift else []


def check_document(sections: Sequence[Section], verdicts: Mapping[str, str], verdict: str) -> Document:
    """Return the document of a whole check. `verdicts` has each study's, and `verdict` is the worst."""
    not_passing = [f"{name} {VERDICT_PHRASES[one]}" for name, one in verdicts.items() if one != "pass"]
    passed = f"{len(verdicts) - len(not_passing)} of {len(verdicts)} studies pass"
    subtitle = f"{'; '.join([passed, *not_passing])}." if len(verdicts) > 1 else ""
    return Document(f"The balance check {VERDICT_PHRASES[verdict]}", sections, subtitle)


def outcome_record(outcome: CheckOutcome) -> dict[str, Any]:
    """Return a check's data. `rows` has each case of a target, each forbidden finding and each baseline metric."""
    targets = [judged_record(one) for one in outcome.targets]
    rows = target_rows(targets)
    rows += [
        {"kind": kind, "metric": key, "verdict": "undecided", "problem": why} for kind, key, why in outcome.unsolved
    ]
    codes = {finding.code for finding in outcome.findings}
    rows += [
        {"kind": "forbid", "metric": code, "verdict": "fail" if code in codes else "pass"} for code in outcome.forbid
    ]
    changes = outcome.drift.changes if outcome.drift else ()
    rows += baseline_rows(outcome.drift, bool(outcome.new_baseline))
    good = outcome.good_play and outcome_record(outcome.good_play)
    if good and outcome.good_play:
        rows += [row | {"good_play": True} for row in good.pop("rows")]
        good["play"] = [str(player) for player in outcome.good_play.match.players]
    return {
        "good_play": good,
        "warnings": outcome.warnings,
        "verdict": outcome.verdict,
        "rows": rows,
        "targets": targets,
        "claims": [judged_record(one) for one in outcome.claims],
        "findings": [{"code": one.code, "metrics": one.keys, "proved": one.proved} for one in outcome.findings],
        "changes": {one.key: change_record(one) for one in changes} if outcome.drift else None,
    }


def target_rows(targets: Sequence[Mapping[str, Any]]) -> list[dict[str, Any]]:
    """Return a row for each case of each target's JSON record."""
    return [
        {"kind": "target", **case, "min": one["min"], "max": one["max"], "verdict": ROW_VERDICTS[case["verdict"]]}
        for one in targets
        for case in one["cases"]
    ]


def check_summary_path(path: Path) -> None:
    """Raise an error unless this is a place for a summary: a new or empty file, or one that a check wrote."""
    try:
        with path.open("rb") as file:
            start = file.read(1000)
    except FileNotFoundError:
        return
    except OSError as error:
        raise InputError(f'Cannot write "{path}": {error.strerror}.') from None
    if start.strip() and SUMMARY_MARKER.encode() not in start:
        raise InputError(f'"{path}" exists, and fairgame check did not write it. Choose another --out, or move it.')


def summary(document: Document) -> str:
    return f"{SUMMARY_MARKER}\n\n{markdown(document)}"


def write_summary(path: Path, document: Document) -> None:
    write_text(path, summary(document))


def _reasons(outcome: CheckOutcome) -> str:
    """Return the sentences that explain a study's verdict."""
    reasons = []
    if outcome.targets:
        reasons += [section.summarise_verdicts("target", list(outcome.targets))]
    if outcome.forbid and not any(kind == "study" for kind, _, _ in outcome.unsolved):
        codes = list(dict.fromkeys(one.code for one in outcome.findings))
        reasons += [f"Forbidden, and found: {join_list(codes)}." if codes else "Nothing forbidden was found."]
    if outcome.drift and not outcome.new_baseline:
        count = len(outcome.drift.failing)
        moved = f"{numbers.count(count, 'metric')} moved" if count else "nothing is known to have moved"
        reasons += [capitalise_first(f"{moved} since the baseline{play_clause(outcome.match)}.")]
    if outcome.good_play and outcome.good_play.verdict != "pass":
        reasons += [f"Under good play it {VERDICT_PHRASES[outcome.good_play.verdict]}."]
    return " ".join(reasons) or "The study has no targets."
