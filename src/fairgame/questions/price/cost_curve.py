"""The cost curve of a sheet: what each card would cost if it were priced like the others, going by its columns alone.

It plays no games, and knows nothing of effects that no column gives. So it raises suspicions, and settles none.
"""

from enum import IntEnum
from typing import NamedTuple

import numpy as np

from fairgame.arrays import Float64s, Int64s
from fairgame.authoring.sheets import columns_of
from fairgame.questions.price.card_set import CardSet

PENALTY = 0.05  # of the ridge regression. Costs often follow a formula, and more would flatten it
SPARE_CARDS = 5  # beyond one for each column, that a curve needs
TRIMMED = 0.2  # the share of the cards that the curve leaves out, so that one wrong cost does not hide another
DEVIATIONS, MIN_DEVIATION = 3.0, 0.05  # a cost is off the curve beyond so many, which are at least so large
MIN_RATIO = 1.35  # and beyond this ratio, with 1 added to both costs
MAD_TO_DEVIATION = 1.4826


class Fit(NamedTuple):
    """For each card, the prediction of a fit that left it out, and how many times less sure than usual that is."""

    predicted: Float64s
    doubt: Float64s


def features_of(cards: CardSet) -> Float64s:
    """Return what the sheet says that each card does, in columns of about unit spread. Costs are no part of it."""
    parts = [np.zeros((len(cards), 0))]
    for name, cells in columns_of(cards.sheet).items():
        if name not in cards.cost_columns and np.ptp(column := cards.numbers([name])):
            parts.append(column == np.unique(column) if isinstance(cells[0], IntEnum) else column / column.std())
    return np.hstack(parts)


def ridge_fit(features: Float64s, targets: Float64s, known: Int64s, penalty: float = PENALTY) -> Fit:
    """Fit a ridge regression to the `known` cards, and predict every card from the others among those."""
    design = np.column_stack([np.ones(len(targets)), features])
    inverse = np.linalg.inv(design[known].T @ design[known] + penalty * np.diag([0, *[1] * features.shape[1]]))
    errors = targets - design @ (inverse @ design[known].T @ targets[known])
    leverage = ((design @ inverse) * design).sum(axis=1)
    variance = 1 + leverage
    variance[known] = 1 / (1 - leverage[known])
    errors[known] *= variance[known]
    return Fit(targets - errors, np.sqrt(variance))


def off_the_curve(features: Float64s, costs: Float64s) -> dict[int, int]:
    """Return the cards that cost far less or far more than their columns predict, each with the prediction.

    Costs may add up over the columns, or multiply. The curve that fits better is used. Where the card that is most like
    one is off the same way, it is the curve that is wrong.
    """
    if not 0 < features.shape[1] <= len(costs) - SPARE_CARDS:
        return {}
    costs = np.maximum(costs, 0)
    added, multiplied = _trimmed_fit(features, costs), _trimmed_fit(features, np.log1p(costs))
    fits = added._replace(predicted=np.log1p(np.maximum(added.predicted, 0))), multiplied
    gaps, doubt = min(
        ((fit.predicted - np.log1p(costs), fit.doubt) for fit in fits), key=lambda one: np.median(np.abs(one[0]))
    )
    deviation = max(MAD_TO_DEVIATION * float(np.median(np.abs(gaps) / doubt)), MIN_DEVIATION)
    is_off = np.abs(gaps) > np.maximum(DEVIATIONS * deviation * doubt, np.log(MIN_RATIO))
    is_off &= gaps[_most_alike(features)] * gaps < gaps**2 / 2
    predicted = np.expm1(np.maximum(np.log1p(costs) + gaps, 0)).round()
    return {card: int(predicted[card]) for card in np.flatnonzero(is_off & (predicted != costs)).tolist()}


def _trimmed_fit(features: Float64s, targets: Float64s) -> Fit:
    """Return a fit without the cards that suit it least, which are dropped one at a time."""
    known = np.arange(len(targets))
    for _ in range(round(TRIMMED * len(targets))):
        fit = ridge_fit(features, targets, known)
        known = np.delete(known, (np.abs(targets - fit.predicted) / fit.doubt)[known].argmax())
    return ridge_fit(features, targets, known)


def _most_alike(features: Float64s) -> list[int]:
    """Return, for each card, the nearest one whose columns are not just the same."""
    distances = (np.linalg.norm(features - own, axis=1) for own in features)
    return [int(np.where(one > 0, one, np.inf).argmin()) for one in distances]
