"""Turns intervals into verdicts."""

from collections.abc import Callable, Collection, Mapping
from typing import Literal, TypeVar

from fairgame.stats.intervals import Estimate

K = TypeVar("K")
Standing = Literal["inside", "outside", "undecided"]


def standing(estimate: Estimate, least: float | None, most: float | None) -> Standing:
    """Say whether an interval lies wholly inside a range, wholly outside it, or across an end."""
    value, low, high = estimate
    if value is None:
        return "undecided"
    if (least is not None and high is not None and high < least) or (
        most is not None and low is not None and low > most
    ):
        return "outside"
    above = least is None or (low is not None and low >= least)
    below = most is None or (high is not None and high <= most)
    return "inside" if above and below else "undecided"


def fairness(standings: Collection[Standing]) -> Literal["fair", "unfair", "undecided"]:
    """Any one that is outside its tolerance is unfair. To be fair, all must be inside."""
    return "unfair" if "outside" in standings else "undecided" if "undecided" in standings else "fair"


def holm(tests: Mapping[K, Callable[[float], bool]], alpha: float) -> list[K]:
    """Return the tests that reject, by Holm's method. Each test says whether it rejects at a given level."""
    rejected: list[K] = []
    while left := [key for key in tests if key not in rejected]:
        new = [key for key in left if tests[key](alpha / len(left))]
        if not new:
            break
        rejected += new
    return rejected
