"""A seed plays the games that it played in the release, and the solver gives the same figures."""

import json

import pytest

from release import observations as seen

BUNDLED, MATCHES, EXACT = (
    json.loads((seen.RECORDED / f"{name}.json").read_text(encoding="utf-8")) for name in ("bundled", "matches", "exact")
)


def only(keys, found):
    return {key: found.get(key) for key in keys}


@pytest.mark.parametrize("name", BUNDLED)
def test_a_seed_plays_the_same_bundled_game(name):
    now = seen.bundled_games(name)
    assert {play: only(columns, now[play]) for play, columns in BUNDLED[name].items()} == BUNDLED[name]


@pytest.mark.parametrize("name", MATCHES)
def test_a_seed_plays_the_same_games_with_each_kind_of_player(name):
    assert only(MATCHES[name], seen.games(60, **seen.MATCHES[name])) == MATCHES[name]


@pytest.mark.parametrize("name", EXACT)
def test_exact_figures_are_the_same(name):
    released, now = EXACT[name], seen.exact_figures(name)
    assert only(released["values"], now["values"]) == pytest.approx(released["values"], abs=1e-9)
    assert only(released["fractions"], now["fractions"]) == released["fractions"]
