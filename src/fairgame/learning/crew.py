"""Runs a few short tasks at a time on several threads, thousands of times over."""

import threading
from collections.abc import Callable, Sequence
from queue import SimpleQueue
from typing import Any, Self

Task = Callable[[], Any]
_working: "set[Crew]" = set()


class Crew:
    """The calling thread and some daemon helpers. Tasks are kernels, which release the GIL.

    Crews that work at the same time share the `threads`, since passing weights from core to core costs a third more.
    """

    def __init__(self, threads: int, most_useful: int) -> None:
        self._threads = threads
        helpers = range(min(threads, most_useful) - 1)
        self._orders: list[SimpleQueue[Callable[[], None] | None]] = [SimpleQueue() for _ in helpers]
        self._done: SimpleQueue[BaseException | None] = SimpleQueue()

    def __enter__(self) -> Self:
        _working.add(self)
        for orders in self._orders:
            threading.Thread(target=self._serve, args=(orders,), daemon=True).start()
        return self

    def __exit__(self, *_: object) -> None:
        _working.discard(self)
        for orders in self._orders:
            orders.put(None)

    def run(self, tasks: Sequence[Task], beside: tuple[Task, Task]) -> list[Any]:
        """Return the results of some tasks. Meanwhile, run the two halves of another job, one after the other.

        The first half starts before the tasks and the second after them, so that two threads each get one.
        """
        halfway = threading.Event()

        def first_half() -> None:
            try:
                beside[0]()
            finally:
                halfway.set()

        return self._run([first_half, *tasks, lambda: halfway.wait() and beside[1]()])[1:-1]

    def _run(self, tasks: Sequence[Task]) -> list[Any]:
        results: list[Any] = [None] * len(tasks)
        waiting = enumerate(tasks)  # taking its next item is atomic

        def work() -> None:
            for place, task in waiting:
                results[place] = task()

        helpers = self._orders[: (self._threads - 1) // len(_working)]
        for orders in helpers:
            orders.put(work)
        work()
        for error in [self._done.get() for _ in helpers]:
            if error:
                raise error
        return results

    def _serve(self, orders: "SimpleQueue[Callable[[], None] | None]") -> None:
        while work := orders.get():
            try:
                work()
            except BaseException as error:
                self._done.put(error)
            else:
                self._done.put(None)
