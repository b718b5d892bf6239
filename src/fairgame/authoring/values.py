"""Converts values of rules, fields and parameters: from Python objects or typed text, and to JSON or text."""

import math
import numbers
import re
from enum import IntEnum
from fractions import Fraction
from typing import Any

import numpy as np

from fairgame.errors import InputError, suggest

MAX_INT64 = 2**63 - 1  # the largest int64
BOOL_WORDS = {"true": True, "yes": True, "on": True, "1": True, "false": False, "no": False, "off": False, "0": False}


def infer_kind(annotation: object, example: object) -> type | None:
    """Return int, float, bool, an IntEnum or None, from an annotation (which may be a string) or an example."""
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
    """Return `value` converted to the type `kind`. `what` names it in an error."""
    if isinstance(value, np.generic):
        value = value.item()
    if kind is bool:
        flag = BOOL_WORDS.get(str(value).strip().lower())
        if flag is None:
            raise InputError(f'{what} takes true or false, not "{value}".')
        return flag
    if issubclass(kind, IntEnum):
        return _read_enum(kind, value, what)
    number = read_number(value, what)
    if kind is float:
        return float(number)
    if number != int(number):
        raise InputError(f"{what} takes a whole number, not {value}.")
    if abs(number) > MAX_INT64:
        raise InputError(f"{what} is too large: {value}. Whole numbers have 64 bits.")
    return int(number)


def read_number(value: object, what: str) -> int | float:
    """Return a finite number. Text may be `12`, `1_000`, `1e6`, `0.25`, `1/4` or `25%`."""
    number: Any = value
    try:
        if isinstance(value, str):
            number = _parse_number(value.strip().replace("\N{MINUS SIGN}", "-"))
        if isinstance(number, numbers.Real) and not isinstance(number, bool) and math.isfinite(number):
            return int(number) if isinstance(number, numbers.Integral) else float(number)
    except (ValueError, ZeroDivisionError, OverflowError):
        pass
    hint = " Write a decimal with a point, and no thousands separator." if "," in str(value) else ""
    if bounds := re.fullmatch(r"(\d+) *(?:[-\N{EN DASH}]|to) *(\d+)", str(value).strip()):
        hint = f" Where a range of values may be given, write {bounds[1]}..{bounds[2]}."
    raise InputError(f'{what} takes a number, not "{value}".{hint}')


def read_items(kind: type, value: object, what: str) -> tuple[Any, ...]:
    """Return a tuple of a `kind`. Text is typed `2,2,2`, with or without brackets."""
    if isinstance(value, str):
        text = value.strip().strip("()[]").strip().removesuffix(",")
        value = text.split(",") if text else []
    items = value if isinstance(value, list | tuple | range | np.ndarray) else [value]
    return tuple(read(kind, item, f"Each item of {what}") for item in items)


def to_json(value: object) -> Any:
    """Return a value in its JSON form: an enum member as its name, and a tuple as a list."""
    if isinstance(value, IntEnum):
        return value.name.lower()
    if hasattr(type(value), "_to_json"):  # a `Sheet`, whose module imports this one
        return value._to_json()  # type: ignore[attr-defined]
    return [to_json(item) for item in value] if isinstance(value, tuple) else value


def to_text(value: object) -> str:
    """Return a value as the text that `--set` takes."""
    if isinstance(value, tuple | list):
        return ",".join(to_text(item) for item in value)
    if isinstance(value, bool):
        return str(value).lower()
    return str(to_json(value) if isinstance(value, IntEnum) else value)


def _parse_number(text: str) -> int | float:
    if text.endswith("%"):
        return float(text[:-1]) / 100
    if "/" in text:
        numerator, _, denominator = text.partition("/")
        return float(Fraction(int(numerator), int(denominator)))
    return int(text) if text.lstrip("+-").replace("_", "").isdigit() else float(text)


def _read_enum(kind: type[IntEnum], value: object, what: str) -> IntEnum:
    """Return the member that a value names, by its number or by its name in any case."""
    members = {name.lower(): member for name, member in kind.__members__.items()}
    text = str(to_json(value)).strip().lower().replace("-", "_").replace(" ", "_")
    text = text.removeprefix(f"{kind.__name__.lower()}.")
    by_number = {str(member.value): member for member in kind}
    found = members.get(text, by_number.get(str(value).strip()))
    if found is None:
        raise InputError(f'{what} cannot be "{value}".{suggest(text, members)}')
    return found
