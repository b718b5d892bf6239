"""Reads `--play`. The text is parsed, and never run."""

import ast
import keyword
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from enum import IntEnum
from typing import Any

from fairgame.authoring import values
from fairgame.authoring.game import Game
from fairgame.authoring.parts import Parameter, snake_case
from fairgame.engine.layout import Layout, SeatConfig
from fairgame.engine.runtime.frame import PlayerKind
from fairgame.errors import InputError, suggest

SEARCH = {"n": Parameter("n", int, 1000), "turns": Parameter("turns", int, 2000)}
BUILT_IN: dict[str, dict[str, Parameter]] = {"random": {}, "search": SEARCH, "best": {}}
MOST_PLAYOUTS = 100_000_000
WITHOUT = "without"  # a parameter of every player
Play = str | Sequence[str] | None


@dataclass(frozen=True)
class Player:
    """A strategy or a built-in player, with a value for each of its parameters."""

    name: str
    arguments: tuple[tuple[str, Any], ...] = ()
    given: tuple[str, ...] = ()  # the parameters that were named
    without: str = ""  # an option that it takes only when there is no other: `label`, or `decision.label`

    def __str__(self) -> str:
        named = [f"{name}={values.typed(value)}" for name, value in self.arguments if name in self.given]
        if self.without:
            plain = all(word.isidentifier() and not keyword.iskeyword(word) for word in self.without.split("."))
            named.append(f"{WITHOUT}={self.without if plain else repr(self.without)}")
        return f"{self.name}({', '.join(named)})" if named else self.name

    @property
    def is_open(self) -> bool:
        """Whether the step halts for this player's choices."""
        return self.name in ("search", "best")

    @property
    def playouts(self) -> int:
        return int(dict(self.arguments)["n"]) if self.name == "search" else 0

    def turned(self, name: str) -> "Player":
        """Return a built-in player that is barred from the same option."""
        return Player(name, without=self.without)

    def plays_like(self, other: "Player") -> bool:
        return (self.name, self.arguments, self.without) == (other.name, other.arguments, other.without)

    def seat_config(self, layout: Layout) -> SeatConfig:
        strategies, arguments = list(layout.game.strategies), tuple(dict(self.arguments).values())
        barred = _barred(layout, self.without) if self.without else ()
        if self.name in strategies:
            return SeatConfig(PlayerKind.STRATEGY, strategies.index(self.name), arguments, barred)
        like = int(dict(self.arguments).get("like", 0)) - 1
        return SeatConfig(PlayerKind.OPEN if self.is_open else PlayerKind.RANDOM, like, arguments or (0,), barred)

    def in_playouts(self, game: Game) -> "Player":
        """Return how this player imagines that every seat goes on, barred from what this one is."""
        name = ["random", *game.strategies][dict(self.arguments)["like"] if self.name == "search" else 0]
        return replace(with_parameters(game, name, {}), without=self.without)


def read_play(game: Game, play: Play, seats: int) -> tuple[Player, ...]:
    """Return a player for each seat, from one text for all or one a seat."""
    texts = [play] if isinstance(play, str) else list(play or [next(iter(game.strategies), "random")])
    players = [read_player(game, text) for text in texts]
    if len(players) not in (1, seats):
        raise InputError(
            f"{len(players)} plays were given for {seats} seat{'s' * (seats > 1)}. Give one for all, or one a seat."
        )
    return tuple(players * (seats // len(players)))


def read_player(game: Game, text: object) -> Player:
    """Return the player of a text like `hold_at(points=25)`."""
    source = str(getattr(text, "__name__", text)).strip()
    try:
        tree = ast.parse(source, mode="eval").body
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        tree = None
    match tree:
        case ast.Name(id=name):
            return with_parameters(game, name, {})
        case ast.Call(func=ast.Name(id=name), args=given, keywords=keywords):
            order = [*_parameters(game, name), *(f"number {place + 1}" for place in range(len(given)))]
            pairs = [*zip(order, given, strict=False), *((str(one.arg), one.value) for one in keywords)]
            if len(dict(pairs)) < len(pairs):
                raise InputError(f'The play "{source}" sets one parameter twice. Keep one of the values.')
            return with_parameters(game, name, {key: ast.unparse(node).strip("'\"") for key, node in pairs})
    several = " For several seats, repeat --play." * isinstance(tree, ast.Tuple)
    raise InputError(f'Cannot read the play "{source}". Write a name, or name(parameter=value).{several}')


def with_parameters(game: Game, name: str, given: Mapping[str, object]) -> Player:
    """Return the player of that name, with some of its parameters set."""
    parameters = _parameters(game, name)
    given = dict(given)
    without = "" if WITHOUT in parameters else str(given.pop(WITHOUT, ""))
    for key in given:
        if key not in parameters:
            hint = suggest(key, parameters) or " It has none that can be set."
            raise InputError(f'The play "{name}" has no parameter "{key}".{hint}')
    arguments = tuple(
        (key, values.read(parameter.kind or int, given.get(key, parameter.default), f'"{key}" of {name}'))
        for key, parameter in parameters.items()
    )
    for key, value in arguments[: len(SEARCH)] if name == "search" else ():
        if not 1 <= value <= MOST_PLAYOUTS:
            raise InputError(f'"{key}" of search must be from 1 to {MOST_PLAYOUTS:,}, not {value}.')
    return Player(name, arguments, tuple(given), without)


def _barred(layout: Layout, text: str) -> tuple[int, ...]:
    """Return the option of each decision that a text names, or -1."""
    keys = [[snake_case(name) for name in names] for names in layout.option_names]
    names = [snake_case(decision.name) for decision in layout.game.decisions]
    decision, _, label = text.partition(".")
    decision, label = (
        (snake_case(decision), snake_case(label)) if snake_case(decision) in names and label else ("", snake_case(text))
    )
    found = tuple(
        own.index(label) if label in own and decision in ("", name) else -1
        for name, own in zip(names, keys, strict=True)
    )
    if max(found, default=-1) < 0:
        hint = suggest(label, [key for own in keys for key in own])
        raise InputError(f'{layout.game.name} has no option "{text}" to play without.{hint}')
    return found


def _parameters(game: Game, name: str) -> dict[str, Parameter]:
    if name in game.strategies:
        return game.strategies[name].tunable
    if name not in BUILT_IN:
        raise InputError(f'{game.name} has no strategy "{name}".{suggest(name, [*game.strategies, *BUILT_IN])}')
    like: Any = IntEnum("like", ["random", *game.strategies], start=0) if name == "search" else None
    return BUILT_IN[name] | ({"like": Parameter("like", like, like.random)} if like else {})
