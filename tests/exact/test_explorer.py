"""What the explorer says about games that are too large or have a mistake."""

import pytest

from fairgame import BeyondSolver, RuleFileError
from fairgame.exact.budget import Budget
from fairgame.exact.solution import solve
from kit import match, small


@pytest.mark.parametrize(
    ("step", "state", "words"),
    [
        ("s.laps += 1\ns.flag = not s.flag\ntable.end_turn()", "flag: bool = False\nlaps: int = 0", r"states.*: laps"),
        ("table.shuffle(s.deck)\ntable.end()", "deck: fg.Ints = fg.array(52, start=range(52))", "table.draw"),
        ("table.win(table.dice(60, 20)[0] % 2)", "pass", "each combination"),
    ],
)
def test_a_game_that_is_too_large_is_refused_with_the_cause(step, state, words):
    with pytest.raises(BeyondSolver, match=words) as refusal:
        solve(match(small(step, state=state)), Budget(states=300_000))
    assert refusal.value.status == 3


def test_a_mistake_in_a_rare_branch_names_its_line():
    step = "place = 5 if table.chance(1, 10**9) else 0\ns.row[place] = 1\ntable.end()"
    with pytest.raises(RuleFileError, match=r"(?s)game.py, line \d+.*s.row\[place\] = 1.*the solver reached"):
        solve(match(small(step, state="row: fg.Ints = fg.array(2)")))
