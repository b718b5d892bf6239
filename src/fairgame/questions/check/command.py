"""`check`: are the targets met, and has anything moved since the baseline?"""

import os
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, Unpack

from fairgame.authoring import values
from fairgame.authoring.command_text import shell_quote
from fairgame.authoring.game import Game
from fairgame.documents.document import Block, Document, Section
from fairgame.errors import InputError
from fairgame.evaluation.study import Study, is_study
from fairgame.files.atomic import expand_path
from fairgame.questions.baseline.baseline_file import Baseline, baseline_path, read_baseline, write_baseline
from fairgame.questions.check import COMMAND, wording
from fairgame.questions.check.log_check import LogCheckup, check_log
from fairgame.questions.check.log_wording import log_record, log_section
from fairgame.questions.check.study_check import Checkup, check_study
from fairgame.questions.option_values import read_threads
from fairgame.questions.options import AnyPath, SharedOptions, with_shared_options
from fairgame.questions.playtests.log_metrics import study_log
from fairgame.questions.result import Result, described
from fairgame.questions.subject import read_fair_within, read_study, read_subject, read_tolerance
from fairgame.simulation.cluster.dask_client import on_cluster
from fairgame.simulation.runs import with_interpreter_fallback

if TYPE_CHECKING:
    import pandas as pd

STATUSES = {"fail": 1, "undecided": 3, "pass": 0}  # worst first


@dataclass(frozen=True)
class Checked:
    """One study's part of a check."""

    record: Mapping[str, Any]
    section: Section
    charts: Sequence[Block] = ()


@dataclass(frozen=True, repr=False, eq=False)
class Check(Result):
    """The check of some studies, by their paths."""

    _studies: Mapping[str, Checked]
    _as_markdown: bool = False

    @property
    def verdict(self) -> str:
        """`pass`, `fail` or `undecided`: the worst of any study."""
        return next(one for one in STATUSES if one in self._verdicts.values())

    @property
    def status(self) -> int:
        return STATUSES[self.verdict]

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
        return wording.summary(self._words)

    def data(self) -> dict[str, Any]:
        if len(self._studies) == 1:
            return {**next(iter(self._studies.values())).record, "rows": self._rows}
        studies = {name: one.record for name, one in self._studies.items()}
        nothing = dict.fromkeys(("game", "rules", "play"))
        return {**nothing, "verdict": self.verdict, "rows": self._rows, "studies": studies}

    def document(self) -> Document:
        charts = Section("", [chart for one in self._studies.values() for chart in one.charts])
        return Document(self._words.title, [*self._words.sections, charts], self._words.subtitle)

    @property
    def _words(self) -> Document:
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
) -> Check:
    """Check the targets and the baseline of some studies. A folder stands for the studies in it.

    `update` saves each baseline. `out` names a file for a Markdown summary, and `markdown` makes the command print it.
    """
    paths = _paths([*(study if isinstance(study, list | tuple) else [study]), *more])
    updating, summary = values.read(bool, update, "update"), None if out is None else expand_path(out)
    ready = {path.as_posix(): _prepared(path, options, updating) for path in paths}
    if summary:
        wording.refuse_other_summary(summary)
    with on_cluster(options.get("cluster"), read_threads(options.get("threads"))):
        made = Check({name: run() for name, run in ready.items()}, markdown)
    if summary:
        wording.write_summary(summary, made._words)
    return made


def _paths(given: Sequence[AnyPath]) -> list[Path]:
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


def _prepared(path: Path, options: SharedOptions, update: bool) -> Callable[[], Checked]:
    """Read a study and its baseline, so that any bad input is refused before a game is played."""
    study, saved, name = read_study(path), baseline_path(path), path.as_posix()
    point, baseline = read_tolerance(options.get("tolerance"), study), read_baseline(saved, replacing=update)
    subject = None if study.log else read_subject(path, options)
    if subject:
        subject.check_statements()
    updating = f"{subject.command('check') if subject else f'fairgame check {shell_quote(name)}'} --update"
    if not (baseline or update or study.forbid or study.target):
        raise InputError(
            f"{path.name} has no targets and no baseline, so there is nothing to check. Add a [[target]],"
            f" or save a baseline: {updating}"
        )
    logged = None if subject else _of_a_log(path, study, options, baseline, point, update)

    def run() -> Checked:
        found: Checkup | LogCheckup
        if subject:
            found = with_interpreter_fallback(lambda: check_study(subject, baseline, update))
            section = wording.checkup_section(name, found, saved, updating)
            record = described(subject.match) | wording.checkup_record(found)
        else:
            assert logged is not None
            found, record = logged, log_record(logged)
            section = log_section(name, logged, saved, updating, f"fairgame playtests {shell_quote(name)}")
        if found.fresh:
            write_baseline(saved, found.fresh)
        state = {"baseline": saved.as_posix() if baseline or update else None, "updated": update}
        return Checked(record | state, section, wording.drift_chart(found.drift))

    return run


def _of_a_log(
    path: Path, study: Study, options: SharedOptions, baseline: Baseline | None, point: float, update: bool
) -> LogCheckup:
    try:
        if any(options.get(key) or getattr(study, key) for key in ("variant", "rules", "play", "rotate")):
            raise InputError(
                "It names a log, whose plays are as they were, so no variant, rules or play can apply."
                " Leave those options out."
            )
        given = options.get("fair_within")
        within = read_fair_within(study.fair_within if given is None else given)
        return check_log(study_log(study), study, within, baseline, point, update)
    except InputError as error:
        raise InputError(f"{path.name}: {error}") from None
