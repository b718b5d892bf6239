"""The numbers that a designer may change."""

import inspect
import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any, ClassVar, Self

from fairgame.authoring import values
from fairgame.errors import InputError, RuleError, RuleFileError, suggest

MOST_PLAYERS = 50


@dataclass(frozen=True)
class Rule:
    """One rule as declared. `kind` is that of its items if it has `many`."""

    default: Any
    doc: str = ""
    min: float | None = None
    max: float | None = None
    assumed: str | None = None
    name: str = ""
    kind: type = int
    many: bool = False

    def read(self, value: object) -> Any:
        """Return a value of this rule's kind that lies within its bounds."""
        what = f'the rule "{self.name}"'
        subject = f"Each item of {what}" if self.many else f"T{what[1:]}"
        items = values.read_items(self.kind, value, what) if self.many else (values.read(self.kind, value, subject),)
        for item in items:
            if (self.min is not None and item < self.min) or (self.max is not None and item > self.max):
                raise RuleError(f"{subject} must be {self.bounds}, not {values.typed(item)}.")
        return items if self.many else items[0]

    def named(self, name: str, annotation: object) -> "Rule":
        """Return this rule as a class body declares it, with its kind and its default checked."""
        many = isinstance(self.default, tuple | list | range)
        examples = (list(self.default) or [0]) if many else [self.default]
        kinds = {values.kind_of(annotation, example) for example in examples}
        kind = float if kinds == {int, float} else kinds.pop()
        if kind is None or kinds - {int, float} or name == "check":
            raise RuleFileError(
                f'The rule "{name}" must be an int, a float, a bool, an IntEnum or a tuple of numbers,'
                f" not {self.default!r}. For a choice among names, use an IntEnum."
            )
        if name == "players" and (kind is not int or many):
            raise RuleFileError('The rule "players" is the number of seats, so it must be an int.')
        spec = replace(self, name=name, kind=kind, many=many)
        return replace(spec, default=spec.read(spec.default))

    def start(self) -> Any:
        """Return the value that the rule has unless it is set."""
        return self.default

    def part(self, held: Any, place: str) -> Any:
        """Return the item that a key names. `place` is what follows its `[`."""
        return held[self._item(held, place)]

    def with_part(self, held: Any, place: str, value: object) -> Any:
        item = self._item(held, place)
        return self.read([value if index == item else one for index, one in enumerate(held)])

    def _item(self, held: Any, place: str) -> int:
        if not self.many:
            raise InputError(f'The rule "{self.name}" is a single value. Set it as {self.name}=VALUE.')
        if not re.fullmatch(r"\d+\s*\]", place) or int(place[:-1]) >= len(held):
            raise InputError(
                f'The rule "{self.name}" has items 0 to {len(held) - 1}, so there is no {self.name}[{place}.'
            )
        return int(place[:-1])

    @property
    def bounds(self) -> str:
        """The allowed range in words, or nothing if any value will do."""
        if self.min is None:
            return "" if self.max is None else f"at most {self.max}"
        if self.max is None:
            return f"at least {self.min}"
        return str(self.min) if self.min == self.max else f"from {self.min} to {self.max}"


def rule(
    default: Any, doc: str = "", *, min: float | None = None, max: float | None = None, assumed: str | None = None
) -> Any:
    """Declare a rule. `assumed` says why the value is a guess, and every report lists it."""
    return Rule(default, doc, min, max, assumed)


def declared(cls: type) -> dict[str, tuple[object, Any]]:
    """Return the annotation and the value of each field that a class body declares."""
    annotations = inspect.get_annotations(cls)
    for name in annotations:
        if name not in vars(cls):
            raise RuleFileError(f'"{name}" in {cls.__name__} needs a value, as in `{name}: int = 0`.')
    return {
        name: (annotations.get(name), value)
        for name, value in vars(cls).items()
        if not name.startswith("__") and not callable(value) and not hasattr(value, "__get__")
    }


class Rules:
    """The base of a game's rules. An instance is one read-only set of values."""

    __rules__: ClassVar[dict[str, Rule]] = {}
    players: int = 1

    def __init_subclass__(cls) -> None:
        own = {
            name: (value if isinstance(value, Rule) else Rule(value)).named(name, annotation)
            for name, (annotation, value) in declared(cls).items()
        }
        cls.__rules__ = cls.__rules__ | own
        for name, spec in own.items():
            setattr(cls, name, spec.default)

    def __init__(self, **changes: object) -> None:
        vars(self).update(_applied(type(self), changes.items()))
        if not 1 <= self.players <= MOST_PLAYERS:
            raise RuleError(f"A game has from 1 to {MOST_PLAYERS} players, not {self.players}.")
        self.check()

    def check(self) -> None:
        """Raise `RuleError` if these values make no game."""

    def __setattr__(self, name: str, value: object) -> None:
        raise RuleFileError(f'The rules are read-only. To change "{name}" during a game, make it a field of the state.')

    def __getattr__(self, name: str) -> Any:
        raise AttributeError(f'There is no rule "{name}".{suggest(name, self.__rules__)}')

    def __repr__(self) -> str:
        return f"Rules({', '.join(f'{name}={value!r}' for name, value in rule_values(self).items())})"

    def __eq__(self, other: object) -> bool:
        return isinstance(other, type(self)) and rule_values(self) == rule_values(other)

    def __hash__(self) -> int:
        return hash(tuple(rule_values(self).values()))

    def __deepcopy__(self, _memo: object) -> Self:
        return self


def rule_values(rules: Rules) -> dict[str, Any]:
    """Return each rule's value, by name."""
    return {name: vars(rules)[name] for name in rules.__rules__}


def changed(cls: type[Rules], changes: Iterable[tuple[str, object]]) -> Rules:
    """Return the default rules after these changes, in order. Only the outcome is checked as a whole."""
    return cls(**_applied(cls, changes))


def rule_value(rules: Rules, key: str) -> Any:
    """Return what a key like `goal`, `faces[0]` or `cards[imp].cost` is now."""
    spec, place = _found(type(rules), key)
    return spec.part(vars(rules)[spec.name], place) if place else vars(rules)[spec.name]


def _applied(cls: type[Rules], changes: Iterable[tuple[str, object]]) -> dict[str, Any]:
    held = {name: spec.start() for name, spec in cls.__rules__.items()}
    for key, value in changes:
        spec, place = _found(cls, key)
        held[spec.name] = spec.with_part(held[spec.name], place, value) if place else spec.read(value)
    return held


def _found(cls: type[Rules], key: str) -> tuple[Rule, str]:
    name, _, place = (part.strip() for part in str(key).partition("["))
    if name not in cls.__rules__:
        sheets = [sheet for sheet, spec in cls.__rules__.items() if hasattr(spec.default, "names")]
        row, dot, column = name.rpartition(".")
        cell = f" For a cell of a sheet, write {sheets[0]}[{row}].{column}." if dot and sheets else ""
        raise InputError(f'The game has no rule "{name}".{cell or suggest(name, cls.__rules__)}')
    return cls.__rules__[name], place
