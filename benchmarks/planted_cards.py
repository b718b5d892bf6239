"""Plants one card at half of its cost and one at double, and counts how often `price` finds them.

Run it as `python -m benchmarks.planted_cards GAME [PLANTINGS [FIRST_SEED]]`. To save most of the time, the players of a
planted sheet train on from those of the true one, where `fairgame price` would train them afresh.
"""

import random
import sys

from fairgame.evaluation.good_play import all_learned
from fairgame.questions.price.card_set import find_cards
from fairgame.questions.price.lab import Lab
from fairgame.questions.price.pricing import Request, price_cards
from fairgame.questions.subject import read_subject

OFF = {"strong", "weak"}


def priced(subject, changes):
    base = all_learned(subject.evaluator, subject.match)
    match = base.trained_on_from(base).replace(changes=changes)
    lab = Lab(subject.evaluator, match, find_cards(subject.evaluator, match), subject.command_allowances("price"))
    return price_cards(lab, Request(pairs=False))


def flips(before, after, planted):
    """Return how many other cards went from off to fine, or from fine to off."""
    pairs = [{one.verdict, other.verdict} for one, other in zip(before.priced, after.priced, strict=True)]
    return sum("fine" in pair and bool(pair & OFF) for card, pair in enumerate(pairs) if card not in planted)


def main(game, plantings="10", first="0"):
    subject = read_subject(game, {})
    true = priced(subject, [])
    cards = true.cards
    listed = list(enumerate(true.priced))
    print({cards.names[card]: (one.verdict, one.fair_cost) for card, one in listed if one.verdict != "fine"})
    used = [card for card, one in listed if one.use.value > one.norm.usual_use / 2 and cards.cost(card) > 1]
    for planting in range(int(first), int(first) + int(plantings)):
        cheap, dear = random.Random(planting).sample([card for card in used if true.priced[card].verdict not in OFF], 2)
        costs = {cheap: int(cards.cost(cheap) / 2), dear: int(cards.cost(dear) * 2)}
        found = priced(subject, [change for card, cost in costs.items() for change in cards.changes(card, cost)])
        for card, cost in costs.items():
            one = found.priced[card]
            print(
                f"{cards.names[card]}, from {cards.cost(card):g} to {cost}: {one.verdict}, fair cost {one.fair_cost}"
                f" (used by {one.use.value:.1%}, worth {one.worth.value:.2%})",
                end="; ",
            )
        print(f"{flips(true, found, costs)} others changed", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
