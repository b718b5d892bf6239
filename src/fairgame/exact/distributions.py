"""Computes the distribution of a sum over a game's edges, such as its turns, one value of the sum at a time."""

import heapq
import math

import numpy as np

from fairgame.arrays import Bools, Float64s, Int64s
from fairgame.concurrency import exclusively, stop_if_cancelled
from fairgame.engine.kernels import ShortLoopKernel
from fairgame.errors import BeyondSolver
from fairgame.exact.graph import END, START, Edges
from fairgame.exact.markov_chain import MarkovChain
from fairgame.exact.scc import Components, find_components
from fairgame.stats.histograms import Histogram

TAIL = 1e-13  # the probability that may be left unprocessed
MAX_WORK = 3e9  # in edges followed
WORK_PER_VALUE = 20_000  # the fixed cost of one value of the sum, for each distinct increment
MAX_CELLS = 200_000_000  # floats held at once


class SumDistribution:
    """Propagates probability mass over pairs of a node and a partial sum, smallest sum first.

    `by_label` is what each label adds to the sum. Mass stops at a `final` node, and enters the histogram if that node
    is also `counted`. Mass that takes a `barred` label is dropped.
    """

    def __init__(
        self, chain: MarkovChain, by_label: Float64s, final: Bools, counted: Bools, barred: Bools | None = None
    ) -> None:
        self.edges = chain.edges
        self.is_final = final
        self.final = np.flatnonzero(final)
        self.counted = np.flatnonzero(counted)
        self.increments = np.unique(np.append(by_label, 0.0))
        self.increment_index = np.searchsorted(self.increments, by_label)  # by label; -1 if it is barred
        self.adds_zero = by_label == 0
        if barred is not None:
            self.increment_index[barred] = -1
            self.adds_zero &= ~barred
        self.monotone = bool(self.increments[0] >= 0)
        self.sccs = find_components(chain.edges, self.adds_zero)
        self.visits = np.zeros(chain.size)  # expected, so far
        self.work = 0.0
        self.pending = {0.0: (np.arange(chain.size) == START).astype(float)}  # the mass at each node, by sum
        self.pending_totals = {0.0: 1.0}
        self.queue = [(0.0, 0.0)]  # a heap of (priority, sum)
        self.chances: dict[float, float] = {}  # of each final sum
        self.counted_chance = 0.0

    def histogram(self) -> Histogram:
        """Return the part of the distribution that has been computed so far."""
        with exclusively(self):
            return Histogram.of(np.array(list(self.chances), float), np.array(list(self.chances.values()), float))

    def run(self, chance: float = math.inf, below: float = math.inf, tail: float = TAIL) -> "SumDistribution":
        """Continue until `chance` is counted, all sums under `below` are done, or only `tail` is left.

        The first two limits apply only if the sum never falls. Whether it succeeds does not depend on earlier calls.
        """
        with exclusively(self):
            while self.queue and math.fsum(self.pending_totals.values()) > tail:
                if self.monotone and (self.counted_chance >= chance or self.queue[0][1] >= below):
                    break
                stop_if_cancelled()
                self._process_next()
        return self

    def count_arrivals(self, value: float) -> float:
        """Count the games that end on reaching this sum, without playing on. Return their probability."""
        return self._count(value, self.pending[value]) if value in self.pending else 0.0

    def _count(self, value: float, mass: Float64s) -> float:
        """Record the mass at counted nodes under this sum, and return it. Clear the mass at all final nodes."""
        chance = float(mass[self.counted].sum())
        mass[self.final] = 0.0
        if chance:
            self.chances[value] = self.chances.get(value, 0.0) + chance
            self.counted_chance += chance
        return chance

    def _process_next(self) -> None:
        """Propagate the mass that has the next sum until it stops or its sum changes."""
        _, value = self.queue[0]
        mass, size = self.pending[value], len(self.visits)
        if (len(self.pending) - 1 + len(self.increments)) * size > MAX_CELLS:
            self.work = math.inf
        self._check_work()
        onward = np.zeros((len(self.increments), size))
        edges_followed = _propagate(
            self.edges, self.sccs, self.increment_index, self.adds_zero, self.is_final, mass, onward, self.visits
        )
        self.work += edges_followed + (WORK_PER_VALUE + size) * len(self.increments) + 100 * (len(self.queue) - 1)
        self._check_work()
        heapq.heappop(self.queue)
        del self.pending[value], self.pending_totals[value]
        self._count(value, mass)
        chances = onward.sum(axis=1).tolist()
        for increment, arrived, chance in zip(self.increments.tolist(), onward, chances, strict=True):
            if chance:  # rounded, so that sums which differ only by rounding error are one value
                self._add_pending(float(f"{value + increment:.14g}"), arrived, chance)

    def _check_work(self) -> None:
        if self.work > MAX_WORK:
            raise BeyondSolver("The distribution behind this figure is too wide to work out exactly. Simulate it.")

    def _add_pending(self, value: float, arrived: Float64s, chance: float) -> None:
        if value in self.pending:
            self.pending[value] += arrived
        else:  # if sums can fall too, they are processed in order of arrival
            self.pending[value] = arrived.copy() if len(self.increments) > 2 else arrived
            heapq.heappush(self.queue, (value if self.monotone else self.work, value))
        self.pending_totals[value] = self.pending_totals.get(value, 0.0) + chance


def end_mask(chain: MarkovChain) -> Bools:
    """Return a mask of the nodes that is true at `END` alone."""
    return np.arange(chain.size) == END


@ShortLoopKernel
def _propagate(
    edges: Edges,
    sccs: Components,
    increment_index: Int64s,
    adds_zero: Bools,
    final: Bools,
    mass: Float64s,
    onward: Float64s,
    visits: Float64s,
) -> float:
    """Move mass along edges that add 0, until it is at a final node or has taken another edge into `onward`.

    Return the number of edges followed, or infinity if that is too many.
    """
    edges_followed = 0.0
    for scc in range(len(sccs.closed) - 1, -1, -1):
        start = sccs.first[scc]
        end = sccs.first[scc + 1]
        entered = 0.0
        while True:
            moved = 0.0
            for index in range(end - 1, start - 1, -1):
                node = sccs.order[index]
                if mass[node] and not final[node]:
                    moved += mass[node]
                    edges_followed += _empty_node(edges, node, increment_index, adds_zero, mass, onward, visits)
            entered = max(entered, moved)
            if end - start == 1 or moved <= entered * 1e-17:
                break
            if edges_followed > MAX_WORK / 10:
                return math.inf
    return edges_followed


def _empty_node(
    edges: Edges,
    node: int,
    increment_index: Int64s,
    adds_zero: Bools,
    mass: Float64s,
    onward: Float64s,
    visits: Float64s,
) -> int:
    """Send on all the mass at a node, summing its self-loops in closed form. Return the number of its edges."""
    start = edges.first[node]
    end = edges.first[node + 1]
    leaving = 0.0
    for edge in range(start, end):
        label = edges.label[edge]
        if edges.target[edge] != node or not adds_zero[label]:
            leaving += edges.chance[label]
    node_visits = mass[node] / leaving if leaving else 0.0
    mass[node] = 0.0
    visits[node] += node_visits
    for edge in range(start, end):
        label, target = edges.label[edge], edges.target[edge]
        if adds_zero[label]:
            mass[target] += node_visits * edges.chance[label] if target != node else 0.0
        elif increment_index[label] >= 0:
            onward[increment_index[label], target] += node_visits * edges.chance[label]
    return int(end - start)
