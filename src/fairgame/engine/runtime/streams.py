"""A game's two random streams: wyrand, started by the SplitMix64 mixer, with Lemire's unbiased ranges."""

from fairgame.engine.runtime.frame import Frame, Source
from fairgame.engine.runtime.primitives import (
    is_below,
    rarely,
    remainder,
    shifted_down,
    signed,
    wide_product,
    wrapping_add,
)

STRIDE, SCRAMBLE = signed(0xA0761D6478BD642F), signed(0xE7037ED1A0B428DB)
GOLDEN, FIRST_MIX, SECOND_MIX = signed(0x9E3779B97F4A7C15), signed(0xBF58476D1CE4E5B9), signed(0x94D049BB133111EB)
ONE_IN_2_TO_53 = 2.0**-53


def mixed(word: int) -> int:
    """Scramble a word, one to one."""
    word = wrapping_add(word, GOLDEN)
    word = wide_product(word ^ shifted_down(word, 30), FIRST_MIX)[1]
    word = wide_product(word ^ shifted_down(word, 27), SECOND_MIX)[1]
    return word ^ shifted_down(word, 31)


def start_streams(t: Frame, seed: int, game: int) -> None:
    """Give a game streams that depend on its seed and its number alone."""
    first = wrapping_add(mixed(seed), 2 * game)
    t.table_stream = mixed(first)
    t.player_stream = mixed(wrapping_add(first, 1))


def next_word(t: Frame, source: int) -> int:
    if source == Source.TABLE:
        word = t.table_stream = wrapping_add(t.table_stream, STRIDE)
    else:
        word = t.player_stream = wrapping_add(t.player_stream, STRIDE)
    high, low = wide_product(word, word ^ SCRAMBLE)
    return high ^ low


def below(t: Frame, source: int, n: int) -> int:
    """Return one of `0..n-1`, evenly."""
    high, low = wide_product(next_word(t, source), n)
    while rarely(is_below(low, n)) and is_below(low, remainder(-n, n)):
        high, low = wide_product(next_word(t, source), n)
    return high


def fraction(t: Frame, source: int) -> float:
    """Return a number from 0 up to but not including 1."""
    return shifted_down(next_word(t, source), 11) * ONE_IN_2_TO_53
