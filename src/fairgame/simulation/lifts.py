"""Counts what `lift` needs: wins with and without each event, among seats of one role in games of like length."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from fairgame.arrays import Float64s
from fairgame.engine.kernels import Kernel
from fairgame.engine.runtime.frame import SEATS as MOST_SEATS
from fairgame.engine.runtime.games import Row
from fairgame.engine.runtime.primitives import as_word, bit_count, spare
from fairgame.engine.runtime.simd import LANES, Lanes, flags_at, in_each_lane, lanes_at, put_lanes
from fairgame.simulation.runner import Rows
from fairgame.stats.intervals import Estimate
from fairgame.stats.strata import stratified_difference

EXACT_BITS, FINE_BITS = 7, 4  # lengths under 128 stand alone, and longer ones go in 16 groups for each doubling
LENGTHS = (1 << EXACT_BITS) + ((40 - EXACT_BITS) << FINE_BITS)
MOST_MIXES = 4096  # of the labels of several roles; past that, later roles are left out
SEATS, WINS, OTHERS = range(3)  # OTHERS counts the other seats of the same game for which it happened


class Strata(NamedTuple):
    """A stratum is a length and a mix of labels. Each that came up has a table, whose last column is all its seats."""

    label_counts: Rows
    roles: int  # how many of them make the mix
    places: NDArray[np.int32]  # by stratum: 1 + its table, or 0
    tables: Float64s
    used: Rows


NO_STRATA = Strata(np.zeros(0, np.int64), 0, np.zeros(0, np.int32), np.zeros((0, 0, 0)), np.zeros(1, np.int64))


class Lifts:
    """The sums of some games."""

    def __init__(self, seats: int, slots: int, label_counts: Rows) -> None:
        self.seats = seats
        mixes = np.cumprod(np.append(1.0, label_counts + 1))
        self.mixes, roles = int(mixes[mixes <= MOST_MIXES][-1]), int((mixes[1:] <= MOST_MIXES).sum())
        places = np.zeros(LENGTHS * self.mixes, np.int32)
        columns = (slots + LANES - 1) // LANES * LANES + LANES  # whole lanes, which are quicker to store
        self.strata = Strata(label_counts, roles, places, np.zeros((4 * seats, 3, columns)), np.zeros(1, np.int64))

    def merge(self, other: "Lifts") -> None:
        theirs = np.flatnonzero(other.strata.places)
        new = theirs[self.strata.places[theirs] == 0]
        self.make_room(len(new))
        self.strata.places[new] = self.strata.used[0] + 1 + np.arange(len(new))
        self.strata.used[0] += len(new)
        _merge(self.strata, other.strata, theirs)

    def estimate(self, slot: int, win_correlation: float, alpha: float) -> Estimate:
        """Return a slot's lift. `win_correlation` is that between the shares of two seats in one game."""
        strata = np.flatnonzero(self.strata.places)
        hit, every = (self.strata.tables[self.strata.places[strata] - 1, :, column] for column in (slot, -1))
        length = np.unique(strata // self.mixes, return_inverse=True)[1]
        rate = (np.bincount(length, hit[:, SEATS]) / np.bincount(length, every[:, SEATS]))[length]
        spread = float(hit[:, SEATS] @ (1 - hit[:, SEATS] / every[:, SEATS]))
        # Seats of one game are not independent: Kish's design effect, which is never taken to be below 1.
        together = float((hit[:, OTHERS] - (self.seats - 1) * hit[:, SEATS] * rate).sum()) / (spread or 1.0)
        effect = 1 + max(min(together, self.seats - 1), 1 - self.seats) * win_correlation
        rest = every - hit
        return stratified_difference(
            hit[:, WINS], hit[:, SEATS], rest[:, WINS], rest[:, SEATS], max(effect, 1.0), alpha
        )

    def make_room(self, more: int) -> None:
        """Have that many tables to spare."""
        tables, used = self.strata.tables, int(self.strata.used[0])
        if used + more > len(tables):
            longer = np.zeros((2 * (used + more), *tables.shape[1:]))
            longer[:used] = tables[:used]
            self.strata = self.strata._replace(tables=longer)


def add_lifts(rows: Rows, seats: int, slots: int, strata: Strata) -> None:
    """There must be a table to spare for each seat of each game."""
    tables, places, last = strata.tables, strata.places, strata.tables.shape[2] - 1
    own, shares = spare(rows[0], MOST_SEATS), spare(tables[0, 0], MOST_SEATS)
    first_hit = Row.RECORD + seats + 2 * slots
    for game in range(len(rows)):
        winners, length = rows[game, Row.WINNERS], _length_group(rows[game, Row.TURNS])
        each = 1.0 / max(bit_count(winners), 1)
        for seat in range(seats):
            stratum = length
            for role in range(strata.roles):
                label = rows[game, first_hit + slots + role * seats + seat]
                stratum = stratum * (strata.label_counts[role] + 1) + label
            if not places[stratum]:
                strata.used[0] += 1
                places[stratum] = strata.used[0]
            own[seat], shares[seat] = places[stratum] - 1, each * ((winners >> seat) & 1)
            tables[own[seat], SEATS, last] += 1.0
            tables[own[seat], WINS, last] += shares[seat]
        for slot in range(0, slots, LANES):
            others = in_each_lane(-1.0)
            for seat in range(seats):
                others = others + flags_at(rows, game, first_hit + slot, slots - slot, 1 << seat)
            for seat in range(seats):
                hit, table = flags_at(rows, game, first_hit + slot, slots - slot, 1 << seat), tables[own[seat]]
                _add_lanes(table, SEATS, slot, hit)
                _add_lanes(table, WINS, slot, hit * in_each_lane(shares[seat]))
                _add_lanes(table, OTHERS, slot, hit * others)


def _add_lanes(table: Float64s, part: int, slot: int, more: Lanes) -> None:
    put_lanes(table, part, slot, LANES, lanes_at(table, part, slot, LANES) + more)


def _length_group(turns: int) -> int:
    if turns < 1 << EXACT_BITS:
        return turns
    rough = (as_word(float(turns)) >> (52 - FINE_BITS)) - ((1023 + EXACT_BITS) << FINE_BITS)
    return min((1 << EXACT_BITS) + rough, LENGTHS - 1)


@Kernel
def _merge(mine: Strata, theirs: Strata, strata: Rows) -> None:
    for stratum in strata:
        to, source = mine.tables[mine.places[stratum] - 1], theirs.tables[theirs.places[stratum] - 1]
        for part in range(3):
            for slot in range(to.shape[1]):
                to[part, slot] += source[part, slot]
