"""What must hold for every bundled game, in every variant and at every player count."""

import contextlib
import functools
import itertools
import os
from pathlib import Path

import numpy as np
import pytest

import fairgame as fg
from fairgame.authoring.loading import bundled_names
from fairgame.engine.engine import Program
from fairgame.exact.budget import Budget
from fairgame.exact.solution import solve
from fairgame.players.match import Match
from fairgame.simulation.cost_model import turn_cost
from fairgame.simulation.runner import Runner
from fairgame.simulation.runs import Run, sample

REPLAYS = Path(__file__).parent / "replays"
QUICK = Budget(states=1_000_000, branches=3_000_000)
OPENING, WHOLE = 20_000, 1_000_000  # the most work of one interpreted game
REPLAYED_TURNS = 8
LONG = {"lucky_star", "master_chef"}  # in which search takes 20 seconds to show its gain
REAL_GAIN = 0.02
UNSOLVABLE = {"dead_weight", "elevator_action"}  # in every variant, which takes seconds each to find out
SHALLOW = {"dead_weight": "search(n=3, like=push_up_to, turns=12)"}  # runners who choose blindly never get home
LOOKS = [20 * 2**look for look in range(11)]  # numbers of games
SMALL = {"conquest": {"size": 3, "points": 2, "zones": 1}}  # for tests that need many whole games of a very long one
SMALL["dead_weight"] = {"track": 15, "team_share": 10}  # on the whole track, two random runners mostly lock up
SMALL["master_chef"] = {  # only the cooking: every block is the supermarket, and the cards are dealt
    "players": 2,
    "goal": 1,
    "board": (-1,),
    "trading": False,
    "first_recipes": 42,
    "first_ingredients": 80,
}


@functools.cache
def program(name):
    return Program(fg.load(name))


def small(name):
    return Match(program(name)).replace(changes=SMALL.get(name, {}))


VARIANTS = [(name, one) for name in bundled_names() for one in (None, *fg.load(name).variants)]
each_variant = pytest.mark.parametrize(("name", "variant"), VARIANTS)


def at_each_count(match):
    rule = match.game.rules.__rules__.get("players")
    if rule is None:
        return [match]
    return [
        match.replace(changes={"players": n}) for n in range(rule.min or rule.default, (rule.max or rule.default) + 1)
    ]


def formulas(match):
    """Yield each formula's match and its values by metric."""
    for formula in match.game.formulas:
        played = match.replace(play=formula.play)
        if values := formula.function(played.rules):
            yield played, {played.catalogue.find(key): float(value) for key, value in values.items()}


@each_variant
def test_machine_code_plays_the_same_games_as_the_interpreter(name, variant):
    """The interpreter is slow, so long games are played whole once for each variant, and else only begun."""
    matches = at_each_count(Match(program(name)).replace(variant))
    for place, (match, play) in enumerate(itertools.product(matches, (*matches[0].game.strategies, "random"))):
        played = match.replace(play=play)
        assert played.engine.build, played.engine.obstacle
        turns = min(match.game.max_turns, max(int((OPENING if place else WHOLE) / turn_cost(matches[0])), 8))
        fast, plain = (Runner(played, place, interpret, turns).rows(0, 1) for interpret in (False, True))
        np.testing.assert_array_equal(fast, plain)


@each_variant
def test_formulas_agree_with_simulation_at_every_player_count(name, variant):
    for match in at_each_count(small(name).replace(variant)):
        for played, values in formulas(match):
            games = sample(Run(played, 3000, seed=match.seats, threads=1))
            for metric, value in values.items():
                _, low, high = games.estimate(metric, alpha=1e-6)
                assert low <= value <= high, (metric.key, match.seats)


@each_variant
def test_formulas_agree_with_the_solver(name, variant):
    if name in UNSOLVABLE:
        pytest.skip("too large to solve in a test")
    for played, values in formulas(small(name).replace(variant)):
        try:
            solution = solve(played, QUICK)
        except fg.BeyondSolver:
            pytest.skip("too large to solve in a test")
        assert {metric: solution.estimate(metric).value for metric in values} == pytest.approx(values, abs=1e-9)


def among_randoms(name, play):
    """Return a match of one such player and the fewest random rivals, and the metric of its success."""
    match = next((one for one in at_each_count(small(name)) if one.seats > 1), small(name))
    match = match.replace(play=[play] + [play if match.game.cooperative else "random"] * (match.seats - 1))
    return match, match.catalogue.find("score.seat1" if match.game.plays_for == "score" else "win.seat1")


def has_a_real_choice(name):
    """A game has one if best play gains on random play, or else, where that cannot be solved, if anybody is asked."""
    (at_random, metric), (at_best, _) = among_randoms(name, "random"), among_randoms(name, "best")
    if name in UNSOLVABLE:
        return at_random.has_choices
    with contextlib.suppress(fg.BeyondSolver):
        gain = solve(at_best, QUICK).estimate(metric).value - solve(at_random, QUICK).estimate(metric).value
        return gain >= REAL_GAIN
    return at_random.has_choices


@pytest.mark.parametrize(
    "name", [pytest.param(one, marks=[pytest.mark.slow] * (one in LONG)) for one in bundled_names()]
)
def test_search_beats_random_wherever_there_is_a_real_choice(name):
    if not has_a_real_choice(name):
        pytest.skip("no choice makes much difference")
    (searching, metric), (at_random, _) = among_randoms(name, "search(n=100)"), among_randoms(name, "random")
    for n in LOOKS:
        ours, theirs = (
            sample(Run(match, games, seed=n, threads=1)).estimate(metric, alpha=0.001)
            for match, games in ((searching, n), (at_random, 10 * n))
        )
        if ours.low > theirs.high:
            return
        assert ours.high >= theirs.low, "search does worse than random"
    pytest.fail(f"search has not beaten random in {n} games")


@pytest.mark.parametrize(
    ("name", "variant"), [one for one in VARIANTS if Match(program(one[0])).replace(one[1]).layout.secrets]
)
@pytest.mark.filterwarnings("error")
def test_redeal_keeps_the_view_and_can_deal_what_is_seen(name, variant):
    """Search raises an error if a redeal changes what the seat sees, and warns if no redeal fits."""
    match = Match(program(name)).replace(variant, play=SHALLOW.get(name, "search(n=3)"))
    assert sample(Run(match, 4, threads=1)).estimate(match.catalogue.find("turns")).value > 0


@pytest.mark.parametrize("name", bundled_names())
def test_a_stored_replay_shows_any_change_of_rules(name):
    """After a change that is meant, run with UPDATE_REPLAYS=1 and read the diff."""
    (opening := fg.load(name)).max_turns = REPLAYED_TURNS
    replay = fg.replay(opening, game=0)
    told = "".join(f"{line.rstrip()}\n" for line in str(replay).splitlines())
    if os.environ.get("UPDATE_REPLAYS"):
        (REPLAYS / f"{name}.txt").write_text(told, encoding="utf-8")
    assert told == (REPLAYS / f"{name}.txt").read_text(encoding="utf-8")


@pytest.mark.parametrize("name", bundled_names())
def test_it_has_a_study_and_a_summary_and_is_in_the_gallery(name):
    root = Path(__file__).parents[2]
    assert (root / "analysis" / f"{name}.toml").is_file()
    assert "## Conclusions" in (root / "reports" / f"{name}.md").read_text(encoding="utf-8")
    for file in (f"{name}.md", f"{name}.svg"):
        assert (root / "reports" / file).is_file()
        assert f"({file})" in (root / "reports" / "README.md").read_text(encoding="utf-8")
