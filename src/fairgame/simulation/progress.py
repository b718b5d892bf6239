"""A progress bar for work that lasts long enough to need one: on standard error, or under a notebook's cell."""

import html
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

from fairgame.concurrency import stop_if_cancelled
from fairgame.notebook_cells import ipython_shell

Update = Callable[[float], None]
DELAY_SECONDS = 0.4  # before a bar appears
REDRAW_SECONDS = 0.2  # between updates of a notebook's bar
_bar_lock = threading.Lock()  # only one bar is shown at a time
_displays: dict[str, Any] = {}  # a cell's bars share one display, since a notebook cannot remove an output


@contextmanager
def progress(what: str, total: float | None, unit: str = "games") -> Iterator[Update]:
    """Yield a function that takes the amount done so far. Nothing is shown outside a terminal or a notebook.

    The function also ends a task that has been cancelled.
    """
    started = time.monotonic()
    bars: list[Update] = []

    def update(done: float) -> None:
        stop_if_cancelled()
        if not bars and time.monotonic() - started > DELAY_SECONDS:
            in_notebook = hasattr(ipython_shell(), "kernel")
            bar = _notebook_bar if in_notebook else _terminal_bar
            if (in_notebook or sys.stderr.isatty()) and _bar_lock.acquire(blocking=False):
                stack.callback(_bar_lock.release)
                bars.append(stack.enter_context(bar(what, total, unit)))
        for show in bars:
            show(done)

    with ExitStack() as stack:
        yield update


@contextmanager
def _terminal_bar(what: str, total: float | None, unit: str) -> Iterator[Update]:
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TextColumn, TimeRemainingColumn

    columns = TextColumn("{task.description}", markup=False), BarColumn(), TextColumn(f"{{task.completed:,.0f}} {unit}")
    console = Console(stderr=True)
    with Progress(*columns, TimeRemainingColumn(), console=console, transient=True, redirect_stdout=False) as bar:
        task = bar.add_task(what, total=total)
        yield lambda done: bar.update(task, completed=done)


@contextmanager
def _notebook_bar(what: str, total: float | None, unit: str) -> Iterator[Update]:
    request = str(getattr(ipython_shell(), "parent_header", {}).get("msg_id"))
    if request not in _displays:
        _displays.clear()
        _displays[request] = sys.modules["IPython"].display.display({"text/plain": ""}, raw=True, display_id=True)
    display_handle = _displays[request]
    last_drawn = 0.0

    def show(done: float) -> None:
        nonlocal last_drawn
        if time.monotonic() - last_drawn > REDRAW_SECONDS:
            last_drawn = time.monotonic()
            attributes = f' value="{done}" max="{total}"' if total else ""
            display_handle.update(
                {"text/html": f"{html.escape(what)} <progress{attributes}></progress> {done:,.0f} {unit}"}, raw=True
            )

    try:
        yield show
    finally:
        display_handle.update({"text/plain": ""}, raw=True)
