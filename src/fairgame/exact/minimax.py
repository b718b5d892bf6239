"""Best play where there are no secrets: one side that maximises, or two opposed, with chance and with cycles.

Values are counted from that of a game with no end. Value iteration gives a first guess, which can be wrong where a side
may stall. Strategy iteration then values each guess exactly, and stops only when neither side has a better reply: no
better action anywhere, and no way to keep the game going for ever where that would beat its value.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from fairgame.authoring.errors import BeyondSolver
from fairgame.bots.pools import Numbers
from fairgame.exact import linear
from fairgame.exact.chains import Chain
from fairgame.exact.components import Components
from fairgame.exact.graphs import END, START, Edges, Flags, Graph, Reals
from fairgame.exact.policies import edges_under
from fairgame.native.kernels import Kernel

MAX, MIN, NEITHER = 1, -1, 0
EQUAL = 1e-13  # actions this close, against the largest result, are worth the same
MOST_ROUNDS, MOST_TIDYINGS, SWEEPS = 300, 3, 150


class Arena(NamedTuple):
    """A graph with a side for each node, or 0 for chance, and a reward for each label."""

    first_action: Numbers
    edges: Edges
    parts: Components
    mover: NDArray[np.int8]
    reward: Reals


class Minimax:
    """`run` leaves an action for each node in `policy`, what each action is `worth`, and a bound on the `error`."""

    def __init__(self, graph: Graph, arena: Arena) -> None:
        self.graph, self.arena = graph, arena
        self.scale = float(np.abs(arena.reward).max()) or 1.0
        self.policy, self.values = graph.first_action[:-1].copy(), np.zeros(graph.size)
        self.worth, self.owner = (
            np.zeros(len(graph.option)),
            np.repeat(np.arange(graph.size, dtype=np.int32), np.diff(graph.first_action)),
        )
        self.equal, self.error, self.horizon = EQUAL * self.scale, 0.0, 1.0
        self.opposed = bool((arena.mover == MIN).any())

    def run(self) -> "Minimax":
        self._sweep(NEITHER)
        self._attract(NEITHER, self.policy, measured=True)
        tidy, tidyings = True, 1
        for _ in range(MOST_ROUNDS):
            self._evaluate()
            if (self.opposed and (self._improve(MAX) or self._stall(MAX))) or self._improve(NEITHER):
                tidy = False
            elif self._attract(MIN, self.policy.copy(), measured=False) or (not tidy and tidyings < MOST_TIDYINGS):
                stalls = self._attract(NEITHER, self.policy, measured=True)
                tidy, tidyings = not stalls, tidyings + (not stalls)
            else:
                self.error += float(self._gains().max(initial=0.0)) * self.horizon
                return self
        raise BeyondSolver("The bounds on best play did not meet.")

    def _evaluate(self) -> None:
        chain = Chain(edges_under(self.graph, self.policy), self.graph.labels)
        self.values[chain.parts.closed_nodes] = 0.0
        gains = chain.means(self.arena.reward, chain.everywhere)
        residual = linear.backward(chain.edges, chain.parts, gains, self.values, chain.all_labels)
        self.horizon, self.error = chain.horizon, residual * chain.horizon
        self.equal = max(EQUAL * self.scale, 2 * self.error)
        _worths(self.arena, self.values, self.worth)

    def _gains(self) -> Reals:
        """Return what each action would gain its side over the one that is taken."""
        return (self.worth - self.worth[self.policy[self.owner]]) * self.arena.mover[self.owner]

    def _improve(self, frozen: int) -> bool:
        """Take better actions for the sides that are not frozen, and say whether there were any."""
        if not (self._gains()[self.arena.mover[self.owner] != frozen] > 2 * self.equal).any():
            return False
        self._sweep(frozen)
        return True

    def _stall(self, frozen: int) -> bool:
        policy = self.policy.copy()
        if stalls := self._attract(frozen, policy, measured=False):
            self.policy = policy
        return stalls

    def _sweep(self, frozen: int) -> None:
        for first, last in linear.batches(self.arena.parts):
            _sweep(self.arena, self.values, self.policy, frozen, self.equal, linear.ROUNDING * self.scale, first, last)
        _worths(self.arena, self.values, self.worth)

    def _attract(self, frozen: int, policy: Numbers, measured: bool) -> bool:
        """Choose among equal actions. Say whether some side can do better by keeping the game going for ever."""
        arena, gains = self.arena, self._gains()
        as_good = (gains >= -self.equal) & (arena.mover[self.owner] != frozen)
        as_good[policy[START:]] = True
        staller = arena.mover * self.values < -self.equal
        lengths = 1 / np.maximum(arena.edges.chance, 1e-200) * measured
        distance = np.where(np.arange(self.graph.size) == END, 0.0, np.inf)
        for first, last in linear.batches(arena.parts):
            _attract(arena, as_good, staller, lengths, distance, policy, first, last)
        return bool((np.abs(self.values[np.isinf(distance)]) > 1000 * self.equal).any())


def worth_of(arena: Arena, values: Reals, action: int) -> float:
    edges, total = arena.edges, 0.0
    for edge in range(edges.first[action], edges.first[action + 1]):
        label = edges.label[edge]
        total += edges.chance[label] * (arena.reward[label] + values[edges.target[edge]])
    return total


@Kernel
def _worths(arena: Arena, values: Reals, worth: Reals) -> None:
    for action in range(len(worth)):
        worth[action] = worth_of(arena, values, action)


@Kernel
def _sweep(
    arena: Arena, values: Reals, policy: Numbers, frozen: int, equal: float, still: float, first: int, last: int
) -> None:
    """Value iteration, in which an action gives way only to one that is clearly better."""
    parts = arena.parts
    for part in range(max(first, 1), last):  # the first component is the end
        start, end = parts.first[part], parts.first[part + 1]
        for _ in range(SWEEPS if end - start > 1 else 1):
            moved = 0.0
            for place in range(start, end):
                node = parts.order[place]
                side, taken = arena.mover[node], policy[node]
                value = worth_of(arena, values, taken)
                for action in range(arena.first_action[node], arena.first_action[node + 1] if side != frozen else 0):
                    if action != taken and side * ((other := worth_of(arena, values, action)) - value) > equal:
                        value, policy[node] = other, action
                moved, values[node] = max(moved, abs(value - values[node])), value
            if moved <= still:
                break


@Kernel
def _attract(
    arena: Arena,
    as_good: Flags,
    staller: Flags,
    lengths: Reals,
    distance: Reals,
    policy: Numbers,
    first: int,
    last: int,
) -> None:
    """Find how far each node is from an end that a side which would like to stall cannot avoid at no cost.

    A node takes the equal action that is nearest the end, with unlikely edges counting as long, or one that stalls.
    """
    parts, edges = arena.parts, arena.edges
    for part in range(max(first, 1), last):
        start, end, moving = parts.first[part], parts.first[part + 1], True
        while moving:
            moving = False
            for place in range(start, end):
                node = parts.order[place]
                nearest, furthest, near, far = math.inf, -1.0, policy[node], policy[node]
                for action in range(arena.first_action[node], arena.first_action[node + 1]):
                    if as_good[action]:
                        away = math.inf
                        for edge in range(edges.first[action], edges.first[action + 1]):
                            through = lengths[edges.label[edge]] + distance[edges.target[edge]]
                            away = through if through < away and edges.target[edge] != node else away
                        if away < nearest:
                            nearest, near = away, action
                        if away > furthest:
                            furthest, far = away, action
                away = furthest if staller[node] else nearest
                if away == math.inf:
                    policy[node] = far if staller[node] else policy[node]
                elif away < distance[node]:
                    distance[node], policy[node], moving = away, near, end - start > 1
