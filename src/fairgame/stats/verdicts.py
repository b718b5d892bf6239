"""Turns confidence intervals into verdicts, and corrects for multiple tests."""

from collections.abc import Callable, Collection, Mapping
from typing import Literal, TypeVar

from fairgame.stats.intervals import Estimate

K = TypeVar("K")
IntervalStatus = Literal["inside", "outside", "undecided"]


def classify_interval(estimate: Estimate, minimum: float | None, maximum: float | None) -> IntervalStatus:
    """Return whether an interval is wholly inside a range, wholly outside it, or neither. None is no bound."""
    value, low, high = estimate
    if value is None:
        return "undecided"
    if minimum is not None and high is not None and high < minimum:
        return "outside"
    if maximum is not None and low is not None and low > maximum:
        return "outside"
    above = minimum is None or (low is not None and low >= minimum)
    below = maximum is None or (high is not None and high <= maximum)
    return "inside" if above and below else "undecided"


def fairness_verdict(standings: Collection[IntervalStatus]) -> Literal["fair", "unfair", "undecided"]:
    """Return "unfair" if any interval is outside its tolerance, "fair" if all are inside, and else "undecided"."""
    if "outside" in standings:
        return "unfair"
    return "undecided" if "undecided" in standings else "fair"


def holm(tests: Mapping[K, Callable[[float], bool]], alpha: float) -> list[K]:
    """Return the keys of the tests that reject, by Holm's step-down method at the family-wise level `alpha`.

    Each test is a function that says whether it rejects at a given level.
    """
    rejected: list[K] = []
    while remaining := [key for key in tests if key not in rejected]:
        new = [key for key in remaining if tests[key](alpha / len(remaining))]
        if not new:
            break
        rejected += new
    return rejected
