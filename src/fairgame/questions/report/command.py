"""The `report` command and its results: runs every section, and writes the page, JSON and summary."""

import importlib
import webbrowser
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, Unpack

from fairgame.concurrency import cached_property, exclusively, side_by_side
from fairgame.documents.document import Document
from fairgame.documents.phrases import ScoreRow
from fairgame.documents.renderers import pages
from fairgame.documents.report_files import prepare_folder, summary_texts, write_report_files
from fairgame.errors import InputError
from fairgame.evaluation.study import is_study
from fairgame.files.atomic import expand_path
from fairgame.questions.options import AnyGame, AnyPath, SharedOptions, with_shared_options
from fairgame.questions.playtests.command import playtests
from fairgame.questions.report import COMMAND
from fairgame.questions.report.compile_ahead import compiling_ahead
from fairgame.questions.report.scorecard import scorecard_rows
from fairgame.questions.report.wording import (
    brief_document,
    index_document,
    report_document,
    report_record,
    summary_document,
)
from fairgame.questions.result import Found, Result, match_record, metric_frame
from fairgame.questions.review import Review
from fairgame.questions.seats.fairness import judge_seats
from fairgame.questions.seats.wording import chart
from fairgame.questions.subject import Subject, read_study, read_subject

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.figure import Figure

DEFAULT_FOLDER = Path("reports")


@dataclass(frozen=True, repr=False, eq=False)
class Report(Result):
    """The report on one game. A terminal shows its scorecard, and a notebook all of it. `paths` were written."""

    review: Review
    paths: tuple[Path, ...] = ()

    @property
    def findings(self) -> list[Found]:
        """What is wrong with the rules analysed, worst first."""
        return [Found(one["code"], one["text"], one["command"]) for one in self._record["findings"]]

    @property
    def scorecard(self) -> list[dict[str, Any]]:
        """The `topic`, `status` and `text` of each row, the worst first."""
        return list(self._record["scorecard"])

    @cached_property
    def metrics(self) -> "pd.DataFrame":
        """Each metric by key: `value`, `low` and `high`, which are `exact` where they can be and else simulated."""
        exact = self._record["exact"] or {}
        frame = metric_frame(self._record["simulated"] | exact)
        return frame.assign(exact=frame.index.isin(list(exact)))

    @cached_property
    def whole(self) -> Document:
        """Every section, as the page has them."""
        return report_document(self.review, self._rows)

    def data(self) -> dict[str, Any]:
        return match_record(self.review.evidence.match) | self._record

    def document(self) -> Document:
        return brief_document(self.review, self._rows, self.paths)

    def plot(self) -> "Figure":
        """Return the chart of seats."""
        from fairgame.documents.renderers.figures import figure

        return figure(chart(self.review.evidence, judge_seats(self.review.evidence, self.review.settings.fair_within)))

    def _repr_html_(self) -> str:
        return pages.fragment(self.whole)

    @cached_property
    def _rows(self) -> list[ScoreRow]:
        return scorecard_rows(self.review)

    def _index_entry(self, link: str) -> tuple[str, list[ScoreRow], str]:
        return self.review.match.game.name, self._rows, link

    @cached_property
    def _record(self) -> dict[str, Any]:
        return report_record(self.review, self._rows)


@dataclass(frozen=True, repr=False, eq=False)
class Reports(Result):
    """The reports on several games, by the names of their folders. `paths` has the index first."""

    reports: Mapping[str, Report]
    paths: tuple[Path, ...] = ()

    def __getitem__(self, name: str) -> Report:
        return self.reports[name]

    def data(self) -> dict[str, Any]:
        reports = {name: one.to_dict() for name, one in self.reports.items()}
        return {"game": None, "rules": None, "play": None, "reports": reports}

    def document(self) -> Document:
        links = {name: one._index_entry(str(one.paths[0]) if one.paths else "") for name, one in self.reports.items()}
        return index_document(links, str(self.paths[0]) if self.paths else "")

    def plot(self) -> "Figure":
        """Return the first game's chart of seats."""
        return next(iter(self.reports.values())).plot()


@with_shared_options(COMMAND)
def report(
    game: AnyGame | Sequence[AnyGame],
    *more: AnyGame,
    out: AnyPath | bool | None = None,
    summary: bool = False,
    open: bool = False,
    watch: bool = False,
    **options: Unpack[SharedOptions],
) -> Any:
    """Return the `Report` on a game or a study, or the `Reports` on several.

    `out` is a folder for `index.html` and `report.json`, or True for the usual one; without it nothing is written.
    `summary` adds a Markdown file and its chart. `effort` multiplies the budget of work, and `fair_within` is how far
    from the fair share a seat may be, as a part of it. `open` shows the page in the browser. `watch` answers again
    whenever one of the game's files is saved, until it is interrupted.
    """
    given = [*(game if isinstance(game, list | tuple) else [game]), *more]
    if not given:
        raise InputError("Name a game or a study to report on.")
    if open and not out:
        raise InputError('Only a file can be opened, so it needs a folder: add out="reports".')
    if watch:
        from fairgame.questions.report.watching import watch_and_report

        watch_and_report(given, {"out": out, "summary": summary, **options}, open)
    made = _report(given, out, summary, options)
    if open:
        webbrowser.open(made.paths[0].resolve().as_uri())
    return made


def _report(given: Sequence[AnyGame], out: AnyPath | bool | None, summary: bool, options: SharedOptions) -> Any:
    if len(given) == 1 and is_study(given[0]) and read_study(path := expand_path(str(given[0]))).log:
        if summary or any(options.get(key) for key in ("rotate", "effort", "variant", "rules", "play", "n")):
            raise InputError(f"{path.name} names a log of plays, so of the options only --out and --fair-within apply.")
        folder = DEFAULT_FOLDER / path.stem if out is True else out or None
        return playtests(path, fair_within=options.get("fair_within"), out=folder)
    subjects = _with_unique_names([read_subject(one, options) for one in given])
    for subject in subjects.values():
        subject.check_statements()
    several = len(subjects) > 1
    if out is None or out is False:
        if summary:
            raise InputError('A summary is a file, so it needs a folder: add out="reports".')
        made = {name: Report(_completed(subject)) for name, subject in subjects.items()}
        return Reports(made) if several else made.popitem()[1]
    root = expand_path(out) if out is not True else DEFAULT_FOLDER if several else DEFAULT_FOLDER / next(iter(subjects))
    files = {
        name: _output_paths(root / name if several else root, root / f"{name}.md" if summary else None)
        for name in subjects
    }
    prepare_folder(root, [root / "index.html", *(path for paths in files.values() for path in paths)])
    made = {name: Report(_review_for_page(subject), tuple(files[name])) for name, subject in subjects.items()}
    texts = {path: text for one in made.values() for path, text in _file_texts(one).items()}
    if several:
        index = index_document({name: one._index_entry(f"{name}/index.html") for name, one in made.items()})
        texts[root / "index.html"] = pages.page(index)
    write_report_files(root, texts)
    if not several:
        return made.popitem()[1]
    return Reports(made, (root / "index.html", *(path for one in made.values() for path in one.paths)))


def _completed(subject: Subject, *meanwhile: Callable[[], None]) -> Review:
    review = Review(subject)
    with compiling_ahead():
        side_by_side([review.complete, *meanwhile])
    return review


def _review_for_page(subject: Subject) -> Review:
    """Answer every question. Matplotlib is slow to import, so that is done meanwhile."""

    def import_charts() -> None:
        with exclusively("import"):
            importlib.import_module("fairgame.documents.renderers.svg")

    return _completed(subject, import_charts)


def _with_unique_names(subjects: Sequence[Subject]) -> dict[str, Subject]:
    """Give each subject a unique folder name, adding a number where names clash."""
    named: dict[str, Subject] = {}
    for subject in subjects:
        taken = {name.casefold() for name in named} | {"index.html"}  # some file systems ignore case
        names = (f"{subject.name}-{copy}" if copy > 1 else subject.name for copy in range(1, len(taken) + 2))
        named[next(name for name in names if name.casefold() not in taken)] = subject
    return named


def _output_paths(folder: Path, summary: Path | None) -> list[Path]:
    return [folder / "index.html", folder / "report.json", *([summary, summary.with_suffix(".svg")] if summary else [])]


def _file_texts(made: Report) -> dict[Path, str]:
    """Return what to write to a report's `paths`."""
    page, data, *summary = made.paths
    texts = {page: pages.page(made.whole), data: made.to_json() + "\n"}
    if summary:
        markdown, picture = summary
        texts |= summary_texts(markdown, picture, summary_document(made.review, made._rows))
    return texts
