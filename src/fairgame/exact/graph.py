"""The state graph of a game: nodes, the actions at each node, and the chance edges of each action."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from enum import IntEnum
from typing import NamedTuple

import numpy as np

from fairgame.arrays import Bools, Float64s, Int32s, Int64s
from fairgame.concurrency import cached_property
from fairgame.players.intern_table import InternTable
from fairgame.players.trails import Trails
from fairgame.simulation.samples import win_shares

# Two nodes that stand for no position: every finished game leads to the first, and play begins at the second.
END, START = 0, 1


class Effect(IntEnum):
    """The columns of an effect: an int64 row that says what a step did.

    The frame's record starts at `RECORD`. The roles follow it, and are 0 unless the game is over.
    """

    TURN = 0  # the step ended a turn
    OVER = 1  # it ended the game
    CUT = 2  # the branch was too unlikely to follow
    WINNERS = 3  # a bit for each seat
    SCORED = 4
    ROTATION = 5  # the rotation of the players, if the game is over
    PAUSED = 6  # the step goes on at the next node, from the head of a loop
    RECORD = 7


class Edges(NamedTuple):
    """Edges in compressed sparse row form: those of node or action `k` run from `first[k]` up to `first[k + 1]`.

    Few edges differ in probability and effect, so each has a label that stands for both.
    """

    first: Int32s
    target: Int32s
    label: Int32s
    chance: Float64s  # by label


def concat_ranges(first: Int32s, chosen: Int64s | Int32s) -> tuple[Int64s, Int32s]:
    """Return the indices from `first[k]` up to `first[k + 1]` for each chosen `k`, and the length of each range."""
    lengths = first[chosen + 1] - first[chosen]
    return np.arange(lengths.sum()) + np.repeat(first[chosen] - (np.cumsum(lengths) - lengths), lengths), lengths


@dataclass(frozen=True)
class EdgeLabels:
    """The probability and effect of each edge label. The methods return arrays indexed by label."""

    numerator: Float64s
    denominator: Float64s
    rational: Bools  # the numerator and the denominator are exact integers
    effect: Int64s  # the label's row in `effects`
    effects: Int64s  # the distinct effects; see `Effect` for the columns
    seats: int
    role_cells: int = 0

    def __len__(self) -> int:
        return len(self.effect)

    def subset(self, chosen: Int64s) -> "EdgeLabels":
        """Return the chosen labels, renumbered in that order."""
        return replace(
            self,
            numerator=self.numerator[chosen],
            denominator=self.denominator[chosen],
            rational=self.rational[chosen],
            effect=self.effect[chosen],
        )

    def column(self, index: int) -> Int64s:
        """Return one column of each label's effect."""
        return self.effects[self.effect, index]

    def flag(self, index: int) -> Bools:
        """Return whether that column is other than 0."""
        return self.column(index) != 0

    @cached_property
    def turns(self) -> Float64s:
        return self.column(Effect.TURN).astype(float)

    def wins(self, index: int, by_player: bool = False) -> Float64s:
        """Return a seat's share of the win, or a player's."""
        return self._win_shares[self.effect, self._seat(index, by_player)]

    def scores(self, index: int, by_player: bool = False) -> Float64s:
        return self.effects.view(np.float64)[self.effect, Effect.RECORD + self._seat(index, by_player)]

    def sums(self, slot: int) -> Float64s:
        """Return the sum of the values noted in an event's slot."""
        return self._event_column(0, slot).view(np.float64)

    def counts(self, slot: int) -> Float64s:
        """Return the number of notes in an event's slot."""
        return self._event_column(1, slot).astype(float)

    def hits(self, slot: int) -> Bools:
        """Return whether a value other than 0 was noted in an event's slot."""
        return self._event_column(2, slot) != 0

    def role_wins(self, select_seats: Callable[[Int64s], Bools]) -> tuple[Float64s, Float64s]:
        """Return the total share of the win of the seats in a role, and their number.

        `select_seats` maps rows of role labels to a mask of those seats.
        """
        seats = select_seats(self.effects[:, self.effects.shape[1] - self.role_cells :])
        return (seats * self._win_shares).sum(axis=1)[self.effect], seats.sum(axis=1).astype(float)[self.effect]

    @cached_property
    def _win_shares(self) -> Float64s:
        return win_shares(self.effects[:, Effect.WINNERS], self.seats)

    def _seat(self, index: int, by_player: bool) -> Int64s | int:
        """Return the seat that an index means: itself, or where that player sits under each label's rotation."""
        return (index + self.column(Effect.ROTATION)) % self.seats if by_player else index

    def _event_column(self, block: int, slot: int) -> Int64s:
        """Return a slot's column in one of the record's three blocks after the scores: sums, counts and hits."""
        first = Effect.RECORD + self.seats
        slots = (self.effects.shape[1] - self.role_cells - first) // 3
        return self.column(first + block * slots + slot)


@dataclass(frozen=True)
class Graph:
    """Every reachable state of a match. A node has an action for each option of its open choice, or else one action."""

    nodes: InternTable  # each node's key; see `state_keys`
    first_action: Int32s  # node `k` has the actions from `first_action[k]` up to `first_action[k + 1]`
    open_choice: Int32s  # by node: its open choice, coded as in `Frame.opened`, or 0
    info_state: Int64s  # by node: a hash of what the choosing seat remembers; empty if seats keep no memories
    option: Int32s  # by action
    edges: Edges  # by action
    labels: EdgeLabels
    work: float  # what exploring cost, in the units of `cost_model`
    trails: Trails  # empty unless loops were merged

    @property
    def size(self) -> int:
        """The number of nodes."""
        return len(self.first_action) - 1

    @property
    def states(self) -> int:
        """The number of nodes other than `END` and `START`."""
        return self.size - 2

    def edges_by_node(self) -> Edges:
        """Return the edges indexed by node, with those of all its actions together."""
        return self.edges._replace(first=self.edges.first[self.first_action])
