"""One game in which people have seats. It runs in the interpreter, and stops at each of their choices."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace

from fairgame.engine.layout import SeatConfig
from fairgame.engine.runtime import choices
from fairgame.engine.runtime.frame import Mode, PlayerKind
from fairgame.engine.runtime.scripts import Halted
from fairgame.engine.runtime.views import sees
from fairgame.players.adviser import Adviser
from fairgame.players.match import Match
from fairgame.players.stepping import answer, empty_snapshot, save
from fairgame.simulation.runs import retrying
from fairgame.simulation.state_labels import Sight
from fairgame.simulation.trace import Happening, Narrator, Step

OUTCOMES = ("eliminate", "win", "end", "score")


@dataclass(frozen=True)
class Prompt:
    """A choice that a person has to make, and what their seat sees."""

    turn: int
    seat: int
    decision: str
    options: dict[int, str]  # the legal ones, with their names
    view: list[Sight]
    numbered: bool  # whether options are also picked by number: not if a name of this decision could be taken for one


class Sitting:
    """The players that `match` has in the people's seats only tell the bots what to expect of them."""

    def __init__(self, match: Match, people: Collection[int], seed: int, game: int, reveal: bool = False) -> None:
        self.match, self.people = match, people
        self.keeps_secrets = bool(match.layout.secrets) and not reveal
        seat_configs = [
            SeatConfig(PlayerKind.OPEN) if seat in people else one for seat, one in enumerate(match.seat_configs)
        ]
        self.frame = match.layout.frame(seat_configs, Mode.RECORDED, remembers=True)
        self.origin = empty_snapshot(self.frame)
        self.narrator = Narrator(match, self.frame, seed, game)
        self._interpreter = match.engine.interpreter(self.frame, self.narrator.watch, seat_configs)
        self._bots = retrying(lambda: Adviser(match)) if match.is_open else None
        self._heard: dict[int | None, tuple[int, int]] = {}  # whole steps, and happenings of the next one

    def prompts(self) -> Iterator[Prompt]:
        """Play the game. Each prompt must get its `answer` before the next is taken."""
        while self.narrator.goes_on:
            self.narrator.open_step()
            save(self.frame, self.origin)
            while self._halts():
                if self.frame.asked in self.people:
                    yield self._prompt()
                else:
                    self.answer(retrying(self._bot_choice))

    def answer(self, option: int) -> None:
        answer(self.frame, self.origin, option)

    def news(self, seat: int, is_over: bool = False) -> list[Step]:
        """Return what a seat has seen happen since it last heard. Until the game `is_over`, a step is half done."""
        listener, steps = seat if self.keeps_secrets else None, self.narrator.story.steps
        first, told = self._heard.get(listener, (0, 0))
        self._heard[listener] = (len(steps), 0) if is_over else (len(steps) - 1, len(steps[-1].happenings))
        unheard = [replace(step, happenings=step.happenings[told * (step is steps[first]) :]) for step in steps[first:]]
        seen = [self._as_seen(step, seat) for step in unheard] if self.keeps_secrets else unheard
        return [step for step in seen if step.happenings or step.changes]

    def _halts(self) -> bool:
        try:
            with self._interpreter.explaining():
                self.narrator.run_step()
        except Halted:
            return True
        return False

    def _bot_choice(self) -> int:
        bots, self._bots = self._bots or Adviser(self.match), None  # one that fails may hold machine code
        option = bots.choice(self.frame, self.origin)
        self._bots, self.frame.player_stream = bots, bots.frame.player_stream
        return option

    def _prompt(self) -> Prompt:
        frame, names = self.frame, self.match.layout.option_names[self.frame.decision]
        options = {option: name for option, name in enumerate(names) if choices.legal(frame, option)}
        view = self.narrator.tabletop.view(frame.asked if self.keeps_secrets else None)
        decision = self.match.game.decisions[frame.decision].name
        numbered = not any(word.isdecimal() for name in names for word in name.split())
        return Prompt(frame.turns + frame.begun, frame.asked, decision, options, view, numbered)

    def _as_seen(self, step: Step, seat: int) -> Step:
        """With secrets a seat knows its views and its own choices. A roll, a draw or an event could give one away."""

        def is_known(one: Happening) -> bool:
            return one.call in OUTCOMES or (one.call == "choose" and one.seat == seat)

        changes = [change for change in step.changes if sees(self.frame, seat, change.word)]
        return replace(step, happenings=list(filter(is_known, step.happenings)), changes=changes)
