"""The bootstrap test rejects no more often than its level says."""

import numpy as np

from fairgame.stats.bootstrap import bootstrap_p_value


def test_resampling_keeps_its_level_on_a_long_tail():
    random = np.random.default_rng(3)
    chances = [bootstrap_p_value(random.lognormal(0, 1.5, 5), random.lognormal(0, 1.5, 300), 2000) for _ in range(2000)]
    assert 0.02 < np.mean(np.array(chances) <= 0.05) < 0.06
