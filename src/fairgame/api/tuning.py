"""`sweep` and `tune`: how does balance depend on a rule, and which values meet the targets?"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

from fairgame.api import options
from fairgame.api.options import AnyGame, Count, Names, RuleChanges
from fairgame.api.results import Result, described, metric_frame
from fairgame.api.subjects import read_subject
from fairgame.authoring import values
from fairgame.errors import BeyondSolver, FairgameError, InputError
from fairgame.players.player import Play
from fairgame.questions.gathering.probes import Probed, Problem
from fairgame.questions.tuning.dials import Dial, count_spots, read_dials
from fairgame.questions.tuning.goals import CHEAP_FINDINGS, Goals
from fairgame.questions.tuning.proposals import Candidate, Tuning, tune_to
from fairgame.questions.tuning.sweeps import Sweep, sweep_over
from fairgame.reporting.document import Document
from fairgame.reporting.sweeps import sweep_document
from fairgame.reporting.tuning import tuning_document
from fairgame.simulation.cluster.dask_client import on_cluster
from fairgame.stats.intervals import Estimate

if TYPE_CHECKING:
    import pandas as pd

Over = Mapping[str, object] | str | Sequence[str] | None
MISSED = 1  # the exit status when no values meet the targets


@dataclass(frozen=True, repr=False, eq=False)
class Swept(Result):
    """Some metrics at each combination of values."""

    _sweep: Sweep

    @cached_property
    def table(self) -> "pd.DataFrame":
        """A row for each point and metric: the swept values, `metric`, `value`, `low`, `high`, `exact`, `problem`."""
        import pandas as pd

        rows = [
            [
                *map(_label, point.values.values()),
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
        labels = [tuple(map(_label, point.values.values())) for point in sweep.points]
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
                "values": _plain(point.values),
                "metrics": _estimates({key: point.measures[key] for key in sweep.keys if key in point.measures}),
                "exact": bool(point.measures) and all(one.reading.exact for one in point.measures.values()),
                "n": max((one.n for one in point.measures.values() if one.n), default=None),
                "seats": point.seats,
                "targets": point.targets,
                "problem": _problem(point.problem),
            }
            for point in sweep.points
        ]
        return {**described(sweep.match), "seed": sweep.seed, "over": _over(sweep.dials), "points": points}

    def document(self) -> Document:
        return sweep_document(self._sweep)


@dataclass(frozen=True, repr=False, eq=False)
class Tuned(Result):
    """The values that meet a study's targets with the smallest change, or else the nearest."""

    _tuning: Tuning

    @property
    def chosen(self) -> dict[str, Any] | None:
        """The value of each rule that was tuned, or None if nothing meets the targets."""
        return _plain(self._tuning.best.values) if self._tuning.chosen else None

    @property
    def nearest(self) -> dict[str, Any] | None:
        """The values that missed by least, if none were chosen."""
        return None if self._tuning.chosen else _plain(self._tuning.best.values)

    @cached_property
    def metrics(self) -> "pd.DataFrame":
        """The metrics of the chosen values, or of the nearest, exact or from fresh seeds."""
        return metric_frame(_metrics(self._tuning.best))

    @cached_property
    def table(self) -> "pd.DataFrame":
        """A row for each try, indexed by its values, from the smallest change: its `verdict` and its `miss`."""
        import pandas as pd

        tried, names = self._tuning.tried, [dial.key for dial in self._tuning.dials]
        index = pd.MultiIndex.from_tuples([tuple(map(_label, one.values.values())) for one in tried], names=names)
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
            "over": _over(tuning.dials),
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
                {"values": _plain(one.values), "verdict": one.verdict, "problem": _problem(one.problem)}
                for one in tuning.tried
            ],
        }

    def document(self) -> Document:
        return tuning_document(self._tuning)


def sweep(
    game: AnyGame,
    over: Over = None,
    *,
    variant: Names = None,
    rules: RuleChanges = None,
    play: Play = None,
    rotate: bool = False,
    n: Count | None = None,
    seed: Count | None = None,
    metric: Names = None,
    threads: Count | None = None,
    fair_within: float | str | None = None,
    effort: float | str | None = None,
    cluster: str | None = None,
) -> Swept:
    """Return metrics of a game or a study at each combination of the values in `over`.

    `over` is like `"goal=50..100:10"`, a list of such texts, or `{"goal": range(50, 101, 10)}`.
    """
    typed = {"n": n, "seed": seed, "threads": threads, "fair_within": fair_within, "effort": effort}
    subject = read_subject(game, variant=variant, rules=rules, play=play, rotate=rotate, **typed)
    match, settings = subject.match, subject.settings
    dials = read_dials(match, _pairs(over))
    with on_cluster(cluster, settings.threads):
        return Swept(sweep_over(match, settings, dials, Goals(subject.asked, dials), options.read_names(metric)))


def tune(
    study: AnyGame,
    over: Over = None,
    *,
    variant: Names = None,
    rules: RuleChanges = None,
    play: Play = None,
    rotate: bool = False,
    n: Count | None = None,
    seed: Count | None = None,
    threads: Count | None = None,
    fair_within: float | str | None = None,
    effort: float | str | None = None,
    cluster: str | None = None,
) -> Tuned:
    """Return the values in `over` that meet a study's targets with the smallest change.

    `n` is the games that confirm a winner which cannot be solved.
    """
    typed = {"n": n, "seed": seed, "threads": threads, "fair_within": fair_within, "effort": effort}
    subject = read_subject(study, variant=variant, rules=rules, play=play, rotate=rotate, **typed)
    if not subject.study or not (subject.study.target or set(subject.study.forbid) & set(CHEAP_FINDINGS)):
        game = subject.match.game
        raise InputError(
            f"A study names a rule file, so save {game.name} as one, or use sweep. "
            * (game.path is None)
            + "tune needs a study with a target to aim for. Save lines like these in a .toml file, and give that:\n"
            f'    game = "{game.typed_as if game.path else "my_game.py"}"\n'
            '    [[target]]\n    metric = "seat_gap"\n    max = 0.02'
        )
    dials = read_dials(subject.match, _pairs(over))
    goals = Goals(subject.asked, dials, subject.study.forbid)
    with on_cluster(cluster, subject.settings.threads):
        return Tuned(tune_to(subject.match, subject.settings, dials, goals))


def _pairs(over: Over) -> list[tuple[str, object]]:
    if isinstance(over, Mapping):
        return [(str(key), given) for key, given in over.items()]
    return [
        (key, given if equals else None) for key, equals, given in (t.partition("=") for t in options.read_names(over))
    ]


def _metrics(candidate: Candidate) -> dict[str, Estimate]:
    """Return the main metrics. A key that targets name has the value of its worst case."""
    marks = sorted(candidate.card.marks if candidate.card else (), key=lambda mark: mark.excess)
    main = {key: one for key, one in candidate.measures.items() if one.reading.estimate.value is not None}
    return _estimates(main | {mark.measure.reading.metric.key: mark.measure for mark in marks})


def _estimates(measures: Mapping[str, Probed]) -> dict[str, Estimate]:
    return {key: one.reading.estimate for key, one in measures.items()}


def _over(dials: Sequence[Dial]) -> dict[str, list[Any]]:
    return {dial.key: [values.plain(value) for value in dial.values] for dial in dials}


def _plain(chosen: Mapping[str, Any]) -> dict[str, Any]:
    return {key: values.plain(value) for key, value in chosen.items()}


def _label(value: object) -> object:
    return values.typed(value) if isinstance(value, tuple) else values.plain(value)


def _problem(problem: Problem | None) -> dict[str, str] | None:
    return {"kind": problem.kind, "text": str(problem.error)} if problem else None
