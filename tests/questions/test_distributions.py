"""`--distribution`, `table.dice`, and games that only roll and score."""

import itertools
import json
from collections import Counter

import pytest

import fairgame as fg
import kit
from fairgame.cli.main import main
from fairgame.testing import Scene

BEST_THREE = Counter(sum(sorted(dice)[1:]) for dice in itertools.product(range(1, 7), repeat=4))


@pytest.fixture(scope="module")
def ability():
    step = "dice = table.dice(4, 6)\ntable.note(SIXES, (dice == 6).sum())\ntable.end([dice[1:].sum()])"
    return kit.small(step, players=1, parts='SIXES = game.event("sixes", "Sixes")')


def test_a_game_of_a_score_alone_is_its_distribution(ability):
    found = fg.solve(ability)
    expected = {str(total): ways / 1296 for total, ways in sorted(BEST_THREE.items())}
    assert found.to_dict()["distributions"] == {"score.seat1": pytest.approx(expected)}
    assert ["17", "4.167%", "5.787%", "98.38%"] in [line.split() for line in repr(found).splitlines()]
    assert "win" not in repr(found) and "win" not in repr(fg.simulate(ability, n=100))


def test_simulated_bars_have_exact_marks(ability, capsys):
    drawing = fg.simulate(ability, n=20_000, distribution="event.sixes.per_game").document().charts[0].drawing
    assert max(drawing.exact) == pytest.approx((5 / 6) ** 4) and drawing.simulated == pytest.approx(
        drawing.exact, abs=0.01
    )
    assert main(["simulate", str(ability), "-n", "500", "--distribution", "turns", "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["distributions"] == {"turns": {"1": 1.0}}
    later = fg.simulate(ability, n=20_000).distribution("event.sixes.per_game")
    assert later[0] == max(drawing.simulated)


@pytest.mark.parametrize(("key", "says"), [("win.seat1", "no distribution"), ("score.seat1", "has scores")])
def test_a_key_with_no_distribution_is_refused(key, says):
    with pytest.raises(fg.InputError, match=says):
        fg.solve("tic_tac_toe", play="random", distribution=key)


def test_dice_are_the_same_in_a_replay_and_can_be_scripted(ability):
    score = fg.simulate(ability, n=1, seed=3).games["score.seat1"][0]
    assert f"{score:g}" in repr(fg.replay(ability, seed=3)) and "rolls" in repr(fg.replay(ability, seed=3))
    assert list(Scene(ability).step(dice=[6, 1, 6, 2]).scores) == [14]


@pytest.mark.parametrize(("call", "says"), [("-1, 6", "from 0 to 1,000"), ("2, 0", "sides"), ("2, (0, 0)", "above 0")])
def test_impossible_dice_are_refused(call, says):
    with pytest.raises(fg.RuleFileError, match=says):
        fg.simulate(kit.small(f"table.dice({call})\ntable.end()"), n=1)
