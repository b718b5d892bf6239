"""Reads a value of a declared kind, as Python has it or as a person types it."""

import math
import numbers
import re
from enum import IntEnum
from fractions import Fraction
from typing import Any

import numpy as np

from fairgame.errors import InputError, suggest

LARGEST = 2**63 - 1
FLAGS = {"true": True, "yes": True, "on": True, "1": True, "false": False, "no": False, "off": False, "0": False}


def kind_of(annotation: object, example: object) -> type | None:
    """Return int, float, bool or an IntEnum, from an annotation (which may be text) or else from a value."""
    if isinstance(annotation, type) and (annotation in (int, float, bool) or issubclass(annotation, IntEnum)):
        return annotation
    if isinstance(example, IntEnum):
        return type(example)
    if isinstance(example, bool | np.bool_):
        return bool
    if not isinstance(example, numbers.Real):
        return None
    if "float" in str(annotation).lower():
        return float
    return int if isinstance(example, numbers.Integral) or "int" in str(annotation).lower() else float


def read(kind: type, value: object, what: str) -> Any:
    """Return `value` as a `kind`. `what` names it in an error."""
    if isinstance(value, np.generic):
        value = value.item()
    if kind is bool:
        flag = FLAGS.get(str(value).strip().lower())
        if flag is None:
            raise InputError(f'{what} takes true or false, not "{value}".')
        return flag
    if issubclass(kind, IntEnum):
        return _member(kind, value, what)
    number = read_number(value, what)
    if kind is float:
        return float(number)
    if number != int(number):
        raise InputError(f"{what} takes a whole number, not {value}.")
    if abs(number) > LARGEST:
        raise InputError(f"{what} is too large: {value}. Whole numbers have 64 bits.")
    return int(number)


def read_number(value: object, what: str) -> int | float:
    """Return a finite number. Text may be `12`, `1_000`, `1e6`, `0.25`, `1/4` or `25%`."""
    number: Any = value
    try:
        if isinstance(value, str):
            number = _typed_number(value.strip().replace("\N{MINUS SIGN}", "-"))
        if isinstance(number, numbers.Real) and not isinstance(number, bool) and math.isfinite(number):
            return int(number) if isinstance(number, numbers.Integral) else float(number)
    except (ValueError, ZeroDivisionError, OverflowError):
        pass
    hint = " Write a decimal with a point, and no thousands separator." if "," in str(value) else ""
    if ends := re.fullmatch(r"(\d+) *(?:[-\N{EN DASH}]|to) *(\d+)", str(value).strip()):
        hint = f" Where a range of values may be given, write {ends[1]}..{ends[2]}."
    raise InputError(f'{what} takes a number, not "{value}".{hint}')


def read_items(kind: type, value: object, what: str) -> tuple[Any, ...]:
    """Return a tuple of a `kind`. Text is typed `2,2,2`, with or without brackets."""
    if isinstance(value, str):
        text = value.strip().strip("()[]").strip().removesuffix(",")
        value = text.split(",") if text else []
    items = value if isinstance(value, list | tuple | range | np.ndarray) else [value]
    return tuple(read(kind, item, f"Each item of {what}") for item in items)


def plain(value: object) -> Any:
    """Return a value as JSON holds it."""
    if isinstance(value, IntEnum):
        return value.name.lower()
    if hasattr(type(value), "_plain"):  # a sheet
        return value._plain()  # type: ignore[attr-defined]
    return [plain(item) for item in value] if isinstance(value, tuple) else value


def typed(value: object) -> str:
    """Return a value as it is typed after `--set`."""
    if isinstance(value, tuple | list):
        return ",".join(typed(item) for item in value)
    return str(value).lower() if isinstance(value, bool) else str(plain(value) if isinstance(value, IntEnum) else value)


def _typed_number(text: str) -> int | float:
    if text.endswith("%"):
        return float(text[:-1]) / 100
    if "/" in text:
        above, _, below = text.partition("/")
        return float(Fraction(int(above), int(below)))
    return int(text) if text.lstrip("+-").replace("_", "").isdigit() else float(text)


def _member(kind: type[IntEnum], value: object, what: str) -> IntEnum:
    members = {name.lower(): member for name, member in kind.__members__.items()}
    text = str(plain(value)).strip().lower().replace("-", "_").replace(" ", "_")
    text = text.removeprefix(f"{kind.__name__.lower()}.")
    found = members.get(text, {str(member.value): member for member in kind}.get(str(value).strip()))
    if found is None:
        raise InputError(f'{what} cannot be "{value}".{suggest(text, members)}')
    return found
