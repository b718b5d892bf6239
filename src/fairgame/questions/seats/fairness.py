"""Judges seat fairness by an equivalence test: each seat must be within a tolerance of an even share."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from fairgame.evaluation.evidence import Evidence, Reading, classify_exact
from fairgame.evaluation.findings import Finding
from fairgame.evaluation.lineups import Lineups, classify_deal, weighted_lineups
from fairgame.stats import intervals
from fairgame.stats.intervals import DEFAULT_ALPHA, Estimate, Moments
from fairgame.stats.verdicts import IntervalStatus, classify_interval, fairness_verdict

Verdict = Literal["fair", "unfair", "undecided", "solo", "cooperative", "winnerless"]


@dataclass(frozen=True)
class SeatResult:
    """One seat's win share or mean score. `never_wins` is observed, or else `proved` by the solver."""

    number: int
    reading: Reading
    standing: IntervalStatus = "undecided"
    never_wins: bool = False
    proved: bool = False
    least_bias: float = 0.0  # the distance from its interval to the fair value, on the tolerance's relative scale
    decisive: Estimate | None = None  # what the standing rests on, in the reading's units, if that is not the reading


@dataclass(frozen=True)
class SeatFairness:
    """The verdict on seats. A seat is fair within `tolerance` of `fair`, both in the units of its reading."""

    verdict: Verdict
    seats: tuple[SeatResult, ...]
    by_score: bool = False
    fair: float = 0.0
    tolerance: float = 0.0
    findings: tuple[Finding, ...] = ()
    evened: str = ""  # a role that favours some seats, and that the readings allow for
    tied: str = ""  # a role that cannot be told apart from the seat

    @property
    def best(self) -> SeatResult:
        return max(self.seats, key=lambda seat: round(seat.reading.value, 10))

    @property
    def worst(self) -> SeatResult:
        return min(reversed(self.seats), key=lambda seat: round(seat.reading.value, 10))

    @property
    def exact(self) -> bool:
        return all(seat.reading.exact for seat in self.seats)

    @property
    def judged(self) -> bool:
        return self.verdict in ("fair", "unfair", "undecided")

    def outside(self, side: int) -> list[SeatResult]:
        """Return the seats that are known to be above the tolerance (side 1) or below it (side -1)."""
        return [one for one in self.seats if one.standing == "outside" and side * (one.reading.value - self.fair) > 0]


def judge_seats(evidence: Evidence, within: float) -> SeatFairness:
    """Judge the seats of a match. `within` is the tolerance, relative to the fair share.

    In a game played for score it is relative to the mean score or its standard deviation, whichever is larger.
    """
    game, count = evidence.match.game, evidence.match.seats
    by_score = game.plays_for == "score" and evidence.scored
    readings = [evidence.reading(f"{'score' if by_score else 'win'}.seat{seat + 1}") for seat in range(count)]
    unjudged = tuple(SeatResult(seat + 1, reading) for seat, reading in enumerate(readings))
    if count == 1 or game.cooperative:
        return SeatFairness("solo" if count == 1 else "cooperative", unjudged, by_score)
    if not (readings[0].estimate.value is not None if by_score else evidence.happens("win")):
        return SeatFairness("winnerless", unjudged, by_score)
    role_by_dealing = {classify_deal(evidence, role): role for role in reversed(game.roles)}
    games = weighted_lineups(evidence, role_by_dealing["evened"])[1] if "evened" in role_by_dealing else None
    if games:
        readings = [_role_adjusted_reading(games, reading, by_score) for reading in readings]
    fair = math.fsum(reading.value for reading in readings) / count
    scale = max(abs(fair), score_deviation(evidence)) if by_score else fair
    tolerance = within * scale
    seats = []
    for seat, reading in enumerate(readings):
        decisive = None
        if games:
            status = _role_adjusted_standing(
                games, seat, by_score, tolerance if by_score else within / count, evidence.alpha
            )
        elif all(one.exact for one in readings):
            status = classify_exact(reading.estimate, fair - tolerance, fair + tolerance)
        elif by_score:
            edge = evidence.sample.weighted_score_moments(_score_contrast(evidence, seat))
            status = seat_standing(intervals.mean, edge, -tolerance, tolerance, count, evidence.alpha)
            decisive = intervals.mean(edge)
        else:  # among the games that somebody won, a seat's fair share is known without error
            even = (1 - within) / count, (1 + within) / count
            won = evidence.sample.moments_given_a_win(reading.metric)
            status = seat_standing(intervals.bounded_mean, won, *even, count, evidence.alpha)
            decisive = intervals.bounded_mean(won).times(fair * count)
        proved = not by_score and evidence.impossible(reading.metric)
        never = proved or (not by_score and status == "outside" and not evidence.happens(reading.metric))
        _, low, high = reading.estimate
        bias = max((fair if low is None else low) - fair, fair - (fair if high is None else high), 0.0) / (scale or 1)
        seats.append(SeatResult(seat + 1, reading, status, never, proved, least_bias=bias, decisive=decisive))
    standings = {seat.standing for seat in seats}
    verdict: Verdict = fairness_verdict(standings)
    answer = SeatFairness(verdict=verdict, seats=tuple(seats), by_score=by_score, fair=fair, tolerance=tolerance)
    evened, tied = (role_by_dealing[how].name if how in role_by_dealing else "" for how in ("evened", "tied"))
    return replace(answer, findings=_findings(evidence, answer), evened=evened, tied=tied)


def seat_standing(
    method: Callable[[Moments, float], Estimate],
    sample: Moments,
    least: float,
    most: float,
    seats: int,
    alpha: float = DEFAULT_ALPHA,
) -> IntervalStatus:
    """Classify a seat's confidence interval as inside or outside [least, most], or undecided."""
    # Any one seat can make a game unfair, so "outside" has a Bonferroni correction. A fair verdict needs every
    # seat to pass (an intersection-union test), so "inside" needs none.
    if classify_interval(method(sample, alpha / seats), least, most) == "outside":
        return "outside"
    return "inside" if classify_interval(method(sample, alpha), least, most) == "inside" else "undecided"


def _role_adjusted_reading(games: Lineups, reading: Reading, by_score: bool) -> Reading:
    """Re-estimate a seat's result from games reweighted so that the roles are spread evenly over the seats."""
    results = (games.scores if by_score else games.wins)[:, [reading.metric.index]]
    sample = games.moments(results, np.ones(results.shape, bool), not by_score)
    return Reading(reading.metric, (intervals.mean if by_score else intervals.ratio)(sample), exact=False)


def _role_adjusted_standing(games: Lineups, seat: int, by_score: bool, margin: float, alpha: float) -> IntervalStatus:
    """Classify a seat against the tolerance, in games reweighted to even out a role."""
    count = games.wins.shape[1]
    if by_score:
        edges = games.scores[:, [seat]] - games.scores.mean(axis=1, keepdims=True)
        sample = games.moments(edges, np.ones(edges.shape, bool), share=False)
        return seat_standing(intervals.mean, sample, -margin, margin, count, alpha)
    sample = games.moments(games.wins[:, [seat]], games.wins.sum(axis=1, keepdims=True) > 0)
    return seat_standing(intervals.ratio, sample, 1 / count - margin, 1 / count + margin, count, alpha)


def _score_contrast(evidence: Evidence, seat: int) -> NDArray[np.float64]:
    """Return the contrast weights for a seat's score minus the mean score of all seats."""
    weights = np.zeros(evidence.sample.tally.plan.score_count)
    weights[: evidence.match.seats] = -1 / evidence.match.seats
    weights[seat] += 1
    return weights


def score_deviation(evidence: Evidence) -> float:
    """Return the standard deviation of a seat's score, over all seats."""
    deviations = [evidence.reading(f"score.seat{seat + 1}.sd").value for seat in range(evidence.match.seats)]
    return math.sqrt(math.fsum(one**2 for one in deviations) / len(deviations))


def _findings(evidence: Evidence, seats: SeatFairness) -> tuple[Finding, ...]:
    """Return the findings on seats, each with a condition that selects an example game."""
    best, worst = seats.best.reading.metric.key, seats.worst.reading.metric.key
    if seats.by_score:
        shown = evidence.simulated(best).value or 0.0, evidence.simulated(worst).value or 0.0
        example = f"{best} > {worst}" if shown[0] > shown[1] else ""
    else:
        example = f"{best} > 0" if evidence.seen(best) else ""
    found = []
    if winless := [seat for seat in seats.seats if seat.never_wins]:
        keys = tuple(seat.reading.metric.key for seat in winless)
        proved = all(seat.proved for seat in winless)
        found.append(Finding("seat_cannot_win", keys, proved, "draw" if evidence.seen("draw") else example))
    if seats.verdict == "unfair":
        found.append(Finding("seat_advantage", (best, worst), seats.exact, example))
    return tuple(found)
