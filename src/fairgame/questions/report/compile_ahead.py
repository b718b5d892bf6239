"""On a machine's first report, a second process compiles the largest kernels while this one compiles the game.

Numba uses one core. The helper only fills the cache, so nothing waits for it, and nothing is lost if it fails.
"""

import gc
import os
import subprocess
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager

from fairgame.authoring.game import Game
from fairgame.authoring.rules import Rules
from fairgame.authoring.state import State
from fairgame.authoring.table import Table
from fairgame.concurrency import may_use_all_cores
from fairgame.engine.cache import load_bytes, store_bytes
from fairgame.engine.engine import Program
from fairgame.exact.budget import Budget
from fairgame.exact.exploration import explore
from fairgame.files.atomic import abandon_writes
from fairgame.files.cache_folder import cache_folder
from fairgame.players.match import Match
from fairgame.simulation.runner import Runner
from fairgame.simulation.runs import Run, sample
from fairgame.simulation.trace import trace_game

TRIED = "compiled ahead"  # a key in the cache


@contextmanager
def compiling_ahead() -> Iterator[None]:
    """Run the helper meanwhile, if this cache has never had one and a core is free for it."""
    if not (may_use_all_cores() and cache_folder()) or load_bytes(TRIED):
        yield
        return
    store_bytes(TRIED, b"yes")
    command, nowhere = [sys.executable, "-P", "-m", __name__], subprocess.DEVNULL
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=nowhere, stderr=nowhere):
        yield  # leaving closes its input, which ends it


def compile_kernels() -> None:
    """Put a game of one choice through the kernels, in the order in which a report needs them.

    The game is interpreted, since the other process is compiling the runtime.
    """
    game = Game("One choice", Rules, State)
    side = game.decision("side", options=2)

    @game.step
    def step(s: State, rules: Rules, table: Table) -> None:
        table.choose(side)
        table.end()

    program = Program(game, interpret=True)
    explore(Match(program, play="random"), Budget())
    sample(Run(Match(program, play="random"), 2))
    searching = Match(program, play="search(n=2)")
    Runner(searching, seed=0).rows(0, 1)
    trace_game(searching, 0, 0)


def _exit_with_parent() -> None:
    sys.stdin.read()
    abandon_writes()
    os._exit(0)


if __name__ == "__main__":
    gc.disable()  # it is soon over
    threading.Thread(target=_exit_with_parent, daemon=True).start()
    compile_kernels()
