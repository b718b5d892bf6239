"""Reads and writes a study's baseline file: its saved metrics, as JSON that reads well in a diff."""

import json
import math
import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Annotated, Any

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from fairgame.authoring import values
from fairgame.authoring.rules import rule_values
from fairgame.authoring.sheets import Sheet, rows_of
from fairgame.errors import InputError
from fairgame.files.atomic import write_text
from fairgame.files.text import decode
from fairgame.players.match import Match
from fairgame.stats.equivalence import INTERVAL_METHODS, SOLVER_NOISE, Kind, Measure
from fairgame.stats.intervals import Estimate, Moments

FORMAT = 1
BASELINE_MARKER = re.compile(r'"fairgame"\s*:\s*"baseline"')
MAX_FILE_BYTES = 100_000_000  # bytes
DIGITS = 6  # significant digits of a stored number
ROUNDING_ERROR = 5 * 10.0**-DIGITS  # the largest relative error of that rounding
# The chance that a stored interval misses. It is tiny because a spread has no variance from which to compute another.
STORED_INTERVAL_ALPHA = 1e-7


@dataclass(frozen=True)
class Baseline:
    """The metrics of a game, and what they were measured under."""

    game: str
    rules: Mapping[str, Any]
    play: tuple[str, ...]
    seed: int
    measures: Mapping[str, Measure]
    good_play: "Baseline | None" = None  # the same under the best play available, if the study guards that

    @property
    def games(self) -> int:
        """The games behind its simulated metrics, or 0 if all are exact."""
        return max((one.games for one in self.measures.values()), default=0)


NonNegative = Annotated[float, Field(ge=0, le=1e150)]


class _Entry(BaseModel):
    """The schema of one metric in the file."""

    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)
    kind: Kind
    value: float | None
    exact: bool = False
    error: NonNegative = 0.0
    stopped: list[float | None] | None = Field(None, min_length=3, max_length=3)
    n: NonNegative | None = None
    mean: float | None = None
    variance: NonNegative = 0.0
    range: tuple[float, float] = (0.0, 1.0)
    bounds: tuple[float | None, float | None] = (None, None)
    unique: bool = True


class _File(BaseModel):
    """The schema of the file."""

    game: str
    rules: dict[str, Any]
    play: tuple[str, ...]
    seed: int
    n: int = Field(ge=0, le=10**13)
    metrics: dict[str, _Entry] = Field(min_length=1)
    good_play: tuple[str, ...] = ()
    good_play_n: int = Field(0, ge=0, le=10**13)
    good_play_metrics: dict[str, _Entry] = {}


def recorded_rules(match: Match) -> dict[str, Any]:
    """Return the rules as a baseline holds them. A sheet has an entry for each row, so its order does not count."""
    recorded: dict[str, Any] = {}
    for name, value in rule_values(match.rules).items():
        if isinstance(value, Sheet):
            recorded |= {f"{name}[{row}]": cells for row, cells in rows_of(value).items()}
        else:
            recorded[name] = values.to_json(value)
    return recorded


def baseline_path(study: Path) -> Path:
    return study.with_name(f"{study.stem}.baseline.json")


def read_baseline(path: Path, replacing: bool = False) -> Baseline | None:
    """Return a baseline, or None if there is none. When `replacing`, one of ours that is damaged counts as none."""
    if not path.exists():
        return None
    text = _read_text(path)
    if text.strip() and not BASELINE_MARKER.search(text):
        raise InputError(f'"{path}" is not a baseline that fairgame wrote. Move it, and run check with --update.')
    try:
        raw = json.loads(text)
        if (version := raw["format"]) == FORMAT:
            parsed = _File.model_validate(raw)
            measures = {key: _decode_measure(entry, parsed.n) for key, entry in parsed.metrics.items()}
            baseline = Baseline(parsed.game, parsed.rules, parsed.play, parsed.seed, measures)
            good = {key: _decode_measure(entry, parsed.good_play_n) for key, entry in parsed.good_play_metrics.items()}
            return replace(
                baseline, good_play=replace(baseline, play=parsed.good_play, measures=good) if good else None
            )
    except (ValueError, KeyError, TypeError, RecursionError) as error:
        if replacing:
            return None
        cause = "it has the marks of a merge conflict" if "<<<<<<<" in text else _describe_damage(error)
        raise InputError(f"{path.name} is damaged: {cause}. Restore it, or run check with --update.") from None
    raise InputError(f"{path.name} has format {version}, and this fairgame reads format {FORMAT}. Upgrade it.")


def write_baseline(path: Path, baseline: Baseline) -> None:
    """Write a baseline atomically, with a line for each rule and each metric."""

    def line(value: object) -> str:
        return json.dumps(value, sort_keys=True, ensure_ascii=False, allow_nan=False)

    def block(values: Mapping[str, object], indent: str) -> str:
        lines = [
            f"{indent}  {line(key)}: {block(one, '  ') if isinstance(one, dict) and not indent else line(one)}"
            for key, one in sorted(values.items())
        ]
        return "{\n" + ",\n".join(lines) + f"\n{indent}}}" if lines else "{}"

    head = {"fairgame": "baseline", "format": FORMAT, "game": baseline.game, "n": baseline.games}
    metrics = {key: _encode_measure(one) for key, one in baseline.measures.items()}
    contents = head | {"metrics": metrics, "play": baseline.play, "rules": dict(baseline.rules), "seed": baseline.seed}
    if good := baseline.good_play:
        metrics = {key: _encode_measure(one) for key, one in good.measures.items()}
        contents |= {"good_play": good.play, "good_play_n": good.games, "good_play_metrics": metrics}
    write_text(path, block(contents, "") + "\n")


def _encode_measure(measure: Measure) -> dict[str, Any]:
    """Return a metric as the file stores it. `_decode_measure` is the inverse."""
    n, mean, variance, minimum, maximum = measure.sample
    entry: dict[str, Any] = {"kind": measure.kind, "value": _rounded(measure.value)}
    if not measure.is_share:
        entry |= {"variance": _rounded(variance, 4), "range": [_rounded(minimum), _rounded(maximum)]}
    if measure.exact:
        value, error = _portable_value(measure.estimate)
        entry |= {"exact": True, "value": value}
        if error:
            entry["error"] = error
        if measure.stopped is None:
            entry["stopped"] = None
        elif _portable_value(measure.stopped)[0] != value:
            entry["stopped"] = list(map(_rounded, measure.stopped))
    elif measure.kind in INTERVAL_METHODS:
        entry |= {"n": round(n), "variance": _rounded(variance, 4)}
    else:
        entry |= {"n": round(n), "bounds": list(map(_rounded, measure.interval(STORED_INTERVAL_ALPHA)[1:]))}
        if measure.kind == "sd":
            entry["mean"] = _rounded(mean)
    if not measure.unique:
        entry["unique"] = False
    return entry


def _decode_measure(entry: _Entry, games: int) -> Measure:
    """Return the metric that an entry stores, or raise `ValueError` if the entry is inconsistent."""
    value = entry.value
    mean = entry.value if entry.mean is None else entry.mean
    sample = Moments(1 if entry.exact else entry.n or 0, mean or 0.0, entry.variance, *entry.range)
    if entry.exact:
        exact = Estimate() if value is None else Estimate(value, value - entry.error, value + entry.error)
        stopped: Estimate | None = exact
        if "stopped" in entry.model_fields_set:
            stopped = Estimate(*entry.stopped) if entry.stopped else None
        return Measure(entry.kind, exact, sample, 0, stopped, entry.unique, ROUNDING_ERROR)
    if entry.n is None or not games or entry.n > games:
        raise ValueError("a metric is neither exact nor has its number of games")
    if entry.kind in INTERVAL_METHODS and value is not None and not sample.minimum <= value <= sample.maximum:
        raise ValueError("a metric lies outside its range")
    estimate = (
        INTERVAL_METHODS[entry.kind](sample) if entry.kind in INTERVAL_METHODS else Estimate(value, *entry.bounds)
    )
    return Measure(entry.kind, estimate, sample, games, None, entry.unique, ROUNDING_ERROR)


def _portable_value(exact: Estimate) -> tuple[float | None, float]:
    """Return an exact value and its error, without the last bits that would differ from machine to machine."""
    value, low, high = exact
    if value is None or low is None or high is None:
        return value, 0.0
    error = max(value - low, high - value)
    negligible = error <= max(SOLVER_NOISE, ROUNDING_ERROR * abs(value)) / 2
    return _rounded(value) if abs(value) > error else 0.0, 0.0 if negligible else 10.0 ** math.ceil(
        math.log10(2 * error)
    )


def _rounded(value: float | None, digits: int = DIGITS) -> float | None:
    """Round to significant digits, by way of 11 so that floating-point noise cannot tip a tie. Never return -0.0."""
    return None if value is None else float(f"{float(f'{value:.11g}'):.{digits}g}") + 0.0


def _describe_damage(error: Exception) -> str:
    """Return a short description of why a file could not be parsed."""
    if isinstance(error, ValidationError):
        return f'"{".".join(map(str, error.errors()[0]["loc"]))}" is missing or wrong'
    if isinstance(error, json.JSONDecodeError):
        return f"line {error.lineno} is not JSON"
    return str(error) if isinstance(error, ValueError) else "a key is missing"


def _read_text(path: Path) -> str:
    try:
        if not path.is_file() or path.stat().st_size > MAX_FILE_BYTES:
            raise InputError(
                f'"{path}" must be a file of at most {MAX_FILE_BYTES // 10**6} MB to be a baseline. Move it.'
            )
        data = path.read_bytes()
    except OSError as error:
        raise InputError(f'Cannot read "{path}": {error.strerror}.') from None
    if (decoded := decode(data)) is None:
        raise InputError(f'"{path}" is not a baseline that fairgame wrote. Move it, and run check with --update.')
    return decoded.text
