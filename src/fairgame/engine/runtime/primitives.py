"""Low-level operations that the compiler emits directly, with their Python equivalents for the interpreter.

Integers are signed 64-bit values, also where an operation treats their bits as unsigned. The LLVM code is in
`compiler.intrinsics`.
"""

import ctypes
import struct
from collections.abc import Callable
from typing import Any, TypeVar

import numpy as np

from fairgame.engine.runtime.frame import Frame, Int64s

F = TypeVar("F", bound=Callable[..., Any])
TWO_TO_64 = 1 << 64
TWO_TO_63 = 1 << 63
# A compiled function of one frame. It takes Numba's two output pointers and the three blocks, and returns a status.
FRAME_FUNCTION = ctypes.CFUNCTYPE(ctypes.c_int32, *[ctypes.c_void_p] * 5)
POLICY_FUNCTION = ctypes.CFUNCTYPE(ctypes.c_int32, *[ctypes.c_void_p] * 6)
RETURNED = (0, -2)  # Numba's statuses for returning a value and for returning None


class StatusError(Exception):
    """Compiled code returned an error status."""

    def __init__(self, status: int) -> None:
        super().__init__(f"compiled code stopped with status {status}")
        self.status = status


def primitive(function: F) -> F:
    """Mark a function that is not translated, because the compiler has an intrinsic for it."""
    vars(function)["is_primitive"] = True
    return function


def wrap_int64(number: int) -> int:
    """Wrap a number to a signed 64-bit integer."""
    return (number + TWO_TO_63) % TWO_TO_64 - TWO_TO_63


@primitive
def wrapping_add(a: int, b: int) -> int:
    return (a + b + TWO_TO_63) % TWO_TO_64 - TWO_TO_63


@primitive
def wide_product(a: int, b: int) -> tuple[int, int]:
    """Return the high and the low 64 bits of the unsigned 128-bit product."""
    high, low = divmod((a % TWO_TO_64) * (b % TWO_TO_64), TWO_TO_64)
    return wrap_int64(high), wrap_int64(low)


@primitive
def logical_shift_right(bits: int, places: int) -> int:
    """Shift right, filling with zeros."""
    return wrap_int64((bits % TWO_TO_64) >> places)


@primitive
def unsigned_less(a: int, b: int) -> bool:
    """Return `a < b`, both taken as unsigned. For a positive `b` this is `0 <= a < b`."""
    return a % TWO_TO_64 < b % TWO_TO_64


@primitive
def unsigned_mod(a: int, b: int) -> int:
    """Return `a % b`, both taken as unsigned."""
    return wrap_int64((a % TWO_TO_64) % (b % TWO_TO_64))


@primitive
def bit_count(bits: int) -> int:
    return (bits % TWO_TO_64).bit_count()


@primitive
def nth_bit(bits: int, n: int) -> int:
    """Return the position of the `n`th set bit, counting from 0 and from the low end."""
    for _ in range(n):
        bits &= bits - 1
    return (bits & -bits).bit_length() - 1


@primitive
def unlikely(condition: bool) -> bool:
    """Return the condition, and tell LLVM that it is nearly always false."""
    return condition


@primitive
def copy_int64s(target: Int64s, offset: int, source: Int64s, count: int) -> None:
    """Copy the first `count` values of `source` into `target`, starting at `offset`."""
    for index in range(count):
        target[offset + index] = source[index]


@primitive
def bits_to_float(bits: int) -> float:
    """Reinterpret the bits of an int64 as a float."""
    return struct.unpack("d", struct.pack("q", bits))[0]


@primitive
def float_to_bits(number: float) -> int:
    """Reinterpret the bits of a float as an int64."""
    return struct.unpack("q", struct.pack("d", number))[0]


@primitive
def stack_buffer(like: Any, size: int) -> Any:
    """Return an uninitialised array with the dtype of `like`.

    In machine code it is on the stack, and holds at most 4,096 elements.
    """
    return np.empty(size, like.dtype)


@primitive
def prefetch(array: Any, index: int) -> None:
    """Start loading an element into the CPU's cache, without waiting for it."""


@primitive
def load_acquire(array: Any, index: int) -> int:
    """Read an int64 that another thread set with `store_release`. All that it wrote before can then be read."""
    return int(array[index])


@primitive
def store_release(array: Any, index: int, value: int) -> None:
    array[index] = value


@primitive
def try_call(address: int, t: Frame) -> int:
    """Call the compiled function at an address with a frame. Return its error status, or 0 on success."""
    result = (ctypes.c_int64 * 2)()
    status = FRAME_FUNCTION(address)(result, ctypes.byref(result, 8), *t.addresses)
    return 0 if status in RETURNED else status


@primitive
def try_call_with(address: int, *arguments: int) -> int:
    """Like `try_call`, for a function of int64s. Only kernels call this, so it has no Python version."""
    raise NotImplementedError


@primitive
def call_policy(entry: int, t: Frame) -> int:
    """Call a kernel with a frame and one more argument, and return as `try_call` does.

    `entry` is the address of two int64s: the kernel's address and that argument.
    """
    address, argument = (ctypes.c_int64 * 2).from_address(entry)
    result = (ctypes.c_int64 * 2)()
    status = POLICY_FUNCTION(address)(result, ctypes.byref(result, 8), *t.addresses, argument)
    return 0 if status in RETURNED else status


@primitive
def run_setup(t: Frame) -> None:
    t.code.setup()


@primitive
def run_step(t: Frame) -> None:
    t.code.step()


@primitive
def run_strategy(t: Frame, index: int) -> int:
    """Return the option that the strategy with this index chooses."""
    return t.code.answer(index)


@primitive
def try_step(t: Frame) -> bool:
    """Run the step, and return whether it came to its end. It need not, if it halts for a leak or in a peek."""
    return t.code.try_step()
