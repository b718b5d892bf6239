"""Declares a command and its options, and the options that commands share. `subject` reads the shared ones.

One declaration gives both the flag on the command line and the keyword of the public function.
"""

import inspect
import os
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import wraps
from typing import TYPE_CHECKING, ParamSpec, TypedDict, TypeVar, Union

if TYPE_CHECKING:
    from fairgame.authoring.game import Game
    from fairgame.authoring.rules import Rules

P = ParamSpec("P")
R = TypeVar("R")
AnyGame = Union["Game", str, os.PathLike[str]]  # Game and Rules are only named, so that `--help` loads no NumPy
RuleChanges = Union[Mapping[str, object], "Rules", str, Sequence[str], None]
AnyPath = str | os.PathLike[str]
Names = str | Sequence[str] | None
Count = int | float | str


@dataclass(frozen=True)
class Option:
    """A flag. Without a `metavar` it is a switch. `default` is what the signature of a public function shows."""

    flag: str
    metavar: str
    help: str
    repeats: bool = False
    name: str = ""  # of the keyword, if it is not that of the flag
    default: object = None
    if_not_typed: object = None  # what the command line passes without the flag, where that differs from Python

    @property
    def keyword(self) -> str:
        return self.name or self.flag.lstrip("-").replace("-", "_")

    def meaning(self, help: str) -> "Option":
        """Return the option with the help of one command."""
        return replace(self, help=help)


@dataclass(frozen=True)
class Operand:
    """What a command is asked about. `count` is argparse's `nargs`."""

    metavar: str
    help: str
    count: str | None = None


@dataclass(frozen=True, kw_only=True)
class Command:
    """What a command answers, what it is asked about, its options, and lines to try."""

    answers: str
    operand: Operand
    options: tuple[Option, ...]
    examples: tuple[str, ...]


def repeated(flag: str, metavar: str, help: str, name: str = "") -> Option:
    return Option(flag, metavar, f"{help}; may repeat", repeats=True, name=name)


def switch(flag: str, help: str) -> Option:
    return Option(flag, "", help, default=False)


class SharedOptions(TypedDict, total=False):
    """The keywords of the shared options. A command takes those that it lists."""

    variant: Names
    rules: RuleChanges
    play: Names
    rotate: bool
    n: Count | None
    seed: Count | None
    threads: Count | None
    cluster: str | None
    metric: Names
    effort: float | str | None
    fair_within: float | str | None
    tolerance: float | str | None


GAME = Operand("GAME", "a bundled name, a rule file or a study")
VARIANT = repeated("--variant", "NAME", "a named set of rule changes")
SET = repeated("--set", "RULE=VALUE", "change a rule, after the variants", name="rules")
PLAY = Option("--play", "PLAY", "a strategy, or random: once for all seats, or once for each", repeats=True)
ROTATE = switch("--rotate", "let the plays take each seat in turn")
GAMES = Option("-n", "GAMES", "how many games, like 50000, 1e6 or 10M (default: 1M, or fewer in a slow game)")
SEED = Option("--seed", "N", "the same seed gives the same games (default: 0)")
THREADS = Option("--threads", "N", "the most threads to use (default: one a core)")
CLUSTER = Option("--cluster", "ADDRESS", "play the games on this Dask scheduler, or on local worker processes")
METRIC = repeated("--metric", "KEY", "give only this metric, where [*] stands for every label")
DISTRIBUTION = repeated(
    "--distribution", "KEY", "give the chance of each value of turns, a score or an event's per_game"
)
EFFORT = Option("--effort", "TIMES", "multiply the budget of work (default: 1)")
FAIR_WITHIN = Option("--fair-within", "SHARE", "how far from its fair share a seat may be (default: 5% of it)")
TOLERANCE = Option("--tolerance", "SHARE", "how far a share may move; means scale with it (default: 0.01, one point)")

SEED_ZERO = replace(SEED, default=0)
MAX_GAMES = GAMES.meaning("the most games for a match that cannot be solved (default: 200,000)")
RULES = (VARIANT, SET)
MATCH = (*RULES, PLAY, ROTATE)
RUN = (GAMES, SEED, THREADS)


def with_shared_options(command: Command) -> Callable[[Callable[P, R]], Callable[P, R]]:
    """Decorate a public function that ends in `**options`, so that it shows and takes just its command's options."""

    def decorate(function: Callable[P, R]) -> Callable[P, R]:
        declared = inspect.signature(function)
        *own, _options = declared.parameters.values()
        shared = [
            inspect.Parameter(option.keyword, inspect.Parameter.KEYWORD_ONLY, default=option.default)
            for option in command.options
            if option.keyword not in declared.parameters
        ]
        signature = declared.replace(parameters=[*own, *shared])

        @wraps(function)
        def checked(*arguments: P.args, **keywords: P.kwargs) -> R:
            for keyword in keywords:
                if keyword not in signature.parameters:
                    raise TypeError(f"{function.__name__}() got an unexpected keyword argument {keyword!r}")
            return function(*arguments, **keywords)

        checked.__signature__ = signature  # type: ignore[attr-defined]
        return checked

    return decorate
