"""`solve`: the same metrics as a simulation gives, exactly."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import TYPE_CHECKING, Any, Unpack

from fairgame.authoring.metrics import Metric
from fairgame.concurrency import cached_property
from fairgame.documents.document import Document
from fairgame.documents.metric_tables import solution_document
from fairgame.evaluation.distributions import SOLO_SCORE, Distribution, distributed_metrics, only_scores
from fairgame.exact import solution as solver
from fairgame.exact.budget import Budget
from fairgame.questions.option_values import read_count, read_metrics, read_names
from fairgame.questions.options import AnyGame, Count, Names, SharedOptions, with_shared_options
from fairgame.questions.result import Result, distribution_series, distributions_record, match_record, metric_frame
from fairgame.questions.solve import COMMAND
from fairgame.questions.subject import read_subject
from fairgame.stats.intervals import Estimate

if TYPE_CHECKING:
    import pandas as pd

MAX_STATES = 2_000_000_000


@dataclass(frozen=True, repr=False, eq=False)
class SolveResult(Result):
    """Exact metrics. `left_out` has the keys of those that were out of reach."""

    _solution: solver.Solution
    _estimates: Mapping[Metric, Estimate]
    _asked: bool
    left_out: tuple[str, ...]
    _distributions: Sequence[Distribution] = ()

    @property
    def states(self) -> int:
        return self._solution.states

    @property
    def exploitability(self) -> float | None:
        """What best replies to both strategies of an equilibrium would gain together. None for other play."""
        return self._solution.exploitability

    @cached_property
    def metrics(self) -> "pd.DataFrame":
        """Each metric by key: its `value`, with `low` and `high` bounding the solver's error."""
        return metric_frame({metric.key: estimate for metric, estimate in self._estimates.items()})

    @cached_property
    def fractions(self) -> dict[str, Fraction]:
        """The metrics that were worked out in rational arithmetic, by key."""
        found = {metric.key: self._solution.fraction(metric) for metric in self._estimates}
        return {key: fraction for key, fraction in found.items() if fraction is not None}

    @cached_property
    def impossible(self) -> list[str]:
        """The keys of the things that are proved never to happen."""
        return [metric.key for metric in self._estimates if self._solution.impossible(metric)]

    def distribution(self, key: str) -> "pd.Series":
        """Return the chance of each value of `turns`, of a score such as `score.seat1`, or of `event.NAME.per_game`."""
        return distribution_series(_distributions(self._solution, [key])[0])

    def data(self) -> dict[str, Any]:
        return {
            **match_record(self._solution.match),
            "states": self.states,
            **({} if self.exploitability is None else {"exploitability": self.exploitability}),
            "metrics": {metric.key: estimate for metric, estimate in self._estimates.items()},
            "fractions": {key: str(fraction) for key, fraction in self.fractions.items()},
            "impossible": self.impossible,
            "left_out": self.left_out,
            **distributions_record(self._distributions),
        }

    def document(self) -> Document:
        return solution_document(self._solution, self._estimates, self._asked, self.left_out, self._distributions)


@with_shared_options(COMMAND)
def solve(
    game: AnyGame, *, states: Count | None = None, distribution: Names = None, **options: Unpack[SharedOptions]
) -> SolveResult:
    """Return a game's metrics exactly, or raise `BeyondSolver`.

    `states` is the most to explore before giving up.
    `distribution` names metrics of which to show the chance of each value.
    """
    budget = Budget() if states is None else Budget(read_count(states, "The number of states", most=MAX_STATES))
    subject = read_subject(game, options)
    match = subject.match
    asked = read_metrics(match, subject.metric_keys)
    keys = read_names(distribution)
    distributed_metrics(match, keys)  # so that a wrong key is refused before the work
    solution = solver.solve(match, budget)
    if asked:
        estimates = {metric: solution.estimate(metric) for metric in asked}
        return SolveResult(solution, estimates, True, (), _distributions(solution, keys))
    usual = match.catalogue.default_metrics(solution.scored)
    found = solution.estimates(usual)
    if not keys and only_scores(match, solution.scored, found.get("win", Estimate()).value):
        keys = [SOLO_SCORE]
    left_out = tuple(metric.key for metric in usual if metric.key not in found)
    estimates = {metric: found[metric.key] for metric in usual if metric.key in found}
    return SolveResult(solution, estimates, False, left_out, _distributions(solution, keys))


def _distributions(solution: solver.Solution, keys: Sequence[str]) -> list[Distribution]:
    metrics = distributed_metrics(solution.match, keys, solution.scored)
    return [Distribution(metric, exact=solution.histogram(metric)) for metric in metrics]
