"""The `price` command and its result."""

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, Unpack

from fairgame.authoring.sheet_copy import check_copy, write_copy
from fairgame.concurrency import cached_property, side_by_side
from fairgame.documents.document import Block, Document, Link, Paragraph, Section, Table
from fairgame.errors import InputError
from fairgame.evaluation.good_play import all_learned, contests, is_beaten
from fairgame.evaluation.strong_play import all_best, solve_best
from fairgame.exact.solution import Solution
from fairgame.files.atomic import expand_path
from fairgame.players.match import Match
from fairgame.questions.option_values import read_names
from fairgame.questions.options import AnyGame, AnyPath, Names, SharedOptions, with_shared_options
from fairgame.questions.price import COMMAND
from fairgame.questions.price.card_set import find_cards
from fairgame.questions.price.lab import Lab
from fairgame.questions.price.pricing import Pricing, Request, price_cards
from fairgame.questions.price.wording import price_blocks, price_record
from fairgame.questions.result import Found, Result, match_record, records_frame
from fairgame.questions.subject import Subject, read_subject

if TYPE_CHECKING:
    import pandas as pd

ESTIMATES = ("taken", "worth")


@dataclass(frozen=True, repr=False, eq=False)
class PriceResult(Result):
    """What each card is worth, and what it should cost. `out` is the mended sheet, if one was written."""

    _pricing: Pricing
    seed: int
    _asked_to_mend: bool = False
    out: Path | None = None

    @cached_property
    def table(self) -> "pd.DataFrame":
        """A row for each `card`: its `verdict`, `cost` and `fair_cost`, and `taken` and `worth` with intervals."""
        ends = {"value": "", "low": "_low", "high": "_high"}
        rows = [
            card | {"card": key} | {name + ends[end]: card[name][end] for name in ESTIMATES for end in ends}
            for key, card in self.to_dict()["cards"].items()
        ]
        numeric = ["cost", "fair_cost", *(name + end for name in ESTIMATES for end in ends.values())]
        return records_frame(rows, ["name", "kind", "verdict", *numeric], ["card"]).astype(
            dict.fromkeys(numeric, float)
        )

    @property
    def findings(self) -> list[Found]:
        return [Found(one["code"], one["text"], None) for one in self.data()["findings"]]

    @property
    def pairs(self) -> list[dict[str, Any]]:
        """The `cards` that are worth more together, and by how much `extra`."""
        return self.to_dict()["pairs"]

    @property
    def plans(self) -> list[dict[str, Any]]:
        """What each plan `takes`, its `share` of the seats and its `result`."""
        return self.to_dict()["plans"]

    def data(self) -> dict[str, Any]:
        pricing = self._pricing
        mended = {pricing.cards.keys[card]: cost for card, cost in pricing.mended.items()}
        written = {"out": self.out and str(self.out), "mended": mended}
        return {**match_record(pricing.match), "seed": self.seed, **price_record(pricing), **written}

    def document(self) -> Document:
        sections = [
            Section("", price_blocks(self._pricing, folded=False)),
            Section("The mended sheet", self._mending()),
        ]
        return Document(f"{self._pricing.match.game.name}: what the cards should cost", sections)

    def _mending(self) -> list[Block]:
        pricing, cards = self._pricing, self._pricing.cards
        if not self.out:
            return (
                [Paragraph("No new cost was confirmed, so no sheet was written.", "note")]
                if self._asked_to_mend
                else []
            )
        rows = [
            [
                cards.names[card],
                *(
                    f"{old:g} to {new}" if old != new else ""
                    for old, new in zip(cards.costs[card], cards.split(card, cost), strict=True)
                ),
            ]
            for card, cost in pricing.mended.items()
        ]
        text = "Tried all together on fresh games, each of these costs brought its card nearer to the others."
        again = pricing.match.command_of("price", ["--set", f"{cards.rule}={self.out.as_posix()}"])
        return [
            Paragraph(text),
            Table(["Card", *cards.cost_columns], rows),
            Link("The sheet", str(self.out)),
            Paragraph("To price it again:", "quiet", again),
        ]


@with_shared_options(COMMAND)
def price(
    game: AnyGame,
    *,
    out: AnyPath | None = None,
    sheet: str | None = None,
    decision: str | None = None,
    cost: Names = None,
    by: str | None = None,
    card: Names = None,
    keep: Names = None,
    **options: Unpack[SharedOptions],
) -> PriceResult:
    """Return what each card is worth to a good player, which cards are off, and the costs that would mend them.

    `out` names a new file for a copy of the sheet with those costs. `card` spends the experiments on some cards, and
    `keep` leaves their costs alone. `sheet`, `decision`, `cost` and `by` say what the cards, costs and kinds are.
    """
    subject = read_subject(game, options)
    cards = find_cards(subject.evaluator, subject.match, sheet or "", decision or "", read_names(cost), by or "")
    focus, kept = ([*dict.fromkeys(map(cards.find, read_names(names)))] for names in (card, keep))
    path = None if out is None else expand_path(out)
    if path and not cards.cost_columns:
        raise InputError("These cards have no costs to mend. Name the columns that hold them with --cost.")
    if path:
        check_copy(cards.sheet, path)
    lab = Lab(subject.evaluator, _good_match(subject), cards, subject.command_allowances("price"))
    request = Request(focus=focus, keep=kept, mend=bool(path))
    _, pricing = side_by_side(
        [lambda: _check_strength(subject, lab), lambda: price_cards(lab, request, _best_play(subject, lab))]
    )
    assert pricing is not None
    if path and pricing.mended:
        write_copy(getattr(lab.with_costs(pricing.mended).rules, cards.rule), path)
    return PriceResult(pricing, subject.settings.seed, bool(path), path if pricing.mended else None)


def _good_match(subject: Subject) -> Match:
    """Return the match to experiment on."""
    match = subject.match
    if not match.symmetric:
        raise InputError("price needs the same play in every seat. Give one --play.")
    if not subject.options.get("play") or match.needs_solution:
        return all_learned(subject.evaluator, match)
    if match.is_open or match.players[0].without:
        raise InputError(f'price cannot bar cards from "{match.players[0]}". Give it learned, best or a strategy.')
    return match


def _check_strength(subject: Subject, lab: Lab) -> None:
    """Refuse to price by a learned player that a strategy beats, unless the user chose it."""
    if subject.options.get("play"):
        return
    hardest = contests(lab.evaluator, lab.match, lab.allowances["contests"])[0]
    if is_beaten(hardest):
        raise InputError(
            f'{lab.match.game.name} has no good player to price by: "{hardest.play}" beats the learned one. Train it'
            f" longer with --effort 4, or price by --play {hardest.play}, which is blind to any card that it never"
            " takes."
        )


def _best_play(subject: Subject, lab: Lab) -> Solution | None:
    """Return the solution of best play, if that is wanted and within reach."""
    if not subject.options.get("play"):
        return solve_best(lab.evaluator, subject.match).solution
    if subject.match.needs_solution:
        return lab.evaluator.solve(all_best(subject.match), lab.allowances["exact"])
    return None
