"""What is kept of each evaluated point once its evidence is dropped: readings, or the reason why there are none."""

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
class Measurement:
    """A metric's reading, without its evidence. `n` is the number of games behind it, or None if it is exact."""

    reading: Reading
    share: bool
    n: int | None

    @staticmethod
    def of(evidence: Evidence, metric: Metric) -> "Measurement":
        reading = evidence.reading(metric)
        share = metric.is_share or (metric.kind == "rate" and evidence.is_bernoulli(metric.index))
        return Measurement(reading, share, None if reading.exact else evidence.sample.n)
