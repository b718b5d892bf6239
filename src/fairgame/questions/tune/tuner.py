"""Which values meet a study's targets with the smallest change? The winner is confirmed on fresh seeds."""

import itertools
import math
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any

from fairgame.errors import BeyondSolver, InputError
from fairgame.evaluation.allowance import Allowances
from fairgame.evaluation.batch import Series
from fairgame.evaluation.evaluator import Evaluator
from fairgame.evaluation.settings import Settings
from fairgame.players.match import Match
from fairgame.questions.sweep.goals import Goals, Scorecard
from fairgame.questions.sweep.grid import main_metrics, none_playable
from fairgame.questions.sweep.parameters import Dial, Spot, count_spots, turned, values_at
from fairgame.questions.sweep.readings import Probed, Problem
from fairgame.questions.tune import local_search
from fairgame.questions.tune.local_search import OutOfWork, change, nearest_first
from fairgame.simulation.progress import progress
from fairgame.stats.intervals import DEFAULT_ALPHA

GRID = 300  # spots that are few enough to try in turn
TRIES = 100  # for each stage of a larger search
MIN_SHARE, MAX_SHARE = 0.005, 0.05  # of the allowance for screening, for one try
SECOND_LOOK = 8  # times the games, for a try that is too close to call
CONFIRMATIONS = 4  # for near things, for clear passes, and for what is left, each


@dataclass(frozen=True)
class Candidate:
    """One set of values and how it did. One that was measured in full has the `match` and its main `measures`."""

    values: dict[str, Any]
    card: Scorecard | None = None
    problem: Problem | None = None
    seed: int = 0
    match: Match | None = None
    measures: dict[str, Probed] = field(default_factory=dict)

    @property
    def verdict(self) -> str:
        return self.card.verdict if self.card else self.problem.kind if self.problem else ""


@dataclass(frozen=True)
class Tuning:
    """The `best` values found, which are `chosen` if they were confirmed, and else only the nearest."""

    match: Match
    seed: int
    dials: tuple[Dial, ...]
    goals: Goals
    method: str
    today: Candidate
    best: Candidate
    chosen: bool
    tried: tuple[Candidate, ...]  # from the smallest change, each with its latest result

    @property
    def undecided(self) -> bool:
        """Whether nothing was chosen, but some values may yet meet the targets."""
        return not self.chosen and any(one.verdict in ("undecided", "holds", "unsolved") for one in self.tried)


def tune_to(match: Match, settings: Settings, allowances: Allowances, dials: Sequence[Dial], goals: Goals) -> Tuning:
    """Search the dials for values that meet the goals."""
    for pin in goals.pins:
        if len(pin.targets) == len(goals.targets) and not pin.lifted and not goals.forbid:
            raise InputError(
                f'Every target sets "{pin.key}" for itself, so tuning it would change nothing. Tune another rule.'
            )
    with progress(f"Tuning {match.game.name}", None, "tries") as update:
        tuner = Tuner(match, settings, allowances, dials, goals, update)
        lifted = {pin.key for pin in goals.pins if pin.lifted}
        today = tuner.candidate({dial.key: dial.today for dial in dials if dial.key in lifted}, tuner.screening)
        if count_spots(dials) <= GRID * max(settings.effort, 1):
            method, spots = "grid", nearest_first(dials)
        elif tuner.screen(start := next(nearest_first(dials))).verdict == "holds" and tuner.confirm(start):
            method, spots = "grid", iter([start])
        else:
            method = tuner.search()
            spots = iter(tuner.in_order())
        winner = tuner.first_confirmed(spots)
        best = tuner.confirmed[tuner.nearest() if winner is None else winner]
    tried = tuple(tuner.latest(spot) for spot in tuner.in_order())
    chosen = best.verdict == "holds"
    today = best if all(best.values[dial.key] == dial.today for dial in dials) else today
    return Tuning(match, settings.seed, tuple(dials), goals, method, today, best, chosen, tried)


class Tuner:
    """Remembers each try. All tries play the same games, so that luck does not decide between them."""

    def __init__(
        self,
        match: Match,
        settings: Settings,
        allowances: Allowances,
        dials: Sequence[Dial],
        goals: Goals,
        update: Callable[[float], None],
    ) -> None:
        self.match, self.settings, self.dials, self.goals, self.update = match, settings, dials, goals, update
        self.allowances = allowances
        each = allowances["screening"].part(min(max(1 / min(count_spots(dials), GRID), MIN_SHARE), MAX_SHARE))
        self.screening = Series(Evaluator(settings), each)
        closer = replace(each.part(SECOND_LOOK), max_games=each.max_games * SECOND_LOOK)
        self.closer = Series(Evaluator(settings), closer)
        self.screened: dict[Spot, Candidate] = {}
        self.confirmed: dict[Spot, Candidate] = {}

    def candidate(self, chosen: dict[str, Any], series: Series, alpha: float | None = None) -> Candidate:
        """Judge some values. With an `alpha` they are measured in full."""
        try:
            match = turned(self.match, chosen)
            metrics = main_metrics(match) if alpha else []
            card, evidence = self.goals.judge(match, chosen, series, metrics, alpha or DEFAULT_ALPHA)
            measures = {one.key: Probed.of(evidence, one) for one in metrics if evidence}
        except (InputError, BeyondSolver) as error:
            return Candidate(chosen, problem=Problem.of(error))
        return Candidate(chosen, card, None, series.evaluator.settings.seed, match if alpha else None, measures)

    def screen(self, spot: Spot) -> Candidate:
        if spot not in self.screened:
            self.screened[spot] = self.candidate(values_at(self.dials, spot), self.screening)
            self.update(len(self.screened))
        return self.screened[spot]

    def look_again(self, spot: Spot) -> Candidate:
        """Screen a spot, and with more games if it is too close to call, while the work for that lasts."""
        affordable = self.closer.spent < self.allowances["screening"].playing
        if self.screen(spot).verdict == "undecided" and affordable:
            self.screened[spot] = self.candidate(values_at(self.dials, spot), self.closer)
        return self.screened[spot]

    def confirm(self, spot: Spot) -> bool:
        """Judge a spot on games that no other has played. The error rates of all confirmations sum to 5%."""
        number = len(self.confirmed) + 1
        fresh = replace(self.settings, seed=(self.settings.seed + number) % 2**64)
        series = Series(Evaluator(fresh), self.allowances["confirming"])
        self.confirmed[spot] = self.candidate(
            values_at(self.dials, spot), series, DEFAULT_ALPHA / (number * (number + 1))
        )
        return self.confirmed[spot].verdict == "holds"

    def latest(self, spot: Spot) -> Candidate:
        return self.confirmed.get(spot) or self.screened[spot]

    def in_order(self) -> list[Spot]:
        return sorted(self.screened, key=lambda spot: change(self.dials, spot))

    def first_confirmed(self, spots: Iterable[Spot]) -> Spot | None:
        """Return the first spot that is confirmed. Near things get only some turns, so that clear passes get theirs."""
        turns = dict.fromkeys(("undecided", "holds"), math.ceil(CONFIRMATIONS * max(self.settings.effort, 1)))
        more = turns["holds"]
        for spot in spots:
            if spot in self.confirmed:
                if self.confirmed[spot].verdict == "holds":
                    return spot
            elif turns.get(verdict := self.look_again(spot).verdict):
                turns[verdict] -= 1
                if self.confirm(spot):
                    return spot
        left = {
            spot: one.card
            for spot, one in self.screened.items()
            if one.card and one.verdict != "fails" and spot not in self.confirmed
        }
        likeliest = sorted(left, key=lambda spot: (left[spot].verdict != "holds", left[spot].excess))
        return next(filter(self.confirm, likeliest[:more]), None)

    def nearest(self) -> Spot:
        """Return the spot that missed by least, measured afresh, since the least of many misses looks too small."""
        while cards := {spot: card for spot in self.in_order() if (card := self.latest(spot).card)}:
            spot = min(cards, key=lambda spot: (cards[spot].verdict == "fails", cards[spot].miss))
            if spot not in self.confirmed:
                self.confirm(spot)
            if measured := {one: card for one, found in self.confirmed.items() if (card := found.card)}:
                return min(measured, key=lambda one: (measured[one].verdict == "fails", measured[one].miss))
        raise none_playable([problem for spot in self.in_order() if (problem := self.latest(spot).problem)])

    def search(self) -> str:
        """Screen a part of many spots: all over, then downhill from the best and from today's, then near today's."""
        dials, start = self.dials, next(nearest_first(self.dials))
        tries = math.ceil(TRIES * self.settings.effort)
        method = local_search.explore(dials, self._stage(tries), tries, self.settings.seed)
        with suppress(OutOfWork):
            list(map(self._stage(tries), local_search.single_changes(dials, start)))
        for origin in (start, None):
            with suppress(OutOfWork):
                local_search.descend(dials, self._stage(3 * tries), origin or self._leader())
        with suppress(OutOfWork):
            local_search.simplify(dials, self._stage(2 * tries), self._leader())
        with suppress(OutOfWork):
            miss = self._stage(tries)
            next(itertools.filterfalse(miss, nearest_first(dials)), None)
        return method

    def _leader(self) -> Spot:
        return min(self.in_order(), key=self._miss)

    def _miss(self, spot: Spot) -> float:
        card = self.screen(spot).card
        # A near thing counts as a slight miss, so that the search also finds values that pass with room to spare.
        return math.inf if card is None else card.miss + 1e-6 * (card.verdict != "holds")

    def _stage(self, tries: int) -> local_search.Miss:
        """Return the miss of a spot, for so many new spots and a share of work."""
        most, limit = len(self.screened) + tries, self.screening.spent + self.allowances["screening"].playing

        def miss(spot: Spot) -> float:
            if spot not in self.screened and (len(self.screened) >= most or self.screening.spent > limit):
                raise OutOfWork
            return self._miss(spot)

        return miss
