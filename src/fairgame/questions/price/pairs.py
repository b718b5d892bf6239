"""Finds the pairs of cards that are worth more together than apart."""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from fairgame.questions.price.trials import Arm, Trial
from fairgame.stats.intervals import Estimate

TRIED_EACH_WAY = 2  # pairs, of those that win more together and of those that are both dear to lose
MIN_Z, MIN_TOGETHER = 3.5, 30  # for a pair to be tried for winning together: its z-score, and the seats that had both
MAX_SEATS = 100_000  # that the screen reads
# A chance of winning is not a sum, so any two strong cards interact a little. A pair needs more than that:
MIN_PART = 0.4  # of what a seat loses without both


@dataclass(frozen=True)
class Pair:
    """What a seat loses without one card, the other and both. `extra` is what they are worth only together."""

    cards: tuple[int, int]
    without_each: tuple[Estimate, Estimate]
    without_both: Estimate
    extra: Estimate


def likely_pairs(screen: Trial, worths: Sequence[Estimate]) -> list[tuple[int, int]]:
    """Return the few pairs that are worth an experiment."""
    each = MAX_SEATS // len(screen.players)
    held = np.hstack([games.marks.taken[:, :each] > 0 for games in screen.players]).astype(np.float32)
    payoffs = np.concatenate([games.payoffs[:each] for games in screen.players])
    shares = held.mean(axis=1, keepdims=True)
    centred = held - shares
    effects = np.linalg.lstsq((centred @ centred.T).astype(float), centred @ payoffs, rcond=1e-6)[0]
    residuals = (payoffs - payoffs.mean() - effects @ centred).astype(np.float32)
    # The score test of each product of two cards, beside a sum of the cards' own effects.
    z = (centred * residuals) @ centred.T / np.sqrt(np.maximum((centred * residuals) ** 2 @ (centred**2).T, 1e-12))
    together = held @ held.T
    pairs = [pair for pair in itertools.combinations(range(len(held)), 2) if together[pair] >= MIN_TOGETHER]
    winning = sorted((pair for pair in pairs if z[pair] > MIN_Z), key=lambda pair: -z[pair])

    def needed(pair: tuple[int, int]) -> float:
        """A true pair is mostly held together, and the loss of either card is the loss of the pair."""
        return min(worths[card].low or 0.0 for card in pair) * float(
            together[pair] / together.diagonal()[list(pair)].max()
        )

    dear = sorted((pair for pair in pairs if needed(pair) > 0), key=needed, reverse=True)
    return list(dict.fromkeys([*winning[:TRIED_EACH_WAY], *dear[:TRIED_EACH_WAY]]))


def arms_of(pairs: Sequence[tuple[int, int]]) -> list[Arm]:
    return [arm for one, other in pairs for arm in ((one,), (other,), (one, other))]


def confirm_pairs(trial: Trial, pairs: Sequence[tuple[int, int]], spread: float, alpha: float) -> list[Pair]:
    """Return the pairs that a trial with their arms confirms, the strongest first."""
    found, usual = [], float(np.mean([games.payoffs[games.arms == 0].mean() for games in trial.players]))
    for one, other in pairs:
        extra = trial.contrast({(): 1, (one,): -1, (other,): -1, (one, other): 1}, spread, alpha)
        both = trial.contrast({(): 1, (one, other): -1}, spread)
        each = trial.worth(one, spread), trial.worth(other, spread)
        # No seat can lose more than its share, so two cards that have nothing to do with each other overlap so much.
        overlap = 0.0 if trial.match.for_score else (each[0].value or 0.0) * (each[1].value or 0.0) / (usual or 1.0)
        if (extra.low or 0.0) > max(overlap, 0.0) and (extra.value or 0.0) >= MIN_PART * (both.value or 0.0):
            found.append(Pair((one, other), each, both, extra))
    return sorted(found, key=lambda pair: -(pair.extra.value or 0.0))
