"""Generated rule files play the same games in machine code and in the interpreter."""

import numpy as np
from hypothesis import HealthCheck, Phase, given, settings
from hypothesis import strategies as st

import kit
from fairgame.simulation.runner import Runner
from family import PLAYS, rule_files


@settings(max_examples=12, phases=[Phase.generate], suppress_health_check=list(HealthCheck))
@given(rule_files(), st.integers(0, 2**63))
def test_machine_code_and_interpreter_give_identical_rows(text, seed):
    base = kit.match(kit.written(text))
    for play in PLAYS:
        match = base.replace(play=play, rotate=True)
        compiled, interpreted = Runner(match, seed), Runner(match, seed, interpret=True)
        assert compiled.address, match.engine.obstacle
        np.testing.assert_array_equal(compiled.rows(0, 20), interpreted.rows(0, 20))
