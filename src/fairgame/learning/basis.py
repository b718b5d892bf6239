"""The basis: a sparse matrix that makes the network's table from its weights, as `table = basis @ weights`.

A row of the table stands for one value of one number, and its features are a row of the basis. So any number of
features, and features that many rows share, cost nothing in play.
"""

from collections.abc import Hashable

import numpy as np
from scipy import sparse

from fairgame.arrays import Float64s

SEEN_KNOTS, UNSEEN_KNOTS = 13, 4  # of the ramps over the values that were seen, and on each side beyond them
MAX_ONE_HOT = 16


class BasisBuilder:
    """Collects the rows of the table, and the weights that each is made of."""

    def __init__(self) -> None:
        self.row_count = 0
        self.weight_count = 0
        self._shared: dict[Hashable, int] = {}
        self._entries: list[tuple[np.ndarray, np.ndarray, np.ndarray]] = []

    def add_rows(self, count: int) -> int:
        """Add rows with no features yet, and return the first."""
        self.row_count += count
        return self.row_count - count

    def connect(self, first_row: int, features: Float64s, shared_as: Hashable = None) -> None:
        """Give rows from `first_row` these features. Their weights are new, or else those `shared_as` the same name."""
        first_weight = self._shared.get(shared_as, self.weight_count)
        if shared_as not in self._shared:
            self.weight_count += features.shape[1]
        if shared_as is not None:
            self._shared[shared_as] = first_weight
        entries = sparse.coo_matrix(features)
        self._entries.append((entries.data, entries.row + first_row, entries.col + first_weight))

    def add_own_rows(self, count: int, scale: float) -> int:
        """Add rows that each have a weight of their own, and return the first. `scale` is also their learning rate."""
        first = self.add_rows(count)
        self.connect(first, scale * sparse.identity(count))
        return first

    def matrix(self) -> sparse.csr_matrix:
        data, rows, columns = map(np.concatenate, zip(*self._entries, strict=True))
        return sparse.csr_matrix((data, (rows, columns)), (self.row_count, self.weight_count))


def describe(values: np.ndarray, seen: np.ndarray, room: tuple[float, float] | None = None) -> Float64s:
    """Return features for each of some values of a number: itself, a thermometer of ramps, and one-hot marks.

    Their scale and their knots come from a sample that was `seen`, and from the `room` left for values beyond it.
    """
    low, high = float(seen.min()), float(seen.max())
    lowest, highest = room or (low, high)
    knots = np.concatenate(
        [
            np.linspace(lowest, low, UNSEEN_KNOTS),
            np.linspace(low, high, SEEN_KNOTS),
            np.linspace(high, highest, UNSEEN_KNOTS),
        ]
    )
    is_whole = bool(np.all(seen == seen.round()))
    knots = np.unique(knots.round() if is_whole else knots)
    columns = [np.clip((values[:, None] - knots[:-1]) / np.diff(knots), 0, 1)]
    if high - low > 1 or not is_whole:
        columns.append((values[:, None] - low) / max(float(seen.std()), (high - low) / 4, 1e-9))
    if is_whole and 1 < high - low <= MAX_ONE_HOT:
        columns.append(values[:, None] == np.arange(low, high + 1))
    return np.hstack(columns)
