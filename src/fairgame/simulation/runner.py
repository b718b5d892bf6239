"""Plays numbered games into rows, and explains a game that goes wrong."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from fairgame.engine.interpreter.interpreting import ONE_AT_A_TIME, Interpreter
from fairgame.engine.interpreter.tables import Watcher
from fairgame.engine.kernels import call_at
from fairgame.engine.runtime import games
from fairgame.engine.runtime.frame import Mode
from fairgame.engine.runtime.primitives import Failed, signed
from fairgame.engine.status import NeedsInterpreter
from fairgame.errors import RuleFileError
from fairgame.players.driver import Driver
from fairgame.players.match import Match

Rows = NDArray[np.int64]


class Deal(NamedTuple):
    """What a kernel needs to play games itself: the words of a call of `play_games`, up to its first game."""

    address: int = 0
    core: int = 0
    plan: int = 0
    area: int = 0
    seed: int = 0
    first: int = 0


class Runner:
    """Plays games on one frame, so each thread has its own. `address` is its machine code, or 0 for the interpreter."""

    def __init__(self, match: Match, seed: int, interpret: bool = False, max_turns: int = 0) -> None:
        self.match, self.seed, self.max_turns = match, seed, max_turns
        mode = Mode.RECORDED if match.is_open else Mode.PLAIN
        self.frame = match.layout.frame(match.seat_configs, mode, match.rotate, max_turns, match.needs_solution)
        self.driver = Driver(match, self.frame) if match.is_open else None
        build = None if interpret else match.engine.build
        self.address = self._general = build.general("play_games") if build else 0

    def specialise(self, only_if_ready: bool) -> None:
        """Use faster code, made for this match."""
        if self.driver:
            self.driver.specialise(only_if_ready)
        elif build := self.match.engine.build:
            self.address = build.special("play_games", self.frame, only_if_ready) or self.address

    def play(self, first: int, rows: Rows) -> None:
        """Fill the rows with the games from number `first`."""
        if self.driver:
            try:
                self.driver.play(self.seed, first, rows)
            except RuleFileError as error:
                raise self._watchable(error, self.driver.game) from error.__cause__
            return None
        if not self.address:
            for index, row in enumerate(rows):
                with self.interpreting(first + index):
                    games.play_games(self.frame, signed(self.seed), first + index, 1, memoryview(row))
            return None
        try:
            call_at(self.address, None, self.frame, signed(self.seed), first, len(rows), rows.ctypes.data)
        except Failed as failure:
            if self.address != self._general:  # which alone says what stopped it
                self.address = self._general
                return self.play(first, rows)
            for part in (slice(0, len(rows) // 2), slice(len(rows) // 2, None)) if len(rows) > 1 else ():
                self.play(first + part.start, rows[part])
            with ONE_AT_A_TIME:
                Runner(self.match, self.seed, interpret=True, max_turns=self.max_turns).play(first, rows[:1])
            self.match.engine.give_up(failure.status)
            raise NeedsInterpreter from failure

    def deal(self, first: int) -> Deal | None:
        """Return how a kernel can play the games from number `first`, if machine code plays them unaided."""
        if self.driver or not self.address:
            return None
        return Deal(self.address, *self.frame.addresses, signed(self.seed), first)

    def rows(self, first: int, count: int) -> Rows:
        """Return the rows of some games."""
        rows = np.empty((count, self.match.layout.row_width), np.int64)
        self.play(first, rows)
        return rows

    @contextmanager
    def interpreting(self, game: int, watcher: Watcher | None = None) -> Iterator[Interpreter]:
        """Lend the frame to the interpreter for one game. An error in it says how to see that game again."""
        interpreter = self.frame.code if self.frame.code and not watcher else None
        interpreter = interpreter or self.match.engine.interpreter(self.frame, watcher)
        try:
            with interpreter.explaining():
                yield interpreter
        except RuleFileError as error:
            raise self._watchable(error, game) from error.__cause__

    def _watchable(self, error: RuleFileError, game: int) -> RuleFileError:
        command = self.match.command("replay", "--seed", self.seed, "--game", game)
        return RuleFileError(f"{error}\nTo watch that game: {command}")
