"""An interactive game with people in some seats. It runs in the interpreter, and pauses at each of their choices."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace

from fairgame.engine.layout import SeatConfig
from fairgame.engine.runtime import offers
from fairgame.engine.runtime.frame import Mode, PlayerKind
from fairgame.engine.runtime.scripts import Halted
from fairgame.engine.runtime.views import sees
from fairgame.players.adviser import Adviser
from fairgame.players.match import Match
from fairgame.players.stepping import answer, empty_snapshot, save
from fairgame.simulation.runs import with_interpreter_fallback
from fairgame.simulation.state_labels import LineView
from fairgame.simulation.trace import Step, TableCall, Tracer

PUBLIC_CALLS = ("eliminate", "win", "end", "score")  # every seat sees these, even in a game with secrets


@dataclass(frozen=True)
class Prompt:
    """A choice that a person has to make, and what their seat sees."""

    turn: int
    seat: int
    decision: str
    options: dict[int, str]  # the legal ones, with their names
    view: list[LineView]
    numbered: bool  # whether a number picks an option too: not if the name of an option could be read as a number


class Session:
    """One game between people and bots. With `reveal`, people see the secrets too.

    The players that `match` has in the people's seats never choose. They only tell the bots what to expect.
    """

    def __init__(self, match: Match, people: Collection[int], seed: int, game: int, reveal: bool = False) -> None:
        self.match = match
        self.people = people
        self.keeps_secrets = bool(match.layout.secrets) and not reveal
        seat_configs = [
            SeatConfig(PlayerKind.OPEN) if seat in people else one for seat, one in enumerate(match.seat_configs)
        ]
        self.frame = match.layout.frame(seat_configs, Mode.RECORDED, remembers=True)
        self.origin = empty_snapshot(self.frame)
        self.tracer = Tracer(match, self.frame, seed, game)
        self._interpreter = match.engine.interpreter(self.frame, self.tracer.watch, seat_configs)
        self._adviser = with_interpreter_fallback(lambda: Adviser(match)) if match.is_open else None
        # How far `news` has got: whole steps, and calls of the next one. By seat, or under None if all see the same.
        self._reported: dict[int | None, tuple[int, int]] = {}

    def prompts(self) -> Iterator[Prompt]:
        """Play the game, and yield a prompt at each person's choice. Call `answer` before taking the next."""
        while self.tracer.goes_on:
            self.tracer.open_step()
            save(self.frame, self.origin)
            while self._run_until_choice():
                if self.frame.asked in self.people:
                    yield self._prompt()
                else:
                    self.answer(with_interpreter_fallback(self._bot_choice))

    def answer(self, option: int) -> None:
        """Take an option at the choice where the game has paused."""
        answer(self.frame, self.origin, option)

    def news(self, seat: int, is_over: bool = False) -> list[Step]:
        """Return what a seat has seen since the last call. Unless the game `is_over`, the last step is partial."""
        listener = seat if self.keeps_secrets else None
        steps = self.tracer.trace.steps
        first, calls_reported = self._reported.get(listener, (0, 0))
        self._reported[listener] = (len(steps), 0) if is_over else (len(steps) - 1, len(steps[-1].happenings))
        news = [
            replace(step, happenings=step.happenings[calls_reported if index == 0 else 0 :])
            for index, step in enumerate(steps[first:])
        ]
        if self.keeps_secrets:
            news = [self._visible_part(step, seat) for step in news]
        return [step for step in news if step.happenings or step.changes]

    def _run_until_choice(self) -> bool:
        """Run the current step from its start, and return whether it halted at a choice."""
        try:
            with self._interpreter.explaining():
                self.tracer.run_step()
        except Halted:
            return True
        return False

    def _bot_choice(self) -> int:
        adviser = self._adviser or Adviser(self.match)
        self._adviser = None  # if it fails it holds machine code that was given up, so a retry needs a new one
        option = adviser.choice(self.frame, self.origin)
        self._adviser = adviser
        self.frame.player_stream = adviser.frame.player_stream
        return option

    def _prompt(self) -> Prompt:
        frame = self.frame
        names = self.match.layout.option_names[frame.decision]
        return Prompt(
            turn=frame.turns + frame.begun,
            seat=frame.asked,
            decision=self.match.game.decisions[frame.decision].name,
            options={option: name for option, name in enumerate(names) if offers.legal(frame, option)},
            view=self.tracer.labelled_state.view(frame.asked if self.keeps_secrets else None),
            numbered=not any(word.isdecimal() for name in names for word in name.split()),
        )

    def _visible_part(self, step: Step, seat: int) -> Step:
        """Return what a seat sees of a step with secrets: outcomes, its own choices, and changes to visible cells.

        Rolls, draws and events are left out, since they could give a secret away.
        """

        def is_visible(one: TableCall) -> bool:
            return one.call in PUBLIC_CALLS or (one.call == "choose" and one.seat == seat)

        changes = [change for change in step.changes if sees(self.frame, seat, change.word)]
        return replace(step, happenings=list(filter(is_visible, step.happenings)), changes=changes)
