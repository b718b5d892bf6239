"""Builds the interpreter's `state` object, whose fields are stored in a frame, and a strategy's view of it."""

import inspect
from enum import IntEnum
from typing import Any

from fairgame.authoring.state import Field
from fairgame.engine.interpreter.checked_array import CheckedArray, checked_int
from fairgame.engine.layout import Layout
from fairgame.engine.runtime.frame import CORE, Frame
from fairgame.errors import RuleFileError, suggest


def make_state_proxy(layout: Layout, frame: Frame, seat: int | None = None) -> Any:
    """Return a state object that reads and writes the frame. With `seat`, return that seat's read-only view."""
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
    members["__repr__"] = lambda state: ", ".join(f"{name}={_format_value(getattr(state, name))}" for name in fields)
    for name, field in fields.items():
        make_property = _array_property if field.is_array else _scalar_property
        members[name] = make_property(layout, frame, field, seat)
    cls: Any = type("State", (), members)
    for name in dir(layout.game.state):  # its methods and properties
        if name not in members and not name.startswith("__"):
            setattr(cls, name, inspect.getattr_static(layout.game.state, name))
    return cls()


def _format_value(value: Any) -> str:
    """Return a field's value as it is written in messages."""
    if isinstance(value, IntEnum):
        return value.name
    return f"{value:g}" if isinstance(value, float) else str(value)


def _array_property(layout: Layout, frame: Frame, field: Field, seat: int | None) -> property:
    """Return the property for an array field. A seat's view reads a secret field from that seat's own copy."""
    block = frame.area
    if seat is not None and (field.hidden or field.private):
        block = frame.area[layout.cell_count * (1 + seat) :]
    cells = layout.cells(block, field.name).view(CheckedArray)
    cells.name = f'"{field.name}"'
    cells.flags.writeable = seat is None
    return property(lambda _state: cells, lambda _state, value: cells.__setitem__(slice(None), value))


def _scalar_property(layout: Layout, frame: Frame, field: Field, seat: int | None) -> property:
    """Return the property for a scalar field. In a seat's view, a hidden field reads as zero."""
    kind = field.kind
    name = f'"{field.name}"'
    memory = frame.as_float if kind is float else frame.as_int
    index = len(CORE) + layout.scalars.index(field.name)
    members: dict[int, Any] = {}  # the only values that an enum or a bool may have, by their stored integer
    if issubclass(kind, IntEnum):
        members = {int(member): member for member in kind}
    elif kind is bool:
        members = {0: False, 1: True}
    if seat is not None and field.hidden:
        return property(lambda _state: members.get(0, 0) if members else kind(0))

    def write(_state: object, value: Any) -> None:
        value = value + 0.0 if kind is float else checked_int(value, name)
        if members and value not in members:
            raise RuleFileError(f"{name} holds one of {', '.join(map(_format_value, members.values()))}, not {value}.")
        memory[index] = value

    if members:
        return property(lambda _state: members[memory[index]], write)
    return property(lambda _state: memory[index], write)
