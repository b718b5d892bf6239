"""Checks a study that names a log of plays. Unlike a game, a log cannot supply more plays to settle a doubt."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial

from fairgame.authoring.metrics import Metric
from fairgame.errors import InputError
from fairgame.evaluation.evidence import Reading
from fairgame.evaluation.measures import kind_of
from fairgame.evaluation.statements import Verdict as StatementVerdict
from fairgame.evaluation.statements import judge_metric
from fairgame.evaluation.study import Statement, Study
from fairgame.questions.baseline.baseline_file import Baseline
from fairgame.questions.baseline.drift import Drift, measure_drift
from fairgame.questions.check.study_check import Verdict
from fairgame.questions.playtests.analysis import judge_log_seats
from fairgame.questions.playtests.log_metrics import Log
from fairgame.stats.equivalence import Measure
from fairgame.stats.intervals import DEFAULT_ALPHA, Moments

LOG_FINDINGS = ("seat_advantage", "unfinished_games")  # the only findings that a log can show


@dataclass(frozen=True)
class LogCase:
    """One metric of a target or a claim, against its range."""

    kind: str
    statement: Statement
    reading: Reading
    verdict: StatementVerdict


@dataclass(frozen=True)
class LogCheckOutcome:
    """The outcome of checking a log. `forbid` says whether each forbidden finding was found."""

    log: Log
    cases: tuple[LogCase, ...]
    forbid: Mapping[str, bool]
    drift: Drift | None
    new_baseline: Baseline | None

    @property
    def verdict(self) -> Verdict:
        targets = {one.verdict for one in self.cases if one.kind == "target"}
        if (
            "fails" in targets
            or any(self.forbid.values())
            or (self.drift and self.drift.failing and not self.new_baseline)
        ):
            return "fail"
        return "undecided" if "undecided" in targets else "pass"


def check_log(
    log: Log, study: Study, fair_within: float, baseline: Baseline | None, tolerance: float, update: bool
) -> LogCheckOutcome:
    """Check a log against its study. Nothing is written."""
    if unsupported := [code for code in study.forbid if code not in LOG_FINDINGS]:
        raise InputError(
            f'A log can show only {" and ".join(LOG_FINDINGS)}, so "forbid" cannot name {unsupported[0]}. Take it out.'
        )
    cases = [*_judge_statements(log, "target", study.target), *_judge_statements(log, "claim", study.claim)]
    seats = judge_log_seats(log, fair_within)
    if not seats and "seat_advantage" in study.forbid:
        raise InputError(
            f'{log.name} does not say who sat where, so "forbid" cannot name seat_advantage.'
            " Take it out, or add a column of seats."
        )
    found = {
        "seat_advantage": bool(seats and seats.verdict == "unfair"),
        "unfinished_games": not log.plays.finished.all(),
    }
    measured = {metric.key: _measure(log, metric) for metric in log.usual} if baseline or update else {}
    drift = measure_drift(baseline, lambda _: measured, [log.n], 0, tolerance) if baseline else None
    new_baseline = Baseline(log.plays.title or log.name, {}, (), 0, measured) if update else None
    return LogCheckOutcome(log, tuple(cases), {code: found[code] for code in study.forbid}, drift, new_baseline)


def _judge_statements(log: Log, kind: str, statements: Sequence[Statement]) -> list[LogCase]:
    """Judge each metric of each statement. Those of one statement share its error rate (Bonferroni)."""
    cases = []
    for number, statement in enumerate(statements, 1):
        try:
            if statement.over or statement.rules or statement.variant or statement.play or statement.rotate:
                raise InputError(
                    'Plays in a log are as they were, so "over", "rules", "variant" and "play" cannot apply.'
                    " Take them out."
                )
            metrics = log.expand(statement.metric)
            statement.check_scale(metrics)
        except InputError as error:
            raise InputError(f"{kind.capitalize()} {number}: {error}") from None
        for metric in metrics:
            read = partial(log.reading, metric)
            cases.append(LogCase(kind, statement, read(), judge_metric(statement, read, DEFAULT_ALPHA / len(metrics))))
    return cases


def _measure(log: Log, metric: Metric) -> Measure:
    """Return a log's metric in the form that a baseline stores and compares."""
    sample = Moments(log.n, 0.0, 0.0, 0.0, 1.0) if metric.kind == "seat_gap" else log.moments(metric)
    interval_at = partial(log.estimate, metric)
    return Measure(kind_of(metric, sample), interval_at(), sample, log.n, interval_at=interval_at)
