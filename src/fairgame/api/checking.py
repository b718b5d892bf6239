"""`check`: are the targets met, and has anything moved since the baseline?"""

import os
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from fairgame.api import options
from fairgame.api.options import Count, Names, RuleChanges
from fairgame.api.results import Result, described
from fairgame.api.subjects import read_fair_within, read_subject, read_tolerance
from fairgame.authoring import values
from fairgame.authoring.command_text import quoted
from fairgame.authoring.game import Game
from fairgame.errors import InputError
from fairgame.files.atomic import path_of
from fairgame.players.player import Play
from fairgame.questions.changes.baselines import Baseline, baseline_path, read_baseline, write_baseline
from fairgame.questions.checking.checkups import Checkup, check_up
from fairgame.questions.checking.log_checkups import LogCheckup, check_log
from fairgame.questions.gathering.inquiries import FAIR_WITHIN
from fairgame.questions.plays.logs import study_log
from fairgame.questions.studies.files import Study, is_study, read_study
from fairgame.reporting import checkups
from fairgame.reporting.document import Block, Document, Section
from fairgame.reporting.log_checkups import log_record, log_section
from fairgame.simulation.cluster.dask_client import on_cluster
from fairgame.simulation.runs import retrying

if TYPE_CHECKING:
    import pandas as pd

AnyPath = str | os.PathLike[str]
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
        return checkups.summary(self._words)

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
        return checkups.check_document([one.section for one in self._studies.values()], self._verdicts, self.verdict)

    @property
    def _verdicts(self) -> dict[str, str]:
        return {name: one.record["verdict"] for name, one in self._studies.items()}

    @property
    def _rows(self) -> list[dict[str, Any]]:
        return [{"study": name, **row} for name, one in self._studies.items() for row in one.record["rows"]]


def check(
    study: AnyPath | Sequence[AnyPath],
    *more: AnyPath,
    update: bool = False,
    out: AnyPath | None = None,
    markdown: bool = False,
    variant: Names = None,
    rules: RuleChanges = None,
    play: Play = None,
    rotate: bool = False,
    n: Count | None = None,
    seed: Count | None = None,
    tolerance: float | str | None = None,
    fair_within: float | str | None = None,
    effort: float | str | None = None,
    threads: Count | None = None,
    cluster: str | None = None,
) -> Check:
    """Check the targets and the baseline of some studies. A folder stands for the studies in it.

    `update` saves each baseline. `out` names a file for a Markdown summary, and `markdown` makes the command print it.
    """
    paths = _paths([*(study if isinstance(study, list | tuple) else [study]), *more])
    typed = {"variant": variant, "rules": rules, "play": play, "rotate": rotate, "n": n, "seed": seed}
    typed |= {"fair_within": fair_within, "effort": effort, "threads": threads}
    updating, summary = values.read(bool, update, "update"), None if out is None else path_of(out)
    ready = {path.as_posix(): _prepared(path, typed, tolerance, updating) for path in paths}
    if summary:
        checkups.refuse_other_summary(summary)
    with on_cluster(cluster, options.read_threads(threads)):
        made = Check({name: run() for name, run in ready.items()}, markdown)
    if summary:
        checkups.write_summary(summary, made._words)
    return made


def _paths(given: Sequence[AnyPath]) -> list[Path]:
    paths: list[Path] = []
    for one in given:
        if isinstance(one, str | os.PathLike) and (folder := path_of(one)).is_dir():
            inside = sorted(path for path in folder.iterdir() if is_study(path) and path.name != "pyproject.toml")
            if not inside:
                raise InputError(
                    f'The folder "{one}" has no studies, which end in .toml. `fairgame new` writes one to start from.'
                )
            paths += inside
        elif isinstance(one, Game):
            raise InputError(f"check takes a study, which names a rule file. Save {one.name} as one, or use report.")
        elif is_study(one):
            paths.append(path_of(one))
        else:
            raise InputError(
                f'check takes a study, and "{one}" does not end in .toml. The least study has one line,'
                ' game = "my_game.py", and check --update then saves its baseline.'
            )
    if not paths:
        raise InputError("Name a study to check.")
    return list({path.resolve(): path for path in paths}.values())


def _prepared(path: Path, typed: Mapping[str, Any], tolerance: object, update: bool) -> Callable[[], Checked]:
    """Read a study and its baseline, so that any bad input is refused before a game is played."""
    study, saved, name = read_study(path), baseline_path(path), path.as_posix()
    point, baseline = read_tolerance(tolerance, study), read_baseline(saved, replacing=update)
    subject = None if study.log else read_subject(path, **typed)
    updating = f"{subject.command('check') if subject else f'fairgame check {quoted(name)}'} --update"
    if not (baseline or update or study.forbid or study.target):
        raise InputError(
            f"{path.name} has no targets and no baseline, so there is nothing to check. Add a [[target]],"
            f" or save a baseline: {updating}"
        )
    logged = None if subject else _of_a_log(path, study, typed, baseline, point, update)

    def run() -> Checked:
        found: Checkup | LogCheckup
        if subject:
            match, settings = subject.match, subject.settings
            found = retrying(lambda: check_up(match, settings, subject.asked, study.forbid, baseline, point, update))
            section = checkups.checkup_section(name, found, saved, updating)
            record = described(match) | checkups.checkup_record(found)
        else:
            assert logged is not None
            found, record = logged, log_record(logged)
            section = log_section(name, logged, saved, updating, f"fairgame playtests {quoted(name)}")
        if found.fresh:
            write_baseline(saved, found.fresh)
        state = {"baseline": saved.as_posix() if baseline or update else None, "updated": update}
        return Checked(record | state, section, checkups.drift_chart(found.drift))

    return run


def _of_a_log(
    path: Path, study: Study, typed: Mapping[str, Any], baseline: Baseline | None, point: float, update: bool
) -> LogCheckup:
    try:
        if any(typed[key] or getattr(study, key) for key in ("variant", "rules", "play", "rotate")):
            raise InputError(
                "It names a log, whose plays are as they were, so no variant, rules or play can apply."
                " Leave those options out."
            )
        given = study.fair_within if typed["fair_within"] is None else typed["fair_within"]
        within = FAIR_WITHIN if given is None else read_fair_within(given)
        return check_log(study_log(study), study, within, baseline, point, update)
    except InputError as error:
        raise InputError(f"{path.name}: {error}") from None
