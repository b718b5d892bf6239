"""How `best` plays in a simulation: from a table that the solver hands down."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from fairgame.arrays import Int32s, Int64s
from fairgame.engine.kernels import Kernel
from fairgame.engine.runtime.choices import nth_legal
from fairgame.engine.runtime.frame import Frame, Source
from fairgame.engine.runtime.streams import fraction
from fairgame.players.intern_table import Pool, empty_pool, looked_up, number_of, with_room
from fairgame.players.state_keys import Key, pack
from fairgame.players.stepping import Snapshot, restore


class TabularPolicy(NamedTuple):
    """Situation `k` has the options from `first[k]` up to `first[k + 1]`, each with the chance that it is taken.

    A situation's key is that of its node, or with secrets the seat's memory.
    """

    keys: Pool
    first: Int32s
    option: Int32s
    chance: NDArray[np.float64]


def no_choices() -> TabularPolicy:
    return TabularPolicy(empty_pool(), np.zeros(1, np.int32), np.zeros(0, np.int32), np.zeros(0))


def pool_of(memories: Int64s) -> Pool:
    """Return a pool in which these distinct memories have their places as numbers."""
    pool = with_room(empty_pool(), len(memories), len(memories))
    _add_all(pool, memories)
    return pool


def best_option(t: Frame, origin: Snapshot, choices: TabularPolicy, key: Key) -> int:
    """Return the option for a halted frame, which is put back to the start of its step."""
    option = nth_legal(t, 0)
    situation = situation_of(t, origin, choices, key)
    if situation < 0:  # a branch that was too unlikely for the solver to follow
        return option
    left = fraction(t, Source.PLAYER) if t.remembers else 0.0
    for place in range(choices.first[situation], choices.first[situation + 1]):
        if choices.chance[place] > 0.0 and left >= 0.0:
            option, left = choices.option[place], left - choices.chance[place]
    return option


def situation_of(t: Frame, origin: Snapshot, choices: TabularPolicy, key: Key) -> int:
    """Return the number of a halted frame's situation, or -1. The frame is put back to the start of its step."""
    key.words[0] = t.info_state_hash[t.asked] if t.remembers else 0
    restore(t, origin)
    return looked_up(choices.keys, key.words, 1 if t.remembers else pack(t, t.calls, key))


@Kernel
def _add_all(pool: Pool, memories: Int64s) -> None:
    for place in range(len(memories)):
        number_of(pool, memories[place:], 1)
