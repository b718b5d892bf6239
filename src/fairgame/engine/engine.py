"""Decides how a game is run: as machine code where it can be, and else in the interpreter."""

import warnings
from collections.abc import Sequence
from contextlib import redirect_stdout, suppress
from functools import cached_property
from typing import Any

from fairgame.authoring.game import Game
from fairgame.engine import status
from fairgame.engine.builds import Build
from fairgame.engine.interpreter.instrumenting import Instrumented
from fairgame.engine.interpreter.interpreting import Interpreter
from fairgame.engine.interpreter.tables import Watcher
from fairgame.engine.kernels import compiled
from fairgame.engine.layout import Layout, Schema, SeatConfig
from fairgame.engine.linking import Code
from fairgame.engine.runtime import games
from fairgame.engine.runtime.frame import Frame, Mode, PlayerKind
from fairgame.engine.translation.entries import redeal_unit, rules_unit, strategy_unit
from fairgame.engine.translation.lint import survey
from fairgame.engine.translation.source import Uncompilable
from fairgame.engine.translation.unit import Unit
from fairgame.errors import SlowGameWarning, at_line

RULES, REDEAL = -1, -2  # in place of a strategy's index
TRIED_GAMES = 8
NEVER_PASSES = "The step never calls table.end_turn(), so one seat makes every move. Call it where a turn is over."


class Program:
    """A game's functions as they are now, with all that has been compiled from them."""

    def __init__(self, game: Game, interpret: bool = False) -> None:
        self.game, self.interpret = game, interpret
        self.instrumented = Instrumented(game)
        self._warned: set[str] = set()
        self.files: list[str] = []
        self._codes: dict[tuple[Schema, int], Code | Uncompilable] = {}
        self._builds: dict[tuple[Schema, tuple[int, ...]], Build] = {}
        self._surveyed: set[int] = set()
        used = {part: survey(game, function, "state", "rules", "table") for part, function in game.functions.items()}
        self.forgets_turns = "seat" in used["step"] and "end_turn" not in used["step"]

    def warn_once(self, text: str, kind: type[Warning] = UserWarning) -> None:
        if text not in self._warned:
            self._warned.add(text)
            warnings.warn(text, kind, stacklevel=3)

    def survey(self, strategies: Sequence[int]) -> None:
        for index in sorted(set(strategies) - self._surveyed):
            survey(self.game, list(self.game.strategies.values())[index].function, "view", "rules", "ask")
            self._surveyed.add(index)

    def build(self, schema: Schema, strategies: tuple[int, ...]) -> Build:
        """Return machine code for the rules and these strategies, or raise `Uncompilable`."""
        if (schema, strategies) not in self._builds:
            rules, *others = (self._code(schema, index) for index in (RULES, *strategies))
            self._builds[schema, strategies] = Build(rules, dict(zip(strategies, others, strict=True)))
        return self._builds[schema, strategies]

    def _code(self, schema: Schema, index: int) -> Code:
        if (schema, index) not in self._codes:
            try:
                self._codes[schema, index] = compiled(self._unit(index), schema, {}, level=1)
            except Uncompilable as reason:
                self._codes[schema, index] = reason
        code = self._codes[schema, index]
        if isinstance(code, Uncompilable):
            raise code
        return code

    def _unit(self, index: int) -> Unit:
        unit = Unit(self.game, self.files)
        if index == RULES:
            return rules_unit(unit, self.game)
        if index == REDEAL:
            return redeal_unit(unit, self.game)
        return strategy_unit(unit, list(self.game.strategies.values())[index], index)


class Engine:
    """Runs a game under one set of rules, with one set of players."""

    def __init__(
        self, program: Program, layout: Layout, seat_configs: Sequence[SeatConfig], redeals: bool = False
    ) -> None:
        self.program, self.layout, self.seat_configs, self.redeals = program, layout, seat_configs, redeals
        self._strategies = tuple(sorted({one.strategy for one in seat_configs if one.strategy >= 0}))
        self.obstacle: Uncompilable | None = None  # why the interpreter has to play
        program.survey(self._strategies)

    @cached_property
    def build(self) -> Build | None:
        """The machine code, or None if the interpreter plays."""
        try:
            parts = self._strategies + (REDEAL,) * self.redeals
            return None if self.program.interpret else self.program.build(self.layout.schema, parts)
        except Uncompilable as obstacle:
            self.obstacle = obstacle
            return None

    def interpreter(
        self, frame: Frame, watcher: Watcher | None = None, seat_configs: Sequence[SeatConfig] = ()
    ) -> Interpreter:
        """Attach the interpreter to a frame, which may have been laid out for other occupants."""
        return Interpreter(self.program.instrumented, self.layout, seat_configs or self.seat_configs, frame, watcher)

    def give_up(self, stopped_with: int) -> None:
        """Go on in the interpreter, which has played what machine code could not."""
        guard, file, line = status.unpack(stopped_with)
        self.build = None
        self.obstacle = Uncompilable(self.program.files[file], line, status.REASONS[guard])

    @cached_property
    def stays_with_one_seat(self) -> bool:
        """Whether the step reads whose turn it is and never passes it on, in a game of several seats and steps."""
        seats = self.layout.rules.players
        if seats == 1 or not self.program.forgets_turns:
            return False
        seat_configs = [SeatConfig(PlayerKind.RANDOM)] * seats
        frame = self.layout.frame(seat_configs, Mode.PLAIN)
        self.interpreter(frame, seat_configs=seat_configs)
        for game in range(TRIED_GAMES):
            with suppress(Exception), redirect_stdout(None):  # a real game meets the mistake again, and explains it
                games.begin(frame, 0, game)
                games.advance(frame)
                if not games.is_over(frame):
                    games.advance(frame)
                if not games.is_over(frame):
                    return True
        return False

    def warn_if_stuck(self) -> None:
        """Say once that play never passes."""
        if self.stays_with_one_seat:
            self.program.warn_once(NEVER_PASSES)

    def warn_if_slow(self) -> None:
        """Say once which line keeps the game in the interpreter."""
        if self.build is None and (obstacle := self.obstacle):
            step: Any = self.program.game.functions["step"].__code__
            text = f"This runs in the interpreter, about 1,000 times slower, because {obstacle.reason}."
            text = at_line(obstacle.file or step.co_filename, obstacle.line or step.co_firstlineno + 1, text)
            self.program.warn_once(text, SlowGameWarning)
