"""The share of the win that a seat in some role takes."""

import numpy as np

from fairgame.arrays import Flags, Words
from fairgame.authoring.metrics import RoleCell
from fairgame.bots.matches import Match
from fairgame.bots.pools import Pool
from fairgame.bots.positions import read_positions
from fairgame.native.runtime.frame import Mode


def counted_seats(roles: Words, seats: int, cell: RoleCell) -> Flags:
    """Return which seats count toward a cell, for each row of all roles' labels."""
    labels = roles[:, cell.role * seats : (cell.role + 1) * seats]
    counted = labels == cell.label + 1
    if cell.against is not None:
        rivals = labels == cell.against + 1
        counted &= rivals.sum(axis=1, keepdims=True) > rivals
    return counted if cell.seat is None else counted & (np.arange(seats) == cell.seat)


def roles_at(match: Match, nodes: Pool, chosen: Words) -> Words:
    """Return the labels of all roles at some nodes. They are the last words of a position."""
    positions = np.empty((len(chosen), match.layout.position_size), np.int64)
    if len(chosen):
        read_positions(match.layout.frame(match.occupants, Mode.EXPLORED), nodes, chosen, positions)
    return positions[:, positions.shape[1] - match.layout.role_cells :]
