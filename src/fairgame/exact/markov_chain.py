"""A game with no open choices, as an absorbing Markov chain: expected visits, totals and hitting probabilities.

A lock-up is a closed component other than `END`: a set of states that play can enter and never leave.
"""

import math
from typing import NamedTuple

import numpy as np

from fairgame.arrays import Bools, Float64s
from fairgame.concurrency import cached_property
from fairgame.engine.kernels import ShortLoopKernel
from fairgame.errors import BeyondSolver
from fairgame.exact import gauss_seidel
from fairgame.exact.gauss_seidel import EPSILON
from fairgame.exact.graph import END, START, EdgeLabels, Edges, Effect
from fairgame.exact.scc import Components, find_components, in_sweep_order

COARSE_TOLERANCE = 1e-4  # for a solve that only feeds an error bound
MAX_RELAXATIONS = 500_000_000  # of edges, in the search for the longest path


class Approx(NamedTuple):
    """A computed number, and a bound on its absolute error."""

    value: float
    error: float = 0.0

    def divided_by(self, other: "Approx") -> "Approx | None":
        """Return the ratio, or None unless the divisor is surely above 0."""
        if other.value <= other.error:
            return None
        ratio = self.value / other.value
        return Approx(ratio, (self.error + abs(ratio) * other.error) / (other.value - other.error))


class MarkovChain:
    """A chain with labelled edges. Every node must be reachable from `START`, and every label must be on some edge."""

    def __init__(self, edges: Edges, labels: EdgeLabels) -> None:
        self.edges = edges
        self.labels = labels
        self.size = len(edges.first) - 1
        self.sccs: Components = in_sweep_order(find_components(edges))
        self.in_lockup: Bools = self.sccs.closed_nodes
        self.in_lockup[END] = False
        self.locks_up = bool(self.in_lockup.any())
        self.was_cut = bool(labels.flag(Effect.CUT).any())
        self.ones = np.ones(self.size)
        self.all_labels = np.ones(len(labels), bool)

    @cached_property
    def _visits_and_error(self) -> tuple[Float64s, float]:
        return gauss_seidel.solve_visits(self.edges, self.sccs)

    @cached_property
    def visits(self) -> Float64s:
        """The expected number of visits to each node, before any lock-up."""
        return np.where(self.sccs.closed_nodes, 0.0, self._visits_and_error[0])

    @property
    def entry_chances(self) -> Float64s:
        """For each node of a lock-up, the probability that a game enters the lock-up there."""
        return self._visits_and_error[0]

    @cached_property
    def flows(self) -> Float64s:
        """The expected number of times that each label is taken, before any lock-up."""
        return self.flows_of(self.visits)

    @cached_property
    def mass_error(self) -> float:
        """A bound on the probability that the flows do not account for, through numerical error or cut branches."""
        return self._visits_and_error[1] + float(self.flows[self.labels.flag(Effect.CUT)].sum())

    @cached_property
    def endless_labels(self) -> Bools:
        """A mask of the labels that are taken infinitely often in a lock-up."""
        return self.flows_of(self.in_lockup.astype(float)) > 0 if self.locks_up else ~self.all_labels

    @cached_property
    def steps_bound(self) -> float:
        """A bound on the expected steps from any node to an end or a lock-up. It turns residuals into error bounds."""
        steps = np.zeros(self.size)
        for tolerance in (COARSE_TOLERANCE, EPSILON):  # a bound need not be sharp
            residual = gauss_seidel.solve_values(self.edges, self.sccs, self.ones, steps, self.all_labels, tolerance)
            if residual < 0.1:
                break
        if not residual < 0.5:
            raise BeyondSolver(
                "This game lasts too long to be solved within the precision of a computer's numbers."
                " Simulate it instead."
            )
        return float(steps.max()) / (1 - residual)

    @cached_property
    def finish_chances(self) -> tuple[Float64s, float]:
        """Each node's probability of reaching `END`, and a bound on their errors."""
        if not self.locks_up:
            return self.ones, 0.0
        chances = (np.arange(self.size) == END).astype(float)
        residual = gauss_seidel.solve_values(self.edges, self.sccs, np.zeros(self.size), chances, self.all_labels)
        return chances, residual * self.steps_bound

    def flows_of(self, visits: Float64s) -> Float64s:
        """Return how often each label is taken, given the visits to each node."""
        totals = np.zeros(len(self.labels))
        gauss_seidel.sum_visits_by_label(self.edges, visits, totals, np.zeros(len(totals)))
        return totals * self.edges.chance

    def edge_means(self, by_label: Float64s, by_target: Float64s) -> Float64s:
        """Return each node's expectation, over its edges, of `by_label[label] * by_target[target]`."""
        means = np.empty(self.size)
        gauss_seidel.edge_means(self.edges, by_label, by_target, means)
        return means

    def terminal_mean(self, by_label: Float64s) -> Approx:
        """Return the expectation of a number that only the last edge of a game carries."""
        return Approx(math.fsum(self.flows * by_label), float(np.abs(by_label).max()) * (self.mass_error + 4 * EPSILON))

    def expected_total(self, by_label: Float64s) -> Approx | None:
        """Return the expected sum of a number over a game's edges, or None if a lock-up adds to it for ever."""
        if by_label[self.endless_labels].any():
            return None
        value, error = self.terminal_mean(by_label)
        return Approx(value, error * self.steps_bound if by_label[~self.labels.flag(Effect.OVER)].any() else error)

    def unfinished(self) -> Approx:
        """Return the probability that a game locks up."""
        error = self.mass_error if self.locks_up or self.was_cut else 0.0
        return Approx(math.fsum(self.entry_chances[self.in_lockup]), error)

    def values_to_go(self, rewards: Float64s, error: float = 0.0) -> tuple[Float64s, float]:
        """Return the expected sum of the nodes' rewards from each node on, and a bound on the errors.

        `error` bounds the error of each reward.
        """
        values = np.zeros(self.size)
        residual = gauss_seidel.solve_values(self.edges, self.sccs, rewards, values, self.all_labels)
        return values, (residual + error) * self.steps_bound

    def hit_chance(self, marked: Bools) -> Approx:
        """Return the probability that an edge with a marked label is ever taken."""
        if not marked[~self.labels.flag(Effect.OVER)].any():
            return self.terminal_mean(marked.astype(float))
        rewards = self.edge_means(marked.astype(float), self.ones)
        chances = np.zeros(self.size)
        if self.locks_up:
            marked_lockups = np.bincount(self.sccs.of_node, np.where(self.in_lockup, rewards, 0.0)) > 0
            chances[marked_lockups[self.sccs.of_node]] = 1.0
        residual = gauss_seidel.solve_values(self.edges, self.sccs, rewards, chances, ~marked)
        return Approx(float(chances[START]), residual * self.steps_bound + self.mass_error)

    def raw_moments(self, by_label: Float64s, finished_only: bool) -> tuple[Approx, Approx]:
        """Return the expectations of a sum over a game's edges and of its square.

        With `finished_only`, a game that locks up counts as 0.
        """
        weights, weight_error = self.finish_chances if finished_only else (self.ones, 0.0)
        largest = float(np.abs(by_label).max())
        sums, error = self.values_to_go(self.edge_means(by_label, weights), largest * weight_error)
        sum_bound = float(np.abs(sums).max()) + largest
        square = float(self.visits @ (self.edge_means(by_label**2, weights) + 2 * self.edge_means(by_label, sums)))
        absolute_total = float(self.flows @ np.abs(by_label))
        square_error = (
            absolute_total * (largest * weight_error + 2 * error)
            + 4 * sum_bound * max(sum_bound, absolute_total) * self.mass_error
        )
        if self.was_cut:
            error += sum_bound * self.mass_error
        return Approx(float(sums[START]), error), Approx(square, square_error)

    def max_total(self, by_label: Float64s, finished_only: bool) -> float:
        """Return the largest sum that a game's edges can have. It may be infinite."""
        longest = np.full(self.size, -np.inf)
        longest[END] = 0.0
        if not finished_only:
            longest[self.in_lockup] = 0.0
        if not _longest_paths(self.edges, self.sccs, by_label, longest):
            raise BeyondSolver("The least and the most of this sum are out of the solver's reach.")
        return float(longest[START])


@ShortLoopKernel
def _longest_paths(edges: Edges, sccs: Components, by_label: Float64s, longest: Float64s) -> bool:
    """Extend `longest` to the longest path from each node, by Bellman-Ford within each component.

    A component with a positive cycle gets infinity. Return false if the work ran out.
    """
    relaxations = 0
    for scc in range(len(sccs.closed)):
        start, end = sccs.first[scc], sccs.first[scc + 1]
        for sweep in range(end - start + 2):
            changed = has_positive = has_negative = False
            for index in range(start, end):
                node = sccs.order[index]
                for edge in range(edges.first[node], edges.first[node + 1]):
                    weight = by_label[edges.label[edge]]
                    target = edges.target[edge]
                    inside = sccs.of_node[target] == scc
                    has_positive |= inside and weight > 0
                    has_negative |= inside and weight < 0
                    relaxations += sweep > 2
                    if weight + longest[target] > longest[node]:
                        longest[node] = weight + longest[target]
                        changed = True
            if relaxations > MAX_RELAXATIONS:
                return False
            if changed and ((has_positive and not has_negative) or sweep == end - start + 1):
                for index in range(start, end):
                    longest[sccs.order[index]] = math.inf
                break
            if not changed:
                break
    return True
