"""`Result`, the base class of every answer, and functions that build its JSON, DataFrames and document."""

import json
import math
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from fairgame.documents import numbers
from fairgame.documents.document import Block, Document, Paragraph, Section
from fairgame.documents.metric_tables import match_description
from fairgame.documents.phrases import trained_players_note
from fairgame.errors import FairgameError, InputError
from fairgame.evaluation.distributions import Distribution
from fairgame.evaluation.evidence import Evidence
from fairgame.players.match import Match
from fairgame.stats.intervals import Estimate

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.figure import Figure

FORMAT = 1  # the version of the JSON
ESTIMATE_COLUMNS = list(Estimate._fields)


class Result(ABC):
    """The answer to a question.

    A subclass implements `data` and `document`, and inherits JSON, terminal text, notebook HTML and `plot`.
    """

    @abstractmethod
    def data(self) -> dict[str, Any]:
        """Return the keys of the JSON, apart from `format`."""

    @abstractmethod
    def document(self) -> Document:
        """Return the answer as a person reads it."""

    @property
    def status(self) -> int:
        """The exit status of the command that gives this result."""
        return self.error.status if self.error else 0

    @property
    def error(self) -> FairgameError | None:
        """An error to report after the result has been printed, if any."""
        return None

    @property
    def text(self) -> str | None:
        """What the command prints in place of the document, if anything."""
        return None

    def to_dict(self) -> dict[str, Any]:
        """Return what `--json` prints, as plain Python values."""
        return to_strict_json({"format": FORMAT, **self.data()})

    def to_json(self) -> str:
        """Return what `--json` prints."""
        return json.dumps(self.to_dict(), indent=2, allow_nan=False)

    def plot(self) -> "Figure":
        """Return the main chart."""
        from fairgame.documents.renderers.figures import figure

        if not (charts := self.document().charts):
            raise InputError("This result has no numbers to draw. Print it instead.")
        return figure(charts[0])

    def __repr__(self) -> str:
        from fairgame.documents.renderers.terminal import laid_out

        return laid_out(self.document()).rstrip()

    def _repr_html_(self) -> str:
        from fairgame.documents.renderers.pages import fragment

        return fragment(self.document())


def match_record(match: Match) -> dict[str, Any]:
    """Return the keys of the JSON that say what was analysed."""
    return {"game": match.game.name, "rules": match.rule_values(), "play": [str(player) for player in match.players]}


def to_strict_json(value: Any) -> Any:
    """Convert a value to strict JSON types: an estimate becomes an object, and NaN or infinity becomes None."""
    if isinstance(value, Estimate):
        value = value._asdict()
    if isinstance(value, Mapping):
        return {str(key): to_strict_json(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [to_strict_json(item) for item in value]
    if isinstance(value, np.generic):
        value = value.item()
    return None if isinstance(value, float) and not math.isfinite(value) else value


def records_frame(rows: list[dict[str, Any]], columns: list[str], index: Sequence[str] = ()) -> "pd.DataFrame":
    """Return a DataFrame of the given keys of `rows`. It has its columns even when there are no rows."""
    import pandas as pd

    frame = pd.DataFrame(rows, columns=[*index, *columns])
    return frame.set_index(list(index)) if index else frame


def metric_frame(estimates: Mapping[str, Estimate]) -> "pd.DataFrame":
    """Return a DataFrame of estimates, indexed by metric key. An undefined number is NaN."""
    import pandas as pd

    return pd.DataFrame(
        list(estimates.values()), pd.Index(list(estimates), name="metric"), list(Estimate._fields), dtype=float
    )


class Found(NamedTuple):
    """A finding in words, with the command that shows an example of it."""

    code: str
    text: str
    command: str | None


def evidence_record(evidence: Evidence) -> dict[str, Any]:
    """Return the keys of the JSON that say what was analysed, and from which games."""
    return match_record(evidence.match) | {"n": evidence.sample.n, "seed": evidence.run.seed}


def evidence_document(evidence: Evidence, title: str, *parts: list[Block]) -> Document:
    """Return a document with a section for each part, and the match, games and seed in its subtitle."""
    method = f"{numbers.count(evidence.sample.n, 'game')} of seed {evidence.run.seed}."
    if evidence.solution:
        method += " A number without a range is exact."
    sections = [Section("", blocks) for blocks in filter(None, [trained_players_note(evidence.match), *parts])]
    return Document(f"{evidence.match.game.name}: {title}", sections, f"{match_description(evidence.match)} {method}")


def answer_document(match: Match, title: str, blocks: Sequence[Block], left_out: Sequence[str] = ()) -> Document:
    """Return a document of one section: the blocks, then a note for each thing that was left out."""
    omissions = [Paragraph(f"Left out: {reason}", "quiet") for reason in left_out]
    return Document(f"{match.game.name}: {title}", [Section("", [*trained_players_note(match), *blocks, *omissions])])


def distribution_series(distribution: Distribution) -> "pd.Series":
    """Return the chance of each value, indexed by the values."""
    import pandas as pd

    return pd.Series(distribution.chances, name="chance", dtype=float).rename_axis(distribution.metric.key)


def distributions_record(distributions: Sequence[Distribution]) -> dict[str, Any]:
    """Return the key of the JSON that has some distributions, unless there are none."""
    return {"distributions": {one.metric.key: one.chances for one in distributions}} if distributions else {}
