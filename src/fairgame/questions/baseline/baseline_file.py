"""The baseline of a study: its metrics as they were, in a file that reads well in a diff."""

import json
import math
import re
from collections.abc import Mapping
from dataclasses import dataclass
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
MARK = re.compile(r'"fairgame"\s*:\s*"baseline"')
LARGEST = 100_000_000  # bytes
DIGITS = 6
ROUNDING = 5 * 10.0**-DIGITS
WIDE = 1e-7  # the chance that a stored interval misses. A spread has no variance from which to make another


@dataclass(frozen=True)
class Baseline:
    """The metrics of a game, and what they were measured under."""

    game: str
    rules: Mapping[str, Any]
    play: tuple[str, ...]
    seed: int
    measures: Mapping[str, Measure]

    @property
    def games(self) -> int:
        """The games behind its simulated metrics, or 0 if all are exact."""
        return max((one.games for one in self.measures.values()), default=0)


Size = Annotated[float, Field(ge=0, le=1e150)]


class _Entry(BaseModel):
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)
    kind: Kind
    value: float | None
    exact: bool = False
    error: Size = 0.0
    stopped: list[float | None] | None = Field(None, min_length=3, max_length=3)
    n: Size | None = None
    mean: float | None = None
    variance: Size = 0.0
    range: tuple[float, float] = (0.0, 1.0)
    bounds: tuple[float | None, float | None] = (None, None)
    unique: bool = True


class _File(BaseModel):
    game: str
    rules: dict[str, Any]
    play: tuple[str, ...]
    seed: int
    n: int = Field(ge=0, le=10**13)
    metrics: dict[str, _Entry] = Field(min_length=1)


def recorded_rules(match: Match) -> dict[str, Any]:
    """Return the rules as a baseline holds them. A sheet has an entry for each row, so its order does not count."""
    found: dict[str, Any] = {}
    for name, value in rule_values(match.rules).items():
        if isinstance(value, Sheet):
            found |= {f"{name}[{row}]": cells for row, cells in rows_of(value).items()}
        else:
            found[name] = values.to_json(value)
    return found


def baseline_path(study: Path) -> Path:
    return study.with_name(f"{study.stem}.baseline.json")


def read_baseline(path: Path, replacing: bool = False) -> Baseline | None:
    """Return a baseline, or None if there is none. When `replacing`, one of ours that is damaged counts as none."""
    if not path.exists():
        return None
    text = _text(path)
    if text.strip() and not MARK.search(text):
        raise InputError(f'"{path}" is not a baseline that fairgame wrote. Move it, and run check with --update.')
    try:
        keys = json.loads(text)
        if (version := keys["format"]) == FORMAT:
            read = _File.model_validate(keys)
            measures = {key: _measure(entry, read.n) for key, entry in read.metrics.items()}
            return Baseline(read.game, read.rules, read.play, read.seed, measures)
    except (ValueError, KeyError, TypeError, RecursionError) as error:
        if replacing:
            return None
        cause = "it has the marks of a merge conflict" if "<<<<<<<" in text else _cause(error)
        raise InputError(f"{path.name} is damaged: {cause}. Restore it, or run check with --update.") from None
    raise InputError(f"{path.name} has format {version}, and this fairgame reads format {FORMAT}. Upgrade it.")


def write_baseline(path: Path, baseline: Baseline) -> None:
    """Write a baseline whole or not at all, with a line for each rule and each metric."""

    def line(value: object) -> str:
        return json.dumps(value, sort_keys=True, ensure_ascii=False, allow_nan=False)

    def block(values: Mapping[str, object], indent: str) -> str:
        lines = [
            f"{indent}  {line(key)}: {block(one, '  ') if isinstance(one, dict) and not indent else line(one)}"
            for key, one in sorted(values.items())
        ]
        return "{\n" + ",\n".join(lines) + f"\n{indent}}}" if lines else "{}"

    head = {"fairgame": "baseline", "format": FORMAT, "game": baseline.game, "n": baseline.games}
    metrics = {key: _entry(one) for key, one in baseline.measures.items()}
    whole = head | {"metrics": metrics, "play": baseline.play, "rules": dict(baseline.rules), "seed": baseline.seed}
    write_text(path, block(whole, "") + "\n")


def _entry(measure: Measure) -> dict[str, Any]:
    n, mean, variance, least, most = measure.sample
    entry: dict[str, Any] = {"kind": measure.kind, "value": _rounded(measure.value)}
    if not measure.is_share:
        entry |= {"variance": _rounded(variance, 4), "range": [_rounded(least), _rounded(most)]}
    if measure.exact:
        value, error = _tidied(measure.estimate)
        entry |= {"exact": True, "value": value} | ({"error": error} if error else {})
        if measure.stopped is None:
            entry["stopped"] = None
        elif _tidied(measure.stopped)[0] != value:
            entry["stopped"] = list(map(_rounded, measure.stopped))
    elif measure.kind in INTERVAL_METHODS:
        entry |= {"n": round(n), "variance": _rounded(variance, 4)}
    else:
        entry |= {"n": round(n), "bounds": list(map(_rounded, measure.interval(WIDE)[1:]))}
        entry |= {"mean": _rounded(mean)} if measure.kind == "sd" else {}
    return entry | ({} if measure.unique else {"unique": False})


def _measure(entry: _Entry, games: int) -> Measure:
    value, mean = entry.value, entry.value if entry.mean is None else entry.mean
    sample = Moments(1 if entry.exact else entry.n or 0, mean or 0.0, entry.variance, *entry.range)
    if entry.exact:
        exact = Estimate() if value is None else Estimate(value, value - entry.error, value + entry.error)
        stopped = Estimate(*entry.stopped) if entry.stopped else None if "stopped" in entry.model_fields_set else exact
        return Measure(entry.kind, exact, sample, 0, stopped, entry.unique, ROUNDING)
    if entry.n is None or not games or entry.n > games:
        raise ValueError("a metric is neither exact nor has its number of games")
    if entry.kind in INTERVAL_METHODS and value is not None and not sample.minimum <= value <= sample.maximum:
        raise ValueError("a metric lies outside its range")
    estimate = (
        INTERVAL_METHODS[entry.kind](sample) if entry.kind in INTERVAL_METHODS else Estimate(value, *entry.bounds)
    )
    return Measure(entry.kind, estimate, sample, games, None, entry.unique, ROUNDING)


def _tidied(exact: Estimate) -> tuple[float | None, float]:
    """Return an exact value and its error, without the last bits that would differ from machine to machine."""
    value, low, high = exact
    if value is None or low is None or high is None:
        return value, 0.0
    error = max(value - low, high - value)
    hidden = error <= max(SOLVER_NOISE, ROUNDING * abs(value)) / 2
    return _rounded(value) if abs(value) > error else 0.0, 0.0 if hidden else 10.0 ** math.ceil(math.log10(2 * error))


def _rounded(value: float | None, digits: int = DIGITS) -> float | None:
    return None if value is None else float(f"{float(f'{value:.11g}'):.{digits}g}") + 0.0


def _cause(error: Exception) -> str:
    if isinstance(error, ValidationError):
        return f'"{".".join(map(str, error.errors()[0]["loc"]))}" is missing or wrong'
    if isinstance(error, json.JSONDecodeError):
        return f"line {error.lineno} is not JSON"
    return str(error) if isinstance(error, ValueError) else "a key is missing"


def _text(path: Path) -> str:
    try:
        if not path.is_file() or path.stat().st_size > LARGEST:
            raise InputError(f'"{path}" must be a file of at most {LARGEST // 10**6} MB to be a baseline. Move it.')
        data = path.read_bytes()
    except OSError as error:
        raise InputError(f'Cannot read "{path}": {error.strerror}.') from None
    if (decoded := decode(data)) is None:
        raise InputError(f'"{path}" is not a baseline that fairgame wrote. Move it, and run check with --update.')
    return decoded.text
