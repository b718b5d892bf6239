"""Unpacks nodes of the graph into the positions that they stand for."""

import numpy as np

from fairgame.arrays import Int64s
from fairgame.engine.runtime.frame import Mode
from fairgame.players.intern_table import InternTable
from fairgame.players.match import Match
from fairgame.players.state_keys import read_positions


def positions_at(match: Match, nodes: InternTable, chosen: Int64s) -> Int64s:
    """Return the position of each chosen node, one to a row."""
    positions = np.empty((len(chosen), match.layout.position_size), np.int64)
    if len(chosen):
        read_positions(match.layout.frame(match.seat_configs, Mode.EXPLORED), nodes, chosen, positions)
    return positions


def roles_at(match: Match, nodes: InternTable, chosen: Int64s) -> Int64s:
    """Return the labels of all roles at each chosen node. They are the last cells of a position."""
    positions = positions_at(match, nodes, chosen)
    return positions[:, positions.shape[1] - match.layout.role_cells :]
