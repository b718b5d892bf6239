"""The interpreter's `table` and `ask` objects, which check a call's arguments and pass it on to the runtime."""

import inspect
import numbers
import sys
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from fairgame.authoring.game import Game
from fairgame.authoring.state import Floats, Ints
from fairgame.engine.interpreter.checked_array import CheckedArray
from fairgame.engine.runtime.calls import CALLS, NO_ROW, SEAT_FIELD, MutableInts, MutableNumbers
from fairgame.engine.runtime.frame import UNSET, Frame
from fairgame.engine.translation.constant_values import part_id
from fairgame.errors import RuleFileError, suggest

MISMATCH: Any = object()  # the result of converting an argument of the wrong type
PART_PARAMETERS = ("decision", "event", "role")  # these take a part of the game, which is passed on as its id
# How error messages describe each type of parameter.
TYPE_DESCRIPTIONS = {
    int: "a whole number",
    float: "a number",
    Ints: "a row of whole numbers",
    Floats: "a row of numbers",
    MutableInts: "an array of counts in the state",
    MutableNumbers: "an array with one row",
}
CallObserver = Callable[[str, dict[str, Any], Any], None]


class TableProxy:
    """A `table` or an `ask`, as `interface` says. It has a method for each of the runtime's calls.

    `watcher`, if given, is told the name, the arguments and the result of each call.
    """

    def __init__(self, interface: str, game: Game, frame: Frame, watcher: CallObserver | None = None) -> None:
        # Through `vars`, since `__setattr__` refuses every assignment.
        vars(self).update(_interface=interface, _game=game, _frame=frame, _watcher=watcher, _last_lines={})
        vars(self).update({name: self._make_method(name, functions) for name, functions in CALLS[interface].items()})

    @property
    def seat(self) -> int:
        return int(getattr(self._frame, SEAT_FIELD[self._interface]))

    def __getattr__(self, name: str) -> Any:
        raise AttributeError(f'There is no {self._interface} call "{name}".{suggest(name, CALLS[self._interface])}')

    def __setattr__(self, name: str, value: object) -> None:
        raise RuleFileError("This is read-only. To pass play to a seat, call table.end_turn(seat).")

    def _make_method(self, name: str, functions: Sequence[Callable[..., Any]]) -> Callable[..., Any]:
        """Return a method that runs the first of these overloads that accepts its arguments."""
        overloads = [
            (function, dict(list(inspect.signature(function).parameters.items())[1:])) for function in functions
        ]

        def call(*args: Any, **kwargs: Any) -> Any:
            if name in ("offer", "score"):  # their mistakes show only when the step is over
                caller = sys._getframe(1)
                self._last_lines[name] = caller.f_code.co_filename, caller.f_lineno
            for function, parameters in overloads:
                bound = dict(zip(parameters, args, strict=False)) | kwargs
                if len(bound) != len(args) + len(kwargs):  # too many arguments, or one given twice
                    continue
                converted = self._convert_arguments(parameters, bound)
                if converted is not None:
                    result = self._as_enum_member(name, function(self._frame, **converted))
                    if self._watcher and not self._frame.peeking:
                        self._watcher(name, bound, result)
                    return result
            shown = ", ".join(
                [*map(_format_argument, args), *(f"{key}={_format_argument(value)}" for key, value in kwargs.items())]
            )
            accepted = " or ".join(_format_signature(parameters) for _, parameters in overloads)
            raise RuleFileError(f"{self._interface}.{name} cannot take ({shown}). It takes {accepted}.")

        return call

    def _convert_arguments(
        self, parameters: dict[str, inspect.Parameter], bound: dict[str, Any]
    ) -> dict[str, Any] | None:
        """Return the arguments converted for one overload, or None if it does not accept them."""
        required = {name for name, parameter in parameters.items() if parameter.default is parameter.empty}
        if not required <= bound.keys() <= parameters.keys():
            return None
        converted = {name: self._convert(parameters[name], value) for name, value in bound.items()}
        return None if any(value is MISMATCH for value in converted.values()) else converted

    def _convert(self, parameter: inspect.Parameter, value: Any) -> Any:
        """Return a value converted to a parameter's type, or `MISMATCH`."""
        kind = parameter.annotation
        if parameter.name in PART_PARAMETERS:
            return part_id(value, self._game) or 0
        if kind is bool:
            return bool(value)
        if kind in (int, float):
            return UNSET if value is None and parameter.default == UNSET else _convert_number(kind, value)
        if value is None and parameter.default is NO_ROW:
            return NO_ROW
        if not isinstance(value, list | tuple | range | np.ndarray) or getattr(value, "ndim", 1) != 1:
            return MISMATCH
        if kind in (MutableInts, MutableNumbers) and isinstance(value, tuple | range):
            return MISMATCH
        if kind is MutableNumbers:
            return value
        items = [_convert_number(float if kind is Floats else int, item) for item in value]
        if any(item is MISMATCH for item in items):
            return MISMATCH
        if kind is not MutableInts:
            return items
        # A draw changes the deck, so it must not be copied.
        return value.view(CheckedArray) if isinstance(value, np.ndarray) else value

    def _as_enum_member(self, name: str, result: Any) -> Any:
        """Return a chosen option as a member of its decision's enum, if there is one. Other results are unchanged."""
        if name not in ("choose", "choose_offered", "random"):
            return result
        enum = self._game.decisions[self._frame.decision].enum
        return enum(result) if enum and 0 <= result < len(enum) else result


def _convert_number(kind: type, value: Any) -> Any:
    """Return a value as `kind`, which is int or float, or `MISMATCH`. A float is never truncated."""
    if type(value) is kind:
        return value
    return kind(value) if isinstance(value, (numbers.Integral if kind is int else numbers.Real, np.bool_)) else MISMATCH


def _format_argument(value: Any) -> str:
    """Return an argument as it is written in an error message, in at most 40 characters."""
    text = str(getattr(value, "__name__", None) or (value.name if hasattr(value, "labels") else repr(value)))
    return text if len(text) <= 40 else f"{text[:37]}..."


def _format_signature(parameters: dict[str, inspect.Parameter]) -> str:
    """Return an overload's signature as it is written in an error message."""

    def describe(parameter: inspect.Parameter) -> str:
        plain = parameter.name in PART_PARAMETERS or parameter.annotation is bool
        text = parameter.name if plain else f"{parameter.name}: {TYPE_DESCRIPTIONS[parameter.annotation]}"
        return text if parameter.default is parameter.empty else f"[{text}]"

    return f"({', '.join(map(describe, parameters.values()))})"
