"""Does it matter which role one has, which beats which, and which would good players pick?"""

import itertools
import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache

import numpy as np
from scipy import special

from fairgame.authoring.metrics import MAX_MATCHUP_LABELS
from fairgame.authoring.parts import Role, snake_case
from fairgame.evaluation.evidence import Evidence, Reading, exact_standing
from fairgame.evaluation.findings import Finding
from fairgame.evaluation.lineups import Dealing, Lineups, dealing, dealt, role_sums, seatings
from fairgame.questions.seats.fairness import score_deviation
from fairgame.simulation.role_sums import RoleSum
from fairgame.stats import intervals
from fairgame.stats.intervals import DEFAULT_ALPHA, Estimate, Moments
from fairgame.stats.matrix_games import MixedStrategy, find_cycles, nash_equilibrium
from fairgame.stats.verdicts import IntervalStatus, classify_interval, fairness_verdict

MOST_CYCLES = 3
Read = Callable[[int, int | None, float], Reading]  # a label's result, in all or against another, at an error rate


@dataclass(frozen=True)
class Label:
    """One faction, say: the result of a seat that has it, and the share of the seats that do."""

    name: str
    key: str
    reading: Reading
    standing: IntervalStatus
    dealt: float


@dataclass(frozen=True)
class Matchups:
    """Each label's share of the win against each. It `beats` those that it is known to lead beyond the tolerance."""

    grid: tuple[tuple[Reading, ...], ...]
    beats: tuple[tuple[int, int], ...] = ()
    cycles: tuple[tuple[int, ...], ...] = ()
    mix: MixedStrategy | None = None  # over the labels that are `met`
    met: tuple[int, ...] = ()  # the labels that some seat has
    exact: bool = False


@dataclass(frozen=True)
class Cast:
    """The verdict on one role. A label is fair within `tolerance` of `fair`, in the units of its reading."""

    role: Role
    verdict: str  # fair, unfair, undecided, or unjudged where there is nothing to compare
    labels: tuple[Label, ...]
    dealing: Dealing
    by_score: bool
    fair: float
    tolerance: float
    mirrors: bool  # whether two seats can have one label
    matchups: Matchups | None = None
    finding: Finding | None = None

    @property
    def ranked(self) -> list[Label]:
        """The labels that have a result, best first."""
        known = [one for one in self.labels if one.reading.estimate.value is not None]
        return sorted(known, key=lambda one: -round(one.reading.value, 10))

    def outside(self, side: int) -> list[Label]:
        """Return the labels known to be above the tolerance (side 1) or below it (side -1), furthest first."""
        beyond = [one for one in self.ranked if one.standing == "outside"]
        return [one for one in beyond if side * (one.reading.value - self.fair) > 0][::side]

    @property
    def furthest(self) -> Label:
        """The label of an unfair role that is furthest from fair."""
        beyond = self.outside(1) + self.outside(-1)
        return max(beyond, key=lambda one: round(abs(one.reading.value - self.fair), 10))


@dataclass(frozen=True)
class Roles:
    """Every role of a game."""

    casts: tuple[Cast, ...] = ()

    @property
    def findings(self) -> tuple[Finding, ...]:
        return tuple(cast.finding for cast in self.casts if cast.finding)


def judge_roles(evidence: Evidence, within: float) -> Roles:
    """Judge each role of a match. `within` is the tolerance, as a part of the fair share."""
    return Roles(tuple(_judged(evidence, role, within) for role in evidence.match.game.roles))


def _judged(evidence: Evidence, role: Role, within: float) -> Cast:
    match, how, counts = evidence.match, dealing(evidence, role), seatings(evidence, role).sum(axis=1)
    named = match.catalogue.role_labels[role.index]
    by_score = match.for_score and evidence.scored
    read, fair = _reader(evidence, role, how, by_score), _fair(evidence, role, how, by_score)
    middle = fair.value or 0.0
    tolerance = within * (max(abs(middle), score_deviation(evidence)) if by_score else middle)
    readings = [read(label, None, DEFAULT_ALPHA) for label in range(len(counts))]
    known = sum(one.estimate.value is not None for one in readings)
    judged = known > 1 and (by_score or evidence.happens("win"))
    labels = []
    for label, (name, key, reading) in enumerate(zip(named.names, named.keys, readings, strict=True)):
        stands = (
            _standing(reading, read(label, None, DEFAULT_ALPHA / known), fair, tolerance) if judged else "undecided"
        )
        labels.append(Label(name, key, reading, stands, float(counts[label] / max(counts.sum(), 1))))
    standings = {one.standing for one in labels if one.reading.estimate.value is not None}
    verdict = fairness_verdict(standings)
    mirrors = bool(role_sums(evidence, role)[:, 1:, RoleSum.N].diagonal().any())
    cast = Cast(role, verdict if judged else "unjudged", tuple(labels), how, by_score, middle, tolerance, mirrors)
    if known > 1 and match.seats > 1 and len(labels) <= MAX_MATCHUP_LABELS and evidence.happens("win"):
        cast = replace(cast, matchups=_matchups(evidence, cast, within))
    return replace(cast, finding=_finding(evidence, cast)) if cast.verdict == "unfair" else cast


def _reader(evidence: Evidence, role: Role, how: Dealing, by_score: bool) -> Read:
    keys = evidence.match.catalogue.role_labels[role.index].keys

    @cache
    def holding(label: int) -> Lineups:
        lineups = dealt(evidence, role)[1]
        return lineups.where((lineups.labels == label + 1).any(axis=1))

    @cache
    def moments(label: int, against: int | None) -> Moments:
        games = holding(label)
        counted = games.labels == label + 1
        if against is not None:
            rivals = games.labels == against + 1
            counted &= rivals.sum(axis=1, keepdims=True) > rivals
        return games.moments(games.scores if by_score else games.wins, counted, not by_score)

    def read(label: int, against: int | None, alpha: float) -> Reading:
        key = f"win.{snake_case(role.name)}[{keys[label]}]" + ("" if against is None else f".vs[{keys[against]}]")
        if not by_score and how != "evened":
            return evidence.reading(key, alpha)
        method = intervals.mean if by_score else intervals.ratio
        return Reading(evidence.metric(key), method(moments(label, against), alpha), exact=False)

    return read


def _fair(evidence: Evidence, role: Role, how: Dealing, by_score: bool) -> Estimate:
    """Return the mean result of the seats that have a role. If all have, that is an even share of the wins."""
    seats = evidence.match.seats
    if not by_score and how != "evened" and seatings(evidence, role).sum() == evidence.sample.n * seats:
        return Estimate(*((end or 0.0) / seats for end in evidence.reading("win").estimate))
    games = dealt(evidence, role)[1]
    moments = games.moments(games.scores if by_score else games.wins, games.labels > 0, not by_score)
    return (intervals.mean if by_score else intervals.ratio)(moments)


def _standing(reading: Reading, corrected: Reading, fair: Estimate, tolerance: float) -> IntervalStatus:
    # Any one label can make a game unfair, so those tests share an error rate. To be fair, all must pass.
    if fair.low is None or fair.high is None:
        return "undecided"
    if reading.exact and math.isclose(fair.low, fair.high, abs_tol=1e-9):
        return exact_standing(reading.estimate, fair.low - tolerance, fair.high + tolerance)
    if classify_interval(corrected.estimate, fair.low - tolerance, fair.high + tolerance) == "outside":
        return "outside"
    inside = classify_interval(reading.estimate, fair.high - tolerance, fair.low + tolerance) == "inside"
    return "inside" if inside else "undecided"


def _matchups(evidence: Evidence, cast: Cast, within: float) -> Matchups:
    match, count = evidence.match, len(cast.labels)
    read = _reader(evidence, cast.role, cast.dealing, by_score=False)
    grid = tuple(tuple(read(row, column, DEFAULT_ALPHA) for column in range(count)) for row in range(count))
    met = tuple(place for place, one in enumerate(cast.labels) if one.reading.estimate.value is not None)
    exact = all(one.exact for row in grid for one in row)
    if match.game.cooperative or cast.by_score or cast.dealing == "tied":
        return Matchups(grid, met=met, exact=exact)
    edges, errors, margins = np.zeros((3, count, count))
    pairs, complete = list(itertools.combinations(met, 2)), True
    for one, other in pairs:
        # The two shares come from the same games, and at worst one gains all that the other loses.
        sides = [read(*pair, DEFAULT_ALPHA / len(pairs)).estimate for pair in ((one, other), (other, one))]
        edge, low, high = intervals.difference(sides[0], sides[1], correlation=-1.0)
        if edge is None or low is None or high is None:
            complete = False
            continue
        edges[one, other], edges[other, one] = edge / 2, -edge / 2
        errors[one, other] = (high - low) / 4 / -special.ndtri(DEFAULT_ALPHA / len(pairs) / 2)
        margins[one, other], margins[other, one] = np.round(np.array([low, -high]) / 2 - within * cast.fair, 9)
    among = np.ix_(met, met)
    mix = nash_equilibrium(edges[among], None if exact else errors[among]) if complete and match.seats == 2 else None
    beats = tuple((one, other) for one, other in np.argwhere(margins > 0).tolist())
    return Matchups(grid, beats, tuple(find_cycles(margins, MOST_CYCLES)), mix, met, exact)


def _finding(evidence: Evidence, cast: Cast) -> Finding:
    beyond = cast.outside(1) + cast.outside(-1)
    keys = tuple(one.reading.metric.key for one in beyond)
    return Finding("role_advantage", keys, all(one.reading.exact for one in beyond), _example(evidence, cast))


def _example(evidence: Evidence, cast: Cast) -> str:
    """Return a condition that some game meets, in which the furthest label wins if it is ahead and else does not."""
    label = cast.furthest
    ahead, place = label.reading.value > cast.fair, cast.labels.index(label)
    sums = role_sums(evidence, cast.role)[place, -evidence.match.seats :]
    games = sums[:, RoleSum.X] if ahead else sums[:, RoleSum.N] - sums[:, RoleSum.X]
    seat = int((sums[:, RoleSum.N] if cast.by_score else games).argmax()) + 1
    column = snake_case(cast.role.name)
    name = label.key if label.key.isidentifier() and label.key not in ("and", "or", "not") else f"`{label.key}`"
    holds = f"{column}.seat{seat} == {name}"
    if cast.by_score:
        return f"{holds} and score.seat{seat} {'>' if ahead else '<'} {cast.fair:.6g}"
    mirror = f" and {column}.seat{3 - seat} != {name}" * (cast.mirrors and _wins_unmirrored(evidence, cast, place))
    return f"{holds}{mirror} and win.seat{seat} {'> 0' if ahead else '< 1'}" if games.any() else ""


def _wins_unmirrored(evidence: Evidence, cast: Cast, place: int) -> bool:
    """Say whether a label of two even seats has so many wins and losses against others that each seat has some."""
    against = np.delete(role_sums(evidence, cast.role)[place, 1 : 1 + len(cast.labels)], place, axis=0).sum(axis=0)
    ahead = cast.labels[place].reading.value > cast.fair
    share = (against[RoleSum.X] if ahead else against[RoleSum.N] - against[RoleSum.X]) / max(against[RoleSum.N], 1)
    return evidence.match.seats == 2 and cast.dealing == "even" and bool(against[RoleSum.N] > 100 and share > 0.52)
