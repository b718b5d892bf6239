"""The `sweep` command: measures metrics over a grid of parameter values and returns a `SweepResult`."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Unpack

from fairgame.concurrency import cached_property
from fairgame.documents.document import Document
from fairgame.errors import FairgameError, InputError
from fairgame.questions.options import AnyGame, SharedOptions, with_shared_options
from fairgame.questions.result import Result, match_record
from fairgame.questions.subject import read_subject
from fairgame.questions.sweep import COMMAND
from fairgame.questions.sweep.goals import Goals
from fairgame.questions.sweep.grid import Sweep, sweep_over
from fairgame.questions.sweep.parameters import Over, read_over, read_parameters
from fairgame.questions.sweep.records import estimates_by_key, index_label, over_record, problem_record, values_record
from fairgame.questions.sweep.wording import sweep_document
from fairgame.stats.intervals import Estimate

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True, repr=False, eq=False)
class SweepResult(Result):
    """Some metrics at each combination of values."""

    _sweep: Sweep

    @cached_property
    def table(self) -> "pd.DataFrame":
        """A row for each point and metric: the swept values, `metric`, `value`, `low`, `high`, `exact`, `problem`."""
        import pandas as pd

        rows = [
            [
                *map(index_label, point.values.values()),
                key,
                *(one.reading.estimate if (one := point.measures.get(key)) else Estimate()),
                bool(one and one.reading.exact),
                point.problem and str(point.problem.error),
            ]
            for point in self._sweep.points
            for key in self._sweep.keys
        ]
        fixed_columns = ["metric", *Estimate._fields, "exact", "problem"]
        swept_columns = [
            f"rule.{parameter.key}" if parameter.key in fixed_columns else parameter.key
            for parameter in self._sweep.parameters
        ]
        return pd.DataFrame(rows, columns=[*swept_columns, *fixed_columns]).astype(
            dict.fromkeys(Estimate._fields, float)
        )

    @cached_property
    def metrics(self) -> "pd.DataFrame":
        """A row a point, indexed by the swept values, and a column of values for each metric."""
        import pandas as pd

        sweep = self._sweep
        names = [parameter.key for parameter in self._sweep.parameters]
        labels = [tuple(map(index_label, point.values.values())) for point in sweep.points]
        index = pd.MultiIndex.from_tuples(labels, names=names)
        cells = self.table["value"].to_numpy().reshape(len(labels), -1)
        return pd.DataFrame(cells, index if len(names) > 1 else index.get_level_values(0), list(sweep.keys))

    @property
    def error(self) -> FairgameError | None:
        broken = sum(bool(point.problem and point.problem.kind == "fault") for point in self._sweep.points)
        if not broken:
            return None
        return InputError(f"The rule file breaks at {broken} of the points. Mend it there, or leave those values out.")

    def data(self) -> dict[str, Any]:
        sweep = self._sweep
        points = [
            {
                "values": values_record(point.values),
                "metrics": estimates_by_key({key: point.measures[key] for key in sweep.keys if key in point.measures}),
                "exact": bool(point.measures) and all(one.reading.exact for one in point.measures.values()),
                "n": max((one.n for one in point.measures.values() if one.n), default=None),
                "seats": point.seats,
                "targets": point.targets,
                "problem": problem_record(point.problem),
            }
            for point in sweep.points
        ]
        return {
            **match_record(sweep.match),
            "seed": sweep.seed,
            "over": over_record(sweep.parameters),
            "points": points,
        }

    def document(self) -> Document:
        return sweep_document(self._sweep)


@with_shared_options(COMMAND)
def sweep(game: AnyGame, over: Over = None, **options: Unpack[SharedOptions]) -> SweepResult:
    """Return metrics of a game or a study at each combination of the values in `over`.

    `over` is like `"goal=50..100:10"`, a list of such texts, or `{"goal": range(50, 101, 10)}`.
    """
    subject = read_subject(game, options)
    statements = subject.statements
    parameters = read_parameters(subject.match, read_over(over))
    goals = Goals(statements, parameters)
    allowance = subject.command_allowances("sweep")["all_points"]
    with subject.on_cluster():
        return SweepResult(
            sweep_over(subject.evaluator, subject.match, allowance, parameters, goals, subject.metric_keys)
        )
