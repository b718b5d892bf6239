"""Prices a set of cards: screens them all, confirms the suspects on fresh games, and finds their fair costs."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Literal

import numpy as np

from fairgame.errors import BeyondSolver, InputError
from fairgame.evaluation.allowance import Allowance
from fairgame.evaluation.batch import Batch
from fairgame.evaluation.costs import seconds_to_solve
from fairgame.evaluation.findings import Finding
from fairgame.evaluation.moves import with_move_barred
from fairgame.evaluation.payoffs import Gap, solved_payoffs
from fairgame.exact.solution import Solution
from fairgame.players.match import Match
from fairgame.questions.price.card_set import CardSet
from fairgame.questions.price.fair_costs import CostSearch
from fairgame.questions.price.lab import Lab
from fairgame.questions.price.norms import Norm, norms_of
from fairgame.questions.price.pairs import Pair, arms_of, confirm_pairs, likely_pairs
from fairgame.questions.price.plans import Plan, find_plans
from fairgame.questions.price.trials import Trial
from fairgame.stats.intervals import DEFAULT_ALPHA, Estimate

Verdict = Literal["strong", "weak", "fine", "undecided"]


@dataclass(frozen=True)
class Request:
    """What a pricing is to cover. It confirms at `most` so many suspects, or just the cards in `focus`."""

    most: int = 16
    focus: Collection[int] = ()
    keep: Collection[int] = ()  # the cards whose costs are left alone
    pairs: bool = True
    mend: bool = False  # whether to confirm the new costs all together


@dataclass(frozen=True)
class PricedCard:
    """One card. A `suspect` looked strong (1) or weak (-1) in the screen, and is `tested` if an experiment followed."""

    taken: Estimate
    use: Estimate
    worth: Estimate
    norm: Norm
    verdict: Verdict
    suspect: int = 0
    tested: bool = False
    fair_cost: int | None = None
    highest_tried: int | None = None  # the highest cost at which a strong card was tried
    leak: float = 0.0
    hangs_on_others: bool = False  # whether it looked fine, and no longer does once the others' costs are mended

    @property
    def severity(self) -> float:
        """How far beyond its limit it is, from 0. A card that is never used has 2, like one of thrice the limit."""
        if self.suspect < 0:
            return 2 - 2 * (self.use.value or 0.0) / self.norm.low_use
        return (self.worth.value or 0.0) / (self.norm.worth_limit or 1e-9) - 1


@dataclass(frozen=True)
class Pricing:
    """The `priced` cards, in the order of `cards`. `mended` has the costs that were confirmed together."""

    match: Match
    cards: CardSet
    priced: tuple[PricedCard, ...]
    games: int  # of the screen
    players: int
    is_exact: bool  # whether the worths are those of best play, solved
    plans: tuple[Plan, ...]
    pairs: tuple[Pair, ...] = ()
    mended: Mapping[int, int] = field(default_factory=dict)

    def with_verdict(self, verdict: Verdict) -> list[int]:
        """Return the cards with a verdict, the worst first."""
        cards = [card for card, one in enumerate(self.priced) if one.verdict == verdict]
        return sorted(cards, key=lambda card: -self.priced[card].severity)

    @property
    def unconfirmed(self) -> list[int]:
        """The cards that may be off, by their play or their cost, and that no experiment has settled."""
        undecided = self.with_verdict("undecided")
        return [card for card in undecided if self.priced[card].suspect or self.priced[card].norm.is_overpriced]

    @property
    def staples(self) -> list[int]:
        """The cards that are no suspects, but are undecided since seats take them on sight and need them."""
        others = sorted({*self.with_verdict("undecided")} - {*self.unconfirmed})
        return [card for card in others if self.priced[card].norm.is_needed(self.priced[card].worth)]

    @property
    def findings(self) -> tuple[Finding, ...]:
        sides: dict[str, Verdict] = {"card_too_strong": "strong", "card_too_weak": "weak"}
        return tuple(Finding(code) for code, verdict in sides.items() if self.with_verdict(verdict))


def price_cards(lab: Lab, request: Request, best: Solution | None = None) -> Pricing:
    """Price the cards of a lab. With the solution of `best` play, their worths are exact if the allowance reaches."""
    count = len(lab.cards)
    screen = lab.trial("screen", None)
    if screen.is_foregone:
        raise InputError(
            f"Nearly every game of {lab.match.game.name} ends the same way, whichever card is barred, so play cannot"
            f" tell a good card from a bad one. To see how it ends, run: {lab.match.command('simulate')}\nMake the"
            " result less certain first. If these players just miss the way to win, price by a strategy that knows it,"
            " with --play."
        )
    exact = best and _exact_worths(lab, best, lab.allowances["exact"])
    worths = exact or [screen.worth(card, screen.spread) for card in range(count)]
    norms = norms_of(screen, np.array([one.value for one in worths]))
    priced = [_screened(screen, card, worths[card], norms[card]) for card in range(count)]
    suspects = _to_test(lab.cards, priced, request)
    barred = [] if exact else [card for card in suspects if priced[card].suspect > 0 or card in request.focus]
    cheapened = [card for card in suspects if priced[card].suspect < 0]
    likely = likely_pairs(screen, worths) if request.pairs else []
    bargains = [card for card in barred if norms[card].is_bargain]  # which may get a second test
    alpha = 2 * DEFAULT_ALPHA / max(len(suspects) + len(likely) + len(bargains), 1)  # each test is on one side
    pairs: list[Pair] = []
    if barred or likely:
        trial = lab.trial("confirm", [*((card,) for card in barred), *arms_of(likely)])
        pairs = confirm_pairs(trial, likely, screen.spread, alpha)
        _judge_bars(trial, priced, barred, screen.spread, alpha)
    if unsettled := [card for card in bargains if priced[card].verdict == "undecided" and priced[card].severity > 0]:
        trial = lab.trial("confirm_again", [(card,) for card in unsettled])
        _judge_bars(trial, priced, unsettled, screen.spread, alpha)
    for card in suspects if exact else ():
        if priced[card].suspect > 0:
            priced[card] = _after_barring(priced[card], worths[card], worths[card])
    mended = _find_costs(lab, screen, priced, cheapened, request, alpha)
    return Pricing(
        lab.match,
        lab.cards,
        tuple(priced),
        screen.games,
        len(screen.players),
        bool(exact),
        find_plans(screen),
        tuple(pairs),
        mended,
    )


def _screened(screen: Trial, card: int, worth: Estimate, norm: Norm) -> PricedCard:
    """Return a card as the screen sees it: fine if it is known to be within both limits, and else undecided."""
    use = screen.use_estimate(card)
    suspect = 0
    if screen.use[:, card].max() < norm.low_use:  # for every player
        suspect = -1
    elif (worth.value or 0.0) > norm.worth_limit or norm.is_bargain:
        suspect = 1
    is_fine = not suspect and norm.admits(use, worth)
    if not screen.is_offered[card] and not screen.cards.cost(card):
        suspect = 0  # it is not for sale
    verdict: Verdict = "fine" if is_fine and screen.is_offered[card] else "undecided"
    return PricedCard(screen.taken(card), use, worth, norm, verdict, suspect, leak=screen.leak(card))


def _to_test(cards: CardSet, priced: Sequence[PricedCard], request: Request) -> list[int]:
    """Return the cards that get an experiment: the worst, taking strong and weak in turn."""
    if request.focus:
        return list(request.focus)
    ranked = sorted(range(len(priced)), key=lambda card: -priced[card].severity)
    strong = [card for card in ranked if priced[card].suspect > 0]
    weak = [card for card in ranked if priced[card].suspect < 0 and cards.cost(card) > 0 and card not in request.keep]
    turns = {card: place for side in (strong, weak) for place, card in enumerate(side)}
    return sorted(turns, key=turns.__getitem__)[: request.most]


def _judge_bars(trial: Trial, priced: list[PricedCard], barred: Sequence[int], spread: float, alpha: float) -> None:
    """Give some cards their worths and verdicts from a trial that barred them, in place."""
    for card in barred:
        priced[card] = _after_barring(priced[card], trial.worth(card, spread), trial.worth(card, spread, alpha))


def _after_barring(card: PricedCard, worth: Estimate, corrected: Estimate) -> PricedCard:
    """Return a card with its worth on fresh games. `corrected` is that at the shared error rate."""
    norm, verdict = card.norm, card.verdict
    if card.suspect >= 0:
        stands_out = (worth.value or 0.0) > norm.worth_limit
        is_fine = norm.admits(card.use, worth)
        if stands_out and (corrected.low or 0.0) > norm.confirming_worth:
            verdict = "strong"
        else:
            verdict = "fine" if is_fine and not stands_out else "undecided"
    return replace(card, worth=worth, verdict=verdict, tested=True, suspect=1 if verdict == "strong" else card.suspect)


def _find_costs(
    lab: Lab, screen: Trial, priced: list[PricedCard], cheapened: Sequence[int], request: Request, alpha: float
) -> dict[int, int]:
    """Confirm the weak suspects and give the cards that are off their fair costs, in place. Return those to mend."""
    sides = {card: 1 for card, one in enumerate(priced) if one.verdict == "strong"} | dict.fromkeys(cheapened, -1)
    sides = {
        twin: side
        for card, side in sides.items()
        for twin in (lab.cards.twins[card] if side < 0 else [card])
        if twin not in request.keep
    }
    if not sides or not lab.cards.cost_columns:
        return {}
    worths = {card: priced[card].worth.value or 0.0 for card in sides}
    search = CostSearch(lab, screen, [one.norm for one in priced], worths, sides)
    search.run()
    helped = search.helped(alpha)
    for card, side in sides.items():
        if side > 0:
            priced[card] = replace(
                priced[card], fair_cost=search.fair_cost(card), highest_tried=search.highest_tried(card)
            )
        elif card in helped:
            priced[card] = replace(priced[card], tested=True, verdict="weak", fair_cost=search.fair_cost(card))
        elif card in search.tried:
            priced[card] = replace(priced[card], tested=True, verdict="undecided")
    strong = [card for card, side in sides.items() if side > 0]
    stuck = {card: 1 for card in strong if priced[card].fair_cost is None}
    if 0 < len(stuck) < len(strong):  # these may have stood in for the others, which were made dearer too
        alone = CostSearch(lab, screen, [one.norm for one in priced], worths, stuck)
        alone.run()
        for card in stuck:
            priced[card] = replace(priced[card], fair_cost=alone.fair_cost(card))
    if search.last:
        _doubt_the_displaced(priced, search.last)
    proposed = {card: one.fair_cost for card, one in enumerate(priced) if one.fair_cost is not None}
    mended = search.confirm(proposed) if request.mend else {}
    for card, cost in mended.items():
        priced[card] = replace(priced[card], fair_cost=cost)
    return mended


def _doubt_the_displaced(priced: list[PricedCard], mended: Trial) -> None:
    """Withdraw `fine`, in place, from each card that is dropped or needed by all once the others cost about right."""
    for card, (one, use) in enumerate(zip(priced, mended.use.mean(axis=0), strict=True)):
        if one.verdict == "fine" and not one.norm.holds_use(one.use.value or 0.0, float(use)):
            priced[card] = replace(one, verdict="undecided", hangs_on_others=True)


def _exact_worths(lab: Lab, best: Solution, allowance: Allowance) -> list[Estimate] | None:
    """Return what `best` loses without each card, on average over the seats, or None if that is out of reach."""
    match, usual = best.match, solved_payoffs(best)
    if seconds_to_solve(best) * len(lab.cards) * match.seats > allowance.seconds:
        return None
    batch, worths = Batch(lab.evaluator, allowance), []
    try:
        for move in lab.cards.moves:
            barred = [
                solved_payoffs(batch.solve(with_move_barred(match, seat, move)))[seat] for seat in range(match.seats)
            ]
            losses = [Gap(one, other).estimate() for one, other in zip(usual, barred, strict=True)]
            worths.append(Estimate(*np.array(losses, float).mean(axis=0).tolist()))
    except (BeyondSolver, InputError):
        return None
    return worths
