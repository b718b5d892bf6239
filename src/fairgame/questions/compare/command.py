"""The `compare` command: reads the two sides of a comparison and returns a `CompareResult`."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Unpack

from fairgame.authoring.game import Game
from fairgame.authoring.metrics import Metric
from fairgame.concurrency import cached_property
from fairgame.documents.change_tables import change_record
from fairgame.documents.document import Document
from fairgame.errors import InputError, suggest
from fairgame.players.match import Match
from fairgame.questions.compare import COMMAND, comparison
from fairgame.questions.compare.comparison import Comparison
from fairgame.questions.compare.good_play_wording import good_play_record, good_play_sentences
from fairgame.questions.compare.sheet_wording import cell_records
from fairgame.questions.compare.wording import UNTOUCHED, comparison_document, comparison_sentences
from fairgame.questions.option_values import read_changes, read_names
from fairgame.questions.options import AnyGame, Names, RuleChanges, SharedOptions, with_shared_options
from fairgame.questions.result import Result, match_record
from fairgame.questions.subject import Subject, read_subject
from fairgame.simulation.runs import with_interpreter_fallback

if TYPE_CHECKING:
    import pandas as pd

    from fairgame.questions.compare.good_play import GoodComparison

NUMERIC_COLUMNS = ("before", "after", "value", "low", "high", "tolerance")


@dataclass(frozen=True, repr=False, eq=False)
class CompareResult(Result):
    """The metrics before and after a change."""

    _comparison: Comparison
    _good_play: "GoodComparison | None" = None
    _refusal: str = ""  # why there is no answer under good play

    @property
    def n(self) -> int:
        """The games played on each side, or 0 if both were solved."""
        return self._comparison.games

    @property
    def sentences(self) -> list[str]:
        under_good_play = [self._refusal] if self._refusal else good_play_sentences(self._comparison, self._good_play)
        return [*comparison_sentences(self._comparison), *under_good_play]

    @property
    def warnings(self) -> list[str]:
        """What a reader should know before trusting the comparison."""
        return list(filter(None, [self._refusal, UNTOUCHED if self._comparison.is_untouched else ""]))

    @cached_property
    def changes(self) -> "pd.DataFrame":
        """Each metric by key, largest change first: `before`, `after`, the difference as `value`, and a `verdict`."""
        import pandas as pd

        frame = pd.DataFrame.from_dict(self.data()["changes"], orient="index").rename_axis("metric")
        return frame.astype(dict.fromkeys(NUMERIC_COLUMNS, float))

    @property
    def metrics(self) -> "pd.DataFrame":
        return self.changes

    def data(self) -> dict[str, Any]:
        return {
            **match_record(self._comparison.before),
            "to": match_record(self._comparison.after),
            "n": self._comparison.games,
            "seed": self._comparison.seed,
            "sentences": self.sentences,
            "cells": cell_records(self._comparison),
            "changes": {
                one.key: change_record(one) | {"pairing": self._comparison.savings.get(one.key)}
                for one in self._comparison.changes
            },
            "trained_players": self._comparison.players,
            "untouched": self._comparison.is_untouched,
            "warnings": self.warnings,
            "good_play": good_play_record(self._good_play),
        }

    def document(self) -> Document:
        return comparison_document(self._comparison, self._good_play, self.warnings)


@with_shared_options(COMMAND)
def compare(
    game: AnyGame | Sequence[AnyGame],
    game2: AnyGame | None = None,
    *,
    to: RuleChanges = None,
    **options: Unpack[SharedOptions],
) -> CompareResult:
    """Return what a change does to each metric: a change `to` the rules, a second rule file, or both.

    `to` has variants and texts like `goal=50`, or maps rules to values. The other options apply to both sides.
    """
    games: list[Any] = list(game) if isinstance(game, list | tuple) else [game]
    if game2 is not None:
        games.append(game2)
    if not 1 <= len(games) <= 2:
        raise InputError("compare takes one game or two. Each change to the rules needs a --to of its own.")
    if len(games) == 1 and not to:
        raise InputError("Say what to compare with: --to RULE=VALUE, --to VARIANT, or a second rule file.")
    if len(games) == 2 and isinstance(games[0], Game) and games[0] is games[1] and not to:
        raise InputError(
            "Both sides are the same game, so an edit has changed both. To keep a version as it is, write"
            " old = fg.load(game) before the edit."
        )
    subjects = [read_subject(one, options) for one in games]
    first = subjects[0]
    before, after = first.match, _apply_change(subjects[-1].match, to)
    requested = _requested_metrics(before, after, first.metric_keys)
    with first.on_cluster():
        return with_interpreter_fallback(lambda: _answer(first, before, after, requested))


def _answer(subject: Subject, before: Match, after: Match, requested: Sequence[Sequence[Metric]]) -> CompareResult:
    """Compare under the play that was asked for, and under good play too if none was."""
    evaluator, allowances, sides = subject.evaluator, subject.command_allowances("compare"), (before, after)
    if before.needs_training or after.needs_training:
        from fairgame.questions.compare import good_play  # only when needed, since the trainer is slow to import

        trained = good_play.compare_trained(evaluator, before, after, allowances, subject.tolerance, requested)
        everywhere = all(player.kind.needs_training for side in sides for player in side.players)
        shifts = good_play.find_shifts(evaluator, sides) if everywhere else ()
        return CompareResult(trained, good_play.GoodComparison(trained, shifts=shifts))
    analysed = comparison.compare(evaluator, before, after, allowances, subject.tolerance, requested)
    if subject.names_play or not all(one.has_choices for one in sides):
        return CompareResult(analysed)
    try:
        from fairgame.questions.compare.good_play import compare_good_play

        return CompareResult(analysed, compare_good_play(evaluator, analysed, allowances, requested))
    except InputError as refusal:  # the game cannot be learned, or its rules break under other play
        return CompareResult(analysed, None, f"There is no answer under good play. {refusal}")


def _apply_change(match: Match, to: RuleChanges) -> Match:
    """Return a match with a change applied: its variants in order, and then its rule values."""
    if not isinstance(to, str | list | tuple):
        return match.replace(changes=read_changes(to))
    parts = [to] if isinstance(to, str) else to
    variants = [part.strip() for part in parts if isinstance(part, str) and "=" not in part]
    for name in variants:
        if name in match.rule_values() and name not in match.game.variants:
            raise InputError(f'"{name}" is a rule, so it needs a value: --to {name}=VALUE.')
        if not match.game.variants:
            hint = suggest(name, [f"{rule}=VALUE" for rule in match.rule_values()])
            raise InputError(f'{match.game.name} has no variants, so --to takes RULE=VALUE and not "{name}".{hint}')
    changes = [one for part in parts if isinstance(part, Mapping) or "=" in str(part) for one in read_changes(part)]
    for name in variants[:-1]:
        match = match.replace(name)
    return match.replace(variants[-1] if variants else None, changes)


def _requested_metrics(before: Match, after: Match, metric: Names) -> tuple[list[Metric], list[Metric]]:
    """Return the metrics that were asked for on each side. Each must be on one side at least."""
    of_before: list[Metric] = []
    of_after: list[Metric] = []
    for key in read_names(metric):
        try:
            of_after += after.catalogue.expand(key)
        except InputError:
            of_before += before.catalogue.expand(key)  # raises if neither side has the key
        else:
            with suppress(InputError):
                of_before += before.catalogue.expand(key)
    return list(dict.fromkeys(of_before)), list(dict.fromkeys(of_after))
