"""Who sat where: how a role is dealt to the seats, and what the games come to once that is evened out."""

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
from fairgame.simulation.runs import chunks
from fairgame.simulation.samples import Sample, win_shares
from fairgame.stats.intervals import Moments

Dealing = Literal["even", "evened", "tied"]
UNEVEN = 1e-4  # the chance that an even deal is taken for an uneven one
COVERED = 0.5  # of the games, whose table must come up in every rotation
MOST_CELLS = 8_000_000  # games times seats, that are held in memory


@dataclass(frozen=True)
class Lineups:
    """A row a game and a column a seat. Labels count from 1, with 0 for none. An unfinished game scores NaN."""

    labels: NDArray[np.int16]
    wins: Float64s
    scores: Float64s
    weights: Float64s

    def where(self, games: NDArray[np.bool_]) -> "Lineups":
        return Lineups(self.labels[games], self.wins[games], self.scores[games], self.weights[games])

    def moments(self, results: Float64s, counted: NDArray[np.bool_], share: bool = True) -> Moments:
        """Return the weighted mean of the results of the seats that are counted. Games are the independent unit."""
        counted = counted & ~np.isnan(results)
        games = counted.any(axis=1)
        if not games.any():
            return Moments(0, 0.0, 0.0, 0.0, 1.0)
        counted, results, weights = counted[games], results[games], self.weights[games]
        totals, seats = np.where(counted, results, 0).sum(axis=1) * weights, counted.sum(axis=1) * weights
        least, most = (0.0, 1.0) if share else (float(results[counted].min()), float(results[counted].max()))
        mean = min(max(float(totals.sum() / seats.sum()), least), most)
        n = float(weights.sum() ** 2 / (weights**2).sum())  # Kish's effective size
        return Moments(n, mean, float(((totals - mean * seats) ** 2).sum() / seats.sum() ** 2) * n, least, most)


_known: "weakref.WeakKeyDictionary[Sample, dict[int, tuple[Dealing, Lineups]]]" = weakref.WeakKeyDictionary()


def role_sums(evidence: Evidence, role: Role) -> Float64s:
    """Return the sums of a role's cells: a row a label, and columns for all, against each label, and in each seat."""
    counts, seats = [len(one.names) for one in evidence.match.catalogue.role_labels], evidence.match.seats
    first, count = sum(one * (1 + one + seats) for one in counts[: role.index]), counts[role.index]
    return evidence.sample.tally.sums.roles[first : first + count * (1 + count + seats)].reshape(
        count, -1, len(RoleSum)
    )


def seatings(evidence: Evidence, role: Role) -> Float64s:
    """Return how many games had each label in each seat."""
    return role_sums(evidence, role)[:, -evidence.match.seats :, RoleSum.N]


def dealing(evidence: Evidence, role: Role) -> Dealing:
    """Say whether a role is dealt evenly to the seats that have it, or can be evened out, or is tied to them."""
    return dealt(evidence, role)[0] if _is_uneven(seatings(evidence, role)) else "even"


def dealt(evidence: Evidence, role: Role) -> tuple[Dealing, Lineups]:
    """Play the same games again for their line-ups, which are weighted if that evens out the deal."""
    known = _known.setdefault(evidence.sample, {})
    if role.index not in known:
        lineups = _played(evidence, role)
        known[role.index] = "even", lineups
        if _is_uneven(seatings(evidence, role)):
            weights, covered = _evening(lineups.labels)
            evened = Lineups(lineups.labels, lineups.wins, lineups.scores, weights).where(weights > 0)
            known[role.index] = ("evened", evened) if covered >= COVERED else ("tied", lineups)
    return known[role.index]


def _is_uneven(counts: Float64s) -> bool:
    counts = counts[counts.any(axis=1)][:, counts.any(axis=0)]
    if min(counts.shape) < 2:
        return False
    expected = np.outer(counts.sum(axis=1), counts.sum(axis=0)) / counts.sum()
    pearson = ((counts - expected) ** 2 / expected).sum() / 2  # a deal without mirrors can double it by chance
    return bool(special.chdtrc((counts.shape[0] - 1) * (counts.shape[1] - 1), pearson) < UNEVEN)


def _played(evidence: Evidence, role: Role) -> Lineups:
    match, parts = evidence.match, []
    first = Row.RECORD + match.layout.record_size + role.index * match.seats
    with closing(chunks(evidence.run._replace(n=min(evidence.run.n, MOST_CELLS // match.seats)), None, True)) as played:
        for _, _, rows in played:
            assert rows is not None
            scores = rows.view(np.float64)[:, Row.RECORD : Row.RECORD + match.seats]
            labels = rows[:, first : first + match.seats].astype(np.int16)
            finished = rows[:, Row.FINISHED, None] == 1
            parts.append((labels, win_shares(rows[:, Row.WINNERS], match.seats), np.where(finished, scores, np.nan)))
    labels, wins, scores = (np.concatenate(column) for column in zip(*parts, strict=True))
    return Lineups(labels, wins, scores, np.ones(len(labels)))


def _evening(labels: NDArray[np.int16]) -> tuple[Float64s, float]:
    """Return weights under which each rotation of a table is as common as the others, and the games that they cover.

    A table that never came up in some rotation gets no weight. Mirrors tell nothing of roles, and count for no cover.
    """

    def keys(rows: NDArray[np.int16]) -> NDArray[np.void]:
        return np.ascontiguousarray(rows).view(f"V{rows.itemsize * rows.shape[1]}").ravel()

    seen, first, place, counts = np.unique(keys(labels), return_index=True, return_inverse=True, return_counts=True)
    rotations = []
    for shift in range(labels.shape[1]):
        turned = keys(np.roll(labels[first], shift, axis=1))
        at = np.minimum(np.searchsorted(seen, turned), len(seen) - 1)
        rotations.append(np.where(seen[at] == turned, counts[at], 0))
    whole, mixed = np.all(rotations, axis=0), np.ptp(labels[first], axis=1) > 0
    weights = np.mean(rotations, axis=0) / counts * whole
    return weights[place], float(counts[whole & mixed].sum() / max(counts[mixed].sum(), 1))
