"""What does a change do? Exactly where both sides can be solved, and else on paired seeds."""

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


@dataclass(frozen=True)
class Compared:
    """The changes, largest first. `games` were played on each side, and are 0 if every number is exact.

    `savings` says for each paired metric how many times as many games unpaired seeds would have needed.
    """

    before: Match
    after: Match
    changes: tuple[Change, ...]
    games: int
    seed: int
    point: float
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
    point: float,
    asked: Sequence[Sequence[Metric]] = ((), ()),
) -> Compared:
    """Compare two matches on the metrics `asked` of each, or on all the usual ones."""
    settings = evaluator.settings
    sides = evaluator.first_looks([(before, asked[0]), (after, asked[1])], allowances["any"])

    def chosen() -> list[Sequence[Metric]]:
        return list(asked) if any(asked) else [side.usual for side in sides]

    solved: list[dict[str, Measure]] = [{}, {}]
    if all(side.solution for side in sides):
        found = [measures(side, metrics, results=not any(asked)) for side, metrics in zip(sides, chosen(), strict=True)]
        played = {key for side in found for key, one in side.items() if not one.exact}
        solved = [{key: one for key, one in side.items() if key not in played} for side in found]
        if not played:
            return Compared(
                before,
                after,
                tuple(judge_contrasts(contrasts(solved[0], solved[1]), DEFAULT_ALPHA, point)),
                0,
                settings.seed,
                point,
                {},
            )
    paired = _shared(sides, asked, solved[0])
    pairs = PairedRuns([side.run for side in sides], [side.sample.tally.plan for side in sides], paired)

    def look(games: int) -> list[Contrast]:
        pairs.play(games)
        sides[:] = [side.with_sample(sample) for side, sample in zip(sides, pairs.samples, strict=True)]
        one, other = (
            {metric.key: simulated(side, metric) for metric in metrics if metric.key not in exact} | exact
            for side, metrics, exact in zip(sides, chosen(), solved, strict=True)
        )
        return contrasts(one, other, {pair[0].key: pairs.correlation(place) for place, pair in enumerate(paired)})

    slower = max(before, after, key=game_cost)
    usual = evaluator.looks(slower, allowances["any"])[-1]
    sizes = evaluator.looks(slower, allowances["wins"])
    changes = sequential_test(
        look, sizes, DEFAULT_ALPHA, point, lambda change, games: is_worth_more(change, games, usual)
    )
    savings = {pair[0].key: saving for place, pair in enumerate(paired) if (saving := pairs.variance_reduction(place))}
    return Compared(before, after, tuple(changes), pairs.n, settings.seed, point, savings)


def is_worth_more(change: Change, games: int, usual: int) -> bool:
    """Say whether to double the games for an undecided metric. Only a common share of the wins goes past `usual`."""
    return 2 * games <= usual or (change.key.startswith("win") and (change.sides[0].value or 0) >= 0.05)


def _shared(
    sides: Sequence[Evidence], asked: Sequence[Sequence[Metric]], solved: Mapping[str, Measure]
) -> list[tuple[Metric, Metric]]:
    # Scores are paired even if no game has shown one yet, since a later game may.
    ours, theirs = (
        {
            metric.key: metric
            for metric in (metrics if any(asked) else side.match.catalogue.default_metrics(scored=True))
        }
        for side, metrics in zip(sides, asked, strict=True)
    )
    return [(one, theirs[key]) for key, one in ours.items() if key in theirs and key not in solved and can_pair(one)]
