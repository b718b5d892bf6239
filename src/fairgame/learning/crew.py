"""Runs a few short tasks at a time on several threads, thousands of times over."""

import threading
from collections.abc import Callable, Sequence
from queue import SimpleQueue
from typing import Any, Self


class Crew:
    """The calling thread and some daemon helpers. Tasks are kernels, which release the GIL."""

    def __init__(self, threads: int) -> None:
        self._orders: list[SimpleQueue[Callable[[], None] | None]] = [SimpleQueue() for _ in range(threads - 1)]
        self._done: SimpleQueue[BaseException | None] = SimpleQueue()

    def __enter__(self) -> Self:
        for orders in self._orders:
            threading.Thread(target=self._serve, args=(orders,), daemon=True).start()
        return self

    def __exit__(self, *_: object) -> None:
        for orders in self._orders:
            orders.put(None)

    def run(self, tasks: Sequence[Callable[[], Any]]) -> list[Any]:
        """Run the tasks, starting them in order, and return their results."""
        results: list[Any] = [None] * len(tasks)
        waiting = enumerate(tasks)  # taking its next item is atomic

        def work() -> None:
            for place, task in waiting:
                results[place] = task()

        for orders in self._orders:
            orders.put(work)
        work()
        for error in [self._done.get() for _ in self._orders]:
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
