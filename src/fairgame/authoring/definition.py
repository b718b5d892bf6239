"""The data that defines a game. `Game` adds the decorators that fill it in."""

from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from fairgame.authoring.parts import Decision, Event, Formula, Role, Strategy, Variant
from fairgame.authoring.rules import Rules
from fairgame.authoring.state import State

Namespace = dict[str, Any]


class GlobalBinding(NamedTuple):
    """A global that a method reads, and its value when a snapshot of the game was taken.

    Classes other than the rules and the state cannot be copied, so their methods still read the live namespace `names`.
    The snapshot is valid only while each such global keeps its value.
    """

    method: str
    names: Namespace
    name: str
    value: Any

    @property
    def holds(self) -> bool:
        """Whether the global still has the recorded value."""
        current: Any = self.names.get(self.name)
        with suppress(Exception):  # not everything can be compared
            return current is self.value or bool(np.array_equal(current, self.value))
        return False


class GameDefinition:
    """A game's settings, the parts that have been added to it, and where they came from."""

    def __init__(
        self, name: str, rules: type[Rules], state: type[State], *, max_turns: int, cooperative: bool, plays_for: str
    ) -> None:
        self.name = name
        self.rules = rules
        self.state = state
        self.max_turns = max_turns
        self.cooperative = cooperative
        self.plays_for = plays_for  # "win" or "score"

        self.functions: dict[str, Callable[..., Any]] = {}  # by "step", "setup" or "redeal"
        self.decisions: list[Decision] = []
        self.events: list[Event] = []
        self.roles: list[Role] = []
        self.variants: dict[str, Variant] = {}
        self.strategies: dict[str, Strategy] = {}
        self.formulas: list[Formula] = []

        self.doc = ""
        self.path: Path | None = None  # the rule file, if it defines the whole game
        self.sources: dict[Path, bytes] = {}  # the rule file and its modules, as they were run
        self.typed_as = "game"  # how a command names this game: by its file, or else by its variable
        self.places: dict[str, tuple[str, int]] = {}  # the file and line that added each part
        self.loose: list[GlobalBinding] = []  # in a snapshot, the globals that could not be copied
