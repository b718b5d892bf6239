"""`Game`, whose decorators and methods add the parts of a game to its definition."""

import inspect
import sys
from collections.abc import Callable, Sequence
from dataclasses import replace
from enum import IntEnum
from typing import Any, TypeVar, overload

from fairgame.authoring import values
from fairgame.authoring.definition import GameDefinition
from fairgame.authoring.error_locations import is_user_code
from fairgame.authoring.label_keys import snake_case
from fairgame.authoring.notebooks import track_game
from fairgame.authoring.parts import Decision, Event, Formula, Parameter, Role, Strategy, Variant, part_key
from fairgame.authoring.rules import Rules, rule
from fairgame.authoring.state import State
from fairgame.errors import InputError, RuleFileError, suggest
from fairgame.notebook_cells import is_interactive_source

F = TypeVar("F", bound=Callable[..., Any])
E = TypeVar("E", bound=IntEnum)
Part = TypeVar("Part", Decision, Event, Role)
BUILT_IN_PLAYERS = ("random", "search", "best")


class OneSeat(Rules):
    """The rules of a game that only rolls and scores."""

    players: int = rule(1, "Seats", min=1, max=1)


class NoState(State):
    """The state of a game that is over in one step."""


class Game(GameDefinition):
    """A game's rules, its state, and the functions that play it."""

    def __init__(
        self,
        name: str,
        rules: type[Rules],
        state: type[State],
        *,
        max_turns: int = 10_000,
        cooperative: bool = False,
        plays_for: str = "win",
    ) -> None:
        for cls, base in ((rules, Rules), (state, State)):
            if not (isinstance(cls, type) and issubclass(cls, base)):
                raise RuleFileError("Write fg.Game(name, Rules, State), with classes made from fg.Rules and fg.State.")
        if plays_for not in ("win", "score"):
            raise RuleFileError(f'plays_for is "win" or "score", not {plays_for!r}.')
        turn_limit = values.read(int, max_turns, "max_turns")
        if turn_limit < 1:
            raise RuleFileError(f"max_turns must be at least 1, not {max_turns}.")
        super().__init__(
            name=str(name),
            rules=rules,
            state=state,
            max_turns=turn_limit,
            cooperative=bool(cooperative),
            plays_for=plays_for,
        )
        track_game(self, caller=sys._getframe(1))

    @classmethod
    def solo(cls, name: str) -> "Game":
        """Return a game of one seat, with no rules or state to declare, for a question about dice."""
        game = cls(name, OneSeat, NoState)
        track_game(game, caller=sys._getframe(1))
        return game

    def __repr__(self) -> str:
        return f"<Game {self.name}>"

    def step(self, function: F) -> F:
        """Mark the function that is called until the game ends."""
        return self._add_function("step", function, "s, rules, table")

    def setup(self, function: F) -> F:
        """Mark the function that is called once, before the first step."""
        return self._add_function("setup", function, "s, rules, table")

    def redeal(self, function: F) -> F:
        """Mark the function that fills in at random what a seat cannot see."""
        return self._add_function("redeal", function, "s, rules, table, seat")

    @overload
    def decision(self, name: type[E]) -> type[E]: ...
    @overload
    def decision(self, name: str, options: Any = None, *, labels: Any = None) -> Decision: ...
    def decision(self, name: Any, options: Any = None, *, labels: Any = None) -> Any:
        """Declare a kind of choice: on an IntEnum, or by name with a number of `options` or with `labels`."""
        if isinstance(name, str):
            if options is None and labels is None:
                raise RuleFileError(f'The decision "{name}" needs options= or labels=.')
            return self._add_part(self.decisions, Decision(len(self.decisions), name, options=options, labels=labels))
        if not (isinstance(name, type) and issubclass(name, IntEnum)) or sorted(name) != list(range(len(name))):
            raise RuleFileError("@game.decision goes on an IntEnum whose members are 0, 1, 2 and so on.")
        self._add_part(self.decisions, Decision(len(self.decisions), name.__name__, enum=name))
        return name

    def event(self, name: str, doc: str = "", labels: Any = None, *, when: Any = None) -> Event:
        """Declare something to count. `labels` are names, an IntEnum, or a function of the rules.

        An event that is part of some rules only has `when(rules)`. Under other rules no report misses it.
        """
        if when is not None and not callable(when):
            raise RuleFileError(f'when= of the event "{name}" must be a function, such as lambda rules: rules.bonus.')
        return self._add_part(self.events, Event(len(self.events), name, doc=doc, labels=labels, when=when))

    def role(self, name: str, labels: Any, doc: str = "") -> Role:
        """Declare something that a seat is for a whole game, such as a faction, so that wins are counted by it."""
        if isinstance(labels, str):
            raise RuleFileError(
                f'Write game.role("{name}", labels), with names, an IntEnum or a function of the rules.'
            )
        return self._add_part(self.roles, Role(len(self.roles), name, labels=labels, doc=doc))

    def variant(self, name: str, doc: str = "", /, **changes: object) -> None:
        """Name a set of rule changes."""
        known = self.rules.__rules__
        for key, value in changes.items():
            rule = key.partition("[")[0]
            if rule not in known:
                raise RuleFileError(f'The variant "{name}" sets "{rule}", which is no rule.{suggest(rule, known)}')
            if rule == key:
                known[rule].read(value)  # raises here, at the variant's own line, if the value is invalid
        if not self._claim(f"variant {name}"):
            raise RuleFileError(f'There are two variants called "{name}". Rename one.')
        self.variants[name] = Variant(name, doc, changes)

    def strategy(self, function: F) -> F:
        """Add a way to play. The first one is the default."""
        name = function.__name__
        _check_signature(function, "s, rules, ask")
        if name in BUILT_IN_PLAYERS:
            raise RuleFileError(f'"{name}" is a built-in player. Give the strategy another name.')
        self._claim_or_raise(f"strategy {name}")
        extra = list(inspect.signature(function).parameters.values())[3:]
        parameters = [Parameter(arg.name, values.infer_kind(arg.annotation, arg.default), arg.default) for arg in extra]
        self.strategies[name] = Strategy(name, function, tuple(parameters))
        return function

    @overload
    def formula(self, play: F) -> F: ...
    @overload
    def formula(self, play: str | Sequence[str] | None = None) -> Callable[[F], F]: ...
    def formula(self, play: Any = None) -> Any:
        """Add metrics worked out without `step`, which every report checks. `play` names the play they hold for."""
        if callable(play):
            return self.formula()(play)

        def add(function: F) -> F:
            _check_signature(function, "rules")
            name = getattr(function, "__name__", "")
            if self._claim(f"formula {name}"):  # replaces an earlier version; formulas in one file may share a name
                self.formulas = [old for old in self.formulas if getattr(old.function, "__name__", "") != name]
            self.formulas.append(Formula(function, tuple(play) if isinstance(play, list) else play))
            return function

        return add

    def find_variant(self, name: str) -> Variant:
        """Return the variant of that name."""
        if name not in self.variants:
            raise InputError(f'{self.name} has no variant "{name}".{suggest(name, self.variants)}')
        return self.variants[name]

    def _add_function(self, part: str, function: F, arguments: str) -> F:
        _check_signature(function, arguments)
        self._claim_or_raise(f"@game.{part}")
        self.functions[part] = function
        return function

    def _add_part(self, parts: list[Part], part: Part) -> Part:
        """Add a decision, an event or a role. One that a cell declares again keeps the index of the old one."""
        noun = type(part).__name__.lower()
        if not isinstance(part.name, str) or not (key := snake_case(part.name)):
            raise RuleFileError(f"Each {noun} needs a name, not {part.name!r}.")
        if not self._claim(part_key(part)):
            raise RuleFileError(f'There are two {noun}s called "{part.name}". Rename one.')
        for old in parts:
            if snake_case(old.name) == key:
                part = parts[old.index] = replace(part, index=old.index)
                return part
        parts.append(part)
        return part

    def _claim_or_raise(self, key: str) -> None:
        if not self._claim(key):
            _, line = self.places[key]
            raise RuleFileError(f"There is a {key} already, on line {line}. Keep one, and call the other from it.")

    def _claim(self, key: str) -> bool:
        """Record the designer's file and line that adds a part. Return False, and record nothing, for a duplicate.

        A notebook cell may define a part again, as an edit, but not twice within the one cell.
        """
        frame = sys._getframe()
        while frame.f_back and not is_user_code(frame.f_code.co_filename):
            frame = frame.f_back
        file, line = frame.f_code.co_filename, frame.f_lineno
        if key in self.places:
            earlier_file, earlier_line = self.places[key]
            if not is_interactive_source(file) or (earlier_file == file and earlier_line < line):
                return False
        self.places[key] = file, line
        return True


def _check_signature(function: Callable[..., Any], arguments: str) -> None:
    """Raise unless this is an ordinary function that can be called with just these comma-separated arguments."""
    name = getattr(function, "__name__", "The function")
    try:
        inspect.signature(function).bind(*arguments.split(", "))
    except TypeError:
        raise RuleFileError(f"{name} must take ({arguments}), and any further argument needs a default.") from None
    if inspect.isgeneratorfunction(function) or inspect.iscoroutinefunction(function):
        raise RuleFileError(f"{name} must be an ordinary function, with no yield or async.")
