"""Runs independent pieces of work on threads, and keeps what they share from being computed twice.

Machine code releases the GIL, so threads are enough to keep every core at work.
"""

import functools
import io
import os
import sys
import threading
import weakref
from collections import OrderedDict
from collections.abc import Callable, Hashable, Iterator, Sequence
from concurrent.futures import Future, wait
from contextlib import AbstractContextManager, ExitStack, contextmanager, redirect_stdout
from contextvars import ContextVar, copy_context
from typing import TYPE_CHECKING, Any, Generic, TypeVar

T = TypeVar("T")
POLL_SECONDS = 0.05  # an endless wait would not see Ctrl-C on Windows
SWITCH_SECONDS = 0.0002  # Python's own 5 ms is longer than many a kernel runs

max_threads: ContextVar[int | None] = ContextVar("max_threads", default=None)  # for work that no `Run` describes
_cancellations: ContextVar[tuple[threading.Event, ...]] = ContextVar("cancellations", default=())
_locks: "weakref.WeakValueDictionary[int, threading.RLock]" = weakref.WeakValueDictionary()
_locks_lock = threading.Lock()
_silencers: list[None] = []  # an item for each thread that is within `silenced`
_silence = ExitStack()


class Cancelled(BaseException):
    """The result of this task is no longer wanted."""


def cores() -> int:
    """Return how many cores this process may use."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def may_use_all_cores() -> bool:
    """Say whether there are several cores, and `--threads` leaves them all free."""
    return 1 < cores() <= (max_threads.get() or cores())


def side_by_side(tasks: Sequence[Callable[[], T]]) -> list[T]:
    """Return the results of some tasks, each run on a thread of its own unless `--threads` is limited.

    The first task in the list that fails has its exception raised, and the rest are cancelled, as they are by Ctrl-C.
    """
    if len(tasks) < 2 or not may_use_all_cores():
        return [task() for task in tasks]
    cancelled, futures = threading.Event(), [Future[T]() for _ in tasks]

    def run(task: Callable[[], T], future: Future[T]) -> None:
        _cancellations.set((*_cancellations.get(), cancelled))
        try:
            future.set_result(task())
        except BaseException as error:
            future.set_exception(error)

    try:
        for task, future in zip(tasks, futures, strict=True):  # daemons, since Python waits at exit for other threads
            threading.Thread(target=copy_context().run, args=(run, task, future), daemon=True).start()
        return [_finished(future).result() for future in futures]
    except (Exception, Cancelled):  # the caller may carry on, so no task is left running
        cancelled.set()
        for future in futures:
            _finished(future)
        raise
    finally:
        cancelled.set()


def _finished(future: Future[T]) -> Future[T]:
    while not future.done():
        wait([future], POLL_SECONDS)
    return future


def stop_if_cancelled() -> None:
    """Raise `Cancelled` if this thread's task is. Long work calls it often, where what it shares is consistent."""
    if any(event.is_set() for event in _cancellations.get()):
        raise Cancelled


def exclusively(*key: Hashable) -> AbstractContextManager[Any]:
    """Return the reentrant lock of a key. Fill a cache under it, and a second thread will wait for the first."""
    hashed = hash(key)  # outside the lock, since it may compute a `cached_property`
    with _locks_lock:
        return _locks.setdefault(hashed, threading.RLock())


class RecentResults(Generic[T]):
    """Keeps the results that were used last, and computes each only once however many threads ask."""

    def __init__(self, size: int) -> None:
        self._size = size
        self._results: OrderedDict[Hashable, T] = OrderedDict()

    def get(self, key: Hashable, compute: Callable[[], T]) -> T:
        with exclusively(self, key):
            with exclusively(self):
                if key in self._results:
                    self._results.move_to_end(key)
                    return self._results[key]
            result = compute()
            with exclusively(self):
                self._results[key] = result
                if len(self._results) > self._size:
                    self._results.popitem(last=False)
            return result


@contextmanager
def yielding_often() -> Iterator[None]:
    """Give up the GIL promptly during long work in Python, so that threads between two kernels need not wait for it."""
    usual = sys.getswitchinterval()
    sys.setswitchinterval(min(SWITCH_SECONDS, usual))
    try:
        yield
    finally:
        sys.setswitchinterval(usual)


@contextmanager
def silenced() -> Iterator[None]:
    """Hide what is printed. Unlike `redirect_stdout`, threads may enter and leave it in any order."""
    with exclusively("stdout"):
        if not _silencers:
            _silence.enter_context(redirect_stdout(io.StringIO()))  # a rule file may call `sys.stdout.write`
        _silencers.append(None)
    try:
        yield
    finally:
        with exclusively("stdout"):
            _silencers.pop()
            if not _silencers:
                _silence.close()


if TYPE_CHECKING:
    from functools import cached_property as cached_property
else:

    class cached_property(functools.cached_property):
        """Computes its value once, however many threads ask.

        The standard one has no lock from Python 3.12, and before that one lock for all instances, which can deadlock.
        """

        def __get__(self, instance: Any, owner: type | None = None) -> Any:
            if instance is None:
                return self
            with exclusively(id(instance), self.attrname):
                if self.attrname not in instance.__dict__:
                    instance.__dict__[self.attrname] = self.func(instance)
                return instance.__dict__[self.attrname]
