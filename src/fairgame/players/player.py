"""A player, and the parser of the `--play` text that names one. The text is never evaluated."""

import ast
import keyword
import unicodedata
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from fairgame.authoring import values
from fairgame.authoring.game import Game
from fairgame.authoring.label_keys import LabelIndex, label_keys, snake_case
from fairgame.authoring.parts import Parameter
from fairgame.authoring.sheets import sheets_of
from fairgame.concurrency import exclusively
from fairgame.engine.layout import Layout, SeatConfig
from fairgame.errors import InputError, suggest
from fairgame.players.kinds import RANDOM, Kind
from fairgame.players.kinds.base import StepCosts
from fairgame.players.kinds.registry import find_kind

WITHOUT = "without"  # a parameter that every player has
Play = str | Sequence[str] | None  # one text for all seats, one for each seat, or None for the game's default


class Label(str):
    """The name of a sheet's row or of an option, as a strategy's argument. The rules in hand give it its number."""

    __slots__ = ()


@dataclass(frozen=True)
class Player:
    """A kind of player, with a value for each of its parameters. `str` gives a play text that reads back as it."""

    name: str
    kind: Kind = field(compare=False, repr=False)
    arguments: tuple[tuple[str, Any], ...] = ()
    given: tuple[str, ...] = ()  # the parameters that the text set, as opposed to defaults
    without: str = ""  # an option that it takes only when there is no other: `label`, or `decision.label`

    def __str__(self) -> str:
        named = [f"{name}={argument_text(value)}" for name, value in self.arguments if name in self.given]
        if self.without:
            named.append(f"{WITHOUT}={argument_text(Label(self.without))}")
        return f"{self.name}({', '.join(named)})" if named else self.name

    @property
    def is_open(self) -> bool:
        """Whether the step halts for this player's choices."""
        return self.kind.halts

    @property
    def playouts(self) -> int:
        """The number of MCTS playouts for each choice, or 0 if this player does not search."""
        return self.kind.playouts(dict(self.arguments))

    def replaced_by(self, game: Game, name: str) -> "Player":
        """Return the player of that name with its default arguments, barred from the same option as this one."""
        return replace(with_parameters(game, name, {}), without=self.without)

    def plays_like(self, other: "Player") -> bool:
        """Return whether both make the same choices, however their texts were written."""
        return (self.name, self.arguments, self.without) == (other.name, other.arguments, other.without)

    def seat_config(self, layout: Layout) -> SeatConfig:
        """Return how the engine is to answer for this player."""
        barred = _barred_options(layout, self.without) if self.without else ()
        return replace(self.kind.seat_config(layout.game, dict(self._numbered(layout).arguments)), barred=barred)

    def _numbered(self, layout: Layout) -> "Player":
        """Return this player with the number of each label among its arguments."""
        arguments = dict(self.arguments)
        for name, value in self.arguments:
            if isinstance(value, Label):
                arguments[name] = _label_number(layout, value, name, self.name)
            elif isinstance(value, Player):
                arguments[name] = value._numbered(layout)
        return replace(self, arguments=tuple(arguments.items()))

    def choice_cost(self, layout: Layout, costs: StepCosts) -> float:
        """Return the work that one of this player's choices adds to a game."""
        return self.kind.choice_cost(layout, dict(self.arguments), costs)

    @property
    def followed(self) -> "Player | None":
        """The player that this one follows, if that is more than a bare strategy."""
        return next((value for _, value in self.arguments if isinstance(value, Player)), None)

    @property
    def needs_training(self) -> bool:
        return self.kind.needs_training or bool(self.followed and self.followed.needs_training)

    def rollout_player(self, game: Game) -> "Player":
        """Return the player that fills every seat in this player's MCTS rollouts."""
        if self.followed:
            return replace(self.followed, without=self.without)
        return self.replaced_by(game, dict(self.arguments)[self.kind.follows].name if self.kind.follows else RANDOM)

    def retrained(self, effort: float = 1.0, seed: int = 0) -> "Player":
        """Return this player with its training multiplied by `effort`, and with `seed` added to its own."""
        old = dict(self.arguments)
        new = {key: one.retrained(effort, seed) if isinstance(one, Player) else one for key, one in old.items()}
        if self.kind.needs_training:
            new |= {"effort": old["effort"] * effort, "seed": old["seed"] + seed}
        given = tuple(key for key in new if key in self.given or new[key] != old[key])
        return replace(self, arguments=tuple(new.items()), given=given)


def argument_text(value: object) -> str:
    """Return an argument of a player as a play text has it."""
    if not isinstance(value, Label):
        return str(value) if isinstance(value, Player) else values.to_text(value)
    plain = all(word.isidentifier() and not keyword.iskeyword(word) for word in value.split("."))
    plain &= unicodedata.is_normalized("NFKC", value)  # which Python's parser applies to a name
    return str(value) if plain else repr(str(value))


def read_play(game: Game, play: Play, seats: int) -> tuple[Player, ...]:
    """Return a player for each seat. The default is the rule file's first strategy, or `random` if it has none."""
    texts = [play] if isinstance(play, str) else list(play or [next(iter(game.strategies), RANDOM)])
    players = [read_player(game, text) for text in texts]
    if len(players) not in (1, seats):
        noun = "seats" if seats > 1 else "seat"
        raise InputError(f"{len(players)} plays were given for {seats} {noun}. Give one for all, or one a seat.")
    return tuple(players * (seats // len(players)))


def read_player(game: Game, text: object) -> Player:
    """Return the player that a text like `hold_at(points=25)` names. A strategy's function stands for its name."""
    source = str(getattr(text, "__name__", text)).strip()
    try:
        with exclusively(ast.parse):
            tree = ast.parse(source, mode="eval").body
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        tree = None
    match tree:
        case ast.Name(id=name):
            return with_parameters(game, name, {})
        case ast.Call(func=ast.Name(id=name), args=positional, keywords=keywords):
            # A surplus positional argument gets a name that no parameter has, and is refused under it.
            surplus = [f"number {place + 1}" for place in range(len(positional))]
            names = [*find_kind(game, name).parameters(game), *surplus]
            pairs = [*zip(names, positional, strict=False), *((str(one.arg), one.value) for one in keywords)]
            if len(dict(pairs)) < len(pairs):
                raise InputError(f'The play "{source}" sets one parameter twice. Keep one of the values.')
            return with_parameters(game, name, {key: ast.unparse(node).strip("'\"") for key, node in pairs})
    hint = " For several seats, repeat --play." if isinstance(tree, ast.Tuple) else ""
    if tree is None and f"{WITHOUT}=" in source:
        hint = f" Put a label that has spaces or signs in quotes, as in {WITHOUT}='Imp+'."
    raise InputError(f'Cannot read the play "{source}". Write a name, or name(parameter=value).{hint}')


def with_parameters(game: Game, name: str, given: Mapping[str, object]) -> Player:
    """Return the player of that name, with the given parameters set and checked, and defaults for the rest."""
    kind = find_kind(game, name)
    parameters = kind.parameters(game)
    given = dict(given)
    without = "" if WITHOUT in parameters else str(given.pop(WITHOUT, ""))
    for key in given:
        if key not in parameters:
            hint = suggest(key, parameters) or " It has none that can be set."
            raise InputError(f'The play "{name}" has no parameter "{key}".{hint}')
    arguments = {
        key: _read_argument(game, kind, parameter, given.get(key, parameter.default))
        for key, parameter in parameters.items()
    }
    kind.check(arguments)
    return Player(name, kind, arguments=tuple(arguments.items()), given=tuple(given), without=without)


def _barred_options(layout: Layout, text: str) -> tuple[int, ...]:
    """Return, for each decision, the option that a `without=` text names, or -1."""
    decisions = [snake_case(decision.name) for decision in layout.game.decisions]
    options: Sequence[Sequence[str]] = layout.option_names
    prefix, _, label = text.partition(".")
    if label and snake_case(prefix) in decisions:
        options = [names if one == snake_case(prefix) else () for one, names in zip(decisions, options, strict=True)]
    else:
        label = text
    keys = [tuple(map(snake_case, names)) for names in options]
    wanted = snake_case(label)
    if any(len(set(own)) < len(own) for own in keys):
        # Signs tell options apart, so they count in every decision: `Imp+` must not bar another's `Imp`.
        index = LabelIndex([name for names in options for name in names])
        keys = [tuple(map(index.key_of, names)) for names in options]
        wanted = index.key_of(label)
    barred = tuple(own.index(wanted) if wanted in own else -1 for own in keys)
    if max(barred, default=-1) < 0:
        hint = suggest(wanted, [key for names in layout.option_names for key in label_keys(names)])
        raise InputError(f'{layout.game.name} has no option "{text}" to play without.{hint}')
    return barred


def _read_argument(game: Game, kind: Kind, parameter: Parameter, given: object) -> Any:
    """Return the value of one parameter. One that takes a player takes any that chooses inside the step."""
    what = f'"{parameter.name}" of {kind.name}'
    try:
        return values.read(parameter.kind or int, given, what)
    except InputError:
        if kind.from_rule_file and parameter.kind is int and isinstance(given, str) and any(map(str.isalpha, given)):
            return Label(given)
        if parameter.name != kind.follows:
            raise
    followed = read_player(game, given)
    if followed.kind.halts or followed.without:
        raise InputError(f'{what} takes a strategy, random or learned, with no {WITHOUT}=, and not "{followed}".')
    return followed


def _label_number(layout: Layout, label: str, parameter: str, strategy: str) -> int:
    """Return the row or option that a label names. The parameter's name, or a prefix like `buy.`, settles a doubt."""
    owners = {name: sheet.names for name, sheet in sheets_of(layout.rules).items()}
    for decision, names in zip(layout.game.decisions, layout.option_names, strict=True):
        owners.setdefault(snake_case(decision.name), names)
    prefix, _, rest = label.partition(".")
    if rest and snake_case(prefix) in owners:
        owners, label = {snake_case(prefix): owners[snake_case(prefix)]}, rest
    found = {owner: number for owner, names in owners.items() if (number := LabelIndex(names).find(label)) is not None}
    numbers = {found[owner] for owner in (parameter, f"{parameter}s") if owner in found} or set(found.values())
    if len(numbers) > 1:
        ways = " or ".join(f"{owner}.{snake_case(label)}" for owner in found)
        raise InputError(f'"{label}" has several numbers, so "{parameter}" of {strategy} needs to know which: {ways}.')
    if not numbers:
        hint = suggest(snake_case(label), [key for names in owners.values() for key in label_keys(names)])
        raise InputError(f'"{parameter}" of {strategy} takes a number, not "{label}", or else a label.{hint}')
    return numbers.pop()
