"""Judges the seats and roles in a log of real plays, and tests whether the log agrees with a model."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from fairgame.arrays import Float64s
from fairgame.authoring.metrics import Metric
from fairgame.evaluation.evidence import Reading
from fairgame.players.match import Match
from fairgame.questions.next_playtest.sample_size import SampleSizes, needed_plays
from fairgame.questions.playtests.log_metrics import Log
from fairgame.questions.seats.fairness import SeatFairness, SeatResult, Verdict, seat_standing
from fairgame.stats import intervals
from fairgame.stats.bootstrap import bootstrap_p_value
from fairgame.stats.intervals import DEFAULT_ALPHA, Estimate, Moments
from fairgame.stats.verdicts import IntervalStatus, classify_interval, fairness_verdict, holm

AGREEMENT_ALPHA = 0.01  # the chance that plays of the model itself are said to differ from it
MAX_BOOTSTRAP_GAMES = 300  # a mean of up to this many games is tested by the bootstrap
MAX_BOOTSTRAP_TESTS = 60  # tests in a family; with more, resampling cannot give a p-value small enough


@dataclass(frozen=True)
class LoggedLabel:
    """One label of a role, in the `games` that had it."""

    name: str
    reading: Reading
    games: int
    standing: IntervalStatus


@dataclass(frozen=True)
class MetricPair:
    """A metric's estimate from the real plays (`table`) and from the `model`."""

    metric: Metric
    table: Estimate
    model: Estimate
    differs: bool


@dataclass(frozen=True)
class Agreement:
    """The comparison of a log with `n` simulated games of a match."""

    match: Match
    n: int
    pairs: tuple[MetricPair, ...]

    @property
    def differing(self) -> list[MetricPair]:
        return [pair for pair in self.pairs if pair.differs]


@dataclass(frozen=True)
class Playtest:
    """The analysis of a log. `seats` is None if the log does not record who sat where."""

    log: Log
    seats: SeatFairness | None
    roles: dict[str, tuple[LoggedLabel, ...]]
    needs: SampleSizes | None
    agreement: Agreement | None = None


def analyse_log(log: Log, fair_within: float, model: tuple[Match, Log] | None = None) -> Playtest:
    """Judge a log, and compare it with a model's games. `fair_within` is the tolerance of a seat or a role."""
    by_score = bool(model and model[0].for_score and _score_margins(log).size)
    seats = judge_log_seats(log, fair_within, by_score)
    deviations = _score_margins(log).std(axis=0).tolist() if by_score else ()
    roles = {name: _judge_labels(log, name, fair_within) for name in log.roles}
    needs = needed_plays(seats, deviations) if seats else None
    return Playtest(log, seats, roles, needs, compare_with_model(log, *model) if model else None)


def judge_log_seats(log: Log, fair_within: float, by_score: bool = False) -> SeatFairness | None:
    """Judge the seats of a log by the same criterion as a game's. Return None if it records no seats."""
    count = log.seats
    won = log.plays.wins.any(axis=1) & log.plays.seated.any(axis=1)
    if not log.has("win.seat1"):
        return None
    readings = [log.reading(f"{'score' if by_score else 'win'}.seat{seat + 1}") for seat in range(count)]
    if count == 1 or log.plays.cooperative or not (by_score or np.any(won)):
        why: Verdict = "solo" if count == 1 else "cooperative" if log.plays.cooperative else "winnerless"
        return SeatFairness(why, tuple(SeatResult(seat, reading) for seat, reading in enumerate(readings, 1)), by_score)
    if by_score:
        fair = math.fsum(reading.value for reading in readings) / count
        spread = math.sqrt(math.fsum(log.moments(reading.metric).variance for reading in readings) / count)
        tolerance = fair_within * max(abs(fair), spread)
        standings = [
            seat_standing(intervals.mean, Moments.of(one), -tolerance, tolerance, count)
            for one in _score_margins(log).T
        ]
    else:
        fair = log.even_share(log.plays.seated)
        tolerance = fair_within * fair
        even = ((1 - fair_within) / count, (1 + fair_within) / count)
        shares = [log.plays.wins[won & log.plays.seated[:, seat], seat] for seat in range(count)]
        standings = [seat_standing(intervals.bounded_mean, Moments.of(one, share=True), *even, count) for one in shares]
    seats = tuple(SeatResult(seat + 1, readings[seat], standings[seat]) for seat in range(count))
    verdict: Verdict = fairness_verdict(standings)
    return SeatFairness(verdict, seats, by_score, fair, tolerance)


def compare_with_model(log: Log, match: Match, model: Log) -> Agreement:
    """Test every share and mean that a log and a model both have, as one family under Holm's correction."""
    model = model.credited_like(log)
    shared = [
        (metric, model_key)
        for metric in log.usual
        if not metric.spread and metric.kind not in ("seat_gap", "win")  # which follow from the others
        if (model_key := log.key_in(model, metric))
        if log.moments(metric).n and model.moments(model_key).n
    ]
    tests = {
        metric: _difference_test(log, metric, model, model_key, len(shared) <= MAX_BOOTSTRAP_TESTS)
        for metric, model_key in shared
    }
    differing = holm(tests, AGREEMENT_ALPHA)
    pairs = [
        MetricPair(metric, log.estimate(metric), model.estimate(model_key), metric in differing)
        for metric, model_key in shared
    ]
    return Agreement(match, model.n, tuple(pairs))


def _difference_test(log: Log, metric: Metric, model: Log, model_key: str, resample: bool) -> Callable[[float], bool]:
    """Return a function that says whether the log and the model differ on a metric, at a significance level."""
    if resample and len(observed := log.values(metric)) <= MAX_BOOTSTRAP_GAMES:
        p_value = bootstrap_p_value(observed, model.values(model_key))
        return lambda level: p_value <= level

    def rejects(level: float) -> bool:
        return (
            classify_interval(intervals.difference(log.estimate(metric, level), model.estimate(model_key, level)), 0, 0)
            == "outside"
        )

    return rejects


def _score_margins(log: Log) -> Float64s:
    """Return each seat's score less the table's mean, in the games that have every score."""
    plays = log.plays
    if plays.scores is None:
        return np.zeros((0, log.seats))
    scores = plays.scores[plays.finished & (plays.seated & ~np.isnan(plays.scores)).all(axis=1)]
    return scores - scores.mean(axis=1, keepdims=True)


def _judge_labels(log: Log, role: str, fair_within: float) -> tuple[LoggedLabel, ...]:
    """Judge each label of a role against an even share of the wins. The label that wins most comes first."""
    fair = log.even_label_share(role)
    names = log.roles[role].labels
    fair_range = (fair * (1 - fair_within), fair * (1 + fair_within))
    labels = []
    for name, key in zip(names, log.roles[role].keys, strict=True):
        reading = log.reading(f"win.{role}[{key}]")
        standing: IntervalStatus = "inside" if reading.standing(*fair_range) == "inside" else "undecided"
        if log.reading(reading.metric, DEFAULT_ALPHA / len(names)).standing(*fair_range) == "outside":
            standing = "outside"
        labels.append(LoggedLabel(name, reading, round(log.moments(reading.metric).n), standing))
    return tuple(sorted(labels, key=lambda label: -label.reading.value))
