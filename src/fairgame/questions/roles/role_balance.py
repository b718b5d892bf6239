"""Judges role balance: each label's win share, the matchup matrix, its cycles and its Nash equilibrium."""

import itertools
import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache

import numpy as np
from scipy import special

from fairgame.authoring.label_keys import snake_case
from fairgame.authoring.metrics import MAX_MATCHUP_LABELS
from fairgame.authoring.parts import Role
from fairgame.evaluation.evidence import Evidence, Reading, classify_exact
from fairgame.evaluation.findings import Finding
from fairgame.evaluation.lineups import Dealing, Lineups, classify_deal, role_sums, seat_counts, weighted_lineups
from fairgame.questions.seats.fairness import score_deviation
from fairgame.simulation.role_sums import RoleSum
from fairgame.stats import intervals
from fairgame.stats.intervals import DEFAULT_ALPHA, Estimate, Moments
from fairgame.stats.matrix_games import MixedStrategy, find_cycles, nash_equilibrium
from fairgame.stats.verdicts import IntervalStatus, classify_interval, fairness_verdict

MAX_CYCLES = 3  # reported for each role
# (label, opposing label or None for overall, significance level) -> that label's result
LabelReader = Callable[[int, int | None, float], Reading]


@dataclass(frozen=True)
class Label:
    """One label of a role, such as a faction: the result of seats that have it, and their share (`dealt`)."""

    name: str
    key: str
    reading: Reading
    standing: IntervalStatus
    dealt: float


@dataclass(frozen=True)
class Matchups:
    """The matrix of win shares, row against column. `beats` has the pairs with a lead beyond the tolerance."""

    grid: tuple[tuple[Reading, ...], ...]
    beats: tuple[tuple[int, int], ...] = ()
    cycles: tuple[tuple[int, ...], ...] = ()
    mix: MixedStrategy | None = None  # over the labels that are `met`
    met: tuple[int, ...] = ()  # the labels that some seat has
    exact: bool = False


@dataclass(frozen=True)
class RoleVerdict:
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

    verdicts: tuple[RoleVerdict, ...] = ()

    @property
    def findings(self) -> tuple[Finding, ...]:
        return tuple(result.finding for result in self.verdicts if result.finding)


def judge_roles(evidence: Evidence, within: float) -> Roles:
    """Judge each role of a match. `within` is the tolerance, relative to the fair share."""
    return Roles(tuple(_judge_role(evidence, role, within) for role in evidence.match.game.roles))


def _judge_role(evidence: Evidence, role: Role, within: float) -> RoleVerdict:
    """Judge every label of one role, and add its matchups and its finding."""
    match = evidence.match
    deal_kind = classify_deal(evidence, role)
    counts = seat_counts(evidence, role).sum(axis=1)
    named = match.catalogue.role_labels[role.index]
    by_score = match.for_score and evidence.scored
    read = _label_reader(evidence, role, deal_kind, by_score)
    fair = _fair_value(evidence, role, deal_kind, by_score)
    fair_value = fair.value or 0.0
    tolerance = within * (max(abs(fair_value), score_deviation(evidence)) if by_score else fair_value)
    readings = [read(label, None, DEFAULT_ALPHA) for label in range(len(counts))]
    known = sum(one.estimate.value is not None for one in readings)
    judged = known > 1 and (by_score or evidence.happens("win"))
    labels = []
    for label, (name, key, reading) in enumerate(zip(named.names, named.keys, readings, strict=True)):
        status = (
            _standing(read(label, None, evidence.alpha), read(label, None, evidence.alpha / known), fair, tolerance)
            if judged
            else "undecided"
        )
        labels.append(
            Label(
                name=name, key=key, reading=reading, standing=status, dealt=float(counts[label] / max(counts.sum(), 1))
            )
        )
    standings = {one.standing for one in labels if one.reading.estimate.value is not None}
    verdict = fairness_verdict(standings)
    mirrors = bool(role_sums(evidence, role)[:, 1:, RoleSum.N].diagonal().any())
    result = RoleVerdict(
        role=role,
        verdict=verdict if judged else "unjudged",
        labels=tuple(labels),
        dealing=deal_kind,
        by_score=by_score,
        fair=fair_value,
        tolerance=tolerance,
        mirrors=mirrors,
    )
    if known > 1 and match.seats > 1 and len(labels) <= MAX_MATCHUP_LABELS and evidence.happens("win"):
        result = replace(result, matchups=_matchups(evidence, result, within))
    return replace(result, finding=_finding(evidence, result)) if result.verdict == "unfair" else result


def _label_reader(evidence: Evidence, role: Role, deal_kind: Dealing, by_score: bool) -> LabelReader:
    """Return a function that estimates a label's result, reweighted if the role favours some seats."""
    keys = evidence.match.catalogue.role_labels[role.index].keys

    @cache
    def holding(label: int) -> Lineups:
        lineups = weighted_lineups(evidence, role)[1]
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
        if not by_score and deal_kind != "evened":
            return evidence.reading(key, alpha)
        method = intervals.mean if by_score else intervals.ratio
        return Reading(evidence.metric(key), method(moments(label, against), alpha), exact=False)

    return read


def _fair_value(evidence: Evidence, role: Role, deal_kind: Dealing, by_score: bool) -> Estimate:
    """Return the mean result of the seats that have a role. If all have, that is an even share of the wins."""
    seats = evidence.match.seats
    if not by_score and deal_kind != "evened" and seat_counts(evidence, role).sum() == evidence.sample.n * seats:
        return Estimate(*((end or 0.0) / seats for end in evidence.reading("win").estimate))
    games = weighted_lineups(evidence, role)[1]
    moments = games.moments(games.scores if by_score else games.wins, games.labels > 0, not by_score)
    return (intervals.mean if by_score else intervals.ratio)(moments)


def _standing(reading: Reading, corrected: Reading, fair: Estimate, tolerance: float) -> IntervalStatus:
    """Classify a label against the tolerance. `corrected` is its reading at the Bonferroni-corrected level."""
    # Any one label can make a game unfair, so those tests share an error rate. To be fair, all must pass.
    if fair.low is None or fair.high is None:
        return "undecided"
    if reading.exact and math.isclose(fair.low, fair.high, abs_tol=1e-9):
        return classify_exact(reading.estimate, fair.low - tolerance, fair.high + tolerance)
    if classify_interval(corrected.estimate, fair.low - tolerance, fair.high + tolerance) == "outside":
        return "outside"
    inside = classify_interval(reading.estimate, fair.high - tolerance, fair.low + tolerance) == "inside"
    return "inside" if inside else "undecided"


def _matchups(evidence: Evidence, result: RoleVerdict, within: float) -> Matchups:
    """Build the matchup matrix, and find its significant leads, its cycles and (for two seats) its equilibrium."""
    match, count = evidence.match, len(result.labels)
    read = _label_reader(evidence, result.role, result.dealing, by_score=False)
    grid = tuple(tuple(read(row, column, DEFAULT_ALPHA) for column in range(count)) for row in range(count))
    met = tuple(index for index, one in enumerate(result.labels) if one.reading.estimate.value is not None)
    exact = all(one.exact for row in grid for one in row)
    if match.game.cooperative or result.by_score or result.dealing == "tied":
        return Matchups(grid, met=met, exact=exact)
    edges, errors, margins = np.zeros((3, count, count))
    pairs = list(itertools.combinations(met, 2))
    complete = True
    for one, other in pairs:
        # The two shares come from the same games, and at worst one gains all that the other loses.
        sides = [read(*pair, DEFAULT_ALPHA / len(pairs)).estimate for pair in ((one, other), (other, one))]
        edge, low, high = intervals.difference(sides[0], sides[1], correlation=-1.0)
        if edge is None or low is None or high is None:
            complete = False
            continue
        edges[one, other], edges[other, one] = edge / 2, -edge / 2
        errors[one, other] = (high - low) / 4 / -special.ndtri(DEFAULT_ALPHA / len(pairs) / 2)
        margins[one, other], margins[other, one] = np.round(np.array([low, -high]) / 2 - within * result.fair, 9)
    among = np.ix_(met, met)
    mix = nash_equilibrium(edges[among], None if exact else errors[among]) if complete and match.seats == 2 else None
    beats = tuple((one, other) for one, other in np.argwhere(margins > 0).tolist())
    return Matchups(
        grid=grid, beats=beats, cycles=tuple(find_cycles(margins, MAX_CYCLES)), mix=mix, met=met, exact=exact
    )


def _finding(evidence: Evidence, result: RoleVerdict) -> Finding:
    beyond = result.outside(1) + result.outside(-1)
    keys = tuple(one.reading.metric.key for one in beyond)
    return Finding(
        "role_advantage", keys, all(one.reading.exact for one in beyond), _example_condition(evidence, result)
    )


def _example_condition(evidence: Evidence, result: RoleVerdict) -> str:
    """Return a condition for an example game: the furthest label wins if it is ahead, and otherwise does not."""
    label = result.furthest
    ahead = label.reading.value > result.fair
    index = result.labels.index(label)
    sums = role_sums(evidence, result.role)[index, -evidence.match.seats :]
    games = sums[:, RoleSum.X] if ahead else sums[:, RoleSum.N] - sums[:, RoleSum.X]
    seat = int((sums[:, RoleSum.N] if result.by_score else games).argmax()) + 1
    column = snake_case(result.role.name)
    name = label.key if label.key.isidentifier() and label.key not in ("and", "or", "not") else f"`{label.key}`"
    holds = f"{column}.seat{seat} == {name}"
    if result.by_score:
        return f"{holds} and score.seat{seat} {'>' if ahead else '<'} {result.fair:.6g}"
    exclude_mirrors = result.mirrors and _has_non_mirror_example(evidence, result, index)
    mirror = f" and {column}.seat{3 - seat} != {name}" if exclude_mirrors else ""
    return f"{holds}{mirror} and win.seat{seat} {'> 0' if ahead else '< 1'}" if games.any() else ""


def _has_non_mirror_example(evidence: Evidence, result: RoleVerdict, index: int) -> bool:
    """Say whether a label of two even seats has so many wins and losses against others that each seat has some."""
    against = np.delete(role_sums(evidence, result.role)[index, 1 : 1 + len(result.labels)], index, axis=0).sum(axis=0)
    ahead = result.labels[index].reading.value > result.fair
    share = (against[RoleSum.X] if ahead else against[RoleSum.N] - against[RoleSum.X]) / max(against[RoleSum.N], 1)
    return evidence.match.seats == 2 and result.dealing == "even" and bool(against[RoleSum.N] > 100 and share > 0.52)
