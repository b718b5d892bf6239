"""Judges a study's claims and targets within one shared allowance."""

from collections.abc import Sequence
from functools import partial

from fairgame.evaluation.allowance import Allowance
from fairgame.evaluation.batch import Batch
from fairgame.evaluation.evaluator import Evaluator
from fairgame.evaluation.evidence import Evidence
from fairgame.evaluation.statements import ExpandedStatement, JudgedStatement, Trial, judge_metric
from fairgame.stats.intervals import DEFAULT_ALPHA


def judge_claims(
    evaluator: Evaluator, asked: Sequence[ExpandedStatement], allowance: Allowance, known: Sequence[Evidence] = ()
) -> tuple[JudgedStatement, ...]:
    """Judge every statement. None is left out for the allowance, but one with few games may stay undecided."""
    wanted = [(case.match, case.metrics) for one in asked for case in one.cases]
    gathered = iter(Batch(evaluator, allowance, known).evaluate_all(wanted))
    judged = []
    for one in asked:
        tests = sum(len(case.metrics) for case in one.cases)
        trials = []
        for case in one.cases:
            evidence = next(gathered)
            for metric in case.metrics:
                read = partial(evidence.reading, metric)
                trials.append(Trial(case, evidence, read(), judge_metric(one.statement, read, DEFAULT_ALPHA / tests)))
        judged.append(JudgedStatement(one.kind, one.statement, tuple(trials)))
    return tuple(judged)
