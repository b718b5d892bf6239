"""The interval of a card's worth over three players holds the truth, however much players differ."""

import numpy as np
import pytest

from fairgame.questions.price.over_players import mean_over_players


@pytest.mark.parametrize(("spread", "noise"), [(0.05, 0.3), (0.3, 0.1), (0.8, 0.02)])
@pytest.mark.parametrize("truth", [1.0, -1.0])
def test_each_end_misses_about_as_often_as_it_should(truth, spread, noise):
    random = np.random.default_rng(0)
    players = truth * random.gamma(spread**-2, spread**2, (3000, 3)) + random.normal(0, noise, (3000, 3))
    found = np.array([mean_over_players(means, np.full(3, noise**2), spread, 0.05) for means in players])
    for misses in (found[:, 1] > truth, found[:, 2] < truth):
        assert 0.002 < misses.mean() < 0.033


def test_a_card_that_all_players_need_is_shown_to_matter_and_one_that_a_single_player_needs_is_not():
    agreed, disputed = (
        mean_over_players(np.array(means), np.full(3, 1e-5), 0.8, 0.01) for means in ([0.25, 0.3, 0.35], [0, 0, 0.9])
    )
    assert agreed.low > 0.1 and disputed.low < 0
