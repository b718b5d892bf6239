"""The state as the interpreter hands it to a step, and the view that it hands to a strategy."""

import inspect
from enum import IntEnum
from typing import Any

from fairgame.authoring.state import Field
from fairgame.engine.interpreter.cells import Cells, checked_whole
from fairgame.engine.layout import Layout
from fairgame.engine.runtime.frame import CORE, Frame
from fairgame.errors import RuleFileError, suggest


def state_of(layout: Layout, frame: Frame, seat: int | None = None) -> Any:
    """Return an object whose fields live in the frame. Given a seat, it is that seat's read-only view."""
    fields = layout.fields

    def missing(_state: object, name: str) -> Any:
        raise AttributeError(f'There is no field "{name}".{suggest(name, fields)}')

    def assign(state: object, name: str, value: Any) -> None:
        if seat is not None:
            raise RuleFileError("The state is read-only for a strategy. It can only return its choice.")
        if name not in fields:
            missing(state, name)
        object.__setattr__(state, name, value)

    members: dict[str, Any] = {"__getattr__": missing, "__setattr__": assign}
    members["__repr__"] = lambda state: ", ".join(f"{name}={shown(getattr(state, name))}" for name in fields)
    members |= {
        name: (_array if field.is_array else _single)(layout, frame, field, seat) for name, field in fields.items()
    }
    cls: Any = type("State", (), members)
    for name in dir(layout.game.state):  # its methods and properties
        if name not in members and not name.startswith("__"):
            setattr(cls, name, inspect.getattr_static(layout.game.state, name))
    return cls()


def shown(value: Any) -> str:
    """Return a field's value as a person reads it."""
    return value.name if isinstance(value, IntEnum) else f"{value:g}" if isinstance(value, float) else str(value)


def _array(layout: Layout, frame: Frame, field: Field, seat: int | None) -> property:
    block = frame.area
    if seat is not None and (field.hidden or field.private):
        block = frame.area[layout.cell_count * (1 + seat) :]
    cells = layout.cells(block, field.name).view(Cells)
    cells.name, cells.flags.writeable = f'"{field.name}"', seat is None
    return property(lambda _state: cells, lambda _state, value: cells.__setitem__(slice(None), value))


def _single(layout: Layout, frame: Frame, field: Field, seat: int | None) -> property:
    words, index = frame.as_float if field.kind is float else frame.as_int, len(CORE) + layout.scalars.index(field.name)
    kind, name = field.kind, f'"{field.name}"'
    members = (
        {int(one): one for one in kind} if issubclass(kind, IntEnum) else {0: False, 1: True} if kind is bool else {}
    )
    if seat is not None and field.hidden:
        return property(lambda _state: members.get(0, 0) if members else kind(0))

    def write(_state: object, value: Any) -> None:
        value = value + 0.0 if kind is float else checked_whole(value, name)
        if members and value not in members:
            raise RuleFileError(f"{name} holds one of {', '.join(map(shown, members.values()))}, not {value}.")
        words[index] = value

    return property((lambda _state: members[words[index]]) if members else (lambda _state: words[index]), write)
