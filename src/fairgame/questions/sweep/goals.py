"""Scores one set of parameter values against a study's targets and forbidden findings."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

from fairgame.authoring.metrics import Metric
from fairgame.authoring.rules import rule_value
from fairgame.authoring.sheets import normalize_rule_key
from fairgame.evaluation.batch import Series
from fairgame.evaluation.evidence import Evidence
from fairgame.evaluation.statements import (
    ExpandedStatement,
    Verdict,
    judge_metric,
    metrics_of,
    with_setting,
    worst_verdict,
)
from fairgame.evaluation.study import Statement
from fairgame.players.match import Match
from fairgame.questions.events.event_counts import count_events
from fairgame.questions.lengths.game_length import measure_lengths
from fairgame.questions.seats.fairness import judge_seats
from fairgame.questions.sweep.parameters import Parameter, apply_values
from fairgame.questions.sweep.readings import Measurement
from fairgame.stats.intervals import DEFAULT_ALPHA

# The findings that need only the evidence of the match itself, and so can be checked at every point.
CHEAP_FINDINGS = ("seat_cannot_win", "seat_advantage", "unfinished_games", "event_never_happens")
NO_VALUE_EXCESS = 2.0  # the excess of a metric that has no value


@dataclass(frozen=True)
class TargetScore:
    """The score of one metric in one case of a target.

    `excess` is how far the metric is outside its range, relative to the limits. It is negative inside the range.
    """

    target: int  # from 1
    statement: Statement
    over: tuple[tuple[str, object], ...]
    measure: Measurement
    verdict: Verdict
    excess: float


@dataclass(frozen=True)
class Scorecard:
    """The scores of one set of values. `forbidden` has each forbidden finding that was found or is undecided."""

    scores: tuple[TargetScore, ...]
    forbidden: tuple[tuple[str, Verdict], ...] = ()
    bias: float = 0.0  # of the seats, where that is forbidden

    @property
    def verdict(self) -> Verdict:
        return worst_verdict({score.verdict for score in self.scores} | {verdict for _, verdict in self.forbidden})

    @property
    def loss(self) -> float:
        """What a search minimises: the sum of the misses. The logarithm keeps one wild metric from hiding others."""
        misses = [math.log1p(max(score.excess, 0)) for score in self.scores if score.verdict != "holds"]
        return round(math.fsum(misses) + self.bias + sum(verdict == "fails" for _, verdict in self.forbidden), 10)

    @property
    def excess(self) -> float:
        return max((score.excess for score in self.scores if score.verdict != "holds"), default=0.0)


@dataclass(frozen=True)
class Pin:
    """A parameter that some targets set themselves, so that varying it does not affect them.

    If every target sets it to the same value, the pin is `lifted`: the values tried replace that setting.
    """

    key: str
    targets: tuple[int, ...]
    lifted: bool


class Goals:
    """A study's targets and forbidden findings, as they apply while some parameters are varied."""

    def __init__(
        self, asked: Sequence[ExpandedStatement], parameters: Sequence[Parameter], forbid: Sequence[str] = ()
    ) -> None:
        self.targets = [one for one in asked if one.kind == "target"]
        self.forbid = [code for code in forbid if code in CHEAP_FINDINGS]
        self.unchecked = [code for code in forbid if code not in CHEAP_FINDINGS]
        self.pins = [pin for parameter in parameters if (pin := self._pin(parameter))]

    def judge(
        self,
        match: Match,
        chosen: dict[str, Any],
        series: Series,
        extra_metrics: Sequence[Metric] = (),
        alpha: float = DEFAULT_ALPHA,
    ) -> tuple[Scorecard, Evidence | None]:
        """Score a match whose parameters are set to `chosen`.

        Evidence about the match itself is returned too if `extra_metrics` are wanted or findings are forbidden. A
        target holds if its interval at `alpha` is inside its range. Any one failure rejects the values, so the tests
        for failure share one error rate (Bonferroni).
        """
        lifted = {pin.key: chosen[pin.key] for pin in self.pins if pin.lifted and pin.key in chosen}
        cases, wanted = [], []
        for number, one in enumerate(self.targets, 1):
            for case in one.cases:
                case_match = (
                    apply_values(with_setting(match, one.statement, case.over), lifted) if has_own_match(one) else match
                )
                cases.append((number, one.statement, case.over))
                wanted.append((case_match, metrics_of(one.statement, case_match)))
        count = sum(len(metrics) for _, metrics in wanted)
        needs_own_evidence = bool(extra_metrics or self.forbid)
        evidences = series.evaluate_all([*wanted, (match, list(extra_metrics))] if needs_own_evidence else wanted)
        scores = tuple(
            _score_metric(*case, evidence, metric, alpha, count)
            for case, (_, metrics), evidence in zip(cases, wanted, evidences, strict=False)
            for metric in metrics
        )
        if not self.forbid:
            return Scorecard(scores), evidences[-1] if needs_own_evidence else None
        forbidden, bias = self._forbidden(
            evidences[-1], series.evaluator.settings.fair_within, thorough=bool(extra_metrics)
        )
        return Scorecard(scores, forbidden, bias), evidences[-1]

    def _forbidden(
        self, evidence: Evidence, fair_within: float, thorough: bool
    ) -> tuple[tuple[tuple[str, Verdict], ...], float]:
        """Return the verdict on each forbidden finding that may be present, and the seats' bias if it is forbidden."""
        seats = judge_seats(evidence, fair_within)
        findings = [*seats.findings, *measure_lengths(evidence).findings]
        if "event_never_happens" in self.forbid:
            findings += count_events(evidence).findings
        verdicts: dict[str, Verdict] = {}
        for finding in findings:  # what a short run never saw, a long one may
            unseen = finding.code in ("seat_cannot_win", "event_never_happens") and not finding.proved
            verdicts[finding.code] = "undecided" if unseen and not thorough else "fails"
        if seats.verdict == "undecided":
            verdicts["seat_advantage"] = "undecided"
        biased = "seat_advantage" in verdicts and "seat_advantage" in self.forbid
        bias = max(seat.least_bias for seat in seats.seats) if biased else 0.0
        return tuple((code, verdicts[code]) for code in self.forbid if code in verdicts), bias

    def _pin(self, parameter: Parameter) -> Pin | None:
        pinning = tuple(number for number, one in enumerate(self.targets, 1) if _sets_parameter(one, parameter))
        if not pinning:
            return None
        matches = [case.match for one in self.targets for case in one.cases]
        settings = {one.players if parameter.is_play else rule_value(one.rules, parameter.key) for one in matches}
        return Pin(parameter.key, pinning, len(pinning) == len(self.targets) and len(settings) == 1)


def has_own_match(target: ExpandedStatement) -> bool:
    """Say whether a target is about other rules or another play than its study."""
    one = target.statement
    return bool(one.variant or one.rules or one.play or one.over or one.rotate is not None)


def _sets_parameter(target: ExpandedStatement, parameter: Parameter) -> bool:
    """Say whether a target sets a parameter itself, through its play, variants, rules or `over`."""
    statement, game = target.statement, target.cases[0].match.game
    if parameter.is_play:
        return bool(statement.play)
    variant_keys = [key for name in statement.variant for key in game.find_variant(name).changes]
    rules = target.cases[0].match.rules
    keys = [normalize_rule_key(rules, key) for key in (*variant_keys, *statement.rules, *statement.over)]
    return any(parameter.key == key or parameter.key.startswith(f"{key}[") for key in keys)


def _score_metric(
    number: int,
    statement: Statement,
    over: tuple[tuple[str, object], ...],
    evidence: Evidence,
    metric: Metric,
    alpha: float,
    family_size: int,
) -> TargetScore:
    """Score one metric against a target's range. `family_size` tests share the error rate for failing."""
    measure = Measurement.of(evidence, metric)
    minimum, maximum = statement.limits
    value = measure.reading.estimate.value
    if value is None:
        return TargetScore(
            number, statement, over, measure, "fails" if measure.reading.exact else "undecided", NO_VALUE_EXCESS
        )
    excess = statement.excess(value) / (max(abs(minimum or 0), abs(maximum or 0)) or 1)
    verdict = judge_metric(statement, partial(evidence.reading, metric), DEFAULT_ALPHA / family_size, alpha)
    return TargetScore(number, statement, over, measure, verdict, excess)
