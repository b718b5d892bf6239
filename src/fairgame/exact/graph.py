"""All that can happen in a game: nodes, the actions open at each, and the edges that chance takes from an action."""

from collections.abc import Callable
from dataclasses import dataclass
from enum import IntEnum
from functools import cached_property
from typing import NamedTuple

import numpy as np

from fairgame.arrays import Bools, Float64s, Int32s, Int64s
from fairgame.players.intern_table import Pool
from fairgame.simulation.samples import win_shares

END, START = 0, 1  # two nodes that are no positions


class Effect(IntEnum):
    """The words of what a step did. The frame's record follows them, and then its roles if the game is over."""

    TURN = 0
    OVER = 1
    CUT = 2  # the branch was too unlikely to follow
    WINNERS = 3
    SCORED = 4
    SHIFT = 5
    RECORD = 6


class Edges(NamedTuple):
    """The edges of node or action `k` run from `first[k]` up to `first[k + 1]`. Few differ, so each has a label."""

    first: Int32s
    target: Int32s
    label: Int32s
    chance: Float64s  # by label


def spans(first: Int32s, chosen: Int64s | Int32s) -> tuple[Int64s, Int32s]:
    """Return all the places in the runs of the chosen entries, and the length of each run."""
    lengths = first[chosen + 1] - first[chosen]
    return np.arange(lengths.sum()) + np.repeat(first[chosen] - (np.cumsum(lengths) - lengths), lengths), lengths


@dataclass(frozen=True)
class EdgeLabels:
    """What each label of an edge stands for. A chance is `above / below`, which are whole where it is `rational`."""

    above: Float64s
    below: Float64s
    rational: Bools
    effect: Int64s
    effects: Int64s  # a row each
    seats: int
    role_cells: int = 0

    def __len__(self) -> int:
        return len(self.effect)

    def where(self, chosen: Int64s) -> "EdgeLabels":
        chances = self.above[chosen], self.below[chosen], self.rational[chosen]
        return EdgeLabels(*chances, self.effect[chosen], self.effects, self.seats, self.role_cells)

    def word(self, index: int) -> Int64s:
        return self.effects[self.effect, index]

    def flag(self, index: int) -> Bools:
        return self.word(index) != 0

    @cached_property
    def turns(self) -> Float64s:
        return self.word(Effect.TURN).astype(float)

    def wins(self, index: int, by_player: bool = False) -> Float64s:
        """Return a seat's share of the win, or a player's."""
        return self._shares[self.effect, self._seat(index, by_player)]

    def scores(self, index: int, by_player: bool = False) -> Float64s:
        return self.effects.view(np.float64)[self.effect, Effect.RECORD + self._seat(index, by_player)]

    def sums(self, slot: int) -> Float64s:
        return self._noted(0, slot).view(np.float64)

    def counts(self, slot: int) -> Float64s:
        return self._noted(1, slot).astype(float)

    def hits(self, slot: int) -> Bools:
        return self._noted(2, slot) != 0

    def in_role(self, counted: Callable[[Int64s], Bools]) -> tuple[Float64s, Float64s]:
        """Return the share of the win that some seats have, and how many they are. `counted` picks them by role."""
        seats = counted(self.effects[:, self.effects.shape[1] - self.role_cells :])
        return (seats * self._shares).sum(axis=1)[self.effect], seats.sum(axis=1).astype(float)[self.effect]

    @cached_property
    def _shares(self) -> Float64s:
        return win_shares(self.effects[:, Effect.WINNERS], self.seats)

    def _seat(self, index: int, by_player: bool) -> Int64s:
        return (index + self.word(Effect.SHIFT) * by_player) % self.seats

    def _noted(self, part: int, slot: int) -> Int64s:
        first = Effect.RECORD + self.seats
        return self.word(first + part * ((self.effects.shape[1] - self.role_cells - first) // 3) + slot)


@dataclass(frozen=True)
class Graph:
    """A node with no open choice has one action. `asked` is what the frame's `opened` was there."""

    nodes: Pool
    first_action: Int32s
    asked: Int32s
    knows: Int64s  # likewise, if the seats remember, and else empty
    option: Int32s  # by action
    edges: Edges  # by action
    labels: EdgeLabels
    work: float

    @property
    def size(self) -> int:
        return len(self.first_action) - 1

    @property
    def states(self) -> int:
        return self.size - 2

    def edges_by_node(self) -> Edges:
        """Return the edges of all a node's actions together."""
        return self.edges._replace(first=self.edges.first[self.first_action])
