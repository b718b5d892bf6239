"""Splits a graph into strongly connected components (SCCs), by an iterative form of Tarjan's algorithm."""

from typing import NamedTuple

import numpy as np

from fairgame.arrays import Bools, Float64s, Int32s
from fairgame.engine.kernels import ShortLoopKernel
from fairgame.engine.runtime.primitives import prefetch
from fairgame.exact.graph import Edges

PREFETCH_DISTANCE = 8  # the nodes that a sweep handles in the time of one read from main memory
LARGE_COMPONENT = 2000  # nodes. A smaller one stays in a core's cache


class Components(NamedTuple):
    """The components in reverse topological order: no edge leads to a later one.

    Component `k` is `order[first[k]:first[k + 1]]`. Its nodes are in depth-first post-order, so most edges lead to
    earlier nodes.
    """

    order: Int32s
    first: Int32s
    of_node: Int32s  # each node's component
    closed: Bools  # by component: no edge leaves it

    @property
    def closed_nodes(self) -> Bools:
        """A mask of the nodes that are in closed components."""
        return self.closed[self.of_node]


def prefetch_ahead(edges: Edges, sccs: Components, by_node: Float64s, index: int, direction: int) -> None:
    """Prefetch the scattered data that a sweep will soon read. It is at `index` of the order, going by 1 or -1."""
    if 0 <= index + 2 * PREFETCH_DISTANCE * direction < len(sccs.order):
        far = sccs.order[index + 2 * PREFETCH_DISTANCE * direction]
        near = sccs.order[index + PREFETCH_DISTANCE * direction]
        prefetch(edges.first, far)
        prefetch(by_node, far)
        prefetch_edges(edges, near)
        soon = sccs.order[index + PREFETCH_DISTANCE // 2 * direction]
        for edge in range(edges.first[soon], edges.first[soon + 1]):
            prefetch(by_node, edges.target[edge])


def prefetch_edges(edges: Edges, index: int) -> None:
    prefetch(edges.target, edges.first[index])
    prefetch(edges.label, edges.first[index])


def find_components(edges: Edges, followed: Bools | None = None) -> Components:
    """Return the components of the graph, counting only edges whose labels are `followed` if that is given."""
    size = len(edges.first) - 1
    followed = np.zeros(0, bool) if followed is None else followed
    sccs = Components(
        order=np.zeros(size, np.int32),
        first=np.zeros(size + 1, np.int32),
        of_node=np.zeros(size, np.int32),
        closed=np.zeros(size, bool),
    )
    count = _tarjan(edges, followed, sccs, np.zeros(size, np.int32), np.empty((3, size + 1), np.int32))
    return sccs._replace(first=sccs.first[: count + 1].copy(), closed=sccs.closed[:count].copy())


def in_sweep_order(sccs: Components) -> Components:
    """Put the nodes of each large component in reverse breadth-first order, in place, and return the components.

    A sweep then reads memory in order, and follows play: on a cyclic race that is over six times as fast.
    """
    for scc in np.flatnonzero(np.diff(sccs.first) >= LARGE_COMPONENT):
        nodes = sccs.order[sccs.first[scc] : sccs.first[scc + 1]]
        nodes[:] = np.sort(nodes)[::-1]
    return sccs


@ShortLoopKernel
def _tarjan(edges: Edges, followed: Bools, sccs: Components, lowlink: Int32s, path: Int32s) -> int:
    """Fill in `sccs`, and return their number.

    `path` is the depth-first stack, in three rows: the node, its next edge and its preorder number. Finished nodes that
    have no component yet are stacked at the end of `sccs.order`, from `stack_top` on. `lowlink` is 0 for a node not yet
    seen, and `done` for one that has its component.
    """
    size = len(lowlink)
    done = size + 1
    stack_top = size
    preorder = 0
    count = 0
    for root in range(size):
        depth = 0
        node = root
        while lowlink[root] != done:
            if not lowlink[node]:
                preorder += 1
                lowlink[node] = preorder
                path[0, depth] = node
                path[1, depth] = edges.first[node]
                path[2, depth] = preorder
                for edge in range(edges.first[node], edges.first[node + 1]):
                    prefetch(lowlink, edges.target[edge])
                    prefetch(edges.first, edges.target[edge])
            edge = _next_unseen(edges, followed, lowlink, node, path[1, depth])
            if edge < edges.first[node + 1]:
                path[1, depth] = edge
                depth += 1
                node = edges.target[edge]
                continue
            stack_top -= 1
            sccs.order[stack_top] = node
            if lowlink[node] == path[2, depth]:
                stack_top = _pop_component(edges, followed, sccs, lowlink, stack_top, count)
                count += 1
            depth -= 1
            node = path[0, max(depth, 0)]
    return count


def _next_unseen(edges: Edges, followed: Bools, lowlink: Int32s, node: int, edge: int) -> int:
    """Return a node's next edge to an unseen node, or the end of its edges. Update its lowlink on the way."""
    lowest = lowlink[node]
    end = edges.first[node + 1]
    while edge < end:
        if _follows(edges, followed, edge):
            if not lowlink[edges.target[edge]]:
                break
            lowest = min(lowest, lowlink[edges.target[edge]])
        edge += 1
    lowlink[node] = lowest
    return edge


def _follows(edges: Edges, followed: Bools, edge: int) -> bool:
    """Return whether an edge is followed. With an empty mask all are, and their labels need not be read."""
    return not len(followed) or bool(followed[edges.label[edge]])


def _pop_component(edges: Edges, followed: Bools, sccs: Components, lowlink: Int32s, stack_top: int, count: int) -> int:
    """Move the component of the node on top of the stack into place as number `count`. Return the new top."""
    size = len(lowlink)
    order = sccs.order
    root_lowlink = lowlink[sccs.order[stack_top]]
    end = stack_top
    while end < size and lowlink[order[end]] >= root_lowlink:
        lowlink[order[end]] = size + 1
        sccs.of_node[order[end]] = count
        end += 1
    members = end - stack_top
    first = sccs.first[count]
    closed = True
    for index in range(members // 2):
        order[stack_top + index], order[end - 1 - index] = order[end - 1 - index], order[stack_top + index]
    for index in range(members):
        node = order[first + index] = order[stack_top + index]
        if closed:
            for edge in range(edges.first[node], edges.first[node + 1]):
                closed &= not _follows(edges, followed, edge) or sccs.of_node[edges.target[edge]] == count
    sccs.first[count + 1] = first + members
    sccs.closed[count] = closed
    return end
