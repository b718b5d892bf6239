"""Formats numbers for display, with only the digits that their uncertainty supports."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction

from fairgame.stats.intervals import Estimate

NOTHING = "n/a"  # shown for a value that is undefined
EXACT_DIGITS = 6  # significant digits of a solved value
MAX_FRACTION_LENGTH = 13  # characters


@dataclass(frozen=True)
class Figure:
    """A formatted number. `range` is its formatted interval, and is empty for an exact value."""

    value: str
    range: str = ""

    def __str__(self) -> str:
        return f"{self.value} ({self.range})" if self.range else self.value


def simulated(estimate: Estimate, share: bool = False) -> Figure:
    """Format an estimate down to its first uncertain digit. The interval is rounded outward."""
    value, low, high = estimate.times(100 if share else 1)
    if value is None:
        return Figure(NOTHING)
    unit = "%" if share else ""
    if low is None or high is None or high <= low:
        shown = [None if one is None else _format_significant(one, 4, share) + unit for one in (value, low, high)]
        return Figure(str(shown[0]), _format_open_interval(shown[1], shown[2]))
    places = max(-math.floor(math.log10((high - low) / 2) + 1e-9), 0)
    if not share and all(one == round(one) for one in (value, low, high)):
        places = 0
    step = 10.0**-places
    ends = math.floor(low / step + 1e-6) * step, math.ceil(high / step - 1e-6) * step
    texts = [_format_fixed(value, places, share), *(_format_decimal(end, places) for end in ends)]
    texts = [("100" if share and text.rstrip("0") == "100." else text) + unit for text in texts]
    return Figure(texts[0], f"{texts[1]} to {texts[2]}")


def lift(estimate: Estimate) -> Figure:
    """Format a difference of shares in points, with its sign."""
    figure = simulated(estimate.times(100))
    sign = "+" if (estimate.value or 0) > 0 and figure.value != "0" else ""
    return Figure(sign + figure.value, figure.range)


def exact(estimate: Estimate, share: bool = False, fraction: Fraction | None = None, digits: int = EXACT_DIGITS) -> str:
    """Format a solved value to at most `digits` significant digits, or fewer if the solver's error demands."""
    value, low, high = estimate
    if value is None:
        return NOTHING
    if low is not None and high is not None and high > low and value:
        known = math.floor(math.log10(abs(value) / (high - low)))
        if known < 1:
            return str(simulated(estimate, share))
        digits = min(digits, known + 1)
    text = number(value, share, digits)
    return f"{text} = {fraction}" if ratio(fraction) else text


def ratio(fraction: Fraction | None) -> str:
    """Format a fraction as `19/324`. Return an empty string if it is a whole number or too long to read."""
    if fraction is None or fraction.denominator == 1:
        return ""
    if max(abs(fraction.numerator), fraction.denominator) >= 10**MAX_FRACTION_LENGTH:  # `str` refuses a huge integer
        return ""
    return str(fraction) if len(str(fraction)) <= MAX_FRACTION_LENGTH else ""


def number(value: float | None, share: bool = False, digits: int = 3) -> str:
    """Format a plain number. A share that is not quite 0 or 1 never reads as 0% or 100%."""
    if value is None or not math.isfinite(value):
        return NOTHING
    return _format_significant(value * 100, digits, True) + "%" if share else _format_significant(value, digits, False)


def brief(estimate: Estimate, share: bool = False) -> str:
    """Format a value for a sentence: three digits, or fewer if its interval supports no more."""
    full, short = simulated(estimate, share).value, number(estimate.value, share)
    return short if len(short) < len(full) or estimate.low == estimate.high else full


def short(estimate: Estimate, is_exact: bool, share: bool = False) -> str:
    """Format a solved or a simulated value in three digits at most, without its interval."""
    return exact(estimate, share, digits=3) if is_exact else brief(estimate, share)


def limits(least: float | None, most: float | None, share: bool) -> str:
    """Format a range that may be open at one end."""
    low, high = (None if end is None else number(end, share, 4) for end in (least, most))
    if low is None or high is None:
        return f"at most {high}" if low is None else f"at least {low}"
    return f"equal to {low}" if low == high else f"from {low} to {high}"


def margin(estimates: Sequence[Estimate], share: bool = False) -> str:
    """Format the margin of error: the furthest that any interval extends from its value, rounded up."""
    if any(None in estimate for estimate in estimates):
        return "too few games to tell"
    half_width = max(abs((end or 0) - (one.value or 0)) for one in estimates for end in one[1:]) * (100 if share else 1)
    step = 10.0 ** math.floor(math.log10(half_width or 1))
    unit = " points" if share else ""
    return f"\N{PLUS-MINUS SIGN}{number(math.ceil(half_width / step) * step)}{unit}"


def points(difference: float) -> str:
    """Format a difference between two shares in percentage points."""
    text = number(difference * 100, digits=2)
    return "1 point" if text == "1" else f"{text} points"


def one_in(chance: float | None, at_least: bool = False) -> str:
    """Format a probability as `1 in 14`. With `at_least`, the probability is rounded up."""
    if not chance or chance < 0:
        return ""
    times = 1 / chance
    step = 10.0 ** max(math.floor(math.log10(times)) - 1, 0)
    return f"1 in {number((math.floor if at_least else round)(times / step + 1e-9) * step)}"


def odds(estimate: Estimate) -> str:
    """Return `about 1 in 14` for a small probability with a narrow interval, and otherwise an empty string."""
    value, low, high = estimate
    if not value or not 0 < value < 0.1 or low is None or high is None or high > 2 * low:
        return ""
    return f"about 1 in {count(1 / value)}" if value > 1e-3 and high - low < value**2 / 2 else f"about {one_in(value)}"


def count(n: float, noun: str = "", plural: str = "") -> str:
    """Format a count, with its noun: `1 game`, `1,000 games`."""
    return f"{n:,.0f} {noun if n == 1 or not noun else plural or noun + 's'}".rstrip()


def _format_open_interval(low: str | None, high: str | None) -> str:
    if low is None:
        return "too few games to tell" if high is None else f"{high} or less"
    return f"{low} or more" if high is None else ""


def _format_significant(value: float, digits: int, percent: bool) -> str:
    """Format to `digits` significant digits, without trailing zeros."""
    if value and not 1e-7 <= abs(value) < 1e15:
        return f"{value:.{min(digits, 3)}g}"
    places = max(digits - 1 - math.floor(math.log10(abs(value))), 0) if value else 0
    text = _format_fixed(value, places, percent)
    return text.rstrip("0").removesuffix(".") if "." in text else text


def _format_fixed(value: float, places: int, percent: bool) -> str:
    """Format to `places` decimals, or more if a percentage would otherwise round to 0 or 100."""
    while percent and min(value, 100 - value) > 1e-11 and round(value, places) in (0, 100):
        places += 1
    return _format_decimal(value, places)


def _format_decimal(value: float, places: int) -> str:
    # Rounding twice makes the last bits, which differ between machines, decide no digit.
    rounded = round(float(f"{value:.12g}"), places) + 0.0
    return f"{rounded:,.{places}f}" if rounded else "0"
