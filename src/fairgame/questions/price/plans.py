"""Groups the games of good players into plans by what they take: k-means, with the silhouette to choose k."""

import warnings
from dataclasses import dataclass
from enum import IntEnum

import numpy as np

from fairgame.arrays import Float64s, Int64s
from fairgame.authoring import values
from fairgame.authoring.sheets import columns_of
from fairgame.concurrency import exclusively
from fairgame.engine.runtime.bars import Mark
from fairgame.evaluation.gains import estimate_of
from fairgame.questions.price.card_set import CardSet
from fairgame.questions.price.trials import Trial
from fairgame.stats.intervals import Estimate

MAX_PLANS = 5
MAX_SEATS, FITTED_SEATS = 10_000, 1500  # for each player, and in all for finding the groups
MIN_SILHOUETTE = 0.25  # below this there is no structure to speak of (Kaufman and Rousseeuw, 1990)
MIN_SHARE = 0.05  # of the seats, for a plan
MANY_CARDS = 30  # in a larger sheet, a plan is also told by the sorts of card that it takes
CORE_USE = 0.8  # a card that so many seats take is part of every plan
NAMED = 3


@dataclass(frozen=True)
class Plan:
    """A group of seats: what it takes more of than the others, with how many a game; its share; and its payoff."""

    marks: tuple[tuple[str, float], ...]
    share: float
    result: Estimate


def find_plans(screen: Trial) -> tuple[Plan, ...]:
    """Return the plans, the commonest first. There is just one if the games fall into no groups."""
    usual = [np.flatnonzero(games.arms == 0)[:MAX_SEATS] for games in screen.players]
    taken = np.vstack(
        [games.marks.marks[:, seats].T // Mark.TAKEN for games, seats in zip(screen.players, usual, strict=True)]
    )
    payoffs = np.concatenate([games.payoffs[seats] for games, seats in zip(screen.players, usual, strict=True)])
    names, sorts = _features(screen.cards)
    counts = taken @ sorts
    groups = _cluster(np.sqrt(counts))
    if not groups.any():
        use = (taken > 0).mean(axis=0)
        core = [card for card in np.argsort(-taken.mean(axis=0), kind="stable") if use[card] >= CORE_USE]
        marks = tuple((screen.cards.names[card], float(taken[:, card].mean())) for card in core)
        return (Plan(marks, 1.0, estimate_of(screen.match, payoffs)),)
    plans = []
    for group in np.unique(groups):
        own, others = counts[groups == group].mean(axis=0), counts[groups != group].mean(axis=0)
        lead = np.sqrt(own) - np.sqrt(others)
        telling = [one for one in np.argsort(-lead, kind="stable")[:NAMED] if lead[one] > max(lead.max() / 3, 0.1)]
        result = estimate_of(screen.match, payoffs[groups == group], len(screen.players))
        plans.append(
            Plan(tuple((names[one], float(own[one])) for one in telling), float((groups == group).mean()), result)
        )
    return tuple(sorted(plans, key=lambda plan: -plan.share))


def _features(cards: CardSet) -> tuple[list[str], Float64s]:
    """Return what plans are told by, and how each card counts towards each: the cards, or else their sorts."""
    sorts: dict[str, list[bool]] = {}
    for column, cells in columns_of(cards.sheet).items():
        if isinstance(cells[0], IntEnum) and len(cards) > MANY_CARDS:
            own = [cells[row] for row in cards.rows]
            sorts |= {f"{column}: {values.to_text(sort)}": [cell == sort for cell in own] for sort in sorted(set(own))}
    if not sorts:
        return cards.names, np.eye(len(cards))
    return list(sorts), np.array(list(sorts.values()), float).T


def _cluster(points: Float64s) -> Int64s:
    """Return the group of each point."""
    with exclusively("import"):  # slow, and most games have no cards
        from scipy.cluster.vq import kmeans2, vq
        from scipy.spatial.distance import cdist

    fitted = points[:: max(len(points) // FITTED_SEATS, 1)]
    distances = cdist(fitted, fitted)
    best, best_score = np.zeros(len(points), np.int64), MIN_SILHOUETTE
    for count in range(2, min(MAX_PLANS, len(np.unique(fitted, axis=0))) + 1):
        with exclusively(warnings), warnings.catch_warnings():
            warnings.filterwarnings("ignore", "One of the clusters is empty")  # that is refused below
            centres, groups = kmeans2(fitted, count, 25, minit="++", seed=0)
        if (
            np.bincount(groups, minlength=count).min() >= max(MIN_SHARE * len(fitted), 2)
            and (score := _silhouette(distances, groups)) > best_score
        ):
            best, best_score = vq(points, centres)[0].astype(np.int64), score
    return best


def _silhouette(distances: Float64s, groups: Int64s) -> float:
    members = np.eye(groups.max() + 1)[groups]
    means = distances @ members / np.maximum(members.sum(axis=0) - members, 1)
    own, nearest = (means * members).sum(axis=1), np.where(members > 0, np.inf, means).min(axis=1)
    return float(((nearest - own) / np.maximum(np.maximum(own, nearest), 1e-12)).mean())
