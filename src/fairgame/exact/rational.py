"""Solves a small chain again in rational arithmetic, so that a chance can be shown as a fraction."""

from collections import defaultdict
from fractions import Fraction

import numpy as np

from fairgame.arrays import Bools, Float64s
from fairgame.exact.graph import START
from fairgame.exact.markov_chain import Chain

MOST_EDGES, MOST_WORK = 60_000, 400_000
Row = dict[int, Fraction]


class TooLong(Exception):
    """The fractions have taken all the work that they are worth."""


class Rational:
    """Raises `TooLong` for a chain that is large, or has a chance that is not a ratio of whole numbers."""

    def __init__(self, chain: Chain) -> None:
        labels, edges = chain.labels, chain.edges
        if len(edges.target) > MOST_EDGES or chain.was_cut or not labels.rational.all():
            raise TooLong
        self.chain, self.work = chain, 0
        self.chances = [Fraction(int(a), int(b)) for a, b in zip(labels.above, labels.below, strict=True)]
        pairs, first = list(zip(edges.label.tolist(), edges.target.tolist(), strict=True)), edges.first.tolist()
        self.out = [pairs[first[node] : first[node + 1]] for node in range(chain.size)]
        self.flows = self._flows(~chain.all_labels)

    def total(self, by_label: Float64s) -> Fraction:
        """Return the mean sum over a game's edges, before any lock-up."""
        return sum(
            (self.flows[label] * _simple(by_label[label]) for label in np.flatnonzero(by_label).tolist()), Fraction()
        )

    def ever(self, marked: Bools) -> Fraction:
        if marked[self.chain.endless_labels].any():
            raise TooLong
        flows = self._flows(marked)
        return sum((flows[label] for label in np.flatnonzero(marked).tolist()), Fraction())

    def _flows(self, stopping: Bools) -> Row:
        parts, stops = self.chain.parts, stopping.tolist()
        mass: Row = defaultdict(Fraction, {START: Fraction(1)})
        leaving: Row = defaultdict(Fraction)
        for part in np.flatnonzero(~parts.closed)[::-1]:
            nodes = parts.order[parts.first[part] : parts.first[part + 1]].tolist()
            for node, times in self._visits(nodes, mass, stops).items():
                self._spend(2 * len(self.out[node]), times)
                for label, target in self.out[node]:
                    leaving[label] += times
                    if not stops[label]:
                        mass[target] += times * self.chances[label]
        return defaultdict(Fraction, {label: times * self.chances[label] for label, times in leaving.items()})

    def _visits(self, nodes: list[int], mass: Row, stops: list[bool]) -> Row:
        """Take the nodes out one by one, passing what enters each straight on, and then put them back."""
        entering = {node: mass[node] for node in nodes}
        into: dict[int, Row] = {node: defaultdict(Fraction) for node in nodes}
        onward: dict[int, set[int]] = {node: set() for node in nodes}
        for node in nodes:
            for label, target in self.out[node]:
                if target in into and not stops[label]:
                    into[target][node] += self.chances[label]
                    onward[node].add(target)
        taken = []
        while onward:
            node = min(onward, key=lambda one: len(into[one]) * len(onward[one]))
            scale, sources = 1 / (1 - into[node].pop(node, Fraction())), into[node]
            self._spend(len(onward) // 20, scale)
            for target in onward.pop(node) - {node}:
                passed = into[target].pop(node) * scale
                self._spend(2 * len(sources) + 2, passed)
                entering[target] += entering[node] * passed
                for source, chance in sources.items():
                    into[target][source] += chance * passed
                    onward[source].add(target)
            for source in sources:
                onward[source].discard(node)
            taken.append((node, scale))
        visits: Row = {}
        for node, scale in reversed(taken):
            visits[node] = scale * (entering[node] + sum(visits[one] * chance for one, chance in into[node].items()))
        return visits

    def _spend(self, operations: int, like: Fraction) -> None:
        self.work += operations * (1 + like.denominator.bit_length() // 200)
        if self.work > MOST_WORK:
            raise TooLong


def _simple(number: float) -> Fraction:
    """A float stands for the simplest fraction that rounds to it, such as a third of a shared win."""
    simple = Fraction(float(number)).limit_denominator(1000)
    return simple if float(simple) == number else Fraction(float(number))
