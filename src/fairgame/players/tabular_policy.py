"""A policy held as a table, which the solver fills in and `best` plays from."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from fairgame.arrays import Int32s, Int64s
from fairgame.engine.kernels import Kernel
from fairgame.engine.runtime.frame import Frame, Source
from fairgame.engine.runtime.offers import nth_legal
from fairgame.engine.runtime.rng import random_float
from fairgame.players.intern_table import InternTable, empty_intern_table, intern_key, look_up, with_room
from fairgame.players.state_keys import KeyBuffer, pack
from fairgame.players.stepping import Snapshot, restore
from fairgame.players.trails import Trails, follow, no_trails


class TabularPolicy(NamedTuple):
    """The probability of each option in each situation, in compressed sparse rows.

    Situation `k` has the entries from `first[k]` up to `first[k + 1]`. Its key is the packed state (see `state_keys`)
    or, in a game with secrets, the hash of the seat's information state.
    """

    keys: InternTable
    first: Int32s
    option: Int32s
    chance: NDArray[np.float64]
    trails: Trails


def empty_policy() -> TabularPolicy:
    return TabularPolicy(empty_intern_table(), np.zeros(1, np.int32), np.zeros(0, np.int32), np.zeros(0), no_trails())


def intern_info_states(info_states: Int64s) -> InternTable:
    """Return an intern table of distinct information-state hashes, in which each has its index as its number."""
    table = with_room(empty_intern_table(), len(info_states), len(info_states))
    _intern_all(table, info_states)
    return table


def best_option(frame: Frame, origin: Snapshot, policy: TabularPolicy, key: KeyBuffer) -> int:
    """Return the policy's option for a halted frame, and put the frame back at the start of its step."""
    option = nth_legal(frame, 0)
    situation = find_situation(frame, origin, policy, key)
    if situation < 0:  # a branch that was too unlikely for the solver to follow
        return option
    # Only a game with secrets needs a mixed policy. Any other takes the first option that has a chance.
    remaining = random_float(frame, Source.PLAYER) if frame.remembers else 0.0
    for entry in range(policy.first[situation], policy.first[situation + 1]):
        if policy.chance[entry] > 0.0 and remaining >= 0.0:
            option = policy.option[entry]
            remaining -= policy.chance[entry]
    return option


def find_situation(frame: Frame, origin: Snapshot, policy: TabularPolicy, key: KeyBuffer) -> int:
    """Return the number of a halted frame's situation, or -1, and put the frame back at the start of its step."""
    key.int64s[0] = frame.info_state_hash[frame.asked] if frame.remembers else 0
    restore(frame, origin)
    if policy.trails.keys.size[0]:
        start = look_up(policy.keys, key.int64s, pack(frame, frame.canonical, 0, key))
        return follow(policy.trails, start, frame, key.int64s)
    length = 1 if frame.remembers else pack(frame, frame.canonical, frame.calls, key)
    return look_up(policy.keys, key.int64s, length)


@Kernel
def _intern_all(table: InternTable, values: Int64s) -> None:
    for index in range(len(values)):
        intern_key(table, values[index:], 1)
