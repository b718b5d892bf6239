"""Plays games in which seats are barred from cards at random, and estimates how much each card is used and is worth.

A bar changes nothing until its seat first wants the card. So the loss from a bar is the chance of that, times the
difference in payoff between the seats that wanted it with and without the bar. That is far more precise than the
difference over all seats, and as unbiased.
"""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from fairgame.arrays import Float64s, Int64s
from fairgame.concurrency import cached_property, side_by_side
from fairgame.engine.runtime.bars import Mark
from fairgame.evaluation.marked_games import Bools, MarkedGames, marked_games
from fairgame.questions.price.card_set import CardSet
from fairgame.questions.price.over_players import mean_over_players, share_over_players
from fairgame.simulation.runs import Run
from fairgame.stats.intervals import DEFAULT_ALPHA, Estimate

Arm = tuple[int, ...]  # the cards from which one seat is barred in a game
MAX_ARMS = 16  # with no more cards, a game has one arm at most, so that no bar disturbs another
SCREEN_CHANCE, ARM_CHANCE = 0.1, 1 / 3  # of each bar, where they are drawn independently
MANY_CARDS = 40
RARELY = 0.02  # a result is foregone if no more of the games end otherwise
MAX_CELLS = 60_000_000  # games times seats times cards, which are kept in memory


@dataclass(frozen=True)
class PlayerGames:
    """The games of one trained player, with an entry for each seat of each game. `marks` has a row for each card."""

    payoffs: Float64s
    arms: Int64s  # of each entry: 0 for no arm or for independent bars, and -1 for a rival of the barred seat
    marks: MarkedGames

    @cached_property
    def wanted(self) -> Bools:
        return self.marks.wanted

    @cached_property
    def barred(self) -> Bools:
        return self.marks.barred


class Trial:
    """Games of one or more players. One seat of a game is barred by `arms`, or with None every seat from any card.

    In a large sheet bars hardly bear on each other, so a seat gets several at once, as in a factorial experiment.
    """

    def __init__(self, run: Run, cards: CardSet, arms: Sequence[Arm] | None) -> None:
        self.match, self.cards = run.match, cards
        if arms is None and len(cards) <= MAX_ARMS:
            arms = [(card,) for card in range(len(cards))]
        self._chances = np.full(len(cards), SCREEN_CHANCE if arms is None else 0.0)
        self._chances[[card for arm in arms or () for card in arm]] = ARM_CHANCE
        self._bars_all = arms is None
        self._arms = [(), *dict.fromkeys(arms)] if arms is not None and (len(cards) <= MANY_CARDS or not arms) else None
        run = run._replace(n=min(run.n, MAX_CELLS // run.match.seats // len(cards)))
        self.games = run.n
        # Every arm is held against the games with no bars, so those get the square root of their number.
        controls = max(round(math.sqrt(len(arms or ()))), 1)
        self._cycle = np.array([*[0] * controls, *range(1, len(self._arms or ()))])
        self.players = side_by_side([partial(self._play, part) for part in run.parts()])

    def _play(self, run: Run) -> PlayerGames:
        seats, count = run.match.seats, len(self.cards)
        table = np.zeros((len(self._arms or ()), count), bool)
        for place, arm in enumerate(self._arms or ()):
            table[place, list(arm)] = True

        def arms_of(first: int, games: int) -> Int64s:
            numbers = np.arange(first, first + games)[:, None]
            is_subject = numbers % seats == np.arange(seats)
            if self._arms is None:
                return np.where(is_subject | self._bars_all, 0, -1)
            arm = self._cycle[numbers // seats % len(self._cycle)]
            return np.where((arm == 0) | is_subject, arm, -1)

        def bars(first: int, games: int) -> Bools:
            if self._arms is None:
                drawn = np.random.default_rng([run.seed, first]).random((games, seats, count), np.float32)
                return (drawn < self._chances) & (arms_of(first, games)[:, :, None] == 0)
            return table[np.maximum(arms_of(first, games), 0)]

        chunks = list(marked_games(run, list(self.cards.moves), bars))
        payoffs = np.concatenate([chunk.payoffs for chunk in chunks]).ravel()
        marks = np.concatenate([chunk.marks.reshape(-1, count).T for chunk in chunks], axis=1)
        return PlayerGames(payoffs, arms_of(run.first, run.n).ravel(), MarkedGames(run.first, payoffs, marks))

    @cached_property
    def _counts(self) -> Float64s:
        """By player and card, in games that no arm disturbs: the seats, those offered it, and those that wanted it."""
        counts = []
        for games in self.players:
            usual = games.arms == 0
            offered, wanted = (marks[:, usual].sum(axis=1) for marks in (games.marks.offered, games.wanted))
            counts.append([np.full(len(self.cards), usual.sum()), offered, wanted])
        return np.array(counts, float).transpose(1, 0, 2)

    @cached_property
    def use(self) -> Float64s:
        """By player and card, the share of seats that choose it in a game. Identical cards share their mean."""
        seats, _, wanted = self._counts
        shares = wanted / np.maximum(seats, 1)
        return np.column_stack([shares[:, twins].mean(axis=1) for twins in self.cards.twins])

    @property
    def is_offered(self) -> Bools:
        return self._counts[1].any(axis=0)

    @property
    def is_foregone(self) -> bool:
        """Whether each seat nearly always gets the same payoff, whichever card it is barred from."""
        for games in self.players:
            by_seat = games.payoffs.reshape(-1, self.match.seats)
            is_unusual = (by_seat != np.median(by_seat, axis=0)).ravel()
            if any(is_unusual[barred].sum() > RARELY * barred.sum() for barred in games.barred):
                return False
        return True

    def use_estimate(self, card: int, alpha: float = DEFAULT_ALPHA) -> Estimate:
        return share_over_players(self.use, self._counts[0], card, alpha)

    def taken(self, card: int) -> Estimate:
        """Return the share of the seats that could take a card at some time, which did."""
        _, offered, wanted = self._counts
        if not offered[:, card].any():
            return Estimate()
        pooled = wanted.sum(axis=0) / np.maximum(offered.sum(axis=0), 1)
        return share_over_players(
            np.where(offered > 0, wanted / np.maximum(offered, 1), pooled), offered, card, DEFAULT_ALPHA
        )

    def leak(self, card: int) -> float:
        """Return the share of the seats that a bar on a card stopped, and that had to take it all the same."""
        stopped = [games.barred[card] & games.wanted[card] for games in self.players]
        leaked = sum(
            np.count_nonzero(games.marks.marks[card][own] >= Mark.TAKEN)
            for games, own in zip(self.players, stopped, strict=True)
        )
        return leaked / max(sum(map(np.count_nonzero, stopped)), 1)

    def worth(self, card: int, spread: float, alpha: float = DEFAULT_ALPHA) -> Estimate:
        """Return what a seat loses without a card. `spread` is how far players differ, as a part of that."""
        worth = self.contrast({(): 1, (card,): -1}, spread, alpha)
        return worth._replace(high=min(worth.high or 0.0, max(self._most_to_lose, worth.value or 0.0)))

    @cached_property
    def _most_to_lose(self) -> float:
        return max(float(games.payoffs[games.arms == 0].mean() - games.payoffs.min()) for games in self.players)

    def contrast(self, weights: Mapping[Arm, float], spread: float, alpha: float = DEFAULT_ALPHA) -> Estimate:
        """Return a sum of the mean payoffs under some arms, whose weights add up to 0."""
        return mean_over_players(*self._contrast_by_player(weights), spread, alpha)

    @cached_property
    def spread(self) -> float:
        """How far players differ in a card's worth beyond sampling error, as a part of it, over all the cards."""
        if len(self.players) == 1:
            return 0.0
        means, variances = np.array(
            [self._contrast_by_player({(): 1, (card,): -1}) for card in range(len(self.cards))]
        ).transpose(1, 0, 2)
        excess = float((means.var(axis=1, ddof=1) - variances.mean(axis=1)).sum())
        return min(math.sqrt(max(excess, 0.0) / max(float((means.mean(axis=1) ** 2).sum()), 1e-12)), 1.0)

    def _contrast_by_player(self, weights: Mapping[Arm, float]) -> tuple[Float64s, Float64s]:
        """Return each player's estimate of a contrast, and its variance."""
        cards = sorted({card for arm in weights for card in arm})
        found = []
        for games in self.players:
            groups = {arm: self._seats_of(games, arm, cards) for arm in weights}
            wanted = games.wanted[cards].any(axis=0)
            among = np.any(list(groups.values()), axis=0)
            seats = max(int(among.sum()), 1)
            chance = np.count_nonzero(wanted & among) / seats
            samples = [games.payoffs[wanted & group] for group in groups.values()]
            usual = float(games.payoffs.var())
            if min(map(len, samples)) == 0:  # so little is known that the difference may be anything
                found.append((0.0, (chance + 3 / seats) ** 2 * usual))
                continue
            gap = sum(weight * one.mean() for weight, one in zip(weights.values(), samples, strict=True))
            noise = sum((one.var() * len(one) + 4 * usual) / (len(one) + 3) / len(one) for one in samples)
            found.append((chance * gap, chance**2 * noise + gap**2 * chance * (1 - chance) / seats))
        means, variances = np.array(found).T
        return means, variances

    def _seats_of(self, games: PlayerGames, arm: Arm, cards: Sequence[int]) -> Bools:
        """Return the entries that are barred from just these of some cards."""
        if self._arms is not None:
            return np.asarray(games.arms == self._arms.index(arm))
        return np.all([games.arms == 0, *(games.barred[card] == (card in arm) for card in cards)], axis=0)
