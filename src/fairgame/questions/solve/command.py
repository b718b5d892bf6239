"""`solve`: the same metrics as a simulation gives, exactly."""

from collections.abc import Mapping
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from typing import TYPE_CHECKING, Any, Unpack

from fairgame.authoring.metrics import Metric
from fairgame.documents.document import Document
from fairgame.documents.metric_tables import solution_document
from fairgame.exact import solution as solver
from fairgame.exact.budget import Budget
from fairgame.questions.option_values import read_count, read_metrics
from fairgame.questions.options import AnyGame, Count, SharedOptions, with_shared_options
from fairgame.questions.result import Result, match_record, metric_frame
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

    def data(self) -> dict[str, Any]:
        return {
            **match_record(self._solution.match),
            "states": self.states,
            **({} if self.exploitability is None else {"exploitability": self.exploitability}),
            "metrics": {metric.key: estimate for metric, estimate in self._estimates.items()},
            "fractions": {key: str(fraction) for key, fraction in self.fractions.items()},
            "impossible": self.impossible,
            "left_out": self.left_out,
        }

    def document(self) -> Document:
        return solution_document(self._solution, self._estimates, self._asked, self.left_out)


@with_shared_options(COMMAND)
def solve(game: AnyGame, *, states: Count | None = None, **options: Unpack[SharedOptions]) -> SolveResult:
    """Return a game's metrics exactly, or raise `BeyondSolver`.

    `states` is the most to explore before giving up. The solver uses one thread, so it keeps within any `threads`.
    """
    budget = Budget() if states is None else Budget(read_count(states, "The number of states", most=MAX_STATES))
    subject = read_subject(game, options)
    match = subject.match
    asked = read_metrics(match, subject.metric_keys)
    solution = solver.solve(match, budget)
    if asked:
        return SolveResult(solution, {metric: solution.estimate(metric) for metric in asked}, _asked=True, left_out=())
    usual = match.catalogue.default_metrics(solution.scored)
    found = solution.estimates(usual)
    left_out = tuple(metric.key for metric in usual if metric.key not in found)
    return SolveResult(
        solution,
        {metric: found[metric.key] for metric in usual if metric.key in found},
        _asked=False,
        left_out=left_out,
    )
