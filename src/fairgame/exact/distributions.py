"""The distribution of a sum over a game's edges, such as its turns, found one value of the sum at a time."""

import heapq
import math

import numpy as np

from fairgame.arrays import Bools, Float64s, Int64s
from fairgame.engine.kernels import Kernel
from fairgame.errors import BeyondSolver
from fairgame.exact.graph import END, START, Edges
from fairgame.exact.markov_chain import Chain
from fairgame.exact.scc import Components, components
from fairgame.stats.histograms import Histogram

TAIL = 1e-13
MOST_PASSES, LEVEL_PASSES, MOST_CELLS = 3e9, 20_000, 200_000_000


class Levels:
    """Holds the chance of being at each node with each sum so far, and plays out the least sum first.

    A game leaves at a `final` node, and is dropped at a `barred` label. Only those that reach `counted` nodes count.
    """

    def __init__(
        self, chain: Chain, by_label: Float64s, final: Bools, counted: Bools, barred: Bools | None = None
    ) -> None:
        self.edges, self.final, self.counted = chain.edges, np.flatnonzero(final), np.flatnonzero(counted)
        self.rises = np.unique(np.append(by_label, 0.0))
        self.row = np.searchsorted(self.rises, by_label)
        self.level = by_label == 0
        if barred is not None:
            self.row[barred], self.level = -1, self.level & ~barred
        self.parts, self.is_final = components(chain.edges, self.level), final
        self.visits, self.passes = np.zeros(chain.size), 0.0
        self.waiting = {0.0: (np.arange(chain.size) == START).astype(float)}
        self.queue = [(0.0, 0.0)]
        self.left = {0.0: 1.0}
        self.found: dict[float, float] = {}
        self.reached, self.rising = 0.0, bool(self.rises[0] >= 0)

    def histogram(self) -> Histogram:
        return Histogram.of(np.array(list(self.found), float), np.array(list(self.found.values()), float))

    def run(self, chance: float = math.inf, below: float = math.inf, tail: float = TAIL) -> "Levels":
        """Go on until that much chance is counted, all sums below a bound are played out, or only a tail is left."""
        self._check_work()
        while self.queue and math.fsum(self.left.values()) > tail:
            if self.rising and (self.reached >= chance or self.queue[0][1] >= below):
                break
            self._play(heapq.heappop(self.queue)[1])
        return self

    def settled_at(self, value: float) -> float:
        """Count the games that end on arriving at this sum, without playing on. Return their chance."""
        return self._count(value, self.waiting[value]) if value in self.waiting else 0.0

    def _count(self, value: float, mass: Float64s) -> float:
        chance = float(mass[self.counted].sum())
        mass[self.final] = 0.0
        if chance:
            self.found[value] = self.found.get(value, 0.0) + chance
            self.reached += chance
        return chance

    def _play(self, value: float) -> None:
        mass, size = self.waiting.pop(value), len(self.visits)
        del self.left[value]
        if (len(self.waiting) + len(self.rises)) * size > MOST_CELLS:
            self.passes = math.inf
        self._check_work()
        onward = np.zeros((len(self.rises), size))
        spent = _play_out(self.edges, self.parts, self.row, self.level, self.is_final, mass, onward, self.visits)
        self.passes += spent + (LEVEL_PASSES + size) * len(self.rises) + 100 * len(self.left)
        self._check_work()
        self._count(value, mass)
        for rise, arrived, chance in zip(self.rises.tolist(), onward, onward.sum(axis=1).tolist(), strict=True):
            if chance:
                self._add(float(f"{value + rise:.14g}"), arrived, chance)

    def _check_work(self) -> None:
        if self.passes > MOST_PASSES:
            raise BeyondSolver("The distribution behind this figure is too wide to work out exactly. Simulate it.")

    def _add(self, value: float, arrived: Float64s, chance: float) -> None:
        if value in self.waiting:
            self.waiting[value] += arrived
        else:  # where sums can fall too, they take turns
            self.waiting[value] = arrived.copy() if len(self.rises) > 2 else arrived
            heapq.heappush(self.queue, (value if self.rising else self.passes, value))
        self.left[value] = self.left.get(value, 0.0) + chance


def only_end(chain: Chain) -> Bools:
    return np.arange(chain.size) == END


@Kernel
def _play_out(
    edges: Edges,
    parts: Components,
    row: Int64s,
    level: Bools,
    final: Bools,
    mass: Float64s,
    onward: Float64s,
    visits: Float64s,
) -> float:
    """Move the mass along level edges until it takes another or is at a final node. Return the edges passed."""
    passes = 0.0
    for part in range(len(parts.closed) - 1, -1, -1):
        start, end, entered = parts.first[part], parts.first[part + 1], 0.0
        while True:
            moved = 0.0
            for place in range(end - 1, start - 1, -1):
                node = parts.order[place]
                if mass[node] and not final[node]:
                    moved += mass[node]
                    passes += _leave(edges, node, row, level, mass, onward, visits)
            entered = max(entered, moved)
            if end - start == 1 or moved <= entered * 1e-17:
                break
            if passes > MOST_PASSES / 10:
                return math.inf
    return passes


def _leave(
    edges: Edges, node: int, row: Int64s, level: Bools, mass: Float64s, onward: Float64s, visits: Float64s
) -> int:
    first, last, leaving = edges.first[node], edges.first[node + 1], 0.0
    for edge in range(first, last):
        leaving += 0.0 if edges.target[edge] == node and level[edges.label[edge]] else edges.chance[edges.label[edge]]
    times, mass[node] = mass[node] / leaving if leaving else 0.0, 0.0
    visits[node] += times
    for edge in range(first, last):
        label, target = edges.label[edge], edges.target[edge]
        if level[label]:
            mass[target] += times * edges.chance[label] if target != node else 0.0
        elif row[label] >= 0:
            onward[row[label], target] += times * edges.chance[label]
    return int(last - first)
