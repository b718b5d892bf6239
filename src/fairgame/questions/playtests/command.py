"""The `playtests` command: reads a log of real plays, analyses it and returns a `PlaytestsResult`."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, Unpack

from fairgame.authoring import values
from fairgame.authoring.metrics import Metric
from fairgame.concurrency import cached_property
from fairgame.documents.document import Document
from fairgame.documents.renderers import pages
from fairgame.documents.report_files import prepare_folder, write_report_files
from fairgame.errors import InputError
from fairgame.evaluation.study import is_study
from fairgame.files.atomic import expand_path
from fairgame.logs.plays import MAX_SEATS, ReadOptions
from fairgame.logs.reading import read_plays
from fairgame.players.match import Match
from fairgame.questions.option_values import read_changes, read_count, read_names
from fairgame.questions.options import AnyGame, AnyPath, Count, Names, SharedOptions, with_shared_options
from fairgame.questions.playtests import COMMAND
from fairgame.questions.playtests.analysis import Playtest, analyse_log
from fairgame.questions.playtests.log_metrics import Log, read_columns, study_read_options
from fairgame.questions.playtests.wording import playtest_document, verdict
from fairgame.questions.result import Result, match_record, metric_frame
from fairgame.questions.subject import Subject, read_fair_within, read_study, read_subject
from fairgame.simulation.rows import data_frame
from fairgame.simulation.runs import Run, chunks, default_games, with_interpreter_fallback
from fairgame.stats.intervals import Estimate

if TYPE_CHECKING:
    import pandas as pd

DEFAULT_MODEL_GAMES = 100_000
MAX_MODEL_GAMES = 10_000_000


@dataclass(frozen=True, repr=False, eq=False)
class PlaytestsResult(Result):
    """What a log of plays shows. `paths` are the files written."""

    found: Playtest
    _requested: Sequence[Metric] = ()
    paths: tuple[Path, ...] = ()

    @property
    def n(self) -> int:
        """The plays that count."""
        return self.found.log.n

    @property
    def verdict(self) -> str | None:
        """On the seats: fair, unfair, undecided, solo, cooperative or winnerless. None if the log has no seats."""
        return self.found.seats.verdict if self.found.seats else None

    @property
    def agrees(self) -> bool | None:
        """Whether the table agrees with the model, if one was given."""
        return not self.found.agreement.differing if self.found.agreement else None

    @cached_property
    def metrics(self) -> "pd.DataFrame":
        """Each metric by key: its `value`, and the `low` and `high` ends of a 95% interval."""
        return metric_frame(self._estimates)

    def data(self) -> dict[str, Any]:
        log, seats, model = self.found.log, self.found.seats, self.found.agreement
        read_report = log.plays.read_report
        pairs = {one.metric.key: one for one in model.pairs} if model else {}
        compared = {key: {"table": one.table, "model": one.model, "differs": one.differs} for key, one in pairs.items()}
        judged = seats if seats and seats.judged else None
        return {
            **(match_record(model.match) if model else {"game": log.plays.title or None, "rules": None, "play": None}),
            "n": log.n,
            "players": log.seats,
            "title": log.plays.title or None,
            "metrics": self._estimates,
            "seats": {
                "verdict": self.verdict,
                "judged_on": "score" if seats and seats.by_score else "win",
                "fair": judged and judged.fair,
                "tolerance": judged and judged.tolerance,
            },
            "plays_needed": self.found.needs and asdict(self.found.needs),
            "model": model and {"agrees": self.agrees, "n": model.n, "metrics": compared},
            "sentences": [paragraph.text for paragraph in verdict(self.found)],
            "columns": [{"column": header, "read_as": read} for header, read in read_report.columns],
            "unused": read_report.unused,
            "set_aside": [
                {"reason": one.reason, "games": one.games, "rows": list(one.rows)} for one in read_report.skipped
            ],
            "notes": [*log.warnings, *read_report.notes],
        }

    def document(self) -> Document:
        return playtest_document(self.found, {one: self._estimates[one.key] for one in self._requested}, self.paths)

    @cached_property
    def _estimates(self) -> dict[str, Estimate]:
        return {metric.key: self.found.log.estimate(metric) for metric in self._requested or self.found.log.usual}


@with_shared_options(COMMAND)
def playtests(
    log: "str | os.PathLike[str] | pd.DataFrame",
    *,
    game: AnyGame | None = None,
    column: Mapping[str, Any] | Names = None,
    players: Count | None = None,
    title: str | None = None,
    sheet: str | None = None,
    lowest_wins: bool = False,
    out: AnyPath | None = None,
    **options: Unpack[SharedOptions],
) -> PlaytestsResult:
    """Read a log of plays: a file, a DataFrame or a study that names one. With a `game`, hold it against that model.

    `column` says what a column is, as in `{"seat": "Position"}`. `players` and `title` pick the plays, and default to
    the most common. `out` is a folder for `index.html` and `report.json`.
    """
    read_options = ReadOptions()
    fair_within = options.get("fair_within")
    if is_study(log):
        study = read_study(expand_path(log))
        if study.log is None:
            raise InputError(f"{Path(log).name} names a game and no log. Give the log, and the study as --game.")
        log = study.log
        read_options = study_read_options(study)
        if fair_within is None:
            fair_within = study.fair_within
    within = read_fair_within(fair_within)
    if game is None and any(options.get(key) for key in ("variant", "rules", "play", "n")):
        raise InputError("--variant, --set, --play and -n describe a model, so they need --game.")
    subject = None if game is None else read_subject(game, options)
    fixed_players = None  # the model's number of players, if --set gives it
    if subject and any(name == "players" for name, _ in read_changes(options.get("rules"))):
        fixed_players = subject.match.seats
    read_options = ReadOptions(
        [*read_options.columns, *read_columns(column)],
        read_options.players or fixed_players or None
        if players is None
        else read_count(players, "--players", 1, MAX_SEATS),
        read_options.title if title is None else str(title),
        read_options.sheet if sheet is None else str(sheet),
        read_options.lowest_wins or values.read(bool, lowest_wins, "lowest_wins"),
        subject.match.seats if subject else None,
        subject.match.game.name if subject else "",
    )
    paths = () if out is None else (expand_path(out) / "index.html", expand_path(out) / "report.json")
    if paths:
        prepare_folder(paths[0].parent, list(paths))
    parsed_log = Log(read_plays(log, read_options))
    requested = list(
        dict.fromkeys(metric for key in read_names(options.get("metric")) for metric in parsed_log.expand(key))
    )
    result = PlaytestsResult(
        analyse_log(parsed_log, within, _simulate_model(subject, parsed_log, bool(fixed_players)) if subject else None),
        requested,
    )
    if not paths:
        return result
    texts = pages.page(result.document()), result.to_json() + "\n"
    write_report_files(paths[0].parent, dict(zip(paths, texts, strict=True)))
    return replace(result, paths=paths)


def _simulate_model(subject: Subject, log: Log, players_are_fixed: bool) -> tuple[Match, Log]:
    """Return the model's match for the log's number of players, and simulated games of it in the form of a log."""
    match, settings = subject.match, subject.settings
    if match.seats != log.seats:
        try:
            if players_are_fixed:
                raise InputError(f"--set gives it {match.seats}.")
            match = match.replace(None, [("players", log.seats)])
        except InputError as error:
            differ = f"These plays have {log.seats} players, and {match.game.name} cannot be played so"
            raise InputError(f"{differ}: {error} To pick other plays, use --players.") from None
    if (settings.n or 0) > MAX_MODEL_GAMES:
        raise InputError(f"A log is held against {MAX_MODEL_GAMES:,} games of the model at most. Give a smaller -n.")

    def attempt() -> "pd.DataFrame":
        games = settings.n or min(default_games(match), max(DEFAULT_MODEL_GAMES, log.n))
        run = Run(match, games, settings.seed, settings.threads)
        frame = data_frame(match, chunks(run, None, keep_rows=True), scores=True)
        scores = frame.filter(regex=r"^score\.")
        return frame if scores.fillna(0).to_numpy().any() else frame.drop(columns=scores.columns)

    return match, Log(read_plays(with_interpreter_fallback(attempt), ReadOptions()))
