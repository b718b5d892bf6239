"""What is usual for a card's kind, and so how far out a card must be to be called strong or weak."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import IntEnum

import numpy as np

from fairgame.arrays import Float64s
from fairgame.authoring.sheets import columns_of
from fairgame.questions.price.card_set import CardSet
from fairgame.questions.price.trials import Trial
from fairgame.stats.intervals import Estimate

MIN_PEERS = 3  # with fewer others of its kind, a card is held against all, and only a must-have is strong
WEAK_USE = 0.3  # a card is weak if it is used less than this part of what its peers are on average
MIN_FITTED = 12  # with so many peers, a card is also held against what its columns predict
RIDGE, OUTLYING = 0.5, 3.5  # the penalty of that regression, and the deviations at which a card stands out
BARGAIN = 3.0  # deviations under the cost that its columns predict, at which a card's limit of worth is lowered
DEAD_KIND = 0.1  # a kind that is used less than this part of what all cards are is no yardstick either
MIN_EXCESS = 0.02  # of worth over its peers' median, as a part of an even share or of a score's deviation
MUST_HAVE_USE = 0.9  # a card that so many seats take has a lower limit, which other strong cards cannot raise
MUST_HAVE_TIMES = 3  # that limit, over the median worth of the peers that cost more, or else the most of theirs
MUST_HAVE_WORTH, STAPLE_WORTH = 0.25, 0.55  # and its least, in the units of the last: for a real kind, and any other


@dataclass(frozen=True)
class Norm:
    """What a card is held against.

    Its peers have a `usual_worth` and a `usual_use`. It looks weak under `low_use`. It stands out if its worth is over
    `outlying_worth`, or if it is used more than `outlying_use` and its worth is over `high_worth`.
    A card that nearly every seat takes also stands out over `must_have_worth`, and is not fine over `needed_worth`.
    """

    peers: tuple[int, ...]
    of_own_kind: bool
    usual_worth: float
    high_worth: float
    outlying_worth: float
    usual_use: float
    low_use: float
    outlying_use: float
    must_have_worth: float
    needed_worth: float
    is_bargain: bool = False  # whether it costs far less than the sheet's other cards suggest
    by_columns: bool = False  # whether its limits of worth come from what its columns predict

    def worth_limit(self, use: float) -> float:
        """Return the worth above which a card that is used so much stands out."""
        fence = self.high_worth if use > self.outlying_use else self.outlying_worth
        return min(fence if self.of_own_kind else math.inf, self._lowered_limit(use))

    def confirming_worth(self, use: float) -> float:
        """Return the worth that a card which stands out must be shown to exceed."""
        return self.usual_worth if self.is_bargain else min(self.high_worth, 2 / 3 * self._lowered_limit(use))

    def admits(self, use: Estimate, worth: Estimate) -> bool:
        """Say whether a card is known to be within its limits."""
        most = min(self.outlying_worth, self._lowered_limit(use.value or 0.0))
        if (use.value or 0.0) > MUST_HAVE_USE:  # other cards like it may have raised the fence
            most = min(most, self.needed_worth)
        return (use.low or 0.0) >= self.low_use and (worth.high or 0.0) <= most

    def holds_use(self, before: float, after: float) -> bool:
        """Say whether a change of other cards has left this one neither unused nor a must-have."""
        return after >= self.low_use and not before <= MUST_HAVE_USE < after

    def _lowered_limit(self, use: float) -> float:
        limit = self.must_have_worth if use > MUST_HAVE_USE else math.inf
        return min(limit, (self.usual_worth + self.high_worth) / 2) if self.is_bargain else limit


def norms_of(screen: Trial, worths: Float64s) -> list[Norm]:
    """Return the norm of each card. The limits are Tukey's fences over its peers, which leave out the card itself."""
    cards, match, use = screen.cards, screen.match, screen.use.mean(axis=0)
    payoffs = screen.players[0].payoffs
    unit = float(payoffs.std()) if match.for_score else 0.5 if match.has_no_rivals else 1 / match.seats
    least = MIN_EXCESS * unit
    norms, features = [], _features(cards)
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
                outlying_use=float(many + 1.5 * (many - few)),
                must_have_worth=must_have,
                needed_worth=needed,
            )
        )
        if of_own_kind and len(peers) >= MIN_FITTED and features.shape[1]:
            norms[-1] = _by_columns(norms[-1], features, card, worths, use, least)
        if of_own_kind and len(others) >= 2 * MIN_FITTED and features.shape[1] and use[card] > norms[-1].usual_use:
            norms[-1] = replace(norms[-1], is_bargain=_is_bargain(cards, features, card, others))
    return norms


def _is_bargain(cards: CardSet, features: Float64s, card: int, others: list[int]) -> bool:
    costs = np.log1p([max(cards.cost(one), 0) for one in range(len(cards))])
    usual, deviation = _predict(features[others], costs[others], features[card])
    return bool(costs[card] < usual - BARGAIN * max(deviation, 0.05))


def _by_columns(norm: Norm, features: Float64s, card: int, worths: Float64s, use: Float64s, least: float) -> Norm:
    """Return a norm that is tightened to what peers with like columns are worth, and how much they are used."""
    peers = list(norm.peers)
    middle, deviation = _predict(features[peers], np.sqrt(np.maximum(worths[peers], 0)), features[card])
    usual, high, outlying = (max(middle + steps * deviation, 0.0) ** 2 for steps in (0, OUTLYING / 2, OUTLYING))
    if (outlying := max(outlying, 1.5 * usual, usual + least, norm.usual_worth)) < norm.outlying_worth:
        high = min(max(high, usual + least / 2), norm.high_worth)
        norm = replace(norm, usual_worth=usual, high_worth=high, outlying_worth=outlying, by_columns=True)
    middle, deviation = _predict(features[peers], np.sqrt(use[peers]), features[card])
    low_use = min(max(middle - OUTLYING * deviation, 0.0) ** 2, middle**2 / 2, 2 * norm.low_use)
    return replace(norm, low_use=max(norm.low_use, low_use))


def _features(cards: CardSet) -> Float64s:
    """Return what the sheet says that each card does, in columns of about unit spread. Costs are no part of it."""
    parts = [np.zeros((len(cards), 0))]
    for name, cells in columns_of(cards.sheet).items():
        if name not in cards.cost_columns and np.ptp(column := cards.numbers([name])):
            parts.append(column == np.unique(column) if isinstance(cells[0], IntEnum) else column / column.std())
    return np.hstack(parts)


def _predict(features: Float64s, targets: Float64s, wanted: Float64s) -> tuple[float, float]:
    """Return a ridge regression's prediction, and a robust standard deviation of its leave-one-out errors."""
    design = np.column_stack([np.ones(len(targets)), features - wanted])
    inverse = np.linalg.inv(design.T @ design + RIDGE * np.diag([0, *[1] * features.shape[1]]))
    weights = inverse @ design.T @ targets
    errors = (targets - design @ weights) / (1 - np.einsum("ij,jk,ik->i", design, inverse, design))
    return float(weights[0]), float(1.4826 * np.median(np.abs(errors)))


def usual_use(cards: CardSet, use: Float64s, card: int, peers: Sequence[int]) -> float:
    """Return how much a card would be used if it were like its peers. One with fewer copies may be used less."""
    return float(use[list(peers)].mean()) * min(_relative_supply(cards, card, peers), 1)


def _relative_supply(cards: CardSet, card: int, peers: Sequence[int]) -> float:
    return float(cards.copies[card] / cards.copies[list(peers)].mean())
