"""`Rules` and `rule`: the values of a game that a designer may change, with their types and bounds."""

import inspect
import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any, ClassVar, Self

from fairgame.authoring import values
from fairgame.errors import InputError, RuleError, RuleFileError, suggest

MAX_PLAYERS = 50  # seats at one table


@dataclass(frozen=True)
class Rule:
    """The declaration of one rule. If `is_tuple`, its value is a tuple and `kind` is the type of the items."""

    default: Any
    doc: str = ""
    min: float | None = None
    max: float | None = None
    assumed: str | None = None
    name: str = ""
    kind: type = int
    is_tuple: bool = False

    def read(self, value: object) -> Any:
        """Return a value converted to this rule's type, or raise if it is out of bounds."""
        what = f'the rule "{self.name}"'
        subject = f"Each item of {what}" if self.is_tuple else f'The rule "{self.name}"'
        items = (
            values.read_items(self.kind, value, what) if self.is_tuple else (values.read(self.kind, value, subject),)
        )
        for item in items:
            if (self.min is not None and item < self.min) or (self.max is not None and item > self.max):
                raise RuleError(f"{subject} must be {self.bounds}, not {values.to_text(item)}.")
        return items if self.is_tuple else items[0]

    def bind(self, name: str, annotation: object) -> "Rule":
        """Return this rule with its name from the class body, its type inferred and its default validated."""
        many = isinstance(self.default, tuple | list | range)
        examples = (list(self.default) or [0]) if many else [self.default]
        kinds = {values.infer_kind(annotation, example) for example in examples}
        kind = float if kinds == {int, float} else kinds.pop()
        if kind is None or kinds - {int, float} or name == "check":
            raise RuleFileError(
                f'The rule "{name}" must be an int, a float, a bool, an IntEnum or a tuple of numbers,'
                f" not {self.default!r}. For a choice among names, use an IntEnum."
            )
        if name == "players" and (kind is not int or many):
            raise RuleFileError('The rule "players" is the number of seats, so it must be an int.')
        declaration = replace(self, name=name, kind=kind, is_tuple=many)
        return replace(declaration, default=declaration.read(declaration.default))

    def initial_value(self) -> Any:
        """Return the value that the rule has unless it is set."""
        return self.default

    def get_item(self, current: Any, subscript: str) -> Any:
        """Return the item of the value `current` that a key names. `subscript` is the text after the key's `[`."""
        return current[self._parse_index(current, subscript)]

    def with_item(self, current: Any, subscript: str, value: object) -> Any:
        """Return the value `current` with one item replaced."""
        items = list(current)
        items[self._parse_index(current, subscript)] = value
        return self.read(items)

    def _parse_index(self, current: Any, subscript: str) -> int:
        if not self.is_tuple:
            raise InputError(f'The rule "{self.name}" is a single value. Set it as {self.name}=VALUE.')
        if not re.fullmatch(r"\d+\s*\]", subscript) or int(subscript[:-1]) >= len(current):
            raise InputError(
                f'The rule "{self.name}" has items 0 to {len(current) - 1}, so there is no {self.name}[{subscript}.'
            )
        return int(subscript[:-1])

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
    return Rule(default, doc, min=min, max=max, assumed=assumed)


def declared_fields(cls: type) -> dict[str, tuple[object, Any]]:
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
        own_rules = {
            name: (value if isinstance(value, Rule) else Rule(value)).bind(name, annotation)
            for name, (annotation, value) in declared_fields(cls).items()
        }
        cls.__rules__ = cls.__rules__ | own_rules
        for name, declaration in own_rules.items():
            setattr(cls, name, declaration.default)

    def __init__(self, **changes: object) -> None:
        vars(self).update(_values_after(type(self), changes.items()))
        if not 1 <= self.players <= MAX_PLAYERS:
            raise RuleError(f"A game has from 1 to {MAX_PLAYERS} players, not {self.players}.")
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


def rules_with_changes(cls: type[Rules], changes: Iterable[tuple[str, object]]) -> Rules:
    """Return the default rules with these changes applied in order. `Rules.check` sees only the final values."""
    return cls(**_values_after(cls, changes))


def rule_value(rules: Rules, key: str) -> Any:
    """Return the value of a key like `goal`, `faces[0]` or `cards[imp].cost`."""
    declaration, subscript = _resolve_key(type(rules), key)
    value = vars(rules)[declaration.name]
    return declaration.get_item(value, subscript) if subscript else value


def _values_after(cls: type[Rules], changes: Iterable[tuple[str, object]]) -> dict[str, Any]:
    """Return each rule's value by name, starting from the defaults and applying the changes in order."""
    current = {name: declaration.initial_value() for name, declaration in cls.__rules__.items()}
    for key, value in changes:
        declaration, subscript = _resolve_key(cls, key)
        if subscript:
            current[declaration.name] = declaration.with_item(current[declaration.name], subscript, value)
        else:
            current[declaration.name] = declaration.read(value)
    return current


def _resolve_key(cls: type[Rules], key: str) -> tuple[Rule, str]:
    """Return the rule that a key names, and the text after its `[`, which is empty for the whole rule."""
    name, _, subscript = (piece.strip() for piece in str(key).partition("["))
    if name not in cls.__rules__:
        sheets = [sheet for sheet, declaration in cls.__rules__.items() if hasattr(declaration.default, "names")]
        row, dot, column = name.rpartition(".")
        cell_hint = f" For a cell of a sheet, write {sheets[0]}[{row}].{column}." if dot and sheets else ""
        raise InputError(f'The game has no rule "{name}".{cell_hint or suggest(name, cls.__rules__)}')
    return cls.__rules__[name], subscript
