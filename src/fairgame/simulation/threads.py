"""Runs jobs on daemon threads and hands back their results in order. `ThreadPoolExecutor` would hang at Ctrl-C."""

import os
import threading
from collections.abc import Callable, Generator, Sequence
from typing import TypeVar

Job = TypeVar("Job")
Result = TypeVar("Result")


def cores() -> int:
    """Return how many cores this process may use."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def in_order(
    jobs: Sequence[Job],
    workers: Sequence[Callable[[Job, threading.Event], Result]],
    waiting: Callable[[], None],
) -> Generator[Result, None, None]:
    """Yield each job's result. A worker returns early once its event is set; `waiting` is called now and then.

    Workers run only a few jobs ahead, so memory does not grow with the number of jobs.
    """
    changed, stop = threading.Condition(), threading.Event()
    done: dict[int, tuple[Result | None, BaseException | None]] = {}
    taken = given = 0

    def serve(worker: Callable[[Job, threading.Event], Result]) -> None:
        nonlocal taken
        while True:
            with changed:
                changed.wait_for(lambda: stop.is_set() or taken < given + 2 * len(workers))  # noqa: B023
                if stop.is_set() or taken == len(jobs):
                    return
                index, taken = taken, taken + 1
            outcome: tuple[Result | None, BaseException | None]
            try:
                outcome = worker(jobs[index], stop), None
            except BaseException as error:
                outcome = None, error
            with changed:
                done[index] = outcome
                changed.notify_all()

    for worker in workers:
        threading.Thread(target=serve, args=(worker,), daemon=True).start()
    try:
        while given < len(jobs):
            with changed:
                ready = changed.wait_for(lambda: given in done, timeout=0.05)  # noqa: B023
                if ready:
                    result, error = done.pop(given)
                    given += 1
                    changed.notify_all()
            waiting()
            if ready and error:
                raise error
            if ready:
                yield result  # type: ignore[misc]
    finally:
        stop.set()
        with changed:
            changed.notify_all()
