"""The numbers that a designer may change."""

import inspect
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Any, ClassVar, Self

from fairgame.authoring import values
from fairgame.authoring.errors import InputError, RuleError, RuleFileError, suggest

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
        own = {name: _declare(name, *declaration) for name, declaration in declared(cls).items()}
        cls.__rules__ = cls.__rules__ | own
        for name, spec in own.items():
            setattr(cls, name, spec.default)

    def __init__(self, **changes: object) -> None:
        held = _apply(type(self), {name: spec.default for name, spec in self.__rules__.items()}, changes.items())
        vars(self).update(held)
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


def rule_value(rules: Rules, key: str) -> Any:
    """Return the value of a key as `--set` takes it, such as `goal` or `faces[0]`."""
    name, _, item = (part.strip() for part in key.partition("["))
    if name not in rules.__rules__:
        raise InputError(f'The game has no rule "{name}".{suggest(name, rules.__rules__)}')
    held = vars(rules)[name]
    if not item:
        return held
    _with_item(rules.__rules__[name], held, item, values.typed(held))  # refuses an item that is not there
    return held[int(item[:-1])]


def changed(cls: type[Rules], changes: Iterable[tuple[str, object]]) -> Rules:
    """Return the default rules after these changes, in order. Only the outcome is checked as a whole."""
    return cls(**_apply(cls, {name: spec.default for name, spec in cls.__rules__.items()}, changes))


def _apply(cls: type[Rules], start: Mapping[str, Any], changes: Iterable[tuple[str, object]]) -> dict[str, Any]:
    held = dict(start)
    for key, value in changes:
        name, _, item = (part.strip() for part in str(key).partition("["))
        if name not in cls.__rules__:
            raise InputError(f'The game has no rule "{name}".{suggest(name, cls.__rules__)}')
        spec = cls.__rules__[name]
        held[name] = spec.read(_with_item(spec, held[name], item, value) if item else value)
    return held


def _with_item(spec: Rule, items: Any, place: str, value: object) -> list[object]:
    if not spec.many:
        raise InputError(f'The rule "{spec.name}" is a single value. Set it as {spec.name}={value}.')
    if not re.fullmatch(r"\d+\s*\]", place) or int(place[:-1]) >= len(items):
        raise InputError(f'The rule "{spec.name}" has items 0 to {len(items) - 1}, so there is no {spec.name}[{place}.')
    return [value if index == int(place[:-1]) else item for index, item in enumerate(items)]


def _declare(name: str, annotation: object, value: Any) -> Rule:
    spec = value if isinstance(value, Rule) else Rule(value)
    many = isinstance(spec.default, tuple | list | range)
    examples = (list(spec.default) or [0]) if many else [spec.default]
    kinds = {values.kind_of(annotation, example) for example in examples}
    kind = float if kinds == {int, float} else kinds.pop()
    if kind is None or kinds - {int, float} or name == "check":
        raise RuleFileError(
            f'The rule "{name}" must be an int, a float, a bool, an IntEnum or a tuple of numbers,'
            f" not {spec.default!r}. For a choice among names, use an IntEnum."
        )
    if name == "players" and (kind is not int or many):
        raise RuleFileError('The rule "players" is the number of seats, so it must be an int.')
    spec = replace(spec, name=name, kind=kind, many=many)
    return replace(spec, default=spec.read(spec.default))
