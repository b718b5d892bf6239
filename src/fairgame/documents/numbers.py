"""Words every number that a person reads, with only the digits that are known."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction

from fairgame.stats.intervals import Estimate

NOTHING = "n/a"  # a number that does not exist
EXACT_DIGITS = 6
LONGEST_FRACTION = 13  # characters


@dataclass(frozen=True)
class Figure:
    """A number in words. `range` is its interval, and is empty for an exact value."""

    value: str
    range: str = ""

    def __str__(self) -> str:
        return f"{self.value} ({self.range})" if self.range else self.value


def simulated(estimate: Estimate, share: bool = False) -> Figure:
    """Word an estimate, down to the first digit that its interval leaves in doubt. The interval is rounded outward."""
    value, low, high = estimate.times(100 if share else 1)
    if value is None:
        return Figure(NOTHING)
    unit = "%" if share else ""
    if low is None or high is None or high <= low:
        shown = [None if one is None else _significant(one, 4, share) + unit for one in (value, low, high)]
        return Figure(str(shown[0]), _open_range(shown[1], shown[2]))
    places = max(-math.floor(math.log10((high - low) / 2) + 1e-9), 0)
    if not share and all(one == round(one) for one in (value, low, high)):
        places = 0
    step = 10.0**-places
    ends = math.floor(low / step + 1e-6) * step, math.ceil(high / step - 1e-6) * step
    words = [_fixed(value, places, share), *(_digits(end, places) for end in ends)]
    words = [("100" if share and word.rstrip("0") == "100." else word) + unit for word in words]
    return Figure(words[0], f"{words[1]} to {words[2]}")


def lift(estimate: Estimate) -> Figure:
    """Word a difference of shares in points, with its sign."""
    figure = simulated(estimate.times(100))
    return Figure("+" * ((estimate.value or 0) > 0 and figure.value != "0") + figure.value, figure.range)


def exact(estimate: Estimate, share: bool = False, fraction: Fraction | None = None, digits: int = EXACT_DIGITS) -> str:
    """Word a solved value, with at most `digits` digits and none that the solver's error touches."""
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
    """Word a fraction, or return nothing for one that is whole or too long to read."""
    short = fraction is not None and max(abs(fraction.numerator), fraction.denominator) < 10**LONGEST_FRACTION
    return (
        str(fraction)
        if fraction and short and fraction.denominator > 1 and len(str(fraction)) <= LONGEST_FRACTION
        else ""
    )


def number(value: float | None, share: bool = False, digits: int = 3) -> str:
    """Word a plain number. A share that is not quite 0 or 1 never reads as 0% or 100%."""
    if value is None or not math.isfinite(value):
        return NOTHING
    return _significant(value * 100, digits, True) + "%" if share else _significant(value, digits, False)


def brief(estimate: Estimate, share: bool = False) -> str:
    """Word a value for a sentence: three digits, or fewer if its interval supports no more."""
    full, short = simulated(estimate, share).value, number(estimate.value, share)
    return short if len(short) < len(full) or estimate.low == estimate.high else full


def short(estimate: Estimate, is_exact: bool, share: bool = False) -> str:
    """Word a solved or a simulated value in three digits at most, without its interval."""
    return exact(estimate, share, digits=3) if is_exact else brief(estimate, share)


def limits(least: float | None, most: float | None, share: bool) -> str:
    """Word a range that may be open at one end."""
    low, high = (None if end is None else number(end, share, 4) for end in (least, most))
    if low is None or high is None:
        return f"at most {high}" if low is None else f"at least {low}"
    return f"equal to {low}" if low == high else f"from {low} to {high}"


def margin(estimates: Sequence[Estimate], share: bool = False) -> str:
    """Word the furthest that any of some intervals reaches from its value, rounded up."""
    if any(None in estimate for estimate in estimates):
        return "too few games to tell"
    reach = max(abs((end or 0) - (one.value or 0)) for one in estimates for end in one[1:]) * (100 if share else 1)
    step = 10.0 ** math.floor(math.log10(reach or 1))
    return f"\N{PLUS-MINUS SIGN}{number(math.ceil(reach / step) * step)}" + " points" * share


def points(difference: float) -> str:
    """Word a difference between two shares."""
    return f"{(text := number(difference * 100, digits=2))} point{'s' * (text != '1')}"


def one_in(chance: float | None, at_least: bool = False) -> str:
    """Word a chance as `1 in 14`. With `at_least`, the chance that is named is never less than the one given."""
    if not chance or chance < 0:
        return ""
    times = 1 / chance
    step = 10.0 ** max(math.floor(math.log10(times)) - 1, 0)
    return f"1 in {number((math.floor if at_least else round)(times / step + 1e-9) * step)}"


def odds(estimate: Estimate) -> str:
    """Return `about 1 in 14` for a small chance that is known well enough, and else nothing."""
    value, low, high = estimate
    if not value or not 0 < value < 0.1 or low is None or high is None or high > 2 * low:
        return ""
    return f"about 1 in {count(1 / value)}" if value > 1e-3 and high - low < value**2 / 2 else f"about {one_in(value)}"


def count(n: float, noun: str = "", plural: str = "") -> str:
    """Word a count, with its noun: `1 game`, `1,000 games`."""
    return f"{n:,.0f} {noun if n == 1 or not noun else plural or noun + 's'}".rstrip()


def _open_range(low: str | None, high: str | None) -> str:
    if low is None:
        return "too few games to tell" if high is None else f"{high} or less"
    return f"{low} or more" if high is None else ""


def _significant(value: float, digits: int, percent: bool) -> str:
    if value and not 1e-7 <= abs(value) < 1e15:
        return f"{value:.{min(digits, 3)}g}"
    places = max(digits - 1 - math.floor(math.log10(abs(value))), 0) if value else 0
    text = _fixed(value, places, percent)
    return text.rstrip("0").removesuffix(".") if "." in text else text


def _fixed(value: float, places: int, percent: bool) -> str:
    while percent and min(value, 100 - value) > 1e-11 and round(value, places) in (0, 100):
        places += 1
    return _digits(value, places)


def _digits(value: float, places: int) -> str:
    # Rounding twice makes the last bits, which differ between machines, decide no digit.
    rounded = round(float(f"{value:.12g}"), places) + 0.0
    return f"{rounded:,.{places}f}" if rounded else "0"
