"""What do real plays show of seats and roles, and do they agree with the model?"""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from fairgame.arrays import Float64s
from fairgame.authoring.metrics import Metric
from fairgame.evaluation.evidence import Reading
from fairgame.logs.plays import label_key
from fairgame.players.match import Match
from fairgame.questions.next_playtest.sample_size import Needs, needed_plays
from fairgame.questions.playtests.log_metrics import Log
from fairgame.questions.seats.fairness import SeatResult, Seats, Verdict, seat_standing
from fairgame.stats import intervals
from fairgame.stats.bootstrap import bootstrap_p_value
from fairgame.stats.intervals import DEFAULT_ALPHA, Estimate, Moments
from fairgame.stats.verdicts import IntervalStatus, classify_interval, fairness_verdict, holm

FALSE_ALARM = 0.01  # the chance that plays of the model itself are said to differ from it
FEW = 300  # games, up to which a mean is tested by resampling
MOST_RESAMPLED = 60  # tests in a family; with more, resampling cannot give a p-value small enough


@dataclass(frozen=True)
class LoggedLabel:
    """One label of a role, in the `games` that had it."""

    name: str
    reading: Reading
    games: int
    standing: IntervalStatus


@dataclass(frozen=True)
class Pair:
    """A metric at the table and in the model."""

    metric: Metric
    table: Estimate
    model: Estimate
    differs: bool


@dataclass(frozen=True)
class Agreement:
    """The table against `n` simulated games of a match."""

    match: Match
    n: int
    pairs: tuple[Pair, ...]

    @property
    def differing(self) -> list[Pair]:
        return [pair for pair in self.pairs if pair.differs]


@dataclass(frozen=True)
class Playtest:
    """The answers about a log. It has no `seats` if it records none."""

    log: Log
    seats: Seats | None
    roles: dict[str, tuple[LoggedLabel, ...]]
    needs: Needs | None
    agreement: Agreement | None = None


def study_plays(log: Log, within: float, model: tuple[Match, Log] | None = None) -> Playtest:
    """Judge a log, and hold it against the games of a model. `within` is the tolerance of a seat or a role."""
    by_score = bool(model and model[0].for_score and _edges(log).size)
    seats = judge_log_seats(log, within, by_score)
    deviations = _edges(log).std(axis=0).tolist() if by_score else ()
    roles = {name: _labels(log, name, within) for name in log.roles}
    needs = needed_plays(seats, deviations) if seats else None
    return Playtest(log, seats, roles, needs, compare_with(log, *model) if model else None)


def judge_log_seats(log: Log, within: float, by_score: bool = False) -> Seats | None:
    """Judge the seats of a log by the rule that a game's are judged by."""
    count, won = log.seats, log.plays.wins.any(axis=1)
    if not log.has("win.seat1"):
        return None
    readings = [log.reading(f"{'score' if by_score else 'win'}.seat{seat + 1}") for seat in range(count)]
    if count == 1 or log.plays.cooperative or not (by_score or np.any(won)):
        why: Verdict = "solo" if count == 1 else "cooperative" if log.plays.cooperative else "winnerless"
        return Seats(why, tuple(SeatResult(seat, reading) for seat, reading in enumerate(readings, 1)), by_score)
    if by_score:
        fair = math.fsum(reading.value for reading in readings) / count
        spread = math.sqrt(math.fsum(log.moments(reading.metric).variance for reading in readings) / count)
        tolerance = within * max(abs(fair), spread)
        stands = [seat_standing(intervals.mean, Moments.of(one), -tolerance, tolerance, count) for one in _edges(log).T]
    else:
        fair = float(np.mean(won)) / count
        tolerance, even = within * fair, ((1 - within) / count, (1 + within) / count)
        shares = [log.plays.wins[won & log.plays.seated[:, seat], seat] for seat in range(count)]
        stands = [seat_standing(intervals.bounded_mean, Moments.of(one, share=True), *even, count) for one in shares]
    seats = tuple(SeatResult(seat + 1, readings[seat], stands[seat]) for seat in range(count))
    verdict: Verdict = fairness_verdict(stands)
    return Seats(verdict, seats, by_score, fair, tolerance)


def compare_with(log: Log, match: Match, model: Log) -> Agreement:
    """Test every share and mean that a log and a model both have, as one family."""
    shared = [
        (metric, twin)
        for metric in log.usual
        if not metric.spread and metric.kind not in ("seat_gap", "win")  # which follow from the others
        if model.has(twin := model.draw_key if metric.kind == "draw" else metric.key)
        if log.moments(metric).n and model.moments(twin).n
    ]
    tests = {metric: _test(log, metric, model, twin, len(shared) <= MOST_RESAMPLED) for metric, twin in shared}
    differing = holm(tests, FALSE_ALARM)
    pairs = [Pair(metric, log.estimate(metric), model.estimate(twin), metric in differing) for metric, twin in shared]
    return Agreement(match, model.n, tuple(pairs))


def _test(log: Log, metric: Metric, model: Log, twin: str, resample: bool) -> Callable[[float], bool]:
    if resample and len(few := log.values(metric)) <= FEW:
        chance = bootstrap_p_value(few, model.values(twin))
        return lambda level: chance <= level

    def rejects(level: float) -> bool:
        return (
            classify_interval(intervals.difference(log.estimate(metric, level), model.estimate(twin, level)), 0, 0)
            == "outside"
        )

    return rejects


def _edges(log: Log) -> Float64s:
    """Return each seat's score less the table's mean, in the games that have every score."""
    plays = log.plays
    if plays.scores is None:
        return np.zeros((0, log.seats))
    scores = plays.scores[plays.finished & (plays.seated & ~np.isnan(plays.scores)).all(axis=1)]
    return scores - scores.mean(axis=1, keepdims=True)


def _labels(log: Log, role: str, within: float) -> tuple[LoggedLabel, ...]:
    fair, names = log.reading("win").value / log.seats, log.roles[role].labels
    ends, labels = (fair * (1 - within), fair * (1 + within)), []
    for name in names:
        reading = log.reading(f"win.{role}[{label_key(name)}]")
        stands: IntervalStatus = "inside" if reading.standing(*ends) == "inside" else "undecided"
        if log.reading(reading.metric, DEFAULT_ALPHA / len(names)).standing(*ends) == "outside":
            stands = "outside"
        labels.append(LoggedLabel(name, reading, round(log.moments(reading.metric).n), stands))
    return tuple(sorted(labels, key=lambda label: -label.reading.value))
