"""Searches for the cost at which each card that is off is like its peers, moving all of them at once.

The first trial halves or doubles each cost, or goes on to the sheet's cost curve if that is further. The second tries
what lies between by linear interpolation. Good players may pass over a card that is just as good as the others, so a
weak one must not stand out when it costs 1 less.
"""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from fairgame.questions.price.lab import Lab
from fairgame.questions.price.norms import Norm, usual_use
from fairgame.questions.price.trials import Trial
from fairgame.stats import intervals
from fairgame.stats.intervals import Estimate

POPULAR = 1.3  # a strong card that is used this many times as much as its peers is brought to their use, not worth
AS_WELL = 0.2  # two costs do about as well if their pulls differ by this part of the card's first
CONFIRMING_ROUNDS = 3
SECOND_TEST = 0.2  # of a weak card's error rate
MIN_FIRST_RISE = 2  # doubling a cost of 1 is too small a step to show anything


@dataclass(frozen=True)
class Point:
    """A card at one total cost. Its `pull` is above 0 if it is then more attractive than its peers."""

    cost: float
    pull: float


class CostSearch:
    """Finds costs for some cards. `sides` has 1 for each strong one, and -1 for each weak one."""

    def __init__(
        self, lab: Lab, screen: Trial, norms: Sequence[Norm], worths: Mapping[int, float], sides: Mapping[int, int]
    ) -> None:
        self.lab, self.norms, self.sides = lab, norms, sides
        use = screen.use.mean(axis=0)
        self._by_worth = {card for card in sides if sides[card] > 0 and use[card] < POPULAR * norms[card].usual_use}
        self._points = {card: [Point(lab.cards.cost(card), self._pull(screen, card, worths[card]))] for card in sides}
        self.last: Trial | None = None  # the latest trial, which has all the players
        self.tried: dict[int, int] = {}  # the costs in it
        self._first_tried: dict[int, int] = {}  # those in the first trial, which are the furthest from the sheet's
        self._screen, self._spread = screen, screen.spread
        self._too_cheap: dict[int, int] = {}  # the highest cost at which a weak card was seen to stand out

    def run(self) -> None:
        for quick in (True, False):
            costs = {card: self._next_cost(card) for card in self.sides}
            costs = {card: cost for card, cost in costs.items() if self._may_try(card, cost)}
            if costs:
                self.last, self.tried = self._try(costs, quick), costs
                self._first_tried = self._first_tried or costs
        nearest = {card: math.ceil(self.lab.cards.cost(card)) - 1 for card in self._too_cheap}
        if untried := {card: cost for card, cost in nearest.items() if cost > self._too_cheap[card]}:
            self._try(untried, quick=False)

    def fair_cost(self, card: int) -> int | None:
        """Return the likeliest fair cost, or None if no cost that was tried brought the card nearer to its peers."""
        first, *others = self._points[card]
        if not any(self.sides[card] * (first.pull - one.pull) > abs(first.pull) / 3 for one in others):
            return None
        cost = self._crossing(card) if self._is_bracketed(card) else self._mildest_of_the_best(card)
        if card in self._too_cheap:
            cost = max(cost, self._too_cheap[card] + 1)
            return cost if cost < first.cost else None
        return cost

    def highest_tried(self, card: int) -> int | None:
        return max((round(one.cost) for one in self._points[card][1:]), default=None)

    def helped(self, alpha: float) -> set[int]:
        """Return the weak cards that have a fair cost, and that players are shown to use more at a lower one.

        Near its fair cost some players may pass a card over. It then gets a second test, at the first trial's cost.
        """

        def used_more(trial: Trial, card: int, rate: float) -> bool:
            gain = intervals.difference(trial.use_estimate(card, rate), self._screen.use_estimate(card, rate))
            return (gain.low or 0.0) > 0

        weak = {card for card in self.tried if self.sides[card] < 0 and self.fair_cost(card) is not None}
        shown = {card for card in weak if self.last and used_more(self.last, card, alpha * (1 - SECOND_TEST))}
        if doubtful := {card for card in weak - shown if self._first_tried.get(card, math.inf) < self.tried[card]}:
            again = self.lab.trial("costs", [], self._first_tried)
            shown |= {card for card in doubtful if used_more(again, card, alpha * SECOND_TEST)}
        return shown

    def confirm(self, costs: Mapping[int, int]) -> dict[int, int]:
        """Return costs that, all together and on fresh games, each bring a card nearer to its peers.

        They are among those given, except that one which goes too far in the first round is interpolated anew.
        """
        kept = dict(costs)
        for done in range(CONFIRMING_ROUNDS):
            if not kept:
                break
            self._try(kept, quick=False)
            nearer = {card: cost for card, cost in kept.items() if self._came_nearer(card)}
            if not done:
                nearer |= self._stepped_back(kept)
            if nearer == kept:
                return kept
            kept = nearer
        return {}

    def _came_nearer(self, card: int) -> bool:
        return abs(self._points[card][-1].pull) < abs(self._points[card][0].pull)

    def _stepped_back(self, costs: Mapping[int, int]) -> dict[int, int]:
        """Return a milder cost for each card that the last trial took past its peers, if there is a likelier one."""
        past = {card: self.fair_cost(card) for card in costs if self.sides[card] * self._points[card][-1].pull < 0}
        return {
            card: cost
            for card, cost in past.items()
            if cost is not None and self.sides[card] * (costs[card] - cost) > 0
        }

    def _try(self, costs: Mapping[int, int], quick: bool) -> Trial:
        barred = [card for card in costs if card in self._by_worth or (self.sides[card] < 0 and not quick)]
        trial = self.lab.trial("costs", [(card,) for card in barred], costs, quick)
        for card, cost in costs.items():
            worth = trial.worth(card, self._spread) if card in barred else Estimate()
            self._points[card].append(Point(cost, self._pull(trial, card, worth.value or 0.0)))
            if self.sides[card] < 0 and (worth.low or 0.0) > self.norms[card].outlying_worth:
                self._too_cheap[card] = max(cost, self._too_cheap.get(card, 0))
        return trial

    def _pull(self, trial: Trial, card: int, worth: float) -> float:
        """Return how far a card is from its peers, on a scale on which that is about linear in its cost."""
        norm = self.norms[card]
        if card in self._by_worth:
            return math.sqrt(max(worth, 0.0) / ((norm.usual_worth + norm.high_worth) / 2 or 1.0)) - 1
        use = trial.use.mean(axis=0)
        return math.sqrt(use[card] / max(usual_use(trial.cards, use, card, norm.peers), 1e-9)) - 1

    def _is_bracketed(self, card: int) -> bool:
        return any(self.sides[card] * point.pull <= 0 for point in self._points[card][1:])

    def _mildest_of_the_best(self, card: int) -> int:
        """Return the tried cost nearest to the card's own that did about as well as any."""
        first, *others = self._points[card]
        enough = min(abs(one.pull) for one in others) + AS_WELL * abs(first.pull)
        return round(
            min((one.cost for one in others if abs(one.pull) <= enough), key=lambda cost: abs(cost - first.cost))
        )

    def _crossing(self, card: int) -> int:
        """Return the whole cost nearest to where the pull passes 0, which is not the card's own."""
        side, (first, *others) = self.sides[card], self._points[card]
        beyond = min((one for one in others if side * one.pull <= 0), key=lambda one: side * one.cost)
        short = max(
            (one for one in (first, *others) if side * one.cost < side * beyond.cost), key=lambda one: side * one.cost
        )
        part = short.pull / (short.pull - beyond.pull) if side * short.pull > 0 else 0.0
        cost = round(short.cost + part * (beyond.cost - short.cost))
        return max(cost, math.floor(first.cost) + 1) if side > 0 else min(cost, math.ceil(first.cost) - 1)

    def _next_cost(self, card: int) -> int:
        if self._is_bracketed(card):
            return self._crossing(card)
        points, curve_cost = self._points[card], self.norms[card].curve_cost
        cost, suggested = points[-1].cost, [] if curve_cost is None else [curve_cost]
        if self.sides[card] < 0:
            return min(math.ceil(cost / 2), math.ceil(cost) - 1, *suggested) if cost else 0
        times, least = (2, MIN_FIRST_RISE) if len(points) == 1 else (1.5, 1)
        return max(round(cost * times), math.floor(cost) + least, *suggested)

    def _may_try(self, card: int, cost: int) -> bool:
        return cost >= 0 and cost != self.lab.cards.cost(card) and self.lab.allows(card, cost)
