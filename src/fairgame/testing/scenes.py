"""`Scene`, for tests of rule files: plays a step or a game from a given state, with scripted dice and choices."""

import numbers
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from typing import Any

import numpy as np

from fairgame.authoring.label_keys import LabelIndex
from fairgame.engine.interpreter.table_proxy import TableProxy
from fairgame.engine.runtime import game_loop, turns, views
from fairgame.engine.runtime.frame import Mode
from fairgame.engine.runtime.primitives import wrap_int64
from fairgame.errors import InputError, suggest
from fairgame.players.match import Match
from fairgame.players.player import Play
from fairgame.questions import option_values
from fairgame.questions.options import AnyGame, Names, RuleChanges
from fairgame.simulation.state_labels import LabelledState

Script = Iterable[Any] | None
# The methods of a table that a script of dice answers.
CHANCE_METHODS = ("roll", "pick", "draw", "chance", "shuffle")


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
            given = option_values.read_names(variant), option_values.read_changes(rules), option_values.read_plays(play)
            match = Match(game._match.program, *given)
        else:
            match = option_values.read_match(game, variant, rules, play)
        self._match: Match = match
        if match.is_open:
            raise InputError(
                "A scene is played by strategies or at random, and not by best or search."
                " Give it choices=, or another play."
            )
        self.rules = match.rules
        self._frame = match.layout.frame(match.seat_configs, Mode.PLAIN, may_rewind=False)
        self._interpreter = match.engine.interpreter(self._frame)
        self.state = self._interpreter.state
        self._labels = LabelledState(match.layout, self._frame)
        self.offered: list[list[int]] = []  # the legal options of each decision in the latest call
        self._steps = 0
        self._scripts: dict[str, deque[Any] | None] = {}  # what is left of "dice" and "choices"; None if not given
        self._install_scripts(self._interpreter.table)
        game_loop.begin(self._frame, wrap_int64(option_values.read_seed(seed)), 0)
        self._run(setup_dice, setup_choices, lambda: False)
        for name, value in state.items():
            self._set_field(name, value)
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
        return game_loop.is_over(self._frame)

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
        indices = [
            index
            for index, other in enumerate(slots)
            if other is slot or (slot.label is None and other.event is slot.event)
        ]
        return sum(self._frame.sums[index] for index in indices)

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
            dice, choices, lambda: game_loop.is_running(self._frame) and (not scripted or any(self._scripts.values()))
        )

    def steps(self) -> Iterator[Any]:
        """Play to the end of the game, and yield the state now and after each step: to test what must always hold."""
        yield self.state
        while game_loop.is_running(self._frame):
            yield self.step().state

    def redeal(self, seat: int, dice: Script = None) -> "Scene":
        """Wipe all that a seat cannot see, and let the rule file's `redeal` fill it in, as `search` does."""
        frame = self._frame
        seat = turns.checked_seat(self._frame, seat)
        if "redeal" not in self._match.game.functions:
            raise InputError(f"{self._match.game.name} has no function under @game.redeal.")
        for offset in range(frame.scalar_count + frame.cell_count):
            if not views.sees(frame, seat, offset):
                frame.scalars[offset] = 0
        before = self._labels.state()
        frame.asked = seat
        self._scripts = _scripts(dice, None)
        with self._interpreter.explaining(passing=ScriptError):
            self._interpreter.redeal()
        game_loop.clear_scratch(frame)
        if wrong := [change.name for change in self._labels.changes(before) if views.sees(frame, seat, change.word)]:
            raise ScriptError(f"The redeal changed {wrong[0]}, which that seat sees. Leave it as it is.")
        return self._check_scripts_used()

    def _set_field(self, name: str, value: Any) -> None:
        """Set a field of the state. A value may be given by the name that the field's `holds=` gives it."""
        field = self._match.layout.fields.get(name)
        if field is None and name in self.rules.__rules__:
            raise InputError(f'"{name}" is a rule, and no field. Write rules={{"{name}": {value!r}}}.')
        names = field.value_names(self.rules) if field else {}
        labels = LabelIndex(list(names.values()))

        def encode(item: Any) -> Any:
            if isinstance(item, list | tuple):
                return list(map(encode, item))
            if not (isinstance(item, str) and names):
                return item
            if (index := labels.find(item)) is None:
                raise InputError(f'"{name}" cannot hold "{item}".{suggest(item, labels.keys)}')
            return list(names)[index]

        setattr(self.state, name, encode(value))

    def _run(self, dice: Script, choices: Script, keep_going: Callable[[], bool]) -> "Scene":
        """Play one step, and more while `keep_going()`. The scripts must then be used up."""
        if self.over:
            raise ScriptError("The game is over, so no step is left to play.")
        self.offered = []
        self._scripts = _scripts(dice, choices)
        while True:
            with self._interpreter.explaining(passing=ScriptError):
                game_loop.advance(self._frame)
                self._steps = game_loop.count_step(self._frame, self._steps)
            if not keep_going():
                break
        return self._check_scripts_used()

    def _check_scripts_used(self) -> "Scene":
        """Raise ScriptError if any scripted dice or choices are left over."""
        for name, remaining in self._scripts.items():
            if remaining:
                hint = self._forced_choice_hint() if name == "choices" else ""
                raise ScriptError(f"The game did not ask for these {name}: {list(remaining)}.{hint}")
        return self

    def _forced_choice_hint(self) -> str:
        """Return a hint for an error message if a decision had only one legal option, and else ""."""
        if any(len(legal) == 1 for legal in self.offered):
            return " A decision with one legal option was taken unasked, so leave that choice out."
        return ""

    def _next_scripted(self, name: str, call: str) -> Any:
        """Pop the next item of the script called `name`. Returns `...` if there is no such script."""
        if (script := self._scripts[name]) is None:
            return ...
        if not script:
            raise ScriptError(f"The {name} ran out at table.{call}.")
        return script.popleft()

    def _install_scripts(self, table: TableProxy) -> None:
        """Wrap the table's methods of chance and choice, so that the scripts overrule their results."""
        for name in CHANCE_METHODS:
            vars(table)[name] = self._scripted_chance(name, vars(table)[name])
        vars(table)["deal"] = self._scripted_deal(vars(table)["deal"], vars(table)["draw"])
        vars(table)["dice"] = self._scripted_dice(vars(table)["dice"], vars(table)["roll"], vars(table)["pick"])
        for name in ("choose", "choose_offered"):
            vars(table)[name] = self._scripted_choice(name, vars(table)[name])

    def _scripted_chance(self, name: str, original: Callable[..., Any]) -> Callable[..., Any]:
        """Wrap a method of chance so that it returns the next of the scripted dice, if that is a possible result."""

        def call(*args: Any, **kwargs: Any) -> Any:
            subject, *rest = *args, *kwargs.values()
            before = subject if isinstance(subject, numbers.Real) else list(subject)
            result = original(*args, **kwargs)  # even if it is overruled, so that the random stream advances
            wanted = self._next_scripted("dice", name)
            if wanted is ...:
                return result
            if isinstance(wanted, str) and isinstance(before, list) and name != "shuffle":
                wanted = self._index_of_label(subject, wanted)
            if not _is_possible(name, before, rest, wanted):
                raise ScriptError(f"table.{name}({', '.join(map(str, [before, *rest]))}) cannot give {wanted!r}.")
            if name == "draw":  # put back the card that was really drawn, and take the scripted one
                subject[result] += 1
                subject[wanted] -= 1
            elif name == "shuffle":
                subject[:] = list(wanted)
            return None if name == "shuffle" else type(result)(wanted)

        return call

    def _scripted_deal(self, original: Callable[..., int], draw: Callable[..., int]) -> Callable[..., int]:
        """Wrap `deal` so that scripted dice name its cards one by one, as they do for `draw`."""

        def call(source: Any, target: Any, n: int = 1, reshuffle: Any = None) -> int:
            if self._scripts["dice"] is None:
                return original(source, target, n, reshuffle)
            for moved in range(n):
                if reshuffle is not None and not sum(source):
                    source[:], reshuffle[:] = list(reshuffle), [0] * len(reshuffle)
                if not sum(source):
                    return moved
                target[draw(source)] += 1
            return n

        return call

    def _scripted_dice(
        self, original: Callable[..., Any], roll: Callable[..., int], pick: Callable[..., int]
    ) -> Callable[..., Any]:
        """Wrap `dice` so that the script gives its faces one by one, in any order."""

        def call(n: int, sides: Any) -> Any:
            faces = original(n, sides)
            if self._scripts["dice"] is not None:
                faces[:] = sorted((pick if np.ndim(sides) else roll)(sides) for _ in faces)
            return faces

        return call

    def _index_of_label(self, cells: Any, label: str) -> int:
        """Return the index of the element of a state array that has a label."""
        labels = [str(self._labels.label(cells, index)) for index in range(len(cells))]
        index = LabelIndex(labels)
        if index.find(label) is None:
            raise ScriptError(f"Nothing there has the label {label!r}.{suggest(label, labels)}")
        return index.keys.index(index.key_of(label))

    def _scripted_choice(self, name: str, original: Callable[..., Any]) -> Callable[..., Any]:
        """Wrap a method of choice so that it records the legal options, and returns the next scripted choice."""

        def call(*args: Any, **kwargs: Any) -> Any:
            frame = self._frame
            offers = [index for index in range(frame.max_options) if frame.offers[index >> 5] >> (index & 31) & 1]
            result = original(*args, **kwargs)
            names = self._match.layout.option_names[frame.decision]
            among = kwargs.get("among", next((one for one in args[1:] if np.ndim(one)), None))
            legal = offers if name == "choose_offered" else list(range(len(names)))
            if among is not None:
                legal = sorted({*offers, *np.flatnonzero(list(among)).tolist()})
            self.offered.append(legal)
            if len(legal) < 2 or (wanted := self._next_scripted("choices", name)) is ...:
                return result
            option = wanted
            if isinstance(wanted, str) and (found := LabelIndex(names).find(wanted)) is not None:
                option = found
            if option not in legal:
                hint = suggest(str(wanted), [names[index] for index in legal]) + self._forced_choice_hint()
                if str(wanted) in names and type(wanted) is int:
                    hint += " A number counts the options from 0, so put a label in quotes."
                raise ScriptError(f"{wanted!r} is not a legal {self._match.game.decisions[frame.decision].name}.{hint}")
            return type(result)(option)

        return call


def _scripts(dice: Script, choices: Script) -> dict[str, deque[Any] | None]:
    return {name: None if script is None else deque(script) for name, script in (("dice", dice), ("choices", choices))}


def _is_possible(call: str, subject: Any, rest: list[Any], wanted: Any) -> bool:
    """Return whether `table.<call>(subject, *rest)` can give `wanted`."""
    if call == "shuffle":
        return isinstance(wanted, Iterable) and sorted(wanted) == sorted(subject)
    if call == "chance":
        return wanted in (True, False) and (subject > 0 if wanted else subject < (rest[0] if rest else 1))
    if not isinstance(wanted, numbers.Integral):
        return False
    if isinstance(subject, list):
        return 0 <= int(wanted) < len(subject) and subject[int(wanted)] > 0
    lowest = 1 if call == "roll" else 0
    return bool(0 <= int(wanted) - lowest < subject)
