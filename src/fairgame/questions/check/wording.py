"""Words what a check found, for a terminal or a pull request."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from fairgame.documents import numbers
from fairgame.documents.change_tables import change_record, chart
from fairgame.documents.document import Block, Document, Heading, Paragraph, Section
from fairgame.documents.phrases import TONES, capital, listed, under_play
from fairgame.documents.renderers.markdown import markdown
from fairgame.errors import InputError
from fairgame.evaluation.measures import fails_baseline
from fairgame.files.atomic import write_text
from fairgame.questions.baseline.baseline_file import Baseline, recorded_rules
from fairgame.questions.baseline.drift import Drift
from fairgame.questions.baseline.wording import drift_blocks
from fairgame.questions.check.study_check import Checkup
from fairgame.questions.claims import section
from fairgame.questions.claims.section import judged_record

MARK = "<!-- fairgame check, format 1 -->"
WORDS = {"pass": "passes", "fail": "fails", "undecided": "is undecided"}
ROW_VERDICTS = {"holds": "pass", "fails": "fail", "undecided": "undecided"}


def checkup_section(name: str, found: Checkup, baseline: Path, update: str) -> Section:
    """Return one study's part of a check. `update` is the command that saves its baseline."""
    match = found.match
    blocks: list[Block] = [Paragraph(_reasons(found), TONES[found.verdict])]
    blocks += section.statements(found.targets, match, counted=False)
    blocks += [
        Paragraph(f"The {kind} {key} is undecided: {why}".replace("  ", " "), "warning")
        for kind, key, why in found.unsolved
    ]
    for finding in found.found:
        about = f" in {listed(finding.keys)}" * bool(finding.keys) + " (proved)" * finding.proved
        example = match.command("replay", "--where", finding.example, *["--seed", found.seed] * bool(found.seed))
        text = f"The study forbids {finding.code}, which was found{about}."
        blocks += [Paragraph(text, "bad", example if finding.example else "")]
    play = [str(player) for player in match.players]
    blocks += baseline_blocks(found.drift, found.fresh, recorded_rules(match), play, baseline, update)
    if found.claims:
        doubted = [one for one in found.claims if one.verdict != "holds"]
        text = section.tally("claim", list(found.claims)) + " A claim does not fail the check." * bool(doubted)
        blocks += [Heading("Claims"), Paragraph(text), *section.statements(doubted, match, counted=False)]
    return Section(f"{name} {WORDS[found.verdict]}", blocks)


def baseline_blocks(
    drift: Drift | None, fresh: Baseline | None, rules: dict[str, Any], play: Sequence[str], path: Path, update: str
) -> list[Block]:
    """Return what moved since the baseline, and what was saved or how to save it."""
    blocks: list[Block] = (
        [Heading("Since the baseline"), *drift_blocks(drift, rules, play, bool(fresh))] if drift else []
    )
    if fresh:
        size = f"from {numbers.count(fresh.games, 'game')}" if fresh.games else "all exact"
        blocks += [Paragraph(f"Saved {path.as_posix()}: {numbers.count(len(fresh.measures), 'metric')}, {size}.")]
    elif drift and drift.failing:
        blocks += [Paragraph("If that is what you meant, save a new baseline:", command=update)]
    elif not path.exists():
        blocks += [Paragraph("There is no baseline, so changes are not checked. To save one:", "quiet", update)]
    return blocks


def baseline_rows(drift: Drift | None, updated: bool) -> list[dict[str, Any]]:
    rows = []
    for change in drift.changes if drift else ():
        verdict = "fail" if fails_baseline(change) and not updated else "pass"
        moved = "new" if change.before is None else "vanished" if change.after is None else change.verdict
        rows += [
            {"kind": "baseline", "metric": change.key, **change_record(change), "change": moved, "verdict": verdict}
        ]
    return rows


def drift_chart(drift: Drift | None) -> list[Block]:
    return chart(f"{drift.baseline.game}: changes since the baseline", drift.changes) if drift else []


def check_document(sections: Sequence[Section], verdicts: Mapping[str, str], verdict: str) -> Document:
    """Return the check of some studies, by their names."""
    others = [f"{name} {WORDS[one]}" for name, one in verdicts.items() if one != "pass"]
    passed = f"{len(verdicts) - len(others)} of {len(verdicts)} studies pass"
    subtitle = f"{'; '.join([passed, *others])}." * (len(verdicts) > 1)
    return Document(f"The balance check {WORDS[verdict]}", sections, subtitle)


def checkup_record(found: Checkup) -> dict[str, Any]:
    """Return a check's data. `rows` has each case of a target, each forbidden finding and each baseline metric."""
    targets = [judged_record(one) for one in found.targets]
    rows = target_rows(targets)
    rows += [{"kind": kind, "metric": key, "verdict": "undecided", "problem": why} for kind, key, why in found.unsolved]
    codes = {finding.code for finding in found.found}
    rows += [
        {"kind": "forbid", "metric": code, "verdict": "fail" if code in codes else "pass"} for code in found.forbid
    ]
    changes = found.drift.changes if found.drift else ()
    rows += baseline_rows(found.drift, bool(found.fresh))
    return {
        "verdict": found.verdict,
        "rows": rows,
        "targets": targets,
        "claims": [judged_record(one) for one in found.claims],
        "findings": [{"code": one.code, "metrics": one.keys, "proved": one.proved} for one in found.found],
        "changes": {one.key: change_record(one) for one in changes} if found.drift else None,
    }


def target_rows(targets: Sequence[Mapping[str, Any]]) -> list[dict[str, Any]]:
    return [
        {"kind": "target", **case, "min": one["min"], "max": one["max"], "verdict": ROW_VERDICTS[case["verdict"]]}
        for one in targets
        for case in one["cases"]
    ]


def refuse_other_summary(path: Path) -> None:
    """Raise an error unless this is a place for a summary: a new or empty file, or one that a check wrote."""
    try:
        with path.open("rb") as file:
            start = file.read(1000)
    except FileNotFoundError:
        return
    except OSError as error:
        raise InputError(f'Cannot write "{path}": {error.strerror}.') from None
    if start.strip() and MARK.encode() not in start:
        raise InputError(f'"{path}" exists, and fairgame check did not write it. Choose another --out, or move it.')


def summary(document: Document) -> str:
    return f"{MARK}\n\n{markdown(document)}"


def write_summary(path: Path, document: Document) -> None:
    write_text(path, summary(document))


def _reasons(found: Checkup) -> str:
    reasons = []
    if found.targets:
        reasons += [section.tally("target", list(found.targets))]
    if found.forbid and not any(kind == "study" for kind, _, _ in found.unsolved):
        codes = list(dict.fromkeys(one.code for one in found.found))
        reasons += [f"Forbidden, and found: {listed(codes)}." if codes else "Nothing forbidden was found."]
    if found.drift and not found.fresh:
        count = len(found.drift.failing)
        moved = f"{numbers.count(count, 'metric')} moved" if count else "nothing is known to have moved"
        reasons += [capital(f"{moved} since the baseline{under_play(found.match)}.")]
    return " ".join(reasons) or "The study has no targets."
