"""Plays more games of a match until its seats and roles are settled, or a ceiling of work is reached."""

import copy
from collections.abc import Iterator

from scipy import special

from fairgame.evaluation.allowance import Allowance
from fairgame.evaluation.costs import games_within, seconds_to_play
from fairgame.evaluation.evaluator import Evaluator, extend
from fairgame.evaluation.evidence import Evidence, Reading
from fairgame.questions.roles.role_balance import judge_roles
from fairgame.questions.seats.fairness import judge_seats
from fairgame.stats.intervals import DEFAULT_ALPHA

GROWTH = 4  # of the number of games, from one look to the next
NARROW_ENOUGH = 0.4  # an interval of so many tolerances that still lies across a limit is left on the edge
LEAST_NARROWING = 0.8  # of an interval in one look. If it stays wider, trained players differ, and games will not help


def looks_from(evaluator: Evaluator, evidence: Evidence, allowance: Allowance) -> list[int]:
    """Return the number of games at each look, starting with those already played. Under `-n` there is one look."""
    sizes = [evidence.run.n]
    most = (
        0 if evaluator.settings.fixed_games else games_within(evidence.match, allowance.playing, 1, allowance.max_games)
    )
    while 2 * sizes[-1] <= most:
        sizes.append(min(GROWTH * sizes[-1], most))
    return sizes


def settle(evaluator: Evaluator, evidence: Evidence, allowance: Allowance) -> Evidence:
    """Return evidence with enough games for its verdicts. The error rate is split evenly over the possible looks."""
    within, (_, *further) = evaluator.settings.fair_within, looks_from(evaluator, evidence, allowance)
    evidence = copy.copy(evidence)
    evidence.alpha = DEFAULT_ALPHA / (1 + len(further))
    before = float("inf")
    for games in further:
        if not NARROW_ENOUGH < (width := widest_open_interval(evidence, within)) < LEAST_NARROWING * before:
            break
        evidence, before = extend(evidence, games), width
    return evidence


def widest_open_interval(evidence: Evidence, within: float) -> float:
    """Return the width of the widest interval that leaves a verdict open, in tolerances, or 0 if none is open."""
    return max((width_in_tolerances(evidence, *one) for one in _open_readings(evidence, within)), default=0.0)


def width_in_tolerances(evidence: Evidence, reading: Reading, tolerance: float) -> float:
    """Return how wide a reading's interval is at the evidence's error rate. At 1 or less it may be on the edge."""
    _, low, high = reading.estimate
    widening = float(special.ndtri(evidence.alpha / 2) / special.ndtri(DEFAULT_ALPHA / 2))
    return 0.0 if low is None or high is None or not tolerance else widening * (high - low) / tolerance


def seconds_to_settle(evidence: Evidence, width: float) -> float:
    """Return about how long the games would take that narrow an interval of so many tolerances to one."""
    return seconds_to_play(evidence.match, int(evidence.run.n * width**2))


def _open_readings(evidence: Evidence, within: float) -> Iterator[tuple[Reading, float]]:
    if (seats := judge_seats(evidence, within)).verdict == "undecided":
        yield from ((one.reading, seats.tolerance) for one in seats.seats if one.standing == "undecided")
    for role in judge_roles(evidence, within).verdicts:
        if role.verdict == "undecided":
            yield from ((one.reading, role.tolerance) for one in role.labels if one.standing == "undecided")
