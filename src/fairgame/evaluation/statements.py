"""Expands a study's claims and targets into matches and metrics, and defines how they are judged."""

import itertools
import math
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from typing import Literal

from fairgame.authoring.metrics import Metric
from fairgame.errors import InputError, RuleFileError
from fairgame.evaluation.evidence import Evidence, Reading
from fairgame.evaluation.study import Setting, Statement, Study
from fairgame.evaluation.value_ranges import MAX_VALUES, read_range
from fairgame.players.match import Match
from fairgame.stats.intervals import DEFAULT_ALPHA

Verdict = Literal["holds", "fails", "undecided"]


@dataclass(frozen=True)
class Case:
    """One match for which a statement must hold. `over` has the rule values that set it apart."""

    match: Match
    metrics: tuple[Metric, ...]
    over: tuple[tuple[str, object], ...]


@dataclass(frozen=True)
class ExpandedStatement:
    """A claim or a target, expanded into its cases."""

    kind: str
    statement: Statement
    cases: tuple[Case, ...]


@dataclass(frozen=True)
class Trial:
    """The verdict on one metric of one case, with the evidence for it."""

    case: Case
    evidence: Evidence
    reading: Reading
    verdict: Verdict


@dataclass(frozen=True)
class JudgedStatement:
    """A claim or a target with its trials. It holds if every trial holds, and fails if any fails."""

    kind: str
    statement: Statement
    trials: tuple[Trial, ...]

    @property
    def verdict(self) -> Verdict:
        return worst_verdict({trial.verdict for trial in self.trials})


def worst_verdict(verdicts: Collection[Verdict]) -> Verdict:
    """Return the worst of some verdicts: fails, then undecided, then holds."""
    return "fails" if "fails" in verdicts else "undecided" if "undecided" in verdicts else "holds"


def judge_metric(
    statement: Statement, read: Callable[[float], Reading], failing: float, holding: float = DEFAULT_ALPHA
) -> Verdict:
    """Judge one metric against a statement's range. `read` returns the metric at a given error rate (alpha).

    Any one metric can fail a statement, so `failing` is an alpha corrected for multiple tests. All of them must hold
    for the statement to hold, so `holding` needs no correction.
    """
    if read(failing).standing(*statement.limits) == "outside":
        return "fails"
    return "holds" if read(holding).standing(*statement.limits) == "inside" else "undecided"


def expand_statements(study: Study, match: Match, file: str) -> list[ExpandedStatement]:
    """Expand a study's targets and claims. A misspelled name raises `InputError`, before any game is played."""
    asked = []
    for kind, statements in (("target", study.target), ("claim", study.claim)):
        for number, statement in enumerate(statements, 1):
            try:
                asked.append(ExpandedStatement(kind, statement, _expand_cases(statement, match)))
            except RuleFileError:
                raise
            except InputError as error:
                raise InputError(f"{file}, {kind} {number}: {error}") from None
    return asked


def with_setting(match: Match, setting: Setting, more: Sequence[tuple[str, object]] = ()) -> Match:
    """Return a match with a setting's variants, rules and play applied, and then the rule changes in `more`."""
    *earlier, last = setting.variant or (None,)
    for variant in earlier:
        match = match.replace(variant)
    play = setting.play[0] if len(setting.play) == 1 else setting.play
    return match.replace(last, [*setting.rules.items(), *more], play, setting.rotate)


def metrics_of(statement: Statement, match: Match) -> tuple[Metric, ...]:
    """Return a statement's metrics. `[*]` omits mirror matchups of a role, which many games never deal."""
    metrics = match.catalogue.expand(statement.metric)
    cells = match.catalogue.role_cells
    statement.check_scale(metrics)
    mirrors = {one for one in metrics if one.kind == "win_role" and cells[one.key].against == cells[one.key].label}
    return tuple([one for one in metrics if one not in mirrors] or metrics)


def _expand_cases(statement: Statement, match: Match) -> tuple[Case, ...]:
    """Return a case for each combination of the values in a statement's `over`."""
    ranges = [read_range(given, f'"over" for {rule}') for rule, given in statement.over.items()]
    if math.prod(map(len, ranges)) > MAX_VALUES:
        raise InputError(f'"over" may have {MAX_VALUES:,} combinations at most.')
    cases = []
    for values in itertools.product(*ranges):
        over = tuple(zip(statement.over, values, strict=True))
        changed = with_setting(match, statement, over)
        cases.append(Case(changed, metrics_of(statement, changed), over))
    return tuple(cases)
