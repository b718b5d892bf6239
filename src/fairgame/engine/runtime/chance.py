"""Dice, decks and shuffles."""

from fairgame.authoring.state import Ints
from fairgame.engine.runtime.frame import Frame, Mode, Source
from fairgame.engine.runtime.primitives import is_below
from fairgame.engine.runtime.scripts import enter, is_scripted
from fairgame.engine.runtime.streams import below, fraction
from fairgame.errors import RuleFileError

HEAVIEST = 2**62


def roll(t: Frame, sides: int) -> int:
    if sides < 1:
        raise RuleFileError(f"table.roll({sides}): a die needs at least one side.")
    return evenly(t, Source.TABLE, sides) + 1


def draw(t: Frame, counts: Ints) -> int:
    drawn = weighted(t, Source.TABLE, counts)
    counts[drawn] -= 1
    return drawn


def shuffle(t: Frame, array: Ints) -> None:
    """Fisher and Yates's shuffle."""
    for last in range(len(array) - 1, 0, -1):
        other = evenly(t, Source.TABLE, last + 1)
        array[last], array[other] = array[other], array[last]


def evenly(t: Frame, source: int, n: int) -> int:
    if n < 1:
        raise RuleFileError(f"pick({n}) has nothing to pick from. Check that something is left before you pick.")
    if t.mode == Mode.PLAIN:
        return below(t, source, n)
    outcome = t.script[t.calls] if is_scripted(t) else 0 if t.mode == Mode.EXPLORED else below(t, source, n)
    return enter(t, source, outcome, outcome + 1 if outcome + 1 < n else -1, 1.0, float(n))


def weighted(t: Frame, source: int, weights: Ints) -> int:
    total = bits = 0
    for index in range(len(weights)):
        total += weights[index]
        bits |= weights[index] | total
    if bits < 0 or bits >= HEAVIEST:
        raise RuleFileError(
            f"Weights and counts cannot be negative or huge, and these are {list(weights)}."
            " Check where they are changed."
        )
    if total == 0:
        raise RuleFileError("There is nothing to draw or pick: every count is 0. Is the deck empty?")
    if t.mode == Mode.PLAIN:
        return _holder(weights, below(t, source, total))
    if is_scripted(t):
        outcome = t.script[t.calls]
    else:
        outcome = _holder(weights, 0 if t.mode == Mode.EXPLORED else below(t, source, total))
    following = outcome + 1
    while following < len(weights) and weights[following] == 0:
        following += 1
    following = following if following < len(weights) else -1
    return enter(t, source, outcome, following, float(weights[outcome]), float(total))


def times_in(t: Frame, source: int, k: int, n: int) -> bool:
    if n < 1 or is_below(n, k):
        raise RuleFileError(f"chance({k}, {n}) means {k} times in {n}, which cannot be. Give from 0 to n times in n.")
    hit = False if t.mode == Mode.EXPLORED or _given(t) else below(t, source, n) < k
    return hit if t.mode == Mode.PLAIN else _enter_coin(t, source, hit, float(k), float(n))


def likely(t: Frame, source: int, p: float) -> bool:
    if not (p >= 0.0 and p <= 1.0):
        raise RuleFileError(f"chance({p}) needs a probability from 0 to 1. For 3 times in 10, write chance(3, 10).")
    hit = False if t.mode == Mode.EXPLORED or _given(t) else fraction(t, source) < p
    # Scaled by a power of two, halves and quarters are whole numbers, and so can be shown as fractions.
    return hit if t.mode == Mode.PLAIN else _enter_coin(t, source, hit, p * 1024.0, 1024.0)


def _given(t: Frame) -> bool:
    return t.mode != Mode.PLAIN and is_scripted(t)


def _holder(weights: Ints, ticket: int) -> int:
    """Return the index whose run of tickets holds this one. Counting has no branch to mispredict."""
    passed = 0
    for index in range(len(weights) - 1):
        ticket -= weights[index]
        passed += ticket >= 0
    return passed


def _enter_coin(t: Frame, source: int, hit: bool, share: float, total: float) -> bool:
    if is_scripted(t):
        hit = t.script[t.calls] == 1
    elif t.mode == Mode.EXPLORED:
        hit = share == total
    following = 1 if not hit and share > 0.0 else -1
    return enter(t, source, int(hit), following, share if hit else total - share, total) == 1
