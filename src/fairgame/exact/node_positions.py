"""Unpacks nodes of the graph into the positions that they stand for, and replays their steps."""

from collections.abc import Sequence
from contextlib import suppress

import numpy as np

from fairgame.arrays import Int64s
from fairgame.engine.runtime import game_loop
from fairgame.engine.runtime.frame import Frame, Mode
from fairgame.engine.runtime.scripts import MAX_SCRIPT_LENGTH, Halted
from fairgame.players.intern_table import InternTable
from fairgame.players.match import Match
from fairgame.players.state_keys import read_positions, unpack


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


def replay(frame: Frame, nodes: InternTable, node: int, onward: Sequence[int]) -> None:
    """Run a node's step in an explored frame's interpreter, through some `onward` outcomes, up to any open choice."""
    unpack(frame, nodes, node)
    for outcome in onward[: MAX_SCRIPT_LENGTH - frame.scripted]:
        frame.script[frame.scripted] = outcome
        frame.scripted += 1
    frame.settled = frame.scripted - 1  # so that a choice right after the script halts the step
    frame.branch_probability = 1.0
    game_loop.clear_scratch(frame)
    game_loop.clear_results(frame)
    with suppress(Halted):
        game_loop.advance(frame)
