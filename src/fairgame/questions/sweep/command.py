"""`sweep`: how does balance depend on a rule?"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any, Unpack

from fairgame.authoring import values
from fairgame.documents.document import Document
from fairgame.errors import FairgameError, InputError
from fairgame.questions.option_values import read_names
from fairgame.questions.options import AnyGame, SharedOptions, with_shared_options
from fairgame.questions.result import Result, described
from fairgame.questions.subject import read_subject
from fairgame.questions.sweep import COMMAND
from fairgame.questions.sweep.goals import Goals
from fairgame.questions.sweep.grid import Sweep, sweep_over
from fairgame.questions.sweep.parameters import Dial, read_dials
from fairgame.questions.sweep.readings import Probed, Problem
from fairgame.questions.sweep.wording import sweep_document
from fairgame.stats.intervals import Estimate

if TYPE_CHECKING:
    import pandas as pd

Over = Mapping[str, object] | str | Sequence[str] | None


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
        own = ["metric", *Estimate._fields, "exact", "problem"]
        dials = [f"rule.{dial.key}" if dial.key in own else dial.key for dial in self._sweep.dials]
        return pd.DataFrame(rows, columns=[*dials, *own]).astype(dict.fromkeys(Estimate._fields, float))

    @cached_property
    def metrics(self) -> "pd.DataFrame":
        """A row a point, indexed by the swept values, and a column of values for each metric."""
        import pandas as pd

        sweep, names = self._sweep, [dial.key for dial in self._sweep.dials]
        labels = [tuple(map(index_label, point.values.values())) for point in sweep.points]
        index = pd.MultiIndex.from_tuples(labels, names=names)
        cells = self.table["value"].to_numpy().reshape(len(labels), -1)
        return pd.DataFrame(cells, index if names[1:] else index.get_level_values(0), list(sweep.keys))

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
        return {**described(sweep.match), "seed": sweep.seed, "over": over_record(sweep.dials), "points": points}

    def document(self) -> Document:
        return sweep_document(self._sweep)


@with_shared_options(COMMAND)
def sweep(game: AnyGame, over: Over = None, **options: Unpack[SharedOptions]) -> SweepResult:
    """Return metrics of a game or a study at each combination of the values in `over`.

    `over` is like `"goal=50..100:10"`, a list of such texts, or `{"goal": range(50, 101, 10)}`.
    """
    subject = read_subject(game, options)
    statements = subject.statements
    dials = read_dials(subject.match, read_over(over))
    goals, allowance = Goals(statements, dials), subject.command_allowances("sweep")["all_points"]
    with subject.on_cluster():
        return SweepResult(sweep_over(subject.evaluator, subject.match, allowance, dials, goals, subject.metric_keys))


def read_over(over: Over) -> list[tuple[str, object]]:
    if isinstance(over, Mapping):
        return [(str(key), given) for key, given in over.items()]
    return [(key, given if equals else None) for key, equals, given in (t.partition("=") for t in read_names(over))]


def estimates_by_key(measures: Mapping[str, Probed]) -> dict[str, Estimate]:
    return {key: one.reading.estimate for key, one in measures.items()}


def over_record(dials: Sequence[Dial]) -> dict[str, list[Any]]:
    return {dial.key: [values.to_json(value) for value in dial.values] for dial in dials}


def values_record(chosen: Mapping[str, Any]) -> dict[str, Any]:
    return {key: values.to_json(value) for key, value in chosen.items()}


def index_label(value: object) -> object:
    return values.to_text(value) if isinstance(value, tuple) else values.to_json(value)


def problem_record(problem: Problem | None) -> dict[str, str] | None:
    return {"kind": problem.kind, "text": str(problem.error)} if problem else None
