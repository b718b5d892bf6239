"""What a result says, apart from how it is shown. All text is plain: each renderer escapes it."""

from collections.abc import Sequence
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
    """A line to type."""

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
    wraps: bool = False  # its cells are long texts, so its lines are broken even in a file or a pipe

    @property
    def cells(self) -> list[list[Cell]]:
        return [[Cell(one) if isinstance(one, str) else one for one in row] for row in self.rows]

    @property
    def sides(self) -> str:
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
    """A distribution: the share of games between each two `edges`, simulated or exact or both, and named places."""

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
    """Values against a number. `line` is a level to compare them with."""

    series: Sequence[Series]
    x_axis: str = ""
    axis: str = ""
    share: bool = True
    log_x: bool = False
    line: float | None = None
    line_label: str = ""
    ticks: Sequence[str] = ()  # names for the places 0, 1, ..., where `x` is no number


@dataclass(frozen=True)
class Grid:
    """Rows against columns, with a text in each cell. A cell is shaded by how far its value is from the `middle`."""

    rows: Sequence[str]
    columns: Sequence[str]
    values: Sequence[Sequence[float | None]]
    texts: Sequence[Sequence[str]]
    middle: float = 0.0
    axis: str = ""


@dataclass(frozen=True)
class Chart:
    """A drawing whose `title` states the finding, and whose `description` says it all to one who cannot see it."""

    title: str
    description: str
    drawing: Bars | Columns | Grid | Lines


@dataclass(frozen=True)
class Details:
    """Blocks that are folded away until a reader asks. A summary or a terminal leaves them out."""

    summary: str
    blocks: Sequence["Block"]


@dataclass(frozen=True)
class Heading:
    """The start of a part of a section."""

    text: str


@dataclass(frozen=True)
class Link:
    """The way to another page, by a relative path."""

    text: str
    path: str


Block = Paragraph | Command | Table | Chart | Details | Heading | Link


@dataclass(frozen=True)
class Section:
    """Blocks under a title, which may be empty. A section with no blocks is left out."""

    title: str
    blocks: Sequence[Block]


@dataclass(frozen=True)
class Document:
    """A whole answer."""

    title: str
    sections: Sequence[Section]
    subtitle: str = ""

    @property
    def filled(self) -> list[Section]:
        return [section for section in self.sections if section.blocks]

    @property
    def charts(self) -> list[Chart]:
        """The charts that are not folded away. The first is the headline."""
        return [block for section in self.sections for block in section.blocks if isinstance(block, Chart)]
