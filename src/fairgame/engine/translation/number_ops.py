"""Stand-ins for the scalar arithmetic that Numba lacks, or rounds differently from Python."""

import math
from typing import Any

VELTKAMP_FACTOR = 2.0**27 + 1  # splits a float's 53-bit significand into two halves


def power(base: int, exponent: int) -> int:
    """`base ** exponent` for integers, by repeated squaring, so that each product is checked for overflow."""
    assert exponent >= 0
    result = 1
    while exponent:
        if exponent & 1:
            result *= base
        exponent >>= 1
        if exponent:
            base *= base
    return result


def round_float(number: float, digits: int) -> float:
    """`round(number, digits)` for a float.

    Python rounds the exact value. When the scaled number lands on a half, the rounding error of that multiplication
    (Dekker's two-product) tells which side of the half the exact value is on.
    """
    assert 0 <= digits <= 15
    scale = float(10**digits)
    scaled = number * scale
    assert abs(scaled) < 2.0**51
    below = math.floor(scaled)
    (a, b), (c, d) = _split_float(number), _split_float(scale)
    error = a * c - scaled + a * d + b * c + b * d
    if scaled - below == 0.5 and error != 0:
        return (below + (error > 0)) / scale
    return round(scaled) / scale


def round_int(number: int, digits: int) -> int:
    """`round(number, digits)` for an integer. Halves go to the even neighbour."""
    unit = 10 ** max(-digits, 0)
    units, rest = number // unit, number % unit
    return (units + (2 * rest > unit or (2 * rest == unit and units % 2 == 1))) * unit


def _split_float(number: float) -> tuple[float, float]:
    """Split a float into high and low parts whose products are exact (Veltkamp's splitting)."""
    spread = number * VELTKAMP_FACTOR
    high = spread - (spread - number)
    return high, number - high


def to_float(number: Any) -> float:
    return number + 0.0


def absolute(number: Any) -> Any:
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


def log_base(number: float, base: float) -> float:
    return math.log(number) / math.log(base)


def is_close(a: float, b: float) -> bool:
    """`math.isclose` with its default tolerance."""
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


def hypot(x: float, y: float) -> float:
    """`math.hypot`, rounded correctly as Python's is: the root, and a Newton step from its exact residual (Borges)."""
    a, b = abs(x + 0.0), abs(y + 0.0)
    if a == 0 or b == 0:
        return a + b
    assert 1e-100 < a < 1e100 and 1e-100 < b < 1e100
    (aa, aa_error), (bb, bb_error) = _exact_square(max(a, b)), _exact_square(min(a, b))
    total = aa + bb
    root = math.sqrt(total)
    square, square_error = _exact_square(root)
    residual = (total - square) + ((aa - total + bb) + (aa_error + bb_error - square_error))
    return root + residual / (2 * root)


def _exact_square(number: float) -> tuple[float, float]:
    """Return a float's rounded square, and what the rounding lost (Dekker's two-product)."""
    high, low = _split_float(number)
    square = number * number
    return square, high * high - square + 2 * high * low + low * low


def log2_from_log(number: float) -> float:
    """`math.log2` where Python does not call the C library's: the exponent, plus the logarithm of the significand."""
    assert 0 < number < math.inf
    significand, exponent = number + 0.0, 0
    ceiling = 2.0 if number >= 1 else 1.0
    while significand >= ceiling:
        significand, exponent = significand / 2, exponent + 1
    while significand < ceiling / 2:
        significand, exponent = significand * 2, exponent - 1
    return math.log(significand) / math.log(2.0) + exponent
