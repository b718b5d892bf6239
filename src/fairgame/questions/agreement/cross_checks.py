"""Cross-checks the designer's formulas, the exact solution and the simulation against each other.

Every comparison with simulated games in a report is one family, tested by Holm's method.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial

from scipy import special

from fairgame.authoring.metrics import Metric
from fairgame.errors import BeyondSolver, InputError
from fairgame.evaluation.allowance import Allowances
from fairgame.evaluation.batch import Batch
from fairgame.evaluation.evaluator import Evaluator, OverBudget
from fairgame.evaluation.evidence import Evidence
from fairgame.evaluation.findings import Finding
from fairgame.players.match import Match
from fairgame.questions.agreement.formulas import FormulaValue, evaluate_formula
from fairgame.simulation.tallies import Sum
from fairgame.stats.intervals import Estimate
from fairgame.stats.verdicts import holm

FAMILY_ALPHA = 0.001  # the family-wise error rate of one report
RELATIVE_TOLERANCE = 1e-6  # how far, in proportion, a formula may be from the exact value
ABSOLUTE_TOLERANCE = 1e-9  # allows for floating-point error


@dataclass(frozen=True)
class CrossCheck:
    """One metric of one match, found in two or three ways. `expected` is the exact value of games cut at max_turns."""

    evidence: Evidence
    metric: Metric
    stated: FormulaValue | None
    expected: Estimate | None
    formula_differs: bool = False
    simulation_differs: bool = False
    undecided: bool = False  # games were cut short, and that may be why they differ from the formula

    @property
    def tested(self) -> bool:
        """Whether there were two numbers to compare."""
        exact = self.evidence.exact(self.metric) or Estimate()
        numbers = self.stated and self.stated.value, exact.value, self.evidence.simulated(self.metric).value
        return self.formula_differs or sum(one is not None for one in numbers) > 1


@dataclass(frozen=True)
class CrossChecks:
    """All comparisons of a report, and the errors of formulas under other rules than those analysed."""

    comparisons: tuple[CrossCheck, ...]
    problems: tuple[tuple[Match, str], ...]
    left_out: tuple[Match, ...]
    findings: tuple[Finding, ...]


def formula_values(match: Match) -> list[tuple[Match, list[FormulaValue]]]:
    """Return what each formula says of a match's rules. A formula that fails is an error in the rule file."""
    return [pair for formula in match.game.formulas if (pair := evaluate_formula(formula, match))[1]]


def cross_check(evaluator: Evaluator, gathered: Sequence[Evidence], allowances: Allowances) -> CrossChecks:
    """Compare simulated, exact and formula values for each match. `gathered[0]` is the main match."""
    analysed = gathered[0].match
    problems: list[tuple[Match, str]] = []
    others = {one.match.rules: one.match for one in reversed(gathered) if one.match.rules != analysed.rules}
    formulas = {"own_rules": formula_values(analysed), "other_rules": []}
    for match in reversed(others.values()):
        try:
            formulas["other_rules"] += formula_values(match)
        except InputError as error:
            problems.append((match, str(error)))
    stated, left_out = [], []
    for purpose, pairs in formulas.items():
        batch = Batch(evaluator, allowances[purpose], known=gathered)
        for index, (match, values) in enumerate(pairs):
            try:
                stated.append((batch.evaluate(match, [one.metric for one in values], len(pairs) - index), values))
            except OverBudget:
                left_out.append(match)
            except (BeyondSolver, InputError) as error:
                if isinstance(error, InputError) and match.rules == analysed.rules:
                    raise
                problems.append((match, str(error)))
    by_match = {one.match.identity: one for one in (*gathered, *(evidence for evidence, _ in stated))}
    comparisons = set_side_by_side(list(by_match.values()), stated, analysed)
    ours = [one for one in comparisons if one.evidence.match.rules == analysed.rules]
    wrong = {
        "exact_mismatch": [one for one in ours if one.simulation_differs],
        "formula_mismatch": [one for one in ours if one.formula_differs],
    }
    findings = [Finding(code, tuple(one.metric.key for one in found)) for code, found in wrong.items() if found]
    return CrossChecks(tuple(comparisons), tuple(problems), tuple(left_out), tuple(findings))


def set_side_by_side(
    gathered: Sequence[Evidence], stated: Sequence[tuple[Evidence, list[FormulaValue]]], analysed: Match
) -> list[CrossCheck]:
    """Compare each formula's values, and each solved match's usual metrics, with the games that were played."""
    rows = [_build_check(evidence, one.metric, one) for evidence, values in stated for one in values]
    covered = {(row.evidence, row.metric.key) for row in rows}
    for evidence in gathered:
        metrics = [one for one in evidence.default_metrics if _is_checked(one, fully=evidence.match is analysed)]
        unstated = [_build_check(evidence, metric, None) for metric in metrics if (evidence, metric.key) not in covered]
        rows += [row for row in unstated if row.expected is not None]
    tests: dict[tuple[int, str], Callable[[float], bool]] = {}
    for index, row in enumerate(rows):
        if row.expected is not None:
            tests[index, "simulation"] = partial(_simulation_differs, row)
        if row.stated and row.evidence.exact(row.metric) is None:
            tests[index, "formula"] = partial(_simulation_refutes_formula, row)
    for index, which in holm(tests, FAMILY_ALPHA):
        row = rows[index]
        if which == "simulation":
            rows[index] = replace(row, simulation_differs=True)
        else:
            rows[index] = (
                replace(row, undecided=True) if _truncation_may_explain(row) else replace(row, formula_differs=True)
            )
    return rows


def _is_checked(metric: Metric, fully: bool) -> bool:
    return not metric.spread and (fully or not metric.key.startswith("event."))


def _build_check(evidence: Evidence, metric: Metric, stated: FormulaValue | None) -> CrossCheck:
    """Build a comparison, and check the formula against the exact value, which needs no statistical test."""
    exact = evidence.exact(metric)
    expected = None if exact is None else evidence.solved(lambda solution: solution.as_simulated(metric))
    if stated is None or exact is None:
        return CrossCheck(evidence, metric, stated, expected)
    if exact.value is None and metric.kind != "per_game" and not metric.spread:
        return CrossCheck(evidence, metric, stated, expected)  # a mean over no tries or no games refutes nothing
    if stated.value is None or exact.value is None:
        return CrossCheck(evidence, metric, stated, expected, formula_differs=stated.value != exact.value)
    return CrossCheck(
        evidence, metric, stated, expected, formula_differs=_gap(_tolerance_interval(stated.value), exact) > 0
    )


def _simulation_differs(row: CrossCheck, alpha: float) -> bool:
    """Test at level `alpha` whether the simulated value differs from the exact one."""
    assert row.expected is not None
    evidence, metric = row.evidence, row.metric
    simulated = evidence.simulated(metric, alpha)
    if simulated.value is None or row.expected.value is None:
        return False
    if _gap(simulated, row.expected) <= ABSOLUTE_TOLERANCE * max(abs(row.expected.value), 1):
        return False
    if metric.is_share or metric.spread:
        return True
    return bool(
        abs(simulated.value - row.expected.value) > -special.ndtri(alpha / 2) * _exact_standard_error(evidence, metric)
    )


def _exact_standard_error(evidence: Evidence, metric: Metric) -> float:
    """Return a mean's standard error from the exact deviation, which includes outcomes too rare to sample."""
    base, n = metric.key, evidence.sample.moments(metric).n
    if metric.kind == "score_player":
        base = f"score.seat{metric.index + 1}"
    elif metric.kind == "rate":
        base = metric.key.removesuffix("rate") + "per_game"
        n = float(evidence.sample.tally.sums.slots[Sum.N, metric.index]) ** 2 / evidence.sample.n
    return ((evidence.exact(f"{base}.sd") or Estimate()).value or 0.0) / math.sqrt(n)


def _simulation_refutes_formula(row: CrossCheck, alpha: float) -> bool:
    """Test at level `alpha` whether the simulated interval excludes the formula's value."""
    assert row.stated is not None
    simulated = row.evidence.simulated(row.metric, alpha)
    return (
        simulated.value is not None
        and row.stated.value is not None
        and _gap(simulated, _tolerance_interval(row.stated.value)) > 0
    )


def _truncation_may_explain(row: CrossCheck) -> bool:
    """Return whether stopping games at max_turns could explain a mismatch. Formulas assume no limit."""
    assert row.stated is not None and row.stated.value is not None
    if not row.evidence.seen("unfinished") or row.metric.kind == "rate":
        return False
    if not row.metric.is_share:
        return True
    alpha = FAMILY_ALPHA / 1000
    cut = row.evidence.simulated("unfinished", alpha).high or 0.0
    return _gap(row.evidence.simulated(row.metric, alpha), _tolerance_interval(row.stated.value)) <= cut


def _tolerance_interval(value: float) -> Estimate:
    slack = RELATIVE_TOLERANCE * abs(value) + ABSOLUTE_TOLERANCE
    return Estimate(value, value - slack, value + slack)


def _gap(one: Estimate, other: Estimate) -> float:
    """Return the distance between two intervals, which is 0 or less if they meet."""
    pairs = (one.low, other.high), (other.low, one.high)
    return max((low - high for low, high in pairs if low is not None and high is not None), default=0.0)
