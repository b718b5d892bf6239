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
    paired metric: how many times as many games unpaired seeds would have needed.
    """

    before: Match
    after: Match
    changes: tuple[Change, ...]
    games: int
    seed: int
    tolerance: float
    savings: Mapping[str, float]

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

    def metrics_by_side() -> list[Sequence[Metric]]:
        return list(requested) if any(requested) else [side.default_metrics for side in sides]

    solved: list[dict[str, Measure]] = [{}, {}]
    if all(side.solution for side in sides):
        measured = [
            measures(side, metrics, results=not any(requested))
            for side, metrics in zip(sides, metrics_by_side(), strict=True)
        ]
        inexact = {key for side in measured for key, one in side.items() if not one.exact}
        solved = [{key: one for key, one in side.items() if key not in inexact} for side in measured]
        if not inexact:
            changes = judge_contrasts(contrasts(solved[0], solved[1]), DEFAULT_ALPHA, tolerance)
            return Comparison(
                before, after, tuple(changes), games=0, seed=settings.seed, tolerance=tolerance, savings={}
            )
    paired = _pairable_metrics(sides, requested, solved[0])
    pairs = PairedRuns([side.run for side in sides], [side.sample.tally.plan for side in sides], paired)

    def look(games: int) -> list[Contrast]:
        pairs.play(games)
        sides[:] = [side.with_sample(sample) for side, sample in zip(sides, pairs.samples, strict=True)]
        one, other = (
            {metric.key: simulated(side, metric) for metric in metrics if metric.key not in exact} | exact
            for side, metrics, exact in zip(sides, metrics_by_side(), solved, strict=True)
        )
        return contrasts(one, other, {pair[0].key: pairs.correlation(index) for index, pair in enumerate(paired)})

    slower = max(before, after, key=game_cost)
    usual_games = evaluator.looks(slower, allowances["any"])[-1]
    look_sizes = evaluator.looks(slower, allowances["wins"])
    changes = sequential_test(
        look, look_sizes, DEFAULT_ALPHA, tolerance, lambda change, games: is_worth_more(change, games, usual_games)
    )
    savings = {pair[0].key: saving for index, pair in enumerate(paired) if (saving := pairs.variance_reduction(index))}
    return Comparison(
        before, after, tuple(changes), games=pairs.n, seed=settings.seed, tolerance=tolerance, savings=savings
    )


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
