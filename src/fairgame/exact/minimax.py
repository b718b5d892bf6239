"""Best play where there are no secrets: one side that maximises, or two opposed, with chance and with cycles.

Values are counted from that of a game with no end. Value iteration gives a first guess, which can be wrong where a side
may stall. Strategy iteration then values each guess exactly, and stops only when neither side has a better reply: no
better action anywhere, and no way to keep the game going for ever where that would beat its value.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from fairgame.arrays import Bools, Float64s, Int32s
from fairgame.engine.kernels import Kernel
from fairgame.engine.runtime.primitives import prefetch
from fairgame.errors import BeyondSolver
from fairgame.exact import linear
from fairgame.exact.aitken import Moves, leap_values, room_for_moves
from fairgame.exact.graph import END, START, Edges, Graph
from fairgame.exact.markov_chain import Chain
from fairgame.exact.policies import edges_under
from fairgame.exact.scc import AHEAD, Components, fetch_edges

MAX, MIN, NEITHER = 1, -1, 0
EQUAL = 1e-13  # actions this close, against the largest result, are worth the same
MOST_ROUNDS, MOST_TIDYINGS, SWEEPS = 300, 3, 150


class Arena(NamedTuple):
    """A graph with a side for each node, or 0 for chance, and a reward for each label."""

    first_action: Int32s
    edges: Edges
    parts: Components
    mover: NDArray[np.int8]
    reward: Float64s


class Limits(NamedTuple):
    """How far sweeps may go."""

    frozen: int  # the side that keeps its actions
    equal: float
    still: float  # values that move no more than this have settled
    leaping: bool  # a leap can overshoot, so it suits a guess, but not a step that must be an improvement


class Minimax:
    """`run` leaves an action for each node in `policy`, what each action is `worth`, and a bound on the `error`."""

    def __init__(self, graph: Graph, arena: Arena) -> None:
        self.graph, self.arena = graph, arena
        self.scale = float(np.abs(arena.reward).max()) or 1.0
        self.policy, self.values = graph.first_action[:-1].copy(), np.zeros(graph.size)
        self.worth = np.zeros(len(graph.option))
        self.equal, self.error, self.horizon, self.locks_up = EQUAL * self.scale, 0.0, 1.0, True
        self.opposed = bool((arena.mover == MIN).any())

    def run(self) -> "Minimax":
        self._sweep(NEITHER, guessing=True)
        if self._has_ties(NEITHER):
            self._attract(NEITHER, self.policy, measured=True)
        tidy, tidyings = True, 1
        for _ in range(MOST_ROUNDS):
            self._evaluate()
            if (self.opposed and (self._improve(MAX) or self._stall(MAX))) or self._improve(NEITHER):
                tidy = False
            elif self._stalling(MIN) is not None or (not tidy and tidyings < MOST_TIDYINGS):
                stalls = self._attract(NEITHER, self.policy, measured=True)
                tidy, tidyings = not stalls, tidyings + (not stalls)
            else:
                self.error += self._most_gain(NEITHER) * self.horizon
                return self
        raise BeyondSolver("The bounds on best play did not meet. Try --play search.")

    def _evaluate(self) -> None:
        chain = Chain(edges_under(self.graph, self.policy), self.graph.labels)
        self.values[chain.parts.closed_nodes] = 0.0
        gains = chain.means(self.arena.reward, chain.everywhere)
        residual = linear.backward(chain.edges, chain.parts, gains, self.values, chain.all_labels)
        self.horizon, self.error, self.locks_up = chain.horizon, residual * chain.horizon, chain.locks_up
        self.equal = max(EQUAL * self.scale, 2 * self.error)
        _worths(self.arena, self.values, self.worth)

    def _most_gain(self, frozen: int) -> float:
        return max(_best_change(self.arena, self.worth, self.policy, frozen), 0.0)

    def _has_ties(self, frozen: int) -> bool:
        return _best_change(self.arena, self.worth, self.policy, frozen) >= -self.equal

    def _improve(self, frozen: int) -> bool:
        """Take better actions for the sides that are not frozen, and say whether there were any."""
        if not self._most_gain(frozen) > 2 * self.equal:
            return False
        self._sweep(frozen)
        return True

    def _stall(self, frozen: int) -> bool:
        if (policy := self._stalling(frozen)) is not None:
            self.policy = policy
        return policy is not None

    def _stalling(self, frozen: int) -> Int32s | None:
        """Return a policy by which a side does better than the evaluated one in a game with no end, if there is one."""
        if not self.locks_up and not self._has_ties(frozen):
            return None
        policy = self.policy.copy()
        return policy if self._attract(frozen, policy, measured=False) else None

    def _sweep(self, frozen: int, guessing: bool = False) -> None:
        limits = Limits(frozen, self.equal, linear.ROUNDING * self.scale, guessing)
        moves = room_for_moves(self.arena.parts)
        for first, last in linear.batches(self.arena.parts):
            _sweep(self.arena, self.values, self.policy, moves, limits, first, last)
        _worths(self.arena, self.values, self.worth)

    def _attract(self, frozen: int, policy: Int32s, measured: bool) -> bool:
        """Choose among equal actions. Say whether some side can do better by keeping the game going for ever."""
        arena, as_good = self.arena, np.zeros(len(self.worth), bool)
        _mark_as_good(arena, self.worth, policy, frozen, self.equal, as_good)
        staller = arena.mover * self.values < -self.equal
        lengths = 1 / np.maximum(arena.edges.chance, 1e-200) * measured
        distance = np.where(np.arange(self.graph.size) == END, 0.0, np.inf)
        for first, last in linear.batches(arena.parts):
            _attract(arena, as_good, staller, lengths, distance, policy, first, last)
        return bool((np.abs(self.values[np.isinf(distance)]) > 1000 * self.equal).any())


def worth_of(arena: Arena, values: Float64s, action: int) -> float:
    edges, total = arena.edges, 0.0
    for edge in range(edges.first[action], edges.first[action + 1]):
        label = edges.label[edge]
        total += edges.chance[label] * (arena.reward[label] + values[edges.target[edge]])
    return total


@Kernel
def _worths(arena: Arena, values: Float64s, worth: Float64s) -> None:
    for action in range(len(worth)):
        worth[action] = worth_of(arena, values, action)


@Kernel
def _best_change(arena: Arena, worth: Float64s, policy: Int32s, frozen: int) -> float:
    """Return the most that a side which is not frozen gains by another action than the one taken. It may be a loss."""
    most = -math.inf
    for node in range(START, len(policy)):
        side, taken = arena.mover[node], policy[node]
        for action in range(arena.first_action[node], arena.first_action[node + 1] if side != frozen else 0):
            most = max(most, side * (worth[action] - worth[taken]) if action != taken else -math.inf)
    return most


@Kernel
def _mark_as_good(arena: Arena, worth: Float64s, policy: Int32s, frozen: int, equal: float, as_good: Bools) -> None:
    for node in range(START, len(policy)):
        side, taken = arena.mover[node], policy[node]
        for action in range(arena.first_action[node], arena.first_action[node + 1] if side != frozen else 0):
            as_good[action] = side * (worth[action] - worth[taken]) >= -equal
        as_good[taken] = True


@Kernel
def _sweep(arena: Arena, values: Float64s, policy: Int32s, moves: Moves, limits: Limits, first: int, last: int) -> None:
    """Value iteration, in which an action gives way only to one that is clearly better."""
    parts, frozen, equal = arena.parts, limits.frozen, limits.equal
    for part in range(max(first, 1), last):  # the first component is the end
        start, end, steady = parts.first[part], parts.first[part + 1], 0
        for sweep in range(SWEEPS if end - start > 1 else 1):
            moved, steady = 0.0, steady + 1
            for place in range(start, end):
                node = parts.order[place]
                if sweep == 0:
                    _look_ahead(arena, values, policy, place)
                side, taken = arena.mover[node], policy[node]
                value = worth_of(arena, values, taken)
                for action in range(arena.first_action[node], arena.first_action[node + 1] if side != frozen else 0):
                    if action != taken and side * ((other := worth_of(arena, values, action)) - value) > equal:
                        value, policy[node], steady = other, action, 0
                moves.last[place - start] = move = value - values[node]
                moved, values[node] = max(moved, abs(move)), value
            if moved <= limits.still:
                break
            if limits.leaping and leap_values(parts, part, values, moves, steady):
                steady = 0


def _look_ahead(arena: Arena, values: Float64s, policy: Int32s, place: int) -> None:
    order = arena.parts.order
    if place + 3 * AHEAD < len(order):
        far = order[place + 3 * AHEAD]
        prefetch(arena.first_action, far)
        prefetch(values, far)
        prefetch(policy, far)
        prefetch(arena.edges.first, arena.first_action[order[place + 2 * AHEAD]])
        fetch_edges(arena.edges, arena.first_action[order[place + AHEAD]])


@Kernel
def _attract(
    arena: Arena,
    as_good: Bools,
    staller: Bools,
    lengths: Float64s,
    distance: Float64s,
    policy: Int32s,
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
