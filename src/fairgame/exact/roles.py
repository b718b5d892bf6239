"""Reads who has which role at the nodes of a graph."""

import numpy as np

from fairgame.arrays import Words
from fairgame.bots.matches import Match
from fairgame.bots.pools import Pool
from fairgame.bots.positions import read_positions
from fairgame.native.runtime.frame import Mode


def roles_at(match: Match, nodes: Pool, chosen: Words) -> Words:
    """Return the labels of all roles at some nodes. They are the last words of a position."""
    positions = np.empty((len(chosen), match.layout.position_size), np.int64)
    if len(chosen):
        read_positions(match.layout.frame(match.occupants, Mode.EXPLORED), nodes, chosen, positions)
    return positions[:, positions.shape[1] - match.layout.role_cells :]
