"""Exits immediately on Ctrl-C or SIGTERM, even while native code is running.

Python runs a signal's handler only when the main thread comes back from C, which a compiler or a solver may not do for
a long time. So a second thread also receives the signal, through `signal.set_wakeup_fd`. Neither raises
`KeyboardInterrupt`, which callbacks from C and finalisers would swallow.
"""

import os
import signal
import socket
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from fairgame.files.atomic import abandon_writes

SIGNALS = (signal.SIGINT, signal.SIGTERM)
RESTORE_TERMINAL = b"\r\x1b[2K\x1b[?25h"  # wipes a progress bar, and shows the cursor that it hid
STDERR = 2
_exit_lock = threading.RLock()


@contextmanager
def exit_on_interrupt() -> Iterator[None]:
    """While this is open, Ctrl-C removes unfinished files and exits with status 130."""
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    receiver, sender = socket.socketpair()
    sender.setblocking(False)
    handled = [signum for signum in SIGNALS if signal.getsignal(signum) != signal.SIG_IGN]
    previous_handlers = {signum: signal.signal(signum, _exit_now) for signum in handled}
    previous_fd = signal.set_wakeup_fd(sender.fileno())
    threading.Thread(target=_watch_signals, args=(receiver,), daemon=True).start()
    try:
        yield
    finally:
        signal.set_wakeup_fd(previous_fd)
        sender.close()
        for signum, handler in previous_handlers.items():
            signal.signal(signum, handler)


def _watch_signals(receiver: socket.socket) -> None:
    """Read signal numbers from the wakeup socket until it closes, and exit on any of `SIGNALS`."""
    with receiver:
        while signum := receiver.recv(1):
            if signum[0] in SIGNALS:
                _exit_now(signum[0])


def _exit_now(signum: int, _frame: object = None) -> None:
    """Remove unfinished files, restore the terminal, and exit with the shell's status for the signal."""
    with _exit_lock:
        abandon_writes()
        with suppress(OSError):
            restore = RESTORE_TERMINAL if os.isatty(STDERR) else b""
            os.write(STDERR, restore + b"Stopped.\n")
        os._exit(128 + signum)
