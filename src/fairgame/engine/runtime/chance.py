"""Random outcomes: dice, weighted picks, coin flips, deals and shuffles.

In `Mode.PLAIN` an outcome is simply drawn from a random stream. In the other modes it is taken from the script if that
has one, and is recorded there with its probability and with the next outcome for the solver to try.
"""

from fairgame.authoring.state import Ints
from fairgame.engine.runtime.frame import Frame, Mode, Source
from fairgame.engine.runtime.primitives import unsigned_less
from fairgame.engine.runtime.rng import random_below, random_float
from fairgame.engine.runtime.scripts import MAX_SCRIPT_LENGTH, is_scripted, record_outcome
from fairgame.errors import RuleFileError

WEIGHT_LIMIT = 2**62  # weights and their running total stay below this, so the sum cannot overflow
SMALL_WEIGHT = 2**30  # no array is long enough for such weights to reach the limit
MAX_WAYS = 2.0**46  # beyond this a count of combinations may be rounded, so the script gets a probability instead


def roll(t: Frame, sides: int) -> int:
    if sides < 1:
        raise RuleFileError(f"table.roll({sides}): a die needs at least one side.")
    return uniform(t, Source.TABLE, sides) + 1


def draw(t: Frame, counts: Ints) -> int:
    """Pick an index with probability proportional to its count, and take one from that count."""
    drawn = weighted(t, Source.TABLE, counts)
    counts[drawn] -= 1
    return drawn


def deal(t: Frame, source: Ints, target: Ints, n: int, reshuffle: Ints) -> int:
    """Move up to `n` cards at random between two arrays of counts, and return how many. `reshuffle` may be empty."""
    if n < 0:
        raise RuleFileError(f"table.deal cannot move {n} cards.")
    if len(target) != len(source) or (len(reshuffle) != 0 and len(reshuffle) != len(source)):
        raise RuleFileError("table.deal needs arrays of one length, with a count for each kind of card.")
    moved = _deal_from(t, source, target, n)
    if moved < n:
        for kind in range(len(reshuffle)):
            count, reshuffle[kind] = reshuffle[kind], 0
            source[kind] += count
        moved += _deal_from(t, source, target, n - moved)
    return moved


def _deal_from(t: Frame, source: Ints, target: Ints, wanted: int) -> int:
    """Deal by settling how many of each kind go, so that the solver has a branch for each hand and not each order."""
    total = checked_total(source)
    moved = left = min(wanted, total)
    kind = 0
    while left:
        if left == 1 and total > 1:
            kind += weighted(t, Source.TABLE, source[kind:])
            taken = 1
        else:
            taken = hypergeometric(t, source[kind], total, left)
        total -= source[kind]
        source[kind] -= taken
        target[kind] += taken
        left -= taken
        kind += 1
    return moved


def hypergeometric(t: Frame, count: int, total: int, n: int) -> int:
    """Return how many of some `count` cards are among `n` that are drawn from a `total`."""
    least, most = max(n - (total - count), 0), min(n, count)
    if least == most:
        return least
    outcome = least
    if _is_replayed(t):
        outcome = t.script[t.calls]
    elif t.mode != Mode.EXPLORED:
        outcome = 0
        for drawn in range(n):
            outcome += random_below(t, Source.TABLE, total - drawn) < count - outcome
    if t.mode == Mode.PLAIN:
        return outcome
    share, ways = binomial(count, outcome) * binomial(total - count, n - outcome), binomial(total, n)
    if ways > MAX_WAYS:
        share = ways = 1.0
        for drawn in range(outcome):
            share *= (count - drawn) / (total - drawn) * (n - drawn) / (drawn + 1)
        for drawn in range(n - outcome):
            share *= (total - count - drawn) / (total - outcome - drawn)
    return record_outcome(t, Source.TABLE, outcome, outcome + 1 if outcome < most else -1, share, ways)


def binomial(n: int, k: int) -> float:
    """Return the number of ways to choose `k` of `n`, which is exact while it is small enough for a float."""
    ways = 1.0
    for chosen in range(min(k, n - k)):
        ways = ways * (n - chosen) / (chosen + 1)
    return ways


def shuffle(t: Frame, array: Ints) -> None:
    """Shuffle in place (Fisher-Yates)."""
    for last in range(len(array) - 1, 0, -1):
        other = uniform(t, Source.TABLE, last + 1)
        array[last], array[other] = array[other], array[last]


def shuffle_ints(t: Frame, array: Ints) -> None:
    """Shuffle as `shuffle` does. The solver tries each value for a place, and not each of the cards that have it."""
    if t.mode == Mode.PLAIN or len(array) < 2:
        shuffle(t, array)
        return
    lowest = int(array[0])
    for index in range(len(array)):
        lowest = min(lowest, int(array[index]))
    for last in range(len(array) - 1, 0, -1):
        if t.mode == Mode.EXPLORED:
            other = _explore_place(t, array, last, lowest)
        else:
            other = uniform(t, Source.TABLE, last + 1)
            if t.calls <= MAX_SCRIPT_LENGTH:
                t.canonical[t.calls - 1] = int(array[other]) - lowest
        array[last], array[other] = array[other], array[last]


def _explore_place(t: Frame, array: Ints, last: int, lowest: int) -> int:
    """Record which value a shuffle puts in the `last` place, counted from the `lowest`. Return an index that has it."""
    outcome = t.script[t.calls] if is_scripted(t) else _next_value(array, last, lowest, -1)
    other = copies = 0
    for index in range(last + 1):
        if int(array[index]) - lowest == outcome:
            other = index
            copies += 1
    following = -1 if t.calls < t.settled else _next_value(array, last, lowest, outcome)
    record_outcome(t, Source.TABLE, outcome, following, float(copies), float(last + 1))
    return other


def _next_value(array: Ints, last: int, lowest: int, above: int) -> int:
    """Return the least value up to the `last` place that is `above` another, both from the `lowest`, or else -1."""
    found = -1
    for index in range(last + 1):
        value = int(array[index]) - lowest
        if value > above and (found < 0 or value < found):
            found = value
    return found


def uniform(t: Frame, source: int, n: int) -> int:
    """Return one of `0..n-1`, each equally likely."""
    if n < 1:
        raise RuleFileError(f"pick({n}) has nothing to pick from. Check that something is left before you pick.")
    if t.mode == Mode.PLAIN:
        return random_below(t, source, n)
    if is_scripted(t):
        outcome = t.script[t.calls]
    elif t.mode == Mode.EXPLORED:
        outcome = 0
    else:
        outcome = random_below(t, source, n)
    return record_outcome(t, source, outcome, outcome + 1 if outcome + 1 < n else -1, 1.0, float(n))


def weighted(t: Frame, source: int, weights: Ints) -> int:
    """Return an index with probability proportional to its weight."""
    total = checked_total(weights)
    if total == 0:
        raise RuleFileError("There is nothing to draw or pick: every count is 0. Is the deck empty?")
    if t.mode == Mode.PLAIN:
        return cumulative_index(weights, random_below(t, source, total))
    if is_scripted(t):
        outcome = t.script[t.calls]
    else:
        outcome = cumulative_index(weights, 0 if t.mode == Mode.EXPLORED else random_below(t, source, total))
    next_outcome = outcome + 1
    while next_outcome < len(weights) and weights[next_outcome] == 0:
        next_outcome += 1
    next_outcome = next_outcome if next_outcome < len(weights) else -1
    return record_outcome(t, source, outcome, next_outcome, float(weights[outcome]), float(total))


def times_in(t: Frame, source: int, k: int, n: int) -> bool:
    """Return True with probability `k / n`."""
    if n < 1 or unsigned_less(n, k):
        raise RuleFileError(f"chance({k}, {n}) means {k} times in {n}, which cannot be. Give from 0 to n times in n.")
    hit = False if t.mode == Mode.EXPLORED or _is_replayed(t) else random_below(t, source, n) < k
    return hit if t.mode == Mode.PLAIN else _record_flip(t, source, hit, float(k), float(n))


def bernoulli(t: Frame, source: int, p: float) -> bool:
    """Return True with probability `p`."""
    if not (p >= 0.0 and p <= 1.0):
        raise RuleFileError(f"chance({p}) needs a probability from 0 to 1. For 3 times in 10, write chance(3, 10).")
    hit = False if t.mode == Mode.EXPLORED or _is_replayed(t) else random_float(t, source) < p
    # Scaled by a power of two, halves and quarters become integers, so their odds can be shown as exact fractions.
    return hit if t.mode == Mode.PLAIN else _record_flip(t, source, hit, p * 1024.0, 1024.0)


def checked_total(weights: Ints) -> int:
    total = bits = 0
    for index in range(len(weights)):
        total += weights[index]
        bits |= weights[index]  # without the running total, so that the loop can be vectorised
    if not 0 <= bits < SMALL_WEIGHT:
        _check_each_total(weights)
    return total


def _check_each_total(weights: Ints) -> None:
    total = bits = 0
    for index in range(len(weights)):
        total += weights[index]
        bits |= weights[index] | total  # lets one test after the loop catch any negative or huge value
    if bits < 0 or bits >= WEIGHT_LIMIT:
        raise RuleFileError(
            f"Weights and counts cannot be negative or huge, and these are {list(weights)}."
            " Check where they are changed."
        )


def _is_replayed(t: Frame) -> bool:
    return t.mode != Mode.PLAIN and is_scripted(t)


def cumulative_index(weights: Ints, point: int) -> int:
    """Return the index whose range of the cumulative weights contains `point`. Counting avoids a branch."""
    passed = 0
    for index in range(len(weights) - 1):
        point -= weights[index]
        passed += point >= 0
    return passed


def _record_flip(t: Frame, source: int, hit: bool, share: float, total: float) -> bool:
    """Record a flip that hits with probability `share / total`, and return it. The solver tries a miss first."""
    if is_scripted(t):
        hit = t.script[t.calls] == 1
    elif t.mode == Mode.EXPLORED:
        hit = share == total
    next_outcome = 1 if not hit and share > 0.0 else -1
    return record_outcome(t, source, int(hit), next_outcome, share if hit else total - share, total) == 1
