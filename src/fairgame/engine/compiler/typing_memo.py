"""Remembers the types of calls while a unit compiles. Numba tries dozens of rules afresh for every `+` and `<`."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from numba import types
from numba.core import errors
from numba.core.types.functions import BaseFunction

# Calls on other types are rare, or their types belong to one unit.
REMEMBERED = (types.Number, types.Boolean, types.Array, types.NoneType, types.Omitted, types.RangeType)
_outcomes: dict[tuple[Any, ...], Any] = {}


@contextmanager
def remembering_call_types() -> Iterator[None]:
    """Patch Numba for a while. Its compiler lock must be held, so that no other code sees the patch."""
    resolve = BaseFunction.get_call_type

    def get_call_type(function: Any, context: Any, args: Any, kwargs: Any) -> Any:
        if kwargs or not all(isinstance(arg, REMEMBERED) for arg in args):
            return resolve(function, context, args, kwargs)
        key = function, *args
        if key not in _outcomes:
            try:
                _outcomes[key] = resolve(function, context, args, kwargs)
            except errors.TypingError as error:
                _outcomes[key] = errors.TypingError(error.msg)  # with no traceback, and no context added later
                raise
        if isinstance(_outcomes[key], errors.TypingError):
            raise errors.TypingError(_outcomes[key].msg)
        return _outcomes[key]

    BaseFunction.get_call_type = get_call_type
    try:
        yield
    finally:
        BaseFunction.get_call_type = resolve
