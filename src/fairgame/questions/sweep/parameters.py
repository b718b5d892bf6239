"""The rules and parameters that a sweep or a search turns, and the values that each takes."""

import math
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from enum import IntEnum
from functools import cached_property
from typing import Any

import numpy as np

from fairgame.authoring import values
from fairgame.authoring.parts import snake_case
from fairgame.authoring.rules import rule_value
from fairgame.authoring.sheets import Sheet, normalize_rule_key
from fairgame.errors import InputError, suggest
from fairgame.evaluation.value_ranges import MOST_VALUES, RANGE, read_range
from fairgame.players.match import Match
from fairgame.players.player import WITHOUT, Player, with_parameters

PLAY = re.compile(r"play(\d{0,4})\.(\w+)", re.IGNORECASE)
Spot = tuple[int, ...]  # for each dial, the place of its value


@dataclass(frozen=True)
class Dial:
    """A rule, or a parameter of a play, with the values to try and the one that it has `today`."""

    key: str
    values: tuple[Any, ...]
    today: Any

    @property
    def is_play(self) -> bool:
        return bool(PLAY.fullmatch(self.key))

    @property
    def is_number(self) -> bool:
        return type(self.today) in (int, float)

    @cached_property
    def changes(self) -> list[float]:
        """How far each value is from today's, as a part of the dial's whole reach."""
        gaps = [_apart(value, self.today) for value in self.values]
        reach = max(gaps)
        if self.is_number:
            reach = max(reach, max(self.values) - min(self.values))
        return [gap / (reach or 1) for gap in gaps]

    @cached_property
    def nearest_first(self) -> list[int]:
        return sorted(range(len(self.values)), key=lambda place: round(self.changes[place], 12))


def read_dials(match: Match, over: Iterable[tuple[str, object]]) -> tuple[Dial, ...]:
    """Return a dial for each key. Repeats of a key list its values, and None stands for all that it can take."""
    dials: dict[str, Dial] = {}
    for pattern, given in over:
        for typed in _keys(match, pattern.strip()):
            key, today = normalize_rule_key(typed), _today(match, typed)
            earlier = dials[key].values if key in dials else ()
            found = _every_value(match, key, today) if given is None else _values(key, given, today)
            dials[key] = Dial(key, tuple(dict.fromkeys([*earlier, *found])), today)
    if not dials:
        raise InputError("Say which values to try, as in --over rule=2..6. `fairgame list GAME` shows the rules.")
    return tuple(dials.values())


def count_spots(dials: Sequence[Dial]) -> int:
    return math.prod(len(dial.values) for dial in dials)


def values_at(dials: Sequence[Dial], spot: Spot) -> dict[str, Any]:
    return {dial.key: dial.values[place] for dial, place in zip(dials, spot, strict=True)}


def turned(match: Match, chosen: dict[str, Any]) -> Match:
    """Return a match with some dials set. Values that make no game raise `InputError`."""
    rules = [(key, value) for key, value in chosen.items() if not PLAY.fullmatch(key)]
    match = match.replace(changes=rules) if rules else match
    for key, value in chosen.items():
        if PLAY.fullmatch(key):
            name, seats = _parameter(match, key)
            plays = [
                str(_with(match, player, name, value) if seat in seats else player)
                for seat, player in enumerate(match.players)
            ]
            match = match.replace(play=plays if len(set(plays)) > 1 else plays[0])
    return match


def _keys(match: Match, pattern: str) -> list[str]:
    whole = pattern.removesuffix("[*]")
    if whole != pattern and isinstance(items := rule_value(match.rules, whole), tuple):
        return [f"{whole}[{place}]" for place in range(len(items))]
    name, star, column = pattern.partition("[*]")
    if star and isinstance(sheet := rule_value(match.rules, name), Sheet):
        return [f"{name}[{snake_case(row)}]{column}" for row in sheet.names]
    return [pattern]


def _today(match: Match, key: str) -> Any:
    if not PLAY.fullmatch(key):
        return rule_value(match.rules, key)
    name, seats = _parameter(match, key)
    return dict(match.players[seats[0]].arguments)[name]


def _parameter(match: Match, key: str) -> tuple[str, list[int]]:
    """Return the parameter that a key names, and the seats whose play has it."""
    head, _, name = key.partition(".")
    number = head[len("play") :]
    if number and not 1 <= int(number) <= match.seats:
        raise InputError(f'There is no "{head}": plays count from play1 to play{match.seats}.')
    named = [int(number) - 1] if number else range(match.seats)
    if seats := [seat for seat in named if name in dict(match.players[seat].arguments)]:
        return name, seats
    player = match.players[named[0]]
    hint = suggest(name, dict(player.arguments)) or " Name a strategy that has it with --play."
    raise InputError(f'The play "{player.name}" has no parameter "{name}".{hint}')


def _with(match: Match, player: Player, name: str, value: object) -> Player:
    given = {key: one for key, one in player.arguments if key in player.given} | {name: value}
    return with_parameters(match.game, player.name, given | ({WITHOUT: player.without} if player.without else {}))


def _every_value(match: Match, key: str, today: Any) -> list[Any]:
    if isinstance(today, bool | IntEnum):
        return list(type(today)) if isinstance(today, IntEnum) else [False, True]
    rule = match.rules.__rules__.get(key.partition("[")[0])
    if type(today) is int and rule and rule.min is not None and rule.max is not None:
        return read_range(f"{math.ceil(rule.min)}..{math.floor(rule.max)}", f"--over {key}")
    example = f"{key}[0]=1..5" if isinstance(today, tuple) else f"{key}=2..6"
    example = f"{key}=old.csv,new.csv" if isinstance(today, Sheet) else example
    raise InputError(f'Say which values "{key}" is to take, as in --over {example}.')


def _values(key: str, given: Any, today: Any) -> list[Any]:
    what = f"--over {key}"
    if isinstance(given, Iterable) and not isinstance(given, str):
        if isinstance(given, range) and len(given) > MOST_VALUES:
            raise InputError(f"{what} may have {MOST_VALUES:,} values, not {len(given):,}. Give a larger step.")
        given = given.tolist() if isinstance(given, np.ndarray) else list(given)
    if isinstance(today, tuple):
        return _tuples(key, given, today)
    if isinstance(given, str) and "," in given:
        if re.search(r",0\d\d", given):
            raise InputError(f'{what} cannot read "{given}". Commas separate values, so write 1000 for a thousand.')
        given = given.split(",")
    found = read_range(given, what)
    if "]." in key and type(today) in (int, float):  # a cell may take a fraction, though its column has none yet
        return [values.read_number(one, what) for one in found]
    return [values.read(type(today), one, what) for one in found] if isinstance(today, int | float) else found


def _tuples(key: str, given: Any, today: tuple[Any, ...]) -> list[Any]:
    several = isinstance(given, list) and any(isinstance(one, str | list | tuple) for one in given)
    found = given if several else [given]
    if any(isinstance(one, str) and RANGE.fullmatch(one) for one in found):
        raise InputError(
            f'"{key}" has several items. Give a range for one, as in {key}[0]=1..5, or for each, as in {key}[*]=1..5,'
            " or repeat --over with whole lists."
        )
    return [values.read_items(type(today[0]) if today else float, one, f"--over {key}") for one in found]


def _apart(value: Any, today: Any) -> float:
    if isinstance(today, tuple):
        shared = sum(abs(one - other) for one, other in zip(value, today, strict=False))
        return shared + sum(max(abs(item), 1) for item in (*value[len(today) :], *today[len(value) :]))
    return abs(value - today) if type(today) in (int, float) else float(value != today)
