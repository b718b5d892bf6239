"""Tallies and estimates an event's lift: how much more a seat wins when the event happens to it.

The difference is stratified by the length of the game and by the seat's role labels, so that neither confounds it.
"""

from enum import IntEnum
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from fairgame.arrays import Float64s, Int64s
from fairgame.engine.kernels import Kernel
from fairgame.engine.runtime.frame import SEAT_RADIX
from fairgame.engine.runtime.game_loop import Row
from fairgame.engine.runtime.primitives import bit_count, float_to_bits, stack_buffer
from fairgame.engine.runtime.simd import LANES, Lanes, broadcast_lanes, load_flags, load_lanes, store_lanes
from fairgame.simulation.runner import Rows
from fairgame.stats.intervals import Estimate
from fairgame.stats.mantel_haenszel import stratified_difference

EXACT_BITS = 7  # each length under 2**7 turns is a group of its own
MANTISSA_BITS = 4  # longer games go in 2**4 groups for each doubling
LENGTH_GROUPS = (1 << EXACT_BITS) + ((40 - EXACT_BITS) << MANTISSA_BITS)  # enough for 2**40 turns
MAX_COMBINATIONS = 4096  # of the labels of several roles; roles that would exceed it are left out of the strata


class LiftSum(IntEnum):
    """The rows of a stratum's table. Each sums over the seats to which the slot's event happened."""

    SEATS = 0
    WINS = 1  # their shares of the win
    OTHERS = 2  # the other seats of the same game to which it happened too


class Strata(NamedTuple):
    """A stratum is a length group and a combination of labels. A table is allocated when a stratum first occurs."""

    label_counts: Int64s  # by role
    roles: int  # how many roles, from the first, make up the combination
    table_of: NDArray[np.int32]  # by stratum: 1 + the index of its table, or 0
    tables: Float64s  # by table, `LiftSum` and slot. The last column counts all seats, event or not
    used: Int64s  # a single cell: the number of tables in use


NO_STRATA = Strata(
    label_counts=np.zeros(0, np.int64),
    roles=0,
    table_of=np.zeros(0, np.int32),
    tables=np.zeros((0, 0, 0)),
    used=np.zeros(1, np.int64),
)


class Lifts:
    """The stratified counts of some games, for every slot."""

    def __init__(self, seats: int, slots: int, label_counts: Int64s) -> None:
        self.seats = seats
        combinations = np.cumprod(np.append(1.0, label_counts + 1))  # of the first 0, 1, 2... roles; + 1 for no label
        self.combinations = int(combinations[combinations <= MAX_COMBINATIONS][-1])
        columns = (slots + LANES - 1) // LANES * LANES + LANES  # whole SIMD vectors, which are quicker to store
        self.strata = Strata(
            label_counts=label_counts,
            roles=int((combinations[1:] <= MAX_COMBINATIONS).sum()),
            table_of=np.zeros(LENGTH_GROUPS * self.combinations, np.int32),
            tables=np.zeros((4 * seats, len(LiftSum), columns)),
            used=np.zeros(1, np.int64),
        )

    def merge(self, other: "Lifts") -> None:
        """Add the counts of other games."""
        theirs = np.flatnonzero(other.strata.table_of)
        new = theirs[self.strata.table_of[theirs] == 0]
        self.make_room(len(new))
        self.strata.table_of[new] = self.strata.used[0] + 1 + np.arange(len(new))
        self.strata.used[0] += len(new)
        _merge(self.strata, other.strata, theirs)

    def estimate(self, slot: int, win_correlation: float, alpha: float) -> Estimate:
        """Return a slot's lift. `win_correlation` is that between the shares of two seats in one game."""
        strata = np.flatnonzero(self.strata.table_of)
        tables = self.strata.table_of[strata] - 1
        hit, every = self.strata.tables[tables, :, slot], self.strata.tables[tables, :, -1]
        missed = every - hit
        hit_seats, all_seats = hit[:, LiftSum.SEATS], every[:, LiftSum.SEATS]

        # Seats of one game are not independent. Kish's design effect allows for that, and is never taken below 1.
        length_group = np.unique(strata // self.combinations, return_inverse=True)[1]
        rate = (np.bincount(length_group, hit_seats) / np.bincount(length_group, all_seats))[length_group]
        variance = float(hit_seats @ (1 - hit_seats / all_seats))
        clustering = float((hit[:, LiftSum.OTHERS] - (self.seats - 1) * hit_seats * rate).sum()) / (variance or 1.0)
        design_effect = max(1 + max(min(clustering, self.seats - 1), 1 - self.seats) * win_correlation, 1.0)

        return stratified_difference(
            hit[:, LiftSum.WINS], hit_seats, missed[:, LiftSum.WINS], missed[:, LiftSum.SEATS], design_effect, alpha
        )

    def make_room(self, more: int) -> None:
        """Grow the array of tables, if need be, so that at least that many are free."""
        tables = self.strata.tables
        used = int(self.strata.used[0])
        if used + more > len(tables):
            longer = np.zeros((2 * (used + more), *tables.shape[1:]))
            longer[:used] = tables[:used]
            self.strata = self.strata._replace(tables=longer)


def add_lifts(rows: Rows, seats: int, slots: int, strata: Strata) -> None:
    """Add some games to the strata. There must be a free table for each seat of each game."""
    tables, table_of = strata.tables, strata.table_of
    all_seats = tables.shape[2] - 1
    seat_tables = stack_buffer(rows[0], SEAT_RADIX)
    shares = stack_buffer(tables[0, 0], SEAT_RADIX)
    first_mask = Row.RECORD + seats + 2 * slots  # a slot's mask has the seats to which its event happened
    for game in range(len(rows)):
        winners = rows[game, Row.WINNERS]
        length_group = _length_group(rows[game, Row.TURNS])
        winner_share = 1.0 / max(bit_count(winners), 1)
        for seat in range(seats):
            stratum = length_group
            for role in range(strata.roles):
                label = rows[game, first_mask + slots + role * seats + seat]
                stratum = stratum * (strata.label_counts[role] + 1) + label
            if not table_of[stratum]:
                strata.used[0] += 1
                table_of[stratum] = strata.used[0]
            seat_tables[seat] = table_of[stratum] - 1
            shares[seat] = winner_share * ((winners >> seat) & 1)
            tables[seat_tables[seat], LiftSum.SEATS, all_seats] += 1.0
            tables[seat_tables[seat], LiftSum.WINS, all_seats] += shares[seat]
        for slot in range(0, slots, LANES):
            others = broadcast_lanes(-1.0)
            for seat in range(seats):
                others = others + load_flags(rows, game, first_mask + slot, slots - slot, 1 << seat)
            for seat in range(seats):
                hit = load_flags(rows, game, first_mask + slot, slots - slot, 1 << seat)
                table = tables[seat_tables[seat]]
                _add_lanes(table, LiftSum.SEATS, slot, hit)
                _add_lanes(table, LiftSum.WINS, slot, hit * broadcast_lanes(shares[seat]))
                _add_lanes(table, LiftSum.OTHERS, slot, hit * others)


def _add_lanes(table: Float64s, row: int, slot: int, more: Lanes) -> None:
    store_lanes(table, row, slot, LANES, load_lanes(table, row, slot, LANES) + more)


def _length_group(turns: int) -> int:
    """Return a length's group. For a long game it is the exponent and leading mantissa bits of its IEEE double."""
    if turns < 1 << EXACT_BITS:
        return turns
    log_scale = (float_to_bits(float(turns)) >> (52 - MANTISSA_BITS)) - ((1023 + EXACT_BITS) << MANTISSA_BITS)
    return min((1 << EXACT_BITS) + log_scale, LENGTH_GROUPS - 1)


@Kernel
def _merge(mine: Strata, theirs: Strata, strata: Int64s) -> None:
    for stratum in strata:
        target, source = mine.tables[mine.table_of[stratum] - 1], theirs.tables[theirs.table_of[stratum] - 1]
        for row in range(target.shape[0]):
            for slot in range(target.shape[1]):
                target[row, slot] += source[row, slot]
