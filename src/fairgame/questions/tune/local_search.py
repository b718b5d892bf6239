"""Search methods over a grid of parameter values. They see nothing of a game but the loss at each point."""

import heapq
import itertools
import math
import random
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress

from fairgame.questions.sweep.parameters import GridIndex, Parameter

SPREAD_POINTS = 8  # evenly spaced values of a parameter that a descent step tries, besides its neighbours
LossFunction = Callable[[GridIndex], float]  # 0 where the targets are met, and infinite where there is no game


class StageExhausted(Exception):
    """Raised by a `LossFunction` to end a stage of the search."""


def change_size(parameters: Sequence[Parameter], index: GridIndex) -> tuple[float, int]:
    """Return the distance of a point from the current values, and then the number of parameters that differ."""
    parts = [parameter.distances[position] for parameter, position in zip(parameters, index, strict=True)]
    return round(math.fsum(parts), 10), sum(part > 0 for part in parts)


def nearest_first(parameters: Sequence[Parameter]) -> Iterator[GridIndex]:
    """Yield every grid index, from the smallest change to the largest, by a lazy best-first search."""

    def index_of(ranks: GridIndex) -> GridIndex:
        return tuple(parameter.nearest_first[rank] for parameter, rank in zip(parameters, ranks, strict=True))

    start = (0,) * len(parameters)
    frontier = [(change_size(parameters, index_of(start)), start)]
    seen = {start}
    while frontier:
        _, ranks = heapq.heappop(frontier)
        yield index_of(ranks)
        for axis, parameter in enumerate(parameters):
            if (
                ranks[axis] + 1 < len(parameter.values)
                and (further := _with_position(ranks, axis, ranks[axis] + 1)) not in seen
            ):
                seen.add(further)
                heapq.heappush(frontier, (change_size(parameters, index_of(further)), further))


def explore(parameters: Sequence[Parameter], loss: LossFunction, tries: int, seed: int) -> str:
    """Sample the whole grid, with Optuna's TPE if it is installed and else at random. Return the method's name."""
    try:
        import optuna
    except ImportError:
        rng = random.Random(seed)
        with suppress(StageExhausted):
            for _ in range(tries):
                loss(tuple(rng.randrange(len(parameter.values)) for parameter in parameters))
        return "random"

    def pick(trial: optuna.Trial, parameter: Parameter) -> int:
        positions = range(len(parameter.values))
        if parameter.is_number:
            return _sorted_positions(parameter)[trial.suggest_int(parameter.key, 0, positions[-1])]
        return trial.suggest_categorical(parameter.key, positions)

    verbosity = optuna.logging.get_verbosity()
    optuna.logging.set_verbosity(optuna.logging.ERROR)
    try:
        study = optuna.create_study(sampler=optuna.samplers.TPESampler(seed=seed % 2**32))
        with suppress(StageExhausted):
            for _ in range(tries):
                trial = study.ask()
                index = tuple(pick(trial, parameter) for parameter in parameters)
                trial_loss = loss(index)  # any loss is worse than the largest change that has none
                study.tell(
                    trial, len(parameters) + min(trial_loss, 1e9) if trial_loss else change_size(parameters, index)[0]
                )
    finally:
        optuna.logging.set_verbosity(verbosity)
    return "optuna"


def descend(
    parameters: Sequence[Parameter], loss: LossFunction, index: GridIndex, held: int | None = None
) -> GridIndex:
    """Return the point that coordinate descent reaches, leaving the parameter `held` as it is.

    A move must lower the loss, or keep it and come nearer to the current values.
    """
    converged: set[int] = set()
    for axis in itertools.cycle(range(len(parameters))):
        if len(converged) == len(parameters):
            break
        positions = [] if axis == held else _positions_to_try(parameters[axis], index[axis], closer=not loss(index))
        best = min(
            [index, *(_with_position(index, axis, position) for position in positions)],
            key=lambda s: (loss(s), change_size(parameters, s)),
        )
        if best == index:
            converged.add(axis)
        else:
            index = best
            converged.clear()
    return index


def simplify(parameters: Sequence[Parameter], loss: LossFunction, index: GridIndex) -> None:
    """Reset each parameter to its current value in turn, and descend on the others to make up for it.

    Nothing is returned: the caller learns of better points through its `loss` function.
    """
    for axis, parameter in enumerate(parameters):
        if index[axis] != parameter.nearest_first[0]:
            other = descend(parameters, loss, _with_position(index, axis, parameter.nearest_first[0]), held=axis)
            index = min(index, other, key=lambda one: (loss(one), change_size(parameters, one)))


def single_changes(parameters: Sequence[Parameter], index: GridIndex) -> list[GridIndex]:
    """Return the neighbours of a point that differ from it in one parameter."""
    return [
        _with_position(index, axis, one)
        for axis, parameter in enumerate(parameters)
        for one in _positions_to_try(parameter, index[axis], False)
    ]


def _positions_to_try(parameter: Parameter, position: int, closer: bool) -> list[int]:
    """Return the positions to try for a parameter: its current value, steps of 3**k either way, and an even spread.

    With `closer`, only those nearer to the current value than `position` are kept.
    """
    order = _sorted_positions(parameter) if parameter.is_number else list(range(len(parameter.values)))
    here = order.index(position)
    last = len(order) - 1
    spread = (
        [round(step * last / (SPREAD_POINTS - 1)) for step in range(SPREAD_POINTS)]
        if parameter.is_number
        else range(len(order))
    )
    near = [here + side * 3**power for power in range(5) for side in (-1, 1)]
    positions = [parameter.nearest_first[0], *(order[rank] for rank in (*near, *spread) if 0 <= rank <= last)]
    return [
        one
        for one in dict.fromkeys(positions)
        if not closer or parameter.distances[one] < parameter.distances[position]
    ]


def _sorted_positions(parameter: Parameter) -> list[int]:
    return sorted(range(len(parameter.values)), key=parameter.values.__getitem__)


def _with_position(index: GridIndex, axis: int, position: int) -> GridIndex:
    return (*index[:axis], position, *index[axis + 1 :])
