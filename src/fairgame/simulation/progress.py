"""A progress bar for work that lasts long enough to need one: on standard error, or under a notebook's cell."""

import html
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

from fairgame.notebook_cells import shell

Update = Callable[[float], None]
PATIENCE = 0.4  # seconds before a bar appears
REDRAW = 0.2  # seconds between the pictures of a notebook's bar
_showing = threading.Lock()
_displays: dict[str, Any] = {}  # a cell's bars all take one place, since a notebook cannot take an output away


@contextmanager
def progress(what: str, total: float | None, unit: str = "games") -> Iterator[Update]:
    """Yield a function to tell how much is done. Nothing is shown outside a terminal or a notebook."""
    begun = time.monotonic()
    bars: list[Update] = []

    def update(done: float) -> None:
        if not bars and time.monotonic() - begun > PATIENCE:
            bar = _cell_bar if hasattr(shell(), "kernel") else _terminal_bar if sys.stderr.isatty() else None
            if bar and _showing.acquire(blocking=False):
                stack.callback(_showing.release)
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
def _cell_bar(what: str, total: float | None, unit: str) -> Iterator[Update]:
    request = str(getattr(shell(), "parent_header", {}).get("msg_id"))
    if request not in _displays:
        _displays.clear()
        _displays[request] = sys.modules["IPython"].display.display({"text/plain": ""}, raw=True, display_id=True)
    place, drawn = _displays[request], 0.0

    def show(done: float) -> None:
        nonlocal drawn
        if time.monotonic() - drawn > REDRAW:
            drawn, filled = time.monotonic(), f' value="{done}" max="{total}"' if total else ""
            place.update(
                {"text/html": f"{html.escape(what)} <progress{filled}></progress> {done:,.0f} {unit}"}, raw=True
            )

    try:
        yield show
    finally:
        place.update({"text/plain": ""}, raw=True)
