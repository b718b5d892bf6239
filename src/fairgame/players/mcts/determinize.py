"""Determinization: samples worlds that agree with all that a seat knows at a choice, for a search with secrets.

The rule file's `redeal` fills in the secrets at the start of the step, and the step is replayed with fresh chance. The
world is accepted if the seat would have seen in it exactly what it saw (rejection sampling). Where acceptance is rare,
worlds come from a Metropolis walk that redraws one or two outcomes at a time. The true secrets serve only to work out
what the seat saw.

A world is defined by seeds: `Frame.reseeded` for the whole of it, and `Frame.seeds` for each entry of its script.
"""

from enum import IntEnum
from typing import NamedTuple

import numpy as np

from fairgame.arrays import Int64s
from fairgame.engine.runtime.frame import CORE, Frame, Source
from fairgame.engine.runtime.game_loop import clear_scratch, is_over
from fairgame.engine.runtime.offers import legal, nth_legal
from fairgame.engine.runtime.primitives import StatusError
from fairgame.engine.runtime.rng import random_below, random_bits
from fairgame.engine.runtime.scripts import MAX_SCRIPT_LENGTH, reseed
from fairgame.engine.runtime.views import sees
from fairgame.players.stepping import (
    Dispatch,
    Entry,
    Signal,
    Snapshot,
    answer,
    empty_snapshot,
    restore,
    run_entry,
    save,
)

HEADER_SIZE = len(CORE) - CORE["begun"]  # the cells of a position that come before the rule file's state
REDEAL_SEED = MAX_SCRIPT_LENGTH - 1  # the index in `Frame.seeds` that `redeal` draws from
UNREACHED = 1 << 40  # the distance of a world that never gets to the seat's choice
REJECTION_TRIES = 40  # for each playout
MAX_REJECTION_FAILURES = 8  # after so many playouts in a row, rejection sampling is given up for this choice
WALK_MOVES = 12  # between one accepted world and the next
CLIMB_MOVES = 4000  # of hill climbing from a random world, to find a first one that agrees
CLIMB_RESTARTS = 10


class Status(IntEnum):
    """The cells of `Determinizer.status`: what the seat knows of this step, and how the sampling is going."""

    SEAT = 0
    INFO_STATE = 1  # the hash of what the seat has seen in this step
    OWN_CHOICE_COUNT = 2
    REJECTION_FAILURES = 3  # playouts in a row for which rejection sampling found no world
    LAST_SEED = 4  # of the last world that agreed, or 0
    LONGEST_SCRIPT = 5  # of any world so far


class Determinizer(NamedTuple):
    """The frames that a search plays in, and the state of its sampling. The two frames share their memory."""

    world: Frame  # keeps a script, and halts at every choice
    rollout: Frame  # plays on from the world without halting
    origin: Snapshot  # the start of the step that the world is in
    masked: Snapshot  # the start of the real step, with 0 in each cell that the seat cannot see
    own_choices: Int64s  # the seat's earlier choices in the real step
    status: Int64s


def empty_determinizer(world: Frame, rollout: Frame) -> Determinizer:
    return Determinizer(
        world=world,
        rollout=rollout,
        origin=empty_snapshot(world),
        masked=empty_snapshot(world),
        own_choices=np.zeros(MAX_SCRIPT_LENGTH, np.int64),
        status=np.zeros(len(Status), np.int64),
    )


def copy_real_step(real: Frame, origin: Snapshot, sampler: Determinizer) -> None:
    """Put the world at the start of the real step, with that step's script less the random draws of strategies."""
    world = sampler.world
    restore(world, origin)
    if world.remembers:
        for seat in range(world.players):
            world.info_state_hash[seat] = 0
    save(world, sampler.origin)
    length = 0
    for entry in range(real.calls):
        world.script[length] = real.script[entry]
        length += real.sources[entry] != Source.PLAYER
    world.scripted = world.calls = length


def observe(real: Frame, origin: Snapshot, sampler: Determinizer, dispatch: Dispatch) -> None:
    """Record what the seat that is choosing knows of the real step. Every sampled world must agree with that."""
    world, status = sampler.world, sampler.status
    seat = real.asked
    copy_real_step(real, origin, sampler)
    run_entry(world, dispatch, Entry.SIMULATED_STEP)
    status[:] = 0
    status[Status.SEAT] = seat
    status[Status.INFO_STATE] = world.info_state_hash[seat]
    for entry in range(real.calls):
        if real.sources[entry] == Source.CHOICE + seat:
            sampler.own_choices[status[Status.OWN_CHOICE_COUNT]] = real.script[entry]
            status[Status.OWN_CHOICE_COUNT] += 1
    before_setup = not origin.position[0]  # when nothing is secret yet
    for index in range(world.position_size):
        visible = before_setup or _is_visible(world, seat, index)
        sampler.masked.position[index] = sampler.origin.position[index] if visible else 0


def sample_world(real: Frame, sampler: Determinizer, dispatch: Dispatch) -> bool:
    """Sample a world, and leave it halted at the seat's choice. Return False if none was found."""
    world, status = sampler.world, sampler.status
    found = False
    if status[Status.REJECTION_FAILURES] < MAX_REJECTION_FAILURES:
        for _ in range(REJECTION_TRIES):
            world.reseeded = random_bits(world, Source.PLAYER) | 1
            found = _distance(real, sampler, dispatch) == 0
            if found:
                break
    status[Status.REJECTION_FAILURES] = 0 if found else status[Status.REJECTION_FAILURES] + 1
    if not found and status[Status.LAST_SEED]:
        world.reseeded = status[Status.LAST_SEED]
        found = _walk(real, sampler, dispatch, 0, WALK_MOVES)
    for _ in range(CLIMB_RESTARTS):
        if found:
            break
        world.reseeded = random_bits(world, Source.PLAYER) | 1
        found = _walk(real, sampler, dispatch, UNREACHED, CLIMB_MOVES)
    status[Status.LAST_SEED] = world.reseeded
    world.reseeded = 0
    world.table_stream = random_bits(world, Source.PLAYER)
    return found


def clear_seeds(sampler: Determinizer) -> None:
    """Clear the seeds that walks have set, so that no choice depends on the ones that this thread made before."""
    for entry in range(min(sampler.status[Status.LONGEST_SCRIPT] + 1, MAX_SCRIPT_LENGTH)):
        sampler.world.seeds[entry] = 0
    sampler.world.seeds[REDEAL_SEED] = 0


def _walk(real: Frame, sampler: Determinizer, dispatch: Dispatch, distance: int, moves: int) -> bool:
    """Redraw outcomes, keeping each move that does not raise the distance. Return whether the last world agrees.

    From a `distance` of 0 this is the Metropolis walk. From above it is hill climbing, and stops on reaching 0.
    """
    world = sampler.world
    climbing = distance > 0
    entries = sampler.status[Status.LONGEST_SCRIPT]
    for _ in range(moves):
        first, second = _random_seed_index(world, entries), _random_seed_index(world, entries)
        if (
            random_below(world, Source.PLAYER, 3) != 0
        ):  # one move in three redraws two outcomes, which can keep their sum
            second = first
        old_first, old_second = world.seeds[first], world.seeds[second]
        world.seeds[first], world.seeds[second] = random_bits(world, Source.PLAYER), random_bits(world, Source.PLAYER)
        proposed = _distance(real, sampler, dispatch)
        if proposed > distance:
            world.seeds[first], world.seeds[second] = old_first, old_second
        distance = min(distance, proposed)
        if climbing and not distance:
            break
    return _distance(real, sampler, dispatch) == 0


def _random_seed_index(world: Frame, entries: int) -> int:
    """Return the index of one seed at random: that of an entry of the script, or that of the redeal."""
    entry = random_below(world, Source.PLAYER, entries + 1)
    return REDEAL_SEED if entry == entries else entry


def _distance(real: Frame, sampler: Determinizer, dispatch: Dispatch) -> int:
    """Play the world of the current seeds up to the seat's choice. Return how many things the seat sees differ.

    Other seats choose at random, and the seat repeats its own earlier choices.
    """
    world, status = sampler.world, sampler.status
    seat = status[Status.SEAT]
    repeated = 0
    _redeal(sampler, dispatch)
    reseed(world, 0)
    while run_entry(world, dispatch, Entry.SIMULATED_STEP):
        status[Status.LONGEST_SCRIPT] = max(status[Status.LONGEST_SCRIPT], world.calls)
        if world.asked != seat:
            answer(world, sampler.origin, nth_legal(world, random_below(world, Source.TABLE, world.choices)))
        elif repeated == status[Status.OWN_CHOICE_COUNT]:
            return _visible_differences(real, world, seat) + (world.info_state_hash[seat] != status[Status.INFO_STATE])
        elif legal(world, sampler.own_choices[repeated]):
            answer(world, sampler.origin, sampler.own_choices[repeated])
            repeated += 1
        else:
            break
    status[Status.LONGEST_SCRIPT] = max(status[Status.LONGEST_SCRIPT], min(world.calls, MAX_SCRIPT_LENGTH - 1))
    return UNREACHED


def _visible_differences(real: Frame, world: Frame, seat: int) -> int:
    differences = 0
    for cell in range(world.scalar_count + world.cell_count):
        differences += sees(world, seat, cell) and world.scalars[cell] != real.scalars[cell]
    return differences


def _is_visible(world: Frame, seat: int, index: int) -> bool:
    """Return whether a seat sees that cell of the position."""
    return index < HEADER_SIZE or sees(world, seat, index - HEADER_SIZE)


def _redeal(sampler: Determinizer, dispatch: Dispatch) -> None:
    """Start the world's step from the masked position, with secrets from `redeal`, which may change nothing else."""
    world = sampler.world
    seat = sampler.status[Status.SEAT]
    restore(world, sampler.masked)
    if world.begun and dispatch.compiled[Entry.REDEAL]:
        world.asked = seat
        reseed(world, REDEAL_SEED)
        run_entry(sampler.rollout, dispatch, Entry.REDEAL)
        for index in range(world.position_size):
            changed = world.position[index] != sampler.masked.position[index]
            if is_over(world) or (changed and _is_visible(world, seat, index)):
                dispatch.signals[Signal.REDEAL_CHANGED] = index + 1
                raise StatusError(0)
        clear_scratch(world)
    save(world, sampler.origin)
