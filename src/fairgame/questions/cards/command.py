"""The `cards` command and its result: the lift in win share for each card."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Unpack

from fairgame.authoring.label_keys import snake_case
from fairgame.authoring.parts import Event
from fairgame.concurrency import cached_property
from fairgame.documents.document import Document
from fairgame.errors import InputError, suggest
from fairgame.evaluation.evidence import Evidence, lift_request
from fairgame.players.match import Match
from fairgame.questions.cards import COMMAND
from fairgame.questions.cards.lift import Deck, card_events, estimate_lifts
from fairgame.questions.cards.wording import card_blocks, cards_record
from fairgame.questions.option_values import read_count, read_names
from fairgame.questions.options import AnyGame, Count, Names, SharedOptions, with_shared_options
from fairgame.questions.result import Result, evidence_document, evidence_record, records_frame
from fairgame.questions.subject import read_subject

if TYPE_CHECKING:
    import pandas as pd

DEFAULT_TOP = 20  # cards shown, half from each end
MAX_TOP = 100_000


@dataclass(frozen=True, repr=False, eq=False)
class CardStrength(Result):
    """How often each label of an event happens, and its lift."""

    _evidence: Evidence
    _decks: tuple[Deck, ...]
    _top: int

    @cached_property
    def table(self) -> "pd.DataFrame":
        """A row for each `event` and `label`, highest `lift` first. All the ranges, `low` to `high`, hold at once."""
        rows = [
            {"event": event, **card, "ever": card["ever"].value, "per_game": card["per_game"].value}
            | dict(zip(("lift", "low", "high"), card["lift"], strict=True))
            for event, deck in self.data()["cards"].items()
            for card in deck["labels"]
        ]
        return records_frame(rows, ["ever", "per_game", "lift", "low", "high", "outlier"], ["event", "label"])

    def data(self) -> dict[str, Any]:
        return evidence_record(self._evidence) | {"cards": cards_record(self._evidence, self._decks)}

    def document(self) -> Document:
        per_end = (self._top + 1) // 2
        blocks = card_blocks(self._evidence, self._decks, per_end, folded=False)
        return evidence_document(self._evidence, "cards", blocks)


@with_shared_options(COMMAND)
def cards(
    game: AnyGame, *, event: Names = None, top: Count = DEFAULT_TOP, **options: Unpack[SharedOptions]
) -> CardStrength:
    """Return the lift of each label of an `event`: by default of those that look like cards, or else of all."""
    shown = read_count(top, "The number of cards (--top)", most=MAX_TOP)
    subject = read_subject(game, options)
    match = subject.match
    events = _select_events(match, read_names(event))
    evidence = subject.evaluator.evaluate(match, lift_request(match), subject.command_allowances("cards")["main"])
    return CardStrength(evidence, estimate_lifts(evidence, events, subject.settings.fair_within), shown)


def _select_events(match: Match, names: list[str]) -> list[Event]:
    """Return the named events, or by default the card-like ones, or failing that all that have labels."""
    labelled = {snake_case(slot.event.name): slot.event for slot in match.catalogue.slots if slot.label is not None}
    if not labelled:
        raise InputError(
            f'{match.game.name} has no event with labels. Declare one with PLAYED = game.event("played", labels=...),'
            " and count a card with table.note(PLAYED, label=card)."
        )
    for name in names:
        if snake_case(name) not in labelled:
            raise InputError(f'{match.game.name} has no event "{name}" with labels.{suggest(name, labelled)}')
    return [labelled[snake_case(name)] for name in names] or card_events(match) or list(labelled.values())
