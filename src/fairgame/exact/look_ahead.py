"""Idle cores expand nodes ahead of the explorer, which then only has to add their branches to the graph.

Nodes are dealt out in blocks. The explorer never waits: it expands a block itself unless the list is ready, and it adds
lists in the order of their nodes. So the graph is the same whatever the helpers do.
"""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from enum import IntEnum
from typing import NamedTuple

import numpy as np

from fairgame.arrays import Int64s
from fairgame.engine.kernels import BoundKernel, ShortLoopKernel
from fairgame.engine.runtime.frame import Frame
from fairgame.engine.runtime.primitives import load_acquire, store_release
from fairgame.exact.branch_list import MAX_BRANCHES
from fairgame.exact.branches import Expander, SoFar, expand, new_expander
from fairgame.exact.graph_builder import Count, GraphBuilder

MAX_HELPERS = 3  # with more, adding the branches would be all that takes time
SLOTS = 60  # a multiple of every number of helpers, so that each slot has one writer
LEAD = 12  # the blocks that a helper leaves to an explorer that has caught up with it
REST_SECONDS = 0.0001  # of a helper that finds nothing to do


class Posted(IntEnum):
    """What the explorer tells its helpers."""

    BLOCK = 0  # the one that it has come to
    NODES = 1  # whose keys may be read


class Ring(NamedTuple):
    """The lists that helpers fill. That of a block is in slot `block % SLOTS`."""

    lists: Int64s
    blocks: Int64s  # by slot: the block whose whole list it has, or -1
    posted: Int64s  # indexed by `Posted`
    block_size: int  # in nodes


def new_ring(lists: Int64s, block_size: int) -> Ring:
    return Ring(lists, np.full(SLOTS, -1, np.int64), np.zeros(len(Posted), np.int64), block_size)


def no_ring() -> Ring:
    """Return the ring of an explorer that works alone: all its nodes are in one block, which is never ready."""
    return new_ring(np.empty((0, 0), np.int64), np.iinfo(np.int32).max)


def is_ready(ring: Ring, block: int) -> bool:
    return load_acquire(ring.blocks, block % SLOTS) == block


def post(ring: Ring, builder: GraphBuilder) -> None:
    """Let the helpers reuse the slots that the explorer has passed, and read the nodes that it has added."""
    store_release(ring.posted, Posted.BLOCK, builder.counts[Count.NODE] // ring.block_size)
    store_release(ring.posted, Posted.NODES, builder.nodes.size[0])


@contextmanager
def looking_ahead(frames: list[Frame], builder: GraphBuilder, ring: Ring) -> Iterator[None]:
    """Run a helper for each frame meanwhile. The builder's arrays must not be grown within this context."""
    stopped = threading.Event()

    def serve(kernel: BoundKernel, block: int) -> None:
        while not stopped.wait(REST_SECONDS):
            block = kernel(block)

    kernels = [
        BoundKernel(_expand_blocks, t, new_expander(t.position_size), builder, ring, len(frames), numbers=(0,))
        for t in frames
    ]
    threads = [threading.Thread(target=serve, args=(one, first), daemon=True) for first, one in enumerate(kernels)]
    for thread in threads:
        thread.start()
    try:
        yield
    finally:
        stopped.set()
        ring.posted[Posted.NODES] = 0
        for thread in threads:
            thread.join()


@ShortLoopKernel
def _expand_blocks(t: Frame, expander: Expander, builder: GraphBuilder, ring: Ring, stride: int, block: int) -> int:
    """Expand every `stride`th block from `block` on, while there are nodes and free slots. Return the next one.

    A block that fails, or is too large for a list, is left to the explorer.
    """
    while True:
        reached = load_acquire(ring.posted, Posted.BLOCK)
        if block <= reached + 1:
            block += (reached + LEAD - block) // stride * stride
        end = (block + 1) * ring.block_size
        if block >= reached + SLOTS or end > load_acquire(ring.posted, Posted.NODES):
            return block
        expander.so_far[SoFar.BRANCHES] = 0
        branches = ring.lists[block % SLOTS]
        if expand(t, expander, builder, branches, end - ring.block_size, end, MAX_BRANCHES)[0] == end:
            store_release(ring.blocks, block % SLOTS, block)
        block += stride
