"""Evidence that grows."""

import fairgame as fg
from fairgame.engine.engine import Program
from fairgame.evaluation.evaluator import extend, played
from fairgame.players.match import Match
from fairgame.simulation.runs import Run


def test_more_games_leave_the_earlier_sample_as_it_was():
    evidence = played(Run(Match(Program(fg.load("kuhn_poker"))), 200))
    earlier, spread = evidence.sample, evidence.metric("score.seat1.sd")
    before = earlier.estimate(spread)
    assert extend(evidence, 2000).sample.n == 2000 and evidence.sample.n == 200 and earlier.estimate(spread) == before
