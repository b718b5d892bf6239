"""Compiles a game on demand, and decides whether machine code or the interpreter plays it."""

import warnings
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from fairgame.authoring.game import Game
from fairgame.concurrency import cached_property, exclusively, silenced
from fairgame.engine import status
from fairgame.engine.build import Build
from fairgame.engine.interpreter.instrumentation import InstrumentedGame
from fairgame.engine.interpreter.interpreter import Interpreter
from fairgame.engine.interpreter.table_proxy import CallObserver
from fairgame.engine.kernels import compiled
from fairgame.engine.layout import Layout, Schema, SeatConfig
from fairgame.engine.linking import Code
from fairgame.engine.runtime import game_loop
from fairgame.engine.runtime.frame import Frame, Mode, PlayerKind
from fairgame.engine.translation.entry_points import redeal_unit, rules_unit, strategy_unit
from fairgame.engine.translation.lint import lint_function
from fairgame.engine.translation.source import Uncompilable
from fairgame.engine.translation.unit import Unit
from fairgame.errors import SlowGameWarning, at_line

RULES, REDEAL, MERGING_RULES = -1, -2, -3  # identify these units, as a strategy's index identifies its unit
TRIAL_GAMES = 8  # started to see whether a game can last more than one step
NEVER_PASSES_WARNING = (
    "The step never calls table.end_turn(), so one seat makes every move. Call it where a turn is over."
)


class Program:
    """A snapshot of a game's functions, with the code that has been compiled from them so far."""

    def __init__(self, game: Game, interpret: bool = False, profiled: bool = False) -> None:
        self.game, self.interpret, self.profiled = game, interpret, profiled
        self.instrumented = InstrumentedGame(game)
        self._warned: set[str] = set()
        self.files: list[str] = []
        self._codes: dict[tuple[Schema, int], Code | Uncompilable] = {}
        self._builds: dict[tuple[Schema, tuple[int, ...]], Build] = {}
        self._linted: set[int] = set()
        used = {
            part: lint_function(game, function, "state", "rules", "table") for part, function in game.functions.items()
        }
        self.never_ends_turn = "seat" in used["step"] and "end_turn" not in used["step"]

    def warn_once(self, text: str, category: type[Warning] = UserWarning) -> None:
        """Issue a warning, unless this program has already issued the same one."""
        if text not in self._warned:
            self._warned.add(text)
            warnings.warn(text, category, stacklevel=3)

    def lint_strategies(self, strategies: Sequence[int]) -> None:
        """Check the source of these strategies for mistakes, once each."""
        for index in sorted(set(strategies) - self._linted):
            lint_function(self.game, list(self.game.strategies.values())[index].function, "view", "rules", "ask")
            self._linted.add(index)

    def build(self, schema: Schema, strategies: tuple[int, ...], rules: int = RULES) -> Build:
        """Return machine code for the rules and these strategies, or raise `Uncompilable`."""
        units = (rules, *strategies)
        with exclusively(self, schema, units):
            if (schema, units) not in self._builds:
                first, *others = (self._code(schema, index) for index in units)
                self._builds[schema, units] = Build(first, dict(zip(strategies, others, strict=True)))
        return self._builds[schema, units]

    @cached_property
    def merging_unit(self) -> Unit:
        """The solver's copy of the rules, whose loops of chance have resume points. It may raise `Uncompilable`."""
        with exclusively(self):
            return rules_unit(Unit(self.game, self.files, merges=True), self.game)

    def _code(self, schema: Schema, index: int) -> Code:
        """Return the compiled code of one unit. A failure is remembered too, and raised again."""
        with exclusively(self, schema, index):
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
        """Translate the rules, the redeal or one strategy."""
        if index == MERGING_RULES:
            return self.merging_unit
        unit = Unit(self.game, self.files, profiled=self.profiled)
        with exclusively(self):  # all units add to `files`
            if index == RULES:
                return rules_unit(unit, self.game)
            if index == REDEAL:
                return redeal_unit(unit, self.game)
            return strategy_unit(unit, list(self.game.strategies.values())[index], index)


class Engine:
    """Runs a game with one set of rule values and one set of players."""

    def __init__(
        self, program: Program, layout: Layout, seat_configs: Sequence[SeatConfig], redeals: bool = False
    ) -> None:
        self.program, self.layout, self.seat_configs, self.redeals = program, layout, seat_configs, redeals
        self._strategies = tuple(sorted({config.strategy for config in seat_configs if config.strategy >= 0}))
        self.obstacle: Uncompilable | None = None  # why the game cannot run as machine code
        program.lint_strategies(self._strategies)

    @cached_property
    def build(self) -> Build | None:
        """The machine code, or None if the interpreter plays."""
        if self.program.interpret:
            return None
        units = (*self._strategies, REDEAL) if self.redeals else self._strategies
        try:
            return self.program.build(self.layout.schema, units)
        except Uncompilable as obstacle:
            self.obstacle = obstacle
            return None

    def merging_build(self) -> Build:
        """Return machine code of the rules with resume points, or raise `Uncompilable`."""
        return self.program.build(self.layout.schema, self._strategies, MERGING_RULES)

    def interpreter(
        self, frame: Frame, watcher: CallObserver | None = None, seat_configs: Sequence[SeatConfig] = ()
    ) -> Interpreter:
        """Attach the interpreter to a frame. Pass `seat_configs` if the frame was laid out for other players."""
        return Interpreter(self.program.instrumented, self.layout, seat_configs or self.seat_configs, frame, watcher)

    def fall_back_to_interpreter(self, stopped_with: int) -> None:
        """Switch to the interpreter for good, because machine code failed with this status in a valid game."""
        guard, file, line = status.unpack(stopped_with)
        self.build = None
        self.obstacle = Uncompilable(self.program.files[file], line, status.REASONS[guard])

    @cached_property
    def stays_with_one_seat(self) -> bool:
        """Whether the step reads `table.seat` but never ends a turn, in a game with several seats and several steps."""
        seats = self.layout.rules.players
        if seats == 1 or not self.program.never_ends_turn:
            return False
        seat_configs = [SeatConfig(PlayerKind.RANDOM)] * seats
        frame = self.layout.frame(seat_configs, Mode.PLAIN)
        self.interpreter(frame, seat_configs=seat_configs)
        for game in range(TRIAL_GAMES):
            with suppress(Exception), silenced():  # a real game will hit the same error and report it
                game_loop.begin(frame, 0, game)
                game_loop.advance(frame)
                if not game_loop.is_over(frame):
                    game_loop.advance(frame)
                if not game_loop.is_over(frame):
                    return True
        return False

    def warn_if_stuck(self) -> None:
        """Warn once if play never passes to another seat."""
        if self.stays_with_one_seat:
            self.program.warn_once(NEVER_PASSES_WARNING)

    def warn_if_slow(self) -> None:
        """Warn once if the game cannot be compiled, and name the line that prevents it."""
        if self.build is None and (obstacle := self.obstacle):
            step: Any = self.program.game.functions["step"].__code__
            text = f"This runs in the interpreter, about 1,000 times slower, because {obstacle.reason}."
            text = at_line(obstacle.file or step.co_filename, obstacle.line or step.co_firstlineno + 1, text)
            self.program.warn_once(text, SlowGameWarning)
