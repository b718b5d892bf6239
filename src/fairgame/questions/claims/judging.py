"""Judges a study's claims and targets within one shared allowance."""

from collections.abc import Sequence
from functools import partial

from fairgame.evaluation.allowance import Allowance
from fairgame.evaluation.batch import Batch
from fairgame.evaluation.evaluator import Evaluator, extend
from fairgame.evaluation.evidence import Evidence
from fairgame.evaluation.statements import ExpandedStatement, JudgedStatement, Trial, judge_metric, worst_verdict
from fairgame.questions.settling import looks_from
from fairgame.stats.intervals import DEFAULT_ALPHA


def judge_claims(
    evaluator: Evaluator,
    asked: Sequence[ExpandedStatement],
    allowance: Allowance,
    known: Sequence[Evidence] = (),
    settling: Allowance | None = None,
) -> tuple[JudgedStatement, ...]:
    """Judge every statement. None is left out for the allowance, but one with few games may stay undecided.

    With a `settling` allowance, each target gets more games while it is undecided.
    """
    wanted = [(case.match, case.metrics) for one in asked for case in one.cases]
    gathered = iter(Batch(evaluator, allowance, known).evaluate_all(wanted))
    judged = []
    for one in asked:
        tests = sum(len(case.metrics) for case in one.cases)
        trials = []
        for case in one.cases:
            evidence = next(gathered)
            looks = looks_from(evaluator, evidence, settling) if settling and one.kind == "target" else [evidence.run.n]
            for games in looks:
                evidence, alpha = extend(evidence, games), DEFAULT_ALPHA / len(looks)
                reads = [partial(evidence.reading, metric) for metric in case.metrics]
                verdicts = [judge_metric(one.statement, read, alpha / tests, alpha) for read in reads]
                if worst_verdict(verdicts) != "undecided" or all(read().exact for read in reads):
                    break
            trials += [Trial(case, evidence, read(), verdict) for read, verdict in zip(reads, verdicts, strict=True)]
        judged.append(JudgedStatement(one.kind, one.statement, tuple(trials)))
    return tuple(judged)
