"""`simulate`: plays many games, and gives metrics with intervals and a row for each game."""

from collections.abc import Sequence
from contextlib import closing, suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, Unpack

from fairgame.authoring.metrics import Metric
from fairgame.concurrency import cached_property
from fairgame.documents.document import Document
from fairgame.documents.metric_tables import simulation_document
from fairgame.errors import BeyondSolver, InputError
from fairgame.evaluation.distributions import SOLO_SCORE, Distribution, distributed_metrics, only_scores
from fairgame.files.atomic import expand_path
from fairgame.players.match import Match
from fairgame.questions.option_values import read_metrics, read_names
from fairgame.questions.options import AnyGame, AnyPath, Names, SharedOptions, with_shared_options
from fairgame.questions.result import Result, distribution_series, distributions_record, match_record, metric_frame
from fairgame.questions.simulate import COMMAND
from fairgame.questions.simulate.wording import profile_record, profile_section
from fairgame.questions.subject import Subject, read_subject
from fairgame.simulation.leaks import measure_leak
from fairgame.simulation.profiler import Profile, profile_lines
from fairgame.simulation.rows import ScoresAppeared, data_frame, writing_rows
from fairgame.simulation.runs import Run, chunks, default_games, sample, sample_with_fallback, with_interpreter_fallback
from fairgame.simulation.samples import Sample
from fairgame.stats.intervals import Estimate

if TYPE_CHECKING:
    import pandas as pd

MAX_CELLS = 1_000_000_000  # in the DataFrame `games`, at 8 bytes each


@dataclass(frozen=True, repr=False, eq=False)
class SimulateResult(Result):
    """The metrics of simulated games. `out` is the file that their rows were written to, if any."""

    _run: Run
    _sample: Sample
    _asked: Sequence[Metric]
    out: Path | None
    _rows_run: Run  # the same games, as their rows are wanted
    _subject: Subject
    _distribution_keys: Sequence[str]
    _profile: Profile | None = None

    @property
    def n(self) -> int:
        return self._run.n

    @property
    def seed(self) -> int:
        return self._run.seed

    @cached_property
    def metrics(self) -> "pd.DataFrame":
        """Each metric by key: its `value`, and the `low` and `high` ends of a 95% interval."""
        return metric_frame({metric.key: estimate for metric, estimate in self._estimates.items()})

    @cached_property
    def games(self) -> "pd.DataFrame":
        """A row a game. The run keeps none, so the same games are played again when this is first read."""
        match = self._rows_run.match
        by_seat = len(match.catalogue.slots) * match.seats if match.layout.by_seat else 0
        if self.n * (4 + 2 * match.seats + len(match.game.events) + by_seat) > MAX_CELLS:
            raise InputError(f'{self.n:,} games are too many to hold in memory. Write them with out="games.parquet".')
        with closing(chunks(self._rows_run, None, keep_rows=True)) as played:
            return data_frame(match, played, self._sample.scored)

    def distribution(self, key: str) -> "pd.Series":
        """Return the share of games with each value of `turns`, of a score or of `event.NAME.per_game`."""
        return distribution_series(self._simulated([key])[0])

    def data(self) -> dict[str, Any]:
        metrics = {metric.key: estimate for metric, estimate in self._estimates.items()}
        record = {"n": self.n, "seed": self.seed, "metrics": metrics, "leak": self._leak}
        record |= profile_record(self._profile) if self._profile else {}
        return match_record(self._run.match) | record | distributions_record(self._distributions)

    def document(self) -> Document:
        made = simulation_document(self._run, self._estimates, bool(self._asked), self.out, self._leak, self._checked)
        return replace(made, sections=[*made.sections, profile_section(self._profile)]) if self._profile else made

    def _simulated(self, keys: Sequence[str]) -> list[Distribution]:
        """Return some distributions. That of an event which the run did not count has its games played again."""
        match, games = self._run.match, self._sample
        metrics = distributed_metrics(match, keys, games.scored)
        if any(one.kind == "per_game" and one.index not in games.tally.plan.watched for one in metrics):
            games = sample_with_fallback(self._run, _spreads(match, metrics))
        return [Distribution(metric, simulated=games.histogram(metric)) for metric in metrics]

    @cached_property
    def _distributions(self) -> list[Distribution]:
        match, games = self._run.match, self._sample
        win = games.estimate(match.catalogue.find("win")).value if match.seats == 1 and not self._asked else None
        return self._simulated(
            self._distribution_keys or ([SOLO_SCORE] if only_scores(match, games.scored, win) else [])
        )

    @cached_property
    def _checked(self) -> list[Distribution]:
        """The distributions, each with its exact one if the solver quickly gives it."""
        if self._distributions and self._run.match.solvable:
            with suppress(BeyondSolver):
                allowance = self._subject.command_allowances("simulate")["exact"]
                solution = self._subject.evaluator.solve(self._run.match, allowance)
                return [replace(one, exact=solution.histogram(one.metric)) for one in self._distributions]
        return self._distributions

    @cached_property
    def _leak(self) -> Estimate | None:
        return measure_leak(self._run)

    @cached_property
    def _estimates(self) -> dict[Metric, Estimate]:
        scored = self._sample.scored
        return {
            metric: self._sample.estimate(metric) if scored or not metric.kind.startswith("score") else Estimate()
            for metric in self._asked or self._run.match.catalogue.default_metrics(scored, lifts=True)
        }


@with_shared_options(COMMAND)
def simulate(
    game: AnyGame,
    *,
    out: AnyPath | None = None,
    by_seat: bool = False,
    distribution: Names = None,
    profile: bool = False,
    **options: Unpack[SharedOptions],
) -> SimulateResult:
    """Play a game many times, and return its metrics with 95% intervals.

    `n` is a million, or fewer in a slow game. `out` names a .parquet or .csv file that gets a row a game.
    `by_seat` adds each seat's count of each event and label to those rows, and to `games`.
    `distribution` names metrics of which to show the chance of each value.
    `profile` also shows which of the rule file's functions take the time.
    `cluster` is the address of a Dask scheduler, or `local`.
    """
    subject = read_subject(game, options)
    match = subject.match
    asked = read_metrics(match, subject.metric_keys)
    keys = read_names(distribution)
    spreads = _spreads(match, distributed_metrics(match, keys))
    path = None if out is None else expand_path(out)

    def attempt() -> SimulateResult:
        run = subject.evaluator.run(match, subject.settings.n or default_games(match))._replace(replicates=1)
        counted = [*(asked or match.catalogue.default_metrics(scored=False, lifts=True)), *spreads]
        if not by_seat:
            games = _sample_to_file(run, counted, path) if path else sample(run, counted)
            return SimulateResult(run, games, asked, path, run, subject, keys)
        games, rows_run = sample(run, counted), run._replace(match=match.counting_by_seat())
        if path:
            _write_rows(rows_run, path, games.scored)
        return SimulateResult(run, games, asked, path, rows_run, subject, keys)

    with subject.on_cluster():
        result = with_interpreter_fallback(attempt)
    return replace(result, _profile=profile_lines(match, result.seed)) if profile else result


def _spreads(match: Match, metrics: Sequence[Metric]) -> list[Metric]:
    """Return the metrics to ask of a run, so that it keeps the histograms of some events."""
    return [match.catalogue.find(f"{metric.key}.median") for metric in metrics if metric.kind == "per_game"]


def _sample_to_file(run: Run, asked: Sequence[Metric], path: Path, scores: bool = False) -> Sample:
    """Sample a run while writing its rows. Start again with score columns if a game turns out to have scores."""
    try:
        with writing_rows(run.match, path, scores) as writer:
            return sample(run, asked, writer)
    except ScoresAppeared:
        return _sample_to_file(run, asked, path, scores=True)


def _write_rows(run: Run, path: Path, scores: bool) -> None:
    with writing_rows(run.match, path, scores) as writer, closing(chunks(run, None, keep_rows=True)) as played:
        for first, _, rows in played:
            assert rows is not None
            writer(first, rows)
