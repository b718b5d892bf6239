"""Best play with secrets, in a game of bounded length: one seat's best reply, or an equilibrium of two rivals.

The graph becomes a sparse matrix over the two seats' sequences of choices. Regret minimisation runs on it until best
replies show that neither seat can gain more than a hair: predictive CFR+ (Farina, Kroer and Sandholm, 2021), which ends
small games almost exactly, or discounted CFR (Brown and Sandholm, 2019), which is quicker in large ones.
"""

from typing import NamedTuple

import numpy as np

from fairgame.arrays import Float64s, Int32s, Int64s
from fairgame.engine.kernels import Kernel
from fairgame.errors import TooLarge
from fairgame.exact.graph import END, START, Graph, spans
from fairgame.exact.minimax import MAX, MIN, Arena
from fairgame.simulation.progress import progress

SMALL = 2000  # sequences
SMALL_AIM, AIM, GOOD_ENOUGH = 1e-7, 2e-5, 2e-3  # exploitabilities, against the range of the results
ENTRY_WORK, SEQUENCE_WORK, ROUND_WORK = 12, 100, 200_000


class Sequences(NamedTuple):
    """One seat's situations, each after the one before it. Situation `k` has sequences `first[k]` to `first[k + 1]`.

    Sequence 0 is that of no choice yet.
    """

    first: Int64s
    parent: Int64s


class Equilibrium:
    """`taken` has the chance of each action. Two best replies would together gain `exploitability`."""

    def __init__(self, graph: Graph, arena: Arena, work: float, aim: float = 0.0) -> None:
        from scipy import sparse

        order = arena.parts.order[::-1].copy()
        self.sequence = np.zeros(len(graph.option), np.int64)  # by action
        self.seats = [self._sequences(graph, order[arena.mover[order] == side]) for side in (MAX, MIN)]
        last, reach = np.zeros((graph.size, 2), np.int64), np.zeros(graph.size)
        endings = int((graph.edges.target == END).sum())
        places, weights = np.zeros((2, endings), np.int64), np.zeros(endings)
        _trace(arena, order, self.sequence, last, reach, places, weights)
        for index, (seat, examples) in enumerate(self.seats):
            seat.parent[:] = last[examples, index]
        self.first, self.second = (seat for seat, _ in self.seats)
        sizes = int(self.first.first[-1]), int(self.second.first[-1])
        self.matrix = sparse.csr_array((weights, (places[0], places[1])), sizes)
        self.opposite = (-self.matrix.T).tocsr()
        self.scale = float(np.ptp(np.append(arena.reward, 0))) or 1.0
        self.work, self.exploitability = 0.0, 0.0
        ways = self._alone() if 1 in sizes else self._against(work, aim)
        mover = np.repeat(arena.mover, np.diff(graph.first_action))
        self.taken = np.ones(len(mover))
        for side, way in zip((MAX, MIN), ways, strict=True):
            self.taken[mover == side] = way[self.sequence[mover == side]]

    def _sequences(self, graph: Graph, nodes: Int32s) -> tuple[Sequences, Int32s]:
        _, earliest, situation = np.unique(graph.knows[nodes], return_index=True, return_inverse=True)
        examples, rank = nodes[np.sort(earliest)], np.argsort(np.argsort(earliest))
        first = np.cumsum(np.append(1, np.diff(graph.first_action)[examples])).astype(np.int64)
        actions, choices = spans(graph.first_action, nodes)
        self.sequence[actions] = actions + np.repeat(first[rank[situation]] - graph.first_action[nodes], choices)
        return Sequences(first, np.zeros(len(examples), np.int64)), examples

    def _alone(self) -> list[Float64s]:
        ways = [np.ones(size) for size in self.matrix.shape]
        _reply(self.first, self.matrix @ np.ones(len(ways[1])), ways[0])
        _reply(self.second, self.opposite @ np.ones(len(ways[0])), ways[1])
        return ways

    def _against(self, work: float, aim: float) -> list[Float64s]:
        seats, matrices = (self.first, self.second), (self.matrix, self.opposite)
        regrets, ways, plans, sums = ([np.zeros(size) for size in self.matrix.shape] for _ in range(4))
        for seat, way, plan in zip(seats, ways, plans, strict=True):
            _normalise(seat, way)
            _realise(seat, way, plan)
        each = 2 * ENTRY_WORK * self.matrix.nnz + SEQUENCE_WORK * sum(self.matrix.shape) + ROUND_WORK
        small = sum(self.matrix.shape) <= SMALL
        aim = aim or (SMALL_AIM if small else AIM)
        best, self.exploitability, rounds, look = ways, np.inf, 0, 8
        with progress("Finding the equilibrium", None, "rounds") as update:
            while self.exploitability > aim * self.scale and (self.work < work or rounds < 8):
                while rounds < look:
                    rounds += 1
                    weights = (1.0, 0.0, 1.0) if small else (1 - 1 / (rounds**1.5 + 1), 0.5, 0.0)
                    for me in (0, 1):
                        _learn(seats[me], matrices[me] @ plans[1 - me], regrets[me], ways[me], *weights)
                        _realise(seats[me], ways[me], plans[me])
                        sums[me] += plans[me] * float(rounds) ** 2
                    update(rounds)
                self.work, look = rounds * each, look + max(look // 8, 8)
                for mixes in (sums, ways) if small else (sums,):
                    tried = [mix.copy() for mix in mixes]
                    if (gap := self._gap(tried)) < self.exploitability:
                        best, self.exploitability = tried, gap
        if self.exploitability > GOOD_ENOUGH * self.scale:
            raise TooLarge(f"No equilibrium was found in time: a seat could still gain {self.exploitability:.2g}.")
        return best

    def _gap(self, ways: list[Float64s]) -> float:
        """Turn weights into chances, and return what best replies to them would gain."""
        gained = 0.0
        for me, (seat, other, matrix) in enumerate(
            [(self.first, self.second, self.opposite), (self.second, self.first, self.matrix)]
        ):
            _normalise(seat, ways[me])
            _realise(seat, ways[me], plan := np.zeros(len(ways[me])))
            gained += _reply(other, matrix @ plan, np.zeros(len(ways[1 - me])))
        return max(gained, 0.0)


@Kernel
def _trace(
    arena: Arena, order: Int32s, sequence: Int64s, last: Int64s, reach: Float64s, places: Int64s, weights: Float64s
) -> None:
    """Find each node's chance and each seat's last sequence there, and list the endings."""
    edges, count = arena.edges, 0
    reach[START] = 1.0
    for node in order:
        for action in range(arena.first_action[node], arena.first_action[node + 1]):
            first = sequence[action] if arena.mover[node] == MAX else last[node, 0]
            second = sequence[action] if arena.mover[node] == MIN else last[node, 1]
            for edge in range(edges.first[action], edges.first[action + 1]):
                target, chance = edges.target[edge], reach[node] * edges.chance[edges.label[edge]]
                if target == END:
                    places[0, count], places[1, count] = first, second
                    weights[count], count = chance * arena.reward[edges.label[edge]], count + 1
                else:
                    last[target, 0], last[target, 1], reach[target] = first, second, reach[target] + chance


@Kernel
def _realise(seat: Sequences, way: Float64s, plan: Float64s) -> None:
    """Turn the chance of each choice into the chance of each whole sequence."""
    plan[0] = 1.0
    for situation in range(len(seat.parent)):
        for sequence in range(seat.first[situation], seat.first[situation + 1]):
            plan[sequence] = plan[seat.parent[situation]] * way[sequence]


@Kernel
def _normalise(seat: Sequences, way: Float64s) -> None:
    for situation in range(len(seat.parent)):
        _share_out(way, seat.first[situation], seat.first[situation + 1])


def _share_out(way: Float64s, first: int, last: int) -> None:
    total = 0.0
    for sequence in range(first, last):
        total += way[sequence]
    for sequence in range(first, last):
        way[sequence] = way[sequence] / total if total > 0.0 else 1.0 / (last - first)


@Kernel
def _learn(
    seat: Sequences, gains: Float64s, regrets: Float64s, way: Float64s, good: float, bad: float, again: float
) -> None:
    """Add this round's regrets, keep these parts of `good` and `bad` ones, and choose as if they will come `again`."""
    for situation in range(len(seat.parent) - 1, -1, -1):
        first, last, mean = seat.first[situation], seat.first[situation + 1], 0.0
        for sequence in range(first, last):
            mean += way[sequence] * gains[sequence]
        for sequence in range(first, last):
            regret = regrets[sequence] + gains[sequence] - mean
            regrets[sequence] = regret * (good if regret > 0.0 else bad)
            way[sequence] = max(regrets[sequence] + again * (gains[sequence] - mean), 0.0)
        _share_out(way, first, last)
        gains[seat.parent[situation]] += mean


@Kernel
def _reply(seat: Sequences, gains: Float64s, way: Float64s) -> float:
    """Set the best choice in each situation, and return what they gain."""
    for situation in range(len(seat.parent) - 1, -1, -1):
        best = seat.first[situation]
        for sequence in range(seat.first[situation], seat.first[situation + 1]):
            best, way[sequence] = sequence if gains[sequence] > gains[best] else best, 0.0
        way[best] = 1.0
        gains[seat.parent[situation]] += gains[best]
    return float(gains[0])
