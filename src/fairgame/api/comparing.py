"""`compare`: what does a change do?"""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

from fairgame.api import options
from fairgame.api.options import AnyGame, Count, Names, RuleChanges
from fairgame.api.results import Result, described
from fairgame.api.subjects import read_subject, read_tolerance
from fairgame.authoring.game import Game
from fairgame.authoring.metrics import Metric
from fairgame.errors import InputError, suggest
from fairgame.players.match import Match
from fairgame.players.player import Play
from fairgame.questions.changes import comparisons
from fairgame.questions.changes.comparisons import Compared
from fairgame.reporting.cells import cell_records
from fairgame.reporting.changes import change_record, comparison_document, comparison_sentences
from fairgame.reporting.document import Document
from fairgame.simulation.cluster.dask_client import on_cluster
from fairgame.simulation.runs import retrying

if TYPE_CHECKING:
    import pandas as pd

NUMBERS = ("before", "after", "value", "low", "high", "tolerance")


@dataclass(frozen=True, repr=False, eq=False)
class Comparison(Result):
    """The metrics before and after a change."""

    _found: Compared

    @property
    def n(self) -> int:
        """The games played on each side, or 0 if both were solved."""
        return self._found.games

    @property
    def sentences(self) -> list[str]:
        return comparison_sentences(self._found)

    @cached_property
    def changes(self) -> "pd.DataFrame":
        """Each metric by key, largest change first: `before`, `after`, the difference as `value`, and a `verdict`."""
        import pandas as pd

        frame = pd.DataFrame.from_dict(self.data()["changes"], orient="index").rename_axis("metric")
        return frame.astype(dict.fromkeys(NUMBERS, float))

    @property
    def metrics(self) -> "pd.DataFrame":
        return self.changes

    def data(self) -> dict[str, Any]:
        found = self._found
        return {
            **described(found.before),
            "to": described(found.after),
            "n": found.games,
            "seed": found.seed,
            "sentences": self.sentences,
            "cells": cell_records(found),
            "changes": {one.key: change_record(one) | {"pairing": found.savings.get(one.key)} for one in found.changes},
        }

    def document(self) -> Document:
        return comparison_document(self._found)


def compare(
    game: AnyGame | Sequence[AnyGame],
    game2: AnyGame | None = None,
    *,
    to: RuleChanges = None,
    variant: Names = None,
    rules: RuleChanges = None,
    play: Play = None,
    rotate: bool = False,
    n: Count | None = None,
    seed: Count | None = None,
    metric: Names = None,
    tolerance: float | str | None = None,
    effort: float | str | None = None,
    threads: Count | None = None,
    cluster: str | None = None,
) -> Comparison:
    """Return what a change does to each metric: a change `to` the rules, a second rule file, or both.

    `to` has variants and texts like `goal=50`, or maps rules to values. The other options apply to both sides.
    """
    given = [*(game if isinstance(game, list | tuple) else [game]), *([] if game2 is None else [game2])]
    if not 1 <= len(given) <= 2:
        raise InputError("compare takes one game or two. Each change to the rules needs a --to of its own.")
    if len(given) == 1 and not to:
        raise InputError("Say what to compare with: --to RULE=VALUE, --to VARIANT, or a second rule file.")
    if len(given) == 2 and isinstance(given[0], Game) and given[0] is given[1] and not to:
        raise InputError(
            "Both sides are the same game, so an edit has changed both. To keep a version as it is, write"
            " old = fg.load(game) before the edit."
        )
    typed = {"variant": variant, "rules": rules, "play": play, "rotate": rotate, "n": n, "seed": seed}
    subjects = [read_subject(one, **typed, effort=effort, threads=threads) for one in given]
    first = subjects[0]
    before, after, point = first.match, _changed(subjects[-1].match, to), read_tolerance(tolerance, first.study)
    asked = _asked(before, after, metric)
    with on_cluster(cluster, first.settings.threads):
        return Comparison(retrying(lambda: comparisons.compare(before, after, first.settings, point, asked)))


def _changed(match: Match, to: RuleChanges) -> Match:
    """Lay a change over a match: its variants in order, and then its rules."""
    if not isinstance(to, str | list | tuple):
        return match.replace(changes=options.read_changes(to))
    parts = [to] if isinstance(to, str) else to
    variants = [part.strip() for part in parts if isinstance(part, str) and "=" not in part]
    for name in variants:
        if name in match.rule_values() and name not in match.game.variants:
            raise InputError(f'"{name}" is a rule, so it needs a value: --to {name}=VALUE.')
        if not match.game.variants:
            hint = suggest(name, [f"{rule}=VALUE" for rule in match.rule_values()])
            raise InputError(f'{match.game.name} has no variants, so --to takes RULE=VALUE and not "{name}".{hint}')
    changes = [
        one for part in parts if isinstance(part, Mapping) or "=" in str(part) for one in options.read_changes(part)
    ]
    for name in variants[:-1]:
        match = match.replace(name)
    return match.replace(variants[-1] if variants else None, changes)


def _asked(before: Match, after: Match, metric: Names) -> tuple[list[Metric], list[Metric]]:
    """Return the metrics that were asked for on each side. Each must be on one side at least."""
    asked: tuple[list[Metric], list[Metric]] = [], []
    for key in options.read_names(metric):
        with suppress(InputError):
            asked[1].extend(after.catalogue.expand(key))
            with suppress(InputError):
                asked[0].extend(before.catalogue.expand(key))
            continue
        asked[0].extend(before.catalogue.expand(key))
    return list(dict.fromkeys(asked[0])), list(dict.fromkeys(asked[1]))
