"""Runs a game's setup, step, redeal and strategies on a frame in plain Python, and explains their errors."""

import ctypes
import numbers
import re
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import numpy as np

from fairgame.authoring.error_locations import LocatedError, located_error
from fairgame.authoring.rules import rule_values
from fairgame.authoring.sheets import Sheet, float_column_warnings
from fairgame.concurrency import cached_property
from fairgame.engine.interpreter.instrumentation import InstrumentedGame
from fairgame.engine.interpreter.state_proxy import make_state_proxy
from fairgame.engine.interpreter.table_proxy import CallObserver, TableProxy
from fairgame.engine.layout import Layout, SeatConfig
from fairgame.engine.runtime import bars, game_loop, offers
from fairgame.engine.runtime.frame import Frame, Halt, Mode
from fairgame.engine.runtime.primitives import FRAME_FUNCTION
from fairgame.engine.runtime.scripts import Halted
from fairgame.engine.status import Guard, NeedsInterpreter
from fairgame.errors import RuleFileError, at_line

INTERPRETER_LOCK = threading.RLock()  # held to explain a failure, so that threads which all meet one take turns
MAX_OPTIONS_SHOWN = 20  # in an error message
MAX_STATE_CHARACTERS = 600  # in an error message


class ExplainedError(RuleFileError):
    """An error in a rule file whose message is complete, so the interpreter adds nothing to it."""


class Interpreter:
    """Runs a game's functions on one frame. It attaches itself as `frame.code`, where the runtime calls it."""

    def __init__(
        self,
        code: InstrumentedGame,
        layout: Layout,
        seat_configs: Sequence[SeatConfig],
        frame: Frame,
        watcher: CallObserver | None,
    ) -> None:
        self.code, self.layout, self.seat_configs, self.frame = code, layout, seat_configs, frame
        self.game, self.rules = layout.game, layout.rules
        self.functions = {part: code.copy(function) for part, function in self.game.functions.items()}
        self.state = make_state_proxy(layout, frame)
        self.views = [make_state_proxy(layout, frame, seat) for seat in range(self.rules.players)]
        self.table = TableProxy("table", self.game, frame, watcher)
        self._watcher = watcher
        self.ask = TableProxy("ask", self.game, frame)
        self.error: BaseException | None = None  # raised inside a callback
        self._callbacks: list[Any] = []  # keeps them alive while machine code holds their addresses
        frame.code = self

    def setup(self) -> None:
        if "setup" in self.functions:
            self.functions["setup"](self.state, self.rules, self.table)

    def step(self) -> None:
        self.functions["step"](self.state, self.rules, self.table)

    def try_step(self) -> bool:
        """Run the step, and return whether it came to its end: see the primitive of this name."""
        if self._watcher and self.frame.replayed and not self.frame.peeking:
            self._watcher("rewind", {}, None)
        try:
            self.step()
        except Halted:
            if self.frame.halt < Halt.LEAK:
                raise
            return False
        return True

    def redeal(self) -> None:
        self.functions["redeal"](self.state, self.rules, self.table, self.frame.asked)

    def answer(self, which: int) -> int:
        """Run strategy number `which` for the seat that is asked, and return its option. An illegal one raises."""
        frame = self.frame
        strategy = list(self.game.strategies.values())[which]
        arguments = dict(zip(strategy.tunable, self.seat_configs[frame.player].arguments, strict=True))
        option = self.code.copy(strategy.function)(self.views[frame.asked], self.rules, self.ask, **arguments)
        if isinstance(option, numbers.Integral | np.bool_) and (
            offers.legal(frame, int(option)) or bars.is_withheld(frame, int(option))
        ):
            return int(option)
        names = self.layout.option_names[frame.decision]
        legal = [name for index, name in enumerate(names) if offers.legal(frame, index)]
        returned = (
            "nothing" if option is None else f"{getattr(option, 'name', repr(option))}, which is not a legal option"
        )
        code = strategy.function.__code__
        returned_at = self.code.counters.returned_at
        line = returned_at if option is not None and returned_at else code.co_firstlineno + 1
        options = ", ".join(legal[:MAX_OPTIONS_SHOWN])
        if len(legal) > MAX_OPTIONS_SHOWN:
            options += ", ..."
        decision = self.game.decisions[frame.decision]
        message = (
            f'The strategy "{strategy.name}" returned {returned}. For {decision.name} it could'
            f" return {options}. Test with ask.legal(option), or return ask.random()."
        )
        raise LocatedError(at_line(code.co_filename, line, message))

    @contextmanager
    def explaining(self, passing: type[Exception] = ExplainedError) -> Iterator[None]:
        """Re-raise any exception as `ExplainedError`, with the designer's line, the turn and the state.

        Exceptions of the type `passing` go through unchanged.
        """
        try:
            yield
        except (ExplainedError, NeedsInterpreter, passing):
            raise
        except (Exception, SystemExit) as error:
            frame = self.frame
            step = self.game.functions["step"].__code__
            # An error that is found after the step has returned has no line of its own, so it gets that of its cause.
            call = "offer" if frame.offered else "score" if frame.scored else ""
            location = self.table._last_lines.get(call, (step.co_filename, step.co_firstlineno + 1))
            turn = "a turn that the solver reached" if frame.mode == Mode.EXPLORED else f"turn {frame.turns + 1:,}"
            when = f"{turn}, at seat {frame.seat + 1}" if frame.begun else "the setup"
            state = repr(self.state)
            if len(state) > MAX_STATE_CHARACTERS:
                state = f"{state[:MAX_STATE_CHARACTERS]}..."
            state = f", with {state}" if state else ""
            raise ExplainedError(
                f"{located_error(error, *location)}\nThis was in {when}{state}.{self._float_hints(error)}"
            ) from error

    def _float_hints(self, error: BaseException) -> str:
        """Return lines that name the cells of sheets that may have caused an error about a float, or ""."""
        sheets = [value for value in rule_values(self.rules).values() if isinstance(value, Sheet)]
        causes = [cause for sheet in sheets for cause in float_column_warnings(sheet)][:3]
        return "".join(f"\n{cause}" for cause in causes) if re.search(r"float|\d\.\d", str(error)) else ""

    @cached_property
    def advance_at(self) -> int:
        """The address of a callback that advances this frame, which kernels call as they would machine code."""

        return self.callback(lambda: game_loop.advance(self.frame))

    def callback(self, work: Callable[[], None]) -> int:
        """Return the address of a C callback that runs `work` and returns a status code.

        An exception cannot pass through machine code, so it is kept in `self.error`.
        """

        def run_guarded(*_addresses: int) -> int:
            try:
                with self.explaining():
                    work()
            except Halted:
                return Guard.RAISED
            except BaseException as error:
                self.error = error
                return Guard.OTHER
            return 0

        self._callbacks.append(FRAME_FUNCTION(run_guarded))
        return int(ctypes.cast(self._callbacks[-1], ctypes.c_void_p).value or 0)
