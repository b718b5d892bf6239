"""A thread pool that yields its results in order. Its threads are daemons: `ThreadPoolExecutor` hangs at Ctrl-C."""

import threading
from collections.abc import Callable, Generator, Sequence
from typing import TypeVar

Job = TypeVar("Job")
Result = TypeVar("Result")


def in_order(
    jobs: Sequence[Job],
    workers: Sequence[Callable[[Job, threading.Event], Result]],
    poll: Callable[[], None],
) -> Generator[Result, None, None]:
    """Yield each job's result in order, with a thread for each worker. A job's exception is raised in its turn.

    A worker should return early once its event is set. `poll` is called on this thread several times a second.
    Workers run only a few jobs ahead, so memory does not grow with the number of jobs.
    """
    changed = threading.Condition()
    stop = threading.Event()
    finished: dict[int, tuple[Result | None, BaseException | None]] = {}
    started = yielded = 0

    def serve(worker: Callable[[Job, threading.Event], Result]) -> None:
        nonlocal started
        while True:
            with changed:
                changed.wait_for(lambda: stop.is_set() or started < yielded + 2 * len(workers))  # noqa: B023
                if stop.is_set() or started == len(jobs):
                    return
                index = started
                started += 1
            outcome: tuple[Result | None, BaseException | None]
            try:
                outcome = worker(jobs[index], stop), None
            except BaseException as error:
                outcome = None, error
            with changed:
                finished[index] = outcome
                changed.notify_all()

    for worker in workers:
        threading.Thread(target=serve, args=(worker,), daemon=True).start()
    try:
        while yielded < len(jobs):
            with changed:
                ready = changed.wait_for(lambda: yielded in finished, timeout=0.05)  # noqa: B023
                if ready:
                    result, error = finished.pop(yielded)
                    yielded += 1
                    changed.notify_all()
            poll()
            if ready and error:
                raise error
            if ready:
                yield result  # type: ignore[misc]
    finally:
        stop.set()
        with changed:
            changed.notify_all()
