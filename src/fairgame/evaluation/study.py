"""Parses and validates a study: a TOML file that names a game or a log, with targets and claims about it."""

import math
import os
import tomllib
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import BaseModel, BeforeValidator, ConfigDict, ValidationError, ValidationInfo, model_validator

from fairgame.authoring.loading import bundled_names
from fairgame.authoring.metrics import Metric
from fairgame.authoring.values import read_number
from fairgame.errors import InputError, suggest
from fairgame.files.atomic import expand_path
from fairgame.files.text import UNICODE, decode

FORMAT = 1
MAX_BYTES = 10_000_000
DEFAULT_WITHIN = 0.05  # the relative tolerance of `near`
Number = Annotated[float, BeforeValidator(lambda given: read_number(given, "It"))]
Names = Annotated[tuple[str, ...], BeforeValidator(lambda given: [given] if isinstance(given, str) else given)]
# What a key expects, by the type of pydantic's error.
EXPECTED_VALUES = {
    "string_type": "text in quotes",
    "tuple_type": 'a name or a list of names, like ["one", "two"]',
    "dict_type": "rules and values, like { players = 4 }",
    "bool_type": "true or false",
    "bool_parsing": "true or false",
    "int_type": "a whole number",
    "int_parsing": "a whole number",
    "int_from_float": "a whole number",
    "model_type": "keys and values under its heading",
}


class Setting(BaseModel):
    """The keys that select a match, which a study and each of its statements may have."""

    model_config = ConfigDict(extra="forbid", frozen=True)
    variant: Names = ()
    rules: dict[str, Any] = {}
    play: Names = ()
    rotate: bool | None = None


class Statement(Setting):
    """A claim or a target: a metric lies in a range, for each combination of the values in `over`."""

    says: str = ""
    metric: str
    min: Number | None = None
    max: Number | None = None
    near: Number | None = None
    within: Number | None = None
    over: dict[str, Any] = {}

    @property
    def limits(self) -> tuple[float | None, float | None]:
        """The lower and upper limits of the range. None is an open end."""
        if self.near is None:
            return self.min, self.max
        margin = abs(self.near) * (DEFAULT_WITHIN if self.within is None else self.within)
        return self.near - margin, self.near + margin

    def excess(self, value: float) -> float:
        """Return the signed distance from a value to the range: positive outside it, negative inside."""
        least, most = self.limits
        return max(-math.inf if least is None else least - value, -math.inf if most is None else value - most)

    def check_scale(self, metrics: Sequence[Metric]) -> None:
        """Refuse a limit of 5 for a share, where 5% was meant: it would hold or fail whatever the game is like."""
        for key, limit in (("min", self.min), ("max", self.max), ("near", self.near)):
            if limit is not None and abs(limit) > 1 and any(one.is_share for one in metrics):
                raise InputError(
                    f"{self.metric} is a share, so {key} = {limit:g} would mean {limit:,.0%}."
                    f' Write {key} = "{limit:g}%" or {key} = {limit / 100:g}.'
                )

    @model_validator(mode="after")
    def _check_range(self) -> Self:
        if (self.near is None) == (self.min is None and self.max is None):
            raise InputError('Give either "near", or "min", "max" or both.')
        if self.within is not None and (self.near is None or self.within < 0):
            raise InputError('"within" goes with "near", and is a part of it, like 0.05.')
        if self.min is not None and self.max is not None and self.min > self.max:
            raise InputError('"min" is above "max", so nothing could meet it. Swap them.')
        return self


class Study(Setting):
    """The contents of a study file, about one game or one log of plays."""

    format: int = FORMAT
    game: str | None = None
    log: str | None = None
    columns: dict[str, Any] = {}  # these five say how to read a log
    players: int | None = None
    title: str | None = None
    sheet: str | None = None
    lowest_wins: bool = False
    n: Any = None
    seed: Any = None
    effort: Number | None = None
    tolerance: Number | None = None
    fair_within: Number | None = None
    good_play: bool = False  # whether `check` guards the best play available too
    forbid: Names = ()
    target: tuple[Statement, ...] = ()
    claim: tuple[Statement, ...] = ()

    @model_validator(mode="after")
    def _check_consistency(self, info: ValidationInfo) -> Self:
        if (self.game is None) == (self.log is None):
            raise InputError(
                'A study names either a game, as in game = "my_game.py", or a log, as in log = "plays.csv".'
            )
        for key in ("columns", "players", "title", "sheet", "lowest_wins"):
            if self.game and key in self.model_fields_set:
                hint = " For a game, write rules = { players = 4 }." if key == "players" else ""
                raise InputError(f'"{key}" says how to read a log, and this study names a game.{hint}')
        codes = info.context or ()
        for code in self.forbid:
            if code not in codes:
                raise InputError(f'"forbid" names "{code}", which is no finding.{suggest(code, codes)}')
        if self.tolerance is not None and self.tolerance < 0:
            raise InputError('"tolerance" cannot be below 0.')
        return self


def is_study(given: object) -> bool:
    """Return whether an argument is the path of a study, as opposed to a game."""
    return isinstance(given, str | os.PathLike) and os.fspath(given).lower().endswith(".toml")


def parse_study(path: Path, codes: Sequence[str]) -> Study:
    """Parse a study, and resolve its paths against its folder. `codes` are the findings that it may forbid."""
    try:
        keys = tomllib.loads(_read_text(path))
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        hint = 'Text goes in straight quotes, and so do "5%" and "1/4". A path is best written with / and not \\.'
        raise InputError(f"{path.name} cannot be read as TOML: {error}. {hint}") from None
    if keys.get("format", FORMAT) != FORMAT:
        raise InputError(
            f"{path.name} has format {keys['format']}, and this fairgame reads format {FORMAT}. Upgrade it."
        )
    try:
        study = Study.model_validate(keys, context=codes)
    except ValidationError as error:
        # A misspelled key is both unknown and missing. Report it as unknown, which gives a suggestion.
        first = min(error.errors(), key=lambda one: one["type"] != "extra_forbidden")
        raise InputError(_error_message(path.name, first)) from None
    named = {"game": None if study.game in bundled_names() else study.game, "log": study.log}
    update: dict[str, Any] = {key: _resolve_path(path, name) for key, name in named.items() if name is not None}
    for kind, statements in (("target", study.target), ("claim", study.claim)):
        update[kind] = tuple(
            one.model_copy(
                update={"rules": _resolve_sheet_paths(path, one.rules), "over": _resolve_sheet_paths(path, one.over)}
            )
            for one in statements
        )
    return study.model_copy(update=update | {"rules": _resolve_sheet_paths(path, study.rules)})


def _resolve_sheet_paths(study: Path, given: Any) -> Any:
    """Replace each rule value that names a file beside the study with its path. Only a sheet takes a file."""
    if isinstance(given, dict):
        return {key: _resolve_sheet_paths(study, value) for key, value in given.items()}
    if isinstance(given, list):
        return [_resolve_sheet_paths(study, value) for value in given]
    is_file = isinstance(given, str) and Path(given).suffix and os.path.isfile(_resolve_path(study, given))  # noqa: PTH113
    return _resolve_path(study, given) if is_file else given


def _resolve_path(study: Path, name: str) -> str:
    """Resolve a name against the study's folder, and remove `..` unless that would change the target."""
    given = expand_path(name.replace("\\", "/"))
    if not given.suffix and len(given.parts) == 1:
        return name  # a bundled name that is misspelled
    joined = study.parent / given
    normalised = Path(os.path.normpath(joined))
    return (normalised if normalised.resolve() == joined.resolve() else joined).as_posix()


def _read_text(path: Path) -> str:
    if not path.is_file():
        beside = [str(other) for other in sorted(path.parent.glob("*.toml"))]
        raise InputError(f'There is no study "{path}".{suggest(str(path), beside)}')
    if path.stat().st_size > MAX_BYTES:
        raise InputError(
            f"{path.name} is over {MAX_BYTES // 10**6} MB, which is too large for a study."
            " Check that it is the right file."
        )
    try:
        decoded = decode(path.read_bytes(), UNICODE)
    except OSError as error:
        raise InputError(f'Cannot read "{path}": {error.strerror}.') from None
    if decoded is None:
        raise InputError(f"{path.name} is not in UTF-8. Save it again with the encoding UTF-8.")
    return decoded.text.replace("\r\n", "\n").replace("\r", "\n")


def _error_message(file: str, error: Any) -> str:
    """Turn one of pydantic's validation errors into a message for the designer."""
    location = list(error["loc"])
    in_statement = len(location) > 1 and location[0] in ("claim", "target")
    where = f"{file}, {location[0]} {location[1] + 1}" if in_statement else file
    key = next(iter(location[2:] if in_statement else location), None)
    if error["type"] == "extra_forbidden":
        if in_statement and key in Study.model_fields:
            return f'{where}: "{key}" belongs at the top of the file, above the first [[{location[0]}]].'
        return (
            f'{where}: there is no key "{key}".{suggest(str(key), (Statement if in_statement else Study).model_fields)}'
        )
    if error["type"] == "missing":
        return f'{where}: the key "{key}" is missing.'
    if key in ("claim", "target"):
        return f"{where}: each {key} goes under a heading with two brackets, [[{key}]]."
    if error["type"] == "value_error":
        message = str(error["ctx"]["error"])
        return f"{where}: " + (f'"{key}"{message.removeprefix("It")}' if key else message)
    return f'{where}: "{key or location[0]}" takes {EXPECTED_VALUES.get(error["type"], "another kind of value")}.'
