"""Chooses which values of some dials to try. It knows only how far each try missed."""

import heapq
import itertools
import math
import random
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress

from fairgame.questions.sweep.parameters import Dial, Spot

SPREAD = 8  # values of one dial that a step of a descent tries, apart from its neighbours
Miss = Callable[[Spot], float]  # 0 where the targets are met, and infinite where there is no game


class OutOfWork(Exception):
    """Raised by a `Miss` to end a stage of the search."""


def change(dials: Sequence[Dial], spot: Spot) -> tuple[float, int]:
    """Return the size of a change from today's rules, and then how many rules it touches."""
    parts = [dial.changes[place] for dial, place in zip(dials, spot, strict=True)]
    return round(math.fsum(parts), 10), sum(part > 0 for part in parts)


def nearest_first(dials: Sequence[Dial]) -> Iterator[Spot]:
    """Yield every spot, from the smallest change to the largest, without listing them all."""

    def spot_of(ranks: Spot) -> Spot:
        return tuple(dial.nearest_first[rank] for dial, rank in zip(dials, ranks, strict=True))

    start = (0,) * len(dials)
    waiting, met = [(change(dials, spot_of(start)), start)], {start}
    while waiting:
        _, ranks = heapq.heappop(waiting)
        yield spot_of(ranks)
        for which, dial in enumerate(dials):
            if ranks[which] + 1 < len(dial.values) and (further := _with(ranks, which, ranks[which] + 1)) not in met:
                met.add(further)
                heapq.heappush(waiting, (change(dials, spot_of(further)), further))


def explore(dials: Sequence[Dial], miss: Miss, tries: int, seed: int) -> str:
    """Try spots all over the dials, with Optuna if it is installed and else at random. Return which it was."""
    try:
        import optuna
    except ImportError:
        chance = random.Random(seed)
        with suppress(OutOfWork):
            for _ in range(tries):
                miss(tuple(chance.randrange(len(dial.values)) for dial in dials))
        return "random"

    def pick(trial: optuna.Trial, dial: Dial) -> int:
        places = range(len(dial.values))
        if dial.is_number:
            return _by_value(dial)[trial.suggest_int(dial.key, 0, places[-1])]
        return trial.suggest_categorical(dial.key, places)

    verbosity = optuna.logging.get_verbosity()
    optuna.logging.set_verbosity(optuna.logging.ERROR)
    try:
        study = optuna.create_study(sampler=optuna.samplers.TPESampler(seed=seed % 2**32))
        with suppress(OutOfWork):
            for _ in range(tries):
                trial = study.ask()
                spot = tuple(pick(trial, dial) for dial in dials)
                missed = miss(spot)  # any miss is worse than the largest change that has none
                study.tell(trial, len(dials) + min(missed, 1e9) if missed else change(dials, spot)[0])
    finally:
        optuna.logging.set_verbosity(verbosity)
    return "optuna"


def descend(dials: Sequence[Dial], miss: Miss, spot: Spot, held: int | None = None) -> Spot:
    """Turn one dial at a time while that lessens the miss, or keeps it and comes nearer to today's rules."""
    still: set[int] = set()
    for which in itertools.cycle(range(len(dials))):
        if len(still) == len(dials):
            break
        places = [] if which == held else _places(dials[which], spot[which], closer=not miss(spot))
        best = min([spot, *(_with(spot, which, place) for place in places)], key=lambda s: (miss(s), change(dials, s)))
        if best == spot:
            still.add(which)
        else:
            spot = best
            still.clear()
    return spot


def simplify(dials: Sequence[Dial], miss: Miss, spot: Spot) -> None:
    """Put each dial back to today's value in turn, and see whether the others can make up for it."""
    for which, dial in enumerate(dials):
        if spot[which] != dial.nearest_first[0]:
            other = descend(dials, miss, _with(spot, which, dial.nearest_first[0]), held=which)
            spot = min(spot, other, key=lambda one: (miss(one), change(dials, one)))


def single_changes(dials: Sequence[Dial], spot: Spot) -> list[Spot]:
    """Return spots that differ from one in a single dial."""
    return [_with(spot, which, one) for which, dial in enumerate(dials) for one in _places(dial, spot[which], False)]


def _places(dial: Dial, place: int, closer: bool) -> list[int]:
    """Return today's place, places spread over a dial, and places ever nearer to the present one."""
    order = _by_value(dial) if dial.is_number else list(range(len(dial.values)))
    here, last = order.index(place), len(order) - 1
    spread = [round(step * last / (SPREAD - 1)) for step in range(SPREAD)] if dial.is_number else range(len(order))
    near = [here + side * 3**power for power in range(5) for side in (-1, 1)]
    places = [dial.nearest_first[0], *(order[rank] for rank in (*near, *spread) if 0 <= rank <= last)]
    return [one for one in dict.fromkeys(places) if not closer or dial.changes[one] < dial.changes[place]]


def _by_value(dial: Dial) -> list[int]:
    return sorted(range(len(dial.values)), key=dial.values.__getitem__)


def _with(spot: Spot, which: int, place: int) -> Spot:
    return (*spot[:which], place, *spot[which + 1 :])
