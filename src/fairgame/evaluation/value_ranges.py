"""Parses the values over which a rule is varied: `2..6`, `0..1:0.25`, a list, or one value."""

import re
from fractions import Fraction

from fairgame.authoring.values import read_number
from fairgame.errors import InputError

MAX_VALUES = 1000
RANGE = re.compile(r"(.+?)\.\.(?![/\\])(.+?)(?::(.+))?")  # does not match the .. of a relative path


def read_range(given: object, what: str) -> list[object]:
    """Return the values in order. A range includes both ends. `what` names the option in error messages."""
    if isinstance(given, list | tuple | range):
        if not given:
            raise InputError(f"{what} needs at least one value.")
        return [value for item in given for value in (read_range(item, what) if isinstance(item, str) else [item])]
    found = RANGE.fullmatch(given.strip()) if isinstance(given, str) else None
    if not found:
        return [given]
    first, last, step = (Fraction(str(read_number(part or "1", what))) for part in found.groups())
    if step <= 0 or last < first:
        raise InputError(f'{what} must count upward, like "2..6" or "0..1:0.25", and "{given}" does not.')
    count = int((last - first) / step + Fraction(1, 10**9)) + 1
    if count > MAX_VALUES:
        raise InputError(f'{what} may have {MAX_VALUES:,} values, and "{given}" has {count:,}. Give a larger step.')
    steps = (first + place * step for place in range(count))
    return [int(value) if value.denominator == 1 else float(value) for value in steps]
