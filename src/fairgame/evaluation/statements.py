"""A study's claims and targets: the matches and metrics that each stands for, and the rule for its verdict."""

import itertools
import math
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from typing import Literal

from fairgame.authoring.metrics import Metric
from fairgame.errors import InputError, RuleFileError
from fairgame.evaluation.evidence import Evidence, Reading
from fairgame.evaluation.study import Setting, Statement, Study
from fairgame.evaluation.value_ranges import MOST_VALUES, read_range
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
class Asked:
    """A claim or a target, with the matches and metrics that it stands for."""

    kind: str
    statement: Statement
    cases: tuple[Case, ...]


@dataclass(frozen=True)
class Trial:
    """One metric of one case, against the range."""

    case: Case
    evidence: Evidence
    reading: Reading
    verdict: Verdict


@dataclass(frozen=True)
class Judged:
    """A claim or a target. It holds if every trial does, and fails if any does."""

    kind: str
    statement: Statement
    trials: tuple[Trial, ...]

    @property
    def verdict(self) -> Verdict:
        return worst({trial.verdict for trial in self.trials})


def worst(verdicts: Collection[Verdict]) -> Verdict:
    return "fails" if "fails" in verdicts else "undecided" if "undecided" in verdicts else "holds"


def verdict_on(
    statement: Statement, read: Callable[[float], Reading], failing: float, holding: float = DEFAULT_ALPHA
) -> Verdict:
    """Judge one metric, which `read` gives at an error rate.

    Any one of many can fail a statement, so those tests share a rate: `failing` is this one's part. All must hold.
    """
    if read(failing).standing(*statement.limits) == "outside":
        return "fails"
    return "holds" if read(holding).standing(*statement.limits) == "inside" else "undecided"


def asked_by(study: Study, match: Match, file: str) -> list[Asked]:
    """Return a study's targets and claims. A misspelled name is refused here, before any game is played."""
    asked = []
    for kind, statements in (("target", study.target), ("claim", study.claim)):
        for number, statement in enumerate(statements, 1):
            try:
                asked.append(Asked(kind, statement, _cases(statement, match)))
            except InputError as error:
                if isinstance(error, RuleFileError):
                    raise
                raise InputError(f"{file}, {kind} {number}: {error}") from None
    return asked


def with_setting(match: Match, setting: Setting, more: Sequence[tuple[str, object]] = ()) -> Match:
    """Return a match after a setting's variants, rules and play, and then `more` rules."""
    *earlier, last = setting.variant or (None,)
    for variant in earlier:
        match = match.replace(variant)
    play = setting.play[0] if len(setting.play) == 1 else setting.play
    return match.replace(last, [*setting.rules.items(), *more], play, setting.rotate)


def metrics_of(statement: Statement, match: Match) -> tuple[Metric, ...]:
    """Return what a statement is about. `[*]` leaves out a label against itself, which many games never deal."""
    metrics, cells = match.catalogue.expand(statement.metric), match.catalogue.role_cells
    statement.check_scale(metrics)
    mirrors = {one for one in metrics if one.kind == "win_role" and cells[one.key].against == cells[one.key].label}
    return tuple([one for one in metrics if one not in mirrors] or metrics)


def _cases(statement: Statement, match: Match) -> tuple[Case, ...]:
    ranges = [read_range(given, f'"over" for {rule}') for rule, given in statement.over.items()]
    if math.prod(map(len, ranges)) > MOST_VALUES:
        raise InputError(f'"over" may have {MOST_VALUES:,} combinations at most.')
    cases = []
    for values in itertools.product(*ranges):
        over = tuple(zip(statement.over, values, strict=True))
        changed = with_setting(match, statement, over)
        cases.append(Case(changed, metrics_of(statement, changed), over))
    return tuple(cases)
