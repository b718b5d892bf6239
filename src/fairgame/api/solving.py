"""`solve`: the same metrics as a simulation gives, exactly."""

from collections.abc import Mapping
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from typing import TYPE_CHECKING, Any

from fairgame.api import options
from fairgame.api.options import AnyGame, Count, Names, RuleChanges
from fairgame.api.results import Result, described, metric_frame
from fairgame.authoring.metrics import Metric
from fairgame.exact import solution as solver
from fairgame.exact.budget import Budget
from fairgame.players.player import Play
from fairgame.reporting.document import Document
from fairgame.reporting.metric_tables import solution_document
from fairgame.stats.intervals import Estimate

if TYPE_CHECKING:
    import pandas as pd

MOST_STATES = 2_000_000_000


@dataclass(frozen=True, repr=False, eq=False)
class Solved(Result):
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
            **described(self._solution.match),
            "states": self.states,
            **({} if self.exploitability is None else {"exploitability": self.exploitability}),
            "metrics": {metric.key: estimate for metric, estimate in self._estimates.items()},
            "fractions": {key: str(fraction) for key, fraction in self.fractions.items()},
            "impossible": self.impossible,
            "left_out": self.left_out,
        }

    def document(self) -> Document:
        return solution_document(self._solution, self._estimates, self._asked, self.left_out)


def solve(
    game: AnyGame,
    *,
    variant: Names = None,
    rules: RuleChanges = None,
    play: Play = None,
    rotate: bool = False,
    metric: Names = None,
    threads: Count | None = None,
    states: Count | None = None,
) -> Solved:
    """Return a game's metrics exactly, or raise `BeyondSolver`.

    `states` is the most to explore before giving up. The solver uses one thread, so it keeps within any `threads`.
    """
    options.read_threads(threads)
    budget = (
        Budget() if states is None else Budget(options.read_count(states, "The number of states", most=MOST_STATES))
    )
    match = options.read_match(game, variant, rules, play, rotate)
    asked = options.read_metrics(match, metric)
    solution = solver.solve(match, budget)
    if asked:
        return Solved(solution, {one: solution.estimate(one) for one in asked}, True, ())
    usual = match.catalogue.usual(solution.scored)
    found = solution.estimates(usual)
    left_out = tuple(one.key for one in usual if one.key not in found)
    return Solved(solution, {one: found[one.key] for one in usual if one.key in found}, False, left_out)
