"""Solves a game without secrets: a stochastic game, cycles allowed, of one maximising side or two opposed ones.

Values are relative to that of a game that never ends. Value iteration gives a first guess, which can be wrong where a
side may stall. Strategy iteration then evaluates each policy exactly, and stops only when neither side can improve: by
a better action anywhere, or by keeping the game going for ever where that beats its value.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from fairgame.arrays import Bools, Float64s, Int32s
from fairgame.engine.kernels import ShortLoopKernel
from fairgame.engine.runtime.primitives import prefetch
from fairgame.errors import BeyondSolver
from fairgame.exact import gauss_seidel
from fairgame.exact.aitken import Deltas, empty_deltas, extrapolate_values
from fairgame.exact.graph import END, START, Edges, Graph
from fairgame.exact.induced_chain import policy_edges
from fairgame.exact.markov_chain import MarkovChain
from fairgame.exact.scc import PREFETCH_DISTANCE, Components, prefetch_edges

MAX, MIN, NEITHER = 1, -1, 0  # the sides, as the sign with which each counts a reward
TIE_TOLERANCE = 1e-13  # actions this close in value, as a share of the largest reward, are equal
MAX_ITERATIONS = 300  # of strategy iteration
MAX_TIE_BREAKS = 3  # times that ties are broken afresh towards a quick end
MAX_SWEEPS = 150  # of value iteration, in one component


class Arena(NamedTuple):
    """A graph as a zero-sum game."""

    first_action: Int32s
    edges: Edges
    sccs: Components
    mover: NDArray[np.int8]  # by node: `MAX`, `MIN`, or `NEITHER` if it has no open choice
    reward: Float64s  # by label, to `MAX`


class SweepSettings(NamedTuple):
    """The parameters of value iteration."""

    frozen: int  # the side that keeps its actions, or `NEITHER`
    tolerance: float  # an action is replaced only by one that is better by more than this
    converged: float  # sweeps stop when no value changes by more than this
    extrapolate: bool  # this can overshoot, so it suits a first guess, but not a step that must be an improvement


class Minimax:
    """Strategy iteration on an arena.

    `run` leaves an action for each node in `policy`, the value of each action in `action_values`, and a bound on the
    values' `error`. In the methods, `frozen` is the side that may not change its actions, or `NEITHER`.
    """

    def __init__(self, graph: Graph, arena: Arena) -> None:
        self.graph = graph
        self.arena = arena
        self.scale = float(np.abs(arena.reward).max()) or 1.0
        self.policy = graph.first_action[:-1].copy()
        self.values = np.zeros(graph.size)
        self.action_values = np.zeros(len(graph.option))
        self.tolerance = TIE_TOLERANCE * self.scale
        self.error = 0.0
        self.steps_bound = 1.0
        self.locks_up = True
        self.opposed = bool((arena.mover == MIN).any())

    def run(self) -> "Minimax":
        """Improve the policy until it is optimal, or raise `BeyondSolver`."""
        self._iterate_values(NEITHER, extrapolate=True)
        if self._has_ties(NEITHER):
            self._break_ties(NEITHER, self.policy, prefer_quick=True)
        ties_broken = True
        tie_breaks = 1
        for _ in range(MAX_ITERATIONS):
            self._evaluate()
            if (self.opposed and (self._improve(MAX) or self._adopt_stalling(MAX))) or self._improve(NEITHER):
                ties_broken = False
            elif self._stalling_policy(MIN) is not None or (not ties_broken and tie_breaks < MAX_TIE_BREAKS):
                stalls = self._break_ties(NEITHER, self.policy, prefer_quick=True)
                ties_broken = not stalls
                if ties_broken:
                    tie_breaks += 1
            else:
                self.error += self._max_advantage(NEITHER) * self.steps_bound
                return self
        raise BeyondSolver("The bounds on best play did not meet. Try --play search.")

    def _evaluate(self) -> None:
        """Compute the values of the current policy, and their error, by solving its Markov chain."""
        chain = MarkovChain(policy_edges(self.graph, self.policy), self.graph.labels)
        self.values[chain.sccs.closed_nodes] = 0.0
        rewards = chain.edge_means(self.arena.reward, chain.ones)
        residual = gauss_seidel.solve_values(chain.edges, chain.sccs, rewards, self.values, chain.all_labels)
        self.steps_bound = chain.steps_bound
        self.error = residual * chain.steps_bound
        self.locks_up = chain.locks_up
        self.tolerance = max(TIE_TOLERANCE * self.scale, 2 * self.error)
        _fill_action_values(self.arena, self.values, self.action_values)

    def _max_advantage(self, frozen: int) -> float:
        """Return the most that a side gains by changing one action, or 0."""
        return max(_best_advantage(self.arena, self.action_values, self.policy, frozen), 0.0)

    def _has_ties(self, frozen: int) -> bool:
        return _best_advantage(self.arena, self.action_values, self.policy, frozen) >= -self.tolerance

    def _improve(self, frozen: int) -> bool:
        """Switch to better actions, and return whether there were any."""
        if not self._max_advantage(frozen) > 2 * self.tolerance:
            return False
        self._iterate_values(frozen)
        return True

    def _adopt_stalling(self, frozen: int) -> bool:
        """Switch to a policy that gains by stalling, and return whether there was one."""
        if (policy := self._stalling_policy(frozen)) is not None:
            self.policy = policy
        return policy is not None

    def _stalling_policy(self, frozen: int) -> Int32s | None:
        """Return a policy by which a side beats its current value by never ending the game, if there is one."""
        if not self.locks_up and not self._has_ties(frozen):
            return None
        policy = self.policy.copy()
        return policy if self._break_ties(frozen, policy, prefer_quick=False) else None

    def _iterate_values(self, frozen: int, extrapolate: bool = False) -> None:
        """Run value iteration, which updates both the values and the policy."""
        settings = SweepSettings(
            frozen=frozen,
            tolerance=self.tolerance,
            converged=gauss_seidel.EPSILON * self.scale,
            extrapolate=extrapolate,
        )
        deltas = empty_deltas(self.arena.sccs)
        for first, last in gauss_seidel.batches(self.arena.sccs):
            _value_iteration(self.arena, self.values, self.policy, deltas, settings, first, last)
        _fill_action_values(self.arena, self.values, self.action_values)

    def _break_ties(self, frozen: int, policy: Int32s, prefer_quick: bool) -> bool:
        """Choose among equal actions, in `policy`. Return whether a side does better by never ending the game.

        With `prefer_quick`, the action nearest the end is chosen. Without it, any that can reach the end will do.
        """
        arena = self.arena
        candidate = np.zeros(len(self.action_values), bool)
        _mark_candidates(arena, self.action_values, policy, frozen, self.tolerance, candidate)
        wants_stall = arena.mover * self.values < -self.tolerance
        chances = arena.edges.chance
        lengths = 1 / np.maximum(chances, 1e-200) if prefer_quick else np.zeros(len(chances))
        distance = np.where(np.arange(self.graph.size) == END, 0.0, np.inf)
        for first, last in gauss_seidel.batches(arena.sccs):
            _attractor(arena, candidate, wants_stall, lengths, distance, policy, first, last)
        return bool((np.abs(self.values[np.isinf(distance)]) > 1000 * self.tolerance).any())


def action_value(arena: Arena, values: Float64s, action: int) -> float:
    """Return an action's expected reward plus the expected value of the next node."""
    edges = arena.edges
    total = 0.0
    for edge in range(edges.first[action], edges.first[action + 1]):
        label = edges.label[edge]
        total += edges.chance[label] * (arena.reward[label] + values[edges.target[edge]])
    return total


@ShortLoopKernel
def _fill_action_values(arena: Arena, values: Float64s, action_values: Float64s) -> None:
    for action in range(len(action_values)):
        action_values[action] = action_value(arena, values, action)


@ShortLoopKernel
def _best_advantage(arena: Arena, action_values: Float64s, policy: Int32s, frozen: int) -> float:
    """Return the most that a side which is not frozen gains by an action other than its own. It may be negative."""
    best = -math.inf
    for node in range(START, len(policy)):
        side = arena.mover[node]
        current = policy[node]
        if side != frozen:
            for action in range(arena.first_action[node], arena.first_action[node + 1]):
                if action != current:
                    best = max(best, side * (action_values[action] - action_values[current]))
    return best


@ShortLoopKernel
def _mark_candidates(
    arena: Arena, action_values: Float64s, policy: Int32s, frozen: int, tolerance: float, candidate: Bools
) -> None:
    """Mark each node's current action and, unless its side is frozen, every action that is as good."""
    for node in range(START, len(policy)):
        side = arena.mover[node]
        current = policy[node]
        if side != frozen:
            for action in range(arena.first_action[node], arena.first_action[node + 1]):
                candidate[action] = side * (action_values[action] - action_values[current]) >= -tolerance
        candidate[current] = True


@ShortLoopKernel
def _value_iteration(
    arena: Arena, values: Float64s, policy: Int32s, deltas: Deltas, settings: SweepSettings, first: int, last: int
) -> None:
    """Sweep the components from `first` up to `last`. An action gives way only to one that is clearly better."""
    sccs = arena.sccs
    frozen = settings.frozen
    tolerance = settings.tolerance
    for scc in range(max(first, 1), last):  # the first component is the end
        start = sccs.first[scc]
        end = sccs.first[scc + 1]
        stable_sweeps = 0
        for sweep in range(MAX_SWEEPS if end - start > 1 else 1):
            max_delta = 0.0
            stable_sweeps += 1
            for index in range(start, end):
                node = sccs.order[index]
                if sweep == 0:
                    _prefetch_ahead(arena, values, policy, index)
                side = arena.mover[node]
                current = policy[node]
                value = action_value(arena, values, current)
                if side != frozen:
                    for action in range(arena.first_action[node], arena.first_action[node + 1]):
                        if action == current:
                            continue
                        other = action_value(arena, values, action)
                        if side * (other - value) > tolerance:
                            value = other
                            policy[node] = action
                            stable_sweeps = 0
                deltas.last[index - start] = delta = value - values[node]
                max_delta = max(max_delta, abs(delta))
                values[node] = value
            if max_delta <= settings.converged:
                break
            if settings.extrapolate and extrapolate_values(sccs, scc, values, deltas, stable_sweeps):
                stable_sweeps = 0


def _prefetch_ahead(arena: Arena, values: Float64s, policy: Int32s, index: int) -> None:
    """Prefetch what a sweep will read a few nodes after this index of the order."""
    order = arena.sccs.order
    if index + 3 * PREFETCH_DISTANCE < len(order):
        far = order[index + 3 * PREFETCH_DISTANCE]
        prefetch(arena.first_action, far)
        prefetch(values, far)
        prefetch(policy, far)
        prefetch(arena.edges.first, arena.first_action[order[index + 2 * PREFETCH_DISTANCE]])
        prefetch_edges(arena.edges, arena.first_action[order[index + PREFETCH_DISTANCE]])


@ShortLoopKernel
def _attractor(
    arena: Arena,
    candidate: Bools,
    wants_stall: Bools,
    lengths: Float64s,
    distance: Float64s,
    policy: Int32s,
    first: int,
    last: int,
) -> None:
    """Compute the attractor of `END`: each node's `distance` from an end that no staller can avoid for free.

    A node takes the candidate action that is nearest the end, with unlikely edges counting as long. Where its side
    `wants_stall`, it takes one that never ends the game, if there is one.
    """
    sccs = arena.sccs
    edges = arena.edges
    for scc in range(max(first, 1), last):
        start = sccs.first[scc]
        end = sccs.first[scc + 1]
        changed = True
        while changed:
            changed = False
            for index in range(start, end):
                node = sccs.order[index]
                nearest = math.inf
                furthest = -1.0
                nearest_action = policy[node]
                furthest_action = policy[node]
                for action in range(arena.first_action[node], arena.first_action[node + 1]):
                    if candidate[action]:
                        length = math.inf
                        for edge in range(edges.first[action], edges.first[action + 1]):
                            through = lengths[edges.label[edge]] + distance[edges.target[edge]]
                            length = through if through < length and edges.target[edge] != node else length
                        if length < nearest:
                            nearest, nearest_action = length, action
                        if length > furthest:
                            furthest, furthest_action = length, action
                length = furthest if wants_stall[node] else nearest
                if length == math.inf:
                    policy[node] = furthest_action if wants_stall[node] else policy[node]
                elif length < distance[node]:
                    distance[node] = length
                    policy[node] = nearest_action
                    changed = end - start > 1
