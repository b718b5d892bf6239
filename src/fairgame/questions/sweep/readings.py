"""What is kept of each of many matches once its evidence is dropped: a reading, or the reason why there is none."""

from dataclasses import dataclass
from typing import Literal

from fairgame.authoring.metrics import Metric
from fairgame.errors import BeyondSolver, FairgameError, RuleFileError
from fairgame.evaluation.evidence import Evidence, Reading


@dataclass(frozen=True)
class Problem:
    """Why some values have no numbers: the rules refuse them, the rule file breaks, or `best` is out of reach."""

    kind: Literal["refused", "fault", "unsolved"]
    error: FairgameError

    @staticmethod
    def of(error: FairgameError) -> "Problem":
        error = error.with_traceback(None)
        if isinstance(error, BeyondSolver):
            return Problem("unsolved", error)
        return Problem("fault" if isinstance(error, RuleFileError) else "refused", error)


@dataclass(frozen=True)
class Probed:
    """A reading that outlives its evidence. `n` is its games, or None if it is exact."""

    reading: Reading
    share: bool
    n: int | None

    @staticmethod
    def of(evidence: Evidence, metric: Metric) -> "Probed":
        reading = evidence.reading(metric)
        share = metric.is_share or (metric.kind == "rate" and evidence.is_a_try(metric.index))
        return Probed(reading, share, None if reading.exact else evidence.sample.n)
