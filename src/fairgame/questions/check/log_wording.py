"""Words what a check of a log found."""

from pathlib import Path
from typing import Any

from fairgame.documents import numbers
from fairgame.documents.document import Block, Cell, Paragraph, Section, Table
from fairgame.documents.phrases import TONES, simulated_cell
from fairgame.questions.check import wording
from fairgame.questions.check.log_check import LogCheckup, Logged


def log_section(name: str, found: LogCheckup, baseline: Path, update: str, playtests: str) -> Section:
    """Return a log's part of a check. `update` and `playtests` are the commands that save it and tell all about it."""
    log, account = found.log, found.log.plays.read_report
    told = f"{log.name} has {numbers.count(log.n, 'play')} of {numbers.count(log.seats, 'player')}."
    blocks: list[Block] = [Paragraph(told, TONES[found.verdict])]
    blocks += [
        Paragraph(f"Set aside ({numbers.count(one.games, 'play')}): {one.reason}", "warning") for one in account.skipped
    ]
    blocks += [Paragraph(doubt, "warning") for doubt in account.assumptions]
    for kind in ("target", "claim"):
        rows = [_row(one) for one in found.cases if one.kind == kind]
        blocks += [Table([kind.capitalize(), "Found", "Verdict"], rows, align="lrr")] * bool(rows)
    for code, there in found.forbid.items():
        text = f"The study forbids {code}, which was {'found' if there else 'not found'}."
        blocks += [Paragraph(text, "bad" if there else "plain")]
    blocks += wording.baseline_blocks(found.drift, found.fresh, {}, (), baseline, update)
    blocks += [
        Paragraph("To see how the log was read, and how many more plays would settle the seats:", "quiet", playtests)
    ]
    return Section(f"{name} {wording.WORDS[found.verdict]}", blocks)


def log_record(found: LogCheckup) -> dict[str, Any]:
    """Return the data of a log's check."""
    cases = [
        {"kind": one.kind, "says": one.statement.says, "metric": one.reading.metric.key}
        | {**one.reading.estimate._asdict(), **dict(zip(("min", "max"), one.statement.limits, strict=True))}
        | {"exact": False, "verdict": one.verdict}
        for one in found.cases
    ]
    targets, said = ([one for one in cases if one["kind"] == kind] for kind in ("target", "claim"))
    rows = [one | {"verdict": wording.ROW_VERDICTS[str(one["verdict"])]} for one in targets]
    rows += [
        {"kind": "forbid", "metric": code, "verdict": "fail" if there else "pass"}
        for code, there in found.forbid.items()
    ]
    rows += wording.baseline_rows(found.drift, bool(found.fresh))
    head = {"game": found.log.plays.title or None, "rules": None, "play": None, "n": found.log.n}
    return head | {"verdict": found.verdict, "rows": rows, "targets": targets, "claims": said}


def _row(case: Logged) -> list[Cell]:
    metric = case.reading.metric
    asked = f"{metric.key} {numbers.limits(*case.statement.limits, metric.is_share)}"
    name = Cell(case.statement.says, asked) if case.statement.says else Cell(asked)
    verdict = Cell(case.verdict, tone=TONES[case.verdict])
    return [name, simulated_cell(case.reading.estimate, metric.is_share), verdict]
