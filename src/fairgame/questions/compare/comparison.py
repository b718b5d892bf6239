"""Compares the metrics of two matches: exactly if both can be solved, and otherwise on paired seeds."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from fairgame.authoring.metrics import Metric
from fairgame.authoring.rules import rule_values
from fairgame.authoring.sheets import Sheet
from fairgame.evaluation.allowance import Allowances
from fairgame.evaluation.evaluator import Evaluator
from fairgame.evaluation.evidence import Evidence
from fairgame.evaluation.measures import contrasts, measures, simulated
from fairgame.players.match import Match
from fairgame.simulation.cost_model import game_cost
from fairgame.simulation.pairs import PairedRuns, can_pair
from fairgame.stats.equivalence import Change, Contrast, Measure, judge_contrasts, sequential_test
from fairgame.stats.intervals import DEFAULT_ALPHA

MIN_COMMON_SHARE = 0.05  # a smaller share of the wins earns no games beyond the usual number


@dataclass(frozen=True)
class Comparison:
    """The change in each metric between two matches, largest first.

    `games` were played on each side, and is 0 if every number is exact. `savings` is the variance reduction of each
    paired metric: how many times as many games unpaired seeds would have needed. `players` is the number of
    separately trained players whose results are pooled, if any.
    """

    before: Match
    after: Match
    changes: tuple[Change, ...]
    games: int
    seed: int
    tolerance: float
    savings: Mapping[str, float]
    players: int = 0

    @property
    def has_changed(self) -> bool:
        """Whether some metric that both sides have is known to have changed."""
        return any(one.verdict == "changed" for one in self.changes if one.before and one.after)

    @property
    def is_untouched(self) -> bool:
        """Whether the rules differ, and yet fixed players played just the same games on both sides."""
        before, after = self.before, self.after
        if before.program is not after.program or before.rules == after.rules or not before.has_choices:
            return False
        if self.players or any(one.kind.halts for one in before.players):
            return False
        return all(one.before and one.after and one.before.value == one.after.value for one in self.changes)

    @property
    def sheets(self) -> dict[str, tuple[Sheet, Sheet]]:
        """Each sheet that both sides have and that is not the same, by its rule's name."""
        old, new = rule_values(self.before.rules), rule_values(self.after.rules)
        both = {name: (one, new.get(name)) for name, one in old.items() if one != new.get(name)}
        return {name: (a, b) for name, (a, b) in both.items() if isinstance(a, Sheet) and isinstance(b, Sheet)}


def compare(
    evaluator: Evaluator,
    before: Match,
    after: Match,
    allowances: Allowances,
    tolerance: float,
    requested: Sequence[Sequence[Metric]] = ((), ()),
) -> Comparison:
    """Compare two matches on the metrics `requested` for each side, or else on all the usual ones.

    Simulated metrics get a sequential equivalence test on common random numbers.
    """
    settings = evaluator.settings
    sides = evaluator.first_looks([(before, requested[0]), (after, requested[1])], allowances["any"])
    solved: list[dict[str, Measure]] = [{}, {}]
    if all(side.solution for side in sides):
        measured = [
            measures(side, metrics, results=not any(requested))
            for side, metrics in zip(sides, _metrics_by_side(sides, requested), strict=True)
        ]
        inexact = {key for side in measured for key, one in side.items() if not one.exact}
        solved = [{key: one for key, one in side.items() if key not in inexact} for side in measured]
        if not inexact:
            changes = judge_contrasts(contrasts(solved[0], solved[1]), DEFAULT_ALPHA, tolerance)
            return Comparison(
                before, after, tuple(changes), games=0, seed=settings.seed, tolerance=tolerance, savings={}
            )
    paired = PairedSides(sides, requested, solved)
    slower = max(before, after, key=game_cost)
    usual_games = evaluator.looks(slower, allowances["any"])[-1]
    look_sizes = evaluator.looks(slower, allowances["wins"])
    changes = sequential_test(
        paired.look,
        look_sizes,
        DEFAULT_ALPHA,
        tolerance,
        lambda change, games: is_worth_more(change, games, usual_games),
    )
    return Comparison(before, after, tuple(changes), paired.games, settings.seed, tolerance, paired.savings)


class PairedSides:
    """Plays both sides on common random numbers. `solved` has the measures of each side that are exact."""

    def __init__(
        self,
        sides: Sequence[Evidence],
        requested: Sequence[Sequence[Metric]],
        solved: Sequence[Mapping[str, Measure]] = ({}, {}),
    ) -> None:
        self._sides, self._requested, self._solved = list(sides), requested, solved
        self._paired = _pairable_metrics(sides, requested, solved[0])
        self._runs = PairedRuns([side.run for side in sides], [side.sample.tally.plan for side in sides], self._paired)

    @property
    def games(self) -> int:
        return self._runs.n

    @property
    def savings(self) -> dict[str, float]:
        found = {pair[0].key: self._runs.variance_reduction(index) for index, pair in enumerate(self._paired)}
        return {key: saving for key, saving in found.items() if saving}

    def look(self, games: int) -> list[Contrast]:
        """Play on to so many games a side, and return each metric's contrast."""
        self._runs.play(games)
        sides = [side.with_sample(sample) for side, sample in zip(self._sides, self._runs.samples, strict=True)]
        one, other = (
            {metric.key: simulated(side, metric) for metric in metrics if metric.key not in exact} | dict(exact)
            for side, metrics, exact in zip(sides, _metrics_by_side(sides, self._requested), self._solved, strict=True)
        )
        return contrasts(one, other, {pair[0].key: self._runs.correlation(at) for at, pair in enumerate(self._paired)})


def _metrics_by_side(sides: Sequence[Evidence], requested: Sequence[Sequence[Metric]]) -> list[Sequence[Metric]]:
    return list(requested) if any(requested) else [side.default_metrics for side in sides]


def is_worth_more(change: Change, games: int, usual_games: int) -> bool:
    """Say whether to double the games for an undecided metric. Only a common win share goes past `usual_games`."""
    return 2 * games <= usual_games or (
        change.key.startswith("win") and (change.sides[0].value or 0) >= MIN_COMMON_SHARE
    )


def _pairable_metrics(
    sides: Sequence[Evidence], requested: Sequence[Sequence[Metric]], solved: Mapping[str, Measure]
) -> list[tuple[Metric, Metric]]:
    """Return the metrics that both sides have, that are not solved, and that can be paired game by game."""
    # Scores are paired even if no game has shown one yet, since a later game may.
    of_before, of_after = (
        {
            metric.key: metric
            for metric in (metrics if any(requested) else side.match.catalogue.default_metrics(scored=True))
        }
        for side, metrics in zip(sides, requested, strict=True)
    )
    return [
        (one, of_after[key])
        for key, one in of_before.items()
        if key in of_after and key not in solved and can_pair(one)
    ]
