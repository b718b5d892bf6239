"""Reads a study file: the game to analyse, what its designer wants of it, and what people say about it."""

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
LARGEST = 10_000_000  # bytes
WITHIN = 0.05
Number = Annotated[float, BeforeValidator(lambda given: read_number(given, "It"))]
Names = Annotated[tuple[str, ...], BeforeValidator(lambda given: [given] if isinstance(given, str) else given)]
KINDS = {
    **{"string_type": "text in quotes", "tuple_type": 'a name or a list of names, like ["one", "two"]'},
    **{"dict_type": "rules and values, like { players = 4 }", "bool_type": "true or false"},
    **{"bool_parsing": "true or false", "int_type": "a whole number", "int_parsing": "a whole number"},
    **{"int_from_float": "a whole number", "model_type": "keys and values under its heading"},
}


class Setting(BaseModel):
    """The keys that choose a match."""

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
        if self.near is None:
            return self.min, self.max
        reach = abs(self.near) * (WITHIN if self.within is None else self.within)
        return self.near - reach, self.near + reach

    def excess(self, value: float) -> float:
        """Return how far a value lies beyond the nearer limit, which is below 0 inside the range."""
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
    def _has_one_range(self) -> Self:
        if (self.near is None) == (self.min is None and self.max is None):
            raise InputError('Give either "near", or "min", "max" or both.')
        if self.within is not None and (self.near is None or self.within < 0):
            raise InputError('"within" goes with "near", and is a part of it, like 0.05.')
        if self.min is not None and self.max is not None and self.min > self.max:
            raise InputError('"min" is above "max", so nothing could meet it. Swap them.')
        return self


class Study(Setting):
    """The questions about one game, or about one log of plays."""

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
    forbid: Names = ()
    target: tuple[Statement, ...] = ()
    claim: tuple[Statement, ...] = ()

    @model_validator(mode="after")
    def _is_whole(self, info: ValidationInfo) -> Self:
        if (self.game is None) == (self.log is None):
            raise InputError(
                'A study names either a game, as in game = "my_game.py", or a log, as in log = "plays.csv".'
            )
        for key in ("columns", "players", "title", "sheet", "lowest_wins"):
            if self.game and key in self.model_fields_set:
                hint = " For a game, write rules = { players = 4 }." * (key == "players")
                raise InputError(f'"{key}" says how to read a log, and this study names a game.{hint}')
        codes = info.context or ()
        for code in self.forbid:
            if code not in codes:
                raise InputError(f'"forbid" names "{code}", which is no finding.{suggest(code, codes)}')
        if self.tolerance is not None and self.tolerance < 0:
            raise InputError('"tolerance" cannot be below 0.')
        return self


def is_study(given: object) -> bool:
    """Say whether something that was given as a game or a study is a study."""
    return isinstance(given, str | os.PathLike) and os.fspath(given).lower().endswith(".toml")


def parse_study(path: Path, codes: Sequence[str]) -> Study:
    """Return a study, with its game, log and sheets as paths from the present folder. It may forbid these `codes`."""
    try:
        keys = tomllib.loads(_text(path))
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
        first = min(
            error.errors(), key=lambda one: one["type"] != "extra_forbidden"
        )  # a typo also leaves a key missing
        raise InputError(_explained(path.name, first)) from None
    named = {"game": None if study.game in bundled_names() else study.game, "log": study.log}
    update: dict[str, Any] = {key: _beside(path, name) for key, name in named.items() if name is not None}
    for kind, statements in (("target", study.target), ("claim", study.claim)):
        update[kind] = tuple(
            one.model_copy(update={"rules": _sheets_beside(path, one.rules), "over": _sheets_beside(path, one.over)})
            for one in statements
        )
    return study.model_copy(update=update | {"rules": _sheets_beside(path, study.rules)})


def _sheets_beside(study: Path, given: Any) -> Any:
    """Give each file among some rules' values its path, if it lies beside the study. Only a sheet takes a file."""
    if isinstance(given, dict):
        return {key: _sheets_beside(study, value) for key, value in given.items()}
    if isinstance(given, list):
        return [_sheets_beside(study, value) for value in given]
    is_file = isinstance(given, str) and Path(given).suffix and os.path.isfile(_beside(study, given))  # noqa: PTH113
    return _beside(study, given) if is_file else given


def _beside(study: Path, name: str) -> str:
    given = expand_path(name.replace("\\", "/"))
    if not given.suffix and len(given.parts) == 1:
        return name  # a bundled name that is misspelled
    whole = study.parent / given
    short = Path(os.path.normpath(whole))
    return (short if short.resolve() == whole.resolve() else whole).as_posix()


def _text(path: Path) -> str:
    if not path.is_file():
        beside = [str(other) for other in sorted(path.parent.glob("*.toml"))]
        raise InputError(f'There is no study "{path}".{suggest(str(path), beside)}')
    if path.stat().st_size > LARGEST:
        raise InputError(
            f"{path.name} is over {LARGEST // 10**6} MB, which is too large for a study."
            " Check that it is the right file."
        )
    try:
        decoded = decode(path.read_bytes(), UNICODE)
    except OSError as error:
        raise InputError(f'Cannot read "{path}": {error.strerror}.') from None
    if decoded is None:
        raise InputError(f"{path.name} is not in UTF-8. Save it again with the encoding UTF-8.")
    return decoded.text.replace("\r\n", "\n").replace("\r", "\n")


def _explained(file: str, error: Any) -> str:
    place = list(error["loc"])
    inner = len(place) > 1 and place[0] in ("claim", "target")
    where = f"{file}, {place[0]} {place[1] + 1}" if inner else file
    key = next(iter(place[2:] if inner else place), None)
    if error["type"] == "extra_forbidden":
        if inner and key in Study.model_fields:
            return f'{where}: "{key}" belongs at the top of the file, above the first [[{place[0]}]].'
        return f'{where}: there is no key "{key}".{suggest(str(key), (Statement if inner else Study).model_fields)}'
    if error["type"] == "missing":
        return f'{where}: the key "{key}" is missing.'
    if key in ("claim", "target"):
        return f"{where}: each {key} goes under a heading with two brackets, [[{key}]]."
    if error["type"] == "value_error":
        message = str(error["ctx"]["error"])
        return f"{where}: " + (f'"{key}"{message.removeprefix("It")}' if key else message)
    return f'{where}: "{key or place[0]}" takes {KINDS.get(error["type"], "another kind of value")}.'
