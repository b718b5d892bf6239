"""`fg.solve`: what it shows of an exact answer, and what it refuses."""

from fractions import Fraction

import pytest
from matplotlib.text import Text

import fairgame as fg
from kit import RULE_FILES, small


def test_fractions_are_shown_beside_their_values():
    solved = fg.solve(RULE_FILES / "craps.py")
    assert solved.fractions["win"] == Fraction(244, 495)
    assert "49.2929% = 244/495" in str(solved)
    data = solved.to_dict()
    assert data["states"] == solved.states > 0 and data["fractions"]["turns"] == "557/165"
    assert data["metrics"]["loss"]["low"] <= 251 / 495 <= data["metrics"]["loss"]["high"]


def test_only_what_is_proved_is_called_impossible():
    solved = fg.solve(small("table.win(int(table.chance(1, 10**15)))", players=3))
    assert solved.impossible == ["win.seat3", "draw", "unfinished"]
    lines = {line.split()[0]: line for line in str(solved).splitlines() if line.startswith("win.")}
    assert "impossible" in lines["win.seat3"] and "impossible" not in lines["win.seat2"]


def test_swapping_the_parameters_of_two_seats_swaps_the_players():
    plays = ["hold_at(points=8)", "hold_at(points=2)"]
    one, other = (fg.solve("pig", rules={"goal": 15}, play=play, rotate=True).metrics for play in (plays, plays[::-1]))
    assert one.loc["win.player1", "value"] == pytest.approx(other.loc["win.player2", "value"], abs=1e-9)
    assert one.loc["win.player1", "value"] > 0.55


def test_metric_restricts_the_result():
    solved = fg.solve("pyramid_dash", metric=["event.trap[*].rate"])
    assert list(solved.metrics.index) == [f"event.trap[{row}].rate" for row in "abcdefgh"]
    assert set(solved.metrics.index) <= {text.get_text() for text in solved.plot().findobj(Text)}


def test_states_sets_the_budget():
    with pytest.raises(fg.BeyondSolver):
        fg.solve("pig", rules={"goal": 30}, states=100)
    assert fg.solve("pig", rules={"goal": 30}, states="1M", metric="win").states > 100
