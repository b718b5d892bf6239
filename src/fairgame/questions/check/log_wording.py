"""Builds the document section and the JSON record of a log's check."""

from pathlib import Path
from typing import Any

from fairgame.documents import numbers
from fairgame.documents.document import Block, Cell, Paragraph, Section, Table
from fairgame.documents.phrases import TONES, simulated_cell
from fairgame.questions.check import wording
from fairgame.questions.check.log_check import LogCase, LogCheckOutcome


def log_section(
    name: str, outcome: LogCheckOutcome, baseline: Path, update_command: str, playtests_command: str
) -> Section:
    """Return a log's section of a check. The commands save its baseline and show its full analysis."""
    log = outcome.log
    read_report = log.plays.read_report
    size = f"{log.name} has {numbers.count(log.n, 'play')} of {numbers.count(log.seats, 'player')}."
    blocks: list[Block] = [Paragraph(size, TONES[outcome.verdict])]
    blocks += [
        Paragraph(f"Set aside ({numbers.count(one.games, 'play')}): {one.reason}", "warning")
        for one in read_report.skipped
    ]
    blocks += [Paragraph(assumption, "warning") for assumption in log.warnings]
    for kind in ("target", "claim"):
        rows = [_case_row(one) for one in outcome.cases if one.kind == kind]
        if rows:
            blocks.append(Table([kind.capitalize(), "Found", "Verdict"], rows, align="lrr"))
    for code, was_found in outcome.forbid.items():
        text = f"The study forbids {code}, which was {'found' if was_found else 'not found'}."
        blocks += [Paragraph(text, "bad" if was_found else "plain")]
    blocks += wording.baseline_blocks(outcome.drift, outcome.new_baseline, {}, (), baseline, update_command)
    blocks += [
        Paragraph(
            "To see how the log was read, and how many more plays would settle the seats:", "quiet", playtests_command
        )
    ]
    return Section(f"{name} {wording.VERDICT_PHRASES[outcome.verdict]}", blocks)


def log_record(outcome: LogCheckOutcome) -> dict[str, Any]:
    """Return the JSON record of a log's check."""
    cases = [
        {"kind": one.kind, "says": one.statement.says, "metric": one.reading.metric.key}
        | {**one.reading.estimate._asdict(), **dict(zip(("min", "max"), one.statement.limits, strict=True))}
        | {"exact": False, "verdict": one.verdict}
        for one in outcome.cases
    ]
    targets, claims = ([one for one in cases if one["kind"] == kind] for kind in ("target", "claim"))
    rows = [one | {"verdict": wording.ROW_VERDICTS[str(one["verdict"])]} for one in targets]
    rows += [
        {"kind": "forbid", "metric": code, "verdict": "fail" if was_found else "pass"}
        for code, was_found in outcome.forbid.items()
    ]
    rows += wording.baseline_rows(outcome.drift, bool(outcome.new_baseline))
    head = {"game": outcome.log.plays.title or None, "rules": None, "play": None, "n": outcome.log.n}
    return head | {"verdict": outcome.verdict, "rows": rows, "targets": targets, "claims": claims}


def _case_row(case: LogCase) -> list[Cell]:
    metric = case.reading.metric
    asked = f"{metric.key} {numbers.limits(*case.statement.limits, metric.is_share)}"
    name = Cell(case.statement.says, asked) if case.statement.says else Cell(asked)
    verdict = Cell(case.verdict, tone=TONES[case.verdict])
    return [name, simulated_cell(case.reading.estimate, metric.is_share), verdict]
