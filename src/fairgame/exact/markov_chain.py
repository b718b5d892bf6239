"""A game in which every choice is settled: how often each edge is taken, and what is to come from each node."""

import math
from functools import cached_property
from typing import NamedTuple

import numpy as np

from fairgame.arrays import Bools, Float64s
from fairgame.engine.kernels import Kernel
from fairgame.errors import BeyondSolver
from fairgame.exact import linear
from fairgame.exact.graph import END, START, EdgeLabels, Edges, Effect
from fairgame.exact.linear import ROUNDING
from fairgame.exact.scc import Components, components

ROUGH = 1e-4


class Near(NamedTuple):
    """A number, and how far from it the truth can be."""

    value: float
    error: float = 0.0

    def over(self, other: "Near") -> "Near | None":
        """Return the ratio, if the divisor is surely above 0."""
        if other.value <= other.error:
            return None
        ratio = self.value / other.value
        return Near(ratio, (self.error + abs(ratio) * other.error) / (other.value - other.error))


class Chain:
    """Every node can be reached from the start, and every label is on some edge."""

    def __init__(self, edges: Edges, labels: EdgeLabels) -> None:
        self.edges, self.labels, self.size = edges, labels, len(edges.first) - 1
        self.parts: Components = components(edges)
        self.stuck: Bools = self.parts.closed_nodes
        self.stuck[END] = False
        self.locks_up, self.was_cut = bool(self.stuck.any()), bool(labels.flag(Effect.CUT).any())
        self.everywhere, self.all_labels = np.ones(self.size), np.ones(len(labels), bool)

    @cached_property
    def _forward(self) -> tuple[Float64s, float]:
        return linear.forward(self.edges, self.parts)

    @cached_property
    def visits(self) -> Float64s:
        """The mean number of visits to each node, before any lock-up."""
        return np.where(self.parts.closed_nodes, 0.0, self._forward[0])

    @property
    def entries(self) -> Float64s:
        """For a node of a lock-up, the chance that a game locks up there."""
        return self._forward[0]

    @cached_property
    def flows(self) -> Float64s:
        """The mean number of times that each label is passed, before any lock-up."""
        return self.flows_of(self.visits)

    @cached_property
    def doubt(self) -> float:
        """The chance that the flows do not account for."""
        return self._forward[1] + float(self.flows[self.labels.flag(Effect.CUT)].sum())

    @cached_property
    def endless_labels(self) -> Bools:
        """The labels that are passed without end in a lock-up."""
        return self.flows_of(self.stuck.astype(float)) > 0 if self.locks_up else ~self.all_labels

    @cached_property
    def horizon(self) -> float:
        """The most steps that are to come from any node, on average, before an end or a lock-up."""
        steps = np.zeros(self.size)
        for near in (ROUGH, ROUNDING):  # a bound need not be sharp
            if (
                residual := linear.backward(self.edges, self.parts, self.everywhere, steps, self.all_labels, near)
            ) < 0.1:
                break
        if not residual < 0.5:
            raise BeyondSolver(
                "This game lasts too long to be solved within the precision of a computer's numbers."
                " Simulate it instead."
            )
        return float(steps.max()) / (1 - residual)

    @cached_property
    def finishing(self) -> tuple[Float64s, float]:
        """Each node's chance to reach an end, and a bound on their errors."""
        if not self.locks_up:
            return self.everywhere, 0.0
        chances = (np.arange(self.size) == END).astype(float)
        residual = linear.backward(self.edges, self.parts, np.zeros(self.size), chances, self.all_labels)
        return chances, residual * self.horizon

    def flows_of(self, visits: Float64s) -> Float64s:
        totals = np.zeros(len(self.labels))
        linear.flows(self.edges, visits, totals, np.zeros(len(totals)))
        return totals * self.edges.chance

    def means(self, by_label: Float64s, by_target: Float64s) -> Float64s:
        found = np.empty(self.size)
        linear.means(self.edges, by_label, by_target, found)
        return found

    def at_end(self, by_label: Float64s) -> Near:
        """Return the mean of a number that only the last edge of a game has."""
        return Near(math.fsum(self.flows * by_label), float(np.abs(by_label).max()) * (self.doubt + 4 * ROUNDING))

    def total(self, by_label: Float64s) -> Near | None:
        """Return the mean sum of a number over a game's edges, unless it is endless."""
        if by_label[self.endless_labels].any():
            return None
        value, error = self.at_end(by_label)
        return Near(value, error * self.horizon if by_label[~self.labels.flag(Effect.OVER)].any() else error)

    def unfinished(self) -> Near:
        return Near(math.fsum(self.entries[self.stuck]), self.doubt * (self.locks_up or self.was_cut))

    def to_come(self, gains: Float64s, error: float = 0.0) -> tuple[Float64s, float]:
        """Return the mean sum of the nodes' gains from each node on, and a bound on the errors."""
        values = np.zeros(self.size)
        residual = linear.backward(self.edges, self.parts, gains, values, self.all_labels)
        return values, (residual + error) * self.horizon

    def ever(self, marked: Bools) -> Near:
        """Return the chance that an edge with a marked label is taken."""
        if not marked[~self.labels.flag(Effect.OVER)].any():
            return self.at_end(marked.astype(float))
        gains, chances = self.means(marked.astype(float), self.everywhere), np.zeros(self.size)
        if self.locks_up:
            sure = np.bincount(self.parts.of_node, gains * self.stuck) > 0
            chances[sure[self.parts.of_node]] = 1.0
        residual = linear.backward(self.edges, self.parts, gains, chances, ~marked)
        return Near(float(chances[START]), residual * self.horizon + self.doubt)

    def powers(self, by_label: Float64s, finished_only: bool) -> tuple[Near, Near]:
        """Return the mean of a sum over a game's edges, and of its square. A game that is left out counts as 0."""
        weights, slack = self.finishing if finished_only else (self.everywhere, 0.0)
        largest = float(np.abs(by_label).max())
        sums, error = self.to_come(self.means(by_label, weights), largest * slack)
        reach = float(np.abs(sums).max()) + largest
        square = float(self.visits @ (self.means(by_label**2, weights) + 2 * self.means(by_label, sums)))
        passes = float(self.flows @ np.abs(by_label))
        square_error = passes * (largest * slack + 2 * error) + 4 * reach * max(reach, passes) * self.doubt
        return Near(float(sums[START]), error + reach * self.doubt * self.was_cut), Near(square, square_error)

    def extreme(self, by_label: Float64s, finished_only: bool) -> float:
        """Return the largest sum that a game's edges can have. It may be infinite."""
        most = np.full(self.size, -np.inf)
        most[END] = 0.0
        if not finished_only:
            most[self.stuck] = 0.0
        if not _longest(self.edges, self.parts, by_label, most):
            raise BeyondSolver("The least and the most of this sum are out of the solver's reach.")
        return float(most[START])


MOST_PASSES = 500_000_000


@Kernel
def _longest(edges: Edges, parts: Components, by_label: Float64s, most: Float64s) -> bool:
    """Bellman and Ford's method, within each component. Say whether it came to an end."""
    passes = 0
    for part in range(len(parts.closed)):
        start, end = parts.first[part], parts.first[part + 1]
        for lap in range(end - start + 2):
            moving = rises = falls = False
            for place in range(start, end):
                node = parts.order[place]
                for edge in range(edges.first[node], edges.first[node + 1]):
                    gain, target = by_label[edges.label[edge]], edges.target[edge]
                    inside = parts.of_node[target] == part
                    rises, falls, passes = (
                        rises | (inside and gain > 0),
                        falls | (inside and gain < 0),
                        passes + (lap > 2),
                    )
                    if gain + most[target] > most[node]:
                        most[node], moving = gain + most[target], True
            if passes > MOST_PASSES:
                return False
            if moving and ((rises and not falls) or lap == end - start + 1):
                for place in range(start, end):
                    most[parts.order[place]] = math.inf
                break
            if not moving:
                break
    return True
