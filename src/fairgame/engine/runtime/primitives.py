"""What machine code does in an instruction or two, written out for the interpreter. Words are signed."""

import ctypes
import struct
from collections.abc import Callable
from typing import Any, TypeVar

import numpy as np

from fairgame.engine.runtime.frame import Frame, Int64s

F = TypeVar("F", bound=Callable[..., Any])
WORD = 1 << 64
HALF = 1 << 63
FRAME_FUNCTION = ctypes.CFUNCTYPE(ctypes.c_int32, *[ctypes.c_void_p] * 5)
RETURNED = (0, -2)  # the statuses with which Numba's functions return a value, and None


class Failed(Exception):
    """Compiled code returned a status that is not success."""

    def __init__(self, status: int) -> None:
        super().__init__(f"compiled code stopped with status {status}")
        self.status = status


def primitive(function: F) -> F:
    """Mark a function that the compiler does not translate, since it has code of its own for it."""
    vars(function)["is_primitive"] = True
    return function


def signed(number: int) -> int:
    """Return the word that holds a number's low 64 bits."""
    return (number + HALF) % WORD - HALF


@primitive
def wrapping_add(a: int, b: int) -> int:
    return (a + b + HALF) % WORD - HALF


@primitive
def wide_product(a: int, b: int) -> tuple[int, int]:
    """Return the high and the low word of the product, with no signs."""
    high, low = divmod((a % WORD) * (b % WORD), WORD)
    return signed(high), signed(low)


@primitive
def shifted_down(word: int, places: int) -> int:
    """Shift right, filling with zeros."""
    return signed((word % WORD) >> places)


@primitive
def is_below(a: int, b: int) -> bool:
    """Compare with no signs. For a positive `b` this is `0 <= a < b`."""
    return a % WORD < b % WORD


@primitive
def remainder(a: int, b: int) -> int:
    """Return the remainder, with no signs."""
    return signed((a % WORD) % (b % WORD))


@primitive
def bit_count(word: int) -> int:
    return (word % WORD).bit_count()


@primitive
def nth_bit(word: int, n: int) -> int:
    """Return the place of set bit number `n`, from 0 and from the low end."""
    for _ in range(n):
        word &= word - 1
    return (word & -word).bit_length() - 1


@primitive
def rarely(holds: bool) -> bool:
    """Tell the compiler that this is nearly always false."""
    return holds


@primitive
def copy_words(target: Int64s, at: int, source: Int64s, count: int) -> None:
    for word in range(count):
        target[at + word] = source[word]


@primitive
def as_float(word: int) -> float:
    return struct.unpack("d", struct.pack("q", word))[0]


@primitive
def as_word(number: float) -> int:
    return struct.unpack("q", struct.pack("d", number))[0]


@primitive
def spare(like: Any, size: int) -> Any:
    """Return `size` cells of the same kind as `like`. In machine code they are on the stack, and at most 4,096."""
    return np.empty(size, like.dtype)


@primitive
def prefetch(array: Any, index: int) -> None:
    """Have the processor start to bring a cell into its cache, without waiting for it."""


@primitive
def attempt(address: int, t: Frame) -> int:
    """Call the function of a frame that is at an address, and return its status: 0 if it ran to its end."""
    result = (ctypes.c_int64 * 2)()
    status = FRAME_FUNCTION(address)(result, ctypes.byref(result, 8), *t.addresses)
    return 0 if status in RETURNED else status


@primitive
def attempt_with(address: int, *words: int) -> int:
    """The same for a function of words. Only kernels do this."""
    raise NotImplementedError


@primitive
def run_setup(t: Frame) -> None:
    t.code.setup()


@primitive
def run_step(t: Frame) -> None:
    t.code.step()


@primitive
def run_strategy(t: Frame, which: int) -> int:
    return t.code.answer(which)
