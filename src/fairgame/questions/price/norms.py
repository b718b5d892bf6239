"""What is usual for a card's kind, and so how far out a card must be to be called strong or weak."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from fairgame.arrays import Float64s
from fairgame.questions.price.card_set import CardSet
from fairgame.questions.price.cost_curve import MAD_TO_DEVIATION, features_of, off_the_curve, ridge_fit
from fairgame.questions.price.trials import Trial
from fairgame.stats.intervals import Estimate

MIN_PEERS = 3  # with fewer others of its kind, a card is held against all, and only a must-have is strong
WEAK_USE = 0.3  # a card is weak if it is used less than this part of what its peers are on average
OVERPRICED_USE = 0.6  # the same, for a card that costs far more than its columns predict
MIN_POPULAR = 1.1  # the least upper fence of use, over the upper quartile: where every card sells, all are used alike
MIN_FITTED = 12  # with so many peers, its use and worth are also held against what its columns predict
RIDGE, OUTLYING = 0.5, 3.5  # the penalty of that regression, and the deviations at which a card stands out
DEAD_KIND = 0.1  # a kind that is used less than this part of what all cards are is no yardstick either
MIN_EXCESS = 0.02  # of worth over its peers' median, as a part of an even share or of a score's deviation
MUST_HAVE_SHARE = 0.9  # a card taken by so many of the seats that can has a lower limit, which others cannot raise
MUST_HAVE_TIMES = 3  # that limit, over the median worth of the peers that cost more, or else the most of theirs
MUST_HAVE_WORTH, STAPLE_WORTH = 0.25, 0.55  # and its least, in the units of the last: for a real kind, and any other


@dataclass(frozen=True)
class Norm:
    """What a card is held against.

    Its peers have a `usual_worth` and a `usual_use`. It looks weak under `low_use`. It stands out if its worth is over
    `outlying_worth`, or over `high_worth` if it `is_popular`. A card that nearly every seat takes when it can
    `is_favourite`. That also stands out over `must_have_worth`, and is not fine over `needed_worth`.
    """

    peers: tuple[int, ...]
    of_own_kind: bool
    usual_worth: float
    high_worth: float
    outlying_worth: float
    usual_use: float
    low_use: float
    must_have_worth: float
    needed_worth: float
    is_popular: bool  # whether it is used beyond its peers' upper fence
    is_favourite: bool
    is_bargain: bool = False  # whether it costs far less than the sheet's other cards suggest, and players agree
    is_overpriced: bool = False  # or far more
    curve_cost: int | None = None  # in either case, the cost that they suggest
    by_columns: bool = False  # whether its limits of worth come from what its columns predict

    @property
    def worth_limit(self) -> float:
        """The worth above which the card stands out."""
        fence = self.high_worth if self.is_popular else self.outlying_worth
        return min(fence if self.of_own_kind else math.inf, self._lowered_limit)

    @property
    def confirming_worth(self) -> float:
        """The worth that a card which stands out must be shown to exceed."""
        return self.usual_worth if self.is_bargain else min(self.high_worth, 2 / 3 * self._lowered_limit)

    def admits(self, use: Estimate, worth: Estimate) -> bool:
        """Say whether the card is known to be within its limits, at a cost that raises no doubt."""
        most = min(self.outlying_worth, self._lowered_limit)
        is_within = (use.low or 0.0) >= self.low_use and (worth.high or 0.0) <= most
        return is_within and self.curve_cost is None and not self.is_needed(worth)

    def is_needed(self, worth: Estimate) -> bool:
        """Say whether the card may be a must-have, though other cards like it have raised its limits."""
        return self.is_favourite and (worth.high or 0.0) > self.needed_worth

    def holds_use(self, before: float, after: float) -> bool:
        """Say whether a change of other cards has left this one neither unused nor used by all."""
        return after >= self.low_use and not before <= MUST_HAVE_SHARE < after

    @property
    def _lowered_limit(self) -> float:
        limit = self.must_have_worth if self.is_favourite else math.inf
        return min(limit, (self.usual_worth + self.high_worth) / 2) if self.is_bargain else limit


def norms_of(screen: Trial, worths: Float64s) -> list[Norm]:
    """Return the norm of each card. The limits are Tukey's fences over its peers, which leave out the card itself."""
    cards, match, use = screen.cards, screen.match, screen.use.mean(axis=0)
    payoffs = screen.players[0].payoffs
    unit = float(payoffs.std()) if match.for_score else 0.5 if match.has_no_rivals else 1 / match.seats
    least = MIN_EXCESS * unit
    norms, features = [], features_of(cards)
    curve_costs = off_the_curve(features, cards.costs.sum(axis=1))
    for card in range(len(cards)):
        others = [one for one in np.flatnonzero(screen.is_offered).tolist() if one not in cards.twins[card]] or [card]
        alike = [one for one in others if cards.kinds[one] == cards.kinds[card]]
        of_own_kind = not cards.kind_column or (
            len(alike) >= MIN_PEERS and use[[card, *alike]].mean() > DEAD_KIND * use[others].mean()
        )
        peers = alike if of_own_kind else others
        supply = _relative_supply(cards, card, peers)
        low, middle, high = np.maximum(np.quantile(worths[peers], [0.25, 0.5, 0.75]), 0) * max(supply, 1)
        few, many = np.quantile(use[peers], [0.25, 0.75]) * max(supply, 1)
        rivals = [one for one in peers if cards.cost(one) > cards.cost(card)]  # the dearest may well be needed by all
        must_have, needed = math.inf, unit * (MUST_HAVE_WORTH if of_own_kind else STAPLE_WORTH)
        if len(rivals) >= MIN_PEERS:
            beyond = min(MUST_HAVE_TIMES * np.median(worths[rivals]), worths[rivals].max())
            must_have = max(float(beyond) * max(supply, 1), needed)
        norms.append(
            Norm(
                peers=tuple(peers),
                of_own_kind=of_own_kind,
                usual_worth=float(middle),
                high_worth=float(max(high, 1.5 * middle, middle + least / 2)),
                outlying_worth=float(max(high + 1.5 * (high - low), 2 * middle, middle + least)),
                usual_use=usual_use(cards, use, card, peers),
                low_use=WEAK_USE * usual_use(cards, use, card, peers),
                must_have_worth=must_have,
                needed_worth=needed,
                is_popular=bool(use[card] > max(many + 1.5 * (many - few), MIN_POPULAR * many)),
                is_favourite=(screen.taken(card).value or 0.0) > MUST_HAVE_SHARE,
            )
        )
        if of_own_kind and len(peers) >= MIN_FITTED and features.shape[1]:
            norms[-1] = _by_columns(norms[-1], features, card, worths, use, least)
        if of_own_kind and card in curve_costs:
            norms[-1] = _by_cost(norms[-1], cards.cost(card), curve_costs[card], use[card], worths[card])
    return norms


def _by_cost(norm: Norm, cost: float, curve_cost: int, use: float, worth: float) -> Norm:
    """Return a norm that is tightened for a cost far off the curve, unless both use and worth bear that cost out."""
    if cost < curve_cost and (use > norm.usual_use or worth > norm.usual_worth):
        return replace(norm, is_bargain=True, curve_cost=curve_cost)
    if cost > curve_cost and (use < norm.usual_use or worth < norm.usual_worth):
        low_use = max(norm.low_use, OVERPRICED_USE * norm.usual_use)
        return replace(norm, is_overpriced=True, curve_cost=curve_cost, low_use=low_use)
    return norm


def _by_columns(norm: Norm, features: Float64s, card: int, worths: Float64s, use: Float64s, least: float) -> Norm:
    """Return a norm that is tightened to what peers with like columns are worth, and how much they are used."""
    middle, deviation = _predict(features, np.sqrt(np.maximum(worths, 0)), norm.peers, card)
    usual, high, outlying = (max(middle + steps * deviation, 0.0) ** 2 for steps in (0, OUTLYING / 2, OUTLYING))
    if (outlying := max(outlying, 1.5 * usual, usual + least, norm.usual_worth)) < norm.outlying_worth:
        high = min(max(high, usual + least / 2), norm.high_worth)
        norm = replace(norm, usual_worth=usual, high_worth=high, outlying_worth=outlying, by_columns=True)
    middle, deviation = _predict(features, np.sqrt(use), norm.peers, card)
    low_use = min(max(middle - OUTLYING * deviation, 0.0) ** 2, middle**2 / 2, 2 * norm.low_use)
    return replace(norm, low_use=max(norm.low_use, low_use))


def _predict(features: Float64s, targets: Float64s, peers: Sequence[int], card: int) -> tuple[float, float]:
    """Return what its peers predict for a card, and a robust standard deviation of the errors in predicting them."""
    known = np.array(peers)
    predicted = ridge_fit(features, targets, known, RIDGE).predicted
    return float(predicted[card]), MAD_TO_DEVIATION * float(np.median(np.abs(targets - predicted)[known]))


def usual_use(cards: CardSet, use: Float64s, card: int, peers: Sequence[int]) -> float:
    """Return how much a card would be used if it were like its peers. One with fewer copies may be used less."""
    return float(use[list(peers)].mean()) * min(_relative_supply(cards, card, peers), 1)


def _relative_supply(cards: CardSet, card: int, peers: Sequence[int]) -> float:
    return float(cards.copies[card] / cards.copies[list(peers)].mean())
