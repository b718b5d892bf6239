"""Paired simulation by common random numbers: plays two matches on one seed, for the covariance of their metrics."""

from collections.abc import Iterator, Sequence
from contextlib import closing

import numpy as np
from numpy.typing import NDArray

from fairgame.arrays import Float64s
from fairgame.authoring.metrics import Catalogue, Metric
from fairgame.engine.runtime.game_loop import Row
from fairgame.simulation.runner import Rows
from fairgame.simulation.runs import Chunk, Run, chunks
from fairgame.simulation.samples import Sample
from fairgame.simulation.tallies import Tally, TallyPlan

BLOCK_GAMES = 8192  # few enough for their columns to stay in a core's cache
OUTCOME_KINDS = ("win_seat", "win_player", "win_role", "win", "draw", "unfinished", "turns", "score", "score_player")
EVENT_KINDS = ("per_game", "ever", "rate")


class PairedRuns:
    """The paired sums of two runs. No row is kept.

    On each side a metric is the ratio of two sums over games. The cross products of those four terms give the
    covariance of the two estimates. Methods take `place`, the index of a pair in `metrics`.
    """

    def __init__(
        self, runs: Sequence[Run], plans: Sequence[TallyPlan], metrics: Sequence[tuple[Metric, Metric]]
    ) -> None:
        self.runs = runs
        self.metrics = metrics
        self.n = 0
        self.tallies = [Tally(plan) for plan in plans]
        self.sums = np.zeros((len(metrics), 4))
        self.products = np.zeros((len(metrics), 4, 4))
        self.pivots = np.zeros((len(metrics), 2))  # ratios are shifted by these, so a variance suffers no cancellation

    @property
    def samples(self) -> list[Sample]:
        """Each side's own sample."""
        return [Sample(tally) for tally in self.tallies]

    def play(self, games: int) -> None:
        """Play on until each side has that many games."""
        one, other = (
            chunks(run._replace(first=self.n, n=games - self.n), tally.plan, keep_rows=True)
            for run, tally in zip(self.runs, self.tallies, strict=True)
        )
        with closing(one), closing(other):
            streams = [_tallied_rows(played, tally) for played, tally in zip((one, other), self.tallies, strict=True)]
            pending = [np.empty((0, 0), np.int64)] * 2  # the two sides' chunks may differ in size
            while self.n < games:
                pending = [rows if len(rows) else next(stream) for rows, stream in zip(pending, streams, strict=True)]
                count = min(BLOCK_GAMES, *map(len, pending))
                self._add([rows[:count] for rows in pending])
                pending = [rows[count:] for rows in pending]

    def covariance(self, place: int) -> Float64s:
        """Return the covariance matrix of one metric's two estimates, by the delta method."""
        x, x_count, y, y_count = self.sums[place]
        if not x_count or not y_count:
            return np.zeros((2, 2))
        jacobian = np.array([[1 / x_count, -x / x_count**2, 0, 0], [0, 0, 1 / y_count, -y / y_count**2]])
        return jacobian @ self.products[place] @ jacobian.T

    def correlation(self, place: int) -> float:
        """Return the correlation of one metric's two estimates, or 0 if either has no variance."""
        (var_x, cov), (_, var_y) = self.covariance(place)
        return float(np.clip(cov / np.sqrt(var_x * var_y), -1, 1)) if var_x > 0 and var_y > 0 else 0.0

    def variance_reduction(self, place: int) -> float | None:
        """Return the variance of an unpaired difference over that of the paired one: infinite at best, None for 0/0."""
        (var_x, cov), (_, var_y) = self.covariance(place)
        unpaired = var_x + var_y
        if unpaired <= 0:
            return None
        paired = unpaired - 2 * cov
        return float(unpaired / paired) if paired > 1e-12 * unpaired else np.inf

    def _add(self, both: Sequence[Rows]) -> None:
        """Add the same games as each side played them."""
        terms = np.empty((4, len(both[0])))
        for place, pair in enumerate(self.metrics):
            for side, (rows, metric) in enumerate(zip(both, pair, strict=True)):
                numerator, denominator = terms[2 * side], terms[2 * side + 1]
                numerator[:], denominator[:] = _ratio_terms(rows, metric, self.runs[side].match.catalogue)
                if not self.sums[place, 2 * side + 1] and (total := denominator.sum()):  # the first games that count
                    self.pivots[place, side] = numerator.sum() / total
                numerator -= self.pivots[place, side] * denominator
            self.sums[place] += terms.sum(axis=1)
            self.products[place] += np.einsum("ig,jg->ij", terms, terms)
        self.n += len(both[0])


def can_pair(metric: Metric) -> bool:
    """Return whether a metric is a ratio of sums over games, which `PairedRuns` needs."""
    return not metric.spread and metric.kind in (*OUTCOME_KINDS, *EVENT_KINDS)


def _tallied_rows(played: Iterator[Chunk], tally: Tally) -> Iterator[Rows]:
    """Yield the rows of each chunk, after merging the chunk into the tally."""
    for chunk in played:
        assert chunk.tally is not None and chunk.rows is not None
        tally.merge(chunk.tally)
        yield chunk.rows


def _ratio_terms(
    rows: Rows, metric: Metric, catalogue: Catalogue
) -> tuple[NDArray[np.generic], NDArray[np.generic] | int]:
    """Return what each game adds to the numerator and to the denominator of a metric."""
    floats = rows.view(np.float64)
    seats = catalogue.players
    if metric.kind in EVENT_KINDS:
        column = Row.RECORD + seats + metric.index
        slots = len(catalogue.slots)
        if metric.kind == "ever":
            return rows[:, column + 2 * slots] != 0, 1
        return floats[:, column], (rows[:, column + slots] if metric.kind == "rate" else 1)
    finished = rows[:, Row.FINISHED] != 0
    winners = np.where(finished, rows[:, Row.WINNERS], 0)
    rotation = rows[:, Row.ROTATION] if metric.kind.endswith("player") else 0
    seat = (metric.index + rotation) % seats
    match metric.kind:
        case "win_seat" | "win_player":
            return ((winners >> seat) & 1) / np.maximum(np.bitwise_count(winners), 1), 1
        case "win_role":
            first_role = rows.shape[1] - seats * len(catalogue.role_labels)
            mask = catalogue.role_cells[metric.key].seat_mask(rows[:, first_role:], seats) @ (1 << np.arange(seats))
            return np.bitwise_count(winners & mask) / np.maximum(np.bitwise_count(winners), 1), np.bitwise_count(mask)
        case "win":
            return winners != 0, 1
        case "draw":
            return finished & (winners == 0), 1
        case "unfinished":
            return ~finished, 1
        case "turns":
            return np.where(finished, rows[:, Row.TURNS], 0), finished
    scores = floats[np.arange(len(rows)), Row.RECORD + seat]
    return np.where(finished & (rows[:, Row.SCORED] != 0), scores, 0.0), finished
