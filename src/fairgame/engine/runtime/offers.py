"""The legal options of a decision: `t.offers`, a bitset in blocks of 32 bits. If none was offered, all are legal."""

from fairgame.authoring.state import Ints
from fairgame.engine.runtime.frame import Frame
from fairgame.engine.runtime.primitives import bit_count, nth_bit, unsigned_less
from fairgame.errors import RuleFileError


def offer(t: Frame, option: int, when: bool = True) -> None:
    """Make an option legal for the next `choose_offered`, if `when` is true. Only the error branches on `when`."""
    in_range = unsigned_less(option, t.max_options)
    if when & (not in_range):
        raise RuleFileError(f"table.offer({option}): no decision has such an option. Options count from 0.")
    index = option if in_range else 0
    bit = int(when) << (index & 31)
    t.offers[index >> 5] |= bit
    t.offered |= bit


def offer_all(t: Frame, among: Ints) -> None:
    """Offer each option whose cell is not 0. A block's bits are gathered first, which is quicker than `offer`."""
    count = min(len(among), t.max_options)
    for first in range(0, count, 32):
        bits = 0
        for option in range(first, min(first + 32, count)):
            bits |= int(among[option] != 0) << (option & 31)
        t.offers[first >> 5] |= bits
        t.offered |= bits
    for option in range(count, len(among)):
        offer(t, option, among[option] != 0)


def clear_offers(t: Frame) -> None:
    t.offered = 0
    if t.any_barred or t.has_marks:
        t.withdrawn = 0
    for block in range(offer_block_count(t)):
        t.offers[block] = 0


def legal(t: Frame, option: int) -> bool:
    if not unsigned_less(option, t.options[t.decision]):
        return False
    return not t.offered or (offer_block(t, option >> 5) >> (option & 31)) & 1 == 1


def nth_legal(t: Frame, n: int) -> int:
    """Return the `n`th legal option, counting from 0."""
    if not t.offered:
        return n
    block = 0
    while block + 1 < offer_block_count(t) and n >= bit_count(t.offers[block]):
        n -= bit_count(t.offers[block])
        block += 1
    return 32 * block + nth_bit(offer_block(t, block), n)


def offer_block(t: Frame, block: int) -> int:
    """Return one block of the bitset. If there is only one, `offered` is a copy that can stay in a register."""
    return t.offered if offer_block_count(t) == 1 else t.offers[block]


def offer_block_count(t: Frame) -> int:
    return (t.max_options + 31) >> 5


def withdraw(t: Frame, option: int) -> None:
    """Make a legal option illegal."""
    if not t.offered:
        for other in range(t.options[t.decision]):
            offer(t, other, True)
    t.offers[option >> 5] ^= 1 << (option & 31)
    t.offered = t.offers[0] if offer_block_count(t) == 1 else t.offered
    t.choices -= 1
