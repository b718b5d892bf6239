"""`simulate --profile`: the causes that it names, and where it finds the time."""

import pytest

import fairgame as fg
import kit
from fairgame.questions.simulate.hot_spots import hot_spots
from fairgame.simulation.profiler import Profile

SOURCE = """\
def builds(n):
    total = 0
    items = [one for one in range(n)]
    return total + len(items)
def ranks(items):
    return sorted(items)[0]
def dives(n):
    return dives(n - 1) if n else 0
def crosses(n):
    for a in range(n):
        for b in range(n):
            n += b
def pairs(n):
    for a in range(n):
        for b in (1, 2):
            n += b
"""


def test_lines_are_summed_by_function_and_each_gets_its_cause(tmp_path):
    (path := tmp_path / "rules.py").write_text(SOURCE)
    shares = {2: 0.2, 3: 0.15, 6: 0.25, 8: 0.2, 12: 0.1, 16: 0.05}
    profile = Profile(None, {(str(path), line): share for line, share in shares.items()}, 1.0, 0.0)
    assert [(one.function, one.line, one.share, one.cause) for one in hot_spots(profile)] == [
        ("builds", 3, pytest.approx(0.35), "allocation"),
        ("ranks", 6, 0.25, "sorting"),
        ("dives", 8, 0.2, "recursion"),
        ("crosses", 12, 0.1, "nested_loops"),
        ("pairs", 16, 0.05, None),
    ]


def test_a_helper_that_does_nearly_all_the_work_comes_first():
    parts = "def grind(n):\n    for step in range(20_000):\n        n = (n * n + step) % 1009\n    return n"
    game = kit.small("table.win(grind(table.roll(6)) % 2)", parts=parts)
    result = fg.simulate(game, n=100, profile=True)
    assert result.to_dict()["profile"][0]["function"] == "grind"
    assert "Where the time goes" in repr(result)
    assert result.to_dict()["metrics"] == fg.simulate(game, n=100).to_dict()["metrics"]


@pytest.mark.filterwarnings("ignore::fairgame.SlowGameWarning")
def test_an_interpreted_game_is_told_that_this_is_the_cause():
    game = kit.small("table.win(len({str(table.roll(6)): 1}) - 1)")
    with pytest.raises(fg.InputError, match="runs in the interpreter, and that is what takes the time"):
        fg.simulate(game, n=10, profile=True)
