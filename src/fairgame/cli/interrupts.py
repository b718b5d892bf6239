"""Ends the process at once at Ctrl-C, whatever it is doing.

Python runs a signal's handler only when the main thread comes back from C, which a compiler or a solver may not do for
a long time. So a second thread hears of the signal too. Neither raises `KeyboardInterrupt`, which callbacks from C and
finalisers would swallow.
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
_ending = threading.RLock()


@contextmanager
def ending_at_once() -> Iterator[None]:
    """While this is open, Ctrl-C removes unfinished files and exits with status 130."""
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    heard, told = socket.socketpair()
    told.setblocking(False)
    wanted = [number for number in SIGNALS if signal.getsignal(number) != signal.SIG_IGN]
    handlers = {number: signal.signal(number, _end) for number in wanted}
    earlier = signal.set_wakeup_fd(told.fileno())
    threading.Thread(target=_listen, args=(heard,), daemon=True).start()
    try:
        yield
    finally:
        signal.set_wakeup_fd(earlier)
        told.close()
        for number, handler in handlers.items():
            signal.signal(number, handler)


def _listen(heard: socket.socket) -> None:
    with heard:
        while number := heard.recv(1):
            if number[0] in SIGNALS:
                _end(number[0])


def _end(number: int, _frame: object = None) -> None:
    with _ending:
        abandon_writes()
        with suppress(OSError):
            os.write(STDERR, RESTORE_TERMINAL * os.isatty(STDERR) + b"Stopped.\n")
        os._exit(128 + number)
