"""The `check` command: checks the targets and the baseline of each study, and returns a `CheckResult`."""

import os
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, Unpack

from fairgame.authoring import values
from fairgame.authoring.command_text import shell_quote
from fairgame.authoring.game import Game
from fairgame.concurrency import cached_property
from fairgame.documents.document import Block, Document, Section
from fairgame.errors import InputError
from fairgame.evaluation.study import Study, is_study
from fairgame.files.atomic import expand_path
from fairgame.questions.baseline.baseline_file import Baseline, baseline_path, read_baseline, write_baseline
from fairgame.questions.check import COMMAND, wording
from fairgame.questions.check.log_check import LogCheckOutcome, check_log
from fairgame.questions.check.log_wording import log_record, log_section
from fairgame.questions.check.study_check import CheckOutcome, check_study
from fairgame.questions.option_values import read_threads
from fairgame.questions.options import AnyPath, SharedOptions, with_shared_options
from fairgame.questions.playtests.log_metrics import study_log
from fairgame.questions.result import Result, match_record
from fairgame.questions.subject import read_fair_within, read_study, read_subject, read_tolerance
from fairgame.simulation.cluster.dask_client import on_cluster
from fairgame.simulation.runs import with_interpreter_fallback

if TYPE_CHECKING:
    import pandas as pd

EXIT_STATUSES = {"fail": 1, "undecided": 3, "pass": 0}  # the exit status of each verdict, worst first


@dataclass(frozen=True)
class StudyOutput:
    """The output for one study: its JSON record, its section of the document and its charts."""

    record: Mapping[str, Any]
    section: Section
    charts: Sequence[Block] = ()


@dataclass(frozen=True, repr=False, eq=False)
class CheckResult(Result):
    """The outcome of checking one or more studies, keyed by their paths."""

    _studies: Mapping[str, StudyOutput]
    _as_markdown: bool = False

    @property
    def verdict(self) -> str:
        """`pass`, `fail` or `undecided`: the worst of any study."""
        return next(one for one in EXIT_STATUSES if one in self._verdicts.values())

    @property
    def status(self) -> int:
        return EXIT_STATUSES[self.verdict]

    @property
    def text(self) -> str | None:
        return self.to_markdown() if self._as_markdown else None

    @cached_property
    def table(self) -> "pd.DataFrame":
        """A row for each case of a target, each forbidden finding and each metric of a baseline."""
        import pandas as pd

        frame = pd.DataFrame(self._rows)
        return frame.reindex(columns=list(dict.fromkeys(["study", "kind", "metric", "verdict", *frame.columns])))

    def to_markdown(self) -> str:
        """Return a summary for a pull request."""
        return wording.summary(self._text_document)

    def data(self) -> dict[str, Any]:
        if len(self._studies) == 1:
            return {**next(iter(self._studies.values())).record, "rows": self._rows}
        studies = {name: one.record for name, one in self._studies.items()}
        null_fields = dict.fromkeys(("game", "rules", "play"))
        return {**null_fields, "verdict": self.verdict, "rows": self._rows, "studies": studies}

    def document(self) -> Document:
        charts = Section("", [chart for one in self._studies.values() for chart in one.charts])
        return Document(
            self._text_document.title, [*self._text_document.sections, charts], self._text_document.subtitle
        )

    @property
    def _text_document(self) -> Document:
        return wording.check_document([one.section for one in self._studies.values()], self._verdicts, self.verdict)

    @property
    def _verdicts(self) -> dict[str, str]:
        return {name: one.record["verdict"] for name, one in self._studies.items()}

    @property
    def _rows(self) -> list[dict[str, Any]]:
        return [{"study": name, **row} for name, one in self._studies.items() for row in one.record["rows"]]


@with_shared_options(COMMAND)
def check(
    study: AnyPath | Sequence[AnyPath],
    *more: AnyPath,
    update: bool = False,
    out: AnyPath | None = None,
    markdown: bool = False,
    **options: Unpack[SharedOptions],
) -> CheckResult:
    """Check the targets and the baseline of some studies. A folder stands for the studies in it.

    `update` saves each baseline. `out` names a file for a Markdown summary, and `markdown` makes the command print it.
    """
    paths = _study_paths([*(study if isinstance(study, list | tuple) else [study]), *more])
    updating = values.read(bool, update, "update")
    summary = None if out is None else expand_path(out)
    checks = {path.as_posix(): _prepare_check(path, options, updating) for path in paths}
    if summary:
        wording.check_summary_path(summary)
    with on_cluster(options.get("cluster"), read_threads(options.get("threads"))):
        result = CheckResult({name: run() for name, run in checks.items()}, markdown)
    if summary:
        wording.write_summary(summary, result._text_document)
    return result


def _study_paths(given: Sequence[AnyPath]) -> list[Path]:
    """Return the paths of the studies, with folders expanded and duplicates removed."""
    paths: list[Path] = []
    for one in given:
        if isinstance(one, str | os.PathLike) and (folder := expand_path(one)).is_dir():
            inside = sorted(path for path in folder.iterdir() if is_study(path) and path.name != "pyproject.toml")
            if not inside:
                raise InputError(
                    f'The folder "{one}" has no studies, which end in .toml. `fairgame new` writes one to start from.'
                )
            paths += inside
        elif isinstance(one, Game):
            raise InputError(f"check takes a study, which names a rule file. Save {one.name} as one, or use report.")
        elif is_study(one):
            paths.append(expand_path(one))
        else:
            raise InputError(
                f'check takes a study, and "{one}" does not end in .toml. The least study has one line,'
                ' game = "my_game.py", and check --update then saves its baseline.'
            )
    if not paths:
        raise InputError("Name a study to check.")
    return list({path.resolve(): path for path in paths}.values())


def _prepare_check(path: Path, options: SharedOptions, update: bool) -> Callable[[], StudyOutput]:
    """Read a study and its baseline, and return a function that runs the check.

    The two stages are apart so that bad input in any study is refused before a game is played.
    """
    study = read_study(path)
    baseline_file = baseline_path(path)
    name = path.as_posix()
    tolerance = read_tolerance(options.get("tolerance"), study)
    baseline = read_baseline(baseline_file, replacing=update)
    subject = None if study.log else read_subject(path, options)
    if subject:
        subject.check_statements()
    update_command = f"{subject.command('check') if subject else f'fairgame check {shell_quote(name)}'} --update"
    if not (baseline or update or study.forbid or study.target):
        raise InputError(
            f"{path.name} has no targets and no baseline, so there is nothing to check. Add a [[target]],"
            f" or save a baseline: {update_command}"
        )
    log_outcome = None if subject else _check_log_study(path, study, options, baseline, tolerance, update)

    def run() -> StudyOutput:
        outcome: CheckOutcome | LogCheckOutcome
        if subject:
            outcome = with_interpreter_fallback(lambda: check_study(subject, baseline, update))
            section = wording.outcome_section(name, outcome, baseline_file, update_command)
            record = match_record(subject.match) | wording.outcome_record(outcome)
        else:
            assert log_outcome is not None
            outcome = log_outcome
            record = log_record(log_outcome)
            section = log_section(
                name, log_outcome, baseline_file, update_command, f"fairgame playtests {shell_quote(name)}"
            )
        if outcome.new_baseline:
            write_baseline(baseline_file, outcome.new_baseline)
        state = {"baseline": baseline_file.as_posix() if baseline or update else None, "updated": update}
        return StudyOutput(record | state, section, wording.drift_chart(outcome.drift))

    return run


def _check_log_study(
    path: Path, study: Study, options: SharedOptions, baseline: Baseline | None, tolerance: float, update: bool
) -> LogCheckOutcome:
    """Check a study that names a log. Any error is prefixed with the name of the study."""
    try:
        if any(options.get(key) or getattr(study, key) for key in ("variant", "rules", "play", "rotate")):
            raise InputError(
                "It names a log, whose plays are as they were, so no variant, rules or play can apply."
                " Leave those options out."
            )
        given = options.get("fair_within")
        fair_within = read_fair_within(study.fair_within if given is None else given)
        return check_log(study_log(study), study, fair_within, baseline, tolerance, update)
    except InputError as error:
        raise InputError(f"{path.name}: {error}") from None
