"""Plays two matches on the same seeds, and sums how their games go together. No row is kept."""

from collections.abc import Iterator, Sequence
from contextlib import closing

import numpy as np
from numpy.typing import NDArray

from fairgame.arrays import Float64s
from fairgame.authoring.metrics import Catalogue, Metric
from fairgame.engine.runtime.games import Row
from fairgame.simulation.runner import Rows
from fairgame.simulation.runs import Chunk, Run, chunks
from fairgame.simulation.samples import Sample
from fairgame.simulation.tallies import Tally, TallyPlan

BLOCK = 8192  # games, whose columns stay in a core's cache


class Pairs:
    """Each metric is a ratio of two sums over games, so the products of those four give its paired variance."""

    def __init__(
        self, runs: Sequence[Run], plans: Sequence[TallyPlan], metrics: Sequence[tuple[Metric, Metric]]
    ) -> None:
        self.runs, self.metrics, self.n = runs, metrics, 0
        self.tallies = [Tally(plan) for plan in plans]
        self.sums, self.products = np.zeros((len(metrics), 4)), np.zeros((len(metrics), 4, 4))
        self.pivots = np.zeros((len(metrics), 2))  # sums are taken round these, so large values keep their variance

    @property
    def samples(self) -> list[Sample]:
        return [Sample(tally) for tally in self.tallies]

    def play(self, games: int) -> None:
        """Play on until each side has that many games."""
        one, other = (
            chunks(run._replace(first=self.n, n=games - self.n), tally.plan, keep_rows=True)
            for run, tally in zip(self.runs, self.tallies, strict=True)
        )
        with closing(one), closing(other):
            streams = [_counted(played, tally) for played, tally in zip((one, other), self.tallies, strict=True)]
            waiting = [np.empty((0, 0), np.int64)] * 2
            while self.n < games:
                waiting = [rows if len(rows) else next(stream) for rows, stream in zip(waiting, streams, strict=True)]
                count = min(BLOCK, *map(len, waiting))
                self._add([rows[:count] for rows in waiting])
                waiting = [rows[count:] for rows in waiting]

    def covariance(self, place: int) -> Float64s:
        """Return the covariance of one metric's two estimates, by the delta method."""
        x, w, y, v = self.sums[place]
        if not w or not v:
            return np.zeros((2, 2))
        slopes = np.array([[1 / w, -x / w**2, 0, 0], [0, 0, 1 / v, -y / v**2]])
        return slopes @ self.products[place] @ slopes.T

    def correlation(self, place: int) -> float:
        (one, both), (_, other) = self.covariance(place)
        return float(np.clip(both / np.sqrt(one * other), -1, 1)) if one > 0 and other > 0 else 0.0

    def saving(self, place: int) -> float | None:
        """Return how many times as many unpaired games would measure a difference as well. It may be infinite."""
        (one, both), (_, other) = self.covariance(place)
        if one + other <= 0:
            return None
        paired = one + other - 2 * both
        return float((one + other) / paired) if paired > 1e-12 * (one + other) else np.inf

    def _add(self, both: Sequence[Rows]) -> None:
        block = np.empty((4, len(both[0])))
        for place, pair in enumerate(self.metrics):
            for side, (rows, metric) in enumerate(zip(both, pair, strict=True)):
                above, below = block[2 * side], block[2 * side + 1]
                above[:], below[:] = _terms(rows, metric, self.runs[side].match.catalogue)
                if not self.sums[place, 2 * side + 1] and (total := below.sum()):
                    self.pivots[place, side] = above.sum() / total
                above -= self.pivots[place, side] * below
            self.sums[place] += block.sum(axis=1)
            self.products[place] += np.einsum("ig,jg->ij", block, block)
        self.n += len(both[0])


def can_pair(metric: Metric) -> bool:
    return not metric.spread and metric.kind in (
        *("win_seat", "win_player", "win_role", "win", "draw", "unfinished", "turns"),
        *("score", "score_player", "per_game", "ever", "rate"),
    )


def _counted(played: Iterator[Chunk], tally: Tally) -> Iterator[Rows]:
    for chunk in played:
        assert chunk.tally is not None and chunk.rows is not None
        tally.merge(chunk.tally)
        yield chunk.rows


def _terms(rows: Rows, metric: Metric, catalogue: Catalogue) -> tuple[NDArray[np.generic], NDArray[np.generic] | int]:
    """Return what each game adds above and below the line of a metric's ratio."""
    reals, seats = rows.view(np.float64), catalogue.players
    if metric.kind in ("per_game", "ever", "rate"):
        at, slots = Row.RECORD + seats + metric.index, len(catalogue.slots)
        if metric.kind == "ever":
            return rows[:, at + 2 * slots] != 0, 1
        return reals[:, at], rows[:, at + slots] if metric.kind == "rate" else 1
    finished = rows[:, Row.FINISHED] != 0
    winners = rows[:, Row.WINNERS] * finished
    seat = (metric.index + rows[:, Row.SHIFT] * metric.kind.endswith("player")) % seats
    match metric.kind:
        case "win_seat" | "win_player":
            return ((winners >> seat) & 1) / np.maximum(np.bitwise_count(winners), 1), 1
        case "win_role":
            cell, first = catalogue.role_cells[metric.key], rows.shape[1] - seats * len(catalogue.role_labels)
            counted = cell.counted(rows[:, first:], seats) @ (1 << np.arange(seats))
            return np.bitwise_count(winners & counted) / np.maximum(np.bitwise_count(winners), 1), np.bitwise_count(
                counted
            )
        case "win":
            return winners != 0, 1
        case "draw":
            return finished & (winners == 0), 1
        case "unfinished":
            return ~finished, 1
        case "turns":
            return rows[:, Row.TURNS] * finished, finished
    return reals[np.arange(len(rows)), Row.RECORD + seat] * (finished & (rows[:, Row.SCORED] != 0)), finished
