"""Makes room on Python's stack for passes over deep syntax trees. Each `elif` nests one level deeper than the last."""

import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TypeVar

EXTRA_FRAMES = 20_000  # a pass takes up to six for each level, and Python itself parses under 3,000 levels
CHUNK_SLOTS = 2**17  # of 8 bytes each
T = TypeVar("T")

_lock = threading.Lock()


@contextmanager
def room_for_deep_trees() -> Iterator[None]:
    """Raise the recursion limit for a while. A game must not be played meanwhile: it could overflow the C stack."""
    _add_frames(EXTRA_FRAMES)
    try:
        yield
    finally:
        _add_frames(-EXTRA_FRAMES)


def _add_frames(count: int) -> None:
    with _lock:
        sys.setrecursionlimit(sys.getrecursionlimit() + count)


def in_one_stack_chunk(work: Callable[[], T]) -> T:
    """Return `work()`, run with a megabyte of Python's stack in one piece.

    CPython maps its stack in chunks of 16 KB, and frees one as soon as it is left. Numba's deep calls can cross that
    edge 300,000 times, which takes a quarter of the time. A huge frame makes CPython map a chunk of twice its size.
    """
    return work()


in_one_stack_chunk.__code__ = in_one_stack_chunk.__code__.replace(co_stacksize=CHUNK_SLOTS)
