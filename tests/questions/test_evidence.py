"""Evidence that grows."""

import fairgame as fg
from fairgame.engine.engine import Program
from fairgame.evaluation.evidence import Evidence
from fairgame.players.match import Match
from fairgame.simulation.runs import Run


def test_more_games_leave_the_earlier_sample_as_it_was():
    evidence = Evidence(Run(Match(Program(fg.load("kuhn_poker"))), 200))
    earlier, spread = evidence.sample, evidence.metric("score.seat1.sd")
    before = earlier.estimate(spread)
    evidence.grow(2000)
    assert evidence.sample.n == 2000 and earlier.estimate(spread) == before
