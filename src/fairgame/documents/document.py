"""The document model: a result's content, independent of its output format.

All text is plain, and each renderer escapes it.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

from fairgame.stats.intervals import Estimate

Tone = Literal["plain", "good", "warning", "bad", "note", "quiet"]


@dataclass(frozen=True)
class Paragraph:
    """Some sentences, and a `command` that shows an example. A tone of good, warning, bad or note makes a verdict."""

    text: str
    tone: Tone = "plain"
    command: str = ""


@dataclass(frozen=True)
class Command:
    """A shell command for the reader to run."""

    text: str


@dataclass(frozen=True)
class Cell:
    """A value in a table. Its `note`, such as an interval, is shown smaller."""

    text: str
    note: str = ""
    tone: Tone = "plain"


@dataclass(frozen=True)
class Table:
    """Rows under headings. `align` has an `l` or an `r` for each column; by default all but the first are `r`."""

    columns: Sequence[str]
    rows: Sequence[Sequence[Cell | str]]
    caption: str = ""
    align: str = ""
    wraps: bool = False  # for cells of long text: wrap lines even in a file or a pipe
    sortable: bool = False  # on a page, it can be sorted by any column, and filtered

    @property
    def cells(self) -> list[list[Cell]]:
        """The rows, with every plain string wrapped in a `Cell`."""
        return [[Cell(one) if isinstance(one, str) else one for one in row] for row in self.rows]

    @property
    def alignments(self) -> str:
        """The alignment of every column, `l` or `r`."""
        return (self.align or "l").ljust(len(self.columns), "r")


@dataclass(frozen=True)
class Bar:
    """One row of `Bars`: a simulated value, an exact one, or both. `text` is written at its end."""

    label: str
    estimate: Estimate
    exact: float | None = None
    text: str = ""
    tone: Tone = "plain"


@dataclass(frozen=True)
class Bars:
    """Horizontal bars with intervals. `line` and `band` mark a fair value behind all rows that are not `quiet`."""

    bars: Sequence[Bar]
    axis: str = ""
    share: bool = True
    line: float | None = None
    band: tuple[float, float] | None = None
    line_label: str = "Fair"


@dataclass(frozen=True)
class Columns:
    """A histogram: the simulated and exact shares of games in the bins between `edges`, with labelled `marks`."""

    edges: Sequence[float]
    simulated: Sequence[float] = ()
    exact: Sequence[float] = ()
    axis: str = ""
    marks: Sequence[tuple[str, float]] = ()


@dataclass(frozen=True)
class Series:
    """One line of `Lines`, with a band for its intervals."""

    label: str
    x: Sequence[float]
    estimates: Sequence[Estimate]


@dataclass(frozen=True)
class Lines:
    """A line chart. `line` is a horizontal reference line."""

    series: Sequence[Series]
    x_axis: str = ""
    axis: str = ""
    share: bool = True
    log_x: bool = False
    line: float | None = None
    line_label: str = ""
    ticks: Sequence[str] = ()  # labels for x = 0, 1, ..., when the axis is categorical


@dataclass(frozen=True)
class Point:
    """One point of `Scatter`. One with a `label` is named, and shows its interval and an arrow to any `target` x."""

    x: float
    estimate: Estimate
    label: str = ""
    tone: Tone = "plain"
    target: float | None = None


@dataclass(frozen=True)
class Scatter:
    """A scatter plot. `key` says what each tone means."""

    points: Sequence[Point]
    x_axis: str
    axis: str
    key: Mapping[str, str]
    target_label: str = ""


@dataclass(frozen=True)
class Grid:
    """A heat map with a text in each cell. A cell is shaded by how far its value is from `middle`."""

    rows: Sequence[str]
    columns: Sequence[str]
    values: Sequence[Sequence[float | None]]
    texts: Sequence[Sequence[str]]
    middle: float = 0.0
    axis: str = ""


@dataclass(frozen=True)
class Chart:
    """A drawing. Its `title` states the finding, and its `description` is the alternative text."""

    title: str
    description: str
    drawing: Bars | Columns | Grid | Lines | Scatter


@dataclass(frozen=True)
class Details:
    """Blocks that are folded away until a reader asks. A summary or a terminal leaves them out."""

    summary: str
    blocks: Sequence["Block"]


@dataclass(frozen=True)
class Heading:
    """A subheading within a section."""

    text: str


@dataclass(frozen=True)
class Link:
    """A link to another page, by a relative path."""

    text: str
    path: str


Status = Literal["problem", "watch", "fine"] | None
STATUS_TONES: dict[Status, Tone] = {"problem": "bad", "watch": "warning", "fine": "good", None: "plain"}


@dataclass(frozen=True)
class ScoreLine:
    """One row of a `Scorecard`. On a page it links to the section with the same title."""

    title: str
    status: Status
    text: str

    @property
    def tone(self) -> Tone:
        return STATUS_TONES[self.status]

    @property
    def status_word(self) -> str:
        return (self.status or "").capitalize()


@dataclass(frozen=True)
class Scorecard:
    """A verdict on each topic, the worst first."""

    lines: Sequence[ScoreLine]

    @property
    def table(self) -> Table:
        rows: list[list[Cell | str]] = [
            [one.title, Cell(one.status_word, tone=one.tone), one.text] for one in self.lines
        ]
        return Table(("", "", ""), rows, align="lll", wraps=True)


Block = Scorecard | Paragraph | Command | Table | Chart | Details | Heading | Link


@dataclass(frozen=True)
class Section:
    """Blocks under a title, which may be empty. A section with no blocks is left out."""

    title: str
    blocks: Sequence[Block]


@dataclass(frozen=True)
class Document:
    """The whole content of a result: a title and sections."""

    title: str
    sections: Sequence[Section]
    subtitle: str = ""

    @property
    def nonempty_sections(self) -> list[Section]:
        """The sections that have blocks."""
        return [section for section in self.sections if section.blocks]

    @property
    def charts(self) -> list[Chart]:
        """The charts that are not folded away. The first is the headline."""
        return [block for section in self.sections for block in section.blocks if isinstance(block, Chart)]
