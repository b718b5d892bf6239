"""The explorer's kernels: they expand nodes in the order in which they were found, and add their branches."""

from fairgame.arrays import Int64s
from fairgame.engine.kernels import ShortLoopKernel
from fairgame.engine.runtime.frame import Frame
from fairgame.exact.branch_list import Cell, Head, append, clear
from fairgame.exact.branches import Expander, SoFar, expand
from fairgame.exact.graph import END, START
from fairgame.exact.graph_builder import Count, GraphBuilder, add_branches, has_room_for_list
from fairgame.exact.look_ahead import SLOTS, Ring, is_ready, post
from fairgame.players.intern_table import has_room, intern_key
from fairgame.players.state_keys import pack

OWN_BRANCHES = 128  # in a list that the explorer fills itself, so that it stays in the fastest cache


@ShortLoopKernel
def add_start_node(t: Frame, expander: Expander, builder: GraphBuilder, branches: Int64s, rotations: Int64s) -> None:
    """Create `END` and `START`, with an equally likely edge from `START` to the frame's position in each rotation.

    `branches` must be all zeros.
    """
    intern_key(builder.effects, branches, builder.effect_size)
    for node in (END, START):
        expander.key.int64s[0] = -1 - node  # no position packs to an int64 whose last byte has its top bit set
        intern_key(builder.nodes, expander.key.int64s, 1)
    builder.counts[Count.NODE] = START
    for rotation in rotations:
        clear(branches)
        t.rotation = rotation
        key_length = pack(t, t.script, 0, expander.key)
        record = append(branches, expander.key.int64s, key_length, int(Head.NO_EFFECT), 1.0, float(len(rotations)))
        if rotation == rotations[len(rotations) - 1]:
            branches[record + Cell.OPTION] = branches[record + Cell.OPENED] = branches[record + Cell.INFO_STATE] = 0
        add_branches(builder, branches)


@ShortLoopKernel
def run_branches(t: Frame, expander: Expander, builder: GraphBuilder, own: Int64s, ring: Ring, limit: int) -> int:
    """Go on until all nodes are expanded, an array needs to grow, or the graph has had `limit` branches.

    Return 0, or the status of a branch that failed. `own` is a list for the branches that no helper has run.
    """
    counts = builder.counts
    status = 0
    while not status and _has_work(builder, limit) and _has_room(t, expander, builder, len(own)):
        node, most = counts[Count.NODE], limit - counts[Count.BRANCHES]
        block = node // ring.block_size
        is_at_start = node == block * ring.block_size and not expander.so_far[SoFar.BRANCHES]
        if is_at_start and is_ready(ring, block) and ring.lists[block % SLOTS, Head.BRANCHES] <= most:
            branches = ring.lists[block % SLOTS]
        else:
            branches, end = own, min((block + 1) * ring.block_size, builder.nodes.size[0])
            status = expand(t, expander, builder, own, node, end, min(most, OWN_BRANCHES))[1]
        add_branches(builder, branches)
        counts[Count.BRANCHES] += branches[Head.BRANCHES]
        counts[Count.CUTS] += branches[Head.CUTS]
        counts[Count.LISTED_CELLS] += branches[Head.END] + branches[Head.EFFECTS] * builder.effect_size
        post(ring, builder)
    return status


def _has_work(builder: GraphBuilder, limit: int) -> bool:
    return bool(builder.counts[Count.BRANCHES] < limit and builder.counts[Count.NODE] < builder.nodes.size[0])


def _has_room(t: Frame, expander: Expander, builder: GraphBuilder, list_length: int) -> bool:
    """Return whether there is room for a list of branches, and for the pauses within steps that they may come to."""
    trails = builder.trails
    has_room_for_pauses = not t.merges or (
        has_room(trails.keys, OWN_BRANCHES, OWN_BRANCHES * len(expander.key.int64s))
        and trails.keys.size[0] + OWN_BRANCHES <= len(trails.target)
        and builder.nodes.size[0] + OWN_BRANCHES <= len(builder.laps)
    )
    return bool(has_room_for_pauses and has_room_for_list(builder, list_length, t.remembers))
