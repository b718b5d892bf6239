"""Reads `--play`. The text is parsed, and never run."""

import ast
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from fairgame.authoring import values
from fairgame.authoring.errors import InputError, suggest
from fairgame.authoring.game import Game
from fairgame.authoring.parts import Parameter
from fairgame.native.layout import Occupant
from fairgame.native.runtime.frame import Seat

BUILT_IN: dict[str, dict[str, Parameter]] = {"random": {}}
Play = str | Sequence[str] | None


@dataclass(frozen=True)
class Player:
    """A strategy or a built-in player, with a value for each of its parameters."""

    name: str
    arguments: tuple[tuple[str, Any], ...] = ()
    given: tuple[str, ...] = ()  # the parameters that were named

    def __str__(self) -> str:
        named = ", ".join(f"{name}={values.typed(value)}" for name, value in self.arguments if name in self.given)
        return f"{self.name}({named})" if named else self.name

    def plays_like(self, other: "Player") -> bool:
        return (self.name, self.arguments) == (other.name, other.arguments)

    def occupant(self, game: Game) -> Occupant:
        if self.name not in game.strategies:
            return Occupant(Seat.RANDOM)
        return Occupant(Seat.STRATEGY, list(game.strategies).index(self.name), tuple(dict(self.arguments).values()))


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
            pairs = [*zip(order, given, strict=False), *((str(keyword.arg), keyword.value) for keyword in keywords)]
            if len(dict(pairs)) < len(pairs):
                raise InputError(f'The play "{source}" sets one parameter twice.')
            return with_parameters(game, name, {key: ast.unparse(node).strip("'\"") for key, node in pairs})
    several = " For several seats, repeat --play." * isinstance(tree, ast.Tuple)
    raise InputError(f'Cannot read the play "{source}". Write a name, or name(parameter=value).{several}')


def with_parameters(game: Game, name: str, given: Mapping[str, object]) -> Player:
    """Return the player of that name, with some of its parameters set."""
    parameters = _parameters(game, name)
    for key in given:
        if key not in parameters:
            hint = suggest(key, parameters) or " It has none that can be set."
            raise InputError(f'The play "{name}" has no parameter "{key}".{hint}')
    arguments = tuple(
        (key, values.read(parameter.kind or int, given.get(key, parameter.default), f'"{key}" of {name}'))
        for key, parameter in parameters.items()
    )
    return Player(name, arguments, tuple(given))


def _parameters(game: Game, name: str) -> dict[str, Parameter]:
    if name in game.strategies:
        return game.strategies[name].tunable
    if name not in BUILT_IN:
        raise InputError(f'{game.name} has no strategy "{name}".{suggest(name, [*game.strategies, *BUILT_IN])}')
    return BUILT_IN[name]
