"""The `tune` command: searches for parameter values that meet a study's targets, and returns a `TuneResult`."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Unpack

from fairgame.concurrency import cached_property
from fairgame.documents.document import Document
from fairgame.errors import BeyondSolver, InputError
from fairgame.questions.options import AnyGame, SharedOptions, with_shared_options
from fairgame.questions.result import Result, match_record, metric_frame
from fairgame.questions.subject import read_subject
from fairgame.questions.sweep.goals import CHEAP_FINDINGS, Goals
from fairgame.questions.sweep.parameters import Over, grid_size, read_over, read_parameters
from fairgame.questions.sweep.records import estimates_by_key, index_label, over_record, problem_record, values_record
from fairgame.questions.tune import COMMAND
from fairgame.questions.tune.tuner import Candidate, Tuning, tune_to
from fairgame.questions.tune.wording import tuning_document
from fairgame.stats.intervals import Estimate

if TYPE_CHECKING:
    import pandas as pd

MISSED_STATUS = 1  # the exit status when no values meet the targets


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

        tried = self._tuning.tried
        names = [parameter.key for parameter in self._tuning.parameters]
        index = pd.MultiIndex.from_tuples([tuple(map(index_label, one.values.values())) for one in tried], names=names)
        rows = [(one.verdict, one.scorecard.loss if one.scorecard else float("nan")) for one in tried]
        return pd.DataFrame(rows, index if len(names) > 1 else index.get_level_values(0), ["verdict", "miss"])

    @property
    def status(self) -> int:
        if self._tuning.chosen:
            return 0
        return BeyondSolver.status if self._tuning.undecided else MISSED_STATUS

    def data(self) -> dict[str, Any]:
        tuning, best = self._tuning, self._tuning.best
        assert best.scorecard is not None
        targets = [
            {"target": score.target, "metric": score.measure.reading.metric.key, "over": dict(score.over)}
            | dict(zip(("min", "max"), score.statement.limits, strict=True))
            | score.measure.reading.estimate._asdict()
            | {"exact": score.measure.reading.exact, "n": score.measure.n, "verdict": score.verdict}
            for score in best.scorecard.scores
        ]
        return {
            **match_record(tuning.match),
            "seed": tuning.seed,
            "over": over_record(tuning.parameters),
            "verdict": "met" if tuning.chosen else "undecided" if tuning.undecided else "missed",
            "chosen": self.chosen,
            "nearest": self.nearest,
            "metrics": _metrics(best),
            "targets": targets,
            "fresh_seed": best.seed,
            "forbidden": dict(best.scorecard.forbidden),
            "not_checked": tuning.goals.unchecked,
            "pinned": {pin.key: {"targets": pin.targets, "lifted": pin.lifted} for pin in tuning.goals.pins},
            "method": tuning.method,
            "size": grid_size(tuning.parameters),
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
        advice = f"A study names a rule file, so save {game.name} as one, or use sweep. " if game.path is None else ""
        raise InputError(
            advice
            + "tune needs a study with a target to aim for. Save lines like these in a .toml file, and give that:\n"
            f'    game = "{game.typed_as if game.path else "my_game.py"}"\n'
            '    [[target]]\n    metric = "seat_gap"\n    max = 0.02'
        )
    parameters = read_parameters(subject.match, read_over(over))
    goals = Goals(subject.statements, parameters, subject.study.forbid)
    with subject.on_cluster():
        return TuneResult(
            tune_to(subject.match, subject.settings, subject.command_allowances("tune"), parameters, goals)
        )


def _metrics(candidate: Candidate) -> dict[str, Estimate]:
    """Return the main metrics. A key that targets name has the value of its worst case."""
    scores = sorted(candidate.scorecard.scores if candidate.scorecard else (), key=lambda score: score.excess)
    main = {key: one for key, one in candidate.measures.items() if one.reading.estimate.value is not None}
    return estimates_by_key(main | {score.measure.reading.metric.key: score.measure for score in scores})
