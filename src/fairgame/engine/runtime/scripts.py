"""The script of a step: each outcome of chance and each choice in it, in order."""

from fairgame.engine.runtime.frame import Frame, Halt, Mode
from fairgame.engine.runtime.primitives import wrapping_add
from fairgame.engine.runtime.streams import mixed

MOST_CALLS = 4096
NEGLIGIBLE, LONG_SCRIPT = 1e-18, 32  # a branch that is both this unlikely and this long is cut


class Halted(BaseException):
    """The step stops here. It is no `Exception`, so that a rule file cannot catch it."""


def halt(t: Frame, why: int) -> None:
    t.halt = why
    raise Halted


def is_scripted(t: Frame) -> bool:
    """Say whether the next outcome is given."""
    return t.calls < t.scripted


def enter(t: Frame, source: int, outcome: int, following: int, share: float, total: float) -> int:
    """Add an outcome to the script, with the next one to try after it and its chance. Return it."""
    entry = t.calls
    t.calls = entry + 1
    if entry < MOST_CALLS:
        t.script[entry], t.following[entry], t.sources[entry] = outcome, following, source
        t.shares[entry], t.totals[entry] = share, total
    if t.mode == Mode.RECORDED and t.remembers and t.reseeded:
        reseed(t, entry + 1)
    if t.mode == Mode.EXPLORED and entry >= t.settled:
        t.odds *= share / total
        if entry + 1 == MOST_CALLS or (entry >= LONG_SCRIPT and t.odds < NEGLIGIBLE):
            halt(t, Halt.NEGLIGIBLE)
    return outcome


def reseed(t: Frame, entry: int) -> None:
    """Give an entry a stream of its own, so that search can draw it again and leave the others as they were."""
    t.table_stream = mixed(wrapping_add(wrapping_add(t.reseeded, entry), t.seeds[entry % MOST_CALLS]))


def next_script(t: Frame) -> bool:
    """Turn the script like an odometer, from its end back to the settled entries. Say whether a branch is left."""
    for entry in range(t.calls - 1, t.settled - 1, -1):
        if t.following[entry] >= 0:
            t.script[entry] = t.following[entry]
            t.scripted = entry + 1
            return True
    return False
