"""A game's two random number generators, one for the rules and one for the players.

Each is wyrand, seeded through the SplitMix64 mixer.
"""

from fairgame.engine.runtime.frame import Frame, Source
from fairgame.engine.runtime.primitives import (
    logical_shift_right,
    unlikely,
    unsigned_less,
    unsigned_mod,
    wide_product,
    wrap_int64,
    wrapping_add,
)

# wyrand's constants
WYRAND_INCREMENT = wrap_int64(0xA0761D6478BD642F)
WYRAND_XOR = wrap_int64(0xE7037ED1A0B428DB)
# SplitMix64's constants
GOLDEN_GAMMA = wrap_int64(0x9E3779B97F4A7C15)  # 2 ** 64 over the golden ratio
SPLITMIX_MULTIPLIER_1 = wrap_int64(0xBF58476D1CE4E5B9)
SPLITMIX_MULTIPLIER_2 = wrap_int64(0x94D049BB133111EB)
FLOAT_SPACING = 2.0**-53  # scales 53 random bits into [0, 1)


def mix64(bits: int) -> int:
    """Hash an int64 with SplitMix64's mixer, which is a bijection."""
    bits = wrapping_add(bits, GOLDEN_GAMMA)
    bits = wide_product(bits ^ logical_shift_right(bits, 30), SPLITMIX_MULTIPLIER_1)[1]
    bits = wide_product(bits ^ logical_shift_right(bits, 27), SPLITMIX_MULTIPLIER_2)[1]
    return bits ^ logical_shift_right(bits, 31)


def start_streams(t: Frame, seed: int, game: int) -> None:
    """Seed both streams from the run's seed and the game's number alone."""
    first = wrapping_add(mix64(seed), 2 * game)
    t.table_stream = mix64(first)
    t.player_stream = mix64(wrapping_add(first, 1))


def random_bits(t: Frame, source: int) -> int:
    """Return the next 64 random bits of a stream."""
    if source == Source.TABLE:
        state = t.table_stream = wrapping_add(t.table_stream, WYRAND_INCREMENT)
    else:
        state = t.player_stream = wrapping_add(t.player_stream, WYRAND_INCREMENT)
    high, low = wide_product(state, state ^ WYRAND_XOR)
    return high ^ low


def random_below(t: Frame, source: int, n: int) -> int:
    """Return a uniform random integer in `0..n-1`, by Lemire's unbiased multiply-and-reject method."""
    high, low = wide_product(random_bits(t, source), n)
    while unlikely(unsigned_less(low, n)) and unsigned_less(low, unsigned_mod(-n, n)):
        high, low = wide_product(random_bits(t, source), n)
    return high


def random_float(t: Frame, source: int) -> float:
    """Return a uniform random float in [0, 1)."""
    return logical_shift_right(random_bits(t, source), 11) * FLOAT_SPACING
