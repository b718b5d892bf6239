"""Tries each variant and each small change of a rule on unfair seats, and confirms the best on fresh games."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass

from fairgame.authoring.rules import rule_values
from fairgame.errors import BeyondSolver, InputError
from fairgame.evaluation.allowance import Allowances
from fairgame.evaluation.batch import Batch
from fairgame.evaluation.evaluator import Evaluator, played
from fairgame.evaluation.evidence import Evidence
from fairgame.players.match import Match
from fairgame.questions.seats.fairness import SeatFairness, judge_seats

MAX_CHANGES = 24
FRESH_GAMES = 10**10  # the number of the first game that confirms
PROMISING = 1.5  # a change is worth confirming if no seat looks further from fair than so many tolerances


@dataclass(frozen=True)
class Change:
    """A `variant`, or a new `value` for a rule or for one seat's `item` of it."""

    variant: str = ""
    rule: str = ""
    item: int | None = None
    old: int = 0
    value: int = 0

    @property
    def key(self) -> str:
        return self.rule if self.item is None else f"{self.rule}[{self.item}]"

    def applied(self, match: Match) -> Match:
        match = match.trained_on_from(match) if match.needs_training else match
        return match.replace(self.variant) if self.variant else match.replace(changes={self.key: self.value})


@dataclass(frozen=True)
class Remedy:
    """A change under which the seats were confirmed to be fair."""

    change: Change
    evidence: Evidence
    seats: SeatFairness


def find_remedy(
    evaluator: Evaluator,
    unfair: Evidence,
    proxy: Evidence,
    allowances: Allowances,
    settled: Callable[[Evidence], Evidence],
) -> Remedy | None:
    """Return a remedy for the seats of some evidence, or None.

    Changes are screened under the play of `proxy`, which may be a quicker one that shows the same fault.
    """
    within, changes = evaluator.settings.fair_within, list(_small_changes(unfair.match))[:MAX_CHANGES]
    batch, screened = Batch(evaluator, allowances["screening"], known=[proxy]), []
    for place, change in enumerate(changes):
        with suppress(InputError, BeyondSolver):  # the rules refuse it, or it does not fit
            evidence = batch.evaluate(change.applied(proxy.match), among=len(changes) - place)
            if (distance := _distance(evidence, unfair, within)) < PROMISING:
                screened.append((distance, place, evidence))
    if not screened:
        return None
    _, place, evidence = min(screened, key=lambda one: (round(one[0], 9), one[1]))
    if proxy is not unfair or not judge_seats(evidence, within).exact:
        try:
            run = evaluator.plan(changes[place].applied(unfair.match), (), allowances["confirming"]).run
            evidence = settled(played(run._replace(first=FRESH_GAMES)))
        except (InputError, BeyondSolver):
            return None
    seats = judge_seats(evidence, within)
    is_cure = seats.verdict == "fair" and _distance(evidence, unfair, within) < PROMISING
    return Remedy(changes[place], evidence, seats) if is_cure else None


def _distance(evidence: Evidence, before: Evidence, within: float) -> float:
    """Return how far from fair the worst seat looks, in tolerances. A change that stalls games is no cure."""
    seats = judge_seats(evidence, within)
    stalls = evidence.reading("unfinished").value > before.reading("unfinished").value + 0.01
    if not seats.judged or not seats.tolerance or stalls:
        return float("inf")
    return max(abs(one.reading.value - seats.fair) for one in seats.seats) / seats.tolerance


def _small_changes(match: Match) -> Iterator[Change]:
    """Yield the variants, then 1 more or less of each whole number with a range: first those that have one a seat."""
    yield from (Change(variant=name) for name in match.game.variants if name not in match.variants)
    declared = match.game.rules.__rules__
    ranged = {
        name: value
        for name, value in rule_values(match.rules).items()
        if name != "players" and declared[name].kind is int and (declared[name].min, declared[name].max) != (None, None)
    }
    for name, value in ranged.items():
        if isinstance(value, tuple) and match.seats <= len(value) <= (declared["players"].max or match.seats):
            for item in reversed(range(match.seats)):
                yield from (Change("", name, item, value[item], value[item] + step) for step in (1, -1))
    for name, value in ranged.items():
        if isinstance(value, int):
            yield from (Change("", name, None, value, value + step) for step in (1, -1))
