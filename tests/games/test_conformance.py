"""What must hold for every bundled game, in every variant and at every player count."""

import itertools
import os
from pathlib import Path

import numpy as np
import pytest

import fairgame as fg
from fairgame.authoring.loading import bundled_names
from fairgame.players.match import Match
from fairgame.simulation.cost_model import turn_cost
from fairgame.simulation.runner import Runner
from fairgame.simulation.runs import Run, sample
from games.bundled import VARIANTS, at_each_count, case, program, small

REPLAYS = Path(__file__).parent / "replays"
OPENING, WHOLE = 20_000, 1_000_000  # the most work of one interpreted game
REPLAYED_TURNS = 8
SHALLOW = {"dead_weight": "search(n=3, like=push_up_to, turns=12)"}  # runners who choose blindly never get home
LOOKS = [20 * 2**look for look in range(11)]  # numbers of games
WITHOUT_CHOICES = {"pyramid_dash"}
WITH_SECRETS = {
    "cinder_court",
    "dead_weight",
    "kuhn_poker",
    "liars_dice",
    "lucky_star",
    "lucky_star_skill",
    "seed_swap",
    "skirmish",
}
SECRET_VARIANTS = [one for one in VARIANTS if one[0] in WITH_SECRETS or one == ("pyramid_dash", "chosen_traps")]
QUICK_TO_SEARCH = {"chance_tic_tac_toe", "kuhn_poker", "tic_tac_toe"}
# These take seconds for each variant.
LONG = {"cinder_court", "conquest", "dead_weight", "lucky_star", "lucky_star_skill", "master_chef", "tidewater"}


@pytest.mark.parametrize(("name", "variant"), [case(*one, slow=one[0] in LONG) for one in VARIANTS])
def test_machine_code_plays_the_same_games_as_the_interpreter(name, variant):
    """The interpreter is slow, so long games are played whole once for each variant, and else only begun."""
    matches = at_each_count(Match(program(name)).replace(variant))
    for place, (match, play) in enumerate(itertools.product(matches, (*matches[0].game.strategies, "random"))):
        played = match.replace(play=play)
        assert played.engine.build, played.engine.obstacle
        turns = min(match.game.max_turns, max(int((OPENING if place else WHOLE) / turn_cost(matches[0])), 8))
        fast, plain = (Runner(played, place, interpret, turns).rows(0, 1) for interpret in (False, True))
        np.testing.assert_array_equal(fast, plain)


def among_randoms(name, play):
    """Return a match of one such player and the fewest random rivals, and the metric of its success."""
    match = next((one for one in at_each_count(small(name)) if one.seats > 1), small(name))
    match = match.replace(play=[play] + [play if match.game.cooperative else "random"] * (match.seats - 1))
    return match, match.catalogue.find("score.seat1" if match.game.plays_for == "score" else "win.seat1")


@pytest.mark.parametrize("name", bundled_names())
def test_it_has_choices_unless_it_is_listed(name):
    assert among_randoms(name, "random")[0].has_choices == (name not in WITHOUT_CHOICES)


@pytest.mark.parametrize(
    "name", [case(one, slow=one not in QUICK_TO_SEARCH) for one in bundled_names() if one not in WITHOUT_CHOICES]
)
def test_search_beats_random_wherever_there_is_a_choice(name):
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


def test_the_listed_variants_are_those_with_secrets():
    assert [one for one in VARIANTS if Match(program(one[0])).replace(one[1]).layout.secrets] == SECRET_VARIANTS


@pytest.mark.parametrize(("name", "variant"), [case(*one, slow=one[0] in LONG) for one in SECRET_VARIANTS])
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
