"""A range of rule values is expanded to a list."""

import pytest

from fairgame.evaluation.value_ranges import read_range


@pytest.mark.parametrize(
    ("given", "expected"),
    [
        ("2..4", [2, 3, 4]),
        ("0..0.3:0.1", [0, 0.1, 0.2, 0.3]),
        ("-1..0", [-1, 0]),
        ([2, "5..6"], [2, 5, 6]),
        ("up", ["up"]),
    ],
)
def test_a_range_lists_its_values(given, expected):
    assert read_range(given, "It") == expected
