"""Solves a small chain again in rational arithmetic, so that a metric can be shown as an exact fraction."""

from collections import defaultdict
from fractions import Fraction

import numpy as np

from fairgame.arrays import Bools, Float64s
from fairgame.exact.graph import START
from fairgame.exact.markov_chain import MarkovChain

MAX_EDGES = 60_000
MAX_WORK = 400_000  # operations on fractions, weighted by their length
SparseVector = dict[int, Fraction]


class NoFraction(Exception):
    """A fraction cannot be computed, or not within the work that it is worth."""


class RationalChain:
    """A chain's flows as fractions. It raises `NoFraction` if the chain is large or a probability is not rational."""

    def __init__(self, chain: MarkovChain) -> None:
        labels = chain.labels
        edges = chain.edges
        if len(edges.target) > MAX_EDGES or chain.was_cut or not labels.rational.all():
            raise NoFraction
        self.chain = chain
        self.work = 0
        self.chances = [Fraction(int(a), int(b)) for a, b in zip(labels.numerator, labels.denominator, strict=True)]
        pairs = list(zip(edges.label.tolist(), edges.target.tolist(), strict=True))
        first = edges.first.tolist()
        self.out_edges = [pairs[first[node] : first[node + 1]] for node in range(chain.size)]
        self.flows = self._flows(~chain.all_labels)

    def expected_total(self, by_label: Float64s) -> Fraction:
        """Return the expected sum of a number over a game's edges, before any lock-up."""
        return sum(
            (self.flows[label] * _as_fraction(by_label[label]) for label in np.flatnonzero(by_label).tolist()),
            Fraction(),
        )

    def hit_chance(self, marked: Bools) -> Fraction:
        """Return the probability that an edge with a marked label is ever taken."""
        if marked[self.chain.endless_labels].any():
            raise NoFraction
        flows = self._flows(marked)
        return sum((flows[label] for label in np.flatnonzero(marked).tolist()), Fraction())

    def _flows(self, stopping: Bools) -> SparseVector:
        """Return how often each label is expected to be taken, if play stops after a `stopping` label."""
        sccs = self.chain.sccs
        stops = stopping.tolist()
        mass: SparseVector = defaultdict(Fraction, {START: Fraction(1)})
        label_visits: SparseVector = defaultdict(Fraction)
        for scc in np.flatnonzero(~sccs.closed)[::-1]:
            nodes = sccs.order[sccs.first[scc] : sccs.first[scc + 1]].tolist()
            for node, visits in self._visits(nodes, mass, stops).items():
                self._spend(2 * len(self.out_edges[node]), visits)
                for label, target in self.out_edges[node]:
                    label_visits[label] += visits
                    if not stops[label]:
                        mass[target] += visits * self.chances[label]
        return defaultdict(Fraction, {label: visits * self.chances[label] for label, visits in label_visits.items()})

    def _visits(self, nodes: list[int], mass: SparseVector, stops: list[bool]) -> SparseVector:
        """Return the expected visits to the nodes of one component, given the mass that enters it.

        This is Gaussian elimination: nodes are removed one by one, least fill-in first, and then substituted back.
        """
        entering = {node: mass[node] for node in nodes}
        incoming: dict[int, SparseVector] = {node: defaultdict(Fraction) for node in nodes}
        outgoing: dict[int, set[int]] = {node: set() for node in nodes}
        for node in nodes:
            for label, target in self.out_edges[node]:
                if target in incoming and not stops[label]:
                    incoming[target][node] += self.chances[label]
                    outgoing[node].add(target)
        eliminated = []
        while outgoing:
            node = min(outgoing, key=lambda other: len(incoming[other]) * len(outgoing[other]))
            scale = 1 / (1 - incoming[node].pop(node, Fraction()))
            sources = incoming[node]
            self._spend(len(outgoing) // 20, scale)
            for target in outgoing.pop(node) - {node}:
                passed = incoming[target].pop(node) * scale
                self._spend(2 * len(sources) + 2, passed)
                entering[target] += entering[node] * passed
                for source, chance in sources.items():
                    incoming[target][source] += chance * passed
                    outgoing[source].add(target)
            for source in sources:
                outgoing[source].discard(node)
            eliminated.append((node, scale))
        visits: SparseVector = {}
        for node, scale in reversed(eliminated):
            visits[node] = scale * (
                entering[node] + sum(visits[other] * chance for other, chance in incoming[node].items())
            )
        return visits

    def _spend(self, operations: int, operand: Fraction) -> None:
        """Charge for operations on fractions as long as `operand`, and raise `NoFraction` if the work is used up."""
        self.work += operations * (1 + operand.denominator.bit_length() // 200)
        if self.work > MAX_WORK:
            raise NoFraction


def _as_fraction(number: float) -> Fraction:
    """Return a simple fraction that rounds to this float, such as a third of a shared win, or else its exact value."""
    simple = Fraction(float(number)).limit_denominator(1000)
    return simple if float(simple) == number else Fraction(float(number))
