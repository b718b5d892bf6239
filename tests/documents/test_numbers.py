"""A number has the digits that are known, and no more."""

from fractions import Fraction

import pytest

from fairgame.documents import numbers
from fairgame.stats.intervals import Estimate, unseen_event_bound


@pytest.mark.parametrize(
    ("estimate", "share", "expected"),
    [
        ((0.534712, 0.5337, 0.5357), True, "53.5% (53.3% to 53.6%)"),
        ((0.53, 0.43, 0.63), True, "53% (43% to 63%)"),
        ((0.0, 0.0, 3.7e-6), True, "0% (0% to 0.0004%)"),
        ((1.0, 1 - 3.7e-6, 1.0), True, "100% (99.9996% to 100%)"),
        ((0.999, 0.9, 1.0), True, "99.9% (90% to 100%)"),
        ((1234.567, 1231.2, 1238.1), False, "1,235 (1,231 to 1,239)"),
        ((-0.001, -0.3, 0.3), False, "0 (-0.3 to 0.3)"),
        ((81.0, 81.0, None), False, "81 (81 or more)"),
        ((None, None, None), True, "n/a"),
    ],
)
def test_a_simulated_value_is_rounded_to_its_interval(estimate, share, expected):
    assert str(numbers.simulated(Estimate(*estimate), share)) == expected


def test_an_exact_value_has_its_fraction_and_no_digit_that_the_error_touches():
    assert numbers.exact(Estimate(*[19 / 324] * 3), True, Fraction(19, 324)) == "5.8642% = 19/324"
    assert numbers.exact(Estimate(1 / 3, 0.333, 0.334)) == "0.333"


def test_nearly_all_is_not_all():
    assert [numbers.number(one, share=True) for one in (0.99999, 1e-7, 1, 0)] == ["99.999%", "0.00001%", "100%", "0%"]


def test_a_small_chance_is_also_one_in_so_many():
    chances = [(1 / 14, 0.07, 0.072), (1 / 216,) * 3, (0.3, 0.3, 0.3), (1e-6, 2e-8, 6e-6)]
    assert [numbers.odds(Estimate(*one)) for one in chances] == ["about 1 in 14", "about 1 in 216", "", ""]
    assert numbers.one_in(unseen_event_bound(10**6), at_least=True) == "1 in 330,000"
