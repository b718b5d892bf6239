"""`tune`: which rule values meet a study's targets?"""

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

from fairgame.documents.document import Document
from fairgame.errors import BeyondSolver, InputError
from fairgame.questions.result import Result, described, metric_frame
from fairgame.questions.subject import read_subject
from fairgame.questions.sweep.goals import CHEAP_FINDINGS, Goals
from fairgame.questions.sweep.parameters import count_spots, read_dials
from fairgame.questions.tune.tuner import Candidate, Tuning, tune_to
from fairgame.questions.tune.wording import tuning_document
from fairgame.stats.intervals import Estimate

if TYPE_CHECKING:
    import pandas as pd
from typing import Unpack

from fairgame.questions.options import AnyGame, SharedOptions, with_shared_options
from fairgame.questions.sweep.command import (
    Over,
    estimates_by_key,
    index_label,
    over_record,
    problem_record,
    read_over,
    values_record,
)
from fairgame.questions.tune import COMMAND

MISSED = 1  # the exit status when no values meet the targets


@dataclass(frozen=True, repr=False, eq=False)
class TuneResult(Result):
    """The values that meet a study's targets with the smallest change, or else the nearest."""

    _tuning: Tuning

    @property
    def chosen(self) -> dict[str, Any] | None:
        """The value of each rule that was tuned, or None if nothing meets the targets."""
        return values_record(self._tuning.best.values) if self._tuning.chosen else None

    @property
    def nearest(self) -> dict[str, Any] | None:
        """The values that missed by least, if none were chosen."""
        return None if self._tuning.chosen else values_record(self._tuning.best.values)

    @cached_property
    def metrics(self) -> "pd.DataFrame":
        """The metrics of the chosen values, or of the nearest, exact or from fresh seeds."""
        return metric_frame(_metrics(self._tuning.best))

    @cached_property
    def table(self) -> "pd.DataFrame":
        """A row for each try, indexed by its values, from the smallest change: its `verdict` and its `miss`."""
        import pandas as pd

        tried, names = self._tuning.tried, [dial.key for dial in self._tuning.dials]
        index = pd.MultiIndex.from_tuples([tuple(map(index_label, one.values.values())) for one in tried], names=names)
        rows = [(one.verdict, one.card.miss if one.card else float("nan")) for one in tried]
        return pd.DataFrame(rows, index if names[1:] else index.get_level_values(0), ["verdict", "miss"])

    @property
    def status(self) -> int:
        return 0 if self._tuning.chosen else BeyondSolver.status if self._tuning.undecided else MISSED

    def data(self) -> dict[str, Any]:
        tuning, best = self._tuning, self._tuning.best
        assert best.card is not None
        targets = [
            {"target": mark.target, "metric": mark.measure.reading.metric.key, "over": dict(mark.over)}
            | dict(zip(("min", "max"), mark.statement.limits, strict=True))
            | mark.measure.reading.estimate._asdict()
            | {"exact": mark.measure.reading.exact, "n": mark.measure.n, "verdict": mark.verdict}
            for mark in best.card.marks
        ]
        return {
            **described(tuning.match),
            "seed": tuning.seed,
            "over": over_record(tuning.dials),
            "verdict": "met" if tuning.chosen else "undecided" if tuning.undecided else "missed",
            "chosen": self.chosen,
            "nearest": self.nearest,
            "metrics": _metrics(best),
            "targets": targets,
            "fresh_seed": best.seed,
            "forbidden": dict(best.card.forbidden),
            "not_checked": tuning.goals.unchecked,
            "pinned": {pin.key: {"targets": pin.targets, "lifted": pin.lifted} for pin in tuning.goals.pins},
            "method": tuning.method,
            "size": count_spots(tuning.dials),
            "tried": [
                {"values": values_record(one.values), "verdict": one.verdict, "problem": problem_record(one.problem)}
                for one in tuning.tried
            ],
        }

    def document(self) -> Document:
        return tuning_document(self._tuning)


@with_shared_options(COMMAND)
def tune(study: AnyGame, over: Over = None, **options: Unpack[SharedOptions]) -> TuneResult:
    """Return the values in `over` that meet a study's targets with the smallest change.

    `n` is the games that confirm a winner which cannot be solved.
    """
    subject = read_subject(study, options)
    subject.check_statements()
    if not subject.study or not (subject.study.target or set(subject.study.forbid) & set(CHEAP_FINDINGS)):
        game = subject.match.game
        raise InputError(
            f"A study names a rule file, so save {game.name} as one, or use sweep. "
            * (game.path is None)
            + "tune needs a study with a target to aim for. Save lines like these in a .toml file, and give that:\n"
            f'    game = "{game.typed_as if game.path else "my_game.py"}"\n'
            '    [[target]]\n    metric = "seat_gap"\n    max = 0.02'
        )
    dials = read_dials(subject.match, read_over(over))
    goals = Goals(subject.statements, dials, subject.study.forbid)
    with subject.on_cluster():
        return TuneResult(tune_to(subject.match, subject.settings, subject.command_allowances("tune"), dials, goals))


def _metrics(candidate: Candidate) -> dict[str, Estimate]:
    """Return the main metrics. A key that targets name has the value of its worst case."""
    marks = sorted(candidate.card.marks if candidate.card else (), key=lambda mark: mark.excess)
    main = {key: one for key, one in candidate.measures.items() if one.reading.estimate.value is not None}
    return estimates_by_key(main | {mark.measure.reading.metric.key: mark.measure for mark in marks})
