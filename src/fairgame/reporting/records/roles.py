"""The data of roles and of cards, as JSON holds it."""

from collections.abc import Sequence
from typing import Any

from fairgame.questions.fairness.cards import Deck
from fairgame.questions.fairness.roles import Cast, Roles
from fairgame.questions.gathering.evidence import Evidence, Reading
from fairgame.reporting.sections.cards import card_experiments
from fairgame.stats.decisions import fairness

MOST_TESTED = 10  # outliers on each side that come with their experiments


def roles_record(roles: Roles) -> dict[str, Any]:
    return {cast.role.name: _cast(cast) for cast in roles.casts}


def cards_record(evidence: Evidence, decks: Sequence[Deck]) -> dict[str, Any]:
    return {deck.event.name: _deck(evidence, deck) for deck in decks}


def _number(reading: Reading) -> dict[str, Any]:
    return reading.estimate._asdict() | {"exact": reading.exact}


def _cast(cast: Cast) -> dict[str, Any]:
    keys, found = [one.key for one in cast.labels], cast.matchups
    record: dict[str, Any] = {
        "verdict": cast.verdict,
        "judged_on": "score" if cast.by_score else "win",
        "dealing": cast.dealing,
        "fair": cast.fair,
        "tolerance": cast.tolerance,
        "labels": {
            one.key: _number(one.reading) | {"dealt": one.dealt, "verdict": fairness([one.standing])}
            for one in cast.labels
        },
    }
    record |= {"matchups": None, "cycles": [], "mix": None, "never_picked": []}
    if found:
        rows = [dict(zip(keys, map(_number, row), strict=True)) for row in found.grid]
        record["matchups"] = dict(zip(keys, rows, strict=True))
        record["cycles"] = [[keys[place] for place in cycle] for cycle in found.cycles]
    if found and found.mix:
        record["mix"] = {keys[place]: share for place, share in zip(found.met, found.mix.shares, strict=True)}
        record["never_picked"] = [keys[found.met[place]] for place in found.mix.unpicked]
    return record


def _deck(evidence: Evidence, deck: Deck) -> dict[str, Any]:
    tested = {card.slot for side in (1, -1) for card in deck.outliers(side)[:MOST_TESTED]}
    labels = [
        {
            "label": card.name,
            "ever": evidence.reading(f"{card.slot.key}.ever").estimate,
            "per_game": evidence.reading(f"{card.slot.key}.per_game").estimate,
            "lift": card.lift,
            "outlier": {1: "high", -1: "low"}.get(card.side),
            "experiments": [one.command for one in card_experiments(evidence, card)] if card.slot in tested else [],
        }
        for card in deck.cards
    ]
    return {"typical": deck.typical, "tolerance": deck.tolerance, "labels": labels}
