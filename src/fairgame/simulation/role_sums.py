"""Sums the wins of the seats in each role: in all, against each other label, and in each seat."""

from enum import IntEnum

from fairgame.arrays import Float64s
from fairgame.engine.runtime.games import Row
from fairgame.engine.runtime.primitives import bit_count
from fairgame.simulation.runner import Rows
from fairgame.stats.intervals import Moments


class RoleSum(IntEnum):
    """What is summed for each cell of `Catalogue.role_cell`. In a game N seats count, with X of the win."""

    X = 0
    XX = 1
    N = 2
    NN = 3
    XN = 4
    GAMES = 5


def role_moments(sums: Float64s) -> Moments:
    """Return the sample of a cell, with the variance of a ratio over games."""
    x, xx, n, nn, xn, games = sums.tolist()
    if not games:
        return Moments(0, 0.0, 0.0, 0.0, 1.0)
    mean = min(x / n, 1.0)
    return Moments(games, mean, max(xx - 2 * mean * xn + mean**2 * nn, 0.0) / n**2 * games, 0.0, 1.0)


def add_roles(rows: Rows, seats: int, label_counts: Rows, sums: Float64s) -> None:
    """A row ends with the labels of each role, by seat: from 1, or 0 for none."""
    at, first = rows.shape[1] - seats * len(label_counts), 0
    for count in label_counts:
        for game in range(len(rows)):
            _add_game(rows[game, at : at + seats], rows[game, Row.WINNERS], count, sums[first:])
        at, first = at + seats, first + count * (1 + count + seats)


def _add_game(labels: Rows, winners: int, count: int, sums: Float64s) -> None:
    each = 1.0 / max(bit_count(winners), 1)
    for seat in range(len(labels)):
        if labels[seat]:
            cell = (labels[seat] - 1) * (1 + count + len(labels))
            _add(sums[cell + 1 + count + seat], ((winners >> seat) & 1) * each, 1.0)
            alike = _seats_of(labels, seat)
            if not alike & ((1 << seat) - 1):
                x, n = bit_count(winners & alike) * each, float(bit_count(alike))
                _add(sums[cell], x, n)
                for other in range(len(labels)):
                    rivals = _seats_of(labels, other) & ~(1 << seat)
                    if labels[other] and rivals & -rivals == 1 << other:
                        _add(sums[cell + labels[other]], x, n)


def _seats_of(labels: Rows, like: int) -> int:
    seats = 0
    for seat in range(len(labels)):
        seats |= int(labels[seat] == labels[like]) << seat
    return seats


def _add(sums: Float64s, x: float, n: float) -> None:
    sums[RoleSum.X] += x
    sums[RoleSum.XX] += x * x
    sums[RoleSum.N] += n
    sums[RoleSum.NN] += n * n
    sums[RoleSum.XN] += x * n
    sums[RoleSum.GAMES] += 1.0
