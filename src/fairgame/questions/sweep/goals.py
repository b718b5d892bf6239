"""Holds one set of values against a study's targets and the findings that it forbids."""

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
from fairgame.evaluation.statements import Asked, Verdict, metrics_of, verdict_on, with_setting, worst
from fairgame.evaluation.study import Statement
from fairgame.players.match import Match
from fairgame.questions.events.event_counts import count_events
from fairgame.questions.lengths.game_length import measure_lengths
from fairgame.questions.seats.fairness import judge_seats
from fairgame.questions.sweep.parameters import Dial, turned
from fairgame.questions.sweep.readings import Probed
from fairgame.stats.intervals import DEFAULT_ALPHA

CHEAP_FINDINGS = ("seat_cannot_win", "seat_advantage", "unfinished_games", "event_never_happens")
NO_VALUE = 2.0  # the miss of a metric that does not exist


@dataclass(frozen=True)
class Mark:
    """One metric of one case of a target. `excess` is how far outside the range it is, and below 0 inside."""

    target: int  # from 1
    statement: Statement
    over: tuple[tuple[str, object], ...]
    measure: Probed
    verdict: Verdict
    excess: float


@dataclass(frozen=True)
class Scorecard:
    """How one set of values did. `forbidden` has each forbidden finding that was found, or left undecided."""

    marks: tuple[Mark, ...]
    forbidden: tuple[tuple[str, Verdict], ...] = ()
    bias: float = 0.0  # of the seats, where that is forbidden

    @property
    def verdict(self) -> Verdict:
        return worst({mark.verdict for mark in self.marks} | {verdict for _, verdict in self.forbidden})

    @property
    def miss(self) -> float:
        """The sum of the misses. The logarithm keeps one wild metric from hiding the others."""
        misses = [math.log1p(max(mark.excess, 0)) for mark in self.marks if mark.verdict != "holds"]
        return round(math.fsum(misses) + self.bias + sum(verdict == "fails" for _, verdict in self.forbidden), 10)

    @property
    def excess(self) -> float:
        return max((mark.excess for mark in self.marks if mark.verdict != "holds"), default=0.0)


@dataclass(frozen=True)
class Pin:
    """Targets that set a dial themselves. It is `lifted` if all set it alike, since it could then change nothing."""

    key: str
    targets: tuple[int, ...]
    lifted: bool


class Goals:
    """What a study wants of any values of some dials."""

    def __init__(self, asked: Sequence[Asked], dials: Sequence[Dial], forbid: Sequence[str] = ()) -> None:
        self.targets = [one for one in asked if one.kind == "target"]
        self.forbid = [code for code in forbid if code in CHEAP_FINDINGS]
        self.unchecked = [code for code in forbid if code not in CHEAP_FINDINGS]
        self.pins = [pin for dial in dials if (pin := self._pin(dial))]

    def judge(
        self,
        match: Match,
        chosen: dict[str, Any],
        series: Series,
        also: Sequence[Metric] = (),
        alpha: float = DEFAULT_ALPHA,
    ) -> tuple[Scorecard, Evidence | None]:
        """Judge a match whose dials are set to `chosen`. Evidence about the match itself comes with `also`.

        A target holds if its interval at `alpha` is inside. Any one can fail the values, so those tests share a rate.
        """
        lifted = {pin.key: chosen[pin.key] for pin in self.pins if pin.lifted and pin.key in chosen}
        cases, wanted = [], []
        for number, one in enumerate(self.targets, 1):
            for case in one.cases:
                own = turned(with_setting(match, one.statement, case.over), lifted) if sets_match(one) else match
                cases.append((number, one.statement, case.over))
                wanted.append((own, metrics_of(one.statement, own)))
        count, itself = sum(len(metrics) for _, metrics in wanted), bool(also or self.forbid)
        found = series.evaluate_all([*wanted, *[(match, list(also))] * itself])
        marks = tuple(
            _mark(*case, evidence, metric, alpha, count)
            for case, (_, metrics), evidence in zip(cases, wanted, found, strict=False)
            for metric in metrics
        )
        if not self.forbid:
            return Scorecard(marks), found[-1] if itself else None
        return Scorecard(marks, *self._forbidden(found[-1], series.evaluator.settings.fair_within, bool(also))), found[
            -1
        ]

    def _forbidden(
        self, evidence: Evidence, within: float, thorough: bool
    ) -> tuple[tuple[tuple[str, Verdict], ...], float]:
        seats = judge_seats(evidence, within)
        findings = [*seats.findings, *measure_lengths(evidence).findings]
        findings += count_events(evidence).findings if "event_never_happens" in self.forbid else ()
        found: dict[str, Verdict] = {}
        for one in findings:  # what a short run never saw, a long one may
            unseen = one.code in ("seat_cannot_win", "event_never_happens") and not one.proved
            found[one.code] = "undecided" if unseen and not thorough else "fails"
        if seats.verdict == "undecided":
            found["seat_advantage"] = "undecided"
        biased = "seat_advantage" in found and "seat_advantage" in self.forbid
        bias = max(seat.least_bias for seat in seats.seats) * biased
        return tuple((code, found[code]) for code in self.forbid if code in found), bias

    def _pin(self, dial: Dial) -> Pin | None:
        pinning = tuple(number for number, one in enumerate(self.targets, 1) if _pins(one, dial))
        if not pinning:
            return None
        matches = [case.match for one in self.targets for case in one.cases]
        held = {one.players if dial.is_play else rule_value(one.rules, dial.key) for one in matches}
        return Pin(dial.key, pinning, len(pinning) == len(self.targets) and len(held) == 1)


def sets_match(target: Asked) -> bool:
    """Say whether a target is about other rules or another play than its study."""
    one = target.statement
    return bool(one.variant or one.rules or one.play or one.over or one.rotate is not None)


def _pins(target: Asked, dial: Dial) -> bool:
    statement, game = target.statement, target.cases[0].match.game
    if dial.is_play:
        return bool(statement.play)
    laid = [key for name in statement.variant for key in game.find_variant(name).changes]
    keys = [normalize_rule_key(key) for key in (*laid, *statement.rules, *statement.over)]
    return any(dial.key == key or dial.key.startswith(f"{key}[") for key in keys)


def _mark(
    number: int,
    statement: Statement,
    over: tuple[tuple[str, object], ...],
    evidence: Evidence,
    metric: Metric,
    alpha: float,
    among: int,
) -> Mark:
    measure, (least, most) = Probed.of(evidence, metric), statement.limits
    value = measure.reading.estimate.value
    if value is None:
        return Mark(number, statement, over, measure, "fails" if measure.reading.exact else "undecided", NO_VALUE)
    excess = statement.excess(value) / (max(abs(least or 0), abs(most or 0)) or 1)
    verdict = verdict_on(statement, partial(evidence.reading, metric), DEFAULT_ALPHA / among, alpha)
    return Mark(number, statement, over, measure, verdict, excess)
