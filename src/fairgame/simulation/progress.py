"""A progress bar on standard error, for work that lasts long enough to need one."""

import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

PATIENCE = 0.4  # seconds before a bar appears
_showing = threading.Lock()


@contextmanager
def progress(what: str, total: float | None, unit: str = "games") -> Iterator[Callable[[float], None]]:
    """Yield a function to tell how much is done. Nothing is shown where standard error is not a terminal."""
    begun = time.monotonic()
    bars: list[Any] = []

    def update(done: float) -> None:
        wanted = (
            not bars and time.monotonic() - begun > PATIENCE and (sys.stderr.isatty() or "ipykernel" in sys.modules)
        )
        if wanted and _showing.acquire(blocking=False):
            stack.callback(_showing.release)
            bars.append(stack.enter_context(_bar(unit)))
            bars[0].add_task(what, total=total)
        for bar in bars:
            bar.update(bar.task_ids[0], completed=done)

    with ExitStack() as stack:
        yield update


def _bar(unit: str) -> Any:
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TextColumn, TimeRemainingColumn

    columns = TextColumn("{task.description}", markup=False), BarColumn(), TextColumn(f"{{task.completed:,.0f}} {unit}")
    return Progress(
        *columns, TimeRemainingColumn(), console=Console(stderr=True), transient=True, redirect_stdout=False
    )
