"""Reads `--over`: the parameters that `sweep` and `tune` vary, and the values that each one takes."""

import math
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from enum import IntEnum
from typing import Any

import numpy as np

from fairgame.authoring import values
from fairgame.authoring.rules import rule_value
from fairgame.authoring.sheets import Sheet, normalize_rule_key, row_index
from fairgame.concurrency import cached_property
from fairgame.errors import InputError, suggest
from fairgame.evaluation.value_ranges import MAX_VALUES, RANGE, read_range
from fairgame.files.spreadsheets import is_number
from fairgame.players.match import Match
from fairgame.players.player import WITHOUT, Label, Player, with_parameters
from fairgame.questions.option_values import read_names

PLAY = re.compile(r"play(\d{0,4})\.(\w+)", re.IGNORECASE)  # as in play.points, or play1.points for one seat
GridIndex = tuple[int, ...]  # for each parameter, the index of its value
Over = Mapping[str, object] | str | Sequence[str] | None


@dataclass(frozen=True)
class Parameter:
    """A rule or a strategy's parameter, with the `values` to try and its `current` value."""

    key: str
    values: tuple[Any, ...]
    current: Any

    @property
    def is_play(self) -> bool:
        return bool(PLAY.fullmatch(self.key))

    @property
    def is_number(self) -> bool:
        return all(type(value) in (int, float) for value in (self.current, *self.values))

    @cached_property
    def distances(self) -> list[float]:
        """The distance of each value from the current one, scaled by the parameter's range to at most 1."""
        gaps = [_distance(value, self.current) for value in self.values]
        span = max(gaps)
        if self.is_number:
            span = max(span, max(self.values) - min(self.values))
        return [gap / (span or 1) for gap in gaps]

    @cached_property
    def nearest_first(self) -> list[int]:
        """The indices of the values, in order of distance from the current value."""
        return sorted(range(len(self.values)), key=lambda position: round(self.distances[position], 12))


def read_over(over: Over) -> list[tuple[str, object]]:
    """Return each key of `over` with its values as given, or with None if it has none."""
    if isinstance(over, Mapping):
        return [(str(key), given) for key, given in over.items()]
    return [(key, given if equals else None) for key, equals, given in (t.partition("=") for t in read_names(over))]


def read_parameters(match: Match, over: Iterable[tuple[str, object]]) -> tuple[Parameter, ...]:
    """Return a parameter for each key. A repeated key adds values, and None stands for all that it can take."""
    parameters: dict[str, Parameter] = {}
    for pattern, given in over:
        for typed in _expand_pattern(match, pattern.strip()):
            key = normalize_rule_key(match.rules, typed)
            current = _current_value(match, typed)
            earlier = parameters[key].values if key in parameters else ()
            parsed = _all_values(match, key, current) if given is None else _read_values(key, given, current)
            parameters[key] = Parameter(key, tuple(dict.fromkeys([*earlier, *parsed])), current)
    if not parameters:
        raise InputError("Say which values to try, as in --over rule=2..6. `fairgame list GAME` shows the rules.")
    return tuple(parameters.values())


def grid_size(parameters: Sequence[Parameter]) -> int:
    return math.prod(len(parameter.values) for parameter in parameters)


def values_at(parameters: Sequence[Parameter], index: GridIndex) -> dict[str, Any]:
    return {parameter.key: parameter.values[position] for parameter, position in zip(parameters, index, strict=True)}


def apply_values(match: Match, chosen: dict[str, Any]) -> Match:
    """Return a match with some parameters set. Values that make no game raise `InputError`."""
    rules = [(key, value) for key, value in chosen.items() if not PLAY.fullmatch(key)]
    if rules:
        match = (match.trained_on_from(match) if match.needs_training else match).replace(changes=rules)
    for key, value in chosen.items():
        if PLAY.fullmatch(key):
            name, seats = _strategy_parameter(match, key)
            plays = [
                str(_with_argument(match, player, name, value) if seat in seats else player)
                for seat, player in enumerate(match.players)
            ]
            match = match.replace(play=plays if len(set(plays)) > 1 else plays[0])
    return match


def _expand_pattern(match: Match, pattern: str) -> list[str]:
    """Return the keys that a pattern stands for: `[*]` is each item of a tuple, or each row of a sheet."""
    whole = pattern.removesuffix("[*]")
    if whole != pattern and isinstance(items := rule_value(match.rules, whole), tuple):
        return [f"{whole}[{position}]" for position in range(len(items))]
    name, star, column = pattern.partition("[*]")
    if star and isinstance(sheet := rule_value(match.rules, name), Sheet):
        return [f"{name}[{row}]{column}" for row in row_index(sheet).keys]
    return [pattern]


def _current_value(match: Match, key: str) -> Any:
    if not PLAY.fullmatch(key):
        return rule_value(match.rules, key)
    name, seats = _strategy_parameter(match, key)
    return dict(match.players[seats[0]].arguments)[name]


def _strategy_parameter(match: Match, key: str) -> tuple[str, list[int]]:
    """Return the parameter that a key names, and the seats whose play has it."""
    head, _, name = key.partition(".")
    number = head[len("play") :]
    if number and not 1 <= int(number) <= match.seats:
        raise InputError(f'There is no "{head}": plays count from play1 to play{match.seats}.')
    values_text = [int(number) - 1] if number else range(match.seats)
    if seats := [seat for seat in values_text if name in dict(match.players[seat].arguments)]:
        return name, seats
    player = match.players[values_text[0]]
    hint = suggest(name, dict(player.arguments)) or " Name a strategy that has it with --play."
    raise InputError(f'The play "{player.name}" has no parameter "{name}".{hint}')


def _with_argument(match: Match, player: Player, name: str, value: object) -> Player:
    """Return a player with one parameter of its strategy changed."""
    given = {key: one for key, one in player.arguments if key in player.given} | {name: value}
    return with_parameters(match.game, player.name, given | ({WITHOUT: player.without} if player.without else {}))


def _all_values(match: Match, key: str, current: Any) -> list[Any]:
    """Return all the values of a bool, an enum or a bounded integer. Raise `InputError` for any other rule."""
    if isinstance(current, bool | IntEnum):
        return list(type(current)) if isinstance(current, IntEnum) else [False, True]
    rule = match.rules.__rules__.get(key.partition("[")[0])
    if type(current) is int and rule and rule.min is not None and rule.max is not None:
        return read_range(f"{math.ceil(rule.min)}..{math.floor(rule.max)}", f"--over {key}")
    example = f"{key}[0]=1..5" if isinstance(current, tuple) else f"{key}=2..6"
    example = f"{key}=old.csv,new.csv" if isinstance(current, Sheet) else example
    raise InputError(f'Say which values "{key}" is to take, as in --over {example}.')


def _read_values(key: str, given: Any, current: Any) -> list[Any]:
    """Parse the values given for a key, as the type of its current value."""
    what = f"--over {key}"
    if isinstance(given, Iterable) and not isinstance(given, str):
        if isinstance(given, range) and len(given) > MAX_VALUES:
            raise InputError(f"{what} may have {MAX_VALUES:,} values, not {len(given):,}. Give a larger step.")
        given = given.tolist() if isinstance(given, np.ndarray) else list(given)
    if isinstance(current, tuple):
        return _read_tuples(key, given, current)
    if isinstance(given, str) and "," in given:
        if re.search(r",0\d\d", given):
            raise InputError(f'{what} cannot read "{given}". Commas separate values, so write 1000 for a thousand.')
        given = given.split(",")
    parsed = read_range(given, what)
    if PLAY.fullmatch(key) and type(current) in (int, Label):  # a label may stand for a number
        return [Label(str(one).strip()) if _is_word(one) else values.read(int, one, what) for one in parsed]
    if "]." in key and type(current) in (int, float):  # a cell may take a float, though its column has none yet
        return [values.read_number(one, what) for one in parsed]
    return [values.read(type(current), one, what) for one in parsed] if isinstance(current, int | float) else parsed


def _is_word(given: object) -> bool:
    return isinstance(given, str) and any(map(str.isalpha, given)) and not is_number(given)


def _read_tuples(key: str, given: Any, current: tuple[Any, ...]) -> list[Any]:
    """Parse the values given for a rule that is a tuple: one whole tuple, or several."""
    several = isinstance(given, list) and any(isinstance(one, str | list | tuple) for one in given)
    parsed = given if several else [given]
    if any(isinstance(one, str) and RANGE.fullmatch(one) for one in parsed):
        raise InputError(
            f'"{key}" has several items. Give a range for one, as in {key}[0]=1..5, or for each, as in {key}[*]=1..5,'
            " or repeat --over with whole lists."
        )
    return [values.read_items(type(current[0]) if current else float, one, f"--over {key}") for one in parsed]


def _distance(value: Any, current: Any) -> float:
    """Return the distance between two values: L1 for numbers and tuples, and otherwise 0 or 1."""
    if isinstance(current, tuple):
        shared = sum(abs(one - other) for one, other in zip(value, current, strict=False))
        return shared + sum(max(abs(item), 1) for item in (*value[len(current) :], *current[len(value) :]))
    return abs(value - current) if {type(value), type(current)} <= {int, float} else float(value != current)
