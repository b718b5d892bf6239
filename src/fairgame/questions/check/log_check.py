"""Checks a study of a log: the same targets and baseline, on plays that cannot be doubled."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial

from fairgame.authoring.metrics import Metric
from fairgame.errors import InputError
from fairgame.evaluation.evidence import Reading
from fairgame.evaluation.measures import kind_of
from fairgame.evaluation.statements import Verdict as Standing
from fairgame.evaluation.statements import verdict_on
from fairgame.evaluation.study import Statement, Study
from fairgame.questions.baseline.baseline_file import Baseline
from fairgame.questions.baseline.drift import Drift, drift_of
from fairgame.questions.check.study_check import Verdict
from fairgame.questions.playtests.analysis import judge_log_seats
from fairgame.questions.playtests.log_metrics import Log
from fairgame.stats.equivalence import Measure
from fairgame.stats.intervals import DEFAULT_ALPHA, Moments

FINDABLE = ("seat_advantage", "unfinished_games")


@dataclass(frozen=True)
class Logged:
    """One metric of a target or a claim, against its range."""

    kind: str
    statement: Statement
    reading: Reading
    verdict: Standing


@dataclass(frozen=True)
class LogCheckup:
    """What a check of a log found. `forbid` says of each code whether it was found."""

    log: Log
    cases: tuple[Logged, ...]
    forbid: Mapping[str, bool]
    drift: Drift | None
    fresh: Baseline | None

    @property
    def verdict(self) -> Verdict:
        targets = {one.verdict for one in self.cases if one.kind == "target"}
        if "fails" in targets or any(self.forbid.values()) or (self.drift and self.drift.failing and not self.fresh):
            return "fail"
        return "undecided" if "undecided" in targets else "pass"


def check_log(
    log: Log, study: Study, within: float, baseline: Baseline | None, point: float, update: bool
) -> LogCheckup:
    """Check a log against its study. Nothing is written."""
    if other := [code for code in study.forbid if code not in FINDABLE]:
        raise InputError(
            f'A log can show only {" and ".join(FINDABLE)}, so "forbid" cannot name {other[0]}. Take it out.'
        )
    cases = [*_cases(log, "target", study.target), *_cases(log, "claim", study.claim)]
    seats = judge_log_seats(log, within)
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
    drift = drift_of(baseline, lambda _: measured, [log.n], 0, point) if baseline else None
    fresh = Baseline(log.plays.title or log.name, {}, (), 0, measured) if update else None
    return LogCheckup(log, tuple(cases), {code: found[code] for code in study.forbid}, drift, fresh)


def _cases(log: Log, kind: str, statements: Sequence[Statement]) -> list[Logged]:
    cases = []
    for number, one in enumerate(statements, 1):
        try:
            if one.over or one.rules or one.variant or one.play or one.rotate:
                raise InputError(
                    'Plays in a log are as they were, so "over", "rules", "variant" and "play" cannot apply.'
                    " Take them out."
                )
            metrics = log.expand(one.metric)
            one.check_scale(metrics)
        except InputError as error:
            raise InputError(f"{kind.capitalize()} {number}: {error}") from None
        for metric in metrics:
            read = partial(log.reading, metric)
            cases.append(Logged(kind, one, read(), verdict_on(one, read, DEFAULT_ALPHA / len(metrics))))
    return cases


def _measure(log: Log, metric: Metric) -> Measure:
    sample = Moments(log.n, 0.0, 0.0, 0.0, 1.0) if metric.kind == "seat_gap" else log.moments(metric)
    at = partial(log.estimate, metric)
    return Measure(kind_of(metric, sample), at(), sample, log.n, interval_at=at)
