"""Makes room on Python's stack for passes over deep syntax trees. Each `elif` nests one level deeper than the last."""

import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager

EXTRA_FRAMES = 20_000  # a pass takes up to six for each level, and Python itself parses under 3,000 levels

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
