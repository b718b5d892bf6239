"""Splits a graph into strongly connected components, by Tarjan's method."""

from typing import NamedTuple

import numpy as np

from fairgame.arrays import Bools, Float64s, Int32s
from fairgame.engine.kernels import Kernel
from fairgame.engine.runtime.primitives import prefetch
from fairgame.exact.graph import Edges

AHEAD = 8  # nodes that a sweep gets through while memory answers


class Components(NamedTuple):
    """Component `k` is `order[first[k]:first[k + 1]]`. No edge leads to a later component.

    Within one, nodes stand in the order in which a depth-first search left them, so most edges lead to earlier ones.
    """

    order: Int32s
    first: Int32s
    of_node: Int32s
    closed: Bools  # no edge leaves it

    @property
    def closed_nodes(self) -> Bools:
        return self.closed[self.of_node]


def look_ahead(edges: Edges, parts: Components, by_node: Float64s, place: int, step: int) -> None:
    """Fetch what a sweep by this step through the order will soon need. It lies all over memory."""
    if 0 <= place + 2 * AHEAD * step < len(parts.order):
        far, near = parts.order[place + 2 * AHEAD * step], parts.order[place + AHEAD * step]
        prefetch(edges.first, far)
        prefetch(by_node, far)
        fetch_edges(edges, near)
        soon = parts.order[place + AHEAD // 2 * step]
        for edge in range(edges.first[soon], edges.first[soon + 1]):
            prefetch(by_node, edges.target[edge])


def fetch_edges(edges: Edges, index: int) -> None:
    prefetch(edges.target, edges.first[index])
    prefetch(edges.label, edges.first[index])


def components(edges: Edges, followed: Bools | None = None) -> Components:
    """Return the components of the edges whose labels are followed."""
    size = len(edges.first) - 1
    followed = np.zeros(0, bool) if followed is None else followed
    numbers = (np.zeros(length, np.int32) for length in (size, size + 1, size))
    found = Components(*numbers, np.zeros(size, bool))  # type: ignore[call-arg, arg-type]
    count = _search(edges, followed, found, np.zeros(size, np.int32), np.empty((3, size + 1), np.int32))
    return found._replace(first=found.first[: count + 1].copy(), closed=found.closed[:count].copy())


@Kernel
def _search(edges: Edges, followed: Bools, found: Components, low: Int32s, path: Int32s) -> int:
    """`path` has the nodes being searched, their next edges and their ranks. Those that wait fill `order`'s end."""
    size = len(low)
    done, waiting, rank, count = size + 1, size, 0, 0
    for root in range(size):
        depth, node = 0, root
        while low[root] != done:
            if not low[node]:
                rank += 1
                low[node], path[0, depth], path[1, depth], path[2, depth] = rank, node, edges.first[node], rank
                for edge in range(edges.first[node], edges.first[node + 1]):
                    prefetch(low, edges.target[edge])
                    prefetch(edges.first, edges.target[edge])
            edge = _next_unseen(edges, followed, low, node, path[1, depth])
            if edge < edges.first[node + 1]:
                path[1, depth] = edge
                depth, node = depth + 1, edges.target[edge]
                continue
            waiting -= 1
            found.order[waiting] = node
            if low[node] == path[2, depth]:
                waiting = _close(edges, followed, found, low, waiting, count)
                count += 1
            depth -= 1
            node = path[0, max(depth, 0)]
    return count


def _next_unseen(edges: Edges, followed: Bools, low: Int32s, node: int, edge: int) -> int:
    lowest, end = low[node], edges.first[node + 1]
    while edge < end:
        if _follows(edges, followed, edge):
            if not low[edges.target[edge]]:
                break
            lowest = min(lowest, low[edges.target[edge]])
        edge += 1
    low[node] = lowest
    return edge


def _follows(edges: Edges, followed: Bools, edge: int) -> bool:
    """With no flags all edges are followed, and their labels need not be read."""
    return not len(followed) or bool(followed[edges.label[edge]])


def _close(edges: Edges, followed: Bools, found: Components, low: Int32s, waiting: int, count: int) -> int:
    """Move the component of the node that was left last out of those that wait, and return where the rest begin."""
    size, order, rank = len(low), found.order, low[found.order[waiting]]
    end = waiting
    while end < size and low[order[end]] >= rank:
        low[order[end]], found.of_node[order[end]] = size + 1, count
        end += 1
    members, first, closed = end - waiting, found.first[count], True
    for index in range(members // 2):
        order[waiting + index], order[end - 1 - index] = order[end - 1 - index], order[waiting + index]
    for index in range(members):
        node = order[first + index] = order[waiting + index]
        for edge in range(edges.first[node], edges.first[node + 1]) if closed else range(0):
            closed &= not _follows(edges, followed, edge) or found.of_node[edges.target[edge]] == count
    found.first[count + 1], found.closed[count] = first + members, closed
    return end
