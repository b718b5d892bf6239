"""Tests whether a role is dealt evenly to the seats, and reweights the games to correct an uneven deal."""

import weakref
from contextlib import closing
from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import NDArray
from scipy import special

from fairgame.arrays import Float64s
from fairgame.authoring.parts import Role
from fairgame.engine.runtime.game_loop import Row
from fairgame.evaluation.evidence import Evidence
from fairgame.simulation.role_sums import RoleSum
from fairgame.simulation.runs import rows_of
from fairgame.simulation.samples import Sample, win_shares
from fairgame.stats.intervals import Moments, with_spread

Dealing = Literal["even", "evened", "tied"]
UNEVEN_ALPHA = 1e-4  # the chance that an even deal is judged uneven
MIN_COVERAGE = 0.5  # reweighting needs this share of games to have a line-up that was seen in every rotation
MAX_CELLS = 8_000_000  # the most games times seats to hold in memory


@dataclass(frozen=True)
class Lineups:
    """Role labels and results, with a row per game and a column per seat, and a weight per game.

    Labels count from 1, with 0 for none. An unfinished game scores NaN.
    """

    labels: NDArray[np.int16]
    wins: Float64s
    scores: Float64s
    weights: Float64s
    replicates: int = 1  # separately trained players, each of which has an even run of the games

    def where(self, games: NDArray[np.bool_]) -> "Lineups":
        """Return the games that a boolean mask selects."""
        return Lineups(self.labels[games], self.wins[games], self.scores[games], self.weights[games], self.replicates)

    def moments(self, results: Float64s, counted: NDArray[np.bool_], share: bool = True) -> Moments:
        """Return the weighted moments of the results of the `counted` seats. Games are the independent unit."""
        whole = self._moments(results, counted, share)
        if self.replicates == 1:
            return whole
        owners = np.arange(len(results))[:, None] * self.replicates // max(len(results), 1)
        parts = [self._moments(results, counted & (owners == one), share) for one in range(self.replicates)]
        return with_spread(whole, parts)

    def _moments(self, results: Float64s, counted: NDArray[np.bool_], share: bool) -> Moments:
        counted = counted & ~np.isnan(results)
        games = counted.any(axis=1)
        if not games.any():
            return Moments(0, 0.0, 0.0, 0.0, 1.0)
        counted, results, weights = counted[games], results[games], self.weights[games]
        totals = np.where(counted, results, 0).sum(axis=1) * weights
        seats = counted.sum(axis=1) * weights
        least, most = (0.0, 1.0) if share else (float(results[counted].min()), float(results[counted].max()))
        mean = min(max(float(totals.sum() / seats.sum()), least), most)
        n = float(weights.sum() ** 2 / (weights**2).sum())  # Kish's effective size
        return Moments(n, mean, float(((totals - mean * seats) ** 2).sum() / seats.sum() ** 2) * n, least, most)


_cache: "weakref.WeakKeyDictionary[Sample, dict[int, tuple[Dealing, Lineups]]]" = weakref.WeakKeyDictionary()


def role_sums(evidence: Evidence, role: Role) -> Float64s:
    """Return the sums of a role's cells: a row a label, and columns for all, against each label, and in each seat."""
    counts = [len(one.names) for one in evidence.match.catalogue.role_labels]
    seats = evidence.match.seats
    first = sum(one * (1 + one + seats) for one in counts[: role.index])
    count = counts[role.index]
    return evidence.sample.tally.sums.roles[first : first + count * (1 + count + seats)].reshape(
        count, -1, len(RoleSum)
    )


def seat_counts(evidence: Evidence, role: Role) -> Float64s:
    """Return how many games had each label in each seat."""
    return role_sums(evidence, role)[:, -evidence.match.seats :, RoleSum.N]


def classify_deal(evidence: Evidence, role: Role) -> Dealing:
    """Return "even" for an even deal, "evened" if reweighting corrects it, or "tied" if roles are tied to seats."""
    return weighted_lineups(evidence, role)[0] if _is_uneven(seat_counts(evidence, role)) else "even"


def weighted_lineups(evidence: Evidence, role: Role) -> tuple[Dealing, Lineups]:
    """Replay the games to get their line-ups, weighted if that corrects an uneven deal. The result is cached."""
    cached = _cache.setdefault(evidence.sample, {})
    if role.index not in cached:
        lineups = _replay_lineups(evidence, role)
        cached[role.index] = "even", lineups
        if _is_uneven(seat_counts(evidence, role)):
            weights, covered = _balancing_weights(lineups.labels)
            evened = Lineups(lineups.labels, lineups.wins, lineups.scores, weights, lineups.replicates).where(
                weights > 0
            )
            cached[role.index] = ("evened", evened) if covered >= MIN_COVERAGE else ("tied", lineups)
    return cached[role.index]


def _is_uneven(counts: Float64s) -> bool:
    """Return whether Pearson's chi-squared test finds that labels and seats are not independent."""
    counts = counts[counts.any(axis=1)][:, counts.any(axis=0)]
    if min(counts.shape) < 2:
        return False
    expected = np.outer(counts.sum(axis=1), counts.sum(axis=0)) / counts.sum()
    pearson = ((counts - expected) ** 2 / expected).sum() / 2  # a deal without mirrors can double it by chance
    return bool(special.chdtrc((counts.shape[0] - 1) * (counts.shape[1] - 1), pearson) < UNEVEN_ALPHA)


def _replay_lineups(evidence: Evidence, role: Role) -> Lineups:
    """Replay the evidence's games, up to `MAX_CELLS`, and return their unweighted line-ups."""
    match = evidence.match
    parts = []
    first = Row.RECORD + match.layout.record_size + role.index * match.seats
    with closing(rows_of(evidence.run._replace(n=min(evidence.run.n, MAX_CELLS // match.seats)))) as played:
        for rows in played:
            scores = rows.view(np.float64)[:, Row.RECORD : Row.RECORD + match.seats]
            labels = rows[:, first : first + match.seats].astype(np.int16)
            finished = rows[:, Row.FINISHED, None] == 1
            parts.append((labels, win_shares(rows[:, Row.WINNERS], match.seats), np.where(finished, scores, np.nan)))
    labels, wins, scores = (np.concatenate(column) for column in zip(*parts, strict=True))
    return Lineups(labels, wins, scores, np.ones(len(labels)), evidence.run.replicates)


def _balancing_weights(labels: NDArray[np.int16]) -> tuple[Float64s, float]:
    """Return weights that make all rotations of a line-up equally common, and the share of games that they cover.

    A line-up with an unseen rotation gets weight 0. Mirrors say nothing about roles, so the share leaves them out.
    """

    def keys(rows: NDArray[np.int16]) -> NDArray[np.void]:
        return np.ascontiguousarray(rows).view(f"V{rows.itemsize * rows.shape[1]}").ravel()

    seen, first, inverse, counts = np.unique(keys(labels), return_index=True, return_inverse=True, return_counts=True)
    rotations = []
    for shift in range(labels.shape[1]):
        rotated = keys(np.roll(labels[first], shift, axis=1))
        at = np.minimum(np.searchsorted(seen, rotated), len(seen) - 1)
        rotations.append(np.where(seen[at] == rotated, counts[at], 0))
    complete = np.all(rotations, axis=0)
    mixed = np.ptp(labels[first], axis=1) > 0
    weights = np.where(complete, np.mean(rotations, axis=0) / counts, 0.0)
    return weights[inverse], float(counts[complete & mixed].sum() / max(counts[mixed].sum(), 1))
