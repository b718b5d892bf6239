"""Plays a step or a game from a given state, with given dice and choices."""

import numbers
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from typing import Any

from fairgame.api import options
from fairgame.api.options import AnyGame, Names, RuleChanges
from fairgame.authoring.parts import snake_case
from fairgame.engine.interpreter.tables import Caller
from fairgame.engine.runtime import games, turns, views
from fairgame.engine.runtime.frame import Mode
from fairgame.engine.runtime.primitives import signed
from fairgame.errors import InputError, suggest
from fairgame.players.match import Match
from fairgame.players.player import Play
from fairgame.simulation.state_labels import Tabletop

Script = Iterable[Any] | None
CHANCE = ("roll", "pick", "draw", "chance", "shuffle")


class ScriptError(AssertionError):
    """The game did not ask for the dice or the choices that the test gave."""


class Scene:
    """One game, played in Python a step at a time. Read and change its `state` and `seat` between steps.

    `dice` are the results of the table's chance calls, in order: a face, an index or label, a flag, or a shuffled list.
    `choices` are the options of the decisions that are asked, as numbers or labels. A list must be used up exactly.
    Where one is left out, or an item is `...`, the seed and the `play` decide.

    The setup runs at once, with `setup_dice` and `setup_choices`. Other keywords are then stored in the state.
    Another scene in place of the game gives a new start with default rules, and saves reading the rule file again.
    """

    def __init__(
        self,
        game: "AnyGame | Scene",
        /,
        *,
        variant: Names = None,
        rules: RuleChanges = None,
        play: Play = None,
        seed: int = 0,
        setup_dice: Script = None,
        setup_choices: Script = None,
        seat: int | None = None,
        **state: Any,
    ) -> None:
        if isinstance(game, Scene):
            given = options.read_names(variant), options.read_changes(rules), options.read_plays(play)
            match = Match(game._match.program, *given)
        else:
            match = options.read_match(game, variant, rules, play)
        self._match: Match = match
        if match.is_open:
            raise InputError(
                "A scene is played by strategies or at random, and not by best or search."
                " Give it choices=, or another play."
            )
        self.rules, self._frame = match.rules, match.layout.frame(match.seat_configs, Mode.PLAIN)
        self._interpreter = match.engine.interpreter(self._frame)
        self.state, self._tabletop = self._interpreter.state, Tabletop(match.layout, self._frame)
        self.offered: list[list[int]] = []  # the legal options of each decision in the latest call
        self._steps, self._scripts = 0, dict[str, deque[Any] | None]()
        self._hook(self._interpreter.table)
        games.begin(self._frame, signed(options.read_seed(seed)), 0)
        self._run(setup_dice, setup_choices, lambda: False)
        for name, value in state.items():
            self._store(name, value)
        self.seat = self.seat if seat is None else seat

    @property
    def seat(self) -> int:
        """Whose turn it is, from 0."""
        return self._frame.seat

    @seat.setter
    def seat(self, seat: int) -> None:
        self._frame.seat = turns.checked_seat(self._frame, seat)

    @property
    def turns(self) -> int:
        return self._frame.turns

    @property
    def over(self) -> bool:
        return games.is_over(self._frame)

    @property
    def winners(self) -> list[int]:
        return [seat for seat in range(self._match.seats) if self._frame.winners >> seat & 1]

    @property
    def playing(self) -> list[int]:
        """The seats that have not been eliminated."""
        return [seat for seat in range(self._match.seats) if turns.playing(self._frame, seat)]

    @property
    def scores(self) -> list[float] | None:
        return [self._frame.scores[seat] for seat in range(self._match.seats)] if self._frame.scored else None

    def noted(self, event: str) -> float:
        """Return the sum so far of an event like `bust`, or of one label, like `trap[a]`."""
        slots = self._match.catalogue.slots
        slot = slots[self._match.catalogue.find(f"event.{event}.per_game").index]
        within = [at for at, one in enumerate(slots) if one is slot or (slot.label is None and one.event is slot.event)]
        return sum(self._frame.sums[at] for at in within)

    def step(self, dice: Script = None, choices: Script = None) -> "Scene":
        """Play one step."""
        return self._run(dice, choices, lambda: False)

    def turn(self, dice: Script = None, choices: Script = None) -> "Scene":
        """Play to the end of this turn."""
        return self._run(dice, choices, lambda: not self._frame.turn_ended)

    def play(self, dice: Script = None, choices: Script = None) -> "Scene":
        """Play until the dice and choices are used up or, with none given, to the end of the game."""
        scripted = dice is not None or choices is not None
        return self._run(
            dice, choices, lambda: games.goes_on(self._frame) and (not scripted or any(self._scripts.values()))
        )

    def steps(self) -> Iterator[Any]:
        """Play to the end of the game, and yield the state now and after each step: to test what must always hold."""
        yield self.state
        while games.goes_on(self._frame):
            yield self.step().state

    def redeal(self, seat: int, dice: Script = None) -> "Scene":
        """Wipe all that a seat cannot see, and let the rule file's `redeal` fill it in, as `search` does."""
        frame, seat = self._frame, turns.checked_seat(self._frame, seat)
        if "redeal" not in self._match.game.functions:
            raise InputError(f"{self._match.game.name} has no function under @game.redeal.")
        for word in range(frame.scalar_count + frame.cell_count):
            frame.scalars[word] *= views.sees(frame, seat, word)
        before = self._tabletop.state()
        frame.asked, self._scripts = seat, _scripts(dice, None)
        with self._interpreter.explaining(passing=ScriptError):
            self._interpreter.redeal()
        games.clear_scratch(frame)
        if wrong := [one.name for one in self._tabletop.changes(before) if views.sees(frame, seat, one.word)]:
            raise ScriptError(f"The redeal changed {wrong[0]}, which that seat sees. Leave it as it is.")
        return self._used_up()

    def _store(self, name: str, value: Any) -> None:
        """Set a field, in which a value may go by the name that `holds=` gives it."""
        field = self._match.layout.fields.get(name)
        if field is None and name in self.rules.__rules__:
            raise InputError(f'"{name}" is a rule, and no field. Write rules={{"{name}": {value!r}}}.')
        named = {snake_case(text): number for number, text in field.value_names(self.rules).items()} if field else {}

        def number(one: Any) -> Any:
            if isinstance(one, str) and named and snake_case(one) not in named:
                raise InputError(f'"{name}" cannot hold "{one}".{suggest(one, named)}')
            if isinstance(one, list | tuple):
                return list(map(number, one))
            return named.get(snake_case(one), one) if isinstance(one, str) else one

        setattr(self.state, name, number(value))

    def _run(self, dice: Script, choices: Script, goes_on: Callable[[], bool]) -> "Scene":
        if self.over:
            raise ScriptError("The game is over, so no step is left to play.")
        self.offered = []
        self._scripts = _scripts(dice, choices)
        while True:
            with self._interpreter.explaining(passing=ScriptError):
                games.advance(self._frame)
                self._steps = games.counted(self._frame, self._steps)
            if not goes_on():
                break
        return self._used_up()

    def _used_up(self) -> "Scene":
        for name, left in self._scripts.items():
            if left:
                hint = self._unasked() * (name == "choices")
                raise ScriptError(f"The game did not ask for these {name}: {list(left)}.{hint}")
        return self

    def _unasked(self) -> str:
        forced = any(len(legal) == 1 for legal in self.offered)
        return " A decision with one legal option was taken unasked, so leave that choice out." * forced

    def _next(self, name: str, call: str) -> Any:
        if (script := self._scripts[name]) is None:
            return ...
        if not script:
            raise ScriptError(f"The {name} ran out at table.{call}.")
        return script.popleft()

    def _hook(self, table: Caller) -> None:
        for name in CHANCE:
            vars(table)[name] = self._loaded(name, vars(table)[name])
        for name in ("choose", "choose_offered"):
            vars(table)[name] = self._told(name, vars(table)[name])

    def _loaded(self, name: str, real: Callable[..., Any]) -> Callable[..., Any]:
        def call(*given: Any, **named: Any) -> Any:
            subject, *rest = *given, *named.values()
            before = subject if isinstance(subject, numbers.Real) else list(subject)
            result, wanted = real(*given, **named), self._next("dice", name)
            if wanted is ...:
                return result
            if isinstance(wanted, str) and isinstance(before, list) and name != "shuffle":
                wanted = self._labelled(subject, wanted)
            if not _can_be(name, before, rest, wanted):
                raise ScriptError(f"table.{name}({', '.join(map(str, [before, *rest]))}) cannot give {wanted!r}.")
            if name == "draw":
                subject[result] += 1
                subject[wanted] -= 1
            elif name == "shuffle":
                subject[:] = list(wanted)
            return None if name == "shuffle" else type(result)(wanted)

        return call

    def _labelled(self, cells: Any, label: str) -> int:
        labels = [str(self._tabletop.label(cells, place)) for place in range(len(cells))]
        if snake_case(label) not in (keys := list(map(snake_case, labels))):
            raise ScriptError(f"Nothing there has the label {label!r}.{suggest(label, labels)}")
        return keys.index(snake_case(label))

    def _told(self, name: str, real: Callable[..., Any]) -> Callable[..., Any]:
        def call(*given: Any, **named: Any) -> Any:
            frame = self._frame
            offers = [one for one in range(frame.most_options) if frame.offers[one >> 5] >> (one & 31) & 1]
            result = real(*given, **named)
            names = self._match.layout.option_names[frame.decision]
            labels = [snake_case(label) for label in names]
            legal = offers if name == "choose_offered" else list(range(len(labels)))
            self.offered.append(legal)
            if len(legal) < 2 or (wanted := self._next("choices", name)) is ...:
                return result
            option = (
                labels.index(snake_case(wanted)) if isinstance(wanted, str) and snake_case(wanted) in labels else wanted
            )
            if option not in legal:
                hint = suggest(str(wanted), [names[one] for one in legal]) + self._unasked()
                hint += " A number counts the options from 0, so put a label in quotes." * (
                    str(wanted) in names and type(wanted) is int
                )
                raise ScriptError(f"{wanted!r} is not a legal {self._match.game.decisions[frame.decision].name}.{hint}")
            return type(result)(option)

        return call


def _scripts(dice: Script, choices: Script) -> dict[str, deque[Any] | None]:
    return {name: None if one is None else deque(one) for name, one in (("dice", dice), ("choices", choices))}


def _can_be(call: str, subject: Any, rest: list[Any], wanted: Any) -> bool:
    if call == "shuffle":
        return isinstance(wanted, Iterable) and sorted(wanted) == sorted(subject)
    if call == "chance":
        return wanted in (True, False) and (subject > 0 if wanted else subject < (rest[0] if rest else 1))
    if not isinstance(wanted, numbers.Integral):
        return False
    if isinstance(subject, list):
        return 0 <= int(wanted) < len(subject) and subject[int(wanted)] > 0
    return bool(0 <= int(wanted) - (call == "roll") < subject)
