"""Plays more games of a match until its seats and roles are settled, or a ceiling of work is reached.

Where separately trained players differ among themselves, games do not help, and more players are trained.
"""

import copy
import math

from scipy import special

from fairgame.evaluation.allowance import Allowance
from fairgame.evaluation.costs import games_within, seconds_to_play
from fairgame.evaluation.evaluator import Evaluator, extend, played
from fairgame.evaluation.evidence import Evidence
from fairgame.evaluation.good_play import seconds_to_train
from fairgame.questions.roles.role_balance import RoleVerdict, judge_roles
from fairgame.questions.seats.fairness import SeatFairness, judge_seats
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
    """Return evidence that is enough for its verdicts. The error rate is split evenly over the possible looks."""
    within, (_, *further) = evaluator.settings.fair_within, looks_from(evaluator, evidence, allowance)
    may_train = 1 < evidence.run.replicates < allowance.max_players and not evaluator.settings.fixed_games
    evidence = copy.copy(evidence)
    evidence.alpha = DEFAULT_ALPHA / (len(further) + (2 if may_train else 1))
    before = math.inf
    for games in further:
        if not NARROW_ENOUGH < (width := widest_open_interval(evidence, within)) < LEAST_NARROWING * before:
            break
        evidence, before = extend(evidence, games), width
    if may_train and widest_open_interval(evidence, within) > 1 >= _width_from_games_alone(evidence, within):
        alpha = evidence.alpha
        evidence = played(evidence.run._replace(replicates=allowance.max_players), evidence.wanted)
        evidence.alpha = alpha
    return evidence


def widest_open_interval(evidence: Evidence, within: float) -> float:
    """Return the width of the widest interval that leaves a verdict open, in tolerances, or 0 if none is open."""
    verdicts: list[SeatFairness | RoleVerdict] = [judge_seats(evidence, within)]
    verdicts += judge_roles(evidence, within).verdicts
    return max(open_width(evidence, one) for one in verdicts)


def open_width(evidence: Evidence, verdict: SeatFairness | RoleVerdict) -> float:
    """Return that width for one verdict, at the evidence's error rate. At 1 or less it is on the edge."""
    if verdict.verdict != "undecided" or not verdict.tolerance:
        return 0.0
    if isinstance(verdict, SeatFairness):
        unsettled = [one.decisive or one.reading.estimate for one in verdict.seats if one.standing == "undecided"]
    else:
        unsettled = [one.reading.estimate for one in verdict.labels if one.standing == "undecided"]
    widest = max((high - low for _, low, high in unsettled if low is not None and high is not None), default=0.0)
    return float(special.ndtri(evidence.alpha / 2) / special.ndtri(DEFAULT_ALPHA / 2)) * widest / verdict.tolerance


def seconds_to_settle(evidence: Evidence, width: float, within: float) -> float:
    """Return about how long the games, or the further training, take that narrow so many tolerances to one."""
    run = evidence.run
    if run.replicates > 1 and _width_from_games_alone(evidence, within) <= 1:
        return seconds_to_train(run.match) * math.ceil(run.replicates * (width**2 - 1))
    return seconds_to_play(run.match, int(run.n * width**2))


def _width_from_games_alone(evidence: Evidence, within: float) -> float:
    """Return the widest open interval that there would be if the trained players were all alike."""
    return widest_open_interval(evidence.as_one_player(), within)
