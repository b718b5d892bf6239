"""Plays numbered games into rows of results, and explains a game that goes wrong.

A game depends only on its match, its seed and its number. The layout of a row is `engine.runtime.games.Row`.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from fairgame.engine.build import Build
from fairgame.engine.interpreter.interpreter import INTERPRETER_LOCK, Interpreter
from fairgame.engine.interpreter.table_proxy import CallObserver
from fairgame.engine.kernels import call_at
from fairgame.engine.runtime import game_loop
from fairgame.engine.runtime.frame import Mode
from fairgame.engine.runtime.primitives import StatusError, wrap_int64
from fairgame.engine.status import NeedsInterpreter
from fairgame.errors import RuleFileError
from fairgame.players.driver import Driver
from fairgame.players.match import Match

Rows = NDArray[np.int64]


class NativeCall(NamedTuple):
    """The address and leading arguments of a compiled `play_games`, with which a kernel can play games itself."""

    address: int = 0  # 0 for no call
    core: int = 0  # these three are the frame's addresses
    plan: int = 0
    area: int = 0
    seed: int = 0
    first: int = 0  # the number of the first game


class Runner:
    """Plays games on one frame, so each thread needs its own runner.

    `address` is that of its machine code, or 0 if it interprets. A `max_turns` of 0 means the game's own limit.
    """

    def __init__(self, match: Match, seed: int, interpret: bool = False, max_turns: int = 0) -> None:
        self.match = match
        self.seed = seed
        self.max_turns = max_turns
        mode = Mode.RECORDED if match.is_open else Mode.PLAIN
        self.frame = match.layout.frame(match.seat_configs, mode, match.rotate, max_turns, match.needs_solution)
        self.driver = Driver(match, self.frame) if match.is_open else None
        build = None if interpret else match.engine.build
        self.address = self._general_address = build.general_address("play_games") if build else 0

    def use_build(self, build: Build) -> None:
        """Play with another build of the same rules and strategies."""
        self.address = self._general_address = build.general_address("play_games")

    def specialise(self, only_if_ready: bool) -> None:
        """Switch to machine code that is specialised to this match. With `only_if_ready`, compile nothing new."""
        if self.driver:
            self.driver.specialise(only_if_ready)
        elif build := self.match.engine.build:
            self.address = build.specialised_address("play_games", self.frame, only_if_ready) or self.address

    def play(self, first: int, rows: Rows) -> None:
        """Fill the rows with the games from number `first`."""
        if self.driver:
            try:
                self.driver.play(self.seed, first, rows)
            except RuleFileError as error:
                raise self._with_replay_command(error, self.driver.game) from error.__cause__
        elif self.address:
            self._play_compiled(first, rows)
        else:
            for index, row in enumerate(rows):
                with self.interpreting(first + index):
                    game_loop.play_games(self.frame, wrap_int64(self.seed), first + index, 1, memoryview(row))

    def rows(self, first: int, count: int) -> Rows:
        """Return the rows of `count` games from number `first`."""
        rows = np.empty((count, self.match.layout.row_width), np.int64)
        self.play(first, rows)
        return rows

    def native_call(self, first: int) -> NativeCall | None:
        """Return the call that plays the games from number `first`, or None if they need a driver or interpreting."""
        if self.driver or not self.address:
            return None
        return NativeCall(self.address, *self.frame.addresses, seed=wrap_int64(self.seed), first=first)

    @contextmanager
    def interpreting(self, game: int, watcher: CallObserver | None = None) -> Iterator[Interpreter]:
        """Yield an interpreter on this frame, for one game. An error in the rules says how to replay that game."""
        interpreter = self.frame.code
        if watcher or not interpreter:
            interpreter = self.match.engine.interpreter(self.frame, watcher)
        try:
            with interpreter.explaining():
                yield interpreter
        except RuleFileError as error:
            raise self._with_replay_command(error, game) from error.__cause__

    def _play_compiled(self, first: int, rows: Rows) -> None:
        """Play in machine code. If that fails, find the game by bisection, and have the interpreter explain it."""
        try:
            call_at(self.address, None, self.frame, wrap_int64(self.seed), first, len(rows), rows.ctypes.data)
        except StatusError as failure:
            if self.address != self._general_address:  # only the general code reports what stopped it
                self.address = self._general_address
                self._play_compiled(first, rows)
                return
            if len(rows) > 1:
                half = len(rows) // 2
                self._play_compiled(first, rows[:half])
                self._play_compiled(first + half, rows[half:])
            with INTERPRETER_LOCK:
                Runner(self.match, self.seed, interpret=True, max_turns=self.max_turns).play(first, rows[:1])
            # The interpreter found no fault in the rules, so this game is beyond machine code.
            self.match.engine.fall_back_to_interpreter(failure.status)
            raise NeedsInterpreter from failure

    def _with_replay_command(self, error: RuleFileError, game: int) -> RuleFileError:
        command = self.match.command("replay", "--seed", self.seed, "--game", game)
        return RuleFileError(f"{error}\nTo watch that game: {command}")
