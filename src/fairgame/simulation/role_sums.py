"""Tallies the wins of the seats that have each label of a role: overall, against each label, and in each seat.

Each of those is a "role cell" (see `Catalogue.role_cell`). A label has `1 + labels + seats` cells, in that order.
"""

from enum import IntEnum

from fairgame.arrays import Float64s, Int64s
from fairgame.engine.runtime.game_loop import Row
from fairgame.engine.runtime.primitives import bit_count
from fairgame.simulation.runner import Rows
from fairgame.stats.intervals import Moments


class RoleSum(IntEnum):
    """What is summed over games for a role cell. N is the seats that count in a game, and X their share of the win."""

    X = 0
    XX = 1
    N = 2
    NN = 3
    XN = 4
    GAMES = 5  # those in which any seat counts


def role_moments(sums: Float64s) -> Moments:
    """Return the moments of a cell's win rate, with the variance of a ratio estimator over games."""
    x, xx, n, nn, xn, games = sums.tolist()
    if not games:
        return Moments(0, 0.0, 0.0, 0.0, 1.0)
    mean = min(x / n, 1.0)
    return Moments(games, mean, max(xx - 2 * mean * xn + mean**2 * nn, 0.0) / n**2 * games, 0.0, 1.0)


def add_roles(rows: Rows, seats: int, label_counts: Int64s, sums: Float64s) -> None:
    """Add some games to the sums. A row ends with each role's labels by seat, from 1, or 0 for no label."""
    column = rows.shape[1] - seats * len(label_counts)
    first_cell = 0
    for label_count in label_counts:
        for game in range(len(rows)):
            _add_game(rows[game, column : column + seats], rows[game, Row.WINNERS], label_count, sums[first_cell:])
        column += seats
        first_cell += label_count * (1 + label_count + seats)


def _add_game(labels: Int64s, winners: int, label_count: int, sums: Float64s) -> None:
    """Add one role of one game. Seats that share a label count together, when the lowest of them comes up."""
    winner_share = 1.0 / max(bit_count(winners), 1)
    for seat in range(len(labels)):
        if labels[seat]:
            cell = (labels[seat] - 1) * (1 + label_count + len(labels))
            _add(sums[cell + 1 + label_count + seat], ((winners >> seat) & 1) * winner_share, 1.0)
            same_label = _same_label_mask(labels, seat)
            if not same_label & ((1 << seat) - 1):
                x, n = bit_count(winners & same_label) * winner_share, float(bit_count(same_label))
                _add(sums[cell], x, n)
                for other in range(len(labels)):
                    rivals = _same_label_mask(labels, other) & ~(1 << seat)
                    if labels[other] and rivals & -rivals == 1 << other:  # the lowest rival with that label
                        _add(sums[cell + labels[other]], x, n)


def _same_label_mask(labels: Int64s, seat: int) -> int:
    """Return a bit mask of the seats that have the same label as this one."""
    mask = 0
    for other in range(len(labels)):
        mask |= int(labels[other] == labels[seat]) << other
    return mask


def _add(sums: Float64s, x: float, n: float) -> None:
    sums[RoleSum.X] += x
    sums[RoleSum.XX] += x * x
    sums[RoleSum.N] += n
    sums[RoleSum.NN] += n * n
    sums[RoleSum.XN] += x * n
    sums[RoleSum.GAMES] += 1.0
