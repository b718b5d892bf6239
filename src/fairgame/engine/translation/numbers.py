"""Stand-ins for the arithmetic that Numba lacks, or rounds otherwise than Python does."""

import math
from typing import Any

SPLITTER = 2.0**27 + 1


def power(base: int, exponent: int) -> int:
    assert exponent >= 0
    result = 1
    while exponent:
        if exponent & 1:
            result *= base
        exponent >>= 1
        if exponent:
            base *= base
    return result


def rounded(number: float, digits: int) -> float:
    """Python rounds the exact value. Where scaling lands on a half, Dekker's product says from which side."""
    assert 0 <= digits <= 15
    scale = float(10**digits)
    scaled = number * scale
    assert abs(scaled) < 2.0**51
    below = math.floor(scaled)
    (a, b), (c, d) = _halves(number), _halves(scale)
    lost = a * c - scaled + a * d + b * c + b * d
    if scaled - below == 0.5 and lost != 0:
        return (below + (lost > 0)) / scale
    return round(scaled) / scale


def rounded_whole(number: int, digits: int) -> int:
    unit = 10 ** max(-digits, 0)
    units, rest = number // unit, number % unit
    return (units + (2 * rest > unit or (2 * rest == unit and units % 2 == 1))) * unit


def _halves(number: float) -> tuple[float, float]:
    spread = number * SPLITTER
    high = spread - (spread - number)
    return high, number - high


def as_real(number: Any) -> float:
    return number + 0.0


def size(number: Any) -> Any:
    return abs(number)


def comb(n: int, k: int) -> int:
    assert n >= 0 and k >= 0
    result = int(k <= n)
    for taken in range(min(k, n - k)):
        result = result * (n - taken) // (taken + 1)
    return result


def perm(n: int, k: int) -> int:
    assert n >= 0 and k >= 0
    result = 1
    for taken in range(k):
        result *= max(n - taken, 0)
    return result


def factorial(n: int) -> int:
    return perm(n, n)


def isqrt(n: int) -> int:
    root = int(math.sqrt(n))
    return root - (root * root > n)


def logarithm(number: float, base: float) -> float:
    return math.log(number) / math.log(base)


def is_close(a: float, b: float) -> bool:
    return a == b or abs(a - b) <= 1e-9 * max(abs(a), abs(b)) < math.inf


def bit_count(n: int) -> int:
    n, count = abs(n), 0
    while n:
        n, count = n & (n - 1), count + 1
    return count


def bit_length(n: int) -> int:
    n, length = abs(n), 0
    while n:
        n, length = n >> 1, length + 1
    return length


def clipped(number: Any, low: Any, high: Any) -> Any:
    return min(max(number, low), high)
