"""`table` and `ask` in the interpreter: each call checks its arguments, and runs the runtime's function."""

import inspect
import numbers
import sys
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from fairgame.authoring.game import Game
from fairgame.authoring.state import Floats, Ints
from fairgame.engine.interpreter.cells import Cells
from fairgame.engine.runtime.calls import CALLS, SEAT, Deck, Pile
from fairgame.engine.runtime.frame import UNSET, Frame
from fairgame.engine.translation.constants import handle
from fairgame.errors import RuleFileError, suggest

MISFIT: Any = object()
WANTED = {
    int: "a whole number",
    float: "a number",
    Ints: "a row of whole numbers",
    Floats: "a row of numbers",
    Deck: "an array of counts in the state",
    Pile: "an array with one row",
}
Watcher = Callable[[str, dict[str, Any], Any], None]


class Caller:
    """What `table` and `ask` share. `watcher`, if there is one, hears of each call: its name, arguments and result."""

    def __init__(self, face: str, game: Game, frame: Frame, watcher: Watcher | None = None) -> None:
        vars(self).update(_face=face, _game=game, _frame=frame, _watcher=watcher, _last_lines={})
        vars(self).update({name: self._call(name, functions) for name, functions in CALLS[face].items()})

    @property
    def seat(self) -> int:
        return int(getattr(self._frame, SEAT[self._face]))

    def __getattr__(self, name: str) -> Any:
        raise AttributeError(f'There is no {self._face} call "{name}".{suggest(name, CALLS[self._face])}')

    def __setattr__(self, name: str, value: object) -> None:
        raise RuleFileError("This is read-only. To pass play to a seat, call table.end_turn(seat).")

    def _call(self, name: str, functions: Sequence[Callable[..., Any]]) -> Callable[..., Any]:
        forms = [(one, dict(list(inspect.signature(one).parameters.items())[1:])) for one in functions]

        def call(*given: Any, **named: Any) -> Any:
            if name in ("offer", "score"):  # their mistakes show only when the step is over
                caller = sys._getframe(1)
                self._last_lines[name] = caller.f_code.co_filename, caller.f_lineno
            for function, parameters in forms:
                bound = dict(zip(parameters, given, strict=False)) | named
                if len(bound) == len(given) + len(named) and (fitted := self._fitted(parameters, bound)) is not None:
                    result = self._as_member(name, function(self._frame, **fitted))
                    if self._watcher:
                        self._watcher(name, bound, result)
                    return result
            typed = ", ".join([*map(_short, given), *(f"{key}={_short(value)}" for key, value in named.items())])
            raise RuleFileError(
                f"{self._face}.{name} cannot take ({typed}). It takes {' or '.join(_usage(p) for _, p in forms)}."
            )

        return call

    def _fitted(self, parameters: dict[str, inspect.Parameter], bound: dict[str, Any]) -> dict[str, Any] | None:
        if bound.keys() - parameters.keys() or any(
            p.default is p.empty and p.name not in bound for p in parameters.values()
        ):
            return None
        fitted = {name: self._fit(parameters[name], value) for name, value in bound.items()}
        return None if any(value is MISFIT for value in fitted.values()) else fitted

    def _fit(self, parameter: inspect.Parameter, value: Any) -> Any:
        kind = parameter.annotation
        if parameter.name in ("decision", "event", "role"):
            return handle(value, self._game) or 0
        if kind is bool:
            return bool(value)
        if kind in (int, float):
            return UNSET if value is None and parameter.default == UNSET else _number(kind, value)
        if not isinstance(value, list | tuple | range | np.ndarray) or getattr(value, "ndim", 1) != 1:
            return MISFIT
        if kind in (Deck, Pile) and isinstance(value, tuple | range):
            return MISFIT
        if kind is Pile:
            return value
        items = [_number(float if kind is Floats else int, item) for item in value]
        if any(item is MISFIT for item in items):
            return MISFIT
        return items if kind is not Deck else value.view(Cells) if isinstance(value, np.ndarray) else value

    def _as_member(self, name: str, result: Any) -> Any:
        enum = (
            self._game.decisions[self._frame.decision].enum if name in ("choose", "choose_offered", "random") else None
        )
        return enum(result) if enum and 0 <= result < len(enum) else result


def _number(kind: type, value: Any) -> Any:
    if type(value) is kind:
        return value
    return kind(value) if isinstance(value, (numbers.Integral if kind is int else numbers.Real, np.bool_)) else MISFIT


def _short(value: Any) -> str:
    text = str(getattr(value, "__name__", None) or (value.name if hasattr(value, "labels") else repr(value)))
    return text if len(text) <= 40 else f"{text[:37]}..."


def _usage(parameters: dict[str, inspect.Parameter]) -> str:
    def one(parameter: inspect.Parameter) -> str:
        plain = parameter.name in ("decision", "event", "role") or parameter.annotation is bool
        text = parameter.name if plain else f"{parameter.name}: {WANTED[parameter.annotation]}"
        return text if parameter.default is parameter.empty else f"[{text}]"

    return f"({', '.join(map(one, parameters.values()))})"
