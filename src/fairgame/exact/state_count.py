"""Tells from a few games that a match has far too many states, which is much quicker than exploring until it shows.

It uses Chao's lower bound on a number of species: if `once` states were seen in just one game and `twice` in two, then
at least `once ** 2 / (2 * twice)` were not seen.
"""

import math
from dataclasses import replace

import numpy as np

from fairgame.arrays import Int32s, Int64s
from fairgame.engine.kernels import ShortLoopKernel
from fairgame.engine.runtime.frame import Frame, Mode, PlayerKind
from fairgame.engine.runtime.game_loop import begin, is_running
from fairgame.engine.runtime.primitives import try_call, wide_product
from fairgame.engine.runtime.rng import GOLDEN_GAMMA, WYRAND_XOR
from fairgame.players.match import Match

SAFETY_FACTOR = 2  # by which the bound must exceed a limit
# Two games that meet may go on together, so `twice` can be low by whole games. With so many more games' states counted
# in it, a match within the limit is taken for too large less than once in a million times.
UNSEEN_MEETINGS = 10
STEPS_PER_ROOT = 200  # of the limit, since meetings grow with the square of the steps
MAX_STEPS_PER_STATE = 1 / 6


def has_far_more_states(match: Match, limit: int) -> bool:
    """Return whether games show that a match has more states than this. False means not shown."""
    steps = int(min(STEPS_PER_ROOT * math.sqrt(limit), MAX_STEPS_PER_STATE * limit))
    states, games = _visits(match, steps)
    # Games often share their openings, which would weaken the bound. It holds for any part of the states.
    lengths = np.bincount(games)
    is_late = np.arange(len(games)) >= (np.cumsum(lengths) - 2 * lengths // 3)[games]
    return least_states(states[is_late], games[is_late]) > SAFETY_FACTOR * limit


def least_states(states: Int64s, games: Int32s) -> float:
    """Return the bound, from a hash of each state that was visited and the number of its game."""
    if not len(states):
        return 0.0
    bits = int(games.max()).bit_length()
    pairs = np.sort(states >> bits << bits | games)
    pairs = pairs[np.append(True, pairs[1:] != pairs[:-1])]
    lengths = np.bincount(pairs & ((1 << bits) - 1))
    sightings = np.unique(pairs >> bits, return_counts=True)[1]
    once, twice = (int(np.count_nonzero(sightings == count)) for count in (1, 2))
    usual_length = float(lengths @ lengths / len(pairs))  # of the game that a visit is in
    return len(sightings) + once**2 / (2 * (twice + UNSEEN_MEETINGS * usual_length))


def _visits(match: Match, steps: int) -> tuple[Int64s, Int32s]:
    """Play so many steps, at random wherever the solver tries every option. The interpreter plays none."""
    states, games = np.empty(steps, np.int64), np.empty(steps, np.int32)
    if not (build := match.engine.build):
        return states[:0], games[:0]
    seats = [replace(one, kind=PlayerKind.RANDOM) if one.kind == PlayerKind.OPEN else one for one in match.seat_configs]
    frame = match.layout.frame(seats, Mode.PLAIN, match.rotate)
    frame.advance_at = build.general_address("advance")
    count = _play(frame, states, games)
    return states[:count], games[:count]


@ShortLoopKernel
def _play(t: Frame, states: Int64s, games: Int32s) -> int:
    """Record the state before each step, until the arrays are full or a step fails. Return the number of steps."""
    game = 0
    begin(t, 0, game)
    for step in range(len(states)):
        state = t.rotation
        for index in range(t.position_size):
            high, low = wide_product(state ^ t.position[index] ^ WYRAND_XOR, GOLDEN_GAMMA)
            state = high ^ low
        states[step], games[step] = state, game
        if try_call(t.advance_at, t):
            return step
        t.turns += t.turn_ended
        if not is_running(t):
            game += 1
            begin(t, 0, game)
    return len(states)
