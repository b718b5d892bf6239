"""Plays a frame in plain Python."""

import ctypes
import numbers
import re
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property
from typing import Any

import numpy as np

from fairgame.authoring.blame import Blamed, blamed
from fairgame.authoring.rules import rule_values
from fairgame.authoring.sheets import Sheet, stray_fractions
from fairgame.engine.interpreter.instrumenting import Instrumented
from fairgame.engine.interpreter.states import state_of
from fairgame.engine.interpreter.tables import Caller, Watcher
from fairgame.engine.layout import Layout, SeatConfig
from fairgame.engine.runtime import choices, games
from fairgame.engine.runtime.frame import Frame, Mode
from fairgame.engine.runtime.primitives import FRAME_FUNCTION
from fairgame.engine.runtime.scripts import Halted
from fairgame.engine.status import Guard, NeedsInterpreter
from fairgame.errors import RuleFileError, at_line

ONE_AT_A_TIME = threading.RLock()  # for threads that turn to the interpreter, whose counters are shared


class Explained(RuleFileError):
    """A mistake whose message says all that the interpreter could add."""


class Interpreter:
    """Runs the game's own functions for a frame. The runtime's functions call back here."""

    def __init__(
        self,
        code: Instrumented,
        layout: Layout,
        seat_configs: Sequence[SeatConfig],
        frame: Frame,
        watcher: Watcher | None,
    ) -> None:
        self.code, self.layout, self.seat_configs, self.frame = code, layout, seat_configs, frame
        self.game, self.rules = layout.game, layout.rules
        self.functions = {part: code.copy(function) for part, function in self.game.functions.items()}
        self.state = state_of(layout, frame)
        self.views = [state_of(layout, frame, seat) for seat in range(self.rules.players)]
        self.table, self.ask = Caller("table", self.game, frame, watcher), Caller("ask", self.game, frame)
        self.error: BaseException | None = None  # from a call by a kernel, which cannot raise it
        self._callbacks: list[Any] = []
        frame.code = self

    def setup(self) -> None:
        if "setup" in self.functions:
            self.functions["setup"](self.state, self.rules, self.table)

    def step(self) -> None:
        self.functions["step"](self.state, self.rules, self.table)

    def redeal(self) -> None:
        self.functions["redeal"](self.state, self.rules, self.table, self.frame.asked)

    def answer(self, which: int) -> int:
        frame, strategy = self.frame, list(self.game.strategies.values())[which]
        arguments = dict(zip(strategy.tunable, self.seat_configs[frame.player].arguments, strict=True))
        option = self.code.copy(strategy.function)(self.views[frame.asked], self.rules, self.ask, **arguments)
        if isinstance(option, numbers.Integral | np.bool_) and (
            choices.legal(frame, int(option)) or 0 <= int(option) == choices.barred(frame)
        ):
            return int(option)
        names = self.layout.option_names[frame.decision]
        legal = [name for index, name in enumerate(names) if choices.legal(frame, index)]
        said = "nothing" if option is None else f"{getattr(option, 'name', repr(option))}, which is not a legal option"
        code = strategy.function.__code__
        line = self.code.returned_at if option is not None and self.code.returned_at else code.co_firstlineno + 1
        message = (
            f'The strategy "{strategy.name}" returned {said}. For {self.game.decisions[frame.decision].name} it could'
            f" return {', '.join(legal[:20])}{', ...' * (len(legal) > 20)}. Test with ask.legal(option), or return"
            " ask.random()."
        )
        raise Blamed(at_line(code.co_filename, line, message))

    @contextmanager
    def explaining(self, passing: type[Exception] = Explained) -> Iterator[None]:
        """Turn an exception into an error with the designer's line, the turn and the state."""
        try:
            yield
        except (Explained, NeedsInterpreter, passing):
            raise
        except (Exception, SystemExit) as error:
            frame, step = self.frame, self.game.functions["step"].__code__
            call = "offer" if frame.offered else "score" if frame.scored else ""
            place = self.table._last_lines.get(call, (step.co_filename, step.co_firstlineno + 1))
            turn = "a turn that the solver reached" if frame.mode == Mode.EXPLORED else f"turn {frame.turns + 1:,}"
            when = f"{turn}, at seat {frame.seat + 1}" if frame.begun else "the setup"
            state = repr(self.state)
            state = f", with {state[:600]}{'...' * (len(state) > 600)}" if state else ""
            raise Explained(f"{blamed(error, *place)}\nThis was in {when}{state}.{self._floats(error)}") from error

    def _floats(self, error: BaseException) -> str:
        """Name the cells of sheets that may be behind a complaint about a float."""
        sheets = [one for one in rule_values(self.rules).values() if isinstance(one, Sheet)]
        causes = [cause for sheet in sheets for cause in stray_fractions(sheet)][:3]
        return "".join(f"\n{cause}" for cause in causes) if re.search(r"float|\d\.\d", str(error)) else ""

    @cached_property
    def advance_at(self) -> int:
        """An address at which kernels can call `advance`, as they would machine code."""

        return self.callback(lambda: games.advance(self.frame))

    def callback(self, work: Callable[[], None]) -> int:
        """Return an address at which kernels can have some work done on this frame."""

        def called(*_addresses: int) -> int:
            try:
                with self.explaining():
                    work()
            except Halted:
                return Guard.RAISED
            except BaseException as error:
                self.error = error
                return Guard.OTHER
            return 0

        self._callbacks.append(FRAME_FUNCTION(called))
        return int(ctypes.cast(self._callbacks[-1], ctypes.c_void_p).value or 0)
