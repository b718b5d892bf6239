"""Records and replays the script of a step: every random outcome and every choice in it, in order.

A step cannot be paused. To resume one, or to take another branch, it is run again from its start with a script.
"""

from fairgame.engine.runtime.frame import Frame, Halt, Mode
from fairgame.engine.runtime.primitives import wrapping_add
from fairgame.engine.runtime.rng import mix64

MAX_SCRIPT_LENGTH = 4096  # the capacity of a script
# The solver cuts off a branch that is both less likely than this and longer than this.
NEGLIGIBLE_PROBABILITY = 1e-18
MIN_CUTOFF_LENGTH = 32


class Halted(BaseException):
    """Unwinds a step that must stop early. It is not an `Exception`, so that a rule file does not catch it."""


def halt(t: Frame, reason: int) -> None:
    t.halt = reason
    raise Halted


def is_scripted(t: Frame) -> bool:
    """Return whether the next outcome is to be replayed from the script."""
    return t.calls < t.scripted or (t.rewinds != 0 and t.calls < t.replayed)


def record_outcome(t: Frame, source: int, outcome: int, next_outcome: int, share: float, total: float) -> int:
    """Append an outcome to the script, and return it.

    Its probability is `share / total`. `next_outcome` is the alternative that the solver tries after it, or -1.
    """
    if t.rewinds and t.peeking:
        halt(t, Halt.PEEK)
    entry = t.calls
    if t.merges:
        _pause_or_resume(t)
    t.calls = entry + 1
    if t.rewinds and entry < t.replayed:
        return outcome
    if entry < MAX_SCRIPT_LENGTH:
        if t.rewinds:
            t.fates[entry] = 0
        t.script[entry] = t.canonical[entry] = outcome
        t.next_outcome[entry] = next_outcome
        t.sources[entry] = source
        t.shares[entry] = share
        t.totals[entry] = total
    if t.mode == Mode.RECORDED and t.remembers and t.reseeded:
        reseed(t, entry + 1)
    if t.mode == Mode.EXPLORED and entry >= t.settled:
        t.branch_probability *= share / total
        if entry + 1 == MAX_SCRIPT_LENGTH or (
            entry >= MIN_CUTOFF_LENGTH and t.branch_probability < NEGLIGIBLE_PROBABILITY
        ):
            halt(t, Halt.NEGLIGIBLE)
    return outcome


def _pause_or_resume(t: Frame) -> None:
    """Halt before the first entry after a resume point. On resuming, drop the notes that earlier edges carry."""
    if t.resume_end:
        halt(t, Halt.PAUSE)
    if t.calls == t.settled and t.settled:
        for index in range(t.players, t.record_size):
            t.record[index] = 0


def reseed(t: Frame, entry: int) -> None:
    """Give an entry its own random stream, so that search can redraw it and leave the other entries unchanged."""
    t.table_stream = mix64(wrapping_add(wrapping_add(t.reseeded, entry), t.seeds[entry % MAX_SCRIPT_LENGTH]))


def next_script(t: Frame) -> bool:
    """Advance the script to the next branch, depth first, like an odometer. Return False if none is left.

    The settled entries are never changed.
    """
    for entry in range(t.calls - 1, t.settled - 1, -1):
        if t.next_outcome[entry] >= 0:
            t.script[entry] = t.next_outcome[entry]
            t.scripted = entry + 1
            return True
    return False
