"""Exits immediately on Ctrl-C or SIGTERM, even while native code is running.

Python runs a signal's handler only when the main thread comes back from C, which a compiler or a solver may not do for
a long time. So a second thread also receives the signal, through `signal.set_wakeup_fd`. Neither raises
`KeyboardInterrupt`, which callbacks from C and finalisers would swallow.
"""

import functools
import io
import os
import signal
import socket
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

from fairgame.files.atomic import abandon_writes

SIGNALS = (signal.SIGINT, signal.SIGTERM)
STDERR = 2
_exit_lock = threading.RLock()


@contextmanager
def exit_on_interrupt() -> Iterator[None]:
    """While this is open, Ctrl-C removes unfinished files and exits with status 130."""
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    exit_now = functools.partial(_exit_now, _terminal_restorer())
    receiver, sender = socket.socketpair()
    sender.setblocking(False)
    handled = [signum for signum in SIGNALS if signal.getsignal(signum) != signal.SIG_IGN]
    previous_handlers = {signum: signal.signal(signum, exit_now) for signum in handled}
    previous_fd = signal.set_wakeup_fd(sender.fileno())
    threading.Thread(target=_watch_signals, args=(receiver, exit_now), daemon=True).start()
    try:
        yield
    finally:
        signal.set_wakeup_fd(previous_fd)
        sender.close()
        for signum, handler in previous_handlers.items():
            signal.signal(signum, handler)


def _terminal_restorer() -> Callable[[], None]:
    """Return a function that wipes a progress bar, and shows the cursor that it hid.

    It is made beforehand and has a stream of its own, since a signal may come during an import or a write.
    """
    if not os.isatty(STDERR):
        return lambda: None
    from rich.console import Console
    from rich.control import Control
    from rich.segment import ControlType

    stream = io.TextIOWrapper(io.FileIO(STDERR, "w", closefd=False), encoding="utf-8")
    codes = Control(ControlType.CARRIAGE_RETURN, (ControlType.ERASE_IN_LINE, 2), ControlType.SHOW_CURSOR)
    return functools.partial(Console(file=stream, force_jupyter=False).control, codes)


def _watch_signals(receiver: socket.socket, exit_now: Callable[[int], None]) -> None:
    """Read signal numbers from the wakeup socket until it closes, and exit on any of `SIGNALS`."""
    with receiver:
        while signum := receiver.recv(1):
            if signum[0] in SIGNALS:
                exit_now(signum[0])


def _exit_now(restore_terminal: Callable[[], None], signum: int, _frame: object = None) -> None:
    """Remove unfinished files, restore the terminal, and exit with the shell's status for the signal."""
    abandon_writes()  # outside the lock: it may wait for the main thread, whose own handler then comes here
    with _exit_lock:
        with suppress(OSError):
            restore_terminal()
            os.write(STDERR, b"Stopped.\n")
        os._exit(128 + signum)
