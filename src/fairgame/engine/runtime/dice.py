"""Implements `table.dice`: a handful of dice, sorted from low to high.

The script has an entry for each face that shows, which says how many dice show it. So the solver has a branch for each
combination, and not for each order. Faces count from 0 here, and with no `weights` each has a weight of 1.
"""

import numpy as np

from fairgame.authoring.state import Ints
from fairgame.engine.runtime.chance import MAX_WAYS, binomial, checked_total, cumulative_index
from fairgame.engine.runtime.frame import Frame, Mode, Source
from fairgame.engine.runtime.rng import random_below
from fairgame.engine.runtime.scripts import is_scripted, record_outcome
from fairgame.errors import RuleFileError

MAX_DICE = 1000
MAX_SIDES = 2**40


def even_dice(t: Frame, n: int, sides: int) -> Ints:
    if not 1 <= sides <= MAX_SIDES:
        raise RuleFileError(f"table.dice({n}, {sides}): a die needs from 1 to {MAX_SIDES:,} sides.")
    faces = _empty_handful(n)
    _roll(t, faces, faces[:0], sides)
    for index in range(n):
        faces[index] += 1
    return faces


def weighted_dice(t: Frame, n: int, sides: Ints) -> Ints:
    total = checked_total(sides)
    if total == 0:
        raise RuleFileError("table.dice needs a face whose weight is above 0.")
    faces = _empty_handful(n)
    _roll(t, faces, sides, total)
    return faces


def _empty_handful(n: int) -> Ints:
    if not 0 <= n <= MAX_DICE:
        raise RuleFileError(f"table.dice rolls from 0 to {MAX_DICE:,} dice, not {n}.")
    return np.empty(n, np.int64)


def _roll(t: Frame, faces: Ints, weights: Ints, total: int) -> None:
    """Fill in the faces. `lowest` is the first that is still open, and `total` the weight from it on."""
    n, done, lowest, is_drawn = len(faces), 0, 0, False
    if t.mode == Mode.PLAIN:
        _draw(t, faces, 0, weights, 0, total)
        return
    while done < n:
        left = n - done
        if is_scripted(t):
            face, count = t.script[t.calls] // n, t.script[t.calls] % n + 1
        elif t.mode == Mode.EXPLORED:
            face = _next_face(weights, lowest)
            count = left if _weight(weights, face, face + 1) == total else 1
        else:
            if not is_drawn:
                _draw(t, faces, done, weights, lowest, total)
                is_drawn = True
            face, count = int(faces[done]), 1
            while count < left and faces[done + count] == face:
                count += 1
        higher = total - _weight(weights, lowest, face + 1)
        _record(t, n, left, face, count, weights, higher, total)
        for index in range(done, done + count):
            faces[index] = face
        done, lowest, total = done + count, face + 1, higher


def _draw(t: Frame, faces: Ints, done: int, weights: Ints, lowest: int, total: int) -> None:
    """Roll the dice after those that are `done`, on the faces from the `lowest`, and sort them by insertion."""
    below = _weight(weights, 0, lowest)
    for last in range(done, len(faces)):
        point = below + random_below(t, Source.TABLE, total)
        face, place = cumulative_index(weights, point) if len(weights) else point, last
        while place > done and faces[place - 1] > face:
            faces[place] = faces[place - 1]
            place -= 1
        faces[place] = face


def _record(t: Frame, n: int, left: int, face: int, count: int, weights: Ints, higher: int, total: int) -> None:
    """Record that `count` of the dice that are `left` show a face, and the others faces of a `higher` weight in all."""
    following, share, ways = -1, 1.0, 1.0
    if t.mode == Mode.EXPLORED and t.calls >= t.settled:
        if count < left:
            following = face * n + count
        elif higher:
            after = _next_face(weights, face + 1)
            following = after * n + (left - 1 if _weight(weights, after, after + 1) == higher else 0)
        own = float(_weight(weights, face, face + 1))
        share = binomial(left, count)
        for die in range(left):
            share *= own if die < count else higher
            ways *= total
            if ways > MAX_WAYS:
                share, ways = share / ways, 1.0
    record_outcome(t, Source.TABLE, face * n + count - 1, following, share, ways)


def _weight(weights: Ints, first: int, end: int) -> int:
    """Return the weight of the faces from `first` up to `end`."""
    if len(weights) == 0:
        return end - first
    total = 0
    for face in range(first, end):
        total += int(weights[face])
    return total


def _next_face(weights: Ints, face: int) -> int:
    """Return the first face from this one that can show."""
    while face < len(weights) and weights[face] == 0:
        face += 1
    return face
