"""The named parts of a game: decisions, events, roles, variants, strategies and formulas."""

import inspect
import numbers
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from enum import IntEnum
from typing import Any

from fairgame.authoring import values
from fairgame.authoring.label_keys import LabelIndex, label_keys, snake_case
from fairgame.authoring.rules import Rules
from fairgame.concurrency import cached_property
from fairgame.errors import RuleFileError

MAX_OPTIONS = 100_000  # of one decision
MAX_ROLE_LABELS = 300  # of one role, whose matchups grow as the square of this


def doc_summary(documented: object) -> str:
    """Return the first line of a docstring."""
    return (inspect.getdoc(documented) or "").partition("\n")[0]


@dataclass(frozen=True)
class Labels:
    """Display names for the consecutive integers from `first`."""

    names: tuple[str, ...] = ()
    first: int = 0

    @cached_property
    def keys(self) -> tuple[str, ...]:
        """The names in the form that metric keys use."""
        return label_keys(self.names)

    @cached_property
    def index(self) -> LabelIndex:
        return LabelIndex(self.names)


def read_labels(labels: Any, rules: Rules, owner: str) -> Labels:
    """Return validated labels from names, an IntEnum or a function of the rules. `owner` is named in errors."""
    if callable(labels) and not isinstance(labels, type):
        labels = labels(rules)
    if labels is None:
        return Labels()
    if not isinstance(labels, Iterable):
        raise RuleFileError(f'The labels of "{owner}" must be names, an IntEnum, or a function that returns names.')
    result = Labels(tuple(str(values.to_json(label)) for label in labels))
    if isinstance(labels, type) and issubclass(labels, IntEnum):
        members = sorted(labels)
        if members and members[-1] - members[0] != len(members) - 1:
            raise RuleFileError(f'{labels.__name__} labels "{owner}", so its members must count up without gaps.')
        result = Labels(tuple(member.name.lower() for member in members), first=int(min(members, default=0)))
    name_by_key: dict[str, str] = {}
    for name, key in zip(result.names, result.keys, strict=True):
        if not key:
            raise RuleFileError(f'One of the labels of "{owner}" is empty. Give it a name.')
        if key in name_by_key:
            raise RuleFileError(
                f'The labels "{name_by_key[key]}" and "{name}" of "{owner}" would share the key "{key}". Rename one.'
            )
        name_by_key[key] = name
    return result


@dataclass(frozen=True, eq=False)
class Decision:
    """A kind of choice that players make."""

    index: int
    name: str
    options: Any = None
    labels: Any = None
    enum: type[IntEnum] | None = None

    def option_names(self, rules: Rules) -> tuple[str, ...]:
        """Return a name for each option, from option 0."""
        labels = read_labels(self.enum or self.labels, rules, self.name)
        count = self.options(rules) if callable(self.options) else self.options
        count = len(labels.names) if count is None else count
        if not isinstance(count, numbers.Integral) or not 1 <= int(count) <= MAX_OPTIONS:
            raise RuleFileError(f'The decision "{self.name}" needs from 1 to {MAX_OPTIONS:,} options, not {count!r}.')
        if labels.names and (len(labels.names) != count or labels.first):
            raise RuleFileError(f'The decision "{self.name}" needs one label for each option, counted from 0.')
        return labels.names or tuple(map(str, range(count)))


@dataclass(frozen=True, eq=False)
class Event:
    """Something to count. `when` says which rules it is part of."""

    index: int
    name: str
    doc: str = ""
    labels: Any = None
    when: Callable[[Any], object] | None = None

    def belongs(self, rules: Rules) -> bool:
        """Say whether the event is part of the game under these rules."""
        return self.when is None or bool(self.when(rules))


@dataclass(frozen=True, eq=False)
class Role:
    """Something that a seat is for a whole game."""

    index: int
    name: str
    labels: Any
    doc: str = ""

    def read_labels(self, rules: Rules) -> Labels:
        """Return the role's labels under these rules."""
        labels = read_labels(self.labels, rules, self.name)
        if not 1 <= len(labels.names) <= MAX_ROLE_LABELS:
            raise RuleFileError(
                f'The role "{self.name}" needs from 1 to {MAX_ROLE_LABELS} labels, not {len(labels.names)}.'
            )
        return labels


def part_key(part: Decision | Event | Role) -> str:
    """Return the key, such as `event bust`, that is unique to a part within its game."""
    return f"{type(part).__name__.lower()} {snake_case(part.name)}"


@dataclass(frozen=True)
class Variant:
    """A named set of rule changes."""

    name: str
    doc: str
    changes: Mapping[str, object]


@dataclass(frozen=True)
class Parameter:
    """A keyword argument of a strategy. If its `kind` is None it cannot be set, and keeps its default."""

    name: str
    kind: type | None
    default: Any


@dataclass(frozen=True)
class Strategy:
    """A scripted way to play."""

    name: str
    function: Callable[..., Any]
    parameters: tuple[Parameter, ...]

    @property
    def doc(self) -> str:
        return doc_summary(self.function)

    @property
    def tunable(self) -> dict[str, Parameter]:
        """The parameters that `--play` can set."""
        return {parameter.name: parameter for parameter in self.parameters if parameter.kind}


@dataclass(frozen=True)
class Formula:
    """Metrics that the designer worked out without `step`. `play` is the play they hold for, or None for any."""

    function: Callable[[Any], Mapping[str, Any]]
    play: str | tuple[str, ...] | None
