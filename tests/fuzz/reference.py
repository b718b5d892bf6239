"""Runs a program in plain CPython, with nothing of fairgame's."""

import functools
import textwrap
from pathlib import Path

import numpy as np

PRELUDE = Path(__file__).with_name("prelude.txt").read_text(encoding="utf-8")
INPUTS = [(x, y) for x in (-7, -1, 0, 1, 2, 5) for y in (-2, 0, 1, 2)]
LOG_SIZE = 120  # its first cell counts the others, and a program that fills it raises


def definition(name, body):
    """Return the source of the function that has a program as its body."""
    return f"\n\ndef {name}(x, y, log):\n{textwrap.indent(body, '    ')}\n"


def logs(body):
    """Return what a program logs for each of `INPUTS`, or None where it raises."""
    namespace = dict(_prelude())
    exec(definition("program", body), namespace)
    return [logged(functools.partial(namespace["program"], x, y), Exception) for x, y in INPUTS]


def logged(run, failure):
    """Return what `run` writes in a new log, or None if it raises `failure`."""
    log = np.zeros(LOG_SIZE)
    try:
        run(log)
    except failure:
        return None
    return log[1 : int(log[0]) + 1].tolist()


@functools.cache
def _prelude():
    namespace = {"__name__": __name__}
    exec(PRELUDE, namespace)
    return namespace
