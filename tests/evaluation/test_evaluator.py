"""The evaluator solves what its allowance reaches, plays the rest, and forgets what came before."""

import pytest

import fairgame as fg
import kit
from fairgame.engine.engine import Program
from fairgame.evaluation.allowance import Allowance, pooled
from fairgame.evaluation.batch import Batch
from fairgame.evaluation.evaluator import Evaluator, OverBudget, extend, played
from fairgame.evaluation.settings import Settings
from fairgame.players.match import Match
from fairgame.simulation.runs import Run


def test_more_games_leave_the_earlier_sample_as_it_was():
    evidence = played(Run(Match(Program(fg.load("kuhn_poker"))), 200))
    earlier, spread = evidence.sample, evidence.metric("score.seat1.sd")
    before = earlier.estimate(spread)
    assert extend(evidence, 2000).sample.n == 2000 and evidence.sample.n == 200 and earlier.estimate(spread) == before


SMALL_PIG = kit.match("pig", goal=20)
WHOLE_PIG = SMALL_PIG.replace(changes={"goal": 500})
QUICK = pooled(0.2, max_games=1000, games_if_solved=200)


def test_a_match_is_solved_if_the_allowance_reaches_and_else_simulated():
    evaluator = Evaluator(Settings())
    small, whole = (evaluator.evaluate(match, (), QUICK) for match in (SMALL_PIG, WHOLE_PIG))
    assert (bool(small.solution), small.sample.n) == (True, 200)
    assert (bool(whole.solution), whole.sample.n) == (False, 1000)


@pytest.mark.parametrize("play", ["hold_at", "best"])
def test_an_earlier_larger_allowance_does_not_change_an_answer(play):
    evaluator, match = Evaluator(Settings()), SMALL_PIG.replace(play=play)
    kept = evaluator.solve(match, Allowance(solving=5.0))
    with pytest.raises(fg.BeyondSolver):
        evaluator.solve(match.replace(), Allowance(solving=1e-6))
    assert evaluator.solve(match.replace(), Allowance(solving=5.0)) is kept


def test_search_is_never_solved_even_beside_best():
    match = SMALL_PIG.replace(play=["best", "search(n=2)"])
    evidence = Evaluator(Settings(n=10)).evaluate(match, (), pooled(2.0, exact_n=True))
    assert evidence.solution is None and evidence.sample.n == 10


def test_reading_evidence_starts_no_games(monkeypatch):
    evidence, spread = played(Run(SMALL_PIG, 50)), SMALL_PIG.catalogue.find("event.bust.per_game.p90")
    extended = extend(evidence, metrics=[spread])
    monkeypatch.setattr("fairgame.simulation.runs.chunks", None)
    assert not evidence.counts(spread) and extended.simulated(spread).value is not None
    assert extended.simulated("turns") == evidence.simulated("turns")


def test_a_batch_leaves_out_what_does_not_fit_and_still_gives_what_it_knows():
    known = played(Run(SMALL_PIG, 50))
    batch = Batch(Evaluator(Settings()), pooled(0.01, optional=True), [known])
    batch.evaluate(WHOLE_PIG)
    with pytest.raises(OverBudget):
        batch.evaluate(SMALL_PIG.replace(changes={"goal": 21}))
    assert batch.evaluate(SMALL_PIG.replace()) is known
